PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo

.PHONY: demo test lint

demo: .venv/installed
	mkdir -p $(DEMO)
	$(BIN)/simtag thesaurus build examples/raw.txt -o $(DEMO)/english.thesaurus
	$(BIN)/simtag thesaurus similar $(DEMO)/english.thesaurus village -n 5
	$(BIN)/simtag train examples/tagged.txt --thesaurus $(DEMO)/english.thesaurus -o $(DEMO)/english.model
	$(BIN)/simtag tag $(DEMO)/english.model examples/story.txt --to slash
	$(BIN)/simtag eval $(DEMO)/english.model examples/test.txt

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

PYTHON ?= python3
BIN := .venv/bin
DEMO := build/demo
# Compiled loops do not check their indexes, so the tests of those that read files run again with checks.
CHECKING_BOUNDS := NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=build/bounds
COMPILED_READERS := tests/formats/lines tests/formats/test_formats.py tests/text/test_arrays.py tests/text/test_tokenizer.py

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
	$(CHECKING_BOUNDS) $(BIN)/pytest -n 2 --dist loadfile $(COMPILED_READERS)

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

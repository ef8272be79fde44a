"""It runs on computers unlike a developer's."""

import ast
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from conftest import RAW, ROOT, TAGGED, TEST, words

from simtag import SimtagError, Tagger
from simtag.features import neighbours

LOOP = """
import logging; logging.basicConfig(level=logging.INFO, format="%(message)s")
import numpy as np
from logdice.counts import Pairs
print(Pairs.of_codes(np.array([7, 3, 7])).counts)
"""


@pytest.fixture
def run_loop(tmp_path):
    """Runs a compiled loop from a copy of the package, which has nothing cached yet."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "thesaurus" / "logdice", tmp_path / "logdice", ignore=ignored)

    def run(**variables):
        environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
        result = subprocess.run(
            [sys.executable, "-c", LOOP],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert result.stdout == "[1 2]\n", result.stderr
        return result.stderr

    return run


def test_a_damaged_cache_is_made_anew_and_compiling_is_announced_once(run_loop, tmp_path):
    assert run_loop().count("Compiling") == 1
    (cached,) = tmp_path.rglob("counts.*.nbc")
    content = cached.read_bytes()
    middle = len(content) // 2
    cached.write_bytes(damaged := content[:middle] + bytes(99) + content[middle + 99 :])
    assert run_loop() == "" and cached.read_bytes() != damaged


def test_it_runs_where_nothing_can_be_cached(run_loop, tmp_path):
    blocked = tmp_path / "logdice" / "__pycache__"
    blocked.touch()  # Not even root can make a folder where a file is.
    assert "NUMBA_CACHE_DIR" in run_loop(HOME=str(blocked), XDG_CACHE_HOME=str(blocked))


def test_it_runs_beside_a_script_called_thesaurus(write, tmp_path):
    script = write(
        "thesaurus.py", f"import simtag\nprint(len(simtag.Thesaurus.build({str(RAW)!r})))"
    )
    assert int(subprocess.check_output([sys.executable, script], cwd=tmp_path)) > 100


def test_without_annoy_the_kernel_searches_exactly(monkeypatch, thesaurus):
    monkeypatch.setitem(sys.modules, "annoy", None)
    assert not neighbours.has_annoy()
    taggers = (
        Tagger.train(TAGGED, thesaurus=thesaurus, method="kernel", search=x)
        for x in (None, "exact")
    )
    first, second = (tagger.tag_sentences(words(TEST)) for tagger in taggers)
    assert first == second
    with pytest.raises(SimtagError, match="pip install annoy"):
        Tagger.train(TAGGED, method="kernel", search="annoy")


def test_everything_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    imported = set()
    for path in (*ROOT.glob("simtag/**/*.py"), *ROOT.glob("thesaurus/**/*.py")):
        if path.stem not in ("for_nltk", "for_spacy"):  # Only those libraries' users import these.
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    names = (
                        [node.module]
                        if isinstance(node, ast.ImportFrom)
                        else [x.name for x in node.names]
                    )
                    imported |= {name.partition(".")[0] for name in names}
    homes = packages_distributions()
    outside = imported - sys.stdlib_module_names - {"simtag", "logdice"}
    assert {name for name in outside if declared.isdisjoint(map(str.lower, homes[name]))} == set()


def test_the_process_that_compiles_ahead_reaches_its_end():
    assert subprocess.run([sys.executable, "-m", "simtag.cli.warming"]).returncode == 0

import io
import os
import sys
from itertools import count
from pathlib import Path
from typing import NamedTuple

import conllu as library
import invented
import pytest
from hypothesis import HealthCheck, settings

from simtag import Tagger, Thesaurus
from simtag.cli import main
from simtag.formats import corpus
from simtag.formats.files import authorship
from simtag.formats.reading import Reading

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
TAGGED, TEST, RAW, STORY = (
    ROOT / "examples" / f"{name}.txt" for name in "tagged test raw story".split()
)
SHARED = Path(os.environ.get("SIMTAG_SHARED", ROOT.parent / "shared"))
CORPORA, SAMPLES = SHARED / "corpora", SHARED / "samples"
# In CI nothing is skipped: a test whose data is missing fails.
IN_CI = bool(os.environ.get("CI"))
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir() and not IN_CI, reason="needs other people's data"
)
_CACHES = count()
PROGRAM = [sys.executable, "-m", "simtag"]


def pairs(path):
    return [
        [tuple(t.rsplit("/", 1)) for t in line.split()] for line in path.read_text().splitlines()
    ]


def words(path):
    return [[word for word, _ in sentence] for sentence in pairs(path)]


def conllu(*sentences):
    """From sentences of "form/lemma/upos/xpos/feats" items, which may stop early."""
    lines = []
    for sentence in sentences:
        for number, item in enumerate(sentence.split(), 1):
            cells = item.split("/")
            lines.append("\t".join([str(number), *cells, *"_" * (9 - len(cells))]))
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Outputs are known by their content, so one test's must not be known to the next."""
    folder = str(tmp_path_factory.getbasetemp() / f"cache{next(_CACHES)}")
    monkeypatch.setenv("XDG_CACHE_HOME", folder)
    monkeypatch.setattr(authorship, "cache_folder", lambda: folder)


@pytest.fixture(scope="session")
def thesaurus():
    return Thesaurus.build(RAW)


@pytest.fixture(scope="session")
def tagger(thesaurus):
    return Tagger.train(TAGGED, thesaurus=thesaurus)


@pytest.fixture(scope="session")
def model(tagger, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "english.model"
    tagger.save(path)
    return path


@pytest.fixture(scope="session")
def glosser(tmp_path_factory):
    """A model of the invented language, with glosses and no tags."""
    path = tmp_path_factory.mktemp("glossed") / "train.conllu"
    path.write_text(invented.as_conllu(invented.sentences(150)))
    return Tagger.train(path)


@pytest.fixture(scope="session")
def gloss_model(glosser, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "invented.model"
    glosser.save(path)
    return path


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    """Run a command in this process. It has to succeed, unless `fails`."""

    def run(*arguments, stdin=b"", fails=False):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        status = main([str(argument) for argument in arguments])
        outcome = Outcome(status, *(stream.decode() for stream in capsysbinary.readouterr()))
        assert bool(status) == fails, outcome.err
        return outcome

    return run


def read(path, **options):
    batch = corpus.with_tags(corpus.read(path, Reading.of(options)))
    return batch.split(list(zip(batch.words.tolist(), batch.columns["tag"].tolist(), strict=True)))


def flat(sentences):
    return " | ".join(" ".join(f"{word}/{tag}" for word, tag in sentence) for sentence in sentences)


def with_tree(text):
    sentences = library.parse(text)
    for token in (
        token for sentence in sentences for token in sentence if isinstance(token["id"], int)
    ):
        token["head"], token["deprel"] = (0, "root") if token["id"] == 1 else (1, "dep")
    return "".join(sentence.serialize() for sentence in sentences)

"""The corpora and the measuring protocol that all benchmarks share."""

import gzip
import json
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

AFRICAN = "bam bbj fon hau ibo lug mos nya pcm swa twi wol yor zul".split()
LARGE_RAW = ["cs", "no", "is", "en-brown", "en-gum"]
OTHER = ["da", "de", "am"]

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
CACHE = ROOT / "build" / "eval"

Tagged = list[list[tuple[str, str]]]


def word_rows(block: str) -> list[list[str]]:
    rows = (line.split("\t") for line in block.split("\n"))
    return [row for row in rows if row[0].isdigit()]


@lru_cache(maxsize=4)
def conllu_text(folder: Path, split: str, size: int | None = None) -> str:
    """Whole sentences from the start of a split until `size` words are reached."""
    text = gzip.decompress((folder / f"{split}.conllu.gz").read_bytes()).decode()
    if size is None:
        return text
    blocks, words = [], 0
    for block in text.strip("\n").split("\n\n"):
        if words >= size:
            break
        blocks.append(block + "\n\n")
        words += len(word_rows(block))
    return "".join(blocks)


def tagged(folder: Path, split: str, size: int | None = None) -> Tagged:
    """Words and tags in NFC, which the peers need and simtag does not."""
    text = unicodedata.normalize("NFC", conllu_text(folder, split, size))
    blocks = text.strip("\n").split("\n\n")
    return [[(row[1], row[3]) for row in word_rows(block)] for block in blocks]


def words_of(sentences: Tagged) -> list[list[str]]:
    return [[word for word, _ in sentence] for sentence in sentences]


def accuracy(gold: Tagged, predicted: list[list[str]]) -> float:
    hits = [
        tag == guess
        for sentence, guesses in zip(gold, predicted, strict=True)
        for (_, tag), guess in zip(sentence, guesses, strict=True)
    ]
    return 100 * sum(hits) / len(hits)


def cache_path(name: str) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / name


def remembered(name: str, measure: Callable[[], Any]) -> Any:
    """Measure once; a later run reads the figure from build/eval. Delete that to start afresh."""
    path = cache_path(f"{name}.json")
    if not path.exists():
        path.write_text(json.dumps(measure()))
    return json.loads(path.read_text())

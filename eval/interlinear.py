"""Glossed corpora as plain records, and the scoring that every glosser gets alike."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from eval import protocol


class Glossed(NamedTuple):
    """A word. What it lacks is empty."""

    form: str
    morphemes: str = ""
    gloss: str = ""
    tag: str = ""


Sentences = list[list[Glossed]]
_MISC_KEYS = {"morphemes": "MSeg", "gloss": "MGloss"}


def _word(row: list[str]) -> Glossed:
    misc = dict(item.partition("=")[::2] for item in row[9].split("|"))
    tag = row[3] if row[4] == "_" else row[4]
    return Glossed(row[1], misc.get("MSeg", ""), misc.get("MGloss", ""), tag.strip("_"))


def parse(conllu: str) -> Sentences:
    blocks = conllu.strip("\n").split("\n\n")
    return [list(map(_word, protocol.word_rows(block))) for block in blocks]


def read(folder: Path, split: str, size: int | None = None) -> Sentences:
    return parse(protocol.conllu_text(folder, split, size))


def with_only(conllu: str, *fields: str) -> str:
    """The words and translations, with no annotation but these of "morphemes" and "gloss"."""
    lines = []
    for line in conllu.split("\n"):
        row = line.split("\t")
        if row[0].isdigit():
            word = _word(row)._asdict()
            misc = "|".join(f"{_MISC_KEYS[name]}={word[name]}" for name in fields if word[name])
            row = [*row[:2], *"_" * 7, misc or "_"]
        lines.append("\t".join(row))
    return "\n".join(lines)


def accuracy(gold: Sentences, guessed: Sentences, field: str) -> float:
    """Over the words that have a gloss or, for tags, a tag other than that of punctuation."""

    def value(word: Glossed) -> str:
        return unicodedata.normalize("NFC", getattr(word, field).lower())

    hits = [
        value(true) == value(guess)
        for sentence, guesses in zip(gold, guessed, strict=True)
        for true, guess in zip(sentence, guesses, strict=True)
        if (true.tag not in ("", "PUNCT") if field == "tag" else true.gloss)
    ]
    return 100 * sum(hits) / len(hits)

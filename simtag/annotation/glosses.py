"""What a file says of a word besides its tag, for the person who has to give one."""

from typing import TypedDict

from simtag.formats import corpus
from simtag.formats.columns import CHOICES, GLOSS, MORPHEMES, OR, translations
from simtag.text.batch import Batch
from simtag.text.strings import Strings


class WordAnalysis(TypedDict, total=False):
    """Each key is there if any word of the file has such a value."""

    morphemes: str | None
    gloss: str | None
    choices: list[str]  # The tags of its competing analyses.


def _value(cells: Strings, number: int) -> str | None:
    return None if (cell := cells.at(number)) in ("", "_") else cell


class Glosses:
    def __init__(self, text: Batch) -> None:
        names = (MORPHEMES, GLOSS, CHOICES)
        self._columns = {name: text.columns[name] for name in names if corpus.filled(text, name)}
        self._translations = list(translations(text).values())
        self.is_translated = bool(self._translations)

    def of_word(self, position: int) -> WordAnalysis:
        values = {name: _value(cells, position) for name, cells in self._columns.items()}
        analysis = WordAnalysis()
        if MORPHEMES in values:
            analysis["morphemes"] = values[MORPHEMES]
        if GLOSS in values:
            analysis["gloss"] = values[GLOSS]
        if CHOICES in values:
            analysis["choices"] = tags.split(OR) if (tags := values[CHOICES]) else []
        return analysis

    def translations(self, sentence: int) -> list[str]:
        return list(filter(None, (_value(texts, sentence) for texts in self._translations)))

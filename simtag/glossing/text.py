"""A batch as the glosser takes it: its different words, its sentences and their translations."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import NO_GLOSS, translations
from simtag.glossing import cells
from simtag.glossing.cells import Analysis, WordCells
from simtag.glossing.letters import Letters
from simtag.glossing.translations import Translations
from simtag.text import characters as c
from simtag.text import spelling as s
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

# A project may or may not gloss each of these sorts of token.
WORD, NUMBER, MARK = SORTS = range(3)


def sorts_of(slots: Array) -> Array:
    categories = slots[:, s.KINDS]
    return np.where(categories & c.LETTER, WORD, np.where(categories & c.DIGIT, NUMBER, MARK))


def translations_in(batch: Batch, language: str) -> list[str]:
    """Each sentence's translation, or "". `en` may stand for `eng`, and no code for any."""
    found = translations(batch)
    texts = [""] * len(batch.sizes)
    for code in sorted(found, key=lambda code: (code != language, not code)):
        if not code or not language or code[:2].lower() == language[:2].lower():
            texts = [
                old or new * (new != "_")
                for old, new in zip(texts, found[code].tolist(), strict=True)
            ]
    return texts


class WordTypes(NamedTuple):
    """Words to analyse. Where morphemes are given, the `letters` are theirs."""

    hashes: Array  # Of the words' own letters.
    letters: Letters
    cut: Array  # Whether the morphemes are given.
    glosses: Array  # At the first letter of a morpheme whose gloss is given, its hash.

    @classmethod
    def whole(cls, letters: Letters) -> WordTypes:
        cut = np.zeros(len(letters.starts), bool)
        glosses = np.zeros(len(letters.codes), np.int64)
        return cls(letters.hashes(), letters, cut, glosses)

    @classmethod
    def of(cls, spelling: Spelling, written: list[WordCells]) -> WordTypes:
        keys = cells.all_folded(spelling, [word for word, _, _ in written])
        keys = [key if key.strip(cells.JOINTS) else "_" for key in keys]
        words = cls.whole(Letters.of(keys))
        given = [cells.parse(*x) for x in written]
        analyses: list[Analysis] = list(filter(None, given))
        if not analyses:
            return words
        forms = iter(cells.all_folded(spelling, [form for x in analyses for form in x.forms]))
        letters = Letters.of(
            [
                "-".join(cells.as_form(next(forms)) for _ in analysis.forms) if analysis else key
                for key, analysis in zip(keys, given, strict=True)
            ]
        )
        cut = np.array([x is not None for x in given])
        opens = letters.hyphens.copy()
        opens[letters.starts] = True
        opens[1:] &= np.repeat(cut, letters.ends - letters.starts + 1)
        named = [gloss for analysis in analyses for gloss in analysis.glosses]
        hashes = Strings.of(cells.all_folded(spelling, named)).hashes()
        glosses = np.zeros(len(opens), np.int64)
        glosses[opens] = hashes * [gloss != NO_GLOSS for gloss in named]
        return cls(words.hashes, letters, cut, glosses)


class RunningText(NamedTuple):
    """Sentences, with a value for each token."""

    words: Array  # Its number among the different ones.
    offsets: Array
    sorts: Array
    capitals: Array
    translations: Translations

    @classmethod
    def of(
        cls,
        spelling: Spelling,
        written: list[WordCells],
        words: Array,
        offsets: Array,
        translated: list[str],
    ) -> RunningText:
        slots = spelling.slots(Strings.of([word for word, _, _ in written]))
        sorts = sorts_of(slots)[words]
        capitals = (slots[:, s.CASE] >= s.CAPITALISED)[words]
        return cls(
            words,
            offsets,
            sorts,
            capitals,
            Translations.of(spelling, translated, offsets, sorts != MARK),
        )

    @property
    def lexical(self) -> Array:
        return self.sorts != MARK

    @property
    def names(self) -> Array:
        """Which tokens have a capital that the start of a sentence does not explain."""
        names = self.capitals.copy()
        names[self.offsets[:-1]] = False
        return names

"""Analyses written out as the project writes them, and as the columns of a batch."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSS, MORPHEMES, NO_GLOSS, STEMS, Columns
from simtag.glossing.cells import (
    JOINTS,
    NO_JOINTS,
    Analysis,
    WordCells,
    as_form,
    folded,
    is_whole,
    parse,
    split,
)
from simtag.glossing.inventory import NEW, Inventory
from simtag.learning import groups
from simtag.text.strings import Strings, offsets_of

_REMEMBERED = 50_000  # Guesses, since words recur.
_LONG_AFFIX = 4  # Letters. Beside a known stem, a new morpheme longer than this is a stem too.


class Guess(NamedTuple):
    analysis: Analysis
    morphemes: tuple[int, ...]  # Their numbers in the inventory, or NEW.
    stems: list[bool]
    cells: tuple[str, str, str]  # For the columns MORPHEMES, GLOSS and STEMS.
    is_given: bool = False  # Whether a person has glossed all of it.


def _cells(analysis: Analysis, stems: list[bool]) -> tuple[str, str, str]:
    flags = "".join(["01"[stem] for stem in stems])
    return analysis.written(analysis.forms), analysis.written(analysis.glosses), flags


def _with_given(guess: Guess, given: WordCells) -> Guess:
    """What a person wrote stays. Only its gaps are filled."""
    _, morphemes, gloss = given
    forms, glosses, stems = guess.cells
    parts = split(gloss)[0]
    own = [(place, part) for place, part in enumerate(parts) if is_whole(part)]
    guessed = guess.analysis.glosses
    disagrees = own and (len(parts) != len(guessed) or any(guessed[i] != x for i, x in own))
    if is_whole(gloss) or disagrees:
        cells = morphemes or "_", gloss, stems if morphemes else "_"
        return guess._replace(cells=cells, is_given=is_whole(gloss))
    return guess._replace(cells=(morphemes or forms, glosses, stems))


@dataclass
class TokenGuesses:
    """Token i has the rows offsets[i]:offsets[i + 1], the chosen one first. It may have none."""

    distinct: list[Guess]
    offsets: Array
    numbers: Array
    priors: Array  # Among the word's readings, whatever its sentence.
    shares: Array  # Among the token's readings.
    confidences: Array  # That the morphemes and all the glosses are right.

    @classmethod
    def chain(cls, parts: Sequence[TokenGuesses]) -> TokenGuesses:
        none = np.empty(0, np.int64)
        shifts = offsets_of([len(part.distinct) for part in parts])
        numbers = [part.numbers + shift for part, shift in zip(parts, shifts, strict=False)]
        return cls(
            [guess for part in parts for guess in part.distinct],
            groups.chained([np.zeros(1, np.int64), *(part.offsets for part in parts)]),
            np.concatenate([none, *numbers]),
            np.concatenate([none, *(part.priors for part in parts)]),
            np.concatenate([none, *(part.shares for part in parts)]),
            np.concatenate([none, *(part.confidences for part in parts)]),
        )

    def rows(self, rank: int) -> Array:
        """Each token's row of this rank, or -1."""
        rows = self.offsets[:-1] + rank
        return np.where(rows < self.offsets[1:], rows, -1)

    @cached_property
    def cells(self) -> Columns:
        """A value for each row, and a last one that is blank."""
        numbers = np.append(self.numbers, -1)
        written = [*(guess.cells for guess in self.distinct), ("_", "_", "_")]
        columns = zip((MORPHEMES, GLOSS, STEMS), zip(*written, strict=True), strict=True)
        return {name: Strings.of(values)[numbers] for name, values in columns}


class GuessWriter:
    """Turns numbers of morphemes into text. Its lists have a last value for NEW."""

    def __init__(self, inventory: Inventory) -> None:
        self._spelling = inventory.spelling
        self._forms = [*inventory.forms.tolist(), ""]
        self._glosses = [*inventory.glosses.tolist(), NO_GLOSS]
        self._stems = [*inventory.stems.tolist(), False]
        self._clitics = [*inventory.clitics.tolist(), [False, False]]
        # A label in capitals is no spelling of an ordinary word.
        self._spellings = {
            key: gloss
            for key, gloss in zip(inventory.gloss_keys, self._glosses, strict=True)
            if not gloss.isupper() or len(gloss) == 1
        }
        self.gloss = lru_cache(_REMEMBERED)(self._gloss)
        self.guess = lru_cache(_REMEMBERED)(self._guess)

    def _gloss(self, key: str, capital: bool) -> str:
        """A word of a translation, as the project has it among its glosses, if it has."""
        word = unicodedata.normalize("NFC", key)
        return self._spellings.get(key) or (word.capitalize() if capital else word)

    def _shapes(self, word: str, lengths: tuple[int, ...], capital: bool) -> list[str]:
        """The word's own letters, cut where its folded ones are."""
        normal_form: Literal["NFC", "NFD"] = (
            "NFC" if unicodedata.is_normalized("NFC", word) else "NFD"
        )
        letters = unicodedata.normalize("NFD", word).translate(NO_JOINTS)
        if len(letters) != sum(lengths):  # Folding dropped or added some, so its letters must do.
            letters = as_form(folded(self._spelling, word))
        shapes = [letters[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
        return [unicodedata.normalize(normal_form, x if capital else x.lower()) for x in shapes]

    def _guess(
        self,
        given: WordCells,
        morphemes: tuple[int, ...],
        lengths: tuple[int, ...] = (),
        head: int = 0,
        name: str | None = None,
        capital: bool = False,
    ) -> Guess:
        """`name` is a gloss for the part at `head`. A new stem may keep its `capital`."""
        word, given_morphemes, given_gloss = given
        forms = [self._forms[x] for x in morphemes]
        glosses = [self._glosses[x] for x in morphemes]
        stems = [self._stems[x] for x in morphemes]
        glosses[head] = name or glosses[head]
        stems[head] |= not any(stems)
        new = [place for place, x in enumerate(morphemes) if x == NEW] if NEW in morphemes else []
        for place in new:
            stems[place] |= lengths[place] > _LONG_AFFIX
        if own := parse(*given):
            pairs = zip(own.glosses, glosses, strict=True)
            analysis = own._replace(glosses=[y if x == NO_GLOSS else x for x, y in pairs])
        else:
            shapes = self._shapes(word, lengths, capital) if new else []
            for place in new:
                forms[place] = shapes[place]
            clitics = self._clitics
            joints = [JOINTS[clitics[a][1] or clitics[b][0]] for a, b in pairwise(morphemes)]
            analysis = Analysis(forms, glosses, "".join(joints))
        guess = Guess(analysis, morphemes, stems, _cells(analysis, stems))
        return _with_given(guess, given) if given_morphemes or given_gloss else guess

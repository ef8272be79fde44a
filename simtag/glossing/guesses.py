"""Analyses written out as the project writes them, and as the columns of a batch."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSS, MORPHEMES, NO_GLOSS, STEMS, Columns
from simtag.glossing.cells import JOINTS, Analysis, Cells, folded, is_whole, parse, split
from simtag.glossing.inventory import NEW, Inventory
from simtag.learning import groups
from simtag.text.strings import Strings, offsets_of

_LONG_AFFIX = 4  # Letters. Beside a known stem, a new morpheme longer than this is a stem too.


class Guess(NamedTuple):
    analysis: Analysis
    morphemes: list[int]  # Their numbers in the inventory, or NEW.
    stems: list[bool]
    given: Cells  # The word, and those of its cells that are kept.

    @property
    def is_given(self) -> bool:
        """Whether a person has glossed all of it."""
        return is_whole(self.given[2])

    @property
    def cells(self) -> tuple[str, str, str]:
        """Morphemes, gloss and stems. What a person wrote stays, unless it has gaps to fill."""
        analysis, (_, morphemes, gloss) = self.analysis, self.given
        stems = "".join("01"[stem] for stem in self.stems)
        if not morphemes and not gloss:
            return analysis.written(analysis.forms), analysis.written(analysis.glosses), stems
        glosses = split(gloss)[0]
        if self.is_given or (set(glosses) - {NO_GLOSS} and len(glosses) != len(analysis.forms)):
            return morphemes or "_", gloss, stems if morphemes else "_"
        return (
            morphemes or analysis.written(analysis.forms),
            analysis.written(analysis.glosses),
            stems,
        )


@dataclass
class Guesses:
    """Token i has the rows offsets[i]:offsets[i + 1], the chosen one first. It may have none."""

    distinct: list[Guess]
    offsets: Array
    numbers: Array
    priors: Array  # Among the word's readings, whatever its sentence.
    shares: Array  # Among the token's readings.
    confidences: Array  # That the morphemes and all the glosses are right.

    @classmethod
    def chain(cls, parts: Sequence["Guesses"]) -> "Guesses":
        shifts, none = offsets_of([len(part.distinct) for part in parts]), np.empty(0, np.int64)
        return cls(
            [guess for part in parts for guess in part.distinct],
            groups.chained([np.zeros(1, np.int64), *(part.offsets for part in parts)]),
            np.concatenate(
                [none, *(x.numbers + shift for x, shift in zip(parts, shifts, strict=False))]
            ),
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
        numbers, written = (
            np.append(self.numbers, -1),
            [*(guess.cells for guess in self.distinct), ("_", "_", "_")],
        )
        columns = zip((MORPHEMES, GLOSS, STEMS), zip(*written, strict=True), strict=True)
        return {name: Strings.of(values)[numbers] for name, values in columns}


class Writer:
    def __init__(self, inventory: Inventory) -> None:
        self._spelling, self._clitics = (
            inventory.spelling,
            [*inventory.clitics.tolist(), [False, False]],
        )
        self._forms, self._glosses = (
            inventory.forms.tolist(),
            [*inventory.glosses.tolist(), NO_GLOSS],
        )
        self._stems = [*inventory.stems.tolist(), False]
        # A label in capitals is no spelling of an ordinary word.
        self._spellings = {
            key: gloss
            for key, gloss in zip(inventory.gloss_keys, self._glosses, strict=True)
            if not gloss.isupper() or len(gloss) == 1
        }

    def gloss(self, key: str, capital: bool) -> str:
        """A word of a translation, as the project has it among its glosses, if it has."""
        word = unicodedata.normalize("NFC", key)
        return self._spellings.get(key) or (word.capitalize() if capital else word)

    def _pieces(self, word: str, lengths: list[int], capital: bool) -> list[str]:
        """The word's own letters, cut where its folded ones are."""
        composed = unicodedata.is_normalized("NFC", word)
        letters = [x for x in unicodedata.normalize("NFD", word) if x not in JOINTS]
        places = [i for i, letter in enumerate(letters) for _ in folded(self._spelling, letter)]
        if len(places) != sum(lengths):
            letters = [x for x in folded(self._spelling, word) if x not in JOINTS] or ["_"]
            places = list(range(len(letters)))
        cuts = [[*places, len(letters)][end] for end in accumulate(lengths, initial=0)]
        pieces = ("".join(letters[start:end]) for start, end in pairwise(cuts))
        return [
            unicodedata.normalize("NFC" if composed else "NFD", x if capital else x.lower())
            for x in pieces
        ]

    def guess(
        self,
        given: Cells,
        morphemes: list[int],
        lengths: list[int],
        head: int,
        name: str | None,
        capital: bool,
    ) -> Guess:
        """`name` is a gloss for the part at `head`. A new stem may keep its `capital`."""
        glosses, stems = [self._glosses[x] for x in morphemes], [self._stems[x] for x in morphemes]
        if name:
            glosses[head] = name
        stems[head] |= not any(stems)
        if NEW in morphemes:
            stems = [
                stem or (x == NEW and size > _LONG_AFFIX)
                for stem, x, size in zip(stems, morphemes, lengths, strict=True)
            ]
        if own := parse(*given):
            kept = [
                new if old == NO_GLOSS else old
                for old, new in zip(own.glosses, glosses, strict=True)
            ]
            return Guess(own._replace(glosses=kept), morphemes, stems, given)
        pieces = self._pieces(given[0], lengths, capital) if NEW in morphemes else []
        forms = [pieces[i] if x == NEW else self._forms[x] for i, x in enumerate(morphemes)]
        joints = "".join(
            JOINTS[self._clitics[a][1] or self._clitics[b][0]] for a, b in pairwise(morphemes)
        )
        return Guess(Analysis(forms, glosses, joints), morphemes, stems, given)

"""The segmenter: the best division into words of each stretch of units, by a semi-Markov model.

All that it has learned is a few scores for each of many strings, which it knows by short hashes.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.system.archive import checked, require
from simtag.text.atoms import Atoms
from simtag.text.characters import LETTER, UNSPACED
from simtag.text.hashing import Index, find, mix
from simtag.text.segmenting.units import FIXED, SEAM, Scope, Units, find_units, joined
from simtag.text.spelling import Spelling

# A string's scores: for being a word, and for a cut before it, after it, after its first unit
# and before its last.
WORD, BEFORE, AFTER, AFTER_FIRST, BEFORE_LAST = range(5)
ROLES = 5
MAX_WORD_UNITS = 24  # The work grows with this, and hardly a word is longer.
KEYS, SHAPES = 1, 2  # What the hashes of the two kinds of string start from.
SEAM_SCORE = 4.0  # Until the annotation shows otherwise, a word ends where the script changes.


@dataclass
class Segmenter:
    """Untrained, it makes a word of each unit."""

    scope: Scope
    # Sorted short hashes, and a row of scores for each. A string's beginnings are here too.
    strings: Array = field(default_factory=lambda: np.empty(0, np.uint32))
    scores: Array = field(default_factory=lambda: np.empty((0, ROLES), np.float16))
    # The score of a word of one unit, of two, and so on to the longest.
    lengths: Array = field(default_factory=lambda: np.zeros(1, np.float32))

    @cached_property
    def _lookup(self) -> tuple[Array, Array]:
        return Index(self.strings.astype(np.int64)).slots, self.scores.astype(np.float32)

    def inside(self, units: Units) -> Array:
        """Which units go on with a word."""
        return _divide(units.keys, units.shapes, units.places, *self._lookup, self.lengths)

    def words(self, data: Array, table: Array, spelling: Spelling, atoms: Atoms) -> Atoms:
        units = find_units(data, table, spelling, atoms, self.scope)
        return joined(units, self.inside(units))

    def state(self) -> dict[str, Any]:
        return {
            "letters": self.scope.letters,
            "spaces": self.scope.spaces,
            "word_units": self.scope.word_units,
            "strings": self.strings,
            "scores": self.scores,
            "lengths": self.lengths,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Segmenter:
        scope = Scope(int(state["letters"]), bool(state["spaces"]), float(state["word_units"]))
        strings = checked(state["strings"], np.uint32, (None,))
        lengths = checked(state["lengths"], np.float32, (None,))
        require(0 < len(lengths) <= MAX_WORD_UNITS and scope.letters in (0, UNSPACED, LETTER))
        scores = checked(state["scores"], np.float16, (len(strings), ROLES))
        return cls(scope, strings, scores, lengths)


def short(hashes: Array) -> Array:
    """32 bits, which are never all 0."""
    return np.asarray(hashes & 0x7FFFFFFF | 0x80000000)


@helper
def add_scores(scores: Array, row: int, start: int, size: int, cuts: Array) -> None:
    """Add what a string says of the cuts in and around it."""
    cuts[start] += scores[row, BEFORE]
    cuts[start + size] += scores[row, AFTER]
    if size > 1:
        cuts[start + 1] += scores[row, AFTER_FIRST]
        cuts[start + size - 1] += scores[row, BEFORE_LAST]


@kernel
def _divide(
    keys: Array, shapes: Array, places: Array, slots: Array, scores: Array, lengths: Array
) -> Array:
    """Viterbi in one pass: all strings that bear on a cut begin at it or before it."""
    count = len(places)
    cuts, best = np.zeros(count + 1, np.float32), np.zeros(count + 1, np.float64)
    sizes, words = np.zeros(count + 1, np.uint8), np.empty(len(lengths), np.float32)
    end = 0
    for start in range(count):
        if start == end:
            end += 1
            while end < count and places[end] != FIXED:
                end += 1
            best[start] = 0
        most = min(len(lengths), end - start)
        if end == start + 1 and places[start] == FIXED:
            sizes[end] = 1
            continue
        for size in range(most):
            words[size] = lengths[size]
        for codes, state in ((keys, KEYS), (shapes, SHAPES)):
            for size in range(most):
                state = mix(state, codes[start + size])
                row = find(slots, state & 0x7FFFFFFF | 0x80000000)
                if row < 0:
                    break
                words[size] += scores[row, WORD]
                add_scores(scores, row, start, size + 1, cuts)
        so_far = best[start] + cuts[start] + SEAM_SCORE * (places[start] == SEAM)
        for size in range(1, most + 1):
            score = so_far + words[size - 1]
            if not sizes[start + size] or score > best[start + size]:
                best[start + size], sizes[start + size] = score, size
    inside = np.ones(count, np.bool_)
    while count:
        count -= sizes[count]
        inside[count] = False
    return inside


@kernel
def extended(hashes: Array, codes: Array) -> Array:
    """The hashes of strings that are longer by these units."""
    longer = np.empty(len(hashes), np.int64)
    for i in range(len(hashes)):
        longer[i] = mix(hashes[i], codes[i])
    return longer

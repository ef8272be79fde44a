"""Words as one array of code points, in which any stretch has a hash."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.glossing.cells import JOINTS
from simtag.text.hashing import mix

EDGE = ord("\n")  # Stands before and after every word.
FIRST_ACCENT, ACCENTS_END = 0x300, 0x370
OUTLINE = 8  # Letters.
NOTHING = 1  # The hash of no letters.


class Letters(NamedTuple):
    """Word i is codes[starts[i]:ends[i]], without its hyphens."""

    codes: Array
    starts: Array
    ends: Array
    hyphens: Array  # Whether one stood before each letter.

    @classmethod
    def of(cls, keys: list[str]) -> Letters:
        text = "\n".join(["", *keys, ""])
        codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.int32).astype(np.int64)
        kept = np.flatnonzero((codes != ord(JOINTS[0])) & (codes != ord(JOINTS[1])))
        edges = np.flatnonzero(codes[kept] == EDGE)
        return cls(codes[kept], edges[:-1] + 1, edges[1:], np.diff(kept, prepend=-1) > 1)

    def hashes(self, starts: Array | None = None, ends: Array | None = None) -> Array:
        """Of these stretches; by default, of the words."""
        if starts is None or ends is None:
            starts, ends = self.starts, self.ends
        return _hashes(self.codes, starts, ends)

    def outlines(self, starts: Array, ends: Array) -> Array:
        """The first letters of these stretches without their accents, padded with 0."""
        plain = (self.codes < FIRST_ACCENT) | (self.codes >= ACCENTS_END)
        before = np.cumsum(plain) - plain
        places = before[starts, None] + np.arange(OUTLINE)
        letters = self.codes[plain].astype(np.int32).take(places, mode="clip")
        return letters * (places < before[ends, None])


@kernel
def _hashes(codes: Array, starts: Array, ends: Array) -> Array:
    hashes = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        state = NOTHING
        for position in range(starts[i], ends[i]):
            state = mix(state, codes[position])
        hashes[i] = state
    return hashes


def sequence_hashes(values: Array, offsets: Array) -> Array:
    """A hash for each group of values, in their order."""
    return _hashes(values.astype(np.int64), offsets[:-1], offsets[1:])


def common_start(first: str, second: str) -> int:
    """How many letters the two have in common at their beginning."""
    shortest = min(len(first), len(second))
    return next((i for i in range(shortest) if first[i] != second[i]), shortest)

"""Dictionaries list stems. A word that begins or ends with a listed one tends to share its tag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.text import spelling
from simtag.text.hashing import Index, combine

_SHORTEST, _LONGEST = 3, 8  # Letters. The slots hold eight, and shorter stems match by chance.
_SCALE = 5  # Else the word's own affixes, which learn faster, would leave it little to do.
_EDGES = [spelling.HEAD, spelling.TAIL]


@dataclass
class Stems:
    listed: Lexicon

    @property
    def width(self) -> int:
        return len(_EDGES) * self.listed.size

    @cached_property
    def _by_edge(self) -> list[tuple[Index, Array]]:
        """The tag shares of the listed words with each beginning, and with each ending."""
        keys, tables = self.listed.keys, []
        for letters in self.listed.spelling.slots(keys.words)[:, _EDGES].T:
            numbers, firsts = (index := Index()).add(combine(letters))
            sums = np.zeros((len(firsts) + 1, self.listed.size), np.float32)
            np.add.at(sums, numbers, keys.shares[:-1])
            tables.append((index, sums / np.maximum(sums.sum(axis=1, keepdims=True), 1)))
        return tables

    def describe(self, slots: Array) -> Array:
        """The tag shares of the longest listed word at each edge. A longer one says more."""
        lengths = np.arange(_LONGEST, _SHORTEST - 1, -1)
        masks, trust = -1 << 64 - 8 * lengths, (1 - (_SHORTEST - 1) / lengths).astype(np.float32)
        blocks = []
        for edge, (index, shares) in zip(_EDGES, self._by_edge, strict=True):
            found = index.find(combine((slots[:, edge, None] & masks).ravel())).reshape(
                -1, len(masks)
            )
            longest = (found >= 0).argmax(axis=1)
            blocks.append(
                shares[found[np.arange(len(found)), longest]] * (_SCALE * trust[longest, None])
            )
        return np.hstack(blocks)

"""What raw text says of any word: how often it comes, how it is capitalised, and its vector."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from logdice.compiled import Array, dot, kernel
from simtag.raw.counting import CAPITALISED, INSIDE
from simtag.text import spelling
from simtag.text.hashing import Index, find
from simtag.text.strings import Strings

AFFIX_SLOTS = np.array([*spelling.PREFIXES, *spelling.SUFFIXES, spelling.CHARACTERS])
_KEY, _CORE = spelling.KEY, spelling.CORE


@dataclass
class Space:
    """Row 0 stands for every word that the raw text lacks; affixes give those their vectors."""

    keys: Strings
    tallies: Array
    vectors: Array
    step: float
    affixes: Array
    affix_vectors: Array

    def without_vectors(self) -> "Space":
        none = np.empty((0, 0), np.int8)
        return replace(self, vectors=none, affixes=self.affixes[:0], affix_vectors=none)

    def capital_rate(self, rows: Array) -> Array:
        """How often the raw text gives each word a capital inside a sentence."""
        tallies = self.tallies[rows]
        return np.asarray((tallies[:, CAPITALISED] + 0.1) / (tallies[:, INSIDE] + 0.5))

    def state(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _index(self) -> Index:
        return Index(self.keys.hashes())

    @cached_property
    def _affix_index(self) -> Index:
        return Index(self.affixes)

    def rows(self, slots: Array) -> Array:
        """Each word's row. "etc." that the raw text has only as "etc" takes the row of that."""
        return _rows(self._index.slots, slots)

    def embed(self, slots: Array, rows: Array) -> Array:
        """A vector of length 1 for each word."""
        affixes = self._affix_index.slots, self.affix_vectors
        return _embed(self.vectors, *affixes, AFFIX_SLOTS, slots, rows)


@kernel
def _rows(index: Array, slots: Array) -> Array:
    rows = np.empty(len(slots), np.int64)
    for i in range(len(slots)):
        row = find(index, slots[i, _KEY])
        rows[i] = row if row >= 0 else max(find(index, slots[i, _CORE]), 0)
    return rows


@kernel
def _embed(
    vectors: Array, index: Array, affix_vectors: Array, columns: Array, slots: Array, rows: Array
) -> Array:
    size = vectors.shape[1]
    embedded = np.zeros((len(rows), size), np.float32)
    for i in range(len(rows)):
        vector = embedded[i]
        if rows[i]:
            for d in range(size):
                vector[d] = vectors[rows[i], d]
        else:
            for column in columns:
                affix = find(index, slots[i, column])
                for d in range(size if affix >= 0 else 0):
                    vector[d] += affix_vectors[affix, d]
        scale = np.float32(1 / np.sqrt(dot(vector, vector) + 1e-9))
        for d in range(size):
            vector[d] *= scale
    return embedded

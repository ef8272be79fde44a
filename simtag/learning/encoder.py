"""From the features of word types to a vector for each token.

A type's features give one row, with a part for each position in the window. A token's vector is
the sum of one part from each word in its window, and of the weights of a few feature pairs.
"""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.features.words import Described
from simtag.learning.lanes import add_row
from simtag.system.limits import MAX_WINDOW
from simtag.text.hashing import ABSENT, Index, mix


class Window(NamedTuple):
    """Token i is padded[places[i]]. Zeros lie between the sentences."""

    padded: Array
    places: Array

    @classmethod
    def of(cls, ids: Array, offsets: Array) -> "Window":
        return cls(*_pad(ids.astype(np.int32, copy=False), offsets))

    def pairs(self, codes: Array, templates: Array) -> Array:
        """A hash for each token and template: (offset, column) of one code, and of the other."""
        return _pairs(codes, self.padded, self.places, templates)


@dataclass
class Sparse:
    """A row of weights for each feature."""

    hashes: Array
    weights: Array

    @cached_property
    def index(self) -> Index:
        return Index(self.hashes)


@dataclass
class Encoder:
    left: int
    right: int
    dense: Array
    wide: Sparse
    own: Sparse
    pairs: Sparse

    @property
    def width(self) -> int:
        return int(self.own.weights.shape[1])

    def state(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        tables = {k: v for k, v in values.items() if isinstance(v, Sparse)}
        return values | {k: [v.hashes, v.weights.astype(np.float16)] for k, v in tables.items()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Encoder":
        tables = {k: v for k, v in state.items() if isinstance(v, list)}
        loaded: dict[str, Any] = {
            k: Sparse(h, w.astype(np.float32)) for k, (h, w) in tables.items()
        }
        return cls(**state | loaded)

    def rows(self, dense: Array, wide: Array, own: Array) -> Array:
        """Each type's row, from the numbers of its features."""
        rows = dense @ self.dense
        _add_weights(rows, 0, self.wide.weights, wide)
        _add_weights(rows, self.left * self.width, self.own.weights, own)
        return np.asarray(rows)

    def describe(self, words: Described) -> Array:
        return self.rows(
            words.dense, self.wide.index.find(words.wide), self.own.index.find(words.own)
        )

    def sums(self, rows: Array, window: Window, pairs: Array) -> Array:
        """Each token's vector, given the numbers of its pairs."""
        sums = _add_window(rows, window.padded, window.places, self.left, self.width)
        _add_weights(sums, 0, self.pairs.weights, pairs)
        return sums

    def encode(self, rows: Array, window: Window, pairs: Array) -> Array:
        return self.sums(rows, window, self.pairs.index.find(pairs))


@kernel
def _pad(ids: Array, offsets: Array) -> tuple[Array, Array]:
    padded = np.zeros(len(ids) + MAX_WINDOW * len(offsets), np.int32)
    places = np.empty(len(ids), np.int64)
    for sentence in range(len(offsets) - 1):
        for i in range(offsets[sentence], offsets[sentence + 1]):
            places[i] = i + MAX_WINDOW * (sentence + 1)
            padded[places[i]] = ids[i]
    return padded, places


@kernel
def _pairs(codes: Array, padded: Array, places: Array, templates: Array) -> Array:
    hashes = np.empty((len(places), len(templates)), np.int64)
    for k in range(len(templates)):
        first, second = templates[k, 0], templates[k, 2]
        column, other = np.uint64(templates[k, 1]), np.uint64(templates[k, 3])
        for i in range(len(places)):
            a = codes[np.uint32(padded[np.uint64(places[i] + first)]), column]
            b = codes[np.uint32(padded[np.uint64(places[i] + second)]), other]
            hashes[i, k] = mix(a * 0x9E3779B97F4A7C1 + k, b) * ((a != ABSENT) & (b != ABSENT))
    return hashes


@kernel
def _add_weights(rows: Array, column: int, weights: Array, features: Array) -> None:
    target, source, width = rows.reshape(-1), weights.reshape(-1), weights.shape[1]
    present = np.empty(features.shape[1] + 1, np.int64)
    for i in range(len(features)):
        count = 0
        for k in range(features.shape[1]):  # Which are present is too irregular to branch on.
            present[count] = features[i, k]
            count += features[i, k] >= 0
        for k in range(count):
            add_row(target, i * rows.shape[1] + column, source, present[k] * width, width)


@kernel
def _add_window(rows: Array, padded: Array, places: Array, left: int, width: int) -> Array:
    sums, source = np.zeros(len(places) * width, np.float32), rows.reshape(-1)
    for i in range(len(places)):
        for part in range(rows.shape[1] // width):
            row = padded[np.uint64(places[i] + part - left)]
            add_row(sums, i * width, source, row * rows.shape[1] + part * width, width)
    return sums.reshape((len(places), width))

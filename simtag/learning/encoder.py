"""From the features of word types to a vector for each token.

A type's features give one row, with a part for each position in the window. A token's vector is
the sum of one part from each word in its window, and of the weights of a few feature pairs.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from logdice.simd import SIMD_WIDTH, load, prefetch, spread, store
from simtag.features.words import CODES, Described, Features
from simtag.system.archive import State, checked, require
from simtag.system.limits import MAX_WINDOW
from simtag.text.hashing import ABSENT, Index, mix

# A table of more weights than this is saved with four bits for each, and a smaller one with eight.
_MANY_WEIGHTS = 1_000_000
_ROW_STEP = 2**-9  # Scores of up to 64 fit.
_AHEAD = 6  # Tokens whose rows are on their way from memory.


def checked_templates(templates: Array) -> Array:
    checked(templates, np.int64, (None, 4))
    checked(templates[:, ::2], np.int64, (None, 2), -MAX_WINDOW, MAX_WINDOW + 1)
    checked(templates[:, 1::2], np.int64, (None, 2), 0, CODES)
    return templates


class Window(NamedTuple):
    """Token i is padded[places[i]]. Zeros lie between the sentences."""

    padded: Array
    places: Array

    @classmethod
    def of(cls, ids: Array, offsets: Array) -> Window:
        return cls(*_pad(ids.astype(np.int32, copy=False), offsets))

    def pairs(self, codes: Array, templates: Array) -> Array:
        """A hash for each token and template: (offset, column) of one code, and of the other."""
        return _pairs(codes, self.padded, self.places, templates)


@dataclass
class Sparse:
    """A row of weights for each feature: its `steps` times its scale."""

    hashes: Array
    steps: Array
    scales: Array

    @classmethod
    def zeros(cls, hashes: Array, width: int) -> Sparse:
        """For training, which changes the steps."""
        return cls(
            hashes, np.zeros((len(hashes), width), np.float32), np.ones(len(hashes), np.float32)
        )

    @cached_property
    def index(self) -> Index:
        return Index(self.hashes)

    def rounded(self) -> Sparse:
        """In whole steps, and in an order that tells nothing of the text."""
        order, most = np.argsort(self.hashes), 7 if self.steps.size > _MANY_WEIGHTS else 127
        weights = self.steps[order]
        scales = np.abs(weights).max(axis=1, initial=1e-9) / np.float32(most)
        return Sparse(
            self.hashes[order], np.rint(weights / scales[:, None]).astype(np.int8), scales
        )

    def state(self) -> list[Array]:
        return [self.hashes, self.steps, self.scales]

    @classmethod
    def from_state(cls, state: list[Array], width: int) -> Sparse:
        hashes, steps, scales = state
        checked(steps, (np.int8, np.float16, np.float32), (len(hashes), width))
        steps = steps if steps.dtype == np.int8 else steps.astype(np.float32)
        return cls(
            checked(hashes, np.int64, (None,)), steps, checked(scales, np.float32, hashes.shape)
        )

    def add_to(self, rows: Array, column: int, features: Array) -> None:
        """`features` are numbers, with -1 for none, or else hashes, which have 64 bits."""
        if features.size:
            numbers = self.index.find(features) if features.itemsize == 8 else features
            _add_weights(rows, column, self.steps, self.scales, numbers)


@dataclass
class Encoder:
    left: int
    right: int
    dense: Array
    wide: Sparse
    own: Sparse
    pairs: Sparse
    # Tagging keeps a type's row in 16 bits, as whole multiples of this; with 0, as it is.
    row_step: float = 0

    @property
    def width(self) -> int:
        return int(self.own.steps.shape[1])

    def rounded(self) -> Encoder:
        """A copy, as it is saved."""
        wide, own, pairs = (table.rounded() for table in (self.wide, self.own, self.pairs))
        return Encoder(self.left, self.right, self.dense.copy(), wide, own, pairs, _ROW_STEP)

    def state(self) -> State:
        tables = {"wide": self.wide.state(), "own": self.own.state(), "pairs": self.pairs.state()}
        return {
            "left": self.left,
            "right": self.right,
            "dense": self.dense,
            **tables,
            "row_step": self.row_step,
        }

    @classmethod
    def from_state(cls, state: State, features: Features) -> Encoder:
        left, right, width = state["left"], state["right"], state["own"][1].shape[1]
        require(width and all(type(x) is int and 0 <= x <= MAX_WINDOW for x in (left, right)))
        whole, paired = (left + 1 + right) * width, min(state["pairs"][1].shape[1], width)
        return cls(
            left,
            right,
            checked(state["dense"], np.float32, (features.width, whole)),
            Sparse.from_state(state["wide"], whole),
            Sparse.from_state(state["own"], width),
            Sparse.from_state(state["pairs"], paired),
            float(state["row_step"]),
        )

    def rows(self, dense: Array, wide: Array, own: Array) -> Array:
        """Each type's row, from its features."""
        rows = dense @ self.dense
        self.wide.add_to(rows, 0, wide)
        self.own.add_to(rows, self.left * self.width, own)
        return rows

    def describe(self, words: Described) -> Array:
        """Each type's row, for `encode`."""
        rows = self.rows(words.dense, words.wide, words.own)
        return _in_steps(rows, self.row_step) if self.row_step else rows

    def encode(self, rows: Array, window: Window, pairs: Array) -> Array:
        """Each token's vector."""
        sums = _add_window(rows, self.row_step or 1.0, *window, self.left, self.width)
        self.pairs.add_to(sums, 0, pairs)
        return sums


@kernel
def _in_steps(rows: Array, step: float) -> Array:
    steps, scale, most = np.empty(rows.shape, np.int16), np.float32(1 / step), np.float32(32767)
    target, source = steps.reshape(-1), rows.reshape(-1)
    for i in range(len(source)):
        target[i] = np.int32(np.rint(min(max(source[i] * scale, -most), most)))
    return steps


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
    if not hashes.size:
        return hashes
    # Each code is fetched once, and lies beside its neighbours', so that the hashing vectorises.
    start, span = places[0] - MAX_WINDOW, places[-1] - places[0] + 1
    near, line = np.empty((CODES, span + 2 * MAX_WINDOW), np.int64), np.empty(span, np.int64)
    for j in range(near.shape[1]):
        row = np.uint32(padded[np.uint64(start + j)])
        for column in range(CODES):
            near[column, j] = codes[row, column]
    for k in range(len(templates)):
        firsts = near[templates[k, 1], MAX_WINDOW + templates[k, 0] :]
        seconds = near[templates[k, 3], MAX_WINDOW + templates[k, 2] :]
        for j in range(span):
            a, b = firsts[j], seconds[j]
            line[j] = mix(a * 0x9E3779B97F4A7C1 + k, b) * ((a != ABSENT) & (b != ABSENT))
        for i in range(len(places)):
            hashes[i, k] = line[np.uint64(places[i] - places[0])]
    return hashes


@kernel
def _add_weights(rows: Array, column: int, weights: Array, scales: Array, features: Array) -> None:
    target, source, width = rows.reshape(-1), weights.reshape(-1), weights.shape[1]
    present = np.empty(features.shape[1] + 1, np.int64)
    for i in range(len(features)):
        count = 0
        for k in range(features.shape[1]):  # Which are present is too irregular to branch on.
            present[count] = features[i, k]
            count += present[count] >= 0
        for at in range(0, width if count else 0, SIMD_WIDTH):
            place, left = i * rows.shape[1] + column + at, width - at
            sums = load(target, place, left)
            for k in range(count):
                row = np.uint64(present[k])
                sums = sums + load(source, present[k] * width + at, left) * spread(scales[row])
            store(target, place, left, sums)


@kernel
def _add_window(
    rows: Array, step: float, padded: Array, places: Array, left: int, width: int
) -> Array:
    sums, source = np.empty(len(places) * width, np.float32), rows.reshape(-1)
    whole, parts = rows.shape[1], rows.shape[1] // width
    for i in range(len(places)):
        coming = padded[np.uint64(places[min(i + _AHEAD, len(places) - 1)])]
        for column in range(0, whole, 64 // rows.itemsize):
            prefetch(source, coming * whole + column)
        first = places[i] - left
        for at in range(0, width, SIMD_WIDTH):
            floats = spread(0)
            for part in range(parts):
                row = padded[np.uint64(first + part)]
                floats = floats + load(source, row * whole + part * width + at, width - at)
            store(sums, i * width + at, width - at, floats * spread(step))
    return sums.reshape((len(places), width))

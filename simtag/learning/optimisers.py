"""Gradient steps: Adam for dense weights, and AdaGrad by rows for sparse ones."""

from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from logdice.simd import SIMD_WIDTH, add_row, load, spread, store, total


class Adam:
    def __init__(self, weights: list[Array]) -> None:
        self.weights, self.steps = weights, 0
        self._moments = [np.zeros((2, array.size), np.float32) for array in weights]

    def step(self, gradients: list[Array], rate: float, decay: float = 0) -> None:
        """`decay` is the strength of the L2 penalty."""
        self.steps += 1
        constants = map(np.float32, (rate, decay, 1 - 0.99**self.steps))
        rate32, decay32, warmth = constants
        for array, gradient, moments in zip(self.weights, gradients, self._moments, strict=True):
            flat = gradient.astype(np.float32, copy=False).ravel()
            _adam(array.reshape(-1), flat, moments[0], moments[1], rate32, decay32, warmth)


@kernel
def _adam(
    weights: Array, gradient: Array, mean: Array, square: Array, rate: Any, decay: Any, warmth: Any
) -> None:
    for i in range(len(weights)):
        slope = gradient[i] + decay * weights[i]
        mean[i] += np.float32(0.1) * (slope - mean[i])
        square[i] += np.float32(0.01) * (slope * slope - square[i])
        weights[i] -= rate * mean[i] / (np.sqrt(square[i] / warmth) + np.float32(1e-6))


class RowGradient(NamedTuple):
    """The gradient of the rows that a batch touched, and how much it used each."""

    rows: Array
    slopes: Array
    uses: Array


class RowAdaGrad:
    """A row pays its L2 penalty when it is used, in shares that add up to one each pass.

    A column with a small `scale` learns slowly and is penalised hard.
    """

    def __init__(self, weights: Array, scale: Array, features: Array, uses: Array) -> None:
        self.weights, self.scale = weights, scale.astype(np.float32)
        present = features >= 0
        each = np.broadcast_to(uses[:, None], features.shape)[present]
        self._uses = np.bincount(features[present], each, len(weights)).astype(np.float32) + 1e-9
        self._squares = np.ones(len(weights), np.float32)
        self._places = np.full(len(weights), -1, np.int32)

    def collect(self, features: Array, slopes: Array, column: int, uses: Array) -> RowGradient:
        width = self.weights.shape[1]
        return RowGradient(*_collect(self._places, features, slopes, column, width, uses))

    def step(self, gradient: RowGradient, rate: float, decay: float) -> None:
        decays = (decay * gradient.uses / self._uses[gradient.rows]).astype(np.float32)
        _adagrad(self.weights, self._squares, self.scale, *gradient[:2], decays, rate)


@kernel
def _collect(
    places: Array, features: Array, slopes: Array, column: int, width: int, uses: Array
) -> tuple[Array, Array, Array]:
    rows, count = np.empty(features.size, np.int32), 0
    for i in range(len(features)):
        for k in range(features.shape[1]):
            if features[i, k] >= 0 and places[features[i, k]] < 0:
                places[features[i, k]], rows[count] = count, features[i, k]
                count += 1
    sums, used = np.zeros((count, width), np.float32), np.zeros(count, np.float32)
    target, source = sums.reshape(-1), slopes.reshape(-1)
    for i in range(len(features)):
        for k in range(features.shape[1]):
            if features[i, k] >= 0:
                place = places[features[i, k]]
                used[place] += uses[i]
                add_row(target, place * width, source, i * slopes.shape[1] + column, width)
    for i in range(count):
        places[rows[i]] = -1
    return rows[:count], sums, used


@kernel
def _adagrad(
    weights: Array,
    squares: Array,
    scale: Array,
    rows: Array,
    slopes: Array,
    decays: Array,
    rate: float,
) -> None:
    width, inverse = len(scale), np.empty(len(scale), np.float32)
    for c in range(width):
        inverse[c] = 1 / scale[c]
    for i in range(len(rows)):
        row, own, sums = rows[i] * width, i * width, spread(0)
        for c in range(0, width, SIMD_WIDTH):
            left = width - c
            penalty = spread(decays[i]) * load(weights, row + c, left) * load(inverse, c, left)
            slope = load(slopes, own + c, left) * load(scale, c, left) + penalty
            store(slopes, own + c, left, slope)
            sums = sums + slope * slope
        squares[rows[i]] += total(sums)
        step = spread(np.float32(-rate / np.sqrt(squares[rows[i]])))
        for c in range(0, width, SIMD_WIDTH):
            left = width - c
            change = step * load(slopes, own + c, left) * load(scale, c, left)
            store(weights, row + c, left, load(weights, row + c, left) + change)

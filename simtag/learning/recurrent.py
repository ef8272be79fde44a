"""An LSTM layer in one or two directions, with its gradient."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.text.strings import offsets_of, ranges


class Packing(NamedTuple):
    """Tokens in order of time step, longest sentence first.

    Step t is rows cuts[t] to cuts[t + 1], and a sentence that has ended has no row there. That is
    the mask: there is no padding to compute or to score.
    """

    tokens: Array  # For each direction, the token in each row.
    cuts: list[int]

    @classmethod
    def of(cls, offsets: Array, directions: int) -> Packing:
        sizes = np.diff(offsets)
        order = np.argsort(-sizes, kind="stable")
        active = np.searchsorted(-sizes[order], -np.arange(sizes.max(initial=0)))
        sentences, times = (
            order[ranges(0 * active, active)],
            np.repeat(np.arange(len(active)), active),
        )
        tokens = np.stack([offsets[sentences] + times, offsets[sentences + 1] - 1 - times])
        return cls(tokens[:directions], offsets_of(active).tolist())


class Trace(NamedTuple):
    """What the backward pass needs, by direction and row."""

    packing: Packing
    inputs: Array
    gates: Array  # The tanh of the input, forget, output and candidate sums.
    cells: Array
    squashed: Array
    states: Array


class Recurrent(NamedTuple):
    """Weights by direction. The sigmoid of a gate is taken as (1 + tanh) / 2."""

    from_input: Array
    from_state: Array
    bias: Array

    @classmethod
    def random(cls, directions: int, inputs: int, size: int, rng: np.random.Generator) -> Recurrent:
        bias = np.zeros((directions, 1, 4 * size), np.float32)
        bias[:, :, size : 2 * size] = 0.5  # Remember at first.
        shapes = ((directions, rows, 4 * size) for rows in (inputs, size))
        return cls(*(rng.normal(0, 0.5 / s[1] ** 0.5, s).astype(np.float32) for s in shapes), bias)  # type: ignore[call-arg]

    def forward(self, inputs: Array, offsets: Array) -> tuple[Array, Trace]:
        """Each token's states, side by side."""
        directions, size, _ = self.from_state.shape
        packing = Packing.of(offsets, directions)
        packed = inputs[packing.tokens]
        gates = packed @ self.from_input
        gates += self.bias
        cells, squashed, states = np.empty((3, directions, len(inputs), size), np.float32)
        previous = -1
        for start, end in zip(packing.cuts, packing.cuts[1:], strict=False):
            now = gates[:, start:end]
            if previous >= 0:
                now += states[:, previous : previous + end - start] @ self.from_state
            np.tanh(now, out=now)
            _update_cells(gates, cells, previous, start, end)
            np.tanh(cells[:, start:end], out=squashed[:, start:end])
            _emit(gates, squashed, states, start, end)
            previous = start
        outputs = np.empty((len(inputs), directions, size), np.float32)
        for direction, tokens in enumerate(packing.tokens):
            outputs[tokens, direction] = states[direction]
        trace = Trace(packing, packed, gates, cells, squashed, states)
        return outputs.reshape(len(inputs), directions * size), trace

    def backward(self, trace: Trace, slopes: Array) -> tuple[Array, list[Array]]:
        """The gradients of the inputs and of the weights. Uses up the trace."""
        (tokens, cuts), inputs, gates, cells, squashed, states = trace
        size = self.from_state.shape[1]
        by_state = np.stack(
            [slopes[rows, d * size : (d + 1) * size] for d, rows in enumerate(tokens)]
        )
        by_cell, back = np.zeros_like(by_state), self.from_state.transpose(0, 2, 1).copy()
        before = np.zeros_like(states)
        for t in reversed(range(len(cuts) - 1)):
            previous, start, end = cuts[t - 1] if t else -1, cuts[t], cuts[t + 1]
            _step_back(gates, cells, squashed, by_state, by_cell, previous, start, end)
            if t:
                by_state[:, previous : previous + end - start] += gates[:, start:end] @ back
                before[:, start:end] = states[:, previous : previous + end - start]
        by_input = np.zeros(inputs.shape[1:], np.float32)
        for direction, rows in enumerate(tokens):
            by_input[rows] += gates[direction] @ self.from_input[direction].T
        products = (x.transpose(0, 2, 1) @ gates for x in (inputs, before))
        return by_input, [*products, gates.sum(axis=1, keepdims=True)]


_HALF, _ONE = np.float32(0.5), np.float32(1)


@kernel
def _update_cells(gates: Array, cells: Array, previous: int, start: int, end: int) -> None:
    size = cells.shape[2]
    for d in range(len(cells)):
        for row in range(start, end):
            g, cell = gates[d, row], cells[d, row]
            admit, forget, candidate = g[:size], g[size:], g[3 * size :]
            for j in range(size):
                cell[j] = _HALF * (_ONE + admit[j]) * candidate[j]
            if previous >= 0:
                old = cells[d, previous + row - start]
                for j in range(size):
                    cell[j] += _HALF * (_ONE + forget[j]) * old[j]


@kernel
def _emit(gates: Array, squashed: Array, states: Array, start: int, end: int) -> None:
    size = states.shape[2]
    for d in range(len(states)):
        for row in range(start, end):
            release, cell, state = gates[d, row, 2 * size :], squashed[d, row], states[d, row]
            for j in range(size):
                state[j] = _HALF * (_ONE + release[j]) * cell[j]


@kernel
def _step_back(
    gates: Array,
    cells: Array,
    squashed: Array,
    by_state: Array,
    by_cell: Array,
    previous: int,
    start: int,
    end: int,
) -> None:
    """Overwrites the gates with the gradients of their sums."""
    size = cells.shape[2]
    for d in range(len(cells)):
        for row in range(start, end):
            g, shown, from_state, total = (
                gates[d, row],
                squashed[d, row],
                by_state[d, row],
                by_cell[d, row],
            )
            admit, forget, release, candidate = g[:size], g[size:], g[2 * size :], g[3 * size :]
            for j in range(size):
                total[j] += (
                    from_state[j] * _HALF * (_ONE + release[j]) * (_ONE - shown[j] * shown[j])
                )
            for j in range(size):
                release[j] = from_state[j] * shown[j] * _HALF * (_ONE - release[j] * release[j])
            for j in range(size):
                a, c = admit[j], candidate[j]
                admit[j] = total[j] * c * _HALF * (_ONE - a * a)
                candidate[j] = total[j] * _HALF * (_ONE + a) * (_ONE - c * c)
            if previous < 0:
                for j in range(size):
                    forget[j] = 0
                continue
            old, by_old = cells[d, previous + row - start], by_cell[d, previous + row - start]
            for j in range(size):
                by_old[j] = total[j] * _HALF * (_ONE + forget[j])
            for j in range(size):
                forget[j] = total[j] * old[j] * _HALF * (_ONE - forget[j] * forget[j])

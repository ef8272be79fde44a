"""Viterbi and forward-backward where a tag depends on the one before it."""

from typing import Any

import numpy as np

from logdice.compiled import Array, helper, kernel
from logdice.simd import SIMD_WIDTH, first_equal, largest, load, maximum, spread, store, total

# Paths this far behind are given this much weight, which keeps float32 from underflowing.
_FLOOR = -30.0
_NEVER = np.float32(-1e30)  # The score of the places past the last tag.
_FIRST_ONLY = np.array([0] + [_NEVER] * (SIMD_WIDTH - 1), np.float32)


@kernel
def best_paths(scores: Array, offsets: Array, transitions: Array) -> Array:
    """Viterbi: best[i, t] = scores[i, t] + max_s (best[i - 1, s] + transitions[s, t])."""
    size, longest = scores.shape[1], 0
    width = size + -size % SIMD_WIDTH
    leaving = np.empty((size + 1, width), np.float32)
    arriving = np.empty((size + 1, width), np.float32)
    for s in range(size + 1):
        for t in range(width):
            leaving[s, t] = transitions[s, t] if t < size else _NEVER
            arriving[s, t] = transitions[t, s] if t < size else _NEVER
    for sentence in range(len(offsets) - 1):
        longest = max(longest, offsets[sentence + 1] - offsets[sentence])
    path, best = np.empty(len(scores), np.int32), np.empty(longest * width, np.float32)
    for sentence in range(len(offsets) - 1):
        first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        top = np.float32(0)
        for i in range(length):
            before, own, tops = (i - 1) * width, (first + i) * size, spread(_NEVER)
            for t in range(0, width, SIMD_WIDTH):
                if i == 0:
                    most = load(leaving, size * width + t, SIMD_WIDTH)
                elif size - t == 1:  # A lone last tag, as the universal ones have, goes crosswise.
                    most = spread(_NEVER)
                    for s in range(0, width, SIMD_WIDTH):
                        behind = load(best, before + s, SIMD_WIDTH) + spread(-top)
                        most = maximum(most, behind + load(arriving, t * width + s, SIMD_WIDTH))
                    most = spread(largest(most)) + load(_FIRST_ONLY, 0, SIMD_WIDTH)
                else:
                    most = spread(_NEVER)
                    for s in range(size):  # Less the top, so that sums stay small.
                        behind = spread(best[np.uint64(before + s)] - top)
                        most = maximum(most, behind + load(leaving, s * width + t, SIMD_WIDTH))
                most = most + load(scores, own + t, size - t)
                store(best, i * width + t, SIMD_WIDTH, most)
                tops = maximum(tops, most)
            top = largest(tops)
        following = size
        for i in range(length - 1, -1, -1):
            choice, top = 0, _NEVER
            for s in range(0, width, SIMD_WIDTH):
                totals = load(best, i * width + s, SIMD_WIDTH) + load(
                    arriving, following * width + s, SIMD_WIDTH
                )
                most = largest(totals)
                choice = s + first_equal(totals, spread(most)) if most > top else choice
                top = max(top, most)
            path[first + i] = following = min(choice, size - 1)
    return path


def marginals(scores: Array, offsets: Array, transitions: Array) -> tuple[Array, Array, float]:
    """Each tag's probability at each word, the expected count of each transition, and log Z."""
    weights, top = _below_top(scores)
    np.exp(weights, out=weights)
    top_step = transitions.max()
    steps = np.exp(np.maximum(transitions - top_step, _FLOOR))
    forward, ahead, edges, log_scale = _forward_backward(weights, offsets, steps, steps.T.copy())
    edges[:-1, :-1] = forward[:-1].T @ ahead[1:] * steps[:-1, :-1]
    return weights, edges, float(log_scale + top + top_step * (len(scores) + len(offsets) - 1))


@kernel
def _below_top(scores: Array) -> tuple[Array, float]:
    shifted, total = np.empty(scores.shape, np.float32), 0.0
    for i in range(len(scores)):
        top = scores[i, 0]
        for t in range(scores.shape[1]):
            top = max(top, scores[i, t])
        for t in range(scores.shape[1]):
            shifted[i, t] = max(scores[i, t] - top, np.float32(_FLOOR))
        total += top
    return shifted, total


@helper
def _through(rows: Array, i: int, steps: Array, t: int) -> Any:
    """The vector from t on of rows[i] @ steps."""
    size, sums = rows.shape[1], spread(0)
    for s in range(size):
        sums = sums + spread(rows[i, s]) * load(steps, s * (size + 1) + t, size - t)
    return sums


@kernel
def _forward_backward(
    weights: Array, offsets: Array, steps: Array, steps_back: Array
) -> tuple[Array, Array, Array, float]:
    """Turns `weights` into probabilities. With both recurrences rescaled at each word:

    forward[i, t]  = weights[i, t] * sum_s forward[i - 1, s] * steps[s, t]
    backward[i, s] = sum_t steps[s, t] * ahead[i + 1, t],  ahead[i] = weights[i] * backward[i]
    """
    size = weights.shape[1]
    forward, ahead = np.empty(weights.shape, np.float32), np.zeros(weights.shape, np.float32)
    scales, edges = np.empty(len(weights), np.float32), np.zeros(steps.shape, np.float32)
    log_scale, edge = 0.0, size * (size + 1)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        for i in range(first, end):
            sums = spread(0)
            for t in range(0, size, SIMD_WIDTH):
                left = size - t
                row = (
                    load(steps, edge + t, left)
                    if i == first
                    else _through(forward, i - 1, steps, t)
                )
                row = row * load(weights, i * size + t, left)
                row = row * load(steps_back, edge + t, left) if i == end - 1 else row
                store(forward, i * size + t, left, row)
                sums = sums + row
            scales[i] = 1 / total(sums)
            log_scale -= np.log(scales[i])
            for t in range(size):
                forward[i, t] *= scales[i]
        for i in range(end - 1, first - 1, -1):
            for s in range(0, size, SIMD_WIDTH):
                at, left = i * size + s, size - s
                backward = spread(1) if i == end - 1 else _through(ahead, i + 1, steps_back, s)
                if i > first:
                    closing = load(steps_back, edge + s, left) if i == end - 1 else backward
                    store(ahead, at, left, load(weights, at, left) * closing * spread(scales[i]))
                store(weights, at, left, load(forward, at, left) * backward)
        for t in range(size):
            edges[size, t] += weights[first, t]
            edges[t, size] += weights[end - 1, t]
    return forward, ahead, edges, log_scale

"""Arithmetic within groups of consecutive rows. Group i is rows offsets[i]:offsets[i + 1]."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from logdice.compiled import Array, kernel
from simtag.text.hashing import Index, combine
from simtag.text.strings import offsets_of, ranges


def owners(offsets: Array) -> Array:
    """Each row's group."""
    return np.repeat(np.arange(len(offsets) - 1), offsets[1:] - offsets[:-1])


def grouped(sorted_owners: Array, count: int) -> Array:
    """The inverse of `owners`, for `count` groups."""
    return offsets_of(np.bincount(sorted_owners, minlength=count))


def members(offsets: Array, chosen: Array) -> tuple[Array, Array]:
    """The rows of the chosen groups, and the offsets of the groups among those."""
    sizes = offsets[chosen + 1] - offsets[chosen]
    return ranges(offsets[chosen], sizes), offsets_of(sizes)


def chained(parts: Sequence[Array]) -> Array:
    """The offsets of several runs of groups, one after another."""
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in parts]))


def runs(offsets: Array, rows: int) -> list[tuple[int, int]]:
    """Where each run of groups begins and ends, for runs of about so many rows."""
    firsts = np.searchsorted(offsets, np.arange(0, offsets[-1], rows))
    return list(pairwise(np.unique(np.append(firsts, len(offsets) - 1)).tolist()))


def shifted(offsets: Array, by: int) -> Array:
    """For each row the one so many further on, or -1 outside its group."""
    groups = owners(offsets)
    rows = np.arange(offsets[-1]) + by
    return np.where((offsets[groups] <= rows) & (rows < offsets[groups + 1]), rows, -1)


def pooled(values: Array, offsets: Array, keys: Array) -> Array:
    """For each row, the sum over the rows of its group that have its key."""
    numbers = Index(room=len(keys)).add(combine(owners(offsets), keys))[0]
    return np.bincount(numbers, values)[numbers]


def sums(values: Array, offsets: Array) -> Array:
    return _reduced(_as_floats(values), offsets, False)


def maxima(values: Array, offsets: Array) -> Array:
    """No group may be empty, here and below."""
    return _reduced(_as_floats(values), offsets, True)


def _as_floats(values: Array) -> Array:
    """So that a loop is compiled once."""
    return np.ascontiguousarray(values, np.float64)


@kernel
def _reduced(values: Array, offsets: Array, largest: bool) -> Array:
    results = np.empty(len(offsets) - 1)
    for group in range(len(results)):
        result = -np.inf if largest else 0.0
        for row in range(offsets[group], offsets[group + 1]):
            result = max(result, values[row]) if largest else result + values[row]
        results[group] = result
    return results


def best(values: Array, offsets: Array) -> Array:
    """The first row of each group with its largest value."""
    tops = np.flatnonzero(values == np.repeat(maxima(values, offsets), np.diff(offsets)))
    return tops[np.searchsorted(tops, offsets[:-1])]


def log_shares(scores: Array, offsets: Array) -> Array:
    """The logarithm of a softmax within each group."""
    sizes = np.diff(offsets)
    behind = scores - np.repeat(maxima(scores, offsets), sizes)
    return behind - np.repeat(np.log(sums(np.exp(behind), offsets)), sizes)


def order(values: Array, offsets: Array) -> Array:
    """The rows, with those of each group sorted from the largest value down."""
    return _order(_as_floats(values), offsets)


@kernel
def _order(values: Array, offsets: Array) -> Array:
    """By insertion, since groups are small."""
    rows = np.empty(len(values), np.int64)
    for group in range(len(offsets) - 1):
        for row in range(offsets[group], offsets[group + 1]):
            place = row
            while place > offsets[group] and values[rows[place - 1]] < values[row]:
                rows[place] = rows[place - 1]
                place -= 1
            rows[place] = row
    return rows

"""Counts of adjacent words. Word 0 is the sentence boundary."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel

BOUNDARY = 0
MAX_PAIRS = 60_000_000


class Pairs(NamedTuple):
    """Distinct pairs, each coded as `left << 32 | right`, in rising order."""

    codes: Array
    counts: Array

    @classmethod
    def of_sentences(cls, ids: Array, offsets: Array) -> Pairs:
        padded = np.insert(ids.astype(np.int64), offsets, BOUNDARY)
        return cls.of_codes(padded[:-1] << 32 | padded[1:])

    @classmethod
    def of_codes(cls, codes: Array) -> Pairs:
        """Sorts the codes where they are."""
        codes.sort()
        return cls(*_merge(codes, np.ones(len(codes), np.int64), codes[:0], codes[:0]))

    @classmethod
    def of(cls, left: Array, right: Array, counts: Array) -> Pairs:
        """Add up the counts of pairs that come in any order."""
        codes = left.astype(np.int64) << 32 | right
        size = int(max(left.max(initial=0), right.max(initial=0))) + 1
        by_right = _sorted_by_half(codes, counts.astype(np.int64), 0, size)
        return cls(*_merge(*_sorted_by_half(*by_right, 32, size), codes[:0], codes[:0]))

    def are_among(self, size: int) -> bool:
        """Whether they are in order, and of words below `size`."""
        codes, right = self.codes, self.right.view(np.uint32)
        return not len(codes) or bool(
            (codes[1:] > codes[:-1]).all() and max(codes[-1] >> 32, right.max()) < size
        )

    @property
    def left(self) -> Array:
        return (self.codes >> 32).astype(np.int32)

    @property
    def right(self) -> Array:
        return self.codes.astype(np.int32)

    def merged(self, other: Pairs) -> Pairs:
        return Pairs(*_merge(*self, *other))

    def renumbered(self, new_ids: Array) -> Pairs:
        """Map each word to its new id, dropping the pairs of words that map to -1."""
        left, right = new_ids[self.left], new_ids[self.right]
        keep = (left >= 0) & (right >= 0)
        return Pairs.of(left[keep], right[keep], self.counts[keep])


@kernel
def _sorted_by_half(codes: Array, counts: Array, shift: int, size: int) -> tuple[Array, Array]:
    """A stable counting sort by one of the two words."""
    places = np.zeros(size + 1, np.int64)
    for code in codes:
        places[(code >> shift & 0xFFFFFFFF) + 1] += 1
    for word in range(size):
        places[word + 1] += places[word]
    new_codes, new_counts = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    for i in range(len(codes)):
        word = codes[i] >> shift & 0xFFFFFFFF
        new_codes[places[word]], new_counts[places[word]] = codes[i], counts[i]
        places[word] += 1
    return new_codes, new_counts


@kernel
def _merge(a: Array, a_counts: Array, b: Array, b_counts: Array) -> tuple[Array, Array]:
    codes = np.empty(len(a) + len(b), np.int64)
    counts = np.empty(len(codes), np.int64)
    i = j = size = 0
    while i < len(a) or j < len(b):
        if j == len(b) or (i < len(a) and a[i] <= b[j]):
            code, count = a[i], a_counts[i]
            i += 1
        else:
            code, count = b[j], b_counts[j]
            j += 1
        if size and codes[size - 1] == code:
            counts[size - 1] += count
        else:
            codes[size], counts[size] = code, count
            size += 1
    return codes[:size], counts[:size]


class PairCounter:
    """Adds up batches of pairs in sorted runs, dropping the rarest when there are too many."""

    def __init__(self, max_pairs: int = MAX_PAIRS) -> None:
        self.max_pairs = max_pairs
        self.pruned = False
        self._runs: list[Pairs] = []

    def add(self, pairs: Pairs) -> None:
        # Merging runs of like length keeps the total work at n log n.
        while self._runs and len(self._runs[-1].codes) < 2 * len(pairs.codes):
            pairs = self._runs.pop().merged(pairs)
        self._runs.append(pairs)
        if sum(len(run.codes) for run in self._runs) > self.max_pairs:
            del pairs
            total = self.take()
            keep = commonest(total.counts, self.max_pairs // 2)
            self._runs = [Pairs(total.codes[keep], total.counts[keep])]
            self.pruned |= not keep.all()

    def take(self) -> Pairs:
        """Hand over all counts, leaving the counter empty."""
        total = Pairs(np.empty(0, np.int64), np.empty(0, np.int64))
        while self._runs:
            total = self._runs.pop().merged(total)
        return total


def commonest(counts: Array, limit: int) -> Array:
    """A mask of at most `limit` items: those above the lowest count that achieves it."""
    floor = 0
    while np.count_nonzero(counts > floor) > limit:
        floor += 1 + floor // 8
    return counts > floor


def sample_sentences(pairs: Pairs, length: int, seed: int) -> tuple[Array, Array]:
    """Word ids and sentence offsets of made-up text with the same pair statistics."""
    left = pairs.left
    first = np.searchsorted(left, np.arange(max(left.max(), pairs.right.max()) + 2))
    running = np.concatenate([[0], np.cumsum(pairs.counts)])
    walk = _walk(first, running, pairs.right, np.random.default_rng(seed).random(length))
    is_word = walk != BOUNDARY
    ends = np.cumsum(is_word)[~is_word]
    return walk[is_word], np.unique(np.concatenate([[0], ends, [is_word.sum()]]))


@kernel
def _walk(first: Array, running: Array, right: Array, draws: Array) -> Array:
    walk = np.empty(len(draws), np.int32)
    word = BOUNDARY
    for i in range(len(draws)):
        low, high = first[word], first[word + 1]
        target = running[low] + draws[i] * (running[high] - running[low])
        word = right[np.searchsorted(running, target, "right") - 1] if high > low else BOUNDARY
        walk[i] = word
    return walk

"""The logDice similarity and its exact search.

    D(w, c)   = 14 + log2(2 f(w, c) / (f(w) + f(c))), kept where positive
    sim(a, b) = sum_c min(D(a, c), D(b, c)) / (sum_c D(a, c) + sum_c D(b, c))

With n words, context c < n is "word c just before" and context n + c is "word c just after".
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from logdice.compiled import Array, helper, kernel
from logdice.counts import BOUNDARY, Pairs
from logdice.nearest import QUERIES_PER_JOB, Nearest, offer
from logdice.parallel import map_slices


def following_counts(pairs: Pairs, size: int) -> sparse.csr_array:
    """How often the column's word follows the row's."""
    first = np.searchsorted(pairs.codes, np.arange(size + 1) << 32).astype(np.int32)
    return sparse.csr_array((pairs.counts.astype(np.float32), pairs.right, first), (size, size))


def _arrays(matrix: sparse.csr_array) -> tuple[Array, Array, Array]:
    indices = matrix.indices.astype(np.int32, copy=False)
    return matrix.indptr.astype(np.int64), indices, matrix.data


FAINT = 1e-4  # The score of a shortlisted word that shares no context.


class LogDice:
    """D(w, c) for all words."""

    def __init__(self, pairs: Pairs, frequency: Array) -> None:
        size = len(frequency)
        following = following_counts(pairs, size)
        weights = sparse.hstack([following.T.tocsr(), following], format="csr")
        occurrences = frequency.astype(np.float32)
        both = np.repeat(occurrences, np.diff(weights.indptr)) + occurrences[weights.indices % size]
        weights.data = np.maximum(14 + np.log2(2 * weights.data / both), 0)
        weights.data[: weights.indptr[BOUNDARY + 1]] = 0
        weights.eliminate_zeros()
        weights.sort_indices()
        self.weights = weights
        self.totals = weights.sum(axis=1, dtype=np.float64).astype(np.float32)

    @cached_property
    def _inverted(self) -> tuple[Array, Array, Array]:
        """For each context, the words that have it."""
        return _arrays(self.weights.T.tocsr())

    def nearest(self, queries: Array, count: int) -> Nearest:
        """The `count` other words most like each query word."""
        arrays = _arrays(self.weights), self._inverted, self.totals
        queries = queries.astype(np.int64)

        def search(part: slice) -> tuple[Array, Array]:
            return _search(*arrays, queries[part], count)

        return Nearest.stacked(map_slices(search, len(queries), QUERIES_PER_JOB))

    def rank(self, queries: Array, candidates: Array, shortlists: Array, count: int) -> Nearest:
        """As `nearest`, among the candidates on each shortlist, whose order settles ties."""
        rows = _arrays(self.weights)
        queries, candidates = queries.astype(np.int64), candidates.astype(np.int64)

        def rank(part: slice) -> tuple[Array, Array]:
            return _rank(rows, self.totals, queries[part], candidates, shortlists[part], count)

        return Nearest.stacked(map_slices(rank, len(queries), QUERIES_PER_JOB))

    def shared_contexts(self, a: int, b: int, count: int) -> Array:
        """The contexts that add most to sim(a, b)."""
        shared = self.weights[[a]].minimum(self.weights[[b]])
        return np.asarray(shared.indices[np.argsort(-shared.data, kind="stable")[:count]])


@kernel
def _search(
    rows: tuple[Array, Array, Array],
    inverted: tuple[Array, Array, Array],
    totals: Array,
    queries: Array,
    count: int,
) -> tuple[Array, Array]:
    first, contexts, weights = rows
    first_user, users, user_weights = inverted
    positions = np.full((len(queries), count), -1, np.int32)
    scores = np.zeros((len(queries), count), np.float32)
    shared = np.zeros(len(totals), np.float32)
    for q in range(len(queries)):
        word, steps = queries[q], 0
        for k in range(first[word], first[word + 1]):
            weight, context = weights[k], contexts[k]
            steps += first_user[context + 1] - first_user[context]
            # Unsigned indices spare numba's check for negative ones.
            for u in range(np.uint64(first_user[context]), np.uint64(first_user[context + 1])):
                shared[np.uint32(users[u])] += min(weight, user_weights[u])
        shared[word] = 0
        best = positions[q], scores[q]
        if 8 * steps > len(totals):
            _harvest_all(shared, totals, totals[word], best[0], best[1])
            continue
        for k in range(first[word], first[word + 1]):  # Few were met: visit only those again.
            for u in range(first_user[contexts[k]], first_user[contexts[k] + 1]):
                j = users[u]
                offer(best[0], best[1], j, shared[j] / (totals[word] + totals[j]))
                shared[j] = 0
    return positions, scores


@helper
def _harvest_all(shared: Array, totals: Array, own: float, positions: Array, scores: Array) -> None:
    """Offer every candidate, and clear its sum."""
    for start in range(0, len(totals), 256):
        block, others = shared[start : start + 256], totals[start : start + 256]
        worst, contenders = scores[len(scores) - 1], np.int32(0)
        for j in range(len(others)):  # A vectorised test that most blocks fail.
            contenders = np.int32(contenders | (block[j] > worst * (own + others[j])))
        for j in range(len(others) if contenders else 0):
            if block[j] > worst * (own + others[j]):
                offer(positions, scores, start + j, block[j] / (own + others[j]))
        for j in range(len(block)):
            block[j] = 0


@helper
def _overlap(rows: tuple[Array, Array, Array], a: int, b: int) -> float:
    """sum_c min(D(a, c), D(b, c)), looking up the shorter row's contexts in the longer one."""
    first, contexts, weights = rows
    if first[a + 1] - first[a] > first[b + 1] - first[b]:
        a, b = b, a
    total, low = 0.0, first[b]
    for k in range(first[a], first[a + 1]):
        high = first[b + 1]
        while low < high:
            middle = (low + high) >> 1
            if contexts[middle] < contexts[k]:
                low = middle + 1
            else:
                high = middle
        if low < first[b + 1] and contexts[low] == contexts[k]:
            total += min(weights[k], weights[low])
    return total


@kernel
def _rank(
    rows: tuple[Array, Array, Array],
    totals: Array,
    queries: Array,
    candidates: Array,
    shortlists: Array,
    count: int,
) -> tuple[Array, Array]:
    positions = np.full((len(queries), count), -1, np.int32)
    scores = np.zeros((len(queries), count), np.float32)
    for q in range(len(queries)):
        word = queries[q]
        for j in shortlists[q]:
            if j >= 0 and candidates[j] != word:
                both = totals[word] + totals[candidates[j]] + 1e-9
                offer(
                    positions[q],
                    scores[q],
                    j,
                    max(_overlap(rows, word, candidates[j]) / both, FAINT),
                )
    return positions, scores

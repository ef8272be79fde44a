"""The logDice similarity and its exact search.

    D(w, c)   = 14 + log2(2 f(w, c) / (f(w) + f(c))), kept where positive
    sim(a, b) = sum_c min(D(a, c), D(b, c)) / (sum_c D(a, c) + sum_c D(b, c))

With n words, context c < n is "word c just before" and context n + c is "word c just after".
"""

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

    def contexts(self, word: int) -> tuple[Array, Array]:
        """A word's contexts, in rising order, and D for each."""
        row = slice(*self.weights.indptr[word : word + 2])
        return self.weights.indices[row], self.weights.data[row]

    def similarity(self, a: int, b: int) -> float:
        shared = float(self.shared_contexts(a, b)[1].sum(dtype=np.float64))
        return shared and shared / float(self.totals[a] + self.totals[b])

    def shared_contexts(self, a: int, b: int) -> tuple[Array, Array]:
        """The contexts that both words have, and the lesser D of each, strongest first."""
        (ours, our_weights), (theirs, their_weights) = self.contexts(a), self.contexts(b)
        shared, i, j = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        least = np.minimum(our_weights[i], their_weights[j])
        order = np.argsort(-least, kind="stable")
        return shared[order], least[order]

    def rank(self, queries: Array, candidates: Array, shortlists: Array, count: int) -> Nearest:
        """The words most like each query among those on its shortlist, whose order settles ties."""
        rows = _arrays(self.weights)
        queries, candidates = queries.astype(np.int64), candidates.astype(np.int64)

        def rank(part: slice) -> tuple[Array, Array]:
            return _rank(rows, self.totals, queries[part], candidates, shortlists[part], count)

        return Nearest.stacked(map_slices(rank, len(queries), QUERIES_PER_JOB))


class Search:
    """Exact search among the `candidates` that share `min_shared` contexts with the query."""

    def __init__(self, logdice: LogDice, candidates: Array, min_shared: int = 1) -> None:
        self._rows, self._totals = _arrays(logdice.weights), logdice.totals
        self._candidates, self._min_shared = candidates, min_shared
        # For each context, the candidates that have it.
        self._inverted = _arrays(logdice.weights[candidates].T.tocsr())
        self._places = np.full(len(logdice.totals), -1)
        self._places[candidates] = np.arange(len(candidates))

    def nearest(self, queries: Array, count: int) -> Nearest:
        """The `count` other words most like each query word."""
        totals = self._totals, self._totals[self._candidates]
        arrays = self._rows, self._inverted, totals, self._places
        queries = queries.astype(np.int64)

        def search(part: slice) -> tuple[Array, Array]:
            return _search(*arrays, queries[part], count, self._min_shared)

        places, scores = Nearest.stacked(map_slices(search, len(queries), QUERIES_PER_JOB))
        return Nearest(np.append(self._candidates, -1)[places], scores)


@kernel
def _search(
    rows: tuple[Array, Array, Array],
    inverted: tuple[Array, Array, Array],
    both_totals: tuple[Array, Array],
    places: Array,
    queries: Array,
    count: int,
    min_shared: int,
) -> tuple[Array, Array]:
    first, contexts, weights = rows
    first_user, users, user_weights = inverted
    query_totals, totals = both_totals
    positions = np.full((len(queries), count), -1, np.int32)
    scores = np.zeros((len(queries), count), np.float32)
    shared, met = np.zeros(len(totals), np.float32), np.zeros(len(totals), np.int32)
    for q in range(len(queries)):
        word, steps = queries[q], 0
        for k in range(first[word], first[word + 1]):
            weight, context = weights[k], contexts[k]
            steps += first_user[context + 1] - first_user[context]
            # Unsigned indices spare numba's check for negative ones.
            for u in range(np.uint64(first_user[context]), np.uint64(first_user[context + 1])):
                shared[np.uint32(users[u])] += min(weight, user_weights[u])
                met[np.uint32(users[u])] += 1
        if places[word] >= 0:
            shared[places[word]] = 0
        best, own = (positions[q], scores[q]), query_totals[word]
        if 8 * steps > len(totals):
            for j in range(len(totals)):
                shared[j] *= np.float32(met[j] >= min_shared)
                met[j] = 0
            _harvest_all(shared, totals, own, best[0], best[1])
            continue
        for k in range(first[word], first[word + 1]):  # Few were met: visit only those again.
            for u in range(first_user[contexts[k]], first_user[contexts[k] + 1]):
                j = users[u]
                if met[j] >= min_shared:
                    offer(best[0], best[1], j, shared[j] / (own + totals[j]))
                shared[j] = met[j] = 0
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

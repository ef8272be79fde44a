"""Forward-backward where a tag depends on the two before it.

All triples of tags would be too many, so each word keeps its likeliest few tags.
"""

import numpy as np

from logdice.compiled import Array, kernel
from logdice.nearest import offer

CANDIDATES = 6
BEAM = 12.0  # A tag whose log-score is this far behind is no candidate.


@kernel
def marginals(scores: Array, offsets: Array, steps: Array) -> Array:
    """`steps[r, s, t]` is the probability of t after r and s; the last index is the boundary."""
    size = scores.shape[1]
    result = np.zeros(scores.shape, np.float32)
    for sentence in range(len(offsets) - 1):
        first, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        # Two boundaries come before the words, and one after them.
        tags = np.full((length + 3, CANDIDATES), size, np.int32)
        weights, counts = (
            np.zeros((length + 3, CANDIDATES), np.float32),
            np.ones(length + 3, np.int32),
        )
        for i in range(length + 3):
            if i < 2 or i == length + 2:
                weights[i, 0] = 1
                continue
            row = scores[first + i - 2]
            top = row[0]
            for t in range(size):
                top = max(top, row[t])
            counts[i] = 0
            for t in range(size):
                if row[t] > top - BEAM:
                    offer(tags[i], weights[i], t, np.exp(row[t] - top))
                    counts[i] = min(counts[i] + 1, CANDIDATES)
        # forward[i, b, c] is the weight of candidate b at word i - 1 and candidate c at word i.
        forward = np.zeros((length + 3, CANDIDATES, CANDIDATES), np.float32)
        forward[1, 0, 0] = 1
        for i in range(2, length + 3):
            total = 0.0
            for a in range(counts[i - 2]):
                for b in range(counts[i - 1]):
                    for c in range(counts[i]):
                        step = steps[tags[i - 2, a], tags[i - 1, b], tags[i, c]] * weights[i, c]
                        forward[i, b, c] += forward[i - 1, a, b] * step
                        total += forward[i - 1, a, b] * step
            for b in range(counts[i - 1]):
                for c in range(counts[i]):
                    forward[i, b, c] /= total
        backward, earlier = np.ones((CANDIDATES, CANDIDATES)), np.ones((CANDIDATES, CANDIDATES))
        for i in range(length + 2, 2, -1):
            total = 0.0
            for a in range(counts[i - 2]):
                for b in range(counts[i - 1]):
                    earlier[a, b] = 0
                    for c in range(counts[i]):
                        step = steps[tags[i - 2, a], tags[i - 1, b], tags[i, c]] * weights[i, c]
                        earlier[a, b] += step * backward[b, c]
                    total += forward[i - 1, a, b] * earlier[a, b]
            for a in range(counts[i - 2]):
                for b in range(counts[i - 1]):
                    earlier[a, b] /= total
                    result[first + i - 3, tags[i - 1, b]] += forward[i - 1, a, b] * earlier[a, b]
            backward, earlier = earlier, backward
    return result

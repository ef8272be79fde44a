"""Short lists of nearest words, as every search returns them."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper

QUERIES_PER_JOB = 1024


class Nearest(NamedTuple):
    """For each query, positions among the candidates (-1 pads) and similarities, best first."""

    positions: Array
    scores: Array

    @classmethod
    def stacked(cls, parts: list[tuple[Array, Array]]) -> Nearest:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


@helper
def offer(positions: Array, scores: Array, position: int, score: float) -> None:
    """Insert into a best-first list if good enough. Ties go to the earlier offer."""
    i = len(scores) - 1
    if score <= scores[i]:
        return
    while i > 0 and scores[i - 1] < score:
        positions[i], scores[i] = positions[i - 1], scores[i - 1]
        i -= 1
    positions[i], scores[i] = position, score

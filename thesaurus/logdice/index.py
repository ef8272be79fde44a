"""Nearest vectors by cosine: through an Annoy index, or exactly."""

import numpy as np

from logdice.compiled import Array, kernel
from logdice.nearest import QUERIES_PER_JOB, Nearest, offer
from logdice.parallel import map_slices
from logdice.vectors import unit_rows

TREES, NODES_PER_RESULT = 12, 16  # Enough to tag as well as exact search does.
# A sound index finds nearly all neighbours of this many words, and a faulty build very few.
RECALL_SAMPLE, MIN_RECALL = 100, 0.6


class UnreliableIndex(RuntimeError):
    """Annoy misses neighbours that it should find, as some builds of it do."""


def exact_nearest(queries: Array, candidates: Array, count: int) -> Nearest:
    candidates = unit_rows(candidates)
    return Nearest.stacked(
        map_slices(
            lambda part: _best(unit_rows(queries[part]) @ candidates.T, count), len(queries), 256
        )
    )


@kernel
def _best(cosines: Array, count: int) -> tuple[Array, Array]:
    positions = np.full((len(cosines), count), -1, np.int32)
    scores = np.zeros((len(cosines), count), np.float32)
    for q in range(len(cosines)):
        row, worst = cosines[q], np.float32(0)
        for j in range(len(row)):
            if row[j] > worst:
                offer(positions[q], scores[q], j, row[j])
                worst = scores[q, count - 1]
    return positions, scores


def annoy_nearest(queries: Array, candidates: Array, count: int, seed: int) -> Nearest:
    """As `exact_nearest`, approximately. The index is never saved, so never read damaged."""
    from annoy import AnnoyIndex

    candidates = unit_rows(candidates)
    index = AnnoyIndex(candidates.shape[1], "angular")
    index.set_seed(seed % 2**31 + 1)
    # Annoy would give zero vectors arbitrary neighbours.
    usable = np.flatnonzero(candidates.any(axis=1))
    for position in usable.tolist():
        index.add_item(position, candidates[position].tolist())
    index.build(TREES, n_jobs=1)  # Only one job builds the same index each time.

    def search(vectors: Array) -> tuple[Array, Array]:
        positions = np.full((len(vectors), count), -1, np.int32)
        distances = np.full((len(vectors), count), 2, np.float32)
        for q in np.flatnonzero(vectors.any(axis=1)).tolist() if len(usable) else []:
            found, distance = index.get_nns_by_vector(
                vectors[q].tolist(), count, max(count * NODES_PER_RESULT, 1000), True
            )
            positions[q, : len(found)], distances[q, : len(found)] = found, distance
        cosines = np.maximum(1 - distances**2 / 2, 0)
        return np.where(cosines > 0, positions, -1), cosines

    sample = candidates[usable[:: len(usable) // RECALL_SAMPLE + 1]]
    _check_recall(sample, candidates, search(sample)[0])
    parts = map_slices(lambda part: search(queries[part]), len(queries), QUERIES_PER_JOB)
    return Nearest.stacked(parts)


def _check_recall(sample: Array, candidates: Array, found: Array) -> None:
    """Compare cosines and not positions, so that equal vectors count as found."""
    truth = exact_nearest(sample, candidates, min(5, found.shape[1])).scores
    cosines = np.einsum("qd,qkd->qk", sample, candidates[found]) * (found >= 0)
    hits = np.minimum((cosines >= truth[:, -1:] - 1e-4).sum(axis=1), truth.shape[1])
    if len(sample) and hits.mean() < MIN_RECALL * truth.shape[1]:
        raise UnreliableIndex(f"it finds {hits.mean() / truth.shape[1]:.0%} of the neighbours")

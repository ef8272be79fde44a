from itertools import pairwise, product

import numpy as np
import pytest

from simtag.learning import chain


def lattice(seed, order=2):
    rng = np.random.default_rng(seed)
    size, sizes = rng.integers(1, 5), rng.integers(1, 6, rng.integers(1, 12))
    offsets = np.append(0, np.cumsum(sizes))
    scores = rng.normal(0, 3 if order == 2 else 1, (offsets[-1], size)).astype(np.float32)
    return scores, offsets, rng.normal(0, 2, (size + 1,) * order).astype(np.float32)


def all_paths(scores, transitions):
    size, order = scores.shape[1], transitions.ndim
    totals = {}
    for path in product(range(size), repeat=len(scores)):
        padded = (size,) * (order - 1) + path + (size,)
        steps = sum(float(transitions[padded[i : i + order]]) for i in range(len(path) + 1))
        totals[path] = steps + scores[range(len(path)), path].sum(dtype=float)
    return totals


@pytest.mark.parametrize("seed", range(25))
def test_viterbi_finds_the_best_of_all_paths(seed):
    scores, offsets, transitions = lattice(seed)
    found = chain.decode(scores, offsets, transitions)
    for start, end in pairwise(offsets):
        totals = all_paths(scores[start:end], transitions)
        assert tuple(found[start:end]) == max(totals, key=totals.get)


@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("seed", range(12))
def test_probabilities_equal_sums_over_all_paths(seed, order):
    scores, offsets, transitions = lattice(seed, order)
    expected, log_total = np.zeros(scores.shape), 0
    for start, end in pairwise(offsets):
        totals = all_paths(scores[start:end], transitions)
        normaliser = np.logaddexp.reduce(list(totals.values()))
        log_total += normaliser
        for path, total in totals.items():
            expected[range(start, end), path] += np.exp(total - normaliser)
    np.testing.assert_allclose(
        chain.probabilities(scores, offsets, transitions), expected, atol=1e-4
    )
    if order == 2:
        assert chain.marginals(scores, offsets, transitions)[2] == pytest.approx(
            log_total, abs=1e-2
        )


def test_a_long_sentence_with_extreme_scores_does_not_underflow():
    rng = np.random.default_rng(0)
    scores, transitions = (
        rng.normal(0, 60, (50_000, 4)).astype("f4"),
        rng.normal(0, 8, (5, 5)).astype("f4"),
    )
    shares = chain.probabilities(scores, np.array([0, len(scores)]), transitions)
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-2)

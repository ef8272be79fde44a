"""The ranker and the arithmetic within groups, against plain loops and finite differences."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simtag.learning import groups
from simtag.learning.folds import in_runs
from simtag.learning.ranker import Questions, Ranker, Schedule, Traits
from simtag.text.strings import offsets_of


@given(st.lists(st.lists(st.integers(-3, 3), min_size=1, max_size=5), min_size=1, max_size=6))
def test_groups_agree_with_plain_loops(lists):
    offsets = offsets_of([len(x) for x in lists])
    values = np.concatenate(lists).astype(float)
    spans = [range(start, end) for start, end in pairwise(offsets)]
    ordered = [sorted(span, key=lambda row: -values[row]) for span in spans]
    assert groups.sums(values, offsets).tolist() == [sum(x) for x in lists]
    assert groups.order(values, offsets).tolist() == [row for rows in ordered for row in rows]
    assert groups.best(values, offsets).tolist() == [rows[0] for rows in ordered]
    shares = np.concatenate([np.exp(x) / np.exp(x).sum() for x in lists])
    assert np.exp(groups.log_shares(values, offsets)) == pytest.approx(shares)
    pooled = [sum(y for y in own if y % 2 == x % 2) for own in lists for x in own]
    assert groups.pooled(values, offsets, values % 2).tolist() == pooled
    following = [row + 1 if row + 1 in span else -1 for span in spans for row in span]
    assert groups.shifted(offsets, 1).tolist() == following
    runs = groups.runs(offsets, 4)
    assert [group for first, last in runs for group in range(first, last)] == [*range(len(lists))]


@pytest.mark.parametrize("sentences", [5, 41, 3000])
def test_folds_are_of_about_one_size(sentences):
    sizes = np.bincount(in_runs(sentences, 5))
    assert len(sizes) == 5 and sizes.max() <= 1.3 * sizes.min()


def test_the_gradients_agree_with_finite_differences():
    rng = np.random.default_rng(0)

    def normal(*shape):
        return rng.normal(0, 0.5, shape).astype(np.float32)

    traits = Traits(rng.integers(1, 16, (5, 3)), rng.integers(0, 5, 18), np.arange(0, 19, 2))
    questions = Questions(np.array([0, 3, 4, 9]), normal(9), normal(9, 4), traits)
    ranker, answers = Ranker(normal(4, 6), normal(6), normal(5), normal(16)), rng.random(9)
    _, network, slopes = ranker.loss(questions, answers)
    by_feature = np.bincount(traits.features.ravel(), traits.by_line(slopes).repeat(3), 16)
    arrays = ranker.inner, ranker.bias, ranker.outer, ranker.weights
    for array, gradient in zip(arrays, [*network, by_feature], strict=True):
        direction, step = normal(*array.shape), 2e-3
        array += step * direction
        above = ranker.loss(questions, answers)[0]
        array -= 2 * step * direction
        below = ranker.loss(questions, answers)[0]
        array += step * direction
        expected = (gradient * direction).sum()
        assert (above - below) / (2 * step) == pytest.approx(expected, rel=0.02, abs=2e-3)


@pytest.mark.parametrize("clue", ["measures", "traits"])
def test_it_learns_from_either_sort_of_clue(clue):
    rng, offsets = np.random.default_rng(0), np.arange(0, 1201, 3)
    values = rng.integers(1, 9, 1200)
    measures = (values * (clue == "measures")).astype(np.float32)[:, None]
    traits = Traits.of_rows(values[:, None]) if clue == "traits" else None
    questions = Questions(offsets, np.zeros(1200), measures, traits)
    right = groups.best(values, offsets)
    answers = np.bincount(right, minlength=1200).astype(float)
    logs = Ranker.fit(questions, answers, Schedule(), 0).log_shares(questions)
    assert np.mean(values[groups.best(logs, offsets)] == values[right]) > 0.95


def test_with_nothing_to_learn_from_the_belief_stands():
    questions = Questions(np.array([0, 2]), np.log([0.2, 0.8]), np.ones((2, 3), np.float32))
    ranker = Ranker.fit(questions, np.zeros(2), Schedule(), 0)
    assert np.exp(ranker.log_shares(questions)) == pytest.approx([0.2, 0.8])

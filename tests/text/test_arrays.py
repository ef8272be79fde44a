"""Strings, floats and pairs against plain Python."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from logdice import vectors
from logdice.counts import Pairs
from simtag import Thesaurus
from simtag.learning import chain
from simtag.text.strings import Strings

cells = st.text(st.characters(exclude_characters="\n", codec="utf-8"), max_size=24)


@given(st.lists(st.one_of(cells, st.lists(cells, min_size=3, max_size=3)), min_size=1, max_size=20))
def test_zip_joins_rows(pieces):
    zipped = Strings.zip(3, *(x if isinstance(x, str) else Strings.of(x) for x in pieces))
    assert zipped.tolist() == [
        "".join(x if isinstance(x, str) else x[i] for x in pieces) for i in range(3)
    ]


@pytest.mark.parametrize("size", [15, 16, 17, 33, 80])
def test_viterbi_over_several_vectors(size):
    rng = np.random.default_rng(size)
    scores, steps = (
        rng.normal(0, 2, shape).astype("f4") for shape in [(40, size), (size + 1,) * 2]
    )
    best, paths = steps[-1, :-1] + scores[0], [[tag] for tag in range(size)]
    for row in scores[1:]:
        totals = best[:, None] + steps[:-1, :-1]
        best, paths = totals.max(0) + row, [[*paths[s], t] for t, s in enumerate(totals.argmax(0))]
    expected = paths[(best + steps[:-1, -1]).argmax()]
    assert chain.decode(scores, np.array([0, 40]), steps).tolist() == expected


@pytest.mark.parametrize("width", [1, 16, 37])
def test_the_sparse_product(width):
    matrix = sparse.random_array((700, 50), density=0.1, format="csr", dtype="f4", rng=0)
    dense = np.random.default_rng(0).random((50, width), "f4")
    np.testing.assert_allclose(vectors._times(matrix, dense), matrix @ dense, atol=1e-5)


def test_pairs_add_up_in_any_order():
    left, right, counts = np.random.default_rng(0).integers(0, 9, (3, 500))
    expected = Counter()
    for pair, count in zip(zip(left, right, strict=True), counts, strict=True):
        expected[pair] += count
    pairs = Pairs.of(left, right, counts)
    assert list(
        zip(zip(pairs.left, pairs.right, strict=True), pairs.counts, strict=True)
    ) == sorted(expected.items())


def test_repeated_sentences_do_not_swamp_the_counts():
    texts = ["Read all our other fine pages about goats today"] * 500 + ["Home"] * 500
    for keep, expected in ((False, [1, 100]), (True, [500, 500])):
        thesaurus = Thesaurus.from_texts(texts, keep_repeats=keep)
        assert [thesaurus.frequency(word) for word in ("goats", "home")] == expected

import gzip
import lzma
import math
from collections import Counter

import annoy
import numpy as np
import pytest
from conftest import RAW
from hypothesis import given
from hypothesis import strategies as st

from logdice import index
from logdice.counts import PairCounter, Pairs
from logdice.similarity import Search
from logdice.vectors import indicator, ridge
from simtag import SimtagError, Thesaurus
from simtag.raw import counting
from simtag.raw.thesaurus import usage_of
from simtag.system import files
from simtag.text.batch import Batch
from simtag.text.learning import learn_tokenizer
from simtag.text.spelling import STANDARD

texts = st.lists(
    st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=8), min_size=1, max_size=30
)


def of_sentences(sentences, min_count=1):
    return Thesaurus.from_sentences(sentences, min_count=min_count, keep_repeats=True)


def formula(sentences, min_count=1):
    frequency = Counter(word for sentence in sentences for word in sentence)
    kept = [word for word in frequency if frequency[word] >= min_count]
    frequency[None] = len(sentences)
    together = Counter()
    for sentence in sentences:
        for before, word, after in zip(
            [None, *sentence], sentence, [*sentence[1:], None], strict=False
        ):
            together.update([(word, "before", before), (word, "after", after)])
    weights = {word: {} for word in kept}
    for (word, side, other), count in together.items():
        weight = 14 + math.log2(2 * count / (frequency[word] + frequency[other]))
        if weight > 0 and word in kept and (other is None or other in kept):
            weights[word][side, other] = weight

    def similarity(a, b):
        shared = sum(min(weight, b.get(context, 0)) for context, weight in a.items())
        return shared and shared / (sum(a.values()) + sum(b.values()))

    return {a: {b: similarity(weights[a], weights[b]) for b in kept if b != a} for a in kept}


@given(texts, st.integers(1, 3), st.integers(1, 8))
def test_similarities_equal_the_formula(sentences, min_count, n):
    thesaurus = of_sentences(sentences, min_count)
    for word, expected in formula(sentences, min_count).items():
        found = thesaurus.similar(word, n, rare=True)
        best = sorted(filter(None, expected.values()), reverse=True)[:n]
        assert [x.score for x in found] == pytest.approx(best, abs=1e-5)
        assert [x.score for x in found] == pytest.approx(
            [expected[x.word] for x in found], abs=1e-5
        )


def test_weights_below_zero_are_dropped():
    sentences = [["the", "cat"]] * 40_000 + [
        ["the", "dog", "ran"],
        ["a", "fox", "ran"],
        ["the", "fox"],
    ]
    found = {x.word: x.score for x in of_sentences(sentences).similar("dog", rare=True)}
    assert found == pytest.approx({"fox": formula(sentences)["dog"]["fox"]})


def test_ranking_a_full_shortlist_equals_exact_search(thesaurus):
    rows = np.arange(len(thesaurus) + 1)
    shortlists = np.tile(np.arange(len(rows), dtype=np.int32), (len(rows), 1))
    ranked = usage_of(thesaurus).logdice.rank(rows, rows, shortlists, 5)
    exact = Search(usage_of(thesaurus).logdice, rows).nearest(rows, 5)
    np.testing.assert_allclose(ranked.scores, exact.scores, atol=1.1e-4)


def test_counts_do_not_depend_on_batches_compression_or_folders(thesaurus, tmp_path, monkeypatch):
    lines = RAW.read_bytes().splitlines(keepends=True)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"".join(lines[30:])))
    (tmp_path / "b.txt.xz").write_bytes(lzma.compress(b"".join(lines[:30])))
    (tmp_path / ".hidden").write_bytes(b"\0")
    monkeypatch.setattr(files, "BLOCK_BYTES", 700)
    other = usage_of(Thesaurus.build(tmp_path)).counts
    assert other.keys.tolist() == usage_of(thesaurus).counts.keys.tolist()
    np.testing.assert_array_equal(other.tallies, usage_of(thesaurus).counts.tallies)
    np.testing.assert_array_equal(other.pairs, usage_of(thesaurus).counts.pairs)


def test_a_growing_vocabulary_is_pruned_and_common_words_keep_their_counts():
    batches = [Batch.of([["the", "cat", f"w{i}-{j}"] for j in range(50)]) for i in range(20)]
    counts, tokens = counting.count(((lambda b=b: b) for b in batches), STANDARD, max_words=200)
    counts = counts.ranked(1)
    assert tokens == 3000 and len(counts.keys) <= 200
    assert counts.tallies[1:3, counting.SEEN].tolist() == [1000, 1000]
    assert counts.pairs.counts.max() == 1000


def test_rare_pairs_are_pruned_first():
    counter = PairCounter(max_pairs=40)
    for word in range(3, 300):
        counter.add(Pairs.of_sentences(np.array([1, 2, 1, 2, word]), np.array([0, 5])))
    pairs = counter.take()
    assert counter.pruned and len(pairs.codes) <= 40
    assert pairs.counts[pairs.codes == (1 << 32 | 2)] == 2 * 297


def test_words_are_cut_as_the_annotation_cuts_them():
    tokenizer = learn_tokenizer(
        Batch.of([["k'", "a", "fo", "."], ["y'", "u", "ye", "."], ["n'", "i", "bo", "."]] * 3)
    )
    whole = usage_of(of_sentences([["k'a", "fo"], ["a", "y'u", "ye"]])).cut_as(tokenizer).counts
    parted = usage_of(of_sentences([["k'", "a", "fo"], ["a", "y'", "u", "ye"]])).counts
    assert whole.keys.tolist() == parted.keys.tolist()
    np.testing.assert_array_equal(whole.pairs, parted.pairs)


def test_a_sample_has_only_pairs_that_the_text_has():
    sample = usage_of(of_sentences([list("abc"), list("abd")])).sample(200, seed=1)
    assert set(map(tuple, sample.split(sample.words.tolist())[:-1])) == {tuple("abc"), tuple("abd")}


def test_annoy_finds_what_exact_search_finds():
    vectors = np.random.default_rng(0).normal(size=(1500, 12)).astype(np.float32)
    vectors[7] = 0
    exact, rough = (
        index.exact_nearest(vectors, vectors, 5),
        index.annoy_nearest(vectors, vectors, 5, 0),
    )
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    np.testing.assert_allclose(exact.scores, -np.sort(-unit @ unit.T)[:, :5], atol=1e-5)
    assert (exact.positions == rough.positions).mean() > 0.95
    assert (rough.positions[7] == -1).all()


def test_an_index_that_answers_wrongly_is_refused(monkeypatch):
    class Broken(annoy.AnnoyIndex):
        def get_nns_by_vector(self, vector, count, *_):
            return list(range(count)), [0.5] * count

    monkeypatch.setattr(annoy, "AnnoyIndex", Broken)
    vectors = np.random.default_rng(0).normal(size=(500, 8))
    with pytest.raises(index.UnreliableIndex):
        index.annoy_nearest(vectors, vectors, 5, 0)


def test_ridge_solves_the_normal_equations():
    rng = np.random.default_rng(0)
    features = indicator(
        np.stack([rng.integers(0, 4, 60), rng.integers(4, 8, 60)], 1).astype(np.int32), 8
    )
    targets, weights, dense = (
        rng.normal(size=(60, 3)).astype(np.float32),
        rng.random(60),
        features.toarray(),
    )
    expected = np.linalg.solve(
        dense.T * weights @ dense + 3 * np.eye(8), dense.T * weights @ targets
    )
    np.testing.assert_allclose(ridge(features, targets, weights, 3), expected, atol=1e-3)


def test_export_agrees_with_similar(thesaurus, tmp_path):
    thesaurus.export(tmp_path / "out.tsv", 3)
    rows = [line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines()]
    assert [row[1:] for row in rows if row[0] == "village"] == [
        [x.word, f"{x.score:.4f}"] for x in thesaurus.similar("Village", 3)
    ]
    thesaurus.export(tmp_path / "out.vec")
    header, *lines = (tmp_path / "out.vec").read_text().splitlines()
    assert header == f"{len(lines)} {len(lines[0].split()) - 1}"


def test_a_missing_word_is_named(thesaurus):
    with pytest.raises(SimtagError, match="'zebra' is not in the thesaurus"):
        thesaurus.similar("zebra")

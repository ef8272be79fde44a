import pickle
import struct
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import RAW, TAGGED, TEST, conllu, pairs, words

from simtag import SimtagError, Tagger, evaluate, explain
from simtag.features import cache
from simtag.formats.columns import OR
from simtag.methods.crf.held_out import held_out_probabilities
from simtag.methods.memory import cases
from simtag.methods.memory import model as memory
from simtag.methods.options import GROUPS, METHODS, complete
from simtag.raw.evidence import Evidence, RawText
from simtag.raw.external import read_vectors
from simtag.tagger import training
from simtag.tagger.api import pipeline_of
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch
from simtag.text.strings import Strings

SENTENCES = words(TEST)


@pytest.fixture(scope="module", params=list(METHODS))
def trained(request, thesaurus):
    return Tagger.train(TAGGED, thesaurus=thesaurus, method=request.param)


def test_every_method_beats_the_baseline_and_the_default_by_far(trained):
    least = {"frequent": 70, "crf": 88, "lstm": 88}.get(trained.info()["method"], 78)
    assert evaluate(trained, TEST)["accuracy"] > least


def test_a_model_survives_saving_and_pickling(trained, tmp_path):
    trained.save(tmp_path / "model")
    text = RAW.read_text()[:3000]
    for copy in (Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(trained))):
        assert copy.tag(text, confidence=True) == trained.tag(text, confidence=True)


def test_the_same_seed_gives_the_same_file(trained, tmp_path):
    trained.save(tmp_path / "first")
    Tagger.train(TAGGED, raw=RAW, method=trained.info()["method"]).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_tags_do_not_depend_on_the_batch_the_thread_or_the_cache(trained, monkeypatch):
    sentences = [*SENTENCES, [], [word for sentence in SENTENCES * 2 for word in sentence]]
    together = trained.tag_sentences(sentences)
    assert list(map(len, together)) == list(map(len, sentences))
    monkeypatch.setattr(cache, "MAX_BYTES", 5000)
    fresh = pickle.loads(pickle.dumps(trained))  # Its cache is yet to be made.
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda s: fresh.tag_sentences([s])[0], sentences)) == together


def test_the_cache_forgets_when_it_is_full(monkeypatch, tagger):
    monkeypatch.setattr(cache, "MAX_BYTES", 5000)
    speller = pipeline_of(tagger).model.method.speller
    types, offsets = cache.WordCache(speller, lambda slots: (slots,)), np.array([0, 2])
    for number in range(200):
        some = Strings.of([f"w{number}", "the"])
        (rows,), ids = types.lookup(some, offsets)
        assert ids.max() < 5000 / rows[0].nbytes
        slots, numbers = speller.type_slots(some, offsets)
        np.testing.assert_array_equal(rows[ids], slots[numbers])


def test_given_tags_are_kept_and_a_word_list_binds(trained, cli, write, tmp_path):
    options = {
        "method": trained.info()["method"],
        "lexicon": write("list.tsv", "blorf\tINTJ\nzib\tADV NUM\n"),
    }
    Tagger.train(TAGGED, **options).save(tmp_path / "model")
    rows = "the\tVERB\nblorf\t_\nzib\t_\nran\tODD\n\nBlorf\t_\n"
    tags = cli("tag", tmp_path / "model", write("in.tsv", rows), "--keep").out.split()[1::2]
    assert tags[:2] + tags[3:] == ["VERB", "INTJ", "ODD", "INTJ"] and tags[2] in ("ADV", "NUM")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sentences", [[[("a", "X")]], [[("a", "N"), ("b", None)], [("c", "V")]]])
def test_the_least_annotation_is_enough(method, sentences):
    tagger = Tagger.train(sentences, method=method)
    assert tagger.tag_sentences([["a"]]) == [[sentences[0][0][1]]]
    assert (
        len(explain(tagger, "a new word")) == len(tagger.tag("a new word", alternatives=3)[0]) == 3
    )
    assert tagger.tag("") == tagger.tag_sentences([]) == []


def test_a_given_tag_steers_its_neighbour(cli, write, tmp_path):
    Tagger.train([[("x", "A"), ("y", "A")], [("x", "B"), ("y", "B")]] * 20).save(tmp_path / "model")
    out = cli(
        "tag", tmp_path / "model", write("in.tsv", "x\tA\ny\t_\n\nx\tB\ny\t_\n"), "--keep"
    ).out
    assert out.split()[1::2] == ["A", "A", "B", "B"]


@pytest.mark.parametrize("search", ["annoy", "exact"])
def test_the_kernel_follows_its_definition(search, write):
    raw = "".join(
        f"the {noun} can {verb} now\n"
        for noun in ("cat", "dog", "ump")
        for verb in ("run", "sit", "ilk")
    )
    annotation = [
        [("the", "D"), ("cat", "N"), ("can", "M"), ("run", "V")],
        [("dog", "N"), ("sit", "V"), ("can", "N"), ("can", "M"), ("jumping", "G")],
    ]
    tagger = Tagger.train(annotation, raw=write("raw.txt", raw), method="kernel", search=search)
    assert tagger.tag_sentences([["ump", "ilk", "can", "bumping"]]) == [["N", "V", "M", "G"]]
    assert {x["word"] for x in explain(tagger, "ump")[0]["similar"][:2]} == {"cat", "dog"}


def test_normal_forms_and_apostrophes_tag_alike_and_come_out_as_typed():
    tagger = Tagger.train(
        [[("café", "A"), ("cafe", "B"), ("n'a", "C"), ("na", "B")]] * 3, method="frequent"
    )
    text = unicodedata.normalize("NFD", "café n’a")
    assert [(t["form"], t["xpos"]) for t in tagger.tag(text)[0]] == list(
        zip(text.split(), "AC", strict=True)
    )


def test_a_word_list_and_raw_text_are_enough(write, thesaurus):
    entries = sorted(
        {f"{word.lower()}\t{tag}\n" for sentence in pairs(TAGGED) for word, tag in sentence}
    )
    tagger = Tagger.train(lexicon=write("list.tsv", "".join(entries)), thesaurus=thesaurus)
    assert evaluate(tagger, TEST)["accuracy"] > 80


def test_untagged_words_are_context(thesaurus):
    sparse = [
        [(w, t if i % 3 == len(s) % 3 else None) for i, (w, t) in enumerate(s)]
        for s in pairs(TAGGED)
    ]
    assert evaluate(Tagger.train(sparse, thesaurus=thesaurus), TEST)["accuracy"] > 80


def test_held_out_probabilities_do_not_leak_labels():
    rng = np.random.default_rng(0)
    forms = ["".join(rng.choice(list("abcdefgh"), 7)) for _ in range(600)]
    batch = Batch.of(
        [forms[i : i + 6] for i in range(0, 600, 6)], tag=list(rng.choice(["A", "B"], 600))
    )
    prepared = training.prepare(
        batch, Batch.of([]), ["A", "B"], Evidence(RawText(), batch), complete({})
    )
    assert 0.4 < (held_out_probabilities(prepared).argmax(axis=1) == prepared.labels).mean() < 0.6


def test_window_zero_sees_no_context(thesaurus):
    tagger = Tagger.train(TAGGED, thesaurus=thesaurus, left=0, right=0)
    tokens = [
        t
        for s in tagger.tag("We work here. The work is hard. Work work", confidence=True)
        for t in s
    ]
    assert len({t["misc"]["Confidence"] for t in tokens if t["form"] == "work"}) == 1


def test_without_all_groups_unknown_words_look_alike():
    tagger = Tagger.train(TAGGED, without=GROUPS)
    tagged = tagger.tag("the Zorb fell\nthe 1234 fell\nthe glibly fell", confidence=True)
    assert len({sentence[1]["misc"]["Confidence"] for sentence in tagged}) == 1


@pytest.mark.parametrize(
    "options",
    [
        {"method": "lstm", "one_way": True, "unstacked": True},
        {"method": "hmm", "order": 2},
        {"method": "memory", "backward": True, "pattern": "dwfWaw", "k": 5, "metric": "jeffrey"},
        {"method": "kernel", "vectors": "cbow"},
        {"vectors": "fasttext", "search": "annoy"},
    ],
)
def test_variants(options, tmp_path):
    Tagger.train(TAGGED, raw=RAW, **options).save(tmp_path / "model")
    assert evaluate(Tagger.load(tmp_path / "model"), TEST)["accuracy"] > 76


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "hmm", "left": 0}, "left=? does not apply to hmm"),
        ({"one_way": True}, "use .*method.*lstm"),
        ({"without": "cases"}, "use one of character"),
        ({"method": "memory", "pattern": "fd"}, "pattern.*fd"),
    ],
)
def test_options_that_do_not_fit_are_refused(options, message):
    with pytest.raises(SimtagError, match=message):
        Tagger.train(TAGGED, **options)


VECTORS = {
    "cat": [1, 0.1, 0],
    "ümp": [0.9, 0, 0],
    "run": [0, 1, 0.2],
    "ilk": [0, 1, 0],
    "the": [0, 0, -1],
    "dog": [1, 0, 0.1],
    "sit": [0.1, 1, 0],
    "a": [0, 0.1, -1],
}
GLOVE = "".join(
    f"{word} {' '.join(map(str, vector))} \n" for word, vector in VECTORS.items()
).encode()
BINARY = b"8 3\n" + b"".join(
    w.encode() + b" " + struct.pack("<3f", *v) + b"\n" for w, v in VECTORS.items()
)


@pytest.mark.parametrize(
    "content", [GLOVE, b"8 3\n" + GLOVE, BINARY], ids=["glove", "vec", "word2vec"]
)
def test_vector_files(content, write):
    path = write("vectors", content)
    found, vectors = read_vectors(str(path), [])
    assert found == list(VECTORS)
    np.testing.assert_allclose(vectors, list(VECTORS.values()), atol=1e-6)
    for method in ("kernel", "crf"):
        tagger = Tagger.train(
            [[pair] for pair in zip("cat dog run sit the a".split(), "NNVVDD", strict=True)] * 5,
            vectors=path,
            method=method,
        )
        assert tagger.tag_sentences([["ümp"], ["ilk"]]) == [["N"], ["V"]]


def test_fasttext_binary_gives_vectors_to_unseen_words(tmp_path):
    import fasttext

    trained = fasttext.train_unsupervised(str(RAW), dim=8, bucket=500, epoch=1, thread=1, verbose=0)
    trained.save_model(str(tmp_path / "model.bin"))
    found, vectors = read_vectors(str(tmp_path / "model.bin"), ["zebras"])
    np.testing.assert_array_equal(vectors[found.index("zebras")], trained.get_word_vector("zebras"))


@pytest.mark.parametrize("jeffrey", [False, True])
@pytest.mark.parametrize("k", [1, 3])
def test_the_case_base_equals_brute_force(k, jeffrey):
    rng = np.random.default_rng(k)
    stored = rng.integers(0, 4, (150, 4)).astype(np.int32)
    labels = (stored[:, 0] + stored[:, 1] // 2 + rng.integers(0, 2, 150)) % 3
    base = cases.build(stored, labels, 3, jeffrey)
    for case in rng.integers(0, 5, (40, 4)).astype(np.int32):
        levels, ours, theirs = np.arange(4), case[base.order], stored[:, base.order]
        distances = (
            base.divergences[levels, ours, theirs] if jeffrey else ours != theirs
        ) @ base.weights
        expected, nearest = np.zeros(3), -1
        for _ in range(k):
            nearest = distances[distances > nearest + 1e-10].min(initial=np.inf)
            expected += np.bincount(labels[abs(distances - nearest) <= 1e-10], minlength=3) / (
                nearest + 0.01
            )
        votes = np.zeros(3, np.float32)
        cases.vote(base, case, k, votes)
        np.testing.assert_allclose(votes, expected, rtol=1e-4)


def test_patterns_name_the_features():
    features = Counter(map(tuple, memory.parse("ddwfWaa", known=True).tolist()))
    tags, ambitags = [(-1, memory.TAG), (-2, memory.TAG)], [(i, memory.AMBITAG) for i in range(3)]
    assert features == Counter([*tags, *ambitags, (0, memory.WORD), (-1, memory.WORD)])


def test_the_tag_column_can_be_chosen(write):
    path = write("a.conllu", conllu("Er/_/PRON/PPER geht/_/VERB/VVFIN") * 3)
    tagger = Tagger.train(path, tag_column="xpos")
    assert tagger.tags == ["PPER", "VVFIN"] and evaluate(tagger, path)["accuracy"] == 100
    assert [(t["upos"], t["xpos"]) for t in tagger.tag("Er geht")[0]] == [
        ("PRON", "PPER"),
        ("VERB", "VVFIN"),
    ]


def test_competing_analyses_teach_that_a_word_has_one_of_them():
    rows = [("a", "A", "_"), ("b", "B", "_"), ("c", "C", "_"), ("a", "A", "_")]
    rows += [
        ("x", "_", f"B{OR}C"),
        ("x", "_", f"A{OR}C"),
        ("y", "_", f"B{OR}C"),
        ("y", "_", f"A{OR}B"),
    ]
    words, given, choices = zip(*rows * 5, strict=True)
    batch = Batch.of([[word] for word in words], tag=given, choices=choices)
    tagger = Tagger(training.train(batch, Resources(), complete({})))
    assert tagger.tag_sentences([["x"], ["y"]]) == [["C"], ["B"]]


def test_a_listed_stem_gives_its_tag_to_longer_words(write):
    rng = np.random.default_rng(0)
    stems = {"".join(rng.choice(list("bdgkpt"), 6)): "NV"[i % 2] for i in range(160)}
    entries = write(
        "list.tsv", "word\ttag\n" + "".join(f"{x}\t{tag}\n" for x, tag in stems.items())
    )
    forms = [[(f"{stem}ia", tag)] for stem, tag in stems.items()]
    assert evaluate(Tagger.train(forms[:100], lexicon=entries), forms[100:])["accuracy"] > 90


def test_a_listed_class_stands_for_its_subclasses(write):
    entries = write("list.tsv", "word\ttag\nblorf\tV\n")
    tagger = Tagger.train([[("a", "N"), ("b", "V.T"), ("c", "N"), ("d", "V.I")]], lexicon=entries)
    assert tagger.tags == ["N", "V.I", "V.T"] and tagger.tag_sentences([["blorf"]])[0][0] != "N"

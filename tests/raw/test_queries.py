"""What a lexicographer asks of a thesaurus."""

import codecs
import json
import math
import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import edit_distance
from test_thesaurus import formula, of_sentences, texts

from simtag import SimtagError, Thesaurus
from simtag.raw import embedding


def contexts(sentences, word):
    steps = [pair for s in sentences for pair in pairwise(["<s>", *s, "</s>"])]
    return Counter(
        [f"{a} _" for a, b in steps if b == word] + [f"_ {b}" for a, b in steps if a == word]
    )


@given(texts, st.integers(1, 6), st.integers(1, 4))
def test_evidence_filters_the_list_and_leaves_the_scores(sentences, min_count, min_shared):
    thesaurus, scores = of_sentences(sentences), formula(sentences)
    seen = Counter(word for s in sentences for word in s)
    assert {word: thesaurus.frequency(word) for word in thesaurus} == seen
    for word in seen:
        shared = {
            x: len(contexts(sentences, word).keys() & contexts(sentences, x).keys())
            for x in scores[word]
        }
        backed = [
            x for x in shared if min(seen[x], seen[word]) >= min_count and shared[x] >= min_shared
        ]
        found = thesaurus.similar(word, min_count=min_count, min_shared=min_shared)
        assert {x.word: x.score for x in found} == pytest.approx(
            {x: scores[word][x] for x in backed}, abs=1e-5
        )
        assert all((x.frequency, x.shared) == (seen[x.word], shared[x.word]) for x in found)
        assert {x: thesaurus.similarity(word, x) for x in shared} == pytest.approx(
            scores[word], abs=1e-5
        )


@given(texts)
def test_contrasts_and_collocates_count_what_the_text_has(sentences):
    sentences = [*sentences, ["a", "b"]]
    thesaurus, seen = of_sentences(sentences), Counter(w for s in sentences for w in s)
    a, b = contexts(sentences, "a"), contexts(sentences, "b")
    expected = a.keys() & b.keys(), a.keys() - b.keys(), b.keys() - a.keys()
    for found, names in zip(thesaurus.compare("a", "b", 99)[1:], expected, strict=True):
        assert {x[:3] for x in found} == {(name, a[name], b[name]) for name in names}
    found = thesaurus.collocates("a", 99, min_count=2)
    names = [f"{x.word} _" if x.side == "before" else f"_ {x.word}" for x in found]
    assert set(names) == {name for name, count in a.items() if count >= 2 and "<" not in name}
    dice = [
        14 + math.log2(2 * a[name] / (seen["a"] + seen[x.word]))
        for name, x in zip(names, found, strict=True)
    ]
    assert [x.logdice for x in found] == pytest.approx(dice)
    assert dice == pytest.approx(sorted(dice, reverse=True))


def test_a_rare_word_gets_no_neighbours_but_a_reason(caplog):
    sentences = [[a, noun, b] for a in "abc" for b in "xyz" for noun in ("village", "town")]
    thesaurus = Thesaurus.from_sentences([*sentences, ["q", "vilage"], ["q", "cow"]])
    assert thesaurus.similar("vilage") == [] and "'village' (9)" in caplog.text
    assert thesaurus.similar("vilage", 1, rare=True)[0][:2] == ("cow", 0.5)
    (town,) = pickle.loads(pickle.dumps(thesaurus.similar("village")))
    word, score, _ = town
    assert (word, score, town.frequency, town.shared) == (
        "town",
        pytest.approx(0.5, abs=1e-6),
        9,
        6,
    )


@given(
    st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=20),
    st.text("abc", min_size=2, max_size=7),
)
def test_near_spellings_are_those_within_a_slip_or_two(words, query):
    slips = {word: edit_distance(query, word, transpositions=True) for word in words}
    found = list(Thesaurus.from_sentences([words]).spellings(query, 99))
    assert {x for x in slips if slips[x] <= 1} <= set(found)
    assert all(slips[x] <= (1 if len(query) <= 4 else 2) for x in found)
    assert [slips[x] for x in found] == sorted(slips[x] for x in found)


def test_an_unknown_word_gets_near_spellings(cli, thesaurus, tmp_path):
    thesaurus.save(tmp_path / "t")
    _, out, err = cli("thesaurus", "similar", tmp_path / "t", "vilalge", "river", fails=True)
    assert "river" in out and "did you mean 'village'" in err and err.count("\n") == 1


def test_a_variant_spelling_is_named(caplog):
    thesaurus = Thesaurus.from_sentences([["ọkọ̀", "dé"]])
    assert thesaurus.frequency("Ọkọ̀") == 1 and not caplog.text
    assert thesaurus.frequency("oko") == 1 and "this is for 'ọkọ̀'" in caplog.text


def test_patterns():
    thesaurus = Thesaurus.from_sentences([["walk", "walked", "Walked", "talk", "ọ̀kọ", "a+b", "["]])
    assert thesaurus.words("WALK*") == {"walked": 2, "walk": 1}
    assert set(thesaurus.words("[t-w]alk")) == {"walk", "talk"}
    for pattern, word in {"[!w]alk": "talk", "?kọ": "ọ̀kọ", "a+b": "a+b", "[": "["}.items():
        assert list(thesaurus.words(pattern)) == [word]
    assert list(thesaurus.words(r"\w+(ed|k)", 1, regex=True)) == ["walked"]
    with pytest.raises(SimtagError, match="no pattern"):
        thesaurus.words("(", regex=True)


def test_a_model_filters_by_part_of_speech(thesaurus, tagger):
    every = thesaurus.similar("village", 999, model=tagger, rare=True)
    tags = {x.word: x.tag for x in every}
    assert tags["river"] == "NOUN" and {"VERB", "ADJ"} <= set(tags.values())
    some = thesaurus.similar("village", 5, model=tagger, pos="verb,ADJ", rare=True)
    assert [x.score for x in some] == [x.score for x in every if x.tag in ("VERB", "ADJ")][:5]
    for options, message in (({}, "model="), ({"model": tagger}, "no such tag")):
        with pytest.raises(SimtagError, match=message):
            thesaurus.similar("village", pos="noon", **options)


def test_exports_hold_what_the_listing_shows(thesaurus, tmp_path):
    listed = [
        (w, x.word, x.score, thesaurus.frequency(w), x.frequency)
        for w in thesaurus
        for x in thesaurus.similar(w, 2)
    ]
    assert (
        thesaurus.export(tmp_path / "a.csv", 2) == len({row[0] for row in listed}) < len(thesaurus)
    )
    assert (
        (tmp_path / "a.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"word,neighbour,score\r\n")
    )
    for name, read in {"b.csv": pd.read_csv, "b.xlsx": pd.read_excel}.items():
        thesaurus.export(tmp_path / name, 2, frequencies=True)
        rows = read(tmp_path / name, keep_default_na=False).to_numpy().tolist()
        assert rows == [pytest.approx(list(row), abs=1e-4) for row in listed]
    assert thesaurus.export(tmp_path / "all.tsv", rare=True) > 0.9 * len(thesaurus)


@pytest.mark.parametrize("name", ["x.bin", "x.json", "x.npy", "x.pdf"])
def test_other_endings_are_refused(thesaurus, tmp_path, name):
    with pytest.raises(SimtagError, match=r"\.vec"):
        thesaurus.export(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_every_word_has_a_vector(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "ROOM_FOR_HAPAXES", 10)
    thesaurus = Thesaurus.from_sentences(
        [["the", f"un{a}{b}ing", "ran"] for a in "bcdfg" for b in "aeiou"]
    )
    thesaurus.export(tmp_path / "x.vec")
    rows = [line.split(" ") for line in (tmp_path / "x.vec").read_text().splitlines()[1:]]
    assert [row[0] for row in rows] == list(thesaurus)
    for word, *numbers in rows:
        np.testing.assert_allclose(np.array(numbers, float), thesaurus.vector(word), atol=1e-4)
    assert np.linalg.norm(thesaurus.vector("unzuing")) == pytest.approx(1)


def test_commands(cli, thesaurus, model, tmp_path):
    thesaurus.save(file := tmp_path / "t")
    best = thesaurus.similar("village")[0]
    found = json.loads(cli("thesaurus", "similar", file, "village", "--json").out)
    assert found["village"][0] == best._asdict()
    row = cli("thesaurus", "similar", file, "village", "--model", model, "--pos", "NOUN").out.split(
        "\n"
    )[1]
    assert (
        row.split()[:5]
        == f"village {thesaurus.frequency('village')} {best.word} {best.frequency} NOUN".split()
    )
    assert f"{best.score:.4f}" in cli("thesaurus", "compare", file, "village", best.word).out
    cli("thesaurus", "collocates", file, "village", "-o", tmp_path / "c.csv")
    assert list(pd.read_csv(tmp_path / "c.csv")["collocate"]) == [
        x.word for x in thesaurus.collocates("village")
    ]
    assert json.loads(cli("thesaurus", "words", file, "vil*", "--json").out) == thesaurus.words(
        "vil*"
    )

"""Text that is not spelled as the annotation is."""

import json
import unicodedata

import pytest
from conftest import INPUTS, TEST, pairs

from simtag import Tagger, Thesaurus, evaluate

LINES = (INPUTS / "spelling.jsonl").read_text("utf-8").split("\n")
CASES = [case for case in map(json.loads, filter(None, LINES)) if "tags" in case]


def tags(tagger, text):
    sentences = tagger.tag(text, tokenized=True, mark_unknown=True)
    assert [token["form"] for sentence in sentences for token in sentence] == text.split()
    return [[t[tagger.tag_column] + "?" * bool(t["misc"]) for t in s] for s in sentences]


def sentences(text):
    return [[tuple(item.rsplit("/", 1)) for item in line.split()] for line in text.split("|")]


@pytest.mark.parametrize("method", ["crf", "kernel", "hmm"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_shared_cases(case, method, write):
    tagger = Tagger.train(write("a.tsv", case["train"]), method=method)
    assert tags(tagger, case["text"]) == case["tags"]


VARIANTS = [
    ("qo`l", "qoʻl"),
    ("ha´e", "ha’e"),
    ("ﻛﺘﺎﺏ", "کتاب"),
    ("كَتَبَ", "كتب"),
    ("שָׁלוֹם", "שלום"),
    ("ştiu", "știu"),
    ("Ge\u00adbäude", "gebäude"),
    ("ｄｏｇ", "dog"),
    ("мaмa", "мама"),
    ("гIалгIай", "гӏалгӏай"),
    ("еще", "ещё"),
    ("kεkε", "kɛkɛ"),
    ("IŞIK", "ışık"),
    ("λογοσ", "λόγος"),
    ("tSúil", "tsúil"),
    ("nÉan", "n-éan"),
    ("می\u200cروم", "میروم"),
]


@pytest.mark.parametrize("swapped", [False, True])
def test_a_variant_finds_the_annotated_word_and_the_raw_one(swapped, write):
    typed, annotated = zip(*(pair[::-1] if swapped else pair for pair in VARIANTS), strict=True)
    names = [f"T{number}" for number in range(len(VARIANTS))]
    tagger = Tagger.train([[pair] for pair in zip(annotated, names, strict=True)] * 5)
    assert tags(tagger, "\n".join(typed)) == [[name] for name in names]
    thesaurus = Thesaurus.build(write("raw.txt", "\n".join(annotated)), tokenized=True)
    assert [word for word in typed if word not in thesaurus] == []


def test_a_variant_finds_its_entry_in_a_word_list(write):
    entries = write("list.tsv", "word\ttag\nkoʻp\tADV\nọkùnrin\tINTJ\n")
    tagger = Tagger.train(sentences("a/NOUN bé/VERB|c/NOUN"), lexicon=entries)
    assert tagger.tag_sentences([["ko‘p"], ["okunrin"]]) == [["ADV"], ["INTJ"]]


@pytest.mark.parametrize(
    "words",
    [("k'a", "kʼa"), ("ma1", "ma2"), ("bá", "bà"), ("kir", "kır"), ("aʻa", "a’a"), ("का", "की")],
)
def test_a_difference_that_the_annotation_makes_stays(words, write):
    tagger = Tagger.train(
        [[(words[0], "A")], [(words[1], "B")]] * 5, raw=write("raw.txt", "\n".join(words * 3))
    )
    assert tags(tagger, "\n".join(words)) == [["A"], ["B"]]


def test_vowel_signs_and_tone_digits_are_not_optional():
    tagger = Tagger.train(sentences("का/A ma1/B"), method="frequent")
    assert all(tag.endswith("?") for tag in tags(tagger, "को ma3 mal")[0])


def test_a_word_that_the_raw_text_has_is_no_misspelling(write):
    raw = write("raw.txt", "ten byt je\nmusí být tu\n" * 9)
    tagger = Tagger.train(sentences("musí/V být/V tu/D|ten/D dům/N je/V"), raw=raw)
    assert tags(tagger, "byt")[0][0].endswith("?") and tags(tagger, "dum") == [["N"]]


@pytest.mark.parametrize("change", [str.upper, str.lower])
def test_one_case_costs_little(tagger, change):
    changed = [[(change(word), tag) for word, tag in sentence] for sentence in pairs(TEST)]
    assert evaluate(tagger, changed)["accuracy"] > evaluate(tagger, TEST)["accuracy"] - 2


def test_marks_that_the_annotation_lacks_change_nothing(tagger):
    marked = [
        [
            (unicodedata.normalize("NFC", word.replace("a", "á").replace("o", "ọ̀")), tag)
            for word, tag in s
        ]
        for s in pairs(TEST)
    ]
    assert evaluate(tagger, marked)["accuracy"] == evaluate(tagger, TEST)["accuracy"]


def test_memory_knows_hyphens_and_digits():
    annotation = [
        [(f"{a}{glue}{b}", tag)]
        for a in "abcd"
        for b in "efgh"
        for glue, tag in [("-", "H"), ("7", "D"), ("", "W")]
    ]
    tagger = Tagger.train(annotation, method="memory", unknown_pattern="hnF")
    assert tagger.tag_sentences([["cat"], ["12"], ["x-ray"]]) == [["W"], ["D"], ["H"]]


def test_text_without_marks_is_tagged_by_its_context():
    annotation = sentences("ó/P rí/V ọ̀kọ̀/N náà/D|ọ̀kọ̀/N náà/D ò/G rí/V|ó/P ò/G lọ/V ọjà/N") * 4
    tagger = Tagger.train(annotation)
    assert tags(tagger, "o ri oko naa\noko naa o ri") == [list("PVND"), list("NDGV")]

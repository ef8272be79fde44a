"""The API as a notebook uses it."""

import inspect
import pickle
import re
import subprocess
import sys
import typing

import nltk
import pandas as pd
import pytest
import spacy
from conftest import RAW, ROOT, TAGGED, TEST, conllu, pairs, words

import simtag
from simtag import SimtagError, Tagger, Thesaurus
from simtag.cli import printing
from simtag.system.errors import Option, naming_flags

TEXTS = ["The goats ran. We followed", "", "them.\n\nZebras wander", None, "  ", "We ran."]
FUNCTIONS = [x for name in simtag.__all__ if inspect.isfunction(x := getattr(simtag, name))] + [
    method
    for kind in (Tagger, Thesaurus)
    for name, method in inspect.getmembers(kind, inspect.isroutine)
    if not name.startswith("_")
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda x: x.__qualname__)
def test_every_parameter_is_named_typed_and_documented(function):
    hints = typing.get_type_hints(function)
    assert "return" in hints and (
        function.__name__ == "info" or "dict[str, typing.Any]" not in str(hints["return"])
    )
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if name != "self":
            assert hints[name] is not typing.Any
            assert re.search(rf"^ +{name}: |`{name}`", function.__doc__, re.MULTILINE), name


@pytest.mark.parametrize("texts", [TEST, [TEST, TAGGED]])
def test_a_path_is_not_taken_for_text(tagger, texts):
    for method in (tagger.predict, tagger.tag_texts):
        with pytest.raises(SimtagError, match=r"test\.txt is a path.*simtag\.read.*tag_files"):
            method(texts)


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(TypeError, match="'methd'; did you mean 'method'"):
        Tagger.train(TAGGED, methd="hmm")


@pytest.mark.parametrize(
    ("option", "in_python", "in_command"),
    [
        (Option("tag_map"), "tag_map=", "--tag-map"),
        (Option("format", "text"), 'format="text"', "--from text"),
        (Option("encoding", "a b=cp1252"), 'encoding="a b=cp1252"', "--encoding 'a b=cp1252'"),
        (Option("columns", "tag=$(x)"), 'columns="tag=$(x)"', "--columns 'tag=$(x)'"),
        (Option("seed", -1), "seed=-1", "--seed -1"),
        (Option("tokenized", True), "tokenized=True", "--tokenized"),
    ],
)
def test_errors_name_options_as_the_caller_writes_them(option, in_python, in_command):
    def error():
        return SimtagError("the tags -k and -o; give ", option, file="--raw a.txt", place=3)

    copy = pickle.loads(pickle.dumps(error()))
    assert (copy.file, copy.place, copy.options) == ("--raw a.txt", 3, [option])
    assert str(copy) == f"--raw a.txt, line 3: the tags -k and -o; give {in_python}"
    with naming_flags():
        assert str(error()).endswith(f"-k and -o; give {in_command}")


def test_tags_that_look_like_flags_are_logged_as_they_are(caplog):
    with caplog.at_level("INFO", "simtag"):
        Tagger.train(
            [[(tag.lower(), tag) for tag in "NOUN VERB ADJ ADV -k -o".split()]], method="frequent"
        )
    assert "-k -o" in caplog.text


def test_a_word_that_is_no_string_is_named(tagger):
    with pytest.raises(SimtagError, match="sentence 0: the word nan is not a string"):
        tagger.tag_sentences([["a", float("nan")]])


def test_nothing_printed_steers_the_terminal(capsys):
    odd = "a\x1b[2J\x9b\x7f\u202e\udcff\u200db"
    printing.table([odd], [[{odd: [odd]}]], "l")
    printing.as_json({odd: 1})
    shown = capsys.readouterr().out + str(SimtagError(odd))
    assert not set(shown) & set("\x1b\x9b\x7f\u202e\udcff") and shown.count("\u200d") == 5


def test_raw_text_from_memory(thesaurus, tagger):
    lines = RAW.read_text().splitlines()
    for built in (
        Thesaurus.from_texts(RAW.read_text()),
        Thesaurus.from_texts(pd.Series([*lines, None])),
    ):
        assert built.words() == thesaurus.words()
    assert "raw" in "".join(Thesaurus.from_texts(str(RAW)))
    assert Thesaurus.from_sentences(iter([["New York", "a.b"], []])).words() == {
        "new york": 1,
        "a.b": 1,
    }
    trained = Tagger.train(TAGGED, raw_texts=pd.Series([*lines, None]))
    assert trained.predict(TEXTS) == tagger.predict(TEXTS)


@pytest.mark.parametrize(
    ("call", "given", "message"),
    [
        ("from_sentences", ["a sentence"], "list of words"),
        ("from_sentences", [["a", float("nan")]], "nan is not a string"),
        ("from_texts", [RAW], "give strings"),
        ("from_texts", pd.DataFrame({"text": ["a"]}), "one column"),
    ],
)
def test_text_of_the_wrong_shape_is_refused(call, given, message):
    with pytest.raises(SimtagError, match=message):
        getattr(Thesaurus, call)(given)


@pytest.mark.parametrize(
    "options", [{}, {"wrapped": True}, {"tokenized": True, "confidence": True}]
)
def test_many_texts_are_tagged_as_each_alone(tagger, options):
    alone = [[s.serialize() for s in tagger.tag(text or "", **options)] for text in TEXTS]
    assert [[s.serialize() for s in text] for text in tagger.tag_texts(TEXTS, **options)] == alone
    assert tagger.tag_texts([]) == tagger.predict([]) == tagger.predict_sentences([[]]) == []


def test_probabilities_go_into_a_data_frame(tagger):
    frame = pd.DataFrame(tagger.predict(TEXTS, alternatives=99))
    texts = tagger.tag_texts(TEXTS, confidence=True, mark_unknown=True)
    tokens = [
        (i, j, k, x)
        for i, text in enumerate(texts)
        for j, s in enumerate(text)
        for k, x in enumerate(s)
    ]
    expected = [
        [i, j, k, x["form"], x["upos"], "Unknown" not in x["misc"]] for i, j, k, x in tokens
    ]
    assert (
        frame[["text", "sentence", "position", "form", "tag", "known"]].to_numpy().tolist()
        == expected
    )
    assert list(frame.probability) == pytest.approx(
        [float(x["misc"]["Confidence"]) for *_, x in tokens], abs=6e-4
    )
    assert list(
        frame.probability + pd.DataFrame(list(frame.alternatives)).sum(axis=1)
    ) == pytest.approx([1] * len(frame), abs=1e-4)
    rows = tagger.predict_sentences([[], ["We", "ran", "."]])
    assert [x._replace(text=5, sentence=0) for x in rows] == tagger.predict(TEXTS)[-3:] and rows[
        0
    ].sentence == 1


def test_nltk(tagger, model):
    wrapped = pickle.loads(pickle.dumps(simtag.NltkTagger(model)))
    assert isinstance(wrapped, nltk.TaggerI)
    assert 100 * wrapped.accuracy(pairs(TEST)) == pytest.approx(
        simtag.evaluate(tagger, TEST)["accuracy"]
    )
    ruled = nltk.RegexpTagger([("goats", "ANIMAL")], backoff=wrapped)
    assert ruled.tag(["The", "goats", "ran"]) == [
        ("The", "DET"),
        ("goats", "ANIMAL"),
        ("ran", "VERB"),
    ]


def test_spacy(tagger, model, tmp_path):
    nlp, sentences = spacy.blank("xx"), words(TEST)[:5]
    simtag.add_to_spacy(nlp, tagger)
    nlp.to_disk(tmp_path / "nlp")
    by_name, by_bytes = spacy.blank("xx"), spacy.blank("xx")
    by_name.add_pipe("simtag", config={"model": str(model)})
    by_bytes.add_pipe("simtag")
    text = "\n ".join(map(" ".join, sentences))
    for pipeline in (
        nlp,
        spacy.load(tmp_path / "nlp"),
        by_name,
        by_bytes.from_bytes(nlp.to_bytes()),
    ):
        empty, doc = pipeline.pipe(["", text])
        found = [(x.pos_, x._.probability) for x in doc if not x.is_space]
        assert found == [
            (x.tag, pytest.approx(x.probability, abs=1e-4))
            for x in tagger.predict_sentences(sentences)
        ]
        assert not len(empty)


def test_spacy_gets_lemmas_features_and_other_tags(write):
    corpus = write(
        "a.conllu", conllu(*["dogs/dog/NOUN/NNS/Number=Plur ran/run/VERB/VBD/Tense=Past"] * 3)
    )
    full, own = spacy.blank("xx"), spacy.blank("xx")
    simtag.add_to_spacy(full, Tagger.train(corpus))
    simtag.add_to_spacy(own, Tagger.train([[("dogs", "n"), ("ran", "v.i")]]))
    dogs = full("dogs ran")[0]
    assert (dogs.pos_, dogs.tag_, dogs.lemma_, str(dogs.morph)) == (
        "NOUN",
        "NNS",
        "dog",
        "Number=Plur",
    )
    assert [(x.tag_, x.pos_) for x in own("dogs ran")] == [("n", ""), ("v.i", "")]


def test_neither_library_is_needed():
    script = (
        "import sys; sys.modules.update(nltk=None, spacy=None, pandas=None); from simtag import *"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0

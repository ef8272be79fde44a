"""Files saved by each release open, and answer as they did. Never regenerate them."""

import json

import pytest
from conftest import ROOT, TAGGED

from simtag import Tagger, Thesaurus, read

RELEASED = ROOT / "tests" / "released"
GLOSSERS = sorted(RELEASED.rglob("glosses*.model.xz"))
MODELS = sorted({*RELEASED.rglob("*.model.xz")} - {*GLOSSERS})


def beside(path, ending):
    return path.with_name(path.name.split(".")[0] + ending)


def probabilities(token):
    """Takes the figures out of a recorded token. The last digit may round either way."""
    runner_up = token.pop("Alternatives", ":0").rpartition(":")[2]
    return [float(token.pop("Confidence")), float(runner_up)]


@pytest.mark.parametrize("path", MODELS, ids=lambda path: str(path.relative_to(RELEASED)))
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_gives_the_same_tags_and_probabilities(path, saved_again, tmp_path):
    recorded, tagger = json.loads(beside(path, ".json").read_text("utf-8")), Tagger.load(path)
    if saved_again:
        tagger.save(tmp_path / "model")
        tagger = Tagger.load(tmp_path / "model")
    text = "\n".join(" ".join(token["form"] for token in s) for s in recorded["tagged"])
    tagged = tagger.tag(text, tokenized=True, confidence=True, alternatives=1, mark_unknown=True)
    for sentence, expected_tokens in zip(tagged, recorded["tagged"], strict=True):
        for token, expected in zip(sentence, expected_tokens, strict=True):
            found = {k: token[k] for k in ("form", "lemma", "upos", "xpos", "feats") if token[k]}
            found |= token["misc"]
            assert probabilities(found) == pytest.approx(probabilities(expected), abs=0.0011)
            assert found == expected
    if "text" in recorded:
        cut = [[token["form"] for token in s] for s in tagger.tag(recorded["text"])]
        assert cut == recorded["cut"]


@pytest.mark.parametrize("path", GLOSSERS, ids=lambda path: str(path.relative_to(RELEASED)))
def test_a_model_gives_the_same_glosses(path):
    recorded = json.loads(beside(path, ".json").read_text("utf-8"))
    texts, translations = zip(*recorded["sentences"], strict=True)
    words = Tagger.load(path).predict_sentences(map(str.split, texts), translations=translations)
    found = [[x.morphemes, x.gloss, x.tag, x.gloss_probability or 0, x.probability] for x in words]
    assert found == [pytest.approx(word, abs=0.001) for word in recorded["words"]]


@pytest.mark.parametrize(
    ("name", "glosses"),
    [
        ("3/corrected.txt", "yesterday father 3SG-PST-arrive school-LOC 3SG-FUT-boil"),
        ("3/corrected.eaf", "now"),
    ],
)
def test_a_copy_still_tells_a_correction_from_the_guesses(name, glosses):
    words = [word for text in read(RELEASED / name) for x in text.sentences for word in x.words]
    assert [word.gloss for word in words if word.gloss] == glosses.split()
    assert {word.tag for word in words} <= {None, "PUNCT"}


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.model.xz")), ids=lambda path: path.name)
def test_a_model_tags_plain_text_as_it_did(path, cli):
    assert cli("tag", path, RELEASED / "text.txt").out == beside(path, ".tsv").read_text("utf-8")


@pytest.mark.parametrize(
    "path", sorted(RELEASED.rglob("*.thesaurus.xz")), ids=lambda p: p.parent.name
)
def test_a_thesaurus_keeps_its_words_apart(path):
    recorded, thesaurus = json.loads(beside(path, ".json").read_text("utf-8")), Thesaurus.load(path)
    assert len(thesaurus) == recorded["words"]
    for word, expected in recorded["similar"].items():
        assert [
            [x.word, round(x.score, 5)] for x in thesaurus.similar(word, 3, rare=True)
        ] == expected


def test_a_thesaurus_still_trains():
    thesaurus = Thesaurus.load(RELEASED / "1.thesaurus")
    assert [x.word for x in thesaurus.similar("he", 1)] == ["she"]
    tagger = Tagger.train(TAGGED, thesaurus=thesaurus)
    assert tagger.tag_sentences([["The", "goat"]]) == [["DET", "NOUN"]]

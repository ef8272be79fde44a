"""eval, compare, curve and explain on glosses, and what the scores leave out."""

import json

import pytest
from conftest import ROOT, TAGGED, TEST, conllu
from invented import Analysed, as_conllu, noun, sentences, verb

import simtag
from simtag import Tagger

TRAIN, GOLD = sentences(150), sentences(40, seed=1)


@pytest.fixture
def gold(write):
    return write("gold.conllu", as_conllu(GOLD))


def test_scores_agree_with_counting_by_hand(glosser, gold):
    known = {word.form for words, _ in TRAIN for word in words}
    forms = [[word.form for word in words] for words, _ in GOLD]
    guesses = glosser.predict_sentences(forms, translations=[x for _, x in GOLD])
    words = [word for words, _ in GOLD for word in words]
    pairs = [(word, guess) for word, guess in zip(words, guesses, strict=True) if word.gloss]
    report = simtag.evaluate(glosser, gold)
    for name in ("gloss", "morphemes"):
        for part, is_known in (("known", True), ("unknown", False)):
            hits = [
                getattr(a, name) == getattr(b, name)
                for a, b in pairs
                if (a.form in known) == is_known
            ]
            expected = {"words": len(hits), "accuracy": pytest.approx(100 * sum(hits) / len(hits))}
            assert report["glossing"][name][part] == expected
    assert (report["measure"], report["words"]) == ("gloss", len(pairs))
    assert report["unscored"] == {"punctuation with no gloss": len(GOLD)}


def test_eval_prints_and_writes_the_scores_of_glosses(cli, gloss_model, write, tmp_path):
    words = [verb("mika", "look"), noun("pura", "DOG"), noun("mesa", "???", True), Analysed("nifa")]
    gold, table = write("a.conllu", as_conllu([(words, "")])), tmp_path / "scores.csv"
    out = cli("eval", gloss_model, gold, "-o", table, "--from-text").out
    rows = [" ".join(line.split()) for line in out.splitlines()]
    assert any(row.startswith("gloss 50.00 2") for row in rows) and "PST-look PST-see 1" in rows
    assert "Not scored: 2 of 4 words: ??? in the gloss (1); no gloss (1)." in rows
    assert "accuracy,morphemes,3,100" in table.read_text()


def test_compare_finds_the_better_glosser(cli, gloss_model, gold, write, tmp_path):
    Tagger.train(write("a.conllu", as_conllu(TRAIN[:3]))).save(small := tmp_path / "small")
    report = json.loads(cli("compare", small, gloss_model, gold, "--json").out)
    own = [simtag.evaluate(Tagger.load(x), gold)["accuracy"] for x in (small, gloss_model)]
    assert [report["first"], report["second"]] == pytest.approx(own) and report["interval"][0] > 0
    assert report["glossing"]["morphemes"]["unknown"]["difference"] > 0
    assert "gloss: unknown" in cli("compare", small, gloss_model, gold).out


def test_a_curve_of_glosses_ends_at_the_figure_of_eval(cli, glosser, gold, write):
    train = write("train.conllu", as_conllu(TRAIN))
    first, last = simtag.learning_curve(train, test=gold, sizes="20,all")
    assert first["accuracy"] < last["accuracy"] and last["measure"] == "gloss"
    assert last["with_overlap"] == pytest.approx(simtag.evaluate(glosser, gold)["accuracy"])
    out = cli("curve", gold, "--sizes", "40", "--folds", 2).out
    assert "Accuracy of the gloss" in out and "morphemes: unknown" in out


def test_explain_names_the_source_of_each_gloss(cli, glosser, gloss_model):
    text, translation = "vorudeste mesa timika", "The ladder did see the goat."
    new, _, old = simtag.explain(glosser, text, translation=translation)
    assert [(x["form"], x["gloss"], x["source"], x["stem"]) for x in new["parts"]] == [
        ("vorude", "ladder", "translation", True),
        ("ste", "LOC", "annotation", False),
    ]
    uses = sum(word.form == "timika" for words, _ in TRAIN for word in words)
    assert old["analysed"] == {"ti-mika/PST-see": uses} and not new["analysed"]
    assert "never glossed" in cli("explain", gloss_model, text).out


def test_punctuation_that_a_rule_tags_is_no_error_and_is_scored_apart(write, caplog):
    tagger = Tagger.train(write("a.conllu", conllu("a/_/NOUN b/_/VERB")), method="frequent")
    gold = write("b.conllu", conllu("a/_/NOUN b/_/NOUN ./_/PUNCT !/_/PUNCT c ,"))
    report = simtag.evaluate(tagger, gold)
    assert report["accuracy"] == 75 and "count as errors" not in caplog.text
    assert report["without_punctuation"] == {"words": 2, "accuracy": 50}
    assert report["unscored"] == {"punctuation with no tag": 1, "no tag": 1}


def test_eval_warns_of_another_unit(caplog):
    texts = ROOT / "examples" / "field" / "texts"
    tagger = Tagger.train(texts, method="frequent", skip=["gloss"])
    simtag.evaluate(tagger, texts)
    assert "was trained on" not in caplog.text
    simtag.evaluate(tagger, texts, unit="morpheme")
    assert "was trained on words, but the gold is read as morphemes" in caplog.text


def test_eval_and_curve_give_one_figure():
    report = simtag.evaluate(Tagger.train(TAGGED, method="hmm"), TEST)
    (point,) = simtag.learning_curve(TAGGED, test=TEST, sizes="all", method="hmm")
    assert point["with_overlap"] == pytest.approx(report["accuracy"])
    assert point["without_punctuation"] == pytest.approx(report["without_punctuation"]["accuracy"])


@pytest.mark.parametrize("command", ["eval", "check", "curve"])
def test_a_command_says_what_it_read(command, cli, gloss_model, write, caplog):
    path = write("a.conllu", as_conllu(GOLD[:8]))
    words = sum(len(words) for words, _ in GOLD[:8])
    options = {"eval": [gloss_model, path], "check": [path], "curve": [path, "--sizes", 10]}
    said = f"a.conllu: read {words} words, {words - 8} with a gloss"
    caplog.set_level("INFO", "simtag")
    cli(command, *options[command])
    assert caplog.text.count(said) == 1

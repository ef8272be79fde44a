"""What a glosser learns, and what it leaves alone."""

import pickle
import re
import subprocess
import sys

import conllu
import pytest
import spacy
from conftest import CORPORA, needs_shared
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import Analysed, as_conllu, noun, sentences, verb

import simtag
from simtag import SimtagError, Tagger
from simtag.glossing import model as glosser_module
from simtag.glossing.cells import is_whole

TEXT = sentences(150)
EVERYTHING = ("morphemes", "gloss", "tag")


def analyses(tagger, text, translation=""):
    words = tagger.predict_sentences([text.split()], translations=[translation])
    return [f"{word.morphemes}/{word.gloss}" for word in words]


def misc(output):
    return [token["misc"] or {} for sentence in conllu.parse(output) for token in sentence]


def test_new_forms_of_known_stems_are_cut_and_glossed(write):
    unseen = {"purimste", "womikako"}
    text = [x for x in TEXT if unseen.isdisjoint(word.form for word in x[0])]
    tagger = Tagger.train(write("a.conllu", as_conllu(text)))
    assert analyses(tagger, "purimste womikako .") == [
        "pura-im-ste/dog-PL-LOC",
        "wo-mika=ko/FUT-see=NEG",
        "None/None",
    ]


def test_an_unknown_stem_gets_no_invented_gloss(glosser):
    assert analyses(glosser, "pura dolun tifonuko")[2] == "ti-fonu=ko/PST-???=NEG"


def test_the_translation_glosses_a_new_stem_and_chooses_a_meaning(glosser):
    assert analyses(glosser, "vorudeste mesa timika", "The ladder did see the goat.")[0] == (
        "vorude-ste/ladder-LOC"
    )
    for meaning in ("river", "axe"):
        found = analyses(glosser, "pura bela timika", f"The dog did see the {meaning}.")
        assert found[1] == f"bela/{meaning}"


def test_the_sentence_chooses_a_meaning(glosser):
    found = analyses(glosser, "pura sa mesa timika sa .")
    assert (found[1], found[4]) == ("sa/and", "sa/Q")


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_sentences_are_enough(count, write):
    words = [[noun("pura", "dog"), verb("mika", "see"), verb("ranu", "carry", past=False)]] * count
    tagger = Tagger.train(write("a.conllu", as_conllu([(x, "") for x in words])))
    assert analyses(tagger, "timika womika") == ["ti-mika/PST-see", "wo-mika/FUT-see"]
    assert tagger.tags == [] and tagger.info()["columns"] == ["morphemes", "gloss"]


def test_morphemes_alone_are_learned(write):
    tagger = Tagger.train(write("a.conllu", as_conllu(TEXT[:30], ["morphemes"])))
    assert analyses(tagger, "timikako") == ["ti-mika=ko/???-???=???"]


def test_a_dictionary_row_needs_no_tag(write):
    listed = write("words.dic", "\\lx fonu\n\\ge chase\n\n\\lx vorud\n\\ps NOUN\n\\ge ladder\n")
    tagger = Tagger.train(write("a.conllu", as_conllu(TEXT[:60], EVERYTHING)), lexicon=listed)
    assert analyses(tagger, "vorudim tifonu") == ["vorud-im/ladder-PL", "ti-fonu/PST-chase"]
    assert tagger.tag_sentences([["vorudim", "tifonu"]]) == [["NOUN", "VERB"]]


def test_the_exported_lexicon_has_the_morphemes(glosser, tmp_path):
    glosser.export_lexicon(path := tmp_path / "lexicon.tsv")
    assert {"-im\tPL", "ti-\tPST", "=ko\tNEG", "mika\tsee"} <= set(path.read_text().split("\n"))


def test_a_table_of_glosses_serves_as_a_dictionary(glosser, write, tmp_path):
    listed = write("list.tsv", "word\ttag\tgloss\nfonu\t\tchase\nvorud\tNOUN\tladder\n")
    tagger = Tagger.train(write("a.conllu", as_conllu(TEXT[:60], EVERYTHING)), lexicon=listed)
    assert analyses(tagger, "vorudim tifonu") == ["vorud-im/ladder-PL", "ti-fonu/PST-chase"]
    glosser.export_lexicon(path := tmp_path / "lexicon.tsv")
    assert analyses(Tagger.train(lexicon=path), "timikako") == ["ti-mika=ko/PST-see=NEG"]


def test_a_dictionary_alone_is_enough(write):
    entries = {"ti-": "PST", "=ko": "NEG", "mika": "see"}
    listed = write("words.dic", "".join(f"\\lx {k}\n\\ge {x}\n\n" for k, x in entries.items()))
    assert analyses(Tagger.train(lexicon=listed), "timikako") == ["ti-mika=ko/PST-see=NEG"]


def test_with_keep_a_persons_analysis_stays_and_gaps_are_filled(cli, gloss_model, write):
    words = [
        Analysed("timika", "tim-ika", "odd-ONE"),
        Analysed("purim", "pura-im"),
        Analysed("womika", "wo-mika", "???-look"),
        Analysed("mesaste", "", "on.the.goat"),
        Analysed("tiranu"),
        Analysed("nifim", "", "???-MANY"),
        Analysed("-", "", "dash"),
    ]
    path = write("a.conllu", as_conllu([(words, "")]))
    kept = misc(cli("tag", gloss_model, path, "--keep").out)
    assert [(x.get("MSeg"), x["MGloss"]) for x in kept] == [
        ("tim-ika", "odd-ONE"),
        ("pura-im", "dog-PL"),
        ("wo-mika", "FUT-look"),
        (None, "on.the.goat"),
        ("ti-ranu", "PST-carry"),
        (None, "???-MANY"),
        (None, "dash"),
    ]
    assert misc(cli("tag", gloss_model, path).out)[0]["MGloss"] == "PST-see"


def test_confidence_and_alternatives_cover_glosses(cli, gloss_model, glosser):
    options = "--to", "conllu", "--confidence", "--alternatives", 1
    sure, torn, unknown = misc(
        cli("tag", gloss_model, "-", *options, stdin=b"pura bela tifonu").out
    )
    assert float(sure["GlossConfidence"]) > 0.9 > float(torn["GlossConfidence"]) > 0.2
    assert float(unknown["GlossConfidence"]) == 0
    (word,) = glosser.predict("bela", alternatives=1)
    ((other, probability),) = word.gloss_alternatives.items()
    assert {other, f"bela/{word.gloss}"} == {"bela/river", "bela/axe"}
    assert 0.9 < probability + word.gloss_probability <= 1
    assert torn["GlossAlternatives"].partition(":")[0] in {"bela/river", "bela/axe"}


def test_skip_leaves_glosses_out(cli, gloss_model, write, tmp_path):
    path, model = write("a.conllu", as_conllu(TEXT[:20], EVERYTHING)), tmp_path / "model"
    cli("train", path, "--skip", "gloss", "-o", model)
    assert Tagger.load(model).info()["columns"] == ["upos"]
    cli("train", path, "-o", model)
    assert "PST-see" in cli("tag", model, "-", stdin=b"timika").out
    assert cli("tag", model, "-", "--skip", "gloss", stdin=b"timika").out.split() == [
        "timika",
        "VERB",
    ]
    assert "only glosses" in cli("tag", gloss_model, path, "--skip", "gloss", fails=True).err


def test_a_model_of_glosses_alone_says_that_it_has_no_tags(glosser):
    with pytest.raises(SimtagError, match="has no tags"):
        glosser.tag_sentences([["pura"]])


def test_a_given_gloss_informs_the_tag(write, tmp_path):
    def sentence(number, gloss, tag):
        return [
            Analysed(form := f"ba{'lo' * (number % 7)}{'mu' * (number // 7)}", form, gloss, tag)
        ], ""

    meanings = [("dog", "NOUN"), ("see", "VERB")]
    text = [sentence(number, *meanings[number % 2]) for number in range(40)]
    tagger = Tagger.train(write("a.conllu", as_conllu(text, EVERYTHING)))
    for gloss, tag in meanings:
        path = write("b.conllu", as_conllu([([Analysed("zik", "zik", gloss)], "")]))
        tagger.tag_files(path, output := tmp_path / f"{tag}.conllu", keep=True)
        assert conllu.parse(output.read_text())[0][0]["upos"] == tag


def test_spacy_gets_morphemes_and_glosses(glosser):
    simtag.add_to_spacy(nlp := spacy.blank("xx"), glosser)
    word, stop = nlp("timika.")
    assert (word._.morphemes, word._.gloss, word.tag_) == ("ti-mika", "PST-see", "")
    assert word._.gloss_probability > 0.5 and stop._.gloss is None


def test_answers_do_not_depend_on_the_batch_or_on_saving(glosser, gloss_model, monkeypatch):
    text = sentences(30, seed=1)
    forms = [[word.form for word in words] for words, _ in text]

    def answers(tagger):
        words = tagger.predict_sentences(forms, translations=[x for _, x in text])
        return [x.gloss for x in words], [x.gloss_probability or 0 for x in words]

    glosses, figures = answers(glosser)
    for name, size in (("_SHARING_TOKENS", 50), ("_TOKENS_AT_ONCE", 9), ("_WORDS_AT_ONCE", 5)):
        monkeypatch.setattr(glosser_module, name, size)
    for other in (Tagger.load(gloss_model), pickle.loads(pickle.dumps(glosser))):
        assert answers(other) == (glosses, pytest.approx(figures, abs=1e-4))


def test_odd_words_get_one_gloss_for_each_morpheme(glosser):
    odd = [
        "-",
        "ti-",
        "a=b",
        "İ",
        "ß",
        "\u0301",
        "TIMIKA",
        "x" * 3000,
        "ti" * 400,
        "a b",
        "_",
        "😀a",
        "",
    ]
    words = glosser.predict_sentences([odd, []], translations=["İ ß 😀", ""], alternatives=2)
    assert [word.form for word in words] == odd and words[6].gloss == "PST-see"
    for word in filter(lambda word: word.gloss, words):
        assert re.findall("[-=]", word.morphemes) == re.findall("[-=]", word.gloss)
    assert glosser.predict("") == []


ODD_CELL = st.lists(st.sampled_from([*"abİß-=_.\u2010\u2011\u00ad\u0301", "???"]), max_size=5).map(
    "".join
)


@settings(max_examples=30)
@given(st.lists(st.builds(Analysed, ODD_CELL.filter(bool), ODD_CELL, ODD_CELL), max_size=6))
def test_any_cells_can_be_learned_and_stay_as_they_are(tmp_path_factory, words):
    path = tmp_path_factory.mktemp("odd") / "a.conllu"
    words = [verb("mika", "see"), *words]
    path.write_text(as_conllu([(words, "a b see")] * 2), "utf-8")
    Tagger.train(path).save(model := path.with_name("model"))
    Tagger.load(model).tag_files(path, guessed := path.with_name("guessed.conllu"))
    Tagger.load(model).tag_files(path, kept := path.with_name("kept.conllu"), keep=True)
    assert "MGloss=PST-see" in guessed.read_text("utf-8")
    for word, line in zip(words, kept.read_text("utf-8").split("\n")[1:], strict=False):
        assert not is_whole(word.gloss) or f"MGloss={word.gloss}" in line
        assert word.morphemes in ("", "_") or f"MSeg={word.morphemes}" in line


def test_words_of_fifteen_morphemes(write):
    suffixes = [(a + b, f"{a.upper()}{n}") for a in "bdfghjklmnprst" for n, b in enumerate("ae")]

    def word(number):
        chosen = [suffixes[2 * slot + (number >> slot & 1)] for slot in range(14)]
        forms, glosses = zip(("woyu", "go"), *chosen, strict=True)
        return Analysed("".join(forms), "-".join(forms), "-".join(glosses))

    tagger = Tagger.train(write("a.conllu", as_conllu([([word(x * 397)], "") for x in range(40)])))
    new = [word(x * 1001 + 1) for x in range(10)]
    found = analyses(tagger, " ".join(x.form for x in new))
    assert found == [f"{x.morphemes}/{x.gloss}" for x in new]


def test_a_model_without_glosses_never_imports_the_glosser(model):
    code = (
        f"import simtag, sys; simtag.Tagger.load({str(model)!r}).predict('a'); print(*sys.modules)"
    )
    assert b"simtag.glossing" not in subprocess.check_output([sys.executable, "-c", code])


@needs_shared
@pytest.mark.parametrize(("name", "floor"), [("lez", 77.3), ("tvk", 60.4)])
def test_floors_on_real_corpora(name, floor):
    tagger = Tagger.train(CORPORA / name / "train.conllu.gz")
    report = simtag.evaluate(tagger, CORPORA / name / "test.conllu.gz")
    assert report["glossing"]["gloss"]["accuracy"] > floor

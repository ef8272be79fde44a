import itertools

import numpy as np
import pytest
from conftest import conllu
from hypothesis import given
from hypothesis import strategies as st

from simtag import SimtagError, Tagger, evaluate, explain
from simtag.formats import corpus
from simtag.formats.reading import Reading
from simtag.morphology.edits import Edit, recased, swapped
from simtag.morphology.epos import basic_tokens, epos_tag
from simtag.tagger.api import pipeline_of
from simtag.text.strings import Strings

NOUNS = "bal dom fir gul hap jos kem lut mor nip".split()
VERBS = "brak drem flis grop klun plat".split()


def sentence(noun, verb, plural):
    """A made-up language: -en for the plural, ge- and -t for the past, and case by preposition."""
    number, form = ("Plur", f"{noun}en") if plural else ("Sing", noun)
    return " ".join(
        [
            f"{form.capitalize()}/{noun}/NOUN/N{number[0]}/Case=Nom|Number={number}",
            f"ge{verb}t/{verb}a/VERB/V/Tense=Past"
            if len(noun + verb) % 2 == plural
            else f"{verb}o/{verb}a/VERB/V/Tense=Pres",
            f"mit/mit/ADP/P/_ {form}/{noun}/NOUN/N{number[0]}/Case=Dat|Number={number} ././PUNCT/S/_",
        ]
    )


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("morphology") / "train.conllu"
    path.write_text(
        conllu(*itertools.starmap(sentence, itertools.product(NOUNS, VERBS, [False, True])))
    )
    return path


@pytest.fixture(scope="module")
def analyser(treebank):
    path = treebank.with_name("model")
    Tagger.train(treebank).save(path)
    return path


def analysis(token):
    return token["lemma"], token["upos"], token["xpos"], token["feats"]


@given(
    st.text(min_size=1, max_size=12), st.text(min_size=1, max_size=12), st.text("abAßİ", max_size=6)
)
def test_each_edit_reproduces_its_lemma(before, after, stem):
    for form, lemma in ((before, after), (before + stem, stem + after), (stem + before, stem)):
        form, lemma = form.replace("\n", " "), lemma.replace("\n", " ")
        casing, front, back = Edit.between(form, lemma)
        cased = recased(Strings.of([form]), np.array([casing]))
        assert (
            swapped(cased, Strings.of([*front, *back]), np.array([0]), np.array([1])).at(0) == lemma
        )


def test_unknown_words_get_lemmas_by_both_ends_and_features_by_context(analyser):
    tokens = Tagger.load(analyser).tag("Zuten geswirt mit zuten.")[0]
    assert analysis(tokens[0]) == ("zut", "NOUN", "NP", {"Case": "Nom", "Number": "Plur"})
    assert analysis(tokens[1]) == ("swira", "VERB", "V", {"Tense": "Past"})
    assert tokens[3]["feats"] == {"Case": "Dat", "Number": "Plur"}


def test_raw_text_decides_between_lemmas(write):
    entries = [
        f"{stem}es/{stem}{end}/NOUN"
        for stem, end in zip(NOUNS, itertools.cycle(["", "e"]), strict=False)
    ]
    tagger = Tagger.train(
        write("a.conllu", conllu(*entries)), raw=write("raw.txt", "zax wuxe zaxes wuxes\n" * 5)
    )
    words = explain(tagger, "zaxes wuxes bales")
    assert [word["lemma"] for word in words] == ["zax", "wuxe", "bal"]
    assert "raw text" in words[0]["lemma_source"] and words[2]["lemma_source"] == "the lexicon"


def test_columns_are_scored_and_can_be_left_out(analyser, treebank):
    tagger, bare = Tagger.load(analyser), Tagger.train(treebank, skip="lemma,feats,xpos")
    assert evaluate(tagger, treebank)["columns"] == {"lemma": 100, "feats": 100, "xpos": 100}
    text = "Zuten mit geswirt bal."
    assert bare.tag(text, confidence=True) == tagger.tag(
        text, confidence=True, skip=["lemma", "feats", "xpos"]
    )


@pytest.mark.parametrize("name", ["conllu", "tsv", "csv", "vertical", "jsonl"])
def test_every_writer_carries_the_columns(name, analyser, cli, tmp_path):
    cli(
        "tag",
        analyser,
        "-o",
        tmp_path / f"out.{name}",
        "--confidence",
        stdin=b"Balen brako mit dom.",
    )
    columns = corpus.read(tmp_path / f"out.{name}", Reading()).columns
    assert [columns[k].at(0) for k in ("lemma", "xpos", "feats")] == [
        "bal",
        "NP",
        "Case=Nom|Number=Plur",
    ]


def test_full_form_lexicons_merge_bind_and_export(treebank, write, cli, tmp_path):
    first = write("a.tsv", "gingen\tVERB\tgehen\nginge\tVERB\tgehen\nmäuse\tNOUN\tmaus\n")
    second = write("b.csv", "form,lemma,tag,feats,xpos\nzuten,zuten,NOUN,Case=Nom|Number=Sing,NS\n")
    cli("train", treebank, "--lexicon", first, "--lexicon", second, "-o", tmp_path / "model")
    tokens = Tagger.load(tmp_path / "model").tag("Zuten gingen mit mäuse.")[0]
    assert [t["lemma"] for t in tokens[:4]] == ["zuten", "gehen", "mit", "maus"]
    assert tokens[0]["feats"]["Number"] == "Sing" and tokens[1]["upos"] == "VERB"
    exported = cli("lexicon", tmp_path / "model").out
    assert (
        "mäuse\tNOUN\tmaus\t_\t_\n" in exported
        and "balen\tNOUN\tbal\tNP\tCase=Dat|Number=Plur\n" in exported
    )
    cli("train", "--lexicon", write("all.tsv", exported), "-o", tmp_path / "again")
    assert cli("lexicon", tmp_path / "again").out == exported


def test_a_large_positional_tagset_is_learned_directly():
    endings = ["".join(pair) for pair in itertools.product("abcdefghijkl", repeat=2)]
    sentences = [
        [(f"{stem}{end}", f"N{end.upper()}") for stem in ("mo", "tu", "ri")] + [("go", "V--")]
        for end in endings
    ]
    tagger = Tagger.train(sentences)
    assert len(pipeline_of(tagger).model.tags) <= 80 < len(tagger.tags) == 145
    assert evaluate(tagger, sentences)["accuracy"] > 95
    assert tagger.tag_sentences([["moab", "tuab", "riab", "go"]]) == [["NAB", "NAB", "NAB", "V--"]]


@pytest.mark.parametrize(
    ("upos", "feats", "expected"),
    [
        ("NOUN", "Definite=Ind|Gender=Com|Number=Sing", "NC:siuc:--:----"),
        ("NOUN", "Case=Gen|Definite=Def|Gender=Neut|Number=Plur", "NC:pdgn:--:----"),
        ("ADJ", "Definite=Def|Degree=Pos|Number=Sing", "AC:sdu#:--:p---"),
        ("DET", "Gender=Com|Number=Sing|PronType=Dem", "PM:s-uc:--:----"),
        ("PRON", "Case=Nom|Gender=Com|Number=Sing|Person=1|PronType=Prs", "PP:s-nc:--:-1n-"),
        ("VERB", "Mood=Ind|Tense=Past|VerbForm=Fin|Voice=Pass", "VF:----:tp:----"),
        ("VERB", "Definite=Ind|Number=Sing|Tense=Past|VerbForm=Part", "VT:siu#:t-:----"),
        ("PART", "PartType=Inf", "UI:----:--:----"),
        ("NUM", "Hyph=Yes", "LW:----:--:----"),
    ],
)
def test_epos_tags(upos, feats, expected):
    assert epos_tag(upos, feats) == expected


def test_epos_output_needs_features(analyser, tagger):
    token = Tagger.load(analyser).tag("Balen brako.", tagset="epos")[0][0]
    assert (token["upos"], token["xpos"]) == ("NOUN", "NC:p#u#:--:----")
    with pytest.raises(SimtagError, match="needs UPOS and FEATS"):
        tagger.tag("word", tagset="epos")


def test_basic_tokens_recut_the_annotation_and_the_text(write):
    path = write(
        "a.conllu",
        conllu("15-årige/15-årig/ADJ/_/Degree=Pos pc'er/pc/NOUN/_/Number=Plur ././PUNCT") * 3,
    )
    cut = basic_tokens(corpus.with_tags(corpus.read(path, Reading())))
    assert cut.words.tolist()[:7] == ["15", "-", "årige", "pc", "'", "er", "."]
    assert cut.columns["tag"].tolist()[:7] == "NUM PUNCT ADJ NOUN PUNCT NOUN PUNCT".split()
    assert cut.columns["lemma"].tolist()[:6] == ["15", "-", "årig", "pc", "'", "@er"]
    tagger = Tagger.train(path, basic_tokens=True)
    assert [
        t["xpos"][:2] for t in tagger.tag("15-årige pc'er.", tagset="epos")[0]
    ] == "LW PU AC NC PU MN PU".split()
    assert [
        t["form"] for s in tagger.tag("f.eks. 3,5 www.a.dk") for t in s
    ] == "f . eks . 3 , 5 www . a . dk".split()
    assert evaluate(tagger, path)["words"] == 21

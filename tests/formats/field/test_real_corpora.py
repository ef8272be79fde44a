"""Corpora as fieldworkers lay them out, read with no option, and `simtag.read`."""

from collections import Counter

import pytest
from conftest import INPUTS, SAMPLES, STORY, flat, needs_shared, read
from test_elan import ONE, PARTS, eaf, tiers

import simtag
from simtag import SimtagError, convert

FIELD = INPUTS / "field"
THREE = "Mbuzi wanakula majani . | Watoto wanacheza nje . | Mvua inanyesha leo ."


def sentences_in(path, **options):
    return [sentence for text in simtag.read(path, **options) for sentence in text.sentences]


def words_in(path):
    return [x for sentence in sentences_in(path) for x in sentence.words if not x.is_punctuation]


def shown(path):
    return flat(read(path)).replace("/_", "")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("renamed-tiers.eaf", "Mbuzi wanakula majani | Watoto wanacheza nje"),
        ("no-word-tier.eaf", "bolo/n mika/v tesu/n"),
        ("elan-feats-renamed.eaf", "the/DET goats/NOUN ran/VERB ./PUNCT"),
        ("elan-feats-only-renamed.eaf", "the goats ran ."),
        ("elan-from-flex-source.eaf", "The goats ran ."),
        ("saymore.annotations.eaf", "Mbuzi wanakula majani ."),
        ("elan-columns.txt", THREE),
        ("elan-rows.txt", THREE),
        ("elan-export.txt", THREE.rpartition(" | ")[0]),
        ("note-marker.txt", "bolo/n mikata/v tesu/n | tesu/n mikata/v bolo/n"),
        ("foreign-words.flextext", "Mama/n alisema/v good morning ./PUNCT | Watoto/n wanacheza/v ./PUNCT"),
        ("inflection-class.flextext", "Watoto/n wanaona/v miti/n na/conn mbuzi/n ./PUNCT"),
        ("cldf-tagged.csv", " | ".join(["bolo/n timika/v tesu/n"] * 6)),
    ],
)  # fmt: skip
def test_words_and_tags(name, expected):
    assert shown(FIELD / name) == expected


def test_further_files():
    assert shown(FIELD / "short-replies.eaf").endswith("mm | bolo mika kiro")
    assert len(read(FIELD / "stray-language.flextext")) == 3
    assert [x.tag for x in words_in(FIELD / "hyphenated-tags.txt")] == list("NVNNVNVN")
    assert {(x.tag, x.gloss) for x in words_in(FIELD / "cldf-untagged.csv")} == {(None, "thing")}
    assert words_in(FIELD / "elan-feats-renamed.eaf")[1].feats == "Number=Plur"
    entries = [(x.form, x.tag) for x in words_in(FIELD / "lift-sense-variant.lift")]
    assert entries == [("mbuzi", "Noun"), ("mbuji", "Noun")]
    assert [x.gloss for x in words_in(FIELD / "flex-export.db")] == ["goat", "play", "outside"]


def test_other_transcription_tools_go_through_elan(write):
    praat = write("a.TextGrid", 'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\n')
    for path in (FIELD / "exmaralda.exb", praat):
        with pytest.raises(SimtagError, match="import it into ELAN"):
            sentences_in(path)


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: text.replace("Begin Time", "BEGIN TIME").replace("End Time", "end time"),
        lambda text: "Goats\t\t\n\t\t\n" + text,
        lambda text: text.replace("\t", ";"),
    ],
)
def test_an_elan_table_may_have_been_through_a_spreadsheet(write, retyped):
    path = INPUTS / "field" / "elan-columns.txt"
    (clean,), (saved,) = (simtag.read(x) for x in (path, write("a.txt", retyped(path.read_text()))))
    assert [(x.text, x.time) for x in saved.sentences] == [
        (x.text, x.time) for x in clean.sentences
    ]


def test_a_no_break_space_may_follow_a_marker(write):
    (text,) = simtag.read(write("a.txt", "\\ref 1\n\\tx Mbuzi wanakula\n\\ft\xa0Goats eat\n"))
    assert text.sentences[0].translation == "Goats eat"


@pytest.mark.parametrize("name", ["elan-columns.txt", "elan-rows.txt"])
def test_an_export_is_text_in_every_command(cli, model, name):
    assert cli("tag", model, FIELD / name, "--to", "slash").out.count("/") == 12
    assert set(simtag.Thesaurus.build(FIELD / name)) == set(THREE.lower().split()) - {"|"}


def test_a_persons_analysis_always_stands(cli, model):
    out = cli("tag", model, FIELD / "approved-stems.flextext", "--to", "slash").out
    assert out == "tesu/n mika/v bolo/v\n"
    assert cli("tag", model, FIELD / "flex-own-guess.flextext").out.count(" = ") == 3


def test_each_speaker_gets_one_tier_with_a_vocabulary(tagger, tmp_path):
    tagger.tag_files(FIELD / "half-glossed.eaf", out := tmp_path / "a.eaf")
    [tags] = (values for name, values in tiers(out).items() if name.startswith("pos-simtag"))
    assert len(tags) == 6 and tags[:3] == ["n", "v", "n"]
    assert 'CONTROLLED_VOCABULARY_REF="simtag-pos"' in out.read_text()


def test_the_model_of_a_text(write):
    layout = [
        ("ref@A", None, "", "s.1|s.2"),
        ("tx@A", "ref@A", PARTS, "timika bolo|tesu"),
        ("mb@A", "tx@A", PARTS, "ti- mika|bolo|tesu"),
        ("ge@A", "mb@A", ONE, "PST-|see|dog|???"),
        ("ps@A", "mb@A", ONE, "pfx-|v|n|n"),
        ("ft@A", "ref@A", ONE, "The dog saw.|"),
    ]
    first, second = sentences_in(write("a.eaf", eaf(*layout)))
    assert (first.id, first.speaker, first.translation) == ("s.1", "A", "The dog saw.")
    assert (second.time, second.place, second.words[0].gloss) == (1, "s.2, A, 00:00:01.000", None)
    word = first.words[0]
    assert (word.form, word.tag, word.gloss) == ("timika", "v", "PST-see")
    morphemes = [(x.form, x.gloss, x.is_stem) for x in word.morphemes]
    assert morphemes == [("ti", "PST", False), ("mika", "see", True)]
    assert sentences_in(STORY)[0].text == STORY.read_text().partition(".")[0] + "."


def test_an_overlong_token_is_named_with_its_utterance(write):
    layout = [("ref@A", None, "", "s.1|s.2"), ("tx@A", "ref@A", ONE, "a b|c " + "x" * 10_001)]
    with pytest.raises(SimtagError, match=r"s\.2, A") as caught:
        read(path := write("a.eaf", eaf(*layout)))
    assert (caught.value.file, caught.value.place) == (str(path), "s.2, A, 00:00:01.000")


def test_drifted_morphemes_go_to_the_words_that_they_spell(write):
    lines = "\\tx ka nata pol  tesumi\n\\mb ka na   ta pol tesu mi\n\\ps a  v    x  n   n    x\n"
    found = words_in(write("a.txt", f"\\ref 1\n{lines}"))
    assert ["-".join(x.form for x in y.morphemes) for y in found] == "ka na-ta pol tesu-mi".split()


def analyses(path):
    return [
        ([(x.form, x.tag, x.gloss, [y.form for y in x.morphemes]) for x in s.words], s.translation)
        for s in sentences_in(path)
    ]


@pytest.mark.parametrize("ending", ["conllu", "tsv", "csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("name", ["hyphenated-tags.txt", "cldf-untagged.csv", "renamed-tiers.eaf"])
def test_convert_carries_analyses_there_and_back(tmp_path, name, ending):
    convert(FIELD / name, there := tmp_path / f"a.{ending}")
    convert(there, back := tmp_path / "b.conllu")
    assert analyses(there) == analyses(back) == analyses(FIELD / name)


@needs_shared
@pytest.mark.parametrize(
    ("name", "words", "tagged", "glossed", "commonest"),
    [
        ("kakabe.txt.xz", 7327, 0.95, 0.9, "pron"),
        ("uspanteko.txt", 928, 0.95, 0.95, "VT"),
        ("vatlongos.xml.xz", None, 0.95, 0.9, None),
        ("tsez-cldf.csv.xz", None, 0.99, 0.99, "v"),
        ("sanzhi.eaf.xz", 342, 0, 0.85, None),
        ("sanzhi-cldf.csv.xz", 3857, 0, 0.99, None),
    ],
)
def test_real_corpora(name, words, tagged, glossed, commonest):
    found = words_in(SAMPLES / name)
    tags = Counter(word.tag for word in found if word.tag)
    assert len(found) == (words or len(found)) and len(tags) < 50
    assert tags.total() >= tagged * len(found) and bool(tags) == bool(tagged)
    assert sum(bool(word.gloss) for word in found) >= glossed * len(found)
    assert commonest in (None, *dict(tags.most_common(1)))

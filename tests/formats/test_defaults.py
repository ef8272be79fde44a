"""Files that people bring, with no option given."""

import json
import re

import openpyxl
import pytest
from conftest import INPUTS, flat, read
from lxml import etree

import simtag
from simtag import SimtagError

DEFAULTS = INPUTS / "defaults"


def sentences(path):
    found = (sentence for text in simtag.read(path) for sentence in text.sentences)
    return " | ".join(" ".join(word.form for word in x.words) for x in found)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("viet.tsv", "Hà Nội là thủ đô đẹp"),
        ("short.csv", "Great | Thanks | The goats ran home today ."),
        ("seg.xml", "Goats ran | we followed"),
        ("html-commented-charset.html", "café ŋoma"),
        ("html-xml-declaration.html", "café ŋoma"),
        ("docx-hidden.docx", "The goats ran . | The sheep slept here ."),
        ("usfm-xt.usfm", "Goats ran . | See too ."),
        ("formatnum.xml", "The river is 42 km long ."),
    ],
)
def test_words(name, expected):
    assert sentences(DEFAULTS / name) == expected


def test_verses_keep_their_ids():
    [text] = simtag.read(DEFAULTS / "verses.xml")
    assert [sentence.id for sentence in text.sentences] == ["b.AAA.1.1", "b.AAA.1.2"]


@pytest.mark.parametrize("name", ["side.xlsx", "firstrow.tsv", "checked.csv"])
def test_doubt_is_refused_with_the_option(cli, tmp_path, name):
    assert "--columns word=" in cli("train", DEFAULTS / name, "-o", tmp_path / "m", fails=True).err


def test_a_legend_is_neither_learned_nor_changed(tagger, tmp_path):
    assert flat(read(DEFAULTS / "legend.xlsx")) == "The/DET goats/NOUN ran/VERB"
    tagger.tag_files(DEFAULTS / "legend.xlsx", tmp_path / "a.xlsx")
    old, new = (openpyxl.load_workbook(x) for x in (DEFAULTS / "legend.xlsx", tmp_path / "a.xlsx"))
    assert list(old.worksheets[1].values) == list(new.worksheets[1].values)


@pytest.mark.parametrize("name", ["checked.csv", "two-taggings.csv", "spaces.csv"])
def test_tags_go_beside_a_persons_columns(cli, model, name):
    copy = cli("tag", model, DEFAULTS / name).out.lstrip("\ufeff").splitlines()
    assert [row.rpartition(",")[0] for row in copy] == (DEFAULTS / name).read_text().splitlines()


def test_a_persons_lemmas_and_confidences_stay(cli, write, tmp_path):
    cli("train", write("a.tsv", "word\ttag\tlemma\ngoats\tN\tgoat\n"), "-o", tmp_path / "m")
    table = write("b.csv", "word,lemma,confidence\ngoats,mine,0.5\n")
    once = cli("tag", tmp_path / "m", table, "--confidence").out
    assert once.lstrip("\ufeff").split() == [
        "word,lemma,confidence,tag,simtag_lemma,simtag_confidence",
        "goats,mine,0.5,N,goat,1.000",
    ]
    assert cli("tag", tmp_path / "m", write("c.csv", once), "--confidence").out == once


def test_json_keeps_its_own_values(cli, model, write):
    [token] = json.loads(cli("tag", model, DEFAULTS / "asr.jsonl", "--confidence").out)["tokens"]
    assert (token["confidence"], token["start"]) == (0.31, 0.5) and "simtag_confidence" in token
    once = write("a.jsonl", cli("tag", model, DEFAULTS / "asr.jsonl", "--confidence").out)
    assert cli("tag", model, once).out == cli("tag", model, DEFAULTS / "asr.jsonl").out
    names, count = map(json.loads, cli("tag", model, DEFAULTS / "keys.jsonl").out.splitlines())
    assert names["tags"] == ["O", "B-LOC"] and count["tokens"] == 412


def test_another_tagset_stays_in_a_vertical_file(cli, model):
    assert "We\tPP\twe\tPRON\n" in cli("tag", model, DEFAULTS / "tt.vert").out
    assert "We\tPRON\twe\n" in cli("tag", model, DEFAULTS / "tt.vert", "--columns", "tag=2").out


def test_a_vertical_file_that_is_cut_off_is_refused(write):
    with pytest.raises(SimtagError, match="cut off before </corpus>"):
        read(write("a.vert", "<corpus>\n<s>\nWe\tPRON\n</s>\n<s>\nran\tVE"))


def test_tagged_tei_stays_valid(cli, model):
    assert etree.fromstring(cli("tag", model, DEFAULTS / "note.xml").out).xpath("//@pos")
    root = etree.fromstring(cli("tag", model, DEFAULTS / "tei-text-only.xml").out.encode())
    assert [len(x) for x in root.iter("{*}idno", "{*}locus", "{*}geo")] == [0, 0, 0]
    assert not root.findall(".//{*}w/{*}idno") and len(root.findall(".//{*}w")) == 5


def test_an_attribute_of_another_namespace_is_no_tag(write):
    words = '<w ocr:pos="12">We</w> <w pos="V">ran</w>'
    path = write("a.xml", f'<TEI xmlns:ocr="urn:ocr"><text><p>{words}</p></text></TEI>')
    assert flat(read(path)) == "We/_ ran/V"


@pytest.mark.parametrize("to", ["tsv", "csv", "jsonl", "conllu", "vertical"])
def test_output_grows_in_step_with_the_input(cli, write, to):
    line = json.dumps({"id": "i" * 3000, "about": "x" * 9000, "text": "We ran. " * 1500})
    path = write("a.jsonl", line)
    out = cli("convert", path, "--to", "conllu" if to == "jsonl" else to).out
    out = cli("convert", write("b.conllu", out), "--to", to).out if to == "jsonl" else out
    assert out.count("x" * 9000) == 1 and len(out) < 60 * len(line)


def test_commands_say_what_they_understood(cli, model, tmp_path, caplog):
    caplog.set_level("INFO", "simtag")
    cli("train", INPUTS / "field" / "note-marker.txt", "-o", tmp_path / "m")
    assert re.search(r"6 words, 6 with a tag .*most often n, v.*tag marker ps", caplog.text)
    cli("tag", model, DEFAULTS / "checked.csv")
    assert re.search(r"tagged 3 words, most often as .*word=1", caplog.text)
    both = cli("info", DEFAULTS / "viet.tsv", DEFAULTS / "tt.vert", "--json").out
    assert json.loads(both)["words"] == 6


def test_a_word_list_may_have_any_ending(cli, model, tmp_path):
    cli("lexicon", model, "-o", tmp_path / "merged.lex")
    assert "\ngoats\tNOUN" in (tmp_path / "merged.lex").read_text()

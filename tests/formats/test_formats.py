import csv
import io
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import conllu as library
import pytest
from conftest import INPUTS, STORY, TAGGED, flat, read, with_tree
from hypothesis import given
from hypothesis import strategies as st

from simtag import SimtagError, Tagger
from simtag.formats import registry
from simtag.formats.reading import Writing
from simtag.text.batch import Batch
from simtag.text.strings import Strings


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hash-tokens.txt", '#habari/X za/ADP leo/NOUN | #/SYM 1/NUM ,/PUNCT "/PUNCT'),
        (
            "slashes.txt",
            "Add/VERB 1/2/NUM cup/NOUN and/or/CCONJ more/ADJ ./PUNCT | Yes/INTJ //SYM no/INTJ",
        ),
        ("spreadsheet.csv", "Mtoto/NOUN anasoma/VERB ;/PUNCT | Mama/NOUN anapika/VERB"),
        ("notepad-utf16.tsv", "Ọmọ/NOUN náà/DET sùn/VERB"),
        ("partial.conllu", "Mtoto/NOUN anasoma/_ kitabu/NOUN ./_ | Mama/_ anapika/VERB ./PUNCT"),
    ],
)
def test_shared_inputs(name, expected):
    assert flat(read(INPUTS / name)) == expected
    assert "_" not in Tagger.train(INPUTS / name).tags


def test_partial_annotation_trains_on_its_tagged_words():
    assert Tagger.train(INPUTS / "partial.conllu").info()["tagged words"] == 4


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing-tag.tsv", r"missing-tag.tsv, line 3: .* _ to mark a word left untagged"),
        ("short-row.conllu", r"short-row.conllu, line 2: 4 columns"),
    ],
)
def test_shared_refusals(name, message):
    with pytest.raises(SimtagError, match=message):
        Tagger.train(INPUTS / name)


@pytest.mark.parametrize("encoding", ["nonsense", "base64", "utf-16"])
def test_an_encoding_that_does_not_fit_is_refused(cli, model, encoding):
    assert "encoding" in cli("tag", model, STORY, "--encoding", encoding, fails=True).err


def test_another_encoding_has_to_be_named(cli, model):
    assert "windows-1250.txt, line 1" in (
        error := cli("tag", model, INPUTS / "windows-1250.txt", fails=True).err
    )
    assert "--encoding" in error
    assert "Řeka\t" in cli("tag", model, INPUTS / "windows-1250.txt", "--encoding", "cp1250").out


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_tagging_conllu_changes_only_the_predicted_column(cli, model, write, newline):
    original = (INPUTS / "keep-everything.conllu").read_text().replace("\n", newline)
    tagged = cli("tag", model, write("in.conllu", original)).out
    for before, after in zip(original.split("\n"), tagged.split("\n"), strict=True):
        old, new = before.split("\t"), after.split("\t")
        if old[0].isdigit():
            assert new[3].isupper()
            old[3] = new[3]
        assert new == old


def test_vertical_structure_passes_through(cli, model, write):
    original = (INPUTS / "structure.vert").read_text().splitlines()
    tagged = cli("tag", model, INPUTS / "structure.vert").out
    assert [line.split("\t")[0] for line in tagged.splitlines()] == original
    assert ["\t" in line for line in tagged.splitlines()] == [line[0] != "<" for line in original]
    assert [word for word, _ in read(write("out.vert", tagged))[1]] == ["3", "<", "5"]


visible = st.characters(categories=["L", "M", "N", "P", "S"])
forms = st.one_of(
    st.text(visible, min_size=1, max_size=5),
    st.sampled_from(["New York", "<s>", "'=x", "&lt;", *"_#\",;/=-+@'"]),
)
tagged = st.lists(
    st.lists(st.tuples(forms, st.sampled_from(["NOUN", "VERB"])), min_size=1, max_size=5),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("name", ["conllu", "tsv", "csv", "vertical", "slash", "jsonl"])
@given(sentences=tagged)
def test_each_format_reads_back_what_it_wrote(name, sentences):
    batch = Batch.of([[word for word, _ in sentence] for sentence in sentences])
    tags = Strings.of([tag for sentence in sentences for _, tag in sentence])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"out.{name}")
        with path.open("wb") as stream:
            registry.named(name).write([(batch, {"tag": tags})], stream, Writing(guessed=False))
        assert read(path) == sentences


def test_no_spreadsheet_cell_is_a_formula(cli, model):
    out = cli("tag", model, "--tokenized", "--to", "csv", stdin=b"=SUM(A1) +1 -x @a '=b plain").out
    assert [row[0] for row in csv.reader(io.StringIO(out)) if row][1:] == [
        "'=SUM(A1)",
        "'+1",
        "'-x",
        "'@a",
        "''=b",
        "plain",
    ]


TEXT = 'Ọ̀rọ̀ said: "Go  home!" They left.\n\n👩🏾‍🏫 (see #3),\tthen\u00a0rest.\n'


def test_conllu_from_text_rebuilds_it_and_equals_the_api(cli, model, tagger):
    sentences = library.parse(cli("tag", model, "--to", "conllu", stdin=TEXT.encode()).out)
    assert [s.metadata["sent_id"] for s in sentences] == ["1", "2", "3"]
    rebuilt = [
        "".join(t["form"] + ("" if t["misc"] else " ") for t in s).strip() for s in sentences
    ]
    assert rebuilt == [s.metadata["text"] for s in sentences]
    assert " ".join(rebuilt) == " ".join(TEXT.split())
    assert [s.serialize() for s in tagger.tag(TEXT)] == [s.serialize() for s in sentences]


def test_json_offsets_count_characters_of_the_input(cli, model, write):
    text = TEXT * 20_000
    records = [
        json.loads(line)
        for line in cli("tag", model, write("a.txt", text), "--to", "jsonl").out.splitlines()
    ]
    assert len(records) == 60_000
    for record in records[:3] + records[-3:]:
        assert text[record["start"] : record["end"]] == record["text"]
        assert all(text[t["start"] : t["end"]] == t["form"] for t in record["tokens"])


def test_json_records_keep_their_other_keys(cli, model):
    record = json.loads(cli("tag", model, stdin=b'{"id": 7, "text": "We ran. Dogs bark."}').out)
    assert (
        record["id"] == 7
        and [t["form"] for t in record["tokens"]] == "We ran . Dogs bark .".split()
    )


def test_tags_that_are_not_universal_go_to_xpos(write):
    tagger = Tagger.train([[("We", "PRON"), ("ran", "VBD")]])
    assert [(t["upos"], t["xpos"]) for t in tagger.tag("We ran")[0]] == [
        (None, "PRON"),
        (None, "VBD"),
    ]


@pytest.mark.parametrize("level", [1, 2])
def test_output_passes_the_official_validator(cli, model, write, level):
    source = write(
        "in.txt", TEXT.replace("Ọ̀rọ̀", "Élan") + STORY.read_text() + TAGGED.read_text()[:300]
    )
    text = cli(
        "tag", model, source, source, "--to", "conllu", "--confidence", "--alternatives", 2
    ).out
    validator = Path(sys.executable).with_name("udvalidate")
    path = write("out.conllu", with_tree(text) if level == 2 else text)
    result = subprocess.run(
        [validator, "--lang", "ud", "--level", str(level), path], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr

"""Documents, conversion and the finer points of CoNLL-U, vertical files and JSON Lines."""

import io
import json
import random
import re
import subprocess
import sys
from pathlib import Path

import conllu as library
import pytest
from conftest import INPUTS, ROOT, STORY, conllu, flat, read, with_tree
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from simtag import SimtagError, Tagger, convert
from simtag.formats import inputs, registry
from simtag.formats.reading import Reading, Writing
from simtag.system import files
from simtag.text.appending import numerals
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings, offsets_of

FAULTS = INPUTS / "faults"
ABOUT = {"id": "d 1", "title": 'A & "B" <c>', "year": "1890"}


def outline(batch):
    documents, paragraphs, about = batch.outline
    return documents, paragraphs.tolist(), about


def sample():
    batch = Batch.of([["a"], ["b", "&"], ["c"], ["d"]], tag=["X"] * 5)
    starts = offsets_of([2, 1])
    batch.outline = Outline({0: ABOUT, 3: {"id": "d2"}}, starts, {2: {"id": "p", "verse": "3"}})
    return batch


def test_outlines_survive_chain_and_select():
    both = Batch.chain([Batch.of([["x"]]), sample()])
    assert outline(both) == ({1: ABOUT, 4: {"id": "d2"}}, [1, 3, 4], {3: {"id": "p", "verse": "3"}})
    assert outline(both.select(offsets_of([4, -2, 1])[1:])) == (
        {0: {"id": "d2"}, 1: ABOUT},
        [0, 1, 2],
        {2: {"id": "p", "verse": "3"}},
    )


@pytest.mark.parametrize("in_pieces", [False, True])
@pytest.mark.parametrize("name", ["conllu", "conllup", "vertical", "jsonl"])
def test_documents_read_back(write, monkeypatch, name, in_pieces):
    batch, stream = sample(), io.BytesIO()
    registry.named(name).write([(batch, batch.columns)], stream, Writing())
    if in_pieces:
        monkeypatch.setattr(files.Source, "goes_on", property(bool, lambda *_: None), False)
        monkeypatch.setattr(files.Source, "decoded", lambda self: self.start.splitlines(True))
    again = inputs.read_whole(write(f"a.{name}", stream.getvalue()), Reading())
    assert outline(again) == outline(batch)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("joined-with-marks.conllu", "We/PRON ran/VERB | Dogs/NOUN sat/VERB"),
        ("reordered.conllup", "Dogs/NOUN ran/VERB"),
        ("seven-columns.conllup", "Dogs/NOUN ran/VERB home/ADV ./PUNCT"),
        ("treetagger.vert", "The/DT zorbs/NNS ran/VVD ./SENT | The/DT blick/NN saw/VVD 3/CD dogs/NNS ./SENT | The/DT zorbs/NNS"),
    ],
)  # fmt: skip
def test_faults(write, name, expected):
    assert flat(read(FAULTS / name)) == expected
    windows = (FAULTS / name).read_bytes().replace(b"\n", b"\r\n")
    assert flat(read(write("a.txt", windows))) == expected


def test_underscores_and_treetaggers_lemmas():
    assert [len(sentence) for sentence in read(FAULTS / "underscores.txt")] == [12, 10]
    lemmas = inputs.read_whole(FAULTS / "treetagger.vert", Reading()).columns["lemma"]
    assert set(lemmas.tolist()) == {"the", "run", "see", "dog", ".", ""}


@pytest.mark.parametrize("name", ["reordered.conllup", "seven-columns.conllup"])
def test_conllu_plus_keeps_its_columns(cli, name, write):
    original = (FAULTS / name).read_text()
    tagger = Tagger.train([[("Dogs", "X"), ("ran", "X")]], method="frequent")
    tagger.tag_files(FAULTS / name, out := write("out.conllup", ""))
    assert out.read_text().replace("PUNCT", "X") == re.sub("NOUN|VERB|ADV|PUNCT", "X", original)
    token = library.parse(cli("convert", FAULTS / name, "--to", "conllu").out)[0][0]
    assert (token["form"], token["upos"], token["deprel"]) == ("Dogs", "NOUN", "nsubj")


def test_prevertical(cli, model):
    out = cli("tag", model, FAULTS / "prevertical.vert").out
    assert re.sub(r"\t.*\n|\n", " ", out) == (
        '<doc id="a" year="1890"> <p> <s> Han gikk hjem <g/> . </s> '
        "<s> Hun sov <g/> . </s> </p> </doc> "
    )
    first = library.parse(cli("convert", FAULTS / "prevertical.vert", "--to", "conllu").out)[0]
    assert list(first.metadata.items())[:2] == [("newdoc id", "a"), ("year", "1890")]


def test_vertical_output_is_xml(cli, model, write):
    record = {"id": 1, "a b": '<\x01&"', "1": "", "xmlns": "x", "text": "A <b> & \x02 ]]> c.\nD."}
    paths = write("a.jsonl", json.dumps(record)), write("b&.txt", "E f."), INPUTS / "structure.vert"
    root = etree.fromstring(cli("tag", model, *paths, "--to", "vertical").out)
    assert [(doc.get("id")[-6:], len(doc)) for doc in root] == [("1", 2), ("b&.txt", 1), ("d1", 1)]
    assert root[0].get("a_b") == '<\ufffd&"'


def test_several_inputs_keep_their_sentences_and_get_different_ids(cli, model, write):
    one = write("a.conllu", "# sent_id = 1\n" + conllu("We ran").rstrip())
    paths = one, one, write("b.txt", "Dogs bark. Cats sleep."), one
    sentences = library.parse(cli("tag", model, *paths).out)
    assert [s.metadata["sent_id"] for s in sentences] == ["1", "1-2", "2", "3", "1-4"]
    assert sum("newdoc id" in s.metadata for s in sentences) == 4
    bare = write("a.vert", "We\nran")
    assert len(read(write("out.vert", cli("tag", model, bare, bare).out))) == 2


@pytest.mark.parametrize("to", ["conllu", "jsonl", "vertical"])
def test_tagging_again_leaves_nothing_stale(cli, model, write, to):
    extras = "--confidence", "--alternatives", 2, "--mark-unknown"
    rich = write(f"a.{to}", cli("tag", model, STORY, "--to", to, *extras).out)
    assert cli("tag", model, rich).out == cli("tag", model, STORY, "--to", to).out
    assert cli("tag", model, rich, *extras).out == rich.read_text()


def test_a_guess_counts_only_once_corrected(write):
    text = "1\ta\t_\tNOUN\t_\t_\t_\t_\t_\tGuess=NOUN\n2\tb\t_\tADJ\t_\t_\t_\t_\t_\tGuess=NOUN\n"
    assert flat(read(write("a.conllu", text))) == "a/_ b/ADJ"


def test_odd_tags_pass_the_validator(write):
    batch, stream = Batch.of([["a", "b"]]), io.BytesIO()
    columns = {
        "tag": ["Intransitive verb", "N|sg"],
        "upos": ["VERB", "NOUN"],
        "feats": ["Tense=Past|NumType=Card|Number=Sing", "Case=Nom,Acc"],
        "alternatives": ["N|sg:0.100", "Intransitive verb:0.200"],
    }
    results = [(batch, {name: Strings.of(values) for name, values in columns.items()})]
    registry.named("conllu").write(results, stream, Writing(tag_column="xpos"))
    assert b"Alternatives=N/sg:0.100" in stream.getvalue()
    path = write("a.conllu", with_tree(stream.getvalue().decode()))
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "2", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_json_records_of_every_shape_in_one_file(cli, model, write):
    records = [
        {"id": [1, {"a": None}], "text": "Café ran. \"We\" did.", "tags": ["news"], "tokens": 7},
        {"tokens": ["We", "r\u00e4n"], "tags": ["NOUN", "_"]},
        {"text": ""},
        {"tokens": [{"form": "Dogs", "tag": None, "gloss": {"x": 1}}]},
    ]  # fmt: skip
    path = write("a.jsonl", "\r\n\r\n".join(map(json.dumps, records)))
    out = cli("tag", model, path).out
    text, listed, empty, objects = map(json.loads, out.splitlines())
    assert text.items() > records[0].items()
    assert all(text["text"][t["start"] : t["end"]] == t["form"] for t in text["simtag_tokens"])
    assert [(t["form"], t["tag"]) for t in listed["tokens"]] == list(
        zip(["We", "rän"], listed["tags"], strict=True)
    )
    assert empty == {"text": "", "tokens": []} and objects["tokens"][0]["gloss"] == {"x": 1}
    assert [len(sentence) for sentence in read(write("b.jsonl", out))] == [3, 5, 2, 1]


values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(st.text(), values, max_size=3), st.booleans(), st.integers(0, 10**17))
def test_json_keeps_what_pythons_parser_reads(tagger, write, own, ascii_only, number):
    record = {f"x{key}": value for key, value in own.items()} | {"text": 'We "ran" \\ home.'}
    line = json.dumps(record, ensure_ascii=ascii_only)
    path = write("a.jsonl", line + "\n")
    tagger.tag_files(path, path.with_name("b.jsonl"), force=True)
    assert path.with_name("b.jsonl").read_bytes().startswith(line[:-1].encode())
    tokens = json.loads(path.with_name("b.jsonl").read_bytes())["tokens"]
    assert [record["text"][x["start"] : x["end"]] for x in tokens] == [x["form"] for x in tokens]
    assert numerals(offsets_of([number])).tolist() == ["0", str(number)]


def test_json_is_read_as_the_standard_says(cli, model, write):
    escaped = write("a.jsonl", '{"t\\u0065xt": "We ran."}\n')
    assert cli("convert", escaped, "--to", "slash").out == "We/_ ran/_ ./_\n"
    invalid = write("b.jsonl", '{"text": "We ran."}\n{"text": "We ran.", "n": 1.2.3e+-}\n')
    assert "b.jsonl, line 2" in cli("tag", model, invalid, fails=True).err
    odd = write("c.tsv", 'a\u2028b\tX\n"c\\"\tX\nd\x85e\tX\n')
    [line] = cli("convert", odd, "--to", "jsonl").out.splitlines()
    assert json.loads(line)["text"] == 'a\u2028b "c\\" d\x85e'


def test_convert_says_what_is_lost(cli, caplog):
    path = INPUTS / "keep-everything.conllu"
    assert cli("convert", path).out == path.read_text() and not caplog.text
    assert cli("convert", path, "--to", "slash").out.startswith("Vamos/VERB a/ADP el/DET")
    assert all(x in caplog.text for x in ("slash", "lemmas", "dependencies", "multiword tokens"))


@pytest.mark.parametrize(
    "to", [x.name for x in registry.FORMATS if x.write and x.read and not x.edits_copy]
)
@pytest.mark.parametrize("source", [INPUTS / "slashes.txt", FAULTS / "treetagger.vert"])
def test_convert_keeps_words_and_tags(cli, tmp_path, source, to):
    out = tmp_path / f"out{registry.named(to).endings[0]}"
    cli("convert", source, "-o", out)
    assert read(out) == read(source)


def test_convert_takes_short_lines_for_text(cli, write):
    assert cli("convert", write("a.txt", "We ran."), "--to", "slash").out == "We/_ ran/_ ./_\n"
    assert cli("convert", write("b.txt", "We PRON"), "--to", "slash").out == "We/PRON\n"


def test_a_copy_needs_one_input_of_its_format(cli):
    assert "copy of a file" in cli("convert", STORY, "--to", "elan", fails=True).err


def test_the_docs_list_every_format():
    lines = (ROOT / "docs" / "formats.md").read_text().splitlines()
    assert [line for line in lines if line in registry.table()] == registry.table(), "\n".join(
        registry.table()
    )


_PIECES = [
    *(bytes([x]) for x in b'\t\n\r "\\,:{}[]<>&#-._/=|0\xff'),
    b"9" * 30,
    b"\xef\xbb\xbf",
    b"null",
]


def mutated(content, chance):
    data = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 6])):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 5, 60, len(data)])
        copied = data[(at := chance.randrange(len(data) + 1)) : at + chance.randrange(80)]
        data[start:end] = chance.choice([b"", copied, chance.choice(_PIECES)])
    return bytes(data)


def fuzz(folder, seed, rounds):
    """Each damaged file gives valid output or one line. Returns how many were refused."""
    chance, refused = random.Random(seed), 0
    names = "*.conllu* *.vert slashes.txt underscores.txt".split()
    samples = [(x.suffix, x.read_bytes()) for name in names for x in sorted(INPUTS.rglob(name))]
    samples += [(".jsonl", b'{"id":1,"text":"A b. C\\u00e9."}\n{"doc":"d","paragraph":1,"tokens":[{"form":"a","start":0,"end":1,"tag":"X"}]}\n{"tokens":["a"],"tags":["X"]}\n')] * 4  # fmt: skip
    for _ in range(rounds):
        ending, content = chance.choice(samples)
        (path := folder / f"in{ending}").write_bytes(mutated(content, chance))
        to = chance.choice(["conllu", "conllup", "jsonl", "vertical", "slash"])
        try:
            convert([path] * chance.choice([1, 2]), folder / "out", to=to, force=True)
        except SimtagError as error:
            assert "\n" not in str(error)
            refused += 1
            continue
        for line in (folder / "out").read_bytes().split(b"\n")[:-1] if to == "jsonl" else ():
            json.loads(line)
    return refused


def test_damaged_files_give_a_result_or_one_line(tmp_path):
    assert 30 < fuzz(tmp_path, 1, 300) < 270

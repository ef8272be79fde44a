"""Bad input gets one clear line, and no failure loses a file."""

import gzip
import json
import os
import re
import zipfile

import pytest
from conftest import RAW, STORY, TAGGED, conllu

from simtag import SimtagError, Tagger
from simtag.system import limits


def refusal(outcome):
    assert outcome.err.count("\n") == 1 and "Traceback" not in outcome.err
    return outcome.err


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.tsv", b"", "holds no words"),
        ("a.txt", b" \n", "this is empty"),
        ("a.txt", RAW.read_bytes(), "plain text without tags"),
        ("a.conllu", conllu("a b"), "no word has a tag"),
        ("a.tsv", "".join(f"w{i}\tt{i}\n" for i in range(3000)), "no tag column.*--columns"),
        ("a.csv", 'word,tag\na,N\n",PUNCT\nb,N\n', "line 3: a quotation mark is not closed"),
        ("a.csv", "word,tag\na,N\n1,000,NUM\nb,N\n", "line 3: more than the usual 2 cells"),
        ("a.slash", "a/N\nb/N c\n", "line 2: 'c' is not word/TAG"),
        ("a.jsonl", '{"tokens": ["a"]}\n{"tokens": 3}', "line 2: each line must be an object"),
        ("a.conllu", "1-9\tab" + "\t_" * 8 + "\n" + conllu("a/_/X"), "line 1: this range"),
        ("a.pdf", b"%PDF-1.7 ...", "PDF"),
        ("a.docx", b"PK\x03\x04....", "cut off"),
        ("a.doc", b"\xd0\xcf\x11\xe0....", "Word"),
        ("a.bin", b"a\tN\n\x00\x01", "line 2: this is binary"),
        ("a.tsv", b"a\tN\nb\tN\n\xe9\tN\n", "line 3: .*--encoding"),
        ("a.tsv.gz", gzip.compress(TAGGED.read_bytes())[:900], "cut off"),
        ("a.tsv", "a\tN\n" + "x" * 10_001 + "\tN\n", "line 2: a token is longer than"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_bad_annotation(cli, write, tmp_path, name, content, expected):
    message = refusal(cli("train", write(name, content), "-o", tmp_path / "model", fails=True))
    assert re.search(expected, message)
    assert name in message and not (tmp_path / "model").exists()


def test_swapped_arguments(cli, model, thesaurus, tmp_path):
    thesaurus.save(tmp_path / "thesaurus")
    assert "not a simtag model" in refusal(cli("tag", STORY, model, fails=True))
    assert "this is a model or thesaurus" in refusal(cli("tag", model, model, fails=True))
    assert "this is a thesaurus" in refusal(cli("tag", tmp_path / "thesaurus", STORY, fails=True))
    assert "no such model" in refusal(cli("tag", tmp_path / "missing", STORY, fails=True))


def test_any_damage_to_a_model_is_noticed_or_harmless(model, tagger, write):
    content, text = model.read_bytes(), STORY.read_text()
    with pytest.raises(SimtagError, match="cut off or damaged"):
        Tagger.load(write("cut", content[: len(content) // 2]))
    noticed = 0
    for position in [
        *range(60, len(content), len(content) // 40),
        *range(len(content) - 200, len(content), 7),
    ]:
        changed = bytearray(content)
        changed[position] ^= 0x55
        try:
            assert Tagger.load(write("damaged", changed)).tag(text, confidence=True) == tagger.tag(
                text, confidence=True
            )
        except SimtagError:
            noticed += 1
    assert noticed >= 40


def test_a_newer_or_oversized_file_is_refused(model, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "new", "w") as archive:
        archive.writestr("manifest.json", json.dumps({"simtag": "model", "format_version": 99}))
    with pytest.raises(SimtagError, match="newer simtag"):
        Tagger.load(tmp_path / "new")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(SimtagError, match="more than the limit"):
        Tagger.load(model)


def test_no_command_overwrites_its_input(cli, model, write, tmp_path):
    text, link = write("in.txt", TAGGED.read_bytes()), tmp_path / "link.png"
    link.symlink_to(text)
    for command in (
        ["train", text, "-o", text],
        ["train", TAGGED, "--raw", tmp_path, "-o", text],
        ["tag", model, text, "-o", link],
        ["tag", model, text, "-o", model],
        ["thesaurus", "build", text, "-o", link],
        ["curve", text, "--plot", link],
        ["annotate", text, "-o", link],
        ["lexicon", model, "-o", model],
    ):
        assert "also an input" in refusal(cli(*command, fails=True))
    assert "would be lost" in refusal(cli("train", TAGGED, "-o", text, fails=True))
    assert text.read_bytes() == TAGGED.read_bytes()


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file(cli, model, write, tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    old = write("out", "old")
    monkeypatch.setattr(os, "fsync", fail)
    cli("tag", model, STORY, "-o", old, fails=True)
    cli("train", TAGGED, "--method", "frequent", "-o", old, fails=True)
    assert old.read_text() == "old" and list(tmp_path.iterdir()) == [old]


def test_bad_or_empty_input_leaves_the_old_output(cli, model, write):
    old = write("out", "old")
    cli("tag", model, STORY, write("bad.txt", b"caf\xe9 au lait"), "-o", old, fails=True)
    assert "holds no words" in cli("tag", model, write("empty.txt", ""), "-o", old, fails=True).err
    assert old.read_text() == "old"


def test_compressed_output_reads_back(cli, model, tmp_path):
    cli("tag", model, STORY, "-o", tmp_path / "out.conllu.gz")
    assert gzip.decompress((tmp_path / "out.conllu.gz").read_bytes()).startswith(b"# newdoc id")
    cli("train", tmp_path / "out.conllu.gz", "--method", "frequent", "-o", tmp_path / "model.xz")
    assert json.loads(cli("info", tmp_path / "model.xz", "--json").out)["tagged words"] == 28

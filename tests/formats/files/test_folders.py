"""What a folder gives, what an output replaces, and outputs in a folder."""

import bz2
import gzip
import json
import lzma
import os
import subprocess
import sys

import pytest
from conftest import PROGRAM, STORY, TAGGED, conllu, flat, read

from simtag import SimtagError
from simtag.formats import inputs
from simtag.formats.files import folders
from simtag.formats.files.outputs import check_output, replacing
from simtag.formats.reading import Purpose, Reading
from simtag.system import replacing as files

RAW_TEXT, GOLD = Reading(purpose=Purpose.RAW_TEXT), Reading(purpose=Purpose.ANNOTATION)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and /dev")


@pytest.fixture
def texts(tmp_path):
    folder = tmp_path / "texts"
    (folder / "sub").mkdir(parents=True)
    (folder / "a.txt").write_text("The goats ran home.\nWe followed them.\n")
    (folder / "sub" / "b.txt").write_text("Dogs bark at night.\n")
    return folder


def gathered(folder, reading):
    return [
        os.path.relpath(x, folder).replace(os.sep, "/") for x in folders.gather(folder, reading)
    ]


def visible(folder):
    return [path for path in folder.iterdir() if not path.name.startswith(".")]


def correct(path, old="NOUN", new="VERB"):
    path.write_text(text := path.read_text().replace(old, new, 1))
    return text


def test_clutter_is_passed_over_and_named(texts, model, caplog):
    for name in "a.txt~|a.txt.bak|a - Copy.txt|a copy 2.txt|~$a.docx|Desktop.ini|a.eaf.001".split(
        "|"
    ):
        (texts / name).write_text("Some words.")
    (texts / "sound.wav").write_bytes(b"RIFF\xff\0\0\0WAVE")
    (texts / "model").write_bytes(model.read_bytes())
    (texts / "the old.txt").write_text("No copy of anything.")
    assert gathered(texts, RAW_TEXT) == ["a.txt", "sub/b.txt", "the old.txt"]
    assert "reading 3 files" in caplog.text and "sound.wav (no text)" in caplog.text


@posix
def test_links_are_followed_once(texts, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "c.txt").write_text("More text.")
    for name, target in {
        "more": "../other",
        "again": "sub",
        "up": "..",
        "0": "a.txt",
        "x": "x",
    }.items():
        (texts / name).symlink_to(target)
    assert gathered(texts, RAW_TEXT) == ["a.txt", "sub/b.txt", "more/c.txt"]


@pytest.mark.parametrize("name", ["out.conllu", "out.tsv", "out.csv", "out.vert", "out.txt"])
def test_guesses_in_a_folder_are_neither_gold_nor_text(cli, model, texts, name):
    (texts / "gold.tsv").write_text("Cats\tNOUN\nsleep\tVERB\n")
    cli("tag", model, texts, "-o", texts / name)
    first = (texts / name).read_bytes()
    cli("tag", model, texts, "-o", texts / name)
    assert (texts / name).read_bytes() == first and len(visible(texts)) == 4
    assert gathered(texts, GOLD) == ["gold.tsv"]
    assert gathered(texts, RAW_TEXT) == ["a.txt", "gold.tsv", "sub/b.txt"]
    correct(texts / name)
    assert gathered(texts, GOLD) == ["gold.tsv", name]
    assert gathered(texts, RAW_TEXT) == ["a.txt", "gold.tsv", "sub/b.txt"]


def test_labels_beside_their_text_count_once(texts):
    (texts / "sub" / "b.conllu").write_text(conllu("Dogs/_/NOUN bark at night ."))
    assert gathered(texts, GOLD) == ["sub/b.conllu"]
    assert gathered(texts, RAW_TEXT) == ["a.txt", "sub/b.txt"]


def test_a_converted_file_counts_unless_its_source_is_there(cli, texts):
    (texts / "gold.tsv").write_text("Cats\tNOUN\nsleep\tVERB\n")
    (texts / "more.tsv").write_text("Rain\tNOUN\nfell\tVERB\n")
    cli("convert", texts / "gold.tsv", "-o", texts / "copy.conllu")
    assert gathered(texts, GOLD) == ["gold.tsv", "more.tsv"]
    (texts / "gold.tsv").unlink()
    assert gathered(texts, GOLD) == ["copy.conllu", "more.tsv"]


def test_a_folder_of_guesses_is_text_but_no_annotation(cli, model, texts, tmp_path):
    cli("tag", model, texts, "-o", f"{tmp_path}/out/")
    assert gathered(tmp_path / "out", RAW_TEXT) == ["a.tsv", "sub/b.tsv"]
    with pytest.raises(SimtagError, match="unchanged output"):
        folders.gather(tmp_path / "out", GOLD)


@pytest.mark.parametrize(
    "content",
    [
        "The/DET dog/NOUN ran/VERB",
        "The_DT dog_NN ran_VBD",
        "The\tdet\ndog\tn\nran\tv\n",
        "The DET\ndog NOUN\nran VERB\n",
        "<s>\nThe\tDET\ndog\tN\nran\tV\n</s>\n",
        conllu("The/_/DET dog ran"),
    ],
)
def test_tagged_text_given_as_raw_gives_its_words(write, content):
    assert inputs.read_whole(write("a.txt", content), RAW_TEXT).words.tolist() == [
        "The",
        "dog",
        "ran",
    ]


def test_an_encoding_for_one_file(cli, model, texts):
    (texts / "a.txt").write_bytes("Café".encode("cp1252"))
    (texts / "sub" / "b.txt").write_bytes("Čaj".encode())
    setting = f"{texts / 'a.txt'}=cp1252"
    assert f"--encoding {setting}" in cli("tag", model, texts, fails=True).err
    out = cli("tag", model, texts, "--encoding", setting, "--to", "slash").out
    assert [token.split("/")[0] for token in out.split()] == ["Café", "Čaj"]
    assert "no such file" in cli("tag", model, texts, "--encoding", "z=cp1252", fails=True).err


@pytest.mark.parametrize("pack", [lzma.compress, bz2.compress, gzip.compress])
def test_every_stream_of_a_packed_file_counts(write, pack):
    first, second = pack(b"a\tX\n\n"), pack(b"b\tY\n\n" * 50)
    assert len(read(write("a.tsv", first + second + bytes(4)))) == 51
    for position in (0, 1, 5, 12, len(second) - 6):
        damaged = bytearray(second)
        damaged[position] ^= 0x55
        if not (pack is gzip.compress and position == 5):  # Its date.
            with pytest.raises(SimtagError, match="damaged"):
                read(write("a.tsv", first + damaged))


def test_one_output_for_each_input(cli, model, texts):
    (texts / "a.slash").write_text("Cats/X sleep/X")
    (texts / "A.text").write_text("Rain fell.")
    (texts / "empty.txt").write_text("")
    out = texts / "tagged"
    for _ in range(2):
        cli("tag", model, texts, "-o", f"{out}/", "--to", "conllu")
    made = {x.relative_to(out).as_posix(): x for x in out.rglob("[!.]*.*")}
    assert {name: x.read_text().partition("\n")[0][14:] for name, x in made.items()} == {
        "A.conllu": "A.text",
        "a.slash.conllu": "a.slash",
        "a.txt.conllu": "a.txt",
        "empty.conllu": "",
        "sub/b.conllu": "sub/b.txt",
    }
    assert "also an input" in cli("tag", model, texts / "a.slash", "-o", texts, fails=True).err


@pytest.mark.parametrize("to", ["conllu", "jsonl", "vertical", "slash"])
def test_small_files_together_are_tagged_as_alone(cli, model, texts, to):
    together = read_back(cli("tag", model, texts, "--to", to).out, texts.with_name(f"1.{to}"))
    alone = [cli("tag", model, texts / x, "--to", to).out for x in ("a.txt", "sub/b.txt")]
    assert together == " | ".join(read_back(x, texts.with_name(f"2.{to}")) for x in alone)
    if to == "jsonl":
        last = json.loads(texts.with_name("1.jsonl").read_text().splitlines()[-1])
        assert (last["doc"], last["paragraph"], last["start"]) == ("sub/b.txt", 1, 0)


def read_back(text, path):
    path.write_text(text)
    return flat(read(path))


def test_corrections_are_kept_beside_a_new_output(cli, model, tmp_path, caplog):
    out = tmp_path / "out.tsv"
    cli("tag", model, STORY, "-o", out)
    fresh, corrected = out.read_text(), []
    for tag in ("ADJ", "ADV"):
        corrected.append(correct(out, new=tag))
        cli("tag", model, STORY, "-o", out)
    assert [(tmp_path / f"out.backup-{n}.tsv").read_text() for n in (1, 2)] == corrected
    assert out.read_text() == fresh and "out.backup-2.tsv" in caplog.text
    correct(out)
    cli("tag", model, STORY, "-o", out, "--force")
    assert len(visible(tmp_path)) == 3
    for options in (["--confidence"], [], ["--mark-unknown"]):  # Mere guesses do not pile up.
        cli("tag", model, STORY, "-o", out, *options)
    assert len(visible(tmp_path)) == 4


def test_no_kind_replaces_another(model, thesaurus, tagger, write, tmp_path):
    thesaurus.save(tmp_path / "t")
    tagger.export_lexicon(tmp_path / "l")
    contents = {
        "model": model.read_bytes(),
        "thesaurus": (tmp_path / "t").read_bytes(),
        "lexicon": (tmp_path / "l").read_bytes(),
        "export": b"dog\tcat\t0.3120\ndog\tgoat\t0.2000\n",
        "plot": b"\x89PNG\r\n",
        "tsv": b"word\ttag\nThe\tDET\ndog\tNOUN\nran\tVERB\nby\tADP\n",
        "text": STORY.read_bytes(),
    }
    for old, content in contents.items():
        path = write("old", content)
        for new in contents.keys() - {"text", old}:
            with pytest.raises(SimtagError, match="would be lost"):
                check_output(path, new)
            check_output(path, new, force=True)
        if old != "text":
            check_output(path, old)
    with pytest.raises(SimtagError, match="would be lost"):
        tagger.save(write("corpus", TAGGED.read_bytes()))


def test_endings(cli, model, tagger, tmp_path):
    for name in ("x.pdf", "x.docx", "x.foo", "x.model"):
        assert "no ending" in cli("tag", model, STORY, "-o", tmp_path / name, fails=True).err
    for name in ("x.pdf", "x.conllu", "x.thesaurus"):
        with pytest.raises(SimtagError, match="no ending"):
            tagger.save(tmp_path / name)
    assert not list(tmp_path.iterdir())
    tagger.save(tmp_path / "x.bin")
    cli("tag", model, STORY, "-o", tmp_path / "x.foo", "--to", "slash")
    cli("tag", model, STORY, "-o", tmp_path / "X.TSV.GZ")
    assert gzip.decompress((tmp_path / "X.TSV.GZ").read_bytes()).startswith(b"Naomi\t")


def test_output_never_feeds_on_itself(cli, model, texts, monkeypatch):
    def redirected(name, *arguments, fails=False):
        with open(texts / name, "a") as stream, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stream)
            return cli("tag", model, *arguments, fails=fails)

    before = (texts / "a.txt").read_text()
    for source in (texts / "a.txt", texts):
        assert "also an input" in redirected("a.txt", source, fails=True).err
    assert (texts / "a.txt").read_text() == before
    expected = cli("tag", model, texts).out
    redirected("out.tsv", texts)
    assert (texts / "out.tsv").read_text() == expected == cli("tag", model, texts).out


@posix
def test_a_log_is_added_to(model, write):
    log = write("log", "earlier\n")
    with log.open("a") as stream:
        subprocess.run(
            [*PROGRAM, "tag", model, STORY, "-o", "/dev/stdout"], stdout=stream, check=True
        )
        with replacing(f"/dev/fd/{stream.fileno()}", "tsv") as again:
            again.write(b"later")
    assert log.read_text().startswith("earlier\nNaomi\t") and log.read_text().endswith("\nlater")


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_odd_names(cli, model, texts, tmp_path):
    (texts / os.fsdecode(b"caf\xe9.txt")).write_text("Rain fell.")
    for to in ("conllu", "jsonl", "vertical"):
        assert "caf\ufffd.txt" in cli("tag", model, texts, "--to", to).out
    cli("tag", model, texts, "-o", f"{tmp_path}/out/")
    assert (tmp_path / "out" / os.fsdecode(b"caf\xe9.tsv")).exists()
    (tmp_path / "loop").symlink_to("loop")
    for name in ("loop", "loop/", "loop/x.tsv"):
        assert "loop" in cli("tag", model, STORY, "-o", f"{tmp_path}/{name}", fails=True).err


def test_a_file_that_is_open_on_windows_costs_no_work(cli, model, write, monkeypatch):
    old, replace = write("out.tsv", "a\tX\n"), os.replace

    def refuse(source, target):
        if str(old) in (source, target):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr(files, "_WAITS", ())
    assert "out.new-1.tsv" in cli("tag", model, STORY, "-o", old, fails=True).err
    assert old.read_text() == "a\tX\n" and len(read(old.with_name("out.new-1.tsv"))) == 3

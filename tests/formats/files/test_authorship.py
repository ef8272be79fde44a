"""Guesses stay guesses however they travel, and a person's labels are never lost."""

import gzip
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import PROGRAM, STORY, TAGGED

from simtag import Tagger, convert
from simtag.formats.files import authorship
from simtag.formats.files.outputs import replacing

GOLD = "Cats\tNOUN\nsleep\tVERB\n"


def labels(folder):
    return Tagger.train(folder, method="frequent").info()["tagged words"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "gold.tsv").write_text(GOLD)
    return tmp_path / "texts"


def test_a_folder_on_another_computer(tagger, folder, tmp_path, monkeypatch):
    tagger.tag_files(STORY, folder / "out.conllu")
    monkeypatch.setattr(authorship, "cache_folder", lambda: str(tmp_path / "empty"))
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copyfile)
    out = copy / "out.conllu"
    out.write_bytes(out.read_bytes().replace(b"\n", b"\r\n"))  # As git does on Windows.
    assert labels(copy) == 2
    out.write_bytes(out.read_bytes().replace(b"NOUN", b"VERB", 1))
    assert labels(copy) > 2


def test_a_file_that_is_renamed_packed_or_piped(cli, model, folder, tmp_path):
    cli("tag", model, STORY, "-o", tmp_path / "out.conllu")
    (folder / "a.conllu.gz").write_bytes(gzip.compress((tmp_path / "out.conllu").read_bytes()))
    (folder / "b.tsv").write_text(cli("tag", model, STORY).out, "utf-16")  # As PowerShell does.
    cli("convert", tmp_path / "out.conllu", "-o", folder / "c.csv")
    assert labels(folder) == 2


@pytest.mark.parametrize("command", ["train", "eval", "check"])
def test_an_output_that_is_named_is_said_to_hold_guesses(cli, model, tmp_path, caplog, command):
    cli("tag", model, STORY, "-o", out := tmp_path / "out.conllu")
    arguments = {"train": [out, "-o", tmp_path / "m"], "eval": [model, out], "check": [out]}
    cli(command, *arguments[command])
    assert "holds only guesses" in caplog.text


def test_guesses_that_agree_with_a_person_leave_the_file_theirs(cli, tmp_path, folder):
    cli("train", folder, "-o", tmp_path / "m")
    assert cli("tag", tmp_path / "m", folder / "gold.tsv").out == GOLD
    assert labels(folder) == 2


def test_no_backup_of_labels_makes_way(cli, model, tmp_path):
    convert(TAGGED, out := tmp_path / "c.conllu")
    gold = out.read_bytes()
    for options in ([], ["--confidence"], ["--mark-unknown"]):
        cli("tag", model, STORY, "-o", out, *options)
    assert (tmp_path / "c.backup-1.conllu").read_bytes() == gold


def test_runs_at_once_lose_nothing(tmp_path):
    def write(number):
        with replacing(tmp_path / "out.tsv", "tsv") as stream:
            stream.write(f"word{number}\tNOUN\n".encode())

    write(0)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(1, 60)))
    kept = {path.read_text() for path in tmp_path.glob("out*.tsv")}
    assert kept == {f"word{number}\tNOUN\n" for number in range(60)}


def test_a_corpus_that_only_begins_as_another_is_read(folder, tmp_path):
    (tmp_path / "more.tsv").write_text(f"{GOLD}\nRain\tNOUN\n")
    convert(tmp_path / "more.tsv", folder / "merged.conllu")
    assert labels(folder) == 5


@pytest.mark.skipif(sys.platform == "win32", reason="there, only its age shows it")
def test_a_killed_runs_draft_is_removed(model, tmp_path):
    with subprocess.Popen(
        [*PROGRAM, "tag", model, "-o", tmp_path / "a.tsv"], stdin=subprocess.PIPE
    ) as run:
        while not list(tmp_path.glob(".*.tmp")) and run.poll() is None:
            run.stdin.write(b"The goats ran.\n" * 1000)
            run.stdin.flush()
        run.kill()
    assert list(tmp_path.glob(".*.tmp"))
    convert(TAGGED, tmp_path / "b.tsv")
    assert sorted(os.listdir(tmp_path)) == [authorship.NOTES, "b.tsv"]

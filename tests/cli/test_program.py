"""What only a real process shows."""

import os
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from conftest import PROGRAM, RAW, ROOT

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def test_help_imports_neither_numba_nor_scipy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--help"], capture_output=True, text=True
    )
    assert "thesaurus" in result.stdout and not re.search(r"\| +(numba|scipy)\b", result.stderr)


def test_a_pipe_is_answered_line_by_line_and_ctrl_c_is_quiet(model):
    # A background job inherits an ignored Ctrl-C, and would hand that on.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*PROGRAM, "tag", model, "--to", "slash"], **PIPES, preexec_fn=listen
    ) as process:
        for word in (b"river", b"village"):
            process.stdin.write(b"The " + word + b"\n")
            process.stdin.flush()
            assert process.stdout.readline() == b"The/DET " + word + b"/NOUN\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130 and b"Traceback" not in process.stderr.read()


def test_a_closed_pipe_is_quiet(model, write):
    with subprocess.Popen(
        [*PROGRAM, "tag", model, write("a.txt", RAW.read_text() * 60)], **PIPES
    ) as process:
        assert process.stdout.readline() == b"The\tDET\n"
        process.stdout.close()
        process.wait(60)
        assert not re.search(b"Traceback|Error|Exception", process.stderr.read())


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
def test_a_full_disk_is_named(model):
    with open("/dev/full", "wb") as full:
        result = subprocess.run(
            [*PROGRAM, "tag", model, RAW], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert result.returncode == 1 and result.stderr.endswith(
        "No space left on device; free some space\n"
    )


def test_one_thread_gives_the_same_tags(model, write):
    path = write("a.txt", RAW.read_text() * 60)
    outputs = [
        subprocess.check_output([*PROGRAM, "tag", model, path, "--threads", n]) for n in "13"
    ]
    assert outputs[0] == outputs[1] and outputs[0].count(b"\n") > 500_000


def test_a_million_word_sentence_is_tagged_whole(tagger, write, tmp_path):
    assert (
        tagger.tag_files(write("a.txt", "the old man saw a " * 200_000), tmp_path / "out.tsv")
        == 10**6
    )
    assert (tmp_path / "out.tsv").read_text().count("\n\n") == 1


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_documented_commands_run(page, tmp_path):
    """Every sh and python block, except those that install."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    blocks = [
        (kind, code)
        for kind, code in blocks
        if not re.search(r"^(pip|make) |tool install", code, re.MULTILINE)
    ]
    assert blocks
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    for kind, shell in (("sh", ["bash", "-ec"]), ("python", [sys.executable, "-c"])):
        script = "".join(code for language, code in blocks if language == kind)
        result = subprocess.run(
            [*shell, script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_in_the_midst_of_work_leaves_nothing_behind(model, tmp_path, name):
    number, command = getattr(signal, name), [*PROGRAM, "tag", model, "-o", tmp_path / "out.tsv"]
    listen = partial(signal.signal, number, signal.SIG_DFL)
    with subprocess.Popen(command, **PIPES, preexec_fn=listen) as process:
        process.stdin.write(RAW.read_bytes() * 200)
        process.stdin.flush()
        assert any(tmp_path.iterdir())
        process.send_signal(number)
        assert process.wait(60) == 128 + number and process.stderr.read() == b""
    assert not any(tmp_path.iterdir())


def test_closed_standard_output_matters_only_if_it_is_needed(model, tmp_path):
    def run(*more):
        command = [*PROGRAM, "tag", model, RAW, *more]
        return subprocess.run(command, stderr=subprocess.PIPE, preexec_fn=partial(os.close, 1))

    assert run("-o", tmp_path / "out.tsv").returncode == 0
    result = run()
    assert result.returncode == 1 and re.fullmatch(b"simtag: standard output: .*\n", result.stderr)


@pytest.mark.parametrize("option", ["--threads", "--alternatives"])
def test_a_huge_number_is_a_wrong_option(cli, model, option):
    assert cli("tag", model, RAW, option, "9" * 20, fails=True).status == 2


@pytest.mark.parametrize("command", ["train", "curve"])
def test_help_has_an_example_and_the_everyday_options_first(cli, command):
    text = cli(command, "--help").out
    places = [
        text.index(x) for x in (f"simtag {command} tagged", "--raw TEXT", "--tier", "--unstacked")
    ]
    assert places == sorted(places) and "{readable}" not in text

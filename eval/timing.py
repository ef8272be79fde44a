"""Timing functions and whole processes."""

import compileall
import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

from eval.protocol import ROOT

REPEATS = 5
PATIENCE = 6  # Seconds after which a job is not repeated again.
# A small parent, because a child's peak memory is never reported below its parent's size.
_WATCH = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(bool(status))
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None


def repeated(once: Callable[[], Timing], patience: float = PATIENCE) -> Timing:
    """The median time and the highest memory."""
    runs = [once()]
    while len(runs) < REPEATS and sum(run.seconds for run in runs) < patience:
        runs.append(once())
    return Timing(
        median(run.seconds for run in runs), max(run.megabytes or 0 for run in runs) or None
    )


def stopwatch(work: Callable[[], object]) -> Timing:
    start = time.perf_counter()
    result = work()  # Freed only after the clock has stopped.
    seconds = time.perf_counter() - start
    del result
    return Timing(seconds)


def call(work: Callable[[], object]) -> Timing:
    return repeated(lambda: stopwatch(work))


@cache
def _as_installed() -> None:
    """An installed package has its bytecode, even where Python is told to write none."""
    for package in ("simtag", "thesaurus"):
        compileall.compile_dir(ROOT / package, quiet=1)


def python_once(*arguments: object) -> Timing:
    """An earlier output is removed first, so that it is not compared and kept."""
    _as_installed()
    if "-o" in arguments and Path(str(output := arguments[arguments.index("-o") + 1])).is_file():
        Path(str(output)).unlink()
    output = subprocess.check_output(
        [sys.executable, "-c", _WATCH, sys.executable, *map(str, arguments)]
    )
    return Timing(*map(float, output.split()))


def command(*arguments: object) -> Timing:
    return repeated(lambda: python_once("-m", "simtag", *arguments))


def shown(timing: Timing) -> list[str]:
    return [f"{timing.seconds:.3g} s", f"{timing.megabytes:,.0f} MB" if timing.megabytes else ""]

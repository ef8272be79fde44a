"""The command line. Commands import the library when they run, so that --help is quick."""

import _thread
import errno
import gc
import logging
import os
import signal
import sys
import threading
from contextlib import suppress

import click

from logdice import parallel
from simtag import __version__
from simtag.cli import (
    annotating,
    describing,
    explaining,
    measuring,
    suggesting,
    tagging,
    thesauri,
    training,
)
from simtag.cli.commands import group
from simtag.system import progress
from simtag.system.errors import SimtagError, naming_flags, printable

app = group(
    "simtag",
    "Learn parts of speech and glosses from a few annotated words, and fill in the rest.",
    training.train,
    *tagging.COMMANDS,
    *(measuring.eval, measuring.curve, measuring.compare),
    *(explaining.explain, describing.info),
    *(suggesting.suggest, suggesting.check, annotating.annotate),
    group("thesaurus", "Build and look into a thesaurus of similar words.", *thesauri.COMMANDS),
)
click.version_option(__version__, message="%(prog)s %(version)s", help="Show the version.")(app)

_signals: list[int] = []  # Those that have asked the program to stop.


def _fail(message: str) -> int:
    if not _signals:
        print(f"simtag: {printable(message)}", file=sys.stderr)
    return 1


def main(arguments: list[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        try:
            with naming_flags():
                app(arguments, prog_name="simtag", standalone_mode=False)
        finally:
            sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except SystemExit as stop:  # That is how click reports a closed pipe.
        return stop.code if isinstance(stop.code, int) else 0
    except SimtagError as error:
        return _fail(str(error))
    except KeyboardInterrupt, click.Abort:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return 141
    except MemoryError:
        return _fail("out of memory; use less text, or a higher --min-count")
    except OSError as error:
        if error.errno == errno.EINVAL and sys.platform == "win32" and not error.filename:
            return 141  # That is how Windows reports a closed pipe.
        remedy = (
            "free some space"
            if error.errno == errno.ENOSPC
            else "check the place and its permissions"
        )
        return _fail(f"{error.filename or 'standard output'}: {error.strerror or error}; {remedy}")
    return 0


def _open_closed_streams() -> None:
    """Else the next file to be opened would take a closed stream's number, and get its output."""
    for name, mode, access in (
        ("stdin", "r", os.O_RDONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
    for stream in (sys.stdout, sys.stderr):  # On Windows a pipe or file would get cp1252.
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]


def _stop(number: int, frame: object) -> None:
    """Unwinding removes half-written files."""
    _signals.append(number)
    raise KeyboardInterrupt


def _unraisable(problem: sys.UnraisableHookArgs) -> None:
    """A signal that lands in a callback of the compiler is swallowed there, so send it again."""
    if _signals:
        threading.Timer(0.02, _thread.interrupt_main, [_signals[0]]).start()
    else:
        sys.__unraisablehook__(problem)


def run() -> None:
    """The program: set up the process, run `main`, and leave."""
    # simtag has threads of its own, which those of the linear algebra library would only hinder.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    parallel.blas_is_single = True
    sys.setswitchinterval(0.0002)  # A thread back from a compiled loop should not wait long.
    gc.set_threshold(1_000_000)  # Importing numba makes many objects and little garbage.
    _open_closed_streams()
    logging.basicConfig(format="%(message)s")
    for name in ("simtag", "logdice"):
        logging.getLogger(name).setLevel(logging.INFO)
    progress.visible = sys.stderr.isatty()
    sys.unraisablehook = _unraisable
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # As nohup leaves SIGHUP.
            signal.signal(number, _stop)
    try:
        status = main()
    except BaseException:
        if not _signals:
            raise
        status = 1  # Inside a compiled loop or an import, the signal became another exception.
    with suppress(OSError):
        sys.stderr.flush()
    # A reader may still be waiting on a pipe, and unloading numba takes long.
    os._exit(128 + _signals[0] if status and _signals else status)

"""Telling a file that is just as simtag wrote it from one that a person has saved since.

Most formats have no room for a mark, and a mark would outlive the corrections. So the stamp is
the fraction of a second in the file's modification time, which any saving changes.
"""

import os
import time
import zlib
from contextlib import suppress

# What a stamped file holds: a model's guesses, other files' contents, or a result of this kind.
GUESSES, COPY = "guesses", "copy"
_STAMPS = (GUESSES, COPY, "plot", "export", "lexicon", "report")
_TICK, _SECOND = 100, 10**9  # In nanoseconds. Windows keeps no finer times.
_FRACTIONS = _SECOND // _TICK - len(_STAMPS)


def _first_tick(size: int) -> int:
    """Never 0, which is all that coarse file systems and archives keep."""
    return 1 + zlib.crc32(b"simtag %d" % size) % _FRACTIONS


def stamp(file: str | int, what: str) -> None:
    """Moves the time of a path or a descriptor back by less than a second."""
    with suppress(OSError, TypeError, NotImplementedError):  # Windows cannot, by descriptor.
        fraction = (_first_tick(os.stat(file).st_size) + _STAMPS.index(what)) * _TICK
        now = time.time_ns()
        os.utime(file, ns=(now, now - (now - fraction) % _SECOND))


def stamp_of(path: str) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    number = status.st_mtime_ns % _SECOND // _TICK - _first_tick(status.st_size)
    return _STAMPS[number] if 0 <= number < len(_STAMPS) else None

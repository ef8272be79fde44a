"""Telling a file that is just as simtag wrote it from a person's work, by its content.

Most formats have no room for a mark, and a mark would outlive the corrections. So each output's
fingerprint is noted twice: in a hidden file beside it, which travels with the folder, and in the
user's cache, which also serves for output that was moved, packed or piped.
"""

import codecs
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_dir
from xxhash import xxh3_128

from simtag.system.errors import SimtagError, log
from simtag.system.files import BLOCK_BYTES, Source, byte_order_mark, open_bytes
from simtag.system.paths import PathLike
from simtag.system.replacing import followed

# What a corpus holds. Other outputs have their type here: plot, export, lexicon or report.
GUESSES = "guesses"  # On running text, and so nothing of a person's.
GUESSES_IN_COPY = "guesses in a copy"  # Which may hold a person's other values.
GUESSES_AND_LABELS = "guesses and labels"  # From --keep.
CONVERTED = "converted"
MARKED_GUESSES = "marked guesses"  # From the page, in CoNLL-U, whose reader passes over them.
GUESSED = GUESSES, GUESSES_IN_COPY, GUESSES_AND_LABELS

NOTES = ".simtag-outputs"
_OPENING_BYTES = 1000  # Their own fingerprint spares reading all of a file that is no output.
_CACHE_FILE_BYTES = 1 << 18  # There are 256 of them. The older half of a full one is dropped.


class Output(NamedTuple):
    holds: str
    columns: Sequence[str] = ()  # Those that simtag filled, and so may fill again.


class Fingerprint:
    """Of content, whatever git or Windows have done to its line ends and its encoding."""

    def __init__(self, chunks: Iterable[bytes] = ()) -> None:
        self._hash, self._opening, self._started = xxh3_128(), b"", False
        self._decoder: codecs.IncrementalDecoder | None = None
        for chunk in chunks:
            self.update(chunk)

    def update(self, chunk: Any) -> None:
        data = chunk if isinstance(chunk, bytes) else bytes(memoryview(chunk))
        if not self._started and data:
            mark, encoding = byte_order_mark(data)
            if encoding not in (None, "utf-8"):
                self._decoder = codecs.getincrementaldecoder(str(encoding))("replace")
            data, self._started = data[len(mark) :], True
        if self._decoder:
            data = self._decoder.decode(data).encode()
        data = data.replace(b"\r", b"") if b"\r" in data else data
        self._opening += data[: _OPENING_BYTES - len(self._opening)]
        self._hash.update(data)

    @property
    def opening(self) -> str:
        return xxh3_128(self._opening).hexdigest()[:12]

    @property
    def whole(self) -> str:
        return self._hash.hexdigest()


@cache
def cache_folder() -> str:
    return user_cache_dir("simtag", False)


def _places(path: PathLike | None, opening: str) -> list[str]:
    cached = os.path.join(cache_folder(), f"outputs-{opening[:2]}")
    if path is None:
        return [cached]
    return [cached, os.path.join(os.path.dirname(followed(path)), NOTES)]


@lru_cache(maxsize=300)
def _lines_by_opening(place: str, *version: int) -> dict[bytes, list[bytes]]:
    found: dict[bytes, list[bytes]] = {}
    for line in Path(place).read_bytes().splitlines():
        found.setdefault(line[2:14], []).append(line)
    return found


def _noted(path: PathLike | None, opening: str) -> dict[str, Output]:
    """By whole fingerprint. A line that is damaged is passed over."""
    found, lines = {}, []
    for place in _places(path, opening):
        with suppress(OSError):
            status = os.stat(place)
            version = status.st_ino, status.st_size, status.st_mtime_ns
            lines += _lines_by_opening(place, *version).get(opening.encode(), [])
    for line in lines:
        with suppress(ValueError, TypeError):
            _, whole, holds, columns = json.loads(line)
            found[whole] = Output(str(holds), tuple(map(str, columns)))
    return found


def note(fingerprint: Fingerprint, path: PathLike | None, output: Output) -> None:
    """`path` is None for a pipe. A place that cannot be written is done without."""
    line = json.dumps([fingerprint.opening, fingerprint.whole, *output]).encode() + b"\n"
    cached, *beside = _places(path, fingerprint.opening)
    with suppress(OSError):
        if not os.path.exists(cached):
            os.makedirs(os.path.dirname(cached), exist_ok=True)
        elif os.path.getsize(cached) > _CACHE_FILE_BYTES:
            Path(cached).write_bytes(Path(cached).read_bytes()[-_CACHE_FILE_BYTES // 2 :])
    for place in (cached, *beside):
        with suppress(OSError), open(place, "ab", buffering=0) as notes:
            notes.write(line)


def fingerprint_of(path: PathLike, size: int | None = None) -> Fingerprint:
    """Of the file unpacked, or of its first bytes."""
    with open_bytes(os.fspath(path)) as stream:
        chunks = iter(partial(stream.read, BLOCK_BYTES), b"")
        return Fingerprint([stream.read(size)] if size else chunks)


def _opening_of(path: PathLike) -> str | None:
    with suppress(SimtagError):  # Whoever reads the file reports that.
        return fingerprint_of(path, 8 * _OPENING_BYTES).opening if os.path.isfile(path) else None
    return None


def output_in(path: PathLike) -> Output | None:
    """None unless the file is an output that nobody has changed."""
    if (opening := _opening_of(path)) and (noted := _noted(path, opening)):
        with suppress(SimtagError):
            return noted.get(fingerprint_of(path).whole)
    return None


def holds(path: PathLike) -> str | None:
    return output.holds if (output := output_in(path)) else None


def is_a_persons(fingerprint: Fingerprint, paths: Iterable[PathLike]) -> bool:
    """Whether one of these files has this very content, and is no model's work."""
    return any(
        _opening_of(path) == fingerprint.opening
        and fingerprint_of(path).whole == fingerprint.whole
        and holds(path) not in GUESSED
        for path in paths
    )


def own_columns(source: Source) -> Sequence[str]:
    return output.columns if (output := output_in(source.path)) else ()


def piped_fingerprint(source: Source) -> Fingerprint | None:
    """Whole once the pipe has been read. Its writer has made its note by then."""
    if os.path.isfile(source.path):
        return None
    fingerprint, chunks = Fingerprint(), source.raw

    def passing() -> Iterator[bytes]:
        for chunk in chunks:
            fingerprint.update(chunk)
            yield chunk

    source.raw = passing()
    return fingerprint


def held_by(fingerprint: Fingerprint) -> str | None:
    output = _noted(None, fingerprint.opening).get(fingerprint.whole)
    return output.holds if output else None


def warn_of_guesses(name: str, held: str | None) -> None:
    if held in GUESSED:
        share = "guesses beside any labels" if held == GUESSES_AND_LABELS else "only guesses"
        log.warning(
            "%s: this is simtag's own output, unchanged, so it holds %s. They are taken for "
            "labels all the same; correct them first.",
            name,
            share,
        )

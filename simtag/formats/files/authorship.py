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
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_dir
from xxhash import xxh3_128

from simtag.system.errors import SimtagError, log
from simtag.system.files import BLOCK_BYTES, Source, byte_order_mark, open_bytes
from simtag.system.paths import PathLike

# What a corpus holds. Other outputs have their type here: plot, export, lexicon or report.
GUESSES = "guesses"  # On running text, and so nothing of a person's.
GUESSES_IN_COPY = "guesses in a copy"  # Which may hold a person's other values.
GUESSES_AND_LABELS = "guesses and labels"  # From --keep.
CONVERTED = "converted"
GUESSED = GUESSES, GUESSES_IN_COPY, GUESSES_AND_LABELS

NOTES = ".simtag-outputs"
_OPENING_BYTES = 1000  # Their own fingerprint spares reading all of a file that is no output.
_CACHE_FILE_BYTES = 1 << 20  # There are 256 of them. The older half of a full one is dropped.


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
        data = np.frombuffer(chunk, np.uint8)
        if not self._started and len(data):
            mark, encoding = byte_order_mark(data[:3].tobytes())
            if encoding not in (None, "utf-8"):
                self._decoder = codecs.getincrementaldecoder(str(encoding))("replace")
            data, self._started = data[len(mark) :], True
        if self._decoder:
            data = np.frombuffer(self._decoder.decode(data.tobytes()).encode(), np.uint8)
        if (data == ord("\r")).any():
            data = np.frombuffer(data.tobytes().replace(b"\r", b""), np.uint8)
        self._opening += data[: _OPENING_BYTES - len(self._opening)].tobytes()
        self._hash.update(data.data)

    @property
    def opening(self) -> str:
        return xxh3_128(self._opening).hexdigest()[:12]

    @property
    def whole(self) -> str:
        return self._hash.hexdigest()


def cache_folder() -> Path:
    return Path(user_cache_dir("simtag", False))


def _places(path: PathLike | None, opening: str) -> list[str]:
    beside = [os.path.join(os.path.dirname(os.path.realpath(path)), NOTES)] if path else []
    return [os.path.join(user_cache_dir("simtag", False), f"outputs-{opening[:2]}"), *beside]


@lru_cache(maxsize=300)
def _read_notes(place: str, size: int, modified: int) -> dict[str, dict[str, Output]]:
    """By opening, and then by whole fingerprint. A line that is damaged is passed over."""
    notes: dict[str, dict[str, Output]] = {}
    for line in Path(place).read_bytes().splitlines():
        with suppress(ValueError, TypeError):
            opening, whole, holds, columns = json.loads(line)
            notes.setdefault(opening, {})[whole] = Output(str(holds), tuple(map(str, columns)))
    return notes


def _noted(path: PathLike | None, opening: str) -> dict[str, Output]:
    found: dict[str, Output] = {}
    for place in _places(path, opening):
        with suppress(OSError):
            status = os.stat(place)
            found |= _read_notes(place, status.st_size, status.st_mtime_ns).get(opening, {})
    return found


def note(fingerprint: Fingerprint, path: PathLike | None, output: Output) -> None:
    """`path` is None for a pipe. A place that cannot be written is done without."""
    line = json.dumps([fingerprint.opening, fingerprint.whole, *output]).encode() + b"\n"
    cached, *beside = _places(path, fingerprint.opening)
    with suppress(OSError):
        os.makedirs(os.path.dirname(cached), exist_ok=True)
        if os.path.getsize(cached) > _CACHE_FILE_BYTES:
            Path(cached).write_bytes(Path(cached).read_bytes()[-_CACHE_FILE_BYTES // 2 :])
    for place in (cached, *beside):
        with suppress(OSError), open(place, "ab", buffering=0) as notes:
            notes.write(line)


def _fingerprint_of(path: PathLike, size: int | None = None) -> Fingerprint:
    """Of the file unpacked, or of its first bytes."""
    with open_bytes(os.fspath(path)) as stream:
        chunks = iter(partial(stream.read, BLOCK_BYTES), b"")
        return Fingerprint([stream.read(size)] if size else chunks)


def _opening_of(path: PathLike) -> str | None:
    with suppress(SimtagError):  # Whoever reads the file reports that.
        return _fingerprint_of(path, 8 * _OPENING_BYTES).opening if os.path.isfile(path) else None
    return None


def output_in(path: PathLike) -> Output | None:
    """None unless the file is an output that nobody has changed."""
    if (opening := _opening_of(path)) and (noted := _noted(path, opening)):
        with suppress(SimtagError):
            return noted.get(_fingerprint_of(path).whole)
    return None


def holds(path: PathLike) -> str | None:
    return output.holds if (output := output_in(path)) else None


def is_a_persons(fingerprint: Fingerprint, paths: Iterable[PathLike]) -> bool:
    """Whether one of these files has this very content, and is no model's work."""
    return any(
        _opening_of(path) == fingerprint.opening
        and _fingerprint_of(path).whole == fingerprint.whole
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

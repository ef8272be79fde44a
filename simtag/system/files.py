"""Opening input."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import webencodings
from xopen import xopen

from simtag.system import limits
from simtag.system.errors import SimtagError, error_at
from simtag.system.paths import PathLike

BLOCK_BYTES = 1 << 20
_HEAD_BYTES = 1 << 16
_NOT_TEXT = {
    b"%PDF-": "a PDF file; save its text as a .txt file",
    b"PK\x03\x04": "a Word, Excel or zip file; save it as .txt or .csv, or unpack it",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file; save it as .txt or .csv",
    b"{\\rtf": "a rich-text file; save it as plain text",
}


def expand(paths: PathLike | Iterable[PathLike]) -> list[str]:
    """The files named, with each folder replaced by the files in it that are not hidden."""
    files = []
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        path = os.fspath(given)
        if path == "-" or not os.path.isdir(path):
            if path != "-" and not os.path.exists(path):
                raise SimtagError(f"{path}: no such file or folder; check the name")
            files.append(path)
            continue
        inside = [
            str(file)
            for file in sorted(Path(path).rglob("*"))
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        ]
        if not inside:
            raise SimtagError(f"{path}: the folder holds no files; check the name")
        files += inside
    return files


@contextmanager
def open_bytes(path: str) -> Iterator[IO[bytes]]:
    """A file or `-`, unpacked if it is compressed."""
    try:
        with xopen(sys.stdin.buffer if path == "-" else path, "rb", threads=0) as stream:
            yield stream
    except (SimtagError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has exceptions of its own.
        if isinstance(error, OSError) and error.strerror:
            raise SimtagError(f"{path}: cannot be read ({error.strerror})") from error
        raise SimtagError(f"{path}: cut off or damaged ({error}); get a new copy") from error


class Block(NamedTuple):
    data: bytes
    line: int


def begins_archive(start: bytes) -> bool:
    """Whether these are the first bytes of a model or a thesaurus."""
    return start.startswith(b"PK") and b"manifest.json" in start[:50]


class Source:
    """One input, read once: as UTF-8 `blocks`, or as its `raw` bytes.

    `start` and `head` are its beginning as bytes and as text, for telling the format.
    A `live` pipe is read as far as it goes, since its writer may be waiting for our answer.
    """

    def __init__(self, path: str, encoding: str = "utf-8", live: bool = False) -> None:
        self.path, self._live = path, live
        self.name = "standard input" if path == "-" else path
        try:
            "".encode(encoding)  # Also refuses codecs that are not for text.
            self._encoding = webencodings.Encoding(encoding, codecs.lookup(encoding))
        except LookupError:
            raise SimtagError(f"unknown encoding {encoding!r}; try one such as cp1252") from None
        self.line = 1
        chunks = self._bytes()
        first = next(chunks, b"")
        self.start, self._goes_on = first[:_HEAD_BYTES], live or len(first) > _HEAD_BYTES
        self.raw: Iterator[bytes] = chain([first], chunks)
        if begins_archive(self.start):
            raise SimtagError(
                f"{self.name}: this is a model or thesaurus, where text is expected; "
                "check the order of the arguments"
            )

    @cached_property
    def head(self) -> str:
        try:
            text = webencodings.decode(self.start, self._encoding, "replace")[0]
        except UnicodeError:
            raise self._not_text(0) from None
        text = text if "\n" in text else text.replace("\r", "\n")
        return text[: text.rindex("\n") + 1] if self._goes_on and "\n" in text else text

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank, stripped."""
        return [line.strip() for line in self.head.split("\n", 200)[:200] if line.strip()]

    def _bytes(self) -> Iterator[bytes]:
        with open_bytes(self.path) as stream:
            piped = self._live and isinstance(stream, io.BufferedReader) and not stream.seekable()
            read = stream.read1 if piped else stream.read  # type: ignore[attr-defined]
            while chunk := read(BLOCK_BYTES):
                yield chunk

    def refuse_other_kinds(self) -> None:
        """Stop if the first bytes show a kind of file that is no text."""
        for signature, kind in _NOT_TEXT.items():
            if self.start.startswith(signature):
                raise SimtagError(f"{self.name}: this is {kind}")

    def _decoded(self) -> Iterator[bytes]:
        self.refuse_other_kinds()
        old_mac = None  # Whether lines end in a bare carriage return.
        try:
            for text in webencodings.iter_decode(self.raw, self._encoding, "strict")[0]:
                if "\0" in text:
                    raise self._not_text(text[: text.index("\0")].count("\n"))
                if old_mac is None:
                    old_mac = "\n" not in text and "\r" in text.rstrip()
                chunk = (text.replace("\r", "\n") if old_mac else text).encode()
                self.line += _count_lines(chunk)
                yield chunk
        except UnicodeDecodeError as error:
            raise self._not_text(error.object[: error.start].count(b"\n")) from None
        except UnicodeError:
            raise self._not_text(0) from None

    def _not_text(self, lines_in: int) -> SimtagError:
        return error_at(
            self.name,
            self.line + lines_in,
            f"this is binary data, or text that is not {self._encoding.name}; "
            "if it is text, name its encoding, as in --encoding cp1252",
        )

    def blocks(self, cut: Callable[[bytes], int]) -> Iterator[Block]:
        """The text in pieces. `cut` gives the length of the part that can stand alone, or 0."""
        held: list[bytes] = []
        size, line, retry_at = 0, 1, 0
        for chunk in self._decoded():
            held.append(chunk)
            size += len(chunk)
            if size < retry_at:
                continue
            data = b"".join(held)
            end = cut(data)
            held, size = [data[end:]], size - end
            if size > limits.LINE_BYTES:
                raise error_at(self.name, line, "over 200 MB without a break; check --from")
            # Waiting for a long remainder to grow by a share of itself keeps the work linear.
            retry_at = size * 5 // 4 if size > BLOCK_BYTES else 0
            if end:
                yield Block(data[:end], line)
                line = self.line - held[0].count(b"\n")
        if size:
            yield Block(b"".join(held), line)


def _count_lines(chunk: bytes) -> int:
    """Several times as fast as bytes.count."""

    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == 10))

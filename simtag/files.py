"""Opening input, and writing output so that a failure leaves the old file intact."""

import codecs
import errno
import io
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

import numpy as np
import webencodings
from xopen import xopen

from simtag import limits
from simtag.errors import SimtagError, error_at

PathLike: TypeAlias = str | os.PathLike[str]

BLOCK_BYTES = 1 << 20
_HEAD_BYTES = 1 << 16
COMPRESSED = (".gz", ".xz", ".bz2", ".zst")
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


def extension(path: PathLike) -> str:
    """The ending of a file's name, looking past that of its compression."""
    name = Path(os.fspath(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix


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


class Source:
    """One input, read once as UTF-8. `head` is its beginning, for telling the format.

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
        chunks = self._decoded()
        first = next(chunks, b"")
        start = first[:_HEAD_BYTES]
        cut_off = (live or len(first) > _HEAD_BYTES) and b"\n" in start
        self.head = (start[: start.rindex(b"\n") + 1] if cut_off else start).decode(errors="ignore")
        self._chunks: Iterator[bytes] = chain([first], chunks)

    def _bytes(self) -> Iterator[bytes]:
        with open_bytes(self.path) as stream:
            piped = self._live and isinstance(stream, io.BufferedReader) and not stream.seekable()
            read = stream.read1 if piped else stream.read  # type: ignore[attr-defined]
            chunk = read(BLOCK_BYTES)
            if b"manifest.json" in chunk[:50] and chunk.startswith(b"PK"):
                raise SimtagError(
                    f"{self.name}: this is a model or thesaurus, where text is expected; "
                    "check the order of the arguments"
                )
            for signature, kind in _NOT_TEXT.items():
                if chunk.startswith(signature):
                    raise SimtagError(f"{self.name}: this is {kind}")
            while chunk:
                yield chunk
                chunk = read(BLOCK_BYTES)

    def _decoded(self) -> Iterator[bytes]:
        old_mac = None  # Whether lines end in a bare carriage return.
        try:
            for text in webencodings.iter_decode(self._bytes(), self._encoding, "strict")[0]:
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
        for chunk in self._chunks:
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


def refuse_overwrite(output: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    """Stop before any work if the output is one of the inputs, or cannot be made."""
    if output is None or output == "-":
        return
    if not Path(output).resolve().parent.is_dir() or os.path.isdir(output):
        raise SimtagError(f"{output}: cannot be written; name a file in a folder that exists")
    if not os.path.isfile(output):
        return
    for path in expand(path for path in inputs if path is not None):
        status = os.stat(path) if path != "-" else None
        with suppress(OSError):
            if os.path.samestat(status or os.fstat(sys.stdin.fileno()), os.stat(output)):
                raise SimtagError(f"{output}: this is also an input; choose another output name")


@contextmanager
def write_atomically(path: PathLike | None) -> Iterator[IO[bytes]]:
    """A stream that replaces the file only when all is on disk. None or `-` is standard output."""
    if path is None or path == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A device or a pipe.
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".{secrets.token_hex(4)}.{target.name[-100:]}")
        try:
            with open(draft, "xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                if target.suffix in COMPRESSED:
                    with xopen(draft, "wb", threads=0) as packed:
                        yield packed
                else:
                    yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "free some space" if error.errno == errno.ENOSPC else "choose another place"
        raise SimtagError(f"{path}: cannot be written ({error.strerror}); {remedy}") from error

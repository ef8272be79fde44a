"""Opening input."""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache, cached_property
from itertools import chain
from typing import IO, NamedTuple, cast

import numpy as np
import webencodings

from simtag.system import limits
from simtag.system.errors import Option, SimtagError
from simtag.system.packing import unpacked
from simtag.system.paths import Paths, shown
from simtag.system.walking import files_in

BLOCK_BYTES = 1 << 20
_HEAD_BYTES = 1 << 16
_NOT_TEXT = {
    b"%PDF-": "a PDF file; save its text as a .txt file",
    b"PK\x03\x04": "a Word, Excel or zip file; save it as .txt or .csv, or unpack it",
    b"\xd0\xcf\x11\xe0": "a Word or Excel file; save it as .txt or .csv",
    b"{\\rtf": "a rich-text file; save it as plain text",
}
_FOR_ELAN = {
    r"(?:<\?xml.*?>|<!--.*?-->|\s)*+<(?:basic|segmented)-transcription": "an EXMARaLDA file",
    r'File type = "ooTextFile[^"]*"\s+(?:Object class = )?"TextGrid': "a Praat TextGrid",
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def expand(paths: Paths) -> list[str]:
    """The files named, and all that are in the folders named."""
    return list(files_in(paths))


@contextmanager
def open_bytes(path: str) -> Iterator[IO[bytes]]:
    """A file or `-`, unpacked if it is compressed."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as stream:
            yield unpacked(cast(io.BufferedReader, stream))
    except SimtagError, MemoryError:
        raise
    except Exception as error:  # Each decompressor has exceptions of its own.
        if isinstance(error, OSError) and error.strerror:
            raise SimtagError(f"cannot be read ({error.strerror})", file=path) from error
        raise SimtagError(f"cut off or damaged ({error}); get a new copy", file=path) from error


def _chunks(path: str, live: bool) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        piped = live and isinstance(stream, io.BufferedReader) and not stream.seekable()
        read = stream.read1 if piped else stream.read  # type: ignore[attr-defined]
        while chunk := read(BLOCK_BYTES):
            yield chunk


@cache
def encoding_named(name: str) -> webencodings.Encoding:
    try:
        "".encode(name)  # Also refuses codecs that are not for text.
        return webencodings.Encoding(name, codecs.lookup(name))
    except LookupError, ValueError:
        raise SimtagError(f"unknown encoding {name!r}; try one such as cp1252") from None


class Block(NamedTuple):
    data: bytes
    line: int

    def without_marks(self) -> bytes:
        """Files that were joined leave their byte-order marks at the starts of lines."""
        if codecs.BOM_UTF8[:1] not in self.data:  # Far quicker than looking for all of it.
            return self.data
        return self.data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")


def byte_order_mark(start: bytes) -> tuple[bytes, str | None]:
    """The one that these bytes begin with, and the encoding that it names."""
    return next((x for x in _BYTE_ORDER_MARKS.items() if start.startswith(x[0])), (b"", None))


def joined(name: str, chunks: Iterable[bytes], limit: int) -> bytes:
    """For what cannot be streamed. A packed file may be far larger than it looks."""
    held, size = [], 0
    for chunk in chunks:
        held.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise SimtagError(
                f"larger than the limit of {limit // 10**6:,} MB; split it", file=name
            )
    return b"".join(held)


def begins_archive(start: bytes) -> bool:
    """Whether these are the first bytes of a model or a thesaurus."""
    return start.startswith(b"PK") and b"manifest.json" in start[:50]


class Source:
    """One input, read once: as UTF-8 `blocks`, or as its `raw` bytes.

    `start` and `head` are its beginning as bytes and as text, for telling the format.
    A `live` pipe is read as far as it goes, since its writer may be waiting for our answer.
    """

    def __init__(self, path: str, encoding: str | None = None, live: bool = False) -> None:
        self.path, self._named = path, encoding is not None
        self.name = "standard input" if path == "-" else shown(path)
        self.encoding = encoding_named(encoding or "utf-8")
        self.line = 1
        chunks = _chunks(path, live)
        first = next(chunks, b"")
        self.start, self.goes_on = first[:_HEAD_BYTES], live or len(first) > _HEAD_BYTES
        # A small file is closed at once.
        self.raw: Iterator[bytes] = chain([first], chunks if self.goes_on else list(chunks))
        if begins_archive(self.start):
            raise SimtagError(
                "this is a model or thesaurus, where text is expected; check the order of the "
                "arguments",
                file=self.name,
            )

    @cached_property
    def head(self) -> str:
        try:
            text = webencodings.decode(self.start, self.encoding, "replace")[0]
        except UnicodeError:
            raise self._not_text(0) from None
        text = text if "\n" in text else text.replace("\r", "\n")
        return text[: text.rindex("\n") + 1] if self.goes_on and "\n" in text else text

    @cached_property
    def lines(self) -> list[str]:
        """The first lines that are not blank, stripped."""
        return [line.strip() for line in self.head.split("\n", 200)[:200] if line.strip()]

    def declare(self, label: str) -> None:
        """Take the encoding that the file names for itself, unless the user has named one."""
        declared = webencodings.lookup(label)
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        if declared and not self._named and not declared.name.startswith(("utf-16", "replacement")):
            self.encoding = declared

    def other_kind(self) -> str | None:
        """What the file is, with the remedy, if its first bytes show that it is no text."""
        for opening, kind in _FOR_ELAN.items():
            if self.start[:1] in b"<F\xef\xfe\xff" and re.match(opening, self.head, re.DOTALL):
                return f"{kind}; import it into ELAN, and give the .eaf file"
        return next((kind for x, kind in _NOT_TEXT.items() if self.start.startswith(x)), None)

    def refuse_other_kinds(self) -> None:
        if kind := self.other_kind():
            raise SimtagError(f"this is {kind}", file=self.name)

    def _as_utf8(self) -> Iterator[bytes]:
        if self.encoding.codec_info.name != "utf-8" or byte_order_mark(self.start)[0]:
            texts = webencodings.iter_decode(self.raw, self.encoding, "strict")[0]
            yield from (text.encode() for text in texts)
            return
        rest = b""  # With no byte-order mark to heed, checking takes half the time of recoding.
        for chunk in self.raw:
            whole = codecs.utf_8_decode(data := rest + chunk)[1]
            yield data[:whole]
            rest = data[whole:]
        codecs.utf_8_decode(rest, "strict", True)

    def decoded(self) -> Iterator[bytes]:
        """The text as UTF-8, in chunks that may end anywhere between characters."""
        self.refuse_other_kinds()
        old_mac = None  # Whether lines end in a bare carriage return.
        try:
            for chunk in self._as_utf8():
                if b"\0" in chunk:
                    raise self._not_text(chunk.count(b"\n", 0, chunk.index(b"\0")))
                if old_mac is None:
                    old_mac = b"\n" not in chunk and b"\r" in chunk.rstrip()
                chunk = chunk.replace(b"\r", b"\n") if old_mac else chunk
                self.line += _count_lines(chunk)
                yield chunk
        except UnicodeDecodeError as error:
            raise self._not_text(error.object[: error.start].count(b"\n")) from None
        except UnicodeError:
            raise self._not_text(0) from None

    def encoded(self, text: str) -> bytes:
        """The inverse of `decoded`: in the file's own encoding, and with its line breaks."""
        mark, encoding = byte_order_mark(self.start)
        old_mac = b"\n" not in self.start and b"\r" in self.start.rstrip()
        text = text.replace("\n", "\r") if old_mac else text
        return mark + text.encode(encoding or self.encoding.codec_info.name)

    def _not_text(self, lines_in: int) -> SimtagError:
        setting = "cp1252" if self.path == "-" else f"{self.name}=cp1252"
        return SimtagError(
            f"this is binary data, or text that is not {self.encoding.name}; if it is text, name "
            "its encoding, as in ",
            Option("encoding", setting),
            file=self.name,
            place=self.line + lines_in,
        )

    def blocks(self, cut: Callable[[bytes], int]) -> Iterator[Block]:
        """The text in blocks. `cut` gives the length of the part that can stand alone, or 0."""
        if self.goes_on:
            return in_blocks(self.name, self.decoded(), cut)
        return iter([Block(whole, 1)] if (whole := b"".join(self.decoded())) else [])


def in_blocks(name: str, chunks: Iterable[bytes], cut: Callable[[bytes], int]) -> Iterator[Block]:
    held: list[bytes] = []
    size, line, retry_at = 0, 1, 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if size < retry_at:
            continue
        data = b"".join(held)
        end = cut(data)
        held, size = [data[end:]], size - end
        if size > limits.LINE_BYTES:
            problem = "over 200 MB without a break; check "
            raise SimtagError(problem, Option("format"), file=name, place=line)
        # Waiting for a long remainder to grow by a share of itself keeps the work linear.
        retry_at = size * 5 // 4 if size > BLOCK_BYTES else 0
        if end:
            yield (block := Block(data[:end], line))
            line += _count_lines(block.data)
    if size:
        yield Block(b"".join(held), line)


def _count_lines(chunk: bytes) -> int:
    """Several times as fast as bytes.count."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == 10))

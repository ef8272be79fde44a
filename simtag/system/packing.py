"""Files packed with gzip, xz, bzip2 or zstd."""

import bz2
import io
import lzma
import re
from collections.abc import Callable
from typing import IO, Any, Literal

_SIGNATURE = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<xz>\xfd7zXZ\0)|(?P<bz2>BZh[1-9](?:1AY|\x17rE))|(?P<zst>\x28\xb5\x2f\xfd)"
)
_PACKED_BYTES = 1 << 16  # Read at a time.


class _EveryStream(io.RawIOBase):
    """Python's own xz and bzip2 readers take a damaged later stream for the end of the file."""

    def __init__(self, packed: IO[bytes], begin: Callable[[], Any]) -> None:
        self._packed, self._begin, self._stream = packed, begin, begin()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        text = b""
        while not text:
            data = b""
            if self._stream.eof:
                data = self._stream.unused_data
                while not (data := data.lstrip(b"\0")):  # Streams may be padded.
                    if not (data := self._packed.read(_PACKED_BYTES)):
                        return 0
                self._stream = self._begin()
            elif self._stream.needs_input and not (data := self._packed.read(_PACKED_BYTES)):
                raise EOFError("it ends too early")
            text = self._stream.decompress(data, len(buffer))
        buffer[: len(text)] = text
        return len(text)


def through(stream: IO[bytes], mode: Literal["rb", "wb"], packing: str) -> IO[bytes]:
    from xopen import xopen

    return xopen(stream, mode, threads=0, format=packing)


def unpacked(stream: io.BufferedReader) -> IO[bytes]:
    """The stream itself, unless its first bytes show it to be packed."""
    match = _SIGNATURE.match(stream.peek(8))
    if not match:
        return stream
    if match.lastgroup in ("xz", "bz2"):
        begin = lzma.LZMADecompressor if match["xz"] else bz2.BZ2Decompressor
        return io.BufferedReader(_EveryStream(stream, begin))
    return through(stream, "rb", str(match.lastgroup))

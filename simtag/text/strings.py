"""Many strings held as spans of one UTF-8 buffer, with no Python object for each."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text.hashing import Index, hash_bytes

NEWLINE = ord("\n")
UNDERSCORE = ord("_")


def byte_array(data: bytes) -> Array:
    # Writable, since numba would compile every loop once more for read-only arrays.
    return np.frombuffer(bytearray(data), np.uint8)


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Array, lengths: Array) -> Array:
    """All of range(start, start + length), for each start in turn."""
    offsets = offsets_of(lengths)
    return np.asarray(np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1]))


class Strings:
    """String i is data[starts[i]:ends[i]]."""

    __slots__ = ("data", "ends", "starts")

    def __init__(self, data: Array, starts: Array, ends: Array) -> None:
        self.data, self.starts, self.ends = data, starts, ends

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        """Line breaks inside a string become spaces."""
        joined = "\n".join(strings) + "\n" if strings else ""
        lines = cls.lines(byte_array(joined.encode(errors="replace")))
        if len(lines) == len(strings):
            return lines
        return cls.of([string.replace("\n", " ") for string in strings])

    @classmethod
    def lines(cls, data: Array) -> "Strings":
        """The inverse of `joined`."""
        return cls(data, *_lines(data))

    @classmethod
    def repeat(cls, string: str, count: int) -> "Strings":
        data = byte_array(string.encode())
        return cls(data, np.zeros(count, np.int64), np.full(count, len(data)))

    @classmethod
    def chain(cls, parts: Iterable["Strings"]) -> "Strings":
        """One after another, in a new buffer that holds nothing else."""
        return cls.lines(np.concatenate([byte_array(b""), *(part.joined() for part in parts)]))

    @classmethod
    def zip(cls, count: int, *pieces: "Strings | str") -> "Strings":
        """String i of the result is string i of each piece in turn; a `str` is used for all."""
        offsets = np.zeros(count + 1, np.int64)
        constant = sum(len(piece.encode()) for piece in pieces if isinstance(piece, str))
        offsets[1:] = constant
        for piece in pieces:
            if isinstance(piece, Strings):
                offsets[1:] += piece.lengths
        np.cumsum(offsets, out=offsets)
        data, cursors = np.empty(offsets[-1], np.uint8), offsets[:-1].copy()
        for piece in pieces:
            column = cls.repeat(piece, count) if isinstance(piece, str) else piece
            _append(data, cursors, column.data, column.starts, column.ends)
        return cls(data, offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Array | slice) -> "Strings":
        return Strings(self.data, self.starts[which], self.ends[which])

    @property
    def lengths(self) -> Array:
        return np.asarray(self.ends - self.starts)

    def at(self, position: int) -> str:
        return self.data[self.starts[position] : self.ends[position]].tobytes().decode()

    def joined(self) -> Array:
        """The bytes of all strings, each followed by a line break."""
        return _joined(self.data, self.starts, self.ends)

    def text(self) -> str:
        return str(self.joined().data, "utf-8")

    def tolist(self) -> list[str]:
        return self.text().split("\n")[:-1]

    def hashes(self) -> Array:
        return _hashes(self.data, self.starts, self.ends)

    def distinct(self) -> tuple["Strings", Array]:
        """The different strings in order of arrival, and for each string its number among them."""
        numbers, firsts = Index().add(self.hashes())
        return self[firsts], numbers

    def map(self, change: Callable[[str], str]) -> "Strings":
        """Call `change` once for each different string."""
        distinct, numbers = self.distinct()
        return Strings.of([change(string) for string in distinct.tolist()])[numbers]

    def contains(self, part: str) -> Array:
        return _contains(self.data, self.starts, self.ends, byte_array(part.encode()))

    def first_bytes(self) -> Array:
        """The first byte of each string; 0 for an empty one."""
        if not len(self.data):
            return np.zeros(len(self), np.uint8)
        return np.asarray(self.data.take(self.starts, mode="clip") * (self.ends > self.starts))

    def blank(self) -> Array:
        """Which strings are empty or `_`, the mark of a missing value."""
        lengths = self.lengths
        return np.asarray((lengths == 0) | (lengths == 1) & (self.first_bytes() == UNDERSCORE))

    def stripped(self) -> "Strings":
        return Strings(self.data, *_strip(self.data, self.starts, self.ends))

    def replaced(self, which: Array, others: "Strings") -> "Strings":
        """A copy with `others` at the positions, or under the mask, `which`."""
        if not len(others):
            return self
        others = Strings.zip(len(others), others)
        starts, ends = self.starts.copy(), self.ends.copy()
        starts[which], ends[which] = others.starts + len(self.data), others.ends + len(self.data)
        return Strings(np.concatenate([self.data, others.data]), starts, ends)

    def spread(self, positions: Array, count: int) -> "Strings":
        """These strings at `positions` among `count` empty ones."""
        starts, ends = np.zeros(count, np.int64), np.zeros(count, np.int64)
        starts[positions], ends[positions] = self.starts, self.ends
        return Strings(self.data, starts, ends)


@helper
def copy_bytes(target: Array, cursor: int, source: Array, start: int, end: int) -> int:
    """Copy source[start:end] to `cursor`, and return the position after it."""
    for i in range(end - start):
        target[np.uint64(cursor + i)] = source[np.uint64(start + i)]
    return cursor + end - start


@kernel
def _lines(data: Array) -> tuple[Array, Array]:
    count = 0
    for i in range(len(data)):
        count += data[i] == NEWLINE
    starts, ends = np.empty(count + 1, np.int64), np.empty(count + 1, np.int64)
    line = 0
    for i in range(len(data)):
        ends[line] = i  # Overwritten until the line ends: cheaper than a branch.
        line += data[i] == NEWLINE
    starts[0] = 0
    for i in range(count):
        starts[i + 1] = ends[i] + 1
    return starts[:count], ends[:count]


@kernel
def _joined(data: Array, starts: Array, ends: Array) -> Array:
    size = 0
    for i in range(len(starts)):
        size += ends[i] - starts[i] + 1
    joined, cursor = np.empty(size, np.uint8), 0
    for i in range(len(starts)):
        cursor = copy_bytes(joined, cursor, data, starts[i], ends[i]) + 1
        joined[cursor - 1] = NEWLINE
    return joined


@kernel
def _append(target: Array, cursors: Array, data: Array, starts: Array, ends: Array) -> None:
    for i in range(len(starts)):
        cursors[i] = copy_bytes(target, cursors[i], data, starts[i], ends[i])


@kernel
def _hashes(data: Array, starts: Array, ends: Array) -> Array:
    hashes = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        hashes[i] = hash_bytes(data, starts[i], ends[i])
    return hashes


@helper
def starts_with(data: Array, start: int, end: int, part: Array) -> bool:
    matched = 0
    while matched < len(part) and start + matched < end and data[start + matched] == part[matched]:
        matched += 1
    return matched == len(part)


@kernel
def _contains(data: Array, starts: Array, ends: Array, part: Array) -> Array:
    found = np.zeros(len(starts), np.bool_)
    for i in range(len(starts)):
        for start in range(starts[i], ends[i] - len(part) + 1):
            if starts_with(data, start, ends[i], part):
                found[i] = True
                break
    return found


@kernel
def _strip(data: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    new_starts, new_ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        while start < end:
            if data[start] <= 32:
                start += 1
            elif data[end - 1] <= 32:
                end -= 1
            elif data[start] == 0xC2 and data[start + 1] == 0xA0:  # A no-break space.
                start += 2
            elif data[end - 1] == 0xA0 and data[end - 2] == 0xC2:
                end -= 2
            else:
                break
        new_starts[i], new_ends[i] = start, end
    return new_starts, new_ends

"""Many strings held as spans of one UTF-8 buffer, with no Python object for each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from logdice.compiled import Array, helper, kernel
from logdice.simd import copy
from simtag.text.hashing import Index, hash_bytes

NEWLINE = ord("\n")
UNDERSCORE = ord("_")
# A short string is copied with what follows it, so a target needs this much room beyond its text.
SLACK = 16
_FIELDS_AT_ONCE = 8  # The loop of `zip` is compiled for just so many.

Many = tuple[Array, ...]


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
    def of(cls, strings: Sequence[str]) -> Strings:
        """Line breaks inside a string become spaces."""
        joined = "\n".join(strings) + "\n" if strings else ""
        lines = cls.lines(byte_array(joined.encode(errors="replace")))
        if len(lines) == len(strings):
            return lines
        return cls.of([string.replace("\n", " ") for string in strings])

    @classmethod
    def lines(cls, data: Array) -> Strings:
        """The inverse of `joined`."""
        return cls(data, *_lines(data))

    @classmethod
    def repeat(cls, string: str, count: int) -> Strings:
        data = byte_array(string.encode())
        return cls(data, np.zeros(count, np.int64), np.full(count, len(data)))

    @classmethod
    def chain(cls, parts: Iterable[Strings]) -> Strings:
        """One after another, in a new buffer that holds nothing else."""
        return cls.lines(np.concatenate([byte_array(b""), *(part.joined() for part in parts)]))

    @classmethod
    def zip(cls, count: int, *fields: Strings | str) -> Strings:
        """String i of the result is string i of each field in turn; a `str` is used for all."""
        if len(fields) > _FIELDS_AT_ONCE:
            groups = (
                fields[i : i + _FIELDS_AT_ONCE] for i in range(0, len(fields), _FIELDS_AT_ONCE)
            )
            return cls.zip(count, *(cls.zip(count, *group) for group in groups))
        columns = [cls.repeat(piece, 1) if isinstance(piece, str) else piece for piece in fields]
        steps = np.array([not isinstance(piece, str) for piece in fields], np.int64)
        if any(step and len(column) != count for step, column in zip(steps, columns, strict=True)):
            raise ValueError("the fields differ in length")
        spans = [
            (x.data, *(np.ascontiguousarray(y, np.int64) for y in (x.starts, x.ends)))
            for x in columns
        ]
        data, offsets = _zip(
            count, steps, *zip(*spans + spans[:1] * (_FIELDS_AT_ONCE - len(spans)), strict=True)
        )
        return cls(data, offsets[:-1], offsets[1:])

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Array | slice) -> Strings:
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

    def shared(self, convert: Callable[[str], object] = str) -> list[Any]:
        """A list with one object for equal strings, which saves much in running text."""
        distinct, numbers = self.distinct()
        return np.fromiter(map(convert, distinct.tolist()), object).take(numbers).tolist()

    def hashes(self) -> Array:
        return _hashes(self.data, self.starts, self.ends)

    def distinct(self) -> tuple[Strings, Array]:
        """The different strings in order of arrival, and for each string its number among them."""
        numbers, firsts = Index(room=min(len(self) // 8, 50_000)).add(self.hashes())
        return self[firsts], numbers

    def map(self, change: Callable[[str], str]) -> Strings:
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

    def stripped(self) -> Strings:
        return Strings(self.data, *_strip(self.data, self.starts, self.ends))

    def replaced(self, which: Array, others: Strings) -> Strings:
        """A copy with `others` at the positions, or under the mask, `which`."""
        if not len(others):
            return self
        others = Strings.zip(len(others), others)
        starts, ends = self.starts.copy(), self.ends.copy()
        starts[which], ends[which] = others.starts + len(self.data), others.ends + len(self.data)
        return Strings(np.concatenate([self.data, others.data]), starts, ends)

    def spread(self, positions: Array, count: int) -> Strings:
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


@helper
def append_bytes(target: Array, cursor: int, source: Array, start: int, end: int) -> int:
    """A quicker `copy_bytes`, which may overwrite up to SLACK bytes beyond the copy."""
    if end - start <= SLACK and start + SLACK <= len(source):
        copy(target, cursor, source, start, SLACK)
    else:
        copy(target, cursor, source, start, end - start)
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
    joined, cursor = np.empty(size + SLACK, np.uint8), 0
    for i in range(len(starts)):
        cursor = append_bytes(joined, cursor, data, starts[i], ends[i]) + 1
        joined[cursor - 1] = NEWLINE
    return joined[:size]


@helper
def _zip_into(
    target: Array, offsets: Array, steps: Array, data: Many, starts: Many, ends: Many
) -> None:
    cursor = 0
    for i in range(len(offsets) - 1):
        for k in range(_FIELDS_AT_ONCE):
            if k < len(steps):
                row = np.uint64(i * steps[k])
                cursor = append_bytes(target, cursor, data[k], starts[k][row], ends[k][row])
        offsets[i + 1] = cursor


@kernel
def _zip(count: int, steps: Array, data: Many, starts: Many, ends: Many) -> tuple[Array, Array]:
    """A piece with a step of 0 has one string for all rows."""
    size = 0
    for k in range(len(steps)):
        first, last, own = starts[k], ends[k], 0
        for i in range(len(first)):
            own += last[i] - first[i]
        size += own if steps[k] else own * count
    target, offsets = np.empty(size + SLACK, np.uint8), np.zeros(count + 1, np.int64)
    _zip_into(target, offsets, steps, data, starts, ends)
    return target[:size], offsets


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

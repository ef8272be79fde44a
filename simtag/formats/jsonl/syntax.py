"""Finding and writing JSON values with no Python object for each."""

import json
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text.appending import append_constant, constant, whole_strings
from simtag.text.hashing import Index, find, hash_bytes
from simtag.text.strings import SLACK, Strings, append_bytes

# A record, its members, the items of those, and the members of these: a token's fields.
LEVELS = 4
# The columns of a level's table. A record's parent is its line; START is where the key begins.
PARENT, KEY, START, VALUE, END = range(5)
QUOTE, OBJECT, ARRAY = b'"{['
_LF, _SPACE, _TAB, _CR, _BACKSLASH, _COLON, _COMMA, _U, _ZERO, _NINE = b"\n \t\r\\:,u09"
_MAX_DEPTH = 500  # Python's own parser follows this far.
_WORDS = whole_strings(["true", "false", "null", "NaN", "Infinity", "-Infinity"])
_UNICODE, _HEX = constant("\\u00"), constant("0123456789abcdef")
_LINE_SEPARATOR = constant("\\u202")


def _among(characters: bytes) -> Array:
    return np.bincount(list(characters), minlength=256) > 0


_ESCAPES, _HEX_DIGITS = _among(b'"\\/bfnrtu'), _among(b"0123456789abcdefABCDEF")
_IN_NUMBER = _among(b"0123456789+-.eE")
_ENDS_WORD = _among(b" \t\r\n,]}")
_ENDS_RUN = _among(bytes(range(32)) + b'"\\')
# With the last bytes of U+0085, U+2028 and U+2029, which some readers take for line ends.
_SPECIAL = _ENDS_RUN | _among(b"\x85\xa8\xa9")


class Items(NamedTuple):
    """The values of one level, in the order of the text."""

    data: Array
    table: Array

    def rows(self, key: int, parents: int) -> Array:
        """For each value of the level above, the row of its member with this key, or -1."""
        return _rows(self.table, key, parents)

    def values(self, rows: Array) -> Strings:
        """As they are written. The row -1 gives an empty string."""
        return Strings(self.data, *_values(self.table, rows))

    def members(self, dropped: Array, owners: Array, count: int) -> Strings:
        """For each of `count` owners, its members as they are written, each with a comma.

        `dropped` is a mask of keys, with a last place for all others. `owners` has the number
        of each parent, or -1.
        """
        data, starts, ends = _members(self.data, self.table, dropped, owners, count)
        return Strings(data, starts, ends)


def scan(data: Array, keys: list[str]) -> tuple[list[Items], int]:
    """The levels of lines that each end in a break, and the first line that is no JSON, or -1."""
    slots = Index(Strings.of(keys).hashes()).slots
    tables, counts, fault = _scan(data, slots, Index(_WORDS.hashes()).slots)
    return [Items(data, table[:count]) for table, count in zip(tables, counts, strict=True)], fault


def decoded(values: Strings) -> Strings:
    """Strings without their quotes and escapes, on one line. null is empty."""
    firsts = values.first_bytes()
    quoted = (firsts == QUOTE).astype(np.int64)
    ends = np.where(firsts == ord("n"), values.starts, values.ends - quoted)
    plain = Strings(values.data, values.starts + quoted, ends)
    escaped = np.flatnonzero(plain.contains("\\") & (firsts == QUOTE))
    if not len(escaped):
        return plain
    distinct, numbers = values[escaped].distinct()
    strings = json.loads("[" + distinct.text()[:-1].replace("\n", ",") + "]")
    others = Strings.of(strings)
    others.data[(others.data < _SPACE) & (others.data != _LF)] = _SPACE
    return plain.replaced(escaped, others[numbers])


def escaped(strings: Strings) -> Strings:
    data, offsets = _escaped(strings.data, strings.starts, strings.ends)
    return Strings(data, offsets[:-1], offsets[1:])


def members_of(fields: dict[str, str]) -> str:
    """Each after a comma."""
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))[1:-1]
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, json.dumps(separator)[1:-1])
    return "," + text if text else ""


def whole_numbers(values: Strings) -> Array:
    """-1 for a value that is none."""
    return _whole_numbers(values.data, values.starts, values.ends)


@helper
def _skip_spaces(data: Array, i: int) -> int:
    while data[np.uint64(i)] <= _SPACE and data[np.uint64(i)] in (_SPACE, _TAB, _CR):
        i += 1
    return i


@helper
def _string_end(data: Array, i: int) -> int:
    """The position after the string that begins at i, or -1."""
    while True:
        i += 1
        while not _ENDS_RUN[data[np.uint64(i)]]:
            i += 1
        if data[np.uint64(i)] == QUOTE:
            return i + 1
        if data[i] != _BACKSLASH or not _ESCAPES[data[i + 1]]:
            return -1
        i += 1
        for _ in range(4 if data[i] == _U else 0):
            i += 1
            if not _HEX_DIGITS[data[i]]:
                return -1


@helper
def _word_end(data: Array, start: int, words: Array) -> int:
    """The position after a number or a word such as null, or -1."""
    i, numeric = start, True
    while not _ENDS_WORD[data[np.uint64(i)]]:
        numeric &= _IN_NUMBER[data[np.uint64(i)]]
        i += 1
    return i if i > start and (numeric or find(words, hash_bytes(data, start, i)) >= 0) else -1


@kernel
def _scan(data: Array, keys: Array, words: Array) -> tuple[Array, Array, int]:
    most = 1
    for i in range(len(data)):
        most += (data[i] == _COMMA) | (data[i] | 32 == OBJECT) | (data[i] == _LF)
    tables, counts = np.empty((LEVELS, most, 5), np.int32), np.zeros(LEVELS, np.int64)
    closers = np.empty(_MAX_DEPTH + 1, np.uint8)
    i = line = depth = 0
    while i < len(data):
        start = i = _skip_spaces(data, i)
        if not depth and data[i] == _LF:
            i, line = i + 1, line + 1
            continue
        key = -1
        if depth and closers[depth - 1] == OBJECT + 2:
            i = _string_end(data, i) if data[i] == QUOTE else -1
            if i < 0:
                return tables, counts, line
            key, i = find(keys, hash_bytes(data, start + 1, i - 1)), _skip_spaces(data, i)
            if data[i] != _COLON:
                return tables, counts, line
            i = _skip_spaces(data, i + 1)
        if depth < LEVELS:
            row = counts[depth]
            tables[depth, row, PARENT] = counts[depth - 1] - 1 if depth else line
            tables[depth, row, KEY], tables[depth, row, START] = key, start
            tables[depth, row, VALUE], counts[depth] = i, row + 1
        if data[i] in (OBJECT, ARRAY) and depth < _MAX_DEPTH:
            closers[depth] = data[i] + 2  # As } follows {, and ] follows [.
            i = _skip_spaces(data, i + 1)
            if data[i] != closers[depth]:
                depth += 1
                continue
            i += 1
        else:
            i = _string_end(data, i) if data[i] == QUOTE else _word_end(data, i, words)
            if i < 0:
                return tables, counts, line
        while True:  # The value has ended, and perhaps those around it.
            if depth < LEVELS:
                tables[depth, counts[depth] - 1, END] = i
            i = _skip_spaces(data, i)
            if not depth or data[i] != closers[depth - 1]:
                break
            i, depth = i + 1, depth - 1
        if data[i] != (_COMMA if depth else _LF):
            return tables, counts, line
        i += depth > 0
    return tables, counts, -1


@kernel
def _rows(table: Array, key: int, parents: int) -> Array:
    rows = np.full(parents, -1, np.int64)
    for row in range(len(table)):
        if table[row, KEY] == key:
            rows[table[row, PARENT]] = row
    return rows


@kernel
def _values(table: Array, rows: Array) -> tuple[Array, Array]:
    starts, ends = np.zeros(len(rows), np.int64), np.zeros(len(rows), np.int64)
    for i in range(len(rows)):
        if rows[i] >= 0:
            starts[i], ends[i] = table[rows[i], VALUE], table[rows[i], END]
    return starts, ends


@kernel
def _members(
    data: Array, table: Array, dropped: Array, owners: Array, count: int
) -> tuple[Array, Array, Array]:
    text, cursor = np.empty(len(data) + SLACK, np.uint8), 0
    starts, ends = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for row in range(len(table)):
        owner = owners[table[row, PARENT]]
        if owner >= 0 and not dropped[table[row, KEY]]:
            if not ends[owner]:
                starts[owner] = cursor
            cursor = append_bytes(text, cursor, data, table[row, START], table[row, END]) + 1
            text[cursor - 1], ends[owner] = _COMMA, cursor
    return text[:cursor], starts, ends


@kernel
def _whole_numbers(data: Array, starts: Array, ends: Array) -> Array:
    numbers = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        number = 0 if starts[i] < ends[i] else -1
        for byte in data[starts[i] : ends[i]]:
            number = number * 10 + byte - _ZERO if number >= 0 and _ZERO <= byte <= _NINE else -1
        numbers[i] = number
    return numbers


@kernel
def _escaped(data: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    size = 0
    for i in range(len(starts)):
        size += ends[i] - starts[i]
    text, offsets = np.empty(6 * size, np.uint8), np.zeros(len(starts) + 1, np.int64)
    cursor = 0
    for i in range(len(starts)):
        for j in range(starts[i], ends[i]):
            byte = data[np.uint64(j)]
            if _SPECIAL[byte]:
                if byte in (QUOTE, _BACKSLASH):
                    text[cursor], cursor = _BACKSLASH, cursor + 1
                elif byte < _SPACE or (byte == 0x85 and data[j - 1] == 0xC2):
                    cursor = append_constant(text, cursor - (byte == 0x85), _UNICODE) + 1
                    text[cursor - 1], byte = _HEX[byte >> 4], _HEX[byte & 15]
                elif byte > 0x85 and data[j - 1] == 0x80 and data[j - 2] == 0xE2:
                    cursor = append_constant(text, cursor - 2, _LINE_SEPARATOR)
                    byte = _HEX[byte & 15]
            text[np.uint64(cursor)] = byte
            cursor += 1
        offsets[i + 1] = cursor
    return text[:cursor], offsets

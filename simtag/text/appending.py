"""Steps of compiled loops that build text from left to right."""

from collections.abc import Callable, Sequence

import numpy as np

from logdice.compiled import Array, helper, kernel
from logdice.simd import copy
from simtag.text.strings import NEWLINE, SLACK, Strings, byte_array, offsets_of

MAX_DIGITS = 19
_ZERO = ord("0")
_PAIRS = np.frombuffer("".join(f"{n:02}" for n in range(100)).encode(), np.uint8)


@helper
def append_constant(target: Array, cursor: int, constant: Array) -> int:
    copy(target, cursor, constant, 0, len(constant))
    return cursor + len(constant)


@helper
def append_number(target: Array, cursor: int, number: int) -> int:
    end, bound = cursor + 1, 10
    while number >= bound:
        end, bound = end + 1, bound * 10
    rest, position, hundred = np.uint64(number), end, np.uint64(100)
    while position - cursor > 1:
        position -= 2
        copy(target, position, _PAIRS, 2 * np.int64(rest % hundred), 2)
        rest //= hundred
    if position > cursor:
        target[np.uint64(cursor)] = _ZERO + np.int64(rest)
    return end


def constant(text: str) -> Array:
    return np.frombuffer(text.encode(), np.uint8)


def numerals(numbers: Array) -> Strings:
    """Of numbers that are not negative."""
    data, offsets = _numerals(numbers.astype(np.int64, copy=False))
    return Strings(data, offsets[:-1], offsets[1:])


@kernel
def _numerals(numbers: Array) -> tuple[Array, Array]:
    data, offsets = (
        np.empty(MAX_DIGITS * len(numbers), np.uint8),
        np.zeros(len(numbers) + 1, np.int64),
    )
    for i in range(len(numbers)):
        offsets[i + 1] = append_number(data, offsets[i], numbers[i])
    return data[: offsets[-1]], offsets


def pooled(columns: list[Strings], count: int) -> tuple[Array, Array, Array]:
    """One buffer for all the columns, and a row of starts and of ends for each."""
    starts, ends = np.empty((2, len(columns), count), np.int64)
    shift = 0
    for i, column in enumerate(columns):
        np.add(column.starts, shift, starts[i])
        np.add(column.ends, shift, ends[i])
        shift += len(column.data)
    return np.concatenate([*(x.data for x in columns), np.zeros(SLACK, np.uint8)]), starts, ends


def whole_strings(texts: Sequence[str]) -> Strings:
    """Unlike `Strings.of`, this keeps line breaks."""
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = offsets_of([len(text) for text in encoded])
    return Strings(byte_array(b"".join(encoded)), offsets[:-1], offsets[1:])


def byte_mask(wanted: bytes) -> Array:
    return np.bincount(list(wanted), minlength=256) > 0


def map_special(strings: Strings, special: Array, change: Callable[[str], str]) -> Strings:
    """Call `change` once for each different string under the mask. Those may hold line breaks."""
    distinct, numbers = strings[special].distinct()
    changed = whole_strings([change(distinct.at(i)) for i in range(len(distinct))])
    return strings.replaced(special, changed[numbers])


def contain_any(strings: Strings, wanted: Array) -> Array:
    """Which strings have a byte that this mask of 256 marks."""
    # Tags are mostly spans of a short list, which is quicker to look through.
    listed = strings.data[strings.data != NEWLINE] if len(strings.data) < len(strings) else None
    if listed is not None and not wanted[listed].any():
        return np.zeros(len(strings), bool)
    return _contain_any(strings.data, strings.starts, strings.ends, wanted)


@kernel
def _contain_any(data: Array, starts: Array, ends: Array, wanted: Array) -> Array:
    found = np.empty(len(starts), np.bool_)
    for i in range(len(starts)):
        seen = False
        for j in range(np.uint64(starts[i]), np.uint64(ends[i])):
            seen |= wanted[data[j]]
        found[i] = seen
    return found

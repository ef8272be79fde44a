"""CSV to tab-separated cells and back, in compiled loops.

A cell that a spreadsheet would run as a formula is written with an apostrophe before it.
"""

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text.strings import copy_bytes

# Stand-ins for a tab and a line break inside a cell.
HIDDEN_TAB, HIDDEN_BREAK = "\x1f", "\x1e"
_HIDDEN_TAB, _HIDDEN_BREAK = ord(HIDDEN_TAB), ord(HIDDEN_BREAK)
_TAB, _LF, _CR, _SPACE, _QUOTE, _APOSTROPHE = b"\t\n\r \"'"
_EQUALS, _PLUS, _MINUS, _AT, _DOT, _COMMA, _ZERO, _NINE, _A, _Z = b"=+-@.,09AZ"


def hide(cell: str) -> str:
    return cell.replace("\t", HIDDEN_TAB).replace("\n", HIDDEN_BREAK)


def show(cell: str) -> str:
    return cell.replace(HIDDEN_TAB, "\t").replace(HIDDEN_BREAK, "\n")


@helper
def _is_formula(data: Array, start: int, end: int) -> bool:
    """Apostrophes are passed over, so that a cell that has its own keeps them on reading."""
    while start < end and data[start] == _APOSTROPHE:
        start += 1
    if start < end and data[start] in (_HIDDEN_TAB, _CR):
        return True
    while start < end and data[start] <= _SPACE:
        start += 1
    return start < end and data[start] in (_EQUALS, _PLUS, _MINUS, _AT)


@helper
def _is_signed_number(data: Array, start: int, end: int) -> bool:
    for i in range(start + 1, end):
        if not (_ZERO <= data[i] <= _NINE or data[i] in (_DOT, _COMMA)):
            return False
    return data[start] in (_PLUS, _MINUS) and _ZERO <= data[end - 1] <= _NINE


@helper
def _is_bare_separator(data: Array, start: int, separator: int) -> bool:
    """Whether the line is like `,,PUNCT`: the separator itself, typed as a word."""
    if data[start] != separator or data[start + 1] != separator:
        return False
    end = start + 2
    while _A <= data[end] <= _Z:
        end += 1
    return end > start + 2 and data[end] in (_CR, _LF)


@kernel
def unquote(data: Array, separator: int, pairs: bool) -> tuple[Array, int, int]:
    """The tab-separated text; the first row with a quotation mark left open, or -1; and the
    length of the data up to a last row that ends inside a cell.

    `data` ends in a line break. With `pairs`, rows are known to have two cells.
    """
    text = np.empty(len(data) + 1, np.uint8)
    i = cursor = row = row_start = whole = 0
    closed = True
    unclosed, last = -1, len(data) - 1
    while i <= last:
        start = cursor
        if pairs and cursor == row_start and _is_bare_separator(data, i, separator):
            text[cursor] = separator
            i, cursor = i + 1, cursor + 1
        while data[i] == _SPACE:
            i += 1
        if data[i] == _QUOTE:
            i, broken = i + 1, False
            while i < last and (data[i] != _QUOTE or data[i + 1] == _QUOTE):
                byte = data[i]
                broken |= byte == _LF
                text[cursor] = (
                    _HIDDEN_BREAK if byte == _LF else _HIDDEN_TAB if byte == _TAB else byte
                )
                i, cursor = i + 1 + (byte == _QUOTE), cursor + 1
            closed = i < last
            i += closed
            if unclosed < 0 and (not closed or (broken and separator != data[i] > _SPACE)):
                unclosed = row
        byte = data[i]
        while byte != separator and byte != _LF:
            text[np.uint64(cursor)] = _HIDDEN_TAB if byte == _TAB else byte
            i, cursor = i + 1, cursor + 1
            byte = data[np.uint64(i)]
        while byte == _LF and cursor > start and text[cursor - 1] == _CR:
            cursor -= 1
        if cursor > start and text[start] == _APOSTROPHE and _is_formula(text, start, cursor):
            cursor = copy_bytes(text, start, text, start + 1, cursor)
        text[cursor] = _LF if byte == _LF else _TAB
        i, cursor = i + 1, cursor + 1
        if byte == _LF:
            row, row_start, whole = row + 1, cursor, i if closed else whole
    return text[:cursor], unclosed, whole


@kernel
def quote(data: Array, separator: int, numbers: bool) -> Array:
    """CSV from tab-separated text that ends in a line break.

    With `numbers`, a cell such as -5 is left for the spreadsheet to take as a number.
    """
    special = np.zeros(256, np.bool_)
    special[_QUOTE] = special[_HIDDEN_TAB] = special[_HIDDEN_BREAK] = special[_CR] = True
    special[separator] = True
    # At worst a cell of one byte and its line break become `"'-"` and two bytes.
    text = np.empty(3 * len(data), np.uint8)
    i = cursor = 0
    while i < len(data):
        start, first, quoted = i, cursor, False
        byte = data[np.uint64(i)]
        while byte != _TAB and byte != _LF:
            text[np.uint64(cursor)] = byte
            quoted |= special[byte]
            i, cursor = i + 1, cursor + 1
            byte = data[np.uint64(i)]
        if quoted or data[start] <= _AT:  # Any formula begins with such a byte.
            cursor = _quote_cell(text, first, data, start, i, special, numbers)
        if byte == _LF:
            text[cursor] = _CR
            cursor += 1
        text[np.uint64(cursor)] = _LF if byte == _LF else separator
        i, cursor = i + 1, cursor + 1
    return text[:cursor]


@helper
def _quote_cell(
    text: Array, cursor: int, data: Array, start: int, end: int, special: Array, numbers: bool
) -> int:
    while data[end] != _TAB and end > start and data[end - 1] == _CR:
        end -= 1
    quoted = False
    for i in range(start, end):
        quoted |= special[data[i]]
    if quoted:
        text[cursor] = _QUOTE
        cursor += 1
    if _is_formula(data, start, end) and not (numbers and _is_signed_number(data, start, end)):
        text[cursor] = _APOSTROPHE
        cursor += 1
    for i in range(start, end):
        byte = data[i]
        text[cursor] = _LF if byte == _HIDDEN_BREAK else _TAB if byte == _HIDDEN_TAB else byte
        text[cursor + 1] = (
            _QUOTE  # Overwritten, unless it doubles a quotation mark or ends the cell.
        )
        cursor += 1 + (byte == _QUOTE)
    if quoted:
        text[cursor] = _QUOTE
        cursor += 1
    return cursor

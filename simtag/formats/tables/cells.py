"""The cells in a worksheet's XML, as arrays.

lxml checks the XML, and a compiled loop then finds the cells, since a tree of them would take
kilobytes and microseconds for each.
"""

import html
import re
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.formats import markup
from simtag.formats.tables.quoting import hide
from simtag.system.files import BLOCK_BYTES
from simtag.text.strings import Strings, byte_array, copy_bytes

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # Excel's own limits.
# A cell's kind is the first and last letter of its attribute t; a number may have none.
SHARED, NUMBER, TRUTH, FORMULA_TEXT = (256 * a + b for a, b in (b"ss", b"nn", b"bb", b"sr"))

_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_PLAIN_START = re.compile(
    rb"(?i)(\xef\xbb\xbf)?(<\?xml(?![^>]*encoding=.(?!utf-8))[^>]*>\s*)?<\w\w"
)
_OPEN, _CLOSE, _SLASH, _QUESTION, _COLON, _SPACE, _EQUALS, _AND, _UNDERSCORE = b"<>/?: =&_"
_ZERO, _NINE, _A, _Z = b"09AZ"
_C, _F, _R, _S, _T, _V, _SI, _ROW, _RPH = (
    int.from_bytes(name) for name in b"c f r s t v si row rPh".split()
)
_FIELDS = 12
_LINE, _COLUMN, _KIND, _STYLE, _INTEGER, _ESCAPED = range(6)
_START, _END, _TEXT, _TEXT_END, _FORMULA, _FORMULA_END = range(6, _FIELDS)


class Cells(NamedTuple):
    rows: Array  # From 1.
    columns: Array  # From 0.
    kinds: Array
    styles: Array
    integers: Array  # The value, if it is one of up to 15 digits; otherwise -1.
    values: Strings
    formulas: Strings  # As XML. A cell without one has an empty span at 0.
    elements: Strings  # Spans of the XML.

    @property
    def keys(self) -> Array:
        return np.asarray(self.rows * MAX_COLUMNS + self.columns)


def plain_xml(name: str, xml: bytes) -> bytes:
    """Known to be whole, in UTF-8, and with no comments, CDATA or entities of its own."""
    start = _PLAIN_START.match(xml)
    if start and not any(_has_mark(xml, mark, start.end()) for mark in (b"!", b"?")):
        markup.check(name, (xml[i : i + BLOCK_BYTES] for i in range(0, len(xml), BLOCK_BYTES)))
        return xml
    from lxml import etree

    root = markup.parse(name, [xml]).getroot()
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    return etree.tostring(root, method="c14n")


def _has_mark(xml: bytes, mark: bytes, start: int) -> bool:
    """One byte is found far quicker than two."""
    return xml.find(mark, start) >= 0 and xml.find(b"<" + mark, start) >= 0


def unescaped(xml: str) -> str:
    text = html.unescape(xml.replace("\r\n", "\n")) if "&" in xml or "\r" in xml else xml
    return hide(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text))


def find(xml: bytes) -> Cells:
    """The cells of a worksheet, or the strings that cells share, from `plain_xml`."""
    data = byte_array(xml)
    found, text = _scan(data)
    values = Strings(text, found[_TEXT], found[_TEXT_END])
    escaped = np.flatnonzero(found[_ESCAPED])
    distinct, numbers = values[escaped].distinct()
    plain = Strings.of([unescaped(distinct.at(i)) for i in range(len(distinct))])[numbers]
    return Cells(
        found[_LINE],
        found[_COLUMN],
        found[_KIND],
        found[_STYLE],
        found[_INTEGER],
        values.replaced(escaped, plain),
        Strings(data, found[_FORMULA], found[_FORMULA_END]),
        Strings(data, found[_START], found[_END]),
    )


@helper
def _name(data: Array, i: int) -> tuple[int, int]:
    """The name at i without its prefix, as a number, and its end."""
    name = 0
    while data[i] > _SPACE and data[i] != _CLOSE and data[i] != _SLASH and data[i] != _EQUALS:
        name = 0 if data[i] == _COLON else min(name * 256 + data[i], 1 << 32)
        i += 1
    return name, i


@helper
def _integer(data: Array, start: int, end: int) -> int:
    number = 0 if 0 < end - start <= 15 else -1
    for i in range(start, end):
        number = number * 10 + data[i] - _ZERO if number >= 0 and _ZERO <= data[i] <= _NINE else -1
    return number


@helper
def _attributes(data: Array, i: int) -> tuple[int, int, int, int, int]:
    """The row and the column in r, which are -1 if it lacks them; t; s; and the tag's last byte."""
    row, column, kind, style = -1, -1, NUMBER, 0
    while data[i] != _CLOSE:
        if data[i] <= _SPACE or data[i] == _SLASH:
            i += 1
            continue
        first = i
        name, i = _name(data, i)
        name *= i == first + 1
        while data[i] <= _SPACE or data[i] == _EQUALS:
            i += 1
        start = end = i + 1
        while data[end] != data[i]:
            end += 1
        if name == _R:
            while _A <= data[start] <= _Z:
                column = min((column + 1) * 26 + data[start] - _A, MAX_COLUMNS)
                start += 1
            row = _integer(data, start, end)
        elif name == _T:
            kind = 256 * data[start] + data[end - 1]
        elif name == _S:
            style = _integer(data, start, end)
        i = end + 1
    return row, column, kind, style, i


@kernel
def _scan(data: Array) -> tuple[Array, Array]:
    """Whole XML cannot lead a loop past its end, since each `<` and each quote is closed."""
    most = 0
    for i in range(len(data) - 1):
        ends_name = data[i + 1] <= _SPACE or data[i + 1] == _CLOSE or data[i + 1] == _SLASH
        most += ends_name & ((data[i] == _C) | (data[i] == _SI % 256))
    found, text = np.zeros((_FIELDS, most + 1), np.int64), np.empty(len(data), np.uint8)
    count = cursor = row = i = 0
    column, inside, guide = -1, False, False
    while i < len(data) - 1:
        if data[i] != _OPEN or data[i + 1] == _QUESTION:
            i += 1
            continue
        start, closing = i, data[i + 1] == _SLASH
        name, i = _name(data, i + 1 + closing)
        own_row, own_column, kind, style, i = _attributes(data, i)
        empty = data[i - 1] == _SLASH
        if name == _ROW and not closing:
            row, column = own_row if own_row >= 0 else row + 1, -1
        elif name == _RPH:  # A guide to pronunciation, which is no part of the text.
            guide = not (closing or empty)
        elif name in (_C, _SI):
            if not closing:
                column, inside = own_column if own_column >= 0 else column + 1, True
                found[_LINE, count], found[_COLUMN, count] = row, column
                found[_KIND, count], found[_STYLE, count] = kind, style
                found[_START, count], found[_TEXT, count] = start, cursor
            if inside and (closing or empty):
                found[_END, count], found[_TEXT_END, count] = i + 1, cursor
                found[_INTEGER, count] = _integer(text, found[_TEXT, count], cursor)
                count, inside = count + 1, False
        elif inside and not closing and not guide and name in (_V, _T, _F):
            first, escaped = i + 1, False
            while not empty and data[i + 1] != _OPEN:
                i += 1
                escaped |= data[i] == _AND or data[i] < _SPACE or data[i] == _UNDERSCORE
            if name == _F:
                found[_FORMULA, count], found[_FORMULA_END, count] = first, i + 1
            else:
                cursor = copy_bytes(text, cursor, data, first, i + 1)
                found[_ESCAPED, count] |= escaped
    return found[:, :count].copy(), text[:cursor].copy()

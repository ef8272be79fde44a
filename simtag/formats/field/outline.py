"""Where the elements of an XML file lie among its bytes.

lxml judges the file, but keeps no positions and needs ten times the file's size for its tree.
With positions, a column of values is read at once and a copy is edited with no other byte changed.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.formats import markup
from simtag.system.files import Source
from simtag.text.hashing import hash_bytes
from simtag.text.strings import Strings

_LESS, _GREATER, _SLASH, _EQUALS, _QUOTE, _APOSTROPHE = b"<>/=\"'"
_BANG, _QUERY, _DASH, _BRACKET, _AMPERSAND, _NEWLINE, _SPACE, _ZERO = b"!?-]&\n 0"
# UTF-8 with no DOCTYPE, which could declare entities: the bytes mean what they say.
_PLAIN = re.compile(
    rb"(?:\xef\xbb\xbf)?+(?:<\?xml(?![^>]*encoding\s*=\s*.(?!utf-?8))[^>]*>)?+"
    rb"(?:\s|<!--.*?-->|<\?(?!xml\s).*?\?>)*+<[A-Za-z_](?!\0)",
    re.DOTALL | re.IGNORECASE,
)


class Outline:
    """The elements with the given names, numbered in the order of the file.

    Element i is data[starts[i]:ends[i]], and its content data[inners[i]:inner_ends[i]].
    Its parent is the nearest of them around it, or -1.
    """

    def __init__(self, source: Source, names: Sequence[str]) -> None:
        held = bytearray()
        for chunk in source.raw:
            held += chunk
        if _PLAIN.match(held):
            markup.check(source.name, _chunks(held))
        else:
            held = bytearray(_in_utf8(source.name, bytes(held)))
        self.data, self._names = np.frombuffer(held, np.uint8), names
        self.newline = "\r\n" if b"\r\n" in held[:2000] else "\n"
        found = _scan(self.data, _hashes(tuple(names)))
        self.kinds, self.parents, self.lines = found[:3]
        self.starts, self.inners, self.inner_ends, self.ends = found[3:]

    def named(self, *names: str, under: Array | None = None) -> Array:
        """The elements with one of these names; with `under`, only the children of those."""
        wanted = self.kinds == self._names.index(names[0])
        for name in names[1:]:
            wanted |= self.kinds == self._names.index(name)
        found = np.flatnonzero(wanted)
        return found if under is None else found[self.among(under, self.parents[found]) >= 0]

    def among(self, some: Array, elements: Array) -> Array:
        """For each element, its position in `some`, or -1."""
        positions = np.full(len(self.kinds) + 1, -1, np.int32)
        positions[some] = np.arange(len(some))
        return np.asarray(positions[elements])

    def attribute(self, elements: Array, name: str) -> Strings:
        """Its value in each element as it is written, or an empty string."""
        spans = _attribute(self.data, self.starts[elements], self.inners[elements], _hashes(name))
        return Strings(self.data, *spans)

    def label(self, elements: Array, name: str) -> list[str]:
        """An attribute's value in each element, as text."""
        return _unescaped(self.attribute(elements, name)).tolist()

    def text(self, elements: Array) -> Strings:
        """All the text inside each element, with single spaces."""
        return _unescaped(Strings(self.data, self.inners[elements], self.inner_ends[elements]))

    def indents(self, elements: Array) -> Strings:
        """The white space before each element."""
        return self.space_before(self.starts[elements])

    def space_before(self, places: Array) -> Strings:
        return Strings(self.data, _back_over_space(self.data, places), places)


def _chunks(data: bytearray, size: int = 1 << 16) -> Iterator[bytes]:
    return map(bytes, (memoryview(data)[i : i + size] for i in range(0, len(data), size)))


def _in_utf8(name: str, data: bytes) -> bytes:
    from lxml import etree

    root = markup.parse(name, [data]).getroot()
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"


@cache
def _hashes(names: tuple[str, ...] | str) -> Array:
    return Strings.of([names] if isinstance(names, str) else names).hashes()


def _unescaped(written: Strings) -> Strings:
    texts = Strings.zip(len(written), written).stripped()
    odd = np.flatnonzero(_has_markup(texts.data, texts.starts, texts.ends))
    if not len(odd):
        return texts
    from lxml import etree

    distinct, which = texts[odd].distinct()
    parser = etree.XMLParser(recover=True)  # A prefix may be declared outside the piece.
    pieces = (etree.fromstring(f"<x>{distinct.at(i)}</x>", parser) for i in range(len(distinct)))
    plain = [" ".join(str(piece.xpath("string()")).split()) for piece in pieces]
    return texts.replaced(odd, Strings.of(plain)[which])


def numbers(values: Strings) -> Array:
    """The number that each value ends in, or -1."""
    return _numbers(values.data, values.starts, values.ends)


def escaped(texts: Strings) -> Strings:
    """As the content of an element or an attribute."""
    return texts.map(escape)


_ESCAPES = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ") | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
)


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


@kernel
def _has_markup(data: Array, starts: Array, ends: Array) -> Array:
    found = np.zeros(len(starts), np.bool_)
    for i in range(len(starts)):
        for at in range(starts[i], ends[i]):
            found[i] |= data[at] < _SPACE or data[at] == _LESS or data[at] == _AMPERSAND
    return found


@kernel
def _back_over_space(data: Array, places: Array) -> Array:
    starts = places.copy()
    for i in range(len(starts)):
        while starts[i] and data[starts[i] - 1] <= _SPACE:
            starts[i] -= 1
    return starts


@kernel
def _numbers(data: Array, starts: Array, ends: Array) -> Array:
    numbers = np.full(len(starts), -1, np.int64)
    for i in range(len(starts)):
        at, unit = ends[i] - 1, 1
        while at >= starts[i] and _ZERO <= data[at] <= _ZERO + 9 and unit < 10**17:
            numbers[i] = max(numbers[i], 0) + (data[at] - _ZERO) * unit
            at, unit = at - 1, unit * 10
    return numbers


@helper
def _next(data: Array, at: int, byte: int) -> int:
    while at < len(data) and data[np.uint64(at)] != byte:
        at += 1
    return at


@helper
def _tag_end(data: Array, at: int) -> int:
    """The position of the `>` that closes a tag."""
    while at < len(data) and data[np.uint64(at)] != _GREATER:
        byte = data[np.uint64(at)]
        at = _next(data, at + 1, byte) + 1 if byte in (_QUOTE, _APOSTROPHE) else at + 1
    return at


@helper
def _aside_end(data: Array, start: int) -> int:
    """The position of the `>` that closes a comment, a CDATA section or an instruction."""
    single = data[start + 1] == _QUERY
    mark = _QUERY if single else _DASH if data[start + 2] == _DASH else _BRACKET
    at = _next(data, start + (3 if single else 6), _GREATER)
    while at < len(data) and not (data[at - 1] == mark and (single or data[at - 2] == mark)):
        at = _next(data, at + 1, _GREATER)
    return at


@kernel
def _scan(data: Array, names: Array) -> tuple[Array, ...]:
    """Relies on the XML being whole."""
    most = 0  # Memory that is never written costs nothing.
    for i in range(len(data)):
        most += data[i] == _LESS
    kinds, parents = np.empty(most, np.int8), np.empty(most, np.int32)
    lines, open_ones = np.empty(most, np.int32), np.empty(most + 1, np.int32)
    starts, inners = np.empty(most, np.int64), np.empty(most, np.int64)
    inner_ends, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    n = depth = counted = 0
    line, open_ones[0] = 1, -1
    start = _next(data, 0, _LESS)
    while start + 2 < len(data):
        if data[start + 1] == _BANG or data[start + 1] == _QUERY:
            end = _aside_end(data, start)
        elif data[start + 1] == _SLASH:
            end = _next(data, start, _GREATER)
            if depth and open_ones[depth] != open_ones[depth - 1]:
                inner_ends[open_ones[depth]], ends[open_ones[depth]] = start, end + 1
            depth = max(depth - 1, 0)
        else:
            at = start + 1
            while at < len(data) and data[at] > _SPACE and data[at] not in (_GREATER, _SLASH):
                at += 1
            name, end, element = hash_bytes(data, start + 1, at), _tag_end(data, at), -1
            for kind in range(len(names)):
                if names[kind] == name:
                    for i in range(np.uint64(counted), np.uint64(start)):
                        line += data[i] == _NEWLINE
                    element, counted = n, start
                    kinds[n], parents[n], lines[n], starts[n] = kind, open_ones[depth], line, start
                    inners[n] = inner_ends[n] = ends[n] = end + 1
                    n += 1
            if data[end - 1] != _SLASH:
                open_ones[depth + 1] = element if element >= 0 else open_ones[depth]
                depth += 1
        start = _next(data, end, _LESS)
    return kinds[:n], parents[:n], lines[:n], starts[:n], inners[:n], inner_ends[:n], ends[:n]


@kernel
def _attribute(data: Array, tags: Array, tag_ends: Array, name: Array) -> tuple[Array, Array]:
    starts, ends = np.zeros(len(tags), np.int64), np.zeros(len(tags), np.int64)
    for i in range(len(tags)):
        at = first = last = tags[i]
        while at < tag_ends[i]:
            byte = data[np.uint64(at)]
            if byte in (_QUOTE, _APOSTROPHE):
                end = _next(data, at + 1, byte)
                if hash_bytes(data, first, last) == name[0]:
                    starts[i], ends[i] = at + 1, end
                    break
                at = end
            elif byte > _SPACE and byte != _EQUALS:
                first, last = first if last == at else at, at + 1
            at += 1
    return starts, ends

"""Where the tags of a piece of XML lie, as arrays.

lxml checks the XML, but it cannot say at which byte a tag stands, which tagging in place needs;
and walking its trees from Python takes ten times as long as parsing them.
"""

import html
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text.hashing import Index, hash_bytes
from simtag.text.strings import Strings, byte_array

# Kinds of items. A soft hyphen counts as a reference; OTHER is a comment, a declaration or `]]>`.
OPEN, EMPTY, CLOSE, REFERENCE, CDATA, OTHER = range(6)

_LESS, _GREATER, _AMPERSAND, _SLASH, _COLON, _EQUALS, _SEMICOLON = b"<>&/:=;"
_BANG, _QUESTION, _DASH, _LEFT, _RIGHT, _QUOTE, _APOSTROPHE, _SPACE = b"!?-[]\"' "
_SOFT_LEAD, _SOFT_TRAIL = "\N{SOFT HYPHEN}".encode()
_ATTRIBUTE = re.compile(r"""(?<=\s)([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)


class Items(NamedTuple):
    """Tags and the like, with text in the gaps between them. Item 0 stands for the whole piece.

    An element is known by the number of its start tag.
    """

    starts: Array  # With one more at the end, where the last gap ends.
    ends: Array
    kinds: Array
    partners: Array  # An element's other tag; past the last item, if it has not ended yet.
    parents: Array
    wordy: Array  # Whether the gap after the item holds more than white space.


class Outline:
    def __init__(self, xml: bytes | bytearray) -> None:
        self.xml = xml
        self.data = np.frombuffer(xml, np.uint8) if isinstance(xml, bytearray) else byte_array(xml)
        *arrays, hashes = _scan(self.data)
        self.items = Items(*arrays)
        self.starts, self.ends, self.kinds, self.partners, self.parents, self.wordy = self.items
        self._numbers, firsts = Index().add(hashes)
        self._names = [self.full_name(item).rpartition(":")[2] for item in firsts.tolist()]

    def __len__(self) -> int:
        return len(self.kinds)

    def full_name(self, element: int) -> str:
        tag = self.xml[self.starts[element] + 1 : self.ends[element] - 1]
        return tag.split(None, 1)[0].rstrip(b"/").decode(errors="replace")

    def name(self, element: int) -> str:
        """Without any prefix; "" for an item that is no start tag."""
        return self._names[self._numbers[element]] if self._numbers[element] >= 0 else ""

    def by_name(self, values: Mapping[str, int], default: int = 0) -> Array:
        """A number for each item, which is 0 for all but start tags."""
        table = [values.get(name, default) for name in self._names]
        return np.array([*table, 0], np.uint16)[self._numbers]

    def are(self, names: str, elements: Array | slice = slice(None)) -> Array:
        """Which elements have one of these names."""
        wanted = names.split()
        return np.array([*(name in wanted for name in self._names), False])[self._numbers[elements]]

    def named(self, names: str) -> Array:
        absent = set(names.split()).isdisjoint(self._names)
        return np.empty(0, np.int64) if absent else np.flatnonzero(self.are(names))

    def with_attributes(self) -> Array:
        """The elements whose start tags are longer than their end tags."""
        lengths = self.ends - self.starts[:-1]
        return np.flatnonzero(
            (self.kinds == OPEN) & (lengths > lengths.take(self.partners, mode="clip"))
        )

    def holders(self, items: Array) -> Array:
        """The element that holds the gap after each of these items."""
        return np.where(self.kinds[items] == OPEN, items, self.parents[items])

    def enclosing(self, elements: Array) -> Array:
        """For each item, the innermost of these elements that is or holds it, or 0."""
        nearest = np.zeros(len(self), np.int64)
        nearest[elements] = elements
        return _inherit(nearest, self.parents) if len(elements) else nearest

    def attribute(self, elements: Array, name: str) -> Strings:
        """The values as they are written. One that is missing is empty, and starts at 0."""
        spans = _values(
            self.data, self.starts[elements], self.ends[elements], byte_array(name.encode())
        )
        return Strings(self.data, *spans)

    def judged(self, elements: Array, name: str, judge: Callable[[str], int]) -> Array:
        """A small number for each element's value of an attribute; 0 where there is none."""
        verdicts = np.zeros(len(elements), np.uint8)
        if len(elements) and name.encode() in self.xml:
            values = self.attribute(elements, name)
            present = values.starts > 0
            distinct, numbers = values[present].distinct()
            found = [judge(distinct.at(i)) for i in range(len(distinct))]
            verdicts[present] = np.array(found, np.uint8)[numbers]
        return verdicts

    def having(self, elements: Array, name: str, pattern: str) -> Array:
        """Those of the elements that have the attribute, with the pattern found in its value."""
        if not len(elements):
            return elements
        search = re.compile(pattern, re.IGNORECASE).search
        return elements[self.judged(elements, name, lambda value: bool(search(value))) > 0]

    def attributes(self, element: int) -> dict[str, str]:
        tag = self.xml[self.starts[element] : self.ends[element]].decode(errors="replace")
        return {
            name.rpartition(":")[2]: " ".join(html.unescape(value).split())
            for name, _, value in _ATTRIBUTE.findall(tag)
            if not name.startswith("xmlns")
        }

    def text(self, element: int) -> str:
        """All the text in an element, for metadata and short marks."""
        inner = self.xml[self.ends[element] : self.starts[self.partners[element]]]
        plain = re.sub(rb"(?s)<!--.*?-->|<!\[CDATA\[|]]>|<[^<>]*>", b"", inner)
        return " ".join(html.unescape(plain.decode(errors="replace")).split())


def unbroken(spans: Strings) -> Strings:
    """XML may break a line anywhere, but a list of strings cannot hold a line break."""
    broken = np.flatnonzero(spans.contains("\n"))
    lines = [" ".join(spans.at(i).split()) for i in broken.tolist()]
    return spans.replaced(broken, Strings.of(lines)) if lines else spans


@helper
def _past(data: Array, position: int, mark: int, marks: int) -> int:
    """The position after the next `>` that follows so many marks, or 0."""
    for i in range(position + marks, len(data)):
        if data[i] == _GREATER and data[i - 1] == mark and data[i - marks] == mark:
            return i + 1
    return 0


@helper
def _past_byte(data: Array, position: int, byte: int) -> int:
    for i in range(np.uint64(position), np.uint64(len(data))):
        if data[i] == byte:
            return np.int64(i) + 1  # type: ignore[return-value]
    return 0


@helper
def _past_tag(data: Array, position: int) -> int:
    valued = False  # A quotation mark opens a value only after `=`, as lxml keeps odd HTML names.
    while position < len(data):
        byte = data[np.uint64(position)]
        position += 1
        if byte == _GREATER:
            return position
        if valued and (byte == _QUOTE or byte == _APOSTROPHE):  # noqa: SIM109
            position = _past_byte(data, position, byte)
            if not position:
                break
        valued = byte == _EQUALS or (valued and byte <= _SPACE)
    return 0


@helper
def _past_declaration(data: Array, position: int) -> int:
    """A doctype ends at its `[`, so that the declarations in it are items of their own."""
    while 0 < position < len(data):
        byte = data[position]
        position += 1
        if byte == _GREATER or byte == _LEFT:  # noqa: SIM109
            return position
        if byte == _QUOTE or byte == _APOSTROPHE:  # noqa: SIM109
            position = _past_byte(data, position, byte)
    return 0


@helper
def _item(data: Array, start: int) -> tuple[int, int, int]:
    """The kind, end and name's hash of the item here. The end is 0 if the item is cut off."""
    if data[start] == _SOFT_LEAD:
        return REFERENCE, start + 2, 0
    if data[start] == _AMPERSAND:
        return REFERENCE, _past_byte(data, start, _SEMICOLON), 0
    if data[start] == _RIGHT:
        return OTHER, start + 3, 0
    if start + 3 > len(data):
        return OTHER, 0, 0
    if data[start + 1] == _SLASH:
        return CLOSE, _past_byte(data, start, _GREATER), 0
    if data[start + 1] == _QUESTION:
        return OTHER, _past(data, start + 2, _QUESTION, 1), 0
    if data[start + 1] == _BANG:
        if data[start + 2] == _DASH:
            return OTHER, _past(data, start + 4, _DASH, 2), 0
        if data[start + 2] == _LEFT:
            return CDATA, start + len("<![CDATA[") if _past(data, start, _RIGHT, 2) else 0, 0
        return OTHER, _past_declaration(data, start + 2), 0
    local = position = start + 1
    while position < len(data):
        byte = data[np.uint64(position)]
        if byte <= _SPACE or byte == _GREATER or byte == _SLASH:  # noqa: SIM109
            break
        position += 1
        local = position if byte == _COLON else local
    end = _past_tag(data, position) if position > start + 1 else 0
    return (
        EMPTY if end and data[end - 2] == _SLASH else OPEN,
        end,
        hash_bytes(data, local, position),
    )


@helper
def _gap_end(data: Array, position: int) -> int:
    for i in range(np.uint64(position), np.uint64(len(data))):
        byte = data[i]
        if byte == _LESS or byte == _AMPERSAND:  # noqa: SIM109
            return np.int64(i)  # type: ignore[return-value]
        if (
            byte == _SOFT_LEAD
            and np.int64(i) + 1 < len(data)
            and data[np.int64(i) + 1] == _SOFT_TRAIL
        ):
            return np.int64(i)  # type: ignore[return-value]
    return len(data)


@kernel
def _scan(data: Array) -> tuple[Array, Array, Array, Array, Array, Array, Array]:
    """Stops before an item that is cut off."""
    size = 2
    for i in range(len(data)):
        byte = data[i]
        size += (byte == _LESS) | (byte == _AMPERSAND) | (byte == _SOFT_LEAD) | (byte == _RIGHT)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    partners, parents = np.empty(size, np.int64), np.empty(size, np.int64)
    kinds, wordy = np.empty(size, np.uint8), np.empty(size, np.bool_)
    hashes = np.empty(size, np.int64)
    count = start = end = name = inside = 0
    kind = OTHER
    while True:
        starts[count], ends[count], kinds[count], hashes[count] = start, end, kind, name
        partners[count] = count
        if kind == CLOSE:
            partners[count], partners[inside] = inside, count
            inside = parents[inside]
        parents[count] = inside
        inside = count if kind == OPEN else inside
        start = _past(data, end, _RIGHT, 2) - 3 if kind == CDATA else _gap_end(data, end)
        start = max(start, end)
        while end < start and data[end] <= _SPACE:
            end += 1
        wordy[count] = end < start and inside > 0
        count += 1
        if start >= len(data):
            break
        kind, end, name = _item(data, start)
        if not start + 2 <= end <= len(data):
            break
    starts[count] = start
    while inside:
        partners[inside], inside = count, parents[inside]
    return (
        starts[: count + 1],
        ends[:count],
        kinds[:count],
        partners[:count],
        parents[:count],
        wordy[:count],
        hashes[:count],
    )


@kernel
def _inherit(values: Array, parents: Array) -> Array:
    for i in range(len(values)):
        if not values[i]:
            values[i] = values[parents[i]]
    return values


@kernel
def _values(data: Array, starts: Array, ends: Array, name: Array) -> tuple[Array, Array]:
    firsts, lasts = np.zeros(len(starts), np.int64), np.zeros(len(starts), np.int64)
    for i in range(len(starts)):
        position, tag = starts[i], data[: ends[i]]
        while True:
            equals = _past_byte(tag, position, _EQUALS)
            if not equals:
                break
            last, first = equals - 1, equals
            while tag[last - 1] <= _SPACE:
                last -= 1
            while tag[first] <= _SPACE:
                first += 1
            position = _past_byte(tag, first + 1, tag[first])
            if not position:
                break
            before, same = last - len(name) - 1, 0
            while before > 0 and same < len(name) and tag[before + 1 + same] == name[same]:
                same += 1
            if same == len(name) and (tag[before] <= _SPACE or tag[before] == _COLON):
                firsts[i], lasts[i] = first + 1, position - 1
                break
    return firsts, lasts

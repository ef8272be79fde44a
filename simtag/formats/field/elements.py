"""The elements of a whole XML file, a column of values at a time, with their places in it."""

import html
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from logdice.compiled import Array, kernel
from simtag.formats import markup
from simtag.formats.outline import Outline
from simtag.system.files import Source
from simtag.text.hashing import Index
from simtag.text.strings import Strings

_ZERO = ord("0")
# UTF-8 with no DOCTYPE, which could declare entities: the bytes mean what they say.
_PLAIN = re.compile(
    rb"(?:\xef\xbb\xbf)?+(?:<\?xml(?![^>]*encoding\s*=\s*['\"](?!utf-?8))[^>]*>)?+"
    rb"(?:\s|<!--.*?-->|<\?(?!xml\s).*?\?>)*+<[A-Za-z_](?!\0)",
    re.DOTALL | re.IGNORECASE,
)
_ESCAPES = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ") | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {x: f"&#{ord(x)};" for x in "\t\n\r"}
)


def _checked(source: Source) -> bytearray:
    """lxml judges every file, and rewrites one that is not plain."""
    from lxml import etree

    held = bytearray()
    if _PLAIN.match(source.start):
        for chunk in markup.checked(source.name, source.raw):
            held += chunk
        return held
    root = markup.parse(source.name, source.raw).getroot()
    return bytearray(etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n")


class Elements:
    """Those with the given names, numbered in the order of the file.

    Element i is data[starts[i]:ends[i]], and its content data[inners[i]:inner_ends[i]].
    Its parent is the nearest of them around it, or -1.
    """

    def __init__(self, source: Source, names: Sequence[str]) -> None:
        self._outline = outline = Outline(_checked(source))
        self.data, self._names = outline.data, names
        self.newline = "\r\n" if b"\r\n" in source.start[:2000] else "\n"
        kinds = outline.by_name({name: kind for kind, name in enumerate(names, 1)})
        self._items = items = np.flatnonzero(kinds)
        self.kinds, closers = kinds[items], outline.partners[items]
        self.starts, self.inners = outline.starts[items], outline.ends[items]
        self.ends = outline.ends[closers]
        self.inner_ends = np.maximum(outline.starts[closers], self.inners)
        numbers = np.full(len(outline), -1, np.int32)
        numbers[items] = np.arange(len(items))
        self.parents = numbers[outline.enclosing(items)[outline.parents[items]]]

    def named(self, *names: str, under: Array | None = None) -> Array:
        """The elements with one of these names; with `under`, only the children of those."""
        wanted = self.kinds == self._names.index(names[0]) + 1
        for name in names[1:]:
            wanted |= self.kinds == self._names.index(name) + 1
        found = wanted.nonzero()[0]
        return found if under is None else found[self.among(under, self.parents[found]) >= 0]

    def among(self, some: Array, elements: Array) -> Array:
        """For each element, its position in `some`, or -1."""
        positions = np.full(len(self.kinds) + 1, -1, np.int32)
        positions[some] = np.arange(len(some))
        return np.asarray(positions[elements])

    def attribute(self, elements: Array, name: str) -> Strings:
        """Its value in each element as it is written, or an empty string."""
        return self._outline.attribute(self._items[elements], name)

    def label(self, elements: Array, name: str) -> list[str]:
        """An attribute's value in each element, as text."""
        values, xml = self.attribute(elements, name), self._outline.xml
        spans = zip(values.starts.tolist(), values.ends.tolist(), strict=True)
        return [html.unescape(xml[start:end].decode()) if end else "" for start, end in spans]

    def labels(self, elements: Array, name: str) -> Strings:
        """The same for many elements with few different values."""
        repeats, firsts = Index().add(self.attribute(elements, name).hashes())
        return Strings.of([x.strip() for x in self.label(elements[firsts], name)])[repeats]

    def text(self, elements: Array) -> Strings:
        """All the text inside each element, on one line."""
        written = Strings(self.data, self.inners[elements], self.inner_ends[elements])
        texts = Strings.zip(len(written), written.stripped())
        odd = (texts.data < ord(" ")) | (texts.data == ord("<")) | (texts.data == ord("&"))
        if not odd.any():
            return texts
        which = np.unique(np.searchsorted(texts.ends, np.flatnonzero(odd), "right"))
        distinct, repeats = texts[which].distinct()
        plain = Strings.of([_plain(distinct.at(i)) for i in range(len(distinct))])
        return texts.replaced(which, plain[repeats])

    def indents(self, elements: Array, closing: bool = False) -> Strings:
        """The white space before each element, or before its end tag."""
        outline, items = self._outline, self._items[elements]
        items = outline.partners[items] if closing else items
        ends = outline.starts[items]
        starts = np.where(outline.wordy[items - 1], ends, outline.ends[items - 1])
        return Strings(self.data, starts, ends)

    @cached_property
    def _breaks(self) -> Array:
        return np.flatnonzero(self.data == ord("\n"))

    def lines(self, elements: Array) -> Array:
        return np.asarray(np.searchsorted(self._breaks, self.starts[elements]) + 1)


def _plain(content: str) -> str:
    from lxml import etree

    # A prefix may be declared outside the piece.
    piece = etree.fromstring(f"<x>{content}</x>", etree.XMLParser(recover=True))
    return " ".join(str(piece.xpath("string()")).split())


def escape(text: str) -> str:
    """As the content of an element or an attribute."""
    return text if text.isalnum() else text.translate(_ESCAPES)


def one_of(values: Strings, *wanted: str) -> Array:
    found = np.zeros(len(values), bool)
    for text in wanted:
        same_size = (values.lengths == len(text.encode())).nonzero()[0]
        found[same_size] |= values[same_size].contains(text) if text else True
    return found


def numbers(values: Strings) -> Array:
    """The number that each value ends in, or -1."""
    return _numbers(values.data, values.starts, values.ends)


@kernel
def _numbers(data: Array, starts: Array, ends: Array) -> Array:
    found = np.full(len(starts), -1, np.int64)
    for i in range(len(starts)):
        at, unit = ends[i] - 1, 1
        while at >= starts[i] and _ZERO <= data[at] <= _ZERO + 9 and unit < 10**17:
            found[i] = max(found[i], 0) + (data[at] - _ZERO) * unit
            at, unit = at - 1, unit * 10
    return found

"""Opening users' XML safely, and splicing bytes into a copy.

expat reads what may be copied, since it tells at which byte each tag stands. lxml reads the rest,
and is imported only then. Neither reads anything outside the file, and both refuse entities that
expand without bound.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from html.entities import html5
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from simtag.formats.splicing import Splice, spliced_parts
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source, joined
from simtag.system.garbage import not_collected

if TYPE_CHECKING:
    from lxml.etree import _Element

ENCODING = re.compile(rb"""(<\?xml\s[^>]*?encoding\s*=\s*["'])([\w.:-]+)""")
_SAFE: dict[str, Any] = {"resolve_entities": "internal", "no_network": True}
_PROLOG = r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(rf"{_PROLOG}<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ESCAPES = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ") | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {x: f"&#{ord(x)};" for x in "\t\n\r"}
)
# A `Tree` notes an element's places among its attributes, under names that XML does not allow.
_START, _END = "<", ">"


def root_name(source: Source) -> str:
    """The name of the first element without its prefix, or "" if the file begins otherwise."""
    match = _ROOT.match(source.head)
    return match[1] if match else ""


def escape(text: str) -> str:
    """As the content of an element or an attribute."""
    return text if text.isalnum() else text.translate(_ESCAPES)


def _fault(name: str, line: int, cause: str) -> SimtagError:
    endless = re.search("amplification|loop|recursive", cause)
    problem = f"this is not whole XML ({cause}); export it again"
    problem = "its entities expand without bound; remove them" if endless else problem
    return SimtagError(problem, file=name, place=line)


def new_parser(name: str, namespaces: bool = False) -> Any:
    """With `namespaces`, a name comes as `URI name prefix`."""
    parser = expat.ParserCreate("utf-8", " " if namespaces else None)
    parser.namespace_prefixes = namespaces

    def outside(entity: str | None, *_: object) -> int:
        raise SimtagError(
            f"the entity '&{(entity or '').split()[-1]};' points outside the file, where simtag "
            "never reads; put its text in its place",
            file=name,
            place=parser.CurrentLineNumber,
        )

    def undeclared(entity: str, is_parameter: int) -> None:
        """A DTD in another file is never read. HTML's names serve for its entities."""
        if not is_parameter and parser.CharacterDataHandler:
            parser.CharacterDataHandler(html5.get(f"{entity};") or str(outside(entity)))

    parser.ExternalEntityRefHandler, parser.SkippedEntityHandler = outside, undeclared
    return parser


def parsed(source: Source, parser: Any) -> Iterator[bytes]:
    """The file as UTF-8, each chunk after the parser has called its handlers for it."""
    if declared := ENCODING.match(source.start):
        source.declare(declared[2].decode())
    try:
        for chunk in source.decoded():
            with not_collected():
                parser.Parse(chunk)
            yield chunk
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise _fault(source.name, error.lineno, expat.ErrorString(error.code) or "") from None


def tag_end(data: bytes | bytearray, start: int) -> int:
    """Of the tag that expat has found at `start`."""
    found = _TAG.match(data, start)
    return found.end() if found else start


def opening_of_copy(source: Source, data: bytes) -> bytes:
    """The first bytes of a copy, which is in UTF-8 and has to say so."""
    declared = ENCODING.match(data)
    if declared and declared[2].upper() != b"UTF-8":
        data = declared[1] + b"UTF-8" + data[declared.end() :]
    return codecs.BOM_UTF8 + data if source.start.startswith(codecs.BOM_UTF8) else data


class Tree:
    """A file's elements, which know their places in its bytes."""

    def __init__(self, source: Source) -> None:
        self.source, self.data, self._builder = source, bytearray(), TreeBuilder()
        self.parser = parser = new_parser(source.name)
        self.top = self._builder.start("", {})  # Holds the root, while that is still being read.
        begin, finish = self._builder.start, self._builder.end

        def start(name: str, attributes: dict[str, Any]) -> None:
            attributes[_START] = parser.CurrentByteIndex
            begin(name, attributes)

        def end(name: str) -> None:
            finish(name).set(_END, parser.CurrentByteIndex)

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.buffer_text = self._builder.data, True
        self._counted = 0, 1

    def growing(self) -> Iterator[None]:
        """Pauses after each chunk, so that finished elements can be used and cleared."""
        for chunk in parsed(self.source, self.parser):
            self.data += chunk
            yield
        self.parser = None  # Its handlers refer back to it, which would keep the memory.
        yield

    @staticmethod
    def has_ended(element: Element) -> bool:
        return element.get(_END) is not None

    @staticmethod
    def start(element: Element) -> int:
        return int(element.attrib[_START])

    def line(self, element: Element) -> int:
        """Quick for elements that are asked for in their order."""
        start = self.start(element)
        position, line = self._counted if self._counted[0] <= start else (0, 1)
        self._counted = start, line + self.data.count(b"\n", position, start)
        return self._counted[1]

    def is_empty_tag(self, element: Element) -> bool:
        return self.data[tag_end(self.data, self.start(element)) - 2] == ord("/")

    def end(self, element: Element) -> int:
        last_tag = self.start(element) if self.is_empty_tag(element) else element.attrib[_END]
        return tag_end(self.data, int(last_tag))

    def _before_spaces(self, position: int) -> int:
        while position and self.data[position - 1] <= ord(" "):
            position -= 1
        return position

    def indent(self, element: Element) -> str:
        """The white space before it."""
        start = self.start(element)
        return self.data[self._before_spaces(start) : start].decode()

    @cached_property
    def newline(self) -> str:
        return "\r\n" if b"\r\n" in self.data[:2000] else "\n"

    def removing(self, element: Element) -> Splice:
        return Splice(self._before_spaces(self.start(element)), self.end(element))

    def replacing(self, element: Element, text: str) -> Splice:
        return Splice(self.start(element), self.end(element), text)

    def after(self, element: Element, text: str) -> Splice:
        return Splice(self.end(element), self.end(element), text)

    def appending(self, element: Element, text: str) -> Splice:
        """After its last child. At most once for an element."""
        if self.is_empty_tag(element):
            return Splice(self.end(element) - 2, self.end(element), f">{text}</{element.tag}>")
        place = self._before_spaces(int(element.attrib[_END]))
        return Splice(place, place, text)

    def copy(self, splices: Iterable[Splice] = ()) -> bytes:
        return opening_of_copy(self.source, b"".join(spliced_parts(self.data, splices)))


def text_of(element: Any) -> str:
    """All the text in an element, on one line."""
    text = "".join(element.itertext()) if len(element) else element.text or ""
    return text if text.isalnum() else " ".join(text.split())


@contextmanager
def _explained(name: str) -> Iterator[None]:
    from lxml import etree

    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = " ".join(error.msg.partition(", line")[0].split())
        raise _fault(name, error.lineno or 1, cause) from None


def parse(name: str, chunks: Iterable[bytes]) -> _Element:
    from lxml import etree

    with _explained(name):
        return etree.fromstring(joined(name, chunks, limits.ZIP_BYTES), etree.XMLParser(**_SAFE))


def finished(name: str, chunks: Iterable[bytes], tags: Sequence[str]) -> Iterator[_Element]:
    """Each element with one of these tags, as soon as it ends. `release` frees its memory."""
    from lxml import etree

    parser: Any = etree.XMLPullParser(["end"], tag=tags, remove_comments=True, **_SAFE)
    with _explained(name):
        for chunk in chunks:
            parser.feed(chunk)
            yield from (element for _, element in parser.read_events())
        parser.close()


def release(element: Any) -> None:
    """The parser may still be writing after this element, so only the one before it can go."""
    element.clear(keep_tail=True)
    before = element.getprevious()
    if before is not None and before.tag == element.tag:
        element.getparent().remove(before)

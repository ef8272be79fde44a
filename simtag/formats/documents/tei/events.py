"""An XML file of any size as a list of events: the starts and ends of elements, and text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from simtag.formats import xml
from simtag.system.files import Source

XML_ID = "http://www.w3.org/XML/1998/namespace id xml"
WORD_ELEMENTS = frozenset(["w", "pc", "tok", "token"])


class Surroundings(NamedTuple):
    """What an element has from those around it."""

    hidden: bool = False
    in_header: bool = False
    running: bool = False  # It stands in running text.
    speaker: str = ""
    sentence: int = 0  # A number for the `<s>` that it is in.
    document: dict[str, str] | None = None


_OUTERMOST = Surroundings()


@dataclass(slots=True, eq=False)
class WordTag:
    """The start tag of an element that marks a word, or a part of one."""

    start: int
    attributes: dict[str, str]


@dataclass(slots=True, eq=False)
class XmlElement:
    name: str
    attributes: dict[str, str]
    parent: Any
    start: int  # The byte at which its start tag begins.
    first: int  # The number of its first event.
    end: int = -1  # The same for its end tag, once that is read.
    last: int = -1
    has_text: bool = False  # Of its own.
    has_words: bool = False  # As children.
    role: int = 0
    context: Surroundings = _OUTERMOST
    word: WordTag | None = None  # Of the word that it is, or is in.


# An element alone is its start, and in a list its end. Text comes with its first byte, the element
# that holds it, and whether it is in CDATA. A reference such as `&amp;` is a text of its own.
type TextEvent = tuple[str, int, XmlElement, bool]
type Event = XmlElement | list[XmlElement] | TextEvent


@cache
def local_name(name: str) -> str:
    """expat gives `URI name prefix`, or as much of that as there is."""
    return name.split(" ")[" " in name]


class Events:
    """Those that have been read and not yet forgotten, with the bytes that they came from."""

    def __init__(self, source: Source) -> None:
        self._source, self.prefix = source, ""  # The root's, with its colon.
        self.events: list[Event] = []
        self.forgotten = 0
        self.top = XmlElement("", {}, None, 0, -1)

    def read(self) -> Iterator[bytes]:
        """Yields each chunk of the file once its events are in the list."""
        parser = xml.new_parser(self._source.name, namespaces=True)
        events, add, current, quoted = self.events, self.events.append, self.top, False

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal current
            if current is self.top and name.count(" ") == 2:
                self.prefix = name.rpartition(" ")[2] + ":"
            if (name := local_name(name)) in WORD_ELEMENTS:
                current.has_words = True
            number = self.forgotten + len(events)
            add(current := XmlElement(name, attributes, current, parser.CurrentByteIndex, number))

        def end(name: str) -> None:
            nonlocal current
            current.end, current.last = parser.CurrentByteIndex, self.forgotten + len(events)
            add([current])
            current = current.parent

        def text(content: str) -> None:
            if not current.has_text and not content.isspace():
                current.has_text = True
            add((content, parser.CurrentByteIndex, current, quoted))

        def cdata() -> None:
            nonlocal quoted
            quoted = not quoted

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.StartCdataSectionHandler = parser.EndCdataSectionHandler = cdata
        parser.CharacterDataHandler = text
        return xml.parsed(self._source, parser)

    def inside(self, element: XmlElement, most: int = 200) -> list[Event]:
        """The first events in an element."""
        first = element.first + 1 - self.forgotten
        size = min(element.last - element.first - 1, most) if element.last >= 0 else most
        return self.events[first : first + size]

    def text(self, element: XmlElement) -> str:
        """For metadata and short marks."""
        return " ".join("".join(x[0] for x in self.inside(element) if isinstance(x, tuple)).split())

    def neighbour(self, number: int, step: int) -> Event | None:
        """The next event in one direction that is not white space."""
        at = number - self.forgotten + step
        while 0 <= at < len(self.events):
            if not (isinstance(event := self.events[at], tuple) and event[0].isspace()):
                return event
            at += step
        return None

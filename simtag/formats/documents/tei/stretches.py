"""XML of any size, cut between its paragraphs into stretches that can be tagged one by one."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    HIDDEN,
    LINE,
    SOFT_HYPHEN,
    SPACE,
    Draft,
    Prose,
)
from simtag.formats.documents.tei.events import (
    WORD_ELEMENTS,
    XML_ID,
    Events,
    Surroundings,
    TextEvent,
    WordTag,
    XmlElement,
    local_name,
)
from simtag.formats.documents.tei.roles import (
    HEADERS,
    JOIN,
    ROOTS,
    STYLES,
    TIGHT,
    TURN,
    ElementRoles,
)
from simtag.system import limits
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Source
from simtag.system.garbage import not_collected

LOOK_AHEAD = 1 << 18  # An element's role depends on what follows it, up to so many bytes.
_PARAGRAPH_BYTES = 1 << 22  # A longer one is cut at a line, to bound memory.
_DOCUMENTS = ("doc", "document", "article", "text")  # In other XML, if they have attributes.
_WORDS_TO_A_SPACE = 10  # With more, the file has no white space between its `<w>`s.
_HYPHEN = re.compile(r"(?<=[^\0-\-])-$")
_NOT_SIGN = "\N{NOT SIGN}"  # Transcribers' sign for a hyphen at a line's end.


class Stretch(NamedTuple):
    data: bytes
    start: int  # Its first byte's place in the file.
    line: int
    drafts: list[Draft]  # The origins of their parts are text events, or None for an added space.
    documents: list[dict[str, str] | None]  # For each draft, that which begins with it.
    prefix: str


class _Walker:
    """Goes through the events, and gathers the text that is shown."""

    def __init__(self, source: Source, events: Events, is_tei: bool) -> None:
        self.events, self.roles, self.is_tei = events, ElementRoles(events, is_tei), is_tei
        self.prose = Prose()
        self.cut = 0, 0  # The last byte between paragraphs, and how many drafts lie before it.
        self._joining = self._after_soft_hyphen = False
        words = source.head.count("</w>")
        spaces = len(re.findall(r"</(?:w|pc)>\s|\s</w>|> <", source.head)) if words else 0
        self._word_role = TIGHT | SPACE * (words > _WORDS_TO_A_SPACE * (spaces + 1))

    @not_collected()
    def walk(self, events: list[Any]) -> None:
        for event in events:
            if type(event) is tuple:
                self._text(event)
            elif type(event) is list:
                if (element := event[0]).role & ~TIGHT and not element.context.hidden:
                    self._edge(element, False)
            else:
                self._start(event)

    def _start(self, element: XmlElement) -> None:
        name, parent = element.name, element.parent
        context = element.context = parent.context
        if name in WORD_ELEMENTS and not (element.has_words or parent.word or parent.role & TIGHT):
            role = self._word_role  # By far the commonest case, if any is.
            element.word = WordTag(element.start, element.attributes)
        elif name in STYLES and context.running and self._is_plain(element):
            role, element.word = 0, parent.word
        else:
            role = 0 if context.hidden else self.roles.of(element)
            if not role & ASIDE:
                marks_word = not parent.word and self.roles.marks_word(element)
                element.word = (
                    WordTag(element.start, element.attributes) if marks_word else parent.word
                )
            if changes := self._changes(element, role):
                context = element.context = context._replace(**changes)
        element.role = role
        if role & ~TIGHT and not context.hidden:
            self._edge(element, True)

    @staticmethod
    def _is_plain(element: XmlElement) -> bool:
        """Whether a style is no more than that: neither an alternative nor a note's mark."""
        return not element.parent.role & TIGHT and "sup" not in str(element.attributes).lower()

    def _changes(self, element: XmlElement, role: int) -> dict[str, Any]:
        """To the context, for what is inside this element."""
        name, attributes, context = element.name, element.attributes, element.context
        changes: dict[str, Any] = {"hidden": True} if role & HIDDEN else {}
        if not context.running and self.roles.holds_running_text(element):
            changes["running"] = True
        if name in ("s", "sentence"):
            changes["sentence"] = element.first + 1
        elif name in ("u", "sp"):
            changes["speaker"] = attributes.get("who", "").replace("#", "")
        elif name == "titleStmt" if self.is_tei else name in HEADERS:
            changes["in_header"] = True
        elif name in ("title", "author") and context.in_header:
            value = self.events.text(element)
            if value and context.document is not None:
                context.document.setdefault(name, value)
        is_root = element.parent is self.events.top
        if name in ROOTS if self.is_tei else is_root or (name in _DOCUMENTS and attributes):
            changes["document"] = _metadata(element)
        return changes

    def _edge(self, element: XmlElement, opens: bool) -> None:
        role, prose = element.role, self.prose
        if role & (TURN | JOIN):
            if opens and not self._joining:
                self._line_end(role)
            return
        ends_line = role & (LINE | SPACE) and not opens
        overlong = ends_line and element.end - self.cut[0] > _PARAGRAPH_BYTES
        if role & (BLOCK | ASIDE) or overlong:
            self._joining = self._after_soft_hyphen = False
            prose.edge(role | BLOCK, opens, element if opens else None)
            if not (opens or prose.interrupted or role & ASIDE or element.word):
                self.cut = element.end, len(prose.drafts) - 1
        elif not self._joining:
            prose.edge(role, opens)

    def _line_end(self, role: int) -> None:
        parts, origins = self.prose.current.parts, self.prose.current.origins
        while parts and not parts[-1].strip(" \t"):
            parts.pop()
            origins.pop()
        if not parts:
            return
        parts[-1] = parts[-1].rstrip(" \t")
        ending = "".join(parts[-2:])[-2:]
        hyphen, sign = _HYPHEN.search(ending), len(ending) == 2 and ending[1] == _NOT_SIGN
        if sign or (hyphen and role & JOIN):
            parts[-1] = parts[-1][:-1]
        self._joining = bool(sign or hyphen or role & JOIN or self._after_soft_hyphen)
        if not self._joining:
            self.prose.add(" ")

    def _text(self, event: TextEvent) -> None:
        text, position, holder, quoted = event
        if holder.context.hidden:
            return
        if text.isspace():
            is_layout = self._joining or (holder.role & TIGHT and not holder.has_text)
            if not is_layout and self.prose.current.parts:
                self.prose.add(" ")
            return
        if self._joining or SOFT_HYPHEN in text:
            shown = text.lstrip(" \t") if self._joining else text
            position += len(text) - len(shown)
            for part in shown.split(SOFT_HYPHEN):
                if part:
                    self.prose.add(part, (part, position, holder, quoted))
                position += len((part + SOFT_HYPHEN).encode())
            self._joining, self._after_soft_hyphen = False, text.rstrip().endswith(SOFT_HYPHEN)
        else:
            self._after_soft_hyphen = False
            self.prose.add(text, event)


def _metadata(element: XmlElement) -> dict[str, str]:
    about = {local_name(key): " ".join(value.split()) for key, value in element.attributes.items()}
    if element.name in ROOTS:
        return {key: about[key] for key in ("id", "n", "lang") if key in about}
    return {
        key: value for key, value in about.items() if not key.lower().endswith("schemalocation")
    }


def _context(draft: Draft) -> Surroundings:
    """Of its first text."""
    context: Surroundings = next(filter(None, draft.origins))[2].context
    return context


def _if_new(document: dict[str, str] | None, begun: dict[int, object]) -> dict[str, str] | None:
    if id(document) in begun:
        return None
    begun[id(document)] = document
    return document


def about(draft: Draft) -> dict[str, str]:
    """A paragraph's id and speaker."""
    attributes = draft.opener.attributes if draft.opener else {}
    speaker = _context(draft).speaker
    found = {"id": attributes.get(XML_ID) or attributes.get("id"), "speaker": speaker}
    return {key: value for key, value in found.items() if value}


def of(source: Source, is_tei: bool) -> Iterator[Stretch]:
    """Together they hold all of the file's bytes."""
    events = Events(source)
    walker, data, start, line = _Walker(source, events, is_tei), bytearray(), 0, 1
    waiting: deque[tuple[int, int]] = deque()  # For each chunk, where its bytes and its events end.
    walked, begun = 0, dict[int, object]()  # The documents so far, by their identities.
    for chunk in chain(events.read(), [None]):
        data += chunk or b""
        waiting.append((size := start + len(data), events.forgotten + len(events.events)))
        while waiting and (chunk is None or size - waiting[0][0] >= LOOK_AHEAD):
            ready = waiting.popleft()[1]
            walker.walk(events.events[walked - events.forgotten : ready - events.forgotten])
            walked = ready
        end, count = (size, len(walker.prose.drafts)) if chunk is None else walker.cut
        if end > start:
            drafts = [x for x in walker.prose.drafts[:count] if any(x.origins)]
            documents = [_if_new(_context(draft).document, begun) for draft in drafts]
            yield Stretch(bytes(data[: end - start]), start, line, drafts, documents, events.prefix)
            line += data.count(b"\n", 0, end - start)
            del data[: end - start], walker.prose.drafts[:count]
            start, walker.cut = end, (end, 0)
            done = max(walked - 5000 - events.forgotten, 0)  # The last are still looked back at.
            del events.events[:done]
            events.forgotten += done
        if len(data) > limits.LINE_BYTES:
            problem = "over 200 MB without the end of a paragraph; check "
            raise SimtagError(problem, Option("format"), file=source.name, place=line)

"""Which elements of TEI and other XML hold the text that a reader sees, and how they divide it."""

import re

from simtag.formats.documents.prose import (
    ASIDE,
    BLOCK,
    HIDDEN,
    LINE,
    SPACE,
    is_note_mark,
    roles_by_name,
)
from simtag.formats.documents.tei.events import WORD_ELEMENTS, XML_ID, Events, XmlElement

TURN = 1 << 6  # A printed line's end: a space, except after a hyphen.
JOIN = 1 << 7  # A line's end inside a word. It takes the hyphen and the spaces with it.
TIGHT = 1 << 8  # White space between its children is only layout.

ROOTS = "TEI TEI.2 teiCorpus teiCorpus.2".split()
HEADERS = "teiHeader header cesHeader metadata meta".split()
STYLES = frozenset("hi emph b i em strong sub g supplied unclear add ex am expan abbr".split())
_RUNNING = frozenset("p para ab l s sentence head w choice app".split())
_RUNNING_IN_TEI = _RUNNING | {"u", "item", "cell", "note"}
_SHARED_ROLES = dict.fromkeys([*STYLES, "span", "sup", "c", "u"], 0) | roles_by_name(
    (HIDDEN, "teiHeader fw del script style math formula binaryObject"),
    (BLOCK, "p ab head div lg sp item list table row cell"),
    (ASIDE, "note footnote fn figure"),
    (LINE, "s"),
    (SPACE, "l space gap pause"),
    (TURN, "lb"),
    (TIGHT, " ".join(WORD_ELEMENTS) + " choice subst app rdgGrp"),
)
_TEI_ROLES = _SHARED_ROLES | roles_by_name(
    (HIDDEN, "facsimile standOff fsdDecl figDesc desc metamark index interp interpGrp span"),
    (HIDDEN, "spanGrp fs timeline wit witDetail listPerson listPlace listWit rt"),
    (BLOCK, " ".join(ROOTS) + " text front body back group floatingText"),
    (BLOCK, "div1 div2 div3 div4 div5 div6 div7 listBibl entry surface zone"),
    (BLOCK, "u speaker opener closer salute signed dateline byline trailer epigraph argument"),
    (BLOCK, "postscript titlePage titlePart docAuthor docImprint docEdition imprimatur castItem"),
    (ASIDE, "stage"),
    (SPACE, "line addrLine label vocal kinesic incident"),
)
_OTHER_ROLES = _SHARED_ROLES | roles_by_name(
    (HIDDEN, " ".join(HEADERS)), (BLOCK, "para paragraph"), (LINE, "sentence br"), (SPACE, "word")
)
# Of the alternatives in a `choice` or an `app`, the reading text has the first of the best rank.
_RANKS = {"corr": 2, "reg": 2, "expan": 2, "ex": 2, "lem": 2, "note": 0, "wit": 0, "witDetail": 0}
_INSIDE_WORD = ("inWord", "worddiv", "nobreak")
_BREAKS = ("lb", "pb", "cb", "milestone")


class ElementRoles:
    def __init__(self, events: Events, is_tei: bool) -> None:
        self._events, self.by_name = events, _TEI_ROLES if is_tei else _OTHER_ROLES
        self._running = _RUNNING_IN_TEI if is_tei else _RUNNING

    def holds_running_text(self, element: XmlElement) -> bool:
        return element.has_text or element.has_words or element.name in self._running

    def of(self, element: XmlElement) -> int:
        name, attributes, parent = element.name, element.attributes, element.parent
        if parent.name in ("choice", "app", "rdgGrp") and element is not self._chosen(parent):
            return HIDDEN
        if self._may_be_mark(element) and is_note_mark(self._events.text(element)):
            return HIDDEN
        if name in _BREAKS:
            if attributes.get("break") == "no" or attributes.get("type") in _INSIDE_WORD:
                return JOIN
            return SPACE if attributes.get("break") == "yes" else self.by_name.get(name, 0)
        if name == "gap" and attributes.get("unit", "").startswith(("char", "letter")):
            return 0  # Letters lost inside a word do not split it.
        if name == "seg" and not (parent.has_text or parent.has_words or parent.word):
            named = "id" in attributes or XML_ID in attributes  # As verses and utterances are.
            if named or " " in self._events.text(element):
                return BLOCK
        # An element of unknown kind is a block, unless it stands in running text.
        is_empty = element.last == element.first + 1
        return self.by_name.get(name, 0 if parent.context.running or is_empty else BLOCK)

    def _chosen(self, choice: XmlElement) -> XmlElement | None:
        inside = self._events.inside(choice, 5000)
        offered = [x for x in inside if isinstance(x, XmlElement) and x.parent is choice]
        return max(offered, key=lambda x: _RANKS.get(x.name, 1), default=None)

    def _may_be_mark(self, element: XmlElement) -> bool:
        name, attributes, events = element.name, element.attributes, self._events
        if name in ("ref", "xref", "anchor"):
            target, at = attributes.get("target", ""), element.first - events.forgotten
            before = events.events[at - 1] if at else None
            glued = not (isinstance(before, tuple) and before[0][-1].isspace())
            to_note = re.match(r"#(fn|ftn|note|n[-_.]?\d)", target) or (glued and target[:1] == "#")
            return bool(to_note or re.search("(?i)note|fn", attributes.get("type", "")))
        if name in ("label", "num") and re.search("(?i)verse|note", attributes.get("type", "")):
            return True
        looks = attributes.get("rend", "") + attributes.get("rendition", "")
        if "sup" not in looks.lower() and name not in ("label", "sup"):
            return False
        # A mark as it was printed: just before the note, or at its start.
        near = events.neighbour(element.last, 1), events.neighbour(element.first, -1)
        return any(isinstance(x, XmlElement) and x.name == "note" for x in near)

    def marks_word(self, element: XmlElement) -> bool:
        """Older TEI has punctuation in `<c>`. A `<w>` with no tag or text may only group others."""
        if element.name == "c":
            return not any(map(str.isalnum, self._events.text(element)))
        groups = element.has_words and not element.has_text and not element.attributes.get("pos")
        return element.name in WORD_ELEMENTS and not groups

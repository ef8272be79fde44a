"""Paragraphs of running text out of markup, given the role of each element."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from simtag.formats.running_text import Paragraph

# An element's roles are bits. One without any is inline markup, which does not even split a word.
HIDDEN = 1 << 0
BLOCK = 1 << 1  # Its edges end a paragraph.
ASIDE = 1 << 2  # It is read after the paragraph in which it stands.
LINE = 1 << 3  # Its edges end a line, and so a sentence.
SPACE = 1 << 4
KEEPS_LINES = 1 << 5  # The line breaks in its text count.

SOFT_HYPHEN = "\N{SOFT HYPHEN}"
_MARK = re.compile(r"\W*(?:\d+(?:\W\d+)?[a-z]?|[a-z]|[ivx]+)?\W*|\[[^\[\]]{1,20}\]")


def roles_by_name(*groups: tuple[int, str]) -> dict[str, int]:
    return {name: role for role, names in groups for name in names.split()}


def is_note_mark(text: str) -> bool:
    """Whether it is no more than a note's mark or a verse's number."""
    return 0 < len(text) < 50 and bool(_MARK.fullmatch(text))


@dataclass(slots=True)
class Draft:
    """A paragraph that is being gathered."""

    opener: Any = None  # The element at whose edge it begins.
    parts: list[str] = field(default_factory=list)
    origins: list[Any] = field(default_factory=list)  # Of the parts, where the reader needs them.


class Prose:
    def __init__(self) -> None:
        self.current = Draft()
        self.drafts = [self.current]
        self.interrupted: list[Draft] = []  # By the asides that are open.

    def add(self, text: str, origin: Any = None) -> None:
        self.current.parts.append(text)
        self.current.origins.append(origin)

    def edge(self, role: int, opens: bool, element: Any = None) -> None:
        """At the start or the end of an element that is not hidden."""
        if role & ASIDE and not opens:
            self.current = self.interrupted.pop()
        elif role & (BLOCK | ASIDE):
            self.interrupted += [self.current] if role & ASIDE else []
            self.current = Draft(element)
            self.drafts.append(self.current)
        elif role & (LINE | SPACE) and self.current.parts:
            self.add("\n" if role & LINE else " ")

    def walk(self, root: Any, role_of: Callable[[Any], int]) -> None:
        """Add the text in one of lxml's elements."""
        from lxml.etree import iterwalk

        walker, roles = iterwalk(root, ("start", "end")), [0]
        for event, element in walker:
            if opens := event == "start":
                role, text = role_of(element), element.text
                roles.append(role | roles[-1] & KEEPS_LINES)
            else:
                role, text = roles.pop(), element.tail if roles[1:] else None
            if role & HIDDEN and opens:
                walker.skip_subtree()
                continue
            if role and not role & HIDDEN:
                self.edge(role, opens)
            if text:
                self.add(text if roles[-1] & KEEPS_LINES else text.replace("\n", " "))

    def finished(self) -> Iterator[str]:
        """The paragraphs before the current one, which are then forgotten."""
        done = [draft for draft in self.drafts if draft is not self.current]
        self.drafts = [self.current]
        texts = ("".join(draft.parts).replace(SOFT_HYPHEN, "").strip() for draft in done)
        return filter(None, texts)


def as_document(texts: Iterable[str], title: str) -> Iterator[Paragraph]:
    document = {"title": title} if title else {}
    return (Paragraph(text, None if number else document) for number, text in enumerate(texts))

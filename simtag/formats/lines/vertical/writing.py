"""Writing vertical files. One that was read keeps its structure lines, and gets no others."""

import re
from typing import IO

from simtag.formats.columns import Columns
from simtag.formats.format import Results
from simtag.formats.lines.vertical.copying import USUAL_ORDER, token_lines
from simtag.formats.lines.vertical.structure import DOCUMENTS, opening
from simtag.formats.outlines import OutlineFollower
from simtag.formats.reading import Writing
from simtag.system.errors import Option, SimtagError
from simtag.text.batch import Batch, Outline

_DOCUMENT = re.compile(rf"(?mi)^\s*<(?:{'|'.join(DOCUMENTS)})[\s>]".encode())
_PROLOG = re.compile(rb"(?m)^[ \t]*<(?:\?xml|!DOCTYPE)\s.*\n")


def write(results: Results, stream: IO[bytes], writing: Writing) -> None:
    output = _Structure(stream, writing)
    for batch, columns in results:
        output.add(batch, columns)
        stream.flush()
        del batch, columns  # Not held while the next is made.
    stream.write(output.close("corpus").encode())


class _Structure:
    def __init__(self, stream: IO[bytes], writing: Writing) -> None:
        self._stream, self._writing, self._follower = stream, writing, OutlineFollower()
        self._open: list[str] = []  # The elements that simtag has begun.
        self._first: tuple[str, tuple[str, ...]] | None = None

    def close(self, name: str) -> str:
        """The lines that end this element, if it is open, and those inside it."""
        depth = self._open.index(name) if name in self._open else len(self._open)
        closed, self._open = self._open[depth:], self._open[:depth]
        return "".join(f"</{x}>\n" for x in reversed(closed))

    def _begin(self, name: str, about: dict[str, str]) -> str:
        lines = self.close(name) + self.close("p")
        self._open.append(name)
        return lines + (opening(name, about) if about else f"<{name}>\n")

    def add(self, batch: Batch, columns: Columns) -> None:
        outline, several = self._follower.of(batch), self._writing.several
        self._check_columns(batch, columns)
        head = "" if self._open or (batch.copy and not several) else self._begin("corpus", {})
        if not batch.copy:
            self._stream.write(head.encode())
            self._stream.write(token_lines(batch, columns, self._structure(outline), False).data)
            return
        text = batch.copy.rewritten(columns)
        if several and 0 in outline.documents:
            has_its_own = _DOCUMENT.search(text, 0, 1 << 16)
            head += self.close("doc") if has_its_own else self._begin("doc", outline.documents[0])
        self._stream.write(head.encode() + (_PROLOG.sub(b"", text) if several else text))

    def _structure(self, outline: Outline) -> dict[int, str]:
        paragraphs, before = set(outline.paragraphs.tolist()), {}
        for first in sorted(paragraphs | outline.documents.keys()):
            about = outline.documents.get(first)
            before[first] = "" if about is None else self._begin("doc", about)
            if first in paragraphs:
                before[first] += self._begin("p", outline.about.get(first, {}))
        return before

    def _check_columns(self, batch: Batch, columns: Columns) -> None:
        if not len(batch):
            return
        places = batch.copy.headings(columns) if batch.copy else USUAL_ORDER
        self._first = self._first or (batch.names[0], places)
        if places != self._first[1] and batch.names[0] != self._first[0]:
            raise SimtagError(
                f"has other columns than {self._first[0]}; write them apart, as with ",
                Option("output", "tagged/"),
                file=batch.names[0],
            )

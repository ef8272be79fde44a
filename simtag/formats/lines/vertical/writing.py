"""Writing vertical files. One that was read keeps its structure lines, and gets no others."""

import re
from collections import defaultdict
from typing import IO

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns, as_typed
from simtag.formats.format import Results, Writing
from simtag.formats.lines.breaks import at_sentence_starts
from simtag.formats.lines.vertical.reading import UncutOrigin, VerticalOrigin
from simtag.formats.lines.vertical.structure import escaped, opening
from simtag.formats.outlines import OutlineFollower
from simtag.formats.tables import copying
from simtag.system.errors import Option, SimtagError
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings

_PROLOG = re.compile(rb"(?m)^[ \t]*<(?:\?xml|!DOCTYPE)\s.*\n")


def write(results: Results, stream: IO[bytes], writing: Writing) -> None:
    output = _Output(stream, writing)
    for batch, columns in results:
        output.add(batch, columns)
        stream.flush()
        del batch, columns  # Not held while the next is made.
    stream.write(output.close("corpus").encode())


def _token_lines(batch: Batch, columns: Columns, before: dict[int, str], bare: bool) -> Array:
    """`before` holds the structure lines before some sentences. Those may be `bare` of <s>."""
    opener, closer = ("", "") if bare else ("<s>\n", "</s>\n")
    distinct = {text: i for i, text in enumerate(dict.fromkeys(["", *before.values()]))}
    choice = np.zeros(len(batch.sizes), np.intp)
    choice[list(before)] = [distinct[text] for text in before.values()]
    glued = np.zeros(len(batch), bool) if batch.glued is None else batch.glued.copy()
    glued[batch.multiwords.firsts] = False
    endings = glued.astype(np.intp)
    endings[batch.offsets[1:] - 1] += 2
    return Strings.zip(
        len(batch),
        at_sentence_starts(batch, whole_strings([x + opener for x in distinct])[choice]),
        *copying.cells_of(escaped(batch.words), columns),
        whole_strings(["\n", "\n<g/>\n", f"\n{closer}", f"\n{closer}<g/>\n"])[endings],
    ).data


class _Output:
    def __init__(self, stream: IO[bytes], writing: Writing) -> None:
        self._stream, self._writing, self._follower = stream, writing, OutlineFollower()
        self._open: list[str] = []  # The elements that simtag has begun.
        self._first: tuple[str, tuple[int, int]] | None = None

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
        origin, outline = batch.original, self._follower.of(batch)
        batch, columns = as_typed(batch, columns)
        columns = {name: escaped(cells) for name, cells in columns.items()}
        own = isinstance(origin, VerticalOrigin | UncutOrigin)
        self._check_layout(batch)
        head = (
            "" if self._open or (own and not self._writing.several) else self._begin("corpus", {})
        )
        if own and self._writing.several and 0 in outline.documents:
            wanted = not origin.shape.documents
            head += self._begin("doc", outline.documents[0]) if wanted else self.close("doc")
        self._stream.write(head.encode())
        if isinstance(origin, VerticalOrigin):
            text = copying.rewritten(*origin[:3], 1, columns, self._writing.guessed).tobytes()
        elif isinstance(origin, UncutOrigin):
            before: dict[int, str] = defaultdict(str)
            for sentence, tag in origin.tags:
                before[sentence] += tag + "\n"
            after = before.pop(len(batch.sizes), "").encode()
            text = _token_lines(batch, columns, before, origin.shape.sentences).tobytes() + after
        else:
            self._stream.write(_token_lines(batch, columns, self._structure(outline), False).data)
            return
        self._stream.write(_PROLOG.sub(b"", text) if self._writing.several else text)

    def _structure(self, outline: Outline) -> dict[int, str]:
        paragraphs, before = set(outline.paragraphs.tolist()), {}
        for first in sorted(paragraphs | outline.documents.keys()):
            about = outline.documents.get(first)
            before[first] = "" if about is None else self._begin("doc", about)
            if first in paragraphs:
                before[first] += self._begin("p", outline.about.get(first, {}))
        return before

    def _check_layout(self, batch: Batch) -> None:
        if not len(batch):
            return
        places = 0, 1
        if isinstance(batch.original, VerticalOrigin):
            grid, rows, roles, _ = batch.original
            places = roles.columns["word"], roles.columns.get("tag", grid.widths[rows[0]])
        self._first = self._first or (batch.names[0], places)
        if places != self._first[1] and batch.names[0] != self._first[0]:
            raise SimtagError(
                f"has other columns than {self._first[0]}; write them apart, as with ",
                Option("output", "tagged/"),
                file=batch.names[0],
            )

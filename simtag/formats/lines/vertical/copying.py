"""Token lines, new or as copies of those that were read."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns, as_typed, in_order
from simtag.formats.lines.breaks import at_sentence_starts
from simtag.formats.lines.grid import Grid
from simtag.formats.lines.vertical.structure import escaped
from simtag.formats.reading import Writing
from simtag.formats.tables.copying import Plan
from simtag.formats.tables.roles import ColumnRoles
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch, Copy
from simtag.text.strings import Strings

USUAL_ORDER = "word", "tag"


def token_lines(batch: Batch, columns: Columns, before: dict[int, str], bare: bool) -> Array:
    """`before` holds the structure lines before some sentences. Those may be `bare` of <s>."""
    batch, columns = as_typed(batch, columns)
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
        escaped(batch.words),
        *(part for cells in in_order(columns).values() for part in ("\t", escaped(cells))),
        whole_strings(["\n", "\n<g/>\n", f"\n{closer}", f"\n{closer}<g/>\n"])[endings],
    ).data


@dataclass
class TokenLinesCopy(Copy):
    grid: Grid
    rows: Array
    roles: ColumnRoles
    writing: Writing

    def headings(self, columns: Columns) -> tuple[str, ...]:
        places = self.roles.columns
        word, tag = places["word"], places.get("tag", self.grid.widths[self.rows[0]])
        return tuple({word: "word", tag: "tag"}.get(i, "") for i in range(max(word, tag) + 1))

    def rewritten(self, columns: Columns) -> bytes:
        width = int(self.grid.widths[self.rows].max(initial=1))
        columns = {name: escaped(cells) for name, cells in columns.items()}
        plan = Plan.of(self.roles, width, columns, self.writing)
        return plan.rewritten(self.grid, self.rows, columns)


@dataclass
class RunningTextCopy(Copy):
    """Of a file that was not yet cut into tokens."""

    batch: Batch
    tags: list[tuple[int, str]]  # Each with the number of the sentence after it.
    marks_sentences: bool

    def headings(self, columns: Columns) -> tuple[str, ...]:
        return USUAL_ORDER

    def rewritten(self, columns: Columns) -> bytes:
        before: dict[int, str] = defaultdict(str)
        for sentence, tag in self.tags:
            before[sentence] += tag + "\n"
        after = before.pop(len(self.batch.sizes), "").encode()
        return token_lines(self.batch, columns, before, self.marks_sentences).tobytes() + after

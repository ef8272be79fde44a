"""Writing predictions into a copy of CoNLL-U's lines."""

from dataclasses import dataclass

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns
from simtag.formats.lines.conllu import cells
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Writing
from simtag.system.files import Block
from simtag.text.appending import numerals
from simtag.text.batch import Copy
from simtag.text.strings import Strings


def field(grid: Grid, rows: Array, fields: tuple[str, ...], name: str) -> Strings:
    """The cells of a field that the file may lack."""
    return (
        grid.cells(rows, fields.index(name)) if name in fields else Strings.repeat("_", len(rows))
    )


def rearranged(text: bytes, fields: tuple[str, ...], wanted: tuple[str, ...]) -> bytes:
    """The same lines with other columns."""
    if fields == wanted or not text:
        return text
    grid = Grid("", Block(text, 1))
    lines = grid.lines()
    is_comment = (lines.first_bytes() == ord("#")) & (fields[0] != "form" or grid.widths == 1)
    rows = np.flatnonzero((grid.widths >= len(fields)) & (lines.lengths > 0) & ~is_comment)
    columns = {name: field(grid, rows, fields, name) for name in wanted}
    if "id" in wanted and "id" not in fields:
        counted = np.arange(len(rows))
        openers = np.where(np.diff(rows, prepend=-2) > 1, counted, 0)
        columns["id"] = numerals(counted - np.maximum.accumulate(openers) + 1)
    tabbed = [part for values in columns.values() for part in ("\t", values)][1:]
    return lines.replaced(rows, Strings.zip(len(rows), *tabbed)).joined().tobytes()


@dataclass
class ConlluCopy(Copy):
    grid: Grid
    rows: Array  # Of the words.
    fields: tuple[str, ...]
    writing: Writing

    def headings(self, columns: Columns) -> tuple[str, ...]:
        """CoNLL-U Plus gains the columns that it lacks."""
        wanted = [self.writing.tag_column if x == "tag" else x for x in columns]
        wanted = [x for x in cells.ANNOTATION if x in wanted]
        wanted += ["misc"] * any(name in columns for name in cells.IN_MISC)
        return (*self.fields, *(name for name in wanted if name not in self.fields))

    def rewritten(self, columns: Columns) -> bytes:
        grid, fields = self.grid, self.headings(columns)
        if fields != self.fields:
            grid = Grid(grid.name, Block(rearranged(grid.text, self.fields, fields), 1))
        values = cells.annotation(columns, self.writing.tag_column)
        misc = old = field(grid, self.rows, fields, "misc")
        misc = cells.without_extras(misc) if self.writing.guessed else misc
        if (misc := cells.with_extras(misc, columns)) is not old:
            values["misc"] = misc
        return grid.rewritten(self.rows, {fields.index(k): x for k, x in values.items()}).tobytes()

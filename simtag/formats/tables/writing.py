"""Writing a table. The first input decides its columns, and the others have to fit them."""

import codecs
from collections.abc import Callable
from itertools import chain
from typing import IO

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import EXTRAS, Columns, TextOrigin, as_typed, in_order
from simtag.formats.format import Results, Writing
from simtag.formats.lines.breaks import line_ends
from simtag.formats.tables import fields
from simtag.formats.tables.copying import Plan
from simtag.formats.tables.dialect import COMMAS, TABS
from simtag.formats.tables.headings import plain, role_of
from simtag.formats.tables.table import Table, TableOrigin
from simtag.formats.tables.workbook import Worksheet
from simtag.formats.tables.workbook_writing import Changes, edited_copy, new_workbook
from simtag.system.errors import Option, SimtagError
from simtag.text.batch import Batch
from simtag.text.strings import Strings, byte_array


def _by_row(origin: TableOrigin, columns: Columns) -> Columns:
    positions = origin.positions
    return columns if positions is None else {k: v[positions] for k, v in columns.items()}


class _Output:
    """Gives each batch as tab-separated rows."""

    def __init__(self, first: Batch, columns: Columns, writing: Writing, spreadsheet: bool) -> None:
        self._writing, self._first_name = writing, first.names[0]
        self._fields: fields.Fields | None = None
        self._last: Table | None = None
        self._sentence_open = False
        self.copied = first.original.table if isinstance(first.original, TableOrigin) else None
        if table := self.copied:
            plan = self._plan(table, columns)
            self._places, self._names = _layout(table, plan)
            self.header = self._names if spreadsheet and not table.roles.headings else []
            if table.roles.header_row >= 0 or table.dialect.quoted or table.sheet:
                self.header = []  # A spreadsheet's rows stay where they are.
            return
        self._names = ["word", *in_order(columns)]
        self._places = {name: place for place, name in enumerate(self._names)}
        if writing.several or fields.worth_writing(first):
            self._fields = fields.Fields(first)
        if self._fields:
            self.header = [*self._names, *self._fields.headings]
        else:
            self.header = self._names if spreadsheet else []

    def _plan(self, table: Table, columns: Columns) -> Plan:
        return Plan.of(table.roles, table.widest, columns, self._writing)

    def rows(self, batch: Batch, columns: Columns) -> Array:
        origin = batch.original if isinstance(batch.original, TableOrigin) else None
        table = origin.table if origin else None
        if origin and self._fits(origin.table, plan := self._plan(origin.table, columns)):
            text = plan.rewritten(origin.grid, origin.rows, _by_row(origin, columns))
            if origin.table is not self.copied:
                text = _under_header(origin, text)
        else:
            if table:
                self._refuse_other_columns(table, columns)
            text = self._composed(batch, columns)
        gap = self._sentence_open and table is not self._last
        if len(text):
            last_row = text[-1000:].tobytes()[:-1].rpartition(b"\n")[2]
            self._sentence_open, self._last = bool(last_row.strip()), table
        return np.insert(text, 0, ord("\n")) if gap and len(text) else text

    def _fits(self, table: Table, plan: Plan) -> bool:
        if not self.copied or table is self.copied:
            return bool(self.copied)
        places, names = _layout(table, plan)
        return places == self._places and list(map(_meaning, names)) == list(
            map(_meaning, self._names)
        )

    def _refuse_other_columns(self, table: Table, columns: Columns) -> None:
        """Only words, tags and the like can be moved under the first input's headings."""
        roles = table.roles.columns
        moved = {roles[x] for x in ("word", "sentence", *EXTRAS) if x in roles}
        moved |= {i for x, i in self._plan(table, columns).places.items() if x in self._places}
        moved |= fields.columns_in(table) if self._fields else set()
        if any(cell for row in table.head for i, cell in enumerate(row) if i not in moved):
            raise SimtagError(
                f"its columns differ from those for {self._first_name}; give each its own output, "
                "as with ",
                Option("output", "FOLDER/"),
                file=table.name,
            )

    def _composed(self, batch: Batch, columns: Columns) -> Array:
        batch, columns = as_typed(batch, columns)
        values = {**in_order(columns), **columns, "word": batch.words}
        if not isinstance(batch.original, TextOrigin):
            values = {name: _without_tabs(cells) for name, cells in values.items()}
        if lacking := [
            x for x in columns if x not in self._places and not columns[x].blank().all()
        ]:
            raise SimtagError(
                f"the table for {self._first_name} has no column {lacking[0]!r}; put this file "
                "first, or give each its own output, as with ",
                Option("output", "FOLDER/"),
                file=batch.names[0],
            )
        cells: list[Strings | str] = [""] * len(self._names)
        for name, place in self._places.items():
            cells[place] = values.get(name, "_")
        if self._fields:
            cells.append(self._fields.cells(batch))
        pieces = [piece for cell in cells for piece in ("\t", cell)][1:]
        return Strings.zip(len(batch), *pieces, line_ends(batch, "\n", "\n\n")).data


def _layout(table: Table, plan: Plan) -> tuple[dict[str, int], list[str]]:
    """Of a copy: the places of the word and of what is written, and all headings."""
    places = {"word": table.roles.columns["word"], **plan.places}
    names = dict.fromkeys(range(plan.width), "") | {i: name for name, i in places.items()}
    names |= dict(enumerate(table.roles.headings))
    kept = [names[i] for i in sorted(names) if i not in plan.stale]
    return {name: plan.final_place(i) for name, i in places.items()}, kept


def _meaning(heading: str) -> str:
    return role_of(heading) if role_of(heading) in ("word", "tag") else plain(heading)


def _under_header(origin: TableOrigin, text: Array) -> Array:
    above = origin.table.roles.header_row + 2 - origin.grid.first_line
    if above <= 0:
        return text
    return byte_array(b"".join(text.tobytes().split(b"\n", above)[above:]))


def _without_tabs(cells: Strings) -> Strings:
    tabbed = cells.contains("\t")
    return cells.replaced(tabbed, cells[tabbed].map(lambda cell: cell.replace("\t", " ")))


def _header(names: list[str]) -> bytes:
    return "\t".join(names).encode() + b"\n" if names else b""


def renderer(spreadsheet: bool, writing: Writing) -> Callable[[Batch, Columns], Array]:
    output: _Output | None = None

    def write(batch: Batch, columns: Columns) -> Array:
        nonlocal output
        if not output and not len(batch) and not isinstance(batch.original, TableOrigin):
            return byte_array(b"")
        opening = output is None
        output = output or _Output(batch, columns, writing, spreadsheet)
        style, text = COMMAS if spreadsheet else TABS, output.rows(batch, columns)
        table = output.copied
        if table and table.dialect.quoted == spreadsheet:
            # Spaces can part only cells that have none, and that are not empty.
            style = style if table.dialect.aligned and writing.several else table.dialect
        if opening:
            start = _header(output.header) + text.tobytes()
            if table and style != table.dialect:
                start = start.removeprefix(b"sep=\t\n")
            # Without the byte-order mark, Excel misreads UTF-8.
            return byte_array(codecs.BOM_UTF8 * spreadsheet + style.from_tabs(start, bool(table)))
        if style == TABS and not isinstance(batch.original, TableOrigin):
            return text
        return np.frombuffer(style.from_tabs(text.tobytes(), bool(table)), np.uint8)

    return write


def write_workbook(results: Results, stream: IO[bytes], writing: Writing) -> None:
    """A copy of the input, if that is one workbook with a word in each row."""
    filled = (result for result in results if len(result[0]))
    first = next(filled, None)
    if first is None:
        return
    sheet = first[0].original.table.sheet if isinstance(first[0].original, TableOrigin) else None
    if sheet and sheet.cells and not writing.several:
        stream.write(edited_copy([_changes(*x, writing) for x in chain([first], filled)]))
        return
    output = _Output(*first, writing, spreadsheet=True)
    rows = [output.rows(*result).tobytes() for result in chain([first], filled)]
    headed = not output.copied or bool(output.header) or output.copied.roles.header_row == 0
    stream.write(new_workbook(b"".join([_header(output.header), *rows]), headed))


def _changes(batch: Batch, columns: Columns, writing: Writing) -> tuple[Worksheet, Changes]:
    """A batch's worksheet, and those of its cells that differ."""
    if not isinstance(batch.original, TableOrigin):
        raise SimtagError(
            "holds running text; move it to a workbook of its own", file=batch.names[0]
        )
    table, grid, rows, _ = batch.original
    plan = Plan.of(table.roles, table.widest, columns, writing)
    values = plan.values(grid, rows, _by_row(batch.original, columns))
    values |= dict.fromkeys(plan.stale, Strings.repeat("", len(rows)))
    changes: Changes = []
    for column, cells in values.items():
        differ = cells.hashes() != grid.cells(rows, column).stripped().hashes()
        changes.append((column, rows[differ] + 1, cells[differ]))
    for column, name in plan.added.items() if table.roles.headings else ():
        changes.append((column, np.array([table.roles.header_row + 1]), Strings.of([name])))
    assert table.sheet
    return table.sheet, changes

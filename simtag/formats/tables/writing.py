"""Writing a table. The first input decides its columns, and the others have to fit them."""

import codecs
from collections.abc import Callable
from itertools import chain
from typing import IO, cast

from simtag.formats.columns import EXTRAS, GLOSSING, TRANSLATION, Columns, as_typed, in_order
from simtag.formats.format import Results
from simtag.formats.lines.breaks import line_ends
from simtag.formats.reading import Writing
from simtag.formats.tables import metadata
from simtag.formats.tables.copying import TableCopy
from simtag.formats.tables.dialect import COMMAS, HIDING_TABS, TABS, Dialect
from simtag.formats.tables.headings import plain, role_of
from simtag.formats.tables.workbook_writing import edited_copy, new_workbook
from simtag.system.errors import Option, SimtagError
from simtag.text.appending import map_special
from simtag.text.batch import Batch
from simtag.text.strings import Strings


def _copy_of(batch: Batch) -> TableCopy | None:
    """A writer is given copies only of its own family of formats."""
    return cast(TableCopy | None, batch.copy)


def _meanings(headings: tuple[str, ...]) -> list[str]:
    return [role_of(x) if role_of(x) in ("word", "tag") else plain(x) for x in headings]


class _Rows:
    """Gives each batch as rows under the headings that the first one has set."""

    def __init__(self, first: Batch, columns: Columns, writing: Writing, spreadsheet: bool) -> None:
        self._first_name, self.first = first.names[0], _copy_of(first)
        self._metadata: metadata.MetadataCells | None = None
        self._last_table: object = None
        self._sentence_open = False
        if self.first:
            table = self.first.table
            self._places, self._names = self.first.places(columns), self.first.headings(columns)
            # A spreadsheet's rows stay where they are.
            stay = (
                table.roles.header_row >= 0
                or table.roles.headings
                or table.dialect.quoted
                or table.sheet
            )
            self.header = self._names if spreadsheet and not stay else ()
            return
        self._names = self.header = ("word", *in_order(columns))
        self._places = {name: place for place, name in enumerate(self._names)}
        if writing.several or metadata.worth_writing(first):
            self._metadata = metadata.MetadataCells(first)
            self.header = (*self._names, *self._metadata.headings)
        elif not spreadsheet and not any(x.startswith((*GLOSSING, TRANSLATION)) for x in columns):
            self.header = ()  # These columns are known by their places.

    def of(self, batch: Batch, columns: Columns, dialect: Dialect) -> bytes:
        copy = _copy_of(batch)
        table = copy and copy.table
        gap = b"\n" * (self._sentence_open and table is not self._last_table)
        if not copy or not self._fits(copy, columns):
            if copy:
                self._refuse_other_columns(copy, columns)
            self._sentence_open &= not len(batch)
            return dialect.from_tabs(gap * bool(len(batch))) + self._composed(
                batch, columns, dialect
            )
        text = copy.rewritten(columns)
        if self.first and table is not self.first.table and copy.rows_above:
            text = b"".join(text.split(b"\n", copy.rows_above)[copy.rows_above :])
        if not text:
            return text
        last_row = text[-1000:-1].rpartition(b"\n")[2]
        self._sentence_open, self._last_table = bool(last_row.strip()), table
        if dialect != copy.table.dialect:
            text = text.removeprefix(b"sep=\t\n")
        return dialect.from_tabs(gap + text, numbers=True)

    def _fits(self, copy: TableCopy, columns: Columns) -> bool:
        if not self.first or copy.table is self.first.table:
            return bool(self.first)
        alike = _meanings(copy.headings(columns)) == _meanings(self._names)
        return alike and copy.places(columns) == self._places

    def _refuse_other_columns(self, copy: TableCopy, columns: Columns) -> None:
        """Only words, tags and the like can be moved under the first input's headings."""
        table, roles = copy.table, copy.table.roles.columns
        moved = {roles[x] for x in ("word", "sentence", *EXTRAS) if x in roles}
        moved |= {i for x, i in copy.plan(columns).places.items() if x in self._places}
        moved |= metadata.columns_in(table) if self._metadata else set()
        if any(cell for row in table.head for i, cell in enumerate(row) if i not in moved):
            raise SimtagError(
                f"its columns differ from those for {self._first_name}; give each its own "
                "output, as with ",
                Option("output", "FOLDER/"),
                file=table.name,
            )

    def _composed(self, batch: Batch, columns: Columns, dialect: Dialect) -> bytes:
        if lacking := [
            x for x in columns if x not in self._places and not columns[x].blank().all()
        ]:
            raise SimtagError(
                f"the table for {self._first_name} has no column {lacking[0]!r}; put this file "
                "first, or give each its own output, as with ",
                Option("output", "FOLDER/"),
                file=batch.names[0],
            )
        batch, columns = as_typed(batch, columns)
        values = {**columns, "word": batch.words}
        cells: list[Strings | str] = [""] * len(self._names)
        for name, place in self._places.items():
            own = values.get(name)
            if own is not None and batch.spans is None:
                own = map_special(own, own.contains("\t"), lambda cell: cell.replace("\t", " "))
            cells[place] = "_" if own is None else dialect.cells(own)
        cells += [self._metadata.cells(batch, dialect)] if self._metadata else []
        parts = [part for cell in cells for part in (dialect.separator, cell)][1:]
        ends = line_ends(batch, dialect.line_end, 2 * dialect.line_end)
        return Strings.zip(len(batch), *parts, ends).data.tobytes()


def _line(names: tuple[str, ...]) -> bytes:
    return "\t".join(names).encode() + b"\n" if names else b""


def renderer(spreadsheet: bool, writing: Writing) -> Callable[[Batch, Columns], bytes]:
    rows: _Rows | None = None
    dialect = COMMAS if spreadsheet else TABS

    def write(batch: Batch, columns: Columns) -> bytes:
        nonlocal rows, dialect
        if rows or not (len(batch) or batch.copy):
            return rows.of(batch, columns, dialect) if rows else b""
        rows = _Rows(batch, columns, writing, spreadsheet)
        own = rows.first.table.dialect if rows.first else dialect
        # Spaces can part only cells that have none, and that are not empty.
        if own.quoted == spreadsheet and not (own.aligned and writing.several):
            dialect = own
        mark = codecs.BOM_UTF8 * spreadsheet  # Without it, Excel misreads UTF-8.
        return mark + dialect.from_tabs(_line(rows.header)) + rows.of(batch, columns, dialect)

    return write


def write_workbook(results: Results, stream: IO[bytes], writing: Writing) -> None:
    """A copy of the input, if that is one workbook with a word in each row."""
    filled = (result for result in results if len(result[0]))
    if (first := next(filled, None)) is None:
        return
    copy = _copy_of(first[0])
    if copy and copy.table.sheet and not writing.several:
        edits = []
        for batch, columns in chain([first], filled):
            if not (copy := _copy_of(batch)) or not copy.table.sheet:
                problem = "holds running text; move it to a workbook of its own"
                raise SimtagError(problem, file=batch.names[0])
            edits.append((copy.table.sheet, copy.changes(columns)))
        stream.write(edited_copy(edits))
        return
    rows = _Rows(*first, writing, spreadsheet=True)
    lines = [rows.of(*result, HIDING_TABS) for result in chain([first], filled)]
    headed = not copy or bool(rows.header) or copy.table.roles.header_row == 0
    stream.write(new_workbook(b"".join([_line(rows.header), *lines]), headed))

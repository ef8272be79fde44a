"""A table: how its cells are separated, what its columns hold, and which rows hold words."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import TAG_COLUMNS
from simtag.formats.lines.breaks import or_any_line, whole_lines
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Purpose, Reading
from simtag.formats.tables import dialect, workbook
from simtag.formats.tables.dialect import TABS, Dialect
from simtag.formats.tables.headings import plain, role_of
from simtag.formats.tables.roles import WORKSHEET, ColumnRoles, find_roles, settings
from simtag.formats.tables.values import Column
from simtag.formats.tables.workbook import Worksheet
from simtag.system.errors import Option, SimtagError, log
from simtag.system.files import BLOCK_BYTES, Block, Source, in_blocks
from simtag.text.strings import Strings

_HEAD_ROWS = 2000
_EMPTY_ROW = re.compile(rb"\n[ \t]*+\r?\n")
_TAIL_ROWS = 1000  # A block's last sentence is sought among these, one at a time.


@dataclass(frozen=True, eq=False)
class Table:
    """What the beginning of a file or a worksheet shows about all of it."""

    name: str
    dialect: Dialect
    roles: ColumnRoles
    head: list[list[str]]  # The first rows under the header that are not empty.
    width: int  # Of the header, or else of most rows.
    widest: int
    sheet: Worksheet | None = None

    @classmethod
    def of(
        cls, name: str, head: str, style: Dialect, reading: Reading, sheet: Worksheet | None = None
    ) -> Table:
        rows = style.rows(name, head, whole=False)
        roles = find_roles(name, rows, reading)
        body = [row for row in rows[roles.header_row + 1 :] if any(row)]
        widths = Counter(map(len, body))
        width = max(len(roles.headings), max(widths, key=widths.__getitem__, default=1))
        widest = max([width, *widths])
        if sheet:
            widest = int(Grid(name, Block(sheet.text, 1)).widths.max())
        return cls(name, style, roles, body, width, widest, sheet)

    def column(self, role: str) -> Column:
        return Column.of(self.head, self.roles.columns[role])

    def blocks(self, source: Source, whole: bool = False) -> Iterable[Block]:
        """Tab-separated rows, cut between sentences."""
        if self.sheet:
            return [Block(self.sheet.text, 1)]
        cut = (lambda _: 0) if whole else self._cut
        if not (self.dialect.quoted or self.dialect.aligned):
            return source.blocks(cut)
        lines = (block.without_marks() for block in source.blocks(whole_lines))
        return in_blocks(
            self.name, self.dialect.to_tabs(self.name, lines), cut if source.goes_on else len
        )

    def _cut(self, data: bytes) -> int:
        """The length of the rows whose sentences have ended."""
        end = whole_lines(data)
        if self.roles.columns.keys() & {"text", "before"}:
            return end
        if start := self._last_sentence(data, end):
            return start
        return or_any_line(
            max((x.end() for x in _EMPTY_ROW.finditer(data, 0, end)), default=0), data
        )

    def _last_sentence(self, data: bytes, end: int) -> int:
        """Where it starts, after an empty row or with a new label; 0 if that is not near."""
        column = self.roles.columns.get("sentence", -1)
        start, last_label, labelled = end, b"", 0
        for _ in range(_TAIL_ROWS):
            start = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
            if not start or _EMPTY_ROW.fullmatch(data, start - 1, end):
                return start and end
            cells = data[start:end].split(b"\t")[column : column + 1]
            if column >= 0 and (label := b"".join(cells).strip()):
                if last_label and label != last_label:
                    return labelled
                last_label, labelled = label, start
            end = start
        return 0

    def rows(self, grid: Grid) -> tuple[Array, Array]:
        """The rows that hold words, and those that stand between sentences."""
        skipped = grid.lines().lengths == 0
        skipped[: max(self.roles.header_row + 2 - grid.first_line, 0)] = True
        rows = np.flatnonzero(~skipped)
        again = self._headers_among(grid, rows)
        if len(again):
            skipped[again] = True
            rows = np.flatnonzero(~skipped)
        return rows, np.flatnonzero(skipped)

    def _headers_among(self, grid: Grid, rows: Array) -> Array:
        """Where another table was pasted under this one."""
        headings = self.roles.headings
        names = [plain(heading) for heading in headings]
        named = [i for i, name in enumerate(names) if name]
        if len(named) < 2:
            return rows[:0]
        usual = {*headings, "word", "token", "form", "tag", "pos"} - {""}
        cased = {x for name in usual for x in (name, name.lower(), name.upper(), name.title())}
        known = Strings.of(list(cased))
        # The tags' column first, since it leaves the fewest rows to look at.
        for column in dict.fromkeys([self.roles.columns.get("tag", named[1]), *named[:2]]):
            if column in named:
                rows = rows[np.isin(grid.cells(rows, column).stripped().hashes(), known.hashes())]

        def meaning(cell: str) -> str:
            return role_of(cell) if role_of(cell) not in ("", "other") else plain(cell)

        own, again = {*map(meaning, headings), "word", "tag"} - {""}, []
        for row, line in zip(rows.tolist(), grid.cells(rows, 0, self.widest).tolist(), strict=True):
            found = list(map(meaning, line.split("\t")))
            pairs = [
                (a, b)
                for a, b in zip(found, map(meaning, headings), strict=False)
                if b and a in own
            ]
            if len(pairs) > 1 and all(a == b for a, b in pairs):
                again.append(row)
            elif len(set(found) - {""}) > 1 and {"word", "text"} & set(found):
                problem = "this second header has other columns; put its table in a file of its own"
                raise SimtagError(problem, file=self.name, place=grid.first_line + row)
        return np.array(again, np.int64)


class WordRows(NamedTuple):
    """The rows of a block that hold words."""

    table: Table
    grid: Grid
    rows: Array
    positions: Array | None = None  # Of each row's word in the batch, unless they are in order.


def _head(text: str) -> str:
    return "\n".join(text.split("\n", _HEAD_ROWS)[:_HEAD_ROWS])


def tables_in(source: Source, reading: Reading) -> list[Table]:
    """A text file's one table, or a workbook's worksheets that hold words."""
    if not workbook.is_workbook(source):
        source.refuse_other_kinds()
        head = _head(source.head)
        return [Table.of(source.name, head, dialect.sniff(head, reading.format == "csv"), reading)]
    to_copy = reading.output is not None and reading.output.format == "xlsx"
    sheets, tables, problems = workbook.read(source, to_copy), [], []
    wanted = settings(reading.columns).get(WORKSHEET, "").lower()
    for sheet in (sheet for sheet in sheets if wanted in ("", sheet.title.lower())):
        name = f"{source.name} [{sheet.title}]" if len(sheets) > 1 else source.name
        head = _head(sheet.text[:BLOCK_BYTES].decode(errors="ignore"))
        try:
            tables.append(Table.of(name, head, TABS, reading, sheet))
        except SimtagError as error:
            if not reading.columns and not _explains_tags(TABS.rows(name, head)):
                raise
            problems.append(error)  # Such as a heading in --columns that only another one has.
    if wanted and not (tables or problems):
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        raise SimtagError(
            f"no worksheet is called {wanted!r}; use one of {titles}", file=source.name
        )
    if problems and not tables:
        raise problems[0]
    best = max(map(_evidence, tables), default=0) if reading.purpose is Purpose.ANNOTATION else 1
    chosen = [table for table in tables if _evidence(table) >= max(best, 1)] or tables[:1]
    for sheet in sheets if not wanted else ():
        if not any(table.sheet is sheet for table in chosen):
            option = Option("columns", f"{WORKSHEET}={sheet.title}")
            log.info(
                "%s: passed over the worksheet %r; %s reads it.", source.name, sheet.title, option
            )
    return chosen


def _explains_tags(rows: list[list[str]]) -> bool:
    """A legend has each tag once, before its meaning or example, or after its full name."""
    rows = [cells for row in rows if len(cells := list(filter(None, row))) > 1]
    headed = bool(rows) and any(map(role_of, rows[0]))
    first, second = (Column.of(rows[headed:], i) for i in range(2))
    tags_first = first.is_usual_tags() or (headed and role_of(rows[0][0]) in ("tag", "label"))
    return tags_first and first.variety == 1 and second.variety > 0.9


def _evidence(table: Table) -> int:
    """2 if a worksheet plainly holds words and tags, 1 if words or text, and otherwise 0."""
    roles = table.roles
    if _explains_tags([[*roles.headings], *table.head]):
        return 0
    headed = {role_of(heading) for heading in roles.headings} & {"word", "text"}
    tags = [table.column(role) for role in TAG_COLUMNS if role in roles.columns]
    if "word" in roles.columns and any(headed or x.is_usual_tags() for x in tags):
        return 2
    return int(bool(headed))

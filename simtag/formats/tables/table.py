"""A table: how its cells are separated, what its columns hold, and which rows hold words."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.lines.breaks import or_any_line, whole_lines
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Reading
from simtag.formats.tables import dialect, workbook
from simtag.formats.tables.dialect import TABS, Dialect
from simtag.formats.tables.headings import plain, role_of
from simtag.formats.tables.roles import TAG_ROLES, Roles, find_roles
from simtag.formats.tables.values import Column
from simtag.formats.tables.workbook import Worksheet
from simtag.system.errors import Option, SimtagError, log
from simtag.system.files import BLOCK_BYTES, Block, Source
from simtag.text.strings import Strings

_HEAD_ROWS = 2000
_EMPTY_ROW = re.compile(rb"\n[ \t,;|]*+\r?\n")
_TAIL_ROWS = 1000  # A block's last sentence is sought among these, one at a time.


@dataclass(frozen=True, eq=False)
class Table:
    """What the beginning of a file or a worksheet shows about all of it."""

    name: str
    dialect: Dialect
    roles: Roles
    head: list[list[str]]  # The first rows under the header that are not empty.
    width: int  # Of the header, or else of most rows.
    widest: int
    sheet: Worksheet | None = None

    @classmethod
    def of(
        cls, name: str, head: str, style: Dialect, reading: Reading, sheet: Worksheet | None = None
    ) -> "Table":
        text = style.to_tabs(name, Block(head.encode(), 1), False).data.decode()
        rows = [[cell.strip() for cell in line.split("\t")] for line in text.split("\n")]
        roles = find_roles(name, rows, reading.columns, tagset=reading.tagset)
        body = [row for row in rows[roles.header_row + 1 :] if any(row)]
        widths = Counter(map(len, body))
        width = max(len(roles.headings), max(widths, key=widths.__getitem__, default=1))
        widest = max([width, *widths])
        if sheet:
            widest = int(Grid(name, Block(sheet.text, 1)).widths.max())
        return cls(name, style, roles, body, width, widest, sheet)

    def column(self, role: str) -> Column:
        return Column(self.head, self.roles.columns[role])

    def refuse_doubtful_header(self) -> None:
        """A heading in the user's own language must not be learned as a tag."""
        if not self.roles.headings and self.head and self.column("tag").may_be_headed():
            word, tag = (self.roles.columns[role] for role in ("word", "tag"))
            heading, name = (self.column(role).cells[0] for role in ("word", "tag"))
            raise SimtagError(
                "if this row is a header, give ",
                Option("columns", f"word={heading},tag={name}"),
                "; if it is a word and its tag, ",
                Option("columns", f"word={word + 1},tag={tag + 1}"),
                file=self.name,
                place=self.roles.header_row + 2,
            )

    def cut(self, data: bytes) -> int:
        """The length of the rows whose sentences have ended."""
        end = self._whole_rows(data, whole_lines(data))
        if self.roles.columns.keys() & {"text", "before"}:
            return end
        if start := self._last_sentence(data, end):
            return start
        far = max((match.end() for match in _EMPTY_ROW.finditer(data, 0, end)), default=0)
        far *= self._whole_rows(data, far) == far
        return self._whole_rows(data, or_any_line(far, data))

    def _whole_rows(self, data: bytes, end: int) -> int:
        """`end`, or the start of the row if that is inside one of its cells."""
        quotes = np.frombuffer(data, np.uint8, end) == ord('"') if self.dialect.quoted else ()
        return self.dialect.whole_rows(data[:end]) if np.count_nonzero(quotes) % 2 else end

    def _last_sentence(self, data: bytes, end: int) -> int:
        """Where it starts, after an empty row or with a new label; 0 if that is not near."""
        column = self.roles.columns.get("sentence", -1)
        start, last_label, labelled = end, "", 0
        for _ in range(_TAIL_ROWS):
            start = data.rfind(b"\n", 0, max(start - 1, 0)) + 1
            if self.dialect.quoted and data.count(b'"', start, end) % 2:
                continue  # A cell of several lines.
            if not start or _EMPTY_ROW.fullmatch(data, start - 1, end):
                return start and end
            if column >= 0 and (label := "".join(self.cells(data[start:end])[column : column + 1])):
                if last_label and label != last_label:
                    return labelled
                last_label, labelled = label, start
            end = start
        return 0

    def cells(self, row: bytes) -> list[str]:
        text = self.dialect.to_tabs(self.name, Block(row, 1), False).data.decode()
        return [cell.strip() for cell in text.split("\t")]

    def grid(self, block: Block) -> Grid:
        return Grid(self.name, self.dialect.to_tabs(self.name, block))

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


class TableOrigin(NamedTuple):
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
    sheets, tables, problems = workbook.read(source, reading.written_back), [], []
    for sheet in sheets:
        name = f"{source.name} [{sheet.title}]" if len(sheets) > 1 else source.name
        head = _head(sheet.text[:BLOCK_BYTES].decode(errors="ignore"))
        try:
            tables.append(Table.of(name, head, TABS, reading, sheet))
        except SimtagError as error:  # --columns names a heading of another worksheet.
            problems.append(error)
    if problems and not tables:
        raise problems[0]
    best = max(map(_evidence, tables), default=0) if reading.annotated else 1
    chosen = [table for table in tables if _evidence(table) >= max(best, 1)] or tables[:1]
    for sheet in sheets:
        if not any(table.sheet is sheet for table in chosen):
            log.info("%s: passed over the worksheet %r.", source.name, sheet.title)
    return chosen


def _evidence(table: Table) -> int:
    """2 if a worksheet plainly holds words and tags, 1 if words or text, and otherwise 0."""
    headed = {role_of(heading) for heading in table.roles.headings} & {"word", "text"}
    tags = [table.column(role) for role in TAG_ROLES if role in table.roles.columns]
    if "word" in table.roles.columns and any(headed or x.is_usual_tags() for x in tags):
        return 2
    return int(bool(headed))


def blocks(table: Table, source: Source, whole: bool = False) -> Iterable[Block]:
    if table.sheet:
        return [Block(table.sheet.text, 1)]
    return source.blocks((lambda _: 0) if whole else table.cut)

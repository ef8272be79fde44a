"""A word and its tag on each line, between tabs, spaces, commas or semicolons."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import base
from simtag.formats.base import (
    LIKELY,
    MORPHOLOGY,
    UNLIKE,
    Columns,
    Jobs,
    Reading,
    Writing,
    most,
)
from simtag.formats.grid import Grid
from simtag.formats.tables import dialect
from simtag.formats.tables.dialect import COMMAS, TABS, Dialect
from simtag.formats.tables.roles import Roles, find_roles, places
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings, byte_array

_EMPTY_ROW = re.compile(rb"(?s).*\n[ \t,;]*\r?\n")


@dataclass(frozen=True)
class Table:
    """What the beginning of a file shows about all of it."""

    name: str
    dialect: Dialect
    roles: Roles
    width: int

    @classmethod
    def of(cls, source: Source, reading: Reading) -> "Table":
        source.refuse_other_kinds()
        lines = source.head.split("\n")[:2000]
        found = dialect.sniff("\n".join(lines), reading.format == "csv")
        text = found.to_tabs(source.name, Block("\n".join(lines).encode(), 1), False).data.decode()
        rows = [[cell.strip() for cell in line.split("\t")] for line in text.split("\n")]
        roles = find_roles(source.name, rows, reading.columns)
        widths = Counter(len(row) for row in rows[max(roles.header_row, 0) :] if any(row))
        return cls(source.name, found, roles, max(widths, key=widths.__getitem__, default=1))

    def cut(self, data: bytes) -> int:
        match = _EMPTY_ROW.match(data)
        end = match.end() if match else 0
        inside_cell = self.dialect.quoted and data.count(b'"', 0, end) % 2
        return base.or_any_line(0 if inside_cell else end, data)

    def rows(self, block: Block) -> tuple[Grid, Array, Array]:
        """The block's grid, its rows that hold words, and its empty rows."""
        grid = Grid(self.name, self.dialect.to_tabs(self.name, block))
        empty = grid.lines().lengths == 0
        rows = np.flatnonzero(~empty)
        return grid, rows[rows + block.line - 1 > self.roles.header_row], np.flatnonzero(empty)


class TableOrigin(NamedTuple):
    table: Table
    grid: Grid
    rows: Array


def read(source: Source, reading: Reading) -> Jobs:
    table = Table.of(source, reading)
    for block in source.blocks(table.cut):
        yield partial(_parse, table, block, reading.annotated)


def _parse(table: Table, block: Block, annotated: bool) -> Batch:
    grid, rows, breaks = table.rows(block)
    roles = table.roles.columns
    words = grid.words(rows, roles["word"]).stripped()
    columns = {k: grid.cells(rows, roles[k]).stripped() for k in ("tag", *MORPHOLOGY) if k in roles}
    for cells in (words, *columns.values()) if table.dialect.quoted else ():
        grid.refuse(rows[cells.contains("\x1e")], lambda _: dialect.UNCLOSED_QUOTE)
    wordless = words.lengths == 0
    for name in columns.keys() & {"tag", "upos"}:
        grid.refuse(
            rows[wordless & ~columns[name].blank()],
            lambda _: "there is a tag but no word; fill in the word, or empty the row",
        )
    if wordless.any():
        breaks = np.union1d(breaks, rows[wordless])
        rows, words = rows[~wordless], words[~wordless]
        columns = {name: cells[~wordless] for name, cells in columns.items()}
    if annotated:
        _check_widths(table, grid, rows)
    if "sentence" in roles:
        labels = grid.cells(rows, roles["sentence"]).stripped()
        named = np.flatnonzero(labels.lengths)
        breaks = np.union1d(breaks, rows[named[1:][np.diff(labels[named].hashes()) != 0]])
    batch = Batch(
        words,
        base.sentence_offsets(rows, breaks),
        columns,
        names=[table.name],
        lines=rows + block.line,
        original=TableOrigin(table, grid, rows),
    )
    if annotated and "before" in roles and "after" in roles:
        return _in_context(batch, *(grid.cells(rows, roles[k]) for k in ("before", "after")))
    return batch


def _check_widths(table: Table, grid: Grid, rows: Array) -> None:
    if (table.width > 1 and table.roles.header_row < 0) or table.width == 2:
        grid.refuse(
            rows[grid.widths[rows] == 1],
            lambda _: (
                "a word has no tag; put the separator and a tag after it, "
                "or _ to mark a word left untagged"
            ),
        )
    if table.dialect.separator != "\t":
        grid.refuse(
            rows[grid.cells(rows, table.width, len(grid.data)).stripped().lengths > 0],
            lambda _: (
                f"more than the usual {table.width} cells; a word that contains "
                f"{table.dialect.separator!r} needs quotation marks in CSV, or a tab-separated file"
            ),
        )


def _in_context(batch: Batch, before: Strings, after: Strings) -> Batch:
    """A sheet from `suggest`: each row is a sentence in which one word may have a tag."""
    sides = zip(before.tolist(), batch.words.tolist(), after.tolist(), strict=True)
    rows = [(left.split(), word, right.split()) for left, word, right in sides]
    whole = Batch.of([[*left, word, *right] for left, word, right in rows])
    chosen = whole.offsets[:-1] + np.array([len(left) for left, _, _ in rows], np.int64)
    columns = {name: cells.spread(chosen, len(whole)) for name, cells in batch.columns.items()}
    assert batch.lines is not None
    lines = np.repeat(batch.lines, whole.sizes)
    return replace(whole, columns=columns, names=batch.names, lines=lines)


def rewritten(grid: Grid, rows: Array, roles: Roles, width: int, columns: Columns) -> Array:
    """The user's own table with the predicted columns filled in or added."""
    if roles.header_row < 0:
        columns = {
            name: cells
            for name, cells in base.in_order(columns).items()
            if name in columns or name not in roles.columns
        }
    widest = max(width, int(grid.widths[rows].max(initial=0)))
    where = places(roles.columns, list(columns), widest)
    text = grid.rewritten(rows, {where[name]: cells for name, cells in columns.items()})
    header = roles.header_row + 1 - grid.first_line
    added = {place: Strings.of([name]) for name, place in where.items() if place >= widest}
    if added and 0 <= header < len(grid.widths):
        return Grid(grid.name, Block(text.tobytes(), 1)).rewritten(np.array([header]), added)
    return text


def cells_of(words: Strings, columns: Columns) -> list[Strings | str]:
    """The pieces of a line of tab-separated cells."""
    pieces: list[Strings | str] = [words]
    for cells in base.in_order(columns).values():
        pieces += ["\t", cells]
    return pieces


def renderer(spreadsheet: bool, writing: Writing) -> Callable[[Batch, Columns], Array]:
    started = False

    def write(batch: Batch, columns: Columns) -> Array:
        nonlocal started
        style, header = COMMAS if spreadsheet else TABS, b""
        if isinstance(batch.original, TableOrigin):
            table, grid, rows = batch.original
            text = rewritten(grid, rows, table.roles, table.width, columns)
            style = table.dialect if table.dialect.quoted == spreadsheet else style
        else:
            batch, columns = base.as_typed(batch, columns)
            ends = base.line_ends(batch, "\n", "\n\n")
            text = Strings.zip(len(batch), *cells_of(batch.words, columns), ends).data
            header = style.from_tabs("\t".join(["word", *base.in_order(columns)]).encode() + b"\n")
        if style == TABS:
            return text
        # Without the byte-order mark, Excel misreads UTF-8.
        start = codecs.BOM_UTF8 + header if spreadsheet and not started else b""
        started = True
        return byte_array(start + style.from_tabs(text.tobytes()))

    return write


def recognise(spreadsheet: bool, source: Source, reading: Reading) -> int:
    lines = source.lines
    if not (reading.annotated or reading.tags_if_any):
        columns = most(r"\S+\t\S+(\t.*)?", lines) or most(r"[^\s\w]+|\w+", lines)
        return LIKELY if len(lines) > 2 and columns and not spreadsheet else UNLIKE
    found = dialect.sniff("\n".join(lines), False)
    separator = found.separator.strip(" ") or "\t"
    cells = [cell.strip() for line in lines for cell in line.split(separator)]
    prose = most(r"(\S+ +){2,}\S+", cells, 0.3) and not most(
        r"\S+ +\S+ +\S+|.*\b[A-Z]{2,}\b.*", lines
    )
    return LIKELY if lines and not prose and found.quoted == spreadsheet else UNLIKE

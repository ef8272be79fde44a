"""Reading a table that has a word in each row."""

from dataclasses import replace
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import MORPHOLOGY
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, most
from simtag.formats.lines.breaks import sentence_offsets
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Jobs, Reading
from simtag.formats.tables import answers, dialect, fields, prose
from simtag.formats.tables.quoting import HIDDEN_BREAK
from simtag.formats.tables.roles import TAG_ROLES
from simtag.formats.tables.table import Table, TableOrigin, blocks, tables_in
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings


def read(source: Source, reading: Reading) -> Jobs:
    for table in tables_in(source, reading):
        if reading.annotated:
            require_tags(table, reading)
        if "text" in table.roles.columns:
            yield from prose.jobs(table, blocks(table, source), reading)
            continue
        scattered, above = answers.may_be_sorted(table), b""
        for block in blocks(table, source, whole=scattered):
            yield partial(_parse, table, block, reading.annotated, scattered, above)
            if fields.are_in(table):
                above = block.data.rstrip().rpartition(b"\n")[2] or above


def require_tags(table: Table, reading: Reading) -> None:
    roles = table.roles.columns
    if "text" in roles:
        raise SimtagError(
            "its cells hold running text without tags; give annotated words here, or name their "
            "column, as in ",
            Option("columns", "word=1,tag=2"),
            file=table.name,
        )
    if table.width > 1 and not roles.keys() & TAG_ROLES:
        raise SimtagError(
            "there is no tag column; head it 'tag', or name it, as in ",
            Option("columns", "word=1,tag=2"),
            file=table.name,
        )
    if "tag" in roles and not reading.columns:
        table.refuse_doubtful_header()


def _parse(table: Table, block: Block, annotated: bool, scattered: bool, above: bytes) -> Batch:
    """`above` is the last row of the block before."""
    grid, roles = table.grid(block), table.roles.columns
    rows, breaks = table.rows(grid)
    words = grid.words(rows, roles["word"]).stripped()
    columns = {k: grid.cells(rows, roles[k]).stripped() for k in ("tag", *MORPHOLOGY) if k in roles}
    if (table.dialect.quoted or table.sheet) and (grid.data == ord(HIDDEN_BREAK)).any():
        _refuse_line_breaks(table, grid, rows, [words, *columns.values()])
    wordless = words.lengths == 0
    if wordless.any():
        for name in columns.keys() & TAG_ROLES:
            grid.refuse(
                rows[wordless & ~columns[name].blank()],
                lambda _: "there is a tag but no word; fill in the word, or empty the row",
            )
        breaks = np.union1d(breaks, rows[wordless])
        rows, words = rows[~wordless], words[~wordless]
        columns = {name: cells[~wordless] for name, cells in columns.items()}
    if annotated and not table.sheet:
        _check_widths(table, grid, rows)
    for role in roles.keys() & {"sentence", "paragraph", "document"}:
        breaks = np.union1d(breaks, rows[fields.changes(grid.cells(rows, roles[role]))[1:]])
    origin = TableOrigin(table, grid, rows)
    batch = Batch(
        words,
        sentence_offsets(rows, breaks),
        columns,
        names=[table.name],
        lines=rows + block.line,
        original=origin,
        understood=_understood(table),
    )
    if "before" in roles and "after" in roles:
        return answers.in_context(batch, origin)
    if scattered:
        return answers.in_sentences(batch, origin)
    if fields.are_in(table):
        return replace(batch, outline=fields.outline(origin, batch.offsets, above))
    return batch


def _understood(table: Table) -> dict[str, str]:
    roles = table.roles.columns.items()
    found = (f"{role}={i + 1}" for role, i in roles if role in ("word", "tag", *MORPHOLOGY))
    return {"table": ",".join(found)}


def _refuse_line_breaks(table: Table, grid: Grid, rows: Array, columns: list[Strings]) -> None:
    problem = (
        "a cell has two lines; give each word a row" if table.sheet else dialect.UNCLOSED_QUOTE
    )
    for cells in columns:
        grid.refuse(rows[cells.contains(HIDDEN_BREAK)], lambda _: problem)


def _check_widths(table: Table, grid: Grid, rows: Array) -> None:
    if (table.width > 1 and not table.roles.headings) or table.width == 2:
        grid.refuse(
            rows[grid.widths[rows] == 1],
            lambda _: (
                "a word has no tag; put the separator and a tag after it, "
                "or _ to mark a word left untagged"
            ),
        )
    if table.dialect.separator != "\t" and "guess" not in table.roles.columns:
        grid.refuse(
            rows[grid.cells(rows, table.width, len(grid.data)).stripped().lengths > 0],
            lambda _: (
                f"more than the usual {table.width} cells; a word that contains "
                f"{table.dialect.separator!r} needs quotation marks in CSV, or a tab-separated file"
            ),
        )


def recognise(spreadsheet: bool, source: Source, reading: Reading) -> int:
    lines = source.lines
    if not spreadsheet and most(prose.NUMBERED, lines):
        return CERTAIN
    if not (reading.annotated or reading.tags_if_any):
        columns = most(r"\S+\t\S+(\t.*)?", lines) or most(r"[^\s\w]+|\w+", lines)
        return LIKELY if len(lines) > 2 and columns and not spreadsheet else UNLIKE
    found = dialect.sniff("\n".join(lines), False)
    separator = found.separator.strip(" ") or "\t"
    cells = [cell.strip() for line in lines for cell in line.split(separator)]
    is_prose = most(r"(\S+ +){2,}\S+", cells, 0.3) and not most(
        r"\S+ +\S+ +\S+|.*\b[A-Z]{2,}\b.*", lines
    )
    return LIKELY if lines and not is_prose and found.quoted == spreadsheet else UNLIKE

"""Reading a table that has a word in each row."""

import re
from collections.abc import Collection
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSS, GLOSSING, MORPHOLOGY, TAG_COLUMNS, TRANSLATION
from simtag.formats.files import authorship
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, most
from simtag.formats.lines.breaks import sentence_offsets
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.formats.tables import answers, dialect, metadata, prose
from simtag.formats.tables.copying import TableCopy
from simtag.formats.tables.quoting import HIDDEN_BREAK, UNCLOSED_QUOTE
from simtag.formats.tables.table import Table, WordRows, tables_in
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

_TRANSLATION = re.compile(rf"{TRANSLATION}(_[\w-]+)?")


def read(source: Source, reading: Reading) -> Jobs:
    for table in tables_in(source, reading):
        if reading.purpose is Purpose.ANNOTATION:
            require_tags(table)
        if "text" in table.roles.columns:
            yield from prose.jobs(table, table.blocks(source), reading)
            continue
        own = authorship.own_columns(source) if reading.output and table.roles.headings else ()
        scattered, above = answers.may_be_sorted(table), b""
        for block in table.blocks(source, whole=scattered):
            yield partial(_parse, table, block, reading, scattered, above, own)
            if metadata.are_in(table):
                above = block.data.rstrip().rpartition(b"\n")[2] or above


def require_tags(table: Table) -> None:
    roles = table.roles.columns
    if "text" in roles:
        raise SimtagError(
            "its cells hold running text without tags; give annotated words here, or name their "
            "column, as in ",
            Option("columns", "word=1,tag=2"),
            file=table.name,
        )
    if table.width > 1 and not roles.keys() & {*TAG_COLUMNS, GLOSS}:
        raise SimtagError(
            "there is no tag column; head it 'tag', or name it, as in ",
            Option("columns", "word=1,tag=2"),
            file=table.name,
        )


def _annotation_columns(table: Table) -> dict[str, int]:
    roles = table.roles.columns
    found = {name: roles[name] for name in ("tag", *MORPHOLOGY, *GLOSSING) if name in roles}
    headings = enumerate(heading.lower() for heading in table.roles.headings)
    return found | {x: i for i, x in headings if _TRANSLATION.fullmatch(x) and GLOSS in roles}


def _parse(
    table: Table,
    block: Block,
    reading: Reading,
    scattered: bool,
    above: bytes,
    own: Collection[str],
) -> Batch:
    """`above` is the last row of the block before."""
    grid, roles = Grid(table.name, block), table.roles.columns
    rows, breaks = table.rows(grid)
    words = grid.words(rows, roles["word"]).stripped()
    columns = {k: grid.cells(rows, i).stripped() for k, i in _annotation_columns(table).items()}
    if (table.dialect.quoted or table.sheet) and (grid.data == ord(HIDDEN_BREAK)).any():
        _refuse_line_breaks(
            table,
            grid,
            rows,
            [words, *(x for k, x in columns.items() if not k.startswith(TRANSLATION))],
        )
    wordless = words.lengths == 0
    if wordless.any():
        for name in columns.keys() & TAG_COLUMNS:
            grid.refuse(
                rows[wordless & ~columns[name].blank()],
                lambda _: "there is a tag but no word; fill in the word, or empty the row",
            )
        breaks = np.union1d(breaks, rows[wordless])
        rows, words = rows[~wordless], words[~wordless]
        columns = {name: cells[~wordless] for name, cells in columns.items()}
    if reading.purpose is Purpose.ANNOTATION and not table.sheet:
        _check_widths(table, grid, rows)
    for role in roles.keys() & {"sentence", "paragraph", "document"}:
        breaks = np.union1d(breaks, rows[metadata.changes(grid.cells(rows, roles[role]))[1:]])
    found, offsets = WordRows(table, grid, rows), sentence_offsets(rows, breaks)
    batch = Batch(words, offsets, columns, names=[table.name], lines=rows + block.line)
    if "before" in roles and "after" in roles:
        batch, found = answers.in_context(batch, found)
    elif scattered:
        batch, found = answers.in_sentences(batch, found)
    elif metadata.are_in(table):
        batch.outline = metadata.outline(found, offsets, above)
    batch.copy = TableCopy(found, reading.output, own) if reading.output else None
    batch.understood = table.roles.understood
    return batch


def _refuse_line_breaks(table: Table, grid: Grid, rows: Array, columns: list[Strings]) -> None:
    problem = "a cell has two lines; give each word a row" if table.sheet else UNCLOSED_QUOTE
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
    if not reading.purpose.wants_labels:
        columns = most(r"\S+\t\S+(\t.*)?", lines) or most(r"[^\s\w]+|\w+", lines)
        return LIKELY if len(lines) > 2 and columns and not spreadsheet else UNLIKE
    found = dialect.sniff("\n".join(lines), False)
    separator = found.separator.strip(" ") or "\t"
    cells = [cell.strip() for line in lines for cell in line.split(separator)]
    is_prose = most(r"(\S+ +){2,}\S+", cells, 0.3) and not most(
        r"\S+ +\S+ +\S+|.*\b[A-Z]{2,}\b.*", lines
    )
    return LIKELY if lines and not is_prose and found.quoted == spreadsheet else UNLIKE

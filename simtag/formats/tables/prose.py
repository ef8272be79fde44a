"""Tables whose cells hold running text: a document in each row, or numbered sentences."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from simtag.formats import running_text
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.formats.running_text import Paragraph
from simtag.formats.tables.headings import role_of
from simtag.formats.tables.quoting import show
from simtag.formats.tables.table import Table
from simtag.system.files import Block
from simtag.text.tokenizer import Layout

# A line as in the Leipzig Corpora Collection.
NUMBERED = r"\d+\t(?:(?:[^\t ]++ ){2}[^\t]*+|[^\t]{20,}+)"
_INNER_END = re.compile(r"\w{3}[.!?] [^\W\d]").search


def jobs(table: Table, blocks: Iterable[Block], reading: Reading) -> Jobs:
    first = table.head[0] if table.head else []
    numbered = not table.roles.headings and table.width == 2 and first[0].isdecimal()
    # Where some rows have several sentences, the numbers are those of paragraphs or verses.
    if numbered and not any(reading.layout) and table.column("text").share(_INNER_END) < 0.1:
        reading = replace(reading, layout=Layout(sentence_per_line=True))
    return running_text.jobs(table.name, _paragraphs(table, blocks, numbered, reading), reading)


def _keys(table: Table) -> list[str]:
    """What each column's cells are called as metadata."""
    headings = [*table.roles.headings, *[""] * table.widest][: table.widest]
    keys: list[str] = []
    for number, heading in enumerate(headings, 1):
        keys.append(heading if heading and heading not in keys else f"column{number}")
    ids = [i for i, heading in enumerate(headings) if role_of(heading) in ("id", "document")]
    if "id" not in keys and (ids or not table.roles.headings):
        keys[ids[0] if ids else 0] = "id"
    return keys


def _paragraphs(
    table: Table, blocks: Iterable[Block], numbered: bool, reading: Reading
) -> Iterator[Paragraph]:
    keys, column = _keys(table), table.roles.columns["text"]
    for block in blocks:
        grid = Grid(table.name, block)
        rows, _ = table.rows(grid)
        if table.roles.headings and table.dialect.separator != "\t":
            grid.refuse(
                rows[grid.cells(rows, table.width, len(grid.data)).stripped().lengths > 0],
                lambda _: "more cells than headings; put quotation marks around the text",
            )
        # Where nothing is quoted, a tab in the last column is part of its text.
        open_ended = not (table.dialect.quoted or table.sheet) and column + 1 == table.width
        texts = grid.cells(rows, column, len(grid.data) if open_ended else column).tolist()
        others = [
            i for i in range(len(keys)) if i != column and reading.purpose is not Purpose.RAW_TEXT
        ]
        cells = {keys[i]: grid.cells(rows, i).stripped().tolist() for i in others}
        for row, text in enumerate(texts):
            about = {key: show(values[row]) for key, values in cells.items() if values[row]}
            if numbered or table.width == 1:
                yield Paragraph(show(text), None, about)
            elif text.strip():
                opening, *rest = (
                    [text] if reading.layout.wrapped else show(text).strip().split("\n")
                )
                yield Paragraph(show(opening), {"id": str(rows[row] + grid.first_line), **about})
                yield from map(Paragraph, rest)

"""Writing Excel's workbooks: a new one, or a copy with some cells changed.

openpyxl lays out a new workbook, and its rows are then put in as bytes, which is far quicker.
A copy is edited as XML, because openpyxl would drop its charts, pictures and more.
"""

import html
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import IO, TypeAlias

import numpy as np

from logdice.compiled import Array
from simtag.formats.lines.grid import Grid
from simtag.formats.tables.cells import MAX_COLUMNS, MAX_ROWS
from simtag.formats.tables.quoting import show
from simtag.formats.tables.workbook import Worksheet
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block
from simtag.text.strings import Strings

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROWS_AT_ONCE = 20_000
_WIDTHS = 10, 50  # The narrowest and the widest column, in characters.
_HEADING, _TEXT = 1, 2  # The numbers of a new workbook's styles.

# A column, some of its rows, counted from 1, and their new values.
Changes: TypeAlias = list[tuple[int, Array, Strings]]


def _escaped(cell: str) -> str:
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", show(cell))


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _repacked(old: zipfile.ZipFile, parts: Mapping[str, Iterable[bytes]]) -> bytes:
    """A zip with new contents for some of its files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in dict.fromkeys(old.namelist()):
            with new.open(name, "w") as file:
                file.writelines(parts[name] if name in parts else [old.read(name)])
    return packed.getvalue()


def _pages(grid: Grid, first: int) -> list[Array]:
    """The rows of each worksheet. One that is full ends at an empty row, if it has any."""
    empty, pages = np.flatnonzero(grid.lines().lengths == 0), []
    while len(grid.widths) - first >= MAX_ROWS:
        fitting = empty[(empty > first) & (empty < first + MAX_ROWS - 1)]
        end = fitting[-1] + 1 if len(fitting) else first + MAX_ROWS - 1
        pages.append(np.arange(first, end))
        first = end
    return [*pages, np.arange(first, len(grid.widths))]


def _frame(grid: Grid, headed: bool, sheets: int, tags: Sequence[str]) -> IO[bytes]:
    """A workbook with all but the rows under the header."""
    import openpyxl
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for number in range(sheets):
        sheet = book.create_sheet(f"Sheet{number + 1}")
        sheet.freeze_panes = "A2" if headed else None
        # Styles are numbered in the order of their first use.
        sheet["A1"].font, sheet["A1"].number_format = Font(bold=True), "@"
        for i in range(int(grid.widths.max())):
            longest = grid.cells(np.arange(min(len(grid.widths), 200)), i).lengths.max()
            sheet.column_dimensions[_letters(i)].width = int(np.clip(longest + 2, *_WIDTHS))
            sheet.column_dimensions[_letters(i)].number_format = "@"
        assert (sheet["A1"].style_id, sheet.column_dimensions["A"].style_id) == (_HEADING, _TEXT)
        if tags:
            # A tag that is not in the list may still be typed.
            rule = DataValidation("list", formula1=f"Tags!$A$1:$A${len(tags)}", allow_blank=True)
            column = _letters(grid.lines().at(0).split("\t").index("tag"))
            rule.add(f"{column}2:{column}{min(len(grid.widths) + 1, MAX_ROWS)}")
            sheet.add_data_validation(rule)
    if tags:
        listed = book.create_sheet("Tags")
        listed.sheet_state = "hidden"
        for row, tag in enumerate(tags, 1):
            listed.cell(row, 1, _escaped(tag)).data_type = "s"
    data = io.BytesIO()
    book.save(data)
    return data


def _numerals(numbers: Array) -> Strings:
    distinct, which = np.unique(numbers, return_inverse=True)
    return Strings.of(list(map(str, distinct.tolist())))[which]


def _text_cells(
    column: int, rows: Strings, styles: Strings | str, values: Strings, prefix: str = ""
) -> Strings:
    return Strings.zip(
        len(values),
        *(f'<{prefix}c r="{_letters(column)}', rows, '" s="', styles),
        f'" t="inlineStr"><{prefix}is><{prefix}t xml:space="preserve">',
        values.map(lambda x: html.escape(_escaped(x), False).replace("\n", "&#10;")),
        f"</{prefix}t></{prefix}is></{prefix}c>",
    )


def _rows(grid: Grid, rows: Array, first: int, style: int, numeric: Collection[int]) -> bytes:
    numbers = _numerals(np.arange(len(rows)) + first)
    pieces: list[Strings | str] = ['<row r="', numbers, '">']
    for column in range(int(grid.widths[rows].max(initial=0))):
        cells = grid.cells(rows, column)
        filled = np.flatnonzero(cells.lengths)
        if column in numeric:
            place = f'<c r="{_letters(column)}'
            xml = Strings.zip(
                len(filled), place, numbers[filled], '"><v>', cells[filled], "</v></c>"
            )
        else:
            xml = _text_cells(column, numbers[filled], str(style), cells[filled])
        pieces.append(xml.spread(filled, len(rows)))
    return Strings.zip(len(rows), *pieces, "</row>").data.tobytes()


def _around_rows(xml: bytes) -> tuple[bytes, bytes]:
    """A worksheet before and from its rows. Its size, which would be wrong, may be left out."""
    rows = re.search(rb"<(\w+:)?sheetData\b[^>]*>", xml)
    start = rows.end() if rows else 0
    size = rb"<(\w+:)?dimension\b[^>]*(/>|></(\w+:)?dimension>)"
    return re.sub(size, b"", xml[:start]), xml[start:]


def new_workbook(
    text: bytes, headed: bool = True, numeric: Collection[int] = (), tags: Sequence[str] = ()
) -> bytes:
    """From tab-separated text. Cells are text, except in the `numeric` columns.

    `tags` are offered in the column headed "tag".
    """
    grid = Grid("", Block(text, 1))
    pages = _pages(grid, int(headed))

    def worksheet(frame: bytes, page: Array) -> Iterator[bytes]:
        before, rest = _around_rows(frame)
        yield before + _rows(grid, np.arange(int(headed)), 1, _HEADING, ())
        for start in range(0, len(page), _ROWS_AT_ONCE):
            some = page[start : start + _ROWS_AT_ONCE]
            yield _rows(grid, some, start + 1 + headed, _TEXT, numeric)
        yield rest[rest.index(b"</sheetData>") :]

    with zipfile.ZipFile(_frame(grid, headed, len(pages), tags)) as archive:
        parts = {f"xl/worksheets/sheet{i}.xml": page for i, page in enumerate(pages, 1)}
        return _repacked(archive, {x: worksheet(archive.read(x), parts[x]) for x in parts})


def edited_copy(edits: Sequence[tuple[Worksheet, Changes]]) -> bytes:
    """Of the workbook that these worksheets belong to."""
    parts = {sheet.part: _around_rows(_edited(sheet, changes)) for sheet, changes in edits}
    with edits[0][0].book.opened() as archive:
        return _repacked(archive, parts)


def _edited(sheet: Worksheet, changes: Changes) -> bytes:
    old = sheet.cells
    assert old
    data, old_keys, starts, ends = (
        old.elements.data,
        old.keys,
        old.elements.starts,
        old.elements.ends,
    )
    prefix = re.match(r"<([^\s>:/]+:)?", old.elements.at(0))[1] or ""  # type: ignore[index]
    keys, elements, froms, tos = [], [], [], []
    for column, rows, values in changes:
        keys.append(rows * MAX_COLUMNS + column)
        # The cell itself or the next one in its row, or else the last one there.
        near = np.searchsorted(old_keys, keys[-1]).clip(0, len(old_keys) - 1)
        near -= old.rows[near] > rows
        replaced = old_keys[near] == keys[-1]
        if len(lost := rows[replaced & (old.formulas.starts[near] > 0)]):
            raise SimtagError(
                f"the formula in cell {_letters(column)}{lost[0]} would be lost; give the tags "
                "another column, as in ",
                Option("columns", f"tag={old.columns.max() + 2}"),
                file=sheet.book.source.name,
            )
        styles = _numerals(np.where(replaced, old.styles[near].clip(0), 0))
        elements.append(_text_cells(column, _numerals(rows), styles, values, prefix))
        froms.append(np.where(old_keys[near] < keys[-1], ends[near], starts[near]))
        tos.append(np.where(replaced, ends[near], froms[-1]))
    order = np.argsort(np.concatenate(keys))
    kept = Strings(
        data,
        np.append(0, np.concatenate(tos)[order]),
        np.append(np.concatenate(froms)[order], len(data)),
    )
    new = Strings.chain(elements)[order].spread(np.arange(len(order)), len(kept))
    xml = Strings.zip(len(kept), kept, new).data.tobytes()
    # A row's hint at the columns that it uses may no longer hold.
    return re.sub(rb' spans="[\d: ]*"(?=[^<>]*>\s*<(?:\w+:)?c )', b"", xml)

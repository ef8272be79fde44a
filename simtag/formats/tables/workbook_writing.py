"""Writing Excel's workbooks: a new one, or a copy with some cells changed.

openpyxl lays out a new workbook, and its rows are then put in as bytes, which is far quicker.
A copy is edited as XML, because openpyxl would drop its charts, pictures and more.
"""

import html
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import IO, TYPE_CHECKING, TypeAlias

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.grid import Grid
from simtag.formats.tables.quoting import show
from simtag.formats.tables.workbook import MAX_ROWS, Workbook, chunks, column_number
from simtag.system.errors import SimtagError
from simtag.system.files import Block
from simtag.text.strings import Strings

if TYPE_CHECKING:
    from lxml.etree import _Element

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ROWS_AT_ONCE = 20_000
_ROWS_HELD = 500  # As XML trees, which take kilobytes a row.
_WIDTHS = 10, 50  # The narrowest and the widest column, in characters.
_HEADING, _TEXT = 1, 2  # The numbers of a new workbook's styles.

# For each column, its new value in some rows, which are counted from 1.
Changes: TypeAlias = dict[int, dict[int, str]]


def _escaped(cell: str) -> str:
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", show(cell))


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _repacked(old: zipfile.ZipFile, parts: Mapping[str, Iterable[bytes]]) -> bytes:
    """A zip with new contents for some of its files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in dict.fromkeys(old.namelist()):
            with new.open(name, "w") as file:
                file.writelines(parts[name] if name in parts else chunks(old, name))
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


def _rows(grid: Grid, rows: Array, first: int, style: int, numeric: Collection[int]) -> bytes:
    numbers = Strings.of(list(map(str, range(first, first + len(rows)))))
    pieces: list[Strings | str] = ['<row r="', numbers, '">']
    for column in range(int(grid.widths[rows].max(initial=0))):
        cells = grid.cells(rows, column)
        filled = np.flatnonzero(cells.lengths)
        values = cells[filled].map(lambda x: html.escape(_escaped(x), False).replace("\n", "&#10;"))
        before, after = f'" s="{style}" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
        if column in numeric:
            before, after = '"><v>', "</v></c>"
        place = f'<c r="{_letters(column)}'
        xml = Strings.zip(len(filled), place, numbers[filled], before, values, after)
        pieces.append(xml.spread(filled, len(rows)))
    return Strings.zip(len(rows), *pieces, "</row>").data.tobytes()


def _around_rows(xml: bytes) -> tuple[bytes, bytes, bytes]:
    """A worksheet's start, rows and end. Its size, which would be wrong, may be left out."""
    xml = re.sub(rb"<(\w+:)?dimension\b[^>]*(/>|></(\w+:)?dimension>)", b"", xml, count=1)
    match = re.search(rb"(?s)<(?:\w+:)?sheetData\b[^>]*>(.*)</(?:\w+:)?sheetData>", xml)
    assert match
    return xml[: match.start(1)], match[1], xml[match.end(1) :]


def new_workbook(
    text: bytes, headed: bool = True, numeric: Collection[int] = (), tags: Sequence[str] = ()
) -> bytes:
    """From tab-separated text. Cells are text, except in the `numeric` columns.

    `tags` are offered in the column headed "tag".
    """
    grid = Grid("", Block(text, 1))
    pages = _pages(grid, int(headed))

    def worksheet(frame: bytes, page: Array) -> Iterator[bytes]:
        before, _, after = _around_rows(frame)
        yield before + _rows(grid, np.arange(int(headed)), 1, _HEADING, ())
        for start in range(0, len(page), _ROWS_AT_ONCE):
            some = page[start : start + _ROWS_AT_ONCE]
            yield _rows(grid, some, start + 1 + headed, _TEXT, numeric)
        yield after

    with zipfile.ZipFile(_frame(grid, headed, len(pages), tags)) as archive:
        parts = {f"xl/worksheets/sheet{i}.xml": page for i, page in enumerate(pages, 1)}
        return _repacked(archive, {x: worksheet(archive.read(x), parts[x]) for x in parts})


def edited_copy(book: Workbook, changes: Mapping[str, Changes]) -> bytes:
    """`changes` are by the worksheet's file in the zip."""
    with book.opened() as archive:
        name = book.source.name
        return _repacked(archive, {x: _edited(name, archive, x, changes[x]) for x in changes})


def _edited(name: str, archive: zipfile.ZipFile, part: str, changes: Changes) -> Iterator[bytes]:
    from lxml import etree

    done: list[bytes] = []
    held: list[_Element] = []
    columns, number = sorted(changes.items()), 0
    for row in markup.finished(name, chunks(archive, part), ["{*}row"]):
        parent = row.getparent()
        assert parent is not None
        if len(held) >= _ROWS_HELD:
            holder = etree.Element("rows", nsmap=parent.nsmap)  # type: ignore[arg-type]
            holder.extend(held)
            xml = etree.tostring(holder, encoding="utf-8")
            done.append(xml[xml.index(b">") + 1 : xml.rindex(b"<")])
            held = []
        held.append(row)
        number = int(row.get("r") or number + 1)
        for column, values in columns:
            if number in values:
                _set_cell(name, row, number, column, values[number])
    whole = etree.tostring(held[-1].getroottree(), encoding="UTF-8", xml_declaration=True)
    before, last_rows, after = _around_rows(whole)
    yield from (before, *done, last_rows, after)


def _set_cell(name: str, row: "_Element", number: int, column: int, value: str) -> None:
    namespace = row.tag.removesuffix("row")
    at, found = 0, -1
    for cell in row.iterchildren(f"{namespace}c"):
        place = cell.get("r")
        found = column_number(place.rstrip("0123456789")) if place else found + 1
        if found >= column:
            break
        at += 1
    place = f"{_letters(column)}{number}"
    if found != column:
        row.attrib.pop("spans", "")  # A hint at which columns are used.
        row.insert(at, cell := row.makeelement(f"{namespace}c", r=place))
    elif cell.find(f"{namespace}f") is not None:
        problem = f"the formula in cell {place} would be lost; give the tags another column"
        raise SimtagError(f"{name}: {problem}, as in --columns tag={len(row) + 1}")
    del cell[:]
    cell.set("t", "inlineStr")
    cell.append(string := cell.makeelement(f"{namespace}is"))
    string.append(text := cell.makeelement(f"{namespace}t"))
    text.text = _escaped(value)

"""Writing Excel's workbooks: a new one, or a copy in which only some cells differ."""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from typing import Any

from simtag.formats import office_zips
from simtag.formats.tables.quoting import show
from simtag.formats.tables.workbook import MAX_ROWS, Worksheet, cells_in
from simtag.system.errors import Option, SimtagError

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_WIDTHS = 10, 50  # The narrowest and the widest column, in characters.
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"

# For each row, counted from 1, the new value of each column, counted from 0.
type Changes = dict[int, dict[int, str]]


def _pages(lines: list[str]) -> Iterator[list[str]]:
    """The rows of each worksheet. One that is full ends at an empty row, if it has any."""
    first = 0
    while len(lines) - first >= MAX_ROWS:
        full = first + MAX_ROWS - 1
        end = next((i + 1 for i in range(full - 1, first, -1) if not lines[i].strip()), full)
        yield lines[first:end]
        first = end
    yield lines[first:]


def new_workbook(
    text: bytes, headed: bool = True, numeric: Collection[int] = (), tags: Sequence[str] = ()
) -> bytes:
    """From tab-separated text. Cells are text, except in the `numeric` columns.

    `tags` are offered in the column headed "tag".
    """
    import xlsxwriter

    lines, packed = text.decode().replace("\r\n", "\n").split("\n")[:-1], io.BytesIO()
    book = xlsxwriter.Workbook(packed, {"constant_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # So that equal tables are equal files.
    as_text, bold = (
        book.add_format({"num_format": "@"}),
        book.add_format({"num_format": "@", "bold": True}),
    )
    general, header, first_rows = (
        book.add_format(),
        lines[:headed],
        [x.split("\t") for x in lines[:200]],
    )
    for page in _pages(lines[headed:]):
        sheet = book.add_worksheet()
        if headed:
            sheet.freeze_panes(1, 0)
        for column in range(max(map(len, first_rows), default=0)):
            longest = max(len("".join(row[column : column + 1])) for row in first_rows)
            sheet.set_column(column, column, min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1]), as_text)
        for row, line in enumerate(header + page):
            style = bold if row < headed else as_text
            for column, cell in enumerate(line.split("\t")):
                if cell and column in numeric and row >= headed:
                    sheet.write_number(row, column, float(cell), general)
                elif cell:
                    _write_text(sheet, row, column, show(cell), style)
        if tags:  # A tag that is not in the list may still be typed.
            rule = {"validate": "list", "source": f"=Tags!$A$1:$A${len(tags)}", "show_error": False}
            column = first_rows[0].index("tag")
            sheet.data_validation(1, column, min(len(lines), MAX_ROWS - 1), column, rule)
    if tags:
        (listed := book.add_worksheet("Tags")).hide()
        for row, tag in enumerate(tags):
            _write_text(listed, row, 0, tag, as_text)
    book.close()
    return packed.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for XML.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    elif sheet.write_string(row, column, text, style):
        raise SimtagError(
            "a cell or a row is too long for Excel; write CSV with ", Option("to", "csv")
        )


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _put(sheet: Worksheet, number: int, values: dict[int, str]) -> None:
    from lxml.etree import SubElement

    row = sheet.rows[number]
    cells, space = dict(cells_in(row)), row.tag[: -len("row")]
    row.attrib.pop("spans", None)  # Its hint at the columns that it uses may no longer hold.
    for column, value in values.items():
        place, old = f"{_letters(column)}{number}", cells.get(column)
        cell = cells[column] = SubElement(row, space + "c", r=place, t="inlineStr")
        if old is not None and old.find(space + "f") is not None:
            raise SimtagError(
                f"the formula in cell {place} would be lost; give the tags another column, as in ",
                Option("columns", f"tag={max(cells) + 2}"),
                file=sheet.file,
            )
        if old is not None:
            cell.set("s", old.get("s", "0"))
            row.replace(old, cell)
        elif column < max(cells):
            cells[min(x for x in cells if x > column)].addprevious(cell)
        text = SubElement(SubElement(cell, space + "is"), space + "t")
        if not value.isalnum():
            text.set(_KEEP_SPACES, "preserve")
            value = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", show(value))
        text.text = value


def edited_copy(edits: Iterable[tuple[Worksheet, Changes]]) -> bytes:
    """Of the workbook that these worksheets belong to."""
    from lxml import etree

    parts, packed = {}, io.BytesIO()
    for sheet, changes in edits:
        for number, values in changes.items():
            _put(sheet, number, values)
        root = next(iter(sheet.rows.values())).getroottree().getroot()
        for size in root.findall("{*}dimension"):  # It would be wrong, and may be left out.
            root.remove(size)
        parts[sheet.part] = etree.tostring(
            root, encoding="UTF-8", xml_declaration=True, standalone=True
        )
    with office_zips.opened(sheet.file, sheet.packed) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.parts:
            content = parts.get(name) or old.archive.read(name)
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()

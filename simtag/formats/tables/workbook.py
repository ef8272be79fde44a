"""Reading Excel's workbooks. A worksheet becomes tab-separated text, with a line for each row.

The XML is read with lxml. openpyxl takes several times as long, and drops the charts and pictures
of a copy; only its formats of numbers and dates are used.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from simtag.formats import office_zips, xml
from simtag.formats.office_zips import OfficeZip
from simtag.formats.tables.quoting import hide
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source, joined

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # Excel's own limits.
_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")


class Worksheet(NamedTuple):
    file: str
    packed: bytes  # The whole workbook.
    title: str
    part: str
    text: bytes
    rows: dict[int, Any]  # For writing a copy: each row's element, by its number from 1.


def is_workbook(source: Source) -> bool:
    named = ".xlsx" in source.path.lower()[-10:]
    inside = b"xl/work" in source.start and b"word/" not in source.start
    return source.start.startswith(office_zips.SIGNATURE) and (named or inside)


def read(source: Source, to_copy: bool = False) -> list[Worksheet]:
    """Those worksheets that are visible and not empty."""
    packed, sheets = joined(source.name, source.raw, limits.ZIP_BYTES), []
    with office_zips.opened(source.name, packed) as book:
        main = book.related().get("officeDocument", "")
        if (settings := book.root(main)).find("{*}sheets") is None:
            raise SimtagError(
                "this is no Excel workbook; save it as .xlsx or .csv", file=source.name
            )
        parts = book.related(main)
        shown = _Values(book, parts, settings).shown
        for sheet in settings.iterfind("{*}sheets/{*}sheet"):
            if sheet.get("state", "visible") == "visible":
                part = parts[next(str(v) for k, v in sheet.items() if str(k).endswith("}id"))]
                rows: dict[int, Any] = {}
                lines = _lines(source.name, book.chunks(part), shown, rows if to_copy else None)
                text = joined(source.name, lines, limits.LINE_BYTES)
                sheets.append(
                    Worksheet(source.name, packed, sheet.get("name", ""), part, text, rows)
                )
    return [sheet for sheet in sheets if sheet.text.strip()]


@cache
def _column_of(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def cells_in(row: Any) -> Iterator[tuple[int, Any]]:
    """Each with its column, from 0. A cell that does not name its place follows the one before."""
    column = -1
    for cell in row:
        if cell.tag.endswith("}c"):
            place = cell.get("r")
            before, column = column, _column_of(place.rstrip("0123456789")) if place else column + 1
            if not before < column < MAX_COLUMNS:
                raise ValueError("a cell is out of place")
            yield column, cell


def _lines(
    name: str, chunks: Iterator[bytes], shown: Callable[[Any], str], kept: dict[int, Any] | None
) -> Iterator[bytes]:
    number = 0
    for row in xml.finished(name, chunks, ["{*}row"]):
        before, number = number, int(row.get("r") or number + 1)
        if not before < number <= MAX_ROWS:
            raise ValueError("a row is out of place")
        line, last = "", 0
        for column, cell in cells_in(row):
            if value := shown(cell):
                line, last = line + "\t" * (column - last) + value, column
        yield ("\n" * (number - before - 1) + line + "\n").encode()
        if kept is None:
            xml.release(row)
        else:
            kept[number] = row


def _text(text: str) -> str:
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
    return text if text.isprintable() else hide(text.replace("\r\n", "\n"))


def _rich_text(element: Any) -> str:
    """Less any guide to pronunciation."""
    if len(element) == 1 and element[0].tag.endswith("}t"):
        return _text(element[0].text or "")
    parts = (x for x in element.iter("{*}t") if not x.getparent().tag.endswith("rPh"))
    return _text("".join(part.text or "" for part in parts))


class _Values:
    """What a person sees in a cell: its text, or 7, 007, 5% or a date."""

    def __init__(self, book: OfficeZip, parts: dict[str, str], settings: Any) -> None:
        self._shared = []
        if "sharedStrings" in parts:
            for item in xml.finished(book.name, book.chunks(parts["sharedStrings"]), ["{*}si"]):
                self._shared.append(_rich_text(item))
                xml.release(item)
        styles = book.root(parts.get("styles", ""))
        self._formats = [x.get("numFmtId", "0") for x in styles.iterfind("{*}cellXfs/{*}xf")]
        custom = styles.iterfind("{*}numFmts/{*}numFmt")
        self._codes = {x.get("numFmtId"): x.get("formatCode", "") for x in custom}
        self._from_1904 = any(
            x.get("date1904") in ("1", "true") for x in settings.iterfind("{*}workbookPr")
        )

    def shown(self, cell: Any) -> str:
        kind, value, formula = cell.get("t", "n"), "", ""
        for child in cell:
            name = child.tag[-2:]
            if name == "}v":
                value = child.text or ""
            elif name == "is":
                return _rich_text(child)
            elif name == "}f":
                formula = child.text or ""
        if formula and (value == "#NAME?" or not (value or kind == "str")):
            # A clitic or a suffix such as =ka or -ka, which was taken for a formula.
            return _text(formula if formula[0] in "+-" else f"={formula}")
        if kind == "s" and value:
            return self._shared[abs(int(value))]
        if kind == "n" and value:
            return self._number(float(value), int(cell.get("s", 0)))
        return ("FALSE" if value == "0" else "TRUE") if kind == "b" and value else _text(value)

    def _number(self, number: float, style: int) -> str:
        format = self._formats[style] if 0 <= style < len(self._formats) else "0"
        if format == "0":
            return f"{number:.15g}"
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        code = self._codes.get(format) or BUILTIN_FORMATS.get(int(format), "")
        if is_date_format(code) and 0 <= number < 2_950_000:  # Up to the year 9999.
            date = from_excel(number, MAC_EPOCH if self._from_1904 else WINDOWS_EPOCH)
            return str(date).removesuffix(" 00:00:00")
        if not (match := re.fullmatch(r"(0{1,30})(?:\.(0{1,30}))?(%?)", code)):
            return f"{number:.15g}"
        whole, decimals, percent = match.groups("")
        width = len(whole) + len(decimals) + bool(decimals)
        return f"{number * (100 if percent else 1):0{width}.{len(decimals)}f}{percent}"

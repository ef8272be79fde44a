"""Reading Excel's workbooks. A worksheet becomes tab-separated text, with a line for each row."""

import posixpath
import re
import zipfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from simtag.formats import markup
from simtag.formats.tables import cells
from simtag.formats.tables.cells import MAX_COLUMNS, MAX_ROWS, Cells
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.text.strings import Strings, byte_array

if TYPE_CHECKING:
    from lxml.etree import _Element


class Workbook(NamedTuple):
    source: Source
    data: bytes

    def opened(self) -> AbstractContextManager[zipfile.ZipFile]:
        self.source.raw = iter([self.data])
        return markup.open_zip(self.source)


class Worksheet(NamedTuple):
    book: Workbook
    title: str
    part: str  # Its file in the zip.
    text: bytes
    cells: Cells | None  # For writing a copy.


def is_workbook(source: Source) -> bool:
    named = ".xlsx" in source.path.lower()[-10:]
    inside = b"xl/work" in source.start and b"word/" not in source.start
    return source.start.startswith(b"PK\x03\x04") and (named or inside)


def read(source: Source, keep_cells: bool = False) -> list[Worksheet]:
    """Those worksheets that are visible and not empty."""
    whole = Workbook(source, markup.joined(source.name, source.raw, limits.ZIP_BYTES))
    with whole.opened() as archive:
        main = _parts(source.name, archive, "").get("officeDocument", "")
        book = _root(source.name, archive, main) if main else None
        if book is None or book.find("{*}sheets") is None:
            raise SimtagError(
                "this is no Excel workbook; save it as .xlsx or .csv", file=source.name
            )
        parts = _parts(source.name, archive, main)
        shared = archive.read(parts["sharedStrings"]) if "sharedStrings" in parts else b"<sst/>"
        strings = cells.find(cells.plain_xml(source.name, shared)).values
        styles = _root(source.name, archive, parts["styles"]) if "styles" in parts else None
        number = _numbers(styles, book)
        visible = {
            parts[next(str(v) for k, v in sheet.items() if str(k).endswith("}id"))]: sheet.get(
                "name", ""
            )
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            if sheet.get("state", "visible") == "visible"
        }
        sheets = []
        for part, title in visible.items():
            found = cells.find(cells.plain_xml(source.name, archive.read(part)))
            text = _text(source.name, found, _shown(found, strings, number))
            sheets.append(Worksheet(whole, title, part, text, found if keep_cells else None))
    return [sheet for sheet in sheets if sheet.text.strip()]


def _root(name: str, archive: zipfile.ZipFile, part: str) -> "_Element":
    return markup.parse(name, [archive.read(part)]).getroot()


def _parts(name: str, archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The files that a part refers to, by their ids and by their kinds."""
    folder, file = posixpath.split(part)
    links = _root(name, archive, posixpath.join(folder, "_rels", f"{file}.rels"))
    return {
        key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        for link in links.iterfind("{*}Relationship")
        for key in (link.get("Id", ""), link.get("Type", "").rpartition("/")[2])
    }


def _numbers(styles: "_Element | None", book: "_Element") -> Callable[[str], str]:
    """A function from a style and a number to what a person sees: 7, 007, 5% or a date."""
    cell_styles = [] if styles is None else styles.findall("{*}cellXfs/{*}xf")
    ids = {str(i): style.get("numFmtId", "0") for i, style in enumerate(cell_styles)}
    custom = () if styles is None else styles.iterfind("{*}numFmts/{*}numFmt")
    codes = {x.get("numFmtId"): x.get("formatCode", "") for x in custom}
    from_1904 = any(x.get("date1904") in ("1", "true") for x in book.iterfind("{*}workbookPr"))

    def shown(styled: str) -> str:
        style, value = styled.split(maxsplit=1)
        number, code_id = float(value), ids.get(style, "0")
        if code_id == "0":
            return f"{number:.15g}"
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        code = codes.get(code_id) or BUILTIN_FORMATS.get(int(code_id), "")
        if is_date_format(code) and 0 <= number < 2_950_000:  # Up to the year 9999.
            date = from_excel(number, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
            return str(date).removesuffix(" 00:00:00")
        if not (match := re.fullmatch(r"(0{1,30})(?:\.(0{1,30}))?(%?)", code)):
            return f"{number:.15g}"
        whole, decimals, percent = match.groups("")
        width = len(whole) + len(decimals) + bool(decimals)
        return f"{number * (100 if percent else 1):0{width}.{len(decimals)}f}{percent}"

    return shown


def _shown(found: Cells, strings: Strings, number: Callable[[str], str]) -> Strings:
    filled, kinds = found.values.lengths > 0, found.kinds
    shared = filled & (kinds == cells.SHARED)
    if (found.integers[shared] < 0).any():
        raise ValueError("a cell refers to no text")
    values = found.values.replaced(shared, strings[found.integers[shared]])
    numbers = filled & (kinds == cells.NUMBER) & ((found.integers < 0) | (found.styles > 0))
    styles, which = np.unique(found.styles[numbers], return_inverse=True)
    styled = Strings.zip(
        len(which), Strings.of(list(map(str, styles)))[which], " ", values[numbers]
    )
    values = values.replaced(numbers, styled.map(number))
    truths = filled & (kinds == cells.TRUTH)
    values = values.replaced(
        truths, Strings.of(["FALSE", "TRUE"])[(found.integers[truths] > 0) * 1]
    )
    # A clitic or a suffix such as =ka or -ka, which was taken for a formula.
    formulas = np.flatnonzero(found.formulas.lengths)
    unsaved = ~filled[formulas] & (kinds[formulas] != cells.FORMULA_TEXT)
    failed = formulas[unsaved | values[formulas].contains("#NAME?")]
    typed = (cells.unescaped(found.formulas.at(i)) for i in failed.tolist())
    return values.replaced(failed, Strings.of([x if x[0] in "+-" else f"={x}" for x in typed]))


def _text(name: str, found: Cells, values: Strings) -> bytes:
    inside = (found.rows > 0) & (found.rows <= MAX_ROWS) & (found.columns < MAX_COLUMNS)
    if not inside.all() or (np.diff(found.keys) <= 0).any():
        raise ValueError("a cell is out of place")
    filled = values.lengths > 0
    rows, columns, values = found.rows[filled], found.columns[filled], values[filled]
    down = np.diff(rows, prepend=1)
    across = np.where(down > 0, columns, np.diff(columns, prepend=0))
    if across.sum() + values.lengths.sum() > limits.LINE_BYTES:
        raise SimtagError("a worksheet holds over 200 MB of text; split it", file=name)
    breaks = int(down.max(initial=0))
    gaps = Strings(byte_array(b"\n" * breaks + b"\t" * MAX_COLUMNS), breaks - down, breaks + across)
    return Strings.zip(len(values), gaps, values).data.tobytes() + b"\n"

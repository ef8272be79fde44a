"""Reading Excel's workbooks. A worksheet becomes tab-separated text, with a line for each row."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from simtag.formats import markup
from simtag.formats.tables.quoting import hide
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import BLOCK_BYTES, Source

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384  # Excel's own limits.
_ESCAPE = re.compile(r"_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")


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


def is_workbook(source: Source) -> bool:
    named = ".xlsx" in source.path.lower()[-10:]
    inside = b"xl/work" in source.start and b"word/" not in source.start
    return source.start.startswith(b"PK\x03\x04") and (named or inside)


def read(source: Source) -> list[Worksheet]:
    """Those worksheets that are visible and not empty."""
    whole = Workbook(source, b"".join(source.raw))
    with whole.opened() as archive:
        main = _parts(source.name, archive, "").get("officeDocument", "")
        book = _root(source.name, archive, main) if main else None
        if book is None or book.find("{*}sheets") is None:
            raise SimtagError(f"{source.name}: this is no Excel workbook; save it as .xlsx or .csv")
        parts = _parts(source.name, archive, main)
        strings = [
            _string(item)
            for item in _streamed(source.name, archive, parts.get("sharedStrings"), "si")
        ]
        styles = _root(source.name, archive, parts["styles"]) if "styles" in parts else None
        number = _numbers(styles, book)
        visible = {
            parts[next(str(v) for k, v in sheet.items() if str(k).endswith("}id"))]: sheet.get(
                "name", ""
            )
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            if sheet.get("state", "visible") == "visible"
        }
        sheets = [
            Worksheet(whole, title, part, _text(source.name, archive, part, strings, number))
            for part, title in visible.items()
        ]
    return [sheet for sheet in sheets if sheet.text.strip()]


def chunks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    with archive.open(part) as stream:
        # Small pieces, so that parsed rows are still in the processor's cache when used.
        yield from iter(partial(stream.read, BLOCK_BYTES // 32), b"")


def _root(name: str, archive: zipfile.ZipFile, part: str) -> "_Element":
    return markup.parse(name, chunks(archive, part)).getroot()


def _parts(name: str, archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The files that a part refers to, by their ids and by their kinds."""
    folder, file = posixpath.split(part)
    links = _root(name, archive, posixpath.join(folder, "_rels", f"{file}.rels"))
    return {
        key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        for link in links.iterfind("{*}Relationship")
        for key in (link.get("Id", ""), link.get("Type", "").rpartition("/")[2])
    }


def _streamed(
    name: str, archive: zipfile.ZipFile, part: str | None, tag: str
) -> Iterator["_Element"]:
    previous = None
    for element in markup.finished(name, chunks(archive, part), [f"{{*}}{tag}"]) if part else ():
        yield element
        element.clear()
        if previous is not None and (parent := previous.getparent()) is not None:
            parent.remove(previous)
        previous = element


def _cell(text: str) -> str:
    if "_x" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return hide(text) if "\n" in text or "\t" in text else text


def _string(item: "_Element") -> str:
    """Plain text, or runs in several fonts. A guide to pronunciation is left out."""
    if len(item) == 1 and not len(item[0]):
        return _cell(item[0].text or "")
    texts = (item.findtext("{*}t"), *(run.text for run in item.iterfind("{*}r/{*}t")))
    return _cell("".join(filter(None, texts)))


def _numbers(styles: "_Element | None", book: "_Element") -> Callable[[str, str], str]:
    """A function from a number and its style to what a person sees: 7, 007, 5% or a date."""
    cell_styles = [] if styles is None else styles.findall("{*}cellXfs/{*}xf")
    ids = {str(i): style.get("numFmtId", "0") for i, style in enumerate(cell_styles)}
    custom = () if styles is None else styles.iterfind("{*}numFmts/{*}numFmt")
    codes = {x.get("numFmtId"): x.get("formatCode", "") for x in custom}
    from_1904 = any(x.get("date1904") in ("1", "true") for x in book.iterfind("{*}workbookPr"))

    @cache
    def shown(value: str, style: str) -> str:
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


@cache
def column_number(letters: str) -> int:
    """Counted from 0: A, B, ... Z, AA."""
    number = sum((ord(x) - ord("@")) * 26**i for i, x in enumerate(reversed(letters[:4]))) - 1
    if not 0 <= number < MAX_COLUMNS:
        raise ValueError(f"there is no column {letters[:4]!r}")
    return number


def _value(cell: "_Element", kind: str | None) -> str:
    """Of a cell that is neither a shared string nor a number."""
    value, formula = cell.findtext("{*}v") or "", cell.findtext("{*}f")
    if formula and value in ("#NAME?", ""):  # A clitic or suffix, taken for a formula.
        typed = formula if formula[0] in "+-" else f"={formula}"
        return _cell(typed if value or kind != "str" else "")
    return ("FALSE", "TRUE")[value == "1"] if kind == "b" else _cell(value)


def _text(
    name: str,
    archive: zipfile.ZipFile,
    part: str,
    strings: list[str],
    number: Callable[[str, str], str],
) -> bytes:
    text, rows, size = io.StringIO(), 0, 0
    for row in _streamed(name, archive, part, "row"):
        skipped = int(row.get("r") or rows + 1) - rows - 1
        rows += skipped + 1
        if skipped < 0 or rows > MAX_ROWS:
            raise ValueError(f"there can be no row {rows} here")
        cells: list[str] = []
        column = -1
        for cell in row:
            place, kind = cell.get("r"), cell.get("t")
            column = column_number(place.rstrip("0123456789")) if place else column + 1
            if not len(cell):
                continue
            if kind == "s":
                value = strings[int(cell[-1].text)] if cell[-1].text else ""
            elif kind == "inlineStr":
                value = _string(cell[-1])
            elif kind in (None, "n") and (digits := cell.findtext("{*}v")):
                value = number(digits, cell.get("s", "0"))
            else:
                value = _value(cell, kind)
            if column > len(cells):
                cells += [""] * (column - len(cells))
            cells.append(value)
        size += text.write("\n" * skipped + "\t".join(cells) + "\n")
        if size > limits.LINE_BYTES:
            raise SimtagError(f"{name}: a worksheet holds over 200 MB of text; split it")
    return text.getvalue().encode()

"""CSV to tab-separated cells and back.

A cell that a spreadsheet would run as a formula is written with an apostrophe before it.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.garbage import not_collected
from simtag.text.appending import byte_mask, contain_any, map_special, whole_strings
from simtag.text.strings import Strings, byte_array

# Stand-ins for a tab and a line break inside a cell.
HIDDEN_TAB, HIDDEN_BREAK = "\x1f", "\x1e"
UNCLOSED_QUOTE = 'a quotation mark is not closed; in CSV, write the word " as """"'
# Apostrophes are passed over, so that a cell that has its own keeps them on reading.
_FORMULA = rf"'*(?:[{HIDDEN_TAB}\r]|[\0-\x08\x0b- ]*[=+@-])"
_IS_FORMULA, _DEFUSED = re.compile(_FORMULA).match, re.compile(rf"'(?<![^\t\n]')(?={_FORMULA})")
_FORMULA_STARTS = byte_mask(bytes(range(1, 33)) + b"'=+@-")
_IS_SIGNED_NUMBER = re.compile(r"[+-][0-9.,]*[0-9]").fullmatch
_LAST_LINE = "\x1d"  # Put after the lines. It comes out as a row unless a cell is still open.
_Reader = Callable[..., Iterator[list[str]]]


def hide(cell: str) -> str:
    return cell.replace("\t", HIDDEN_TAB).replace("\n", HIDDEN_BREAK)


def show(cell: str) -> str:
    return cell.replace(HIDDEN_TAB, "\t").replace(HIDDEN_BREAK, "\n")


def unquoted(name: str, blocks: Iterable[str], whole: bool, **style: object) -> Iterator[str]:
    """From blocks of whole lines, a line of tab-separated cells for each row.

    Unless they are the `whole` file, they may end inside a cell. `style` is for `csv.reader`.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.SENTENCE_BYTES))
    rows_of, held, done = partial(csv.reader, **style), list[str](), 0  # type: ignore[arg-type]
    for text in blocks:
        if text.count("\r") != text.count("\r\n"):
            text = re.sub(r"\r(?![\r\n])", " ", text)
        try:
            tabbed, held = _tabbed(rows_of, held + io.StringIO(text, "\n").readlines(), whole)
        except _UnclosedError as error:
            raise SimtagError(UNCLOSED_QUOTE, file=name, place=done + error.args[0]) from None
        done += tabbed.count("\n")
        yield _DEFUSED.sub("", tabbed)
    if held and whole:
        raise SimtagError(UNCLOSED_QUOTE, file=name, place=done + 1)


class _UnclosedError(Exception):
    """Has the number of the row among the lines."""


@not_collected()
def _tabbed(rows_of: _Reader, lines: list[str], strict: bool) -> tuple[str, list[str]]:
    """The whole rows, and the lines of one that goes on."""
    try:
        *rows, last = rows_of([*lines, _LAST_LINE])
    except csv.Error:
        raise _UnclosedError(1) from None
    spread, first = len(rows) < len(lines), 0  # Whether a cell has several lines.
    for number, row in enumerate(rows if spread else (), 1):
        size = 1 + sum(cell.count("\n") for cell in row)
        if strict and size > 1 and not _is_well_quoted(rows_of, lines[first : first + size]):
            raise _UnclosedError(number)
        first += size
    if spread or "\t" in "".join(lines):
        rows = [list(map(hide, row)) for row in rows]
    return "\n".join([*map("\t".join, rows), ""]), [] if last == [_LAST_LINE] else lines[first:]


def _is_well_quoted(rows_of: _Reader, lines: list[str]) -> bool:
    """A stray quotation mark joins the lines up to the next one, which then stands in a word."""
    try:
        return bool(list(rows_of([line.rstrip() + "\n" for line in lines], strict=True)))
    except csv.Error:
        return False


def _quoted(separator: str, numbers: bool, cell: str) -> str:
    defused = _IS_FORMULA(cell) and not (numbers and _IS_SIGNED_NUMBER(cell))
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow([show("'" + cell if defused else cell)])
    return line.getvalue()[:-2]


def quoted(cells: Strings, separator: str, numbers: bool = False) -> Strings:
    """As CSV has them. With `numbers`, a spreadsheet may take -5 for a number."""
    special = contain_any(cells, byte_mask(f'"\r{separator}{HIDDEN_TAB}{HIDDEN_BREAK}'.encode()))
    special |= _FORMULA_STARTS[cells.first_bytes()]
    return map_special(cells, special, partial(_quoted, separator, numbers))


def as_csv(text: bytes, separator: str, numbers: bool) -> bytes:
    """From whole lines of tab-separated cells."""
    data = byte_array(text.replace(b"\r\n", b"\n"))
    ends = np.flatnonzero((data == ord("\t")) | (data == ord("\n")))
    cells = quoted(Strings(data, np.append(0, ends + 1)[:-1], ends), separator, numbers)
    after = whole_strings([separator, "\r\n"])[(data[ends] == ord("\n")).astype(np.intp)]
    return Strings.zip(len(cells), cells, after).data.tobytes()

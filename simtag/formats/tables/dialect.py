"""How a table separates its cells. Every dialect is turned into tabs for reading, and back."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from simtag.system.errors import error_at
from simtag.system.files import Block

# Stand-ins for a tab and a line break inside a quoted cell.
_HIDE, _SHOW = str.maketrans("\t\n", "\x1f\x1e"), str.maketrans("\x1f\x1e", "\t\n")
HIDDEN_BREAK = "\x1e"
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def guard(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


class Dialect(NamedTuple):
    separator: str
    quoted: bool = False
    aligned: bool = False  # A run of separators counts as one.

    def to_tabs(self, name: str, block: Block, whole: bool = True) -> Block:
        """Each row stays on its line. Unless `whole`, the block may end inside a cell."""
        if not (self.quoted or self.aligned):
            return block
        text = block.data.decode()
        if self.aligned:
            gap = re.compile(r"[ \t]+" if self.separator == " " else r" *\t[ \t]*")
            rows = [gap.sub("\t", line.strip(" \t\r")) for line in text.split("\n")]
            return Block("\n".join(rows).encode(), block.line)
        reader = csv.reader(io.StringIO(text, ""), delimiter=self.separator, skipinitialspace=True)
        rows = []
        try:
            for cells in reader:
                if cells[:2] == ["", ""] and len(cells) == 3 and cells[2].isupper():
                    cells = [self.separator, cells[2]]  # The separator itself, typed as a word.
                row = "\t".join(cells)
                if "'" in row or "\n" in row or row.count("\t") >= len(cells):
                    row = "\t".join(unguard(cell).translate(_HIDE) for cell in cells)
                rows.append(row)
        except csv.Error as error:
            if whole:
                raise error_at(name, block.line + len(rows), UNCLOSED_QUOTE) from error
        return Block("\n".join([*rows, ""]).encode(), block.line)

    def from_tabs(self, text: bytes) -> bytes:
        if not self.quoted:
            return text.replace(b"\t", self.separator.encode())
        lines = text.decode().split("\n")[:-1]
        return self.spreadsheet(line.split("\t") for line in lines)

    def spreadsheet(self, rows: Iterable[list[str]]) -> bytes:
        out = io.StringIO()
        csv.writer(out, delimiter=self.separator).writerows(
            [guard(cell.translate(_SHOW)) for cell in row] if row != [""] else [] for row in rows
        )
        return out.getvalue().encode()


UNCLOSED_QUOTE = 'a quotation mark is not closed; in CSV, write the word " as """"'
TABS, COMMAS = Dialect("\t"), Dialect(",", quoted=True)


def sniff(lines: list[str], spreadsheet: bool) -> Dialect:
    """The separator that cuts most of these lines into the same number of cells."""
    lines = [line.strip("\r ") for line in lines if line.strip()]
    if not lines:
        return TABS
    if re.fullmatch(r"sep=[,;\t]", lines[0]):
        return Dialect(lines[0][-1], quoted=True)

    def agreement(separator: str) -> int:
        unquoted = lines if separator in "\t " else [re.sub(r'"[^"]*"', "q", x) for x in lines]
        widths = Counter(
            len(re.findall(f"{separator}+" if separator == " " else separator, x)) for x in unquoted
        )
        del widths[0]
        return widths.total() if separator == "\t" else max(widths.values(), default=0)

    separator = max("\t;,| ", key=agreement)
    if 2 * agreement(separator) < len(lines) and not (separator == "\t" and agreement("\t")):
        return COMMAS if spreadsheet else TABS
    if separator == " ":
        return Dialect(" ", aligned=True)
    if separator != "\t":
        return Dialect(separator, quoted=True)
    rows = [line.split("\t") for line in lines]
    cells = {cell for row in rows for cell in row}
    # Spreadsheets quote in tab-separated files too. A bare quotation mark shows that this is none.
    by_spreadsheet = (
        "guess" in rows[0][2:]
        or '""""' in cells
        or '","' in cells
        or all(x.endswith('"') for x in lines)
    )
    if (by_spreadsheet or spreadsheet) and '"' not in cells:
        return Dialect("\t", quoted=True)
    last_cells = {len("\t".join(row).rstrip("\t").split("\t")) for row in rows if any(row[1:])}
    padded = len(last_cells) > 1 and all(sum(map(bool, row)) == 2 and row[0] for row in rows)
    return Dialect("\t", aligned=padded)

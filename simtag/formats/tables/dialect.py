"""How a table separates its cells. Every dialect is turned into tabs for reading, and back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from simtag.formats.format import most
from simtag.formats.tables import quoting
from simtag.text.strings import Strings

# A cell in quotation marks, which may run over several lines.
_QUOTED = re.compile(r'(?<![^\n\t,;| ])"(?:[^"]|"")++"(?![^\r\n\t,;| ])')
_QUOTED_CELL = re.compile(r'(?<![^\n,;|])"(?:[^"]|"")*+"')
_SPACES = re.compile(" +")
_ENOUGH_LINES = 200
_SPACED_TAGS = r"[^\s,;|]+ +[A-Z]+([ ,;|]+[A-Z]+)*"


class Dialect(NamedTuple):
    separator: str
    quoted: bool = False
    aligned: bool = False  # A run of separators counts as one.
    pairs: bool = False  # Rows have two cells, so `,,PUNCT` is a comma and its tag.
    spaced: bool = False  # A space follows the separator, even before a quotation mark.
    hides: bool = False  # Tabs and line breaks in a cell keep their stand-ins.

    @property
    def line_end(self) -> str:
        return "\r\n" if self.quoted else "\n"

    def to_tabs(self, name: str, blocks: Iterable[bytes], whole: bool = True) -> Iterator[bytes]:
        """From blocks of whole lines. Unless they are the `whole` file, they may end in a cell."""
        if self.quoted:
            texts = map(self._with_bare_separator_quoted, map(bytes.decode, blocks))
            style = {"delimiter": self.separator, "skipinitialspace": self.spaced}
            return map(str.encode, quoting.unquoted(name, texts, whole, **style))
        return map(self._single_tabs, blocks) if self.aligned else iter(blocks)

    def rows(self, name: str, text: str, whole: bool = True) -> list[list[str]]:
        """Of a small table, with their cells stripped."""
        lines = b"".join(self.to_tabs(name, [text.encode()], whole)).decode().split("\n")
        return [[cell.strip() for cell in line.split("\t")] for line in lines]

    def _with_bare_separator_quoted(self, text: str) -> str:
        mark, text = re.escape(self.separator), text if text.endswith("\n") else text + "\n"
        if not self.pairs or 2 * self.separator not in text:
            return text
        return re.sub(rf"(?m)^{mark}(?={mark}[A-Z]+\r?$)", r'"\g<0>"', text)

    def _single_tabs(self, data: bytes) -> bytes:
        gap = rb"[ \t]+" if self.separator == " " else rb"(?<! ) *\t[ \t]*"
        data = re.sub(gap, b"\t", data.replace(b"\r\n", b"\n"))
        return data.replace(b"\t\n", b"\n").replace(b"\n\t", b"\n").strip(b"\t")

    def cells(self, cells: Strings) -> Strings:
        return quoting.quoted(cells, self.separator) if self.quoted else cells

    def from_tabs(self, text: bytes, numbers: bool = False) -> bytes:
        """From whole lines. With `numbers`, a spreadsheet may take -5 for a number."""
        if self.quoted:
            return quoting.as_csv(text, self.separator, numbers)
        hidden = (quoting.HIDDEN_TAB + quoting.HIDDEN_BREAK).encode()
        if self.hides or (self.separator == "\t" and not any(x in text for x in hidden)):
            return text
        return text.translate(bytes.maketrans(b"\t" + hidden, self.separator.encode() + b"  "))


TABS, HIDING_TABS, COMMAS = Dialect("\t"), Dialect("\t", hides=True), Dialect(",", quoted=True)


def _filled_lines(text: str) -> list[str]:
    return [line.strip("\r ") for line in text.split("\n") if line.strip()]


def sniff(head: str, spreadsheet: bool) -> Dialect:
    """The separator that cuts most of these lines into the same number of cells."""
    every, unquoted = _filled_lines(head), _filled_lines(_QUOTED.sub("q", head))[:_ENOUGH_LINES]
    lines = every[:_ENOUGH_LINES]
    if not lines:
        return TABS
    if re.fullmatch(r"sep=[,;|\t]", lines[0]):
        return Dialect(lines[0][-1], quoted=True)

    def agreement(separator: str) -> tuple[float, int]:
        """The share of lines that agree, and their number of separators."""
        among = lines if separator == "\t" and not spreadsheet else unquoted
        spaced = map(_SPACES.findall, among)
        counts = map(len, spaced) if separator == " " else (x.count(separator) for x in among)
        widths = Counter(counts if separator in head else ())
        del widths[0]
        width, count = (widths.most_common(1) or [(0, 0)])[0]
        return (widths.total() if separator == "\t" else count) / len(among), width

    prose = most(r"\S+ .*\w[.!?…][\"”»]?", lines, 0.5) and not most(r"\S+ +\S+", lines, 0.5)
    shares = {separator: agreement(separator)[0] for separator in "\t;,|" + " " * (not prose)}
    separator = max(shares, key=shares.__getitem__)
    if separator != "\t" and most(_SPACED_TAGS, lines):
        separator = " "
    elif shares[separator] < 0.5 and not (separator == "\t" and shares["\t"]):
        if prose or spreadsheet or not most(r"\S+ .*", lines, 0.5):
            return COMMAS if spreadsheet else TABS
        separator = " "
    elif prose and not spreadsheet and separator != "\t" and shares[separator] < 0.9:
        return TABS
    if separator == " ":
        return Dialect(" ", aligned=True)
    if separator != "\t":
        spaced = re.search(
            rf'(?m)(?:^|{re.escape(separator)}) +"[^"]*"(?![^{separator}\r\n])',
            _QUOTED_CELL.sub("q", head),
        )
        return Dialect(separator, True, pairs=agreement(separator)[1] == 1, spaced=bool(spaced))
    return _tabbed(every, spreadsheet)


def _tabbed(lines: list[str], spreadsheet: bool) -> Dialect:
    rows = [line.split("\t") for line in lines]
    cells = {cell for line, row in zip(lines, rows, strict=True) if '"' in line for cell in row}
    # Spreadsheets quote in tab-separated files too. A bare quotation mark shows that this is none.
    by_spreadsheet = (
        "guess" in rows[0][2:]
        or '""""' in cells
        or '","' in cells
        or all(x.endswith('"') for x in lines)
        or any(cell[:1] == '"' and '""' in cell[1:-1] for cell in cells)
        or ("text" in rows[0] and any("\n" in x for x in _QUOTED.findall("\n".join(lines))))
    )
    stray = any(re.fullmatch(r'"|"[^"]+"[^"]+', cell) for cell in cells)
    if (by_spreadsheet or spreadsheet) and not stray:
        return Dialect("\t", quoted=True)
    padded = all(row[0] and len(row) - row.count("") == 2 for row in rows)
    padded = padded and len({line.rstrip("\t").count("\t") for line in lines}) > 1
    return Dialect("\t", aligned=padded)

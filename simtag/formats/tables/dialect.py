"""How a table separates its cells. Every dialect is turned into tabs for reading, and back."""

import re
from collections import Counter
from typing import NamedTuple

from simtag.formats.format import most
from simtag.formats.tables import quoting
from simtag.system.errors import SimtagError
from simtag.system.files import Block
from simtag.text.strings import byte_array

UNCLOSED_QUOTE = 'a quotation mark is not closed; in CSV, write the word " as """"'
# A cell in quotation marks, which may run over several lines.
_QUOTED = re.compile(r'(?<![^\n\t,;| ])"(?:[^"]|"")++"(?![^\r\n\t,;| ])')
_ENOUGH_LINES = 200
_SPACED_TAGS = r"[^\s,;|]+ +[A-Z]+([ ,;|]+[A-Z]+)*"


class Dialect(NamedTuple):
    separator: str
    quoted: bool = False
    aligned: bool = False  # A run of separators counts as one.
    pairs: bool = False  # Rows have two cells, so `,,PUNCT` is a comma and its tag.

    def to_tabs(self, name: str, block: Block, whole: bool = True) -> Block:
        """Each row is one line. Unless `whole`, the block may end inside a cell."""
        data = block.data
        if self.aligned:
            gap = rb"[ \t]+" if self.separator == " " else rb"(?<! ) *\t[ \t]*"
            data = re.sub(gap, b"\t", data.replace(b"\r\n", b"\n"))
            data = data.replace(b"\t\n", b"\n").replace(b"\n\t", b"\n").strip(b"\t")
        elif self.quoted:
            lines = byte_array(data if data.endswith(b"\n") else data + b"\n")
            text, unclosed, _ = quoting.unquote(lines, ord(self.separator), self.pairs)
            if whole and unclosed >= 0:
                raise SimtagError(UNCLOSED_QUOTE, file=name, place=block.line + unclosed)
            data = text.tobytes()
        return Block(data, block.line)

    def whole_rows(self, lines: bytes) -> int:
        """The length of these lines, less any row that ends inside quotation marks."""
        return quoting.unquote(byte_array(lines), ord(self.separator), self.pairs)[2]

    def from_tabs(self, text: bytes, numbers: bool = False) -> bytes:
        """From whole lines. With `numbers`, a spreadsheet may take -5 for a number."""
        if self.quoted:
            return quoting.quote(byte_array(text), ord(self.separator), numbers).tobytes()
        hidden = (quoting.HIDDEN_TAB + quoting.HIDDEN_BREAK).encode()
        return text.translate(bytes.maketrans(b"\t" + hidden, self.separator.encode() + b"  "))


TABS, COMMAS = Dialect("\t"), Dialect(",", quoted=True)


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
        if separator == " ":
            widths = Counter(len(re.findall(" +", line)) for line in among)
        else:
            widths = Counter(line.count(separator) for line in among)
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
        return Dialect(separator, quoted=True, pairs=agreement(separator)[1] == 1)
    return _tabbed(every, spreadsheet)


def _tabbed(lines: list[str], spreadsheet: bool) -> Dialect:
    rows = [line.split("\t") for line in lines]
    cells = {cell for row in rows for cell in row}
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
    last_cells = {len("\t".join(row).rstrip("\t").split("\t")) for row in rows if any(row[1:])}
    padded = len(last_cells) > 1 and all(sum(map(bool, row)) == 2 and row[0] for row in rows)
    return Dialect("\t", aligned=padded)

"""Small tables that say something of each tag: its meaning, or the tag to use in its place."""

import os
import re
from typing import NamedTuple

from simtag.formats.reading import Reading
from simtag.formats.tables import dialect, workbook
from simtag.formats.tables.dialect import TABS
from simtag.formats.tables.quoting import HIDDEN_BREAK, HIDDEN_TAB
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.system.paths import PathLike, extension

_HEADING = re.compile(
    r"(?i)((old|new|fine|coarse|source|target|original)[ _-]?)?(tag|pos|label|category|code|name)s?"
    r"|old|new|from|to|fine|coarse|source|target|original|abbreviation|part of speech"
    r"|meaning|description|definition|gloss|explanation|upos|xpos"
)
_TITLE_ROWS = 5
_COMMENT = re.compile(rb"(?m)^[ \t]*#(?![\t,;]|\r?$).*")  # A `#` in a cell of its own is a tag.
_BARE_HASH = re.compile(rb"(?m)^[ \t]*#\r?$")
# As people list tags in an editor: `ADJ: adjective`, `- ADJ = adjective`, `ADJ  # adjective`.
_EXPLAINED = re.compile(r"(\w\S*(?: \w\S*){0,2}?)(?::| +[-–—=:#])(?: +(.*))?")


class Pair(NamedTuple):
    first: str
    second: str
    line: int


def read_pairs(path: PathLike, reading: Reading, spaces_in_first: bool) -> list[Pair]:
    """The first two cells of each row under any title and header.

    Where only spaces separate them, one of the two may have several words.
    """
    source = reading.open(os.fspath(path))
    rows = _rows(source, spaces_in_first)
    rows = rows if spaces_in_first else list(map(_without_colon, rows))
    width = max(map(len, rows), default=0)
    used = [i for i in range(width) if any(i < len(row) and row[i] for row in rows)]
    first, second = [*used, width, width][:2]
    pairs = [
        Pair(row[first], row[second] if second < len(row) else "", line)
        for line, row in enumerate(rows, 1)
        if first < len(row) and row[first]
    ]
    for i, pair in enumerate(pairs[:_TITLE_ROWS]):
        if _HEADING.fullmatch(pair.first) and (
            _HEADING.fullmatch(pair.second) or pair.first.lower() == "tag"
        ):
            pairs = pairs[i + 1 :]
            if re.match("(?i)new|to$|meaning|description", pair.first):
                pairs = [Pair(x.second, x.first, x.line) for x in pairs if x.second]
            break
    while len(pairs) > 1 and not pairs[0].second and re.search("[ =]", pairs[0].first):
        pairs.pop(0)  # A title, or Excel's sep=;
    if not pairs:
        raise SimtagError("holds no tags; put one in each row", file=source.name)
    return pairs


def _rows(source: Source, spaces_in_first: bool) -> list[list[str]]:
    if workbook.is_workbook(source):
        return _cells(b"".join(sheet.text for sheet in workbook.read(source)[:1]))
    data = b"".join(block.data for block in source.blocks(len))
    data = data if spaces_in_first else _without_comments(data)
    spreadsheet = extension(source.path) == ".csv"
    style = dialect.sniff(data.decode(), spreadsheet)
    rows = _cells(b"".join(style.to_tabs(source.name, [data], spreadsheet)))
    filled = [row for row in rows if any(row)]
    # In `N  a noun, a name`, the comma separates nothing.
    in_meaning = not spaces_in_first and 2 * sum(" " in row[0] for row in filled) > len(filled)
    if not spreadsheet and (
        style.separator == " " or (b"\t" not in data and (in_meaning or style == TABS))
    ):
        lines = map(str.strip, data.decode().split("\n"))
        return [x.rsplit(maxsplit=1) if spaces_in_first else _tag_and_meaning(x) for x in lines]
    return rows


def _without_comments(data: bytes) -> bytes:
    """The lines keep their numbers."""
    data, comments = _COMMENT.subn(b"", data)
    return _BARE_HASH.sub(b"", data) if comments else data


def _tag_and_meaning(line: str) -> list[str]:
    line = re.sub(r"^[-*•] +(?=\w+\S* )", "", line)
    found = _EXPLAINED.fullmatch(line)
    return [found[1], found[2] or ""] if found else line.split(maxsplit=1)


def _without_colon(row: list[str]) -> list[str]:
    """Some tagsets have the tags `:` and `$:`."""
    return [re.sub(r"(?<=\w):$", "", cell) for cell in row[:1]] + row[1:]


def _cells(text: bytes) -> list[list[str]]:
    lines = re.sub(f"[{HIDDEN_TAB}{HIDDEN_BREAK}]", " ", text.decode()).split("\n")
    return [[cell.strip() for cell in line.split("\t")] for line in lines]

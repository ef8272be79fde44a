"""Finding a table's header, under any title.

A row is a header if it has headings that simtag knows, or names columns of numbers or of text.
"""

from collections.abc import Collection

from simtag.formats.tables.headings import plain, role_of
from simtag.formats.tables.values import WIDEST, Column, is_unspaced_text
from simtag.formats.tagset import is_usual

TITLE_ROWS = 12
_SHEET = {"sentence", "id", "word", "guess", "tag"}


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def find_header(rows: list[list[str]], tagset: Collection[str]) -> tuple[int, list[str]]:
    """The last row above the words, or -1; and the headings, if there are any."""
    title = _last_title(rows)
    first = next((i for i, row in enumerate(rows) if any(row) and i > title), 0)
    above = 0
    for number, row in enumerate(rows[:TITLE_ROWS]):
        if any(row) and _is_header(row, rows[number + 1 :], above, number == first, tagset):
            moved = _SHEET.issubset(row) and rows[0][0].isdecimal()
            return -1 if moved else number, row
        above = max(above, _filled(row))
    # Sorting a sheet may have moved its header in among the words.
    moved_header = next((row for row in rows if _SHEET.issubset(row)), [])
    return -1 if moved_header else title, moved_header


def _is_header(
    row: list[str], rest: list[list[str]], above: int, is_first: bool, tagset: Collection[str]
) -> bool:
    """`above` is the number of cells in the fullest row before it."""
    cells = {i: cell for i, cell in enumerate(row[:WIDEST]) if cell}
    roles = {role_of(cell) for cell in cells.values()} - {""}
    if not (roles or is_first):
        return False
    names = set(map(plain, cells.values()))
    # The header may have been pasted in again, also in another order.
    rest = [x for x in rest if any(x) and not (plain(x[0]) in names and names <= {*map(plain, x)})]
    below = {i: Column.of(rest, i) for i in cells}
    names_words = bool(roles & {"word", "text", "sentence"})
    if len(cells) == 1:
        [(i, cell)] = cells.items()
        alone = not above and all(_filled(x) < 2 for x in rest)
        return alone and (plain(cell) in ("word", "token") or _names(cell, below[i], names_words))
    # The first cell may be the word "word", but then the others would be like those under them.
    main = next((i for i in cells if role_of(cells[i]) in ("word", "text", "sentence")), min(cells))
    values = [i for i in cells if i != main and _is_value(cells[i], cells[main], below[i], tagset)]
    further = {role_of(cells[i]) for i in cells if i != main and i not in values}
    further -= {"", "word", "text", role_of(cells[main])}
    if names_words and len(further) > any(cells[i].isupper() for i in values):
        return True
    if values or (len(cells) <= above and not is_first):
        return False
    contrast = any(_names(cell, below[i]) for i, cell in cells.items())
    contrast |= all(map(role_of, cells.values()))
    return names_words or (
        is_first and (contrast or bool(further & {"tag", "upos", "xpos", "lemma"}))
    )


def _is_value(cell: str, word: str, below: Column, tagset: Collection[str]) -> bool:
    """Whether a cell beside this word is plainly data."""
    if cell in below.counts or cell == word or cell == "_":
        return True
    if role_of(cell) and cell not in tagset:
        return cell == "POS" and not role_of(word)  # The Penn Treebank's tag for 's.
    if cell[0].isalpha() and below.is_numbers():
        return False
    tag = cell in tagset or is_usual(cell) or (cell.isupper() and not word.isupper())
    return tag or not cell[0].isalpha() or len(cell) == 1


def _names(cell: str, below: Column, is_known: bool = False) -> bool:
    """Whether a cell is a word above numbers, or one word above sentences."""
    if below.is_text(2 if is_known else 3):
        return is_known or (" " not in cell and cell[-1].isalnum() and not is_unspaced_text(cell))
    return len(below.values) > 2 and below.is_numbers() and not any(map(str.isdigit, cell))


def may_be_heading(tags: Column, tagset: Collection[str]) -> bool:
    """Whether the first of a column's tags is so unlike the others that it may be none."""
    first, rest = tags.cells[0], Column(tags.cells[1:])
    wordlike = plain(first).isalpha() and not is_usual(first) and first not in tagset
    if not wordlike or len(rest.values) < 3 or first.lower() in map(str.lower, rest.counts):
        return False
    capitals = all(x == x.upper() for x in rest.counts) and first != first.upper()
    small = all(x == x.lower() for x in rest.counts) and first != first.lower() and len(first) > 3
    longer = not first.isupper() and len(first) > max(4, *map(len, rest.counts)) + 1
    return (capitals and rest.is_capitals()) or small or longer


def _last_title(rows: list[list[str]]) -> int:
    """A title has several words in one cell, above rows of several cells whose words have one."""
    wide = [i for i, row in enumerate(rows) if _filled(row) > 1]
    first = wide[0] if len(wide) > 2 and wide[0] <= TITLE_ROWS else 0
    above = [x for x in map("".join, rows[:first]) if x and x != "sep="]
    set_off = first and (not any(rows[first - 1]) or all(x.count(" ") > 1 for x in above))
    is_title = above and set_off and all(" " in x for x in above)
    if is_title and not any(" " in rows[i][0] for i in wide):
        return first - 1
    return 0 if "".join(rows[0] if rows else ()) == "sep=" else -1

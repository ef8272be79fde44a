"""Finding a table's header, under any title."""

from simtag.formats.tables.headings import columns_by_role, plain, role_of
from simtag.formats.tables.values import WIDEST, Column
from simtag.formats.tagset import is_usual

TITLE_ROWS = 12
_SHEET = {"sentence", "id", "word", "guess", "tag"}


def find_header(rows: list[list[str]], tagset: frozenset[str]) -> tuple[int, list[str]]:
    """The last row above the words, or -1; and the headings, if there are any."""
    header = _named_header(rows, tagset)
    if header >= 0:
        # Sorting a sheet may have moved its header in among the words.
        moved = _SHEET.issubset(rows[header]) and rows[0][0].isdecimal()
        return -1 if moved else header, rows[header]
    title = _last_title(rows)
    table = [row for row in rows[title + 1 :] if any(row)]
    if table and _is_header(table, tagset):
        return rows.index(table[0], title + 1), table[0]
    return title, []


def _is_header(rows: list[list[str]], tagset: frozenset[str]) -> bool:
    """Whether the first row is one, in the user's own words."""
    columns = (Column(rows, i) for i in range(min(len(rows[0]), WIDEST)))
    filled = [column for column in columns if any(column.cells)]
    if len(filled) == 1 and not filled[0].is_text():
        return False
    for column in filled:  # The row has a tag, as those under it do.
        first = column.cells[0]
        if first in (*column.cells[1:], *tagset, "_") and not role_of(first) and first:
            return False
        if is_usual(first) and not role_of(first) and column.is_usual_tags():
            return False
    known = (x for x in filled[1:] if role_of(x.cells[0]) in ("tag", "upos", "xpos", "lemma"))
    named = any(x.cells[0] not in (*x.cells[1:], *tagset, "POS") for x in known)
    return named or any(column.is_headed(tagset) for column in filled)


def _named_header(rows: list[list[str]], tagset: frozenset[str]) -> int:
    """The row that has a heading for the words or the text; -1 if there is none."""
    widest_above = 0
    for number, row in enumerate(rows[:TITLE_ROWS]):
        named = columns_by_role(row)
        main = (named.get("word") or named.get("text") or named.get("sentence") or [-1])[0]
        others = [(i, cell) for i, cell in enumerate(row[:WIDEST]) if cell and i != main]
        if main >= 0:
            # "Word" and "Tag" could be data, but then the like would come again.
            names = list(map(plain, row))
            below = [x for x in rows[number + 1 :] if any(x) and _differs(x, names)]
            unique = [x for i, x in others if x not in Column(below, i).cells]
            # Rows such as `form form NOUN` have a word, its lemma and its tag.
            further = {role_of(x) for x in unique if x not in tagset} - {"", "word", "text"}
            further -= {role_of(row[main])}
            tagged = any(x.isupper() and is_usual(x) and not role_of(x) for _, x in others)
            if len(further) > (tagged and not row[main].isupper()):
                return number
            worded = all(
                (_may_be_heading(x, row[main]) and x not in tagset)
                or (x[0].isalpha() and Column(below, i).is_numbers())
                for i, x in others
            )
            worded &= all(role_of(x) != role_of(row[main]) for x in unique)
            if others and len(unique) == len(others) >= widest_above and worded:
                return number
            alone = not others and not widest_above and all(sum(map(bool, x)) < 2 for x in below)
            if alone and (names[main] in ("word", "token") or Column(below, main).is_text(2)):
                return number
        widest_above = max(widest_above, sum(map(bool, row)))
    return next((i for i, row in enumerate(rows) if _SHEET.issubset(row)), -1)


def _differs(row: list[str], names: list[str]) -> bool:
    """From a header with these plain names. It may have been pasted in again in another order."""
    return plain(row[0]) not in names or not set(map(plain, row)) >= set(names) - {""}


def _may_be_heading(cell: str, word_heading: str) -> bool:
    tag = is_usual(cell) or (cell.isupper() and not word_heading.isupper())
    return cell[0].isalpha() and len(cell) > 1 and not tag


def _last_title(rows: list[list[str]]) -> int:
    """A title has several words in one cell, above rows of several cells."""
    wide = [i for i, row in enumerate(rows) if sum(map(bool, row)) > 1]
    first = wide[0] if len(wide) > 2 else 0
    above = ["".join(row) for row in rows[:first]]
    if first <= TITLE_ROWS and all(" " in x or x == "sep=" for x in above if x) and any(above):
        return first - 1
    return 0 if "".join(rows[0] if rows else ()) == "sep=" else -1

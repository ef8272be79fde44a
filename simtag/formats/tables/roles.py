"""Which column of a table holds what: from --columns, from a header, or from the values.

A column holds tags only on evidence, since tagging writes over it.
"""

from typing import NamedTuple

from simtag.formats.base import EXTRAS
from simtag.formats.tables.headings import columns_by_role, plain, role_of
from simtag.formats.tables.values import Column
from simtag.formats.tagset import UPOS, is_universal, is_usual
from simtag.system.errors import SimtagError

TAG_ROLES = ("tag", "upos", "xpos")
_TITLE_ROWS = 12
_WIDEST = 200  # Columns beyond this one are kept, but not looked at.
_SHEET = {"sentence", "id", "word", "guess", "tag"}


class Roles(NamedTuple):
    columns: dict[str, int]
    header_row: int = -1  # The rows up to this one hold no words.
    headings: tuple[str, ...] = ()
    # Roles that went to a column only because its first rows are empty, and the tags that would
    # confirm them.
    unproven: frozenset[str] = frozenset()
    tagset: frozenset[str] = frozenset()


def find_roles(
    name: str,
    rows: list[list[str]],
    option: str | None,
    headers: bool = True,
    tagset: frozenset[str] = frozenset(),
) -> Roles:
    """`rows` are the first of the table, with their cells stripped.

    `tagset` is that of a model which will tag it. Without one, the tags may be of any kind.
    """
    if tagset and is_universal(tagset):
        tagset = frozenset(UPOS)
    given, header = _from_option(name, rows, option) if option else ({}, -1)
    if header < 0 and headers:
        header = _named_header(rows, tagset)
    last = header  # Of the rows that hold no words.
    if headers and header < 0:
        last = _last_title(rows)
        first = [row for row in rows[last + 1 :] if any(row)]
        columns = [Column(first, i) for i in range(min(len(first[0]), _WIDEST))] if first else []
        filled = [column for column in columns if any(column.cells)]
        words_alone = len(filled) == 1 and not filled[0].is_text()
        if not words_alone and any(x.is_headed(tagset) for x in filled):
            last = header = rows.index(first[0], last + 1)
    headings = rows[header] if header >= 0 else []
    if header > 0 and _SHEET.issubset(headings) and rows[0][:1] and rows[0][0].isdecimal():
        last = -1  # Sorting a sheet has moved its header.
    body = [row for row in rows[last + 1 :] if any(row) and row != headings]
    width = min(max(map(len, [headings, *body])), _WIDEST)
    table = [Column(body, i) for i in range(max(width, 2))]
    roles = _from_headings(headings[:width], table, given, tagset) | given
    named = bool(roles.keys() & {"word", "text"}) and bool(headings)
    free = [i for i in range(len(table)) if i not in roles.values()]
    if "word" not in roles and "text" not in roles:
        roles |= _words_or_text(table, free, headings)
    unproven: frozenset[str] = frozenset()
    if "word" in roles:
        free = [
            i for i in free if i != roles["word"] and not any(map(role_of, headings[i : i + 1]))
        ]
        if not roles.keys() & TAG_ROLES:
            roles |= _tags(table, free, roles["word"], tagset, named, bool(headings))
        if "tag" in roles and not headings:
            free = [i for i in free if i != roles["tag"]]
            roles = _further(table, free, roles, "word" in given and "tag" in given) | roles
        if not headings:
            unproven = frozenset(
                k for k, i in roles.items() if k not in given and not table[i].values
            )
    return Roles(roles, last, tuple(headings), unproven, tagset)


def _from_option(name: str, rows: list[list[str]], option: str) -> tuple[dict[str, int], int]:
    """The columns, and the row in which they are named, if they are."""
    columns, header = {}, -1
    for item in option.split(","):
        heading, _, place = (part.strip() for part in item.partition("="))
        role = {"label": "tag", "other": ""}.get(role_of(heading), role_of(heading))
        if not role or not place or (place.isdecimal() and not 0 < int(place[:9]) <= 16_384):
            raise SimtagError(f"--columns {option}: write it as in word=1,tag=3 or tag=Class")
        found = [
            (number, i)
            for number, row in enumerate(rows[:_TITLE_ROWS])
            for i, cell in enumerate(row)
            if cell.lower() == place.lower() or plain(cell) == plain(place) != ""
        ]
        if place.isdecimal():
            columns[role] = int(place) - 1
        elif found:
            header, columns[role] = found[0]
        else:
            raise SimtagError(f"{name}: no column is headed {place!r}; correct --columns")
    if len(set(columns.values())) < len(columns):
        raise SimtagError(f"--columns {option}: give the word and the tag a column each")
    return columns, header


def _named_header(rows: list[list[str]], tagset: frozenset[str]) -> int:
    """The row that has a heading for the words or the text; -1 if there is none."""
    widest_above = 0
    for number, row in enumerate(rows[:_TITLE_ROWS]):
        named = columns_by_role(row)
        main = (named.get("word") or named.get("text") or named.get("sentence") or [-1])[0]
        others = [(i, cell) for i, cell in enumerate(row[:_WIDEST]) if cell and i != main]
        if main >= 0:
            # "Word" and "Tag" could be data, but then the like would come again.
            names = list(map(plain, row))
            below = [x for x in rows[number + 1 :] if any(x) and _differs(x, names)]
            unique = [x for i, x in others if x not in Column(below, i).cells]
            if any(role_of(x) and x not in tagset for x in unique):
                return number
            worded = all(_may_be_heading(x, row[main]) and x not in tagset for x in unique)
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
    return cell[0].isalpha() and len(cell) > 2 and not tag


def _last_title(rows: list[list[str]]) -> int:
    """A title has several words in one cell, above rows of several cells."""
    wide = [i for i, row in enumerate(rows) if sum(map(bool, row)) > 1]
    first = wide[0] if len(wide) > 2 else 0
    above = ["".join(row) for row in rows[:first]]
    if first <= _TITLE_ROWS and all(" " in x or x == "sep=" for x in above if x) and any(above):
        return first - 1
    return 0 if "".join(rows[0] if rows else ()) == "sep=" else -1


def _from_headings(
    headings: list[str], table: list[Column], given: dict[str, int], tagset: frozenset[str]
) -> dict[str, int]:
    named = columns_by_role([x * (i not in given.values()) for i, x in enumerate(headings)])
    tags, labels, texts = (named.pop(role, []) for role in ("tag", "label", "text"))
    for name in named.keys() & EXTRAS:
        named[name] = [i for i in named[name] if table[i].is_extra(name) or not table[i].values]
    roles = {role: found[0] for role, found in named.items() if found and role not in ("", "other")}
    if "text" in given:
        roles.pop("word", None)
    elif "word" not in roles and "word" not in given:
        texts.sort(key=lambda i: plain(headings[i]) != "text")
        prose = [i for i in (*texts, *named.get("sentence", ())) if table[i].is_text(2)]
        roles |= {"text": prose[0]} if prose else {"word": texts[0]} if texts else {}

    def evident(column: int) -> bool:
        return table[column].is_of(tagset) if tagset else table[column].is_usual_tags()

    # "pos" may be a position, and a label is a tag only where nothing else is.
    tags = [i for i in tags if evident(i) or not (tagset and table[i].is_numbers())]
    if not tags and not roles.keys() & TAG_ROLES:
        tags = [i for i in labels if not tagset or evident(i) or not table[i].values]
    if tags:
        roles["tag"] = max(tags, key=lambda i: (evident(i), plain(headings[i]).startswith("pos")))
    return roles


def _words_or_text(table: list[Column], free: list[int], headings: list[str]) -> dict[str, int]:
    used = [i for i in free if table[i].values] or [*free, len(table)][:1]
    if used[0] == len(table):
        table.append(Column([], 0))
    prose = [i for i in used if table[i].is_text()]
    prose.sort(key=lambda i: any(role_of(x) == "other" for x in headings[i : i + 1]))
    if prose and not any(table[i].is_usual_tags() for i in used if i not in prose):
        # After a column of words, it would be their definitions.
        named = (table[i].share(str.isalpha) > 0.5 for i in used if i < prose[0])
        if table[prose[0]].ends_sentences() or not any(named):
            return {"text": prose[0]}
    while len(used) > 1 and table[used[0]].is_numbers():
        if len(used) == 2 and table[used[1]].is_usual_tags():
            break
        used.pop(0)  # Row numbers, counts or verses.
    universal = [table[i].share(UPOS.__contains__) > 0.8 for i in used[:2]]
    return {"word": used[universal == [True, False]]}


def _tags(
    table: list[Column],
    free: list[int],
    word: int,
    tagset: frozenset[str],
    named: bool,
    headed: bool,
) -> dict[str, int]:
    """Where no heading says so. If the words' column is `named`, a column of tags would be too."""
    words, filled = table[word], [i for i in free if table[i].values]
    if tagset:
        found = [i for i in filled if table[i].is_of(tagset)]
    elif named:
        found = [i for i in filled if table[i].is_usual_tags()]
    else:
        found = [i for i in filled if table[i].may_be_tags(words)]
        first = table[found[0]] if found else words
        lemmas_follow = len(found) > 1 and table[found[1]].is_lemmas(words)
        if not (first.is_usual_tags() or first.is_capitals() or lemmas_follow):  # Perhaps glosses.
            better = [
                i
                for i in found[1:]
                if table[i].is_usual_tags()
                or table[i].is_capitals()
                or first.is_lemmas(words)
                or 0.7 < first.variety > 2 * table[i].variety
            ]
            found = better or found
        if (
            found
            and found[0] > word + 1
            and not table[word + 1].values
            and "_" in table[word + 1].cells
        ):
            found = [i for i in found if table[i].is_usual_tags() or table[i].is_capitals()]
    if not found and not headed and word + 1 not in filled:
        table += [Column([], 0)] * (word + 2 - len(table))
        found = [word + 1]
    return {"tag": found[0]} if found else {}


def _further(
    table: list[Column], free: list[int], roles: dict[str, int], chosen: bool
) -> dict[str, int]:
    """Without a header: lemma, feats, a second tag and the extras, where they look the part.

    Where the word and tag were `chosen`, no other column has the usual order.
    """
    found: dict[str, int] = {}
    after = [i for i in free if i > roles["tag"] and any(table[i].cells)]
    for name in EXTRAS:
        if earlier := [i for i in after if table[i].values and table[i].is_extra(name)]:
            found[name] = earlier[-1]
    if chosen or roles["word"] >= len(table):
        return found
    words, after = table[roles["word"]], [i for i in after if i not in found.values()]
    lemmas = [i for i in free if i < roles["tag"] and table[i].is_lemmas(words)]
    if after and (table[after[0]].is_lemmas(words) or not table[after[0]].values):
        found["lemma"] = after.pop(0)
        if after and all("=" in cell for cell in table[after[0]].values):
            found["feats"] = after.pop(0)
            last = table[after[0]] if after else None
            if last and (not last.values or last.is_capitals() or last.variety < 0.5):
                found["upos" if last.is_of(UPOS) else "xpos"] = after[0]
    elif lemmas:
        found["lemma"] = lemmas[0]
    return found

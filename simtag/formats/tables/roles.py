"""Which column of a table holds what: from --columns, from a header, or from the values.

A column holds tags only on evidence, since tagging writes over it.
"""

from typing import NamedTuple

from simtag.formats.columns import EXTRAS
from simtag.formats.tables import unnamed
from simtag.formats.tables.header import TITLE_ROWS, find_header
from simtag.formats.tables.headings import columns_by_role, plain, role_of
from simtag.formats.tables.values import WIDEST, Column
from simtag.formats.tagset import UPOS, is_universal
from simtag.system.errors import Option, SimtagError

TAG_ROLES = ("tag", "upos", "xpos")
_LAST_COLUMN = 1000  # That --columns may name.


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
    given, last = _from_option(name, rows, option) if option else ({}, -1)
    headings = rows[last] if last >= 0 else []
    if headers and not headings:
        last, headings = find_header(rows, tagset)
    body = [row for row in rows[last + 1 :] if any(row) and row != headings]
    width = max(min(max(map(len, [headings, *body])), WIDEST), *given.values(), 1)
    table = [Column(body, i) for i in range(width + 2)]
    roles = _from_headings(headings[:width], table, given, tagset) | given
    roles = _from_values(table, roles, headings, tagset)
    if {"word", "tag"} <= roles.keys() and not headings:
        free = [i for i in range(width) if i not in roles.values()]
        roles = unnamed.further(table, free, roles, {"word", "tag"} <= given.keys()) | roles
    empty = (role for role, i in roles.items() if role not in given and not table[i].values)
    unproven = frozenset(() if headings else empty)
    return Roles(roles, last, tuple(headings), unproven, tagset)


def _from_option(name: str, rows: list[list[str]], option: str) -> tuple[dict[str, int], int]:
    """The columns, and the row in which they are named, if they are."""
    columns, header = {}, -1
    for item in option.split(","):
        heading, _, place = (part.strip() for part in item.partition("="))
        role = {"label": "tag", "other": ""}.get(role_of(heading), role_of(heading))
        if not role or not place or (place.isdecimal() and not 0 < int(place[:9]) <= _LAST_COLUMN):
            raise SimtagError(
                Option("columns", option), ": write it as in word=1,tag=3 or tag=Class"
            )
        found = [
            (number, i)
            for number, row in enumerate(rows[:TITLE_ROWS])
            for i, cell in enumerate(row)
            if cell.lower() == place.lower() or plain(cell) == plain(place) != ""
        ]
        if place.isdecimal():
            columns[role] = int(place[:9]) - 1
        elif found:
            header, columns[role] = found[0]
        else:
            raise SimtagError(
                f"no column is headed {place!r}; correct ", Option("columns"), file=name
            )
    if len(set(columns.values())) < len(columns):
        raise SimtagError(Option("columns", option), ": give the word and the tag a column each")
    return columns, header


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


def _from_values(
    table: list[Column], roles: dict[str, int], headings: list[str], tagset: frozenset[str]
) -> dict[str, int]:
    """`roles` with the words and the tags, where no heading names them."""
    free = [i for i in range(len(table)) if i not in roles.values()]
    named = any(role_of(heading) in ("word", "text") for heading in headings)
    if not roles.keys() & {"word", "text"}:
        roles = roles | unnamed.words_or_text(table, free, headings)
    if "word" not in roles or roles.keys() & TAG_ROLES:
        return roles
    word = roles["word"]
    free = [i for i in free if i != word and not any(map(role_of, headings[i : i + 1]))]
    if tagset:
        found = [i for i in free if table[i].is_of(tagset)]
        found.sort(key=lambda i: -table[i].share(tagset.__contains__))
    elif named:  # Tags of the user's own would have a heading that says so.
        found = [i for i in free if table[i].is_usual_tags()]
    else:
        found = unnamed.tags_of_any_kind(table, free, word)
    if not found and not headings and word + 1 in free and not table[word + 1].values:
        found = [word + 1]
    return roles | {"tag": found[0]} if found else roles

"""Which column of a table holds what: from --columns, from a header, or from the values."""

import re
from typing import NamedTuple

from simtag.formats.tagset import is_universal
from simtag.system.errors import SimtagError

_HEADINGS = {
    "word": "word words form token tokens wordform",
    "tag": "tag tags pos postag partofspeech wordclass label category",
    "upos": "upos upostag",
    "xpos": "xpos xpostag",
    "lemma": "lemma",
    "feats": "feats features",
    "sentence": "sentence sentenceid sentid sent",
    "before": "before",
    "after": "after",
    "confidence": "confidence",
    "alternatives": "alternatives",
    "unknown": "unknown",
}
_ROLE_OF = {heading: role for role, names in _HEADINGS.items() for heading in names.split()}
_TITLE_ROWS = 12


class Roles(NamedTuple):
    columns: dict[str, int]
    header_row: int = -1  # The rows up to this one hold no words.


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.lower())


def _from_header(rows: list[list[str]]) -> Roles | None:
    for number, row in enumerate(rows[:_TITLE_ROWS]):
        named = {_ROLE_OF.get(_plain(cell), ""): i for i, cell in reversed(list(enumerate(row)))}
        named.pop("", None)
        # "Word" and "Tag" could be data, but then the like would come again.
        names = [slice(i, i + 1) for role, i in named.items() if role != "word"]
        unique = (all(other[i] != row[i] for other in rows[number + 1 :]) for i in names)
        if "word" in named and any(unique):
            return Roles(named, number)
    return None


def _share(hits: list[bool]) -> float:
    return sum(hits) / max(len(hits), 1)


def _from_values(rows: list[list[str]]) -> dict[str, int]:
    """Word, tag, lemma, feats and a second tag, each where the values look the part."""
    rows = [row for row in rows if any(row)]
    width = max(map(len, rows), default=1)
    table = [[row[i] if i < len(row) else "" for row in rows] for i in range(width)]
    used = [i for i in range(width) if any(table[i])] or [0]
    while len(used) > 2 and _share([cell.isdigit() for cell in table[used[0]]]) > 0.95:
        used.pop(0)  # Row or sentence numbers.
    universal = {
        i: _share([is_universal([c]) for c in table[i] if c not in ("", "_")]) > 0.8 for i in used
    }
    if len(used) > 1 and universal[used[0]] and not universal[used[1]]:
        used[0], used[1] = used[1], used[0]
    roles = {"word": used.pop(0)}

    def filled(column: int) -> list[tuple[str, str]]:
        pairs = zip(table[roles["word"]], table[column], strict=True)
        return [(word, cell) for word, cell in pairs if cell not in ("", "_")]

    def is_lemma(column: int) -> bool:
        pairs = [(word.lower(), cell) for word, cell in filled(column) if word[:1].isalpha()]
        alike = [not c.isupper() and (c[0].lower() == w[0] or c[:3].lower() in w) for w, c in pairs]
        return _share(alike) >= 0.5

    variety = {
        i: len({cell for _, cell in filled(i)}) / len(set(table[roles["word"]])) for i in used
    }
    is_gloss = len(used) > 1 and variety[used[0]] > 0.7 and universal[used[1]] > universal[used[0]]
    if is_gloss or (len(used) > 1 and is_lemma(used[0]) and not is_lemma(used[1])):
        used[0], used[1] = used[1], used[0]
    roles["tag"] = used.pop(0) if used else roles["word"] + 1
    if used and (is_lemma(used[0]) or not filled(used[0])):
        roles["lemma"] = used.pop(0)
        if used and all("=" in cell for _, cell in filled(used[0])):
            roles["feats"] = used.pop(0)
            if used and not all(
                re.fullmatch(r"[\d.]+|Yes|.*:[\d.]+", c) for _, c in filled(used[0])
            ):
                roles["upos" if universal[used[0]] > universal[roles["tag"]] else "xpos"] = used[0]
    return roles


def _last_heading(rows: list[list[str]], column: int) -> int:
    """The last row of a title, or of a header in the user's own language; -1 if there is none.

    A title has several words and no tag. A header's "tag" is in another case than all the others.
    """
    tags = [(i, row[column]) for i, row in enumerate(rows) if len(row) > column and row[column]]
    if len(tags) < 4:
        return -1
    (number, first), others = tags[0], {tag for _, tag in tags[1:]}
    odd = first != first.upper() and all(tag == tag.upper() for tag in others)
    if odd and first.upper() not in others and not is_universal([first.upper()]):
        return number
    above = [" ".join(row).strip() for row in rows[:number]]
    return (
        number - 1 if number <= _TITLE_ROWS and all(" " in text for text in above if text) else -1
    )


def _from_option(name: str, rows: list[list[str]], option: str) -> Roles:
    header = _from_header(rows)
    columns, header_row = {}, header.header_row if header else -1
    for item in option.split(","):
        heading, _, place = (part.strip() for part in item.partition("="))
        if _plain(heading) not in _ROLE_OF or not place or place == "0":
            raise SimtagError(f"--columns {option}: write it as in word=1,tag=3 or tag=Class")
        found = [
            (number, i)
            for number, row in enumerate(rows[:_TITLE_ROWS])
            for i, cell in enumerate(row)
            if cell.lower() == place.lower()
        ]
        if place.isdecimal():
            columns[_ROLE_OF[_plain(heading)]] = int(place) - 1
        elif found:
            header_row, columns[_ROLE_OF[_plain(heading)]] = found[0]
        else:
            raise SimtagError(f"{name}: no column is headed {place!r}; correct --columns")
    usual = header.columns if header else {"word": 0, "tag": 1}
    columns = {**{k: i for k, i in usual.items() if i not in columns.values()}, **columns}
    if "word" not in columns or len(set(columns.values())) < len(columns):
        raise SimtagError(f"--columns {option}: give the word and the tag a column each")
    if header_row < 0 and "tag" in columns:
        header_row = _last_heading(rows, columns["tag"])
    return Roles(columns, header_row)


def find_roles(
    name: str,
    rows: list[list[str]],
    option: str | None,
    headers: bool = True,
    tagset: frozenset[str] = frozenset(),
) -> Roles:
    """`rows` are the first of the table, with their cells stripped."""
    if option:
        return _from_option(name, rows, option)
    if headers and (header := _from_header(rows)):
        return header
    columns = _from_values(rows)
    return Roles(columns, _last_heading(rows, columns["tag"]) if headers else -1)


def places(roles: dict[str, int], names: list[str], width: int) -> dict[str, int]:
    """The column to write each of these into: its own, or a new one after the last."""
    roles = {"tag": roles["upos"], **roles} if "upos" in roles and "upos" not in names else roles
    width = max(width, max(roles.values()) + 1)
    new = [name for name in names if name not in roles]
    return {name: roles[name] if name in roles else width + new.index(name) for name in names}

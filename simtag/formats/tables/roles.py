"""Which column of a table holds what: from --columns, from a header, or from the values."""

import re
from typing import NamedTuple

from simtag.formats.columns import GLOSS, GLOSSING, MORPHEMES, MORPHOLOGY, TAG_COLUMNS
from simtag.formats.reading import Reading
from simtag.formats.tables.header import TITLE_ROWS, find_header, may_be_heading
from simtag.formats.tables.headings import columns_by_role, plain, role_of
from simtag.formats.tables.values import EXTRA_PATTERNS, WIDEST, Column, is_unspaced_text
from simtag.formats.tagset import UPOS, is_universal, is_usual
from simtag.system.errors import Option, SimtagError

WORKSHEET = "sheet"  # In --columns, it names no column but a worksheet.
_LAST_COLUMN = 1000  # That --columns may name.


class ColumnRoles(NamedTuple):
    columns: dict[str, int]
    header_row: int = -1  # The rows up to this one hold no words.
    headings: tuple[str, ...] = ()
    named: frozenset[str] = frozenset()  # The roles that --columns gives.
    guessed: frozenset[str] = frozenset()  # Those that neither it nor a heading gives.
    empty: frozenset[str] = frozenset()  # Those whose columns are empty in the first rows.
    tagset: frozenset[str] = frozenset()  # Of a model that will tag the table.

    @property
    def understood(self) -> dict[str, str | int]:
        shown = ("word", "text", "tag", *MORPHOLOGY, *GLOSSING)
        found = (f"{role}={i + 1}" for role, i in self.columns.items() if role in shown)
        return {"table": ",".join(found)}


def settings(option: str | None) -> dict[str, str]:
    items = (item.partition("=") for item in option.split(",")) if option else ()
    return {key.strip(): value.strip() for key, _, value in items}


def find_roles(
    name: str, rows: list[list[str]], reading: Reading, may_have_header: bool = True
) -> ColumnRoles:
    """`rows` are the first of the table, with their cells stripped."""
    tagset = frozenset(UPOS) if reading.tagset and is_universal(reading.tagset) else reading.tagset
    given, last = _from_option(name, rows, reading.columns)
    headings = rows[last] if last >= 0 else []
    if may_have_header and not headings:
        last, headings = find_header(rows, tagset)
    body = [row for row in rows[last + 1 :] if any(row) and row != headings]
    width = max(min(max(map(len, [headings, *body])), WIDEST), *given.values(), 1)
    table = [Column.of(body, i) for i in range(width + 2)]
    headed, guessed = _from_headings(name, headings[:width], table, given, tagset)
    roles = _from_values(table, guessed | headed | given, headings, tagset)
    if {"word", "tag"} <= roles.keys() and not headings:
        free = [i for i in range(width) if i not in roles.values()]
        roles = _by_place(table, free, roles, {"word", "tag"} <= given.keys()) | roles
        if may_have_header and body and not given and may_be_heading(table[roles["tag"]], tagset):
            raise _doubtful_header(name, last + 2, body[0], roles["word"], roles["tag"])
    return ColumnRoles(
        roles,
        last,
        tuple(headings),
        frozenset(given),
        frozenset(roles.keys() - headed.keys() - given.keys()),
        frozenset(role for role, i in roles.items() if not table[i].values),
        tagset,
    )


def _doubtful_header(name: str, line: int, row: list[str], word: int, tag: int) -> SimtagError:
    return SimtagError(
        "if this row is a header, give ",
        Option("columns", f"word={row[word]},tag={row[tag]}"),
        "; if it is a word and its tag, ",
        Option("columns", f"word={word + 1},tag={tag + 1}"),
        file=name,
        place=line,
    )


def _from_option(
    name: str, rows: list[list[str]], option: str | None
) -> tuple[dict[str, int], int]:
    """The columns, and the row in which they are named, if they are."""
    columns, header = {}, -1
    for heading, place in settings(option).items():
        role = {"label": "tag", "other": ""}.get(role_of(heading), role_of(heading))
        if heading == WORKSHEET:
            continue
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
    name: str,
    headings: list[str],
    table: list[Column],
    given: dict[str, int],
    tagset: frozenset[str],
) -> tuple[dict[str, int], dict[str, int]]:
    """The roles that headings give; and the tags' column, if it is only headed as a label."""
    named = columns_by_role([x * (i not in given.values()) for i, x in enumerate(headings)])
    of_words = [plain(headings[i]) for i in named.get("word", ())]
    if len(set(of_words)) < len(of_words) and not given:
        raise SimtagError(
            "two tables stand side by side; put one under the other, or choose one, as in ",
            Option("columns", f"word={named['word'][0] + 1},tag={named['word'][0] + 2}"),
            file=name,
        )
    tags, labels, texts = (named.pop(role, []) for role in ("tag", "label", "text"))
    roles = {role: found[0] for role, found in named.items() if role not in ("", "other")}
    if MORPHEMES not in roles and GLOSS not in given:  # Alone, a gloss is a note on its word.
        roles.pop(GLOSS, None)

    def evident(column: int) -> bool:
        return table[column].is_of(tagset) if tagset else table[column].is_usual_tags()

    # "pos" may be a position.
    if tags := [i for i in tags if evident(i) or not (tagset and table[i].is_numbers())]:
        beside = [i for i in tags if i > given.get("word", -1)] or tags
        roles["tag"] = max(beside, key=lambda i: (evident(i), plain(headings[i]).startswith("pos")))
    if "text" in given:
        roles.pop("word", None)
    elif "word" not in roles and "word" not in given:
        texts.sort(key=lambda i: plain(headings[i]) != "text")
        prose = [i for i in (*texts, *named.get("sentence", ())) if table[i].is_text(2)]
        has_tags = (roles.keys() | given.keys()) & {*TAG_COLUMNS} or (labels and evident(labels[0]))
        if not has_tags:
            prose += [i for i in texts if table[i].share(lambda x: " " in x or is_unspaced_text(x))]
        roles |= {"text": prose[0]} if prose else {"word": texts[0]} if texts else {}
    labels = [i for i in labels if not tagset or evident(i) or not table[i].values]
    if labels and not roles.keys() & TAG_COLUMNS:
        return roles, {"tag": max(labels, key=evident)}
    return roles, {}


def _from_values(
    table: list[Column], roles: dict[str, int], headings: list[str], tagset: frozenset[str]
) -> dict[str, int]:
    """`roles` with the words and the tags, where no heading names them."""
    free = [i for i in range(len(table)) if i not in roles.values()]
    if not roles.keys() & {"word", "text"}:
        roles = roles | _words_or_text(table, free, headings)
    if "word" not in roles or roles.keys() & TAG_COLUMNS:
        return roles
    word = roles["word"]
    free = [i for i in free if i != word and not any(map(role_of, headings[i : i + 1]))]
    if tagset:
        found = [i for i in free if table[i].is_of(tagset)]
        found.sort(key=lambda i: -table[i].share(tagset.__contains__))
    elif any(role_of(heading) in ("word", "text") for heading in headings):
        found = [i for i in free if table[i].is_usual_tags()]  # Others would be headed as tags.
    else:
        found = _tags_of_any_kind(table, free, word)
    if not found and not headings and word + 1 in free and not table[word + 1].values:
        found = [word + 1]
    return roles | {"tag": found[0]} if len(found) == 1 or (found and not headings) else roles


def _words_or_text(table: list[Column], free: list[int], headings: list[str]) -> dict[str, int]:
    used = [i for i in free if any(table[i].cells)] or free[:1]
    prose = [i for i in used if table[i].is_text()]
    prose.sort(key=lambda i: any(map(role_of, headings[i : i + 1])))
    if prose and not any(table[i].is_usual_tags() for i in used if i not in prose):
        # After a column of words, it would be their definitions.
        named = any(table[i].share(str.isalpha) > 0.5 for i in used if i < prose[0])
        if not named or table[prose[0]].share(lambda x: not x[-1].isalnum() and len(x) > 1) > 0.5:
            return {"text": prose[0]}
    while len(used) > 1 and table[used[0]].is_numbers():
        if len(used) == 2 and table[used[1]].is_usual_tags():
            break
        used.pop(0)  # Row numbers, counts or verses.

    def as_tags(column: int) -> float:
        return table[column].share(lambda x: len(x) < 6 and is_usual(x))

    may_be_second = len(used) > 1 and not table[used[1]].is_capitals()
    return {"word": used[may_be_second and as_tags(used[0]) > 0.8 and as_tags(used[1]) < 0.3]}


def _tags_of_any_kind(table: list[Column], free: list[int], word: int) -> list[int]:
    """The columns that may hold tags, the likeliest first."""
    words, after = table[word], table[word + 1]
    found = [i for i in free if table[i].values and table[i].may_be_tags(words)]
    found = [i for i in found if not table[i].is_numbers()] or [i for i in found if i > word]
    evident = [i for i in found if table[i].is_usual_tags() or table[i].is_capitals()]
    if "_" in after.cells and not after.values:  # The place for tags is marked, and still empty.
        return evident
    if len(found) < 2 or found[0] in evident or table[found[1]].is_lemmas(words):
        return found
    first = table[found[0]]  # Perhaps glosses or lemmas.
    fewer = [i for i in found if 0.7 < first.variety > 2 * table[i].variety]
    return evident or fewer or found[first.is_lemmas(words) :]


def _by_place(
    table: list[Column], free: list[int], roles: dict[str, int], chosen: bool
) -> dict[str, int]:
    """Without a header: lemma, feats, a second tag and the extras, where they look the part.

    Where the word and tag were `chosen`, no other column has the usual order.
    """
    after = [i for i in free if i > roles["tag"] and any(table[i].cells)]
    found = {
        name: i
        for name, pattern in EXTRA_PATTERNS.items()
        for i in after
        if table[i].share(re.compile(pattern).fullmatch) == 1
    }
    if chosen:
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

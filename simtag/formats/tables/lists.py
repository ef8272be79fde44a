"""A table as a word list: forms with their possible tags, and perhaps lemmas."""

import re
from collections.abc import Callable, Collection

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSS, MORPHOLOGY, TAG_COLUMNS
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Reading
from simtag.formats.tables.headings import columns_by_role, heads_tags
from simtag.formats.tables.pairs import read_pairs
from simtag.formats.tables.quoting import HIDDEN_BREAK
from simtag.formats.tables.reading import require_tags
from simtag.formats.tables.table import Table, tables_in
from simtag.formats.tables.tagmap import tag_map
from simtag.formats.tables.values import Column
from simtag.formats.tagset import UPOS
from simtag.system.errors import SimtagError, log
from simtag.system.files import Source
from simtag.system.paths import PathLike
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of, ranges

# Between letters, since `$,` and `J,---` are tags.
_BETWEEN_TAGS = re.compile(rf"{HIDDEN_BREAK}|(?<=[\w.$]) ?[,;|/]\s*(?=[^\W\d])")
_FURTHER_TAGS = 20
_ABBREVIATION = 5  # Letters. PROPER NOUN is one tag, and AUX NOUN two.


def read_tagset(path: PathLike, reading: Reading) -> dict[str, str]:
    """Each tag with its meaning, which may be empty."""
    return {pair.first: pair.second for pair in read_pairs(path, reading, spaces_in_first=False)}


def entries(source: Source, reading: Reading) -> Batch:
    parts, mapped = [], tag_map(reading)
    for table in tables_in(source, reading):
        if _gloss_column(table) is None:
            require_tags(table)
        columns = _tag_columns(table, bool(reading.columns))
        for block in table.blocks(source, whole=True):
            parts.append(
                _parse(table, Grid(table.name, block), columns, mapped.knows if mapped else None)
            )
    if not any(map(len, parts)):
        raise SimtagError("holds no words with tags; check the file", file=source.name)
    return Batch.chain(parts)


def _gloss_column(table: Table) -> int | None:
    headed = columns_by_role([*table.roles.headings]).get(GLOSS, [None])
    return table.roles.columns.get(GLOSS, headed[0])


def _tag_columns(table: Table, chosen: bool) -> list[int]:
    roles, headings = table.roles.columns, table.roles.headings
    if "tag" not in roles:
        return [roles[role] for role in TAG_COLUMNS if role in roles][:1]
    own = set(table.column("tag").values)

    def holds_tags(number: int) -> bool:
        if number in (roles[x] for x in roles if x not in ("upos", "xpos") or headings):
            return False
        if number < len(headings) and headings[number]:
            return heads_tags(headings[number])
        column = Column.of(table.head, number)
        if table.dialect.separator == " ":  # Nothing else could stand there.
            return not column.is_numbers() and (
                column.is_usual_tags() or column.share(lambda x: x in own or x.isupper()) >= 0.5
            )
        alike = column.is_capitals() == table.column("tag").is_capitals()
        return column.share(own.__contains__) >= 0.5 or (
            alike and (column.is_capitals() or column.is_usual_tags())
        )

    further = [] if chosen else list(filter(holds_tags, range(roles["tag"] + 1, table.widest)))
    # Rows further down may be longer than any so far.
    if not chosen and len(further) == table.widest - roles["tag"] - 1 and not headings:
        further += range(table.widest, table.widest + _FURTHER_TAGS)
    return [roles["tag"], *further]


def _parse(
    table: Table, grid: Grid, tag_columns: list[int], mapped: Callable[[str], bool] | None
) -> Batch:
    roles, (rows, _) = table.roles.columns, table.rows(grid)
    rows = rows[grid.words(rows, roles["word"]).stripped().lengths > 0]
    if not (table.roles.headings or table.sheet):
        alone = grid.widths[rows] <= roles["word"] + 1
        grid.refuse(rows[alone], lambda _: "a word has no tag; add one, or remove the line")
    found = [rows[grid.widths[rows] > column] for column in tag_columns]
    cells = Strings.chain(
        grid.cells(x, i).stripped() for x, i in zip(found, tag_columns, strict=True)
    )
    filled = np.concatenate([rows[:0], *found])[~cells.blank()]
    order = np.argsort(filled, kind="stable")
    owners, tags = _split(cells[~cells.blank()][order], mapped)
    untagged, rows = np.setdiff1d(rows, filled), filled[order][owners]
    if (gloss := _gloss_column(table)) is not None:  # A gloss is enough for an entry.
        glossed = ~grid.cells(untagged, gloss).stripped().blank()
        rows, untagged = np.append(rows, untagged[glossed]), untagged[~glossed]
        tags = Strings.chain([tags, Strings.repeat("_", int(glossed.sum()))])
    if len(untagged):
        log.info("%s: passed over %s words that have no tag.", table.name, f"{len(untagged):,}")
    columns = {k: grid.cells(rows, roles[k]).stripped() for k in MORPHOLOGY if k in roles}
    columns = {k: v for k, v in columns.items() if roles[k] not in tag_columns} | {"tag": tags}
    if gloss is not None:
        columns[GLOSS] = grid.cells(rows, gloss).stripped()
    words = grid.cells(rows, roles["word"]).stripped()
    lines = rows + grid.first_line
    return Batch(words, np.arange(len(words) + 1), columns, names=[table.name], lines=lines)


def _split(cells: Strings, mapped: Callable[[str], bool] | None) -> tuple[Array, Strings]:
    """Each tag in these cells, after the number of its cell."""
    distinct, numbers = cells.distinct()
    parts = [
        [cell] if mapped and mapped(cell) else _BETWEEN_TAGS.split(cell)
        for cell in distinct.tolist()
    ]
    alone = {part.strip() for cell in parts for part in cell}
    tags = [
        [tag for x in cell for tag in ([x] if mapped and mapped(x) else _words(x, alone))]
        for cell in parts
    ]
    sizes = np.array([len(cell) for cell in tags], np.int64)
    chosen = ranges(offsets_of(sizes)[numbers], sizes[numbers])
    flat = Strings.of([tag for cell in tags for tag in cell])
    return np.repeat(np.arange(len(cells)), sizes[numbers]), flat[chosen]


def _words(part: str, alone: Collection[str]) -> list[str]:
    """`AUX NOUN` is two tags, and `Intransitive verb` one."""

    def is_tag(word: str) -> bool:
        short = word == word.upper() and (len(word) <= _ABBREVIATION or not word.isalpha())
        return short or word in alone or word.upper() in (*UPOS, "N", "V")

    words = part.split()
    return words if all(map(is_tag, words)) else [" ".join(words)]

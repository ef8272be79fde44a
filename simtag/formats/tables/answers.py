"""Reading a sheet from `suggest` back, after a spreadsheet has sorted its rows or changed cells."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from simtag.formats.columns import GLOSSING, TRANSLATION, Columns
from simtag.formats.tables.table import Table, WordRows
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of

_CHANGEABLE = re.compile(r"(?i)(?=.*\d)\S+( \S+){0,3}|true|false|['=+@-].*")


def exact_copy(cells: list[str]) -> str:
    """Of cells that a spreadsheet may take for a number, a date or the like; otherwise ""."""
    return json.dumps(cells, ensure_ascii=False) if any(map(_CHANGEABLE.fullmatch, cells)) else ""


def _as_written(found: WordRows, roles: list[str]) -> list[list[str]]:
    """These cells of each row, with 7 turned back into 007."""
    table, grid, rows, _ = found
    columns = table.roles.columns
    cells = [grid.cells(rows, columns[role]).stripped().tolist() for role in roles]
    values = [list(row) for row in zip(*cells, strict=True)]
    # Pasted under another sheet, the copies may have no heading.
    copies = grid.cells(rows, columns.get("exact", len(table.roles.headings))).stripped()
    for i in np.flatnonzero(copies.first_bytes() == ord("[")).tolist():
        with suppress(ValueError, TypeError, RecursionError):
            pairs = zip(json.loads(copies.at(i)), values[i], strict=True)
            values[i] = [old if _CHANGEABLE.fullmatch(old) else now for old, now in pairs]
    return values


def _answers(batch: Batch, table: Table) -> Columns:
    """Less the morphemes, glosses and translations, which a sheet has only to be looked at."""
    shown = (*GLOSSING, TRANSLATION) if "guess" in table.roles.columns else ()
    return {name: cells for name, cells in batch.columns.items() if not name.startswith(shown)}


def in_context(batch: Batch, found: WordRows) -> tuple[Batch, WordRows]:
    """Each row is a sentence, in which one word may have a tag."""
    cells = _as_written(found, ["before", "word", "after"])
    rows = [(before.split(), word, after.split()) for before, word, after in cells]
    whole = Batch.of([[*before, word, *after] for before, word, after in rows])
    chosen = whole.offsets[:-1] + np.array([len(before) for before, _, _ in rows], np.int64)
    blank = Strings.repeat("_", len(whole))
    answers = _answers(batch, found.table)
    assert batch.lines is not None
    return replace(
        batch,
        words=whole.words,
        offsets=whole.offsets,
        columns={name: blank.replaced(chosen, cells) for name, cells in answers.items()},
        lines=np.repeat(batch.lines, whole.sizes),
    ), found._replace(positions=chosen)


def _number(label: str) -> int:
    """Or -1. A spreadsheet may write 7 as 7.0."""
    digits = label.removesuffix(".0").removesuffix(",0")
    return int(digits) if digits.isdecimal() and len(digits) < 19 else -1


def may_be_sorted(table: Table) -> bool:
    """Whether the rows have to be put into their sentences by their numbers."""
    roles = table.roles.columns
    if "before" in roles or not {"sentence", "id"} <= roles.keys():
        return False
    labels, ids = table.column("sentence").cells, list(map(_number, table.column("id").cells))
    runs = [label for label, _ in groupby(labels)]
    places = list(zip(labels, ids, strict=True))
    falling = any(a[0] == b[0] and a[1] > b[1] > 1 for a, b in pairwise(places))
    scattered = (len(set(runs)) < len(runs) or falling) and len(set(places)) == len(places)
    return "guess" in roles or (scattered and all(labels) and "document" not in roles)


def in_sentences(batch: Batch, found: WordRows) -> tuple[Batch, WordRows]:
    table, grid, rows, _ = found
    labels, ids = (
        grid.cells(rows, table.roles.columns[role]).stripped().tolist()
        for role in ("sentence", "id")
    )
    words = Strings.of([word for [word] in _as_written(found, ["word"])])
    batch = replace(batch, words=words, columns=_answers(batch, table))
    places = list(zip(labels, map(_number, ids), strict=True))
    if not all(label and number >= 0 for label, number in places):  # The user has added rows.
        _require(
            _rising(places), found, places.index(min(places, key=lambda x: (bool(x[0]), x[1])))
        )
        return batch, found
    if len(set(places)) < len(places):  # Sheets of several texts, pasted together.
        seen: set[tuple[str, int]] = set()
        twice = next(i for i, place in enumerate(places) if place in seen or seen.add(place))  # type: ignore[func-returns-value]
        _require(_rising(places), found, twice)
        starts = [i for i, (_, number) in enumerate(places) if number == 1]
        return replace(batch, offsets=np.union1d(batch.offsets, starts).astype(np.int64)), found
    keys = [(_number(label), label, number) for label, number in places]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
    sizes = [len(list(run)) for _, run in groupby(labels[i] for i in order.tolist())]
    assert batch.lines is not None
    return replace(
        batch,
        words=batch.words[order],
        offsets=offsets_of(sizes),
        columns={name: cells[order] for name, cells in batch.columns.items()},
        lines=batch.lines[order],
    ), found._replace(positions=np.argsort(order))


def _rising(places: list[tuple[str, int]]) -> bool:
    """Whether nearly every row goes on with the sentence above it, or begins a new one."""
    numbered = [place for place in places if place[0] and place[1] >= 0]
    steps = [(a[0] == b[0] and a[1] < b[1], b[1] == 1) for a, b in pairwise(numbered)]
    going_on, beginning = sum(x for x, _ in steps), sum(x for _, x in steps)
    restarts = sum(a[1] == b[1] for a, b in pairwise(numbered))
    return going_on + beginning >= 0.8 * len(steps) and restarts <= 0.3 * len(steps)


def _require(in_order: bool, found: WordRows, row: int) -> None:
    problem = (
        "the rows have been sorted, and this one's place is missing or taken; "
        "give it its own numbers under 'sentence' and 'id', or keep each sheet in its own file"
    )
    found.grid.refuse(found.rows[row : row + (not in_order)], lambda _: problem)

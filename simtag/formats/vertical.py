"""Vertical files of Sketch Engine, CWB and TreeTagger: a token a line, among structure lines."""

import html
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import base
from simtag.formats.base import (
    EXTRAS,
    LIKELY,
    MORPHOLOGY,
    UNLIKE,
    Columns,
    Format,
    Jobs,
    Reading,
    Writing,
    batchwise,
    most,
)
from simtag.formats.grid import Grid
from simtag.formats.tables import table
from simtag.formats.tables.roles import Roles, find_roles
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

STRUCTURE = re.compile(r"<[/?!]?([^\W\d][\w.:-]*|--)[^\t]*>")
_ENDS_SENTENCE = {"s", "p", "doc", "text", "sentence", "paragraph", "head", "div", "u", "file"}
_LAST_BREAK = re.compile(rb"(?s).*\n(?:</(?:s|p|doc|text)>)?\r?\n")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_TOKEN, _OTHER, _BREAK, _GLUE = range(4)


class VerticalOrigin(NamedTuple):
    grid: Grid
    rows: Array
    roles: Roles


def read(source: Source, reading: Reading) -> Jobs:
    lines = [line for line in source.head.split("\n")[:2000] if _kind(line.strip()) == _TOKEN]
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    roles = find_roles(source.name, rows, reading.columns, headers=False, tagset=reading.tagset)
    for block in source.blocks(_cut):
        yield partial(_parse, source.name, block, roles)


def _cut(data: bytes) -> int:
    match = _LAST_BREAK.match(data)
    return base.or_any_line(match.end() if match else 0, data)


def _kind(line: str) -> int:
    match = STRUCTURE.fullmatch(line)
    if not match:
        return _TOKEN if line else _BREAK
    name = match[1].lower()
    return _GLUE if name == "g" else _BREAK if name in _ENDS_SENTENCE else _OTHER


def _unescaped(cells: Strings) -> Strings:
    escaped = cells.contains("&")
    plain = cells[escaped].map(partial(_ENTITY.sub, lambda match: html.unescape(match[0])))
    return cells.replaced(escaped, plain)


def _escaped(cells: Strings) -> Strings:
    special = cells.contains("&") | cells.contains("<") | cells.contains(">")
    return cells.replaced(special, cells[special].map(partial(html.escape, quote=False)))


def _parse(name: str, block: Block, roles: Roles) -> Batch:
    grid = Grid(name, block)
    lines = grid.lines()
    kinds = np.where(lines.lengths == 0, _BREAK, _TOKEN)
    bracketed = lines.first_bytes() == ord("<")
    distinct, numbers = lines[bracketed].distinct()
    kinds[bracketed] = np.array([_kind(line) for line in distinct.tolist()], int)[numbers]
    rows = np.flatnonzero(kinds == _TOKEN)
    words = grid.words(rows, roles.columns["word"]).stripped()
    grid.refuse(rows[words.lengths == 0], lambda _: "the word is missing; fill it in")
    glued = np.zeros(len(rows) + 1, bool)
    glued[np.searchsorted(rows, np.flatnonzero(kinds == _GLUE))] = True
    return Batch(
        _unescaped(words),
        base.sentence_offsets(rows, np.flatnonzero(kinds == _BREAK)),
        {
            role: _unescaped(grid.cells(rows, column).stripped())
            for role, column in roles.columns.items()
            if role in ("tag", *MORPHOLOGY)
        },
        glued[1:],
        names=[name],
        lines=rows + block.line,
        original=VerticalOrigin(grid, rows, roles),
    )


def _renderer(writing: Writing) -> Callable[[Batch, Columns], Array]:
    def write(batch: Batch, columns: Columns) -> Array:
        batch, columns = base.as_typed(batch, columns)
        columns = {name: _escaped(cells) for name, cells in columns.items()}
        if isinstance(batch.original, VerticalOrigin):
            return table.rewritten(*batch.original, 1, columns)
        glued = np.empty(0, np.intp) if batch.glued is None else np.flatnonzero(batch.glued)
        glued = np.setdiff1d(glued, batch.multiwords.firsts, assume_unique=True)
        return Strings.zip(
            len(batch),
            base.at_sentence_starts(batch, "<s>\n"),
            *table.cells_of(_escaped(batch.words), columns),
            base.line_ends(batch, "\n", "\n</s>\n"),
            Strings.repeat("<g/>\n", len(glued)).spread(glued, len(batch)),
        ).data

    return write


def _recognise(source: Source, reading: Reading) -> int:
    tokens = [line for line in source.lines if not STRUCTURE.fullmatch(line)]
    opens = bool(source.lines) and STRUCTURE.fullmatch(source.lines[0])
    return LIKELY if opens and (not tokens or most(r"\S+(\t.*)?", tokens)) else UNLIKE


FORMAT = Format(
    "vertical",
    (".vert", ".vrt", ".vertical"),
    "Sketch Engine, CWB and TreeTagger",
    read,
    _recognise,
    batchwise(_renderer),
    {"tag", *MORPHOLOGY, *EXTRAS, "spacing"},
)

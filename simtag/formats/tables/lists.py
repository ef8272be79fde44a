"""A table as a word list: forms with their possible tags, and perhaps lemmas."""

import re

import numpy as np

from simtag.formats.base import MORPHOLOGY, Reading
from simtag.formats.tables.pairs import read_pairs
from simtag.formats.tables.table import Table
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.system.paths import PathLike
from simtag.text.batch import Batch
from simtag.text.strings import Strings

_SEVERAL = re.compile(r"\s+|(?<=[^\W\d])[,;|/]\s*(?=[^\W\d]\w)")


def read_tagset(path: PathLike, reading: Reading) -> dict[str, str]:
    """Each tag with its meaning, which may be empty."""
    pairs = read_pairs(path, reading, spaces_in_first=False)
    return {pair.first: pair.second for pair in pairs}


def entries(source: Source, reading: Reading) -> Batch:
    table = Table.of(source, reading)
    roles, parts = table.roles.columns, []
    for block in source.blocks(table.cut):
        grid, rows, _ = table.rows(block)
        columns = {
            k: grid.cells(rows, roles[k]).stripped() for k in ("tag", *MORPHOLOGY) if k in roles
        }
        if table.roles.header_row < 0 and "lemma" not in roles:
            third = grid.cells(rows, roles["tag"] + 1).stripped()
            tags_seen, cells = set(columns["tag"].tolist()), third[~third.blank()].tolist()
            if 2 * sum(cell.isupper() or cell in tags_seen for cell in cells) >= len(cells):
                columns["tag"] = grid.cells(rows, roles["tag"], len(grid.data)).stripped()
            else:  # What follows the tag is no further tag, so it is the lemma.
                columns["lemma"] = third
        tags = columns.pop("tag" if "tag" in columns else "upos", Strings.repeat("", len(rows)))
        grid.refuse(rows[tags.blank()], lambda _: "a word has no tag; add one, or remove the line")
        choices = [_SEVERAL.split(cell) for cell in tags.tolist()]
        owners = np.repeat(np.arange(len(rows)), np.array([len(x) for x in choices], int))
        columns = {name: cells[owners] for name, cells in columns.items()}
        columns["tag"] = Strings.of([tag for choice in choices for tag in choice])
        words = grid.words(rows, roles["word"]).stripped()[owners]
        parts.append(Batch(words, np.arange(len(words) + 1), columns, names=[source.name]))
    if not any(map(len, parts)):
        raise SimtagError(f"{source.name}: holds no words; check the file")
    return Batch.chain(parts)

"""What the page notes in CoNLL-U, to tell whose each tag is: a model's, or a source file's."""

import re
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GUESS
from simtag.formats.lines.conllu.cells import (
    ANNOTATION,
    GUESS_IN,
    MISC,
    in_misc,
    misc_item,
    with_extras,
)
from simtag.formats.lines.conllu.copying import ConlluCopy
from simtag.formats.lines.conllu.reading import parse
from simtag.formats.reading import Reading, Writing
from simtag.system.files import Block
from simtag.text.batch import Batch
from simtag.text.strings import Strings

COLUMNS = ("upos", "xpos")
# The tag that the source file had when it was last read. One that differs was given since.
SOURCE_KEYS = {name: f"Source{name.title()}=" for name in COLUMNS}
_SOURCE_ITEM = rb"Source[UX]pos=[^|\s]*"
_ORIGIN = re.compile(rb"(?m)^# labels_for = (.*) \[(\w*)\]\r?\n")


class Origin(NamedTuple):
    """The source file whose words a file of labels holds, as it was when it was last read."""

    name: str
    checksum: str

    def comment(self) -> bytes:
        return f"# labels_for = {' '.join(self.name.splitlines())} [{self.checksum}]\n".encode()


def origin_of(data: bytes) -> Origin | None:
    found = _ORIGIN.search(data, 0, 10_000)
    return Origin(found[1].decode(errors="replace"), found[2].decode()) if found else None


def without_origin(data: bytes) -> bytes:
    return _ORIGIN.sub(b"", data, 1) if origin_of(data) else data


def without_source(data: bytes) -> bytes:
    """For a copy, which does not follow the source."""
    data = without_origin(data)
    if any(key.encode() in data for key in SOURCE_KEYS.values()):
        data = re.sub(rb"\|" + _SOURCE_ITEM, b"", data)
        data = re.sub(rb"\t" + _SOURCE_ITEM + rb"(\|?)", lambda x: b"\t" if x[1] else b"\t_", data)
    return data


def parsed(name: str, data: bytes) -> Batch:
    """With its lines, which the functions below need."""
    return parse(name, Block(data, 1), Reading(output=Writing()))


def lines_of(text: Batch) -> ConlluCopy:
    assert isinstance(text.copy, ConlluCopy)
    return text.copy


def misc_values(text: Batch, key: str) -> Strings:
    """What follows `key` in each word's MISC, or `_`."""
    lines = lines_of(text)
    if key.encode() not in lines.grid.text:
        return Strings.repeat("_", len(text))
    return misc_item(lines.grid.cells(lines.rows, MISC), key)


def _with_item(misc: Strings, key: str, values: Strings) -> Strings:
    given = ~values.blank()
    before = misc[given].map(lambda cell: "" if cell in ("", "_") else f"{cell}|")
    return misc.replaced(given, Strings.zip(len(before), before, key, values[given].map(in_misc)))


def with_source_tags(text: Batch) -> bytes:
    """The text, with each of its tags noted as the source's."""
    lines = lines_of(text)
    misc = lines.grid.cells(lines.rows, MISC)
    for name, key in SOURCE_KEYS.items():
        misc = _with_item(misc, key, text.columns[name])
    return lines.grid.rewritten(lines.rows, {MISC: misc}).tobytes()


def _is_guess_mark(item: str) -> bool:
    return item.startswith(("Guess=", GUESS_IN))


def _unmarked(misc: str) -> str:
    return "|".join(item for item in misc.split("|") if not _is_guess_mark(item)) or "_"


def without_guess(line: str) -> list[str]:
    """The cells of a word's line, less a guess that a download had marked, and less the mark."""
    cells = line.split("\t")
    misc = cells[MISC].rstrip("\r")
    if found := list(filter(_is_guess_mark, misc.split("|"))):
        named = [name for name in COLUMNS if GUESS_IN + name.upper() in found]
        for column in (ANNOTATION[name] for name in named or COLUMNS):
            if f"Guess={in_misc(cells[column])}" in found:
                cells[column] = "_"
        cells[MISC] = _unmarked(misc) + cells[MISC][len(misc) :]
    return cells


def with_guesses(text: Batch, column: str, positions: Array, guesses: Strings) -> bytes:
    """The text with these words' tags guessed. All other lines stay as they are."""
    lines = lines_of(text)
    rows = lines.rows[positions]
    [other] = (name for name in COLUMNS if name != column)
    # As read, and so without the guess of an earlier download, whose mark makes way.
    others = text.columns[other][positions].map(lambda tag: tag or "_")
    misc = with_extras(lines.grid.cells(rows, MISC).map(_unmarked), {GUESS: guesses})
    alike = others.map(in_misc).hashes() == guesses.map(in_misc).hashes()
    misc = _with_item(misc, GUESS_IN, Strings.of(["_", column.upper()])[alike.astype(np.intp)])
    cells = {ANNOTATION[column]: guesses, ANNOTATION[other]: others, MISC: misc}
    return lines.grid.rewritten(rows, cells).tobytes()

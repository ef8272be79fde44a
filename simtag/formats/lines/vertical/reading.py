"""Reading vertical files, whose text may still have to be cut into tokens."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import running_text
from simtag.formats.columns import MORPHOLOGY
from simtag.formats.format import most
from simtag.formats.lines.breaks import or_any_line, sentence_offsets, whole_lines
from simtag.formats.lines.grid import Grid
from simtag.formats.lines.vertical import structure
from simtag.formats.lines.vertical.structure import BREAK, GLUE, OTHER, TOKEN, kind_of
from simtag.formats.reading import Jobs, Reading
from simtag.formats.tables.roles import Roles, find_roles
from simtag.system.files import Block, Source
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch

_SAMPLE_LINES = 2000
_LAST_BREAK = re.compile(rb"(?s).*\n(?:</(?:s|p|doc|text)>|[^\t\n]+\tSENT(?:\t[^\n]*)?)?\r?\n")
_TAG = re.compile(r"""(<[/?!]?(?:[^\W\d]|--)(?:"[^"<]*"|[^<>"])*>)""")
_DOCUMENT = re.compile(rf"(?mi)^\s*<(?:{'|'.join(structure.DOCUMENTS)})[\s>]")
_SENTENCE = re.compile(r"(?i)<s(?:entence)?[\s>]")
_NO_LEMMAS = whole_strings(["<unknown>", "@card@", "@ord@"])  # TreeTagger's.


class Shape(NamedTuple):
    """What the beginning of a file shows about all of it."""

    documents: bool
    sentences: bool


class VerticalOrigin(NamedTuple):
    grid: Grid
    rows: Array
    roles: Roles
    shape: Shape

    def unread(self) -> list[str]:
        """What the file holds that its batch does not."""
        return ["columns"] * bool((self.grid.widths[self.rows] > len(self.roles.columns)).any())


class UncutOrigin(NamedTuple):
    """Of a file that is not yet tokenized."""

    tags: list[tuple[int, str]]  # Each with the number of the sentence after it.
    shape: Shape


def read(source: Source, reading: Reading) -> Jobs:
    sample = (line.strip() for line in source.head.split("\n")[:_SAMPLE_LINES])
    lines = [line for line in sample if kind_of(line) == TOKEN]
    shape = Shape(*(bool(x.search(source.head)) for x in (_DOCUMENT, _SENTENCE)))
    if (any(reading.layout) and "\t" not in source.head) or _is_text(lines, source):
        for block in source.blocks(whole_lines):
            yield partial(_parse_text, source.name, block, shape, reading)
        return
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    roles = find_roles(source.name, rows, reading.columns, headers=False, tagset=reading.tagset)
    for block in source.blocks(_cut):
        yield partial(_parse, source.name, block, roles, shape, reading)


def _is_text(lines: list[str], source: Source) -> bool:
    """A token has a space only now and then, and never a tag around it."""
    inline = any(_TAG.match(line) and "\t" not in line for line in source.lines if "</" in line[1:])
    return inline or most(r"[^\t ]+ [^\t]*|[^\t\0-\x7f]{20,}", lines, 0.3)


def _cut(data: bytes) -> int:
    match = _LAST_BREAK.match(data)
    return or_any_line(match.end() if match else 0, data)


def _parse(name: str, block: Block, roles: Roles, shape: Shape, reading: Reading) -> Batch:
    grid = Grid(name, block)
    lines = grid.lines()
    kinds = np.where(lines.lengths == 0, BREAK, TOKEN)
    bracketed = lines.first_bytes() == ord("<")
    distinct, numbers = lines[bracketed].distinct()
    kinds[bracketed] = np.array([kind_of(line) for line in distinct.tolist()], int)[numbers]
    rows, breaks = np.flatnonzero(kinds == TOKEN), np.flatnonzero(kinds == BREAK)
    words = grid.words(rows, roles.columns["word"]).stripped()
    grid.refuse(rows[words.lengths == 0], lambda _: "the word is missing; fill it in")
    glued = np.zeros(len(rows) + 1, bool)
    glued[np.searchsorted(rows, np.flatnonzero(kinds == GLUE))] = True
    columns = {
        role: structure.unescaped(grid.cells(rows, column).stripped())
        for role, column in roles.columns.items()
        if role in ("tag", *MORPHOLOGY)
    }
    if not reading.written_back and (lemmas := columns.get("lemma")):
        missing = np.isin(lemmas.hashes(), _NO_LEMMAS.hashes())
        lemmas.ends[missing] = lemmas.starts[missing]
    ends = breaks
    if not shape.sentences and b"\tSENT" in grid.text:
        tags = grid.cells(rows, roles.columns.get("tag", roles.columns["word"] + 1)).stripped()
        ends = np.union1d(breaks, rows[(tags.lengths == 4) & tags.contains("SENT")] + 1)
    batch = Batch(
        structure.unescaped(words),
        sentence_offsets(rows, ends),
        columns,
        glued[1:],
        names=[name],
        lines=rows + block.line,
        original=VerticalOrigin(grid, rows, roles, shape),
    )
    if reading.outlined:
        tagged = breaks[lines[breaks].lengths > 0]
        tagged = tagged[~(lines[tagged].contains("<s>") | lines[tagged].contains("</s>"))]
        after = np.searchsorted(rows[batch.offsets[:-1]], tagged).tolist()
        batch.outline = structure.sections_of(zip(after, lines[tagged].tolist(), strict=True))
    return batch


def _pieces(line: str) -> Iterator[tuple[str, bool]]:
    """A line's runs of text and its tags, and which are tags. Markup inside text is dropped."""
    text = ""
    for number, piece in enumerate(_TAG.split(line)):
        if not number % 2:
            text += piece
        elif kind_of(piece) == BREAK or (kind_of(piece) in (OTHER, GLUE) and piece == line):
            yield text, False
            yield piece, True
            text = ""
    yield text, False


def _parse_text(name: str, block: Block, shape: Shape, reading: Reading) -> Batch:
    texts: list[str] = []
    numbers, tags = [], []
    for number, line in enumerate(block.without_marks().decode().split("\n"), block.line):
        for piece, is_tag in _pieces(line.strip()):
            if is_tag:
                tags.append((len(texts), piece))
            elif piece.strip():
                texts.append(structure.unescape(piece))
                numbers.append(number)
    if shape.sentences and not any(reading.layout):
        reading = replace(reading, layout=reading.layout._replace(sentence_per_line=True))
    batch, owners, _ = running_text.cut_texts(name, texts, reading, numbers)
    firsts = np.searchsorted(owners, np.arange(len(texts) + 1)).tolist()
    tags = [(firsts[passage], tag) for passage, tag in tags]
    return replace(
        batch,
        lines=np.array(numbers, np.int64)[owners].repeat(batch.sizes),
        original=UncutOrigin(tags, shape),
        outline=structure.sections_of(tags),
    )

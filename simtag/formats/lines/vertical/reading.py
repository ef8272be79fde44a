"""Reading vertical files, whose text may still have to be cut into tokens."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from simtag.formats import running_text
from simtag.formats.columns import MORPHOLOGY
from simtag.formats.format import most
from simtag.formats.lines.breaks import or_any_line, sentence_offsets, whole_lines
from simtag.formats.lines.grid import Grid
from simtag.formats.lines.vertical import structure
from simtag.formats.lines.vertical.copying import RunningTextCopy, TokenLinesCopy
from simtag.formats.lines.vertical.structure import BREAK, GLUE, OTHER, TOKEN, line_type
from simtag.formats.reading import Jobs, Reading
from simtag.formats.tables.roles import ColumnRoles, find_roles
from simtag.system.errors import SimtagError
from simtag.system.files import Block, Source
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch

_SAMPLE_LINES = 2000
_LAST_BREAK = re.compile(rb"(?s).*\n(?:</(?:s|p|doc|text)>|[^\t\n]+\tSENT(?:\t[^\n]*)?)?\r?\n")
_TAG = re.compile(r"""(<[/?!]?(?:[^\W\d]|--)(?:"[^"<]*"|[^<>"])*>)""")
_OUTERMOST = re.compile(r"(?i)(?:\s|<[?!][^<>]*>)*<(corpus|doc|text|file)[\s>]")
_TAIL_BYTES = 10_000
_SENTENCE = re.compile(r"(?i)<s(?:entence)?[\s>]")
_NO_LEMMAS = whole_strings(["<unknown>", "@card@", "@ord@"])  # TreeTagger's.


def read(source: Source, reading: Reading) -> Jobs:
    sample = (line.strip() for line in source.head.split("\n")[:_SAMPLE_LINES])
    lines = [line for line in sample if line_type(line) == TOKEN]
    marks_sentences = bool(_SENTENCE.search(source.head))
    if (any(reading.layout) and "\t" not in source.head) or _is_text(lines, source):
        for block in _to_the_end(source, whole_lines):
            yield partial(_parse_text, source.name, block, marks_sentences, reading)
        return
    rows = [[cell.strip() for cell in line.split("\t")] for line in lines]
    roles = find_roles(source.name, rows, reading, may_have_header=False)
    for block in _to_the_end(source, _cut):
        yield partial(_parse, source.name, block, roles, marks_sentences, reading)


def _to_the_end(source: Source, cut: Callable[[bytes], int]) -> Iterator[Block]:
    """The blocks of a file that must close its outermost element, if it closes any of that name."""
    outermost = _OUTERMOST.match(source.head)
    name = outermost[1] if outermost else ""
    closed = name.lower() == "corpus" or f"</{name}>" in source.head
    tail = b""
    for block in source.blocks(cut):
        tail = (tail + block.data[-_TAIL_BYTES:])[-_TAIL_BYTES:] if block.data.strip() else tail
        yield block
    if name and closed and not re.search(rf"</{name}\s*>(\s|<[/!][^<>]*>)*$".encode(), tail):
        raise SimtagError(
            f"cut off before </{name}>; get a new copy, or add that line", file=source.name
        )


def _is_text(lines: list[str], source: Source) -> bool:
    """A token has a space only now and then, and never a tag around it."""
    inline = any(_TAG.match(line) and "\t" not in line for line in source.lines if "</" in line[1:])
    return inline or most(r"[^\t ]+ [^\t]*|[^\t\0-\x7f]{20,}", lines, 0.3)


def _cut(data: bytes) -> int:
    match = _LAST_BREAK.match(data)
    return or_any_line(match.end() if match else 0, data)


def _parse(
    name: str, block: Block, roles: ColumnRoles, marks_sentences: bool, reading: Reading
) -> Batch:
    grid = Grid(name, block)
    lines = grid.lines()
    line_types = np.where(lines.lengths == 0, BREAK, TOKEN)
    bracketed = lines.first_bytes() == ord("<")
    distinct, numbers = lines[bracketed].distinct()
    line_types[bracketed] = np.array([line_type(line) for line in distinct.tolist()], int)[numbers]
    rows, breaks = np.flatnonzero(line_types == TOKEN), np.flatnonzero(line_types == BREAK)
    words = grid.words(rows, roles.columns["word"]).stripped()
    grid.refuse(rows[words.lengths == 0], lambda _: "the word is missing; fill it in")
    glued = np.zeros(len(rows) + 1, bool)
    glued[np.searchsorted(rows, np.flatnonzero(line_types == GLUE))] = True
    columns = {
        role: structure.unescaped(grid.cells(rows, column).stripped())
        for role, column in roles.columns.items()
        if role in ("tag", *MORPHOLOGY)
    }
    if not reading.output and (lemmas := columns.get("lemma")):
        missing = np.isin(lemmas.hashes(), _NO_LEMMAS.hashes())
        lemmas.ends[missing] = lemmas.starts[missing]
    ends = breaks
    if not marks_sentences and b"\tSENT" in grid.text:
        tags = grid.cells(rows, roles.columns.get("tag", roles.columns["word"] + 1)).stripped()
        ends = np.union1d(breaks, rows[(tags.lengths == 4) & tags.contains("SENT")] + 1)
    batch = Batch(
        structure.unescaped(words),
        sentence_offsets(rows, ends),
        columns,
        glued[1:],
        names=[name],
        lines=rows + block.line,
        copy=TokenLinesCopy(grid, rows, roles, reading.output) if reading.output else None,
        understood=roles.understood,
        unread=["columns"] * bool((grid.widths[rows] > len(roles.columns)).any()),
    )
    if reading.outlined:
        tagged = breaks[lines[breaks].lengths > 0]
        tagged = tagged[~(lines[tagged].contains("<s>") | lines[tagged].contains("</s>"))]
        after = np.searchsorted(rows[batch.offsets[:-1]], tagged).tolist()
        batch.outline = structure.outline_of(zip(after, lines[tagged].tolist(), strict=True))
    return batch


def _runs_and_tags(line: str) -> Iterator[tuple[str, bool]]:
    """A line's runs of text and its tags, and which are tags. Markup inside text is dropped."""
    text = ""
    for number, part in enumerate(_TAG.split(line)):
        if not number % 2:
            text += part
        elif line_type(part) == BREAK or (line_type(part) in (OTHER, GLUE) and part == line):
            yield text, False
            yield part, True
            text = ""
    yield text, False


def _parse_text(name: str, block: Block, marks_sentences: bool, reading: Reading) -> Batch:
    texts: list[str] = []
    numbers, tags = [], []
    for number, line in enumerate(block.without_marks().decode().split("\n"), block.line):
        for part, is_tag in _runs_and_tags(line.strip()):
            if is_tag:
                tags.append((len(texts), part))
            elif part.strip():
                texts.append(structure.unescape(part))
                numbers.append(number)
    if marks_sentences and not any(reading.layout):
        reading = replace(reading, layout=reading.layout._replace(sentence_per_line=True))
    batch, owners, _, _ = running_text.tokenized(name, texts, reading, numbers.__getitem__)
    batch = replace(batch, spans=None)
    firsts = np.searchsorted(owners, np.arange(len(texts) + 1)).tolist()
    tags = [(firsts[text], tag) for text, tag in tags]
    return replace(
        batch,
        lines=np.array(numbers, np.int64)[owners].repeat(batch.sizes),
        copy=RunningTextCopy(batch, tags, marks_sentences) if reading.output else None,
        outline=structure.outline_of(tags),
    )

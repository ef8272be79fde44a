"""Reading CoNLL-U."""

import re
from functools import partial

import numpy as np

from logdice.compiled import Array, kernel
from simtag.formats.columns import Columns, translation_column
from simtag.formats.lines import journal
from simtag.formats.lines.breaks import or_any_line, paragraphs, sentence_offsets
from simtag.formats.lines.conllu.cells import (
    ANNOTATION,
    GUESS_IN,
    META,
    MISC_GLOSSING,
    NO_LANGUAGE,
    NO_SPACE,
    USUAL,
    in_misc,
    misc_item,
)
from simtag.formats.lines.conllu.copying import ConlluCopy, field
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block, Source
from simtag.text.batch import Batch, Multiwords, Outline
from simtag.text.strings import Strings, ranges

BLANK, COMMENT, WORD, RANGE, EMPTY_NODE, _BAD = range(6)
_HASH, _DASH, _DOT, _ZERO, _NINE = b"#-.09"
_DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)")
_NEW = re.compile(r"#\s*new(doc|par)(?:(?:[ _]id\s*=|\s)\s*(.*))?")
_TRANSLATION = re.compile(r"#\s*text_([a-z]{2,3}(?:-[\w-]+)?)\s*=\s*(.*)")
_PAIR = re.compile(r"#\s*([^=]+?)\s*=\s*(.*)")


def declared_fields(head: str) -> tuple[str, ...] | None:
    """The columns that the first line names. The usual ones are in lower case."""
    match = _DECLARATION.match(head)
    return match and tuple(x.lower() if x.lower() in USUAL else x for x in match[1].split())


def read(source: Source, reading: Reading) -> Jobs:
    fields, edits = declared_fields(source.head) or USUAL, journal.edits(source.path)
    if "form" not in fields or len(set(fields)) < len(fields):
        raise SimtagError(
            "global.columns must name FORM, and no column twice", file=source.name, place=1
        )
    for block in source.blocks(lambda data: or_any_line(paragraphs(data), data)):
        yield partial(parse, source.name, journal.applied(block, edits), reading, fields)


@kernel
def _classify(
    data: Array, firsts: Array, starts: Array, ends: Array, numbered: bool
) -> tuple[Array, Array, Array]:
    """Each line's kind by its first byte and its ID, and the numbers around the ID's dash."""
    line_types, numbers = np.empty(len(starts), np.uint8), np.zeros((2, len(starts)), np.int64)
    for i in range(len(starts)):
        kind = BLANK if not firsts[i] else COMMENT if firsts[i] == _HASH else WORD
        position, part = starts[i], 0
        while numbered and WORD <= kind < _BAD and position < ends[i]:
            byte = data[position]
            if _ZERO <= byte <= _NINE and position < starts[i] + 18:
                numbers[part, i] = numbers[part, i] * 10 + byte - _ZERO
            elif kind == WORD and position > starts[i] and byte in (_DASH, _DOT):
                kind, part = RANGE if byte == _DASH else EMPTY_NODE, 1
            elif byte <= 32:
                break
            else:
                kind = _BAD
            position += 1
        line_types[i] = kind
    return line_types, numbers[0], numbers[1]


def _check_lines(grid: Grid, line_types: Array, fields: tuple[str, ...]) -> None:
    width = len(fields)
    odd = np.flatnonzero((line_types >= WORD) & (grid.widths != width))
    beyond = grid.cells(odd, width, len(grid.data)).stripped()
    grid.refuse(
        odd[(grid.widths[odd] < width) | (beyond.lengths > 0)],
        lambda row: (
            f"{grid.widths[row]} columns, where {'CoNLL-U' if fields == USUAL else 'this file'} "
            f"has {width} with tabs between them; "
            f"fill the missing ones with _, or name another format with {Option('format')}"
        ),
    )
    grid.refuse(
        np.flatnonzero(line_types == _BAD),
        lambda _: "the first column must be the word's number; begin a comment with #",
    )
    comments = np.flatnonzero(line_types == COMMENT)
    starts = grid.cells(comments, 0)
    starts.ends[:] = np.minimum(starts.ends, starts.starts + len("#  global."))
    if len(comments := comments[starts.contains("global.")]):
        lines = grid.cells(comments, 0, len(grid.data)).tolist()
        grid.refuse(
            comments[[declared_fields(line) not in (None, fields) for line in lines]],
            lambda _: "the columns change here; give the parts as separate files",
        )


def parse(name: str, block: Block, reading: Reading, fields: tuple[str, ...] = USUAL) -> Batch:
    grid = Grid(name, block)
    lines = ids = grid.lines()
    if "id" in fields[1:]:
        ids = grid.cells(np.arange(len(lines)), fields.index("id")).stripped()
    firsts = lines.first_bytes()
    if fields[0] == "form":  # Then `#` may be a word.
        firsts[(firsts == _HASH) & (grid.widths == len(fields)) & (grid.widths > 1)] = _DOT
    line_types, numbers, range_ends = _classify(
        ids.data, firsts, ids.starts, ids.ends, "id" in fields
    )
    _check_lines(grid, line_types, fields)
    rows, form = np.flatnonzero(line_types == WORD), fields.index("form")
    words, cells = grid.words(rows, form), partial(field, grid, fields=fields)
    grid.refuse(
        rows[words.lengths == 0], lambda _: f"the word in column {form + 1} is missing; fill it in"
    )
    # A word numbered 1 begins a sentence even where the blank line was lost.
    breaks = np.flatnonzero((line_types == BLANK) | (line_types == WORD) & (numbers == 1))
    offsets, misc = sentence_offsets(rows, breaks), cells(rows, name="misc")
    glued = misc.contains(NO_SPACE)
    spans = np.flatnonzero(line_types == RANGE)
    firsts, sizes = np.searchsorted(rows, spans), range_ends[spans] - numbers[spans] + 1
    sentence_ends = np.append(offsets, 0)[np.searchsorted(offsets, firsts, "right")]
    following = np.append(firsts[1:], len(rows))
    grid.refuse(
        spans[(sizes < 1) | (firsts + sizes > np.minimum(sentence_ends, following))],
        lambda _: "this range does not match the words after it; correct its numbers",
    )
    glued[ranges(firsts, sizes)] |= np.repeat(cells(spans, name="misc").contains(NO_SPACE), sizes)
    several = sizes > 1
    columns = {key: cells(rows, name=key).stripped() for key in ANNOTATION}
    columns |= {
        name: misc_item(misc, key)
        for name, key in MISC_GLOSSING.items()
        if key.encode() in grid.text
    }
    if b"text_" in grid.text:
        columns |= _translations(lines, line_types, rows, offsets)
    return Batch(
        words,
        offsets,
        _without_guesses(columns, misc),
        glued,
        Multiwords(firsts[several], sizes[several], grid.cells(spans[several], form)),
        [name],
        lines=rows + block.line,
        copy=ConlluCopy(grid, rows, fields, reading.output) if reading.output else None,
        unread=_unread(cells(rows, name="head"), misc, fields)
        if reading.purpose is Purpose.CONTENTS
        else (),
        outline=_outline(lines, line_types, rows[offsets[:-1]]) if reading.outlined else None,
    )


def _unread(heads: Strings, misc: Strings, fields: tuple[str, ...]) -> list[str]:
    items = {item for cell in misc.distinct()[0].tolist() for item in cell.split("|")}
    read = ("_", NO_SPACE, *MISC_GLOSSING.values())
    found = {
        "syntax": not heads.blank().all(),
        "misc": not all(item.startswith(read) for item in items),
        "columns": bool(set(fields) - set(USUAL)),
    }
    return [name for name, there in found.items() if there]


def _translations(lines: Strings, line_types: Array, rows: Array, offsets: Array) -> Columns:
    comments = np.flatnonzero(line_types == COMMENT)
    comments = comments[lines[comments].contains("text_")]
    firsts = offsets[np.searchsorted(rows[offsets[:-1]], comments)].tolist()
    found: dict[str, dict[int, str]] = {}
    for first, line in zip(firsts, lines[comments].tolist(), strict=True):
        if first < len(rows) and (match := _TRANSLATION.fullmatch(line)):
            language = "" if match[1] == NO_LANGUAGE else match[1]
            found.setdefault(translation_column(language), {})[first] = match[2]
    return {
        name: Strings.of([*texts.values()]).spread(np.array([*texts]), len(rows))
        for name, texts in found.items()
    }


def _without_guesses(columns: Columns, misc: Strings) -> Columns:
    """A tag that still equals its Guess= in MISC is no person's label."""
    guessed = np.flatnonzero(misc.contains("Guess="))
    for name, other in [("upos", "XPOS"), ("xpos", "UPOS")] if len(guessed) else ():
        guesses = misc_item(misc[guessed], "Guess=")
        same = guessed[columns[name][guessed].map(in_misc).hashes() == guesses.hashes()]
        same = same[~misc[same].contains(GUESS_IN + other)]
        columns[name].ends[same] = columns[name].starts[same]
    return columns


def _outline(lines: Strings, line_types: Array, first_rows: Array) -> Outline:
    """The comments between `# newdoc` or `# newpar` and the sentence's own are its metadata."""
    found: dict[str, dict[int, dict[str, str]]] = {"doc": {}, "par": {}}
    comments = np.flatnonzero(line_types == COMMENT)
    sentences = np.searchsorted(first_rows, comments)
    wanted = np.isin(sentences, sentences[lines[comments].contains("new")])
    about: dict[str, str] | None = None
    last = -1
    for sentence, line in zip(
        sentences[wanted].tolist(), lines[comments[wanted]].tolist(), strict=True
    ):
        about, last = about if sentence == last else None, sentence
        if new := _NEW.fullmatch(line):
            about = found[new[1]].setdefault(sentence, {})
            about |= {"id": new[2]} if new[2] else {}
        elif pair := _PAIR.fullmatch(line):
            about = None if pair[1] in ("sent_id", "text") else about
            if about is not None and not pair[1].startswith("global."):
                about[pair[1].removeprefix(META)] = pair[2]
    about_paragraphs = {first: x for first, x in found["par"].items() if x}
    return Outline(found["doc"], np.array(list(found["par"]), np.int64), about_paragraphs)

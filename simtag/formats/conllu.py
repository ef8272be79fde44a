"""CoNLL-U. A file that was read is written back with only the predicted columns changed."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from conllu import Metadata, Token, TokenList
from conllu.parser import DEFAULT_FIELDS, parse_dict_value

from logdice.compiled import Array, kernel
from simtag.formats.base import (
    CERTAIN,
    EXTRAS,
    MORPHOLOGY,
    UNLIKE,
    Columns,
    Format,
    Jobs,
    Reading,
    Writing,
    at_sentence_starts,
    batchwise,
    line_ends,
    most,
    or_any_line,
    paragraphs,
    sentence_offsets,
)
from simtag.formats.grid import Grid
from simtag.formats.text import sentence_texts
from simtag.system.files import Block, Source
from simtag.text.batch import Batch, Multiwords
from simtag.text.strings import Strings, ranges

FORM, MISC = map(DEFAULT_FIELDS.index, ("form", "misc"))
ANNOTATION = {name: DEFAULT_FIELDS.index(name) for name in ("lemma", "upos", "xpos", "feats")}
NO_SPACE = "SpaceAfter=No"

_BLANK, _COMMENT, _WORD, _RANGE, _EMPTY_NODE, _BAD = range(6)
_HASH, _DASH, _DOT, _ZERO, _NINE = b"#-.09"


class ConlluOrigin(NamedTuple):
    grid: Grid
    rows: Array


def read(source: Source, reading: Reading) -> Jobs:
    for block in source.blocks(lambda data: or_any_line(paragraphs(data), data)):
        yield partial(parse, source.name, block)


@kernel
def _classify(data: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """Each line's kind, and the numbers before and after the dash of its ID."""
    kinds, numbers = np.empty(len(starts), np.uint8), np.zeros((2, len(starts)), np.int64)
    for i in range(len(starts)):
        kind = _BLANK if starts[i] == ends[i] else _COMMENT if data[starts[i]] == _HASH else _WORD
        position, part = starts[i], 0
        while _WORD <= kind < _BAD and position < ends[i] and data[position] > 32:
            byte = data[position]
            if _ZERO <= byte <= _NINE:
                numbers[part, i] = numbers[part, i] * 10 + byte - _ZERO
            elif kind == _WORD and position > starts[i] and byte in (_DASH, _DOT):
                kind, part = _RANGE if byte == _DASH else _EMPTY_NODE, 1
            else:
                kind = _BAD
            position += 1
        kinds[i] = kind
    return kinds, numbers[0], numbers[1]


def parse(name: str, block: Block) -> Batch:
    grid = Grid(name, block)
    lines = grid.lines()
    kinds, numbers, range_ends = _classify(lines.data, lines.starts, lines.ends)
    odd = np.flatnonzero((kinds >= _WORD) & (grid.widths != 10))
    grid.refuse(
        odd[(grid.widths[odd] < 10) | (grid.cells(odd, 10, len(grid.data)).stripped().lengths > 0)],
        lambda row: (
            f"{grid.widths[row]} columns, where CoNLL-U has 10 with tabs between them; "
            "fill the missing ones with _, or name another format with --from"
        ),
    )
    grid.refuse(
        np.flatnonzero(kinds == _BAD),
        lambda _: "the first column must be the word's number; begin a comment with #",
    )
    rows = np.flatnonzero(kinds == _WORD)
    words = grid.words(rows, FORM)
    grid.refuse(rows[words.lengths == 0], lambda _: "the word in column 2 is missing; fill it in")
    # A word numbered 1 begins a sentence even where the blank line was lost.
    offsets = sentence_offsets(
        rows, np.flatnonzero((kinds == _BLANK) | (kinds == _WORD) & (numbers == 1))
    )
    glued = grid.cells(rows, MISC).contains(NO_SPACE)
    spans = np.flatnonzero(kinds == _RANGE)
    firsts, sizes = np.searchsorted(rows, spans), range_ends[spans] - numbers[spans] + 1
    sentence_ends = np.append(offsets, 0)[np.searchsorted(offsets, firsts, "right")]
    following = np.append(firsts[1:], len(rows))
    grid.refuse(
        spans[(sizes < 1) | (firsts + sizes > np.minimum(sentence_ends, following))],
        lambda _: "this range does not match the words after it; correct its numbers",
    )
    glued[ranges(firsts, sizes)] |= np.repeat(grid.cells(spans, MISC).contains(NO_SPACE), sizes)
    several = sizes > 1
    return Batch(
        words,
        offsets,
        {name: grid.cells(rows, column).stripped() for name, column in ANNOTATION.items()},
        glued,
        Multiwords(firsts[several], sizes[several], grid.cells(spans[several], FORM)),
        [name],
        lines=rows + block.line,
        original=ConlluOrigin(grid, rows),
    )


def _fields(columns: Columns, tag_column: str) -> Columns:
    return {**{k: v for k, v in columns.items() if k in ANNOTATION}, tag_column: columns["tag"]}


def _with_extras(misc: Strings, columns: Columns) -> Strings:
    """MISC with items such as Confidence=0.98, in place of those from an earlier run."""
    for name in (name for name in EXTRAS if name in columns):
        key, values = f"{name.title()}=", columns[name]
        if misc.contains(key).any():
            misc = misc.map(partial(_without, key))
        alone, wanted = misc.blank(), ~values.blank()
        kept = Strings(misc.data, misc.starts, np.where(alone, misc.starts, misc.ends))
        glue = Strings.of([f"|{key}", key])[alone.astype(np.intp)]
        misc = misc.replaced(wanted, Strings.zip(len(misc), kept, glue, values)[wanted])
    return misc


def _without(key: str, misc: str) -> str:
    return "|".join(item for item in misc.split("|") if not item.startswith(key)) or "_"


def _numerals(numbers: Array) -> Strings:
    low, high = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    return Strings.of([str(number) for number in range(low, high + 1)])[numbers - low]


def _compose(batch: Batch, columns: Columns, tag_column: str, first_id: int) -> Array:
    count, (firsts, sizes, forms) = len(batch), batch.multiwords
    ids = np.arange(1, count + 1) - np.repeat(batch.offsets[:-1], batch.sizes)
    glued = np.zeros(count, np.intp) if batch.glued is None else batch.glued.astype(np.intp)
    spacing = Strings.of(["_", NO_SPACE])
    range_lines = Strings.zip(
        len(firsts),
        *(_numerals(ids[firsts]), "-", _numerals(ids[firsts] + sizes - 1), "\t", forms),
        *("\t_" * 7 + "\t", spacing[glued[firsts]], "\n"),
    )
    glued[ranges(firsts, sizes)] = 0
    texts = sentence_texts(batch)[0]
    numbers = _numerals(np.arange(len(texts)) + first_id)
    comments = Strings.zip(len(texts), "# sent_id = ", numbers, "\n# text = ", texts, "\n")
    values = {**batch.columns, **_fields(columns, tag_column)}
    cells: list[Strings | str] = []
    for name in ANNOTATION:
        cells += ["\t", _filled(values[name])] if name in values else ["\t_"]
    return Strings.zip(
        count,
        at_sentence_starts(batch, comments),
        range_lines.spread(firsts, count),
        *(_numerals(ids), "\t", batch.words, *cells, "\t_\t_\t_\t"),
        _with_extras(spacing[glued], columns),
        line_ends(batch, "\n", "\n\n"),
    ).data


def _filled(values: Strings) -> Strings:
    empty = np.flatnonzero(values.lengths == 0)
    return values.replaced(empty, Strings.repeat("_", len(empty)))


def _renderer(writing: Writing) -> Callable[[Batch, Columns], Array]:
    written, tag_column = 0, writing.tag_column
    unfinished: str | None = None

    def write(batch: Batch, columns: Columns) -> Array:
        nonlocal written, unfinished
        if isinstance(batch.original, ConlluOrigin):
            grid, rows = batch.original
            values = {ANNOTATION[k]: v for k, v in _fields(columns, tag_column).items()}
            if any(name in columns for name in EXTRAS):
                values[MISC] = _with_extras(grid.cells(rows, MISC), columns)
            text = grid.rewritten(rows, values)
        else:
            text = _compose(batch, columns, tag_column, written + 1)
        if unfinished not in (None, batch.names[0]):  # The last file lacked its blank line.
            text = np.insert(text, 0, ord("\n"))
        unfinished = None if paragraphs(text[-3:].tobytes()) == 3 else batch.names[0]
        written += len(batch.sizes)
        return text

    return write


def token_lists(batch: Batch, columns: Columns, tag_column: str) -> list[TokenList]:
    """The same sentences as a file holds, as the conllu library's objects."""
    glued = np.zeros(len(batch), np.intp) if batch.glued is None else batch.glued.astype(np.intp)
    firsts, sizes, forms = batch.multiwords
    spacing = Strings.of(["_", NO_SPACE])
    spans = zip(sizes.tolist(), forms.tolist(), spacing[glued[firsts]].tolist(), strict=True)
    multiwords = dict(zip(firsts.tolist(), spans, strict=True))
    glued[ranges(firsts, sizes)] = 0
    strings = {"form": batch.words, **_fields(columns, tag_column)}
    strings["misc"] = _with_extras(spacing[glued], columns)
    values: dict[str, list[Any]] = {name: column.tolist() for name, column in strings.items()}
    for name in values.keys() & {"upos", "xpos"}:
        values[name] = [None if value == "_" else value for value in values[name]]
    for name in values.keys() & {"feats", "misc"}:
        parsed = {value: parse_dict_value(value) for value in set(values[name])}
        values[name] = [parsed[value] and dict(parsed[value] or {}) for value in values[name]]
    empty = dict.fromkeys(DEFAULT_FIELDS)
    rows = list(enumerate(zip(*values.values(), strict=True)))
    sentences: list[TokenList] = []
    for sentence, text in zip(batch.split(rows), sentence_texts(batch)[0].tolist(), strict=True):
        tokens = []
        for number, (position, row) in enumerate(sentence, 1):
            if position in multiwords:
                size, form, misc = multiwords[position]
                span = (number, "-", number + size - 1)
                tokens.append(Token(empty, id=span, form=form, misc=parse_dict_value(misc)))
            tokens.append(Token(empty, id=number))
            tokens[-1].update(zip(values, row, strict=True))
        sentences.append(TokenList(tokens, Metadata(sent_id=str(len(sentences) + 1), text=text)))
    return sentences


def _recognise(source: Source, reading: Reading) -> int:
    body = [line for line in source.lines if not line.startswith("#")]
    rows = most(r"\d+([-.]\d+)?(\t[^\t]*){9}", body, 0.4)
    return CERTAIN if rows or re.match(r"\s*# (sent_id|newdoc)\b", source.head) else UNLIKE


FORMAT = Format(
    "conllu",
    (".conllu",),
    "Universal Dependencies",
    read,
    _recognise,
    batchwise(_renderer),
    {"tag", *MORPHOLOGY, *EXTRAS, "multiwords", "spacing"},
)

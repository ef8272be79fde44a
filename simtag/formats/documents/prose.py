"""The running text of a piece of XML, given the role of each element."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.formats.lines import text
from simtag.formats.outline import CLOSE, EMPTY, OPEN, REFERENCE, Items, Outline, unbroken
from simtag.formats.reading import Reading
from simtag.system.files import Block
from simtag.text.batch import Batch
from simtag.text.batch import Outline as Sections
from simtag.text.strings import Strings

# Roles are bits. An element without any is inline markup, which does not even split a word.
HIDDEN = 1 << 0
BLOCK = 1 << 1  # Its edges end a paragraph.
ASIDE = 1 << 2  # It is read after the paragraph in which it stands.
LINE = 1 << 3  # Its edges end a line, and so a sentence.
SPACE = 1 << 4
TURN = 1 << 5  # A printed line's end: a space, except after a hyphen.
JOIN = 1 << 6  # A line's end inside a word. It takes the hyphen and the spaces with it.
TIGHT = 1 << 7  # White space between its children is only layout.
MUTE = 1 << 8  # Only its children have text.
LINES = 1 << 9  # The line breaks in it count.
CHARACTER = 1 << 10  # It stands for a character.
ENDING = 1 << 11  # Like a block, but only its end tag counts.

_NEWLINE, _BLANK, _HYPHEN = b"\n -"
_NOT_LEAD, _NOT_TRAIL = "\N{NOT SIGN}".encode()  # Transcribers' sign for a hyphen at a line's end.
_MARK = re.compile(r"\W*(?:\d+(?:\W\d+)?[a-z]?|[a-z]|[ivx]+)?\W*|\[[^\[\]]{1,20}\]")
_PARAGRAPH_BYTES = 1 << 22  # A longer one is cut at a line, to bound memory.
_MARK_BYTES = 500  # With the markup around it.


def roles_by_name(*groups: tuple[int, str]) -> dict[str, int]:
    return {name: role for role, names in groups for name in names.split()}


@dataclass
class Piece:
    """Part of a file, after the start tags of the elements that it lies in."""

    outline: Outline
    roles: Array
    paragraphs: Array  # For the gap after each of its items, as `number_paragraphs` gives them.
    spell: Callable[[str], str]  # The text that a reference or a CHARACTER stands for.
    carried: int = 0  # How many start tags are repeated from the piece before.
    line: int = 1

    @property
    def span(self) -> tuple[int, int]:
        """The bytes that are the piece's own."""
        return self.outline.ends[self.carried], self.outline.starts[len(self.paragraphs)]


class Prose(NamedTuple):
    data: Array  # UTF-8, with a blank line after each paragraph.
    origins: Array  # If asked for, each byte's place in the XML; -1 for an added separator.
    starts: Array  # Of the paragraphs.
    items: Array  # The item with which each paragraph begins.

    def parts(self, size: int) -> Iterator["Prose"]:
        """Whole paragraphs, about so many bytes at a time."""
        edges = np.append(self.starts, len(self.data))
        cuts = np.unique(np.searchsorted(self.starts, np.arange(0, len(self.data) + 1, size)))
        for first, last in pairwise([*cuts.tolist(), len(self.starts)]):
            span, own = slice(edges[first], edges[last]), slice(first, last)
            yield Prose(
                self.data[span],
                self.origins[span],
                self.starts[own] - edges[first],
                self.items[own],
            )


def prose_of(piece: Piece, with_origins: bool = False) -> Prose:
    outline = piece.outline
    order = np.flatnonzero(piece.paragraphs >= 0)
    if (piece.roles & ASIDE).any():
        order = order[np.argsort(piece.paragraphs[order], kind="stable")]
    signs = order[((outline.kinds == REFERENCE) | (piece.roles & CHARACTER > 0))[order]]
    spelt = Strings(outline.data, outline.starts[signs], outline.ends[signs])
    spelt = unbroken(spelt).map(piece.spell) if len(signs) else spelt
    arrays = outline.data, outline.items, piece.roles, piece.paragraphs, order
    return Prose(*_gather(*arrays, spelt.data, spelt.starts, spelt.ends, with_origins))


def note_marks(outline: Outline, elements: Array) -> Array:
    """Those of the elements that hold no more than a note's mark or a verse's number."""
    if not len(elements):
        return elements
    sizes = outline.starts[outline.partners[elements]] - outline.ends[elements]
    short = elements[(sizes > 0) & (sizes < _MARK_BYTES)].tolist()
    return np.array([x for x in short if _MARK.fullmatch(outline.text(x))], np.int64)


def words_of(name: str, line: int, prose: Prose, reading: Reading) -> tuple[Batch, Array]:
    """The words, whose `original` holds the tokens; and where in the prose each sentence starts."""
    batch = text.parse(name, Block(prose.data.tobytes(), line), reading)
    openers = np.searchsorted(batch.tokens()[1], batch.offsets[:-1])
    return batch, batch.original.tokens.starts[openers]


def plain_batch(
    name: str, prose: Prose, reading: Reading, document: dict[str, str] | None
) -> Batch:
    """For formats with one document to a file, which begins here if it is given."""
    batch, openers = words_of(name, 1, prose, reading)
    firsts = np.flatnonzero(np.diff(np.searchsorted(prose.starts, openers, "right"), prepend=-1))
    documents = {0: document} if document is not None and len(batch) else {}
    return replace(batch, outline=Sections(documents, firsts, {}), original=None)


@kernel
def number_paragraphs(items: Items, roles: Array) -> tuple[Array, int]:
    """For each gap, its paragraph's number in the order of reading, or -1 if it is hidden.

    Also the last end tag after which the piece may be cut, or 0.
    """
    count = len(items.kinds)
    paragraphs = np.full(count, -1, np.int64)
    i = current = latest = asides = last_block = last_line = 0
    wordy = False
    while i < count:
        kind = items.kinds[i]
        role = roles[items.partners[i] if kind == CLOSE else i]
        if role & HIDDEN:
            i = items.partners[i] if kind == OPEN else i
            if i == count:
                break
        elif role & ASIDE:
            if kind == OPEN:
                asides += 1
                paragraphs[items.partners[i] % count] = current  # To come back to.
                current = latest = latest + 1
            elif kind == CLOSE:
                asides -= 1
                current = paragraphs[i]
        elif role & BLOCK or (role & ENDING and kind != OPEN):
            current = latest = latest + 1
            last_block = i if kind == CLOSE and wordy and not asides else last_block
            wordy = False
        elif role & (LINE | SPACE) and kind == CLOSE and not asides:
            last_line = i
        paragraphs[i] = current
        wordy |= items.wordy[i]
        i += 1
    paragraphs[0] = 0
    overlong = items.starts[last_line] > _PARAGRAPH_BYTES
    return paragraphs, last_line if overlong and not last_block else last_block


@helper
def _trimmed(out: Array, start: int, end: int) -> int:
    while end > start and out[end - 1] == _BLANK:
        end -= 1
    return end


@helper
def _line_end(out: Array, start: int, end: int, role: int, soft: int) -> tuple[int, bool]:
    """Where the text goes on after a TURN or a JOIN, and whether it does so in the same word."""
    last = _trimmed(out, start, end)
    if last > start + 2 and out[last - 2] == _NOT_LEAD and out[last - 1] == _NOT_TRAIL:
        return last - 2, True
    if last > start + 1 and out[last - 1] == _HYPHEN and out[last - 2] > _HYPHEN:
        return last - 1 if role & JOIN else last, True
    return last, role & JOIN != 0 or last == soft


@kernel
def _gather(
    data: Array,
    items: Items,
    roles: Array,
    paragraphs: Array,
    order: Array,
    signs: Array,
    sign_starts: Array,
    sign_ends: Array,
    with_origins: bool,
) -> tuple[Array, Array, Array, Array]:
    size = len(data) + 2 * len(order) + (sign_ends - sign_starts).sum() + 2
    out, origins = np.empty(size, np.uint8), np.empty(size if with_origins else 0, np.int32)
    starts, firsts = np.empty(len(order), np.int64), np.empty(len(order), np.int64)
    cursor = known = opened = count = sign = 0
    paragraph = soft = -1
    joining = False
    for i in order:
        if paragraphs[i] != paragraph:
            cursor = _trimmed(out, opened, cursor)
            known = min(known, cursor)
            if cursor > opened:
                out[cursor] = out[cursor + 1] = _NEWLINE
                cursor, count = cursor + 2, count + 1
            paragraph, opened, joining, soft = paragraphs[i], cursor, False, -1
            starts[count], firsts[count] = cursor, i
        kind = items.kinds[i]
        role = roles[items.partners[i] if kind == CLOSE else i]
        around = roles[i if kind == OPEN else items.parents[i]]
        if role & (TURN | JOIN) and not role & HIDDEN and not joining:
            cursor, joining = _line_end(out, opened, cursor, role, soft)
            known = min(known, cursor)
        if role & (LINE | SPACE | TURN) and not role & HIDDEN and not joining and cursor > opened:
            out[cursor] = _NEWLINE if role & LINE else _BLANK
            cursor += 1
        for j in range(known, cursor if with_origins else 0):
            origins[j] = -1
        if kind == REFERENCE or roles[i] & CHARACTER:
            if not role & HIDDEN and (kind == EMPTY or not around & MUTE):
                soft = cursor if sign_starts[sign] == sign_ends[sign] else -1
                for j in range(sign_starts[sign], sign_ends[sign]):
                    out[cursor], joining = signs[j], False
                    if with_origins:
                        origins[cursor] = items.starts[i]
                    cursor += 1
            sign += 1
        start, end = items.ends[i], items.starts[i + 1]
        blank = not items.wordy[i]
        outside = kind != OPEN and items.parents[i] == 0
        between = blank and around & TIGHT and kind != REFERENCE
        if not (outside or between or around & MUTE):
            while joining and start < end and data[start] <= _BLANK:
                start += 1
            joining, soft = joining and blank, soft if blank else -1
            source, target = data[start:end], out[cursor:]
            lowest = np.uint8(0 if around & LINES else _BLANK)
            for j in range(len(source)):
                target[j] = max(source[j], lowest)
            for j in range(end - start if with_origins else 0):
                origins[cursor + j] = start + j
            cursor += end - start
        known = cursor
    return out[:cursor], origins[:cursor], starts[: count + 1], firsts[: count + 1]

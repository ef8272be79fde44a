"""The words of XML in which `<w>`, `<pc>` and `<s>` may already mark some."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.documents import attributes
from simtag.formats.documents.prose import SPACE, Piece, Prose, prose_of, words_of
from simtag.formats.field.interlinear import NO_TAGS
from simtag.formats.outline import OPEN, Outline
from simtag.formats.reading import Reading, check_token_lengths
from simtag.text.batch import Batch
from simtag.text.strings import NEWLINE, Strings, ranges

WORD_ELEMENTS = "w pc tok token"
_BLANK = ord(" ")
_WORDS_TO_A_SPACE = 10  # With more, the file has no white space between its `<w>`s.


class Marked(NamedTuple):
    """What the writer needs of a piece."""

    piece: Piece
    origins: Array
    tokens: Strings  # As spans of the prose.
    elements: Array  # Those that mark a word already, or a part of one.
    element_words: Array


def _word_elements(outline: Outline) -> Array:
    elements = outline.named(WORD_ELEMENTS)
    if not len(elements):
        return elements
    # Older TEI has punctuation in `<c>`, which also serves for a word's initial.
    signs = [x for x in outline.named("c").tolist() if not any(map(str.isalnum, outline.text(x)))]
    elements = np.union1d(elements, np.array(signs, np.int64))
    elements = elements[outline.kinds[elements] == OPEN]
    outer = outline.enclosing(elements)[outline.parents[elements]]
    # Words inside a word count only where it has neither a tag nor any text of its own.
    wrappers = np.unique(outer[(outer > 0) & outline.are("w", elements)])
    wrappers = wrappers[outline.attribute(wrappers, "pos").lengths == 0]
    wrappers = np.setdiff1d(wrappers, outline.holders(np.flatnonzero(outline.wordy)))
    elements = np.setdiff1d(elements, wrappers)
    return elements[outline.enclosing(elements)[outline.parents[elements]] == 0]


def _painted(outline: Outline, elements: Array, origins: Array) -> Array:
    """For bytes of the prose, the one of these elements that each lies in, or 0."""
    by_item = outline.enclosing(elements)[outline.holders(np.arange(len(outline)))]
    by_byte = np.repeat(by_item.astype(np.int32), np.diff(outline.starts))
    return np.where(origins < 0, 0, by_byte[origins])


def _recut(
    piece: Piece, prose: Prose, tokens: Strings, elements: Array
) -> tuple[Strings, Array, Array]:
    """The marked words, with the tokens that lie between; and the elements, each with its word."""
    labels = np.zeros(len(prose.data), np.int64)
    labels[ranges(tokens.starts, tokens.lengths)] = -np.repeat(tokens.starts + 1, tokens.lengths)
    marks = _painted(piece.outline, elements, prose.origins)
    places = np.flatnonzero((prose.data > _BLANK) & ((marks > 0) | (labels < 0)))
    labels = np.where(marks > 0, marks, labels)[places]
    edges = np.flatnonzero(np.diff(labels, prepend=0, append=0))
    starts, ends, labels = places[edges[:-1]], places[edges[1:] - 1] + 1, labels[edges[:-1]]
    parts = piece.outline.attribute(labels.clip(0), "part").first_bytes()
    goes_on = np.zeros(len(labels) + 1, bool)
    goes_on[1:-1] = np.isin(parts[:-1], list(b"IM")) & np.isin(parts[1:], list(b"MF"))
    words = Strings(prose.data, starts[~goes_on[:-1]], ends[~goes_on[1:]])
    return words, labels[labels > 0], (np.cumsum(~goes_on[:-1]) - 1)[labels > 0]


def _forms(tokens: Strings, element_words: Array) -> Strings:
    """A marked word may have spaces, but none between its parts."""
    spaced = tokens.contains(" ") | tokens.contains("\n")
    parted = spaced & (np.bincount(element_words, minlength=len(tokens)) > 1)
    for which, gap in (spaced & ~parted, " "), (parted, ""):
        texts = [gap.join(tokens.at(i).split()) or "_" for i in np.flatnonzero(which).tolist()]
        tokens = tokens.replaced(which, Strings.of(texts))
    return tokens


def read(name: str, piece: Piece, reading: Reading) -> tuple[Prose, Batch, Array]:
    """The prose, its words, and for each sentence its paragraph."""
    outline = piece.outline
    elements, sentences = _word_elements(outline), outline.named("s sentence")
    wanted = not reading.as_raw or len(elements) + len(sentences) > 0
    prose = prose_of(piece, wanted)
    if len(elements) > _WORDS_TO_A_SPACE * (np.count_nonzero(prose.data == _BLANK) + 1):
        piece.roles[elements] |= SPACE
        prose = prose_of(piece, wanted)
    batch, openers = words_of(name, piece.line, prose, reading)
    tokens, positions = batch.original.tokens, batch.tokens()[1]
    element_words = elements
    if recut := len(elements) > 0:
        tokens, elements, element_words = _recut(piece, prose, tokens, elements)
        batch = _annotated(outline, _forms(tokens, element_words), elements, element_words, reading)
        batch.glued = np.append(tokens.ends[:-1] == tokens.starts[1:], False)[: len(tokens)]
        positions = np.arange(len(tokens))
    if recut or len(sentences):
        paragraphs = np.searchsorted(prose.starts, tokens.starts, "right") - 1
        marked = _painted(outline, sentences, prose.origins[tokens.starts])
        numbers = np.where(marked > 0, -marked, np.searchsorted(openers, tokens.starts, "right"))
        firsts = np.flatnonzero(np.diff(numbers, prepend=0) | np.diff(paragraphs, prepend=-1))
        batch = replace(batch, offsets=np.append(positions[firsts], len(batch)))
        openers = tokens.starts[firsts]
    origin = Marked(piece, prose.origins, tokens, elements, element_words)
    owners = np.searchsorted(prose.starts, openers, "right") - 1
    return prose, _located(name, batch, origin, positions, reading), owners


def _annotated(
    outline: Outline, words: Strings, elements: Array, element_words: Array, reading: Reading
) -> Batch:
    batch = Batch(words, np.array([0, len(words)]))
    if reading.as_raw:
        return batch
    positions, firsts = np.unique(element_words, return_index=True)
    own, written = attributes.annotation(outline, elements[firsts])
    describing = reading.tags_if_any and not reading.annotated  # As `convert` and `info` do.
    for column, values in (written if describing else own).items():
        if column == "tag" or values.lengths.any():
            filled = values.map(lambda value: value or "_")
            batch.columns[column] = Strings.repeat("_", len(words)).replaced(positions, filled)
    if (own["tag"].lengths != written["tag"].lengths).any():
        batch.understood = {
            "guesses": "the tags with simtag in resp, which training passes over",
            NO_TAGS: "simtag's guesses do not count until you change them or remove their resp; "
            "to train on them as they are, convert the file to .conllu",
        }
    return batch


def _located(name: str, batch: Batch, origin: Marked, positions: Array, reading: Reading) -> Batch:
    piece, lines = origin.piece, None
    if reading.annotated or len(origin.elements):
        own = piece.span[0]
        breaks = np.flatnonzero(piece.outline.data[own:] == NEWLINE) + own
        token_lines = piece.line + np.searchsorted(breaks, origin.origins[origin.tokens.starts])
        lines = np.repeat(token_lines, np.diff(positions, append=len(batch)))
        check_token_lengths(batch.words, name, lines.__getitem__)
    return replace(batch, names=[name], lines=lines, original=None if reading.as_raw else origin)

"""Running text that a reader has taken out of markup or cells, a paragraph at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.formats.lines import text
from simtag.formats.reading import Jobs, Reading
from simtag.system.errors import SimtagError
from simtag.system.files import BLOCK_BYTES, Block
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings, offsets_of, ranges

_SHOWN = 40  # Characters of a paragraph that a message quotes.


class Paragraph(NamedTuple):
    """No sentence runs on into the next paragraph."""

    text: str
    document: dict[str, str] | None = None  # The metadata of a document that begins here.
    about: dict[str, str] | None = None  # The paragraph's own, such as its verse or speaker.


class Tokenized(NamedTuple):
    batch: Batch
    owners: Array  # For each sentence, the number of its text.
    tokens: Strings  # As spans of all the texts together.
    starts: Array  # Where among those bytes each text begins.


def tokenized(
    name: str,
    texts: Sequence[str],
    reading: Reading,
    place_of: Callable[[int], int | str] | None = None,
) -> Tokenized:
    """`place_of` gives a text's line or place in its file, for errors."""
    encoded = [x.encode(errors="replace") + b"\n\n" for x in texts]
    try:
        batch = text.parse(name, Block(b"".join(encoded), 1), reading)
    except SimtagError as error:  # Its line is one of the joined texts, which the user never sees.
        breaks = np.cumsum([x.count(b"\n") for x in encoded])
        number = int(np.searchsorted(breaks, error.place or 0))
        opening = " ".join(texts[number].split())[:_SHOWN]
        error.place = place_of(number) if place_of else f"in {opening!r}"
        raise
    assert batch.spans
    tokens, starts = batch.spans.tokens, offsets_of(list(map(len, encoded)))[:-1]
    openers = batch.offsets[:-1]
    if len(batch.multiwords.firsts):
        openers = np.searchsorted(batch.tokens()[1], openers)
    owners = np.searchsorted(starts, tokens.starts[openers], "right") - 1
    return Tokenized(batch, owners, tokens, starts)


def outline_of(paragraphs: Sequence[Paragraph], owners: Array) -> Outline:
    """`owners` has the number of each sentence's paragraph."""
    firsts = np.searchsorted(owners, np.arange(len(paragraphs) + 1)).tolist()
    numbered = list(zip(firsts, firsts[1:], paragraphs, strict=False))
    return Outline(
        {first: x.document for first, _, x in numbered if x.document is not None},
        np.flatnonzero(np.diff(owners, prepend=-1)),
        {first: x.about for first, end, x in numbered if x.about and end > first},
    )


def batch_of(name: str, paragraphs: Sequence[Paragraph], reading: Reading) -> Batch:
    batch, owners, _, _ = tokenized(name, [paragraph.text for paragraph in paragraphs], reading)
    return replace(batch, outline=outline_of(paragraphs, owners), spans=None)


def cut_texts(
    name: str, texts: list[str], reading: Reading, lines: Sequence[int]
) -> tuple[Batch, Array, Array]:
    """Texts from these lines of a file, each laid out as plain text is.

    Also gives the number of each sentence's text, and each word's span in its own text.
    """
    batch, owners, tokens, starts = tokenized(name, texts, reading, lines.__getitem__)
    return batch, owners, character_spans(token_of_each_word(batch, tokens), starts)


def token_of_each_word(batch: Batch, tokens: Strings) -> Strings:
    if not len(batch.multiwords.firsts):
        return tokens
    leading = np.ones(len(batch), bool)
    leading[ranges(batch.multiwords.firsts + 1, batch.multiwords.sizes - 1)] = False
    return tokens[np.cumsum(leading) - 1]


def character_spans(tokens: Strings, firsts: Array | None) -> Array:
    """A row of starts and one of ends, counted from the last of the bytes `firsts` before them."""
    firsts = np.zeros(1, np.int64) if firsts is None else firsts
    return _character_spans(tokens.data, tokens.starts, tokens.ends, firsts)


@kernel
def _character_spans(data: Array, starts: Array, ends: Array, firsts: Array) -> Array:
    before, count = np.empty(len(data) + 1, np.int32), 0
    for i in range(len(data)):
        before[i] = count
        count += data[i] & 0xC0 != 0x80
    before[len(data)] = count
    spans, following, zero = np.empty((2, len(starts)), np.int64), 0, 0
    for i in range(len(starts)):
        while following < len(firsts) and firsts[following] <= starts[i]:
            zero, following = before[firsts[following]], following + 1
        spans[0, i], spans[1, i] = before[starts[i]] - zero, before[ends[i]] - zero
    return spans


def jobs(name: str, paragraphs: Iterable[Paragraph], reading: Reading) -> Jobs:
    """Paragraphs are gathered into batches as they come, so a file of any size is streamed."""
    held, size = [], 0
    for paragraph in paragraphs:
        held.append(paragraph)
        size += len(paragraph.text) + 2
        if size >= BLOCK_BYTES:
            yield partial(batch_of, name, held, reading)
            held, size = [], 0
    if held:
        yield partial(batch_of, name, held, reading)

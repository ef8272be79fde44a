"""Running text that a reader has taken out of markup or cells, a paragraph at a time."""

import re
from collections.abc import Iterable, Sequence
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

_SHOWN = 40  # Characters of a passage that a message quotes.


class Passage(NamedTuple):
    """No sentence runs on into the next passage."""

    text: str
    document: dict[str, str] | None = None  # The metadata of a document that begins here.
    about: dict[str, str] | None = None  # The passage's own, such as its verse or speaker.


class Cut(NamedTuple):
    batch: Batch
    owners: Array  # For each sentence, the number of its passage.


def _parse(name: str, texts: list[bytes], reading: Reading, lines: Sequence[int] | None) -> Batch:
    try:
        return text.parse(name, Block(b"".join(texts), 1), reading)
    except SimtagError as error:  # Its line is one of the joined text, which the user never sees.
        match = re.match(rf"{re.escape(name)}, line (\d+): (.*)", str(error))
        if not match:
            raise
        breaks = np.cumsum([x.count(b"\n") for x in texts])
        number = int(np.searchsorted(breaks, int(match[1])))
        opening = " ".join(texts[number].decode().split())[:_SHOWN]
        place = f"in {opening!r}" if lines is None else f"line {lines[number]}"
        raise SimtagError(f"{name}, {place}: {match[2]}") from None


def _cut(
    name: str, texts: Iterable[str], reading: Reading, lines: Sequence[int] | None = None
) -> tuple[Batch, Array, Array]:
    """The batch, the number of each sentence's text, and the byte at which each text begins."""
    encoded = [x.encode(errors="replace") + b"\n\n" for x in texts]
    batch, firsts = _parse(name, encoded, reading, lines), offsets_of([len(x) for x in encoded])
    openers = batch.offsets[:-1]
    if len(batch.multiwords.firsts):
        openers = np.searchsorted(batch.tokens()[1], openers)
    owners = np.searchsorted(firsts, batch.original.tokens.starts[openers], "right") - 1
    return batch, owners, firsts[:-1]


def cut(name: str, passages: Sequence[Passage], reading: Reading) -> Cut:
    batch, owners, _ = _cut(name, (passage.text for passage in passages), reading)
    firsts = np.searchsorted(owners, np.arange(len(passages) + 1)).tolist()
    numbered = list(zip(firsts, firsts[1:], passages, strict=False))
    outline = Outline(
        {first: x.document for first, _, x in numbered if x.document is not None},
        np.flatnonzero(np.diff(owners, prepend=-1)),
        {first: x.about for first, end, x in numbered if x.about and end > first},
    )
    return Cut(replace(batch, outline=outline, original=None), owners)


def cut_texts(
    name: str, texts: list[str], reading: Reading, lines: Sequence[int]
) -> tuple[Batch, Array, Array]:
    """Texts from these lines of a file, each laid out as plain text is.

    Also gives the number of each sentence's text, and each word's span in its own text.
    """
    batch, owners, firsts = _cut(name, texts, reading, lines)
    return batch, owners, character_spans(written(batch, batch.original.tokens), firsts)


def written(batch: Batch, tokens: Strings) -> Strings:
    """For each word, the token that it is a part of."""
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


def jobs(name: str, passages: Iterable[Passage], reading: Reading) -> Jobs:
    """Passages are gathered into batches as they come, so a file of any size is streamed."""

    def parse(some: list[Passage]) -> Batch:
        return cut(name, some, reading).batch

    held, size = [], 0
    for passage in passages:
        held.append(passage)
        size += len(passage.text) + 2
        if size >= BLOCK_BYTES:
            yield partial(parse, held)
            held, size = [], 0
    if held:
        yield partial(parse, held)

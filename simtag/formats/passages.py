"""Running text that a reader has taken out of markup or cells, a paragraph at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import text
from simtag.formats.base import Jobs, Reading
from simtag.system.files import BLOCK_BYTES, Block
from simtag.text.batch import Batch, Sections
from simtag.text.strings import offsets_of


class Passage(NamedTuple):
    """No sentence runs on into the next passage."""

    text: str
    document: dict[str, str] | None = None  # The metadata of a document that begins here.
    about: dict[str, str] | None = None  # The passage's own, such as its verse or speaker.


class Cut(NamedTuple):
    batch: Batch
    owners: Array  # For each sentence, the number of its passage.


def cut(name: str, passages: Sequence[Passage], reading: Reading) -> Cut:
    texts = [passage.text.encode(errors="replace") + b"\n\n" for passage in passages]
    batch = text.parse(name, Block(b"".join(texts), 1), reading)
    openers = np.searchsorted(batch.tokens()[1], batch.offsets[:-1])
    starts = batch.original.tokens.starts[openers]
    owners = np.searchsorted(offsets_of([len(x) for x in texts]), starts, "right") - 1
    numbered = list(
        zip(np.searchsorted(owners, np.arange(len(texts))).tolist(), passages, strict=True)
    )
    sections = Sections(
        {first: x.document for first, x in numbered if x.document is not None},
        np.flatnonzero(np.diff(owners, prepend=-1)),
        {first: x.about for first, x in numbered if x.about},
    )
    return Cut(replace(batch, sections=sections, original=None), owners)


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

"""A sentence a line, as word/TAG word/TAG. The last slash separates."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats import base
from simtag.formats.base import (
    LIKELY,
    UNLIKE,
    Columns,
    Format,
    Jobs,
    Reading,
    Writing,
    batchwise,
    most,
)
from simtag.system.errors import SimtagError, error_at
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

# A space inside a word is written as a figure space, which does not separate tokens.
_INNER_SPACE = "\u2007"


def read(source: Source, reading: Reading) -> Jobs:
    for block in source.blocks(base.whole_lines):
        yield partial(_parse, source.name, block)


def _parse(name: str, block: Block) -> Batch:
    sentences, tags, lines = [], [], []
    for number, line in enumerate(block.data.split(b"\n"), block.line):
        words = []
        for token in line.split():
            word, _, tag = token.decode().rpartition("/")
            if not word or not tag:
                problem = f"{token.decode()[:40]!r} is not word/TAG"
                raise error_at(name, number, f"{problem}; write word/_ for a word left untagged")
            words.append(word.replace(_INNER_SPACE, " "))
            tags.append(tag)
        sentences.append(words)
        lines += [number] * len(words)
    batch = replace(Batch.of(sentences, tag=tags), names=[name], lines=np.array(lines, np.int64))
    base.check_token_lengths(batch.words, name, lines.__getitem__)
    return batch


def _renderer(writing: Writing) -> Callable[[Batch, Columns], Array]:
    def write(batch: Batch, columns: Columns) -> Array:
        if columns.keys() & base.EXTRAS:
            raise SimtagError("word/TAG lines hold only tags; choose another format with --to")
        batch, columns = base.as_typed(batch, {"tag": columns["tag"]})
        words, tags = batch.words, columns["tag"]
        if (tags.contains("/") | tags.contains(" ")).any():
            raise SimtagError("a tag contains a slash or a space; choose another format with --to")
        spaced = words.contains(" ")
        words = words.replaced(spaced, words[spaced].map(lambda w: w.replace(" ", _INNER_SPACE)))
        return Strings.zip(len(batch), words, "/", tags, base.line_ends(batch, " ", "\n")).data

    return write


def _recognise(source: Source, reading: Reading) -> int:
    words = " ".join(source.lines).split()
    capitals = len(words) > 2 and most(r".+/[^/a-z\d][^/a-z]*", words)
    hopeful = reading.annotated or reading.tags_if_any
    return LIKELY if most(r".+/[^/]+", words) and (hopeful or capitals) else UNLIKE


FORMAT = Format(
    "slash",
    (".slash",),
    "A sentence a line, as `word/TAG`; the last slash separates",
    read,
    _recognise,
    batchwise(_renderer),
    {"tag"},
)

"""A sentence a line, as word/TAG word/TAG. The last slash separates."""

from dataclasses import replace
from functools import partial

import numpy as np

from simtag.errors import SimtagError, error_at
from simtag.files import Block, Source
from simtag.formats import base
from simtag.formats.base import Columns, Jobs, Reading, Writer
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from thesaurus.compiled import Array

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


def writer() -> Writer:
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

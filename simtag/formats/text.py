"""Plain text."""

from dataclasses import replace
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.base import (
    Format,
    Jobs,
    Reading,
    TextOrigin,
    check_token_lengths,
    line_ends,
    paragraphs,
    whole_lines,
)
from simtag.system import limits
from simtag.system.errors import error_at
from simtag.system.files import BLOCK_BYTES, Block, Source
from simtag.text.atoms import NEW_PARAGRAPH, SPACED
from simtag.text.batch import Batch
from simtag.text.strings import Strings, byte_array
from simtag.text.tokenizer import unsegmented


def read(source: Source, reading: Reading) -> Jobs:
    offset, breaks = 0, NEW_PARAGRAPH
    for block in source.blocks(partial(_cut, source, reading)):
        breaks += block.data.count(b"\n", 0, len(block.data) - len(block.data.lstrip()))
        opens = SPACED + breaks >= reading.layout.paragraph_gap
        yield partial(parse, source.name, block, reading, offset, opens)
        if visible := len(block.data.rstrip()):
            breaks = block.data.count(b"\n", visible)
        offset += int(np.count_nonzero(character_starts(np.frombuffer(block.data, np.uint8))))


def character_starts(data: Array) -> Array:
    return np.asarray(data & 0xC0 != 0x80)


def _cut(source: Source, reading: Reading, data: bytes) -> int:
    end = paragraphs(data) if reading.layout.wrapped else whole_lines(data)
    if end or len(data) < BLOCK_BYTES // 2:
        return end
    # No line ends here: cut at a sentence so far from the edge that nothing unread can move it.
    batch = _tokens(source.name, Block(data, source.line - data.count(b"\n")), reading)
    starts = batch.words.starts[batch.offsets[1:-1]]
    settled = starts[starts < len(data) - 3 * limits.TOKEN_BYTES]
    return int(settled[-1]) if len(settled) else 0 if len(batch) else len(data)


def _tokens(name: str, block: Block, reading: Reading) -> Batch:
    batch = reading.tokenizer.tokens(byte_array(block.data), reading.layout)

    def line_of(token: int) -> int:
        return block.line + block.data.count(b"\n", 0, batch.words.starts[token])

    token = -1 if reading.layout.tokenized else unsegmented(batch.words)
    if token >= 0:
        raise error_at(
            name,
            line_of(token),
            "this script has no spaces between words; segment the text into words first, "
            "then give it with --tokenized",
        )
    check_token_lengths(batch.words, name, line_of)
    return batch


def parse(name: str, block: Block, reading: Reading, offset: int = 0, opens: bool = True) -> Batch:
    """The block begins at the character `offset` of its file, and perhaps `opens` a paragraph."""
    tokens = _tokens(name, block, reading)
    if tokens.sections and not opens:
        tokens.sections = tokens.sections._replace(paragraphs=tokens.sections.paragraphs[1:])
    words = tokens if reading.layout.tokenized else reading.tokenizer.words(tokens)
    return replace(words, names=[name], original=TextOrigin(tokens.words, offset))


def sentence_texts(batch: Batch) -> tuple[Strings, Strings]:
    """Each sentence rebuilt with single spaces, and the tokens as spans of the same text."""
    tokens, positions = batch.tokens()
    by_token = Batch(tokens, np.searchsorted(positions, batch.offsets))
    gaps = line_ends(by_token, " ", "\n")
    if batch.glued is not None:
        glued = batch.glued[positions]
        glued[by_token.offsets[1:] - 1] = False
        gaps.ends[glued] = gaps.starts[glued]
    text = Strings.zip(len(tokens), tokens, gaps)
    return Strings.lines(text.data), Strings(text.data, text.starts, text.starts + tokens.lengths)


FORMAT = Format("text", (".txt",), "[Plain text](tokenizer.md)", read)

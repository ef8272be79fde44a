"""Plain text."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.format import Format
from simtag.formats.lines.breaks import line_ends, paragraphs, whole_lines
from simtag.formats.reading import Jobs, Purpose, Reading, check_token_lengths
from simtag.system import limits
from simtag.system.errors import Option, SimtagError, log
from simtag.system.files import BLOCK_BYTES, Block, Source
from simtag.text.atoms import NEW_PARAGRAPH, SPACED
from simtag.text.batch import Batch, TokenSpans
from simtag.text.hard_wraps import looks_wrapped
from simtag.text.strings import Strings, byte_array, ranges
from simtag.text.tokenizer import Layout

_BLOB = re.compile(rb"[!-~]+")


def read(source: Source, reading: Reading) -> Jobs:
    if not any(reading.layout) and looks_wrapped(source.head):
        reading = replace(reading, layout=Layout(wrapped=True))
        log.info(
            "%s: the lines are hard-wrapped, so they are joined. If each is a sentence, give %s.",
            source.name,
            Option("sentence_per_line", True),
        )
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
    batch, spans = _tokens(source.name, Block(data, source.line - data.count(b"\n")), reading)
    starts = spans.starts[batch.offsets[1:-1]]
    settled = starts[starts < len(data) - 3 * limits.TOKEN_BYTES]
    return int(settled[-1]) if len(settled) else 0 if len(batch) else len(data)


def _tokens(name: str, block: Block, reading: Reading) -> tuple[Batch, Strings]:
    """The tokens, and their spans in the block."""
    batch, spans = reading.tokenizer.unwrapped_tokens(byte_array(block.data), reading.layout)

    def line_of(token: int) -> int:
        return block.line + block.data.count(b"\n", 0, spans.starts[token])

    token = -1 if reading.layout.tokenized else reading.tokenizer.unsegmented(batch.words)
    if token >= 0:
        raise SimtagError(
            "this script has no spaces between words, and no annotation shows where they end; "
            "train on a few sentences cut into words (for a thesaurus, give them with ",
            Option("like"),
            "; for suggestions, with ",
            Option("annotated"),
            "), or segment the text and give it with ",
            Option("tokenized", True),
            file=name,
            place=line_of(token),
        )
    if reading.purpose is not Purpose.RAW_TEXT:
        check_token_lengths(batch.words, name, line_of)
    return batch, spans


def _without_blobs(data: bytes) -> bytes:
    """Encoded data, such as base64, is made spaces, even where symbols would cut it up."""
    samples = range(0, len(data) - limits.TOKEN_BYTES // 2, limits.TOKEN_BYTES // 2)
    if not any(_BLOB.fullmatch(data, x, x + limits.TOKEN_BYTES // 2) for x in samples):
        return data
    return _BLOB.sub(lambda x: b" " * len(x[0]) if len(x[0]) > limits.TOKEN_BYTES else x[0], data)


def parse(name: str, block: Block, reading: Reading, offset: int = 0, opens: bool = True) -> Batch:
    """The block begins at the character `offset` of its file, and perhaps `opens` a paragraph."""
    if counting := reading.purpose is Purpose.RAW_TEXT:
        block = block._replace(data=_without_blobs(block.data))
    tokens, spans = _tokens(name, block, reading)
    if counting and (overlong := spans.lengths > limits.TOKEN_BYTES).any():
        data = byte_array(block.data)
        data[ranges(spans.starts[overlong], spans.lengths[overlong])] = ord(" ")
        tokens, spans = _tokens(name, block._replace(data=data.tobytes()), reading)
    if tokens.outline and not opens:
        tokens.outline = tokens.outline._replace(paragraphs=tokens.outline.paragraphs[1:])
    words = tokens if reading.layout.tokenized else reading.tokenizer.words(tokens)
    return replace(words, names=[name], spans=TokenSpans(spans, offset))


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

"""A sentence a line, as word/TAG word/TAG. The last slash separates."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import EXTRAS, Columns, as_typed
from simtag.formats.format import LIKELY, UNLIKE, Format, batchwise, most
from simtag.formats.lines.breaks import line_ends, whole_lines
from simtag.formats.reading import Jobs, Reading, Writing, check_token_lengths
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

# A space inside a word is written as a figure space, which does not separate tokens.
_INNER_SPACE = "\u2007"
_SAMPLE = 100  # Tokens that show the format.


def _sample(source: Source) -> list[str]:
    return source.head.split(None, _SAMPLE)[:_SAMPLE]


def _separator(tokens: list[str]) -> str | None:
    """A slash, or the underscore of Stanford's and OpenNLP's taggers, if most tokens have one."""
    counts = {mark: sum(mark in token[1:-1] for token in tokens) for mark in "/_"}
    mark = max(counts, key=counts.__getitem__)
    return mark if counts[mark] > 0.8 * len(tokens) else None


def read(source: Source, reading: Reading) -> Jobs:
    separator = _separator(_sample(source)) or "/"
    for block in source.blocks(whole_lines):
        yield partial(_parse, source.name, block, separator)


def _parse(name: str, block: Block, separator: str) -> Batch:
    sentences, tags, lines = [], [], []
    for number, line in enumerate(block.without_marks().split(b"\n"), block.line):
        words = []
        for token in map(bytes.decode, line.split()):
            word, _, tag = token[:-1].rpartition(separator)
            if not word or token.endswith("/"):
                raise SimtagError(
                    f"{token[:40]!r} is not word{separator}TAG; write word{separator}_ for a word "
                    "left untagged",
                    file=name,
                    place=number,
                )
            words.append(word.replace(_INNER_SPACE, " "))
            tags.append(tag + token[-1])
        sentences.append(words)
        lines += [number] * len(words)
    batch = replace(Batch.of(sentences, tag=tags), names=[name], lines=np.array(lines, np.int64))
    check_token_lengths(batch.words, name, lines.__getitem__)
    return batch


def _renderer(writing: Writing) -> Callable[[Batch, Columns], Array]:
    def write(batch: Batch, columns: Columns) -> Array:
        if columns.keys() & EXTRAS:
            raise SimtagError(
                "word/TAG lines hold only tags; choose another format with ", Option("to")
            )
        batch, columns = as_typed(batch, {"tag": columns["tag"]})
        words, tags = batch.words, columns["tag"]
        if (tags.contains("/") | tags.contains(" ")).any():
            raise SimtagError(
                "a tag contains a slash or a space; choose another format with ", Option("to")
            )
        spaced = words.contains(" ")
        words = words.replaced(spaced, words[spaced].map(lambda w: w.replace(" ", _INNER_SPACE)))
        return Strings.zip(len(batch), words, "/", tags, line_ends(batch, " ", "\n")).data

    return write


def _tags(source: Source) -> list[str]:
    """Of the first tokens; none if they are no words with tags."""
    if "/" not in source.head and "_" not in source.head:
        return []
    separator = _separator(tokens := _sample(source))
    return [token[:-1].rpartition(separator)[2] + token[-1] for token in tokens if separator]


def tags_recur(source: Source) -> bool:
    """Whether the tags look the part, unlike the ends of links, dates or names in a program."""
    tags = _tags(source)
    few = 2 * len(set(tags)) < len(tags) and not most(r"\d+", tags, 0.5)
    return few or (len(tags) > 2 and most(r"[^a-z\d][^a-z]*", tags))


def _recognise(source: Source, reading: Reading) -> int:
    hopeful = reading.purpose.wants_labels
    return LIKELY if (_tags(source) if hopeful else tags_recur(source)) else UNLIKE


FORMAT = Format(
    "slash",
    (".slash",),
    "A sentence a line, as `word/TAG` or `word_TAG`; the last mark separates",
    read,
    _recognise,
    batchwise(_renderer),
    {"tag"},
)

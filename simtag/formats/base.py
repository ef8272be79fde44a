"""What the formats have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from simtag import limits
from simtag.errors import error_at
from simtag.text.batch import NO_MULTIWORDS, Batch
from simtag.text.strings import Strings, offsets_of, ranges
from simtag.text.tokenizer import PARAGRAPHS, Layout, Tokenizer
from thesaurus.compiled import Array

# What a tagger adds to each word: "tag", and perhaps MORPHOLOGY and EXTRAS.
Columns: TypeAlias = dict[str, Strings]
MORPHOLOGY = ("lemma", "feats", "xpos", "upos")
EXTRAS = ("confidence", "alternatives", "unknown")

# A reader yields jobs, so that other threads can do the parsing.
Jobs: TypeAlias = Iterator[Callable[[], Batch]]
Writer: TypeAlias = Callable[[Batch, Columns], Array]


@dataclass(frozen=True)
class Reading:
    """How to read input. `annotated` input has to have tags, so it is never plain text."""

    format: str | None = None
    encoding: str = "utf-8"
    columns: str | None = None
    layout: Layout = PARAGRAPHS
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    annotated: bool = False
    live: bool = False  # Pipes are answered as they come.
    tags_if_any: bool = False  # Even a .txt file is told by its content.


class TextOrigin(NamedTuple):
    """Plain text's tokens, as spans of a block that begins at this character of its file."""

    tokens: Strings
    offset: int


def whole_lines(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def paragraphs(data: bytes) -> int:
    """The length up to the last blank line."""
    unix = data.rfind(b"\n\n")
    windows = data.rfind(b"\n\r\n", max(unix, 0))
    return windows + 3 if windows >= 0 else unix + 2 if unix >= 0 else 0


def or_any_line(end: int, data: bytes) -> int:
    """For a word a line: with no sentence end in sight, cut an overlong sentence anywhere."""
    return end or (whole_lines(data) if data.count(b"\n") > limits.SENTENCE_TOKENS else 0)


def sentence_offsets(word_lines: Array, break_lines: Array) -> Array:
    """Sentences from the rising positions of words and of breaks."""
    cuts = np.concatenate([[0], np.searchsorted(word_lines, break_lines), [len(word_lines)]])
    return np.asarray(cuts[np.diff(cuts, prepend=-1) > 0])


def at_sentence_starts(batch: Batch, text: Strings | str) -> Strings:
    texts = Strings.repeat(text, len(batch.sizes)) if isinstance(text, str) else text
    return texts.spread(batch.offsets[:-1], len(batch))


def line_ends(batch: Batch, ordinary: str, last: str) -> Strings:
    """What follows each word: `last` at the end of a sentence."""
    choice = np.zeros(len(batch), np.intp)
    choice[batch.offsets[1:] - 1] = 1
    texts = [ordinary.encode(), last.encode()]
    offsets = offsets_of([len(text) for text in texts])
    data = np.frombuffer(bytearray(b"".join(texts)), np.uint8)
    return Strings(data, offsets[choice], offsets[choice + 1])


def in_order(columns: Columns) -> Columns:
    """For formats without names: tag, lemma, feats and xpos keep their places; extras follow."""
    other_tag = "upos" if "upos" in columns else "xpos"
    names = ["tag", "lemma", "feats", other_tag]
    while names[-1] not in columns:
        names.pop()
    blank = Strings.repeat("_", len(columns["tag"]))
    names += [name for name in EXTRAS if name in columns]
    return {name: columns.get(name, blank) for name in names}


def as_typed(batch: Batch, columns: Columns) -> tuple[Batch, Columns]:
    """For formats without multiword tokens: where the words of a plain-text token do not spell
    it, write the token, with its words' values joined by `+`."""
    firsts, sizes, forms = batch.multiwords
    if not len(firsts) or not isinstance(batch.original, TextOrigin):
        return batch, columns

    def joined(column: Strings, glue: str) -> Strings:
        pieces = Strings.zip(len(column), column, glue)
        return Strings(
            pieces.data, pieces.starts[firsts], pieces.ends[firsts + sizes - 1] - len(glue)
        )

    differs = joined(batch.words, "").hashes() != forms.hashes()
    firsts, sizes, forms = firsts[differs], sizes[differs], forms[differs]
    keep = np.ones(len(batch), bool)
    keep[ranges(firsts + 1, sizes - 1)] = False
    glued = None if batch.glued is None else batch.glued[keep]
    batch = replace(
        batch,
        words=batch.words.replaced(firsts, forms)[keep],
        offsets=offsets_of(keep)[batch.offsets],
        glued=glued,
        multiwords=NO_MULTIWORDS,
    )
    return batch, {k: v.replaced(firsts, joined(v, "+"))[keep] for k, v in columns.items()}


def check_token_lengths(words: Strings, name: str, line_of: Callable[[int], int]) -> None:
    if len(words) and words.lengths.max() > limits.TOKEN_BYTES:
        raise error_at(
            name,
            line_of(int(words.lengths.argmax())),
            f"a token is longer than the limit of {limits.TOKEN_BYTES:,} bytes; "
            "remove it, or put spaces between its words",
        )

"""What the formats have in common."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from logdice.compiled import Array
from simtag.formats.options import LayoutOptions, Settings, TextOptions
from simtag.system import limits
from simtag.system.errors import SimtagError, error_at
from simtag.system.files import Source, encoding_named
from simtag.system.keywords import check_choices, only
from simtag.system.paths import PathLike
from simtag.text.appending import whole_strings
from simtag.text.batch import NO_MULTIWORDS, Batch
from simtag.text.strings import Strings, offsets_of, ranges
from simtag.text.tokenizer import PARAGRAPHS, Layout, Tokenizer

# What a tagger adds to each word: "tag", and perhaps MORPHOLOGY and EXTRAS.
Columns: TypeAlias = dict[str, Strings]
MORPHOLOGY = ("lemma", "feats", "xpos", "upos")
EXTRAS = ("confidence", "alternatives", "unknown")

# A reader yields jobs, so that other threads can do the parsing.
Jobs: TypeAlias = Iterator[Callable[[], Batch]]
# The batches of an output in order, each with the columns to add to it.
Results: TypeAlias = Iterable[tuple[Batch, Columns]]

# Further columns of annotation. CHOICES holds the competing tags of a word whose "tag" is `_`,
# with OR between them. PLACE says where a word is in the user's own tool, where a line would not.
CHOICES, OR, PLACE = "choices", "\x1f", "place"

# What a format's first bytes say. A file's ending counts for between LIKELY and CERTAIN.
UNLIKE, LIKELY, CERTAIN = 0, 1, 4


def _settings(given: Settings) -> dict[str, str]:
    """A value without a key has the key ""."""
    if isinstance(given, Mapping):
        return {os.fspath(key): value for key, value in given.items()}
    items = (item.rpartition("=") for item in ([given] if isinstance(given, str) else given))
    return {key.strip(): value.strip() for key, _, value in items}


def _place(path: str) -> str:
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(path)))
    return os.path.normcase(os.path.join(os.path.realpath(folder), name))


def _encodings(given: Settings) -> dict[str, str]:
    encodings = _settings(given)
    for place, name in encodings.items():
        encoding_named(name)
        if place not in ("", "-") and not os.path.exists(_place(place)):
            raise SimtagError(
                f"{place}: no such file or folder, so --encoding applies to nothing; "
                "write its path as you do for the input"
            )
    return encodings


@dataclass(frozen=True)
class Reading:
    """How to read input. `annotated` input has to have tags, so it is never plain text."""

    format: str | None = None
    encodings: Mapping[str, str] = field(default_factory=dict)
    columns: str | None = None
    tiers: Mapping[str, str] = field(default_factory=dict)
    markers: Mapping[str, str] = field(default_factory=dict)
    unit: str = "word"
    tag_map: PathLike | None = None
    layout: Layout = PARAGRAPHS
    tokenizer: Tokenizer = field(default_factory=Tokenizer)
    annotated: bool = False
    as_raw: bool = False  # Only the words are wanted, for counting.
    live: bool = False  # Pipes are answered as they come.
    tags_if_any: bool = False  # Even a .txt file is told by its content.
    tagset: frozenset[str] = frozenset()  # Of the model that will tag this input.
    written_back: bool = False  # In its own format, from `Batch.original`.

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Reading":
        """From those of a function's options that are `TextOptions`."""
        given = only(TextOptions, options)
        check_choices(TextOptions, given)
        return cls(
            given["format"],
            _encodings(given["encoding"]),
            given["columns"],
            _settings(given["tier"]),
            _settings(given["marker"]),
            given["unit"],
            given["tag_map"],
            Layout(**only(LayoutOptions, given)),
        )

    @property
    def outlined(self) -> bool:
        """Whether `Batch.sections` is wanted, where it takes time to read."""
        return not (self.annotated or self.as_raw or self.written_back)

    def for_others(self) -> "Reading":
        """For the files of options such as --raw, which --from and --columns do not describe."""
        return replace(self, format=None, columns=None, layout=PARAGRAPHS)

    def open(self, path: str) -> Source:
        """With the encoding named for the file, or else for the nearest folder above it."""
        encoding = self.encodings.get("")
        if self.encodings.keys() - {""}:
            named = {_place(place): name for place, name in self.encodings.items() if place}
            above = (
                x for p in (path, os.path.realpath(path)) for x in Path(_place(p), "_").parents
            )
            encoding = next((named[str(x)] for x in above if str(x) in named), encoding)
        return Source(path, encoding, self.live and not os.path.isfile(path))


@dataclass(frozen=True)
class Writing:
    tag_column: str = "upos"  # Of CoNLL-U.
    guessed: bool = True  # The columns are a model's. In `convert` they are the input's own.
    keep: bool = False  # With --keep, the columns hold the input's own values where it has any.
    several: bool = False  # Several files go into this one output.


Writer: TypeAlias = Callable[[Results, IO[bytes], Writing], None]


@dataclass(frozen=True)
class Format:
    """All that the rest of simtag knows of a format."""

    name: str
    endings: tuple[str, ...]
    contents: str  # For the table in the docs.
    read: Callable[[Source, Reading], Jobs] | None = None
    recognise: Callable[[Source, Reading], int] = lambda source, reading: UNLIKE
    write: Writer | None = None
    # Among "tag", MORPHOLOGY, EXTRAS, "multiwords", "spacing" and "documents".
    holds: Collection[str] = ()
    # The output is a copy of one input of this format, which the reader left in `Batch.original`.
    edits_copy: bool = False
    # Reads it as a word list, with a row for each word and tag. Without this, `read` serves.
    entries: Callable[[Source, Reading], Batch] | None = None


def batchwise(make: Callable[[Writing], Callable[[Batch, Columns], Array]]) -> Writer:
    """A writer from a function that gives each batch's bytes."""

    def write(results: Results, stream: IO[bytes], writing: Writing) -> None:
        render = make(writing)
        for batch, columns in results:
            stream.write(render(batch, columns).data)
            stream.flush()
            del batch, columns  # Not held while the next is made.

    return write


def most(pattern: str, among: list[str], share: float = 0.8) -> bool:
    """Whether more than this share of the strings match."""
    return sum(map(bool, map(re.compile(pattern).fullmatch, among))) > share * len(among)


class TextOrigin(NamedTuple):
    """Plain text's tokens, as spans of a block that begins at this character of its file."""

    tokens: Strings
    offset: int
    files: Array | None = None  # Where each begins, in a block of several whole files.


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
    return whole_strings([ordinary, last])[choice]


def filled(values: Strings) -> Strings:
    """With `_` for each empty value."""
    empty = np.flatnonzero(values.lengths == 0)
    return values.replaced(empty, Strings.repeat("_", len(empty)))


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

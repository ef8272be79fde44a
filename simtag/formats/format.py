"""The record that each format declares, and what a writer is given."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import IO, TypeAlias

from logdice.compiled import Array
from simtag.formats.columns import Columns
from simtag.formats.reading import Jobs, Reading
from simtag.system.files import Source
from simtag.text.batch import Batch

# The batches of an output in order, each with the columns to add to it.
Results: TypeAlias = Iterable[tuple[Batch, Columns]]

# What a format's first bytes say. A file's ending counts for between LIKELY and CERTAIN.
UNLIKE, LIKELY, CERTAIN = 0, 1, 4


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

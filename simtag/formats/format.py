"""The record that each format declares, and what a writer is given."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import IO

from logdice.compiled import Array
from simtag.formats.columns import TRANSLATION, Columns
from simtag.formats.document import Text
from simtag.formats.reading import Jobs, Reading, Writing
from simtag.system.files import Source
from simtag.text.batch import Batch

# The batches of an output in order, each with the columns to add to it.
type Results = Iterable[tuple[Batch, Columns]]

# What a format's first bytes say. A file's ending counts for between LIKELY and CERTAIN.
UNLIKE, LIKELY, CERTAIN = 0, 1, 4


type Writer = Callable[[Results, IO[bytes], Writing], None]


@dataclass(frozen=True)
class Format:
    """All that the rest of simtag knows of a format."""

    name: str
    endings: tuple[str, ...]
    contents: str  # For the table in the docs.
    read: Callable[[Source, Reading], Jobs] | None = None
    recognise: Callable[[Source, Reading], int] = lambda source, reading: UNLIKE
    write: Writer | None = None
    # Among the names of columns, "multiwords", "spacing" and "documents".
    holds: Collection[str] = ()
    edits_copy: bool = False  # It is written only as a copy of one input.
    family: str = ""  # Shared by formats that can copy each other's input, as TSV and CSV can.
    # Reads the model of a text. In these formats, a person's analysis always stands.
    texts: Callable[[Source, Reading], list[Text]] | None = None
    # Reads it as a word list, with a row for each word and tag. Without this, `read` serves.
    entries: Callable[[Source, Reading], Batch] | None = None

    def copies(self, other: Format) -> bool:
        return (self.family or self.name) == (other.family or other.name)

    def can_hold(self, content: str) -> bool:
        return (TRANSLATION if content.startswith(TRANSLATION) else content) in self.holds


def write_copy(results: Results, stream: IO[bytes], writing: Writing) -> None:
    for batch, columns in results:
        stream.write(batch.copy.rewritten(columns) if batch.copy else b"")


def batchwise(make: Callable[[Writing], Callable[[Batch, Columns], Array | bytes]]) -> Writer:
    """A writer from a function that gives each batch's bytes."""

    def write(results: Results, stream: IO[bytes], writing: Writing) -> None:
        render = make(writing)
        for batch, columns in results:
            stream.write(render(batch, columns))
            stream.flush()
            del batch, columns  # Not held while the next is made.

    return write


def most(pattern: str, among: list[str], share: float = 0.8) -> bool:
    """Whether more than this share of the strings match."""
    return sum(map(bool, map(re.compile(pattern).fullmatch, among))) > share * len(among)

"""Opening input files, each in its format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from simtag.formats.columns import TextOrigin
from simtag.formats.files import folders
from simtag.formats.format import Format
from simtag.formats.lines import text
from simtag.formats.reading import Jobs, Reading
from simtag.formats.registry import format_of as format_of
from simtag.formats.tables.tagmap import with_tag_map
from simtag.system.errors import Option, SimtagError
from simtag.system.files import BLOCK_BYTES, Source
from simtag.system.paths import Paths
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of

ITS_OWN = "its own"
_FILE_BYTES = 1000  # What a file costs beyond its text, so that tiny ones do not pile up.


class Opened(NamedTuple):
    format: Format
    jobs: Jobs
    size: int | None  # Of a file that is small.


class Piece(NamedTuple):
    number: int  # Of its file.
    format: Format
    job: Callable[[], Batch]


def read(source: Source, format: Format, reading: Reading) -> Jobs:
    reading = reading if reading.format == format.name else replace(reading, format=format.name)
    if format.read:
        return with_tag_map(format.read(source, reading), reading)
    if format.entries and reading.tags_if_any:
        return with_tag_map(iter([partial(format.entries, source, reading)]), reading)
    raise SimtagError("this is a word list; give it with ", Option("lexicon"), file=source.name)


def open_one(path: str, reading: Reading, target: str | None = None) -> Opened:
    """`target` names the format that it will be written in, if any."""
    source = reading.open(path)
    format = format_of(source, reading)
    if format.write and target in (ITS_OWN, format.name):
        reading = replace(reading, written_back=True)
    if format is text.FORMAT and reading.annotated:
        source.refuse_other_kinds()
        problem = "plain text without tags" if source.head.strip() else "empty"
        raise SimtagError(
            f"this is {problem}; give annotated words here, such as a word, a tab and its tag on "
            "each line",
            file=source.name,
        )
    size = None if source.goes_on else len(source.start)
    return Opened(format, read(source, format, reading), size)


def bundles(opened: Iterable[Opened]) -> Iterator[list[Piece]]:
    """The jobs in order: those of small files together, as each batch has a price."""
    held: list[Piece] = []
    total = 0
    for number, (format, jobs, size) in enumerate(opened):
        if held and (size is None or total > BLOCK_BYTES):
            yield held
            held, total = [], 0
        if size is None:
            yield from ([Piece(number, format, job)] for job in jobs)
        else:
            held += [Piece(number, format, job) for job in jobs]
            total += size + _FILE_BYTES
    if held:
        yield held


def likeness(batch: Batch) -> tuple[object, ...]:
    """Equal for batches that can be treated as one."""
    return type(batch.original), *batch.columns


def can_join(batch: Batch) -> bool:
    return batch.original is None or (
        isinstance(batch.original, TextOrigin) and not batch.original.offset
    )


def joined(batches: Sequence[Batch]) -> Batch:
    """Like batches that `can_join`, as one that still knows where its tokens stood."""
    if len(batches) == 1:
        return batches[0]
    batch = Batch.chain(batches)
    if isinstance(batches[0].original, TextOrigin):
        parts = [x.original.tokens for x in batches]
        firsts = offsets_of([len(part.data) for part in parts])[:-1]
        shifts = np.repeat(firsts, [len(part) for part in parts])
        tokens = Strings(
            np.concatenate([part.data for part in parts]),
            np.concatenate([part.starts for part in parts]) + shifts,
            np.concatenate([part.ends for part in parts]) + shifts,
        )
        batch.original = TextOrigin(tokens, 0, firsts)
    return batch


def _as_one(pieces: Sequence[Piece]) -> Batch:
    batches = [piece.job() for piece in pieces]
    alike = len({likeness(batch) for batch in batches}) == 1 and all(map(can_join, batches))
    return joined(batches) if alike or len(batches) == 1 else Batch.chain(batches)


def jobs(paths: Paths, reading: Reading) -> Jobs:
    for bundle in bundles(open_one(path, reading) for path in folders.gather(paths, reading)):
        for _, pieces in groupby(bundle, lambda piece: piece.format.name):
            yield partial(_as_one, list(pieces))


def read_whole(paths: Paths, reading: Reading) -> Batch:
    files = folders.gather(paths, reading)
    # Chaining each batch alone first lets go of the file's text.
    batches = [Batch.chain([job()]) for job in jobs(files, reading)]
    if not any(map(len, batches)):
        raise SimtagError(
            "holds no words; check the file", file=", ".join(files[:3]) or "the input"
        )
    return Batch.chain(batches)

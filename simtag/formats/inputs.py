"""Opening input files, each in its format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from simtag.formats.files import authorship, folders, sources
from simtag.formats.format import Format
from simtag.formats.lines import text
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.formats.registry import format_of as format_of
from simtag.formats.tables.tagmap import with_tag_map
from simtag.system.errors import Option, SimtagError
from simtag.system.files import BLOCK_BYTES, Source
from simtag.system.paths import Paths
from simtag.text.batch import Batch, TokenSpans
from simtag.text.strings import Strings, offsets_of

_FILE_BYTES = 1000  # What a file costs beyond its text, so that tiny ones do not pile up.


class Opened(NamedTuple):
    format: Format
    jobs: Jobs
    size: int | None  # Of a file that is small.


class FileJob(NamedTuple):
    number: int  # Of its file.
    format: Format
    job: Callable[[], Batch]


def read(source: Source, format: Format, reading: Reading) -> Jobs:
    reading = reading if reading.format == format.name else replace(reading, format=format.name)
    if format.read:
        return with_tag_map(format.read(source, reading), reading)
    if format.entries and reading.purpose is Purpose.CONTENTS:
        return with_tag_map(iter([partial(format.entries, source, reading)]), reading)
    if format.entries:
        raise SimtagError("this is a word list; give it with ", Option("lexicon"), file=source.name)
    raise SimtagError(Option("format", format.name), ": this format is only written")


def opened(source: Source, format: Format, reading: Reading) -> Opened:
    if format is text.FORMAT and reading.purpose is Purpose.ANNOTATION:
        source.refuse_other_kinds()
        problem = "plain text without tags" if source.head.strip() else "empty"
        raise SimtagError(
            f"this is {problem}; give annotated words here, such as a word, a tab and its tag "
            "on each line",
            file=source.name,
        )
    size = None if source.goes_on else len(source.start)
    return Opened(format, read(source, format, reading), size)


def open_one(path: str, reading: Reading) -> Opened:
    source = reading.open(path)
    format = format_of(source, reading)
    if reading.purpose is not Purpose.ANNOTATION or format.edits_copy:  # Those mark their guesses.
        return opened(source, format, reading)
    piped = authorship.piped_fingerprint(source)
    found = opened(source, format, reading)

    def then_warning() -> Jobs:
        yield from found.jobs
        held = authorship.held_by(piped) if piped else authorship.holds(path)
        authorship.warn_of_guesses(source.name, held)

    return found._replace(jobs=then_warning())


def bundles(opened: Iterable[Opened]) -> Iterator[list[FileJob]]:
    """The jobs in order: those of small files together, as each batch has a price."""
    held: list[FileJob] = []
    total = 0
    for number, (format, jobs, size) in enumerate(opened):
        if held and (size is None or total > BLOCK_BYTES):
            yield held
            held, total = [], 0
        if size is None:
            yield from ([FileJob(number, format, job)] for job in jobs)
        else:
            held += [FileJob(number, format, job) for job in jobs]
            total += size + _FILE_BYTES
    if held:
        yield held


def likeness(batch: Batch) -> tuple[object, ...]:
    """Equal for batches that can be treated as one."""
    return batch.spans is None, batch.copy is None, *batch.columns


def can_join(batch: Batch) -> bool:
    """Whether a writer loses nothing if it gets the batch joined with others."""
    return batch.copy is None and not (batch.spans and batch.spans.offset)


def joined(batches: Sequence[Batch]) -> Batch:
    """Batches of one `likeness` that `can_join`, as one that still knows where its tokens stood."""
    if len(batches) == 1:
        return batches[0]
    batch = Batch.chain(batches)
    if parts := [x.spans.tokens for x in batches if x.spans]:
        firsts = offsets_of([len(part.data) for part in parts])[:-1]
        shifts = np.repeat(firsts, [len(part) for part in parts])
        tokens = Strings(
            np.concatenate([part.data for part in parts]),
            np.concatenate([part.starts for part in parts]) + shifts,
            np.concatenate([part.ends for part in parts]) + shifts,
        )
        batch.spans = TokenSpans(tokens, 0, firsts)
    return batch


def _as_one(file_jobs: Sequence[FileJob]) -> Batch:
    batches = [own.job() for own in file_jobs]
    alike = len({likeness(batch) for batch in batches}) == 1 and all(map(can_join, batches))
    return joined(batches) if alike or len(batches) == 1 else Batch.chain(batches)


def jobs(paths: Paths, reading: Reading) -> Jobs:
    for bundle in bundles(open_one(path, reading) for path in folders.gather(paths, reading)):
        for _, file_jobs in groupby(bundle, lambda own: own.format.name):
            yield partial(_as_one, list(file_jobs))


def read_whole(paths: Paths, reading: Reading) -> Batch:
    files = folders.gather(paths, reading)
    batches, unpaired = list[Batch](), files
    if reading.purpose is Purpose.ANNOTATION and len(files) > 1:
        batches, unpaired = sources.with_their_labels(files, reading, read_whole)
    # Chaining each batch alone first lets go of the file's text.
    batches += [Batch.chain([job()]) for job in jobs(unpaired, reading)]
    if not any(map(len, batches)):
        raise SimtagError(
            "holds no words; check the file", file=", ".join(files[:3]) or "the input"
        )
    return Batch.chain(batches)

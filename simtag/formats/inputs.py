"""Opening input files, each in its format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from simtag.formats import registry, text
from simtag.formats.base import CERTAIN, Format, Jobs, Reading
from simtag.system.errors import SimtagError
from simtag.system.files import Source, expand
from simtag.system.paths import PathLike
from simtag.text.batch import Batch

_ENDING = CERTAIN // 2


def format_of(source: Source, reading: Reading) -> Format:
    """The format asked for, or else the one that the name and the first bytes show."""
    if reading.format:
        return registry.named(reading.format)
    named = registry.by_ending(source.path)
    if reading.annotated or reading.tags_if_any:
        named = [format for format in named if format is not text.FORMAT]
    elif any(reading.layout) and not named:
        named = [text.FORMAT]
    return max(
        registry.FORMATS, key=lambda x: x.recognise(source, reading) + _ENDING * (x in named)
    )


def read(source: Source, format: Format, reading: Reading) -> Jobs:
    if format.read is None:
        raise SimtagError(f"{source.name}: this is a word list; give it with --lexicon")
    return format.read(source, replace(reading, format=format.name))


def open_all(
    paths: PathLike | Iterable[PathLike], reading: Reading
) -> Iterator[tuple[Format, Jobs]]:
    """For each file, its format and the jobs that parse it."""
    for path in expand(paths):
        source = reading.open(path)
        format = format_of(source, reading)
        if format is text.FORMAT and reading.annotated:
            source.refuse_other_kinds()
            problem = "plain text without tags" if source.head.strip() else "empty"
            raise SimtagError(
                f"{source.name}: this is {problem}; give annotated words here, "
                "such as a word, a tab and its tag on each line"
            )
        yield format, read(source, format, reading)


def jobs(paths: PathLike | Iterable[PathLike], reading: Reading) -> Jobs:
    for _, file_jobs in open_all(paths, reading):
        yield from file_jobs


def read_whole(paths: PathLike | Iterable[PathLike], reading: Reading) -> Batch:
    files = expand(paths)
    # Chaining each batch alone first lets go of the file's text.
    batches = [Batch.chain([job()]) for job in jobs(files, reading)]
    if not any(map(len, batches)):
        raise SimtagError(f"{', '.join(files) or 'the input'}: holds no words; check the file")
    return Batch.chain(batches)

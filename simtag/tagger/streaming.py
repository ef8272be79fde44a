"""Files to files: one thread reads, several add the columns, and one writes as soon as it can."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from typing import NamedTuple, TypeAlias, TypeVar

from logdice.parallel import threads
from simtag.features.cache import HUGE_BATCH
from simtag.formats import inputs, registry
from simtag.formats.columns import Columns
from simtag.formats.files import destinations, folders
from simtag.formats.files.outputs import replacing
from simtag.formats.format import Format, Results, Writing
from simtag.formats.inputs import Opened, Piece
from simtag.formats.outlines import in_document
from simtag.formats.reading import Reading
from simtag.system import progress
from simtag.system.errors import SimtagError, log
from simtag.system.paths import PathLike, Paths, listed
from simtag.system.replacing import refuse_overwrite
from simtag.system.stamps import COPY, GUESSES, stamp_of
from simtag.text.batch import Batch

Annotate: TypeAlias = Callable[[Batch], Columns]
Item = TypeVar("Item")
Result = TypeVar("Result")


class Part(NamedTuple):
    number: int  # Of its input, or of the first of them.
    batch: Batch
    columns: Columns


def tag_files(
    annotate: Annotate,
    files: Paths,
    output: PathLike | None,
    reading: Reading,
    to: str | None,
    tag_column: str,
    force: bool = False,
    keep: bool = False,
) -> int:
    """Returns the number of words tagged."""
    return Stream(annotate, reading, Writing(tag_column, keep=keep), to, force).run(files, output)


@dataclass
class Stream:
    annotate: Annotate
    reading: Reading
    writing: Writing
    to: str | None
    force: bool
    # Has the last word on a batch's columns, knowing the formats of its input and its output.
    adapt: Callable[[Format, Format, Batch, Columns], Columns] | None = None
    _words: int = 0
    _formats: list[Format] = field(default_factory=list)  # Of the inputs opened so far.

    def run(self, files: Paths, output: PathLike | None) -> int:
        """Returns the number of words."""
        given = listed(files)
        self._paths = folders.gather(given, self.reading, output)
        if not self._paths:
            return 0
        self._names = destinations.relative_names(given, self._paths)
        self._apart, self._output = destinations.names_folder(output), output
        several = len(self._paths) > 1 and not self._apart
        self.writing = replace(self.writing, several=several)
        named = "the input" if given == ["-"] else ", ".join(given[:3])
        if self._apart:
            self._write_each(output or "")
        else:
            refuse_overwrite(output, self._paths)
            self._write_one(output, named)
        if not self._words:
            log.warning("%s: holds no words%s.", named, " to tag" * self.writing.guessed)
        return self._words

    def _write_one(self, output: PathLike | None, named: str) -> None:
        opened = map(self._open, range(len(self._paths)))
        first = next(opened)
        # A workbook cannot be shown, so it goes to standard output only if asked for.
        to = self.to or ("tsv" if first.format.name == "xlsx" and output in (None, "-") else None)
        format = destinations.output_format(self._paths, first.format, output, to)
        with (
            replacing(output, format.name, self.force, self._mark(self._paths)) as stream,
            self._parts(chain([first], opened)) as parts,
        ):
            assert format.write
            format.write(self._results(format, parts), stream, self.writing)
            if not self._words and output not in (None, "-"):
                raise SimtagError("holds no words, so nothing was written; check it", file=named)

    def _write_each(self, output: PathLike) -> None:
        folder = destinations.Folder(output, self._paths)
        with self._parts(map(self._open, range(len(self._paths)))) as parts:
            for number, own_parts in groupby(parts, lambda part: part.number):
                own, source = self._formats[number], [self._paths[number]]
                format = destinations.output_format(source, own, None, self.to)
                path = folder.place(self._names[number], own, format)
                mark = self._mark(source)
                with replacing(path, format.name, self.force, mark, folder.kept) as stream:
                    assert format.write
                    format.write(self._results(format, own_parts), stream, self.writing)
        folder.report()

    def _results(self, format: Format, parts: Iterable[Part]) -> Results:
        def result(part: Part) -> tuple[Batch, Columns]:
            number, batch, columns = part
            if self.adapt:
                columns = self.adapt(self._formats[number], format, batch, columns)
            return batch, columns

        return map(result, parts)

    def _mark(self, sources: list[str]) -> str:
        """Guesses stay guesses when they are converted."""
        guessed = self.writing.guessed or all(stamp_of(path) == GUESSES for path in sources)
        return GUESSES if guessed else COPY

    def _open(self, number: int) -> Opened:
        named = [] if self._apart else registry.by_ending(self._output or "")
        target = self.to or next((format.name for format in named if format.write), None)
        if not (target or self._apart) and self._formats:
            target = self._formats[0].name
        opened = inputs.open_one(self._paths[number], self.reading, target or inputs.ITS_OWN)
        self._formats.append(opened.format)
        if opened.size is not None and self._apart:  # An empty file has its output too.
            opened = opened._replace(jobs=iter(list(opened.jobs) or [lambda: Batch.of([])]))
        return opened._replace(
            jobs=in_document(opened.jobs, self._names[number], self.writing.several)
        )

    @contextmanager
    def _parts(self, opened: Iterable[Opened]) -> Iterator[Iterator[Part]]:
        def counted(part: Part) -> Part:
            self._words += len(part.batch)
            advance(len(part.batch))
            return part

        alone = threading.Lock()
        results = _in_order(lambda bundle: self._work(bundle, alone), inputs.bundles(opened))
        task = "Tagging" if self.writing.guessed else "Converting"
        with progress.bar(task, "words") as advance, closing(results):
            yield map(counted, chain.from_iterable(results))

    def _work(self, bundle: list[Piece], alone: threading.Lock) -> list[Part]:
        """Small files are annotated together, and stay together where the output allows."""
        parts = []
        parsed = [(piece.number, piece.job()) for piece in bundle]
        for _, group in groupby(
            parsed, lambda x: (self._formats[x[0]].name, inputs.likeness(x[1]))
        ):
            numbers, batches = zip(*group, strict=True)
            together = len(batches) == 1 or (not self._apart and all(map(inputs.can_join, batches)))
            whole = inputs.joined(batches) if together else Batch.chain(batches)
            with alone if len(whole) > HUGE_BATCH else nullcontext():  # To bound memory.
                columns = self.annotate(whole)
            start = 0
            for number, batch in zip(numbers, [whole] if together else batches, strict=False):
                own = {name: cells[start : start + len(batch)] for name, cells in columns.items()}
                parts.append(Part(number, batch, own))
                start += len(batch)
        return parts


def _in_order(
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result, None, None]:
    """Like `map`, with each result as soon as it is ready, even while the next item is awaited."""
    if threads() == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads())
    results: queue.Queue[Future[Result] | BaseException | None] = queue.Queue()
    room = threading.Semaphore(threads() + 1)

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                results.put(pool.submit(work, item))
            results.put(None)
        except BaseException as error:
            results.put(error)

    threading.Thread(target=feed, daemon=True).start()
    try:
        while (result := results.get()) is not None:
            if isinstance(result, BaseException):
                raise result
            yield result.result()
            del result
            room.release()
    finally:
        pool.shutdown(cancel_futures=True)
        room.release()  # The reader then finds the pool closed, and ends.

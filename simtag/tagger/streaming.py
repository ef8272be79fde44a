"""Tagging files: one thread reads, several tag, and one writes as soon as it can."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from typing import TypeAlias

from logdice.parallel import threads
from simtag.features.cache import HUGE_BATCH
from simtag.formats import inputs, registry
from simtag.formats.base import Columns, Jobs, Reading, Results, Writing
from simtag.formats.outputs import check_output, output_format, replacing
from simtag.system import progress
from simtag.system.errors import SimtagError, log
from simtag.system.files import expand
from simtag.system.paths import PathLike
from simtag.text.batch import Batch

Annotate: TypeAlias = Callable[[Batch], Columns]
_Result: TypeAlias = tuple[Batch, Columns]


def tag_files(
    annotate: Annotate,
    files: PathLike | Iterable[PathLike],
    output: PathLike | None,
    reading: Reading,
    to: str | None,
    tag_column: str,
    force: bool = False,
    keep: bool = False,
) -> int:
    """Returns the number of words tagged."""
    paths = expand(files)
    opened = inputs.open_all(paths, reading)
    format, first_jobs = next(opened, (registry.named("text"), iter(())))
    format = output_format(paths, format, output, to)
    writing = Writing(tag_column, keep=keep, several=len(paths) > 1)
    check_output(output, format.name, paths, force)

    def jobs() -> Jobs:
        yield from first_jobs
        for _, later_jobs in opened:
            yield from later_jobs

    named = "the input" if paths == ["-"] else ", ".join(paths)
    with replacing(output, format.name, force) as stream:
        words = _run(annotate, jobs(), lambda x: format.write(x, stream, writing))  # type: ignore[misc]
        if not words and output not in (None, "-"):
            raise SimtagError(f"{named}: holds no words, so nothing was written; check the file")
    if not words:
        log.warning("%s: holds no words to tag.", named)
    return words


def _results(annotate: Annotate, jobs: Jobs) -> Generator[_Result, None, None]:
    """Each batch with its columns, in order and as soon as it is ready."""
    if threads() == 1:
        yield from ((batch := job(), annotate(batch)) for job in jobs)
        return
    pool, alone = ThreadPoolExecutor(threads()), threading.Lock()
    results: queue.Queue[Future[_Result] | BaseException | None] = queue.Queue()
    room = threading.Semaphore(threads() + 1)

    def work(job: Callable[[], Batch]) -> _Result:
        batch = job()
        with alone if len(batch) > HUGE_BATCH else nullcontext():  # To bound memory.
            return batch, annotate(batch)

    def feed() -> None:
        try:
            for job in jobs:
                room.acquire()
                results.put(pool.submit(work, job))
            results.put(None)
        except BaseException as error:
            results.put(error)

    # Reading has a thread of its own so that waiting for input never holds back output.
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


def _run(annotate: Annotate, jobs: Jobs, write: Callable[[Results], None]) -> int:
    words = 0

    def counted(result: _Result) -> _Result:
        nonlocal words
        words += len(result[0])
        advance(len(result[0]))
        return result

    with progress.bar("Tagging", "words") as advance, closing(_results(annotate, jobs)) as results:
        write(map(counted, results))
    return words

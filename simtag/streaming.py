"""Tagging files: one thread reads, several tag, and one writes as soon as it can."""

import queue
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from typing import IO, TypeAlias

from simtag import formats, progress
from simtag.errors import SimtagError, log
from simtag.files import PathLike, expand, extension, refuse_overwrite, write_atomically
from simtag.formats.base import Columns, Jobs, Reading, Writer
from simtag.text.batch import Batch
from simtag.words.cache import HUGE_BATCH
from thesaurus.parallel import threads

Annotate: TypeAlias = Callable[[Batch], Columns]
_Result: TypeAlias = tuple[Batch, Columns]
_USUAL_OUTPUT = {"text": "tsv", "flextext": "tsv"}


def tag_files(
    annotate: Annotate,
    files: PathLike | Iterable[PathLike],
    output: PathLike | None,
    reading: Reading,
    to: str | None,
    tag_column: str,
) -> int:
    """Returns the number of words tagged."""
    paths = expand(files)
    refuse_overwrite(output, paths)
    to = to or formats.EXTENSIONS.get(extension(output or ""))
    opened = formats.open_all(paths, reading)
    name, first_jobs = next(opened, ("text", iter(())))
    write = formats.writer(to or _USUAL_OUTPUT.get(name, name), tag_column)

    def jobs() -> Jobs:
        yield from first_jobs
        for _, later_jobs in opened:
            yield from later_jobs

    named = "the input" if paths == ["-"] else ", ".join(paths)
    with write_atomically(output) as stream:
        words = _run(annotate, jobs(), write, stream)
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


def _run(annotate: Annotate, jobs: Jobs, write: Writer, stream: IO[bytes]) -> int:
    words = 0
    with progress.bar("Tagging", "words") as advance, closing(_results(annotate, jobs)) as results:
        for batch, columns in results:
            stream.write(write(batch, columns).data)
            stream.flush()
            words += len(batch)
            advance(len(batch))
            del batch, columns  # Not held while the next is made.
    return words

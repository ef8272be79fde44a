"""Threads for compiled loops."""

import os
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

lazy from threadpoolctl import OpenBLASController, ThreadpoolController

_limit: int | None = None
_blas_lock, _blas_users = threading.Lock(), 0
_blas_limit: Any = None
blas_is_single = False  # Set by a program that has seen to it before importing numpy.


def set_threads(count: int | None) -> None:
    """Use at most `count` threads in this process; None means one for each core."""
    global _limit
    _limit = count


def threads() -> int:
    if _limit:
        return _limit
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our products are small and our own threads make several at once, so more would only spin.

    The setting is the whole process's: the first thread in sets it, and the last out restores it.
    threadpoolctl ignores all threads but the one that last set it, until that one lets go.
    """
    global _blas_users, _blas_limit
    if blas_is_single:
        yield
        return
    with _blas_lock:
        if not _blas_users:
            _blas_limit = _blas_controller().limit(limits=1, user_api="blas")
            OpenBLASController.clear_controlling_thread()
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.restore_original_limits()
                OpenBLASController.clear_controlling_thread()


@cache
def _blas_controller() -> Any:
    return ThreadpoolController()


def ordered_map[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result]:
    """Like `map` on all cores, reading only a few items ahead.

    A thread of its own takes the items, so a result is passed on even while the next is awaited.
    """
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
        room.release()  # The feeder then finds the pool closed, and ends.


def map_slices[Result](work: Callable[[slice], Result], count: int, step: int) -> list[Result]:
    """Apply `work` to consecutive slices of range(count). There is always at least one."""
    if count <= step:
        return [work(slice(0, count))]
    slices = (slice(start, min(start + step, count)) for start in range(0, count, step))
    return list(ordered_map(work, slices))

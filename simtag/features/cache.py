"""Describing each word type once, in bounded memory."""

import threading
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.features.speller import Speller
from simtag.text.hashing import Index
from simtag.text.strings import Strings

MAX_BYTES = 256 << 20
_TYPES_AT_ONCE = 2048  # Their rows stay in the processor's cache.
_FEW_TYPES = 32  # Too few for the linear algebra library to start its threads.
HUGE_BATCH = 600_000  # So many words may bring a full cache of their own.

Rows = tuple[Array, ...]


class _CachedRows:
    """A row never changes, so a table stays valid while other threads add to it."""

    def __init__(self, empty_word: Rows, words: int) -> None:
        self.limit = MAX_BYTES // (64 + sum(rows[0].nbytes for rows in empty_word))
        self.size = self.limit + words + 1  # Room that is never written takes no memory.
        self.rows = tuple(np.empty((self.size, *rows.shape[1:]), rows.dtype) for rows in empty_word)
        for rows, first in zip(self.rows, empty_word, strict=True):
            rows[0] = first[0]
        self.index = Index(np.ones(1, np.int64))
        self.unfinished: list[threading.Lock] = []  # Each is held while some rows are written.
        self.broken = False

    def has_room(self, words: int) -> bool:
        return not self.broken and self.index.size <= min(self.limit, self.size - words)


class WordCache:
    """Threads share it, and describe their new words at the same time."""

    def __init__(self, speller: Speller, describe: Callable[[Array], Rows]) -> None:
        self._speller, self._describe, self._lock = speller, describe, threading.Lock()
        self._table: _CachedRows | None = None

    def lookup(self, words: Strings, offsets: Array) -> tuple[Rows, Array]:
        """The table of all types so far, and each word's row. Row 0 is the empty word."""
        hashes, styles = self._speller.types(words, offsets)
        with self._lock:
            table, self._table = self._table, None  # If this is interrupted, we start afresh.
            if table is None or not table.has_room(len(words)):
                empty_word = self._describe(self._speller.slots(Strings.of([""])))
                table = _CachedRows(empty_word, max(len(words), HUGE_BATCH))
            ids, firsts = table.index.add(hashes)
            awaited, known = table.unfinished, table.index.size - len(firsts)
            if len(firsts):
                table.unfinished = [*awaited, own := threading.Lock()]
                own.acquire()
            self._table = table
        if len(firsts):
            self._fill(table, known, words[firsts], styles[firsts], own)
        for other in awaited:
            with other:
                pass
        return self.lookup(words, offsets) if table.broken else (table.rows, ids)

    def _fill(
        self, table: _CachedRows, first: int, words: Strings, styles: Array, own: threading.Lock
    ) -> None:
        written = False
        try:
            with one_blas_thread() if len(words) > _FEW_TYPES else nullcontext():
                for start in range(0, len(words), _TYPES_AT_ONCE):
                    part = slice(start, start + _TYPES_AT_ONCE)
                    new = self._describe(self._speller.slots(words[part], styles[part]))
                    for rows, added in zip(table.rows, new, strict=True):
                        rows[first + start : first + start + len(added)] = added
            written = True
        finally:
            with self._lock:
                table.unfinished = [other for other in table.unfinished if other is not own]
                table.broken |= not written
            own.release()

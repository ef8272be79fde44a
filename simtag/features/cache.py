"""Describing each word type once, in bounded memory."""

import threading
from collections.abc import Callable

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.text.hashing import Index
from simtag.text.strings import Strings

MAX_BYTES = 160 << 20
_TYPES_AT_ONCE = 1024
HUGE_BATCH = 600_000  # So many words may bring a full cache of their own.

Rows = tuple[Array, ...]


class TypeCache:
    """Threads share it. A row never changes, so a table stays valid while others add to it."""

    def __init__(
        self, spell: Callable[[Strings], Array], describe: Callable[[Array], Rows]
    ) -> None:
        self._spell = spell
        self._describe, self._index, self._lock = describe, Index(), threading.Lock()
        self._rows: Rows = ()
        self._full = True

    def lookup(self, words: Strings) -> tuple[Rows, Array]:
        """The table of all types so far, and each word's row. Row 0 is the empty word."""
        hashes = words.hashes()
        with self._lock:
            if self._full or len(words) > HUGE_BATCH:
                self._index, self._rows, empty = Index(), (), Strings.of([""])
                self._add(empty, empty.hashes())
            ids = self._add(words, hashes)
            return self._rows, ids

    def _add(self, words: Strings, hashes: Array) -> Array:
        self._full = True  # If this is interrupted, the next call starts afresh.
        ids, firsts = self._index.add(hashes)
        known = self._index.size - len(firsts)
        for start in range(0, len(firsts), _TYPES_AT_ONCE):
            with one_blas_thread():
                new = self._describe(self._spell(words[firsts[start : start + _TYPES_AT_ONCE]]))
            if not self._rows or len(self._rows[0]) < self._index.size:
                self._grow(new, known + start)
            for rows, added in zip(self._rows, new, strict=True):
                rows[known + start : known + start + len(added)] = added
        self._full = self._index.size > self._limit
        return ids

    def _grow(self, like: Rows, used: int) -> None:
        # Room that is never written takes no memory.
        self._limit = MAX_BYTES // (64 + sum(rows[0].nbytes for rows in like))
        size = max(2 * self._limit, self._index.size * 5 // 4)
        grown = tuple(np.empty((size, *rows.shape[1:]), rows.dtype) for rows in like)
        for new, old in zip(grown, self._rows, strict=False):
            new[:used] = old[:used]
        self._rows = grown

"""Remembering lemmas from batch to batch, in bounded memory."""

import threading

import numpy as np

from logdice.compiled import Array
from simtag.text.hashing import Index
from simtag.text.strings import Strings

MOST_LEMMAS, _BYTES_EACH = 1_000_000, 16


class Memo:
    """Threads share it. When it is full it takes no more: the commonest words have come by then."""

    def __init__(self) -> None:
        self._lock, self._index, self._used = threading.Lock(), Index(), 0
        # Room that is never written takes no memory.
        self._data = np.empty(MOST_LEMMAS * _BYTES_EACH, np.uint8)
        self._rows = np.empty((MOST_LEMMAS, 3), np.int32)

    def recall(self, hashes: Array) -> tuple[Array, Strings, Array]:
        """Which are known, with their lemmas and the numbers of their sources."""
        with self._lock:
            numbers = self._index.find(hashes)
        starts, ends, sources = self._rows[numbers[numbers >= 0]].T.astype(np.int64, order="C")
        return numbers >= 0, Strings(self._data, starts, ends), sources

    def keep(self, hashes: Array, lemmas: Strings, sources: Array) -> None:
        lemmas = Strings.chain([lemmas])
        with self._lock:
            first, used = self._index.size, self._used + len(lemmas.data)
            if first + len(hashes) <= MOST_LEMMAS and used <= len(self._data):
                rows = np.column_stack(
                    [lemmas.starts + self._used, lemmas.ends + self._used, sources]
                )
                self._data[self._used : used], self._used = lemmas.data, used
                new = self._index.add(hashes)[1]
                self._rows[first : first + len(new)] = rows[new]

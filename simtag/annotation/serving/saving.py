"""Changing lines of a file, so that a change is safe at once however large the file is."""

import codecs
import json
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np

from simtag.formats.lines import journal
from simtag.formats.reading import Reading
from simtag.system.errors import SimtagError
from simtag.system.files import Block
from simtag.system.paths import split_name
from simtag.system.replacing import cannot_write, put_in_place, write_atomically

QUICK_BYTES = 2_000_000  # Up to this size, nobody notices that the file is rewritten.
REST_SECONDS = 1.0  # Between rewritings of a larger file, to spare the disk.
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def append_record(journal: Path, record: Any) -> None:
    with open(journal, "ab") as stream:
        stream.write(b"\n" + json.dumps(record).encode())  # The break ends any torn line.
        stream.flush()
        os.fsync(stream.fileno())


class LineFile:
    """Lines count from 1. Every byte outside the changed lines stays, a byte-order mark too."""

    def __init__(self, path: str) -> None:
        self.path, self._journal = path, journal.journal(path)
        # Drafts are made in the side folder, so that a kill leaves none among the user's files.
        self._drafts = self._journal.with_name("draft" + split_name(path)[2])
        self.problem: str | None = None  # Why the file itself lags behind its journal.
        self._stamp = self._current_stamp()
        left, source = journal.edits(path), Reading().open(path)
        self._mark = next((mark for mark in _MARKS if source.start.startswith(mark)), b"")
        whole = Block(b"".join(block.data for block in source.blocks(len)), 1)
        self.original = journal.applied(whole, left).data
        breaks = np.flatnonzero(np.frombuffer(self.original, np.uint8) == ord("\n"))
        self._breaks = np.concatenate([[-1], breaks, [len(self.original)]])
        self._changed: dict[int, str] = {}
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._behind, self._closed = threading.Event(), threading.Event()
        if left:
            self._behind.set()
            self._catch_up()
        threading.Thread(target=self._follow, daemon=True).start()

    def _current_stamp(self) -> tuple[int, ...]:
        if not os.path.exists(self.path):
            return ()
        status = os.stat(self.path)
        return status.st_mtime_ns, status.st_size

    def _refuse_if_edited(self) -> None:
        if self._current_stamp() != self._stamp:
            raise SimtagError(
                "was changed by another program; restart simtag annotate", file=self.path
            )

    def first_version(self, line: int) -> str:
        return self.original[self._breaks[line - 1] + 1 : self._breaks[line]].decode()

    def change(self, lines: dict[int, str]) -> None:
        """Returns only when the change is on disk."""
        with self._lock:
            # While it is being replaced, the file's stamp says nothing.
            if not self._writing.locked():
                self._refuse_if_edited()
            edits = [
                journal.LineEdit(line, self._changed.get(line) or self.first_version(line), new)
                for line, new in lines.items()
            ]
            try:
                append_record(self._journal, edits)
            except OSError as error:
                raise cannot_write(self.path, error) from error
            self._changed = self._changed | lines
            self._behind.set()
        if len(self.original) <= QUICK_BYTES:
            self._catch_up()

    def pieces(self) -> list[bytes | memoryview]:
        """The file as it now is, in UTF-8."""
        whole, start = memoryview(self.original), 0
        pieces: list[bytes | memoryview] = []
        for line, text in sorted(self._changed.items()):
            pieces += [whole[start : self._breaks[line - 1] + 1], text.encode()]
            start = self._breaks[line]
        return [*pieces, whole[start:]]

    def _rewrite(self) -> None:
        pieces, encoding = self.pieces(), _MARKS.get(self._mark, "utf-8")
        if encoding != "utf-8":
            pieces = [b"".join(pieces).decode().encode(encoding)]
        self._refuse_if_edited()
        with write_atomically(self._drafts, self._put_in_place) as stream:
            stream.writelines([self._mark, *pieces])

    def _put_in_place(self, draft: str, _: str) -> None:
        try:
            put_in_place(draft, os.path.realpath(self.path))
        except OSError as error:
            raise cannot_write(self.path, error) from error
        self._stamp = self._current_stamp()

    def _catch_up(self) -> None:
        """Where the file cannot be replaced, as on Windows while it is open, the journal stays."""
        with self._writing:
            with self._lock:
                if not self._behind.is_set():
                    return
                written = self._changed
            try:
                self._rewrite()
                with self._lock:
                    if self._changed is written:
                        self._journal.unlink(missing_ok=True)
                        self._behind.clear()
                self.problem = None
            except (SimtagError, OSError) as error:
                self.problem = f"Your newest labels wait in {self._journal}. {error}"

    def _follow(self) -> None:
        while not self._closed.wait(REST_SECONDS):
            if self._behind.is_set():
                self._catch_up()

    def close(self) -> None:
        self._closed.set()
        self._catch_up()

"""Changing lines of a file, so that a change is safe at once however large the file is."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from simtag.formats.files.sources import current_labels
from simtag.formats.lines import journal
from simtag.formats.reading import Reading
from simtag.system.errors import SimtagError
from simtag.system.files import byte_order_mark
from simtag.system.paths import split_name
from simtag.system.replacing import cannot_write, put_in_place, write_atomically

QUICK_BYTES = 2_000_000  # Up to this size, nobody notices that the file is rewritten.
REST_SECONDS = 1.0  # Between rewritings of a larger file, to spare the disk.

type Stamp = tuple[int, int] | None


def stamp_of(path: str) -> Stamp:
    """Changes whenever the file does. None if it is not there."""
    with suppress(OSError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size
    return None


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
        self._own_stamps = {stamp_of(path)}  # Two, while the file is being replaced.
        self._mark, self._encoding = byte_order_mark(Reading().open(path).start)
        self.original = current_labels(path, Reading())
        breaks = np.flatnonzero(np.frombuffer(self.original, np.uint8) == ord("\n"))
        self._breaks = np.concatenate([[-1], breaks, [len(self.original)]])
        self._changed: dict[int, str] = {}
        self._written: dict[int, str] = {}  # Those changes that the file itself has.
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._behind, self._closed = threading.Event(), threading.Event()
        if self._journal.exists():
            self._behind.set()
            self.catch_up()
        threading.Thread(target=self._follow, daemon=True).start()

    def is_edited(self) -> bool:
        """By another program."""
        before, stamp = self._own_stamps, stamp_of(self.path)
        return stamp not in before | self._own_stamps

    def _refuse_if_edited(self) -> None:
        if self.is_edited():
            raise SimtagError("was changed or moved by another program", file=self.path)

    def unwritten_lines(self) -> list[int]:
        """Those whose changes are in the journal alone."""
        return [line for line, text in self._changed.items() if self._written.get(line) != text]

    def first_version(self, line: int) -> str:
        return self.original[self._breaks[line - 1] + 1 : self._breaks[line]].decode()

    def change(self, lines: dict[int, str]) -> None:
        """Returns only when the change is on disk."""
        with self._lock:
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
            self.catch_up()

    def _stretches(self, changed: dict[int, str]) -> list[bytes | memoryview]:
        whole, start = memoryview(self.original), 0
        stretches: list[bytes | memoryview] = []
        for line, text in sorted(changed.items()):
            stretches += [whole[start : self._breaks[line - 1] + 1], text.encode()]
            start = self._breaks[line]
        return [*stretches, whole[start:]]

    def content(self) -> bytes:
        """The file as it now is, in UTF-8."""
        return b"".join(self._stretches(self._changed))

    def _rewrite(self, changed: dict[int, str]) -> None:
        stretches = self._stretches(changed)
        if self._encoding and self._encoding != "utf-8":
            stretches = [b"".join(stretches).decode().encode(self._encoding)]
        with write_atomically(self._drafts, self._put_in_place) as stream:
            stream.writelines([self._mark, *stretches])
        self._written = changed

    def _put_in_place(self, draft: str, _: str) -> None:
        self._refuse_if_edited()
        self._own_stamps = self._own_stamps | {stamp_of(draft)}
        try:
            put_in_place(draft, os.path.realpath(self.path))
        except OSError as error:
            raise cannot_write(self.path, error) from error
        self._own_stamps = {stamp_of(self.path)}

    def catch_up(self) -> None:
        """Where the file cannot be replaced, as on Windows while it is open, the journal stays."""
        with self._writing:
            with self._lock:
                if not self._behind.is_set():
                    return
                written = self._changed
            try:
                self._rewrite(written)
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
                self.catch_up()

    def close(self) -> None:
        self._closed.set()
        self.catch_up()

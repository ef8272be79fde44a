"""The hidden folder beside the labels. Only one run at a time has it."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from filelock import FileLock, Timeout

from simtag.formats.lines import journal
from simtag.system.errors import SimtagError


class SideFolder:
    def __init__(self, labels: str) -> None:
        self._labels, self.path = labels, journal.side_folder(labels)
        self._facts: dict[str, dict[str, Any]] = {}
        # Each writes a file of its own again, after the folder was deleted.
        self.keepers: dict[str, Callable[[], None]] = {}
        self._lock = self._locked()
        if not os.path.exists(labels):  # What was kept is of a file that is gone.
            for stale in self.path.glob("*.jsonl"):
                stale.unlink()

    def _locked(self) -> FileLock:
        self.path.mkdir(exist_ok=True)
        with suppress(OSError):  # Nobody may look into it who may not read the file.
            unread = ~os.stat(self._labels).st_mode & 0o044
            self.path.chmod(self.path.stat().st_mode & ~(unread | unread >> 1 | unread >> 2))
        lock = FileLock(self.path / "lock", timeout=0, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise SimtagError(
                "is open in another simtag annotate; use that one", file=self._labels
            ) from None
        return lock

    def recall(self, topic: str) -> dict[str, Any]:
        return self._facts.get(topic) or next(journal.records(self.path / f"{topic}.jsonl"), {})

    def remember(self, topic: str, facts: dict[str, Any]) -> None:
        """For the next run. No label is lost if it does not arrive."""
        self._facts[topic] = facts
        with suppress(OSError):
            (self.path / f"{topic}.jsonl").write_text(json.dumps(facts), "ascii")

    def restore(self) -> None:
        """Make it again if it was deleted, unless the labels have gone too."""
        if (self.path / "lock").exists() or not os.path.exists(self._labels):
            return
        self._lock.release()
        self._lock = self._locked()
        for topic, facts in self._facts.items():
            self.remember(topic, facts)
        for keep in self.keepers.values():
            keep()

    def close(self) -> None:
        self._lock.release()

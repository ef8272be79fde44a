"""What was done on the page, step by step. It is kept beside the file, and outlives a restart."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from simtag.annotation.serving.document import Document
from simtag.annotation.serving.saving import append_record
from simtag.formats.lines import journal

# ASK takes back a SKIP. KEEP settles a doubt of the review, with the old tag or a new one.
LABEL, SKIP, ASK, KEEP, UNDO, REDO = "label", "skip", "ask", "keep", "undo", "redo"


class Change(NamedTuple):
    position: int
    form: str
    old: str
    new: str


class Step(NamedTuple):
    id: str  # Made by the page, which sends a step again if the answer was lost.
    tab: str
    kind: str
    changes: list[Change]
    of: str | None = None  # The step that is undone or redone.


class History:
    def __init__(self, document: Document) -> None:
        self._path = document.folder / "history.jsonl"
        self.steps: dict[str, Step] = {}
        self._done: dict[str, Step] = {}  # Oldest first.
        self._undone: dict[str, list[Step]] = defaultdict(list)  # For each tab.
        self.skipped: dict[int, None] = {}  # Oldest first.
        self.kept: dict[int, str] = {}
        words = document.text.words
        for record in journal.records(self._path):
            step = Step(*record)
            # After the text was edited, a position may be another word's.
            changes = [Change(*change) for change in step.changes]
            changes = [x for x in changes if x.position < len(words) and words.at(x[0]) == x.form]
            if step.of in self.steps or (step.of is None and changes):
                self._apply(step._replace(changes=changes))
        self._mark_all()

    def _apply(self, step: Step) -> None:
        self.steps[step.id] = step
        if step.of is None:
            self._done[step.id] = step
            self._undone[step.tab].clear()
        elif step.kind == UNDO:
            self._done.pop(step.of, None)
            self._undone[step.tab].append(self.steps[step.of])
        else:
            self._done[step.of] = self.steps[step.of]
            self._undone[step.tab] = [x for x in self._undone[step.tab] if x.id != step.of]

    def _mark(self, step: Step) -> None:
        for position, _, _, new in step.changes:
            self.skipped.pop(position, None)
            if step.kind == SKIP:
                self.skipped[position] = None
            elif step.kind == KEEP:
                self.kept[position] = new

    def _mark_all(self) -> None:
        self.skipped, self.kept = {}, {}
        for step in self._done.values():
            self._mark(step)

    def add(self, step: Step) -> None:
        with suppress(OSError):  # The label itself is safe, and must not be reported as lost.
            append_record(self._path, step)
        self._apply(step)
        if step.of is None:
            self._mark(step)
        else:
            self._mark_all()

    def to_undo(self, is_mine: Callable[[str], bool]) -> Step | None:
        return next((step for step in reversed(self._done.values()) if is_mine(step.tab)), None)

    def to_redo(self, tab: str) -> Step | None:
        return next(reversed(self._undone[tab]), None)

    def newest_labels(self) -> list[int]:
        """The positions of the words labelled on the page."""
        changes = (change for step in reversed(self._done.values()) for change in step.changes)
        return list(dict.fromkeys(x.position for x in changes if x.new != x.old))

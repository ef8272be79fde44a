"""What was done on the page, step by step. It is kept beside the file, and outlives a restart."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from simtag.annotation.serving.saving import append_record
from simtag.annotation.serving.side_folder import SideFolder
from simtag.formats.files.matching import NEW, match
from simtag.formats.lines import journal
from simtag.system.errors import SimtagError
from simtag.system.replacing import write_atomically
from simtag.text.batch import Batch

# ASK takes back a SKIP. KEEP settles a doubt of the review, with the old tag or a new one.
LABEL, SKIP, ASK, KEEP, UNDO, REDO = "label", "skip", "ask", "keep", "undo", "redo"
DISPUTE = "dispute"  # No tab's step: the source has a new tag for a word that was labelled here.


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
    def __init__(self, folder: SideFolder, text: Batch, earlier: Batch | None) -> None:
        """`earlier` is the text that the steps were taken in, if that is known to be another."""
        self._path = folder.path / "history.jsonl"
        self.steps: dict[str, Step] = {}
        self._done: dict[str, Step] = {}  # Oldest first.
        self._undone: dict[str, list[Step]] = defaultdict(list)  # For each tab.
        self.skipped: dict[int, None] = {}  # Oldest first.
        self.kept: dict[int, str] = {}
        self.disputed: dict[int, str] = {}  # With the source's tags.
        moves = None if earlier is None else match(earlier, text).moves(earlier)
        words = (text if earlier is None else earlier).words
        for record in journal.records(self._path):
            step = Step(*record)
            # After the text was edited, a position may be another word's.
            changes = [Change(*change) for change in step.changes]
            changes = [x for x in changes if x.position < len(words) and words.at(x[0]) == x.form]
            if moves is not None:
                places = ((int(moves[x.position]), x) for x in changes)
                changes = [Change(i, text.words.at(i), x.old, x.new) for i, x in places if i != NEW]
            if step.of in self.steps or (step.of is None and changes):
                self._apply(step._replace(changes=changes))
        self._mark_all()
        folder.keepers["history"] = self._save_all
        if moves is not None:
            self._save_all()

    def _save_all(self) -> None:
        with suppress(SimtagError), write_atomically(self._path) as stream:
            stream.write("\n".join(map(json.dumps, self.steps.values())).encode())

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
            self.disputed.pop(position, None)
            if step.kind == SKIP:
                self.skipped[position] = None
            elif step.kind == KEEP:
                self.kept[position] = new
            elif step.kind == DISPUTE:
                self.disputed[position] = new

    def _mark_all(self) -> None:
        self.skipped, self.kept, self.disputed = {}, {}, {}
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

    def _newest_first(self) -> Iterator[Step]:
        return (step for step in reversed(self._done.values()) if step.kind != DISPUTE)

    def changes_of_tags(self) -> Iterator[Change]:
        return (x for step in self._newest_first() for x in step.changes if x.new != x.old)

    def to_undo(self, is_mine: Callable[[str], bool]) -> Step | None:
        return next((step for step in self._newest_first() if is_mine(step.tab)), None)

    def to_redo(self, tab: str) -> Step | None:
        return next(reversed(self._undone[tab]), None)

    def newest_labels(self) -> list[int]:
        """The positions of the words labelled on the page."""
        return list(dict.fromkeys(change.position for change in self.changes_of_tags()))

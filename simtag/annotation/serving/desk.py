"""One version of the text on the page: what tabs ask of it, and the steps that they take."""

import hashlib
import json
import os
import secrets
import threading
from collections import Counter
from typing import Any

import numpy as np

from simtag.annotation.serving import history
from simtag.annotation.serving.adviser import Advice, Adviser
from simtag.annotation.serving.asking import Asker
from simtag.annotation.serving.display import Display
from simtag.annotation.serving.document import NO_TAG, Document
from simtag.annotation.serving.finishing import Finisher
from simtag.annotation.serving.history import Change, History, Step
from simtag.annotation.serving.material import Material
from simtag.annotation.serving.reviewing import Reviewer
from simtag.annotation.serving.shortcuts import shortcuts
from simtag.annotation.serving.tabs import Tabs
from simtag.evaluation.explaining import similar_words
from simtag.system.errors import SimtagError

Reply = dict[str, Any]
DOUBTFUL = 0.5  # A guess is marked if it leads the next by less than half of all probability.
ROWS = 50  # Of a list, at a time.


def _edition(document: Document) -> str:
    """Changes whenever a position or a key of an open tab might mean something else."""
    digest = hashlib.sha256(json.dumps([document.column, document.offered]).encode())
    digest.update(document.text.words.hashes().tobytes())
    return digest.hexdigest()[:16]


class Desk:
    """Hold `lock` for every method. `finisher` and `reviewer.check` take long, and do without."""

    def __init__(
        self,
        document: Document,
        material: Material,
        steps: History,
        tabs: Tabs,
        lock: threading.Lock,
    ) -> None:
        self.document, self.edition = document, _edition(document)
        self._tabs, self._history = tabs, steps
        self._name, self._steps_taken = secrets.token_hex(4), Counter[str]()
        tabs.turn_to(self.edition)
        self._skipped = np.zeros(len(document.text), bool)
        self._skipped[list(steps.skipped)] = True
        self._adviser = Adviser(document, material, self._skipped)
        self._asker = Asker(document, self._adviser, tabs, self._skipped, material.options["seed"])
        self._display = Display(document)
        self.finisher = Finisher(document, material, lock)
        self.reviewer = Reviewer(document, material, steps)

    def close(self) -> None:
        self._adviser.close()
        self.document.close()

    def _position(self, position: Any) -> int:
        if type(position) is not int or not 0 <= position < len(self._skipped):
            raise SimtagError("there is no such word; reload the page")
        return position

    def _guess(self, advice: Advice | None, position: int) -> str | None:
        guess = advice and advice.guess(position)
        return guess if guess in self.document.offered else None

    def _to_undo(self, tab: str) -> Step | None:
        return self._history.to_undo(lambda maker: self._tabs.may_undo(tab, maker))

    def progress(self, tab: str) -> Reply:
        advice = self._adviser.sound_advice
        return {
            "labelled": int(np.count_nonzero(self.document.numbers)),
            "skipped": len(self._history.skipped),
            "estimate": self._asker.estimate(),
            "advice": advice and advice.number,
            # Changes whenever the labels may have changed behind this tab's back.
            "revision": f"{self._name}.{self._steps_taken.total() - self._steps_taken[tab]}",
            "undo": self._to_undo(tab) is not None,
            "redo": self._history.to_redo(tab) is not None,
            "notice": " ".join(self.document.notices),
            "problem": self.document.problem or self._adviser.problem,
        }

    def setup(self, tab: str, is_new: Any = False) -> Reply:
        if is_new:
            self._tabs.welcome(tab)
        document, format = self.document, self.finisher.source_format
        return {
            "file": os.path.basename(document.path),
            "path": os.path.abspath(document.path),
            "source": document.files.source and os.path.basename(document.files.source),
            "format": format and format.name,
            "edition": self.edition,
            "words": len(document.text),
            "sentences": len(document.text.sizes),
            "tags": [
                {"tag": tag, "meaning": document.offered[tag], **codes._asdict()}
                for tag, codes in shortcuts(document.offered).items()
            ],
        }

    def word(self, tab: str, position: Any = None) -> Reply:
        if self._adviser.advice is None:
            return {"word": None, "waiting": True}
        wanted = None if position is None else self._position(position)
        if (position := self._asker.word(tab, self._adviser.advice, wanted)) is None:
            return {"word": None}
        advice = self._adviser.sound_advice
        word = self._display.asked(position)
        word |= {"guess": self._guess(advice, position), "similar": []}
        if advice and advice.opinion:
            model, form = advice.opinion.model, self.document.text.words[position : position + 1]
            word |= similar_words(model, model.spell(form))[0]
        return {"word": word, "advice": advice and advice.number}

    def sentence(
        self, tab: str, position: Any = None, number: Any = None, passed: Any = ()
    ) -> Reply:
        """That of a word, that with a number, or else the most useful one."""
        offsets = self.document.text.offsets
        if number is not None:
            position = int(offsets[min(max(int(number), 1), len(offsets) - 1) - 1])
        elif position is None:
            if self._adviser.advice is None:
                return {"sentence": None, "waiting": True}
            left = list(map(self._position, passed))
            if (position := self._asker.sentence(tab, self._adviser.advice, left)) is None:
                return {"sentence": None}
        part, advice = self._display.part(self._position(position)), self._adviser.sound_advice
        for word in (word for token in part["tokens"] for word in token["words"]):
            here = word["position"]
            word["guess"] = self._guess(advice, here)
            word["doubtful"] = bool(
                word.get("choices") or (advice and advice.doubt[here] > DOUBTFUL)
            )
        self._tabs.show(tab, "sentence", position)
        return {"sentence": part, "advice": advice and advice.number}

    def elsewhere(self, tab: str, position: Any) -> Reply:
        position = self._position(position)
        return self._display.elsewhere(position) | {"form": self.document.text.words.at(position)}

    def labels(self, tab: str, query: Any = "", tag: Any = None, rows: Any = ROWS) -> Reply:
        """Newest first, then those that the file came with. The tag `_` lists skipped words."""
        numbers, names = self.document.numbers, self.document.names
        if tag == NO_TAG:
            found = np.array(list(self._history.skipped)[::-1], np.int64)
        else:
            newest, older = np.array(self._history.newest_labels(), np.int64), numbers > 0
            older[newest] = False
            found = np.concatenate([newest, np.flatnonzero(older)[::-1]])
            found = found[
                numbers[found] == names.index(tag) if tag in names else numbers[found] > 0
            ]
        found = self._display.matching(found, str(query))
        shown = found[: int(rows)].tolist()
        return {"total": len(found), "rows": [self._display.word(x) for x in shown]}

    def doubts(self, tab: str) -> Reply:
        """What is left of the last check."""
        left, disputed = self.reviewer.unsettled(), self._history.disputed
        rows = [
            self._display.word(position) | {"likelier": other, "disputed": position in disputed}
            for position, other in list(left.items())[:ROWS]
        ]
        return {"total": len(left), "rows": rows, "checked": self.reviewer.has_checked}

    def _take(self, step: Step) -> Reply:
        """A step that came before, and whose answer was lost, is only answered again."""
        if step.id not in self._history.steps:
            for position, form, old, new in step.changes:
                if (now := self.document.tag(position)) not in (old, new):
                    how = "took the label from" if now == NO_TAG else f"gave {now} to"
                    return {"conflict": f"Meanwhile another tab or program {how} “{form}”."}
            if changes := [x for x in step.changes if x.new != x.old]:
                self.document.set({x.position: x.new for x in changes})
                self._adviser.retrain(withdrawn=any(x.old != NO_TAG for x in changes))
            self._history.add(step)
            self._steps_taken[step.tab] += 1
            for change in step.changes:
                self._skipped[change.position] = change.position in self._history.skipped
        step = self._history.steps[step.id]
        kind = self._history.steps[step.of or step.id].kind
        return {"step": {"kind": kind, "changes": [x._asdict() for x in step.changes]}}

    def change(self, tab: str, id: Any, kind: Any, changes: Any, go_on: Any = False) -> Reply:
        """Each change is a position, the tag that the tab saw there, and the tag to give it.

        With `go_on`, the reply has the next word too, which saves the page a request.
        """
        words, names = self.document.text.words, self.document.names
        if kind == history.ASK:
            changes = [(position, NO_TAG, NO_TAG) for position in self._history.skipped]
            self._asker.returned.extend(position for position, _, _ in changes)
        elif kind not in (history.LABEL, history.SKIP, history.KEEP):
            raise SimtagError("there is no such step; reload the page")
        if any(old not in names or new not in names for _, old, new in changes):
            raise SimtagError("there is no such tag; reload the page")
        made = [Change(self._position(x), words.at(x), old, new) for x, old, new in changes]
        return self._take(Step(str(id), tab, kind, made)) | (self.word(tab) if go_on else {})

    def undo(self, tab: str, id: Any) -> Reply:
        return self._again(Step(str(id), tab, history.UNDO, []), self._to_undo(tab))

    def redo(self, tab: str, id: Any) -> Reply:
        return self._again(Step(str(id), tab, history.REDO, []), self._history.to_redo(tab))

    def _again(self, step: Step, earlier: Step | None) -> Reply:
        """Words whose labels have changed since the earlier step stay as they are."""
        if step.id in self._history.steps:
            return self._take(step)
        if earlier is None:
            return {"step": None}
        changes = earlier.changes
        if step.kind == history.UNDO:
            changes = [x._replace(old=x.new, new=x.old) for x in changes]
        tag, names = self.document.tag, self.document.names
        changes = [x for x in changes if tag(x.position) in (x.old, x.new) and x.new in names]
        return self._take(step._replace(changes=changes, of=earlier.id))

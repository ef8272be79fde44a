"""One sitting at the page: what its tabs ask for, and the steps that they take."""

import hashlib
import json
import os
import threading
from typing import Any

import numpy as np

from simtag.annotation.checking import doubtful_labels
from simtag.annotation.serving import history
from simtag.annotation.serving.adviser import Advice, Adviser, Material
from simtag.annotation.serving.asking import Asker
from simtag.annotation.serving.display import WIDE, Display
from simtag.annotation.serving.document import NO_TAG, Document
from simtag.annotation.serving.finishing import Finisher
from simtag.annotation.serving.history import Change, History, Step
from simtag.annotation.serving.shortcuts import shortcuts
from simtag.annotation.serving.tabs import Tabs
from simtag.evaluation.explaining import similar_words
from simtag.system.errors import SimtagError
from simtag.text.batch import Batch

Reply = dict[str, Any]
DOUBTFUL = 0.5  # A guess is marked if it leads the next by less than half of all probability.
ROWS = 50  # Of a list, at a time.


def _edition(document: Document) -> str:
    """Changes whenever a position or a key of an open tab might mean something else."""
    digest = hashlib.sha256(json.dumps([document.column, document.offered]).encode())
    digest.update(document.text.words.hashes().tobytes())
    return digest.hexdigest()[:16]


class Session:
    """Hold `lock` for every method but `review`, which takes long and changes nothing."""

    def __init__(self, document: Document, material: Material) -> None:
        self.document, self.edition, self._material = document, _edition(document), material
        self.lock, self.finisher = threading.Lock(), Finisher(document, material)
        self.tabs, self._history = Tabs(document, self.edition), History(document)
        self._skipped = np.zeros(len(document.text), bool)
        self._skipped[list(self._history.skipped)] = True
        self._adviser = Adviser(document, material, self._skipped)
        self._asker = Asker(document, self.tabs, self._skipped, material.options["seed"])
        self._display = Display(document)

    def close(self) -> None:
        with self.lock:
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
        """What another open tab did is that tab's to undo."""
        return self._history.to_undo(lambda maker: maker == tab or not self.tabs.is_open(maker))

    def progress(self, tab: str) -> Reply:
        advice = self._adviser.advice
        return {
            "labelled": int(np.count_nonzero(self.document.numbers)),
            "skipped": len(self._history.skipped),
            "estimate": self._asker.estimate(),
            "advice": advice and advice.number,
            "undo": self._to_undo(tab) is not None,
            "redo": self._history.to_redo(tab) is not None,
            "problem": self.document.problem or self._adviser.problem,
        }

    def setup(self, tab: str) -> Reply:
        document, keys = self.document, shortcuts(list(self.document.offered))
        return {
            "file": os.path.basename(document.path),
            "edition": self.edition,
            "words": len(document.text),
            "sentences": len(document.text.sizes),
            "notice": document.notice,
            "tags": [
                {"tag": tag, "meaning": meaning, "keys": keys[tag][0], "name": keys[tag][1]}
                for tag, meaning in document.offered.items()
            ],
        }

    def word(self, tab: str, position: Any = None) -> Reply:
        if (advice := self._adviser.advice) is None:
            return {"word": None, "waiting": True}
        wanted = None if position is None else self._position(position)
        if (position := self._asker.word(tab, advice, wanted)) is None:
            return {"word": None}
        word = self._display.word(position, WIDE) | self._display.elsewhere(position)
        word |= {"guess": self._guess(advice, position), "similar": []}
        if advice.opinion:
            model, form = advice.opinion.model, self.document.text.words[position : position + 1]
            word |= similar_words(model, model.spell(form))[0]
        return {"word": word, "advice": advice.number}

    def sentence(
        self, tab: str, position: Any = None, number: Any = None, passed: Any = ()
    ) -> Reply:
        """That of a word, that with a number, or else the most useful one."""
        advice, offsets = self._adviser.advice, self.document.text.offsets
        if number is not None:
            position = int(offsets[min(max(int(number), 1), len(offsets) - 1) - 1])
        elif position is None:
            if advice is None:
                return {"sentence": None, "waiting": True}
            position = self._asker.sentence(tab, advice, list(map(self._position, passed)))
            if position is None:
                return {"sentence": None}
        part = self._display.part(self._position(position))
        for word in (word for token in part["tokens"] for word in token["words"]):
            here = word["position"]
            word["guess"] = self._guess(advice, here)
            word["doubtful"] = bool(advice and advice.doubt[here] > DOUBTFUL)
        self.tabs.show(tab, "sentence", position)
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

    def review(self, tab: str) -> Reply:
        """What `check` finds, but for the labels that were kept."""
        text, tags = self.document.text, self.document.tags()
        if tags.blank().all():
            return {"total": 0, "rows": []}
        labelled = Batch(text.words, text.offsets, {"tag": tags})
        found = doubtful_labels(labelled, self._material.resources, self._material.options)
        left = [x for x, about in found.items() if self._history.kept.get(x) != about["tag"]]
        rows = [self._display.word(x) | {"likelier": found[x]["likelier"]} for x in left[:ROWS]]
        return {"total": len(left), "rows": rows}

    def _take(self, step: Step) -> Reply:
        """A step that came before, and whose answer was lost, is only answered again."""
        if step.id not in self._history.steps:
            for position, form, old, new in step.changes:
                if (now := self.document.tag(position)) not in (old, new):
                    how = "took the label from" if now == NO_TAG else f"gave {now} to"
                    return {"conflict": f"Meanwhile another tab or program {how} “{form}”."}
            if tags := {x.position: x.new for x in step.changes if x.new != x.old}:
                self.document.set(tags)
                self._adviser.retrain()
            self._history.add(step)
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

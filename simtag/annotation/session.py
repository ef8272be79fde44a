"""One sitting at the page: which word to show next, while the model retrains behind it."""

import math
import threading
from collections import deque
from typing import Any

import numpy as np

from simtag.annotation.choosing import ROUND, Chooser, Opinion
from simtag.annotation.document import Document
from simtag.annotation.suggesting import context
from simtag.evaluation.explaining import similar_words
from simtag.system.errors import SimtagError, log
from simtag.tagger.resources import Resources

CONTEXT_WORDS = 30
# Chosen words are the hard ones, so accuracy is measured on words drawn at random among them.
RANDOM_EVERY = 5
RECENT_CHECKS, FEWEST_CHECKS = 60, 10


def wilson(hits: int, trials: int) -> list[float]:
    """The 95% interval of a share, in percent."""
    z = 1.96
    half = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return [100 * (hits + z * z / 2 + sign * half) / (trials + z * z) for sign in (-1, 1)]


class Session:
    def __init__(
        self, document: Document, tags: dict[str, str], resources: Resources, seed: int = 0
    ) -> None:
        self.document, self.tags = document, tags
        self._resources, self._seed, self._rng = resources, seed, np.random.default_rng(seed)
        self._lock, self._changed = threading.Lock(), threading.Event()
        self._untagged = document.tags().blank()
        self._skipped, self._shown = np.zeros((2, len(self._untagged)), bool)
        self._opinion: Opinion | None = None
        self._problem: str | None = None
        self._closed, self._served = False, 0
        # For each word drawn at random, the guess made before its label was known.
        self._checks: dict[int, str] = {}
        # Until a model is ready: one token of each of the commonest words.
        numbers = document.text.words.distinct()[1]
        free = np.flatnonzero(self._untagged)
        _, firsts, uses = np.unique(numbers[free], return_index=True, return_counts=True)
        self._queue = deque(free[firsts[np.argsort(-uses, kind="stable")[:ROUND]]].tolist())
        document.render({0: "_"})  # Anything to compile is compiled before the first label.
        self._changed.set()
        threading.Thread(target=self._retrain, daemon=True).start()

    def _retrain(self) -> None:
        try:
            chooser = Chooser(self.document.text, self._resources, self._seed)
            while self._changed.wait() and not self._closed:
                self._changed.clear()
                opinion = chooser.opinion(self.document.tags())
                if opinion:
                    similar_words(
                        opinion.model, opinion.model.spell(self.document.text.words[:1])
                    )  # Fill its caches.
                queue = chooser.words(
                    ROUND, self._untagged & ~self._skipped & ~self._shown, opinion
                )
                with self._lock:
                    self._opinion, self._queue = opinion, deque(queue.tolist())
        except Exception as error:  # Labelling goes on without guesses.
            self._problem = f"Training stopped: {error}"
            log.warning("%s", self._problem)

    def _next_position(self) -> int | None:
        wanted = self._untagged & ~self._skipped
        self._served += 1
        measuring = self._opinion is not None and self._served % RANDOM_EVERY == 0
        while self._queue and not measuring:
            position = self._queue.popleft()
            if wanted[position] and not self._shown[position]:
                return int(position)
        # Words open in another tab come last.
        left = np.flatnonzero(wanted & ~self._shown if (wanted & ~self._shown).any() else wanted)
        if not len(left):
            return None
        position = int(self._rng.choice(left))
        if self._opinion:
            self._checks[position] = self._opinion.guess(position)
        return position

    def _word(self, position: int) -> dict[str, Any]:
        text, opinion = self.document.text, self._opinion
        assert text.glued is not None
        before, after = context(text, position, CONTEXT_WORDS)
        span = slice(before.start, after.stop)
        spaces = np.where(text.glued[span], "", " ")
        parts = text.multiwords.firsts
        spaces[parts[(span.start <= parts) & (parts < span.stop)] - span.start] = " "
        pieces = [
            piece for pair in zip(text.words[span].tolist(), spaces, strict=True) for piece in pair
        ]
        here = 2 * (position - span.start)
        word = {"position": position, "before": "".join(pieces[:here]), "form": pieces[here]}
        word |= {"after": "".join(pieces[here + 1 : -1]), "guess": None, "similar": []}
        if opinion and opinion.guess(position) in self.tags:
            word["guess"] = opinion.guess(position)
            word |= similar_words(
                opinion.model, opinion.model.spell(text.words[position : position + 1])
            )[0]
        return word

    def _estimate(self) -> dict[str, Any] | None:
        answers = [(self.document.tag(position), guess) for position, guess in self._checks.items()]
        hits = [tag == guess for tag, guess in answers if tag != "_"][-RECENT_CHECKS:]
        if len(hits) < FEWEST_CHECKS:
            return None
        return {
            "accuracy": 100 * sum(hits) / len(hits),
            "interval": wilson(sum(hits), len(hits)),
            "words": len(hits),
        }

    def _view(self, position: int | None, notice: str | None = None) -> dict[str, Any]:
        if position is not None:
            self._shown[position] = True
        return {
            "word": None if position is None else self._word(position),
            "labelled": int(np.count_nonzero(~self._untagged)),
            "words": len(self._untagged),
            "estimate": self._estimate(),
            "notice": notice or self._problem,
        }

    def _valid(self, position: Any) -> int:
        if type(position) is not int or not 0 <= position < len(self._untagged):
            raise SimtagError("there is no such word; reload the page")
        return position

    def _write(self, position: int, tag: str) -> None:
        self.document.set(position, tag)
        self._untagged[position] = tag == "_"
        self._changed.set()

    def next(self) -> dict[str, Any]:
        with self._lock:
            return self._view(self._next_position())

    def label(self, position: Any, tag: Any) -> dict[str, Any]:
        """A label from another tab is never replaced."""
        if not isinstance(tag, str) or tag not in self.tags:
            raise SimtagError("there is no such tag; reload the page")
        with self._lock:
            earlier = self.document.tag(self._valid(position))
            if earlier != "_":
                notice = f"Not saved: another tab has already labelled that word {earlier}."
                return self._view(self._next_position(), notice) | {"saved": False}
            self._write(position, tag)
            return self._view(self._next_position()) | {"saved": True}

    def skip(self, position: Any) -> dict[str, Any]:
        with self._lock:
            self._skipped[self._valid(position)] = True
            return self._view(self._next_position())

    def undo(self, position: Any, tag: Any) -> dict[str, Any]:
        """Take back a tab's own label or, if `tag` is None, its skip. Show that word again."""
        with self._lock:
            self._skipped[self._valid(position)] = False
            if self.document.tag(position) == tag != "_":
                self._write(position, "_")
            return self._view(position if self._untagged[position] else self._next_position())

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._changed.set()
            self.document.close()

"""Which word or sentence a tab gets next, and how often the guesses were right."""

import math
from collections import deque
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.annotation.choosing import ROUND
from simtag.annotation.serving.adviser import Advice, Adviser
from simtag.annotation.serving.document import NO_TAG, Document
from simtag.annotation.serving.tabs import Tabs

# Chosen words are the hard ones, so accuracy is measured on words drawn at random among them.
RANDOM_EVERY = 5
RECENT_CHECKS, FEWEST_CHECKS = 60, 10


def wilson(hits: int, trials: int) -> list[float]:
    """The 95% interval of a share, in percent."""
    z = 1.96
    half = z * math.sqrt(hits * (trials - hits) / trials + z * z / 4)
    return [100 * (hits + z * z / 2 + sign * half) / (trials + z * z) for sign in (-1, 1)]


class Asker:
    def __init__(
        self, document: Document, adviser: Adviser, tabs: Tabs, skipped: Array, seed: int
    ) -> None:
        self._document, self._tabs, self._skipped = document, tabs, skipped
        self._adviser = adviser
        self._rng, self._served = np.random.default_rng(seed), 0
        # Words that were put aside unanswered, as by an undo, come before all others.
        self.returned: deque[int] = deque()
        # For each word drawn at random, the guess made before its label was known.
        self._checks: dict[int, str | None] = {}

    def _is_open(self, position: int) -> bool:
        return not self._document.numbers[position] and not self._skipped[position]

    def _free(self, taken: list[int]) -> Array:
        free = (self._document.numbers == 0) & ~self._skipped
        free[taken] = False
        return free

    def _fresh(self, advice: Advice, taken: list[int]) -> int | None:
        self._served += 1
        is_fair = advice.opinion is not None and advice is self._adviser.sound_advice
        measuring = is_fair and self._served % RANDOM_EVERY == 0
        if measuring and len(left := np.flatnonzero(self._free(taken) & advice.unsettled)):
            position = int(self._rng.choice(left))
            self._checks[position] = advice.guess(position)
            return position
        usable = (x for x in advice.words if self._is_open(x) and x not in taken)
        if (chosen := next(usable, None)) is not None:
            return chosen
        # The person was quicker than the training.
        advice.words[:] = advice.chooser.words(ROUND, self._free(taken), advice.opinion).tolist()
        return next(iter(advice.words), None)

    def word(self, tab: str, advice: Advice, wanted: int | None = None) -> int | None:
        """The word `wanted`, or else the tab's own until it is answered, or else a new one."""
        own, taken = self._tabs.shown(tab, "word"), self._tabs.taken(tab)
        if wanted is not None and self._is_open(wanted) and wanted not in taken:
            if own not in (None, wanted):
                self.returned.appendleft(own)
            own = wanted
        while own is None or not self._is_open(own) or own in taken:
            own = self.returned.popleft() if self.returned else self._fresh(advice, taken)
            if own is None:  # Words that another tab shows come last, since it may be gone.
                return next((x for x in taken if self._is_open(x) and advice.unsettled[x]), None)
        self._tabs.show(tab, "word", own)
        return own

    def sentence(self, tab: str, advice: Advice, passed: list[int]) -> int | None:
        """The first open word of the most useful sentence. None only if every word has a label.

        Those `passed` come last, and in the order in which they were left.
        """
        text, unlabelled = self._document.text, self._document.numbers == 0
        busy = text.sentence_of(np.array([*passed, *self._tabs.taken(tab)], np.int64))
        fresh = unlabelled.copy()
        fresh[text.positions(busy)] = False
        useful = advice.chooser.sentences(1, fresh & ~self._skipped, advice.opinion)
        others = text.sentence_of(np.flatnonzero(fresh)[:1])
        positions = text.positions(np.concatenate([useful, others, busy]))
        return next(iter(positions[unlabelled[positions]][:1].tolist()), None)

    def estimate(self) -> dict[str, Any] | None:
        answers = [(self._document.tag(x), guess) for x, guess in self._checks.items()]
        hits = [tag == guess for tag, guess in answers if tag != NO_TAG][-RECENT_CHECKS:]
        if len(hits) < FEWEST_CHECKS:
            return None
        return {
            "accuracy": 100 * sum(hits) / len(hits),
            "interval": wilson(sum(hits), len(hits)),
            "words": len(hits),
        }

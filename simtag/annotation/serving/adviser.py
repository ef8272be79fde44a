"""The model behind the page. It is trained again after every label, and nobody waits for it."""

import threading
from typing import NamedTuple

from logdice.compiled import Array
from simtag.annotation.choosing import ROUND, Chooser, Opinion
from simtag.annotation.serving.document import Document
from simtag.annotation.serving.material import Material
from simtag.evaluation.explaining import similar_words
from simtag.system.errors import log
from simtag.text.strings import Strings

LONG_TEXT = 100_000  # In a longer one, the first words do not wait for the first model.


class Advice(NamedTuple):
    number: int  # Tells the page that there may be a guess where there was none.
    withdrawals: int  # How often a label had been taken back or changed when its training began.
    chooser: Chooser
    opinion: Opinion | None
    settled: Strings  # The tag that a rule or a word list gives each word, if any.
    unsettled: Array
    doubt: Array  # From 0 to 1.
    words: list[int]  # To ask for, best first.

    def guess(self, position: int) -> str | None:
        if not self.unsettled[position]:
            return self.settled.at(position)
        return self.opinion.guess(position) if self.opinion else None


class Adviser:
    def __init__(self, document: Document, material: Material, skipped: Array) -> None:
        self._document, self._material, self._skipped = document, material, skipped
        self.advice: Advice | None = None  # Until the first words are chosen.
        self.problem: str | None = None
        self._changed, self._closed, self._withdrawals = threading.Event(), False, 0
        self._changed.set()
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def sound_advice(self) -> Advice | None:
        """A model that has learned a label which was then taken back would only repeat it."""
        advice = self.advice
        return advice if advice and advice.withdrawals == self._withdrawals else None

    def _advise(
        self, withdrawals: int, chooser: Chooser, tags: Strings, opinion: Opinion | None
    ) -> None:
        settled = chooser.settled(tags, self._material.others)
        unsettled = settled.blank()
        doubt = unsettled * (opinion.doubt if opinion else 1)
        words = chooser.words(ROUND, tags.blank() & ~self._skipped, opinion).tolist()
        number = self.advice.number + 1 if self.advice else 1
        self.advice = Advice(
            number, withdrawals, chooser, opinion, settled, unsettled, doubt, words
        )

    def _work(self) -> None:
        document, material = self._document, self._material
        try:
            seed, offered = material.options["seed"], list(document.offered)
            chooser = Chooser(document.text, material.resources, seed, offered, material.tokenizer)
            while self._changed.wait() and not self._closed:
                self._changed.clear()
                withdrawals = self._withdrawals  # First: a later one must count against the tags.
                tags = document.tags()
                if self.advice is None and len(tags) > LONG_TEXT:
                    self._advise(withdrawals, chooser, tags, None)
                if opinion := chooser.opinion(tags, material.others):
                    # This fills caches, which the next word would otherwise wait for.
                    similar_words(opinion.model, opinion.model.spell(document.text.words[:1]))
                self._advise(withdrawals, chooser, tags, opinion)
        except Exception as error:  # Labelling goes on with the last advice.
            self.problem = f"Training stopped: {error}"
            log.warning("%s", self.problem)

    def retrain(self, withdrawn: bool) -> None:
        """After the labels have changed. `withdrawn` is whether any was removed or replaced."""
        self._withdrawals += withdrawn
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

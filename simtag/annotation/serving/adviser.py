"""The model behind the page. It is trained again after every label, and nobody waits for it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logdice.compiled import Array
from simtag.annotation.choosing import ROUND, Chooser, Opinion
from simtag.annotation.serving.document import Document
from simtag.evaluation.explaining import similar_words
from simtag.methods.options import Options
from simtag.system.errors import log
from simtag.tagger.resources import Resources
from simtag.tagger.training import all_tags
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import Tokenizer

LONG_TEXT = 100_000  # In a longer one, the first words do not wait for the first model.


@dataclass
class Material:
    """What there is to learn from besides the page's labels."""

    resources: Resources
    options: Options
    others: Batch  # Other annotation, with its tags in the column "tag".
    tokenizer: Tokenizer | None = None  # As that annotation teaches.

    def tags(self, offered: Sequence[str] = ()) -> list[str]:
        """Refuses a relative whose tags are not like those `offered`."""
        return all_tags(self.others, self.resources.entries, self.resources, offered)


class Advice(NamedTuple):
    number: int  # Tells the page that there may be a guess where there was none.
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
        self._changed, self._closed = threading.Event(), False
        self._changed.set()
        threading.Thread(target=self._work, daemon=True).start()

    def _advise(self, chooser: Chooser, tags: Strings, opinion: Opinion | None) -> None:
        settled = chooser.settled(tags, self._material.others)
        unsettled = settled.blank()
        doubt = unsettled * (opinion.doubt if opinion else 1)
        words = chooser.words(ROUND, tags.blank() & ~self._skipped, opinion)
        number = self.advice.number + 1 if self.advice else 1
        self.advice = Advice(number, chooser, opinion, settled, unsettled, doubt, words.tolist())

    def _work(self) -> None:
        document, material = self._document, self._material
        try:
            seed, offered = material.options["seed"], list(document.offered)
            chooser = Chooser(document.text, material.resources, seed, offered, material.tokenizer)
            while self._changed.wait() and not self._closed:
                self._changed.clear()
                tags = document.tags()
                if self.advice is None and len(tags) > LONG_TEXT:
                    self._advise(chooser, tags, None)
                if opinion := chooser.opinion(tags, material.others):
                    # This fills caches, which the next word would otherwise wait for.
                    similar_words(opinion.model, opinion.model.spell(document.text.words[:1]))
                self._advise(chooser, tags, opinion)
        except Exception as error:  # Labelling goes on with the last advice.
            self.problem = f"Training stopped: {error}"
            log.warning("%s", self.problem)

    def retrain(self) -> None:
        self._changed.set()

    def close(self) -> None:
        self._closed = True
        self._changed.set()

"""Lemmas, morphological features and fine tags, each predicted given the word's tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.formats.columns import Columns
from simtag.methods.interface import UNTAGGED, Training
from simtag.morphology.analyser import Analyser
from simtag.morphology.entries import Entries
from simtag.morphology.lemmatizer import Lemmatizer
from simtag.system.archive import State, checked, require
from simtag.text.batch import Batch

# The column of a tagset too large for the chain, whose tags are then only its classes.
FINE = "fine"


@dataclass
class Morphology:
    analyser: Analyser | None
    lemmatizer: Lemmatizer | None
    entries: Entries

    @classmethod
    def train(cls, training: Training, listed: Batch, listed_tags: Array) -> Morphology | None:
        """For the columns that the annotation or the word lists have filled, if any."""
        both = Batch.chain([training.corpus, listed]) if len(listed) else training.corpus
        tags = np.append(training.labels, listed_tags)
        names = [FINE, "xpos", "upos", "feats", "lemma"]
        names = [name for name in names if (~both.column(name).blank() & (tags != UNTAGGED)).any()]
        if not names:
            return None
        analyser, lemmatizer, analyses = None, None, np.full(len(tags), -1)
        if names != ["lemma"]:
            from simtag.morphology.analyser_training import train

            analyser, analyses = train(training, both, tags, [n for n in names if n != "lemma"])
        entries, weights = Entries.of(training.spelling, both, tags, analyses, len(training.corpus))
        if "lemma" in names:
            space = (
                analyser.features.space
                if analyser
                else training.evidence.space().coarse.without_vectors()
            )
            lemmatizer = Lemmatizer.train(training.spelling, entries, weights, space)
        return cls(analyser, lemmatizer, entries)

    @property
    def columns(self) -> list[str]:
        return [
            *(self.analyser.values if self.analyser else []),
            *["lemma"] * bool(self.lemmatizer),
        ]

    def state(self) -> State:
        parts = {"analyser": self.analyser, "lemmatizer": self.lemmatizer}
        return {name: part and part.state() for name, part in parts.items()} | {
            "entries": self.entries
        }

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Morphology:
        forms, tags, analyses, lemmas = entries = Entries(*state["entries"])
        analyser = state["analyser"] and Analyser.from_state(state["analyser"], lexicon)
        require(len(forms) == len(lemmas))
        checked(tags, np.int32, (len(forms),), 0, lexicon.size)
        checked(analyses, np.int32, (len(forms),), -1, len(analyser.output) if analyser else 0)
        lemmatizer = state["lemmatizer"] and Lemmatizer.from_state(
            state["lemmatizer"], lexicon.spelling, entries
        )
        return cls(analyser, lemmatizer, entries)

    def analyse(self, batch: Batch, tags: Array) -> tuple[Array, Array]:
        """Each word's analysis (-1 without an analyser), and its probability given the tag."""
        if self.analyser is None:
            return np.full(len(tags), -1), np.ones(len(tags), np.float32)
        return self.analyser.predict(batch.words, batch.offsets, tags)

    def annotate(
        self, batch: Batch, tags: Array, skip: Sequence[str]
    ) -> tuple[Columns, Array | None]:
        wanted = [name for name in self.columns if name not in skip]
        if not wanted:
            return {}, None
        analyses, certainty = self.analyse(batch, tags)
        values = self.analyser.values if self.analyser else {}
        columns = {name: cells[analyses] for name, cells in values.items() if name in wanted}
        if self.lemmatizer and "lemma" in wanted:
            columns["lemma"] = self.lemmatizer.lemmas(batch.words, tags, analyses)[0]
        return columns, certainty

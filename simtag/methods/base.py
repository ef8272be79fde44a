"""What a method is given, and what it has to do."""

from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeAlias

import numpy as np

from simtag.archive import State
from simtag.evidence.raw import Evidence
from simtag.options import Options
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.words.lexicon import Lexicon
from simtag.words.space import Space
from simtag.words.spelling import spell
from simtag.words.wordlist import Limits
from thesaurus.compiled import Array

UNTAGGED = -1

# Arrays with a row for each word type. Row 0 is the empty word, which stands outside sentences.
Table: TypeAlias = tuple[Array, ...]


@dataclass
class Training:
    corpus: Batch
    labels: Array  # A tag number for each word, or UNTAGGED.
    lexicon: Lexicon
    limits: Limits | None
    evidence: Evidence
    options: Options
    # For a model that is not kept: the only words, beyond the corpus's, that it will meet.
    needed: Strings | None = None

    def rows_needed(self, space: Space, *more: Strings) -> Array | None:
        """The rows of the words that the model will meet, or None for all."""
        if self.needed is None:
            return None
        words = Strings.chain([self.corpus.words, self.needed, *more]).distinct()[0]
        return np.unique(space.rows(spell(words)))

    def relabelled(self, labels: Array) -> "Training":
        """The same corpus with other labels, for a model that will tag only this corpus."""
        listed = self.limits.listed if self.limits else None
        lexicon = Lexicon.of_corpus(self.corpus.words, labels, self.lexicon.size, listed)
        return replace(self, labels=labels, lexicon=lexicon, needed=self.corpus.words[:0])


class Method(Protocol):
    """Work is per type where it can be: `describe` runs once a word, `score` once a token."""

    # As `chain` takes them, or None if each word is decided alone.
    transitions: Array | None

    @classmethod
    def train(cls, training: Training) -> Self: ...

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self: ...

    def state(self) -> State:
        """What `from_state` needs. An object that occurs twice in a model is saved once."""

    def describe(self, slots: Array) -> Table:
        """Rows for the words with these `spelling` slots."""

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        """A float32 log-score for each token and tag. `ids` are the tokens' rows in `table`."""

"""What a method is given, and what it has to do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

from logdice.compiled import Array
from simtag.features.hints import Hints
from simtag.features.lexicon import Lexicon
from simtag.features.listed import Limits
from simtag.features.rules import Rules
from simtag.features.speller import Speller
from simtag.methods.options import Options
from simtag.raw.evidence import Evidence
from simtag.raw.space import PLAIN, Space
from simtag.system.archive import State
from simtag.text.batch import Batch
from simtag.text.spelling import STYLE, Spelling
from simtag.text.strings import Strings

if TYPE_CHECKING:
    from simtag.methods.related.teacher import Teacher

UNTAGGED = -1

# Arrays with a row for each word type. Row 0 is the empty word, which stands outside sentences.
type Table = tuple[Array, ...]


@dataclass
class Training:
    corpus: Batch
    tags: list[str]
    labels: Array  # A tag number for each word, or UNTAGGED.
    lexicon: Lexicon
    limits: Limits | None
    evidence: Evidence
    options: Options
    rules: Rules
    # For a model that is not kept: the only words, beyond the corpus's, that it will meet.
    needed: Strings | None = None
    teachers: Sequence[Teacher] = ()
    hints: Hints | None = None
    draft: bool = (
        False  # The model only chooses words, so speed counts for more than the last point.
    )

    @property
    def spelling(self) -> Spelling:
        return self.lexicon.spelling

    def rows_needed(self, space: Space, *more: Strings) -> Array | None:
        """The rows of the words that the model will meet, or None for all."""
        if self.needed is None:
            return None
        words = Strings.chain([self.corpus.words, self.needed, *more]).distinct()[0]
        slots = self.spelling.slots(words)
        own = space.rows(slots)
        slots[:, STYLE] = PLAIN  # Without its marks, a word also stands for its variants.
        return np.union1d(own, space.variants(slots)[0])

    def relabelled(self, labels: Array) -> Training:
        """The same corpus with other labels, for a model that will tag only this corpus."""
        listed = self.limits.listed if self.limits else None
        lexicon = Lexicon.of_corpus(
            self.spelling, self.corpus.words, labels, self.lexicon.size, listed
        )
        return replace(self, labels=labels, lexicon=lexicon, needed=self.corpus.words[:0])


class Method(Protocol):
    """Work is per type where it can be: `describe` runs once a word, `score` once a token."""

    # As `chain` takes them, or None if each word is decided alone.
    transitions: Array | None

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self: ...

    def state(self) -> State:
        """What `from_state` needs. An object that occurs twice in a model is saved once."""

    @property
    def speller(self) -> Speller:
        """Gives words their slots, with variant spellings resolved."""

    def describe(self, slots: Array) -> Table:
        """Rows for the words with these `spelling` slots."""

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        """A float32 log-score for each token and tag. `ids` are the tokens' rows in `table`."""

    def similar(self, slots: Array) -> tuple[Array, Array] | None:
        """The lexicon's keys most like each word by context (-1 pads), and their similarities."""
        return None

    def reasons(self, sentence: Strings, here: int, ranked: Array) -> dict[str, float]:
        """How far a word's lead over its runner-up falls when each kind of evidence is taken away.

        `ranked` has the two likeliest tags of each word of the sentence.
        """
        return {}

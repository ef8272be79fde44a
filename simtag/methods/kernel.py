"""Known words get their most frequent tag; unknown words the vote of the five most like them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.features.neighbours import Neighbours, Shortlists, has_annoy
from simtag.features.speller import Speller
from simtag.methods.frequent import log_shares
from simtag.methods.interface import Method, Table, Training
from simtag.raw.counting import SEEN
from simtag.raw.space import Space
from simtag.system.archive import State
from simtag.text import spelling
from simtag.text.hashing import Index, combine

SHORTLIST = 20  # Ranking more words by logDice tags worse.
# The vote by spelling weighs this much, plus this much more for a word that raw text lacks.
SPELLING_WEIGHT, RARE_SPELLING_WEIGHT = 0.3, 2.0
_LOOK_WEIGHT = 0.3  # The vote of all annotated words that look like this one.
_CAPITAL_BAND = 0.4  # Capital rates fall into three bands: seldom, at times, and as a rule.


@dataclass
class Kernel(Method):
    lexicon: Lexicon
    space: Space
    neighbours: Neighbours
    transitions: Array | None = None

    @classmethod
    def train(cls, training: Training) -> Self:
        options, evidence = training.options, training.evidence
        space = evidence.space(options["vectors"], alone=True)
        shortlists = Shortlists(
            training.lexicon,
            space,
            options["search"] or ("annoy" if has_annoy() else "exact"),
            options["seed"],
            training.rows_needed(space),
            SHORTLIST,
        )
        neighbours = (
            shortlists.by_cosine() if options["vectors"] else shortlists.by_logdice(evidence.usage)
        )
        return cls(training.lexicon, space.without_vectors(), neighbours)

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        return cls(
            lexicon,
            Space.from_state(state["space"]),
            Neighbours.from_state(state["neighbours"], lexicon),
        )

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon, self.space)

    def state(self) -> State:
        return {"space": self.space.state(), "neighbours": self.neighbours.state()}

    def _looks(self, slots: Array, rows: Array) -> Array:
        """The kinds of character in a word, and whether its capital is its own."""
        capital = slots[:, spelling.CASE] >= spelling.CAPITALISED
        return combine(
            slots[:, spelling.CHARACTERS],
            capital * (1 + self.space.capital_rate(self.space.tallies[rows]) // _CAPITAL_BAND),
        )

    @cached_property
    def _odds(self) -> tuple[Index, Array]:
        """For each look, how much likelier it makes each tag among annotated types."""
        forms = self.lexicon.forms
        slots = self.lexicon.spelling.slots(forms.words)
        index = Index()
        looks, _ = index.add(self._looks(slots, self.space.rows(slots)))
        counts = np.zeros((index.size + 1, self.lexicon.size))
        np.add.at(counts, looks, forms.shares[:-1])
        prior = (counts.sum(axis=0) + 0.1) / (counts.sum() + 0.1 * self.lexicon.size)
        shares = (counts + prior) / (counts.sum(axis=1, keepdims=True) + 1)
        return index, np.stack([shares, (shares / prior) ** 0.5], axis=1)

    def describe(self, slots: Array) -> Table:
        variants, neighbours = self.space.variants(slots), self.neighbours
        rows = variants[0][:, 0]
        index, odds = self._odds
        shares, ratios = odds[index.find(self._looks(slots, rows))].transpose(1, 0, 2)
        weight = SPELLING_WEIGHT + RARE_SPELLING_WEIGHT / (1 + self.space.tallies[rows, SEEN, None])
        votes = weight.astype(np.float32) * neighbours.vote_by_spelling(slots)
        neighbours.add_vote(votes, 0, *variants)
        votes = votes * ratios + _LOOK_WEIGHT * shares
        counts = self.lexicon.counts(slots)
        return (log_shares(np.where(counts.any(axis=1, keepdims=True), counts, votes), votes),)

    def similar(self, slots: Array) -> tuple[Array, Array] | None:
        return self.neighbours.by_context(self.space.rows(slots))

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        return table[0].take(ids, axis=0)

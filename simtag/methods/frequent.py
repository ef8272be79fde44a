"""The baseline: a word's most frequent tag, or else the most frequent tag of all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.features.speller import Speller
from simtag.methods.interface import Method, Table, Training
from simtag.system.archive import State


def log_shares(counts: Array, prior: Array) -> Array:
    """A trace of the prior settles ties, and stands in where there are no counts."""
    smoothed = counts + 1e-3 * (prior + 1e-3) / prior.sum(axis=-1, keepdims=True).clip(1e-9)
    return np.log(smoothed / smoothed.sum(axis=1, keepdims=True)).astype(np.float32)


@dataclass
class Frequent(Method):
    lexicon: Lexicon
    transitions: Array | None = None

    @classmethod
    def train(cls, training: Training) -> Self:
        return cls(training.lexicon)

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        return cls(lexicon)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon)

    def state(self) -> State:
        return {}

    def describe(self, slots: Array) -> Table:
        return (log_shares(self.lexicon.counts(slots), self.lexicon.tag_totals),)

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        return table[0].take(ids, axis=0)

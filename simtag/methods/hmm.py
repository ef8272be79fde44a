"""A hidden Markov model of order 2 or 3, with a suffix model for unknown words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.features.speller import Speller
from simtag.methods.interface import UNTAGGED, Method, Table, Training
from simtag.system.archive import State, checked
from simtag.text import spelling
from simtag.text.hashing import Index, combine

RARE = 10  # Words seen at most this often teach the suffix model.
SUFFIX_PRIOR = 3  # Observations' worth of trust in the next shorter suffix.
NOVELTY = 3  # Likewise in the shorter history, for each different tag that followed this one.
GUESS_PRIOR = 0.3  # Likewise in the suffix model, for a known word.


def _transitions(labels: Array, offsets: Array, size: int, order: int) -> Array:
    """Log-probabilities of a tag after `order` - 1 others, smoothed by Witten-Bell."""
    path = np.insert(labels, np.repeat(offsets, order - 1), size)
    probabilities = np.full(size + 1, 1 / (size + 1))
    for length in range(1, order + 1):
        grams = np.lib.stride_tricks.sliding_window_view(path, length)
        padding = (path[length - 1 :] == size) & (np.roll(path, 1)[length - 1 :] == size)
        counts = np.zeros((size + 1,) * length)
        np.add.at(counts, tuple(grams[(grams != UNTAGGED).all(axis=1) & ~padding].T), 1)
        novelty = NOVELTY * np.count_nonzero(counts, axis=-1, keepdims=True) + 1
        probabilities = (counts + novelty * probabilities) / (
            counts.sum(-1, keepdims=True) + novelty
        )
    return np.log(probabilities).astype(np.float32)


def _endings(slots: Array) -> list[Array]:
    """Ever longer suffixes, kept apart by capitalisation and kind of character."""
    capital = (slots[:, spelling.CASE] >= spelling.CAPITALISED).astype(np.int64)
    look = combine(slots[:, spelling.CHARACTERS], capital)
    suffixes = (slots[:, slot].copy() for slot in spelling.SUFFIXES)
    return [look, *(combine(look, suffix) * (suffix != 0) for suffix in suffixes)]


@dataclass
class Hmm(Method):
    lexicon: Lexicon
    transitions: Array | None

    @classmethod
    def train(cls, training: Training) -> Self:
        size, order = training.lexicon.size, training.options["order"] or 3
        transitions = _transitions(training.labels, training.corpus.offsets, size, order)
        return cls(training.lexicon, transitions)

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        shape = (lexicon.size + 1,) * (3 if state["transitions"].ndim == 3 else 2)
        return cls(lexicon, checked(state["transitions"], np.float32, shape))

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon)

    def state(self) -> State:
        return {"transitions": self.transitions}

    @cached_property
    def _suffixes(self) -> tuple[Index, Array, Array]:
        forms = self.lexicon.forms
        rare = np.flatnonzero(forms.totals[:-1] <= RARE)
        index, shares = Index(), forms.shares[rare]
        numbers = [
            index.add(ending)[0]
            for ending in _endings(self.lexicon.spelling.slots(forms.words[rare]))
        ]
        counts = np.zeros((index.size + 1, self.lexicon.size), np.float32)
        for level in numbers:
            np.add.at(counts, level[level >= 0], shares[level >= 0])
        overall = shares.sum(axis=0) + 0.1
        return index, counts, overall / overall.sum()

    def describe(self, slots: Array) -> Table:
        index, suffix_counts, guess = self._suffixes
        for ending in _endings(slots):
            counts = suffix_counts[index.find(ending)]
            guess = (counts + SUFFIX_PRIOR * guess) / (counts.sum(1, keepdims=True) + SUFFIX_PRIOR)
        counts = self.lexicon.counts(slots) + GUESS_PRIOR * guess
        # By Bayes' rule, P(word | tag) is proportional to P(tag | word) / P(tag).
        return (np.log(counts / (self.lexicon.tag_totals + 1) + 1e-30).astype(np.float32),)

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        return table[0].take(ids, axis=0)

"""What related languages say of any word's tag: a small linear map from its spelling."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array, kernel
from simtag.features.lexicon import Lexicon
from simtag.system.archive import State, checked
from simtag.text import spelling as s
from simtag.text.hashing import Index, find

SLOTS = np.array([s.KEY, s.BARE, s.CHARACTERS, *s.PREFIXES[1:], *s.SUFFIXES])
MOST_FEATURES = 16_000  # Twice as many gain 0.1.
PENALTY = 2.0  # A feature counts half when two words have it.
SCALE = 3  # As features: large enough that a few labels give them weight.
_STEPS = 100  # Weights are saved as whole hundredths.


@dataclass
class Hints:
    """A word's tag shares are the last row of `weights` plus the rows of its `hashes`."""

    hashes: Array
    weights: Array

    @classmethod
    def fit(cls, slots: Array, shares: Array, weights: Array) -> Hints:
        """By ridge regression on these words' tag shares."""
        from logdice.vectors import indicator, ridge

        numbers, firsts = Index().add(slots[:, SLOTS])
        usual = np.average(shares, axis=0, weights=np.minimum(weights, 1))
        targets = (shares - usual).astype(np.float32)
        solved = ridge(indicator(numbers, len(firsts)), targets, weights, PENALTY)[: len(firsts)]
        uses = np.bincount(numbers.ravel() + 1, np.repeat(weights, len(SLOTS)))[1:]
        kept = np.argsort(-np.abs(solved).sum(axis=1) * np.sqrt(uses))[:MOST_FEATURES]
        hashes = slots[:, SLOTS].ravel()[firsts[kept]]
        order = np.argsort(hashes)  # So that nothing is left of the order of the text.
        rows = np.rint(_STEPS * np.vstack([solved[kept[order]], usual])).clip(-127, 127)
        return cls(hashes[order], rows.astype(np.int8))

    @classmethod
    def mixed(cls, parts: list[tuple[Hints, Array]]) -> Hints:
        """The sum of several, each with a matrix from its tags to the common ones."""
        hashes = np.unique(np.concatenate([hints.hashes for hints, _ in parts]))
        weights = np.zeros((len(hashes) + 1, parts[0][1].shape[1]))
        for hints, tags in parts:
            weights[np.append(np.searchsorted(hashes, hints.hashes), -1)] += hints.weights @ tags
        return cls(hashes, np.rint(weights).astype(np.int8))

    @property
    def width(self) -> int:
        return int(self.weights.shape[1])

    @cached_property
    def _index(self) -> Index:
        return Index(self.hashes)

    def shares(self, slots: Array) -> Array:
        """For the words with these spelling slots, a row that sums to about 1."""
        return _add_up(self._index.slots, self.weights, SLOTS, slots)

    def describe(self, slots: Array, rows: Array) -> Array:
        """As dense features."""
        return SCALE * self.shares(slots)

    def state(self) -> State:
        return {"hashes": self.hashes, "weights": self.weights}

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Hints:
        hashes = checked(state["hashes"], np.int64, (None,))
        return cls(hashes, checked(state["weights"], np.int8, (len(hashes) + 1, lexicon.size)))


@kernel
def _add_up(index: Array, weights: Array, columns: Array, slots: Array) -> Array:
    shares = np.zeros((len(slots), weights.shape[1]), np.float32)
    for i in range(len(slots)):
        for column in columns:
            number = find(index, slots[i, column])
            for tag in range(weights.shape[1] if number >= 0 else 0):
                shares[i, tag] += weights[number, tag]
        for tag in range(weights.shape[1]):
            shares[i, tag] = max(shares[i, tag] + weights[-1, tag], 0) / _STEPS
    return shares

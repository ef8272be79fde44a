"""Choosing one of a few rows, where each question has rows of its own.

A row's score is what is believed of it beforehand, plus a small network over its measurements,
plus a weight for each of its hashed features. With nothing to learn from, the belief stands.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.learning import groups
from simtag.learning.learner import Dropout
from simtag.learning.optimisers import Adam, RowAdaGrad
from simtag.system.archive import State, checked, require
from simtag.text.hashing import ABSENT, Index, combine, mix
from simtag.text.strings import offsets_of

_HIDDEN = 24
_NONE = -1  # In place of a feature, in training.
_ROOM = 1
_BATCH = 256
_LEAST_STEPS = 120
_RATE = 0.02
# The L2 penalty of a whole pass, for the network and for the features.
_DECAY, _SPARSE_DECAY = 6.0, 3.0


class Traits(NamedTuple):
    """Lines of hashed features that rows may share. Row i has lines[offsets[i]:offsets[i + 1]]."""

    features: Array  # Hashes, or in training their numbers.
    lines: Array
    offsets: Array

    @classmethod
    def of_rows(cls, features: Array) -> Traits:
        """A line for each row."""
        return cls(features, np.arange(len(features)), np.arange(len(features) + 1))

    def select(self, rows: Array) -> Traits:
        places, offsets = groups.members(self.offsets, rows)
        used, lines = np.unique(self.lines[places], return_inverse=True)
        return Traits(self.features[used], lines, offsets)

    def thinned(self, dropout: Dropout) -> Traits:
        kept = dropout.mask(self.features.shape)
        return self._replace(features=np.where(kept, self.features, _NONE))

    def by_line(self, values: Array) -> Array:
        """A column with each line's sum of the values of the rows that have it."""
        each = np.repeat(values, np.diff(self.offsets))
        return np.bincount(self.lines, each, len(self.features)).astype(np.float32)[:, None]

    @classmethod
    def chain(cls, parts: Sequence[Traits]) -> Traits:
        shifts = offsets_of([len(part.features) for part in parts])
        return cls(
            np.concatenate([part.features for part in parts]),
            np.concatenate([x.lines + shift for x, shift in zip(parts, shifts, strict=False)]),
            groups.chained([part.offsets for part in parts]),
        )


class Questions(NamedTuple):
    """Question i is to choose among the rows offsets[i]:offsets[i + 1]."""

    offsets: Array
    beliefs: Array
    measures: Array
    traits: Traits | None = None

    def select(self, chosen: Array) -> tuple[Questions, Array]:
        """These questions, and the rows that they had."""
        rows, offsets = groups.members(self.offsets, chosen)
        traits = self.traits and self.traits.select(rows)
        return Questions(offsets, self.beliefs[rows], self.measures[rows], traits), rows

    @classmethod
    def chain(cls, parts: Sequence[Questions]) -> Questions:
        offsets, beliefs, measures, traits = zip(*parts, strict=True)
        return cls(
            groups.chained(list(offsets)),
            np.concatenate(beliefs),
            np.concatenate(measures),
            traits[0] and Traits.chain(traits),
        )


def as_measures(*columns: Array) -> Array:
    """A row of measurements from each column, or block of columns."""
    # Columns are laid end to end, which is quicker than writing each across the rows.
    return np.concatenate([np.atleast_2d(x.T) for x in columns], dtype=np.float32).T


def hashed(*templates: tuple[Array, ...]) -> Array:
    """A column of features for each template: its hashes or small numbers, taken together."""
    return np.stack([combine(*columns) + i for i, columns in enumerate(templates)], 1)


@kernel
def crossed(hashes: Array, features: Array, rows: Array) -> Array:
    """Each hash together with each of the features in its row. ABSENT ones stay so."""
    pairs = np.empty((len(hashes), features.shape[1]), np.int64)
    for i in range(len(hashes)):
        for k in range(features.shape[1]):
            feature = features[rows[i], k]
            pairs[i, k] = mix(hashes[i] * 31, feature) if feature != ABSENT else ABSENT
    return pairs


class Schedule(NamedTuple):
    epochs: int = 8
    sparse_rate: float = 0.1  # Of AdaGrad, for the hashed features.
    dropout: float = 0  # Of the hashed features.


@dataclass
class Ranker:
    """The first column of `inner` and `bias` adds to the score as it is; the others are hidden."""

    inner: Array
    bias: Array
    outer: Array
    weights: Array

    def state(self) -> State:
        arrays = {"inner": self.inner, "bias": self.bias, "outer": self.outer}
        return arrays | {"weights": self.weights.astype(np.float16)}

    @classmethod
    def from_state(cls, state: State, measures: int) -> Ranker:
        width = len(state["outer"]) + 1
        weights = checked(state["weights"], np.float16, (None,))
        require(len(weights).bit_count() == 1)
        return cls(
            checked(state["inner"], np.float32, (measures, width)),
            checked(state["bias"], np.float32, (width,)),
            checked(state["outer"], np.float32, (width - 1,)),
            checked(weights.astype(np.float32), np.float32, (None,)),
        )

    def _forward(self, questions: Questions) -> tuple[Array, Array]:
        sums = self.inner.T @ questions.measures.T + self.bias[:, None]
        hidden = np.maximum(sums[1:], 0).T
        scores = questions.beliefs + sums[0] + hidden @ self.outer
        if questions.traits:
            features, lines, offsets = questions.traits
            totals = _totals(self.weights, features, ABSENT if features.itemsize == 8 else _NONE)
            scores += groups.sums(totals[lines], offsets)
        return groups.log_shares(scores, questions.offsets), hidden

    def log_shares(self, questions: Questions) -> Array:
        """The logarithm of each row's probability."""
        return self._forward(questions)[0]

    def loss(self, questions: Questions, answers: Array) -> tuple[float, list[Array], Array]:
        """The cross-entropy, and its gradients: for the network, and for each row's score.

        `answers` says how often each row was the right one.
        """
        logs, hidden = self._forward(questions)
        asked = np.repeat(groups.sums(answers, questions.offsets), np.diff(questions.offsets))
        slopes = (asked * np.exp(logs) - answers).astype(np.float32)
        by_sum = np.hstack([slopes[:, None], np.outer(slopes, self.outer) * (hidden > 0)])
        network = [questions.measures.T @ by_sum, by_sum.sum(axis=0), slopes @ hidden]
        return -float(answers @ logs), network, slopes

    @classmethod
    def fit(cls, questions: Questions, answers: Array, schedule: Schedule, seed: int) -> Ranker:
        rng = np.random.default_rng(seed)
        count = questions.measures.shape[1]
        inner = rng.normal(0, count**-0.5, (count, _HIDDEN + 1)).astype(np.float32)
        inner[:, 0] = 0
        asked = rng.permutation(np.flatnonzero(groups.sums(answers, questions.offsets)))
        questions, rows = questions.select(asked)
        weights, traits = _with_places(questions.traits)
        bias = np.zeros(_HIDDEN + 1, np.float32)
        ranker = cls(inner, bias, np.zeros(_HIDDEN, np.float32), weights)
        if len(asked):
            middle = questions.measures.mean(axis=0)
            # The floor keeps a measure that hardly varied here from counting hugely where it does.
            spread = questions.measures.std(axis=0).clip(0.5)
            scaled = (questions.measures - middle) / spread
            questions = questions._replace(measures=scaled, traits=traits)
            ranker._descend(questions, answers[rows], schedule, rng)
            ranker.inner /= spread[:, None]
            ranker.bias -= middle @ ranker.inner
        ranker.weights = weights.astype(np.float16).astype(np.float32)  # As they are saved.
        return ranker

    def _descend(
        self, questions: Questions, answers: Array, schedule: Schedule, rng: np.random.Generator
    ) -> None:
        count = len(questions.offsets) - 1
        size = min(_BATCH, max(count // 8, 8))
        shares = np.array_split(np.arange(count), math.ceil(count / size))
        batches = [questions.select(some) for some in shares]
        adam = Adam([self.inner, self.bias, self.outer])
        dropout = Dropout(schedule.dropout, rng)
        used = questions.traits.features if questions.traits else np.empty((0, 1), np.int32)
        sparse = RowAdaGrad(self.weights[:, None], np.ones(1), used, np.ones(len(used), np.float32))
        epochs = max(schedule.epochs, _LEAST_STEPS // len(batches))
        order = np.concatenate([rng.permutation(len(batches)) for _ in range(epochs)])
        for step, chosen in enumerate(order):
            pace = min(1, 2 * (1 - step / len(order)))
            batch, rows = batches[chosen]
            traits = batch.traits and batch.traits.thinned(dropout)
            _, network, slopes = self.loss(batch._replace(traits=traits), answers[rows])
            adam.step(network, _RATE * pace, _DECAY / len(batches))
            if traits:
                by_line = traits.by_line(slopes)
                uses = np.ones(len(by_line), np.float32)
                gradient = sparse.collect(traits.features, by_line, 0, uses)
                sparse.step(gradient, schedule.sparse_rate * pace, _SPARSE_DECAY)
        self.weights *= 1 - schedule.dropout


def _with_places(traits: Traits | None) -> tuple[Array, Traits | None]:
    """A table of zero weights, and the traits with each feature's place in it."""
    if not traits:
        return np.zeros(1, np.float32), None
    features = traits.features
    size = 1 << int(_ROOM * Index(features).size).bit_length()
    places = np.where(features == ABSENT, _NONE, features & size - 1).astype(np.int32)
    return np.zeros(size, np.float32), traits._replace(features=places)


@kernel
def _totals(weights: Array, features: Array, none: int) -> Array:
    """The sum of each line's weights. A feature's last bits are its place."""
    totals = np.zeros(len(features), np.float32)
    for i in range(len(features)):
        for k in range(features.shape[1]):
            totals[i] += weights[features[i, k] & len(weights) - 1] * (features[i, k] != none)
    return totals

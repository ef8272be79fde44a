"""Choosing one of a few rows, where each question has rows of its own.

A row's score is what is believed of it beforehand, plus a small network over its measurements,
plus a weight for each of its hashed features. With nothing to learn from, the belief stands.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.learning import groups
from simtag.learning.encoder import Sparse
from simtag.learning.learner import Dropout, numbered
from simtag.learning.optimisers import Adam, RowAdaGrad
from simtag.system.archive import State, checked
from simtag.text.hashing import ABSENT, combine
from simtag.text.strings import offsets_of

_HIDDEN = 24
_BATCH, _LEAST_STEPS, _RATE = 256, 120, 0.02
# The L2 penalty of a whole pass, for the network and for the features.
_DECAY, _SPARSE_DECAY = 6.0, 3.0


class Traits(NamedTuple):
    """Lines of hashed features that rows may share. Row i has lines[offsets[i]:offsets[i + 1]]."""

    features: Array  # Hashes, or in training their numbers.
    lines: Array
    offsets: Array

    @classmethod
    def of_rows(cls, features: Array) -> "Traits":
        """A line for each row."""
        return cls(features, np.arange(len(features)), np.arange(len(features) + 1))

    def select(self, rows: Array) -> "Traits":
        places, offsets = groups.members(self.offsets, rows)
        used, lines = np.unique(self.lines[places], return_inverse=True)
        return Traits(self.features[used], lines, offsets)

    @classmethod
    def chain(cls, parts: Sequence["Traits"]) -> "Traits":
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
    traits: Sequence[Traits] = ()

    def select(self, chosen: Array) -> tuple["Questions", Array]:
        """These questions, and the rows that they had."""
        rows, offsets = groups.members(self.offsets, chosen)
        traits = [some.select(rows) for some in self.traits]
        return Questions(offsets, self.beliefs[rows], self.measures[rows], traits), rows

    @classmethod
    def chain(cls, parts: Sequence["Questions"]) -> "Questions":
        offsets, beliefs, measures, traits = zip(*parts, strict=True)
        return cls(
            groups.chained(list(offsets)),
            np.concatenate(beliefs),
            np.concatenate(measures),
            [Traits.chain(same) for same in zip(*traits, strict=True)],
        )


def as_measures(*columns: Array) -> Array:
    """A row of measurements from each column, or block of columns."""
    return np.concatenate([x if x.ndim == 2 else x[:, None] for x in columns], 1, dtype=np.float32)


def hashed(*templates: tuple[Array, ...]) -> Array:
    """A column of features for each template: its hashes or small numbers, taken together."""
    return np.stack([combine(*columns) + i for i, columns in enumerate(templates)], 1)


def crossed(hashes: Array, features: Array) -> Array:
    """Each hash together with each of its row of features, which may be ABSENT."""
    pairs = combine((hashes[:, None] * 0x9E3779B97F4A7C1 + features).ravel())
    return pairs.reshape(features.shape) * (features != ABSENT)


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
    weights: Sparse

    def state(self) -> State:
        arrays = {"inner": self.inner, "bias": self.bias, "outer": self.outer}
        return arrays | {"weights": self.weights.state()}

    @classmethod
    def from_state(cls, state: State, measures: int) -> "Ranker":
        width = len(state["outer"]) + 1
        return cls(
            checked(state["inner"], np.float32, (measures, width)),
            checked(state["bias"], np.float32, (width,)),
            checked(state["outer"], np.float32, (width - 1,)),
            Sparse.from_state(state["weights"], 1),
        )

    def _forward(self, questions: Questions) -> tuple[Array, Array]:
        sums = questions.measures @ self.inner + self.bias
        hidden = np.maximum(sums[:, 1:], 0)
        scores = questions.beliefs + sums[:, 0] + hidden @ self.outer
        for features, lines, offsets in questions.traits:
            totals = np.zeros((len(features), 1), np.float32)
            self.weights.add_to(totals, 0, features)
            scores += groups.sums(totals[lines, 0], offsets)
        return groups.log_shares(scores, questions.offsets), hidden

    def log_shares(self, questions: Questions) -> Array:
        """The logarithm of each row's probability."""
        return self._forward(questions)[0]

    def loss(self, questions: Questions, answers: Array) -> tuple[float, list[Array], list[Array]]:
        """The cross-entropy, and its gradients: for the network, and for each line of traits.

        `answers` says how often each row was the right one.
        """
        logs, hidden = self._forward(questions)
        asked = np.repeat(groups.sums(answers, questions.offsets), np.diff(questions.offsets))
        slopes = (asked * np.exp(logs) - answers).astype(np.float32)
        by_sum = np.hstack([slopes[:, None], np.outer(slopes, self.outer) * (hidden > 0)])
        by_line = [
            np.bincount(lines, np.repeat(slopes, np.diff(offsets)), len(features))
            for features, lines, offsets in questions.traits
        ]
        network = [questions.measures.T @ by_sum, by_sum.sum(axis=0), slopes @ hidden]
        return -float(answers @ logs), network, by_line

    @classmethod
    def fit(cls, questions: Questions, answers: Array, schedule: Schedule, seed: int) -> "Ranker":
        rng, count = np.random.default_rng(seed), questions.measures.shape[1]
        inner = rng.normal(0, count**-0.5, (count, _HIDDEN + 1)).astype(np.float32)
        inner[:, 0] = 0
        asked = rng.permutation(np.flatnonzero(groups.sums(answers, questions.offsets)))
        questions, rows = questions.select(asked)
        weights, traits = _with_numbers(questions.traits)
        ranker = cls(
            inner, np.zeros(_HIDDEN + 1, np.float32), np.zeros(_HIDDEN, np.float32), weights
        )
        if len(asked):
            # The floor keeps a measure that hardly varied here from counting hugely where it does.
            middle, spread = (
                questions.measures.mean(axis=0),
                questions.measures.std(axis=0).clip(0.5),
            )
            scaled = questions._replace(
                measures=(questions.measures - middle) / spread, traits=traits
            )
            ranker._descend(scaled, answers[rows], schedule, rng)
            ranker.inner /= spread[:, None]
            ranker.bias -= middle @ ranker.inner
        return cls(ranker.inner, ranker.bias, ranker.outer, weights.rounded())

    def _descend(
        self, questions: Questions, answers: Array, schedule: Schedule, rng: np.random.Generator
    ) -> None:
        count = len(questions.offsets) - 1
        size = min(_BATCH, max(count // 8, 8))
        batches = [
            questions.select(some) for some in np.array_split(np.arange(count), -(-count // size))
        ]
        used = _all_features([traits for batch, _ in batches for traits in batch.traits])
        adam, dropout = Adam([self.inner, self.bias, self.outer]), Dropout(schedule.dropout, rng)
        sparse = RowAdaGrad(self.weights.steps, np.ones(1), used, np.ones(len(used), np.float32))
        epochs = max(schedule.epochs, _LEAST_STEPS // len(batches))
        for epoch in range(epochs):
            for number, chosen in enumerate(rng.permutation(len(batches))):
                pace = min(1, 2 * (1 - (epoch + number / len(batches)) / epochs))
                batch, rows = batches[chosen]
                traits = [
                    x._replace(features=np.where(dropout.mask(x.features.shape), x.features, -1))
                    for x in batch.traits
                ]
                _, network, by_line = self.loss(batch._replace(traits=traits), answers[rows])
                adam.step(network, _RATE * pace, _DECAY / len(batches))
                for some, slopes in zip(traits, by_line, strict=True):
                    column, uses = (
                        slopes.astype(np.float32)[:, None],
                        np.ones(len(slopes), np.float32),
                    )
                    sparse.step(
                        sparse.collect(some.features, column, 0, uses),
                        schedule.sparse_rate * pace,
                        _SPARSE_DECAY,
                    )
        self.weights.steps *= 1 - schedule.dropout


def _all_features(traits: Sequence[Traits]) -> Array:
    """As one column."""
    return np.concatenate([x.features.ravel() for x in traits] or [np.empty(0, np.int64)])[:, None]


def _with_numbers(traits: Sequence[Traits]) -> tuple[Sparse, list[Traits]]:
    """Zero weights for the hashed features, and the traits with each one's number."""
    hashes = _all_features(traits)
    weights, numbers = numbered(hashes, np.ones(len(hashes), np.float32), 1, 1)
    parts = np.split(numbers, np.cumsum([x.features.size for x in traits], dtype=int))
    return weights, [
        x._replace(features=part.reshape(x.features.shape))
        for x, part in zip(traits, parts, strict=False)
    ]

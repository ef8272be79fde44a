"""The default method: a linear-chain CRF over the features of a window of words."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from simtag.archive import State
from simtag.methods.base import Table, Training
from simtag.network.encoder import Described, Encoder, Window
from simtag.network.features import Features
from simtag.words.lexicon import Lexicon
from thesaurus.compiled import Array

_TOKENS_AT_ONCE = 2048


def emissions(sums: Array, output: Array) -> tuple[Array, Array]:
    """The first sums are tag scores. Any others are a hidden layer, which adds to them."""
    size = output.shape[1]
    hidden = np.maximum(sums[:, size:], 0)
    return (sums[:, :size] + hidden @ output if len(output) else sums), hidden


@dataclass
class Crf:
    features: Features
    encoder: Encoder
    templates: Array
    output: Array
    transitions: Array | None

    @classmethod
    def train(cls, training: Training) -> Self:
        from simtag.methods.crf_training import train

        return train(cls, training)

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        features = Features.from_state(state["features"], lexicon)
        return cls(
            **{**state, "features": features, "encoder": Encoder.from_state(state["encoder"])}
        )

    def state(self) -> State:
        return {**vars(self), "features": self.features.state(), "encoder": self.encoder.state()}

    def describe(self, slots: Array) -> Table:
        return self.table(self.features.describe(slots))

    def table(self, words: Described) -> Table:
        return self.encoder.describe(words), words.codes

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        rows, codes = table[:2]
        padded, places = Window.of(ids, offsets)
        scores = np.empty((len(ids), self.output.shape[1]), np.float32)
        for start in range(
            0, len(ids), _TOKENS_AT_ONCE
        ):  # Each part stays in the processor's cache.
            part = slice(start, start + _TOKENS_AT_ONCE)
            window = Window(padded, places[part])
            sums = self.encoder.encode(rows, window, window.pairs(codes, self.templates))
            scores[part] = emissions(sums, self.output)[0]
        return scores

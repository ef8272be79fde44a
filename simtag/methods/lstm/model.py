"""An LSTM over the words' features, stacked on the CRF: it corrects the CRF's probabilities."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.features.speller import Speller
from simtag.features.words import Features
from simtag.learning import chain
from simtag.learning.encoder import Encoder, Window, checked_templates
from simtag.learning.learner import useful_sentences
from simtag.learning.recurrent import Recurrent, Trace
from simtag.methods.crf.model import Crf
from simtag.methods.interface import Method, Table
from simtag.system.archive import State, checked, require
from simtag.text.strings import Strings, offsets_of, ranges

_SENTENCES_AT_ONCE = 96
_LEAST_PROBABILITY = 1e-5


class Network(NamedTuple):
    recurrent: Recurrent
    output: Array  # From the states and the inputs.

    def forward(
        self, inputs: Array, offsets: Array, mask: Array | None = None
    ) -> tuple[Array, Array, Trace]:
        """Tag scores, what they were made from, and the trace."""
        states, trace = self.recurrent.forward(inputs, offsets)
        top = np.hstack([states if mask is None else states * mask, inputs])
        return top @ self.output, top, trace

    def scores(self, inputs: Array, offsets: Array) -> Array:
        """For any number of sentences of any length, in batches of like length."""
        offsets = useful_sentences(offsets, np.ones(len(inputs), bool))[1]
        sizes, scores = np.diff(offsets), np.empty((len(inputs), self.output.shape[1]), np.float32)
        order = np.argsort(sizes, kind="stable")
        for start in range(0, len(order), _SENTENCES_AT_ONCE):
            chosen = order[start : start + _SENTENCES_AT_ONCE]
            tokens = ranges(offsets[chosen], sizes[chosen])
            scores[tokens] = self.forward(inputs[tokens], offsets_of(sizes[chosen]))[0]
        return scores

    def blended(self, inputs: Array, below: Array, offsets: Array, blend: float) -> Array:
        """With the CRF's probabilities `below`, which have no columns if there is no CRF."""
        scores = blend * self.scores(np.hstack([inputs, below]), offsets)
        return (
            scores + (1 - blend) * np.log(below + _LEAST_PROBABILITY) if below.shape[1] else scores
        )


@dataclass
class Lstm(Method):
    features: Features
    crf: Crf | None
    encoder: Encoder
    templates: Array
    network: Network
    blend: float  # The network's share of the score. The CRF has the rest.
    transitions: Array | None = None

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        crf = state["crf"] and Crf.from_state(state["crf"], lexicon)
        features = crf.features if crf else Features.from_state(state["features"], lexicon)
        encoder, (weights, output) = (
            Encoder.from_state(state["encoder"], features),
            state["network"],
        )
        directions, states, _ = weights[1].shape
        inputs = encoder.width + (lexicon.size if crf else 0)
        require(directions in (1, 2))
        shapes = ((directions, rows, 4 * states) for rows in (inputs, states, 1))
        recurrent = Recurrent(
            *(checked(x, np.float32, shape) for x, shape in zip(weights, shapes, strict=True))
        )
        network = Network(
            recurrent, checked(output, np.float32, (directions * states + inputs, lexicon.size))
        )
        return cls(
            features,
            crf,
            encoder,
            checked_templates(state["templates"]),
            network,
            float(state["blend"]),
        )

    def state(self) -> State:
        return {
            "features": self.features.state(),
            "crf": self.crf and self.crf.state(),
            "encoder": self.encoder.state(),
            "templates": self.templates,
            "network": self.network,
            "blend": self.blend,
        }

    @property
    def speller(self) -> Speller:
        return self.features.speller

    def describe(self, slots: Array) -> Table:
        words = self.features.describe(slots)
        return (
            self.encoder.describe(words),
            words.codes,
            *(self.crf.table(words) if self.crf else ()),
        )

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        window = Window.of(ids, offsets)
        inputs = self.encoder.encode(table[0], window, window.pairs(table[1], self.templates))
        below = inputs[:, :0]
        if self.crf:
            scores = self.crf.score(table[2:], ids, offsets)
            below = chain.probabilities(scores, offsets, self.crf.transitions)
        return self.network.blended(inputs, below, offsets, self.blend)

    def similar(self, slots: Array) -> tuple[Array, Array] | None:
        return self.features.similar(slots)

    def reasons(self, sentence: Strings, here: int, ranked: Array) -> dict[str, float]:
        return self.crf.reasons(sentence, here, ranked) if self.crf else {}

"""The default method: a linear-chain CRF over the features of a window of words."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from logdice.compiled import Array, kernel
from logdice.simd import SIMD_WIDTH, load, maximum, spread, store
from simtag.features.lexicon import Lexicon
from simtag.features.speller import Speller
from simtag.features.words import Described, Features
from simtag.learning.encoder import Encoder, Window, checked_templates
from simtag.methods.interface import Method, Table
from simtag.system.archive import State, checked
from simtag.text.strings import Strings

_TOKENS_AT_ONCE = 2048  # Their sums stay in the processor's cache.


def emissions(sums: Array, output: Array) -> Array:
    """The first sums are tag scores. Any others are a hidden layer, which adds to them.

    The hidden layer is rectified where it is.
    """
    if not len(output):
        return sums
    scores = _rectify(sums, output.shape[1])
    scores += sums[:, output.shape[1] :] @ output
    return scores


@kernel
def _rectify(sums: Array, size: int) -> Array:
    scores, width = np.empty((len(sums), size), np.float32), sums.shape[1]
    for i in range(len(sums)):
        for tag in range(0, size, SIMD_WIDTH):
            store(scores, i * size + tag, size - tag, load(sums, i * width + tag, size - tag))
        for unit in range(size, width, SIMD_WIDTH):
            at, left = i * width + unit, width - unit
            store(sums, at, left, maximum(load(sums, at, left), spread(0)))
    return scores


@dataclass
class Crf(Method):
    features: Features
    encoder: Encoder
    templates: Array
    output: Array
    transitions: Array | None

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        features = Features.from_state(state["features"], lexicon)
        encoder, size = Encoder.from_state(state["encoder"], features), lexicon.size
        output = checked(state["output"], np.float32, (encoder.width - size, size))
        transitions = checked(state["transitions"], np.float32, (size + 1, size + 1))
        return cls(features, encoder, checked_templates(state["templates"]), output, transitions)

    def state(self) -> State:
        return {
            "features": self.features.state(),
            "encoder": self.encoder.state(),
            "templates": self.templates,
            "output": self.output,
            "transitions": self.transitions,
        }

    @property
    def speller(self) -> Speller:
        return self.features.speller

    def describe(self, slots: Array) -> Table:
        return self.table(self.features.describe(slots))

    def table(self, words: Described) -> Table:
        return self.encoder.describe(words), words.codes

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        rows, codes = table[:2]
        padded, places = Window.of(ids, offsets)
        parts = []
        for start in range(0, max(len(ids), 1), _TOKENS_AT_ONCE):
            window = Window(padded, places[start : start + _TOKENS_AT_ONCE])
            sums = self.encoder.encode(rows, window, window.pairs(codes, self.templates))
            parts.append(emissions(sums, self.output))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def similar(self, slots: Array) -> tuple[Array, Array] | None:
        return self.features.similar(slots)

    def reasons(self, sentence: Strings, here: int, ranked: Array) -> dict[str, float]:
        features, (best, second) = self.features, ranked[here]
        first = max(here - self.encoder.left, 0)
        end = min(here + self.encoder.right + 1, len(sentence))
        slots, ids = self.speller.type_slots(sentence, np.array([0, len(sentence)]))
        ids = ids[first:end]
        # A row for each token, so that one can change while its twins stay.
        words, rows = features.describe(slots[np.append(0, ids)]), np.arange(1, len(ids) + 1)

        def lead(described: Described) -> float:
            scores = self.score(self.table(described), rows, np.array([0, len(ids)]))[here - first]
            return float(scores[best] - scores[second])

        def fall(position: int, name: str) -> float:
            return full - lead(features.lacking(words, position - first + 1, name))

        full = lead(words)
        weights = {name: fall(here, name) for name in features.names}
        assert self.transitions is not None
        for other in (other for other in range(first, end) if other != here):
            steps = (self.transitions if other < here else self.transitions.T)[ranked[other, 0]]
            chained = float(steps[best] - steps[second]) if abs(other - here) == 1 else 0
            side = "before" if other < here else "after"
            weights[f"“{sentence.at(other)}” {side} it"] = fall(other, "") + chained
        return weights

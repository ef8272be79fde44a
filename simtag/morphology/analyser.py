"""Choosing a word's analysis: one of the combinations of XPOS and FEATS seen with its tag.

Words are decided one by one, so the work grows only linearly with the number of analyses.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array, kernel
from logdice.simd import SIMD_WIDTH, first_equal, largest, load, spread
from simtag.features import words as f
from simtag.features.cache import Rows, WordCache
from simtag.features.lexicon import Lexicon
from simtag.features.words import Features
from simtag.learning import chain
from simtag.learning.encoder import Encoder, Window, checked_templates
from simtag.system.archive import State, checked, checked_offsets, require
from simtag.text import spelling
from simtag.text.hashing import Index, combine
from simtag.text.strings import Strings

# A token's codes. GOVERNOR is the last frequent word before it, such as a preposition.
TAG, WORD, ENDING, GOVERNOR = range(4)
TEMPLATES = np.array(
    [
        *((0, TAG, offset, TAG) for offset in (-2, -1, 0, 1, 2)),
        (0, TAG, 0, ENDING),
        (0, TAG, 0, GOVERNOR),
        (-1, TAG, -1, ENDING),
        (1, TAG, 1, ENDING),
    ]
)
_TOKENS_AT_ONCE = 4096  # Their sums stay in the processor's cache.
DECISIVE = 50.0  # No score outweighs this bonus.


def token_codes(codes: Array, ids: Array, tags: Array) -> Array:
    """Row i + 1 is for token i; row 0 stands outside sentences."""
    table = np.ones((len(ids) + 1, 4), np.int64)
    table[1:, TAG] = tags + 3
    table[1:, WORD], table[1:, ENDING] = codes[ids, f.WORD], codes[ids, f.ENDING]
    return table


def token_pairs(codes: Array, ids: Array, offsets: Array, tags: Array, templates: Array) -> Array:
    table = token_codes(codes, ids, tags)
    tokens = np.arange(1, len(ids) + 1)
    frequent = np.maximum.accumulate(np.where(table[:, WORD] != 0, np.arange(len(table)), 0))[:-1]
    same_sentence = frequent > np.repeat(offsets[:-1], np.diff(offsets))
    table[1:, GOVERNOR] = table[frequent * same_sentence, WORD]
    return Window.of(tokens, offsets).pairs(table, templates)


def by_tag(tags: Array) -> list[tuple[int, Array]]:
    """Each tag of 0 or more that occurs, with its positions."""
    order = np.argsort(tags.astype(np.int16), kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(tags[order])) + 1)
    return [(int(tags[group[0]]), group) for group in groups if len(group) and tags[group[0]] >= 0]


@dataclass
class Analyser:
    """The analyses of tag t are numbered from firsts[t] to firsts[t + 1]."""

    features: Features
    encoder: Encoder
    templates: Array
    values: dict[str, Strings]
    firsts: Array
    output: Array
    # For each known pair of word and tag, the analyses that it had and the bonus that each gets.
    known: Array
    known_firsts: Array
    known_analyses: Array
    bonuses: Array

    def state(self) -> State:
        return {
            "features": self.features.state(),
            "encoder": self.encoder.state(),
            "templates": self.templates,
            "values": self.values,
            "firsts": self.firsts,
            "output": self.output,
            "known": self.known,
            "known_firsts": self.known_firsts,
            "known_analyses": self.known_analyses,
            "bonuses": self.bonuses,
        }

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Analyser:
        features = Features.from_state(state["features"], lexicon)
        encoder, count = Encoder.from_state(state["encoder"], features), len(state["output"])
        firsts, had = checked_offsets(state["firsts"], lexicon.size, count), len(state["bonuses"])
        require(np.diff(firsts).all() and all(len(x) == count for x in state["values"].values()))
        return cls(
            features,
            encoder,
            checked_templates(state["templates"]),
            state["values"],
            firsts,
            checked(state["output"], np.float32, (count, encoder.width)),
            checked(state["known"], np.int64, (None,)),
            checked_offsets(state["known_firsts"], len(state["known"]), had),
            checked(state["known_analyses"], np.int32, (had,), 0, count),
            checked(state["bonuses"], np.float32, (had,)),
        )

    @cached_property
    def _known(self) -> Index:
        return Index(self.known)

    @cached_property
    def _settled(self) -> Array:
        """For each known pair, and last for any other, its one decisive analysis, or -1."""
        firsts = self.known_firsts[:-1]
        alone = np.flatnonzero(np.diff(self.known_firsts) == 1)
        alone = alone[self.bonuses[firsts[alone]] >= DECISIVE]
        settled = np.full(len(firsts) + 1, -1)
        settled[alone] = self.known_analyses[firsts[alone]]
        return settled

    @cached_property
    def _outputs(self) -> list[Array]:
        return [part.T.copy() for part in np.split(self.output, self.firsts[1:-1])]

    @cached_property
    def _cache(self) -> WordCache:
        features, encoder = self.features, self.encoder

        def describe(slots: Array) -> Rows:
            words = features.describe(slots)
            return encoder.describe(words), words.codes, slots[:, spelling.KEY]

        return WordCache(features.speller, describe)

    def predict(self, words: Strings, offsets: Array, tags: Array) -> tuple[Array, Array]:
        (rows, codes, keys), ids = self._cache.lookup(words, offsets)
        (padded, places), pairs = (
            Window.of(ids, offsets),
            token_pairs(codes, ids, offsets, tags, self.templates),
        )
        entries = self._known.find(combine(keys[ids], tags))
        settled, certainty = self._settled[entries], np.ones(len(ids), np.float32)
        analyses = np.where(settled >= 0, settled, self.firsts[tags])
        doubtful = np.flatnonzero((settled < 0) & (np.diff(self.firsts) > 1)[tags])
        known = self.known_firsts, self.known_analyses, self.bonuses
        for start in range(0, len(doubtful), _TOKENS_AT_ONCE):
            tokens = doubtful[start : start + _TOKENS_AT_ONCE]
            sums = self.encoder.encode(rows, Window(padded, places[tokens]), pairs.take(tokens, 0))
            np.maximum(sums, 0, out=sums)
            for tag, members in by_tag(tags[tokens]):
                group, scores = tokens[members], sums.take(members, 0) @ self._outputs[tag]
                analyses[group] += _choose(scores, entries[group], *known, self.firsts[tag])
                if "fine" in self.values:
                    certainty[group] = chain.softmax(scores).max(axis=1)
        return analyses, certainty


@kernel
def _choose(
    scores: Array, entries: Array, firsts: Array, analyses: Array, bonuses: Array, first: int
) -> Array:
    """Add each word's bonuses to its scores, and pick the best."""
    chosen, size = np.zeros(len(scores), np.int64), scores.shape[1]
    for i in range(len(scores)):
        for k in range(firsts[entries[i]], firsts[entries[i] + 1] if entries[i] >= 0 else 0):
            if 0 <= analyses[k] - first < size:
                scores[i, analyses[k] - first] += bonuses[k]
        top = scores[i, 0]
        for column in range(size if size < SIMD_WIDTH else 0):
            chosen[i], top = (
                (column, scores[i, column]) if scores[i, column] > top else (chosen[i], top)
            )
        for column in range(0, size if size >= SIMD_WIDTH else 0, SIMD_WIDTH):
            at = min(column, size - SIMD_WIDTH)  # The last vector may overlap.
            floats = load(scores, i * size + at, SIMD_WIDTH)
            most = largest(floats)
            chosen[i] = at + first_equal(floats, spread(most)) if most > top else chosen[i]
            top = max(top, most)
    return chosen

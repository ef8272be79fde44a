"""Choosing a word's analysis: one of the combinations of XPOS and FEATS seen with its tag.

Words are decided one by one, so the work grows only linearly with the number of analyses.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.features import words as f
from simtag.features.cache import Rows, WordCache
from simtag.features.lexicon import Lexicon
from simtag.features.words import Features
from simtag.learning import chain
from simtag.learning.encoder import Encoder, Window, checked_templates
from simtag.system.archive import State, checked, checked_offsets, require
from simtag.text import spelling
from simtag.text.hashing import Index, combine
from simtag.text.strings import Strings, ranges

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
_TOKENS_AT_ONCE = 16_384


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
    def from_state(cls, state: State, lexicon: Lexicon) -> "Analyser":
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
        analyses, certainty = self.firsts[tags], np.ones(len(ids), np.float32)
        for start in range(0, len(ids), _TOKENS_AT_ONCE):
            for tag, group in by_tag(tags[start : start + _TOKENS_AT_ONCE]):
                first, end = self.firsts[tag : tag + 2]
                if end - first == 1:
                    continue
                group = group + start
                sums = self.encoder.encode(rows, Window(padded, places[group]), pairs[group])
                scores = np.maximum(sums, 0) @ self.output[first:end].T
                known = np.flatnonzero(entries[group] >= 0)
                starts = self.known_firsts[entries[group[known]]]
                sizes = self.known_firsts[entries[group[known]] + 1] - starts
                had = ranges(starts, sizes)
                scores[np.repeat(known, sizes), self.known_analyses[had] - first] += self.bonuses[
                    had
                ]
                analyses[group] += scores.argmax(axis=1)
                if "fine" in self.values:
                    certainty[group] = chain.softmax(scores).max(axis=1)
        return analyses, certainty

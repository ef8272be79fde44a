"""A trained method with its tagset: from arrays of words to arrays of tags."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.features.cache import WordCache
from simtag.features.lexicon import Lexicon
from simtag.features.listed import Limits
from simtag.features.rules import Rules, enforce
from simtag.learning import chain, groups
from simtag.methods.interface import Method, Table, Training
from simtag.methods.registry import method_class, train_method
from simtag.system.archive import State, require
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

_TOKENS_AT_ONCE = 16_384  # Their scores stay in the processor's cache.


class Prediction(NamedTuple):
    """Tag numbers, and the likeliest few with their probabilities. The chosen tag is the first."""

    tags: Array
    ranked: Array
    probabilities: Array


class SecondOpinion(NamedTuple):
    """A second opinion: a log-score for each token and tag, and a factor for the two together."""

    scores: Array
    sharpness: float


def _ranking(shares: Array, tags: Array, count: int) -> tuple[Array, Array]:
    keys = -shares
    keys[np.arange(len(tags)), tags] = -2
    ranked = tags[:, None] if count == 1 else np.argsort(keys, axis=1, kind="stable")[:, :count]
    return ranked, np.take_along_axis(shares, ranked, 1)


@dataclass
class Model:
    name: str
    tags: list[str]
    lexicon: Lexicon
    limits: Limits | None
    method: Method
    rules: Rules | None

    @classmethod
    def train(cls, training: Training) -> Model:
        name = training.options["method"]
        method = train_method(name, training)
        return cls(name, training.tags, training.lexicon, training.limits, method, training.rules)

    def state(self) -> State:
        return {
            "name": self.name,
            "tags": self.tags,
            "lexicon": self.lexicon.state(),
            "limits": self.limits and self.limits.listed.state(),
            "method": self.method.state(),
            "rules": self.rules and self.rules.tags,
        }

    @classmethod
    def from_state(cls, state: State, spelling: Spelling) -> Model:
        lexicon = Lexicon(spelling, *state["lexicon"])
        limits = Limits(Lexicon(spelling, *state["limits"])) if state["limits"] else None
        method = method_class(state["name"]).from_state(state["method"], lexicon)
        rules = None if state["rules"] is None else Rules.from_state(state["rules"], lexicon)
        require(len(state["tags"]) == lexicon.size == (limits.listed if limits else lexicon).size)
        return cls(state["name"], state["tags"], lexicon, limits, method, rules)

    @cached_property
    def names(self) -> Strings:
        return Strings.of(self.tags)

    def spell(self, words: Strings) -> Array:
        """The slots by which the model knows these words."""
        return self.method.speller.slots(words)

    def numbers(self, tags: Strings) -> Array:
        """Each tag's number, or UNTAGGED if the model lacks it."""
        return Index(self.names.hashes()).find(tags.hashes())

    @cached_property
    def _cache(self) -> WordCache:
        # No reference back to self, so that a dropped model's rows are freed at once.
        method, limits, rules = self.method, self.limits, self.rules

        def describe(slots: Array) -> Table:
            limited = (limits.rows(slots),) if limits else ()
            return *method.describe(slots), *limited, *((rules.describe(slots),) if rules else ())

        return WordCache(method.speller, describe)

    def predict(
        self,
        words: Strings,
        offsets: Array,
        given: Array | None = None,
        ranks: int = 0,
        advice: SecondOpinion | None = None,
    ) -> Prediction:
        """`given` tags are kept, and steer their neighbours."""
        table, ids = self._cache.lookup(words, offsets)
        if len(ids) <= _TOKENS_AT_ONCE:
            return self._predict(table, ids, offsets, given, ranks, advice)
        parts = []
        for first, last in groups.runs(offsets, _TOKENS_AT_ONCE):
            span = slice(offsets[first], offsets[last])
            cuts = offsets[first : last + 1]
            kept = None if given is None else given[span]
            own = advice and advice._replace(scores=advice.scores[span])
            parts.append(self._predict(table, ids[span], cuts - cuts[0], kept, ranks, own))
        return Prediction(*map(np.concatenate, zip(*parts, strict=True)))

    def _predict(
        self,
        table: Table,
        ids: Array,
        offsets: Array,
        given: Array | None,
        ranks: int,
        advice: SecondOpinion | None,
    ) -> Prediction:
        scores = self.method.score(table, ids, offsets)
        transitions = self.method.transitions
        if advice and transitions is not None:
            sharpness = np.float32(advice.sharpness)
            scores = (scores + advice.scores) * sharpness
            transitions = transitions * sharpness
        if self.limits:
            listed = table[-2 if self.rules else -1]
            scores += chain.FORBIDDEN * self.limits.forbidden(listed, ids, offsets)
        if self.rules:
            enforce(scores, table[-1], ids, chain.FORBIDDEN)
        if given is not None:
            enforce(scores, given, np.arange(len(ids), dtype=ids.dtype), chain.FORBIDDEN)
        tags = chain.decode(scores, offsets, transitions)
        if not ranks:
            return Prediction(tags, tags[:0], tags[:0])
        return Prediction(
            tags, *_ranking(chain.probabilities(scores, offsets, transitions), tags, ranks)
        )

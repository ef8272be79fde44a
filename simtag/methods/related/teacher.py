"""A tagger for one language, made from a relative's annotation and the language's own raw text.

It is a hidden Markov model with the relative's order of tags. A word's tags are first guessed from
its cognates, its affixes and its frequency, and then corrected by the places where it stands.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.features.hints import Hints
from simtag.features.rules import classes_of
from simtag.formats.corpus import tagset
from simtag.learning import chain
from simtag.methods.related.cognates import Vocabulary, cognates
from simtag.raw.evidence import Evidence
from simtag.text import spelling as s
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

# The settings were tuned on the development sets of seven pairs; near them, accuracy is flat.
SAMPLE_TOKENS = 40_000
MOST_WORDS = 20_000  # Of the relative's, the commonest.
BAND = 0.7  # Words whose frequencies differ by this logarithm have much the same tags.
SMOOTHING = 0.1  # The share of any guess that is left to the usual tags.
ROUNDS = 4
# A word's n places count as n ** PLACES, since they repeat each other's errors.
PLACES = 0.35
# Bounds on how much likelier one tag makes the next. Rare tags, such as that of foreign words,
# come in runs and would otherwise take over whole sentences.
LEAST_LIFT, MOST_LIFT = 0.05, 4
_SMALL, _CAPITAL, _FIRST = range(3)


def normalised(counts: Array) -> Array:
    return np.asarray(counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-12))


class _Text(NamedTuple):
    """Sentences as numbers of keys, of which the commonest come first."""

    keys: Strings
    uses: Array
    ids: Array
    offsets: Array
    capitals: Array

    @classmethod
    def of(cls, batch: Batch, spelling: Spelling) -> _Text:
        types, numbers = batch.words.distinct()
        keys, key_of = spelling.forms_and_keys(types)[1].distinct()
        uses = np.bincount(key_of[numbers])
        order = np.lexsort((keys.hashes(), -uses))
        capitals = _capitals(spelling.slots(types), numbers, batch.offsets)
        ids = np.argsort(order)[key_of[numbers]]
        return cls(keys[order], uses[order], ids, batch.offsets, capitals)


def _capitals(slots: Array, ids: Array, offsets: Array) -> Array:
    casings = np.where(slots[:, s.CASE] >= s.CAPITALISED, _CAPITAL, _SMALL)[ids]
    casings[offsets[:-1]] = _FIRST
    return casings


def _table(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """How often each pair occurs, leaving out those with a negative number."""
    codes = (rows * shape[1] + columns)[(rows >= 0) & (columns >= 0)]
    return np.bincount(codes, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


class _Order(NamedTuple):
    """What the relative tells of a token beside its word, as logarithms."""

    transitions: Array
    capitals: Array

    @classmethod
    def of(cls, other: _Text, labels: Array, size: int, own: _Text) -> _Order:
        path = np.insert(labels, other.offsets, size)
        pairs = _table(path[:-1], path[1:], (size + 1, size + 1)) + 0.5
        lift = pairs * pairs.sum() / pairs.sum(axis=0) / pairs.sum(axis=1)[:, None]
        cases = normalised(_table(labels, other.capitals, (size, 3))[:, :_FIRST] + 0.5).T
        # A language with fewer capitals than its relative may write any tag without one.
        mine, theirs = (np.mean(text.capitals == _CAPITAL) for text in (own, other))
        cases[_SMALL] = np.maximum(cases[_SMALL], max(SMOOTHING, 1 - mine / (theirs + 1e-9)))
        lifts = np.log(np.minimum(lift + LEAST_LIFT, MOST_LIFT), dtype=np.float32)
        return cls(lifts, np.log(np.vstack([cases, np.ones(size)])))

    def probabilities(self, shares: Array, ids: Array, offsets: Array, capitals: Array) -> Array:
        scores = np.log(shares, dtype=np.float32)[ids] + self.capitals.astype(np.float32)[capitals]
        return chain.probabilities(scores, offsets, self.transitions)


def _by_frequency(own: Array, other: Array, shares: Array, usual: Array) -> Array:
    """The tags of the relative's words that are about as frequent as each own word."""
    levels, rows = np.unique(np.log(own), return_inverse=True)
    near = np.exp(-(((levels[:, None] - np.log(other)) / BAND) ** 2) / 2)
    return normalised(near @ shares + 3 * usual)[rows]


def _in_context(guessed: Array, usual: Array, text: _Text, order: _Order, seen: Array) -> Array:
    """Each word's tags, given also those of the words around it. It was `seen` so many times."""
    shares = guessed
    for _ in range(ROUNDS):
        # No tag may grow far beyond its share in the relative.
        balanced = shares * usual / normalised(text.uses @ shares)
        tokens = order.probabilities(balanced, text.ids, text.offsets, text.capitals)
        fits = np.log(normalised(tokens / shares[text.ids] * usual) / usual + SMOOTHING)
        fit = np.stack([np.bincount(text.ids, tag) for tag in fits.T], axis=1) / text.uses[:, None]
        shares = (shares + chain.softmax(np.log(guessed) + seen[:, None] ** PLACES * fit)) / 2
    return shares


@dataclass
class Teacher:
    relative: Batch
    labels: Array
    tags: list[str]
    usual: Array  # Each tag's share of the relative's text.
    hints: Hints
    order: _Order
    kinship: float  # The share of the own text's words that have a cognate.

    @classmethod
    def of(cls, relative: Batch, evidence: Evidence) -> Teacher:
        """The relative has its tags in the column "tag"."""
        spelling, tags = evidence.spelling, tagset(relative)
        sample = evidence.sample(SAMPLE_TOKENS, 0)
        other, own = (
            _Text.of(x, spelling) for x in (relative, sample if len(sample) else relative)
        )
        labels = Index(Strings.of(tags).hashes()).find(relative.column("tag").hashes())
        counts = _table(other.ids, labels, (len(other.keys), len(tags)))
        usual, order = normalised(counts.sum(axis=0)), _Order.of(other, labels, len(tags), own)
        tagged = np.flatnonzero(counts.any(axis=1))[:MOST_WORDS]
        theirs = Vocabulary(other.keys[tagged].tolist(), other.uses[tagged] / len(relative))
        mine = Vocabulary(own.keys.tolist(), own.uses / len(own.ids))
        shares, found = normalised(counts[tagged]), cognates(mine, theirs)
        slots, respelled = spelling.slots(own.keys), spelling.slots(Strings.of(found.respelled))
        by_type = normalised(shares.sum(axis=0) + usual)
        by_frequency = _by_frequency(mine.frequencies, theirs.frequencies, shares, usual)
        by_affix = Hints.fit(respelled, shares, np.ones(len(shares))).shares(slots)
        alone = 1 - found.shares.sum(axis=1, keepdims=True)
        guessed = normalised(
            found.votes(shares)
            + alone * normalised((by_affix / by_type + SMOOTHING) * by_frequency)
            + SMOOTHING * by_frequency
        )
        # Punctuation and digits are alike in all languages, and show nothing of kinship.
        classes, their_classes = classes_of(slots), classes_of(respelled)
        for number in np.unique(their_classes[their_classes >= 0]):
            members = counts[tagged[their_classes == number]]
            guessed[classes == number] = normalised(members.sum(axis=0) + 1e-3 * usual)
        kinship = np.average(1 - alone[:, 0], weights=own.uses * (classes < 0) + 1e-9)
        seen = np.maximum(own.uses * min(evidence.usage.tokens / len(own.ids), 1), 1)
        hints = Hints.fit(
            np.vstack([slots, respelled]),
            np.vstack([_in_context(guessed, usual, own, order, seen), shares]),
            np.append(2 * np.sqrt(seen), np.ones(len(shares))),
        )
        return cls(relative, labels, tags, usual, hints, order, float(kinship))

    def probabilities(self, text: Batch, spelling: Spelling) -> Array:
        """Of each of the relative's tags, at each word."""
        if not len(text):
            return np.empty((0, len(self.tags)))
        slots, ids = spelling.type_slots(text.words)
        shares = self.hints.shares(slots) + SMOOTHING**2 * self.usual
        return self.order.probabilities(
            shares, ids, text.offsets, _capitals(slots, ids, text.offsets)
        )

"""Memory-based tagging: each word takes the vote of the stored cases nearest to its own."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.features.lexicon import Lexicon
from simtag.features.speller import Speller
from simtag.methods.frequent import log_shares
from simtag.methods.interface import UNTAGGED, Method, Table, Training
from simtag.methods.memory import cases
from simtag.methods.memory.cases import CaseBase
from simtag.system.archive import State, checked, require
from simtag.system.errors import Option, SimtagError
from simtag.text import characters, spelling
from simtag.text.hashing import Index, combine

PATTERN, UNKNOWN_PATTERN = "ddfWaa", "chnppddFasss"
RARE = 10  # Words seen at most this often stand in for unknown ones.
VALUES = 250  # A feature tells apart this many of its commonest values.
AMBITAG_SHARE = 0.05  # A rarer tag of a word is taken for a slip.

# The columns that describe a word. TAG is the tag that it was given.
KNOWN, AMBITAG, WORD, CAPITAL, HYPHEN, DIGIT, FIRST_LETTER = range(7)
LAST_LETTER = FIRST_LETTER + 5
COLUMNS = TAG = LAST_LETTER + 5
_OWN = {"f": AMBITAG, "W": WORD, "c": CAPITAL, "h": HYPHEN, "n": DIGIT}


def parse(pattern: str, known: bool) -> Array:
    """Rows of (offset, column). `d` and `a` count outwards; a `w` goes with the letter before."""
    match = re.fullmatch(rf"([dawchnpsW]*){'f' if known else 'F'}([awchnpsW]*)", pattern)
    if not match or max(map(pattern.count, "ps")) > 5 or not 0 < len(pattern) - (not known) <= 20:
        name, example = ("pattern", PATTERN) if known else ("unknown_pattern", UNKNOWN_PATTERN)
        raise SimtagError(
            Option(name, pattern), f": write it like {example}, with each d before the f"
        )
    features = [(0, _OWN[letter]) for letter in pattern if letter in _OWN]
    features += [(0, FIRST_LETTER + i) for i in range(pattern.count("p"))]
    features += [(0, LAST_LETTER + i) for i in range(pattern.count("s"))]
    for side, direction in ((match[1], -1), (match[2], 1)):
        for letter, column in (("d", TAG), ("a", AMBITAG), ("w", WORD)):
            features += [(direction * (i + 1), column) for i in range(side.count(letter))]
    return np.array(features, np.int64)


def _raw_values(lexicon: Lexicon, slots: Array, kinds_slot: int) -> Array:
    counts = lexicon.counts(slots)
    likely = counts > AMBITAG_SHARE * counts.sum(axis=1, keepdims=True)
    ambitag = np.zeros(len(slots), np.int64)
    for byte in np.packbits(likely, axis=1).T:
        ambitag = combine(ambitag, byte)
    classes = slots[:, kinds_slot]
    columns: list[Array] = [
        np.zeros(len(slots)),  # KNOWN is filled in later.
        np.where(slots[:, spelling.LENGTH] == spelling.EMPTY, 0, ambitag),
        slots[:, spelling.KEY],
        slots[:, spelling.CASE] >= spelling.CAPITALISED,
        classes & characters.HYPHEN,
        classes & characters.DIGIT,
        *(
            slots[:, edge] >> 56 - 8 * i & 255
            for edge in (spelling.HEAD, spelling.TAIL)
            for i in range(5)
        ),
    ]
    return np.stack([combine(x, np.full(len(x), k)) for k, x in enumerate(columns)])


@dataclass
class Memory(Method):
    lexicon: Lexicon
    values: list[Array]  # For each column, the hashes that it tells apart. Any other is 0.
    patterns: list[Array]  # For unknown words, then for known ones; likewise `bases`.
    bases: list[CaseBase]
    k: int
    backward: bool
    kinds_slot: int  # The slot whose bits tell of hyphens and digits.
    transitions: Array | None = None

    @classmethod
    def train(cls, training: Training) -> Self:
        options, lexicon, corpus = training.options, training.lexicon, training.corpus
        patterns = [parse(options["unknown_pattern"] or UNKNOWN_PATTERN, False)]
        patterns.append(parse(options["pattern"] or PATTERN, True))
        slots, ids = Speller(lexicon).type_slots(corpus.words, corpus.offsets)
        uses = np.bincount(ids)
        uses[0] = len(ids)
        values = []
        for column in _raw_values(lexicon, slots, spelling.KINDS):
            distinct, numbers = np.unique(column, return_inverse=True)
            values.append(distinct[np.argsort(-np.bincount(numbers, uses), kind="stable")[:VALUES]])
        model = cls(
            lexicon, values, patterns, [], options["k"] or 1, options["backward"], spelling.KINDS
        )
        (table,) = model.describe(slots)
        order, offsets = model._direction(corpus.offsets)
        ids, labels = ids[order], training.labels[order]
        # An untagged word is context: it has the tag that it most often had.
        context = np.where(labels != UNTAGGED, labels, lexicon.counts(slots).argmax(axis=1)[ids])
        tagged = labels != UNTAGGED
        rare = tagged & (lexicon.counts(slots).sum(axis=1)[ids] <= RARE)
        for pattern, kept in zip(patterns, (rare if rare.any() else tagged, tagged), strict=True):
            stored = _all_cases(table, ids, context.astype(np.int32), offsets, pattern)[kept]
            jeffrey = options["metric"] == "jeffrey"
            model.bases.append(cases.build(stored, labels[kept], lexicon.size, jeffrey))
        return model

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Self:
        values = [checked(column, np.int64, (None,)) for column in state["values"]]
        require(
            len(values) == COLUMNS and len(state["patterns"]) == 2 and state["k"] in range(1, 51)
        )
        require(state["kinds_slot"] in range(spelling.SLOTS))
        bases = []
        for pattern, case_base in zip(state["patterns"], state["bases"], strict=True):
            checked(
                checked(pattern, np.int64, (None, 2), -20, 21)[:, 1], np.int64, (None,), 0, TAG + 1
            )
            require((pattern[pattern[:, 1] == TAG, 0] < 0).all())
            bases.append(cases.from_state(case_base, len(pattern), lexicon.size))
        settings = int(state["k"]), bool(state["backward"]), state["kinds_slot"]
        return cls(lexicon, values, state["patterns"], bases, *settings)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon)

    def state(self) -> State:
        return {
            "values": self.values,
            "patterns": self.patterns,
            "bases": self.bases,
            "k": self.k,
            "backward": self.backward,
            "kinds_slot": self.kinds_slot,
        }

    @cached_property
    def _indexes(self) -> list[Index]:
        return [Index(values) for values in self.values]

    def _direction(self, offsets: Array) -> tuple[slice, Array]:
        if self.backward:
            return slice(None, None, -1), offsets[-1] - offsets[::-1]
        return slice(None), offsets

    def describe(self, slots: Array) -> Table:
        raw = _raw_values(self.lexicon, slots, self.kinds_slot)
        table = np.stack(
            [index.find(x) + 1 for index, x in zip(self._indexes, raw, strict=True)], 1
        )
        table[:, KNOWN] = self.lexicon.counts(slots).any(axis=1)
        return (table,)

    def score(self, table: Table, ids: Array, offsets: Array) -> Array:
        order, offsets = self._direction(offsets)
        size = self.lexicon.size
        patterns, bases = tuple(self.patterns), tuple(self.bases)
        votes = _tag(table[0], ids[order].copy(), offsets, patterns, bases, self.k, size)
        return log_shares(votes[order], self.lexicon.tag_totals)


@helper
def _case(
    table: Array, ids: Array, tags: Array, first: int, end: int, i: int, pattern: Array, out: Array
) -> None:
    for feature in range(len(pattern)):
        j, column = i + pattern[feature, 0], pattern[feature, 1]
        if column == TAG:
            out[feature] = tags[j] + 1 if j >= first else 0
        else:
            out[feature] = table[ids[j] if first <= j < end else 0, column]


@kernel
def _all_cases(table: Array, ids: Array, tags: Array, offsets: Array, pattern: Array) -> Array:
    out = np.empty((len(ids), len(pattern)), np.int32)
    for sentence in range(len(offsets) - 1):
        for i in range(offsets[sentence], offsets[sentence + 1]):
            _case(table, ids, tags, offsets[sentence], offsets[sentence + 1], i, pattern, out[i])
    return out


@kernel
def _tag(
    table: Array,
    ids: Array,
    offsets: Array,
    patterns: tuple[Array, ...],
    bases: tuple[CaseBase, ...],
    k: int,
    size: int,
) -> Array:
    votes, tags = np.zeros((len(ids), size), np.float32), np.zeros(len(ids), np.int32)
    case = np.empty(max(len(patterns[0]), len(patterns[1])), np.int32)
    for sentence in range(len(offsets) - 1):
        for i in range(offsets[sentence], offsets[sentence + 1]):
            known = table[ids[i], KNOWN]
            _case(
                table, ids, tags, offsets[sentence], offsets[sentence + 1], i, patterns[known], case
            )
            cases.vote(bases[known], case, k, votes[i])
            tags[i] = np.argmax(votes[i])
    return votes

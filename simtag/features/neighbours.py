"""The five annotated words most like any word, and their vote on its tag."""

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import Self

import numpy as np

from logdice.compiled import Array, helper, kernel
from logdice.nearest import Nearest, offer
from logdice.simd import add_scaled
from simtag.features.lexicon import Lexicon
from simtag.raw.space import Space
from simtag.raw.usage import Usage
from simtag.system.archive import checked, require
from simtag.system.errors import Option, SimtagError, log
from simtag.text import spelling
from simtag.text.hashing import find

VOTERS = 5
MAX_CANDIDATES = 20_000  # The commonest annotated words.
# Words on each side of a word, in a list sorted by beginnings or endings, that it is compared to.
REACH = 5
_ONE = 65535  # Similarities are stored as whole numbers.
_KEY, _HEAD, _TAIL = spelling.KEY, spelling.HEAD, spelling.TAIL


def has_annoy() -> bool:
    """It needs a compiler, so only on Linux is it always installed."""
    return find_spec("annoy") is not None


def _nearest(queries: Array, candidates: Array, count: int, search: str, seed: int) -> Nearest:
    from logdice import index

    if search == "annoy":
        if not has_annoy():
            raise SimtagError(
                Option("search", "annoy"),
                " needs Annoy; pip install annoy, or use ",
                Option("search", "exact"),
            )
        try:
            return index.annoy_nearest(queries, candidates, count, seed)
        except index.UnreliableIndex as problem:
            log.warning("This build of Annoy is unreliable (%s); using exact search.", problem)
    return index.exact_nearest(queries, candidates, count)


@dataclass
class Neighbours:
    """Row r holds the lexicon's numbers of the words most like word r of a Space, or -1.

    A word past the last row has none. A word is never its own neighbour,
    so that training sees the vote as an unknown word gets it.
    """

    lexicon: Lexicon
    numbers: Array
    scores: Array

    @classmethod
    def of(cls, lexicon: Lexicon, size: int, rows: Array, numbers: Array, scores: Array) -> Self:
        """A compact table of `size` rows, with these filled in."""
        small = len(lexicon.keys.words) < 2**15
        table = np.full((size, numbers.shape[1]), -1, np.int16 if small else np.int32)
        weights = np.zeros(table.shape, np.uint16)
        table[rows], weights[rows] = numbers, np.ceil(scores.clip(0, 1) * _ONE)
        return cls(lexicon, table, weights)

    def state(self) -> list[Array]:
        return [self.numbers, self.scores]

    @classmethod
    def from_state(cls, state: list[Array], lexicon: Lexicon) -> Self:
        numbers = checked(state[0], (np.int16, np.int32), (None, None), -1, len(lexicon.keys.words))
        require(numbers.size)
        return cls(lexicon, numbers, checked(state[1], np.uint16, numbers.shape))

    @cached_property
    def _sorted_spellings(self) -> tuple[Array, Array, Array]:
        slots = self.lexicon.spelling.slots(self.lexicon.keys.words)
        edges = np.stack([slots[:, _HEAD], slots[:, _TAIL]])
        order = np.argsort(edges, axis=1, kind="stable")
        return edges, order, np.take_along_axis(edges, order, 1)

    def by_context(self, rows: Array) -> tuple[Array, Array]:
        rows = rows * (rows < len(self.numbers))
        return self.numbers[rows, :VOTERS].astype(np.int32), self.scores[
            rows, :VOTERS
        ] / np.float32(_ONE)

    def add_vote(self, votes: Array, column: int, rows: Array, shares: Array) -> None:
        """Add the tag shares of the neighbours of each word's variants to some columns."""
        _vote(votes, column, self.lexicon.keys.shares, self.numbers, self.scores, rows, shares)

    def by_spelling(self, slots: Array) -> tuple[Array, Array]:
        """Other annotated words that share the most letters at the two ends."""
        return _by_spelling(self.lexicon.keys.index.slots, *self._sorted_spellings, slots)

    def vote_by_spelling(self, slots: Array) -> Array:
        votes, rows = (
            np.zeros((len(slots), self.lexicon.size), np.float32),
            np.arange(len(slots))[:, None].copy(),
        )
        _vote(
            votes,
            0,
            self.lexicon.keys.shares,
            *self.by_spelling(slots),
            rows,
            np.ones(rows.shape, np.float32),
        )
        return votes


class Shortlists:
    """For the words of a space, the annotated words with the nearest vectors.

    Ranking only these by logDice is quicker than ranking all annotated words, and tags better: a
    rare word's few contexts are shared by chance with many words that are otherwise unlike it.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        space: Space,
        search: str,
        seed: int,
        only: Array | None,
        length: int,
        most: int | None = None,
    ) -> None:
        self._lexicon, self._size = lexicon, min(len(space), most or len(space))
        self._queries = (
            np.arange(1, self._size) if only is None else only[(only > 0) & (only < self._size)]
        )
        numbers = np.argsort(-lexicon.keys.totals[:-1], kind="stable")[:MAX_CANDIDATES]
        slots = lexicon.spelling.slots(lexicon.keys.words[numbers])
        self._numbers, self._rows = np.append(numbers, -1), space.rows(slots)
        vectors = space.vectors[self._queries], space.embed(slots, self._rows)
        self._found = _nearest(*vectors, length, search, seed)

    def _neighbours(self, positions: Array, scores: Array, which: Array | slice) -> Neighbours:
        rows = self._queries[which]
        return Neighbours.of(self._lexicon, self._size, rows, self._numbers[positions], scores)

    def by_logdice(self, usage: Usage) -> Neighbours:
        """Words that only --vectors brought have no contexts, so they take no part."""
        shared = len(usage.space)
        inside, candidates = self._queries < shared, self._rows * (self._rows < shared)
        found = usage.logdice.rank(
            self._queries[inside], candidates, self._found.positions[inside], VOTERS
        )
        return self._neighbours(*found, inside)

    def by_cosine(self, voters: int = VOTERS, power: int = 1) -> Neighbours:
        positions, scores = (column[:, : voters + 1] for column in self._found)
        itself = np.append(self._rows, -1)[positions] == self._queries[:, None]
        others = np.argsort(itself, axis=1, kind="stable")[:, :voters]
        kept = (
            np.take_along_axis(x, others, 1)
            for x in (np.where(itself, -1, positions), scores**power)
        )
        return self._neighbours(*kept, slice(None))  # type: ignore[call-arg]


@kernel
def _vote(
    votes: Array,
    column: int,
    tags: Array,
    numbers: Array,
    scores: Array,
    rows: Array,
    shares: Array,
) -> None:
    target, source, size = votes.reshape(-1), tags.reshape(-1), tags.shape[1]
    for i in range(len(rows)):
        for variant in range(rows.shape[1]):
            row, total = rows[i, variant], np.float32(1e-9)
            if row >= len(numbers) or not shares[i, variant]:
                continue
            for k in range(numbers.shape[1]):
                total += np.float32(scores[row, k] * (numbers[row, k] >= 0))
            for k in range(numbers.shape[1]):
                if numbers[row, k] >= 0:
                    weight = shares[i, variant] * np.float32(scores[row, k]) / total
                    add_scaled(
                        target,
                        i * votes.shape[1] + column,
                        source,
                        numbers[row, k] * size,
                        size,
                        weight,
                    )


@helper
def _shared_letters(a: int, b: int) -> int:
    count = 0
    while count < 8 and (a ^ b) >> (56 - 8 * count) == 0 and a >> (56 - 8 * count) & 255:
        count += 1
    return count


@kernel
def _by_spelling(
    index: Array, edges: Array, order: Array, sorted_edges: Array, slots: Array
) -> tuple[Array, Array]:
    numbers = np.full((len(slots), VOTERS), -1, np.int32)
    scores = np.zeros((len(slots), VOTERS), np.float32)
    for i in range(len(slots)):
        itself = find(index, slots[i, _KEY])
        for side in range(2):
            low, high = 0, order.shape[1]
            while low < high:
                middle = (low + high) >> 1
                if sorted_edges[side, middle] < slots[i, _HEAD + side]:
                    low = middle + 1
                else:
                    high = middle
            for place in range(max(low - REACH, 0), min(low + REACH + 1, order.shape[1])):
                other = order[side, place]
                listed = other == itself
                for k in range(VOTERS):
                    listed |= numbers[i, k] == other
                head = _shared_letters(slots[i, _HEAD], edges[0, other])
                tail = _shared_letters(slots[i, _TAIL], edges[1, other])
                if not listed:
                    offer(numbers[i], scores[i], other, ((head + tail) / 16) ** 2)
    return numbers, scores

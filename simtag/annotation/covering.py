"""A text's word types as points, and the few of them that lie nearest to most of the others."""

import numpy as np

from logdice.compiled import Array
from logdice.vectors import unit_rows
from simtag.raw.space import Space
from simtag.text import spelling as s
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.strings import offsets_of

# These two were tuned on the African development sets.
CAPITAL = 0.6  # The length that being a name adds to a vector of length 1.
SHARED = 0.75  # What a label tells of another word with the same vector, against 1 of its own.

AGAIN = 0.1  # What is left to learn of a word that has a label.
FOLLOWING = 1.5  # The word after tells more of a tag than the word before does.
POOL = 800  # Types compared at once. The commonest are all there, and a sample stands for the rest.
MOST_TOKENS = 500  # Of one type, among which the typical one is sought.


class Types:
    """Types are told apart by their keys, but a name is not the word that it is spelled like."""

    def __init__(self, text: Batch, slots: Array, ids: Array, space: Space) -> None:
        """`slots` and `ids` are the text's `type_slots`."""
        rows, starts = space.rows(slots), text.offsets[:-1]
        capital = (slots[:, s.CASE] >= s.CAPITALISED)[ids]
        capital[starts] &= space.capital_rate(space.tallies[rows[ids[starts]]]) > 0.5
        self.of_tokens, firsts = Index().add(slots[ids, s.KEY] + capital)
        self.uses = np.bincount(self.of_tokens)
        vectors = space.embed(slots[ids[firsts]], rows[ids[firsts]])
        vectors = unit_rows(vectors - vectors.mean(axis=0))
        # A last row of zeros stands outside sentences.
        self._vectors = np.pad(
            unit_rows(np.column_stack([vectors, np.float32(CAPITAL) * capital[firsts]])),
            ((0, 1), (0, 0)),
        )
        self._before, self._after = np.roll(self.of_tokens, 1), np.roll(self.of_tokens, -1)
        self._before[starts] = self._after[text.offsets[1:] - 1] = -1
        self._tokens, self._starts = (
            np.argsort(self.of_tokens, kind="stable"),
            offsets_of(self.uses),
        )

    def tokens(self, number: int) -> Array:
        return self._tokens[self._starts[number] : self._starts[number + 1]]

    def typical(self, tokens: Array) -> int:
        """The token with the most usual neighbours, which is likeliest to have the usual tag."""
        tokens = tokens[:: len(tokens) // MOST_TOKENS + 1]
        before, after = (self._vectors[side[tokens]] for side in (self._before, self._after))
        usual = before @ before.mean(axis=0) + FOLLOWING * (after @ after.mean(axis=0))
        return int(tokens[usual.argmax()])

    def _told(self, asked: Array, others: Array) -> Array:
        return SHARED * np.maximum(self._vectors[asked] @ self._vectors[others].T, 0) ** 2

    def covering(self, count: int, mass: Array, known: Array, rng: np.random.Generator) -> Array:
        """Up to `count` different types, each telling most about the `mass` still untold.

        This is greedy facility location. The types under the mask `known` have labels already.
        """
        mass = mass * np.where(known, AGAIN, 1)
        # Priority sampling: the weights are unbiased for the mass of all types.
        priority = mass / (1 - rng.random(len(mass)))
        order = np.argsort(-priority)[: min(POOL + 1, np.count_nonzero(mass))]
        pool, threshold = order[:POOL], priority[order[POOL:]].sum()
        weights = (np.maximum(mass[pool], threshold) * ~known[pool]).astype(np.float32)
        told = self._told(np.flatnonzero(known), pool).max(axis=0, initial=0) * ~known[pool]
        tells = self._told(pool, pool) * ~known[pool, None]
        picks: list[int] = []
        np.fill_diagonal(tells, 0)
        for _ in range(min(count, len(pool))):
            gains = np.maximum(tells - told, 0) @ weights + mass[pool] * (1 - told)
            gains[picks] = -1
            picks.append(int(gains.argmax()))
            told = np.maximum(told, tells[picks[-1]] * ~known[pool])
            told[picks[-1]] = 1
        return pool[picks]

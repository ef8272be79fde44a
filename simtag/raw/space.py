"""What raw text says of any word: how often it comes, how it is capitalised, and its vector."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logdice.compiled import Array, dot, helper, kernel
from logdice.simd import add_row, add_scaled, prefetch
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN
from simtag.system.archive import State, checked, require
from simtag.text import spelling
from simtag.text.hashing import Index, find

VARIANTS = 3  # The most spellings that a word typed without marks is taken to stand for.
_KEY, _CORE, _LOOSE, _STYLE = spelling.KEY, spelling.CORE, spelling.LOOSE, spelling.STYLE
PLAIN = 1  # A bit of the STYLE slot: the word's sentence was typed without marks.
_MOST_SEEN = 2**16 - 1


@dataclass
class Space:
    """Words are known by their hashes alone, commonest first.

    Row 0 stands for every word that the raw text lacks; affixes give those their vectors.
    """

    hashes: Array
    loose: Array
    tallies: Array
    vectors: Array
    affix_slots: list[int]
    affixes: Array
    affix_vectors: Array
    capital_prior: list[float]  # Added to a word's capitals, and to its chances of one.

    def __len__(self) -> int:
        return len(self.hashes)

    def state(self) -> State:
        return {
            "hashes": self.hashes,
            "loose": self.loose,
            "tallies": self._small_tallies,
            "vectors": self.vectors,
            "affix_slots": self.affix_slots,
            "affixes": self.affixes,
            "affix_vectors": self.affix_vectors,
            "capital_prior": self.capital_prior,
        }

    @cached_property
    def _small_tallies(self) -> Array:
        return self.tallies.astype(np.min_scalar_type(self.tallies.max()))

    @classmethod
    def from_state(cls, state: State) -> Space:
        size, (rows, width) = len(state["hashes"]), state["vectors"].shape
        require(size and (rows == size or not width))
        require(all(slot in range(spelling.SLOTS) for slot in state["affix_slots"]))
        require(len(state["affixes"]) <= len(state["affix_vectors"]))
        added, chances = map(float, state["capital_prior"])
        return cls(
            checked(state["hashes"], np.int64, (size,)),
            checked(state["loose"], np.int32, (size,)),
            checked(state["tallies"].astype(np.int32), np.int32, (size, 3), 0),
            checked(state["vectors"], np.int8, (rows, width)),
            state["affix_slots"],
            checked(state["affixes"], np.int64, (None,)),
            checked(state["affix_vectors"], np.int8, (None, width)),
            [added, chances],
        )

    @cached_property
    def coarse(self) -> Space:
        """For a model: four bits a value, and two bytes a count. Dropout adds far more noise."""
        shrink = np.minimum(_MOST_SEEN / np.maximum(self.tallies[:, SEEN, None], 1), 1)
        return replace(
            self,
            tallies=(self.tallies * shrink).round().astype(np.int32),
            vectors=_four_bits(self.vectors),
        )

    def without_vectors(self) -> Space:
        none = np.empty((0, 0), np.int8)
        return replace(self, vectors=none, affixes=self.affixes[:0], affix_vectors=none)

    @cached_property
    def index(self) -> Index:
        return Index(self.hashes)

    @cached_property
    def _indexes(self) -> tuple[Array, Array, Array, Array]:
        """Of keys and of loose keys, then each loose key's first row and each row's next."""
        loose = Index(room=len(self))
        numbers, firsts = loose.add(self.loose.astype(np.int64))
        return self.index.slots, loose.slots, firsts, _successors(numbers)

    @cached_property
    def _affixes(self) -> tuple[Array, Array, Array]:
        return Index(self.affixes).slots, self.affix_vectors, np.array(self.affix_slots, np.int64)

    def variants(self, slots: Array) -> tuple[Array, Array]:
        """The rows that each word may stand for, likeliest first (0 pads), and their shares.

        That is its own row if it has one. "etc." that the raw text has only as "etc" takes the row
        of that. Any other word, and every PLAIN one, takes those that match it loosely.
        """
        return _variants(*self._indexes, self.tallies, slots)

    def rows(self, slots: Array) -> Array:
        """Each word's likeliest row."""
        return self.variants(slots)[0][:, 0].copy()

    def capital_rate(self, tallies: Array) -> Array:
        return _capital_rates(tallies, *self.capital_prior)

    def summed(self, rows: Array) -> Array:
        """The tallies of each word's variants together."""
        return self.tallies[rows].sum(axis=1, dtype=np.int32)

    def embed(self, slots: Array, rows: Array) -> Array:
        """A vector of length 1 for each word."""
        vectors, rows = (
            np.zeros((len(rows), self.vectors.shape[1]), np.float32),
            rows.reshape(-1, 1),
        )
        self.embed_into(vectors, 0, 1.0, slots, rows, np.ones(rows.shape, np.float32))
        return vectors

    def embed_into(
        self, zeros: Array, column: int, length: float, slots: Array, rows: Array, shares: Array
    ) -> None:
        """The same from each word's variants, into some columns."""
        _embed(zeros, column, length, self.vectors, *self._affixes, slots, rows, shares)


@helper
def capital_rate(capitalised: int, inside: int, added: float, chances: float) -> float:
    """How often the raw text gives a word a capital inside a sentence."""
    return (capitalised + added) / (inside + chances)


@kernel
def _capital_rates(tallies: Array, added: float, chances: float) -> Array:
    rates = np.empty(len(tallies))
    for i in range(len(rates)):
        rates[i] = capital_rate(tallies[i, CAPITALISED], tallies[i, INSIDE], added, chances)
    return rates


@kernel
def _four_bits(vectors: Array) -> Array:
    """Only a vector's direction counts, so each is scaled by itself."""
    coarse = np.empty(vectors.shape, np.int8)
    for i in range(len(vectors)):
        most = 1
        for d in range(vectors.shape[1]):
            most = max(most, abs(int(vectors[i, d])))
        scale = np.float32(8 / most)
        for d in range(vectors.shape[1]):
            coarse[i, d] = min(np.rint(vectors[i, d] * scale), np.float32(7))
    return coarse


@kernel
def _successors(groups: Array) -> Array:
    following, latest = np.zeros(len(groups), np.int32), np.zeros(len(groups) + 1, np.int32)
    for row in range(len(groups) - 1, 0, -1):
        following[row], latest[groups[row]] = latest[groups[row]], row
    return following


@kernel
def _variants(
    index: Array, loose: Array, firsts: Array, following: Array, tallies: Array, slots: Array
) -> tuple[Array, Array]:
    rows, shares = (
        np.zeros((len(slots), VARIANTS), np.int64),
        np.zeros((len(slots), VARIANTS), np.float32),
    )
    for i in range(len(slots)):
        own = find(index, slots[i, _KEY])
        group = find(loose, slots[i, _LOOSE]) if own < 0 or slots[i, _STYLE] & PLAIN else -1
        if group < 0:
            rows[i, 0], shares[i, 0] = own if own >= 0 else max(find(index, slots[i, _CORE]), 0), 1
            continue
        row, total = firsts[group], 0.0
        for k in range(VARIANTS):
            rows[i, k], shares[i, k] = row, tallies[row, SEEN] + (k == 0)
            row, total = following[row], total + shares[i, k]
        for k in range(VARIANTS):
            shares[i, k] /= total
    return rows, shares


@kernel
def _embed(
    zeros: Array,
    column: int,
    length: float,
    vectors: Array,
    index: Array,
    affix_vectors: Array,
    columns: Array,
    slots: Array,
    rows: Array,
    shares: Array,
) -> None:
    size, target = vectors.shape[1], zeros.reshape(-1)
    known, affixes = vectors.reshape(-1), affix_vectors.reshape(-1)
    for i in range(len(rows)):
        at = i * zeros.shape[1] + column
        prefetch(known, rows[min(i + 4, len(rows) - 1), 0] * size)
        for k in range(rows.shape[1]):
            if rows[i, k]:
                add_scaled(target, at, known, rows[i, k] * size, size, shares[i, k])
        for k in range(0 if rows[i, 0] else len(columns)):
            affix = find(index, slots[i, columns[k]])
            if affix >= 0:
                add_row(target, at, affixes, affix * size, size)
        vector = target[at : at + size]
        scale = np.float32(length / np.sqrt(dot(vector, vector) + 1e-9))
        for d in range(size):
            vector[d] *= scale

"""How morphemes combine, by the counts of some of an inventory's analyses.

Training makes one grammar for each fold, so that it meets new words as often as glossing will.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.glossing.inventory import NEW, Inventory
from simtag.glossing.letters import Letters
from simtag.learning import groups
from simtag.text.hashing import Index, combine
from simtag.text.strings import ranges

# The categories of morpheme. Each common affix is a category of its own, numbered after these.
WORD_EDGE, STEM, RARE_AFFIX, FIRST_AFFIX = range(4)
CATEGORIES = 160
LONGEST_SHAPE = 32  # Letters, of a shape or a new stem within a longer word.
IMPOSSIBLE = -1e9
_ALPHABET = 128  # Rarer letters count as one.
_OTHER_LETTERS = 20  # About how many letters share the probability of that one.
# These three are in words.
_LISTED = 0.3  # What a dictionary's entry counts for.
_EXPECTED_SHAPES = 1.5  # What the shapes that other morphemes suggest count for.
_DISCOUNT = 0.85  # Taken from each pair of morphemes, and left to pairs that were not seen.


class HashCounts:
    """The sum of the weights of each hash."""

    def __init__(self, hashes: Array, weights: Array) -> None:
        self.index = Index(hashes[weights > 0])
        numbers = self.index.find(hashes) + 1
        self.sums = np.append(np.bincount(numbers, weights, self.index.size + 1)[1:], 0)

    def __getitem__(self, hashes: Array) -> Array:
        return self.sums[self.index.find(hashes)]


def smoothed(counts: Array, usual: Array, strength: float = 1) -> Array:
    """Each row's shares, nearer the usual ones the more varied it is (Witten and Bell)."""
    variety = strength * np.count_nonzero(counts, axis=-1, keepdims=True) + 1e-3
    return (counts + variety * usual) / (counts.sum(axis=-1, keepdims=True) + variety)


def counted(shape: tuple[int, ...], places: tuple[Array, ...], weights: Array | None) -> Array:
    cells = np.ravel_multi_index(places, shape)
    return np.bincount(cells, weights, int(np.prod(shape))).reshape(shape)


class Bigrams(NamedTuple):
    """A bigram model of morphemes, in logarithms. The last two stand for a word's edge and NEW."""

    categories: Array
    steps: Array  # From category to category: before the word has had a stem, and after.
    within_category: Array
    unpaired: Array  # What each morpheme leaves to followers that it never had.
    pairs: Array  # The slots of an index.
    paired: Array


@dataclass
class Grammar:
    inventory: Inventory
    uses: Array  # Of each analysis.
    listed: Array  # Of each morpheme.

    @classmethod
    def whole(cls, inventory: Inventory) -> Grammar:
        return cls(inventory, inventory.uses, inventory.listed)

    @cached_property
    def morphemes(self) -> Array:
        """Of each part of the inventory's analyses, like the next two."""
        return self.inventory.morphemes[self.inventory.parts].astype(np.int64)

    @cached_property
    def part_uses(self) -> Array:
        return np.repeat(self.uses, np.diff(self.inventory.offsets))

    @cached_property
    def seen(self) -> Array:
        """New words are more like rare words than like running text, so each word counts once."""
        return np.minimum(self.part_uses, 1.0)

    @cached_property
    def words_with(self) -> Array:
        """Each morpheme's number of different words."""
        return np.bincount(self.morphemes, self.seen, len(self.listed) + 2)

    @cached_property
    def uses_of(self) -> Array:
        return np.bincount(self.morphemes, self.part_uses, len(self.listed) + 2)

    @cached_property
    def knows(self) -> Array:
        return (self.words_with > 0) | np.append(self.listed, [False, False])

    @cached_property
    def gloss_counts(self) -> HashCounts:
        """The words and dictionary entries that have each gloss."""
        return HashCounts(self.inventory.gloss_hashes[:-1], self.words_with[:-2] + self.listed)

    @cached_property
    def is_stem(self) -> Array:
        return self.categories == STEM

    @cached_property
    def categories(self) -> Array:
        categories = np.append(np.where(self.inventory.stems, STEM, RARE_AFFIX), [WORD_EDGE, STEM])
        affixes = np.flatnonzero((categories == RARE_AFFIX) & (self.words_with > 1))
        by_use = np.argsort(-self.words_with[affixes], kind="stable")
        common = affixes[by_use[: CATEGORIES - FIRST_AFFIX]]
        categories[common] = FIRST_AFFIX + np.arange(len(common))
        return categories

    @cached_property
    def bigrams(self) -> Bigrams:
        offsets = self.inventory.offsets
        categories = self.categories
        edge = len(self.listed)
        lefts = np.insert(self.morphemes, offsets[:-1], edge)
        rights = np.insert(self.morphemes, offsets[1:], edge)
        sizes = np.diff(offsets) + 1
        weights = np.repeat(np.minimum(self.uses, 1.0), sizes)
        stems = np.cumsum(categories[lefts] == STEM)
        has_stem = stems > np.repeat(stems[np.cumsum(sizes) - sizes], sizes)
        size = max(int(categories.max()) + 1, FIRST_AFFIX)
        counts = counted(
            (2, size, size), (has_stem, categories[lefts], categories[rights]), weights
        )
        usual = counts.sum(axis=1, keepdims=True) + 0.1
        steps = smoothed(counts, usual / usual.sum(axis=2, keepdims=True))
        mass = np.maximum(self.words_with - 0.5, 0) + _LISTED * self.knows
        mass[edge] = 1
        mass[NEW] = 1 + 0.5 * np.count_nonzero((self.words_with == 1) & (categories == STEM))
        within = mass / np.maximum(np.bincount(categories, mass), 1e-9)[categories]
        pairs = Index()
        lefts = lefts[weights > 0]
        rights = rights[weights > 0]
        numbers, firsts = pairs.add(combine(lefts, rights))
        followed, varied = (np.bincount(x, minlength=edge + 2) for x in (lefts, lefts[firsts]))
        paired = (np.bincount(numbers) - _DISCOUNT) / followed[lefts[firsts]]
        unpaired = np.where(followed, _DISCOUNT * varied / np.maximum(followed, 1), 1)
        return Bigrams(
            categories, np.log(steps), _log(within), np.log(unpaired), pairs.slots, np.log(paired)
        )

    @cached_property
    def allomorph_words(self) -> Array:
        """With a last value for NEW."""
        return np.bincount(self.inventory.parts, self.seen, len(self.inventory.shapes) + 1)

    @cached_property
    def shape_scores(self) -> Array:
        """The logarithm of each allomorph's share of its morpheme."""
        owners, prior = self.inventory.morphemes, _EXPECTED_SHAPES
        shares = (self.allomorph_words[:-1] + prior * self.inventory.expected) / (
            self.words_with[owners] + prior
        )
        return _log(shares * self.knows[owners])

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """Where each part begins and ends among the inventory's letters."""
        inventory = self.inventory
        lengths = inventory.lengths[inventory.parts]
        ends = np.cumsum(lengths) + groups.owners(inventory.offsets) + 1
        return ends - lengths, ends

    @cached_property
    def _stem_letters(self) -> tuple[Index, Array, Array, Array]:
        """The alphabet; and log-probabilities of a stem's next letter, last letter and length."""
        starts, ends = self.spans
        stems = np.flatnonzero(
            (self.categories[self.morphemes] == STEM) & (self.seen > 0) & (ends > starts)
        )
        stems = stems[np.unique(self.inventory.parts[stems], return_index=True)[1]]
        lengths = (ends - starts)[stems]
        codes = self.inventory.letters.codes[ranges(starts[stems], lengths)] + 1
        letters, counts = np.unique(codes, return_counts=True)
        alphabet = Index(letters[np.argsort(-counts, kind="stable")][:_ALPHABET])
        numbers = alphabet.find(codes) + 1
        size = alphabet.size + 1
        before = np.roll(numbers, 1)
        lasts = np.cumsum(lengths) - 1
        before[lasts + 1 - lengths] = size
        usual = (np.bincount(numbers, minlength=size) + 1) / (len(numbers) + size)
        following = smoothed(counted((size + 1, size), (before, numbers), None), usual, 2)
        following[:, 0] /= _OTHER_LETTERS
        last = smoothed(np.bincount(numbers[lasts], minlength=size), usual, 2) / usual
        sizes = np.bincount(lengths.clip(0, LONGEST_SHAPE), minlength=LONGEST_SHAPE + 1) + 0.5
        # Rounded so that sums are exact, and so do not depend on the words that came before.
        following, last = (np.rint(np.log(x) * 4096) / 4096 for x in (following, last))
        return alphabet, following, last, np.log(sizes / sizes.sum())

    def new_stems(self, letters: Letters) -> tuple[Array, Array, Array]:
        """A stretch is spelled like a stem with the score opening[start] + closing[end] + that
        of its length."""
        alphabet, following, last, lengths = self._stem_letters
        numbers = alphabet.find(letters.codes + 1) + 1
        running = np.cumsum(following[np.roll(numbers, 1), numbers])
        return following[-1, numbers] - running, np.roll(running + last[numbers], 1), lengths


def _log(shares: Array) -> Array:
    return np.log(shares, out=np.full(len(shares), IMPOSSIBLE), where=shares > 0)

"""How often each annotated word had each tag."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.raw.space import PLAIN
from simtag.system.archive import checked, require
from simtag.text import spelling as s
from simtag.text.characters import LETTER
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

# A tag from a word list counts this much, so that annotation always outweighs it.
LISTED = 0.001


# Text is taken to lack its marks where this many marked words would be expected in a sentence
# that has none. Marks are no habit of an annotation in which a smaller share of words has them.
_EXPECTED_MARKED, _FEW_MARKED = 1.5, 0.01
AS_TYPED, RESTORED, DROPPED = "as typed", "restored", "dropped"


class Habits(NamedTuple):
    """How the annotation is written, and so how to read a sentence that is written otherwise."""

    # A sentence of this many words without a mark is PLAIN. With 1 every sentence is; with 0 none.
    plain_from: int
    # They are RESTORED in a sentence that has one case only, or DROPPED if the annotation has.
    capitals: str

    @classmethod
    def of(cls, slots: Array, uses: Array) -> Habits:
        words = uses * (slots[:, s.KINDS] & LETTER != 0)
        with_marks = words[slots[:, s.KINDS] & s.MARKED != 0].sum() / max(words.sum(), 1)
        plain_from = (
            max(round(_EXPECTED_MARKED / with_marks), 2)
            if with_marks > _FEW_MARKED
            else 0
            if with_marks
            else 1
        )
        cases = set(np.unique(slots[words > 0, s.CASE]).tolist()) - {s.CASELESS}
        return cls(plain_from, RESTORED if len(cases) > 1 or s.CAPITALISED in cases else DROPPED)


class TagCounts:
    """A row of counts for each word, and a last row of zeros, which row number -1 picks."""

    def __init__(
        self, words: Strings, hashes: Array, entries: tuple[Array, Array, Array], size: int
    ):
        """Of words with the same hash, the first stands for all."""
        self.index = Index(room=len(words))
        merged, firsts = self.index.add(hashes)
        self.firsts, self.words, (numbers, tags, counts) = firsts, words[firsts], entries
        cells, known = merged[numbers].astype(np.int64) * size + tags, merged[numbers] >= 0
        sums = np.bincount(cells[known], counts[known], (len(firsts) + 1) * size)
        self.counts = sums.astype(np.float32).reshape(-1, size)
        self.totals = self.counts.sum(axis=1)

    @cached_property
    def shares(self) -> Array:
        return self.counts / np.maximum(self.totals, 1e-9)[:, None]


class Lexicon:
    """Entry i says that forms[numbers[i]] had tags[i] counts[i] times, out of `size` tags."""

    def __init__(
        self,
        spelling: Spelling,
        forms: Strings,
        numbers: Array,
        tags: Array,
        counts: Array,
        size: int,
        habits: Sequence[Any],
    ):
        require(size in range(1, 2**15))
        self.spelling, self.size, self.habits = spelling, size, Habits(int(habits[0]), habits[1])
        self._typed = forms  # Of those that are spelled the same, one stands for all.
        self._entries = (
            checked(numbers, np.int32, (None,), 0, len(forms)),
            checked(tags, np.int16, numbers.shape, 0, size),
            checked(counts, np.float32, numbers.shape, 0),
        )

    @classmethod
    def of_corpus(
        cls, spelling: Spelling, words: Strings, labels: Array, size: int, listed: Lexicon | None
    ) -> Lexicon:
        """From the words with a label of 0 or more, and a trace of each listed word."""
        weights = np.ones(len(words))
        if listed is not None:
            others, tags = listed.entries()
            words, labels = Strings.chain([words, others]), np.append(labels, tags)
            weights = np.append(weights, np.full(len(others), LISTED))
        types, type_numbers = words.distinct()
        habits = Habits.of(spelling.slots(types), np.bincount(type_numbers, weights))
        labelled, normal = labels >= 0, spelling.forms_and_keys(types)[0]
        # In the order of their hashes, which tells nothing of the text.
        _, firsts, numbers = np.unique(normal.hashes(), return_index=True, return_inverse=True)
        used, numbers = np.unique(numbers[type_numbers[labelled]], return_inverse=True)
        pairs, which = np.unique(numbers * size + labels[labelled], return_inverse=True)
        entries = (pairs // size).astype(np.int32), (pairs % size).astype(np.int16)
        counts = np.bincount(which, weights[labelled]).astype(np.float32)
        return cls(spelling, types[firsts[used]], *entries, counts, size, habits)

    def entries(self) -> tuple[Strings, Array]:
        """Every different pair of form and tag."""
        return self._typed[self._entries[0]], self._entries[1]

    def state(self) -> list[object]:
        return [self._typed, *self._entries, self.size, self.habits]

    @cached_property
    def _forms(self) -> Strings:
        return self.spelling.forms_and_keys(self._typed)[0]

    def as_typed(self, forms: Strings) -> Strings:
        """For words in their normal spelling: as the annotation has them."""
        rows = self.forms.index.find(forms.hashes())
        return forms.replaced(rows >= 0, self._typed[self.forms.firsts[rows[rows >= 0]]])

    def typed_key(self, number: int) -> str:
        """One of `keys`, with the letters that the annotation has."""
        return self._typed.at(self.keys.firsts[number]).lower()

    @cached_property
    def slots(self) -> Array:
        """For the words of `forms`."""
        return self.spelling.slots(self.forms.words)

    @cached_property
    def forms(self) -> TagCounts:
        """Words as they were capitalised."""
        return TagCounts(self._forms, self._forms.hashes(), self._entries, self.size)

    @cached_property
    def keys(self) -> TagCounts:
        """Words in lower case. Saved neighbours use these numbers, so the spelling is saved too."""
        keys = self.spelling.forms_and_keys(self._forms)[1]
        return TagCounts(keys, keys.hashes(), self._entries, self.size)

    @cached_property
    def loose(self) -> TagCounts:
        """Words that match loosely, as one."""
        hashes = self.spelling.slots(self._forms)[:, s.LOOSE].copy()
        return TagCounts(self._forms, hashes, self._entries, self.size)

    @cached_property
    def tag_totals(self) -> Array:
        _, tags, counts = self._entries
        return np.bincount(tags, counts, self.size).astype(np.float32)

    def counts(self, slots: Array) -> Array:
        """Each word's tag counts as it is capitalised or, failing that, in any case.

        A word that may have lost its marks has those of all the words that it may stand for.
        """
        rows = self.forms.index.find(slots[:, s.FORM])
        any_case = self.keys.counts[self.keys.index.find(slots[:, s.KEY])]
        counts = np.where(rows[:, None] >= 0, self.forms.counts[rows], any_case)
        if (lost := self.lost_marks(slots)).any():
            counts[lost] = self.loose.counts[self.loose.index.find(slots[lost, s.LOOSE])]
        return counts

    def lost_marks(self, slots: Array) -> Array:
        return (slots[:, s.STYLE] & PLAIN != 0) & (self.habits.plain_from > 1)

    def knows(self, slots: Array) -> Array:
        """Whether each word was annotated, in any case."""
        return self.keys.totals[self.keys.index.find(slots[:, s.KEY])] >= 1

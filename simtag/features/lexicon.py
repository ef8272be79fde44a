"""How often each annotated word had each tag."""

from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.text.hashing import Index
from simtag.text.spelling import FORM, KEY, Spelling
from simtag.text.strings import Strings

# A tag from a word list counts this much, so that annotation always outweighs it.
LISTED = 0.001


class TagCounts:
    """A row of counts for each word, and a last row of zeros, which row number -1 picks."""

    def __init__(self, words: Strings, numbers: Array, tags: Array, counts: Array, size: int):
        self.words = words
        self.counts = np.zeros((len(words) + 1, size), np.float32)
        np.add.at(self.counts, (numbers, tags), counts)
        self.totals = self.counts.sum(axis=1)
        self.shares = self.counts / np.maximum(self.totals, 1e-9)[:, None]
        self.index = Index(words.hashes())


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
    ):
        self.spelling = spelling
        self._forms, self._entries, self.size = forms, (numbers, tags, counts), size

    @classmethod
    def of(
        cls,
        spelling: Spelling,
        words: Strings,
        tags: Array,
        size: int,
        weights: Array | None = None,
    ) -> "Lexicon":
        types, type_numbers = words.distinct()
        forms, form_numbers = spelling.forms_and_keys(types)[0].distinct()
        codes = form_numbers[type_numbers].astype(np.int64) * size + tags
        pairs, which = np.unique(codes, return_inverse=True)
        counts = np.bincount(which, weights).astype(np.float32)
        return cls(
            spelling,
            forms,
            (pairs // size).astype(np.int32),
            (pairs % size).astype(np.int16),
            counts,
            size,
        )

    @classmethod
    def of_corpus(
        cls, spelling: Spelling, words: Strings, labels: Array, size: int, listed: "Lexicon | None"
    ) -> "Lexicon":
        """From the words with a label of 0 or more, and a trace of each listed word."""
        words, labels = words[labels >= 0], labels[labels >= 0]
        if listed is None:
            return cls.of(spelling, words, labels, size)
        others, tags = listed.entries()
        weights = np.repeat([1, LISTED], [len(words), len(others)])
        return cls.of(
            spelling, Strings.chain([words, others]), np.append(labels, tags), size, weights
        )

    def entries(self) -> tuple[Strings, Array]:
        """Every different pair of form and tag."""
        return self._forms[self._entries[0]], self._entries[1]

    def state(self) -> list[object]:
        return [self._forms, *self._entries, self.size]

    @cached_property
    def forms(self) -> TagCounts:
        """Words as they were capitalised."""
        return TagCounts(self._forms, *self._entries, self.size)

    @cached_property
    def keys(self) -> TagCounts:
        """Words in lower case."""
        keys, key_numbers = self.spelling.forms_and_keys(self._forms)[1].distinct()
        numbers, tags, counts = self._entries
        return TagCounts(keys, key_numbers[numbers], tags, counts, self.size)

    @cached_property
    def tag_totals(self) -> Array:
        _, tags, counts = self._entries
        return np.bincount(tags, counts, self.size).astype(np.float32)

    def counts(self, slots: Array) -> Array:
        """Each word's tag counts as it is capitalised or, failing that, in any case."""
        rows = self.forms.index.find(slots[:, FORM])
        any_case = self.keys.counts[self.keys.index.find(slots[:, KEY])]
        return np.where(rows[:, None] >= 0, self.forms.counts[rows], any_case)

    def knows(self, slots: Array) -> Array:
        """Whether each word was annotated, in any case."""
        return self.keys.totals[self.keys.index.find(slots[:, KEY])] >= 1

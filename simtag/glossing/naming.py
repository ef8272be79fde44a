"""A gloss for a new stem: a word of the translation that nothing else in the sentence explains."""

from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.inventory import NEW
from simtag.glossing.letters import Letters
from simtag.glossing.readings import Readings
from simtag.learning import groups
from simtag.learning.ranker import Questions, Traits, as_measures, hashed
from simtag.text.hashing import ABSENT

MEASURES = 36


def _share_before(weights: Array, offsets: Array) -> tuple[Array, Array]:
    """How much of its group's weight comes before the middle of each row, and that weight."""
    before = np.append(0, np.cumsum(weights))
    owners = groups.owners(offsets)
    total = np.diff(before[offsets])[owners].clip(0)
    return (before[:-1] + weights / 2 - before[offsets[owners]]) / (total + 0.01), total


class Offers:
    """A question for each of some readings whose stem has no gloss.

    Its first row offers no gloss, and each of the others a word of the translation.
    """

    def __init__(self, readings: Readings, rows: Array) -> None:
        self._readings = readings
        self._translations = readings.text.translations
        outlines = readings.shortlist.entries.outlines[readings.entries[rows]]
        self._likeness, self._places, by_row = self._translations.likeness(
            readings.tokens[rows], outlines
        )
        owners = groups.owners(by_row)
        self._tokens = readings.tokens[rows][owners]
        self._entries = readings.entries[rows][owners]
        self._words = self._translations.numbers[self._places]
        self._offering = np.arange(len(owners)) + owners + 1  # The rows that offer a word.
        self.offsets = by_row + np.arange(len(by_row))

    def _padded(self, values: Array, nothing: int = 0) -> Array:
        padded = np.full((self.offsets[-1], *values.shape[1:]), nothing, values.dtype)
        padded[self._offering] = values
        return padded

    @cached_property
    def words(self) -> Array:
        """Each row's number among the keys of the translations, or -1."""
        return self._padded(self._words, -1)

    @cached_property
    def hashes(self) -> Array:
        return self._padded(self._translations.hashes[self._places], ABSENT)

    @cached_property
    def capitals(self) -> Array:
        """Whether each row's word is a name, by its capital."""
        translations = self._translations
        for_name = translations.capitals[self._places] & self._readings.text.names[self._tokens]
        return self._padded(translations.names[self._places] | for_name)

    def _order(self) -> list[Array]:
        """Whether the word stands where the stem's counterpart would."""
        readings, translations = self._readings, self._translations
        text, shortlist = readings.text, readings.shortlist
        places, tokens = self._places, self._tokens
        is_new = shortlist.parts.morphemes[shortlist.heads] == NEW
        newness = groups.sums(np.exp(shortlist.entries.logs) * is_new, shortlist.by_word)
        own_rank, all_new = _share_before(newness[text.words] * text.lexical, text.offsets)
        rank, all_free = _share_before(readings.free, translations.offsets)
        offset = places - translations.places[tokens]
        size = translations.sizes[tokens]
        columns = [
            np.log1p(all_free)[places],
            np.log1p(abs(offset)),
            np.tanh(offset / 3),
            3 * abs(offset) / size,
            np.log(size),
            3 * abs(rank[places] - own_rank[tokens]),
            np.log1p(all_new)[tokens],
        ]
        for by in (-2, -1, 1, 2):
            other = np.append(readings.counterparts, -1)[groups.shifted(text.offsets, by)][tokens]
            gap = np.where(other >= 0, places - other, 0)
            columns += [2 * (side > 0) / np.maximum(side, 1) for side in (gap, -gap)]
        return columns

    def _traits(self) -> Array:
        """The word's ending and the word before it tell its class, as the affixes do the stem's."""
        shortlist, translations = self._readings.shortlist, self._translations
        letters = Letters.of(translations.keys)
        endings = letters.hashes(np.maximum(letters.ends - 2, letters.starts), letters.ends)
        ending = endings[self._words]
        hashes = np.append(translations.hashes, 1)
        before, after = (
            hashes[groups.shifted(translations.offsets, by)[self._places]] for by in (-1, 1)
        )
        affixes = (
            shortlist.entries.frames[self._entries],
            shortlist.parts.glosses[shortlist.by_entry[self._entries]],
            shortlist.parts.glosses[shortlist.by_entry[self._entries + 1] - 1],
        )
        return hashed(
            *((x,) for x in (hashes[self._places], ending, before, after)),
            *((own, other) for own in affixes for other in (ending, before)),
        )

    def questions(self) -> Questions:
        readings, translations = self._readings, self._translations
        text, shortlist = readings.text, readings.shortlist
        places, tokens, entries = self._places, self._tokens, self._entries
        hashes = translations.spellings.hashes
        as_gloss = readings.grammar.gloss_counts[hashes][self._words]
        size = np.log1p([len(key) for key in translations.keys])[self._words]
        own_size = np.log1p(shortlist.parts.lengths[shortlist.heads])[entries]
        is_stem = readings.grammar.is_stem[shortlist.parts.morphemes]
        borrowed = self._likeness * self._likeness**2
        all_free, distance, *order = self._order()
        beliefs = np.log(readings.free + 0.02)[places] - all_free - distance / 2 + 6 * borrowed
        measures = as_measures(
            np.ones(len(places)),
            beliefs / 2,
            2 * readings.claims[places].clip(0, 1.5),
            2 * readings.lexical[places],
            np.log1p(readings.cues.counts_of(hashes))[self._words],
            np.log1p(as_gloss),
            as_gloss > 0,
            3 * self._likeness,
            3 * borrowed,
            self._likeness == 1,
            all_free,
            distance,
            *order,
            translations.names[places],
            text.names[tokens],
            2 * (translations.names[places] & text.capitals[tokens]),
            translations.capitals[places],
            text.capitals[tokens],
            size,
            own_size,
            abs(size - own_size),
            np.diff(shortlist.by_entry)[entries] > 1,
            groups.sums(is_stem, shortlist.by_entry)[entries] > 1,
        )
        traits = Traits.of_rows(self._padded(self._traits()))
        return Questions(self.offsets, self._padded(beliefs), self._padded(measures), traits)

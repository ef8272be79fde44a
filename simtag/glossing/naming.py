"""A gloss for a new stem: a word of the translation that nothing else in the sentence explains."""

from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.inventory import NEW
from simtag.glossing.letters import Letters
from simtag.glossing.readings import Readings
from simtag.glossing.translations import Spellings
from simtag.learning import groups
from simtag.learning.ranker import Questions, Traits, as_measures, hashed
from simtag.text.hashing import ABSENT

MEASURES = 41


def _share_before(weights: Array, offsets: Array) -> tuple[Array, Array]:
    """How much of its group's weight comes before the middle of each row, and that weight."""
    before, owners = np.append(0, np.cumsum(weights)), groups.owners(offsets)
    total = np.diff(before[offsets])[owners].clip(0)
    return (before[:-1] + weights / 2 - before[offsets[owners]]) / (total + 0.01), total


class Names:
    """A question for each of some nameless readings. Its first row offers no gloss.

    The others offer each word of the translation, and any real word that it may be a form of.
    """

    def __init__(self, readings: Readings, rows: Array) -> None:
        self._readings, translations = readings, readings.text.translations
        outlines = readings.shortlist.entries.outlines[readings.entries[rows]]
        likeness, places, by_row = translations.likeness(readings.tokens[rows], outlines)
        words, numbers = np.unique(translations.numbers[places], return_inverse=True)
        self.keys, by_word, endings = readings.cues.base_forms(
            [translations.keys[word] for word in words.tolist()], readings.grammar.gloss_counts
        )
        self._spelled = Spellings.of(self.keys)
        self._offers, by_place = groups.members(by_word, numbers)
        sources = groups.owners(by_place)
        self._rows, self._places = rows[groups.owners(by_row)][sources], places[sources]
        self._likeness, self._endings = likeness[sources], endings[self._offers]
        self._has_base = (np.diff(by_place) > 1)[sources]
        self._firsts = by_place[by_row[:-1]]
        self.offsets = by_place[by_row] + np.arange(len(by_row))

    def _padded(self, values: Array, nothing: int = 0) -> Array:
        return np.insert(values, self._firsts, nothing, axis=0)

    @cached_property
    def offers(self) -> Array:
        """Each row's number among `keys`, or -1."""
        return self._padded(self._offers, -1)

    @cached_property
    def hashes(self) -> Array:
        return self._padded(self._spelled.hashes[self._offers], ABSENT)

    @cached_property
    def capitals(self) -> Array:
        """Whether each row's word is a name, by its capital."""
        text, tokens = self._readings.text, self._readings.tokens[self._rows]
        return self._padded(
            text.translations.names[self._places]
            | text.translations.capitals[self._places] & text.names[tokens]
        )

    def _order(self, tokens: Array) -> list[Array]:
        """Whether the word stands where the stem's counterpart would."""
        readings, places = self._readings, self._places
        text, shortlist = readings.text, readings.shortlist
        is_new = np.exp(shortlist.entries.logs) * (
            shortlist.parts.morphemes[shortlist.heads] == NEW
        )
        new = groups.sums(is_new, shortlist.by_word)[text.words] * text.lexical
        own_rank, all_new = (x[tokens] for x in _share_before(new, text.offsets))
        rank, all_free = (
            x[places] for x in _share_before(readings.free, text.translations.offsets)
        )
        offset, size = places - text.translations.places[tokens], text.translations.sizes[tokens]
        columns = [
            np.log1p(all_free),
            np.log1p(abs(offset)),
            np.tanh(offset / 3),
            3 * abs(offset) / size,
        ]
        columns += [np.log(size), 3 * abs(rank - own_rank), np.log1p(all_new)]
        for by in (-2, -1, 1, 2):
            other = np.append(readings.counterparts, -1)[groups.shifted(text.offsets, by)][tokens]
            gap = np.where(other >= 0, places - other, 0)
            columns += [2 * (side > 0) / np.maximum(side, 1) for side in (gap, -gap)]
        return columns

    def _traits(self) -> Array:
        """The word's ending and the word before it tell its class, as the affixes do the stem's."""
        shortlist, translations = self._readings.shortlist, self._readings.text.translations
        entries, letters = self._readings.entries[self._rows], Letters.of(translations.keys)
        endings = letters.hashes(np.maximum(letters.ends - 2, letters.starts), letters.ends)
        ending, rule = endings[translations.numbers[self._places]], self._endings
        before, after = (
            np.append(translations.hashes, 1)[
                groups.shifted(translations.offsets, by)[self._places]
            ]
            for by in (-1, 1)
        )
        edges = shortlist.by_entry[entries], shortlist.by_entry[entries + 1] - 1
        affixes = shortlist.entries.frames[entries], *(shortlist.parts.glosses[x] for x in edges)
        return hashed(
            *((x,) for x in (self._spelled.hashes[self._offers], rule, before, after)),
            (ending, rule),
            (before, rule),
            *((own, other) for own in affixes for other in (ending, before, rule)),
        )

    def questions(self) -> Questions:
        readings, places, offers, likeness = (
            self._readings,
            self._places,
            self._offers,
            self._likeness,
        )
        text, shortlist, translations = (
            readings.text,
            readings.shortlist,
            readings.text.translations,
        )
        tokens, entries = readings.tokens[self._rows], readings.entries[self._rows]
        as_gloss, changed = (
            readings.grammar.gloss_counts[self._spelled.hashes][offers],
            self._endings > 0,
        )
        size = np.log1p(np.array([len(key) for key in self.keys]))[offers]
        own_size = np.log1p(shortlist.parts.lengths[readings.heads[self._rows]])
        order = self._order(tokens)
        beliefs = (
            np.log(readings.free[places] + 0.02)
            - order[0]
            - order[1] / 2
            + 6 * likeness**3
            - changed
        )
        is_stem = readings.grammar.is_stem[shortlist.parts.morphemes]
        measures = as_measures(
            np.ones(len(places)),
            beliefs / 2,
            2 * readings.claims[places].clip(0, 1.5),
            2 * readings.lexical[places],
            np.log1p(readings.cues.counts_of(translations.hashes))[places],
            np.log1p(readings.cues.counts_of(self._spelled.hashes))[offers],
            np.log1p(as_gloss),
            as_gloss > 0,
            changed,
            self._has_base,
            3 * likeness,
            3 * likeness**3,
            likeness == 1,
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
        return Questions(self.offsets, self._padded(beliefs), self._padded(measures), [traits])

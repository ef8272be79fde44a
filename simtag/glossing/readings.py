"""What a sentence and its translation say for each shortlisted analysis of its words."""

from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.cues import Cues
from simtag.glossing.grammar import Grammar
from simtag.glossing.inventory import NEW
from simtag.glossing.shortlist import Shortlist
from simtag.glossing.text import RunningText
from simtag.glossing.translations import ALIKE, CUED, MATCHES
from simtag.learning import groups
from simtag.learning.ranker import Questions, Traits, as_measures, crossed, hashed
from simtag.text.hashing import ABSENT, Index, combine
from simtag.text.strings import offsets_of

MEASURES = MATCHES + 7  # Beyond those of the shortlist.
_NEAR = 4  # Stems this near count wherever they stand.
_FAR_AHEAD = 6


class Readings:
    """A row for each entry of each token's shortlist.

    A sense is a gloss that some entries of a word have, and a slot is a sense of one token. What
    the sentence says of it is worked out once, and counts for each of those entries.
    """

    def __init__(
        self, grammar: Grammar, cues: Cues, shortlist: Shortlist, text: RunningText
    ) -> None:
        self.grammar, self.cues, self.shortlist, self.text = grammar, cues, shortlist, text
        self.entries, self.offsets = groups.members(shortlist.by_word, text.words)
        self.tokens = groups.owners(self.offsets)
        self.heads = shortlist.heads[self.entries]
        owners = groups.owners(shortlist.by_entry)
        parts = shortlist.parts
        words = groups.owners(shortlist.by_word)[owners]
        self._sense_of_part, firsts = Index().add(combine(words, parts.glosses))
        by_word = groups.grouped(words[firsts], len(shortlist.hashes))
        senses, by_token = groups.members(by_word, text.words)
        self._slot_tokens = groups.owners(by_token)
        self._slot_glosses = parts.glosses[firsts][senses]
        self._to_slots = (by_token[:-1] - by_word[text.words])[self.tokens]
        # A sense that every entry has cannot tell them apart.
        entries = np.diff(shortlist.by_word)[words[firsts]]
        self._contested = (np.bincount(self._sense_of_part) != entries)[senses]
        shares = np.bincount(self._sense_of_part, np.exp(shortlist.entries.logs)[owners])[senses]
        self._matches, self._counterparts, self.claims = text.translations.matches(
            self._slot_tokens,
            parts.morphemes[firsts][senses],
            shares,
            grammar.inventory.glossary,
            cues.table,
        )
        self._head_slots = self._sense_of_part[self.heads] + self._to_slots

    @cached_property
    def counterparts(self) -> Array:
        """The word of the translation that each token likeliest stands for, or -1."""
        return self._counterparts[self._head_slots[self.offsets[:-1]]]

    @cached_property
    def lexical(self) -> Array:
        """For each word of the translations, how far it is of a kind that glosses are made of."""
        translations = self.text.translations
        uses, as_gloss = self.cues.counts_of(translations.spellings.hashes).T
        length = np.count_nonzero(translations.spellings.outlines[:, :5], axis=1) / 5
        return ((as_gloss + 1) / (uses + 2) * length)[translations.numbers]

    @cached_property
    def free(self) -> Array:
        """The same, as far as no known morpheme explains the word."""
        return self.lexical * (1 - self.claims.clip(0, 1))

    @cached_property
    def _unglossed(self) -> Array:
        return self.shortlist.parts.glosses == self.grammar.inventory.gloss_hashes[NEW]

    @cached_property
    def gaps(self) -> Array:
        """How many of each row's morphemes have no gloss."""
        return groups.sums(self._unglossed, self.shortlist.by_entry)[self.entries]

    @cached_property
    def nameless(self) -> Array:
        """The rows whose stem has no gloss, and whose sentence has a translation."""
        translated = (self.text.translations.sizes > 0) & self.text.lexical
        return np.flatnonzero(self._unglossed[self.heads] & translated[self.tokens])

    def _surroundings(self) -> Array:
        """Hashed features of each token's place, from its neighbours' likeliest analyses."""
        shortlist = self.shortlist
        words, offsets, _, capitals, _ = self.text
        lexical = self.text.lexical
        best = shortlist.by_word[words]
        keys = shortlist.hashes[words]
        glosses = shortlist.parts.glosses
        starts = shortlist.by_entry[best]
        ends = shortlist.by_entry[best + 1]
        heads, firsts, lasts, classes = (
            np.where(lexical, values, keys)
            for values in (
                glosses[shortlist.heads[best]],
                glosses[starts],
                glosses[ends - 1],
                shortlist.entries.classes[best],
            )
        )
        frames = np.where(ends - starts == 1, heads, shortlist.entries.frames[best])
        near = {by: groups.shifted(offsets, by) for by in range(-_NEAR, _NEAR + 1) if by}

        def at(values: Array, by: int, outside: int = 1) -> Array:
            return np.append(values, outside)[near[by]]

        # A clause is taken to end at the next mark.
        places = np.arange(len(words))
        last = offsets[1:][groups.owners(offsets)]
        stops = np.minimum.accumulate(np.where(lexical, last, places)[::-1])[::-1]
        ahead = np.minimum(stops - places, _FAR_AHEAD)
        templates = hashed(
            (keys,),
            *((at(values, by),) for values in (keys, frames) for by in (-2, -1, 1, 2)),
            *((at(values, by),) for values in (heads, firsts, lasts, classes) for by in (-1, 1)),
            *((keys, at(keys, by)) for by in (-1, 1)),
            *((at(classes, a), at(classes, b)) for a, b in ((-2, -1), (-1, 1), (1, 2))),
            (ahead, keys.take(stops, mode="clip") * (stops < last)),
            (ahead > 1, lasts[np.maximum(stops - 1, 0)]),
            (capitals, at(lexical, -1, 2)),
        )
        return np.column_stack([templates, *(at(heads + np.sign(by), by, ABSENT) for by in near)])

    def questions(self) -> Questions:
        shortlist, translations, tokens = self.shortlist, self.text.translations, self.tokens
        entries, matches = shortlist.entries, self._matches
        parts, by_row = groups.members(shortlist.by_entry, self.entries)
        slots = self._sense_of_part[parts] + np.repeat(self._to_slots, np.diff(by_row))
        translated = translations.sizes > 0
        of_head = matches[self._head_slots]
        support = matches[:, CUED] + matches[:, ALIKE]
        borrowed = np.zeros(len(tokens))
        likeness, _, offsets = translations.likeness(
            tokens[self.nameless], entries.outlines[self.entries[self.nameless]]
        )
        borrowed[self.nameless] = groups.maxima(likeness, offsets) ** 3
        free = groups.sums(self.free, translations.offsets)[groups.owners(self.text.offsets)]
        logs = entries.logs[self.entries]
        measures = as_measures(
            entries.measures[self.entries],
            logs / 2,
            translated[tokens],
            2 * of_head,
            2 * groups.maxima(of_head[:, ALIKE], self.offsets)[tokens],
            (groups.sums(support[slots], by_row) - support[self._head_slots]).clip(0, 2),
            3 * borrowed,
            np.log1p(free)[tokens],
            self.text.names[tokens],
        )
        contested = self._contested & self.text.lexical[self._slot_tokens]
        asking = self._slot_tokens[contested]
        found = 1 + translated[asking] + (matches[contested, ALIKE] > 0.5)
        around = np.hstack([self._surroundings(), translations.windows(), translated[:, None]])
        glosses = self._slot_glosses[contested]
        features = crossed(glosses, around, asking)
        features[:, -1] = combine(glosses, found)  # The one feature that differs by sense.
        lines = (np.cumsum(contested) - 1)[slots[contested[slots]]]
        offsets = offsets_of(contested[slots])[by_row]
        # The translation is believed before any training shows how far.
        beliefs = logs + of_head[:, ALIKE]
        return Questions(self.offsets, beliefs, measures, Traits(features, lines, offsets))

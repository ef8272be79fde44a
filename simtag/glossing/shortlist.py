"""Each word's likelier analyses, with all that does not depend on its sentence."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.glossing.candidates import Candidates
from simtag.glossing.measures import Precedents
from simtag.learning import groups
from simtag.learning.ranker import Questions, as_measures

MOST_CANDIDATES, LEAST_SHARE = 6, 0.01


class EntryRows(NamedTuple):
    """A row for each candidate. The hashes are those of `Candidates`."""

    logs: Array  # Of its probability.
    measures: Array
    cutting: Array
    glossing: Array
    frames: Array
    classes: Array  # Stems that take like affixes are of one class.
    heads: Array  # The place of its main part, from 0.
    outlines: Array  # Of that part.


class PartRows(NamedTuple):
    """A row for each morpheme of each candidate."""

    morphemes: Array
    glosses: Array
    lengths: Array


def _taken(table: Any, rows: Array) -> Any:
    return type(table)(*(column[rows] for column in table))


def _joined(tables: Sequence[Any]) -> Any:
    return type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


class Shortlist(NamedTuple):
    """Word i has the entries by_word[i]:by_word[i + 1], best first, and so for their parts."""

    hashes: Array  # Of each word.
    by_word: Array
    entries: EntryRows
    by_entry: Array
    parts: PartRows

    @classmethod
    def of(
        cls, precedents: Precedents, found: Candidates, measures: Array, logs: Array
    ) -> Shortlist:
        order = groups.order(logs, found.by_word)
        firsts = found.by_word[found.paths.words]
        places = np.arange(len(logs)) - firsts
        kept = order[
            (places == 0) | (logs[order] > np.log(LEAST_SHARE)) & (places < MOST_CANDIDATES)
        ]
        found = found.select(kept)
        heads, offsets = found.heads, found.paths.offsets
        entries = EntryRows(
            logs[kept],
            measures[kept],
            found.cutting,
            found.glossing,
            found.frames,
            precedents.paradigms.classes[found.morphemes[heads]],
            heads - offsets[:-1],
            found.words.letters.outlines(found.starts[heads], found.ends[heads]),
        )
        parts = PartRows(found.morphemes, found.glosses, found.paths.lengths)
        return cls(found.words.hashes, found.by_word, entries, offsets, parts)

    def select(self, words: Array) -> Shortlist:
        entries, by_word = groups.members(self.by_word, words)
        parts, by_entry = groups.members(self.by_entry, entries)
        return Shortlist(
            self.hashes[words],
            by_word,
            _taken(self.entries, entries),
            by_entry,
            _taken(self.parts, parts),
        )

    @classmethod
    def chain(cls, lists: Sequence[Shortlist]) -> Shortlist:
        hashes, by_word, entries, by_entry, parts = zip(*lists, strict=True)
        return cls(
            np.concatenate(hashes),
            groups.chained(by_word),
            _joined(entries),
            groups.chained(by_entry),
            _joined(parts),
        )

    @property
    def heads(self) -> Array:
        """The row of each entry's main part."""
        return self.by_entry[:-1] + self.entries.heads

    def coverage(self) -> Questions:
        """For each word, two rows: that its true analysis is not on the list, and that it is."""
        firsts = self.by_word[:-1]
        own = as_measures(
            self.entries.measures[firsts],
            self.entries.logs[firsts],
            np.log(np.diff(self.by_word)),
            np.ones(len(firsts)),
        )
        rows = np.stack([0 * own, own], 1).reshape(-1, own.shape[1])
        return Questions(2 * np.arange(len(firsts) + 1), np.tile([0.0, 1.0], len(firsts)), rows)

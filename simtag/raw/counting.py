"""Counting the words of raw text and their neighbours, in bounded memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.counts import BOUNDARY, PairCounter, Pairs, commonest
from logdice.parallel import ordered_map
from simtag.formats.base import Jobs
from simtag.system import progress
from simtag.system.errors import log
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

MAX_WORDS = 8_000_000
# Columns of a word's tallies: all its occurrences, those after the first word of a sentence,
# and those among the latter that have a capital.
SEEN, INSIDE, CAPITALISED = range(3)


class Counts(NamedTuple):
    """Word 0 is the empty string, which stands for the sentence boundary."""

    keys: Strings
    tallies: Array
    pairs: Pairs

    def ranked(self, min_count: int) -> "Counts":
        """The words seen often enough, commonest first."""
        seen = self.tallies[:, SEEN].copy()
        seen[BOUNDARY] = max(seen.max() + 1, min_count)
        kept = np.flatnonzero(seen >= min_count)
        # Ties go by hash, so that the order owes nothing to the order of the text.
        return self.only(kept[np.lexsort((self.keys[kept].hashes(), -seen[kept]))])

    def first(self, count: int) -> "Counts":
        inside = (self.pairs.left < count) & (self.pairs.right < count)
        return Counts(
            self.keys[:count], self.tallies[:count], Pairs(*(x[inside] for x in self.pairs))
        )

    def only(self, kept: Array) -> "Counts":
        new_ids = np.full(len(self.keys), -1, np.int32)
        new_ids[kept] = np.arange(len(kept))
        pairs = self.pairs.renumbered(new_ids)
        return Counts(Strings.chain([self.keys[kept]]), self.tallies[kept], pairs)


class _Local(NamedTuple):
    """One batch, with its words numbered from 0 among its own keys."""

    keys: Strings
    hashes: Array
    tallies: Array
    ids: Array
    offsets: Array


def _tally(batch: Batch, spelling: Spelling) -> _Local:
    types, type_ids = batch.words.distinct()
    forms, lowered = spelling.forms_and_keys(types)
    hashes = lowered.hashes()
    key_of, firsts = Index().add(hashes)
    seen = np.bincount(type_ids, minlength=len(types))
    inside = seen - np.bincount(type_ids[batch.offsets[:-1]], minlength=len(types))
    columns = seen, inside, inside * (forms.hashes() != hashes)
    tallies = np.stack([np.bincount(key_of, x, len(firsts)) for x in columns], 1).astype(np.int64)
    return _Local(lowered[firsts], hashes[firsts], tallies, key_of[type_ids], batch.offsets)


class _Counter:
    def __init__(self, max_words: int) -> None:
        self.max_words, self.pairs, self.pruned = max_words, PairCounter(), False
        self._restart(Strings.of([""]), np.zeros((1, 3), np.int64))

    def _restart(self, keys: Strings, tallies: Array) -> None:
        self.index, self.keys, self.tallies = Index(keys.hashes()), [keys.joined()], tallies

    def add(self, local: _Local) -> None:
        ids, firsts = self.index.add(local.hashes)
        self.keys.append(local.keys[firsts].joined())
        if self.index.size > len(self.tallies):
            self.tallies = np.pad(self.tallies, ((0, self.index.size), (0, 0)))
        self.tallies[ids] += local.tallies
        self.tallies[BOUNDARY, SEEN] += len(local.offsets) - 1
        self.pairs.add(Pairs.of_sentences(ids[local.ids], local.offsets))
        if self.index.size > self.max_words:
            counts = self.take()
            keep = commonest(counts.tallies[:, SEEN], self.max_words // 2)
            keep[BOUNDARY] = self.pruned = True
            counts = counts.only(np.flatnonzero(keep))
            self._restart(counts.keys, counts.tallies)
            self.pairs.add(counts.pairs)

    def take(self) -> Counts:
        keys = Strings.lines(np.concatenate(self.keys))
        return Counts(keys, self.tallies[: len(keys)], self.pairs.take())


def count(jobs: Jobs, spelling: Spelling, max_words: int = MAX_WORDS) -> tuple[Counts, int]:
    """The counts, and the number of tokens read."""
    counter, tokens = _Counter(max_words), 0

    def tally(job: Callable[[], Batch]) -> _Local:
        return _tally(job(), spelling)

    with progress.bar("Counting", "tokens") as advance:
        for local in ordered_map(tally, jobs):
            counter.add(local)
            tokens += len(local.ids)
            advance(len(local.ids))
    if counter.pruned or counter.pairs.pruned:
        log.info("To bound memory, the rarest words or pairs of words were dropped on the way.")
    return counter.take(), tokens

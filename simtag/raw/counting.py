"""Counting the words of raw text and their neighbours, in bounded memory."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from logdice.counts import BOUNDARY, PairCounter, Pairs, commonest
from logdice.parallel import ordered_map
from simtag.formats.reading import Jobs
from simtag.raw import hiding
from simtag.system import progress
from simtag.system.errors import log
from simtag.text.batch import Batch
from simtag.text.hashing import Index, mix
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

MAX_WORDS = 8_000_000
# A sentence this long does not recur by chance, so it is counted once. A shorter one may be a
# greeting or a menu's entry, and is counted up to this many times.
LONG_SENTENCE, SHORT_REPEATS = 8, 100
REMEMBERED_SENTENCES = 4_000_000
_TOKENS_AT_ONCE = 4_000_000  # Sorting many pairs at once is quicker than merging them.
# Columns of a word's tallies: all its occurrences, those after the first word of a sentence,
# and those among the latter that have a capital.
SEEN, INSIDE, CAPITALISED = range(3)


class Counts(NamedTuple):
    """Word 0 is the empty string, which stands for the sentence boundary."""

    keys: Strings
    tallies: Array
    pairs: Pairs

    def ranked(self, min_count: int) -> Counts:
        """The words seen often enough, commonest first."""
        seen = self.tallies[:, SEEN].copy()
        seen[BOUNDARY] = max(seen.max() + 1, min_count)
        kept = np.flatnonzero(seen >= min_count)
        # Ties go by hash, so that the order owes nothing to the order of the text.
        return self.only(kept[np.lexsort((self.keys[kept].hashes(), -seen[kept]))])

    def first(self, count: int) -> Counts:
        inside = (self.pairs.left < count) & (self.pairs.right < count)
        return Counts(
            self.keys[:count], self.tallies[:count], Pairs(*(x[inside] for x in self.pairs))
        )

    def merged(self, keys: Strings) -> Counts:
        """With a new key for each word. Words that get the same one are counted together."""
        distinct, numbers = keys.distinct()
        tallies = np.zeros((len(distinct), 3), np.int64)
        np.add.at(tallies, numbers, self.tallies)
        return Counts(distinct, tallies, self.pairs.renumbered(numbers)).ranked(1)

    def only(self, kept: Array) -> Counts:
        new_ids = np.full(len(self.keys), -1, np.int32)
        new_ids[kept] = np.arange(len(kept))
        pairs = self.pairs.renumbered(new_ids)
        return Counts(Strings.chain([self.keys[kept]]), self.tallies[kept], pairs)


class _Local(NamedTuple):
    """One batch, with its types numbered from 0."""

    keys: Strings
    hashes: Array
    capitalised: Array
    ids: Array
    offsets: Array
    sentences: Array  # A hash for each.


def _local(batch: Batch, spelling: Spelling) -> _Local:
    types, ids = batch.words.distinct()
    forms, keys = spelling.forms_and_keys(types)
    sentences = _sentence_hashes(keys.hashes(), ids, batch.offsets)
    stand_ins = hiding.hide(keys, ids, batch.glued, spelling.table)
    capitalised = np.pad(forms.hashes() != keys.hashes(), (0, len(stand_ins)))
    public = spelling.public(Strings.chain([keys, stand_ins]) if len(stand_ins) else keys)
    return _Local(public, public.hashes(), capitalised, ids, batch.offsets, sentences)


@kernel
def _sentence_hashes(hashes: Array, ids: Array, offsets: Array) -> Array:
    sentences = np.ones(len(offsets) - 1, np.int64)
    for sentence in range(len(sentences)):
        for i in range(offsets[sentence], offsets[sentence + 1]):
            sentences[sentence] = mix(sentences[sentence], hashes[ids[i]])
    return sentences


@kernel
def _within_limits(uses: Array, numbers: Array, offsets: Array) -> Array:
    """Which sentences have not yet come too often."""
    wanted = np.empty(len(numbers), np.bool_)
    for i in range(len(numbers)):
        long = offsets[i + 1] - offsets[i] >= LONG_SENTENCE
        wanted[i] = uses[numbers[i]] < (1 if long else SHORT_REPEATS)
        uses[numbers[i]] += wanted[i]
    return wanted


@kernel
def _tally(
    tallies: Array, words: Array, capitalised: Array, ids: Array, offsets: Array, wanted: Array
) -> Array:
    """Add the wanted sentences to the tallies, and return their pairs' codes."""
    codes, count = np.empty(len(ids) + len(wanted), np.int64), 0
    for sentence in np.flatnonzero(wanted):
        previous = np.int64(BOUNDARY)
        for i in range(offsets[sentence], offsets[sentence + 1]):
            word, inside = words[ids[i]], i > offsets[sentence]
            tallies[word, SEEN] += 1
            tallies[word, INSIDE] += inside
            tallies[word, CAPITALISED] += inside and capitalised[ids[i]]
            codes[count], previous, count = previous << 32 | word, word, count + 1
        tallies[BOUNDARY, SEEN] += 1
        codes[count], count = previous << 32 | BOUNDARY, count + 1
    return codes[:count]


class _Counter:
    def __init__(self, max_words: int, keep_repeats: bool) -> None:
        self.max_words, self.pairs, self.pruned = max_words, PairCounter(), False
        self.tokens, self._keep_repeats = 0, keep_repeats
        self._codes: list[Array] = []
        self._sentences, self._uses = Index(), np.zeros(0, np.uint8)
        self._restart(Strings.of([""]), np.zeros((1, 3), np.int64))

    def _restart(self, keys: Strings, tallies: Array) -> None:
        self.index, self.keys, self.tallies = Index(keys.hashes()), [keys.joined()], tallies

    def _wanted(self, local: _Local) -> Array:
        if self._keep_repeats:
            return np.ones(len(local.sentences), bool)
        if self._sentences.size > REMEMBERED_SENTENCES:
            self._sentences, self._uses = Index(), self._uses[:0]
        numbers, _ = self._sentences.add(local.sentences)
        if self._sentences.size > len(self._uses):
            self._uses = np.pad(self._uses, (0, self._sentences.size))
        return _within_limits(self._uses, numbers, local.offsets)

    def add(self, local: _Local) -> None:
        words, firsts = self.index.add(local.hashes)
        self.keys.append(local.keys[firsts].joined())
        if self.index.size > len(self.tallies):
            self.tallies = np.pad(self.tallies, ((0, self.index.size), (0, 0)))
        wanted = self._wanted(local)
        self._codes.append(
            _tally(self.tallies, words, local.capitalised, local.ids, local.offsets, wanted)
        )
        self.tokens += len(self._codes[-1]) - int(wanted.sum())
        if sum(map(len, self._codes)) > _TOKENS_AT_ONCE:
            self._flush()
        if self.index.size > self.max_words:
            counts = self.take()
            keep = commonest(counts.tallies[:, SEEN], self.max_words // 2)
            keep[BOUNDARY] = self.pruned = True
            counts = counts.only(np.flatnonzero(keep))
            self._restart(counts.keys, counts.tallies)
            self.pairs.add(counts.pairs)

    def _flush(self) -> None:
        if self._codes:
            self.pairs.add(Pairs.of_codes(np.concatenate(self._codes)))
            self._codes = []

    def take(self) -> Counts:
        self._flush()
        keys = Strings.lines(np.concatenate(self.keys))
        return Counts(keys, self.tallies[: len(keys)], self.pairs.take())


def count(
    jobs: Jobs, spelling: Spelling, max_words: int = MAX_WORDS, keep_repeats: bool = True
) -> tuple[Counts, int]:
    """The counts, and the number of tokens counted."""
    counter, read = _Counter(max_words, keep_repeats), 0
    with progress.bar("Counting", "tokens") as advance:
        for local in ordered_map(lambda job: _local(job(), spelling), jobs):
            counter.add(local)
            read += len(local.ids)
            advance(len(local.ids))
    counts = counter.take()
    if counter.pruned or counter.pairs.pruned:
        log.info("To bound memory, the rarest words or pairs of words were dropped on the way.")
    if counter.tokens < 0.95 * read:
        log.info(
            "%.0f%% of the text repeats earlier sentences, and is not counted again.",
            100 - 100 * counter.tokens / read,
        )
    return counts, counter.tokens

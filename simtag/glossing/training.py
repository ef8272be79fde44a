"""Training the glosser.

Its rankers learn from candidates that were found without the word's own fold of the text, so
they learn how far to trust what is remembered, and how to treat what is new.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import translations
from simtag.glossing import cells
from simtag.glossing.candidates import Candidates, annotated, candidates
from simtag.glossing.collecting import UNANALYSED, Collected, collect
from simtag.glossing.cues import CueCounter, Cues
from simtag.glossing.families import MOST_WORDS, Families
from simtag.glossing.grammar import Grammar
from simtag.glossing.inventory import NEW, Inventory
from simtag.glossing.letters import sequence_hashes
from simtag.glossing.measures import Precedents
from simtag.glossing.model import Glosser, Rankers
from simtag.glossing.naming import Offers
from simtag.glossing.readings import Readings
from simtag.glossing.shortlist import Shortlist
from simtag.glossing.text import SORTS, WORD, RunningText, WordTypes, sorts_of, translations_in
from simtag.learning import groups
from simtag.learning.folds import in_runs
from simtag.learning.ranker import Questions, Ranker, Schedule
from simtag.system import progress
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling
from simtag.text.strings import offsets_of

# More folds leave each more words, which matters less, and costs more, in a large corpus.
FOLDS = 10
FEWER_FOLDS = 5
LARGE = 5_000
MOST_TOKENS = 80_000  # That the rankers learn from. Every word counts in the inventory.
UNTRANSLATED = 0.05  # The share of the sentences that are learned without their translation.
_OF_WORDS = Schedule()
_OF_NAMES = Schedule(sparse_rate=0.03)
_OF_SENTENCES = Schedule(epochs=4, sparse_rate=0.07, dropout=0.25)


def _text(
    spelling: Spelling, batch: Batch, translated: list[str]
) -> tuple[list[cells.WordCells], RunningText]:
    written, words = cells.distinct(batch, given=False)
    return written, RunningText.of(spelling, written, words, batch.offsets, translated)


@dataclass
class _Fold:
    """Some sentences, and all that is known without them."""

    precedents: Precedents
    cues: Cues
    text: RunningText
    found: Candidates
    analyses: Array  # Of each token, or UNANALYSED.

    @cached_property
    def _truths(self) -> tuple[Candidates, Array]:
        """The true analyses; and their glosses as they can be guessed, with gaps for new stems."""
        grammar = self.precedents.grammar
        true = annotated(grammar)
        guessable = np.where(
            grammar.knows[true.morphemes], true.glosses, grammar.inventory.gloss_hashes[NEW]
        )
        return true, sequence_hashes(guessable, true.paths.offsets)

    def answers(
        self, by_word: Array, cutting: Array, glossing: Array
    ) -> tuple[Array, Array, Array]:
        """For each candidate of each token: its number, whether it is right, and its credit.

        Where none is right, those with the right morphemes share the credit.
        """
        rows, offsets = groups.members(by_word, self.text.words)
        (true, guessable) = self._truths
        tokens = groups.owners(offsets)
        analyses = self.analyses[tokens]
        cut = (cutting[rows] == true.cutting[analyses]) & (analyses != UNANALYSED)
        right = cut & (glossing[rows] == guessable[analyses])
        near = np.where(groups.sums(right, offsets)[tokens], right, cut)
        return rows, right, near / np.maximum(groups.sums(near, offsets), 1)[tokens]

    @cached_property
    def of_words(self) -> tuple[Questions, Array]:
        found = self.found
        rows, _, credit = self.answers(found.by_word, found.cutting, found.glossing)
        counts = np.bincount(rows, credit, len(found.cutting))
        # New words are more like rare words than like common ones.
        damping = np.sqrt(np.maximum(groups.sums(counts, found.by_word), 1))[found.paths.words]
        return self.precedents.questions(found), counts / damping

    def lessons(self, ranker: Ranker) -> list[tuple[Questions, Array]]:
        """For the other three rankers, given the first."""
        questions = self.of_words[0]
        shortlist = Shortlist.of(
            self.precedents, self.found, questions.measures, ranker.log_shares(questions)
        )
        readings = Readings(self.precedents.grammar, self.cues, shortlist, self.text)
        _, right, credit = self.answers(
            shortlist.by_word, shortlist.entries.cutting, shortlist.entries.glossing
        )
        covered = groups.sums(right, readings.offsets) > 0
        counts = np.bincount(
            2 * self.text.words + covered, self.analyses != UNANALYSED, 2 * len(shortlist.hashes)
        )
        rows = readings.nameless[right[readings.nameless]]
        true = self._truths[0]
        names = Offers(readings, rows)
        parts = (
            true.paths.offsets[self.analyses[readings.tokens[rows]]]
            + shortlist.entries.heads[readings.entries[rows]]
        )
        asked = groups.owners(names.offsets)
        named = names.hashes == true.glosses[parts][asked]
        times = groups.sums(named, names.offsets)
        named[names.offsets[:-1]] = (times == 0) & (
            true.glosses[parts] != true.grammar.inventory.gloss_hashes[NEW]
        )
        return [
            (shortlist.coverage(), counts),
            (readings.questions(), credit * (np.diff(readings.offsets) > 1)[readings.tokens]),
            (names.questions(), named / np.maximum(times, 1)[asked]),
        ]


def _language(inventory: Inventory, corpus: Batch) -> str:
    """That of the translations in which most glosses are found."""
    glosses = set(inventory.gloss_keys)

    def found(code: str) -> int:
        text = " ".join(translations_in(corpus, code)[:2000])
        return len(glosses.intersection(cells.folded(inventory.spelling, text).split()))

    return max(sorted(translations(corpus), reverse=True), key=found, default="")


def _glossed_sorts(spelling: Spelling, corpus: Batch, analysed: Array) -> Array:
    """Words; and numbers or marks if most of those in the analysed sentences are analysed too."""
    slots, ids = spelling.type_slots(corpus.words)
    sorts = sorts_of(slots)[ids]
    counted = np.repeat(groups.sums(analysed, corpus.offsets) > 0, corpus.sizes)
    glossed, met = (np.bincount(sorts, x, len(SORTS)) for x in (analysed, counted))
    return (2 * glossed > met) | (np.array(SORTS) == WORD)


def _fit(lessons: list[tuple[Questions, Array]], schedule: Schedule, seed: int) -> Ranker:
    questions, answers = zip(*lessons, strict=True)
    return Ranker.fit(Questions.chain(questions), np.concatenate(answers), schedule, seed)


class _Folds:
    """The analysed sentences, in folds. The rankers learn from a sample of them."""

    def __init__(
        self, corpus: Batch, collected: Collected, families: Families, language: str, seed: int
    ) -> None:
        self._corpus = corpus
        self._families = families
        self._rng = np.random.default_rng(seed)
        self._inventory, self._analyses, certain = collected
        self._truths = np.where(certain, self._analyses, UNANALYSED)
        useful = np.flatnonzero(groups.sums(certain, corpus.offsets))
        self._fold_of = np.full(len(corpus.sizes), -1)
        self._fold_of[useful] = in_runs(
            len(useful), FOLDS if certain.sum() < LARGE else FEWER_FOLDS
        )
        order = self._rng.permutation(useful)
        self._sample = np.sort(order[offsets_of(corpus.sizes[order])[:-1] < MOST_TOKENS])
        self._translated = np.array(translations_in(corpus, language), object)
        plain = corpus.select(self._sample)
        text = _text(self._inventory.spelling, plain, self._translated[self._sample].tolist())[1]
        self._counter = CueCounter(
            self._inventory, text.translations, self._analyses[corpus.positions(self._sample)]
        )
        # With no annotation there is one fold, of nothing.
        self.numbers: list[int] = np.unique(self._fold_of[self._sample]).tolist() or [0]

    def cues(self, without: int | None = None) -> Cues:
        return self._counter.cues(self._fold_of[self._sample] != without)

    def _grammar(self, without: int) -> Grammar:
        inventory = self._inventory
        others = np.repeat(self._fold_of != without, self._corpus.sizes)
        uses = np.bincount(self._analyses[others] + 1, minlength=len(inventory.uses) + 1)[1:]
        grammar = Grammar(inventory, uses, inventory.listed)
        if without % 2:
            # A dictionary that grew with the texts has all their morphemes, but not a new text's.
            used = np.bincount(grammar.morphemes, minlength=len(inventory.listed)) > 0
            return replace(
                grammar, listed=inventory.listed & ~(used & (grammar.words_with[:-2] == 0))
            )
        return grammar

    def fold(self, number: int) -> _Fold:
        spelling = self._inventory.spelling
        sentences = self._sample[self._fold_of[self._sample] == number]
        hidden = self._rng.random(len(sentences)) < UNTRANSLATED
        translated = np.where(hidden, "", self._translated[sentences])
        written, text = _text(spelling, self._corpus.select(sentences), translated.tolist())
        grammar = self._grammar(number)
        return _Fold(
            Precedents(grammar, self._families),
            self.cues(number),
            text,
            candidates(grammar, WordTypes.of(spelling, written)),
            self._truths[self._corpus.positions(sentences)],
        )


def _rankers(folds: _Folds, seed: int) -> Rankers:
    held, lessons = [], []
    with progress.bar("Learning glosses", "steps", 2 * len(folds.numbers) + 3) as advance:
        for number in folds.numbers:
            held.append(folds.fold(number))
            advance(1)
        rankers = [_fit([fold.of_words for fold in held], _OF_WORDS, seed)]
        while held:
            lessons.append(held.pop().lessons(rankers[0]))
            advance(1)
        schedules = _OF_WORDS, _OF_SENTENCES, _OF_NAMES
        for same, schedule in zip(zip(*lessons, strict=True), schedules, strict=True):
            rankers.append(_fit(list(same), schedule, seed))
            advance(1)
    return Rankers(*rankers)


def train(
    spelling: Spelling, corpus: Batch, entries: Batch, raw_words: list[str], seed: int
) -> Glosser | None:
    """From the corpus's analyses and a dictionary's `entries`, if there are any."""
    inventory, analyses, _ = collected = collect(spelling, corpus, entries)
    if not len(inventory.forms):
        return None
    language = _language(inventory, corpus)
    analysed = analyses != UNANALYSED
    unglossed = [*corpus.words[~analysed].distinct()[0].tolist(), *raw_words][:MOST_WORDS]
    keys = sorted(set(cells.all_folded(spelling, unglossed)))
    families = Families.of(annotated(Grammar(inventory, inventory.uses, inventory.listed)), keys)
    folds = _Folds(corpus, collected, families, language, seed)
    sorts = _glossed_sorts(spelling, corpus, analysed)
    return Glosser(inventory, families, folds.cues(), _rankers(folds, seed), language, sorts)

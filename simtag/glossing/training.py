"""Training the glosser.

Its rankers learn from candidates that were found without the word's own fold of the text, so
they learn how far to trust what is remembered, and how to treat what is new.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import translations
from simtag.glossing import cells
from simtag.glossing.candidates import annotated, candidates
from simtag.glossing.collecting import UNANALYSED, Collected, collect
from simtag.glossing.cues import CueCounter, Cues
from simtag.glossing.families import MOST_WORDS, Families
from simtag.glossing.grammar import Grammar
from simtag.glossing.inventory import Inventory
from simtag.glossing.lessons import Fold, Lesson
from simtag.glossing.measures import Precedents
from simtag.glossing.model import Glosser, Rankers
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


def _fit(lessons: Sequence[Lesson], schedule: Schedule, seed: int) -> Ranker:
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
        folds = FOLDS if certain.sum() < LARGE else FEWER_FOLDS
        self._fold_of[useful] = in_runs(len(useful), folds)
        order = self._rng.permutation(useful)
        self._sample = np.sort(order[offsets_of(corpus.sizes[order])[:-1] < MOST_TOKENS])
        self._translated = np.array(translations_in(corpus, language), object)
        translated = self._translated[self._sample].tolist()
        _, text = _text(self._inventory.spelling, corpus.select(self._sample), translated)
        analyses = self._analyses[corpus.positions(self._sample)]
        self._counter = CueCounter(self._inventory, text.translations, analyses)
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
            only_here = used & (grammar.words_with[:-2] == 0)
            return replace(grammar, listed=inventory.listed & ~only_here)
        return grammar

    def fold(self, number: int) -> Fold:
        spelling = self._inventory.spelling
        sentences = self._sample[self._fold_of[self._sample] == number]
        hidden = self._rng.random(len(sentences)) < UNTRANSLATED
        translated = np.where(hidden, "", self._translated[sentences])
        written, text = _text(spelling, self._corpus.select(sentences), translated.tolist())
        grammar = self._grammar(number)
        return Fold(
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
            rankers.append(_fit(same, schedule, seed))
            advance(1)
    return Rankers(*rankers)


def train(
    spelling: Spelling, corpus: Batch, entries: Batch, raw_words: list[str], seed: int
) -> Glosser | None:
    """From the corpus's analyses and a dictionary's `entries`, if there are any."""
    collected = collect(spelling, corpus, entries)
    inventory = collected.inventory
    if not len(inventory.forms):
        return None
    language = _language(inventory, corpus)
    analysed = collected.analyses != UNANALYSED
    unglossed = [*corpus.words[~analysed].distinct()[0].tolist(), *raw_words][:MOST_WORDS]
    keys = sorted(set(cells.all_folded(spelling, unglossed)))
    families = Families.of(annotated(Grammar.whole(inventory)), keys)
    folds = _Folds(corpus, collected, families, language, seed)
    sorts = _glossed_sorts(spelling, corpus, analysed)
    return Glosser(inventory, families, folds.cues(), _rankers(folds, seed), language, sorts)

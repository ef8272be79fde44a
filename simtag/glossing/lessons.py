"""What the rankers learn from: questions about some held-out sentences, with their answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.candidates import Candidates, annotated
from simtag.glossing.collecting import UNANALYSED
from simtag.glossing.cues import Cues
from simtag.glossing.inventory import NEW
from simtag.glossing.letters import sequence_hashes
from simtag.glossing.measures import Precedents
from simtag.glossing.naming import Offers
from simtag.glossing.readings import Readings
from simtag.glossing.shortlist import Shortlist
from simtag.glossing.text import RunningText
from simtag.learning import groups
from simtag.learning.ranker import Questions, Ranker

type Lesson = tuple[Questions, Array]  # With how often each row was the right one.


@dataclass
class Fold:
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

    def _answers(
        self, by_word: Array, cutting: Array, glossing: Array
    ) -> tuple[Array, Array, Array]:
        """For each candidate of each token: its number, whether it is right, and its credit.

        Where none is right, those with the right morphemes share the credit.
        """
        rows, offsets = groups.members(by_word, self.text.words)
        true, guessable = self._truths
        tokens = groups.owners(offsets)
        analyses = self.analyses[tokens]
        cut = (cutting[rows] == true.cutting[analyses]) & (analyses != UNANALYSED)
        right = cut & (glossing[rows] == guessable[analyses])
        near = np.where(groups.sums(right, offsets)[tokens], right, cut)
        return rows, right, near / np.maximum(groups.sums(near, offsets), 1)[tokens]

    @cached_property
    def of_words(self) -> Lesson:
        found = self.found
        rows, _, credit = self._answers(found.by_word, found.cutting, found.glossing)
        counts = np.bincount(rows, credit, len(found.cutting))
        # New words are more like rare words than like common ones.
        damping = np.sqrt(np.maximum(groups.sums(counts, found.by_word), 1))[found.paths.words]
        return self.precedents.questions(found), counts / damping

    def lessons(self, of_words: Ranker) -> tuple[Lesson, Lesson, Lesson]:
        """For the rankers of coverage, of sentences and of names, given that of words."""
        questions = self.of_words[0]
        logs = of_words.log_shares(questions)
        shortlist = Shortlist.of(self.precedents, self.found, questions.measures, logs)
        readings = Readings(self.precedents.grammar, self.cues, shortlist, self.text)
        entries = shortlist.entries
        _, right, credit = self._answers(shortlist.by_word, entries.cutting, entries.glossing)
        covered = groups.sums(right, readings.offsets) > 0
        analysed = self.analyses != UNANALYSED
        counts = np.bincount(2 * self.text.words + covered, analysed, 2 * len(shortlist.hashes))
        contested = np.diff(readings.offsets) > 1
        return (
            (shortlist.coverage(), counts),
            (readings.questions(), credit * contested[readings.tokens]),
            self._of_names(readings, readings.nameless[right[readings.nameless]]),
        )

    def _of_names(self, readings: Readings, rows: Array) -> Lesson:
        """Where the translation lacks the stem's true gloss, it is right to offer none."""
        true = self._truths[0]
        firsts = true.paths.offsets[self.analyses[readings.tokens[rows]]]
        glosses = true.glosses[firsts + readings.shortlist.entries.heads[readings.entries[rows]]]
        offers = Offers(readings, rows)
        asked = groups.owners(offers.offsets)
        right = offers.hashes == glosses[asked]
        times = groups.sums(right, offers.offsets)
        is_glossed = glosses != true.grammar.inventory.gloss_hashes[NEW]
        right[offers.offsets[:-1]] = (times == 0) & is_glossed
        return offers.questions(), right / np.maximum(times, 1)[asked]

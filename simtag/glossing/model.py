"""The glosser: from a batch of words to their likeliest analyses."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.parallel import map_slices
from simtag.formats.columns import NO_GLOSS
from simtag.glossing import cells, deciding, measures, naming, readings
from simtag.glossing.candidates import candidates
from simtag.glossing.cells import WordCells
from simtag.glossing.cues import Cues
from simtag.glossing.families import Families
from simtag.glossing.grammar import Grammar
from simtag.glossing.guesses import GuessWriter, TokenGuesses
from simtag.glossing.inventory import Inventory, found_in
from simtag.glossing.measures import Precedents
from simtag.glossing.readings import Readings
from simtag.glossing.shortlist import Shortlist
from simtag.glossing.text import SORTS, RunningText, WordTypes, translations_in
from simtag.learning import groups
from simtag.learning.ranker import Ranker
from simtag.system.archive import State, checked, require
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

# To bound memory: the tokens that share one shortlist, those whose sentences are weighed together,
# and the words that are searched together.
_SHARING_TOKENS = 200_000
_TOKENS_AT_ONCE = 4096
_WORDS_AT_ONCE = 768


class Rankers(NamedTuple):
    word: Ranker  # Chooses among a word's candidates.
    coverage: Ranker  # Whether the true analysis is on its shortlist.
    sentence: Ranker  # Chooses again, for each token.
    name: Ranker  # Chooses a word of the translation for a new stem.


_MEASURES = (
    measures.MEASURES,
    measures.MEASURES + 3,
    measures.MEASURES + readings.MEASURES,
    naming.MEASURES,
)


@dataclass
class Glosser:
    inventory: Inventory
    families: Families
    cues: Cues
    rankers: Rankers
    language: str  # The code of the translations that the glosses are in, if it is known.
    sorts: Array  # Whether the project glosses each sort of token.

    def state(self) -> State:
        return {
            "inventory": self.inventory.state(),
            "families": self.families.state(),
            "cues": self.cues.state(),
            "rankers": [ranker.state() for ranker in self.rankers],
            "language": self.language,
            "sorts": self.sorts,
        }

    @classmethod
    def from_state(cls, state: State, spelling: Spelling) -> Glosser:
        require(isinstance(state["language"], str))
        return cls(
            Inventory.from_state(state["inventory"], spelling),
            Families.from_state(state["families"]),
            Cues.from_state(state["cues"]),
            Rankers(*map(Ranker.from_state, state["rankers"], _MEASURES, strict=True)),
            state["language"],
            checked(state["sorts"], np.bool_, (len(SORTS),)),
        )

    @cached_property
    def _precedents(self) -> Precedents:
        return Precedents(Grammar.whole(self.inventory), self.families)

    @cached_property
    def _writer(self) -> GuessWriter:
        return GuessWriter(self.inventory)

    def knows(self, words: Strings) -> Array:
        """Whether each word was analysed in the annotation, in any letter case."""
        types, numbers = words.distinct()
        return (self.inventory.by_word[0].find(self._hashes(types.tolist())) >= 0)[numbers]

    def _hashes(self, words: list[str]) -> Array:
        return WordTypes.of(self.inventory.spelling, [(word, "", "") for word in words]).hashes

    def analyses_of(self, word: str) -> dict[str, int]:
        """How often the annotation had each, as `morphemes/gloss`, commonest first."""
        own, counts = self.inventory, Counter[str]()
        for number in found_in(own.by_word, self._hashes([word]))[0].tolist():
            parts = own.parts[own.offsets[number] : own.offsets[number + 1]]
            guess = self._writer.guess((word, "", ""), tuple(own.morphemes[parts].tolist()))
            counts["/".join(guess.cells[:2])] += int(own.uses[number])
        return dict(counts.most_common())

    def source_of(self, morpheme: int, gloss: str) -> tuple[str, int]:
        """Where a guess has this gloss from, and the morpheme's uses in the annotation."""
        uses = int(self._precedents.grammar.uses_of[morpheme])
        if self.inventory.gloss_keys[morpheme] == NO_GLOSS:
            return "nowhere" if gloss == NO_GLOSS else "translation", uses
        return "annotation" if uses else "dictionary", uses

    def _shortlist(self, written: list[WordCells]) -> Shortlist:
        found = candidates(self._precedents.grammar, WordTypes.of(self.inventory.spelling, written))
        questions = self._precedents.questions(found)
        logs = self.rankers.word.log_shares(questions)
        return Shortlist.of(self._precedents, found, questions.measures, logs)

    def guess(self, batch: Batch, keep: bool, most: int) -> TokenGuesses:
        """Up to `most` analyses of each word. With `keep`, they agree with what the batch gives."""
        translated = translations_in(batch, self.language)
        parts = []
        for first, last in groups.runs(batch.offsets, _SHARING_TOKENS):
            offsets = batch.offsets[first : last + 1]
            written, words = cells.distinct(batch, slice(offsets[0], offsets[-1]), keep)
            parts += self._guess_all(
                written, words, offsets - offsets[0], translated[first:last], most
            )
        return TokenGuesses.chain(parts)

    def _guess_all(
        self,
        written: list[WordCells],
        words: Array,
        offsets: Array,
        translated: list[str],
        most: int,
    ) -> list[TokenGuesses]:
        """Each different word is searched once. `words` has each token's place in `written`."""
        shortlist = Shortlist.chain(
            map_slices(lambda some: self._shortlist(written[some]), len(written), _WORDS_AT_ONCE)
        )

        def guess_run(first: int, last: int) -> TokenGuesses:
            cuts = offsets[first : last + 1]
            used, numbers = np.unique(words[cuts[0] : cuts[-1]], return_inverse=True)
            own = [written[word] for word in used.tolist()]
            spelling = self.inventory.spelling
            text = RunningText.of(spelling, own, numbers, cuts - cuts[0], translated[first:last])
            return self._guess(text, own, shortlist.select(used), most)

        runs = groups.runs(offsets, _TOKENS_AT_ONCE)
        return map_slices(lambda one: guess_run(*runs[one.start]), len(runs), 1)

    def _guess(
        self, text: RunningText, written: list[WordCells], shortlist: Shortlist, most: int
    ) -> TokenGuesses:
        found = Readings(self._precedents.grammar, self.cues, shortlist, text)
        shares = np.exp(self.rankers.sentence.log_shares(found.questions()))
        names = deciding.named(found, shares, self.rankers.name, self._writer)
        analysed = np.array([bool(morphemes or gloss) for _, morphemes, gloss in written])
        analysed |= self.inventory.by_word[0].find(shortlist.hashes) >= 0
        glossed = self.sorts[text.sorts] | analysed[text.words]
        ranks = np.arange(len(shares)) - found.offsets[found.tokens]
        wanted = (ranks < most) & glossed[found.tokens]
        rows = deciding.ranked(found, shares, names)[wanted]
        covered = np.exp(self.rankers.coverage.log_shares(shortlist.coverage()))[1::2]
        return deciding.written_out(found, rows, shares, names, covered, written, self._writer)

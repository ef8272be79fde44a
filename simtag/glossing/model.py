"""The glosser: from a batch of words to their likeliest analyses."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import NO_GLOSS
from simtag.glossing import cells, deciding, measures, naming, readings
from simtag.glossing.candidates import candidates
from simtag.glossing.cells import Cells
from simtag.glossing.cues import Cues
from simtag.glossing.families import Families
from simtag.glossing.grammar import Grammar
from simtag.glossing.guesses import Guess, Guesses, Writer
from simtag.glossing.inventory import NEW, Inventory, found_in
from simtag.glossing.measures import Precedents
from simtag.glossing.readings import Readings
from simtag.glossing.shortlist import Shortlist
from simtag.glossing.text import SORTS, Text, Words, translations_in
from simtag.learning.ranker import Ranker
from simtag.system.archive import State, checked, require
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

_TOKENS_AT_ONCE, _WORDS_AT_ONCE = 8192, 2048  # To bound memory.
_REMEMBERED_WORDS = 40_000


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
    # The hashes of words met so far, and their shortlist. Threads replace it, and never change it.
    _met: tuple[Array, Index, Shortlist] | None = field(default=None, repr=False)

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
    def from_state(cls, state: State, spelling: Spelling) -> "Glosser":
        require(isinstance(state["language"], str))
        return cls(
            Inventory.from_state(state["inventory"], spelling),
            Families.from_state(state["families"]),
            Cues.from_state(state["cues"]),
            Rankers(*map(Ranker.from_state, state["rankers"], _MEASURES)),
            state["language"],
            checked(state["sorts"], np.bool_, (len(SORTS),)),
        )

    @cached_property
    def _precedents(self) -> Precedents:
        own = self.inventory
        return Precedents(Grammar(own, own.uses, own.listed), self.families)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.inventory)

    def knows(self, words: Strings) -> Array:
        """Whether each word was analysed in the annotation, in any letter case."""
        types, numbers = words.distinct()
        return (self.inventory.by_word[0].find(self._hashes(types.tolist())) >= 0)[numbers]

    def _hashes(self, words: list[str]) -> Array:
        return Words.of(self.inventory.spelling, [(word, "", "") for word in words]).hashes

    def analyses_of(self, word: str) -> dict[str, int]:
        """How often the annotation had each, as `morphemes/gloss`, commonest first."""
        own, counts = self.inventory, Counter[str]()
        for number in found_in(own.by_word, self._hashes([word]))[0].tolist():
            morphemes = own.morphemes[own.parts[own.offsets[number] : own.offsets[number + 1]]]
            guess = self._writer.guess((word, "", ""), morphemes.tolist(), [], 0, None, False)
            counts["/".join(guess.cells[:2])] += int(own.uses[number])
        return dict(counts.most_common())

    def sources(self, guess: Guess) -> list[dict[str, Any]]:
        """Each morpheme of a guess, with where its gloss is from and its uses in the annotation."""
        found, uses = [], self._precedents.grammar.uses_of
        for form, gloss, number, stem in zip(
            *guess.analysis[:2], guess.morphemes, guess.stems, strict=True
        ):
            source = "annotation" if uses[number] else "dictionary"
            if number == NEW or self.inventory.gloss_keys[number] == NO_GLOSS:
                source = "nowhere" if gloss == NO_GLOSS else "translation"
            found.append(
                {
                    "form": form,
                    "gloss": gloss,
                    "stem": stem,
                    "source": source,
                    "uses": int(uses[number]),
                }
            )
        return found

    def _new_shortlist(self, written: list[Cells]) -> Shortlist:
        found = candidates(self._precedents.grammar, Words.of(self.inventory.spelling, written))
        questions = self._precedents.questions(found)
        return Shortlist.of(
            self._precedents, found, questions.measures, self.rankers.word.log_shares(questions)
        )

    def _shortlist(self, written: list[Cells], hashes: Array) -> Shortlist:
        """Only a large batch adds to the words met, since adding copies all the others."""
        met = self._met
        rows = met[1].find(hashes) if met else np.full(len(hashes), -1)
        old, new = np.flatnonzero(rows >= 0), np.flatnonzero(rows < 0)
        lists = [
            self._new_shortlist([written[i] for i in new[start : start + _WORDS_AT_ONCE].tolist()])
            for start in range(0, len(new), _WORDS_AT_ONCE)
        ]
        size = len(met[0]) if met else 0
        if size < min(_REMEMBERED_WORDS, 20 * len(new)):
            known = np.append(met[0], hashes[new]) if met else hashes
            self._met = known, Index(known), Shortlist.chain([met[2], *lists] if met else lists)
        if not met:
            return Shortlist.chain(lists)
        return Shortlist.chain([met[2].select(rows[old]), *lists]).select(
            np.argsort(np.append(old, new))
        )

    def guess(self, batch: Batch, keep: bool, most: int) -> Guesses:
        """Up to `most` analyses of each word. With `keep`, they agree with what the batch gives."""
        marks = np.searchsorted(batch.offsets, np.arange(0, len(batch), _TOKENS_AT_ONCE))
        translated, parts = translations_in(batch, self.language), []
        for first, last in pairwise(np.unique(np.append(marks, len(batch.sizes))).tolist()):
            offsets = batch.offsets[first : last + 1]
            written, words, hashes = cells.distinct(batch, slice(offsets[0], offsets[-1]), keep)
            text = Text.of(
                self.inventory.spelling,
                written,
                words,
                offsets - offsets[0],
                translated[first:last],
            )
            parts.append(self._guess(text, written, self._shortlist(written, hashes), most))
        return Guesses.chain(parts)

    def _guess(self, text: Text, written: list[Cells], shortlist: Shortlist, most: int) -> Guesses:
        found = Readings(self._precedents.grammar, self.cues, shortlist, text)
        shares = np.exp(self.rankers.sentence.log_shares(found.questions()))
        names = deciding.named(found, shares, self.rankers.name, self._writer)
        analysed = np.array([cells.parse(*own) is not None for own in written])
        analysed |= self.inventory.by_word[0].find(shortlist.hashes) >= 0
        glossed = self.sorts[text.sorts] | analysed[text.words]
        wanted = (np.arange(len(shares)) - found.offsets[found.tokens] < most) & glossed[
            found.tokens
        ]
        rows = deciding.ranked(found, shares, names)[wanted]
        covered = np.exp(self.rankers.coverage.log_shares(shortlist.coverage()))[1::2]
        return deciding.written_out(found, rows, shares, names, covered, written, self._writer)

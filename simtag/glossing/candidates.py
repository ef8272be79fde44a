"""The analyses that a word might have: those that it had before, and those that a search finds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.grammar import Grammar
from simtag.glossing.inventory import NEW, found_in
from simtag.glossing.letters import sequence_hashes
from simtag.glossing.search import Spellouts, search
from simtag.glossing.text import WordTypes
from simtag.learning import groups
from simtag.text.hashing import ABSENT, Index, combine
from simtag.text.strings import offsets_of


@dataclass
class Candidates:
    """Paths in the order of their words. Properties have a value for each part, unless they say."""

    grammar: Grammar
    words: WordTypes
    paths: Spellouts

    def select(self, chosen: Array) -> Candidates:
        words, offsets, allomorphs, lengths = self.paths
        parts, offsets = groups.members(offsets, chosen)
        return Candidates(
            self.grammar,
            self.words,
            Spellouts(words[chosen], offsets, allomorphs[parts], lengths[parts]),
        )

    @cached_property
    def by_word(self) -> Array:
        """The offsets of each word's candidates."""
        return groups.grouped(self.paths.words, len(self.words.hashes))

    @cached_property
    def owners(self) -> Array:
        return groups.owners(self.paths.offsets)

    @cached_property
    def morphemes(self) -> Array:
        return np.append(self.grammar.inventory.morphemes, NEW)[self.paths.allomorphs]

    @cached_property
    def changes(self) -> Array:
        return np.append(self.grammar.inventory.changes, 0)[self.paths.allomorphs]

    @cached_property
    def neighbours(self) -> dict[int, Array]:
        return {by: groups.shifted(self.paths.offsets, by) for by in (-1, 1)}

    @cached_property
    def starts(self) -> Array:
        before = offsets_of(self.paths.lengths)
        shifts = self.words.letters.starts[self.paths.words] - before[self.paths.offsets[:-1]]
        return before[:-1] + shifts[self.owners]

    @cached_property
    def ends(self) -> Array:
        return self.starts + self.paths.lengths

    @cached_property
    def shapes(self) -> Array:
        return self.words.letters.hashes(self.starts, self.ends)

    @cached_property
    def forms(self) -> Array:
        as_written = (self.morphemes == NEW) | self.words.cut[self.paths.words][self.owners]
        return np.where(as_written, self.shapes, self.grammar.inventory.form_hashes[self.morphemes])

    @cached_property
    def glosses(self) -> Array:
        given = self.words.glosses[self.starts]
        return np.where(given != ABSENT, given, self.grammar.inventory.gloss_hashes[self.morphemes])

    @cached_property
    def stems(self) -> Array:
        return self.grammar.is_stem[self.morphemes]

    @cached_property
    def heads(self) -> Array:
        """Each candidate's main part: its rarest stem or, if it has none, its rarest morpheme."""
        # Of two that are as rare, the longer.
        words = self.grammar.words_with[self.morphemes] + 1 / (2 + self.paths.lengths)
        return groups.best(self.stems + 1 / (2 + words), self.paths.offsets)

    @cached_property
    def cutting(self) -> Array:
        """This and the next three have a hash for each candidate."""
        return sequence_hashes(self.forms, self.paths.offsets)

    @cached_property
    def glossing(self) -> Array:
        return sequence_hashes(self.glosses, self.paths.offsets)

    @cached_property
    def analyses(self) -> Array:
        return combine(self.cutting, self.glossing)

    @cached_property
    def frames(self) -> Array:
        """The glosses of the affixes, around any stems."""
        return sequence_hashes(self.glosses * ~self.stems, self.paths.offsets)


def annotated(grammar: Grammar) -> Candidates:
    """The inventory's own analyses, each as the only candidate of its word."""
    own = grammar.inventory
    count = len(grammar.uses)
    paths = Spellouts(np.arange(count), own.offsets, own.parts, own.lengths[own.parts])
    return Candidates(grammar, WordTypes.whole(own.letters), paths)


def _remembered(grammar: Grammar, asked: WordTypes) -> Spellouts:
    """The analyses that the words had, where they agree with what is given."""
    own, (_, letters, cut, _) = grammar.inventory, asked
    analyses, offsets = found_in(own.by_word, asked.hashes)
    used = grammar.uses[analyses] > 0
    words = groups.owners(offsets)[used]
    parts, offsets = groups.members(own.offsets, analyses[used])
    allomorphs = own.parts[parts]
    as_cut = np.repeat(cut[words], np.diff(offsets))
    allomorphs[as_cut] = own.unchanged[own.morphemes[allomorphs[as_cut]]]
    found = Candidates(
        grammar, asked, Spellouts(words, offsets, allomorphs, own.lengths[allomorphs])
    )
    found = found.select(np.flatnonzero(found.ends[offsets[1:] - 1] == letters.ends[words]))
    words, offsets, starts = found.paths.words, found.paths.offsets, found.starts
    hyphens = np.cumsum(letters.hyphens)
    closes = letters.hyphens[found.ends] | (found.ends == letters.ends[words][found.owners])
    fits = (
        closes
        & (hyphens[found.ends - 1] == hyphens[starts])
        & (found.shapes == own.form_hashes[found.morphemes])
        & (found.glosses == own.gloss_hashes[found.morphemes])
    )
    return found.select(np.flatnonzero(~cut[words] | (groups.sums(~fits, offsets) == 0))).paths


def candidates(grammar: Grammar, asked: WordTypes) -> Candidates:
    """Every word has at least one, and none twice."""
    both = _remembered(grammar, asked), search(grammar, asked)
    words, offsets, allomorphs, lengths = zip(*both, strict=True)
    paths = Spellouts(
        np.concatenate(words),
        groups.chained(list(offsets)),
        np.concatenate(allomorphs),
        np.concatenate(lengths),
    )
    found = Candidates(grammar, asked, paths)
    firsts = Index(room=len(paths.words)).add(combine(paths.words, found.analyses))[1]
    return found.select(firsts[np.argsort(paths.words[firsts], kind="stable")])

"""What speaks for each candidate analysis of a word, whatever its sentence.

A saved model has weights for these measures, so they must keep their meaning.
"""

import numpy as np

from logdice.compiled import Array
from simtag.glossing.candidates import Candidates, annotated
from simtag.glossing.families import Families
from simtag.glossing.grammar import Grammar, HashCounts
from simtag.glossing.inventory import NEW
from simtag.glossing.paradigms import Paradigms
from simtag.glossing.search import path_scores
from simtag.learning import groups
from simtag.learning.ranker import Questions, as_measures
from simtag.text.hashing import combine

MEASURES = 54
_SEARCH_WEIGHT = 0.5  # The search's opinion counts as this many uses of the word.


def _beside(found: Candidates, values: Array, by: int) -> Array:
    """The value of the part before each, or of the one after; 1 at a word's edges."""
    return np.append(values, 1)[found.neighbours[by]]


def _junctions(found: Candidates) -> tuple[Array, Array, Array]:
    """How each part's shape differs from its form, and the letters before and after it."""
    codes = found.words.letters.codes
    return found.changes, codes[found.starts - 1], codes[found.ends]


def _word_keys(found: Candidates) -> list[Array]:
    words = found.words.hashes[found.paths.words]
    own = found.analyses, found.cutting, found.glossing
    return [words, *(combine(words, hashes) for hashes in own), found.glossing, found.cutting]


def _part_keys(found: Candidates) -> list[Array]:
    changes, letter_before, letter_after = _junctions(found)
    shapes, forms, glosses = (x * ~found.stems for x in (found.shapes, found.forms, found.glosses))
    return [
        combine(found.glosses, _beside(found, found.glosses, 1)),
        combine(found.forms, _beside(found, found.forms, 1)),
        combine(_beside(found, glosses, -1), glosses, _beside(found, glosses, 1)),
        combine(shapes, forms, letter_before),
        combine(changes, found.stems, letter_after),
        combine(changes, found.stems, _beside(found, forms, 1)),
        combine(found.glosses, glosses[found.paths.offsets[1:] - 1][found.owners]),
    ]


class Precedents:
    """How often a grammar's own analyses had what a candidate has."""

    def __init__(self, grammar: Grammar, families: Families) -> None:
        self.grammar = grammar
        self.families = families
        own = annotated(grammar)
        self.paradigms = Paradigms.of(own)
        self._of_words = [HashCounts(keys, grammar.uses) for keys in _word_keys(own)]
        self._of_parts = [HashCounts(keys, grammar.seen) for keys in _part_keys(own)]
        self._frames = HashCounts(own.frames, np.minimum(grammar.uses, 1))
        self._forms = HashCounts(own.forms, grammar.part_uses)
        self._shapes = HashCounts(own.shapes, grammar.seen)

    def questions(self, found: Candidates) -> Questions:
        """One for each word."""
        grammar, (words, offsets, allomorphs, lengths) = self.grammar, found.paths
        letters = found.words.letters
        by_word = found.by_word
        morphemes = found.morphemes
        heads = found.heads

        def total(values: Array) -> Array:
            return groups.sums(values, offsets)

        def least(values: Array) -> Array:
            return -groups.maxima(-values, offsets)

        steps, written = path_scores(grammar, found.words, found.paths)
        score = total(steps + written)
        size = (letters.ends - letters.starts)[words]
        searched = groups.log_shares(score, by_word).clip(-20)
        word, same, *others = map(
            HashCounts.__getitem__, self._of_words, _word_keys(found), strict=True
        )
        beliefs = np.log((same + _SEARCH_WEIGHT * np.exp(searched)) / (word + _SEARCH_WEIGHT))
        precedents = list(
            map(HashCounts.__getitem__, self._of_parts, _part_keys(found), strict=True)
        )
        new = morphemes == NEW
        unseen = grammar.allomorph_words[allomorphs] == 0
        of_form = np.log((grammar.uses_of[morphemes] + 0.5) / (self._forms[found.forms] + 1))
        fit = self.paradigms.fit(found)
        hyphens = np.cumsum(letters.hyphens)
        across = hyphens[np.maximum(found.ends - 1, found.starts)] - hyphens[found.starts]
        measures = as_measures(
            beliefs.clip(-10) / 3,
            searched / 4,
            (score / (size + 1)).clip(-8),
            (groups.maxima(score, by_word)[words] / (size + 1)).clip(-8),
            np.log(size.clip(1, 40)),
            word > 0,
            same > 0,
            (same + 0.1) / (word + 0.2),
            *map(np.log1p, (word, same, *others, self._frames[found.frames])),
            # Of its morphemes.
            np.log(np.diff(offsets).clip(1, 20)),
            total(new).clip(0, 3),
            np.log1p(total(new * lengths).clip(0, 40)),
            total(found.stems).clip(0, 3),
            total(lengths == 0).clip(0, 3),
            total(found.changes != 0).clip(0, 4),
            total(unseen & ~new).clip(0, 3),
            total(across).clip(0, 2),
            total(written * ~new).clip(-12) / 3,
            least(steps).clip(-15) / 3,
            np.log1p(least(np.where(new, np.inf, grammar.words_with[morphemes]))).clip(0, 5),
            total(of_form * ~new).clip(-8) / 2,
            total(fit).clip(-6, 6),
            least(fit),
            *(total(counts == 0).clip(0, 4) for counts in precedents),
            *(np.log1p(least(counts)) / 2 for counts in precedents),
            # Of its stem.
            new[heads] * written[heads] / np.maximum(lengths[heads], 1),
            new[heads] * np.log1p(self._shapes[found.shapes[heads]]),
            unseen[heads],
            np.log1p(lengths[heads].clip(0, 40)),
            lengths[heads] / size,
            np.log1p(grammar.words_with[morphemes[heads]]),
            np.log1p(grammar.uses_of[morphemes[heads]]),
            np.append(grammar.listed, False)[morphemes[heads]],
            *self.families.measures(found),
        )
        return Questions(by_word, beliefs, measures)

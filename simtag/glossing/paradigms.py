"""Which affixes a stem may take. One that took a case ending is a noun, and may take the others."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.glossing.candidates import Candidates
from simtag.glossing.grammar import RARE_AFFIX, STEM, WORD_EDGE, counted

_CATEGORIES = 64  # Of affix. The rarer ones count as one.


def _affixes(found: Candidates) -> Array:
    """The category of each part. The only part of a word stands for its having no affix."""
    categories = found.grammar.categories[found.morphemes]
    categories[categories >= _CATEGORIES] = RARE_AFFIX
    categories[found.heads[np.diff(found.paths.offsets) == 1]] = WORD_EDGE
    return categories


class Paradigms(NamedTuple):
    rows: Array  # Of each morpheme in `gains`. The last is for one that was never a word's stem.
    gains: Array  # The logarithm of how much likelier than usual each category of affix is with it.
    classes: Array  # Each morpheme's most telling category of affix.

    @classmethod
    def of(cls, annotated: Candidates) -> Paradigms:
        categories = _affixes(annotated)
        words = len(annotated.heads)
        heads, owners = np.unique(annotated.morphemes[annotated.heads], return_inverse=True)
        by_word = np.zeros((words, _CATEGORIES), np.float32)
        by_word[annotated.owners, categories] = weights = annotated.grammar.seen * (
            categories != STEM
        )
        had = counted(
            (len(heads), _CATEGORIES), (owners[annotated.owners], categories), weights
        ).astype(np.float32)
        totals = had.sum(axis=1, keepdims=True)
        share = 1 / np.maximum(totals, 1)
        # Pairs of affixes that one stem had in two different words.
        together = ((had * share).T @ had - (by_word * share[owners]).T @ by_word).clip(0)
        usual = (together.sum(axis=0) + 0.1) / (together.sum() + 0.1 * _CATEGORIES)
        implied = (together + 2 * usual) / (together.sum(axis=1, keepdims=True) + 2)
        gains = np.log((had @ implied + 0.3 * usual) / (totals + 0.3) / usual)
        gains[:, STEM] = 0
        rows = np.full(len(annotated.grammar.categories), -1)
        rows[heads] = np.arange(len(heads))
        # Categories are numbered anew for each fold, so a class is named by its affix's gloss.
        names = np.arange(_CATEGORIES) + 2
        affixes = np.flatnonzero(categories > RARE_AFFIX)
        names[categories[affixes]] = annotated.glosses[affixes]
        classes = names[np.where(totals[:, 0], (had / np.sqrt(usual + 0.02)).argmax(axis=1), STEM)]
        return cls(
            rows, np.vstack([gains, np.zeros(_CATEGORIES)]), np.append(classes, names[STEM])[rows]
        )

    def fit(self, found: Candidates) -> Array:
        """The gain of each part, given its candidate's stem."""
        return self.gains[self.rows[found.morphemes[found.heads]][found.owners], _affixes(found)]

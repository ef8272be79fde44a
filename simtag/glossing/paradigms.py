"""Which affixes a stem may take. One that took a case ending is a noun, and may take the others."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.glossing.candidates import Candidates
from simtag.glossing.grammar import RARE_AFFIX, STEM, WORD_EDGE, counted

_KINDS = 64  # Of affix. The rarer ones count as one.


def _affixes(found: Candidates) -> Array:
    """The kind of each part. The only part of a word stands for its having no affix."""
    kinds = found.grammar.kinds[found.morphemes]
    kinds[kinds >= _KINDS] = RARE_AFFIX
    kinds[found.heads[np.diff(found.paths.offsets) == 1]] = WORD_EDGE
    return kinds


class Paradigms(NamedTuple):
    rows: Array  # Of each morpheme in `gains`. The last is for one that was never a word's stem.
    gains: Array  # The logarithm of how much likelier than usual each kind of affix is with it.
    classes: Array  # Each morpheme's most telling kind of affix.

    @classmethod
    def of(cls, annotated: Candidates) -> "Paradigms":
        kinds, words = _affixes(annotated), len(annotated.heads)
        heads, owners = np.unique(annotated.morphemes[annotated.heads], return_inverse=True)
        by_word = np.zeros((words, _KINDS), np.float32)
        by_word[annotated.owners, kinds] = weights = annotated.grammar.seen * (kinds != STEM)
        had = counted((len(heads), _KINDS), (owners[annotated.owners], kinds), weights).astype(
            np.float32
        )
        totals = had.sum(axis=1, keepdims=True)
        share = 1 / np.maximum(totals, 1)
        # Pairs of affixes that one stem had in two different words.
        together = ((had * share).T @ had - (by_word * share[owners]).T @ by_word).clip(0)
        usual = (together.sum(axis=0) + 0.1) / (together.sum() + 0.1 * _KINDS)
        implied = (together + 2 * usual) / (together.sum(axis=1, keepdims=True) + 2)
        gains = np.log((had @ implied + 0.3 * usual) / (totals + 0.3) / usual)
        gains[:, STEM] = 0
        rows = np.full(len(annotated.grammar.kinds), -1)
        rows[heads] = np.arange(len(heads))
        # Kinds are numbered anew for each fold, so a class is named by its affix's gloss.
        names = np.arange(_KINDS) + 2
        affixes = np.flatnonzero(kinds > RARE_AFFIX)
        names[kinds[affixes]] = annotated.glosses[affixes]
        classes = names[np.where(totals[:, 0], (had / np.sqrt(usual + 0.02)).argmax(axis=1), STEM)]
        return cls(
            rows, np.vstack([gains, np.zeros(_KINDS)]), np.append(classes, names[STEM])[rows]
        )

    def fit(self, found: Candidates) -> Array:
        """The gain of each part, given its candidate's stem."""
        return self.gains[self.rows[found.morphemes[found.heads]][found.owners], _affixes(found)]

"""The tags that word lists leave open to a word."""

from dataclasses import dataclass

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.text import spelling


@dataclass
class Limits:
    """A listed word may take only the tags that the lists or the annotation give it."""

    listed: Lexicon

    def rows(self, slots: Array) -> Array:
        """For each word, its row in `forbidden` inside a sentence, and at the start of one."""
        forms, keys = self.listed.forms, self.listed.keys
        exact = forms.index.find(slots[:, spelling.FORM])
        any_case = keys.index.find(slots[:, spelling.KEY])
        any_case = np.where(any_case >= 0, any_case + len(forms.counts), -1)
        # Inside a sentence, a capital may make a name of any listed word.
        capitals = slots[:, spelling.CASE] == spelling.CAPITALS
        return np.stack([np.where(capitals & (exact < 0), any_case, exact), any_case], axis=1)

    def forbidden(self, rows: Array, ids: Array, offsets: Array) -> Array:
        """For each token and tag, whether the token cannot have it."""
        chosen = rows[ids, 0]
        chosen[offsets[:-1]] = rows[ids[offsets[:-1]], 1]
        forms, keys = self.listed.forms.counts, self.listed.keys.counts
        by_key = chosen >= len(forms)
        counts = forms[np.where(by_key, -1, chosen)]
        counts[by_key] = keys[chosen[by_key] - len(forms)]
        return (counts == 0) & (chosen >= 0)[:, None]

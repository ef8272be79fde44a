"""The full-form lexicon: the annotation's forms merged with those of the word lists."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.features.lexicon import LISTED
from simtag.text.batch import Batch
from simtag.text.hashing import combine
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings


class Entries(NamedTuple):
    """Each different form, tag, analysis and lemma. A missing analysis is -1; a lemma, `_`."""

    forms: Strings
    tags: Array
    analyses: Array
    lemmas: Strings

    @classmethod
    def of(
        cls, spelling: Spelling, both: Batch, tags: Array, analyses: Array, annotated: int
    ) -> tuple[Entries, Array]:
        """From the corpus followed by the listed words. Also returns how often each was seen."""
        tagged = np.flatnonzero(tags >= 0)
        words, lemmas = both.words[tagged], both.column("lemma")[tagged]
        hashes = combine(words.hashes(), lemmas.hashes(), tags[tagged], analyses[tagged])
        # In the order of their hashes, which tells nothing of the text.
        _, firsts, numbers = np.unique(hashes, return_index=True, return_inverse=True)
        chosen = tagged[firsts]
        forms, lemmas = (
            spelling.forms_and_keys(words[firsts])[0],
            lemmas[firsts].map(lambda x: x or "_"),
        )
        entries = cls(forms, tags[chosen].astype("i4"), analyses[chosen].astype("i4"), lemmas)
        return entries, np.bincount(numbers, np.where(tagged < annotated, 1, LISTED))

    def select(self, which: Array) -> Entries:
        return Entries(*(column[which] for column in self))  # type: ignore[arg-type]

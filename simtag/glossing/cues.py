"""What the annotation's translations teach: which of their words go with which glosses."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.inventory import Inventory
from simtag.glossing.translations import Translations
from simtag.learning import groups
from simtag.system.archive import State, checked
from simtag.text.hashing import Index, combine
from simtag.text.strings import ranges

_WEAKEST = 0.1


@dataclass
class Cues:
    """Words are kept as hashes, in the order of those."""

    pairs: Array  # Of a gloss and a word that often come together, as `go` and `went` do.
    strengths: Array  # From 0 to 1.
    words: Array
    counts: Array  # How often each word came, and how often it was a gloss of its sentence too.

    def state(self) -> State:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: State) -> Cues:
        pairs, words = (checked(state[name], np.int64, (None,)) for name in ("pairs", "words"))
        return cls(
            pairs,
            checked(state["strengths"], np.float32, pairs.shape, 0, 2),
            words,
            checked(state["counts"], np.int32, (len(words), 2), 0),
        )

    @cached_property
    def table(self) -> tuple[Array, Array]:
        return Index(self.pairs).slots, self.strengths

    @cached_property
    def _words(self) -> tuple[Index, Array]:
        return Index(self.words), np.vstack([self.counts, [0, 0]])

    def counts_of(self, words: Array) -> Array:
        index, counts = self._words
        return counts[index.find(words)]


class CueCounter:
    """Pairs each morpheme of a text with the words of its translation, once for all folds."""

    def __init__(self, inventory: Inventory, translations: Translations, analyses: Array) -> None:
        """`analyses` has each token's number in the inventory, or a negative one."""
        tokens = np.flatnonzero((analyses >= 0) & (translations.sizes > 0))
        parts, offsets = groups.members(inventory.offsets, analyses[tokens])
        tokens = tokens[groups.owners(offsets)]
        morphemes = inventory.morphemes[inventory.parts[parts]]
        glosses = inventory.gloss_hashes[morphemes]
        sizes = translations.sizes[tokens]
        places = ranges(translations.firsts[tokens], sizes)
        owners = np.repeat(np.arange(len(tokens)), sizes)
        self._hashes, self._words = np.unique(translations.hashes, return_inverse=True)
        self._sentences = groups.owners(translations.offsets)
        self._glosses = Index().add(glosses)[0]
        self._gloss_sentences = self._sentences[translations.firsts[tokens]]

        same = glosses[owners] == translations.hashes[places]
        self._is_gloss = np.bincount(places[same], minlength=len(self._words)) > 0

        once = np.zeros(len(self._words), bool)
        once[Index().add(combine(self._sentences, self._words))[1]] = True
        places, owners = places[once[places]], owners[once[places]]
        pairs = combine(glosses[owners], translations.hashes[places])
        self._numbers, firsts = Index().add(pairs)
        self._pairs = pairs[firsts]
        self._pair_sentences = self._sentences[places]
        self._pair_glosses = self._glosses[owners[firsts]]
        self._pair_words = self._words[places[firsts]]

    def cues(self, sentences: Array) -> Cues:
        """From the sentences under this mask."""
        together = np.bincount(self._numbers, sentences[self._pair_sentences], len(self._pairs))
        glosses = np.bincount(self._glosses, sentences[self._gloss_sentences])
        counted = sentences[self._sentences]
        counts = np.stack(
            [
                np.bincount(self._words, x, len(self._hashes))
                for x in (counted, counted & self._is_gloss)
            ],
            1,
        )
        # The cosine of the two, where meeting once is chance.
        words = np.maximum(counts[self._pair_words, 0], together)
        strengths = (together - 1) / np.sqrt(glosses[self._pair_glosses] * words + 1)
        kept = np.flatnonzero(strengths > _WEAKEST)
        used = counts[:, 0] > 0
        kept = kept[np.argsort(self._pairs[kept])]
        return Cues(
            self._pairs[kept],
            strengths[kept].astype(np.float32),
            self._hashes[used],
            counts[used].astype(np.int32),
        )

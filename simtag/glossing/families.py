"""What words without glosses teach: a stretch that comes with many known affixes is a stem."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.glossing.candidates import Candidates
from simtag.glossing.grammar import HashCounts
from simtag.glossing.letters import Letters
from simtag.learning import groups
from simtag.system.archive import State, checked
from simtag.text.hashing import Index
from simtag.text.strings import ranges

MOST_WORDS = 100_000  # The commonest of a raw text.
_SHORTEST_STEM, _LONGEST_AFFIXES = 2, 12  # Letters.


def _recurring(hashes: Array) -> Index:
    distinct, counts = np.unique(hashes, return_counts=True)
    return Index(distinct[counts > 1])


@dataclass
class Families:
    """Hashes, in their own order: of the words, and of stretches that several of them share."""

    words: Array
    stems: Array
    sizes: Array  # The number of words that are each stem with affixes that the annotation has.

    @classmethod
    def of(cls, annotated: Candidates, keys: list[str]) -> Families:
        own = annotated.words.letters
        heads = annotated.heads
        letters = Letters.of(keys)
        prefixes = _recurring(own.hashes(own.starts, annotated.starts[heads]))
        suffixes = _recurring(own.hashes(annotated.ends[heads], own.ends))
        counts = (letters.ends - letters.starts - _SHORTEST_STEM + 1).clip(0, _LONGEST_AFFIXES + 1)
        words = np.repeat(np.arange(len(keys)), counts)
        lengths = ranges(0 * counts, counts)
        firsts = letters.starts[words]
        lasts = letters.ends[words]
        opens = np.flatnonzero(prefixes.find(letters.hashes(firsts, firsts + lengths)) >= 0)
        closes = np.flatnonzero(suffixes.find(letters.hashes(lasts - lengths, lasts)) >= 0)
        pairs, offsets = groups.members(groups.grouped(words[closes], len(keys)), words[opens])
        starts = (firsts + lengths)[opens][groups.owners(offsets)]
        ends = (lasts - lengths)[closes][pairs]
        long = ends - starts >= _SHORTEST_STEM
        stems, sizes = np.unique(letters.hashes(starts[long], ends[long]), return_counts=True)
        return cls(np.unique(letters.hashes()), stems, sizes.astype(np.int32))

    def state(self) -> State:
        return {"words": self.words, "stems": self.stems, "sizes": self.sizes}

    @classmethod
    def from_state(cls, state: State) -> Families:
        words, stems = (checked(state[name], np.int64, (None,)) for name in ("words", "stems"))
        return cls(words, stems, checked(state["sizes"], np.int32, stems.shape, 0))

    @cached_property
    def _tables(self) -> tuple[Index, HashCounts]:
        return Index(self.words), HashCounts(self.stems, self.sizes)

    def measures(self, found: Candidates) -> list[Array]:
        """Of each candidate's stem: in how many other words it is, and whether it is one itself."""
        words, sizes = self._tables
        stems = found.shapes[found.heads]
        own = found.words.hashes[found.paths.words]
        others = np.maximum(sizes[stems] - (words.find(own) >= 0), 0)
        new = found.morphemes[found.heads] < 0
        long = np.minimum(found.paths.lengths[found.heads], 6) / 6
        alone = (words.find(stems) >= 0) & (stems != own)
        return [np.log1p(others) * long * new, 2 * (others > 0) * long**2 * new, alone]

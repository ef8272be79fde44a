"""Finding the words of a sentence's translation that a gloss stands for."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex
from numpy.lib.stride_tricks import sliding_window_view

from logdice.compiled import Array, helper, kernel
from simtag.glossing import cells
from simtag.glossing.letters import OUTLINE, Letters
from simtag.learning import groups
from simtag.text.hashing import ABSENT, find, mix
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings, offsets_of, ranges

WINDOW = 32  # Words of a translation that are looked at, around where a word's own would be.
GLOSS_WORDS = 3
# The columns of a match: the gloss is there; a word that begins like it is; a word that often
# comes with it is; the best of these is near the expected place; and no other token claims it.
EXACT, ALIKE, CUED, NEAR, UNCLAIMED, MATCHES = range(6)
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")


class Spellings(NamedTuple):
    """Of some folded words: each one's hash as a gloss, and its outline."""

    hashes: Array
    outlines: Array

    @classmethod
    def of(cls, keys: list[str]) -> Spellings:
        letters = Letters.of(keys)
        return cls(Strings.of(keys).hashes(), letters.outlines(letters.starts, letters.ends))


class Glossary(NamedTuple):
    """Each gloss's hash, and its GLOSS_WORDS longest words: `go.out` has two, and an empty one."""

    hashes: Array
    word_hashes: Array
    outlines: Array

    @classmethod
    def of(cls, keys: list[str]) -> Glossary:
        blanks = [""] * GLOSS_WORDS
        found = (sorted(_WORD.findall(key), key=len, reverse=True) + blanks for key in keys)
        words = [word for some in found for word in some[:GLOSS_WORDS]]
        return cls(Strings.of(keys).hashes(), *Spellings.of(words))


@dataclass
class Translations:
    """The words of sentence i's translation are keys[numbers[offsets[i]:offsets[i + 1]]]."""

    keys: list[str]
    numbers: Array
    offsets: Array
    capitals: Array
    # For each token of the sentences: where its counterpart would be if the order were the same,
    # and the window around that.
    places: Array
    firsts: Array
    sizes: Array

    @classmethod
    def of(
        cls, spelling: Spelling, texts: list[str], sentences: Array, counted: Array
    ) -> Translations:
        """`sentences` are offsets of tokens, of which only the `counted` have a counterpart."""
        lists = [_WORD.findall(text) for text in texts]
        distinct, numbers = Strings.of(list(chain.from_iterable(lists))).distinct()
        offsets = offsets_of([len(words) for words in lists])
        written = distinct.tolist()
        owners = groups.owners(sentences)
        before = offsets_of(counted)
        starts = offsets[owners]
        sizes = np.diff(offsets)[owners]
        along = before[:-1] - before[sentences[owners]] + 0.5
        places = sizes * along / np.maximum(np.diff(before[sentences]), 1)[owners]
        firsts = np.minimum(places.astype(np.int64) - WINDOW // 2, sizes - WINDOW).clip(0)
        capitals = np.array([word[0].isupper() for word in written], bool)[numbers]
        windows = starts + places - 0.5, starts + firsts, np.minimum(sizes, WINDOW)
        return cls(cells.all_folded(spelling, written), numbers, offsets, capitals, *windows)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings.of(self.keys)

    @cached_property
    def hashes(self) -> Array:
        """Of each word in turn, like the next."""
        return self.spellings.hashes[self.numbers]

    @cached_property
    def names(self) -> Array:
        """Whether it has a capital, and is not the first of its translation."""
        return self.capitals & (groups.shifted(self.offsets, -1) >= 0)

    def windows(self) -> Array:
        """The hashes of the words in each token's window, padded with ABSENT."""
        hashes = np.append(self.hashes, np.full(WINDOW, ABSENT))
        rows = sliding_window_view(hashes, WINDOW)[self.firsts]
        rows[np.arange(WINDOW) >= self.sizes[:, None]] = ABSENT
        return rows

    def likeness(self, tokens: Array, outlines: Array) -> tuple[Array, Array, Array]:
        """How much each outline is spelled like each word in its token's window, as a loan or a
        name is. Also the places of those words, and the offsets of each token's."""
        places = ranges(self.firsts[tokens], self.sizes[tokens])
        offsets = offsets_of(self.sizes[tokens])
        theirs = self.spellings.outlines, self.numbers[places]
        return _likeness(outlines, groups.owners(offsets), *theirs), places, offsets

    def matches(
        self,
        tokens: Array,
        morphemes: Array,
        shares: Array,
        glossary: Glossary,
        cues: tuple[Array, Array],
    ) -> tuple[Array, Array, Array]:
        """How well the translation bears out that each token has a morpheme, as it has with the
        probability in `shares`; at which word, or -1; and how far each word is claimed so."""
        own = (
            self.hashes,
            self.spellings.outlines[self.numbers],
            self.places,
            self.firsts,
            self.sizes,
        )
        return _matches(
            tokens, morphemes % np.int64(len(glossary.hashes)), shares, *glossary, *cues, *own
        )


@helper
def _beginning_alike(ours: Array, our: int, theirs: Array, their: int) -> float:
    """From 0 to 1: whether two words may be forms of one. The second may well have an ending."""
    common = ours_left = theirs_left = 0
    while common < OUTLINE and ours[our, common] == theirs[their, common] != 0:
        common += 1
    if common < 2:
        return 0.0
    for k in range(common, OUTLINE):
        ours_left += ours[our, k] != 0
        theirs_left += theirs[their, k] != 0
    return (common - 1 - 0.5 * (ours_left > 0)) / (common - 1 + 0.6 * ours_left + 0.3 * theirs_left)


@kernel
def _matches(
    tokens: Array,
    morphemes: Array,
    shares: Array,
    glosses: Array,
    gloss_hashes: Array,
    gloss_outlines: Array,
    cues: Array,
    strengths: Array,
    hashes: Array,
    outlines: Array,
    places: Array,
    firsts: Array,
    sizes: Array,
) -> tuple[Array, Array, Array]:
    found = np.zeros((len(tokens), MATCHES), np.float32)
    claims = np.zeros(len(hashes) + 1)
    bests = np.empty(len(tokens), np.int64)
    tops = np.zeros(len(tokens))
    for i in range(len(tokens)):
        token = tokens[i]
        morpheme = morphemes[i]
        bests[i] = -1
        for place in range(firsts[token], firsts[token] + sizes[token]):
            cue = find(cues, mix(mix(1, glosses[morpheme]), hashes[place]))
            strength = strengths[cue] if cue >= 0 else 0.0
            found[i, CUED] = max(found[i, CUED], strength)
            for k in range(morpheme * GLOSS_WORDS, (morpheme + 1) * GLOSS_WORDS):
                if gloss_outlines[k, 0] == outlines[place, 0]:
                    exact = gloss_hashes[k] == hashes[place]
                    alike = 1.0 if exact else _beginning_alike(gloss_outlines, k, outlines, place)
                    alike *= 1.0 if k % GLOSS_WORDS == 0 else 0.6
                    found[i, EXACT] = max(found[i, EXACT], exact * alike)
                    found[i, ALIKE] = max(found[i, ALIKE], alike)
                    strength = max(strength, alike)
            strength *= 1 - 0.01 * abs(place - places[token])  # Of two, the nearer.
            if strength > tops[i]:
                tops[i], bests[i] = strength, place
        claims[bests[i]] += tops[i] * shares[i]
    for i in range(len(tokens)):
        found[i, NEAR] = tops[i] / (1 + abs(bests[i] - places[tokens[i]]) / 2)
        found[i, UNCLAIMED] = tops[i] * max(1 - claims[bests[i]] + tops[i] * shares[i], 0)
        bests[i] = bests[i] if tops[i] > 0.3 else -1
    return found, bests, claims[:-1]


@kernel
def _likeness(ours: Array, our: Array, theirs: Array, their: Array) -> Array:
    """The share of two outlines' letters that are in their longest common subsequence.

    Very short words are alike by chance, so they count as if they had more letters.
    """
    likeness = np.empty(len(our))
    for pair in range(len(our)):
        first, second = our[pair], their[pair]
        # A row of the usual table, as one bit for each letter that is left over.
        left_over, letters = (1 << OUTLINE) - 1, 0
        for i in range(OUTLINE):
            letter, same = ours[first, i], 0
            letters += (letter != 0) + (theirs[second, i] != 0)
            for j in range(OUTLINE):
                same |= (theirs[second, j] == letter) << j
            matched = left_over & same * (letter != 0)
            left_over = (left_over + matched) | (left_over - matched)
        common = 0
        for j in range(OUTLINE):
            common += ~left_over >> j & 1
        likeness[pair] = 2 * common / max(letters, 6)
    return likeness

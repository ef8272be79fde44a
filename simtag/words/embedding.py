"""Making a Space: vectors from contexts, and a regression from affixes to those vectors."""

import numpy as np

from simtag.text.hashing import ABSENT, Index
from simtag.text.strings import Strings
from simtag.words import spelling as s
from simtag.words.counting import CAPITALISED, INSIDE, SEEN, Counts
from simtag.words.space import AFFIX_SLOTS, Space
from thesaurus.compiled import Array
from thesaurus.vectors import context_vectors, indicator, ridge

MAX_WORDS = 200_000
# Words seen once get a row only while the space is smaller than this.
ROOM_FOR_HAPAXES = 32_000
MAX_AFFIXES = 12_000
AFFIX_WORDS = 50_000
# A word seen f times mixes its own vector with the one its affixes predict, f : GUESS_WEIGHT.
GUESS_WEIGHT = 4
FUNCTION_WORDS = 200  # The commonest words are contexts in their own right only.


def _common(hashes: Array, most: int) -> tuple[Array, Array]:
    """The features that several of the first words share, and every word's numbers for them."""
    distinct, uses = np.unique(hashes[:AFFIX_WORDS], return_counts=True)
    order = np.argsort(-uses, kind="stable")[:most]
    kept = distinct[order[(uses[order] >= 3) & (distinct[order] != ABSENT)]]
    return kept, Index(kept).find(hashes)


def _as_bytes(vectors: Array) -> tuple[Array, float]:
    """Vectors as int8, and the size of one step."""
    step = float(max(vectors.max(initial=1e-9), -vectors.min(initial=0))) / 127
    return np.rint(vectors / np.float32(step)).astype(np.int8), step


def smoothed(keys: Strings, tallies: Array, vectors: Array, evidence: Array) -> Space:
    """`evidence` counts the occurrences behind each word's vector."""
    affixes, numbers = _common(s.spell(keys)[:, AFFIX_SLOTS], MAX_AFFIXES)
    features = indicator(numbers, len(affixes))
    trust = (evidence / (evidence + GUESS_WEIGHT)).astype(np.float32)
    trust[0] = 0
    top = slice(AFFIX_WORDS)
    affix_vectors = ridge(features[top], vectors[top], trust[top], 3)
    mixed = features @ affix_vectors
    mixed += trust[:, None] * (vectors - mixed)
    tallies = np.minimum(tallies, 2**31 - 1).astype(np.int32)
    tallies[0] = 0
    return Space(keys, tallies, *_as_bytes(mixed), affixes, _as_bytes(affix_vectors)[0])


def embed(counts: Counts) -> Space:
    """The space's rows are the first rows of the counts."""
    if len(counts.keys) > MAX_WORDS:
        counts = counts.first(MAX_WORDS)
    slots, tallies = s.spell(counts.keys), counts.tallies
    is_name = tallies[:, CAPITALISED] > tallies[:, INSIDE] / 2
    marks = np.column_stack([slots[:, [s.PREFIX + 1, s.SUFFIX + 1, s.SHAPE]], is_name])
    marks[:FUNCTION_WORDS] = ABSENT
    classes, class_numbers = _common(marks, MAX_AFFIXES)
    traits, trait_numbers = _common(slots[:, s.PREFIXES[1:4] + s.SUFFIXES[1:4]], MAX_WORDS)
    vectors = context_vectors(
        counts.pairs, indicator(class_numbers, len(classes)), indicator(trait_numbers, len(traits))
    )
    kept = slice(max(ROOM_FOR_HAPAXES, np.count_nonzero(tallies[1:, SEEN] > 1) + 1))
    return smoothed(counts.keys[kept], tallies[kept], vectors[kept], tallies[kept, SEEN])


def side_by_side(own: Space, other: Space) -> Space:
    """Both vectors for every word. The other space begins with the first one's words."""
    slots = s.spell(other.keys)
    vectors = np.hstack([space.embed(slots, space.rows(slots)) for space in (own, other)])
    return smoothed(other.keys, other.tallies, vectors, np.full(len(vectors), 1e3))

"""Making a Space: vectors from contexts, and a regression from affixes to those vectors."""

import numpy as np

from logdice.compiled import Array
from logdice.vectors import context_vectors, indicator, ridge
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN, Counts
from simtag.raw.space import Space
from simtag.text import spelling as s
from simtag.text.hashing import ABSENT, Index
from simtag.text.spelling import Spelling

MAX_WORDS = 120_000  # The commonest. This sets the size of a model.
# Words seen once get a row only while the space is smaller than this.
ROOM_FOR_HAPAXES = 32_000
AFFIX_SLOTS = [*s.PREFIXES, *s.SUFFIXES, s.CHARACTERS]
CAPITAL_PRIOR = [0.1, 0.5]  # A word never seen inside a sentence is a name one time in five.
MAX_AFFIXES, AFFIX_WORDS = 12_000, 50_000  # The commonest affixes of the commonest words.
# A word seen f times mixes its own vector with the one its affixes predict, f : GUESS_WEIGHT.
GUESS_WEIGHT = 4
_GUESSED_HALF = 0.3  # A vector from affixes alone must not outweigh a real one beside it.
_AFFIX_PENALTY = 3  # An affix counts half when three words have it.
FUNCTION_WORDS = 200  # The commonest words are contexts in their own right only.


def _common(hashes: Array, most: int) -> tuple[Array, Array]:
    """The features that several of the first words share, and every word's numbers for them."""
    distinct, uses = np.unique(hashes[:AFFIX_WORDS], return_counts=True)
    order = np.argsort(-uses, kind="stable")[:most]
    kept = distinct[order[(uses[order] >= 3) & (distinct[order] != ABSENT)]]
    return kept, Index(kept).find(hashes)


def _as_bytes(vectors: Array) -> Array:
    step = float(max(vectors.max(initial=1e-9), -vectors.min(initial=0))) / 127
    return np.rint(vectors / np.float32(step)).astype(np.int8)


def smoothed(slots: Array, tallies: Array, vectors: Array, evidence: Array) -> Space:
    """`evidence` counts the occurrences behind each word's vector."""
    affixes, numbers = _common(slots[:, AFFIX_SLOTS], MAX_AFFIXES)
    features = indicator(numbers, len(affixes))
    trust = (evidence / (evidence + GUESS_WEIGHT)).astype(np.float32)
    trust[0] = 0
    top = slice(AFFIX_WORDS)
    affix_vectors = ridge(features[top], vectors[top], trust[top], _AFFIX_PENALTY)
    mixed = features @ affix_vectors
    mixed += trust[:, None] * (vectors - mixed)
    tallies = np.minimum(tallies, 2**31 - 1).astype(np.int32)
    tallies[0] = 0
    hashes, loose = slots[:, s.KEY].copy(), slots[:, s.LOOSE].astype(np.int32)
    loose[0] = ABSENT
    return Space(
        hashes,
        loose,
        tallies,
        _as_bytes(mixed),
        AFFIX_SLOTS,
        affixes,
        _as_bytes(affix_vectors),
        CAPITAL_PRIOR,
    )


def embed(counts: Counts, spelling: Spelling) -> Space:
    """The space's rows are the first rows of the counts."""
    if len(counts.keys) > MAX_WORDS:
        counts = counts.first(MAX_WORDS)
    slots, tallies = spelling.slots(counts.keys), counts.tallies
    is_name = tallies[:, CAPITALISED] > tallies[:, INSIDE] / 2
    marks = np.column_stack([slots[:, [s.PREFIX + 1, s.SUFFIX + 1, s.SHAPE]], is_name])
    marks[:FUNCTION_WORDS] = ABSENT
    classes, class_numbers = _common(marks, MAX_AFFIXES)
    traits, trait_numbers = _common(slots[:, s.PREFIXES[1:4] + s.SUFFIXES[1:4]], MAX_WORDS)
    vectors = context_vectors(
        counts.pairs, indicator(class_numbers, len(classes)), indicator(trait_numbers, len(traits))
    )
    kept = slice(max(ROOM_FOR_HAPAXES, np.count_nonzero(tallies[1:, SEEN] > 1) + 1))
    return smoothed(slots[kept], tallies[kept], vectors[kept], tallies[kept, SEEN])


def side_by_side(slots: Array, own: Space, other: Space) -> Space:
    """Both vectors for each word of the other space, which begins with the first one's words."""
    halves = []
    for space in (own, other):
        rows = space.rows(slots)
        halves.append(
            space.embed(slots, rows) * np.where(rows > 0, 1, _GUESSED_HALF)[:, None].astype("f4")
        )
    vectors = np.hstack(halves)
    return smoothed(slots, other.tallies, vectors, np.full(len(vectors), 1e3))

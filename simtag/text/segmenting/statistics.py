"""What the annotation and the raw text say of each string of units.

A word is frequent, holds together, and has many different neighbours. A string in the annotation
is described as if that one occurrence were not there, since new text will not have been counted.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.text.hashing import Index, combine
from simtag.text.segmenting.model import KEYS, SHAPES, extended
from simtag.text.segmenting.units import FIXED

NAMED_UNITS = 3  # The annotation's strings up to this size have weights of their own.
SHAPE_UNITS = 4  # The same for their shapes.
RARE_UNITS = 2  # Longer strings that occur once are not kept.
RAW_UNITS = 8  # Longer strings are counted only where they begin an annotated word.
MAX_STRINGS = 30_000  # Of each size. This bounds the saved model.
# The first features say how the annotation cuts a string; the very first, that it is a word there.
ANNOTATION_FEATURES, KNOWN_WORD = 6, 0


class Clusters(NamedTuple):
    """Units of annotated text, followed by those of raw text."""

    keys: Array
    shapes: Array
    places: Array
    annotated: int


class Level(NamedTuple):
    """The strings of one size, and their occurrences in the annotation."""

    size: int
    hashes: Array
    features: Array  # A row for each string.
    named: Array  # Which strings have weights of their own.
    starts: Array
    numbers: Array  # Of the string at each start.
    held_out: Array  # A row of features for each start.


def _room(places: Array) -> Array:
    """For each unit, how many are left in its stretch."""
    ends = np.append(np.flatnonzero(places == FIXED)[1:], len(places))
    return np.asarray(np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(len(places)))


def shape_levels(text: Clusters, longest: int) -> Iterator[Level]:
    room = _room(text.places[: text.annotated])
    starts, hashes = np.arange(text.annotated), np.full(text.annotated, SHAPES)
    for size in range(1, min(SHAPE_UNITS, longest) + 1):
        fits = room[starts] >= size
        starts, hashes = starts[fits], extended(hashes[fits], text.shapes[starts[fits] + size - 1])
        numbers, firsts = Index().add(hashes)
        blank = np.zeros((len(firsts), 0), np.float32)
        named = np.ones(len(firsts), bool)
        yield Level(size, hashes[firsts], blank, named, starts, numbers, blank[numbers])


def levels(text: Clusters, cuts: Array, longest: int) -> Iterator[Level]:
    """`cuts` says where words begin: in the annotation, and perhaps as guessed in the raw text."""
    count, room = len(text.places), _room(text.places)
    word_sizes = np.zeros(count, np.int64)
    word_sizes[np.flatnonzero(cuts)] = np.diff(np.flatnonzero(cuts), append=len(cuts))
    cut = np.pad(cuts, (0, count + 1 - len(cuts)), constant_values=True)
    starts, hashes = np.arange(count), np.full(count, KEYS)
    shorter = np.ones(count + 1)  # The count of the string, one unit shorter, at each start.
    for size in range(1, longest + 1):
        fits = room[starts] >= size
        starts, hashes = starts[fits], extended(hashes[fits], text.keys[starts[fits] + size - 1])
        numbers, firsts = Index().add(hashes)
        least, named, kept = _chosen(numbers, starts < text.annotated, word_sizes[starts], size)
        alive = kept[numbers]
        starts, hashes = starts[alive], hashes[alive]
        numbers, firsts = Index().add(hashes)
        own, ends = starts < text.annotated, starts + size
        first, last = text.places[starts] == FIXED, room[starts] == size
        left, left_own = _neighbours(numbers, text.keys[starts - 1], first)
        right, right_own = _neighbours(numbers, text.keys[ends % count], last)
        ways = True, word_sizes[starts] == size, cut[starts], cut[ends]
        events = [np.ones(len(starts), bool), first, last]
        events += [part & way for part in (own, ~own & (starts < len(cuts))) for way in ways]
        tallies = [np.bincount(numbers[x], minlength=len(firsts)) for x in events]
        totals = np.stack([*left, *right, *tallies])
        shares = np.stack([x[own] for x in (*left_own, *right_own, *events)])
        parts = np.stack([shorter[starts], shorter[starts + 1]])
        yield Level(
            size,
            hashes[firsts],
            _features(totals, parts[:, firsts], least, size),
            named[kept],
            starts[own],
            numbers[own],
            _features(totals[:, numbers[own]] - shares, parts[:, own] - 1, least, size),
        )
        shorter = np.ones(count + 1)
        shorter[starts] = tallies[0][numbers]


def _chosen(numbers: Array, own: Array, word_sizes: Array, size: int) -> tuple[float, Array, Array]:
    """How often a string must occur to be counted; which are named; and which are kept."""
    seen = np.bincount(numbers)
    crowded = np.partition(seen, -MAX_STRINGS)[-MAX_STRINGS] if len(seen) > MAX_STRINGS else 0
    least = max(1 + (size > RARE_UNITS), int(crowded) + 1) if size <= RAW_UNITS else np.inf
    named = np.zeros(len(seen), bool)
    named[numbers[own & ((word_sizes == size) | (size <= NAMED_UNITS))]] = True
    kept = named | (seen >= least)
    kept[numbers[own & (word_sizes > size)]] = True
    return least, named, kept


def _n_log_n(counts: Array) -> Array:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))


def _neighbours(numbers: Array, keys: Array, edge: Array) -> tuple[list[Array], list[Array]]:
    """For each string, its different neighbours on one side and the sum of n log n over them; and
    what each occurrence adds to the two. Every edge of a stretch is a new neighbour."""
    pairs = Index().add(combine(numbers, np.where(edge, np.arange(len(keys)), keys)))[0]
    seen = np.bincount(pairs)[pairs]
    totals = [np.bincount(numbers, x) for x in (1 / seen, np.log(seen))]
    return totals, [seen == 1, _n_log_n(seen) - _n_log_n(seen - 1)]


def _features(totals: Array, parts: Array, least: float, size: int) -> Array:
    """`parts` are the counts of the string without its last unit, and without its first.
    Logarithms are divided so that all features are of about the same size."""
    left, left_sum, right, right_sum, seen, first, last, *cuts = totals
    counted, n = seen >= least, np.maximum(seen, 1)
    log = np.log(n)
    entropies = log - left_sum / n, log - right_sum / n
    parts = np.maximum(parts, n) if size > 1 else np.stack([n, n])
    frequency = [np.ones(len(n)), seen >= 2, seen >= 4, log / 2]
    variety = [
        *(np.log(np.maximum(x, 1)) / 2 for x in (left, right)),
        *(x / 2 for x in (*entropies, np.minimum(*entropies))),
        *(x / (log + 0.5) for x in entropies),
    ]
    edges = [first > 0, last > 0, first / (n + 1), last / (n + 1)]
    cohesion = [*np.log(parts / n) / 4, *n / (parts + 1), 2 * n / (parts.sum(axis=0) + 2)]
    kept = counted | (cuts[1] > 0) | (size <= NAMED_UNITS)
    annotated = [x * kept for x in _cut_features(*cuts[:4])]
    raw = [
        x * counted for x in (*_cut_features(*cuts[4:]), *frequency, *variety, *edges, *cohesion)
    ]
    return np.stack(annotated + raw, axis=1).astype(np.float32)


def _cut_features(met: Array, word: Array, begins: Array, ends: Array) -> list[Array]:
    """From how often a string is met, and is a word, begins one and ends one."""
    leanings = [(2 * x - met) / (met + 1) for x in (word, begins, ends)]
    return [word > 0, np.log1p(word) / 2, (met > 0) & (word == 0), *leanings]

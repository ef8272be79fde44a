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
KNOWN_WORD = 0  # The feature that says that the annotation has a string as a word.


class Text(NamedTuple):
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


def shape_levels(text: Text) -> Iterator[Level]:
    room = _room(text.places[: text.annotated])
    starts, hashes = np.arange(text.annotated), np.full(text.annotated, SHAPES)
    for size in range(1, SHAPE_UNITS + 1):
        fits = room[starts] >= size
        starts, hashes = starts[fits], extended(hashes[fits], text.shapes[starts[fits] + size - 1])
        numbers, firsts = Index().add(hashes)
        blank = np.zeros((len(firsts), 0), np.float32)
        named = np.ones(len(firsts), bool)
        yield Level(size, hashes[firsts], blank, named, starts, numbers, blank[numbers])


def levels(text: Text, cuts: Array, longest: int) -> Iterator[Level]:
    """`cuts` says where words begin: in the annotation, and perhaps as guessed in the raw text."""
    count, room = len(text.places), _room(text.places)
    word_sizes = np.zeros(count, np.int64)
    word_sizes[np.flatnonzero(cuts)] = np.diff(np.flatnonzero(cuts), append=len(cuts))
    cut = np.pad(cuts, (0, count + 1 - len(cuts)), constant_values=True)
    starts, hashes, shorter = np.arange(count), np.full(count, KEYS), np.ones(count + 1)
    for size in range(1, longest + 1):
        fits = room[starts] >= size
        starts, hashes = starts[fits], extended(hashes[fits], text.keys[starts[fits] + size - 1])
        numbers, firsts = Index().add(hashes)
        seen, own = np.bincount(numbers, minlength=len(firsts)), starts < text.annotated
        least = _least(seen, size)
        named = np.zeros(len(firsts), bool)
        named[numbers[own & ((word_sizes[starts] == size) | (size <= NAMED_UNITS))]] = True
        kept = named | (seen >= least)
        kept[numbers[own & (word_sizes[starts] > size)]] = True
        alive = kept[numbers]
        starts, hashes, own = starts[alive], hashes[alive], own[alive]
        numbers, firsts = Index().add(hashes)
        ends, word = starts + size, word_sizes[starts] == size
        first, last = text.places[starts] == FIXED, room[starts] == size
        left, left_own = _neighbours(numbers, text.keys[starts - 1], first)
        right, right_own = _neighbours(numbers, text.keys[ends % count], last)
        guessed = ~own & (starts < len(cuts))
        events = [np.ones(len(starts)), first, last]
        events += [x & y for x in (own, guessed) for y in (True, word, cut[starts], cut[ends])]
        totals = np.stack([*left, *right, *(np.bincount(numbers, x, len(firsts)) for x in events)])
        shares = np.stack([x[own] for x in (*left_own, *right_own, *events)])
        parts = np.stack([shorter[starts], shorter[starts + 1]])
        yield Level(
            size,
            hashes[firsts],
            _features(totals, parts[:, firsts], least, size),
            named[np.flatnonzero(kept)],
            starts[own],
            numbers[own],
            _features(totals[:, numbers[own]] - shares, parts[:, own] - 1, least, size),
        )
        shorter = np.ones(count + 1)
        shorter[starts] = totals[4, numbers]


def _least(seen: Array, size: int) -> float:
    """How often a string must occur to be kept for its counts."""
    if size > RAW_UNITS:
        return np.inf
    crowded = np.partition(seen, -MAX_STRINGS)[-MAX_STRINGS] if len(seen) > MAX_STRINGS else 0
    return max(1 if size <= RARE_UNITS else 2, int(crowded) + 1)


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
    """`parts` are the counts of the string without its last unit, and without its first."""
    left, left_sum, right, right_sum, seen, first, last = totals[:7]
    counted, n = seen >= least, np.maximum(seen, 1)
    log = np.log(n)
    entropies = log - left_sum / n, log - right_sum / n
    varieties = np.log(np.maximum(left, 1)), np.log(np.maximum(right, 1))
    parts = np.maximum(parts, n) if size > 1 else np.stack([n, n])
    raw = [
        np.ones(len(n)),
        seen >= 2,
        seen >= 4,
        log / 2,
        *(x / 2 for x in entropies),
        *(x / 2 for x in varieties),
    ]
    raw += [np.minimum(*entropies) / 2, *(x / (log + 0.5) for x in entropies)]
    raw += [first > 0, last > 0, first / (n + 1), last / (n + 1)]
    raw += [*(np.log(parts / n) / 4), *(n / (parts + 1)), 2 * n / (parts.sum(axis=0) + 2)]
    columns = []
    for (met, word, begins, ends), on in ((totals[7:11], True), (totals[11:], counted)):
        cut = [word > 0, np.log1p(word) / 2, (met > 0) & (word == 0)]
        cut += [(2 * x - met) / (met + 1) for x in (word, begins, ends)]
        columns += [x * (on & (counted | (word > 0) | (size <= NAMED_UNITS))) for x in cut]
    return np.stack(columns + [x * counted for x in raw], axis=1).astype(np.float32)

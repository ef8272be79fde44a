"""Training the segmenter: a semi-Markov CRF over the features of `statistics`."""

from itertools import pairwise

import numpy as np

from logdice.compiled import Array, kernel
from logdice.parallel import one_blas_thread
from simtag.text.segmenting import model as m
from simtag.text.segmenting.model import ROLES, SEAM_SCORE, Segmenter, add_scores, short
from simtag.text.segmenting.statistics import (
    ANNOTATION_FEATURES,
    KNOWN_WORD,
    Clusters,
    levels,
    shape_levels,
)
from simtag.text.segmenting.units import FIXED, SEAM, Scope, Units
from simtag.text.strings import offsets_of

# All of these were chosen on the dev sets of four languages, at 1k and 10k words.
SIZE_CLASSES = 4  # Longer strings share their weights.
STEPS = 50  # Of L-BFGS; more gain nothing.
# How far weights may stray from their priors, as standard deviations: a string's own, a shape's,
# a feature's for all sizes, and its difference for one size.
NAMED, SHAPED, SHARED, SIZED = 0.7, 0.5, 0.4, 0.3
# The priors, which decide when there are only a few sentences: annotated words are likely words,
# and each further unit makes a word less likely.
KNOWN_WORD_SCORE, UNIT_SCORE = 0.5, -0.5
# Among fewer words than this, too few recur to show that an annotated word is a word again. Then
# it gets up to this score for each further unit, so that the longest match wins.
FEW_WORDS, MATCH_SCORE = 500, 3.0


def train_segmenter(annotated: Units, inside: Array, raw: Units, scope: Scope) -> Segmenter:
    """`inside` says which of the annotated units go on with a word."""
    cuts = ~inside | (annotated.places == FIXED)
    sizes = np.diff(np.flatnonzero(cuts), append=len(cuts))
    longest = min(int(sizes.max()) + 1, m.MAX_WORD_UNITS)
    cuts |= (np.arange(len(cuts)) - np.repeat(np.flatnonzero(cuts), sizes)) % longest == 0
    new = ~np.isin(_stretches(raw), _stretches(annotated))
    places, keys, shapes = (
        np.concatenate([own, others[new]])
        for own, others in zip(annotated[1:], raw[1:], strict=True)
    )
    text = Clusters(keys, shapes, places, len(cuts))
    with one_blas_thread():
        if new.any():
            # A first segmenter finds the words of the raw text. It is not shown the annotated
            # words, or their counts would give them away.
            first = _Problem(text, cuts, longest, knows_words=False).solved(scope)
            cuts = np.append(cuts, ~first.inside(raw)[new])
        return _Problem(text, cuts, longest, knows_words=True).solved(scope)


def _stretches(units: Units) -> Array:
    """For each unit, a hash of its stretch. The raw text often holds the annotated sentences."""
    firsts = np.flatnonzero(units.places == FIXED)
    sizes = np.diff(firsts, append=len(units.places))
    placed = m.extended(np.arange(len(units.keys)) - np.repeat(firsts, sizes), units.keys)
    return np.repeat(np.add.reduceat(placed, firsts), sizes)


class _Problem:
    """The variables are the scores of lengths, the weights of features and those of single
    strings, each less its prior and divided by its standard deviation."""

    def __init__(self, text: Clusters, cuts: Array, longest: int, knows_words: bool) -> None:
        self._places, self._gold = text.places[: text.annotated], cuts[: text.annotated]
        self._counted, shapes = list(levels(text, cuts, longest)), list(shape_levels(text, longest))
        self._levels = [*self._counted, *shapes]
        deviations = np.concatenate(
            [x.named * NAMED * knows_words for x in self._counted]
            + [x.named * SHAPED for x in shapes]
        )
        # Strings without weights of their own share a last row, which stays 0.
        named = deviations > 0
        self._own_rows = np.where(named, np.cumsum(named) - 1, named.sum())
        firsts = offsets_of([len(x.hashes) for x in self._levels])
        strings = [x.numbers + first for x, first in zip(self._levels, firsts, strict=False)]
        self._rows = self._own_rows[np.concatenate(strings)]
        self._starts = np.concatenate([x.starts for x in self._levels])
        self._sizes = np.concatenate([np.full(len(x.starts), x.size) for x in self._levels])
        dense = np.full((1 + SIZE_CLASSES, self._counted[0].features.shape[1], ROLES), SIZED)
        dense[0] = SHARED
        dense[:, :ANNOTATION_FEATURES] *= knows_words
        own = np.repeat(np.append(deviations[named], 0), ROLES)
        self._deviations = np.concatenate([np.ones(longest), dense.ravel(), own])
        known, match = np.zeros(dense.shape), MATCH_SCORE * max(1 - self._gold.sum() / FEW_WORDS, 0)
        known[:, KNOWN_WORD, m.WORD] = KNOWN_WORD_SCORE, *(match * np.arange(SIZE_CLASSES))
        lengths = UNIT_SCORE * np.arange(longest)
        self._priors = np.concatenate([lengths, knows_words * known.ravel(), np.zeros(len(own))])
        self._splits = [longest, longest + dense.size]

    def _weights(self, x: Array) -> tuple[Array, Array, Array]:
        weights = (self._priors + x * self._deviations).astype(np.float32)
        lengths, dense, own = np.split(weights, self._splits)
        dense = dense.reshape(1 + SIZE_CLASSES, -1, ROLES)
        return lengths, dense[0] + dense[1:], own.reshape(-1, ROLES)

    def _loss(self, x: Array) -> tuple[float, Array]:
        lengths, dense, own = self._weights(x)
        scores, features = own.take(self._rows, axis=0), [x.held_out for x in self._counted]
        parts = _add_features(scores, features, dense)
        value, by_length = _slopes(
            scores, self._starts, self._sizes, lengths, self._places, self._gold
        )
        by_dense = np.zeros((1 + SIZE_CLASSES, *dense.shape[1:]))
        for size, (rows, slopes) in enumerate(zip(features, parts, strict=True), 1):
            by_dense[min(size, SIZE_CLASSES)] += rows.T @ slopes
        by_dense[0] = by_dense[1:].sum(axis=0)
        by_own = np.stack([np.bincount(self._rows, column, len(own)) for column in scores.T], 1)
        slopes = np.concatenate([by_length, by_dense.ravel(), by_own.ravel()])
        return value + x @ x / 2, slopes * self._deviations + x

    def solved(self, scope: Scope) -> Segmenter:
        from scipy.optimize import minimize

        start, options = np.zeros(len(self._priors)), {"maxiter": STEPS}
        found = minimize(self._loss, start, jac=True, method="L-BFGS-B", options=options)
        lengths, dense, own = self._weights(found.x)
        scores = own[self._own_rows]
        _add_features(scores, [x.features for x in self._counted], dense)
        hashes = short(np.concatenate([x.hashes for x in self._levels]))
        strings, firsts = np.unique(hashes.astype(np.uint32), return_index=True)
        return Segmenter(scope, strings, scores[firsts].astype(np.float16), lengths)


def _add_features(scores: Array, features: list[Array], dense: Array) -> list[Array]:
    """Add to the first rows what the features of each size say. Returns each size's rows."""
    parts = [scores[a:b] for a, b in pairwise(offsets_of([len(rows) for rows in features]))]
    for size, (part, rows) in enumerate(zip(parts, features, strict=True), 1):
        part += rows @ dense[min(size, SIZE_CLASSES) - 1]
    return parts


@kernel
def _slopes(
    scores: Array, starts: Array, sizes: Array, lengths: Array, places: Array, gold: Array
) -> tuple[float, Array]:
    """The negative log-likelihood of the `gold` cuts, and its slopes by the scores of lengths.
    The scores of the strings at `starts` are replaced by the slopes by them."""
    count, longest = len(places), len(lengths)
    words, cuts = np.empty((count, longest), np.float64), np.zeros(count + 1)
    most = np.ones(count, np.int64)
    for i in range(count - 1, -1, -1):
        if i + 1 < count and places[i + 1] != FIXED:
            most[i] = min(most[i + 1] + 1, longest)
        for size in range(most[i]):
            words[i, size] = lengths[size] + SEAM_SCORE * (places[i] == SEAM)
    for row in range(len(starts)):
        words[starts[row], sizes[row] - 1] += scores[row, m.WORD]
        add_scores(scores, row, starts[row], sizes[row], cuts)
    # Backward: the sum over all ways to go on from each cut, which makes of each word's score
    # the probability that it comes next.
    rest = np.zeros(count + 1)
    for i in range(count - 1, -1, -1):
        top, total = -np.inf, 0.0
        for size in range(most[i]):
            words[i, size] += rest[i + size + 1]
            top = max(top, words[i, size])
        for size in range(most[i]):
            words[i, size] = np.exp(words[i, size] - top)
            total += words[i, size]
        for size in range(most[i]):
            words[i, size] /= total
        rest[i] = cuts[i] + top + np.log(total)
    # Forward: the probability of each cut and word, less 1 for those of the annotation.
    value, by_length = 0.0, np.zeros(longest)
    for i in range(count + 1):
        cuts[i] = i == 0
    for i in range(count):
        right = 0
        while gold[i] and i + right + 1 < count and not gold[i + right + 1]:
            right += 1
        value -= np.log(words[i, right] + 1e-300) if gold[i] else 0.0
        for size in range(most[i]):
            words[i, size] *= cuts[i]
            cuts[i + size + 1] += words[i, size]
            words[i, size] -= gold[i] and size == right
            by_length[size] += words[i, size]
        cuts[i] -= gold[i]
    cuts[count] = 0
    for row in range(len(starts)):
        start, size = starts[row], sizes[row]
        scores[row, m.WORD] = words[start, size - 1]
        scores[row, m.BEFORE], scores[row, m.AFTER] = cuts[start], cuts[start + size]
        scores[row, m.AFTER_FIRST] = cuts[start + 1] * (size > 1)
        scores[row, m.BEFORE_LAST] = cuts[start + size - 1] * (size > 1)
    return value, by_length

"""Training the segmenter: a semi-Markov CRF over the features of `statistics`."""

import numpy as np

from logdice.compiled import Array, kernel
from simtag.text.segmenting import model as m
from simtag.text.segmenting.model import ROLES, SEAM_SCORE, Segmenter, add_scores, short
from simtag.text.segmenting.statistics import KNOWN_WORD, Text, levels, shape_levels
from simtag.text.segmenting.units import FIXED, SEAM, Scope, Units

SIZE_CLASSES = 4  # Longer strings share their weights.
STEPS = 60
ROUNDS = 0
UNIT_SCORE = -0.5
# The standard deviations of the priors on weights.
NAMED, SHAPED, SHARED, SIZED = 0.5, 0.3, 0.3, 0.2
KNOWN_WORD_SCORE = 1.5  # What an annotated word scores, until the annotation shows otherwise.


def train_segmenter(annotated: Units, inside: Array, raw: Units, scope: Scope) -> Segmenter:
    """`inside` says which of the annotated units go on with a word."""
    cuts = ~inside | (annotated.places == FIXED)
    sizes = np.diff(np.flatnonzero(cuts), append=len(cuts))
    longest = min(int(sizes.max()) + 1, m.MAX_WORD_UNITS)
    cuts |= (np.arange(len(cuts)) - np.repeat(np.flatnonzero(cuts), sizes)) % longest == 0
    new = ~np.isin(_stretches(raw), _stretches(annotated))
    keys, shapes, places = (
        np.concatenate([getattr(annotated, x), getattr(raw, x)[new]])
        for x in ("keys", "shapes", "places")
    )
    text = Text(keys, shapes, places, len(cuts))
    segmenter = _fit(text, cuts, longest, scope)
    for _ in range(ROUNDS):
        guessed = ~segmenter.inside(raw)[new]
        segmenter = _fit(text, np.append(cuts, guessed), longest, scope)
    return segmenter


def _stretches(units: Units) -> Array:
    """For each unit, a hash of its stretch. The raw text often holds the annotated sentences."""
    firsts = np.flatnonzero(units.places == FIXED)
    sizes = np.diff(firsts, append=len(units.places))
    placed = m.extended(np.arange(len(units.keys)) - np.repeat(firsts, sizes), units.keys)
    return np.repeat(np.add.reduceat(placed, firsts), sizes)


def _fit(text: Text, cuts: Array, longest: int, scope: Scope) -> Segmenter:
    from scipy.optimize import minimize

    counted = list(levels(text, cuts, longest))
    parts = [*counted, *(x for x in shape_levels(text) if x.size <= longest)]
    places, cuts = text.places[: text.annotated], cuts[: text.annotated]
    named = np.concatenate([x.named for x in parts])
    own_row = np.where(named, np.cumsum(named) - 1, named.sum())
    offsets = np.cumsum([0, *(len(x.hashes) for x in parts)])
    rows = own_row[np.concatenate([x.numbers + n for x, n in zip(parts, offsets, strict=False)])]
    starts = np.concatenate([x.starts for x in parts])
    sizes = np.repeat([x.size for x in parts], [len(x.starts) for x in parts])
    edges = np.cumsum([0, *(len(x.starts) for x in counted)])
    width = counted[0].features.shape[1]
    dense_shape = (SIZE_CLASSES + 1, width, ROLES)
    own_scale = np.concatenate(
        [np.full(x.named.sum(), NAMED if i < len(counted) else SHAPED) for i, x in enumerate(parts)]
        + [[0]]
    )
    scale = np.concatenate(
        [
            np.ones(longest),
            np.full(width * ROLES, SHARED),
            np.full(SIZE_CLASSES * width * ROLES, SIZED),
            np.repeat(own_scale, ROLES),
        ]
    )
    split = [longest, longest + int(np.prod(dense_shape))]

    def unpacked(x: Array) -> tuple[Array, Array, Array]:
        lengths, dense, own = np.split((x * scale).astype(np.float32), split)
        dense = dense.reshape(dense_shape)
        dense[0, KNOWN_WORD, m.WORD] += KNOWN_WORD_SCORE
        return (
            lengths + UNIT_SCORE * np.arange(longest, dtype=np.float32),
            dense[0] + dense[1:],
            own.reshape(-1, ROLES),
        )

    def loss(x: Array) -> tuple[float, Array]:
        lengths, dense, own = unpacked(x)
        scores = own[rows]
        for level, a, b in zip(counted, edges, edges[1:], strict=False):
            scores[a:b] += level.held_out @ dense[min(level.size, SIZE_CLASSES) - 1]
        value, by_length = _slopes(scores, starts, sizes, lengths, places, cuts)
        by_dense = np.zeros(dense_shape)
        for level, a, b in zip(counted, edges, edges[1:], strict=False):
            by_dense[min(level.size, SIZE_CLASSES)] += level.held_out.T @ scores[a:b]
        by_dense[0] = by_dense[1:].sum(axis=0)
        by_own = np.stack([np.bincount(rows, column, len(own)) for column in scores.T], axis=1)
        slopes = np.concatenate([by_length, by_dense.ravel(), by_own.ravel()])
        return value + x @ x / 2, slopes * scale + x

    found = minimize(
        loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": STEPS}
    )
    lengths, dense, own = unpacked(found.x)
    scores = own[own_row]
    for level, a, b in zip(counted, offsets, offsets[1:], strict=False):
        scores[a:b] += level.features @ dense[min(level.size, SIZE_CLASSES) - 1]
    strings, firsts = np.unique(short(np.concatenate([x.hashes for x in parts])), return_index=True)
    return Segmenter(
        scope,
        strings.astype(np.uint32),
        scores[firsts].astype(np.float16),
        lengths.astype(np.float32),
    )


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

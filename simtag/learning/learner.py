"""Training an encoder by minibatches, with dropout. The layers above it supply the gradient."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from logdice.simd import add_row
from simtag.features.words import Described
from simtag.learning.encoder import Encoder, Sparse, Window
from simtag.learning.optimisers import Adam, RowAdaGrad, RowGradient
from simtag.system import progress
from simtag.text.hashing import Index
from simtag.text.strings import offsets_of, ranges

LONGEST = 200  # Longer sentences are learned in pieces, so that batches are of like size.
_START = 0.1  # The spread of the first weights of a hidden layer.
# In each pass, this share of the sentences is seen in the second view, if there is one.
SECOND_VIEW = 0.3


@dataclass
class Recipe:
    """`scale[position, column]` says how freely each output learns from each window position."""

    left: int
    scale: Array
    linear: int  # This many first outputs start at zero; those after them start at random.
    pair_scale: Array
    epochs: int
    batch_words: int
    rate: float  # Of Adam, for the dense weights.
    sparse_rate: float  # Of AdaGrad, for the hashed features.
    decay: float  # The L2 penalty of a whole pass, for each of the two.
    sparse_decay: float
    dropout: float = 0.2
    sparse_dropout: float = 0.1
    word_dropout: float = 0.25  # A word seen n times is made unknown with odds of this to n.
    min_uses: int = 1  # Of a word, before it has weights at every position.


class Examples(NamedTuple):
    """Sentences to learn from, each with a weight. `ids` and `pairs` have a row for each view."""

    words: Described
    ids: Array
    offsets: Array
    pairs: Array
    weights: Array


def useful_sentences(offsets: Array, useful: Array) -> tuple[Array, Array]:
    """The positions and offsets of the sentences with a useful word. Long ones are cut up."""
    counts = -(-np.diff(offsets) // LONGEST)
    starts = np.repeat(offsets[:-1], counts) + LONGEST * ranges(0 * counts, counts)
    sizes = np.diff(starts, append=offsets[-1])
    kept = np.add.reduceat(useful, starts) > 0
    return ranges(starts[kept], sizes[kept]), offsets_of(sizes[kept])


class Dropout:
    """Masks are cut from one stretch of noise, which is far quicker than drawing each anew."""

    def __init__(self, rate: float, rng: np.random.Generator) -> None:
        self._rate, self._rng = rate, rng
        self._noise: Array = np.empty(0, np.float32)

    def mask(self, shape: tuple[int, ...]) -> Array:
        size = int(np.prod(shape))
        if len(self._noise) < 2 * size + 1:
            kept = self._rng.random(4 * size + 1, np.float32) >= self._rate
            self._noise = kept / np.float32(1 - self._rate)
        start = self._rng.integers(len(self._noise) - size)
        return self._noise[start : start + size].reshape(shape)


class Minibatch(NamedTuple):
    """One batch after dropout. Its types are numbered among themselves."""

    positions: Array
    offsets: Array
    weights: Array
    window: Window
    dense: Array
    wide: Array
    own: Array
    pairs: Array
    pace: float  # The share of the full learning rate.
    share: float  # Of the data, and so of the penalty.
    ends_pass: bool = False


def numbered(hashes: Array, uses: Array, least: int, width: int) -> tuple[Sparse, Array]:
    """Zero weights for the features used often enough, and the numbers of all features."""
    numbers, firsts = Index().add(hashes)
    totals = np.bincount(numbers.ravel() + 1, np.repeat(uses, hashes.shape[1]), len(firsts) + 1)
    kept = hashes.ravel()[firsts[totals[1:] > least - 1 + 1e-6]]
    table = Sparse.zeros(kept, width)
    return table, table.index.find(hashes)


class Learner:
    def __init__(self, examples: Examples, recipe: Recipe, rng: np.random.Generator) -> None:
        self.examples, self.recipe, self.rng = examples, recipe, rng
        words, ids, offsets, pairs, weights = examples
        positions, width = recipe.scale.shape
        self._sizes, self._scale = np.diff(offsets), recipe.scale.astype(np.float32).ravel()
        views = np.array([1] if len(ids) == 1 else [1 - SECOND_VIEW, SECOND_VIEW])
        met, token_weights = (
            np.outer(views, x).ravel()
            for x in (np.ones(ids.shape[1]), np.repeat(weights, self._sizes))
        )
        self._ids, pairs = ids.ravel(), pairs.reshape(ids.size, pairs.shape[-1])
        tokens, uses = (np.bincount(self._ids, w, len(words.dense)) for w in (met, token_weights))
        tokens[0], uses[0] = len(weights), weights.sum()
        wide, self._wide = numbered(words.wide, tokens, recipe.min_uses, positions * width)
        own, self._own = numbered(words.own, tokens, 1, width)
        paired, self._pairs = numbered(pairs, met, 2, len(recipe.pair_scale))
        start = rng.normal(0, _START, (words.dense.shape[1], positions, width)).astype(np.float32)
        start[:, :, : recipe.linear] = 0
        self._unscaled = start.reshape(len(start), -1)
        right = positions - 1 - recipe.left
        self.encoder = Encoder(recipe.left, right, self._unscaled * self._scale, wide, own, paired)
        self._adam, self._dropout = Adam([self._unscaled]), Dropout(recipe.dropout, rng)
        self._sparse = (
            RowAdaGrad(wide.steps, self._scale, self._wide, uses),
            RowAdaGrad(own.steps, recipe.scale[recipe.left], self._own, uses),
            RowAdaGrad(paired.steps, recipe.pair_scale, self._pairs, token_weights),
        )
        self._forgetting = recipe.word_dropout / (recipe.word_dropout + words.seen + 1e-9)
        self._forgetting[0] = 0

    def batches(self) -> list[Array]:
        """One pass over the sentences."""
        count = min(max(round(self._sizes.sum() / self.recipe.batch_words), 1), len(self._sizes))
        return np.array_split(self.rng.permutation(len(self._sizes)), count)

    def steps(self, task: str) -> Iterator[Minibatch]:
        """Every batch of every pass. The pace holds for half of them, then falls to zero."""
        epochs = self.recipe.epochs
        with progress.bar(task, "passes", epochs) as advance:
            for epoch in range(epochs):
                batches = self.batches()
                for number, sentences in enumerate(batches):
                    left = 1 - (epoch + number / len(batches)) / epochs
                    step = self.step(np.sort(sentences), min(1, 2 * left), 1 / len(batches))
                    yield step._replace(ends_pass=number == len(batches) - 1)
                advance(1)

    def step(self, sentences: Array, pace: float, share: float) -> Minibatch:
        words, ids, offsets, _, weights = self.examples
        sizes, rng = self._sizes[sentences], self.rng
        positions = ranges(offsets[sentences], sizes)
        tokens = positions
        if len(ids) > 1:
            tokens = (
                positions + np.repeat(rng.random(len(sizes)) < SECOND_VIEW, sizes) * ids.shape[1]
            )
        types, local = _renumbered(self._ids[tokens], len(words.dense))
        dense = words.dense.take(types, 0)
        dense *= self._dropout.mask(dense.shape)
        wide, own, pairs = (
            self._wide.take(types, 0),
            self._own.take(types, 0),
            self._pairs.take(tokens, 0),
        )
        for features in (wide, own, pairs) if self.recipe.sparse_dropout else ():
            features[rng.random(features.shape, np.float32) < self.recipe.sparse_dropout] = -1
        forgotten = rng.random(len(types)) < self._forgetting[types]
        wide[forgotten, :1] = own[forgotten, :2] = -1
        cuts = offsets_of(sizes)
        window, token_weights = Window.of(local, cuts), np.repeat(weights[sentences], sizes)
        return Minibatch(
            positions, cuts, token_weights, window, dense, wide, own, pairs, pace, share
        )

    def forward(self, step: Minibatch) -> Array:
        rows = self.encoder.rows(step.dense, step.wide, step.own)
        return self.encoder.encode(rows, step.window, step.pairs)

    def gradients(self, step: Minibatch, slopes: Array) -> tuple[Array, list[RowGradient]]:
        """Of the dense, wide, own and pair weights, from those of what `forward` gave."""
        encoder, (padded, places) = self.encoder, step.window
        by_type = np.zeros((len(step.dense), encoder.dense.shape[1]), np.float32)
        _spread_window(by_type, padded, places, encoder.left, slopes)
        uses = np.bincount(padded[places], step.weights, len(by_type)).astype(np.float32)
        uses[0] = step.weights[step.offsets[:-1]].sum()
        wide, own, pairs = self._sparse
        return step.dense.T @ by_type, [
            wide.collect(step.wide, by_type, 0, uses),
            own.collect(step.own, by_type, encoder.left * encoder.width, uses),
            pairs.collect(step.pairs, slopes, 0, step.weights),
        ]

    def backward(self, step: Minibatch, slopes: Array) -> None:
        recipe, (dense, sparse) = self.recipe, self.gradients(step, slopes)
        self._adam.step([dense * self._scale], recipe.rate * step.pace, recipe.decay * step.share)
        np.multiply(self._unscaled, self._scale, out=self.encoder.dense)
        for optimiser, gradient in zip(self._sparse, sparse, strict=True):
            optimiser.step(gradient, recipe.sparse_rate * step.pace, recipe.sparse_decay)

    def scale_outputs(self, count: int, factor: np.float32) -> None:
        """Multiply the first outputs by a factor, once training is over."""
        encoder = self.encoder
        for weights in (encoder.dense, encoder.wide.steps, encoder.own.steps):
            weights.reshape(-1, encoder.width)[:, :count] *= factor
        encoder.pairs.steps[:, :count] *= factor


@kernel
def _spread_window(rows: Array, padded: Array, places: Array, left: int, slopes: Array) -> None:
    target, source, width = rows.reshape(-1), slopes.reshape(-1), slopes.shape[1]
    for i in range(len(places)):
        for part in range(rows.shape[1] // width):
            row = padded[places[i] + part - left]
            add_row(target, row * rows.shape[1] + part * width, source, i * width, width)


@kernel
def _renumbered(ids: Array, size: int) -> tuple[Array, Array]:
    """0 and the other ids that occur, in order, and each id's number among those."""
    numbers, present, count = np.zeros(size, np.int32), np.empty(len(ids) + 2, np.int64), 0
    numbers[0] = 1
    for i in range(len(ids)):
        numbers[ids[i]] = 1
    for i in range(size):
        present[count], occurs = i, numbers[i]
        numbers[i], count = count, count + occurs
    local = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        local[i] = numbers[ids[i]]
    return present[:count], local

"""Training the LSTM."""

import copy
from collections.abc import Callable

import numpy as np

from logdice.compiled import Array
from simtag.features import words as f
from simtag.features.words import Described
from simtag.learning import chain
from simtag.learning.encoder import Encoder, Window
from simtag.learning.learner import Dropout, Examples, Learner, Recipe, useful_sentences
from simtag.learning.optimisers import Adam
from simtag.learning.recurrent import Recurrent
from simtag.methods.crf.fitting import build_features
from simtag.methods.crf.held_out import held_out_probabilities
from simtag.methods.crf.training import train as train_crf
from simtag.methods.interface import UNTAGGED, Training
from simtag.methods.lstm.model import Lstm, Network
from simtag.system.errors import Option, SimtagError
from simtag.text.strings import offsets_of, ranges

WIDTH, STATES = 96, 96  # Of a word's input, and of each direction.
HELD_OUT_SHARE, HELD_OUT_SENTENCES = 0.05, 1000
PATIENCE = 4  # Passes without a gain on the held-out sentences.
# The network's share of the score grows by this for each tenfold of labels, within these bounds.
BLEND_A_DECADE, BLEND_BOUNDS = 0.15, (0.1, 0.5)
_LENGTH_NOISE = 0.25  # So that batches differ from pass to pass.
DROPOUT = 0.3
_EDGES = np.array([(0, f.CASE, -1, f.CASE), (0, f.CASE, 1, f.CASE)])


class _Bucketed(Learner):
    def batches(self) -> list[Array]:
        """Sentences of like length share a batch, so that each time step has many rows."""
        sizes = np.diff(self.examples.offsets)
        order = np.argsort(np.log(sizes) + self.rng.normal(0, _LENGTH_NOISE, len(sizes)))
        groups = np.cumsum(sizes[order]) // self.recipe.batch_words
        batches = np.split(order, np.flatnonzero(np.diff(groups)) + 1)
        return [batches[i] for i in self.rng.permutation(len(batches))]


def _recipe(words: int, tokens: int) -> Recipe:
    thousands = max(words, 100) / 1000
    return Recipe(
        left=0,
        scale=np.ones((1, WIDTH)),
        linear=0,
        pair_scale=np.full(WIDTH, 0.5),
        epochs=max(round(40 * thousands**-0.3), 4),
        batch_words=int(min(3 * words**0.5, 2000) * tokens / words),
        rate=0.01,
        sparse_rate=0.5,
        decay=0.3,
        sparse_decay=6.0,
        word_dropout=2.0,
        min_uses=2,
    )


def loss(
    network: Network, inputs: Array, offsets: Array, labels: Array, mask: Array
) -> tuple[float, Array, list[Array]]:
    """Cross-entropy over the tagged words, with the gradients of the inputs and the weights."""
    scores, top, trace = network.forward(inputs, offsets, mask)
    errors, tagged = chain.softmax(scores), np.flatnonzero(labels != UNTAGGED)
    value = -np.log(errors[tagged, labels[tagged]] + 1e-30).sum(dtype=float)
    errors[tagged, labels[tagged]] -= 1
    errors[labels == UNTAGGED] = 0
    slopes = errors @ network.output.T
    by_input, gradients = network.recurrent.backward(trace, slopes[:, : mask.shape[1]] * mask)
    return float(value), by_input + slopes[:, mask.shape[1] :], [*gradients, top.T @ errors]


def _fit(
    learner: Learner, network: Network, below: Array, labels: Array, quality: Callable[[], float]
) -> tuple[Encoder, Network]:
    """Keep the pass that held-out sentences like best, and stop when they gain no more."""
    recipe, width = learner.recipe, learner.encoder.width
    adam, dropout = Adam([*network.recurrent, network.output]), Dropout(DROPOUT, learner.rng)
    states = len(network.output) - width - below.shape[1]
    best, best_quality, stale = (learner.encoder, network), -np.inf, 0
    for step in learner.steps("Training the LSTM"):
        sums = learner.forward(step)
        kept, heard, mask = (dropout.mask((len(sums), size)) for size in (width, 1, states))
        inputs = np.hstack([sums * kept, below[step.positions] * heard])
        _, slopes, gradients = loss(network, inputs, step.offsets, labels[step.positions], mask)
        learner.backward(step, slopes[:, :width] * kept)
        adam.step(gradients, recipe.rate / 2 * step.pace, recipe.decay * step.share)
        if step.ends_pass and step.pace < 1:  # At full pace, a pass ends on too much noise.
            now, stale = quality(), stale + 1
            if now >= best_quality:
                best, best_quality, stale = (
                    (learner.encoder.rounded(), copy.deepcopy(network)),
                    now,
                    0,
                )
            if stale == PATIENCE:
                break
    return best


def train(training: Training) -> Lstm:
    options, corpus, labels = training.options, training.corpus, training.labels
    labelled = int(np.count_nonzero(labels != UNTAGGED))
    if not labelled:
        raise SimtagError(
            "lstm needs annotated words; with only a word list, use ", Option("method", "crf")
        )
    if options["unstacked"]:
        crf, features, blend = None, build_features(training, corpus.words[:0]), 1.0
        below = np.empty((len(corpus), 0), np.float32)
    else:
        crf = train_crf(training)
        features, below = crf.features, held_out_probabilities(training)
        blend = float(np.clip(BLEND_A_DECADE * np.log10(labelled / 100), *BLEND_BOUNDS))
    slots, ids = features.speller.view_slots(corpus.words, corpus.offsets)
    words, rng = features.describe(slots), np.random.default_rng(options["seed"])
    templates = _EDGES[: 0 if "position" in options["without"] else 1 if options["one_way"] else 2]
    positions, offsets = useful_sentences(corpus.offsets, labels != UNTAGGED)
    sizes, order = np.diff(offsets), rng.permutation(len(offsets) - 1)
    count = int(min(HELD_OUT_SHARE * len(order), HELD_OUT_SENTENCES))
    (held, held_offsets), (used, used_offsets) = (
        (positions[ranges(offsets[part], sizes[part])], offsets_of(sizes[part]))
        for part in (order[:count], order[count:])
    )
    views = ids[:, used]
    pairs = np.stack(
        [Window.of(view, used_offsets).pairs(words.codes, templates) for view in views]
    )
    weights = np.ones(len(order) - count, np.float32)
    examples = Examples(words, views, used_offsets, pairs, weights)
    learner = _Bucketed(examples, _recipe(labelled, len(positions)), rng)
    inputs, directions = WIDTH + below.shape[1], 1 if options["one_way"] else 2
    output = np.zeros((directions * STATES + inputs, training.lexicon.size), np.float32)
    network = Network(Recurrent.random(directions, inputs, STATES, rng), output)
    types, local = np.unique(np.append(ids[0, held], 0), return_inverse=True)
    held_words, window = Described(*(x[types] for x in words)), Window.of(local[:-1], held_offsets)
    tagged = np.flatnonzero(labels[held] != UNTAGGED)

    def quality() -> float:
        """The expected number of right tags."""
        encoder = learner.encoder
        sums = encoder.encode(
            encoder.describe(held_words), window, window.pairs(held_words.codes, templates)
        )
        scores = network.blended(sums, below[held], held_offsets, blend)
        return float(chain.softmax(scores)[tagged, labels[held][tagged]].sum())

    encoder, network = _fit(
        learner, network, below[used], labels[used], quality if count else lambda: 0
    )
    return Lstm(features, crf, encoder, templates, network, blend)

"""Every gradient against finite differences, along random directions."""

import numpy as np
import pytest

from simtag.features.words import Described
from simtag.learning import chain
from simtag.learning.learner import Examples, Learner
from simtag.learning.recurrent import Recurrent
from simtag.methods.crf import loss as crf_loss
from simtag.methods.crf.fitting import recipe_for
from simtag.methods.lstm import training as lstm_training
from simtag.methods.lstm.model import Network
from simtag.methods.options import complete

OFFSETS = np.array([0, 4, 5, 11, 14])
TOKENS, TAGS = OFFSETS[-1], 3


def normal(rng, *shape):
    return rng.normal(0, 0.4, shape).astype(np.float32)


def assert_gradient(loss, array, gradient, rng, step=4e-3):
    original = array.copy()
    for _ in range(4):
        direction = normal(rng, *array.shape)
        array[:] = original + step * direction
        above = loss()
        array[:] = original - step * direction
        slope = (above - loss()) / (2 * step)
        assert (gradient * direction).sum() == pytest.approx(slope, rel=0.02, abs=0.01)
    array[:] = original


@pytest.mark.parametrize("hidden", [0, 4])
@pytest.mark.parametrize("partial", [False, True])
def test_crf(hidden, partial):
    rng = np.random.default_rng(1)
    hashes = (rng.integers(1, 9, (6, width)) for width in (2, 4, 4))
    words = Described(normal(rng, 6, 5), *hashes, np.full(6, 3))
    weights = np.array([1, 1, 0.5, 0.5], np.float32)
    examples = Examples(
        words, rng.integers(1, 6, (2, TOKENS)), OFFSETS, rng.integers(1, 5, (2, TOKENS, 2)), weights
    )
    learner = Learner(examples, recipe_for(complete({}), TAGS, hidden, 100, 100), rng)
    tables = [learner.encoder.wide, learner.encoder.own, learner.encoder.pairs]
    for array in (learner.encoder.dense, *(table.steps for table in tables)):
        array[:] = normal(rng, *array.shape)
    head = crf_loss.Head(normal(rng, hidden, TAGS), normal(rng, TAGS + 1, TAGS + 1))
    penalties = np.zeros((TOKENS, TAGS), np.float32)
    penalties[::2, 0] = chain.FORBIDDEN
    targets = crf_loss.Targets(rng.integers(-partial, TAGS, TOKENS), penalties if partial else None)
    step, mask = learner.step(np.arange(4), 1, 1), rng.integers(0, 3, (TOKENS, hidden)).astype("f4")

    def evaluate():
        return head.loss(learner.forward(step), mask, step, targets)

    _, slopes, own = evaluate()
    dense, sparse = learner.gradients(step, slopes)
    checks = [(learner.encoder.dense, dense), (head.output, own[0]), (head.unscaled, own[1])]
    for table, gradient in zip(tables, sparse, strict=True):
        full = np.zeros_like(table.steps)
        full[gradient.rows] = gradient.slopes
        checks.append((table.steps, full))
    for array, gradient in checks:
        assert_gradient(lambda: evaluate()[0], array, gradient, rng, step=1e-3)


@pytest.mark.parametrize("directions", [1, 2])
def test_lstm(directions):
    rng = np.random.default_rng(2)
    network = Network(
        Recurrent.random(directions, 5, 4, rng), 3 * normal(rng, 4 * directions + 5, TAGS)
    )
    inputs, labels = 3 * normal(rng, TOKENS, 5), rng.integers(-1, TAGS, TOKENS)
    mask = rng.integers(0, 3, (TOKENS, 4 * directions)).astype(np.float32)

    def evaluate():
        return lstm_training.loss(network, inputs, OFFSETS, labels, mask)

    _, by_input, gradients = evaluate()
    for array, gradient in zip(
        [inputs, *network.recurrent, network.output], [by_input, *gradients], strict=True
    ):
        assert_gradient(lambda: evaluate()[0], array, gradient, rng)


def test_lstm_states_follow_the_textbook_equations():
    rng = np.random.default_rng(3)
    layer, inputs = Recurrent.random(2, 5, 4, rng), normal(rng, TOKENS, 5)
    states = layer.forward(inputs, OFFSETS)[0]
    for direction, tokens in enumerate([range(5, 11), range(10, 4, -1)]):
        state = cell = np.zeros(4)
        for token in tokens:
            from_input, from_state, bias = (weights[direction] for weights in layer)
            sums = (inputs[token] @ from_input + state @ from_state + bias).reshape(4, 4)
            admit, forget, release = 1 / (1 + np.exp(-2 * sums[:3]))
            cell = forget * cell + admit * np.tanh(sums[3])
            state = release * np.tanh(cell)
            np.testing.assert_allclose(states[token].reshape(2, 4)[direction], state, atol=1e-5)

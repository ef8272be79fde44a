"""Decoding a chain of tags. It sees only scores, and serves every method.

`scores[i, t]` is the log-score of tag t at word i. `transitions[s, t]` is that of t following s,
where the last index stands for the sentence boundary. With a third axis, a tag depends on the two
before it; with None, on no other.
"""

import numpy as np

from logdice.compiled import Array
from simtag.learning import second_order
from simtag.learning.first_order import best_paths, marginals

__all__ = ["FORBIDDEN", "best_paths", "decode", "marginals", "probabilities", "softmax"]

FORBIDDEN = np.float32(-1e4)


def softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def probabilities(scores: Array, offsets: Array, transitions: Array | None) -> Array:
    """The probability of each tag at each word."""
    if transitions is None:
        return softmax(scores)
    if transitions.ndim == 3:
        return second_order.marginals(scores, offsets, np.exp(transitions))
    return marginals(scores, offsets, transitions)[0]


def decode(scores: Array, offsets: Array, transitions: Array | None) -> Array:
    """The best path or, in a second-order chain, each word's likeliest tag."""
    if transitions is None:
        return np.asarray(scores.argmax(axis=1))
    if transitions.ndim == 3:
        return np.asarray(probabilities(scores, offsets, transitions).argmax(axis=1))
    return best_paths(scores, offsets, transitions)

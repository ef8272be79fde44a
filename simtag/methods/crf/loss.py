"""The CRF's training loss, with its gradient."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.learning import chain
from simtag.learning.learner import Minibatch
from simtag.methods.crf.model import emissions
from simtag.methods.interface import UNTAGGED

# Transitions learn at this share of the pace, and are penalised the harder for it.
TRANSITION_SCALE = np.float32(0.5)


class Targets(NamedTuple):
    """What is known of each token: its label or UNTAGGED, and perhaps tags that it cannot have."""

    labels: Array
    penalties: Array | None


def loss(
    scores: Array, offsets: Array, transitions: Array, targets: Targets, margin: float
) -> tuple[float, Array, Array]:
    """log Z of all paths less that of the paths that fit the targets, with both gradients.

    Among all paths the right tags are handicapped by `margin`, so they learn to win clearly.
    """
    labels, size = targets.labels, scores.shape[1]
    tagged = np.flatnonzero(labels != UNTAGGED)
    right = tagged, labels[tagged]
    handicapped = scores.copy()
    handicapped[right] -= margin
    slopes, steps, total = chain.marginals(handicapped, offsets, transitions)
    if len(tagged) == len(labels):
        path = np.insert(labels, offsets, size)
        taken = np.bincount(path[:-1] * (size + 1) + path[1:], minlength=steps.size)
        slopes[right] -= 1
        fitting = scores[right].sum(dtype=float) + taken @ transitions.ravel()
        return total - fitting, slopes, steps - taken.reshape(steps.shape)
    allowed = scores.copy() if targets.penalties is None else scores + targets.penalties
    allowed[tagged] = chain.FORBIDDEN
    allowed[right] = scores[right]
    wanted, wanted_steps, fitting = chain.marginals(allowed, offsets, transitions)
    return total - fitting, slopes - wanted, steps - wanted_steps


@dataclass
class Head:
    """The weights above the encoder."""

    output: Array
    unscaled: Array
    margin: float = 2.0

    @property
    def transitions(self) -> Array:
        return self.unscaled * TRANSITION_SCALE

    def loss(
        self, sums: Array, mask: Array, step: Minibatch, targets: Targets
    ) -> tuple[float, Array, list[Array]]:
        """The loss, its gradient for the encoder's sums, and those for these weights."""
        size = self.output.shape[1]
        sums[:, size:] *= mask
        scores, hidden = emissions(sums, self.output), sums[:, size:]
        total, slopes, steps = 0.0, np.empty_like(scores), np.zeros_like(self.unscaled)
        for weight in np.unique(step.weights):  # Sentences of one weight lie together.
            tokens = np.flatnonzero(step.weights == weight)
            span = slice(tokens[0], tokens[-1] + 1)
            offsets = step.offsets[(span.start <= step.offsets) & (step.offsets <= span.stop)]
            known = Targets(*(x if x is None else x[step.positions[span]] for x in targets))  # type: ignore[arg-type]
            value, by_score, by_step = loss(
                scores[span], offsets - span.start, self.transitions, known, self.margin
            )
            total, slopes[span] = total + weight * value, weight * by_score
            steps += weight * TRANSITION_SCALE * by_step
        through_hidden = slopes @ self.output.T * (hidden > 0) * mask
        return total, np.hstack([slopes, through_hidden]), [hidden.T @ slopes, steps]

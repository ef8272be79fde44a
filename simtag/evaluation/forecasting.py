"""What more annotation would buy.

The error falls as a power of the number of words, towards a floor:

    error(n) = error(m) * (1 - steepness * (1 - (n / m) ** -POWER) / POWER)

A few noisy points cannot settle the power too, so only the steepness is fitted. It is then drawn
towards the usual one, the more so the less the points can be trusted. docs/evaluation.md says how
the numbers below were chosen, and how well they do.
"""

from typing import NamedTuple, TypedDict

import numpy as np

from simtag.evaluation.intervals import Tally

FACTORS = (2, 5)
POWER = 0.3
# Raw text brings early much of what labels would bring later, so it flattens the curve.
USUAL, USUAL_WITH_RAW = 0.26, 0.14
USUAL_SPREAD = 0.08  # Between corpora.
MISFIT = 0.45  # The share by which a fitted steepness is off, since no curve is quite a power.
LUCK = 1.0  # Divided by the root of the words, how far the choice of sentences tilts a curve.
REACH = 12  # Points more than this many times smaller than the last say little about its slope.
LEAST_SPAN = 1.5  # Points closer together than this ratio say nothing.
_Z = 1.96


class Forecast(TypedDict):
    """For a larger annotation, in percent. The gain is over the largest size measured."""

    size: int
    accuracy: float
    range: list[float]
    gain: float
    gain_range: list[float]


class Measured(NamedTuple):
    words: float  # Trained on, with copies counted once.
    tally: Tally


def _fall(ratio: float) -> float:
    """The share of the error that goes with `ratio` times the words, at a steepness of 1."""
    return (1 - ratio**-POWER) / POWER


def usual_gain(share: float, ratio: float) -> float:
    """What `ratio` times the words usually add to an accuracy of `share`, at most."""
    return (1 - share) * min(USUAL * _fall(ratio), 1)


def _steepness(points: list[Measured], with_raw: bool) -> tuple[float, float]:
    """Its best estimate, and the standard deviation of that."""
    last, usual = points[-1], USUAL_WITH_RAW if with_raw else USUAL
    falls = np.array([_fall(point.words / last.words) for point in points])
    weights = (falls - falls.mean()) / np.square(falls - falls.mean()).sum()
    # All points are scored on the same sentences, so each sentence has a slope of its own.
    slopes = Tally(weights @ np.array([point.tally.right for point in points]), last.tally.words)
    error = max(1 - last.tally.share, 1 / last.tally.words.sum())
    fitted = slopes.share / error
    noise = slopes.variance / error**2 + (MISFIT * fitted) ** 2 + LUCK**2 / last.words
    trust = USUAL_SPREAD**2 / (USUAL_SPREAD**2 + noise)
    return max(usual + trust * (fitted - usual), 0), float(np.sqrt(trust * noise))


def forecasts(
    points: list[Measured], size: int, words: float, bounds: list[float], with_raw: bool
) -> list[Forecast]:
    """For multiples of the last point's `size`, which is `words` without copies. None for one dot.

    `bounds` are that point's interval.
    """
    last = points[-1]
    points = [x for x in points[:-2] if x.words * REACH >= last.words] + points[-2:]
    if points[0].words * LEAST_SPAN > last.words:
        return []
    steepness, doubt = _steepness(points, with_raw)
    steepnesses = np.array([steepness, max(steepness - _Z * doubt, 0), steepness + _Z * doubt])
    now = 100 * last.tally.share

    def removed(factor: float) -> np.ndarray:
        return np.minimum(steepnesses * _fall(factor * words / last.words), 1)

    found = []
    for factor in FACTORS:
        gain, *gains = ((100 - now) * (removed(factor) - removed(1))).tolist()
        accuracy, *ends = now + (100 - now) * removed(factor)
        # The two doubts, about where the curve stands and how it goes on, are independent.
        level = (np.array(bounds) - now) * (1 - removed(factor)[0])
        below, above = np.hypot(level, np.array(ends) - accuracy)
        span = [float(max(accuracy - below, 0)), float(min(accuracy + above, 100))]
        found.append(
            Forecast(
                size=factor * size,
                accuracy=float(accuracy),
                range=span,
                gain=gain,
                gain_range=gains,
            )
        )
    return found

"""How far an accuracy might be off, since the sentences that were scored are only a sample."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array

LEVEL = 0.95
RESAMPLES = 2000


class Tally(NamedTuple):
    """Right words and scored words, for each sentence. Its copies are counted in with it."""

    right: Array
    words: Array

    @classmethod
    def of(cls, right: Array, words: Array, groups: Array) -> Tally:
        right, words = np.bincount(groups, right), np.bincount(groups, words)
        return cls(right[words > 0], words[words > 0])

    @property
    def share(self) -> float:
        return float(self.right.sum() / self.words.sum())

    @property
    def variance(self) -> float:
        """Of `share`. Errors come in clusters, so it is sentences that count as drawn."""
        count = len(self.words)
        squares = np.square(self.right - self.share * self.words).sum()
        return float(squares * count / max(count - 1, 1) / self.words.sum() ** 2)


def interval(tally: Tally, further_variance: float = 0) -> list[float]:
    """In percent: Wilson's interval, for as many independent words as would vary as much."""
    from scipy.special import stdtrit

    share, words, variance = tally.share, tally.words.sum(), tally.variance + further_variance
    size = min(share * (1 - share) / variance, words) if variance > 1e-15 else words
    # One sentence tells nothing of how sentences differ, and then its words have to do.
    t = stdtrit(len(tally.words) - 1 or max(words - 1, 1), (1 + LEVEL) / 2)
    middle = share + t * t / (2 * size)
    half = t * np.sqrt(share * (1 - share) / size + (t / (2 * size)) ** 2)
    low, high = np.array([middle - half, middle + half]) / (1 + t * t / size)
    return [100 * float(np.clip(low, 0, share)), 100 * float(np.clip(high, share, 1))]


def bootstrap(gains: Array, sizes: Array, seed: int) -> list[float]:
    """The interval of a gain in percent, from resampling whole sentences."""
    # Sentences with the same gain and size are alike, which makes each draw quick.
    distinct, counts = np.unique(np.column_stack([gains, sizes]), axis=0, return_counts=True)
    draws = np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    totals = draws @ distinct
    return np.quantile(
        100 * totals[:, 0] / totals[:, 1], [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    ).tolist()

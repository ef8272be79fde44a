"""Holding out sentences, so that a model can be asked about text that it has not seen."""

import numpy as np

from logdice.compiled import Array

_LONGEST_RUN, _RUNS_PER_FOLD = 50, 4


def in_runs(sentences: int, folds: int) -> Array:
    """Each sentence's fold. Neighbours share their words, so each fold gets several runs."""
    run = int(np.clip(sentences // (_RUNS_PER_FOLD * folds), 1, _LONGEST_RUN))
    return np.arange(sentences) // run % folds

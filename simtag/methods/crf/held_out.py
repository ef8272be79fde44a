"""The CRF's opinion of words whose labels it has not seen."""

import numpy as np

from logdice.compiled import Array
from logdice.parallel import ordered_map
from simtag.learning import chain
from simtag.learning.folds import in_runs
from simtag.learning.learner import useful_sentences
from simtag.methods.crf.fitting import tag_scores
from simtag.methods.crf.training import train
from simtag.methods.interface import UNTAGGED, Training
from simtag.system import progress
from simtag.text.batch import Batch
from simtag.text.strings import offsets_of, ranges

# More folds leave each model more labels, which matters less, and costs more, in a large corpus.
FOLDS, FEWER_FOLDS, LARGE = 6, 4, 100_000


def held_out_probabilities(training: Training) -> Array:
    """A row for each word of the corpus. It is uniform where nothing could be held out.

    Each fold's model, with its lexicon and its neighbour votes, is made from the other folds.
    """
    corpus, labels, size = training.corpus, training.labels, training.lexicon.size
    positions, offsets = useful_sentences(corpus.offsets, labels != UNTAGGED)
    sizes, folds = np.diff(offsets), FOLDS if len(positions) < LARGE else FEWER_FOLDS
    fold_of = in_runs(len(sizes), folds)
    training.evidence.space(training.options["vectors"])  # Made once, before the threads start.
    probabilities = np.full((len(labels), size), 1 / size, np.float32)

    def predict(fold: int) -> None:
        inside = fold_of == fold
        tokens = positions[ranges(offsets[:-1][inside], sizes[inside])]
        text, others = Batch(corpus.words[tokens], offsets_of(sizes[inside])), labels.copy()
        others[tokens] = UNTAGGED
        model = train(training.relabelled(others))
        scores = tag_scores(model, training, text)
        probabilities[tokens] = chain.probabilities(scores, text.offsets, model.transitions)

    used = np.unique(fold_of).tolist() if len(sizes) > 1 else []
    with progress.bar("Cross-validating", "folds", len(used)) as advance:
        for _ in ordered_map(predict, used):
            advance(1)
    return probabilities

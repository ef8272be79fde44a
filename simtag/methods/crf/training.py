"""Training the CRF: what it learns from besides the annotation."""

import numpy as np

from simtag.learning import chain
from simtag.methods.base import UNTAGGED, Training
from simtag.methods.crf.fitting import build_features, fit, tag_scores
from simtag.methods.crf.model import Crf
from simtag.text.batch import Batch

SELF_TRAINING_BELOW = 5_000  # With more labels it gains nothing.
SAMPLE_TOKENS = 20_000


def train(training: Training) -> Crf:
    """With little annotation, a first model tags text sampled from the thesaurus for a second."""
    labelled = int(np.count_nonzero(training.labels != UNTAGGED))
    nothing = Batch.of([])
    little_raw = training.evidence.usage.tokens < 3 * labelled
    if labelled >= SELF_TRAINING_BELOW or little_raw:
        features = build_features(training, nothing.words)
        return fit(training, features, nothing, np.empty(0, int), 0)
    sample = training.evidence.sample(SAMPLE_TOKENS, training.options["seed"])
    features = build_features(training, sample.words)
    # Where there is a word list, it says enough about the sample to learn from at once.
    first = sample if training.limits else nothing
    weight = max(labelled / 2, 2000 - 10 * labelled if training.limits else 0)
    model = fit(training, features, first, np.full(len(first), UNTAGGED), weight * bool(len(first)))
    guesses = chain.decode(tag_scores(model, training, sample), sample.offsets, model.transitions)
    return fit(training, features, sample, guesses, weight)

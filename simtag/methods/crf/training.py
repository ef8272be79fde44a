"""Training the CRF: what it learns from besides the annotation."""

from dataclasses import replace

import numpy as np

from logdice.compiled import Array
from simtag.features.listed import Limits
from simtag.features.rules import enforce
from simtag.learning import chain
from simtag.methods.crf.fitting import build_features, fit, tag_scores
from simtag.methods.crf.model import Crf
from simtag.methods.interface import UNTAGGED, Training
from simtag.methods.related.advice import RelativesAdvice
from simtag.text.batch import Batch

SELF_TRAINING_BELOW = 15_000  # With more labels it gains nothing.
SAMPLE_TOKENS = 20_000  # From 1,000 labels on. With none, half as many do as well.
# Less raw text holds little that the annotation does not. More than a few labels need far more.
FEW_LABELS, RAW_PER_LABEL = 5_000, (3, 50)
# A sample weighs as much as half the labels, up to this many words. With a word list it weighs
# this many, less ten for each label; with a trusted relative, this many.
MOST_WEIGHT, LISTED_WEIGHT, RELATED_WEIGHT = 2000, 2000, 500
# A relative's own sentences show words and affixes that a small raw text lacks.
RELATED_TOKENS = 6_000
ENTRIES = 20  # Enough to learn from, and too few to skew the tags' frequencies.


def _with_first_capitals(sample: Batch) -> Batch:
    """Every other sentence gets one, since there may be no labels to show that it makes no name."""
    firsts = sample.offsets[:-1:2]
    return Batch(
        sample.words.replaced(firsts, sample.words[firsts].map(str.capitalize)), sample.offsets
    )


def _with_entries(sample: Batch, labels: Array, limits: Limits) -> tuple[Batch, Array]:
    """With a few entries as sentences, since the texts may have none of the list's words."""
    words, tags = limits.listed.entries()
    some = slice(None, None, len(words) // ENTRIES + 1)
    entries = Batch(words[some], np.arange(len(tags[some]) + 1))
    return Batch.chain([sample, entries]), np.append(labels, tags[some])


def _gains_from_sample(training: Training, labelled: int) -> bool:
    few = labelled < FEW_LABELS
    enough_raw = training.evidence.usage.tokens >= labelled * RAW_PER_LABEL[not few]
    unaided_draft = training.draft and not training.limits
    if few and training.hints:
        return True
    return labelled < SELF_TRAINING_BELOW and enough_raw and not unaided_draft


def train(training: Training) -> Crf:
    """With little annotation, a first model tags text sampled from the thesaurus for a second.

    A relative adds features, and has a say in those tags. That costs nothing when tagging.
    """
    labelled = int(np.count_nonzero(training.labels != UNTAGGED))
    nothing, seed = Batch.of([]), training.options["seed"]
    advice = RelativesAdvice.of(training) if training.teachers else None
    if advice and advice.strength:
        training = replace(training, hints=advice.hints)
    if not _gains_from_sample(training, labelled):
        features = build_features(training, nothing.words)
        return fit(training, features, nothing, np.empty(0, int), 0)
    known = 1000 if training.limits or training.hints else min(labelled, 1000)
    sample = training.evidence.sample(SAMPLE_TOKENS * (1000 + known) // 2000, seed)
    advised: Array = np.zeros(1, np.float32)
    weight = min(labelled / 2, MOST_WEIGHT)
    if training.limits:
        weight = max(weight, LISTED_WEIGHT - 10 * labelled)
    if advice and advice.strength:
        tokens = int(RELATED_TOKENS * advice.strength)
        sample, advised = advice.lessons(_with_first_capitals(sample), tokens, seed)
        weight = max(weight, RELATED_WEIGHT * (advice.strength if labelled else 1))
    features = build_features(training, sample.words)
    if labelled or training.limits or not training.hints:
        # Where there is a word list, it says enough about the sample to learn from at once.
        first = sample if training.limits else nothing
        given = np.full(len(first), UNTAGGED)
        if training.limits and not labelled:
            first, given = _with_entries(first, given, training.limits)
        model = fit(training, features, first, given, min(weight, len(first)))
        if not len(sample):
            return model
        scores, transitions = tag_scores(model, training, sample) + advised, model.transitions
    else:
        scores, transitions = advised, None
    slots, ids = training.spelling.type_slots(sample.words)
    enforce(scores, training.rules.describe(slots), ids, chain.FORBIDDEN)
    return fit(
        training, features, sample, chain.decode(scores, sample.offsets, transitions), weight
    )

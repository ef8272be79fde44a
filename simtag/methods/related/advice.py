"""How far to follow each relative, given the labels so far, and what they say together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.features.hints import Hints
from simtag.features.rules import NO_RULE, classes_of
from simtag.learning import chain
from simtag.learning.learner import useful_sentences
from simtag.methods.interface import UNTAGGED, Training
from simtag.methods.related.teacher import Teacher, normalised
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling

# Measured on the development sets: relatives have a kinship of 0.7 to 0.85 and earn a trust of 0.65
# to 0.95. Unrelated languages in the same script have about 0.5 by chance, and earn 0.15 to 0.45.
CHANCE_KINSHIP, TRUST_PER_KINSHIP, KINSHIP_ERROR = 0.4, 2.2, 0.2
USELESS, USEFUL = 0.4, 0.75
FEW_LABELS = 30  # With so few, even an unrelated language's word order is some help.
# Beside the annotation's own model, a trusted relative weighs this much at 100 labels, and less
# by this power of their number.
WEIGHT, FADING = 1.5, 1 / 3
# A tag of the relative's is read as the same tag until about so many labels say otherwise.
SAME_TAG = 20
NEVER_LESS = 0.003  # No probability counts as lower.
MOST_TESTED = 20_000  # Words of the annotation on which a relative is tried.


class TrustedRelative(NamedTuple):
    teacher: Teacher
    same: Array  # From its tags to the same tags of the model's.
    reading: Array  # From its tags to those that the annotation has in their place.
    trust: float


def _trust(kinship: float, shares: Array, labels: Array) -> float:
    """The power, from 0 to 1, at which a relative's probabilities best foretell the labels.

    Unlike its accuracy, this is the same for chosen words, which are hard, as for running text.
    """
    powers = np.linspace(0, 1, 21)
    expected = TRUST_PER_KINSHIP * (kinship - CHANCE_KINSHIP)
    fits = -(((powers - expected) / KINSHIP_ERROR) ** 2) / 2
    usual = np.log(normalised(np.bincount(labels, minlength=shares.shape[1]) + 1.0))
    lifts = np.log(shares + NEVER_LESS) - usual
    for i, power in enumerate(powers):
        fits[i] += np.log(
            chain.softmax(usual + power * lifts)[np.arange(len(labels)), labels]
        ).sum()
    return float(powers[fits.argmax()].round(2))


@dataclass
class RelativesAdvice:
    advisers: list[TrustedRelative]
    spelling: Spelling
    labelled: int

    @classmethod
    def of(cls, training: Training) -> RelativesAdvice:
        corpus, spelling, advisers = training.corpus, training.spelling, []
        useful = training.labels != UNTAGGED
        positions, offsets = useful_sentences(corpus.offsets, useful)
        offsets = offsets[offsets <= MOST_TESTED]
        positions = positions[: offsets[-1]]
        text, labels = Batch(corpus.words[positions], offsets), training.labels[positions]
        slots, ids = spelling.type_slots(text.words)
        tested = (labels != UNTAGGED) & (classes_of(slots)[ids] == NO_RULE)
        labels, given = labels[tested], np.eye(len(training.tags))[labels[tested]]
        for teacher in training.teachers:
            same = np.equal.outer(teacher.tags, training.tags).astype(float)
            shares = teacher.probabilities(text, spelling)[tested]
            trust = _trust(teacher.kinship, shares @ same, labels)
            reading = normalised(shares.T @ given + SAME_TAG * same)
            advisers.append(TrustedRelative(teacher, same, reading, trust))
        return cls(advisers, spelling, int(useful.sum()))

    @property
    def strengths(self) -> Array:
        """How far each is followed, from 0 to 1. Without labels there is nothing else to follow."""
        trusts = np.array([adviser.trust for adviser in self.advisers])
        useless = USELESS * self.labelled / (self.labelled + FEW_LABELS)
        return np.clip((trusts - useless) / (USEFUL - useless), 0 if self.labelled else 0.01, 1)

    @property
    def strength(self) -> float:
        return float(self.strengths.max(initial=0))

    @property
    def shares(self) -> Array:
        """Each one's part in the advice. A close relative leaves little to a distant one."""
        trusts = np.array([adviser.trust for adviser in self.advisers])
        return normalised(self.strengths * (trusts + 0.1) ** 4)

    def _followed(self) -> list[tuple[TrustedRelative, float]]:
        return [(x, share) for x, share in zip(self.advisers, self.shares, strict=True) if share]

    @property
    def hints(self) -> Hints:
        return Hints.mixed([(x.teacher.hints, share * x.same) for x, share in self._followed()])

    def lessons(self, sample: Batch, tokens: int, seed: int) -> tuple[Batch, Array]:
        """The sample, then some `tokens` of the relatives' own text; and scores for their tags."""
        rng, followed = np.random.default_rng(seed), self._followed()
        texts = [sample]
        shares = [
            sum(s * x.teacher.probabilities(sample, self.spelling) @ x.reading for x, s in followed)
        ]
        for adviser, share in followed:
            relative, labels = adviser.teacher.relative, adviser.teacher.labels
            order = rng.permutation(len(relative.sizes))
            chosen = order[: np.searchsorted(np.cumsum(relative.sizes[order]), share * tokens) + 1]
            part, tags = relative.select(chosen), labels[relative.positions(chosen)]
            texts.append(Batch(part.words, part.offsets))
            guessed = adviser.teacher.probabilities(part, self.spelling) @ adviser.reading
            shares.append(np.where((tags != UNTAGGED)[:, None], adviser.reading[tags], guessed))
        weight = self.strength * WEIGHT * (max(self.labelled, FEW_LABELS) / 100) ** -FADING
        return Batch.chain(texts), (weight * np.log(np.vstack(shares) + NEVER_LESS)).astype(
            np.float32
        )

"""Keeping the sentences that are scored apart from those that are learned from."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.evaluation.intervals import Tally
from simtag.evaluation.measures import MEASURES, TAG, scored
from simtag.system.errors import Option, SimtagError, log
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import STANDARD


class Split(NamedTuple):
    train: Batch
    test: Batch
    scored: Array  # The numbers of the test sentences, among all that are scored.


def tagged_words(batch: Batch) -> Array:
    """How many each sentence has. In a batch with no column of tags, glosses stand for them."""
    measure = next((name for name in MEASURES if name in batch.columns), TAG)
    return np.add.reduceat(scored(batch, measure), batch.offsets[:-1], dtype=np.int64)


def _fingerprints(batch: Batch) -> Array:
    """A hash of each sentence's words in their order, whatever their letter case."""
    types, numbers = batch.words.distinct()
    keys = STANDARD.forms_and_keys(types)[1].hashes()[numbers]
    places = np.arange(len(batch)) - np.repeat(batch.offsets[:-1], batch.sizes)
    factors = np.random.default_rng(0).integers(2**62, size=batch.sizes.max()) * 2 + 1
    return np.add.reduceat(keys * factors[places], batch.offsets[:-1])


def copy_groups(batch: Batch) -> Array:
    """For each sentence, a number that only its copies share. They count up in order of arrival."""
    return Index().add(_fingerprints(batch))[0]


def tally(batch: Batch, right: Array, counted: Array) -> Tally:
    """Add up a value for each word, over the counted words of each sentence."""
    return Tally.of(right * counted, counted, np.repeat(copy_groups(batch), batch.sizes))


def fresh_words(batch: Batch) -> int:
    """The tagged words, with the copies of a sentence counted once."""
    most = np.zeros(len(batch.sizes), np.int64)
    np.maximum.at(most, copy_groups(batch), tagged_words(batch))
    return int(most.sum())


def unseen(test: Batch, train: Batch) -> Array:
    """Which test sentences are not annotated in training too."""
    seen = np.isin(_fingerprints(test), _fingerprints(train)[tagged_words(train) > 0])
    place = ", ".join(test.names)
    copies = int(seen.sum())
    if not tagged_words(test)[~seen].any():
        raise SimtagError(
            "every test sentence also occurs in training; give other sentences, or leave out ",
            Option("test"),
            " to cross-validate",
            file=place,
        )
    if copies:
        counts = f"{copies:,} of {len(seen):,}"
        log.warning(
            "%s: %s test sentences also occur in training, and are not scored.", place, counts
        )
    return ~seen


def cross_validation(batch: Batch, folds: int, seed: int) -> list[Split]:
    """Splits that score each tagged word once. Copies of a sentence stay in one fold.

    A fold is one stretch of the text, since sentences next to each other share names and topics
    that new text will not. The seed says where the first stretch begins.
    """
    groups = copy_groups(batch)
    words = np.bincount(groups, tagged_words(batch))
    tagged = np.flatnonzero(words)
    if len(tagged) < 2:
        raise SimtagError(
            "too few different sentences to hold some out; give ",
            Option("test"),
            file=", ".join(batch.names),
        )
    order = np.roll(tagged, np.random.default_rng(seed).integers(len(tagged)))
    middles = np.cumsum(words[order]) - words[order] / 2
    fold_of = np.full(len(words), -1)  # Untagged sentences always go to training.
    few = len(order) <= folds
    fold_of[order] = np.arange(len(order)) if few else middles * folds // words.sum()
    masks = (fold_of[groups] == fold for fold in np.unique(fold_of[order]))
    parts = ((np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks)
    return [Split(batch.select(rest), batch.select(held), held) for rest, held in parts]

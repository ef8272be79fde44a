"""Training the parts of a tagger that have to do with glosses."""

from typing import Any

import numpy as np

from logdice.parallel import one_blas_thread
from simtag.formats.columns import GLOSS, GLOSSING
from simtag.glossing import training as glossing
from simtag.glossing.families import MOST_WORDS
from simtag.glossing.model import Glosser
from simtag.glossing.tags import GlossTags
from simtag.methods.interface import Training
from simtag.methods.model import Model
from simtag.raw.evidence import Evidence
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch


def train_glosser(
    corpus: Batch, resources: Resources, evidence: Evidence, seed: int
) -> Glosser | None:
    raw_words = evidence.usage.counts.keys[1 : MOST_WORDS + 1].tolist() if resources.has_raw else []
    with one_blas_thread():
        return glossing.train(evidence.spelling, corpus, resources.listed, raw_words, seed)


def train_gloss_tags(
    glosser: Glosser, model: Model, training: Training, listed: Batch
) -> GlossTags | None:
    """The other methods are published baselines, and stay as they are."""
    if model.name != "crf":
        return None
    both = Batch.chain([training.corpus, listed]) if len(listed) else training.corpus
    labels = np.append(training.labels, model.numbers(listed.column("tag")))
    labels[both.column(GLOSS).blank()] = -1
    useful = np.flatnonzero(np.maximum.reduceat(labels, both.offsets[:-1]) >= 0)
    if not len(useful):
        return None
    given = Batch(both.words, both.offsets, {name: both.column(name) for name in GLOSSING}).select(
        useful
    )
    with one_blas_thread():
        analyses = glosser.guess(given, True, 1)
    labels = labels[both.positions(useful)]
    return GlossTags.fit(
        training.spelling,
        analyses,
        given.offsets,
        labels,
        len(model.tags),
        training.options["seed"],
    )


def facts(glosser: Glosser) -> dict[str, Any]:
    """For `info`."""
    inventory = glosser.inventory
    return {
        "glossed words": int(inventory.uses.sum()),
        "morphemes": len(inventory.forms),
        "translations": (glosser.language or "yes") if len(glosser.cues.words) else None,
    }

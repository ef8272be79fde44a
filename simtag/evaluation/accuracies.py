"""The accuracy of a column with its interval, and for known and unknown words."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from logdice.compiled import Array
from simtag.evaluation.folds import tally
from simtag.evaluation.intervals import interval
from simtag.evaluation.measures import TAG, Group, group, hits, scored
from simtag.formats.columns import GLOSS, MORPHEMES, Columns
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import Request
from simtag.text.batch import Batch

GIVEN = "gloss, morphemes given"


class Accuracy(TypedDict):
    """Of whole words: all of a word's morphemes, or all its glosses, have to be right."""

    words: int
    sentences: int
    accuracy: float
    interval: list[float]
    known: Group
    unknown: Group


def accuracy(gold: Batch, right: Array, counted: Array, known: Array) -> Accuracy:
    sentences = tally(gold, right, counted)
    return {
        "words": int(counted.sum()),
        "sentences": len(sentences.words),
        "accuracy": 100 * sentences.share,
        "interval": interval(sentences),
        "known": group(right[counted & known]),
        "unknown": group(right[counted & ~known]),
    }


def knows(pipeline: Pipeline, gold: Batch, measure: str) -> Array:
    """Whether training had each word with a tag, or else with an analysis, in any letter case."""
    if pipeline.model and measure == TAG:
        types, numbers = gold.words.distinct()
        return pipeline.model.lexicon.knows(pipeline.model.spell(types))[numbers]
    return pipeline.glosser.knows(gold.words) if pipeline.glosser else np.zeros(len(gold), bool)


def gloss_scores(pipeline: Pipeline, gold: Batch, answers: Columns) -> dict[str, Accuracy]:
    """Those that there is gold for."""
    known = knows(pipeline, gold, GLOSS)
    counted = {x: scored(gold, x) for x in (GLOSS, MORPHEMES)}
    right = {name: hits(gold, answers, name) for name in counted}
    counted[GIVEN] = counted[GLOSS] & counted[MORPHEMES]
    if counted[GIVEN].any():
        cut = replace(gold, columns={name: x for name, x in gold.columns.items() if name != GLOSS})
        right[GIVEN] = hits(gold, pipeline.annotate(cut, Request(keep=True)), GLOSS)
    return {
        name: accuracy(gold, right[name], mask, known)
        for name, mask in counted.items()
        if mask.any()
    }

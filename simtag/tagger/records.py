"""Tagged words as flat records, with their probabilities as numbers."""

from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSSING, MORPHOLOGY, value_or_none
from simtag.methods.model import Prediction
from simtag.system.garbage import not_collected
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import Request
from simtag.text.batch import Batch

if TYPE_CHECKING:
    from simtag.glossing.guesses import TokenGuesses


class TaggedWord(NamedTuple):
    """A row for a data frame. Texts, their sentences and their words are counted from 0."""

    text: int
    sentence: int
    position: int
    form: str
    tag: str  # Empty, with a probability of 0, from a model that only glosses.
    probability: float
    known: bool  # Whether training had the word annotated, in any letter case.
    lemma: str | None  # This and the next three are None where the model has no answer.
    upos: str | None
    xpos: str | None
    feats: str | None
    alternatives: dict[str, float]  # The next likeliest tags, if any were asked for.
    morphemes: str | None  # This and the next two are None for a word that is not glossed.
    gloss: str | None
    gloss_probability: float | None  # That both are right.
    gloss_alternatives: dict[str, float] | None  # If asked for; each as `morphemes/gloss`.


def _tag_figures(pipeline: Pipeline, prediction: Prediction) -> dict[str, Any]:
    shares = prediction.probabilities.clip(0, 1).astype(float)
    figures = {"probability": shares[:, 0].tolist()}
    if shares.shape[1] > 1:
        rivals = pipeline.tag_objects[prediction.ranked[:, 1:]].tolist()
        figures["alternatives"] = map(dict, map(zip, rivals, shares[:, 1:].tolist(), strict=True))
    return figures


def _gloss_figures(guesses: TokenGuesses, alternatives: int) -> dict[str, Any]:
    confidences = [*guesses.confidences.tolist(), None]
    figures = {"gloss_probability": [confidences[row] for row in guesses.rows(0).tolist()]}
    if alternatives:
        analyses = map(
            "{}/{}".format, *(guesses.cells[name].tolist() for name in GLOSSING), strict=False
        )
        rows = list(zip(analyses, confidences, strict=True))
        spans = pairwise(guesses.offsets.tolist())
        others = [dict(rows[first + 1 : end][:alternatives]) for first, end in spans]
        return figures | {"gloss_alternatives": others}
    return figures


@not_collected()
def records(
    pipeline: Pipeline, batch: Batch, texts: Array, sentences: Array, alternatives: int
) -> list[TaggedWord]:
    """`texts` and `sentences` have the numbers to give each sentence of the batch."""
    columns, prediction, guesses, _ = pipeline.answer(batch, Request(True, alternatives))
    values: dict[str, Any] = {
        "text": np.repeat(texts, batch.sizes).tolist(),
        "sentence": np.repeat(sentences, batch.sizes).tolist(),
        "position": (np.arange(len(batch)) - np.repeat(batch.offsets[:-1], batch.sizes)).tolist(),
        "form": batch.words.shared(),
        "tag": repeat(""),
        "probability": repeat(0.0),
        "known": pipeline.knows(batch.words).tolist(),
        "alternatives": map(dict.copy, repeat({})),
    }
    for name in columns.keys() & {*MORPHOLOGY, *GLOSSING}:
        values[name] = columns[name].shared(value_or_none)
    if prediction:
        values["tag"] = values[pipeline.tag_column] = columns["tag"].shared()
        values |= _tag_figures(pipeline, prediction)
    if guesses:
        values |= _gloss_figures(guesses, alternatives)
    rows = zip(*(values.get(name, repeat(None)) for name in TaggedWord._fields), strict=False)
    # Quicker than `TaggedWord._make`.
    return list(map(tuple.__new__, repeat(TaggedWord), rows, strict=False))

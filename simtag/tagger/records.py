"""Tagged words as flat records, with their probabilities as numbers."""

from itertools import pairwise, repeat
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import GLOSSING, MORPHOLOGY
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
    gloss_alternatives: dict[str, float]  # The next likeliest, each as `morphemes/gloss`.


def _gloss_figures(guesses: "TokenGuesses", alternatives: int) -> dict[str, Any]:
    figures = [*guesses.confidences.tolist(), None]
    cells = (guesses.cells[name].tolist() if alternatives else () for name in GLOSSING)
    rows = list(zip(map("{}/{}".format, *cells), figures, strict=False))
    return {
        "gloss_probability": [figures[row] for row in guesses.rows(0).tolist()],
        "gloss_alternatives": [
            dict(rows[first + 1 : end][:alternatives])
            for first, end in pairwise(guesses.offsets.tolist())
        ],
    }


def records(
    pipeline: Pipeline, batch: Batch, texts: Array, sentences: Array, alternatives: int
) -> list[TaggedWord]:
    """`texts` and `sentences` have the numbers to give each sentence of the batch."""
    columns, prediction, guesses, _ = pipeline.answer(batch, Request(True, alternatives))
    values: dict[str, Any] = {name: cells.tolist() for name, cells in columns.items()}
    for name in values.keys() & {*MORPHOLOGY, *GLOSSING}:
        values[name] = [None if value == "_" else value for value in values[name]]
    values |= {
        "text": np.repeat(texts, batch.sizes).tolist(),
        "sentence": np.repeat(sentences, batch.sizes).tolist(),
        "position": (np.arange(len(batch)) - np.repeat(batch.offsets[:-1], batch.sizes)).tolist(),
        "form": batch.words.tolist(),
        "known": pipeline.knows(batch.words).tolist(),
    }
    if prediction:
        shares = prediction.probabilities.clip(0, 1).astype(float)
        rivals = pipeline.tag_objects[prediction.ranked[:, 1:]].tolist()
        values[pipeline.tag_column] = values["tag"]
        values["probability"] = shares[:, 0].tolist()
        values["alternatives"] = map(dict, map(zip, rivals, shares[:, 1:].tolist()))
    else:
        values |= {
            "tag": repeat(""),
            "probability": repeat(0.0),
            "alternatives": map(dict, repeat(())),
        }
    values |= (
        _gloss_figures(guesses, alternatives)
        if guesses
        else {"gloss_alternatives": map(dict, repeat(()))}
    )
    fields = (values.get(name, repeat(None)) for name in TaggedWord._fields)
    return list(map(TaggedWord._make, zip(*fields, strict=False)))

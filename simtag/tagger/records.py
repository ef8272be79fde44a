"""Tagged words as flat records, with their probabilities as numbers."""

from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.formats.columns import MORPHOLOGY
from simtag.morphology.model import FINE
from simtag.tagger.pipeline import Pipeline
from simtag.text.batch import Batch


class TaggedWord(NamedTuple):
    """A row for a data frame. Texts, their sentences and their words are counted from 0."""

    text: int
    sentence: int
    position: int
    form: str
    tag: str
    probability: float
    known: bool  # Whether training had the word annotated, in any letter case.
    lemma: str | None  # This and the next three are None where the model has no answer.
    upos: str | None
    xpos: str | None
    feats: str | None
    alternatives: dict[str, float]  # The next likeliest tags, if any were asked for.


def records(
    pipeline: Pipeline, batch: Batch, texts: Array, sentences: Array, alternatives: int
) -> list[TaggedWord]:
    """`texts` and `sentences` have the numbers to give each sentence of the batch."""
    model = pipeline.model
    with one_blas_thread():
        ranks = min(alternatives + 1, len(model.tags))
        tags, ranked, shares = model.predict(batch.words, batch.offsets, ranks=ranks)
        columns, shares = {"tag": model.names[tags]}, shares.clip(0, 1).astype(float)
        if pipeline.morphology:
            further, certainty = pipeline.morphology.annotate(batch, tags, ())
            columns |= further
    if FINE in columns:
        columns["tag"] = columns.pop(FINE)
        shares[:, 0] *= certainty
    values: dict[str, Any] = {name: cells.tolist() for name, cells in columns.items()}
    for name in values.keys() & set(MORPHOLOGY):
        values[name] = [None if value == "_" else value for value in values[name]]
    values[pipeline.tag_column] = values["tag"]
    types, numbers = batch.words.distinct()
    rivals = np.array(model.tags, object)[ranked[:, 1:]].tolist()
    values |= {
        "text": np.repeat(texts, batch.sizes).tolist(),
        "sentence": np.repeat(sentences, batch.sizes).tolist(),
        "position": (np.arange(len(batch)) - np.repeat(batch.offsets[:-1], batch.sizes)).tolist(),
        "form": batch.words.tolist(),
        "probability": shares[:, 0].tolist(),
        "known": model.lexicon.knows(model.spell(types))[numbers].tolist(),
        "alternatives": map(dict, map(zip, rivals, shares[:, 1:].tolist())),
    }
    fields = (values.get(name, repeat(None)) for name in TaggedWord._fields)
    return list(map(TaggedWord._make, zip(*fields, strict=False)))

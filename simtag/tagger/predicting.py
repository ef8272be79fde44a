"""The columns that tagging adds to a batch of words."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.parallel import one_blas_thread
from simtag.formats.columns import Columns
from simtag.methods.model import Model, Prediction
from simtag.methods.options import COLUMNS
from simtag.morphology.epos import positional
from simtag.morphology.model import FINE, Morphology
from simtag.text.batch import Batch
from simtag.text.strings import Strings

CLASS_MARK = "…"  # Ends the name of a class of tags that begin alike.


class Request(NamedTuple):
    """What to add to the words. docs/tagging.md describes each choice."""

    confidence: bool = False
    alternatives: int = 0
    mark_unknown: bool = False
    keep: bool = False
    skip: Sequence[str] = ()
    tagset: str | None = None


EVERY_COLUMN, TAGS_ONLY = Request(), Request(skip=COLUMNS)


def _given_tags(batch: Batch, column: str) -> Strings:
    """The tags that a batch has already, wherever its format keeps them."""
    return batch.column(next((name for name in ("tag", column) if name in batch.columns), "upos"))


def _model_tag(known: list[str], tag: str) -> str:
    """The model's own tag for one as a user typed it: in another case, or its class."""
    if tag in known or tag in ("", "_"):
        return tag
    classes = [t for t in known if t.endswith(CLASS_MARK) and tag.startswith(t[:-1])]
    return max(classes or [t for t in known if t.upper() == tag.upper()], key=len, default="_")


def _extras(model: Model, batch: Batch, prediction: Prediction, request: Request) -> Columns:
    extras: Columns = {}
    if request.confidence or request.alternatives:
        decimals = Strings.of([f"{i / 1000:.3f}" for i in range(1001)])
        steps = np.rint(prediction.probabilities.clip(0, 1) * 1000).astype(np.intp)
    if request.confidence:
        extras["confidence"] = decimals[steps[:, 0]]
    if request.alternatives:
        pieces: list[Strings | str] = []
        for rank in range(1, steps.shape[1]):
            pieces += [",", model.names[prediction.ranked[:, rank]], ":", decimals[steps[:, rank]]]
        extras["alternatives"] = Strings.zip(len(batch), *pieces[1:] or ["_"])
    if request.mark_unknown:
        types, numbers = batch.words.distinct()
        known = model.lexicon.knows(model.spell(types))[numbers]
        extras["unknown"] = Strings.of(["Yes", "_"])[known.astype(np.intp)]
    return extras


def predict_columns(
    model: Model, morphology: Morphology | None, tag_column: str, batch: Batch, request: Request
) -> Columns:
    given = None
    if request.keep:
        given = model.numbers(_given_tags(batch, tag_column).map(partial(_model_tag, model.tags)))
    ranks = request.alternatives + 1 if request.alternatives else int(request.confidence)
    with one_blas_thread():
        prediction = model.predict(batch.words, batch.offsets, given, min(ranks, len(model.tags)))
        columns, certainty = {"tag": model.names[prediction.tags]}, None
        if morphology:
            further, certainty = morphology.annotate(batch, prediction.tags, request.skip)
            columns |= further
    if FINE in columns:
        columns["tag"] = columns.pop(FINE)
        if ranks:
            prediction.probabilities[:, 0] *= certainty
    if request.tagset:
        columns = positional(batch.words, {tag_column: columns.pop("tag"), **columns})
        tag_column = "xpos"
    for name in list(columns) if request.keep else ():
        own = _given_tags(batch, tag_column) if name == "tag" else batch.column(name)
        columns[name] = columns[name].replaced(~own.blank(), own[~own.blank()])
    return columns | _extras(model, batch, prediction, request)

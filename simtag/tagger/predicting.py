"""The columns that tagging adds to a batch of words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.formats.columns import GLOSS, MORPHEMES, Columns
from simtag.methods.model import Model, Prediction, SecondOpinion
from simtag.methods.options import COLUMNS
from simtag.morphology.epos import positional
from simtag.morphology.model import FINE, Morphology
from simtag.text.batch import Batch
from simtag.text.strings import Strings

if TYPE_CHECKING:  # A model without glosses does not wait for these.
    from simtag.glossing.guesses import TokenGuesses
    from simtag.glossing.model import Glosser
    from simtag.glossing.tags import GlossTags

CLASS_MARK = "…"  # Ends the name of a class of tags that begin alike.


class Request(NamedTuple):
    """What to add to the words. docs/tagging.md describes each choice."""

    confidence: bool = False
    alternatives: int = 0
    mark_unknown: bool = False
    keep: bool = False
    skip: Sequence[str] = ()
    tagset: str | None = None


EVERY_COLUMN = Request()
TAGS_ONLY = Request(skip=COLUMNS)


class Answers(NamedTuple):
    """The columns of annotation, and the figures behind them where the model has that part."""

    columns: Columns
    prediction: Prediction | None
    guesses: TokenGuesses | None
    advice: SecondOpinion | None  # What the guesses said of the tags.


def _given_tags(batch: Batch, column: str) -> Strings:
    """The tags that a batch has already, wherever its format keeps them."""
    return batch.column(next((name for name in ("tag", column) if name in batch.columns), "upos"))


def _model_tag(known: list[str], tag: str) -> str:
    """The model's own tag for one as a user typed it: in another case, or its class."""
    if tag in known or tag in ("", "_"):
        return tag
    classes = [t for t in known if t.endswith(CLASS_MARK) and tag.startswith(t[:-1])]
    return max(classes or [t for t in known if t.upper() == tag.upper()], key=len, default="_")


@cache
def _thousandths() -> Strings:
    return Strings.of([f"{i / 1000:.3f}" for i in range(1001)])


def _decimals(probabilities: Array) -> Strings:
    return _thousandths()[np.rint(probabilities.clip(0, 1) * 1000).astype(np.intp)]


def _tag_extras(model: Model, prediction: Prediction, request: Request) -> Columns:
    extras = {}
    (tags, ranked, probabilities) = prediction
    if request.confidence:
        extras["confidence"] = _decimals(probabilities[:, 0])
    if request.alternatives:
        fields: list[Strings | str] = []
        for rank in range(1, ranked.shape[1]):
            fields += [",", model.names[ranked[:, rank]], ":", _decimals(probabilities[:, rank])]
        extras["alternatives"] = Strings.zip(len(tags), *fields[1:] or ["_"])
    return extras


def _gloss_extras(guesses: TokenGuesses, request: Request) -> Columns:
    extras = {}
    chosen = guesses.rows(0)
    decimals = _decimals(guesses.confidences)
    if request.confidence:
        extras["gloss_confidence"] = Strings.chain([decimals, Strings.of(["_"])])[chosen]
    if request.alternatives:
        forms, glosses = (guesses.cells[name][:-1] for name in (MORPHEMES, GLOSS))
        items = Strings.zip(len(decimals), forms, "/", glosses, ":", decimals, ",")
        # A token's items lie together, so its alternatives are one span, less the last comma.
        last = guesses.rows(request.alternatives)
        some = np.flatnonzero(guesses.rows(1) >= 0)
        last = np.where(last >= 0, last, guesses.offsets[1:] - 1)[some]
        spans = Strings(items.data, items.starts[chosen[some] + 1], items.ends[last] - 1)
        extras["gloss_alternatives"] = Strings.repeat("_", len(chosen)).replaced(some, spans)
    return extras


@dataclass
class Predictor:
    """It has a model of tags, or a glosser, or both."""

    model: Model | None
    morphology: Morphology | None
    glosser: Glosser | None
    gloss_tags: GlossTags | None

    @property
    def tag_column(self) -> str:
        """The CoNLL-U column that the tags go to."""
        raise NotImplementedError

    def knows(self, words: Strings) -> Array:
        """Whether each word was annotated, in any letter case."""
        types, numbers = words.distinct()
        known = self.glosser.knows(types) if self.glosser else np.zeros(len(types), bool)
        if self.model:
            known |= self.model.lexicon.knows(self.model.spell(types))
        return known[numbers]

    def answer(self, batch: Batch, request: Request) -> Answers:
        """With the probabilities that the request asks for, but not yet as columns."""
        columns: Columns = {}
        prediction = guesses = advice = None
        with one_blas_thread():
            if self.glosser and (self.gloss_tags or GLOSS not in request.skip):
                readings = self.gloss_tags.readings if self.gloss_tags else 1
                guesses = self.glosser.guess(
                    batch, request.keep, max(readings, request.alternatives + 1)
                )
                advice = self.gloss_tags.advice(guesses, batch.offsets) if self.gloss_tags else None
            if self.model:
                columns, prediction = self._tags(self.model, batch, request, advice)
        if guesses and GLOSS not in request.skip:
            columns |= {name: cells[guesses.rows(0)] for name, cells in guesses.cells.items()}
        return Answers(columns, prediction, guesses, advice)

    def _tags(
        self, model: Model, batch: Batch, request: Request, advice: SecondOpinion | None
    ) -> tuple[Columns, Prediction]:
        given, tag_column = None, self.tag_column
        if request.keep:
            own = _given_tags(batch, tag_column).map(partial(_model_tag, model.tags))
            given = model.numbers(own)
        ranks = request.alternatives + 1 if request.alternatives else int(request.confidence)
        prediction = model.predict(
            batch.words, batch.offsets, given, min(ranks, len(model.tags)), advice
        )
        columns = {"tag": model.names[prediction.tags]}
        certainty = None
        if self.morphology:
            further, certainty = self.morphology.annotate(batch, prediction.tags, request.skip)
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
        return columns, prediction

    def annotate(self, batch: Batch, request: Request = EVERY_COLUMN) -> Columns:
        columns, prediction, guesses, _ = self.answer(batch, request)
        if self.model and prediction:
            columns |= _tag_extras(self.model, prediction, request)
        if request.mark_unknown:
            columns["unknown"] = Strings.of(["Yes", "_"])[self.knows(batch.words).astype(np.intp)]
        if guesses and GLOSS in columns:
            columns |= _gloss_extras(guesses, request)
        return columns

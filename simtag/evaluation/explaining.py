"""Why each word got its tag."""

from typing import Any, NotRequired, TypedDict, cast

import numpy as np

from logdice.compiled import Array
from simtag.features.neighbours import Neighbours
from simtag.features.rules import CLASSES, NO_RULE, classes_of
from simtag.methods.crf.model import Crf
from simtag.methods.model import Model
from simtag.morphology.lemmatizer import SOURCES
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.text.batch import Batch
from simtag.text.tokenizer import Layout

REASONS = 3
WORTH_NAMING = 0.1  # The least share of a tag in what a relative says.


class Explanation(TypedDict):
    """A word's tag, and the evidence for it."""

    form: str
    tag: str
    upos: NotRequired[str]
    xpos: NotRequired[str]
    feats: NotRequired[str]
    lemma: NotRequired[str]
    lemma_source: NotRequired[str]
    probability: float
    runner_up: str | None
    runner_up_probability: float
    annotated: dict[str, int]
    rule: str | None  # The class of words whose rule gave the tag.
    related: dict[str, float]  # The tags that related languages suggest, with their shares.
    similar_by: str
    similar: list[dict[str, Any]]
    reasons: list[dict[str, Any]]


def similar_words(model: Model, slots: Array) -> list[dict[str, Any]]:
    """The annotated words most like each word: by context if possible, else by spelling."""
    lexicon, in_context = model.lexicon, np.zeros(len(slots), bool)
    numbers, scores = Neighbours(lexicon, np.empty(0), np.empty(0)).by_spelling(slots)
    if by_context := model.method.similar(slots):
        near, weights = by_context
        in_context = near[:, 0] >= 0
        numbers[in_context], scores[in_context] = near[in_context], weights[in_context]
    keys, tags = lexicon.keys, model.tags
    return [
        {
            "similar_by": "context" if contextual else "spelling",
            "similar": [
                {
                    "word": lexicon.typed_key(n),
                    "tag": tags[keys.counts[n].argmax()],
                    "score": float(score),
                }
                for n, score in zip(row, row_scores, strict=True)
                if n >= 0
            ],
        }
        for row, row_scores, contextual in zip(numbers, scores, in_context, strict=True)
    ]


def _reasons(model: Model, batch: Batch, position: int, ranked: Array) -> list[dict[str, Any]]:
    sentence = batch.sentence_of(np.array(position))
    first, end = batch.offsets[sentence : sentence + 2].tolist()
    weights = model.method.reasons(batch.words[first:end], position - first, ranked[first:end])
    strongest = sorted(weights, key=weights.__getitem__, reverse=True)[:REASONS]
    return [{"evidence": name, "weight": weights[name]} for name in strongest if weights[name] > 0]


def _related(model: Model, slots: Array) -> list[dict[str, float]]:
    hints = model.method.features.hints if isinstance(model.method, Crf) else None
    shares = hints.shares(slots) if hints else np.zeros((len(slots), 0))
    shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    return [
        {model.tags[t]: round(float(row[t]), 2) for t in np.argsort(-row) if row[t] >= WORTH_NAMING}
        for row in shares
    ]


def _rules(model: Model, slots: Array) -> list[str | None]:
    if not model.rules:
        return [None] * len(slots)
    ruled = (model.rules.describe(slots) != NO_RULE) & ~model.lexicon.counts(slots).any(axis=1)
    return [[*CLASSES, None][number] for number in np.where(ruled, classes_of(slots), NO_RULE)]


@spelled_out
def explain(tagger: Tagger, text: str, *, tokenized: bool = False) -> list[Explanation]:
    """Say why each word gets its tag.

    Args:
        tagger: A trained tagger.
        text: Plain text.
        tokenized: There are spaces between all tokens.

    Returns:
        For each word: its tag, the runner-up, its similar words, and what weighed most.
    """
    pipeline = pipeline_of(tagger)
    batch, model = pipeline.split(text, Layout(tokenized)), pipeline.model
    tags, ranked, shares = model.predict(batch.words, batch.offsets, ranks=min(2, len(model.tags)))
    columns = {name: cells.tolist() for name, cells in pipeline.annotate(batch).items()}
    if pipeline.morphology and pipeline.morphology.lemmatizer:
        analyses = pipeline.morphology.analyse(batch, tags)[0]
        sources = pipeline.morphology.lemmatizer.lemmas(batch.words, tags, analyses)[1]
        columns["lemma_source"] = [SOURCES[source] for source in sources]
    slots, ids = model.method.speller.type_slots(batch.words, batch.offsets)
    slots = slots[ids]
    counts = model.lexicon.counts(slots)
    contested = ranked.shape[1] > 1
    rules, related = _rules(model, slots), _related(model, slots)
    explained = [
        {
            "form": form,
            **{name: values[i] for name, values in columns.items()},
            "probability": float(shares[i, 0]),
            "runner_up": model.tags[ranked[i, 1]] if contested else None,
            "runner_up_probability": float(shares[i, 1]) if contested else 0.0,
            "annotated": {model.tags[t]: int(counts[i, t]) for t in np.flatnonzero(counts[i] >= 1)},
            "rule": rules[i],
            "related": related[i],
            **similar,
            "reasons": _reasons(model, batch, i, ranked) if contested and not rules[i] else [],
        }
        for i, (form, similar) in enumerate(
            zip(batch.words.tolist(), similar_words(model, slots), strict=True)
        )
    ]
    return cast(list[Explanation], explained)

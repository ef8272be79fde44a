"""Why each word got its tag, its morphemes and its gloss."""

from collections.abc import Iterator
from typing import Any, Required, TypedDict, cast

import numpy as np

from logdice.compiled import Array
from simtag.features.neighbours import Neighbours
from simtag.features.rules import CLASSES, NO_RULE, classes_of
from simtag.formats.columns import GLOSSING, MORPHOLOGY, TRANSLATION
from simtag.methods.crf.model import Crf
from simtag.methods.model import Model, SecondOpinion
from simtag.morphology.lemmatizer import SOURCES
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import Answers, Request
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import Layout

REASONS = 3
WORTH_NAMING = 0.1  # The least share of a tag in what a relative says.


class Explanation(TypedDict, total=False):
    """A word's tag and its analysis, as far as the model gives them, and the evidence for each."""

    form: Required[str]
    tag: str
    upos: str
    xpos: str
    feats: str
    lemma: str
    lemma_source: str
    probability: float
    runner_up: str | None
    runner_up_probability: float
    annotated: dict[str, int]
    rule: str | None  # The class of words whose rule gave the tag.
    related: dict[str, float]  # The tags that related languages suggest, with their shares.
    similar_by: str
    similar: list[dict[str, Any]]
    reasons: list[dict[str, Any]]
    morphemes: str
    gloss: str
    gloss_probability: float
    analysed: dict[str, int]  # The word's analyses in the annotation, each as `morphemes/gloss`.
    parts: list[dict[str, Any]]  # Each morpheme, with the source of its gloss.
    readings: list[dict[str, Any]]  # The likeliest analyses: for the word alone, and here.


def similar_words(model: Model, slots: Array) -> list[dict[str, Any]]:
    """The annotated words most like each word: by context if possible, else by spelling."""
    lexicon = model.lexicon
    in_context = np.zeros(len(slots), bool)
    numbers, scores = Neighbours(lexicon, np.empty(0), np.empty(0)).by_spelling(slots)
    if by_context := model.method.similar(slots):
        near, weights = by_context
        in_context = near[:, 0] >= 0
        numbers[in_context] = near[in_context]
        scores[in_context] = weights[in_context]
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


def _reasons(
    model: Model, batch: Batch, position: int, ranked: Array, advice: SecondOpinion | None
) -> list[dict[str, Any]]:
    sentence = batch.sentence_of(np.array(position))
    first, end = batch.offsets[sentence : sentence + 2].tolist()
    weights = model.method.reasons(batch.words[first:end], position - first, ranked[first:end])
    if advice:
        best, second = advice.scores[position, ranked[position]].tolist()
        weights["its morphemes and glosses"] = best - second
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


def _of_tags(pipeline: Pipeline, batch: Batch, answers: Answers) -> list[dict[str, Any]]:
    model, morphology = pipeline.model, pipeline.morphology
    if not model or not answers.prediction:
        return [{}] * len(batch)
    tags, ranked, shares = answers.prediction
    columns = {k: x.tolist() for k, x in answers.columns.items() if k in ("tag", *MORPHOLOGY)}
    if morphology and morphology.lemmatizer:
        analyses = morphology.analyse(batch, tags)[0]
        sources = morphology.lemmatizer.lemmas(batch.words, tags, analyses)[1]
        columns["lemma_source"] = [SOURCES[source] for source in sources]
    slots, ids = model.method.speller.type_slots(batch.words, batch.offsets)
    slots = slots[ids]
    counts = model.lexicon.counts(slots)
    contested = ranked.shape[1] > 1
    rules = _rules(model, slots)
    related = _related(model, slots)
    return [
        {
            **{name: values[i] for name, values in columns.items()},
            "probability": float(shares[i, 0]),
            "runner_up": model.tags[ranked[i, 1]] if contested else None,
            "runner_up_probability": float(shares[i, 1]) if contested else 0.0,
            "annotated": {model.tags[t]: int(counts[i, t]) for t in np.flatnonzero(counts[i] >= 1)},
            "rule": rules[i],
            "related": related[i],
            **similar,
            "reasons": _reasons(model, batch, i, ranked, answers.advice)
            if contested and not rules[i]
            else [],
        }
        for i, similar in enumerate(similar_words(model, slots))
    ]


def _of_glosses(pipeline: Pipeline, batch: Batch, answers: Answers) -> list[dict[str, Any]]:
    glosser, guesses = pipeline.glosser, answers.guesses
    if not glosser or not guesses:
        return [{}] * len(batch)
    forms, glosses = (guesses.cells[name].tolist() for name in GLOSSING)

    def parts(row: int) -> Iterator[dict[str, Any]]:
        analysis, numbers, stems, *_ = guesses.distinct[guesses.numbers[row]]
        for place, (form, gloss) in enumerate(zip(analysis.forms, analysis.glosses, strict=True)):
            source, uses = glosser.source_of(numbers[place], gloss)
            yield {
                "form": form,
                "gloss": gloss,
                "stem": stems[place],
                "source": source,
                "uses": uses,
            }

    def reading(row: int) -> dict[str, Any]:
        return {
            "morphemes": forms[row],
            "gloss": glosses[row],
            "alone": float(guesses.priors[row]),
            "here": float(guesses.shares[row]),
        }

    def explained(word: str, first: int, end: int) -> dict[str, Any]:
        if first == end:
            return {}
        return {
            "morphemes": forms[first],
            "gloss": glosses[first],
            "gloss_probability": float(guesses.confidences[first]),
            "analysed": glosser.analyses_of(word),
            "parts": list(parts(first)),
            "readings": list(map(reading, range(first, end))),
        }

    offsets = guesses.offsets.tolist()
    return list(map(explained, batch.words.tolist(), offsets[:-1], offsets[1:], strict=True))


@spelled_out
def explain(
    tagger: Tagger, text: str, *, tokenized: bool = False, translation: str | None = None
) -> list[Explanation]:
    """Say why each word gets its tag and its gloss.

    Args:
        tagger: A trained tagger.
        text: Plain text.
        tokenized: There are spaces between all tokens.
        translation: The text's translation, which helps with glosses.

    Returns:
        For each word: its tag and analysis, their rivals, and the evidence for them.
    """
    pipeline = pipeline_of(tagger)
    batch = pipeline.split(text, Layout(tokenized))
    if translation:
        batch.columns[TRANSLATION] = Strings.of([translation])[np.zeros(len(batch), np.intp)]
    answers = pipeline.answer(batch, Request(alternatives=1))
    parts = _of_tags(pipeline, batch, answers), _of_glosses(pipeline, batch, answers)
    explained = [
        {"form": form} | a | b for form, a, b in zip(batch.words.tolist(), *parts, strict=True)
    ]
    return cast(list[Explanation], explained)

"""Scoring a tagger against annotated text."""

from collections import Counter
from typing import NotRequired, TypedDict, Unpack

import numpy as np

from logdice.compiled import Array
from simtag.evaluation import measures
from simtag.evaluation.accuracies import Accuracy, accuracy, gloss_scores, knows
from simtag.evaluation.gold import with_gold
from simtag.evaluation.measures import TAG, Group, group, percent, same
from simtag.evaluation.segmentation import score_from_text
from simtag.formats import corpus
from simtag.formats.columns import GLOSSING, MORPHOLOGY, Columns
from simtag.formats.options import ReadingOptions
from simtag.formats.reading import Reading
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.predicting import Request
from simtag.text.batch import Batch
from simtag.text.strings import Strings

CONFUSIONS = 10
CALIBRATION_BINS = 10


class Means(TypedDict):
    precision: float
    recall: float
    f1: float


class TagScores(Means):
    support: int


class Confusion(TypedDict):
    gold: str
    predicted: str
    count: int


class Report(Accuracy):
    """What `evaluate` finds, in percent. docs/evaluation.md describes each key."""

    measure: str  # What the first figures are of: "tag" if possible, else "gloss" or "morphemes".
    unscored: dict[str, int]
    without_punctuation: Group
    calibration_error: float
    columns: dict[str, float | None]
    tags: dict[str, TagScores]
    confusions: list[Confusion]
    ambiguous: NotRequired[Group]  # This and the next two are of tags.
    macro: NotRequired[Means]
    weighted: NotRequired[Means]
    glossing: NotRequired[dict[str, Accuracy]]
    from_text: NotRequired[dict[str, float]]


def confusion_counts(gold: Strings, predicted: Strings) -> Counter[tuple[str, str]]:
    pairs, numbers = Strings.zip(len(gold), gold, "\t", predicted).distinct()
    names = (pair.partition("\t")[::2] for pair in pairs.tolist())
    return Counter(dict(zip(names, np.bincount(numbers).tolist(), strict=True)))


def per_tag(confusions: Counter[tuple[str, str]]) -> dict[str, TagScores]:
    actual: Counter[str] = Counter()
    guessed: Counter[str] = Counter()
    for (tag, guess), count in confusions.items():
        actual[tag] += count
        guessed[guess] += count
    return {
        tag: {
            "precision": 100 * confusions[tag, tag] / max(guessed[tag], 1),
            "recall": 100 * confusions[tag, tag] / max(actual[tag], 1),
            "f1": 200 * confusions[tag, tag] / (guessed[tag] + actual[tag]),
            "support": actual[tag],
        }
        for tag in sorted(actual | guessed, key=lambda tag: (-actual[tag], tag))
    }


def _means(table: dict[str, TagScores], weighted: bool) -> Means:
    rows = [(x["precision"], x["recall"], x["f1"]) for x in table.values()]
    weights = [x["support"] for x in table.values()] if weighted else None
    precision, recall, f1 = np.average(rows, axis=0, weights=weights).tolist()
    return Means(precision=precision, recall=recall, f1=f1)


def calibration_error(confidence: Array, hits: Array) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - hits)).sum() / len(hits))


def _column_accuracy(name: str, predicted: Strings, gold: Strings) -> float | None:
    if name == "feats":  # An empty FEATS is an answer, and the order of features is none.
        ordered = (
            x.map(lambda v: "|".join(sorted(v.split("|"))) or "_") for x in (predicted, gold)
        )
        return percent(same(*ordered))
    return percent(same(predicted, gold)[~gold.blank()])


def _whole_analyses(gold: Batch, answers: Columns) -> Array:
    """Whether both the morphemes and the gloss are right, as far as there is gold for them."""
    right = [measures.hits(gold, answers, name) | ~measures.scored(gold, name) for name in GLOSSING]
    return np.all(right, axis=0)


@spelled_out
def evaluate(
    tagger: Tagger,
    gold: corpus.Annotated,
    *,
    from_text: bool = False,
    **options: Unpack[ReadingOptions],
) -> Report:
    """Score a tagger on the words that have a gold tag, gloss or morphemes.

    Args:
        tagger: The tagger to score.
        gold: Annotation that training has not seen, in any form that `Tagger.train` takes.
        from_text: Also score tokens and sentences, from the plain text.

    Returns:
        The scores in percent, as `simtag eval --json` prints them.
    """
    pipeline = pipeline_of(tagger)
    reading = Reading.of(options)
    batch, measure = with_gold(pipeline, corpus.read(gold, reading), reading.unit)
    answers = pipeline.annotate(batch, Request(confidence=True))
    counted = measures.scored(batch, measure)
    right = measures.hits(batch, answers, measure)
    confusions = confusion_counts(batch.columns[measure][counted], answers[measure][counted])
    wrong = counted & ~right
    mistakes = confusion_counts(batch.columns[measure][wrong], answers[measure][wrong])
    confidence = answers["confidence" if measure == TAG else "gloss_confidence"][counted]
    report: Report = {
        "measure": measure,
        **accuracy(batch, right, counted, knows(pipeline, batch, measure)),  # type: ignore[typeddict-item]
        "unscored": measures.unscored(batch, measure),
        "without_punctuation": group(right[counted & ~measures.punctuation(batch)]),
        "calibration_error": calibration_error(
            np.array(confidence.map(lambda x: x.replace("_", "0")).tolist(), float),
            (right if measure == TAG else _whole_analyses(batch, answers))[counted],
        ),
        "columns": {
            name: _column_accuracy(name, answers[name][counted], batch.columns[name][counted])
            for name in MORPHOLOGY
            if name in answers and corpus.filled(batch, name) and measure == TAG
        },
        "tags": per_tag(confusions) if measure == TAG else {},
        "confusions": [
            {"gold": tag, "predicted": guess, "count": count}
            for (tag, guess), count in mistakes.most_common(CONFUSIONS)
        ],
    }
    if pipeline.model and measure == TAG:
        types, numbers = batch.words.distinct()
        counts = pipeline.model.lexicon.counts(pipeline.model.spell(types))
        ambiguous = (counts >= 1).sum(axis=1) > 1
        report["ambiguous"] = group(right[counted & ambiguous[numbers]])
        report["macro"] = _means(report["tags"], weighted=False)
        report["weighted"] = _means(report["tags"], weighted=True)
    if pipeline.glosser and (glossing := gloss_scores(pipeline, batch, answers)):
        report["glossing"] = glossing
    if from_text:
        report["from_text"] = score_from_text(pipeline, batch, measure == TAG)
    return report

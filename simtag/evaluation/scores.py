"""Scoring a tagger against annotated text."""

from collections import Counter
from typing import NotRequired, TypedDict, Unpack

import numpy as np

from logdice.compiled import Array
from simtag.evaluation.folds import copy_groups
from simtag.evaluation.gold import with_gold_tags
from simtag.evaluation.intervals import Tally, interval
from simtag.evaluation.segmentation import score_from_text
from simtag.formats import corpus
from simtag.formats.columns import MORPHOLOGY
from simtag.formats.options import ReadingOptions
from simtag.formats.reading import Reading
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.predicting import Request
from simtag.text.batch import Batch
from simtag.text.strings import Strings

CONFUSIONS = 10
CALIBRATION_BINS = 10


class Group(TypedDict):
    words: int
    accuracy: float | None  # None if there are no such words.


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


class Report(TypedDict):
    """What `evaluate` finds, in percent. docs/evaluation.md describes each key."""

    words: int
    sentences: int
    accuracy: float
    interval: list[float]
    known: Group
    unknown: Group
    ambiguous: Group
    macro: Means
    weighted: Means
    calibration_error: float
    columns: dict[str, float | None]
    tags: dict[str, TagScores]
    confusions: list[Confusion]
    from_text: NotRequired[dict[str, float]]


def same(a: Strings, b: Strings) -> Array:
    return np.asarray(a.hashes() == b.hashes())


def percent(hits: Array) -> float | None:
    return 100 * float(hits.mean()) if len(hits) else None


def tally(batch: Batch, right: Array) -> Tally:
    """Add up a value for each word, over the tagged words of each sentence."""
    scored = ~batch.columns["tag"].blank()
    return Tally.of(right * scored, scored, np.repeat(copy_groups(batch), batch.sizes))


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


@spelled_out
def evaluate(
    tagger: Tagger,
    gold: corpus.Annotated,
    *,
    from_text: bool = False,
    **options: Unpack[ReadingOptions],
) -> Report:
    """Score a tagger on the words that have a gold tag.

    Args:
        tagger: The tagger to score.
        gold: Annotation that training has not seen, in any form that `Tagger.train` takes.
        from_text: Also score tokens and sentences, from the plain text.

    Returns:
        The scores in percent, as `simtag eval --json` prints them.
    """
    pipeline = pipeline_of(tagger)
    batch = with_gold_tags(pipeline, corpus.read(gold, Reading.of(options)))
    scored, answers = (
        ~batch.columns["tag"].blank(),
        pipeline.annotate(batch, Request(confidence=True)),
    )
    sentences = tally(batch, same(answers["tag"], batch.columns["tag"]))
    predicted, tags = {k: v[scored] for k, v in answers.items()}, batch.columns["tag"][scored]
    hits, confusions = same(predicted["tag"], tags), confusion_counts(tags, predicted["tag"])
    types, numbers = batch.words[scored].distinct()
    slots, lexicon = pipeline.model.spell(types), pipeline.model.lexicon
    known, ambiguous = lexicon.knows(slots), (lexicon.counts(slots) >= 1).sum(axis=1) > 1

    def group(types: Array) -> Group:
        return Group(words=int(types[numbers].sum()), accuracy=percent(hits[types[numbers]]))

    table = per_tag(confusions)
    mistakes = [(pair, count) for pair, count in confusions.most_common() if pair[0] != pair[1]]
    report: Report = {
        "words": len(hits),
        "sentences": len(sentences.words),
        "accuracy": 100 * sentences.share,
        "interval": interval(sentences),
        "known": group(known),
        "unknown": group(~known),
        "ambiguous": group(ambiguous),
        "macro": _means(table, weighted=False),
        "weighted": _means(table, weighted=True),
        "calibration_error": calibration_error(
            np.array(predicted["confidence"].tolist(), float), hits
        ),
        "columns": {
            name: _column_accuracy(name, predicted[name], batch.columns[name][scored])
            for name in MORPHOLOGY
            if name in predicted and corpus.filled(batch, name)
        },
        "tags": table,
        "confusions": [
            {"gold": tag, "predicted": guess, "count": count}
            for (tag, guess), count in mistakes[:CONFUSIONS]
        ],
    }
    if from_text:
        report["from_text"] = score_from_text(pipeline, batch)
    return report

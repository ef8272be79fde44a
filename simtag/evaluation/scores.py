"""Scoring a tagger against annotated text."""

from collections import Counter
from typing import Any, Unpack

import numpy as np

from logdice.compiled import Array
from simtag.evaluation.segmentation import score_from_text
from simtag.formats import corpus
from simtag.formats.base import MORPHOLOGY, Reading
from simtag.formats.options import ReadingOptions
from simtag.morphology.epos import basic_tokens
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import TAGS_ONLY, Request
from simtag.text.batch import Batch
from simtag.text.strings import Strings

CONFUSIONS = 10
CALIBRATION_BINS = 10
MEASURES = ("precision", "recall", "f1")


def with_gold_tags(pipeline: Pipeline, gold: Batch) -> Batch:
    """Its column "tag" is the one whose tags are most like the tagger's, in their spelling."""
    known = Strings.of([tag.upper() for tag in pipeline.tags]).hashes()

    def overlap(name: str) -> tuple[int, bool]:
        distinct, numbers = gold.column(name).distinct()
        shared = np.isin(distinct.map(str.upper).hashes(), known)
        return int(shared[numbers].sum()), name == pipeline.tag_column

    filled = [name for name in ("upos", "xpos") if corpus.filled(gold, name)]
    chosen = max(filled, key=overlap) if filled and "tag" not in gold.columns else None
    gold = corpus.with_tags(gold, chosen)
    if not corpus.filled(gold, "tag"):
        raise corpus.no_tags(gold)
    if pipeline.tokenizer.basic:
        gold = basic_tokens(gold)
    own, spellings = set(pipeline.tags), {tag.upper(): tag for tag in pipeline.tags}
    gold.columns["tag"] = gold.columns["tag"].map(
        lambda t: t if t in own else spellings.get(t.upper(), t)
    )
    return gold


def same(a: Strings, b: Strings) -> Array:
    return np.asarray(a.hashes() == b.hashes())


def percent(hits: Array) -> float | None:
    return 100 * float(hits.mean()) if len(hits) else None


def accuracy(pipeline: Pipeline, gold: Batch) -> float:
    """Over the tagged words of a batch whose tags are in the column "tag"."""
    hits = same(pipeline.annotate(gold, TAGS_ONLY)["tag"], gold.columns["tag"])
    return percent(hits[~gold.columns["tag"].blank()]) or 0.0


def confusion_counts(gold: Strings, predicted: Strings) -> Counter[tuple[str, str]]:
    pairs, numbers = Strings.zip(len(gold), gold, "\t", predicted).distinct()
    names = (pair.partition("\t")[::2] for pair in pairs.tolist())
    return Counter(dict(zip(names, np.bincount(numbers).tolist(), strict=True)))


def per_tag(confusions: Counter[tuple[str, str]]) -> dict[str, dict[str, float]]:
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
) -> dict[str, Any]:
    """Scores in percent, over the words that have a gold tag. docs/evaluation.md lists the keys."""
    pipeline = pipeline_of(tagger)
    batch = with_gold_tags(pipeline, corpus.read(gold, Reading.of(options)))
    scored = ~batch.columns["tag"].blank()
    predicted = {
        k: v[scored] for k, v in pipeline.annotate(batch, Request(confidence=True)).items()
    }
    tags = batch.columns["tag"][scored]
    hits, confusions = same(predicted["tag"], tags), confusion_counts(tags, predicted["tag"])
    types, numbers = batch.words[scored].distinct()
    slots, lexicon = pipeline.model.spell(types), pipeline.model.lexicon
    known, ambiguous = lexicon.knows(slots), (lexicon.counts(slots) >= 1).sum(axis=1) > 1
    groups = {"known": known[numbers], "unknown": ~known[numbers], "ambiguous": ambiguous[numbers]}
    table = per_tag(confusions)
    support = [row["support"] for row in table.values()]
    mistakes = [(pair, count) for pair, count in confusions.most_common() if pair[0] != pair[1]]
    report = {
        "words": len(hits),
        "accuracy": percent(hits),
        **{k: {"words": int(v.sum()), "accuracy": percent(hits[v])} for k, v in groups.items()},
        **{
            name: {
                m: float(np.average([row[m] for row in table.values()], weights=w))
                for m in MEASURES
            }
            for name, w in (("macro", None), ("weighted", support))
        },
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
    return report | {"from_text": score_from_text(pipeline, batch)} if from_text else report

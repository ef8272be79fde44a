"""Two taggers on one gold file."""

from typing import Any, Unpack

import numpy as np

from logdice.compiled import Array
from simtag.evaluation.scores import (
    CONFUSIONS,
    confusion_counts,
    per_tag,
    percent,
    same,
    with_gold_tags,
)
from simtag.formats import corpus
from simtag.formats.base import Reading
from simtag.formats.options import ReadingOptions
from simtag.system.errors import SimtagError
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.predicting import TAGS_ONLY

RESAMPLES = 2000


def bootstrap(gains: Array, sizes: Array, seed: int) -> list[float]:
    """The 95% interval of the gain in percent, from resampling whole sentences."""
    # Sentences with the same gain and size are alike, which makes each draw quick.
    kinds, counts = np.unique(
        np.column_stack([gains, sizes])[sizes > 0], axis=0, return_counts=True
    )
    draws = np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), RESAMPLES)
    totals = draws @ kinds
    return [float(x) for x in np.percentile(100 * totals[:, 0] / totals[:, 1], [2.5, 97.5])]


@spelled_out
def compare(
    first: Tagger,
    second: Tagger,
    gold: corpus.Annotated,
    *,
    seed: int = 0,
    **options: Unpack[ReadingOptions],
) -> dict[str, Any]:
    """Every difference is the second tagger's figure less the first's."""
    batch, both = corpus.read(gold, Reading.of(options)), (pipeline_of(first), pipeline_of(second))
    tags, others = (with_gold_tags(tagger, batch).columns["tag"] for tagger in both)
    if not same(tags, others).all():
        raise SimtagError("the two models have different tagsets; score each with eval")
    scored, starts = ~tags.blank(), batch.offsets[:-1]
    guesses = [tagger.annotate(batch, TAGS_ONLY)["tag"] for tagger in both]
    hits = [same(guess, tags) for guess in guesses]
    gain = (hits[1].astype(int) - hits[0]) * scored
    before, after = (confusion_counts(tags[scored], guess[scored]) for guess in guesses)
    tables = per_tag(before), per_tag(after)
    changes = sorted((after[p] - before[p], p) for p in before | after if p[0] != p[1])

    def listed(chosen: list[tuple[int, tuple[str, str]]]) -> list[dict[str, Any]]:
        return [
            {"gold": p[0], "predicted": p[1], "first": before[p], "second": after[p]}
            for _, p in chosen[:CONFUSIONS]
        ]

    return {
        "words": int(scored.sum()),
        "first": percent(hits[0][scored]),
        "second": percent(hits[1][scored]),
        "difference": percent(gain[scored]),
        "interval": bootstrap(np.add.reduceat(gain, starts), np.add.reduceat(scored, starts), seed),
        "tags": {
            tag: {"support": row["support"], "first": row["f1"], "second": tables[1][tag]["f1"]}
            for tag, row in tables[0].items()
            if row["support"]
        },
        "gained": listed([change for change in changes if change[0] < 0]),
        "lost": listed([change for change in reversed(changes) if change[0] > 0]),
    }

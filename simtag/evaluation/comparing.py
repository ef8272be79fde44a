"""Two taggers on one gold file."""

from typing import NotRequired, TypedDict, Unpack

from logdice.compiled import Array
from simtag.evaluation.accuracies import knows
from simtag.evaluation.folds import tally
from simtag.evaluation.gold import with_gold
from simtag.evaluation.intervals import bootstrap
from simtag.evaluation.measures import TAG, hits, measures_of, same, scored
from simtag.evaluation.scores import CONFUSIONS, confusion_counts, per_tag
from simtag.formats import corpus
from simtag.formats.columns import GLOSS, MORPHOLOGY, Columns
from simtag.formats.options import ReadingOptions
from simtag.formats.reading import Reading
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.predicting import Request
from simtag.text.batch import Batch


class TagChange(TypedDict):
    """A tag's number of gold words, and each tagger's F1."""

    support: int
    first: float
    second: float


class ConfusionChange(TypedDict):
    """How often each tagger makes one error."""

    gold: str
    predicted: str
    first: int
    second: int


class AccuracyChange(TypedDict):
    """Two accuracies on the same words."""

    words: int
    first: float
    second: float
    difference: float
    interval: list[float]  # Of the difference.


class Comparison(AccuracyChange):
    """What `compare` finds, in percent."""

    measure: str  # As in a `Report`.
    tags: dict[str, TagChange]
    gained: list[ConfusionChange]
    lost: list[ConfusionChange]
    # For "gloss" and "morphemes": on "all" words, and on those "known" and "unknown" to the first.
    glossing: NotRequired[dict[str, dict[str, AccuracyChange]]]


def _change(gold: Batch, rights: list[Array], counted: Array, seed: int) -> AccuracyChange:
    old, new = (tally(gold, right, counted) for right in rights)
    return {
        "words": int(counted.sum()),
        "first": 100 * old.share,
        "second": 100 * new.share,
        "difference": 100 * (new.share - old.share),
        "interval": bootstrap(new.right - old.right, old.words, seed),
    }


def _gloss_changes(
    gold: Batch, answers: list[Columns], known: Array, measure: str, seed: int
) -> dict[str, AccuracyChange]:
    rights = [hits(gold, own, measure) for own in answers]
    counted = scored(gold, measure)
    masks = {"all": counted, "known": counted & known, "unknown": counted & ~known}
    return {name: _change(gold, rights, mask, seed) for name, mask in masks.items() if mask.any()}


@spelled_out
def compare(
    first: Tagger,
    second: Tagger,
    gold: corpus.Annotated,
    *,
    seed: int = 0,
    **options: Unpack[ReadingOptions],
) -> Comparison:
    """Find whether, and where, a second tagger is better than a first.

    Args:
        first: A tagger.
        second: Another, with the same tagset.
        gold: Annotation that neither has seen, in any form that `Tagger.train` takes.
        seed: For the resampling behind the interval.

    Returns:
        What `simtag compare --json` prints. The difference is the second's figure less the first's.
    """
    reading = Reading.of(options)
    both = (pipeline_of(first), pipeline_of(second))
    given = corpus.read(gold, reading)
    (batch, own), (other, its_own) = (
        with_gold(pipeline, given, reading.unit, f"the {place} model")
        for pipeline, place in zip(both, ("first", "second"), strict=True)
    )
    glossed = [x for x in measures_of(batch) if x != TAG and both[0].glosser and both[1].glosser]
    if own != its_own and not glossed:
        raise SimtagError(
            "one model has only tags, and the other only glosses; score each with eval"
        )
    measure = own if own == its_own else glossed[0]
    if len(batch) != len(other) or not same(batch.columns[measure], other.columns[measure]).all():
        raise SimtagError(
            "the two models have different tagsets or tokens; score each with eval, or train one "
            "again with ",
            Option("tag_map"),
        )
    answers = [pipeline.annotate(batch, Request(skip=MORPHOLOGY)) for pipeline in both]
    counted = scored(batch, measure)
    rights = [hits(batch, own, measure) for own in answers]
    # Tags have an F1, for which the right ones are counted too.
    masks = [counted if measure == TAG else counted & ~right for right in rights]
    before, after = (
        confusion_counts(batch.columns[measure][mask], own[measure][mask])
        for own, mask in zip(answers, masks, strict=True)
    )
    tables = per_tag(before), per_tag(after)
    changes = sorted((after[p] - before[p], p) for p in before | after if p[0] != p[1])

    def listed(chosen: list[tuple[int, tuple[str, str]]]) -> list[ConfusionChange]:
        return [
            {"gold": p[0], "predicted": p[1], "first": before[p], "second": after[p]}
            for _, p in chosen[:CONFUSIONS]
        ]

    comparison: Comparison = {
        "measure": measure,
        **_change(batch, rights, counted, seed),  # type: ignore[typeddict-item]
        "tags": {
            tag: {"support": row["support"], "first": row["f1"], "second": tables[1][tag]["f1"]}
            for tag, row in tables[0].items()
            if row["support"] and measure == TAG
        },
        "gained": listed([change for change in changes if change[0] < 0]),
        "lost": listed([change for change in reversed(changes) if change[0] > 0]),
    }
    if glossed:
        known = knows(both[0], batch, GLOSS)
        comparison["glossing"] = {
            x: _gloss_changes(batch, answers, known, x, seed) for x in glossed
        }
    return comparison

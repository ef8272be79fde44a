"""Two taggers on one gold file."""

from typing import TypedDict, Unpack

from simtag.evaluation.gold import with_gold_tags
from simtag.evaluation.intervals import bootstrap
from simtag.evaluation.scores import CONFUSIONS, confusion_counts, per_tag, same, tally
from simtag.formats import corpus
from simtag.formats.options import ReadingOptions
from simtag.formats.reading import Reading
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import spelled_out
from simtag.tagger.api import Tagger, pipeline_of
from simtag.tagger.predicting import TAGS_ONLY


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


class Comparison(TypedDict):
    """What `compare` finds, in percent."""

    words: int
    first: float
    second: float
    difference: float
    interval: list[float]  # Of the difference.
    tags: dict[str, TagChange]
    gained: list[ConfusionChange]
    lost: list[ConfusionChange]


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
    given, both = corpus.read(gold, Reading.of(options)), (pipeline_of(first), pipeline_of(second))
    batch = with_gold_tags(both[0], given, "the first model")
    tags, others = (
        batch.columns["tag"],
        with_gold_tags(both[1], given, "the second model").columns["tag"],
    )
    if len(tags) != len(others) or not same(tags, others).all():
        raise SimtagError(
            "the two models have different tagsets or tokens; score each with eval, or train one "
            "again with ",
            Option("tag_map"),
        )
    scored, guesses = ~tags.blank(), [x.annotate(batch, TAGS_ONLY)["tag"] for x in both]
    old, new = (tally(batch, same(guess, tags)) for guess in guesses)
    before, after = (confusion_counts(tags[scored], guess[scored]) for guess in guesses)
    tables = per_tag(before), per_tag(after)
    changes = sorted((after[p] - before[p], p) for p in before | after if p[0] != p[1])

    def listed(chosen: list[tuple[int, tuple[str, str]]]) -> list[ConfusionChange]:
        return [
            {"gold": p[0], "predicted": p[1], "first": before[p], "second": after[p]}
            for _, p in chosen[:CONFUSIONS]
        ]

    return {
        "words": int(scored.sum()),
        "first": 100 * old.share,
        "second": 100 * new.share,
        "difference": 100 * (new.share - old.share),
        "interval": bootstrap(new.right - old.right, old.words, seed),
        "tags": {
            tag: {"support": row["support"], "first": row["f1"], "second": tables[1][tag]["f1"]}
            for tag, row in tables[0].items()
            if row["support"]
        },
        "gained": listed([change for change in changes if change[0] < 0]),
        "lost": listed([change for change in reversed(changes) if change[0] > 0]),
    }

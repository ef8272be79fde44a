"""What can be scored: which words have a gold tag, gloss or morphemes, and which are right."""

from typing import TypedDict

import numpy as np

from logdice.compiled import Array
from simtag.features.rules import CLASSES, classes_of
from simtag.formats.columns import CHOICES, GLOSS, MORPHEMES, NO_GLOSS, Columns
from simtag.glossing import cells
from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD
from simtag.text.strings import Strings

TAG = "tag"
MEASURES = (TAG, GLOSS, MORPHEMES)


class Group(TypedDict):
    words: int
    accuracy: float | None  # None if there are no such words.


def same(a: Strings, b: Strings) -> Array:
    return np.asarray(a.hashes() == b.hashes())


def percent(hits: Array) -> float | None:
    return 100 * float(hits.mean()) if len(hits) else None


def group(hits: Array) -> Group:
    return Group(words=len(hits), accuracy=percent(hits))


def scored(gold: Batch, measure: str) -> Array:
    """A gloss with a gap in it is no gold."""
    values = gold.column(measure)
    if measure == GLOSS and measure in gold.columns:
        values = values.map(lambda gloss: gloss * cells.is_whole(gloss))
    return ~values.blank()


def measures_of(gold: Batch) -> list[str]:
    """Those that it has gold for. The first is the one that a single figure stands for."""
    return [measure for measure in MEASURES if scored(gold, measure).any()]


def hits(gold: Batch, answers: Columns, measure: str) -> Array:
    """Morphemes and glosses may differ in letter case, as a sentence's first word does."""
    if measure not in answers:
        return np.zeros(len(gold), bool)
    both = answers[measure], gold.column(measure)
    if measure != TAG:
        both = both[0].map(cells.comparable), both[1].map(cells.comparable)
    return same(*both) & scored(gold, measure)


def punctuation(gold: Batch) -> Array:
    slots, ids = STANDARD.type_slots(gold.words)
    tagged = same(gold.column(TAG), Strings.repeat(CLASSES["punctuation"], len(gold)))
    return (classes_of(slots) == list(CLASSES).index("punctuation"))[ids] | tagged


def unscored(gold: Batch, measure: str) -> dict[str, int]:
    """How many words have no gold, by reason."""
    name = "morphemes" if measure == MORPHEMES else measure
    reasons = {"punctuation with no " + name: punctuation(gold)}
    if measure == TAG:
        reasons["several tags compete"] = ~gold.column(CHOICES).blank()
        reasons["analysed, but with no tag"] = ~(
            gold.column(GLOSS).blank() & gold.column(MORPHEMES).blank()
        )
    else:
        reasons[f"{NO_GLOSS} in the gloss"] = ~gold.column(measure).blank()
    left, counts = ~scored(gold, measure), {}
    for reason, holds in (reasons | {f"no {name}": left}).items():
        counts[reason] = int(np.count_nonzero(left & holds))
        left = left & ~holds
    return {reason: count for reason, count in counts.items() if count}

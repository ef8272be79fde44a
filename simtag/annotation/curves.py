"""Learning curves, of running text and of chosen words."""

from typing import Any

from simtag.annotation.choosing import chosen_words
from simtag.evaluation import curves
from simtag.formats import corpus


def learning_curve(
    annotated: corpus.Annotated, *, active: bool = False, **options: Any
) -> list[curves.Point]:
    """A point for each method, thesaurus and size. `active` adds lines for chosen words."""
    samplers: dict[str, curves.Sampler] = {curves.RUNNING: curves.running_text}
    return curves.curve(
        annotated, samplers | ({curves.CHOSEN: chosen_words} if active else {}), **options
    )

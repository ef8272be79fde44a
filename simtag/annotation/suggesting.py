"""Suggesting words to annotate."""

from typing import Any, Unpack

import numpy as np

from logdice.compiled import Array
from simtag.annotation.choosing import Chooser
from simtag.annotation.options import SuggestingOptions
from simtag.formats import corpus, inputs
from simtag.formats.base import Reading
from simtag.learning.encoder import Window
from simtag.methods.options import complete
from simtag.system.errors import SimtagError
from simtag.system.keywords import spelled_out
from simtag.system.paths import PathLike, Paths
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch

CONTEXT_WORDS = 12


def context(text: Batch, position: int, reach: int) -> tuple[slice, slice]:
    """The words before and after one, within its sentence."""
    sentence = text.sentence_of(np.array(position))
    first, end = text.offsets[sentence : sentence + 2].tolist()
    return slice(max(first, position - reach), position), slice(
        position + 1, min(end, position + 1 + reach)
    )


def _occurrences(text: Batch) -> Array:
    """A hash of each word with the two next to it, by which a sheet's word is found again."""
    window = Window.of(np.arange(1, len(text) + 1), text.offsets)
    codes = np.append(1, text.words.hashes())[:, None]
    return np.asarray(window.pairs(codes, np.array([[0, 0, -1, 0], [0, 0, 1, 0]])).sum(axis=1))


@spelled_out
def suggest(
    file: PathLike,
    n: int = 100,
    *,
    annotated: Paths = (),
    sentences: bool = False,
    **options: Unpack[SuggestingOptions],
) -> list[dict[str, Any]]:
    """The n untagged words whose tags would teach most, or all such words of n sentences."""
    if n < 1:
        raise SimtagError("-n takes a number of at least 1")
    reading, chosen = Reading.of(options), complete(options)
    tag_column = chosen["tag_column"]
    text = corpus.with_tags(inputs.read_whole(file, reading), tag_column)
    others = corpus.with_tags(corpus.read(annotated or (), reading.for_others()), tag_column)
    answered = _occurrences(others)[~others.columns["tag"].blank()]
    free = text.columns["tag"].blank() & ~np.isin(_occurrences(text), answered)
    chooser = Chooser(text, Resources.of(options), chosen["seed"])
    opinion = chooser.opinion(text.columns["tag"], others) if free.any() else None
    if sentences:
        positions = text.positions(chooser.sentences(n, free, opinion))
        positions = positions[free[positions]]
    else:
        positions = chooser.words(n, free, opinion)
    suggestions = []
    for position, sentence in zip(
        positions.tolist(), text.sentence_of(positions).tolist(), strict=True
    ):
        before, after = context(text, position, CONTEXT_WORDS)
        suggestions.append(
            {
                "sentence": sentence + 1,
                "word": position - int(text.offsets[sentence]) + 1,
                "form": text.words.at(position),
                "guess": opinion.guess(position) if opinion else None,
                "before": " ".join(text.words[before].tolist()),
                "after": " ".join(text.words[after].tolist()),
            }
        )
    return suggestions

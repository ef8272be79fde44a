"""A word's contexts with their counts: its collocates, and how it differs from another word."""

from typing import Literal, NamedTuple

import numpy as np

from logdice.counts import BOUNDARY
from simtag.raw.counting import SEEN
from simtag.raw.usage import Usage


class Collocate(NamedTuple):
    """A word that stands just before or just after the one asked about."""

    word: str
    side: Literal["before", "after"]
    logdice: float
    together: int  # How often it stands there.
    frequency: int  # How often it occurs at all.


class Context(NamedTuple):
    """A context, written as "the _" or "_ of", with how often each of two words stands in it."""

    context: str
    first: int
    second: int
    first_logdice: float
    second_logdice: float


class Contrast(NamedTuple):
    """Why two words are alike, and how they differ. Each list has its strongest context first."""

    score: float
    shared: list[Context]
    only_first: list[Context]
    only_second: list[Context]


def context_name(usage: Usage, context: int) -> str:
    keys = usage.counts.keys
    after, row = divmod(context, len(keys))
    return f"_ {keys.at(row) or '</s>'}" if after else f"{keys.at(row) or '<s>'} _"


def _counts(usage: Usage, row: int) -> dict[int, int]:
    """How often a word stands in each context, numbered as in `logdice.similarity`."""
    keys, _, pairs = usage.counts
    left, right = pairs.left, pairs.right
    contexts = np.append(left[right == row], right[left == row] + len(keys))
    counts = np.append(pairs.counts[right == row], pairs.counts[left == row])
    return dict(zip(contexts.tolist(), counts.tolist(), strict=True))


def _weights(usage: Usage, row: int) -> dict[int, float]:
    """The logDice of a word's contexts, strongest first."""
    contexts, weights = usage.logdice.contexts(row)
    order = np.argsort(-weights, kind="stable")
    return dict(zip(contexts[order].tolist(), weights[order].tolist(), strict=True))


def collocates(usage: Usage, row: int, n: int, min_count: int) -> list[Collocate]:
    (keys, tallies, _), counts = usage.counts, _counts(usage, row)
    found: list[Collocate] = []
    for context, weight in _weights(usage, row).items():
        after, other = divmod(context, len(keys))
        if len(found) < n and other != BOUNDARY and counts[context] >= min_count:
            numbers = weight, counts[context], int(tallies[other, SEEN])
            found.append(Collocate(keys.at(other), "after" if after else "before", *numbers))
    return found


def contrast(usage: Usage, first: int, second: int, n: int) -> Contrast:
    counts = _counts(usage, first), _counts(usage, second)
    weights = _weights(usage, first), _weights(usage, second)

    def described(contexts: list[int]) -> list[Context]:
        return [
            Context(
                context_name(usage, x),
                counts[0].get(x, 0),
                counts[1].get(x, 0),
                weights[0].get(x, 0.0),
                weights[1].get(x, 0.0),
            )
            for x in contexts[:n]
        ]

    def alone(own: int) -> list[int]:
        """What was seen once may be an accident, so it comes last."""
        contexts = (x for x in weights[own] if x not in counts[1 - own])
        return sorted(contexts, key=lambda x: counts[own][x] == 1)

    shared = usage.logdice.shared_contexts(first, second)[0].tolist()
    score = usage.logdice.similarity(first, second)
    return Contrast(score, described(shared), described(alone(0)), described(alone(1)))

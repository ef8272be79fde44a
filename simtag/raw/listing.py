"""Which words of a thesaurus may be listed as neighbours: by evidence, and by part of speech."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from logdice.compiled import Array
from logdice.counts import BOUNDARY
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN
from simtag.raw.options import MIN_COUNT, MIN_SHARED, NeighbourOptions
from simtag.raw.usage import Usage
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import check_choices, only

if TYPE_CHECKING:
    from logdice.similarity import Search

PHRASES = 5  # Made up for each word; its part of speech is the tag that it gets in most.
REACH = 2  # Words on each side in those phrases: as far as the default tagger looks.
_WORDS_AT_ONCE = 20_000


class Tags(Protocol):
    """What a thesaurus needs of a `Tagger`."""

    @property
    def tags(self) -> list[str]: ...

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]: ...


class Rule(NamedTuple):
    min_count: int
    min_shared: int
    model: Tags | None
    pos: frozenset[str]

    @classmethod
    def of(cls, model: Tags | None, options: Mapping[str, Any]) -> Rule:
        given = only(NeighbourOptions, options)
        check_choices(NeighbourOptions, given)
        wanted = [given["pos"]] if isinstance(given["pos"], str) else given["pos"] or []
        if wanted and model is None:
            raise SimtagError(Option("pos"), " needs a tagger; give one with ", Option("model"))
        if model is not None and not hasattr(model, "tag_sentences"):
            raise SimtagError(Option("model"), " takes a Tagger; open a saved one with Tagger.load")
        return cls(
            given["min_count"] or (1 if given["rare"] else MIN_COUNT),
            given["min_shared"] or (1 if given["rare"] else MIN_SHARED),
            model,
            frozenset(
                tag for name in wanted for tag in _tags_named(name, model.tags if model else [])
            ),
        )


def _tags_named(name: str, tags: list[str]) -> list[str]:
    """A tag in any letter case, or several with commas between."""
    found = [name] if name in tags else [tag for tag in tags if tag.upper() == name.upper()]
    if not found and "," not in name:
        raise SimtagError(
            Option("pos", name), f": the model has no such tag; use {', '.join(tags[:40])}"
        )
    return found or [tag for part in name.split(",") for tag in _tags_named(part.strip(), tags)]


class Listing:
    """The words that a rule admits, and the search among them."""

    def __init__(self, usage: Usage, rule: Rule) -> None:
        self.usage, self.rule = usage, rule
        rows = np.flatnonzero(usage.counts.tallies[1:, SEEN] >= rule.min_count) + 1
        self.tags = usual_tags(usage, rows, rule.model) if rule.model else {}
        self.rows = rows[[self.tags[x] in rule.pos for x in rows.tolist()]] if rule.pos else rows

    @cached_property
    def search(self) -> Search:
        from logdice.similarity import Search

        return Search(self.usage.logdice, self.rows, self.rule.min_shared)


class _Walk:
    """Steps from words to those on one side of them, as often as the text takes each step."""

    def __init__(self, sources: Array, targets: Array, counts: Array, size: int) -> None:
        order = np.argsort(sources, kind="stable")
        self._targets = np.append(targets[order], BOUNDARY)
        self._running = np.append(0, np.cumsum(counts[order]))
        self._first = self._running[np.searchsorted(sources[order], np.arange(size + 1))]

    def step(self, rows: Array, shares: Array) -> Array:
        """`shares`, from 0 to 1, choose among each word's occurrences. A boundary ends the walk."""
        low, high = self._first[rows], self._first[rows + 1]
        places = np.searchsorted(self._running, low + shares * (high - low), "right") - 1
        return np.where((rows == BOUNDARY) | (low == high), BOUNDARY, self._targets[places])


def usual_tags(usage: Usage, rows: Array, model: Tags) -> dict[int, str]:
    """Each word's commonest tag in phrases made up of its neighbours, since the text is gone."""
    keys, tallies, pairs = usage.counts
    named = tallies[:, CAPITALISED] > tallies[:, INSIDE] / 2
    words = np.array(keys.replaced(named, keys[named].map(str.capitalize)).tolist(), object)
    backward = _Walk(pairs.right, pairs.left, pairs.counts, len(keys))
    forward = _Walk(pairs.left, pairs.right, pairs.counts, len(keys))
    tags = {}
    for start in range(0, len(rows), _WORDS_AT_ONCE):
        some = rows[start : start + _WORDS_AT_ONCE]
        shares = np.tile((np.arange(PHRASES) + 0.5) / PHRASES, len(some))
        columns = [np.repeat(some, PHRASES)]
        for _ in range(REACH):
            columns = [
                backward.step(columns[0], shares),
                *columns,
                forward.step(columns[-1], shares),
            ]
        phrases = np.stack(columns, axis=1)
        tagged = model.tag_sentences([list(filter(None, x)) for x in words[phrases].tolist()])
        middles = np.count_nonzero(phrases[:, :REACH], axis=1).tolist()
        votes = [phrase[middle] for phrase, middle in zip(tagged, middles, strict=True)]
        for i, row in enumerate(some.tolist()):
            tags[row] = Counter(votes[i * PHRASES : (i + 1) * PHRASES]).most_common(1)[0][0]
    return tags

"""Saying in a line what was read: how it was understood, how many words, and which tags."""

from collections import Counter

import numpy as np

from simtag.formats.columns import GLOSS, Columns
from simtag.text.batch import Batch, merged
from simtag.text.strings import Strings

# Keys of `Batch.understood`.
NO_TAGS = "no tags"  # The advice for a file in which none were found.
LEFT_OUT = "left out"  # Begins the name of each count of words or rows that were not read.
_SHOWN_TAGS = 5
_ENOUGH_WORDS = 20_000  # To know the commonest tags.


def counted(tags: Strings) -> Counter[str]:
    distinct, numbers = tags.distinct()
    counts = Counter(dict(zip(distinct.tolist(), np.bincount(numbers).tolist(), strict=True)))
    del counts["_"], counts[""]
    return counts


def _commonest(counts: Counter[str]) -> str:
    return ", ".join(tag for tag, _ in counts.most_common(_SHOWN_TAGS))


def _how(understood: dict[str, str | int]) -> list[str]:
    sources = [f"{k} {x}" for k, x in understood.items() if isinstance(x, str) and k != NO_TAGS]
    lost = [
        f"{k} {x:,}"
        for k, x in understood.items()
        if k.startswith(LEFT_OUT) and isinstance(x, int) and x
    ]
    return [f"Read with {'; '.join(sources)}"] * bool(sources) + [x.capitalize() for x in lost]


def of_annotation(batch: Batch) -> str:
    facts = [f"{len(batch):,} words"]
    for name in ("tag", "upos", "xpos"):
        if name in batch.columns and (tags := counted(batch.columns[name])):
            kind = "a tag" if name == "tag" else name.upper()
            facts.append(
                f"{tags.total():,} with {kind} ({len(tags):,} tags, most often {_commonest(tags)})"
            )
    if GLOSS in batch.columns:
        facts.append(f"{np.count_nonzero(~batch.columns[GLOSS].blank()):,} with a gloss")
    return ". ".join([", ".join(facts), *_how(batch.understood)]) + "."


class TaggingSummary:
    def __init__(self) -> None:
        self.words, self._tags = 0, list[Strings]()
        self._understood: dict[str, str | int] = {}

    def add(self, batch: Batch, columns: Columns) -> None:
        if "tag" in columns and self.words < _ENOUGH_WORDS:
            self._tags.append(columns["tag"][:_ENOUGH_WORDS])
        self.words += len(batch)
        self._understood = merged([self._understood, batch.understood])

    def __str__(self) -> str:
        counts = counted(Strings.chain(self._tags)) if self._tags else None
        tags = f", most often as {_commonest(counts)}" if counts else ""
        return ". ".join([f"{self.words:,} words{tags}", *_how(self._understood)]) + "."

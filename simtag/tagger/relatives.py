"""The annotation of related languages, fitted to the tagset that is being learned."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from simtag.formats import corpus
from simtag.formats.tagset import UPOS, is_universal
from simtag.methods.related.teacher import Teacher
from simtag.raw.evidence import Evidence
from simtag.system.errors import Option, SimtagError
from simtag.text.batch import Batch

MOST_WORDS = 200_000  # Of one relative; more teach little about another language.
# A relative with the same tagset lacks the tags of few labels. Rarer odd tags of its own are slips.
MISSING, SLIPS = 0.15, 0.02


def tag_counts(*batches: Batch) -> Counter[str]:
    counts: Counter[str] = Counter()
    for batch in batches:
        tags, numbers = batch.column("tag").distinct()
        counts.update(dict(zip(tags.tolist(), np.bincount(numbers).tolist(), strict=True)))
    del counts["_"], counts[""]
    return counts


class Relative:
    """One --related file or folder."""

    def __init__(self, name: str, batch: Batch, tag_column: str | None) -> None:
        self.name, self._batch, self._tag_column = name, batch, tag_column
        self._teachers: WeakKeyDictionary[Evidence, dict[tuple[object, ...], Teacher]]
        self._teachers = WeakKeyDictionary()

    @cached_property
    def _columns(self) -> list[tuple[Batch, Counter[str]]]:
        """Its tagged sentences with each column of tags that it has, the likeliest first."""
        batch, columns = self._batch, []
        first = corpus.with_tags(batch, self._tag_column)
        others = [first.columns[name] for name in ("upos", "xpos") if corpus.filled(first, name)]
        for tags in (first.columns["tag"], *others):
            plain = Batch(batch.words, batch.offsets, {"tag": tags}, names=[self.name])
            used = np.flatnonzero(np.add.reduceat(~tags.blank(), batch.offsets[:-1]))
            plain = plain.select(used[:: len(batch) // MOST_WORDS + 1])
            columns += [(plain, tag_counts(plain))] * bool(len(plain))
        if not columns:
            raise corpus.no_tags(batch)
        return columns

    @property
    def text(self) -> Batch:
        """Its words, to stand in where the language has none of its own."""
        batch = self._batch
        return Batch(
            batch.words, batch.offsets, glued=None if len(batch.multiwords.firsts) else batch.glued
        )

    def fitted(self, own: Mapping[str, int], closed: bool) -> tuple[int, dict[str, str]]:
        """The number of its column with these tags, and the tag that each of its own is read as.

        `own` counts the labels. Unless that tagset is `closed`, the relative may add to it.
        """
        spellings = {tag.upper(): tag for tag in (*UPOS, *own) if tag in own or is_universal(own)}
        cased = str.lower if own and all(map(str.islower, own)) else str
        for number, (_, counts) in enumerate(self._columns):
            names = {
                tag: tag if tag in own else spellings.get(tag.upper(), cased(tag)) for tag in counts
            }
            odd = sum(counts[tag] for tag, name in names.items() if name not in UPOS)
            if odd <= SLIPS * counts.total() and is_universal(own):
                names = {tag: name for tag, name in names.items() if name in UPOS}
            elif not own:
                names = {tag: tag for tag in counts}
            elif sum(own[tag] for tag in own.keys() - names.values()) > MISSING * sum(own.values()):
                continue
            return number, {tag: name for tag, name in names.items() if name in own or not closed}
        theirs = self._columns[0][1]
        mine = Counter({tag: count for tag, count in own.items() if tag not in theirs})
        extra = Counter({tag: count for tag, count in theirs.items() if tag not in own}) or theirs
        examples = [", ".join(tag for tag, _ in x.most_common(4)) for x in (extra, mine)]
        raise SimtagError(
            f"has another tagset, with {examples[0]} but without {examples[1]}; join the two with ",
            Option("tag_map", "FILE"),
            ", a table of old tag and new tag",
            file=self.name,
        )

    def teacher(self, column: int, names: dict[str, str], evidence: Evidence) -> Teacher:
        """Labels change nothing in it, so it is made once for many models."""
        made, key = self._teachers.setdefault(evidence, {}), (column, *sorted(names.items()))
        if key not in made:
            batch = self._columns[column][0]
            tags = batch.column("tag").map(lambda tag: names.get(tag, "_"))
            made[key] = Teacher.of(replace(batch, columns={"tag": tags}), evidence)
        return made[key]


class Fit(NamedTuple):
    relative: Relative
    column: int
    names: dict[str, str]


def fitted(relatives: list[Relative], own: Sequence[Batch], offered: Sequence[str]) -> list[Fit]:
    """To the `offered` tags, else to those of the `own` batches, else to the first relative's."""
    fits: list[Fit] = []
    for relative in relatives:
        counts = (
            Counter(offered) or tag_counts(*own) or Counter(fits[0].names.values() if fits else ())
        )
        fits.append(Fit(relative, *relative.fitted(counts, bool(offered))))
    return fits

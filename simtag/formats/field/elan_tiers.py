"""The tiers of an ELAN file, and which annotation belongs to which."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.formats.field import copies
from simtag.formats.field.elements import Elements, numbers
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.text.hashing import Index
from simtag.text.strings import Strings

_ELEMENTS = (
    "ANNOTATION_DOCUMENT HEADER PROPERTY TIME_SLOT TIER ALIGNABLE_ANNOTATION REF_ANNOTATION "
    "ANNOTATION_VALUE LINGUISTIC_TYPE LOCALE LANGUAGE CONSTRAINT"
).split()
ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"
CHECKSUMS = "simtag"  # The property of the header that holds those of simtag's tiers.
_OURS = re.compile(r"[a-z]+-simtag\d*")
# ELAN's names for what it imports from FLEx, such as A_word-txt-xyz.
_FROM_FLEX = re.compile(r"(.+?)_((?:interlinear-text|paragraph|phrase|word|morph)(?:-.+)?)")


@dataclass(eq=False)
class Tier:
    file: "Tiers"
    element: int
    id: str
    type: str
    participant: str
    constraint: str
    annotations: Array  # Their elements.
    parent: "Tier | None" = None

    def __post_init__(self) -> None:
        """The name is the id without its speaker."""
        self.name, _, self.speaker = self.id.partition("@")
        if not self.speaker and (flex := _FROM_FLEX.fullmatch(self.id)):
            self.speaker, self.name = flex.groups()
        elif not self.speaker and self.participant:
            own = re.escape(self.participant)
            self.name = re.sub(rf"^{own}[-_ .:]+(?=.)|(?<=.)[-_ .:]+{own}$", "", self.id)
        self.is_ours = bool(_OURS.fullmatch(self.name))

    def __len__(self) -> int:
        return len(self.annotations)

    @cached_property
    def lineage(self) -> list["Tier"]:
        """Itself and those above it, upward."""
        tiers = [self]
        while (parent := tiers[-1].parent) is not None:
            if len(tiers) > len(self.file.all):
                raise self.file.damaged(self.element, f"the tier {self.id!r} depends on itself")
            tiers.append(parent)
        return tiers

    @property
    def who(self) -> str:
        return next((x for tier in self.lineage if (x := tier.participant or tier.speaker)), "")

    @cached_property
    def ids(self) -> Strings:
        return self.file.xml.attribute(self.annotations, "ANNOTATION_ID")

    @cached_property
    def values(self) -> Strings:
        xml = self.file.xml
        inside = np.minimum(self.annotations + 1, len(xml.parents) - 1)
        present = np.flatnonzero(xml.parents[inside] == self.annotations)
        return xml.text(inside[present]).spread(present, len(self))

    @cached_property
    def is_empty(self) -> bool:
        return not len(self) or not self.values.lengths.any()

    @cached_property
    def _slots(self) -> Array | None:
        """The time slots at which its annotations begin and end, if it is aligned with time."""
        xml, names = self.file.xml, ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
        if not xml.attribute(self.annotations[:1], names[0]).lengths.any():
            return None
        hashes = (xml.attribute(self.annotations, name).hashes() for name in names)
        return np.array([self.file.slots.find(x) for x in hashes])

    @cached_property
    def times(self) -> Array:
        """When each annotation begins and ends, as nearly as the file says; -1 is unknown."""
        if self._slots is None:
            if self.parent is None:
                return np.full((2, len(self)), -1)
            return np.append(self.parent.times, [[-1], [-1]], axis=1)[:, self.parents]
        times = self.file.slot_times[self._slots]
        times[0] = _carried(times[0])
        return np.asarray(times)

    @cached_property
    def _index(self) -> tuple[Index, Array]:
        index = Index()
        return index, np.append(index.add(self.ids.hashes())[1], -1)

    @cached_property
    def parents(self) -> Array:
        """For each annotation, the position of its own in the parent tier, or -1."""
        assert self.parent is not None
        if self._slots is not None:
            return self._within(self.parent)
        index, positions = self.parent._index
        refs = self.file.xml.attribute(self.annotations, "ANNOTATION_REF")
        return np.asarray(positions[index.find(refs.hashes())])

    def _within(self, other: "Tier") -> Array:
        """By time. Parts of an annotation share its first slot, and may have no times."""
        (begins, ends), order = other.times, np.argsort(other.times[0], kind="stable")
        found = np.append(order, -1)[np.searchsorted(begins[order], self.times[0], "right") - 1]
        ends = np.append(ends, -1)[found]
        found[(ends >= 0) & (self.times[0] >= ends) & (self.times[1] != ends)] = -1
        if self._slots is None or other._slots is None:
            return np.asarray(found)
        opened = np.full(len(self.file.slot_times), -1)
        opened[other._slots[0]] = np.arange(len(other))
        shared, untimed = opened[self._slots[0]], self.file.slot_times[self._slots[0]] < 0
        found = np.where((shared >= 0) | untimed, shared, found)
        return np.where(untimed, _carried(found), found)

    def owners(self, other: "Tier") -> Array:
        """For each annotation, the position of the one in `other` that it belongs to, or -1."""
        if other not in self.lineage:
            return self._within(other)
        found = np.arange(len(self))
        for tier in self.lineage[: self.lineage.index(other)]:
            found = np.append(tier.parents, -1)[found]
        return found

    @cached_property
    def ranks(self) -> Array:
        """Numbers that put the parts of one annotation in order."""
        if self._slots is not None:
            return np.asarray(self.times[0])
        if self.parent is not None and self.constraint == ASSOCIATION:
            return np.asarray(np.append(self.parent.ranks, 0)[self.parents])
        before = self.file.xml.attribute(self.annotations, "PREVIOUS_ANNOTATION")
        linked, hashes = before.lengths > 0, before.hashes()
        if (hashes == np.roll(self.ids.hashes(), 1))[linked].all() and not linked[:1].any():
            return np.arange(len(self))
        # Each annotation's distance from the first of its chain, by steps that double.
        steps = np.append(self._index[1][self._index[0].find(hashes)], -1)
        ranks = (steps >= 0).astype(np.int64)
        for _ in range(len(self).bit_length()):
            ranks, steps = ranks + ranks[steps], steps[steps]
        return np.asarray(ranks[:-1])


def _carried(values: Array) -> Array:
    """With each -1 replaced by the last value before it."""
    latest = np.maximum.accumulate(np.where(values >= 0, np.arange(len(values)), 0))
    return np.asarray(values[latest])


class Tiers:
    def __init__(self, source: Source) -> None:
        self.name = source.name
        self.xml = xml = Elements(source, _ELEMENTS)
        if not len(xml.named("HEADER", under=xml.named("ANNOTATION_DOCUMENT"))):
            raise SimtagError("this is no ELAN file; save it from ELAN as .eaf", file=self.name)
        slots, self.slots = xml.named("TIME_SLOT"), Index()
        firsts = self.slots.add(xml.attribute(slots, "TIME_SLOT_ID").hashes())[1]
        self.slot_times = np.append(numbers(xml.attribute(slots[firsts], "TIME_VALUE")), -1)
        self.properties = self.by("PROPERTY", "NAME")
        self.types = self.by("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID")
        kinds = xml.label(np.array([*self.types.values()], int), "CONSTRAINTS")
        constraints = dict(zip(self.types, kinds, strict=True))
        elements = xml.named("TIER")
        annotations = xml.named("ALIGNABLE_ANNOTATION", "REF_ANNOTATION")
        parts = np.split(annotations, np.searchsorted(annotations, elements))[1:]
        names = ("TIER_ID", "LINGUISTIC_TYPE_REF", "PARTICIPANT")
        rows = zip(elements.tolist(), parts, *(xml.label(elements, x) for x in names), strict=True)
        self.all = [
            Tier(self, element, id, type, participant, constraints.get(type, ""), own)
            for element, own, id, type, participant in rows
        ]
        by_id = {tier.id: tier for tier in self.all}
        for tier, parent in zip(self.all, xml.label(elements, "PARENT_REF"), strict=True):
            tier.parent = by_id.get(parent) if parent else None
        self.stale = self._stale()

    def by(self, element: str, attribute: str) -> dict[str, int]:
        elements = self.xml.named(element)
        return dict(zip(self.xml.label(elements, attribute), elements.tolist(), strict=True))

    def setting(self, name: str) -> str:
        """The header's property, or an empty string."""
        if name not in self.properties:
            return ""
        element = self.properties[name]
        content = self.xml.data[self.xml.inners[element] : self.xml.inner_ends[element]]
        return content.tobytes().decode().strip()

    def _stale(self) -> list[Tier]:
        """simtag's own tiers that nobody has changed or built on. New ones take their place."""
        sums = self.setting(CHECKSUMS).split()
        kept = [x for x in self.all if not x.is_ours or copies.checksum(x.values) not in sums]
        needed = {above for tier in kept for above in tier.lineage}
        return [tier for tier in self.all if tier not in needed]

    def damaged(self, element: int, problem: str) -> SimtagError:
        line = int(self.xml.lines(np.array([element]))[0])
        return SimtagError(
            f"{problem}; open the file in ELAN and save it again", file=self.name, place=line
        )

"""The tiers of an ELAN file, and which annotation belongs to which."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import Any
from xml.etree.ElementTree import Element

from simtag.formats import xml
from simtag.formats.field.roles import SAMPLE
from simtag.system.errors import SimtagError
from simtag.system.files import Source

ASSOCIATION, SUBDIVISION = "Symbolic_Association", "Symbolic_Subdivision"
_ONLY_READ = frozenset(["ANNOTATION", "REF_ANNOTATION", "ALIGNABLE_ANNOTATION", "TIME_SLOT"])
_OF_GUESSES = re.compile(r"[a-z_]+-simtag\d*")
# ELAN's names for what it imports from FLEx, such as A_word-txt-xyz.
_FROM_FLEX = re.compile(r"(.+?)_((?:interlinear-text|paragraph|phrase|word|morph)(?:-.+)?)")


@dataclass(slots=True, eq=False)
class Annotation:
    tier: Tier
    id: str
    line: int
    refers_to: str | None = None  # The id of its parent, in a symbolic tier.
    follows: str | None = None  # That of the one before it under the same parent.
    slot: str | None = None  # Where it begins, in a tier that is aligned with time.
    begin: int | None = None  # In milliseconds.
    end: int | None = None
    value: str = ""
    parent: Annotation | None = None

    def timed(self) -> Annotation:
        """Itself, or the nearest above it that is aligned with time."""
        return self.parent.timed() if self.refers_to and self.parent else self


@dataclass(eq=False)
class Tier:
    id: str
    type: str = ""
    participant: str = ""
    constraint: str = ""
    made_by_simtag: bool = False
    annotations: list[Annotation] = field(default_factory=list)
    parent: Tier | None = None
    children: list[Tier] = field(default_factory=list)
    element: Any = None

    def __post_init__(self) -> None:
        """The name is the id without its speaker."""
        self.name, _, self.speaker = self.id.partition("@")
        if not self.speaker and (flex := _FROM_FLEX.fullmatch(self.id)):
            self.speaker, self.name = flex.groups()
        elif not self.speaker and self.participant:
            own = re.escape(self.participant)
            self.name = re.sub(rf"^{own}[-_ .:]+(?=.)|(?<=.)[-_ .:]+{own}$", "", self.id)
        self.holds_guesses = bool(_OF_GUESSES.fullmatch(self.name))
        self.made_by_simtag |= self.holds_guesses

    @cached_property
    def lineage(self) -> list[Tier]:
        """Itself and those above it, upward."""
        return [self, *(self.parent.lineage if self.parent else ())]

    @property
    def root(self) -> Tier:
        return self.lineage[-1]

    @property
    def descendants(self) -> list[Tier]:
        return [x for child in self.children for x in (child, *child.descendants)]

    @cached_property
    def who(self) -> str:
        return next((x for tier in self.lineage if (x := tier.participant or tier.speaker)), "")

    @cached_property
    def sample(self) -> list[str]:
        return list(islice(filter(None, (x.value for x in self.annotations)), SAMPLE))

    @property
    def divides(self) -> bool:
        """Whether an annotation of its parent may have several of its own."""
        return self.parent is not None and self.constraint != ASSOCIATION

    @cached_property
    def head(self) -> Tier:
        """The tier whose annotations its own stand for one by one. That may be itself."""
        return self.parent.head if self.parent and not self.divides else self

    def owners(self, upper: Tier) -> list[Annotation | None]:
        """For each annotation, the one of `upper.head` that it belongs to."""
        if upper.head not in self.lineage:
            return by_time(self.annotations, upper.head)
        found: list[Annotation | None] = list(self.annotations)
        for _ in range(self.lineage.index(upper.head)):
            found = [annotation and annotation.parent for annotation in found]
        return found

    def values_under(self, upper: Tier) -> Iterator[tuple[Annotation | None, Annotation]]:
        """The annotations that are not empty, each after its owner."""
        pairs = zip(self.owners(upper), self.annotations, strict=True)
        return (pair for pair in pairs if pair[1].value)


def by_time(annotations: list[Annotation], upper: Tier) -> list[Annotation | None]:
    """The parts of an annotation share its first time slot, and may have no times of their own."""
    timed = [(x.timed(), x) for x in upper.annotations if x.timed().begin is not None]
    timed.sort(key=lambda pair: pair[0].begin or 0)
    begins = [x.begin or 0 for x, _ in timed]
    by_slot = {x.slot: x for x in upper.annotations if x.slot}
    found: list[Annotation | None] = [None]
    for own in map(Annotation.timed, annotations):
        if own.slot in by_slot or own.begin is None:
            found.append(by_slot.get(own.slot or "", found[-1]))
        elif position := bisect_right(begins, own.begin):
            times, above = timed[position - 1]
            is_past = times.end is not None and own.begin >= times.end and own.end != times.end
            found.append(None if is_past else above)
        else:
            found.append(None)
    return found[1:]


def _in_order(annotations: list[Annotation]) -> list[Annotation]:
    """The parts of each annotation as their links say, whatever their order in the file."""
    linked_in_order = all(b.follows in (None, a.id) for a, b in pairwise(annotations))
    if linked_in_order and not annotations[0].follows:
        return annotations
    ids, following = {x.id for x in annotations}, {x.follows: x for x in annotations}
    ordered: dict[Annotation, None] = {}
    for first in [x for x in annotations if x.follows not in ids] + annotations:
        annotation: Annotation | None = first
        while annotation and annotation not in ordered:
            ordered[annotation], annotation = None, following.get(annotation.id)
    return list(ordered)


def _new_tier(attributes: dict[str, str]) -> Tier:
    name, own_type = attributes.get("TIER_ID", ""), attributes.get("LINGUISTIC_TYPE_REF", "")
    made = attributes.get("ANNOTATOR") == "simtag" or own_type.startswith("simtag-")
    return Tier(name, own_type, attributes.get("PARTICIPANT", ""), made_by_simtag=made)


class EafTree(xml.Tree):
    """The annotations and time slots are taken as they come, and never become elements."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.tiers: list[Tier] = []
        self._read_annotations()
        self.root = self.top[0]
        if self.root.find("HEADER") is None:
            raise SimtagError("this is no ELAN file; save it from ELAN as .eaf", file=source.name)
        self.properties = {
            x.get("NAME", ""): xml.text_of(x) for x in self.root.iterfind("HEADER/PROPERTY")
        }
        self.types = {x.get("LINGUISTIC_TYPE_ID"): x for x in self.root.iterfind("LINGUISTIC_TYPE")}
        by_id = {tier.id: tier for tier in self.tiers}
        for tier, element in zip(self.tiers, self.root.iter("TIER"), strict=True):
            tier.element, tier.parent = element, by_id.get(element.get("PARENT_REF", ""))
            tier.constraint = self.types.get(tier.type, Element("")).get("CONSTRAINTS", "")
            if tier.parent:
                tier.parent.children.append(tier)
        for tier in sorted(self.tiers, key=self._depth):
            self._link(tier)

    def indented(self, depth: int, text: str) -> str:
        """On a new line, as ELAN sets it off."""
        return f"{self.newline}{'    ' * depth}{text}"

    def _read_annotations(self) -> None:
        parser, times, texts = self.parser, dict[str | None, int](), list[str]()
        start_element, end_element = parser.StartElementHandler, parser.EndElementHandler
        add_text, tier = parser.CharacterDataHandler, Tier("")
        annotation = Annotation(tier, "", 0)

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal tier, annotation
            if name == "ANNOTATION_VALUE":
                texts.clear()
            elif name == "REF_ANNOTATION" or name == "ALIGNABLE_ANNOTATION":
                get, line = attributes.get, parser.CurrentLineNumber
                annotation = Annotation(tier, get("ANNOTATION_ID", ""), line, get("ANNOTATION_REF"))
                if annotation.refers_to:
                    annotation.follows = get("PREVIOUS_ANNOTATION")
                else:
                    annotation.slot = get("TIME_SLOT_REF1")
                    annotation.begin = times.get(annotation.slot)
                    annotation.end = times.get(get("TIME_SLOT_REF2"))
                tier.annotations.append(annotation)
            elif name == "TIME_SLOT":
                if (time := attributes.get("TIME_VALUE", "")).isdecimal():
                    times[attributes.get("TIME_SLOT_ID")] = int(time[:18])
            elif name != "ANNOTATION":
                start_element(name, attributes)
                texts.clear()
                if name == "TIER":
                    self.tiers.append(tier := _new_tier(attributes))

        def end(name: str) -> None:
            if name == "ANNOTATION_VALUE":
                annotation.value = " ".join("".join(texts).split())
            elif name not in _ONLY_READ:
                add_text("".join(texts))
                texts.clear()
                end_element(name)

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = texts.append
        for _ in self.growing():
            pass

    def _depth(self, tier: Tier) -> int:
        depth, above = 0, tier.parent
        while above:
            if (depth := depth + 1) > min(len(self.tiers), 100):
                problem = f"the tier {tier.id!r} depends on itself; save the file again in ELAN"
                raise SimtagError(problem, file=self.source.name, place=self.line(tier.element))
            above = above.parent
        return depth

    @staticmethod
    def _link(tier: Tier) -> None:
        if not tier.parent or not tier.annotations:
            return
        if not tier.annotations[0].refers_to:
            parents = by_time(tier.annotations, tier.parent)
            for annotation, parent in zip(tier.annotations, parents, strict=True):
                annotation.parent = parent
            if all(x.begin is not None for x in tier.annotations):
                tier.annotations.sort(key=lambda x: x.begin or 0)
            return
        above = {x.id: x for x in reversed(tier.parent.annotations)}
        for annotation in tier.annotations:
            annotation.parent = above.get(annotation.refers_to or "")
        if tier.divides:
            tier.annotations = _in_order(tier.annotations)

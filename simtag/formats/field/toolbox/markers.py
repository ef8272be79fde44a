"""Which lines of a Toolbox text hold its analyses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from simtag.formats.field.roles import ANALYSES
from simtag.formats.field.toolbox.alignment import cells_in
from simtag.formats.field.toolbox.records import GUESS_MARKERS, IS_OF_SIMTAG, Records
from simtag.formats.reading import Reading

_SAMPLE = 100  # Bundles.


class Markers(NamedTuple):
    """Those of one analysis, by their roles."""

    of_words: dict[str, str]
    morphemes: str | None
    of_morphemes: dict[str, str]

    def with_roles(self) -> Iterator[tuple[str, str]]:
        yield from [("morpheme", self.morphemes)] if self.morphemes else []
        yield from self.of_words.items()
        yield from self.of_morphemes.items()


def of_simtag(markers: Sequence[str], own: Markers, reading: Reading) -> Markers:
    """For simtag's line of tags, or for its morphemes and their glosses."""
    if not markers[0].startswith(GUESS_MARKERS["tag"]):
        return Markers({}, markers[0], {"gloss": markers[1]} if markers[1:] else {})
    if reading.unit == "morpheme" and own.morphemes:
        return Markers({}, own.morphemes, {"tag": markers[0]})
    return Markers({"tag": markers[0]}, None, {})


def choose(records: Records, reading: Reading) -> list[Markers]:
    """The person's own, and then simtag's that they have approved."""
    approved = [[x] for x in records.having("tag") if _is_addition(records, x, "tag")]
    for marker in records.having("morpheme"):
        if _is_addition(records, marker, "morpheme"):
            glosses = marker.replace(GUESS_MARKERS["morpheme"], GUESS_MARKERS["gloss"])
            approved.insert(0, [marker, glosses] if glosses in records.role else [marker])
    own = _own(records, {marker for group in approved for marker in group}, reading)
    return [own, *(of_simtag(group, own, reading) for group in approved)]


def _own(records: Records, others: set[str], reading: Reading) -> Markers:
    sizes = Counter(marker for bundle in records.bundles for marker in bundle.lines)

    def candidates(role: str) -> list[str]:
        """Of several glosses or the like, the first that is as full as most."""
        found = [marker for marker in records.having(role) if marker not in others]
        fullest = max(map(sizes.__getitem__, found), default=0)
        return found if role == "tag" else [x for x in found if 2 * sizes[x] >= fullest][:1]

    markers = Markers({}, next(iter(candidates("morpheme")), None), {})
    for role in ANALYSES[1:]:
        found = candidates(role)
        may_be_inner = found if role in ("gloss", "tag") else []
        inner = [x for x in may_be_inner if _is_on_morphemes(records, x, markers.morphemes)]
        outer = [x for x in found if x not in inner]
        for chosen, rivals in (markers.of_morphemes, inner), (markers.of_words, outer):
            if len(rivals) == 1:
                chosen[role] = rivals[0]
            elif rivals and reading.purpose.wants_labels:
                raise records.file.unclear(f"several markers could hold the {role}", role, rivals)
    return markers


def _is_on_morphemes(records: Records, marker: str, morphemes: str | None) -> bool:
    """By whether it has about as many cells as there are morphemes, or words."""
    bundles = [x for x in records.bundles if marker in x.lines and morphemes in x.lines]
    off_morphemes = off_words = 0
    for bundle in bundles[:_SAMPLE]:
        size = len(cells_in(bundle.lines[marker]))
        off_morphemes += abs(size - len(cells_in(bundle.lines[str(morphemes)])))
        off_words += abs(size - len(cells_in(bundle.head)))
    return bool(bundles) and off_morphemes <= off_words


def _is_addition(records: Records, marker: str, role: str) -> bool:
    """Whether simtag wrote the line beside another. A person's own `pos` would disagree with it."""
    earlier = [x for x in records.having(role) if not IS_OF_SIMTAG(x) or x < marker]
    if not IS_OF_SIMTAG(marker) or not earlier:
        return False
    alike: list[bool] = []
    for lines in (x.lines for x in records.bundles if marker == "pos" and marker in x.lines):
        own, others = cells_in(lines[marker]), (cells_in(lines[x]) for x in earlier if x in lines)
        for other in (cells for cells in others if len(cells) == len(own)):
            alike += map(str.__eq__, own, other)
    return sum(alike) >= 0.7 * len(alike)

"""simtag's guesses as new tiers of an ELAN file."""

import re
from collections.abc import Iterator
from itertools import count

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns
from simtag.formats.field import copies
from simtag.formats.field.copies import Edits
from simtag.formats.field.elan_tiers import ASSOCIATION, CHECKSUMS, SUBDIVISION, Tier, Tiers
from simtag.formats.field.elements import escape, numbers
from simtag.formats.field.interlinear import Origins
from simtag.text.batch import Batch
from simtag.text.strings import Strings, byte_array

_LAST_ID = "lastUsedAnnotationId"
_TYPES = {ASSOCIATION: "simtag-tag", SUBDIVISION: "simtag-word"}


class Anchors:
    """The annotations that a text's utterances, words or morphemes came from."""

    def __init__(self) -> None:
        self._parts: list[tuple[Tier, Array]] = []
        self.order = np.empty(0, np.int64)  # For each item, its number as it was added.

    def add(self, tier: Tier, positions: Array) -> None:
        self._parts.append((tier, positions))

    def by_tier(self, items: Array) -> Iterator[tuple[Tier, Array, Strings]]:
        """For each tier, which of these items it holds, and their annotations' ids. -1 is none."""
        added, first = np.append(self.order, -1)[items], 0
        for tier, positions in self._parts:
            own = np.flatnonzero((added >= first) & (added < first + len(positions)))
            if len(own):
                yield tier, own, tier.ids[positions[added[own] - first]]
            first += len(positions)


def _ids(first: int, size: int) -> Strings:
    text = "a%d\n" * size % tuple(range(first, first + size))
    return Strings.lines(byte_array(text.encode()))


class _NewTiers:
    def __init__(self, file: Tiers, stale: list[Tier]) -> None:
        self.file, self.kept = file, [tier for tier in file.all if tier not in stale]
        self.taken = {tier.id for tier in self.kept}
        self.parts: list[Array] = []
        self.sums: list[str] = []
        self.constraints: dict[str, None] = {}
        # The numbers of replaced annotations are used again, so that a second run changes nothing.
        number = re.fullmatch(r"a?([0-9]{1,17})", file.setting(_LAST_ID))
        declared = int(number[1]) if number else 0
        freed = np.concatenate([[], *(numbers(tier.ids) for tier in stale)])
        declared = int(freed.min()) - 1 if len(freed) and declared == freed.max() else declared
        self.last = max(declared, *(int(numbers(x.ids).max(initial=0)) for x in self.kept))

    def line(self, depth: int, text: str) -> str:
        return f"{self.file.xml.newline}{'    ' * depth}{text}"

    def add(
        self, role: str, like: Tier, parent: str, refs: Strings, values: Strings
    ) -> tuple[str, Strings]:
        """A tier for the speaker of `like`. Returns its id, and those of its annotations."""
        speaker = next((tier.speaker for tier in like.lineage if tier.speaker), like.who)
        numbered = (f"{role}-simtag{'' if n == 1 else n}" for n in count(1))
        names = (f"{name}@{speaker}" if speaker else name for name in numbered)
        name = next(name for name in names if name not in self.taken)
        constraint = SUBDIVISION if role == "word" else ASSOCIATION
        self.taken.add(name)
        self.constraints[constraint] = None
        self.sums.append(copies.checksum(values))
        ids = _ids(self.last + 1, len(refs))
        self.last += len(refs)
        links: Strings | str = ""
        if constraint == SUBDIVISION:
            later = np.flatnonzero(np.diff(refs.hashes()) == 0) + 1
            links = Strings.zip(len(later), '" PREVIOUS_ANNOTATION="', ids[later - 1])
            links = links.spread(later, len(refs))
        annotations = Strings.zip(
            len(refs),
            self.line(2, "<ANNOTATION>") + self.line(3, '<REF_ANNOTATION ANNOTATION_ID="'),
            ids,
            '" ANNOTATION_REF="',
            refs,
            links,
            '">' + self.line(4, "<ANNOTATION_VALUE>"),
            values.map(escape),
            "</ANNOTATION_VALUE>"
            + self.line(3, "</REF_ANNOTATION>")
            + self.line(2, "</ANNOTATION>"),
        )
        who = f' PARTICIPANT="{escape(like.who)}"' if like.who else ""
        head = (
            f'<TIER ANNOTATOR="simtag" LINGUISTIC_TYPE_REF="{_TYPES[constraint]}" '
            f'PARENT_REF="{escape(parent)}"{who} TIER_ID="{escape(name)}">'
        )
        self.parts += [self._bytes(head), annotations.data, self._bytes("</TIER>")]
        return name, ids

    def _bytes(self, line: str) -> Array:
        return byte_array(self.line(1, line).encode())

    def add_columns(self, like: Tier, parent: str, refs: Strings, columns: Columns) -> None:
        for name, values in columns.items():
            filled = ~values.blank()
            if filled.any():
                self.add(
                    "pos" if name == "tag" else name, like, parent, refs[filled], values[filled]
                )

    def _header(self, values: dict[str, str]) -> list[Edits]:
        xml, edits, added = self.file.xml, [], ""
        for name, value in values.items():
            text = f'<PROPERTY NAME="{name}">{value}</PROPERTY>'
            if (element := self.file.properties.get(name)) is not None:
                edits.append(Edits.one(xml.starts[element], xml.ends[element], text))
            else:
                added += self.line(2, text)
        header = xml.named("HEADER")[0]
        end = xml.inner_ends[header]
        if end == xml.ends[header]:  # It was written as <HEADER/>.
            return [*edits, Edits.one(end - 2, end, f">{added}{self.line(1, '</HEADER>')}")]
        end = xml.indents(np.array([header]), closing=True).starts[0]
        return [*edits, Edits.one(end, end, added)]

    def edits(self) -> list[Edits]:
        """The tiers, and what the schema asks to be declared with them, each in its place."""
        xml, declared = self.file.xml, self.file.by("CONSTRAINT", "STEREOTYPE")
        types = [
            self._bytes(
                f'<LINGUISTIC_TYPE CONSTRAINTS="{constraint}" GRAPHIC_REFERENCES="false" '
                f'LINGUISTIC_TYPE_ID="{_TYPES[constraint]}" TIME_ALIGNABLE="false"/>'
            )
            for constraint in self.constraints
            if _TYPES[constraint] not in self.file.types
        ]
        missing = (name for name in self.constraints if name not in declared)
        constraints = "".join(
            self.line(1, f'<CONSTRAINT DESCRIPTION="{x.replace("_", " ")}" STEREOTYPE="{x}"/>')
            for x in missing
        )
        tiers_end = xml.ends[self.file.all[-1].element]
        end = xml.ends[xml.named("TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE", "CONSTRAINT")[-1]]
        return [
            *self._header({_LAST_ID: str(self.last), CHECKSUMS: " ".join(self.sums)}),
            *(Edits.one(tiers_end, tiers_end, part) for part in self.parts + types),
            Edits.one(end, end, constraints),
        ]


def edits(
    file: Tiers,
    stale: list[Tier],
    anchors: tuple[Anchors, Anchors, Anchors],
    origins: Origins,
    batch: Batch,
    columns: Columns,
) -> list[Edits]:
    new, (utterances, words, morphemes) = _NewTiers(file, stale), anchors

    def some(tokens: Array) -> Columns:
        return {name: values[tokens] for name, values in columns.items()}

    whole = np.where(origins.morphemes < 0, origins.words, -1)
    for tier, tokens, ids in (*morphemes.by_tier(origins.morphemes), *words.by_tier(whole)):
        new.add_columns(tier, tier.id, ids, some(tokens))
    for tier, tokens, ids in utterances.by_tier(
        np.where(origins.words < 0, origins.utterances, -1)
    ):
        name, word_ids = new.add("word", tier, tier.id, ids, batch.words[tokens])
        new.add_columns(tier, name, word_ids, some(tokens))
    old = np.array([tier.element for tier in stale], int)
    return [Edits.removing(file.xml.indents(old).starts, file.xml.ends[old]), *new.edits()]

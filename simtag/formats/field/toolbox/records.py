"""What the markers of a Toolbox text mean, and how its fields form bundles, records and texts.

A bundle is a line of text with the lines of its analysis. A long sentence is wrapped into several.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from simtag.formats.field import roles
from simtag.formats.field.analyses import has_letters, word_starts
from simtag.formats.field.roles import ANALYSES, SAMPLE
from simtag.formats.field.toolbox.alignment import cells_in
from simtag.formats.field.toolbox.fields import Field, MarkedFields

NOTE = "simtag"  # The marker of the field that declares guesses.
GUESS_MARKERS = {"tag": "pos", "morpheme": "mb_simtag", "gloss": "ge_simtag"}
IS_OF_SIMTAG = re.compile(rf"(?:{'|'.join(GUESS_MARKERS.values())})\d*").fullmatch
_NOTED = re.compile(r"(\S+)(?: (\S+))?: guesses ([\w.-]+)")
_TITLES, _REFERENCES = "id name title", "ref rf segnum"


class Note(NamedTuple):
    field: Field
    markers: tuple[str, ...]
    sums: str

    @property
    def is_for_text(self) -> bool:
        """Release 0.2.0 wrote one note for a whole text, with one checksum."""
        return len(self.sums) == 8 and self.sums.isalnum()


@dataclass(slots=True, eq=False)
class Bundle:
    head: Field
    fields: list[Field] = field(default_factory=list)  # Those after the head, in its record.
    lines: dict[str, Field] = field(default_factory=dict)  # The first of each marker, less guesses.
    guesses: dict[str, Field] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class ToolboxRecord:
    """One sentence."""

    title: Field | None
    before: list[Field]  # The fields above its first bundle.
    bundles: list[Bundle] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    def guesses_of(self, note: Note) -> list[Field]:
        return [x.guesses[y] for x in self.bundles for y in note.markers if y in x.guesses]


class Records:
    def __init__(self, file: MarkedFields) -> None:
        self.file, self.markers = file, [x for x in file.markers if x != NOTE]
        self._named_roles = set(map(roles.by_name, self.markers))
        self.text_marker = self._text_marker()
        self.title, self.reference = self._title_and_reference()
        self.all = self._gathered()
        self.bundles = [bundle for record in self.all for bundle in record.bundles]
        taken = self.text_marker, self.title, self.reference
        self.role = {marker: self._role(marker) for marker in self.markers if marker not in taken}
        if not self.reference:
            self._join_wrapped()
        self._set_guesses_apart()
        used = {marker for bundle in self.bundles for marker in bundle.lines}
        self.role = {marker: role for marker, role in self.role.items() if marker in used}

    def _text_marker(self) -> str:
        file, asked = self.file, self.file.asked
        if name := asked.get("word") or asked.get("text"):
            if name not in self.markers:
                raise file.unclear(f"no marker is called {name!r}", "text")
            return name
        named = {x: roles.by_name(x) for x in self.markers} | {x: k for k, x in asked.items()}
        possible = [x for x in self.markers if named[x] in ("text", "word", "")]
        free = [x for x in possible if (values := file.sample(x)) and not roles.are_ids(values)]
        usual = [x for x in free if named[x]]
        usual = usual or [x for x in possible if named[x] == "text" and not file.sample(x)]
        padded = [x for x in usual if any("  " in y.value for y in file.by_marker[x][:SAMPLE])]
        if len(usual) == 1 or padded:
            return (padded or usual)[0]
        # The one that stands right above its analysis.
        wanted = {*(usual or free), *(x for x in self.markers if named[x] in ANALYSES[:3])}
        lines = [x.marker for x in file.all[: 50 * SAMPLE] if x.marker in wanted]
        pairs = ((a, b) for a, b in pairwise(lines) if a in free and b not in free)
        if above := Counter(a for a, b in pairs if not IS_OF_SIMTAG(b)):
            return above.most_common(1)[0][0]
        spaced = [x for x in free if any(" " in value for value in file.sample(x))]
        if usual:
            raise file.unclear("several markers could hold the text", "text", usual)
        if len(spaced) != 1:
            raise file.unclear("no marker has a usual name for text", "text")
        return spaced[0]

    def _title_and_reference(self) -> tuple[str | None, str | None]:
        """The markers that begin a text and a sentence. The file's first marker is one of them."""
        file, first = self.file, self.markers[0]
        text_start = file.by_marker[self.text_marker][0].start
        titles = (x for x in file.usual(_TITLES) if file.by_marker[x][0].start < text_start)
        title, reference = next(titles, None), file.first_of(file.usual(_REFERENCES))
        if title or first in (self.text_marker, reference):
            return title, reference
        return (first, reference) if reference else (None, first)

    def _gathered(self) -> list[ToolboxRecord]:
        records: list[ToolboxRecord] = []
        title, before, notes, bundle = None, list[Field](), list[Note](), None
        for own in self.file.all:
            if (marker := own.marker) == self.text_marker:
                if bundle is None or not self.reference:
                    records.append(ToolboxRecord(title, before))
                records[-1].bundles.append(bundle := Bundle(own))
                records[-1].notes += notes
                before, notes = [], []
            elif marker == NOTE and (said := _NOTED.match(own.text)):
                notes.append(Note(own, tuple(filter(None, said.groups()[:2])), said[3]))
            elif marker == self.title or marker == self.reference:
                title, before, bundle = own if marker == self.title else title, [own], None
            elif bundle is None:
                before.append(own)
            else:
                bundle.fields.append(own)
                if own.value:
                    bundle.lines.setdefault(marker, own)
        return records

    def _set_guesses_apart(self) -> None:
        """Guesses count only when they are asked for by name."""
        title, for_text = None, list[str]()
        for record in self.all if NOTE in self.file.by_marker else ():
            for_text, title = for_text if record.title is title else [], record.title
            for_text += [x for note in record.notes if note.is_for_text for x in note.markers]
            noted = {*for_text, *(x for note in record.notes for x in note.markers)}
            for bundle in record.bundles:
                for marker in noted.difference(self.file.asked.values()) & bundle.lines.keys():
                    bundle.guesses[marker] = bundle.lines.pop(marker)

    def _role(self, marker: str) -> str:
        if asked := [role for role, name in self.file.asked.items() if name == marker]:
            return asked[0]
        bundles = [x for x in self.bundles[: 20 * SAMPLE] if marker in x.lines][: SAMPLE // 5]
        bundles = bundles or [x for x in self.bundles if marker in x.lines][: SAMPLE // 5]
        named = roles.by_name(marker)
        if not bundles:
            return "other"
        if named in ("translation", "other", "id", "text", "word"):
            return named
        values = [cell for x in bundles for cell in cells_in(x.lines[marker])]
        words = [cell for x in bundles for cell in cells_in(x.head)]
        in_columns = 2 * sum(_is_interlinear(x, marker) for x in bundles) >= len(bundles)
        role = roles.role_of(named, values, words if in_columns else None)
        is_taken = role in self.file.asked or (not named and role in self._named_roles)
        return "other" if is_taken else role

    def having(self, role: str) -> list[str]:
        return [marker for marker, own in self.role.items() if own == role]

    def is_in_columns(self, own: Field) -> bool:
        return self.role.get(own.marker) in (*ANALYSES, "text", "word") or "  " in own.value

    def _ends_sentence(self, bundle: Bundle) -> bool:
        """Only analysed lines are wrapped, and a translation or a note ends the sentence."""
        own = [x for x in bundle.fields if not IS_OF_SIMTAG(x.marker)]
        return not own or not all(map(self.is_in_columns, own)) or bundle.head.value[-1:] in ".?!"

    def _join_wrapped(self) -> None:
        joined: list[ToolboxRecord] = []
        for record in self.all:
            follows = joined and record.title is joined[-1].title and not record.notes
            if follows and not self._ends_sentence(joined[-1].bundles[-1]):
                joined[-1].bundles += record.bundles
            else:
                joined.append(record)
        self.all = joined


def _is_interlinear(bundle: Bundle, marker: str) -> bool:
    """Whether a line is padded into columns, or has about as many cells as one above it."""
    line = bundle.lines[marker]
    size, words = len(cells_in(line)), sum(map(has_letters, cells_in(bundle.head)))
    earlier = (x for x in bundle.lines.values() if x.start < line.start)
    above = (len(cells_in(x)) for x in earlier if roles.by_name(x.marker) == "morpheme")
    longer = roles.by_name(marker) == "morpheme" and size >= words
    by_hyphens = sum(word_starts(cells_in(line))) == words
    return (
        "  " in line.value
        or longer
        or by_hyphens
        or any(abs(size - x) <= x / 4 for x in (words, *above))
    )

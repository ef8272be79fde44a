"""Guesses as further lines of a Toolbox text, which a note above each sentence declares."""

from collections.abc import Iterator
from itertools import count, groupby
from typing import NamedTuple

from simtag.formats import joints
from simtag.formats.columns import GLOSS
from simtag.formats.document import Morpheme, Word
from simtag.formats.field.analyses import has_letters
from simtag.formats.field.files import Guesses, checksum
from simtag.formats.field.toolbox.alignment import aligned
from simtag.formats.field.toolbox.bundles import CellPlace
from simtag.formats.field.toolbox.reading import ToolboxTexts, analysis_sum
from simtag.formats.field.toolbox.records import GUESS_MARKERS, NOTE, Bundle, ToolboxRecord
from simtag.formats.splicing import Splice

_LABEL = "-"  # In place of a checksum: the value is a person's.


class _Stack(NamedTuple):
    """What goes under one word: for each line, its cells."""

    place: CellPlace
    rows: tuple[list[str], ...]
    signed: str


def _tags(guesses: Guesses, positions: list[int]) -> Iterator[_Stack]:
    tags = guesses.columns["tag"]
    for position in positions:
        tag = tags[position].replace(" ", "_") or "_"
        signed = _LABEL if guesses.is_label(position, "tag") else checksum(tag)
        yield _Stack(guesses.units[position].anchor, ([tag],), signed)  # type: ignore[union-attr]


def _glosses(guesses: Guesses, positions: list[int], hyphenated: bool) -> Iterator[_Stack]:
    """Every word gets cells, so that the lines can be matched by their order."""
    for position in positions:
        word = guesses.units[position]
        if isinstance(word, Word) and has_letters(word.form):
            own = word.morphemes or [Morpheme(joints.bare(word.form), word.gloss)]
            morphemes = guesses.morphemes(position) or own
            rows = joints.as_cells(morphemes, hyphenated)
            signed = _LABEL if guesses.is_label(position, GLOSS) else analysis_sum(*rows)
            unbroken = tuple([cell.replace(" ", "\xa0") for cell in row] for row in rows)
            yield _Stack(word.anchor, unbroken, signed)


class _LineWriter:
    def __init__(self, file: ToolboxTexts, guesses: Guesses) -> None:
        self.file, self.guesses, self.newline = file, guesses, file.fields.newline
        lines = (x for y in file.records.having("morpheme")[:1] for x in file.fields.sample(y))
        cells = [cell for line in lines for cell in line.split()]
        affixes = sum(cell != joints.bare(cell) for cell in cells)
        self.hyphenated = sum(map(joints.has_joint, cells)) > affixes

    def _end_of_lines(self, bundle: Bundle) -> int:
        staying = (x for x in reversed(bundle.fields) if x not in self.file.replaced)
        is_in_columns = self.file.records.is_in_columns
        lines = (x for x in staying if is_in_columns(x) or x.marker in bundle.guesses)
        return self.file.fields.line_end(next(lines, bundle.head))

    def _lines(
        self, record: ToolboxRecord, roles: tuple[str, ...], stacks: list[_Stack], taken: set[str]
    ) -> Iterator[Splice]:
        numbered = ([f"{GUESS_MARKERS[x]}{'' if n == 1 else n}" for x in roles] for n in count(1))
        markers, ruler = next(x for x in numbered if taken.isdisjoint(x)), self.file.ruler
        for bundle, group in groupby(stacks, lambda stack: stack.place.bundle):
            own = list(group)
            rows = [[cell for x in own for cell in x.rows[i]] for i in range(len(roles))]
            origin = ruler.origin(markers[0])
            columns = [max(x.place.column - origin, 0) for x in own for _ in x.rows[0]]
            lines = zip(markers, aligned(rows, columns, ruler), strict=True)
            text = "".join(f"{self.newline}\\{marker} {line}" for marker, line in lines)
            end = self._end_of_lines(bundle)
            yield Splice(end, end, text)
        sums, start = ".".join(stack.signed for stack in stacks), record.bundles[0].head.start
        note = f"{' '.join(markers)}: guesses {sums}; remove this line once you have checked them"
        yield Splice(start, start, f"\\{NOTE} {note}{self.newline}")

    def record(self, record: ToolboxRecord, span: range) -> Iterator[Splice]:
        guesses = self.guesses
        positions = [i for i in span if (unit := guesses.units[i]) and unit.anchor]
        fields = (field for bundle in record.bundles for field in bundle.fields)
        taken = {field.marker for field in fields if field not in self.file.replaced}
        if GLOSS in guesses.columns and any(map(guesses.morphemes, positions)):
            stacks = list(_glosses(guesses, positions, self.hyphenated))
            yield from self._lines(record, ("morpheme", "gloss"), stacks, taken)
        if "tag" in guesses.columns and positions:
            is_news = (guesses.is_new(i) or guesses.is_label(i, "tag") for i in positions)
            if GUESS_MARKERS["tag"] not in taken or any(is_news):
                yield from self._lines(record, ("tag",), list(_tags(guesses, positions)), taken)

    def removals(self) -> Iterator[Splice]:
        """A note goes with the line break after it, and a line of guesses with the one before."""
        fields = self.file.fields
        for old in self.file.replaced:
            before = old.start - 1 - fields.content.endswith("\r\n", 0, old.start)
            after = fields.line_end(old)
            if old.marker == NOTE:
                yield Splice(old.start, after + 1 + fields.content.startswith("\r", after))
            else:
                yield Splice(before, after)


def splices(file: ToolboxTexts, guesses: Guesses) -> list[Splice]:
    writer = _LineWriter(file, guesses)
    added = [
        x for sentence, span in guesses.sentences for x in writer.record(sentence.anchor, span)
    ]
    return [*added, *writer.removals()]

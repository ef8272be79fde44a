"""From one of Toolbox's bundles of lines to its words."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from simtag.formats.document import Morpheme, Word
from simtag.formats.field.analyses import has_letters, margins, word_starts
from simtag.formats.field.toolbox import alignment
from simtag.formats.field.toolbox.alignment import Cells, Ruler, cells_in
from simtag.formats.field.toolbox.fields import Field, MarkedFields
from simtag.formats.field.toolbox.markers import Markers
from simtag.formats.field.toolbox.records import Bundle
from simtag.formats.joints import JOINTS

_SPACED_JOINT = re.compile(r" ?([-=]) ?")


class CellPlace(NamedTuple):
    bundle: Bundle
    column: int


class BundleReader:
    def __init__(self, file: MarkedFields, ruler: Ruler, to_copy: bool) -> None:
        self._file, self._ruler, self._to_copy = file, ruler, to_copy
        self._counts: dict[str, Counter[str]] = {}
        self.unaligned: dict[Bundle, None] = {}

    def words(self, bundle: Bundle, lines: dict[str, Field], markers: Markers) -> list[Word]:
        """One for each cell of the text, with its punctuation still on it."""
        above = self._ruler.cells(bundle.head)
        words = [Word(form, is_punctuation=not has_letters(form)) for form in above.values]
        for word, column in zip(words, above.columns if self._to_copy else (), strict=False):
            word.anchor = CellPlace(bundle, column)
        for role, marker in markers.of_words.items():
            if marker in lines:
                self._put_on_words(bundle, words, above, role, lines[marker])
        if markers.morphemes and markers.morphemes in lines:
            parts = self._ruler.cells(lines[markers.morphemes])
            morphemes = [Morpheme(form.replace("\xa0", " ")) for form in parts.values]
            for role, marker in markers.of_morphemes.items():
                if marker in lines:
                    self._put_on_morphemes(bundle, morphemes, parts, role, lines[marker])
            self._share_out(bundle, words, above, morphemes, parts)
        return words

    def _put_on_words(
        self, bundle: Bundle, words: list[Word], above: Cells, role: str, line: Field
    ) -> None:
        below, marks = self._ruler.cells(line), [word.is_punctuation for word in words]
        one_each = len(below.values) == len(words)
        opens = [True] * len(words) if one_each else word_starts(below.values)
        for number, cells in self._grouped(
            bundle, below, alignment.link(above, marks, below, opens)
        ):
            if role == "tag":  # That of the stem, if the affixes have theirs too.
                cells = [x for x in cells if x[0] not in JOINTS and x[-1] not in JOINTS] or cells
            value = _one_value(cells)
            setattr(words[number], role, _SPACED_JOINT.sub(r"\1", value) if cells[1:] else value)

    def _put_on_morphemes(
        self, bundle: Bundle, morphemes: list[Morpheme], parts: Cells, role: str, line: Field
    ) -> None:
        below = self._ruler.cells(line)
        if len(below.values) < len(morphemes):
            below = alignment.parted(below, parts, self._counted(line.marker), self._ruler)
        lone_joints = [form in JOINTS for form in parts.values]
        owners = alignment.link(parts, lone_joints, below, [True] * len(below.values))
        for number, cells in self._grouped(bundle, below, owners):
            setattr(morphemes[number], role, _one_value(cells))

    def _share_out(
        self,
        bundle: Bundle,
        words: list[Word],
        above: Cells,
        morphemes: list[Morpheme],
        parts: Cells,
    ) -> None:
        marks = [word.is_punctuation for word in words]
        owners = alignment.link(above, marks, parts, word_starts(parts.values))
        owners = owners or alignment.link_by_spelling(above.values, parts.values)
        if owners is None:
            self.unaligned[bundle] = None
        for owner, morpheme, column in zip(owners or (), morphemes, parts.columns, strict=False):
            if has_letters(morpheme.form) or not (marks[owner] or morpheme.form in JOINTS):
                morpheme.anchor = CellPlace(bundle, column) if self._to_copy else None
                words[owner].morphemes = [*words[owner].morphemes, morpheme]

    def _counted(self, marker: str) -> Counter[str]:
        if marker not in self._counts:
            lines = self._file.by_marker[marker]
            self._counts[marker] = Counter(cell for line in lines for cell in cells_in(line))
        return self._counts[marker]

    def _grouped(
        self, bundle: Bundle, lower: Cells, owners: list[int] | None
    ) -> Iterator[tuple[int, list[str]]]:
        """The numbers of upper cells, each with the lower cells under it."""
        if owners is None:
            self.unaligned[bundle] = None
        found: dict[int, list[str]] = {}
        for owner, cell in zip(owners or (), lower.values, strict=False):
            found.setdefault(owner, []).append(cell)
        return iter(found.items())


def _one_value(cells: list[str]) -> str:
    """A tag or a gloss may have a space inside."""
    return " ".join(cells).replace("\xa0", " ")


def with_marks(word: Word) -> list[Word]:
    """Punctuation at a word's edge is a token of its own."""
    if word.form.isalnum():
        return [word]
    before, word.form, after = margins(word.form)
    last = word.morphemes[-1] if word.morphemes and after else None
    if last and after[0] in ":?!" and last.form[-1] == after[0]:
        word.form, after = word.form + after[0], after[1:]  # A letter, as for a long vowel.
    elif last:
        last.form = last.form.removesuffix(after) or last.form
    word.space_after = not after
    opening = [Word(before, space_after=False, is_punctuation=True)] if before else []
    return [*opening, word, Word(after, is_punctuation=True)] if after else [*opening, word]

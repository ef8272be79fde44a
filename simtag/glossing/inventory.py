"""What a glosser remembers: morphemes, their written shapes, and the analyses of words."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import NO_GLOSS
from simtag.glossing.cells import JOINTS, all_folded, as_form
from simtag.glossing.letters import Letters
from simtag.glossing.translations import Glossary
from simtag.learning import groups
from simtag.system.archive import State, checked, checked_offsets, require
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings, offsets_of, ranges

NEW = -1  # In place of a morpheme or an allomorph: one that training has not seen.


@dataclass
class Inventory:
    """A morpheme is a form with one gloss. An allomorph is a morpheme in one written shape."""

    spelling: Spelling
    # Of each morpheme.
    forms: Strings
    glosses: Strings
    stems: Array
    prefixes: Array
    listed: Array  # Whether a dictionary has it.
    clitics: Array  # Whether `=` stands before it, and whether after it.
    # Of each allomorph, in the order of their shapes' hashes.
    shapes: Array
    morphemes: Array
    lengths: Array
    changes: Array  # A hash of how the shape differs from the form.
    expected: Array  # The shape's probability, judged by other morphemes.
    # Of each analysis, in the order of their words' hashes.
    words: Strings
    uses: Array
    offsets: Array
    parts: Array  # The allomorphs of analysis i are parts[offsets[i]:offsets[i + 1]].

    def state(self) -> State:
        return {x.name: getattr(self, x.name) for x in fields(self)[1:]}

    @classmethod
    def from_state(cls, state: State, spelling: Spelling) -> Inventory:
        self = cls(spelling, **state)
        count = len(self.forms)
        shapes = (len(self.shapes),)
        require(count == len(self.glosses))
        for flags in (self.stems, self.prefixes, self.listed):
            checked(flags, np.bool_, (count,))
        checked(self.clitics, np.bool_, (count, 2))
        checked(self.shapes, np.int64, shapes)
        require((self.shapes[1:] >= self.shapes[:-1]).all())
        checked(self.morphemes, np.int32, shapes, 0, count)
        checked(self.lengths, np.int32, shapes, 0, 2**20)
        checked(self.changes, np.int32, shapes)
        checked(self.expected, np.float32, shapes, 0)
        checked(self.uses, np.int32, (len(self.words),), 1)
        checked(self.parts, np.int32, (None,), 0, len(self.shapes))
        require(np.diff(checked_offsets(self.offsets, len(self.words), len(self.parts))).all())
        require(self.offsets[0] == 0 and self.offsets[-1] == len(self.parts))
        sizes = groups.sums(self.lengths[self.parts], self.offsets)
        require(np.array_equal(sizes, self.letters.ends - self.letters.starts))
        require(count and (self.morphemes[self.unchanged] == np.arange(count)).all())
        return self

    def entries(self) -> list[tuple[str, str]]:
        """Each glossed morpheme as a dictionary has it, with its hyphen if it is an affix."""
        found = []
        flags = (x.tolist() for x in (self.stems, self.prefixes, self.clitics.any(axis=1)))
        for form, gloss, stem, prefix, clitic in zip(
            self.forms.tolist(), self.glosses.tolist(), *flags, strict=True
        ):
            joint = "" if stem else JOINTS[clitic]
            found.append((form + joint if prefix else joint + form, gloss))
        return [entry for entry in found if entry[1] != NO_GLOSS]

    @cached_property
    def letters(self) -> Letters:
        return Letters.of(self.words.tolist())

    @cached_property
    def form_hashes(self) -> Array:
        """This and the next three have a last value for NEW."""
        forms = map(as_form, all_folded(self.spelling, self.forms.tolist()))
        return Letters.of([*forms, ""]).hashes()

    @cached_property
    def gloss_hashes(self) -> Array:
        return self.glossary.hashes

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary.of(self.gloss_keys)

    @cached_property
    def gloss_keys(self) -> list[str]:
        return all_folded(self.spelling, [*self.glosses.tolist(), NO_GLOSS])

    @cached_property
    def unchanged(self) -> Array:
        """Each morpheme's allomorph that is written as its form is."""
        found = np.zeros(len(self.forms), np.int32)
        plain = np.flatnonzero(self.changes == 0)
        found[self.morphemes[plain]] = plain
        return found

    @cached_property
    def by_shape(self) -> tuple[Index, Array]:
        """The shapes, and where the allomorphs of each begin. Shape -1 has none."""
        return _runs(self.shapes)

    @cached_property
    def by_word(self) -> tuple[Index, Array]:
        """The same for words and their analyses."""
        return _runs(self.letters.hashes())


def _runs(hashes: Array) -> tuple[Index, Array]:
    index = Index(room=len(hashes))
    firsts = index.add(hashes)[1]
    return index, np.append(firsts, len(hashes))


def found_in(table: tuple[Index, Array], hashes: Array) -> tuple[Array, Array]:
    """The rows of `by_shape` or `by_word` for each hash in turn, and the offsets of each's."""
    index, firsts = table
    numbers = index.find(hashes)
    sizes = np.where(numbers >= 0, firsts[numbers + 1] - firsts[numbers], 0)
    return ranges(firsts[numbers], sizes), offsets_of(sizes)

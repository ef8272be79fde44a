"""Plain text to sentences of words."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.text import boundaries
from simtag.text import characters as c
from simtag.text.atoms import NEW_LINE, NEW_PARAGRAPH, Atoms, find_atoms
from simtag.text.batch import Batch, Sections
from simtag.text.hashing import Index
from simtag.text.multiword import Expander
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings

_NO_GOLD, _NO_EXAMPLES = np.empty(0, np.uint8), np.empty((0, 0), np.int64)


class Layout(NamedTuple):
    """How plain text is laid out. By default a line holds one or more whole sentences."""

    tokenized: bool = False
    sentence_per_line: bool = False
    wrapped: bool = False

    @property
    def paragraph_gap(self) -> int:
        """Where a line is a sentence, or a part of one, a blank line ends the paragraph."""
        return NEW_PARAGRAPH if any(self) else NEW_LINE


PARAGRAPHS = Layout()


@dataclass
class Tokenizer:
    """The rules of `boundaries`, corrected by weights that the annotation taught."""

    features: Array = field(default_factory=lambda: np.empty(0, np.int64))
    weights: Array = field(default_factory=lambda: np.empty(0, np.float32))
    expander: Expander = field(default_factory=Expander)
    basic: bool = False  # Every punctuation character is a token.
    spelling: Spelling = STANDARD  # The model saves it.

    @cached_property
    def _index(self) -> Index:
        return Index(self.features)

    def state(self) -> dict[str, Any]:
        return {
            "features": self.features,
            "weights": self.weights,
            "expander": self.expander.state(),
            "basic": self.basic,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], spelling: Spelling) -> "Tokenizer":
        expander = Expander.from_state(state["expander"], spelling)
        return cls(state["features"], state["weights"], expander, state["basic"], spelling)

    def tokens(self, data: Array, layout: Layout = PARAGRAPHS) -> Batch:
        """The tokens of UTF-8 text, as spans of it."""
        atoms = find_atoms(data, self.spelling.table, links=not self.basic)
        marks, _ = boundaries.mark(
            data,
            self.spelling.table,
            atoms,
            self._index.slots,
            self.weights,
            NEW_PARAGRAPH if layout.wrapped else NEW_LINE,
            not layout.tokenized,
            layout.wrapped or not (layout.sentence_per_line or layout.tokenized),
            _NO_GOLD,
            _NO_EXAMPLES,
        )
        if self.basic and not layout.tokenized:
            symbol = atoms.entries & c.ALPHANUMERIC == 0
            marks[1:] = np.maximum(marks[1:], symbol[1:] | symbol[:-1])
        starts, ends, glued, offsets, paragraphs = _group(atoms, marks, layout.paragraph_gap)
        sections = Sections({}, paragraphs, {})
        return Batch(Strings(data, starts, ends), offsets, glued=glued, sections=sections)

    def words(self, tokens: Batch) -> Batch:
        return self.expander.expand(tokens)


@kernel
def _group(atoms: Atoms, marks: Array, paragraph_gap: int) -> tuple[Array, ...]:
    starts, ends = np.empty(len(marks), np.int64), np.empty(len(marks), np.int64)
    glued, offsets = np.zeros(len(marks), np.bool_), np.empty(len(marks) + 1, np.int64)
    paragraphs = np.empty(len(marks), np.int64)
    tokens = sentences = opened = 0
    for i in range(len(marks)):
        if marks[i] == boundaries.SENTENCE:
            offsets[sentences], paragraphs[opened] = tokens, sentences
            opened += atoms.gaps[i] >= paragraph_gap
            sentences += 1
        if marks[i] != boundaries.INSIDE:
            starts[tokens] = atoms.starts[i]
            if tokens:
                glued[tokens - 1] = ends[tokens - 1] == starts[tokens]
            tokens += 1
        ends[tokens - 1] = atoms.ends[i]
    offsets[sentences] = tokens
    return (
        starts[:tokens],
        ends[:tokens],
        glued[:tokens],
        offsets[: sentences + 1],
        paragraphs[:opened],
    )


def unsegmented(tokens: Strings) -> int:
    """The position of a token that shows the text to lack spaces between its words, or -1."""
    return _unsegmented(tokens.data, STANDARD.table, tokens.starts, tokens.ends)


@kernel
def _unsegmented(data: Array, table: Array, starts: Array, ends: Array) -> int:
    """Overlong tokens must hold a good part of the text: a quoted name is no cause to stop."""
    first, overlong, total = -1, 0, 0
    for i in range(len(starts)):
        total += ends[i] - starts[i]
        if ends[i] - starts[i] < 15:
            continue
        position, length = starts[i], 0
        while position < ends[i]:
            code, position = c.decode(data, position)
            length += 3 if table[code] & c.IDEOGRAPH else 1 if table[code] & c.UNSPACED else 0
        if length >= 15:
            overlong += ends[i] - starts[i]
            first = i if first < 0 else first
    return first if 5 * overlong > 2 * total else -1

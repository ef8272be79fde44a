"""Plain text to sentences of words."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.system.archive import checked
from simtag.text import boundaries, hard_wraps, letters
from simtag.text import characters as c
from simtag.text.atoms import NEW_LINE, NEW_PARAGRAPH, Atoms, find_atoms
from simtag.text.batch import Batch, Outline
from simtag.text.hashing import Index
from simtag.text.multiword import Expander
from simtag.text.rules import INSIDE, SENTENCE
from simtag.text.segmenting.model import Segmenter
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings

OVERLONG = 15  # Letters of a script without spaces that are seldom one word.
IDEOGRAPH = 3  # An ideograph counts as so many letters.
OVERLONG_SHARE = (
    0.4  # Such tokens must hold this much of the text: a quoted name is no cause to stop.
)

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
    """The `rules`, on the letters of one orthography, corrected by what the annotation taught."""

    features: Array = field(default_factory=lambda: np.empty(0, np.int64))
    weights: Array = field(default_factory=lambda: np.empty(0, np.float32))
    expander: Expander = field(default_factory=Expander)
    basic: bool = False  # Every punctuation character is a token.
    spelling: Spelling = STANDARD  # The model saves it.
    classes: Array = field(default_factory=lambda: letters.USUAL)  # Changes to the spelling's.
    hyphenated: Array = field(default_factory=lambda: np.empty(0, np.int64))
    segmenter: Segmenter | None = None

    @cached_property
    def _index(self) -> Index:
        return Index(self.features)

    @cached_property
    def _hyphenated(self) -> Index:
        return Index(self.hyphenated)

    @cached_property
    def table(self) -> Array:
        return letters.changed_table(self.spelling, self.classes)

    @property
    def finds_other_words(self) -> bool:
        """Whether its words cannot be had by cutting those of the usual rules again."""
        return self.segmenter is not None or letters.has_own_letters(self.classes)

    def state(self) -> dict[str, Any]:
        order = np.argsort(self.features)  # Not that of the text.
        return {
            "features": self.features[order],
            "weights": self.weights[order],
            "expander": self.expander.state(),
            "basic": self.basic,
            "classes": self.classes,
            "hyphenated": self.hyphenated,
            "segmenter": self.segmenter and self.segmenter.state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any], spelling: Spelling) -> Tokenizer:
        features = checked(state["features"], np.int64, (None,))
        return cls(
            features,
            checked(state["weights"], np.float32, features.shape),
            Expander.from_state(state["expander"], spelling),
            bool(state["basic"]),
            spelling,
            letters.checked_changes(state["classes"]),
            checked(state["hyphenated"], np.int64, (None,)),
            state["segmenter"] and Segmenter.from_state(state["segmenter"]),
        )

    def tokens(self, data: Array, layout: Layout = PARAGRAPHS) -> Batch:
        """The tokens of UTF-8 text, as spans of it."""
        atoms = find_atoms(data, self.table, links=not self.basic)
        if self.segmenter and not layout.tokenized:
            atoms = self.segmenter.words(data, self.table, self.spelling, atoms)
        marks, _ = boundaries.mark(
            data,
            self.table,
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
        outline = Outline({}, paragraphs, {})
        return Batch(Strings(data, starts, ends), offsets, glued=glued, outline=outline)

    def unwrapped_tokens(self, data: Array, layout: Layout) -> tuple[Batch, Strings]:
        """The tokens, whole even where a wrapped line breaks them, and their spans in `data`."""
        if not layout.wrapped or layout.tokenized:
            batch = self.tokens(data, layout)
            return batch, batch.words
        joined, places = hard_wraps.unwrapped(data, self.table, self._hyphenated.slots)
        batch = self.tokens(joined, layout)
        return batch, Strings(data, places[batch.words.starts], places[batch.words.ends - 1] + 1)

    def unsegmented(self, tokens: Strings) -> int:
        """The position of a token which shows that words were not found, or -1."""
        if self.segmenter and self.segmenter.scope.letters:
            return -1
        return _unsegmented(tokens.data, self.table, tokens.starts, tokens.ends)

    def words(self, tokens: Batch) -> Batch:
        return self.expander.expand(tokens)


@kernel
def _group(atoms: Atoms, marks: Array, paragraph_gap: int) -> tuple[Array, ...]:
    """The tokens take the atoms' arrays: new ones would cost more than the work."""
    starts, ends = atoms.starts, atoms.ends
    glued, offsets = np.zeros(len(marks), np.bool_), np.empty(len(marks) + 1, np.int64)
    paragraphs = np.empty(len(marks), np.int64)
    tokens = sentences = opened = 0
    for i in range(len(marks)):
        if marks[i] == SENTENCE:
            offsets[sentences], paragraphs[opened] = tokens, sentences
            opened += atoms.gaps[i] >= paragraph_gap
            sentences += 1
        if marks[i] != INSIDE:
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


@kernel
def _unsegmented(data: Array, table: Array, starts: Array, ends: Array) -> int:
    first, overlong, total = -1, 0, 0
    for i in range(len(starts)):
        total += ends[i] - starts[i]
        if ends[i] - starts[i] < OVERLONG:
            continue
        position, length = starts[i], 0
        while position < ends[i]:
            code, position = c.decode(data, position)
            length += (
                IDEOGRAPH if table[code] & c.IDEOGRAPH else 1 if table[code] & c.UNSPACED else 0
            )
        if length >= OVERLONG:
            overlong += ends[i] - starts[i]
            first = i if first < 0 else first
    return first if overlong > OVERLONG_SHARE * total else -1

"""Sentences as arrays: the unit that flows from readers through taggers to writers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.text.strings import Strings, offsets_of, ranges


class Multiwords(NamedTuple):
    """Tokens that stand for several words, such as "zum" for "zu dem"."""

    firsts: Array
    sizes: Array
    forms: Strings


NO_MULTIWORDS = Multiwords(np.empty(0, np.int64), np.empty(0, np.int64), Strings.repeat("", 0))


class Outline(NamedTuple):
    """Documents and paragraphs, each known by the number of its first sentence.

    Sentences before the first of them go on with the last of the batch before.
    """

    documents: dict[int, dict[str, str]]
    paragraphs: Array
    about: dict[int, dict[str, str]]  # Of those paragraphs that have metadata.

    @classmethod
    def chain(cls, parts: Sequence[tuple[Outline, int]]) -> Outline:
        """From outlines, each with the number of sentences before its batch."""
        return cls(
            {first + shift: x for part, shift in parts for first, x in part.documents.items()},
            np.concatenate([part.paragraphs + shift for part, shift in parts]),
            {first + shift: x for part, shift in parts for first, x in part.about.items()},
        )

    def select(self, sentences: Array) -> Outline:
        """Each of these sentences stays in its document and its paragraph."""

        def runs(firsts: Array) -> list[tuple[int, int]]:
            """Where the selection enters a section, and the section's old number."""
            owners = np.append(firsts, -1)[np.searchsorted(firsts, sentences, "right") - 1]
            entries = np.flatnonzero(np.diff(owners, prepend=-1))
            return list(zip(entries.tolist(), owners[entries].tolist(), strict=True))

        documents, paragraphs = runs(np.array(sorted(self.documents), int)), runs(self.paragraphs)
        return Outline(
            {new: self.documents.get(old, {}) for new, old in documents},
            np.array([new for new, _ in paragraphs], np.int64),
            {new: self.about[old] for new, old in paragraphs if old in self.about},
        )


NO_OUTLINE = Outline({}, np.empty(0, np.int64), {})


class TokenSpans(NamedTuple):
    """Plain text's tokens, as spans of a block that begins at this character of its file."""

    tokens: Strings
    offset: int = 0
    files: Array | None = None  # Where each begins, in a block of several whole files.


class Copy:
    """The way back: a batch's part of its file, which its reader can give again with new values."""

    def rewritten(self, columns: dict[str, Strings]) -> bytes:
        """With these columns of the batch's words put in, and all else as it was."""
        raise NotImplementedError

    def headings(self, columns: dict[str, Strings]) -> tuple[str, ...]:
        """Of the columns that `rewritten` gives, for fitting several files into one output."""
        return ()


def merged(understood: Iterable[dict[str, str | int]]) -> dict[str, str | int]:
    """Counts add up, and the first few of the names that differ are listed."""
    values: dict[str, list[Any]] = {}
    for key, value in (item for own in understood for item in own.items()):
        values.setdefault(key, []).extend(value.split(" | ") if isinstance(value, str) else [value])
    return {
        key: " | ".join([*dict.fromkeys(own)][:5]) if isinstance(own[0], str) else sum(own)
        for key, own in values.items()
    }


@dataclass
class Batch:
    """Sentence i is words[offsets[i]:offsets[i + 1]]. No sentence is empty."""

    words: Strings
    offsets: Array
    # The annotation, a string for each word, under the names of formats/columns.py.
    columns: dict[str, Strings] = field(default_factory=dict)
    # Whether no space follows the word's token, where that is known.
    glued: Array | None = None
    multiwords: Multiwords = NO_MULTIWORDS
    # Where the words were read: the files, and for each word its file's number and line.
    names: Sequence[str] = ("the text",)
    files: Array | None = None
    lines: Array | None = None
    spans: TokenSpans | None = None
    copy: Copy | None = None  # Only where the output has the format of the input.
    outline: Outline | None = None
    # What the reader understood: the tiers, markers or columns that it used, and counts.
    understood: dict[str, str | int] = field(default_factory=dict)
    unread: Sequence[str] = ()  # What else its file holds, for `convert` to name.

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]], **columns: Sequence[str]) -> Batch:
        """From lists of words, and flat lists of their values. Empty sentences are left out."""
        offsets = offsets_of([size for size in map(len, sentences) if size])
        words = Strings.of(list(chain.from_iterable(sentences)))
        return cls(words, offsets, {name: Strings.of(values) for name, values in columns.items()})

    @classmethod
    def chain(cls, batches: Sequence[Batch]) -> Batch:
        sizes = [len(batch) for batch in batches]
        shifted = list(zip(batches, offsets_of(sizes).tolist(), strict=False))
        names: dict[str, int] = {}
        sentences = offsets_of([len(batch.offsets) - 1 for batch in batches]).tolist()
        outline = [(x.outline, n) for x, n in zip(batches, sentences, strict=False) if x.outline]
        spaced = any(batch.glued is not None and batch.glued.any() for batch in batches)

        def joined(arrays: list[Array | None], dtype: Any) -> Array:
            parts = (
                np.zeros(n, dtype) if a is None else a for a, n in zip(arrays, sizes, strict=True)
            )
            return np.concatenate(list(parts))

        def file_numbers(batch: Batch) -> Array:
            numbers = np.array([names.setdefault(x, len(names)) for x in batch.names], np.int32)
            return numbers[:1].repeat(len(batch)) if batch.files is None else numbers[batch.files]

        files = np.concatenate([file_numbers(batch) for batch in batches])
        return cls(
            Strings.chain(batch.words for batch in batches),
            np.concatenate([[0], *(batch.offsets[1:] + shift for batch, shift in shifted)]),
            {
                name: Strings.chain(batch.column(name) for batch in batches)
                for name in dict.fromkeys(name for batch in batches for name in batch.columns)
            },
            joined([batch.glued for batch in batches], bool) if spaced else None,
            Multiwords(
                np.concatenate([batch.multiwords.firsts + shift for batch, shift in shifted]),
                np.concatenate([batch.multiwords.sizes for batch in batches]),
                Strings.chain(batch.multiwords.forms for batch in batches),
            ),
            list(names),
            files,
            joined([batch.lines for batch in batches], np.int64),
            outline=Outline.chain(outline) if outline else None,
            understood=merged(batch.understood for batch in batches),
            unread=list(dict.fromkeys(name for batch in batches for name in batch.unread)),
        )

    def __len__(self) -> int:
        return len(self.words)

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    def column(self, name: str) -> Strings:
        return self.columns[name] if name in self.columns else Strings.repeat("_", len(self))

    def positions(self, sentences: Array) -> Array:
        """The positions of these sentences' words."""
        return ranges(self.offsets[sentences], self.sizes[sentences])

    def sentence_of(self, positions: Array) -> Array:
        return np.searchsorted(self.offsets, positions, "right") - 1

    def select(self, sentences: Array) -> Batch:
        """These different sentences, in this order."""
        keep = self.positions(sentences)
        moved = np.full(len(self), -1)
        moved[keep] = np.arange(len(keep))
        firsts = moved[self.multiwords.firsts]
        kept = np.argsort(firsts)[np.count_nonzero(firsts < 0) :]
        return Batch(
            self.words[keep],
            offsets_of(self.sizes[sentences]),
            {name: values[keep] for name, values in self.columns.items()},
            None if self.glued is None else self.glued[keep],
            Multiwords(firsts[kept], self.multiwords.sizes[kept], self.multiwords.forms[kept]),
            self.names,
            None if self.files is None else self.files[keep],
            None if self.lines is None else self.lines[keep],
            outline=self.outline and self.outline.select(sentences),
            understood=self.understood,
        )

    def split[Item](self, values: list[Item]) -> list[list[Item]]:
        """A value for each word, grouped by sentence."""
        return [values[start:end] for start, end in pairwise(self.offsets.tolist())]

    def tokens(self) -> tuple[Strings, Array]:
        """The tokens as written, and the position of each one's first word."""
        firsts, sizes, forms = self.multiwords
        leading = np.ones(len(self), bool)
        leading[ranges(firsts + 1, sizes - 1)] = False
        positions = np.flatnonzero(leading)
        return self.words.replaced(firsts, forms)[positions], positions

    def place(self, position: int) -> tuple[str, int]:
        """The file and line of a word; the line is 0 where it is not known."""
        name = self.names[0 if self.files is None else self.files[position]]
        return name, 0 if self.lines is None else int(self.lines[position])

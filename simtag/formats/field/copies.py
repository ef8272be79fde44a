"""Writing tags into a copy of the input, whose other bytes stay as they are."""

import zlib
from collections.abc import Callable, Sequence
from typing import IO, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns
from simtag.formats.format import Results, Writing
from simtag.text.batch import Batch
from simtag.text.strings import Strings, byte_array, offsets_of

_FEW = 100  # So few edits are written one by one, which spares a second copy of the file.


class Edits(NamedTuple):
    """Each text takes the place of the bytes from its start to its end."""

    starts: Array
    ends: Array
    texts: Strings

    @classmethod
    def one(cls, start: int, end: int, text: str | Array) -> "Edits":
        data = byte_array(text.encode()) if isinstance(text, str) else text
        whole = Strings(data, np.array([0]), np.array([len(data)]))
        return cls(np.array([start], np.int64), np.array([end], np.int64), whole)

    @classmethod
    def removing(cls, starts: Array, ends: Array) -> "Edits":
        return cls(starts, ends, Strings.repeat("", len(starts)))


class Original(NamedTuple):
    """What a reader leaves for the writer."""

    data: Array
    edits: Callable[[Batch, Columns], Sequence[Edits]]
    encode: Callable[[Array], bytes] | None = None  # For a file that was not UTF-8.


def write(results: Results, stream: IO[bytes], writing: Writing) -> None:
    for batch, columns in results:
        data, edits, encode = batch.original
        # Columns that are no guesses came from this very file, which needs nothing added.
        pieces = _edited(data, edits(batch, columns)) if writing.guessed and len(batch) else [data]
        for piece in [encode(np.concatenate(pieces))] if encode else pieces:
            stream.write(piece if isinstance(piece, bytes) else piece.data)


def _edited(data: Array, edits: Sequence[Edits]) -> list[Array]:
    """Insertions at one place keep their order, and come before a removal that begins there."""
    edits = [*edits, Edits.one(len(data), len(data), "")]
    starts, ends = (np.concatenate([edit[side] for edit in edits]) for side in (0, 1))
    order = np.lexsort((ends, starts))
    resumed = np.append(0, ends[order][:-1])
    kept = Strings(data, resumed, np.maximum(resumed, starts[order]))
    if len(order) > _FEW:
        return [Strings.zip(len(order), kept, _chained([x.texts for x in edits])[order]).data]
    texts = [text for edit in edits for text in _views(edit.texts)]
    return [x for pair in zip(_views(kept), order, strict=True) for x in (pair[0], texts[pair[1]])]


def _views(texts: Strings) -> list[Array]:
    return [texts.data[start:end] for start, end in zip(texts.starts, texts.ends, strict=True)]


def _chained(parts: Sequence[Strings]) -> Strings:
    """Unlike `Strings.chain`, this takes strings with line breaks."""
    shifted = list(zip(parts, offsets_of([len(part.data) for part in parts]), strict=False))
    return Strings(
        np.concatenate([part.data for part in parts]),
        np.concatenate([part.starts + shift for part, shift in shifted]),
        np.concatenate([part.ends + shift for part, shift in shifted]),
    )


def grouped(pieces: Strings, owners: Array) -> tuple[Strings, Array]:
    """The pieces that `Strings.zip` made, joined for each run of one owner, and those owners."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    bounds = np.append(pieces.starts[firsts], pieces.ends[-1:])
    return Strings(pieces.data, bounds[:-1], bounds[1:]), owners[firsts]


def checksum(guesses: Strings) -> str:
    """Noted beside simtag's guesses, to tell later whether a person has changed them."""
    return f"{zlib.crc32(guesses.joined().data):08x}"

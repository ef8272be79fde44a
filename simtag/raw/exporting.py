"""Writing out a thesaurus: every word's neighbours, or its vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.formats.files.outputs import replacing
from simtag.formats.tables.rows import write_rows
from simtag.raw.counting import SEEN
from simtag.raw.listing import Listing
from simtag.raw.usage import Usage
from simtag.system import progress
from simtag.system.paths import PathLike, extension
from simtag.text.strings import Strings

SPREADSHEETS = (".csv", ".xlsx")
HEADER, FREQUENCIES = ["word", "neighbour", "score"], ["word_frequency", "neighbour_frequency"]
_STEPS = 10_000  # Numbers are written with four decimals.
_CELLS_AT_ONCE = 1_000_000


def vectors(usage: Usage, words: Strings) -> Array:
    slots = usage.spelling.slots(words)
    return usage.space.embed(slots, usage.space.rows(slots))


def _decimals(low: int, high: int, lead: str = "") -> Strings:
    return Strings.of([f"{lead}{i / _STEPS:.4f}" for i in range(low, high + 1)])


def write_vectors(usage: Usage, rows: Array, path: PathLike, force: bool) -> int:
    """In word2vec's text format. Returns the number of words."""
    keys = usage.counts.keys
    size, decimals = vectors(usage, keys[:1]).shape[1], _decimals(-_STEPS, _STEPS, " ")
    step = _CELLS_AT_ONCE // max(size, 1)
    with replacing(path, "export", force) as stream:
        stream.write(f"{len(rows)} {size}\n".encode())
        for some in np.split(rows, range(step, len(rows), step)):
            words = keys[some].map(lambda word: "_".join(word.split()))
            steps = np.rint(vectors(usage, keys[some]).T * _STEPS).astype(np.intp) + _STEPS
            lines = Strings.zip(len(words), words, *(decimals[x] for x in steps), "\n")
            stream.write(lines.data.tobytes())
    return len(rows)


def write_neighbours(
    listing: Listing, n: int, frequencies: bool, path: PathLike, force: bool
) -> int:
    """Returns the number of words that have any."""
    keys, seen = listing.usage.counts.keys, listing.usage.counts.tallies[:, SEEN]
    written, step = 0, max(_CELLS_AT_ONCE // n, 1)

    def found() -> Iterator[tuple[Array, Array, Array]]:
        nonlocal written
        with progress.bar("Searching", "words", len(listing.rows)) as advance:
            for rows in np.split(listing.rows, range(step, len(listing.rows), step)):
                positions, scores = listing.search.nearest(rows, n)
                kept = positions >= 0
                steps = np.rint(scores[kept].astype(float) * _STEPS).astype(np.intp)
                yield np.repeat(rows, kept.sum(axis=1)), positions[kept], steps
                written += int(kept[:, 0].sum())
                advance(len(rows))

    def cells() -> Iterator[tuple[Any, ...]]:
        for words, others, steps in found():
            columns = keys[words], keys[others], steps / _STEPS, seen[words], seen[others]
            yield from zip(*(x.tolist() for x in columns[: len(header)]), strict=True)

    header = HEADER + FREQUENCIES * frequencies
    if extension(path) in SPREADSHEETS:
        write_rows(path, "export", header, cells(), force)
        return written
    decimals = _decimals(0, _STEPS, "\t")
    counts = Strings.of([f"\t{x}" for x in seen.tolist()]) if frequencies else None
    with replacing(path, "export", force) as stream:
        for words, others, steps in found():
            more = [counts[words], counts[others]] if counts else []
            lines = Strings.zip(
                len(words), keys[words], "\t", keys[others], decimals[steps], *more, "\n"
            )
            stream.write(lines.data.tobytes())
    return written

"""Which pieces of Toolbox's interlinear lines stand under which.

A bundle is a line of text with the lines of its analysis. Here the owners of a `Layer` of pieces
are their bundles.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.field.fields import Fields
from simtag.formats.field.interlinear import Layer, has_hyphen
from simtag.text.hashing import Index
from simtag.text.strings import Strings

_ASTRAY = 1 / 4  # With a greater share of pieces off their columns, the others may fit by chance.


class Line(NamedTuple):
    """One marker's pieces in all bundles."""

    values: Strings
    bundles: Array
    fields: Array  # Of each piece.

    @classmethod
    def of(cls, file: Fields, fields: Array, bundles: Array) -> "Line":
        values, owners = file.split(fields)
        return cls(values, bundles[owners], fields[owners])

    def where(self, which: Array) -> "Line":
        return Line(self.values[which], self.bundles[which], self.fields[which])


class Ruler(NamedTuple):
    """One way to count columns."""

    unit: str
    skipped: Array  # The positions of the bytes that take no room.
    origins: Array  # For each field, where its column 0 is.

    def widths(self, starts: Array, ends: Array) -> Array:
        before, after = np.searchsorted(self.skipped, starts), np.searchsorted(self.skipped, ends)
        return np.asarray(ends - starts - after + before)

    def columns(self, line: Line) -> Array:
        return self.widths(self.origins[line.fields], line.values.starts)

    def places(self, line: Line) -> Array:
        """Rising numbers, which are equal for pieces that stand under each other."""
        return np.asarray(line.bundles << 32 | self.columns(line))


def _rulers(file: Fields) -> Iterator[Ruler]:
    """Toolbox counts the bytes after the marker. Other programs and people count characters."""
    data = file.data
    if file.is_utf8:
        yield Ruler("bytes", np.empty(0, np.int64), file.inners)
    follows = data & 0xC0 == 0x80
    yield Ruler("characters", np.flatnonzero(follows), file.inners)
    yield Ruler("characters, with the marker", np.flatnonzero(follows), file.starts)
    combining = (data == 0xCC) | (data == 0xCD) & (np.roll(data, -1) < 0xB0)
    yield Ruler("letters, without accents", np.flatnonzero(follows | combining), file.inners)


def best_ruler(file: Fields, words: Line, others: list[Line]) -> Ruler:
    """The one by which the most words have something right under them."""
    best, most = None, -1
    for ruler in _rulers(file):
        places = ruler.places(words)
        hits = sum(int(_among(places, ruler.places(line)).sum()) for line in others)
        if hits > most:
            best, most = ruler, hits
        if hits == len(places) * len(others):
            break
    assert best is not None
    return best


def _among(places: Array, others: Array) -> Array:
    return np.asarray(np.append(others, -1)[np.searchsorted(others, places)] == places)


def word_openers(line: Line) -> Array:
    """Which pieces no hyphen joins to the one before."""
    joined = has_hyphen(line.values, 0) | np.roll(has_hyphen(line.values, -1), 1)
    return np.asarray(~joined | (np.diff(line.bundles, prepend=-1) > 0))


def link(ruler: Ruler, upper: Line, optional: Array, lower: Line, opens: Array) -> Array:
    """For each lower piece the upper one that it belongs to, or -1 where the lines do not fit.

    Each piece that `opens` begins what belongs to another upper one. Where the numbers agree, the
    order decides, and otherwise the columns. The `optional` upper pieces may have nothing.
    """
    size = max(upper.bundles.max(initial=0), lower.bundles.max(initial=0)) + 1

    def count(line: Line, which: Array) -> Array:
        return np.bincount(line.bundles[which], minlength=size)

    above, below = ruler.places(upper), ruler.places(lower)
    owners = np.searchsorted(above, below, "right") - 1
    bare, astray = ~optional & ~_among(above, below), opens & ~_among(below, above)
    # A piece astray may be the rest of a tag with a space, if the line is in step at its end.
    at_end = astray & (np.diff(lower.bundles, append=-1) != 0)
    in_step = (count(lower, astray) <= _ASTRAY * count(lower, opens)) & (count(lower, at_end) == 0)
    fits = in_step | (count(upper, bare) == 0)
    owners[~fits[lower.bundles] | (np.append(upper.bundles, -1)[owners] != lower.bundles)] = -1
    # In a line that is in step, a gap left on purpose shows that the numbers agree by chance.
    reach = np.append(below + lower.values.lengths, -1)[np.searchsorted(below, above, "right") - 1]
    has_gap = in_step & (count(upper, bare & (reach < above)) > 0)
    for takers in (~optional, np.ones(len(above), bool)):
        agree = (count(upper, takers) == count(lower, opens)) & ~has_gap
        own = agree[lower.bundles]
        owners[own] = np.flatnonzero(takers & agree[upper.bundles])[np.cumsum(opens[own]) - 1]
    return owners


def parted(ruler: Ruler, upper: Line, tags: Line) -> Line:
    """Toolbox leaves no space after a tag that fills its column, as in `-SUFFN`."""
    above, below, values = ruler.places(upper), ruler.places(tags), tags.values
    room = np.append(above, 1 << 62)[np.searchsorted(above, below, "right")] - below
    long = np.flatnonzero((room < values.lengths) & _among(below, above))
    rests = Strings(values.data, values.starts[long] + room[long], values.ends[long])
    long = long[Index(values.hashes()).find(rests.hashes()) >= 0]
    uneven = np.bincount(tags.bundles, minlength=upper.bundles.max(initial=0) + 1)
    uneven = uneven != np.bincount(upper.bundles, minlength=len(uneven))
    long = long[uneven[tags.bundles[long]]]
    cuts = values.starts[long] + room[long]
    spans = np.insert(values.starts, long + 1, cuts), np.insert(values.ends, long, cuts)
    bundles, fields = (np.insert(x, long, x[long]) for x in (tags.bundles, tags.fields))
    return Line(Strings(values.data, *spans), bundles, fields)


def cells(line: Line, owners: Array) -> Layer:
    """The pieces of each owner as one value, for a tag may have a space inside."""
    values, owners = line.values[owners >= 0], owners[owners >= 0]
    firsts, lasts = np.diff(owners, prepend=-1) != 0, np.diff(owners, append=-1) != 0
    return Layer(Strings(values.data, values.starts[firsts], values.ends[lasts]), owners[firsts])


def padding(columns: Array, widths: Array, bundles: Array) -> Array:
    """The spaces before each new piece: up to its column, or one where the last was too wide."""
    first = np.diff(bundles, prepend=-1) > 0
    packed = np.cumsum(widths + 1) - widths - 1
    # A piece is shifted as far as any before it in its bundle; bundles are lifted clear of others.
    lift = np.cumsum(first) * (int(packed.max(initial=0) + columns.max(initial=0)) + 1)
    starts = np.maximum.accumulate(columns - packed + lift) - lift + packed
    return np.asarray(starts - np.where(first, 0, np.roll(starts + widths, 1)))

"""Which cells of Toolbox's interlinear lines stand under which."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, repeat
from operator import add, sub
from typing import NamedTuple
from unicodedata import normalize

from simtag.formats.field.analyses import word_starts
from simtag.formats.field.toolbox.fields import Field
from simtag.formats.joints import JOINTS

_CELL = re.compile(r"([^\0- ]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_ASTRAY = 1 / 4  # With a greater share of cells off their columns, the others may fit by chance.
_SAME_SPELLING = 0.6  # The share of letters that a line of words has in common with its morphemes.
_LONGEST_LINE = 1000  # Letters. Comparing them takes quadratic time.
_COMMON = 5  # A cell that occurs so often is no accident.


class Cells(NamedTuple):
    """What stands between the spaces of a line."""

    values: list[str]
    columns: list[int]


def cells_in(field: Field) -> list[str]:
    return _CELL.findall(field.value)


class Ruler(NamedTuple):
    """One way to count columns."""

    name: str
    width: Callable[[str], int]
    counts_marker: bool = False

    def origin(self, marker: str) -> int:
        return len(marker) + 2 if self.counts_marker else 0

    def cells(self, field: Field) -> Cells:
        parts = _CELL.split(field.value)
        widths = map(len if field.value.isascii() else self.width, parts)
        return Cells(
            parts[1::2], list(accumulate(widths, initial=self.origin(field.marker)))[1:-1:2]
        )


# Toolbox counts the bytes after the marker. Other programs and people count characters.
RULERS = [
    Ruler("bytes", lambda text: len(text.encode())),
    Ruler("characters", len),
    Ruler("characters, with the marker", len, counts_marker=True),
    Ruler("letters, without accents", lambda text: len(_ACCENTS.sub("", text))),
]


def best_ruler(pairs: Sequence[tuple[Field, Field]], is_utf8: bool) -> Ruler:
    """The one by which the most words have something right under them."""

    def hits(ruler: Ruler) -> int:
        return sum(len({*ruler.cells(a).columns} & {*ruler.cells(b).columns}) for a, b in pairs)

    plain = all(
        a.value.isascii() and b.value.isascii() and len(a.marker) == len(b.marker) for a, b in pairs
    )
    return RULERS[not is_utf8] if plain else max(RULERS[not is_utf8 :], key=hits)


def link(
    upper: Cells, optional: Sequence[bool], lower: Cells, opens: Sequence[bool]
) -> list[int] | None:
    """For each lower cell, the upper one that it belongs to; None where the lines do not fit.

    Each cell that `opens` begins what belongs to another upper one. Where the numbers agree, the
    order decides, and otherwise the columns. The `optional` upper cells may have nothing.
    """
    above, below = upper.columns, lower.columns
    if above == below:
        return list(range(len(above)))
    starts, heads, groups = set(below), set(above), sum(opens)
    bare = [
        x for x, may_lack in zip(above, optional, strict=True) if not may_lack and x not in starts
    ]
    astray = [x for x, is_first in zip(below, opens, strict=True) if is_first and x not in heads]
    # A cell astray may be the rest of a tag with a space, if the line is in step at its end.
    in_step = len(astray) <= _ASTRAY * groups and astray[-1:] != below[-1:]

    def is_gap(column: int) -> bool:
        before = bisect_right(below, column) - 1
        return before < 0 or below[before] + len(lower.values[before].encode()) < column

    # In a line that is in step, a gap left on purpose shows that the numbers agree by chance.
    if not (in_step and any(map(is_gap, bare))):
        required = [i for i, may_lack in enumerate(optional) if not may_lack]
        for takers in (range(len(above)), required):
            if len(takers) == groups:
                return [takers[number - 1] for number in accumulate(opens)]
    owners = [bisect_right(above, column) - 1 for column in below]
    return owners if (in_step or not bare) and owners[0] >= 0 else None


def _letters(cells: Sequence[str]) -> tuple[str, list[int]]:
    """Without accents or capitals, and for each letter the number of its cell."""
    plain = ["".join(filter(str.isalnum, normalize("NFD", cell.lower()))) for cell in cells]
    return "".join(plain), [number for number, cell in enumerate(plain) for _ in cell]


def link_by_spelling(words: Sequence[str], morphemes: Sequence[str]) -> list[int] | None:
    """As `link`, for morphemes whose columns have drifted: each goes to the word that it spells."""
    (upper, word_of), (lower, morpheme_of) = _letters(words), _letters(morphemes)
    if not upper or max(len(upper), len(lower)) > _LONGEST_LINE:
        return None
    matcher = SequenceMatcher(None, upper, lower, autojunk=False)
    if matcher.ratio() < _SAME_SPELLING:
        return None
    votes = [Counter[int]() for _ in morphemes]
    for above, below, size in matcher.get_matching_blocks():
        for i in range(size):
            votes[morpheme_of[below + i]][word_of[above + i]] += 1
    found = [max(own, key=own.__getitem__, default=None) for own in votes]
    owners: list[int] = []
    for number, (owner, opens) in enumerate(zip(found, word_starts(morphemes), strict=True)):
        last = owners[-1] if owners else -1
        if owner is None:  # It takes a word that is left over, unless a hyphen joins it.
            following = next((x for x in found[number:] if x is not None), len(words))
            owner = last + (opens and (following > last + 1 or morphemes[number][-1] in JOINTS))
        owners.append(min(max(owner, 0), len(words) - 1))
    return owners


def parted(lower: Cells, upper: Cells, counts: Counter[str], ruler: Ruler) -> Cells:
    """Toolbox may leave no space after a value that fills its column, as in `-SUFFN` or `pronv`.

    Such a cell is cut into two that are commoner than it, or else where the next column begins.
    """
    bare_columns = set(upper.columns) - set(lower.columns)

    def cut_at(cell: str, column: int) -> int:
        def rarer_half(i: int) -> int:
            return min(counts[cell[:i]], counts[cell[i:]])

        best = max(range(1, len(cell)), key=rarer_half, default=0)
        if best and rarer_half(best) > counts[cell]:
            return best
        inner = (i for i in range(1, len(cell)) if column + ruler.width(cell[:i]) in bare_columns)
        return next(inner, 0) if column in upper.columns and counts[cell] < _COMMON else 0

    cells, missing = Cells([], []), len(upper.values) - len(lower.values)
    for cell, column in zip(*lower, strict=True):
        while missing > 0 and (at := cut_at(cell, column)):
            cells.values.append(cell[:at])
            cells.columns.append(column)
            cell, column, missing = cell[at:], column + ruler.width(cell[:at]), missing - 1
        cells.values.append(cell)
        cells.columns.append(column)
    return cells


def aligned(rows: Sequence[Sequence[str]], columns: Sequence[int], ruler: Ruler) -> list[str]:
    """Lines with each cell in its column, or as far left as the widest cell before it allows."""
    widths = [list(map(len if "".join(row).isascii() else ruler.width, row)) for row in rows]
    starts, free = [], 0
    for column, widest in zip(columns, map(max, *widths, repeat(0)), strict=True):
        starts.append(column if column > free else free)
        free = starts[-1] + widest + 1
    lines = []
    for row, own in zip(rows, widths, strict=True):
        gaps = map(sub, starts, [0, *map(add, starts, own)])
        lines.append("".join([" " * gap + cell for gap, cell in zip(gaps, row, strict=True)]))
    return lines

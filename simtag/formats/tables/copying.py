"""Writing tags into a copy of the user's own rows, with every other cell kept."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import EXTRAS, MORPHOLOGY, Columns, in_order
from simtag.formats.format import Writing
from simtag.formats.lines.grid import Grid
from simtag.formats.tables.roles import Roles
from simtag.system.files import Block
from simtag.text.strings import Strings, ranges


class Plan(NamedTuple):
    """Where each new column goes: to its own place, or to a new one from `width` on."""

    roles: Roles
    places: dict[str, int]
    width: int
    stale: list[int]  # An earlier run's confidences and the like, which no longer hold.

    @classmethod
    def of(cls, roles: Roles, width: int, columns: Columns, writing: Writing) -> "Plan":
        own = roles.columns
        if "tag" not in own and writing.tag_column in own.keys() - columns.keys():
            own = {"tag": own[writing.tag_column], **own}
        # Without a header, a column is known by its place, so those before it are filled.
        names = [x for x in in_order(columns) if x in columns or not (roles.headings or x in own)]
        names += [name for name in columns if name in MORPHOLOGY and name not in names]
        if not writing.guessed and "tag" not in own and own.keys() & {"upos", "xpos"}:
            names.remove("tag")
        width = max(width, max(own.values()) + 1)
        new = [name for name in names if name not in own]
        places = {name: own[name] if name in own else width + new.index(name) for name in names}
        stale = [own[x] for x in EXTRAS if x in own and x not in columns and writing.guessed]
        return cls(roles, places, width, stale)

    @property
    def added(self) -> dict[int, str]:
        return {place: name for name, place in self.places.items() if place >= self.width}

    def final_place(self, column: int) -> int:
        return column - sum(stale < column for stale in self.stale)

    def values(self, grid: Grid, rows: Array, columns: Columns) -> dict[int, Strings]:
        """The new cells of each column."""
        for name in self.roles.unproven & columns.keys() if self.roles.tagset else ():
            self._refuse_other_values(grid, rows, name)
        blank = Strings.repeat("_", len(rows))
        return {place: columns.get(name, blank) for name, place in self.places.items()}

    def _refuse_other_values(self, grid: Grid, rows: Array, name: str) -> None:
        cells = grid.cells(rows, self.places[name]).stripped()
        filled = np.flatnonzero(~cells.blank())
        known = Strings.of([tag.upper() for tag in self.roles.tagset]).hashes()
        tags = np.isin(cells[filled].map(str.upper).hashes(), known)
        if name != "tag" or 2 * tags.sum() < len(tags):
            grid.refuse(
                rows[filled[~tags]],
                lambda _: (
                    f"column {self.places[name] + 1} is empty above, and its value here would be "
                    f"lost; say where the {name} goes, as in --columns {name}={self.width + 1}"
                ),
            )

    def rewritten(self, grid: Grid, rows: Array, columns: Columns) -> Array:
        values, added = self.values(grid, rows, columns), self.added
        wider = rows[grid.widths[rows] > self.width]
        if added and len(wider):  # Cells beyond the usual ones make room.
            gap = Strings.zip(len(wider), "\t" * len(added), grid.cells(wider, self.width))
            grid = _grid(grid, grid.rewritten(wider, {self.width: gap}))
        text = grid.rewritten(rows, values) if values else grid.data
        header = self.roles.header_row + 1 - grid.first_line
        if added and self.roles.headings and 0 <= header < len(grid.widths):
            names = {place: Strings.of([name]) for place, name in added.items()}
            text = _grid(grid, text).rewritten(np.array([header]), names)
        if self.stale:
            headed = self.roles.headings and 0 <= header < len(grid.widths)
            text = _without(
                _grid(grid, text), np.append(rows, header) if headed else rows, self.stale
            )
        return text


def _grid(like: Grid, text: Array) -> Grid:
    return Grid(like.name, Block(text.tobytes(), like.first_line))


def _without(grid: Grid, rows: Array, columns: list[int]) -> Array:
    """The text without these columns, each of which goes with the tab after or before it."""
    keep = np.ones(len(grid.data), bool)
    for column in columns:
        cells = grid.cells(rows[grid.widths[rows] > max(column, 1)], column)
        keep[ranges(cells.starts - bool(column), cells.lengths + 1)] = False
    return np.asarray(grid.data[keep])


def rewritten(
    grid: Grid, rows: Array, roles: Roles, width: int, columns: Columns, guessed: bool = True
) -> Array:
    """For rows without a header, which have at least `width` columns."""
    width = max(width, int(grid.widths[rows].max(initial=0)))
    return Plan.of(roles, width, columns, Writing(guessed=guessed)).rewritten(grid, rows, columns)


def cells_of(words: Strings, columns: Columns) -> list[Strings | str]:
    """The pieces of a line of tab-separated cells."""
    pieces: list[Strings | str] = [words]
    for cells in in_order(columns).values():
        pieces += ["\t", cells]
    return pieces

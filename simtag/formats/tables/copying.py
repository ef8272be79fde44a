"""Writing tags into a copy of the user's own rows, with every other cell kept."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import EXTRAS, MORPHOLOGY, OWN_PREFIX, TAG_COLUMNS, Columns, in_order
from simtag.formats.lines.grid import Grid
from simtag.formats.reading import Writing
from simtag.formats.tables.headings import role_of
from simtag.formats.tables.roles import ColumnRoles
from simtag.formats.tables.table import Table, WordRows
from simtag.formats.tables.workbook_writing import Changes
from simtag.system.errors import Option
from simtag.system.files import Block
from simtag.text.batch import Copy
from simtag.text.strings import Strings, ranges


class Plan(NamedTuple):
    """Where each new column goes: to its own place, or to a new one from `width` on."""

    roles: ColumnRoles
    places: dict[str, int]
    added: dict[int, str]  # The headings of the new columns.
    width: int
    stale: list[int]  # An earlier run's confidences and the like, which no longer hold.

    @classmethod
    def of(
        cls,
        roles: ColumnRoles,
        width: int,
        columns: Columns,
        writing: Writing,
        own: Collection[str] = (),
    ) -> Plan:
        """`own` are the columns that an earlier run filled."""
        found = dict(roles.columns)
        if "tag" not in found and writing.tag_column in found.keys() - columns.keys():
            found["tag"] = found[writing.tag_column]
        # Without a header, a column is known by its place, so those before it are filled.
        names = [x for x in in_order(columns) if x in columns or not (roles.headings or x in found)]
        names += [name for name in columns if name in MORPHOLOGY and name not in names]
        if not writing.guessed and "tag" not in found and found.keys() & {"upos", "xpos"}:
            names = [name for name in names if name != "tag"]
        width, wishes = max(width, max(found.values()) + 1), {name: name for name in names}
        found = {x: i for i, x in enumerate(roles.headings) if x.startswith(OWN_PREFIX)} | found
        earlier_extras = writing.earlier_extras(found, own if roles.headings else EXTRAS)
        if roles.headings:
            own = {*own, *roles.named, *roles.empty}
            present = {*found, *map(role_of, roles.headings)}
            wishes = {name: writing.name_for(name, present, own) for name in names}
            if "tag" in roles.guessed - own and writing.guessed and not writing.keep:
                del found["tag"]  # It holds tags, but is not headed so.
        new = [name for name in names if wishes[name] not in found]
        places = {x: width + new.index(x) if x in new else found[wishes[x]] for x in names}
        stale = [found[x] for x in earlier_extras if x not in wishes.values()]
        added = {places[name]: wishes[name] for name in new}
        return cls(roles, places, added, width, stale)

    def final_place(self, column: int) -> int:
        return column - sum(stale < column for stale in self.stale)

    def values(self, grid: Grid, rows: Array, columns: Columns) -> dict[int, Strings]:
        """The new cells of each column."""
        unproven = (self.roles.empty - self.roles.named) & columns.keys()
        for name in unproven if self.roles.tagset else ():
            if name in self.roles.guessed or name not in TAG_COLUMNS:
                self._refuse_other_values(grid, rows, name)
        blank = Strings.repeat("_", len(rows))
        return {place: columns.get(name, blank) for name, place in self.places.items()}

    def _refuse_other_values(self, grid: Grid, rows: Array, name: str) -> None:
        """The column was taken only because its first rows are empty."""
        cells = grid.cells(rows, self.places[name]).stripped()
        filled = np.flatnonzero(~cells.blank())
        known = Strings.of([tag.upper() for tag in self.roles.tagset]).hashes()
        tags = np.isin(cells[filled].map(str.upper).hashes(), known)
        option = Option("columns", f"{name}={self.width + 1}")
        if name != "tag" or 2 * tags.sum() < len(tags):
            grid.refuse(
                rows[filled[~tags]],
                lambda _: (
                    f"column {self.places[name] + 1} is empty above, and its value here would be "
                    f"lost; say where the {name} goes, as in {option}"
                ),
            )

    def rewritten(self, grid: Grid, rows: Array, columns: Columns) -> bytes:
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
            changed = np.append(rows, header) if headed else rows
            text = _without(_grid(grid, text), changed, self.stale)
        return text.tobytes()


def _grid(old: Grid, text: Array) -> Grid:
    return Grid(old.name, Block(text.tobytes(), old.first_line))


def _without(grid: Grid, rows: Array, columns: list[int]) -> Array:
    """The text without these columns, each of which goes with the tab after or before it."""
    keep = np.ones(len(grid.data), bool)
    for column in columns:
        cells = grid.cells(rows[grid.widths[rows] > max(column, 1)], column)
        keep[ranges(cells.starts - bool(column), cells.lengths + 1)] = False
    return np.asarray(grid.data[keep])


@dataclass
class TableCopy(Copy):
    """Gives tab-separated rows, which the writer turns into its own dialect."""

    found: WordRows
    writing: Writing
    own: Collection[str]
    _plans: dict[tuple[str, ...], Plan] = field(default_factory=dict)

    @property
    def table(self) -> Table:
        return self.found.table

    @property
    def rows_above(self) -> int:
        """How many of its rows are the title and the header."""
        return max(self.table.roles.header_row + 2 - self.found.grid.first_line, 0)

    def plan(self, columns: Columns) -> Plan:
        if (names := tuple(columns)) not in self._plans:
            roles, width = self.table.roles, self.table.widest
            self._plans[names] = Plan.of(roles, width, columns, self.writing, self.own)
        return self._plans[names]

    def _by_row(self, columns: Columns) -> Columns:
        positions = self.found.positions
        return columns if positions is None else {k: v[positions] for k, v in columns.items()}

    def rewritten(self, columns: Columns) -> bytes:
        return self.plan(columns).rewritten(self.found.grid, self.found.rows, self._by_row(columns))

    def places(self, columns: Columns) -> dict[str, int]:
        """Of the word and of these columns, in the copy."""
        plan = self.plan(columns)
        places = {"word": self.table.roles.columns["word"], **plan.places}
        return {name: plan.final_place(i) for name, i in places.items()}

    def headings(self, columns: Columns) -> tuple[str, ...]:
        plan, roles = self.plan(columns), self.table.roles
        names = dict.fromkeys(range(plan.width), "") | {i: x for x, i in plan.places.items()}
        names |= {roles.columns["word"]: "word"} | plan.added | dict(enumerate(roles.headings))
        return tuple(names[i] for i in sorted(names) if i not in plan.stale)

    def changes(self, columns: Columns) -> Changes:
        """The cells of a worksheet that differ."""
        (table, grid, rows, _), plan = self.found, self.plan(columns)
        values = plan.values(grid, rows, self._by_row(columns))
        values |= dict.fromkeys(plan.stale, Strings.repeat("", len(rows)))
        changes: Changes = defaultdict(dict)
        for column, cells in values.items():
            differ = cells.hashes() != grid.cells(rows, column).stripped().hashes()
            for row, cell in zip(rows[differ].tolist(), cells[differ].tolist(), strict=True):
                changes[row + 1][column] = cell
        if table.roles.headings and table.roles.header_row >= 0:
            changes[table.roles.header_row + 1] = plan.added
        return changes

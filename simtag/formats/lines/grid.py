"""Lines of tab-separated cells, which can be changed while every other byte stays."""

from collections.abc import Callable

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.formats.reading import check_token_lengths
from simtag.system.errors import SimtagError
from simtag.system.files import Block
from simtag.text.appending import pooled
from simtag.text.strings import SLACK, Strings, append_bytes, byte_array

_TAB, _LF, _CR = b"\t\n\r"


class Grid:
    def __init__(self, name: str, block: Block) -> None:
        self.name, self.first_line = name, block.line
        # A missing last line break is supplied, so that files can follow each other.
        self.text = text = block.without_marks()
        self.data = byte_array(text if text.endswith(b"\n") else text + b"\n")
        self._stops, self._first_stop = _index(self.data)
        self.widths = np.diff(self._first_stop)

    def cells(self, rows: Array, column: int, last: int | None = None) -> Strings:
        """A column, or all from it to `last`. A row that is too short has an empty cell."""
        spans = _cells(self.data, self._stops, self._first_stop, rows, column, last or column)
        return Strings(self.data, *spans)

    def lines(self) -> Strings:
        """Every line, without the white space around it."""
        return self.cells(np.arange(len(self.widths)), 0, len(self.data)).stripped()

    def refuse(self, rows: Array, problem: Callable[[int], str]) -> None:
        """Stop at the first of these rows, if there is one."""
        if len(rows):
            raise SimtagError(problem(rows[0]), file=self.name, place=self.first_line + rows[0])

    def words(self, rows: Array, column: int) -> Strings:
        words = self.cells(rows, column)
        check_token_lengths(words, self.name, lambda i: self.first_line + rows[i])
        return words

    def rewritten(self, rows: Array, values: dict[int, Strings]) -> Array:
        """The text with new values in some columns of these rows, which grow if need be."""
        if not (columns := sorted(values)):
            return self.data
        pool, starts, ends = pooled([values[column] for column in columns], len(rows))
        size = len(self.data) + int((ends - starts).sum()) + len(rows) * columns[-1] + SLACK
        cells = self.data, self._stops, self._first_stop
        return _rewrite(*cells, rows, np.array(columns), pool, starts, ends, size)


@kernel
def _index(data: Array) -> tuple[Array, Array]:
    """Where each cell stops, and the number of each line's first cell."""
    cells = lines = 0
    for i in range(len(data)):
        cells += data[i] == _TAB
        lines += data[i] == _LF
    stops, first_stop = np.empty(cells + lines + 1, np.int32), np.zeros(lines + 1, np.int64)
    count = np.uint64(0)
    for i in range(len(data)):
        stops[count] = i  # Overwritten until the cell ends: cheaper than a branch.
        count += np.uint64((data[i] == _TAB) | (data[i] == _LF))
    line = 0
    for cell in range(cells + lines):
        if data[stops[cell]] == _LF:
            line += 1
            first_stop[line] = cell + 1
    return stops, first_stop


@helper
def _span(data: Array, stops: Array, first_stop: Array, row: int, column: int) -> tuple[int, int]:
    last = first_stop[row + 1] - 1
    cell = min(first_stop[row] + column, last)
    start, end = (np.int64(stops[cell - 1]) + 1 if cell else 0), np.int64(stops[cell])
    while cell == last and end > start and data[end - 1] == _CR:
        end -= 1
    return (start if first_stop[row] + column <= last else end), end  # type: ignore[return-value]


@kernel
def _cells(
    data: Array, stops: Array, first_stop: Array, rows: Array, column: int, last: int
) -> tuple[Array, Array]:
    starts, ends = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        starts[i], ends[i] = _span(data, stops, first_stop, rows[i], column)
        if last != column:
            ends[i] = _span(data, stops, first_stop, rows[i], last)[1]
    return starts, ends


@kernel
def _rewrite(
    data: Array,
    stops: Array,
    first_stop: Array,
    rows: Array,
    columns: Array,
    pool: Array,
    starts: Array,
    ends: Array,
    size: int,
) -> Array:
    text = np.empty(size, np.uint8)
    cursor = copied = 0
    for i in range(len(rows)):
        width = first_stop[rows[i] + 1] - first_stop[rows[i]]
        for k in range(len(columns)):
            start, end = _span(data, stops, first_stop, rows[i], columns[k])
            cursor = append_bytes(text, cursor, data, copied, start)
            while width <= columns[k]:
                text[cursor] = _TAB
                cursor, width = cursor + 1, width + 1
            cursor = append_bytes(text, cursor, pool, starts[k, i], ends[k, i])
            copied = end
    return text[: append_bytes(text, cursor, data, copied, len(data))]

"""A table of figures as a file."""

from collections.abc import Iterable, Sequence

from simtag.formats.files.outputs import check_output
from simtag.formats.tables.rows import ENDINGS, Row, write_rows
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, extension

DECIMALS = 4


def check_table(path: PathLike | None, inputs: Iterable[PathLike | None], force: bool) -> None:
    """Stop before any work if the table could not be written."""
    if path is None:
        return
    if extension(path) not in ENDINGS:
        raise SimtagError("name the table .csv, .tsv or .xlsx", file=path)
    check_output(path, "report", inputs, force)


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Row], force: bool) -> None:
    rounded = ([round(x, DECIMALS) if isinstance(x, float) else x for x in row] for row in rows)
    write_rows(path, "report", header, rounded, force)

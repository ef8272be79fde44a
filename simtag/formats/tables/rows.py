"""Other commands' results as a table, in the format that the file's name asks for."""

import codecs
from collections.abc import Iterable, Sequence

from simtag.formats.files.outputs import replacing
from simtag.formats.tables.dialect import COMMAS, TABS
from simtag.formats.tables.quoting import hide
from simtag.formats.tables.workbook_writing import new_workbook
from simtag.system.paths import PathLike, extension

ENDINGS = (".tsv", ".csv", ".xlsx")
type Row = Sequence[str | float | None]


def tabbed(rows: Iterable[Row]) -> bytes:
    lines = ("\t".join(["" if x is None else hide(str(x)) for x in row]) + "\n" for row in rows)
    return "".join(lines).encode(errors="replace")


def write_rows(
    path: PathLike | None,
    kind: str,
    header: Sequence[str],
    rows: Iterable[Row],
    force: bool = False,
    *,
    tsv_header: bool = True,
) -> None:
    """As .csv, as .xlsx, or else with tabs. Strings stay text, and None is an empty cell."""
    ending, rows = extension(path or ""), list(rows)
    if ending not in (".csv", ".xlsx"):
        data = TABS.from_tabs(tabbed([header] * tsv_header + rows))
    else:
        text = tabbed([header, *rows])
        numeric = [i for i in range(len(header)) if all(_is_number(row[i]) for row in rows)]
        if ending == ".xlsx":
            data = new_workbook(text, numeric=numeric)
        else:
            data = codecs.BOM_UTF8 + COMMAS.from_tabs(text, bool(numeric))
    with replacing(path, kind, force) as stream:
        stream.write(data)


def _is_number(value: str | float | None) -> bool:
    return value is None or (not isinstance(value, str | bool) and abs(value) < float("inf"))

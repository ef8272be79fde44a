"""Results as aligned text or as JSON. Nothing here reads markup, so users' words stay text."""

import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from simtag.cli.commands import Flag
from simtag.system.errors import json_printable, printable

TableFile = Annotated[
    str | None,
    Flag("-o", "--output", metavar="FILE", help="Also write the table, as .csv, .tsv or .xlsx."),
]


def as_json(value: Any) -> None:
    print(json_printable(json.dumps(value, ensure_ascii=False, indent=2)))


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, dict):
        return ", ".join(f"{cell(key)} {cell(item)}" for key, item in value.items()) or "-"
    if isinstance(value, list | tuple):
        return " ".join(map(cell, value)) or "-"
    return "-" if value is None else printable(str(value))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]], align: str) -> None:
    """`align` has an l or an r for each column."""
    from rich.cells import cell_len

    lines = [list(map(cell, row)) for row in ([header] if header else []) + list(rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        pads = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = (
            t + pad if side == "l" else pad + t
            for t, pad, side in zip(line, pads, align, strict=True)
        )
        print("  ".join(cells).rstrip())

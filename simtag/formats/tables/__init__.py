"""Tables: a word and its tag in each row."""

from functools import partial

from simtag.formats.base import EXTRAS, MORPHOLOGY, Format, batchwise
from simtag.formats.tables import lists, table


def _delimited(name: str, endings: tuple[str, ...], contents: str) -> Format:
    spreadsheet = name == "csv"
    return Format(
        name,
        endings,
        contents,
        table.read,
        partial(table.recognise, spreadsheet),
        batchwise(partial(table.renderer, spreadsheet)),
        {"tag", *MORPHOLOGY, *EXTRAS},
        entries=lists.entries,
    )


FORMATS = [
    _delimited(
        "tsv", (".tsv", ".tab"), "A word and its tag on each line; a blank line ends a sentence"
    ),
    _delimited("csv", (".csv",), "The same for spreadsheets"),
]

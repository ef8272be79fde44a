"""Tables: a word and its tag in each row, or running text in cells."""

from functools import partial

from simtag.formats.columns import EXTRAS, GLOSSING, MORPHOLOGY, TRANSLATION
from simtag.formats.format import CERTAIN, UNLIKE, Format, batchwise
from simtag.formats.tables import lists, reading, workbook, writing

_HOLDS = {"tag", *MORPHOLOGY, *GLOSSING, *EXTRAS, TRANSLATION, "documents"}


def _delimited(name: str, endings: tuple[str, ...], contents: str) -> Format:
    spreadsheet = name == "csv"
    return Format(
        name,
        endings,
        contents,
        reading.read,
        partial(reading.recognise, spreadsheet),
        batchwise(partial(writing.renderer, spreadsheet)),
        _HOLDS,
        family="table",
        entries=lists.entries,
    )


FORMATS = [
    _delimited(
        "tsv",
        (".tsv", ".tab"),
        "A [table](tables.md) with a word and its tag on each line; a blank line ends a sentence",
    ),
    _delimited("csv", (".csv",), "The same for spreadsheets"),
    Format(
        "xlsx",
        (".xlsx",),
        "The same as an [Excel workbook](tables.md#workbooks)",
        reading.read,
        lambda source, _: CERTAIN if workbook.is_workbook(source) else UNLIKE,
        writing.write_workbook,
        _HOLDS,
        family="table",
        entries=lists.entries,
    ),
]

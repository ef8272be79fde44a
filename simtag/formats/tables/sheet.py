"""The sheet in which suggested words are annotated."""

import codecs
import os
from collections.abc import Iterable, Mapping
from typing import Any

from simtag.formats.tables.answers import exact_copy
from simtag.formats.tables.dialect import Dialect
from simtag.formats.tables.rows import ENDINGS, tabbed
from simtag.formats.tables.workbook_writing import new_workbook
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, extension
from simtag.system.replacing import write_atomically

# After the column to fill in, where the text has them.
_FURTHER = ("choices", "morphemes", "gloss", "translation", "place")


def refuse_existing_sheet(path: PathLike) -> None:
    if os.path.isfile(path):
        raise SimtagError("exists already, and may hold your tags; choose a new name", file=path)
    if path != "-" and extension(path) not in ENDINGS:
        raise SimtagError("name the sheet .xlsx, .csv or .tsv", file=path)


def _cell(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def write_sheet(
    suggestions: Iterable[Mapping[str, Any]],
    path: PathLike,
    sentences: bool,
    tags: Iterable[str] = (),
) -> None:
    """Only what is in the column "tag" counts as annotation. A workbook offers `tags` there."""
    items, ending = list(suggestions), extension(path)
    shown = ["form"] if sentences else ["before", "form", "after"]
    keys = ["sentence", "word", *shown, "guess", "tag"]
    keys += [key for key in _FURTHER if any(key in item for item in items)]
    header = [{"word": "id", "form": "word"}.get(key, key) for key in keys]
    rows = [[_cell(item.get(key)) for key in keys] for item in items]
    # A copy that no spreadsheet changes, from which 7 is read as 007 again.
    exact = [exact_copy([item[key] for key in shown]) for item in items]
    if any(exact):
        header.append("exact")
        rows = [[*row, copy] for row, copy in zip(rows, exact, strict=True)]
    text = tabbed([header, *rows])
    if ending == ".xlsx":
        data = new_workbook(text, numeric=(0, 1), tags=list(tags))
    else:
        data = codecs.BOM_UTF8 + Dialect("\t" if ending == ".tsv" else ",", True).from_tabs(text)
    with write_atomically(path) as stream:
        stream.write(data)

"""The sheet in which suggested words are annotated."""

import codecs
import os
from collections.abc import Iterable
from typing import Any

from simtag.formats.tables.dialect import Dialect
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, extension
from simtag.system.replacing import write_atomically


def refuse_existing_sheet(path: PathLike) -> None:
    if os.path.isfile(path):
        raise SimtagError(f"{path}: exists already, and may hold your tags; choose a new name")
    if path != "-" and extension(path) not in (".csv", ".tsv"):
        raise SimtagError(f"{path}: name the sheet .csv or .tsv")


def write_sheet(suggestions: Iterable[dict[str, Any]], path: PathLike, sentences: bool) -> None:
    """Only what is typed into the empty column "tag" counts as annotation."""
    shown = ["form"] if sentences else ["before", "form", "after"]
    header = [
        "sentence",
        "id",
        *("word" if key == "form" else key for key in shown),
        "guess",
        "tag",
    ]
    rows = [
        [str(item[key] or "") for key in ("sentence", "word", *shown, "guess")] + [""]
        for item in suggestions
    ]
    style = Dialect("\t" if extension(path) == ".tsv" else ",", quoted=True)
    with write_atomically(path) as stream:
        stream.write(codecs.BOM_UTF8 + style.spreadsheet([header, *rows]))

"""The types of output: which names each may have, and which an existing file is."""

import io
import json
import os
import re
import zipfile
from contextlib import suppress

from simtag.formats import registry
from simtag.formats.files import authorship
from simtag.formats.format import most
from simtag.formats.lines import text
from simtag.formats.reading import Purpose, Reading
from simtag.system.errors import SimtagError
from simtag.system.files import begins_archive, open_bytes
from simtag.system.paths import PathLike, extension

CORPUS, PLAIN_TEXT, OTHER, EMPTY = "corpus", "text", "file of another program", "empty"
SAVED = ("model", "thesaurus")

_TABLES = (".tsv", ".csv", ".xlsx", ".txt", ".tab")
_ENDINGS = {
    "plot": (".png", ".svg", ".pdf"),
    "export": (*_TABLES, ".vec"),
    "lexicon": _TABLES,
    "report": (*_TABLES, ".json"),
}
_FOREIGN = {".pdf", ".png", ".svg", ".jpg", ".jpeg", ".doc", ".xls", ".ods", ".rtf", ".vec"}
# What follows the last dot of `run.2` or `tmp.Xq3vB81kZp` is not meant as an ending.
_ENDING = re.compile(r"\.(?!\d+$)\w{1,9}")
_PLOT = re.compile(rb"(?s)\x89PNG|%PDF-|\s*<(\?xml.{,400}<)?svg\b")
_NUMBER = r"-?\d+(\.\d+)?(e-?\d+)?%?"
_PROSE_WORDS = 4  # Fewer are a placeholder rather than a text.


def family(kind: str) -> str:
    """The formats are all one kind."""
    return kind if kind in (*SAVED, *_ENDINGS) else CORPUS


def _taken(ending: str) -> bool:
    """Whether people and programs expect something particular of a file with this ending."""
    return ending in _FOREIGN or ending[1:] in SAVED or bool(registry.by_ending("_" + ending))


def refuse_ending(path: PathLike, kind: str, also: str | None = None) -> None:
    """`also` is a further ending to allow; with "*", any that is not another kind's."""
    ending = extension(path)
    written = [x for format in registry.FORMATS if format.write for x in format.endings[:1]]
    usual = [f".{kind}"] if kind in SAVED else _ENDINGS.get(kind, written)
    if not _ENDING.fullmatch(ending) or ending in (*usual, also):
        return
    if family(kind) == CORPUS and (
        ending == ".txt" or any(format.write for format in registry.by_ending(path))
    ):
        return
    if _taken(ending) or not (also == "*" or kind in (*SAVED, "lexicon")):
        raise SimtagError(
            f"{ending} is no ending for {article(family(kind))}; use "
            f"{', '.join(dict.fromkeys(usual))}",
            file=path,
        )


def article(kind: str) -> str:
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"


def _saved_kind(path: str) -> str | None:
    """None if it is too damaged to tell."""
    with suppress(SimtagError), open_bytes(path) as stream:
        whole = stream if stream.seekable() else io.BytesIO(stream.read())
        with zipfile.ZipFile(whole) as archive:
            return str(json.loads(archive.read("manifest.json"))["simtag"])
    return None


def _table_kind(lines: list[str], gapless: bool) -> str | None:
    if re.fullmatch(r"\d+ \d+", lines[0]) and most(rf"\S.*?( {_NUMBER}){{2}}", lines[1:]):
        return "export"
    rows = [re.split("\t" if "\t" in lines[0] else ",", line) for line in lines]
    scored = [row[-1] for row in rows[1:] if len(row) == 3 and not re.fullmatch(_NUMBER, row[1])]
    if gapless and len(scored) > 0.9 * (len(rows) - 1) and most(r"-?\d+\.\d{4,}", scored):
        return "export"
    if gapless and rows[0][:2] == ["word", "tag"]:
        forms = [row[0] for row in rows[1:] if row[0].isalpha()]
        return "lexicon" if len(forms) > 2 and forms == sorted(forms) else None
    figures = most(_NUMBER, [cell for row in rows[1:] for cell in row[1:]], 0.6)
    return "report" if gapless and figures else None


def kind_of(path: str, wanted: str) -> str:
    """What an existing file holds. A damaged model or thesaurus passes for the one `wanted`."""
    if held := authorship.holds(path):
        return held if held in _ENDINGS else CORPUS
    try:
        with open_bytes(path) as stream:
            start = stream.read(1000)
        if begins_archive(start):
            return _saved_kind(path) or (wanted if wanted in SAVED else "model")
        if not start or _PLOT.match(start):
            return "plot" if start else EMPTY
        reading = Reading(purpose=Purpose.CONTENTS)
        source = reading.open(path)
        format = registry.format_of(source, reading)
    except SimtagError:
        return OTHER if os.path.exists(path) else EMPTY  # Another run may be replacing it.
    if "\0" in source.head:
        return CORPUS if format.name == "xlsx" else OTHER
    if not source.lines:
        return EMPTY
    if table := _table_kind(source.lines, not re.search(r"\n\s*\n", source.head)):
        return table
    if format is text.FORMAT:
        return PLAIN_TEXT if len(source.head.split()) >= _PROSE_WORDS else CORPUS
    return CORPUS if format.write else OTHER

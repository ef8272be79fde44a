"""The list of formats. Help texts, detection, folder walking and the docs all follow it."""

import re
from dataclasses import replace
from functools import cache

from simtag.formats import documents, field, jsonl, tables
from simtag.formats.format import CERTAIN, Format, most
from simtag.formats.lines import conllu, interlinear, slash, text, vertical
from simtag.formats.reading import Purpose, Reading
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.system.paths import PathLike, extension
from simtag.text.tokenizer import PARAGRAPHS

# Of formats that a file resembles equally, the first wins.
FORMATS = [
    text.FORMAT,
    conllu.FORMAT,
    conllu.PLUS,
    *field.FORMATS,
    *documents.FORMATS,
    jsonl.FORMAT,
    vertical.FORMAT,
    slash.FORMAT,
    *tables.FORMATS,
    interlinear.FORMAT,
]
READABLE = ", ".join(format.name for format in FORMATS if format.read)
WRITABLE = ", ".join(format.name for format in FORMATS if format.write)
_ENDING = CERTAIN // 2
_TAGGED_ROW = r"(\d+\t)?\S+(\t\S+(\t\S*)*|[ ,;]+[A-Z][A-Z\d$_-]*)|</?\w+( [^<>]*)?/?>"


def named(name: str) -> Format:
    for format in FORMATS:
        if format.name == name:
            return format
    raise SimtagError(f"unknown format {name!r}; use {READABLE}")


def by_ending(path: PathLike) -> list[Format]:
    return _with_ending(extension(path))


@cache
def _with_ending(ending: str) -> list[Format]:
    return [format for format in FORMATS if ending in format.endings]


def _plainly_tagged(source: Source) -> bool:
    """Whether the lines are so clearly words and tags that no text would look the same."""
    return most(_TAGGED_ROW, source.lines) or slash.tags_recur(source)


def _in_columns(source: Source) -> bool:
    ends = [re.split("[ ,;|]", line)[-1] for line in source.lines]
    return "\t" in source.head or _plainly_tagged(source) or 2 * len(set(ends)) <= len(ends)


def format_of(source: Source, reading: Reading) -> Format:
    """The format asked for, or else the one that the name and the first bytes show."""
    if reading.format:
        return named(reading.format)
    if reading.purpose is Purpose.RAW_TEXT and _plainly_tagged(source):
        reading = replace(reading, purpose=Purpose.CONTENTS, layout=PARAGRAPHS)
    endings = {format.name for format in by_ending(source.path)}
    if any(reading.layout) and reading.purpose is not Purpose.ANNOTATION:
        endings = endings or {text.FORMAT.name}
    elif reading.purpose.wants_labels:
        endings -= {text.FORMAT.name}
    scores = {x.name: x.recognise(source, reading) + _ENDING for x in FORMATS if x.name in endings}
    if max(scores.values(), default=0) < CERTAIN + _ENDING:  # Else no other need be asked.
        scores = {
            x.name: scores[x.name] if x.name in scores else x.recognise(source, reading)
            for x in FORMATS
        }
    best = named(max(scores, key=scores.__getitem__))
    # Short lines of text are no table of words and tags, unless one has to be there.
    unsure = (
        best in tables.FORMATS
        and scores[best.name] < _ENDING
        and reading.purpose is Purpose.CONTENTS
    )
    if unsure and not (reading.columns or _in_columns(source)):
        return text.FORMAT
    return best


def table() -> list[str]:
    """The lines of the table in docs/formats.md."""
    lines = ["| Format | Endings | Contents | Written |", "|---|---|---|---|"]
    for format in FORMATS:
        endings = ", ".join(f"`{ending}`" for ending in format.endings)
        written = "" if not format.write else "into a copy" if format.edits_copy else "yes"
        lines.append(f"| `{format.name}` | {endings} | {format.contents} | {written} |")
    return lines

"""The list of formats. Help texts, detection, folder walking and the docs all follow it."""

from simtag.formats import conllu, documents, field, jsonl, slash, tables, text, vertical
from simtag.formats.base import Format
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike, extension

# Of formats that a file resembles equally, the first wins.
FORMATS = [
    text.FORMAT,
    conllu.FORMAT,
    *field.FORMATS,
    *documents.FORMATS,
    jsonl.FORMAT,
    vertical.FORMAT,
    slash.FORMAT,
    *tables.FORMATS,
]
READABLE = ", ".join(format.name for format in FORMATS if format.read)
WRITABLE = ", ".join(format.name for format in FORMATS if format.write)


def named(name: str) -> Format:
    for format in FORMATS:
        if format.name == name:
            return format
    raise SimtagError(f"unknown format {name!r}; use {READABLE}")


def by_ending(path: PathLike) -> list[Format]:
    ending = extension(path)
    return [format for format in FORMATS if ending in format.endings]

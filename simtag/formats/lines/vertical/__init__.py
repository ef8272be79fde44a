"""Vertical files of Sketch Engine, CWB and TreeTagger: a token a line, among structure lines."""

import re

from simtag.formats.columns import EXTRAS, MORPHOLOGY
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, Format, most
from simtag.formats.lines.vertical.reading import read
from simtag.formats.lines.vertical.structure import STRUCTURE, attributes
from simtag.formats.lines.vertical.writing import write
from simtag.formats.reading import Reading
from simtag.system.files import Source
from simtag.system.paths import extension

__all__ = ["FORMAT", "STRUCTURE", "attributes"]

_TREETAGGER = re.compile(r"\tSENT\t|\t(?:<unknown>|@card@)\r?\n")


def _recognise(source: Source, reading: Reading) -> int:
    hopeful = reading.purpose.wants_labels or extension(source.path) != ".txt"
    if hopeful and "\t" in source.head and _TREETAGGER.search(source.head):
        lines = [line for line in source.lines if not STRUCTURE.fullmatch(line)]
        if most(r"[^\t]+\t[A-Z$,.:`'(#)][^\t]*\t[^\t]+", lines, 0.99):
            return CERTAIN
    if not source.head.lstrip().startswith("<") or not STRUCTURE.fullmatch(source.lines[0]):
        return UNLIKE
    tokens = [line for line in source.lines if not STRUCTURE.fullmatch(line)]
    return LIKELY if not tokens or most(r"\S+(\t.*)?", tokens) else UNLIKE


FORMAT = Format(
    "vertical",
    (".vert", ".vrt", ".vertical", ".prevert"),
    "Sketch Engine, CWB and TreeTagger",
    read,
    _recognise,
    write,
    {"tag", *MORPHOLOGY, *EXTRAS, "spacing", "documents"},
)

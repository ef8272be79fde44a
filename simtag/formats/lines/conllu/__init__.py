"""CoNLL-U and CoNLL-U Plus. A file is written back with only the predictions changed."""

import re
from functools import partial

from simtag.formats.columns import EXTRAS, GLOSSING, MORPHOLOGY, TRANSLATION
from simtag.formats.format import CERTAIN, UNLIKE, Format, batchwise, most
from simtag.formats.lines.conllu.cells import ANNOTATION, MISC, USUAL
from simtag.formats.lines.conllu.objects import token_lists
from simtag.formats.lines.conllu.reading import declared_fields, parse, read
from simtag.formats.lines.conllu.writing import ConlluWriter
from simtag.formats.reading import Reading
from simtag.system.files import Source

__all__ = ["ANNOTATION", "FORMAT", "MISC", "PLUS", "parse", "token_lists"]


def _recognise(source: Source, reading: Reading) -> int:
    if "\t" not in source.head and "#" not in source.head:
        return UNLIKE
    if declared_fields(source.head) not in (None, USUAL):
        return UNLIKE
    body = [line for line in source.lines[:50] if not line.startswith("#")]
    rows = most(r"\d+([-.]\d+)?(\t[^\t]*){9}", body, 0.4)
    return CERTAIN if rows or re.match(r"\s*# (sent_id|newdoc)\b", source.head) else UNLIKE


def _recognise_plus(source: Source, reading: Reading) -> int:
    return UNLIKE if declared_fields(source.head) is None else CERTAIN


_HOLDS = {
    "tag",
    *MORPHOLOGY,
    *GLOSSING,
    *EXTRAS,
    TRANSLATION,
    "multiwords",
    "spacing",
    "documents",
    "syntax",
    "misc",
}
FORMAT = Format(
    "conllu",
    (".conllu",),
    "Universal Dependencies",
    read,
    _recognise,
    batchwise(partial(ConlluWriter, False)),
    _HOLDS,
)
PLUS = Format(
    "conllup",
    (".conllup", ".cupt"),
    "CoNLL-U Plus, whose first line names the columns",
    read,
    _recognise_plus,
    batchwise(partial(ConlluWriter, True)),
    {*_HOLDS, "columns"},
    family="conllu",
)

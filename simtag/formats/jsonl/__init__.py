"""JSON Lines: a sentence a line, with its text, its tokens and their character offsets."""

import re

from simtag.formats.columns import EXTRAS, GLOSSING, MORPHOLOGY, TRANSLATION
from simtag.formats.format import LIKELY, UNLIKE, Format, batchwise
from simtag.formats.jsonl.reading import read
from simtag.formats.jsonl.writing import RecordWriter

_OPENING = re.compile(r'\s*\{\s*"')

FORMAT = Format(
    "jsonl",
    (".jsonl", ".ndjson"),
    "A JSON object a line",
    read,
    lambda source, reading: LIKELY if _OPENING.match(source.head) else UNLIKE,
    batchwise(RecordWriter),
    {"tag", *MORPHOLOGY, *GLOSSING, *EXTRAS, TRANSLATION, "spacing", "documents", "keys"},
)

"""Interlinear texts and dictionaries from Toolbox and Shoebox."""

from dataclasses import replace

from simtag.formats.columns import GLOSSING, TRANSLATION
from simtag.formats.field.files import Guesses, field_format
from simtag.formats.field.toolbox import dictionary, writing
from simtag.formats.field.toolbox.fields import first_markers
from simtag.formats.field.toolbox.reading import ToolboxTexts
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Source
from simtag.text.batch import Batch

_SURE_MARKERS = {"_sh", "ref", "ELANBegin", "tx", "t", "txt", "text", "mb"}


class ToolboxFile(ToolboxTexts):
    def copy(self, guesses: Guesses | None) -> bytes:
        return self.fields.encoded(writing.splices(self, guesses) if guesses else [])


def _recognise(source: Source, reading: Reading) -> int:
    named = {name.lstrip("\\") for name in reading.markers.values()}
    is_text = (_SURE_MARKERS | named).intersection(first_markers(source))
    return CERTAIN if is_text and not dictionary.is_one(source) else UNLIKE


_TEXTS = field_format(
    "toolbox",
    (".tbt", ".sht"),
    "[Toolbox texts](field.md#toolbox), told by their markers",
    ToolboxFile,
    _recognise,
    {"tag", *GLOSSING, TRANSLATION, "documents"},
)


def _read(source: Source, reading: Reading) -> Jobs:
    """--from toolbox may be given for a folder that also has the dictionary."""
    assert _TEXTS.read
    if not dictionary.is_one(source):
        return _TEXTS.read(source, reading)
    if reading.purpose is not Purpose.CONTENTS:
        raise SimtagError("this is a word list; give it with ", Option("lexicon"), file=source.name)
    return iter([lambda: dictionary.entries(source, reading)])


def _entries(source: Source, reading: Reading) -> Batch:
    return next(_read(source, replace(reading, purpose=Purpose.CONTENTS)))()


FORMAT = replace(_TEXTS, read=_read, entries=_entries)
DICTIONARY = Format(
    "toolbox-dictionary",
    (),
    "[A dictionary](field.md#dictionaries) from Toolbox, told by its markers; a word list",
    recognise=lambda source, reading: CERTAIN if dictionary.is_one(source) else UNLIKE,
    entries=dictionary.entries,
)

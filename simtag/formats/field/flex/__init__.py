"""Interlinear texts from FieldWorks Language Explorer. Its guesses are not annotation."""

from simtag.formats import xml
from simtag.formats.columns import GLOSSING, TRANSLATION
from simtag.formats.field.files import Guesses, field_format
from simtag.formats.field.flex import writing
from simtag.formats.field.flex.reading import FlexTexts
from simtag.formats.format import CERTAIN, UNLIKE
from simtag.formats.reading import Reading
from simtag.system.files import Source

_WITH_ITEMS = "flextext-items"


class FlexFile(FlexTexts):
    def copy(self, guesses: Guesses | None) -> bytes:
        as_items = bool(self.reading.output and self.reading.output.format == _WITH_ITEMS)
        return self.tree.copy(writing.splices(self, guesses, as_items) if guesses else ())


def _recognise(source: Source, reading: Reading) -> int:
    is_flex = "<interlinear-text" in source.head and xml.root_name(source) == "document"
    return CERTAIN if is_flex else UNLIKE


_HOLDS = {"tag", *GLOSSING, "confidence", "gloss_confidence", TRANSLATION, "documents"}
_CONTENTS = "[FLEx interlinear texts](field.md#flex); guesses go into notes"
_OTHER_TOOLS = (
    "The same with guessed tags as `pos` items, [for other tools than FLEx](field.md#flex)"
)
FORMATS = [
    field_format("flextext", (".flextext",), _CONTENTS, FlexFile, _recognise, _HOLDS),
    field_format(_WITH_ITEMS, (), _OTHER_TOOLS, FlexFile, lambda *_: UNLIKE, _HOLDS, "flextext"),
]

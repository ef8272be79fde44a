"""ELAN's annotation files, and its tab-delimited export."""

from simtag.formats import xml
from simtag.formats.columns import EXTRAS, GLOSSING, MORPHOLOGY, TRANSLATION
from simtag.formats.field.elan import export, writing
from simtag.formats.field.elan.reading import TieredFile
from simtag.formats.field.elan.signatures import Signatures
from simtag.formats.field.elan.tiers import EafTree
from simtag.formats.field.files import Guesses, field_format
from simtag.formats.format import CERTAIN, UNLIKE
from simtag.formats.reading import Reading
from simtag.system.files import Source


class ElanFile(TieredFile):
    def __init__(self, source: Source, reading: Reading) -> None:
        self._tree = tree = EafTree(source)
        super().__init__(source, reading, tree.tiers, Signatures(tree.tiers, tree.properties))

    def copy(self, guesses: Guesses | None) -> bytes:
        return self._tree.copy(writing.splices(self._tree, self, guesses) if guesses else ())


def _open_export(source: Source, reading: Reading) -> TieredFile:
    return TieredFile(source, reading, export.tiers(source), Signatures([], {}))


def _recognise(source: Source, reading: Reading) -> int:
    return CERTAIN if xml.root_name(source) == "ANNOTATION_DOCUMENT" else UNLIKE


_HOLDS = {"tag", *MORPHOLOGY, *GLOSSING, *EXTRAS, TRANSLATION, "documents"}
_EXPORT = "[ELAN's tab-delimited export](field.md#elans-tables-and-cldf)"
FORMATS = [
    field_format("elan", (".eaf",), "[ELAN's tiers](field.md#elan)", ElanFile, _recognise, _HOLDS),
    field_format("elan-table", (), _EXPORT, _open_export, export.recognise),
]

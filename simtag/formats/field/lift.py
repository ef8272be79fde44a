"""LIFT dictionaries, from FLEx, WeSay and others, as word lists."""

from collections.abc import Iterator
from typing import Any

from simtag.formats import xml
from simtag.formats.field.dictionaries import DictionaryEntry, word_list
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Reading
from simtag.system.files import Source
from simtag.system.garbage import not_collected
from simtag.text.batch import Batch

# LIFT leaves out the hyphen that its morph type implies.
_AFFIXES = {
    "prefix": "{}-",
    "suffix": "-{}",
    "infix": "-{}-",
    "enclitic": "={}",
    "proclitic": "{}=",
}


def _forms(element: Any) -> Iterator[str]:
    for form in element:
        if form.tag == "form" and "audio" not in form.get("lang", ""):
            yield from (xml.text_of(text) for text in form if text.tag == "text")


class _Entries:
    def __init__(self, reading: Reading) -> None:
        self._unit, self.gloss_language = reading.unit, reading.tiers.get("gloss")

    def _add_sense(self, sense: Any, entry: DictionaryEntry) -> None:
        tag = gloss = ""
        for child in sense:
            if (name := child.tag) == "grammatical-info":
                tag = child.get("value", "").strip()
            elif name == "gloss" and not gloss:
                self.gloss_language = self.gloss_language or child.get("lang")
                gloss = xml.text_of(child) if child.get("lang") == self.gloss_language else ""
            elif name == "subsense":
                self._add_sense(child, entry)
        entry.senses.append((tag, gloss))
        entry.names.append(sense.get("id", ""))

    def of(self, element: Any) -> list[DictionaryEntry]:
        entry, kind = DictionaryEntry([], names=[element.get("id", "")]), ""
        for child in element:
            if (name := child.tag) in ("lexical-unit", "citation", "variant"):
                entry.forms += _forms(child)
            elif name == "sense":
                self._add_sense(child, entry)
            elif name == "trait" and child.get("name") == "morph-type":
                kind = child.get("value", "")
            if name == "variant" or (
                name == "relation" and child.find("trait[@name='variant-type']") is not None
            ):
                entry.mains += filter(None, [child.get("ref")])
        if kind not in _AFFIXES and "fix" not in kind:
            return [entry]
        hyphenated = [_AFFIXES.get(kind, "-{}").format(form.strip("-=")) for form in entry.forms]
        bound = DictionaryEntry(hyphenated, entry.senses, mains=entry.mains, has_categories=False)
        if "fix" in kind and self._unit != "morpheme":
            return [bound]
        entry.senses = [(tag, "") for tag, _ in entry.senses]
        return [entry, bound]


@not_collected()
def entries(source: Source, reading: Reading) -> Batch:
    reader, found, count = _Entries(reading), [], 0
    for element in xml.finished(source.name, source.raw, ["entry"]):
        if not element.get("dateDeleted"):
            found += reader.of(element)
            count += 1
        xml.release(element)
    return word_list(source.name, found, {"entries": count})


FORMAT = Format(
    "lift",
    (".lift",),
    "[A dictionary](field.md#dictionaries) from FLEx or WeSay; a word list",
    recognise=lambda source, reading: CERTAIN if xml.root_name(source) == "lift" else UNLIKE,
    entries=entries,
)

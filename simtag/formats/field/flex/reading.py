"""Reading FLExText, a few phrases at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from simtag.formats import xml
from simtag.formats.document import Morpheme, Sentence, Text, Word
from simtag.formats.field.analyses import has_letters
from simtag.formats.field.files import FieldFile
from simtag.formats.reading import Reading
from simtag.formats.summaries import LEFT_OUT
from simtag.formats.times import from_milliseconds
from simtag.system.errors import SimtagError, log
from simtag.system.files import Source

_ROLE_OF_TYPE = {"txt": "word", "pos": "tag", "msa": "tag", "gls": "gloss"}
_INFLECTION_CLASS = re.compile(r"\s+\([^()]*\)$")


def is_approved(element: Element) -> bool:
    return element.get("analysisStatus", "humanApproved") in ("", "humanApproved")


def _texts(phrase: Element) -> list[Element]:
    return phrase.findall("item[@type='txt']")


class FlexTexts(FieldFile):
    def __init__(self, source: Source, reading: Reading) -> None:
        super().__init__(source, reading)
        self.tree = xml.Tree(source)
        self.systems: dict[str, str | None] = {}  # The writing system that is read, for each role.
        self._formless, self._to_copy = 0, reading.output is not None
        found: dict[Element, Text] = {}
        for _ in self.tree.growing():
            ready = list(self._finished_phrases())
            self._choose_systems([phrase for _, phrase in ready])
            for text, phrase in ready:
                found.setdefault(text, Text()).sentences.append(self._sentence(phrase))
        if self.tree.top.find(".//interlinear-text") is None:
            raise SimtagError("holds no FLEx text; export it again as FLExText", file=self.name)
        for element, own in found.items():
            items = self._items(element, any_system=True)
            named = {"id": items.get("title-abbreviation"), "title": items.get("title")}
            own.metadata = {key: value for key, value in named.items() if value}
        self.texts = list(found.values())
        for role, system in self.systems.items():
            plural = "glosses" if role == "gloss" else f"{role}s"
            self.understood[f"writing system of {plural}"] = str(system)
        if count := self._formless:
            self.understood[f"{LEFT_OUT}: words with no form in that writing system,"] = count
            notice = "%s: %d words have no form in %s, and are left out."
            log.warning(notice, self.name, count, self.systems["word"])

    def _finished_phrases(self) -> Iterator[tuple[Element, Element]]:
        """Each with its text. They are taken out of the tree, which so stays small."""
        for text in self.tree.top.iter("interlinear-text"):
            for phrases in [*text.iter("phrases")] if text.get("read") is None else ():
                # Some exports call a phrase a word.
                done = [x for x in phrases if self.tree.has_ended(x)]
                del phrases[: len(done)]
                yield from ((text, x) for x in done if x.tag in ("phrase", "word"))
            for paragraphs in text.iterfind("paragraphs"):
                del paragraphs[:-1]
            if self.tree.has_ended(text):
                text.set("read", "")

    def _choose_systems(self, phrases: list[Element]) -> None:
        """The one asked for, or else the one that most of the first items have."""
        counts: dict[str, Counter[str | None]] = {}
        missing = {kind: x for kind, x in _ROLE_OF_TYPE.items() if x not in self.systems}
        for phrase in phrases if missing else ():
            words = phrase.find("words")
            items = words.iter("item") if words is not None and len(words) else _texts(phrase)
            for item in items:
                role = missing.get(item.get("type", ""))
                if role and is_approved(item) and xml.text_of(item):
                    counts.setdefault(role, Counter())[item.get("lang")] += 1
        for role, found in counts.items():
            asked = self.reading.tiers.get(role)
            self.systems[role] = asked if asked in found else found.most_common(1)[0][0]

    def _items(self, parent: Element, any_system: bool = False) -> dict[str | None, str]:
        """The first value of each type. An analysis has to be approved."""
        values: dict[str | None, str] = {}
        for item in parent:
            if item.tag != "item" or (kind := item.get("type", "")) in values:
                continue
            role = None if any_system else _ROLE_OF_TYPE.get(kind)
            if role and item.get("lang") != self.systems.get(role):
                continue
            if (role in (None, "word") or is_approved(item)) and (value := xml.text_of(item)):
                values[kind] = value
        return values

    def _sentence(self, phrase: Element) -> Sentence:
        own = self._items(phrase, any_system=True)
        elements = (x for words in phrase.findall("words") for x in words if x.tag == "word")
        glosses = (x for x in phrase if x.get("type") == "gls")
        return Sentence(
            list(filter(None, map(self._word, elements))),
            self._items(phrase).get("txt") or own.get("txt", ""),  # Its code may be a stray one.
            {x.get("lang", ""): text for x in glosses if (text := xml.text_of(x))},
            own.get("segnum"),
            phrase.get("speaker"),
            from_milliseconds(phrase.get("begin-time-offset")),
            from_milliseconds(phrase.get("end-time-offset")),
            line=self.tree.line(phrase),
            anchor=phrase if self._to_copy else None,
        )

    def _word(self, element: Element) -> Word | None:
        values, anchor = self._items(element), element if self._to_copy else None
        if "txt" not in values:
            if mark := values.get("punct"):  # Words in another writing system are exported so too.
                return Word(mark, anchor, is_punctuation=not has_letters(mark))
            self._formless += "txt" in self._items(element, any_system=True)
            return None
        word, analysis = Word(values["txt"], anchor), element.find("morphemes")
        if analysis is None or is_approved(analysis):
            word.tag, word.gloss = values.get("pos"), values.get("gls")
        if analysis is not None and is_approved(analysis):
            word.morphemes = list(filter(None, map(self._morpheme, analysis)))
        return word

    def _morpheme(self, element: Element) -> Morpheme | None:
        values, morph_type = self._items(element), element.get("type", "")
        if "txt" not in values:
            return None
        gloss, tag = values.get("gls"), values.get("msa")
        return Morpheme(
            values["txt"],
            gloss and values.get("glsPrepend", "") + gloss + values.get("glsAppend", ""),
            _INFLECTION_CLASS.sub("", tag) if tag and tag[-1] == ")" else tag,
            is_stem="fix" not in morph_type and "clitic" not in morph_type,
            anchor=element if self._to_copy else None,
        )

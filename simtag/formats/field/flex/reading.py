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


class FlexTexts(FieldFile):
    def __init__(self, source: Source, reading: Reading) -> None:
        super().__init__(source, reading)
        self.tree = xml.Tree(source)
        self.systems: dict[str, str | None] = {}  # The writing system that is read, for each role.
        self._formless = 0
        found: dict[Element, Text] = {}
        for _ in self.tree.growing():
            ready = list(self._finished_phrases())
            self._choose_systems([phrase for _, phrase in ready])
            for text, phrase in ready:
                found.setdefault(text, Text()).sentences.append(self._sentence(phrase))
        if self.tree.top.find(".//interlinear-text") is None:
            raise SimtagError("holds no FLEx text; export it again as FLExText", file=self.name)
        for element, own in found.items():
            items = self._items(element)
            named = {"id": items.get("title-abbreviation"), "title": items.get("title")}
            own.metadata = {key: value for key, value in named.items() if value}
        self.texts = list(found.values())
        self.understood |= {
            f"writing system of {role}{'es' if role == 'gloss' else 's'}": str(x)
            for role, x in self.systems.items()
        }
        if self._formless:
            self.understood[f"{LEFT_OUT}: words with no form in that writing system,"] = (
                self._formless
            )
            notice = "%s: %d words have no form in %s, and are left out."
            log.warning(notice, self.name, self._formless, self.systems["word"])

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
            for item in (words if words is not None and len(words) else phrase).iter("item"):
                role = missing.get(item.get("type", ""))
                if role and (role == "word" or words) and is_approved(item) and xml.text_of(item):
                    counts.setdefault(role, Counter())[item.get("lang")] += 1
        for role, found in counts.items():
            asked = self.reading.tiers.get(role)
            self.systems[role] = asked if asked in found else found.most_common(1)[0][0]

    def _items(
        self, parent: Element, systems: dict[str, str | None] | None = None
    ) -> dict[str | None, str]:
        """The first approved value of each type; with `systems`, only in those."""
        values: dict[str | None, str] = {}
        for item in parent:
            get = item.attrib.get
            if item.tag != "item" or (kind := get("type")) in values:
                continue
            role = _ROLE_OF_TYPE.get(kind or "") if systems else None
            if (
                systems
                and role
                and (get("lang") != systems.get(role) or (role != "word" and not is_approved(item)))
            ):
                continue
            if value := xml.text_of(item):
                values[kind] = value
        return values

    def _sentence(self, phrase: Element) -> Sentence:
        own, anchored = self._items(phrase), self.reading.output is not None
        lists = phrase.findall("words")
        found = (self._word(x, anchored) for words in lists for x in words if x.tag == "word")
        glosses = (x for x in phrase.iterfind("item") if x.get("type") == "gls")
        return Sentence(
            list(filter(None, found)),
            # A stray language code loses no sentence.
            ""
            if any(map(len, lists)) and "txt" not in own
            else self._items(phrase, self.systems).get("txt") or own.get("txt", ""),
            {x.get("lang", ""): text for x in glosses if (text := xml.text_of(x))},
            own.get("segnum"),
            phrase.get("speaker"),
            from_milliseconds(phrase.get("begin-time-offset")),
            from_milliseconds(phrase.get("end-time-offset")),
            line=self.tree.line(phrase),
            anchor=phrase if anchored else None,
        )

    def _word(self, element: Element, anchored: bool) -> Word | None:
        values = self._items(element, self.systems)
        if "txt" not in values:
            if mark := values.get("punct"):  # Words in another writing system are exported so too.
                return Word(
                    mark, element if anchored else None, is_punctuation=not has_letters(mark)
                )
            self._formless += "txt" in self._items(element)
            return None
        word, analysis = (
            Word(values["txt"], element if anchored else None),
            element.find("morphemes"),
        )
        if analysis is None or is_approved(analysis):
            word.tag, word.gloss = values.get("pos"), values.get("gls")
        if analysis is not None and is_approved(analysis):
            word.morphemes = list(filter(None, (self._morpheme(x, anchored) for x in analysis)))
        return word

    def _morpheme(self, element: Element, anchored: bool) -> Morpheme | None:
        values, kind = self._items(element, self.systems), element.get("type", "")
        if "txt" not in values:
            return None
        gloss, tag = values.get("gls"), values.get("msa")
        return Morpheme(
            values["txt"],
            gloss and values.get("glsPrepend", "") + gloss + values.get("glsAppend", ""),
            _INFLECTION_CLASS.sub("", tag) if tag and tag[-1] == ")" else tag,
            is_stem="fix" not in kind and "clitic" not in kind,
            anchor=element if anchored else None,
        )

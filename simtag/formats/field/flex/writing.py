"""Guesses in a copy of FLExText.

FLEx's importer takes every `pos` item for a person's work, whatever its status, and adds analyses
and categories to the project for it. A note on a phrase arrives as a note and touches nothing.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from simtag.formats import joints, xml
from simtag.formats.columns import GLOSS
from simtag.formats.document import Morpheme, Sentence
from simtag.formats.field.analyses import has_letters, is_unknown
from simtag.formats.field.files import Guesses, checksum
from simtag.formats.field.flex.reading import FlexTexts, is_approved
from simtag.formats.splicing import Splice
from simtag.formats.xml import escape

_GUESS = "guessByStatisticalAnalysis"  # The schema's status for the items that simtag adds.
_OPENING = "simtag guesses: "
_NOTE = re.compile(rf"({_OPENING}.*) \[(\w{{4}})\]")


def _item(kind: str, system: str | None, value: str, status: str = "") -> str:
    status = f' analysisStatus="{status}"' if status else ""
    return f'<item type="{kind}" lang="{escape(system or "")}"{status}>{escape(value)}</item>'


def _is_unchanged_note(item: Element) -> bool:
    found = item.get("type") == "note" and _NOTE.fullmatch(xml.text_of(item))
    return bool(found and checksum(found[1]) == found[2])


class _PhraseWriter:
    def __init__(self, file: FlexTexts, guesses: Guesses, as_items: bool) -> None:
        self.tree, self.guesses, self.as_items = file.tree, guesses, as_items
        self.word_system, self.tags = file.systems.get("word"), guesses.columns.get("tag", [])
        self.has_glosses = GLOSS in guesses.columns
        # That of the file's own analyses, or else its first that is not the language studied.
        languages = self.tree.top.iter("language")
        others = (x.get("lang") for x in languages if x.get("vernacular") not in ("true", "1"))
        self.system = file.systems.get("tag") or file.systems.get("gloss") or next(others, "en")
        self.has_old_items = _GUESS.encode() in self.tree.data

    def _added(self, parent: Element, item: str) -> Splice:
        """After the last child, and set off as the first is."""
        indent = self.tree.indent(parent[0]) if len(parent) else ""
        return self.tree.appending(parent, indent + item)

    def _guess(self, position: int) -> str:
        """As in `ti-mika ‘PST-see’ (0.912) v (0.987)`."""
        guesses, told = self.guesses, []
        if self.has_glosses and (morphemes := guesses.morphemes(position)):
            [forms], [glosses] = joints.as_cells(morphemes, joined=True)
            told.append(f"{forms} ‘{glosses}’{self._confidence('gloss_confidence', position)}")
        is_wanted = self.tags and not self.as_items and guesses.is_new(position)
        if is_wanted and not guesses.is_label(position, "tag"):
            told.append(self.tags[position] + self._confidence("confidence", position))
        return " ".join(told)

    def _confidence(self, column: str, position: int) -> str:
        values = self.guesses.columns.get(column)
        return f" ({values[position]})" if values and values[position] else ""

    def _note(self, span: range) -> str:
        forms = self.guesses.forms
        told = ((forms[i], self._guess(i)) for i in span if has_letters(forms[i]))
        entries = "; ".join([f"{form} = {guess}" for form, guess in told if guess])
        note = " ".join((_OPENING + entries).split())
        return f"{note} [{checksum(note)}]" if entries else ""

    def _tag_item(self, position: int, kind: str) -> str:
        """A label from the page is the person's, and so may be imported as theirs."""
        if not self.tags or not has_letters(self.guesses.forms[position]):
            return ""
        if self.guesses.is_label(position, "tag"):
            return _item(kind, self.system, self.tags[position], "humanApproved")
        wanted = self.as_items and self.guesses.is_new(position)
        return _item(kind, self.system, self.tags[position], _GUESS) if wanted else ""

    def _old_words(self, sentence: Sentence, span: range) -> Iterator[Splice]:
        items = sentence.anchor.iter("item") if self.has_old_items else ()
        gone = {x for x in items if x.get("analysisStatus") == _GUESS}
        for position in span:
            unit = self.guesses.units[position]
            kind = "msa" if isinstance(unit, Morpheme) else "pos"
            if unit and unit.anchor is not None and (item := self._tag_item(position, kind)):
                gone.update(self._in_the_way(unit.anchor, kind, is_label=_GUESS not in item))
                yield self._added(unit.anchor, item)
        yield from map(self.tree.removing, gone)

    def _in_the_way(self, parent: Element, kind: str, is_label: bool) -> Iterator[Element]:
        for old in parent:
            if old.get("type") == kind and old.get("lang") == self.system:
                if is_label or not is_approved(old) or is_unknown(xml.text_of(old)):
                    yield old
            elif is_label and old.tag == "morphemes" and not is_approved(old):
                yield old  # Beside a guessed analysis, the label would not count.

    def _new_words(self, phrase: Element, span: range) -> Iterator[Splice]:
        """For a phrase that had only its text, where there are items to put on its words."""
        forms, items = self.guesses.forms, [self._tag_item(i, "pos") for i in span]
        if any(items):
            item_types = ("txt" if has_letters(forms[i]) else "punct" for i in span)
            rows = zip(item_types, span, items, strict=True)
            words = "".join(
                f"<word>{_item(x, self.word_system, forms[i])}{item}</word>" for x, i, item in rows
            )
            if (old := phrase.find("words")) is not None:
                yield self.tree.appending(old, words)
            else:
                text = [x for x in phrase if x.get("type") == "txt"][-1]
                yield self.tree.after(text, f"<words>{words}</words>")

    def phrase(self, sentence: Sentence, span: range) -> Iterator[Splice]:
        phrase = sentence.anchor
        if not sentence.words:
            yield from self._new_words(phrase, span)
        elif self.as_items or self.has_old_items or self.guesses.has_labels:
            yield from self._old_words(sentence, span)
        yield from map(self.tree.removing, filter(_is_unchanged_note, phrase))
        if note := self._note(span):
            yield self._added(phrase, _item("note", self.system, note))


def splices(file: FlexTexts, guesses: Guesses, as_items: bool) -> list[Splice]:
    writer = _PhraseWriter(file, guesses, as_items)
    return [
        splice for sentence, span in guesses.sentences for splice in writer.phrase(sentence, span)
    ]

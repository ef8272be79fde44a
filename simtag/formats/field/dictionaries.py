"""LIFT and Toolbox dictionaries as word lists: each form of an entry with each category."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from simtag.formats import markup
from simtag.formats.base import CERTAIN, UNLIKE, Format, Reading
from simtag.formats.field import fields, interlinear
from simtag.formats.field.fields import Fields
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings

if TYPE_CHECKING:
    from lxml.etree import _Element

# The markers of the Multi-Dictionary Formatter, and others that projects often use.
_HEADWORDS, _CATEGORIES = "lx lex lexeme hw", "ps pos p cat pn"
_VARIANTS = "va a alt lc var pdv sg pl 1s 2s 3s 4s 1d 2d 3d 4d 1p 1e 1i 2p 3p 4p"
_SUBENTRY, _MAIN_ENTRY = "se", "mn"
_HOMONYM_NUMBER = re.compile(r"(?<=[^\d\s])[ _]?\d$")


@dataclass
class _Entry:
    forms: list[str]
    tags: list[str] = field(default_factory=list)
    key: str = ""
    mains: list[str] = field(default_factory=list)  # The keys of those that it is a variant of.


def _batch(name: str, entries: Iterable[_Entry], understood: dict[str, str]) -> Batch:
    """A variant with no category of its own has those of its main entry."""
    entries, by_key = list(entries), dict[str, list[str]]()
    for entry in entries:
        entry.tags = [tag for tag in entry.tags if not interlinear.UNKNOWN.fullmatch(tag)]
        by_key.setdefault(entry.key, []).extend(entry.tags)
    pairs = {
        (form, tag): None
        for entry in entries
        for tag in entry.tags or [tag for key in entry.mains for tag in by_key.get(key, ())]
        for form in entry.forms
        if form and len(form.encode()) <= limits.TOKEN_BYTES
    }
    if not pairs:
        raise SimtagError(f"{name}: no entry has both a form and a category; check the file")
    forms, tags = (Strings.of(column) for column in zip(*pairs, strict=True))
    return Batch(
        forms, np.arange(len(forms) + 1), {"tag": tags}, names=[name], understood=understood
    )


def _lift_entry(entry: "_Element", affixes: bool) -> _Entry:
    """Affixes are no words, and their category is that of what they attach to."""
    found = _Entry([], key=entry.get("id", ""))
    senses: list[_Element] = []
    is_affix = False
    for child in entry:
        if child.tag in ("lexical-unit", "citation", "variant"):
            for form in child.iterchildren("form"):
                if "audio" not in form.get("lang", ""):
                    text = "".join(
                        str(x) for part in form.iterchildren("text") for x in part.itertext()
                    )
                    found.forms.append(" ".join(text.split()))
        if child.tag == "sense":
            senses += child.iter("sense", "subsense")
        elif child.tag == "trait" and child.get("name") == "morph-type":
            is_affix = child.get("value", "").endswith("fix")
        elif (child.tag == "variant" and child.get("ref")) or (
            child.tag == "relation" and child.find("trait[@name='variant-type']") is not None
        ):
            found.mains.append(child.get("ref", ""))
    infos = (info for sense in senses for info in sense.iterchildren("grammatical-info"))
    found.tags = [" ".join(info.get("value", "").split()) for info in infos]
    if is_affix and not affixes:
        found.forms = []
    return found


def lift_entries(source: Source, reading: Reading) -> Batch:
    entries = []
    for element in markup.finished(source.name, source.raw, ["entry"]):
        if not element.get("dateDeleted"):
            entries.append(_lift_entry(element, reading.unit == "morpheme"))
        element.clear()
    return _batch(source.name, entries, {"entries": str(len(entries))})


def is_toolbox(source: Source) -> bool:
    markers = [x for x in fields.first_markers(source) if not x.startswith("_")]
    header = source.head.lstrip().partition("\n")[0].lower()
    named = header.startswith("\\_sh") and re.search("mdf|dic|lex", header) and "text" not in header
    keys = {*_HEADWORDS.split()}
    return bool(
        named
        or keys & {*markers[:1]}
        or (keys & {*markers} and not {"tx", "t", "ref"} & {*markers})
    )


def toolbox_entries(source: Source, reading: Reading) -> Batch:
    """--marker also describes the texts of a run, so it counts only where the dictionary has it."""
    file, asked = Fields(source), fields.asked(reading)
    keys = [x for x in file.markers if not x.startswith("_")]
    headword = next(
        (x for x in (*file.usual(_HEADWORDS), asked.get("text"), *keys) if x in keys), ""
    )
    category = next((x for x in (asked.get("tag"), *file.usual(_CATEGORIES)) if x in keys), None)
    if category is None:
        raise file.choice("no marker has a usual name for categories", "tag")
    variants = [x for x in file.usual(_VARIANTS) if x not in (headword, category)]
    wanted = file.named(headword, category, _SUBENTRY, _MAIN_ENTRY, *variants)
    entries, count = [_Entry([])], 0
    for kind, value in zip(file.kinds[wanted].tolist(), file.values(wanted).tolist(), strict=True):
        marker = file.markers[kind]
        if marker in (headword, _SUBENTRY):
            entries.append(_Entry([value], key=value))
            count += marker == headword
        elif marker == category:
            entries[-1].tags += re.split(r" ?[;,] ?", value)
        elif marker == _MAIN_ENTRY:
            entries[-1].mains += [value, _HOMONYM_NUMBER.sub("", value)]
        else:
            entries[-1].forms += re.split(r" ?[;,] ?", value)
    understood = {"entries": str(count), "headword marker": headword, "tag marker": category}
    return _batch(
        source.name, entries, understood | {"variant markers": ", ".join(variants) or "-"}
    )


FORMATS = [
    Format(
        "lift",
        (".lift",),
        "[A dictionary](field.md#dictionaries) from FLEx or WeSay; a word list",
        recognise=lambda source, reading: CERTAIN if markup.root_name(source) == "lift" else UNLIKE,
        entries=lift_entries,
    ),
    Format(
        "toolbox-dictionary",
        (),
        "[A dictionary](field.md#dictionaries) from Toolbox, told by its markers; a word list",
        recognise=lambda source, reading: CERTAIN if is_toolbox(source) else UNLIKE,
        entries=toolbox_entries,
    ),
]

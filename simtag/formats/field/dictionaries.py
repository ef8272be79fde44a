"""Dictionaries as word lists, with each form of an entry in each of its senses."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from simtag.formats.columns import GLOSS
from simtag.formats.field.analyses import is_unknown
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.text.batch import Batch
from simtag.text.strings import Strings


@dataclass(slots=True)
class DictionaryEntry:
    forms: list[str]
    senses: list[tuple[str, str]] = field(default_factory=list)  # A category and a gloss.
    names: list[str] = field(default_factory=list)  # By which others refer to it.
    mains: list[str] = field(default_factory=list)  # The entries that it is a variant of.
    # An affix is no word, and its category is that of what it attaches to.
    has_categories: bool = True


def _rows(entries: list[DictionaryEntry]) -> Iterator[tuple[str, str, str]]:
    named: dict[str, list[DictionaryEntry]] = {
        name: [] for entry in entries for name in entry.mains
    }
    for entry in entries if named else ():
        for name in named.keys() & entry.names:
            named[name].append(entry)
    for entry in entries:
        senses = entry.senses
        if entry.mains and all(is_unknown(tag) for tag, _ in senses):
            senses = senses + [
                x for name in entry.mains for main in named[name] for x in main.senses
            ]
        for form in entry.forms:
            if 0 < len(form) <= limits.TOKEN_BYTES // 4:
                for tag, gloss in senses:
                    yield form, tag if entry.has_categories and not is_unknown(tag) else "", gloss


def word_list(name: str, entries: list[DictionaryEntry], understood: dict[str, str | int]) -> Batch:
    """A form has each tag in one row. Further rows carry only its other glosses."""
    rows, tagged, glossed = [], set[tuple[str, str]](), set[tuple[str, str]]()
    for form, tag, gloss in _rows(entries):
        tag = "" if (form, tag) in tagged else tag
        gloss = "" if (form, gloss) in glossed or not gloss.strip("?*-=") else gloss
        if tag or gloss:
            rows.append((form, tag or "_", gloss or "_"))
            tagged.add((form, tag))
            glossed.add((form, gloss))
    if not rows:
        raise SimtagError(
            "no entry has a form with a category or a gloss; check the file", file=name
        )
    forms, tags, glosses = map(Strings.of, zip(*rows, strict=True))
    columns = {"tag": tags} if glosses.blank().all() else {"tag": tags, GLOSS: glosses}
    return Batch(forms, np.arange(len(rows) + 1), columns, names=[name], understood=understood)

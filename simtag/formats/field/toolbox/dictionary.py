"""Toolbox dictionaries, with the markers of the Multi-Dictionary Formatter or of FLEx's export."""

import re

from simtag.formats.field.dictionaries import DictionaryEntry, word_list
from simtag.formats.field.toolbox.fields import MarkedFields, first_markers
from simtag.formats.reading import Reading
from simtag.system.files import Source
from simtag.system.garbage import not_collected
from simtag.text.batch import Batch

_HEADWORDS, _CATEGORIES, _GLOSSES = "lx lex lexeme hw", "ps pos p cat pn", "ge g gl gloss gn"
_VARIANTS = "va a alt lc var pdv sg pl 1s 2s 3s 4s 1d 2d 3d 4d 1p 1e 1i 2p 3p 4p"
_SUBENTRY, _MAIN_ENTRY = "se", "mn"
_HOMONYM_NUMBER = re.compile(r"(?<=[^\d\s])[ _]?\d$")
_BETWEEN_VALUES = re.compile(r" ?[;,] ?")


def is_one(source: Source) -> bool:
    markers = [x for x in first_markers(source) if not x.startswith("_")]
    if not markers or {"tx", "ref"} <= {*markers} or {"tx", "mb"} <= {*markers} - {markers[0]}:
        return markers[:1] == ["lx"]
    header = source.head.lstrip().partition("\n")[0].lower()
    named = re.match(r"\\_sh(?!.*text).*(?:mdf|dic|lex)", header)
    return bool(named or {*_HEADWORDS.split()} & {*markers[: 1 if "t" in markers else None]})


def _marker(file: MarkedFields, role: str, names: str) -> str | None:
    """--marker also describes the texts of a run, so it counts only where the dictionary has it."""
    prefixes = [name + "_" for name in names.split()]  # FLEx adds a language, as in `g_Eng`.
    with_language = [x for start in prefixes for x in file.markers if x.lower().startswith(start)]
    return file.first_of([file.asked.get(role), *file.usual(names), *with_language])


def _values(text: str) -> list[str]:
    return _BETWEEN_VALUES.split(text) if ";" in text or "," in text else [text]


@not_collected()
def entries(source: Source, reading: Reading) -> Batch:
    file = MarkedFields(source, reading)
    headword = file.first_of([*file.usual(_HEADWORDS), file.asked.get("text"), *file.markers]) or ""
    category, gloss = _marker(file, "tag", _CATEGORIES), _marker(file, "gloss", _GLOSSES)
    if category is None and gloss is None:
        raise file.unclear("no marker has a usual name for categories", "tag")
    variants = [x for x in file.usual(_VARIANTS) if x not in (headword, category, gloss)]
    found, entry, tags = [], DictionaryEntry([]), [""]
    for field in file.all:
        if field.marker in (headword, _SUBENTRY):
            entry = DictionaryEntry([field.text], names=[_HOMONYM_NUMBER.sub("", field.text)])
            found.append(entry)
            tags = [""]
        elif field.marker == category:
            tags = _values(field.text)
            entry.senses += [(tag, "") for tag in tags]
        elif field.marker == gloss:
            entry.senses[-1:] = [x for x in entry.senses[-1:] if x[1]]
            entry.senses += [(tag, x.strip()) for x in field.text.split(";") for tag in tags]
        elif field.marker in variants:
            entry.forms += _values(field.text)
        elif field.marker == _MAIN_ENTRY:
            entry.mains += [_HOMONYM_NUMBER.sub("", name) for name in _values(field.text)]
    used = {"headword": headword, "tag": category, "gloss": gloss, "variant": ", ".join(variants)}
    understood = {f"{role} marker": marker for role, marker in used.items() if marker}
    return word_list(source.name, found, {"entries": len(file.by_marker[headword]), **understood})

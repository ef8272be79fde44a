"""Dictionaries as word lists, with each form of an entry in each category; and those of Toolbox."""

import re
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.field import fields, interlinear
from simtag.formats.field.fields import Fields
from simtag.formats.field.interlinear import Layer
from simtag.formats.format import CERTAIN, UNLIKE, Format
from simtag.formats.reading import Reading
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.files import Source
from simtag.text.batch import Batch
from simtag.text.hashing import Index, combine
from simtag.text.strings import Strings, ranges

# The markers of the Multi-Dictionary Formatter, and others that projects often use.
_HEADWORDS, _CATEGORIES = "lx lex lexeme hw", "ps pos p cat pn"
_VARIANTS = "va a alt lc var pdv sg pl 1s 2s 3s 4s 1d 2d 3d 4d 1p 1e 1i 2p 3p 4p"
_SUBENTRY, _MAIN_ENTRY = "se", "mn"
_HOMONYM_NUMBER = re.compile(r"(?<=[^\d\s])[ _]?\d$")


def _matches(wanted: Array, owners: Array) -> tuple[Array, Array]:
    """All pairs of a position in `wanted` and one in `owners` that hold the same number."""
    order = np.argsort(owners, kind="stable")
    starts, ends = (np.searchsorted(owners[order], wanted, side) for side in ("left", "right"))
    return np.repeat(np.arange(len(wanted)), ends - starts), order[ranges(starts, ends - starts)]


def word_list(
    name: str, forms: Layer, tags: Layer, links: tuple[Array, Array], understood: dict[str, str]
) -> Batch:
    """The owners are entries. `links` are variants and their main entries, whose tags they get."""
    tags = tags.where(~interlinear.unknown(tags.values))
    variants, mains = (x[~np.isin(links[0], tags.owners)] for x in links)
    heirs, inherited = _matches(mains, tags.owners)
    tags = Layer.chain([tags, Layer(tags.values[inherited], variants[heirs])])
    forms = forms.where((forms.values.lengths > 0) & (forms.values.lengths <= limits.TOKEN_BYTES))
    of_forms, of_tags = _matches(forms.owners, tags.owners)
    words, names = forms.values[of_forms], tags.values[of_tags]
    firsts = Index().add(combine(words.hashes(), names.hashes()))[1]
    if not len(firsts):
        raise SimtagError("no entry has both a form and a category; check the file", file=name)
    offsets, columns = np.arange(len(firsts) + 1), {"tag": names[firsts]}
    return Batch(words[firsts], offsets, columns, names=[name], understood=understood)


def is_toolbox(source: Source) -> bool:
    markers = [x for x in fields.first_markers(source) if not x.startswith("_")]
    if not markers or {"tx", "ref"} <= {*markers} or {"tx", "mb"} <= {*markers} - {markers[0]}:
        return markers[:1] == ["lx"]
    header = source.head.lstrip().partition("\n")[0].lower()
    named = re.match(r"\\_sh(?!.*text).*(?:mdf|dic|lex)", header)
    return bool(named or {*_HEADWORDS.split()} & {*markers[: 1 if "t" in markers else None]})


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
    heads = file.named(headword, _SUBENTRY)
    headwords = Layer(file.values(heads), np.arange(len(heads)))

    def listed(*markers: str) -> Layer:
        """The values, of which a field may have several, with their entries."""
        own = file.named(*markers)
        parts = [re.split(r" ?[;,] ?", value) for value in file.values(own).tolist()]
        owners = np.repeat(np.searchsorted(heads, own) - 1, np.array([len(x) for x in parts], int))
        return Layer(Strings.of([value for part in parts for value in part]), owners).filled()

    mains = listed(_MAIN_ENTRY)
    keys_of = (x.values.map(partial(_HOMONYM_NUMBER.sub, "")).hashes() for x in (mains, headwords))
    links = _matches(*keys_of) if len(mains.owners) else (mains.owners, mains.owners)
    understood = {"entries": str(len(file.named(headword))), "headword marker": headword}
    understood |= {"tag marker": category, "variant markers": ", ".join(variants) or "-"}
    forms = Layer.chain([headwords, listed(*variants)])
    return word_list(
        source.name, forms, listed(category), (mains.owners[links[0]], links[1]), understood
    )


FORMAT = Format(
    "toolbox-dictionary",
    (),
    "[A dictionary](field.md#dictionaries) from Toolbox, told by its markers; a word list",
    recognise=lambda source, reading: CERTAIN if is_toolbox(source) else UNLIKE,
    entries=toolbox_entries,
)

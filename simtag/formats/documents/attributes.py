"""The annotation in the attributes of `<w>`, and whose it is.

simtag signs its guesses in `resp`, with a checksum of each: `simtag:pos.a1b2.lemma.c3d4`. A value
that a person has since changed no longer fits its checksum, and so is theirs.
"""

import html
import re
import zlib
from functools import partial

import numpy as np

from logdice.compiled import Array
from simtag.formats.base import Columns
from simtag.formats.outline import Outline
from simtag.text.strings import Strings

ATTRIBUTES = {"tag": "pos", "lemma": "lemma", "feats": "msd", "confidence": "cert"}
SIGNATURE = "simtag:"
_SIGNED = re.compile(rf"\s*(?<!\S){SIGNATURE}\S*")
_NOT_XML = re.compile("[\0-\x1f\ufffe\uffff]")
_UNIVERSAL = re.compile(r"UPosTag=([^|]*)\|?(.*)")  # As ParlaMint's `msd` has it.


def unescaped(values: Strings) -> Strings:
    return values.map(lambda value: " ".join(html.unescape(value).split()))


def escaped(values: Strings) -> Strings:
    return values.map(lambda value: html.escape(_NOT_XML.sub(" ", value)))


def _checksum(value: str) -> str:
    return f"{zlib.crc32(' '.join(value.split()).encode()) & 0xFFFF:04x}"


def signed(name: str, values: Strings) -> Strings:
    """Each value's part of a signature."""
    return values.map(lambda value: f".{name}.{_checksum(value)}")


def others_in(resp: str) -> str:
    return _SIGNED.sub("", resp).strip()


def _part(name: str, resp: str) -> str:
    found = re.search(rf"{SIGNATURE}(?:\S*\.)?({name}\.\w{{4}})", resp)
    return f".{found[1]}" if found else ""


def values_of(outline: Outline, elements: Array, name: str) -> tuple[Strings, Array]:
    """An attribute's values, and which of them are simtag's guesses."""
    values, resps = (
        unescaped(outline.attribute(elements, name)),
        outline.attribute(elements, "resp"),
    )
    if not (values.lengths.any() and resps.lengths.any()):
        return values, np.zeros(len(elements), bool)
    return values, resps.map(partial(_part, name)).hashes() == signed(name, values).hashes()


def annotation(outline: Outline, elements: Array, with_guesses: bool) -> tuple[Columns, int]:
    """The columns of these elements, and the number of guessed tags."""
    columns, guesses = {}, {}
    for column in "tag", "lemma", "feats":
        values, guesses[column] = values_of(outline, elements, ATTRIBUTES[column])
        if not with_guesses:
            values.ends[guesses[column]] = values.starts[guesses[column]]
        columns[column] = values
    others = [
        columns["feats"].map(lambda msd: found[1] if (found := _UNIVERSAL.match(msd)) else ""),
        unescaped(outline.attribute(elements, "upos")),
    ]
    for tags in others:
        missing = columns["tag"].blank()
        columns["tag"] = columns["tag"].replaced(missing, tags[missing])
    columns["feats"] = columns["feats"].map(partial(_UNIVERSAL.sub, r"\2"))
    if columns["tag"].blank().all() and not guesses["tag"].any():
        # Where tags stood before `pos` came into TEI.
        olds = (outline.attribute(elements, name) for name in ("ana", "msd", "tag", "type"))
        tags = next((x for x in olds if 2 * np.count_nonzero(x.lengths) > len(x)), columns["tag"])
        columns["tag"] = unescaped(tags).map(lambda tag: tag.removeprefix("#"))
    columns["feats"] = columns["feats"].map(lambda feats: feats if "=" in feats else "")
    return columns, int(guesses["tag"].sum())

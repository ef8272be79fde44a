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


def only(values: Strings, wanted: Array) -> Strings:
    """The others become empty."""
    return Strings(values.data, values.starts, np.where(wanted, values.ends, values.starts))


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


def _filled(values: Strings, others: Strings) -> Strings:
    missing = values.blank()
    return values.replaced(missing, others[missing])


def _older_tags(outline: Outline, elements: Array, msd: Strings) -> Strings:
    """From where tags stood before `pos` came into TEI."""
    for name in "ana", "msd", "tag", "type":
        tags = msd if name == "msd" else outline.attribute(elements, name)
        given = tags[tags.lengths > 0]
        if 2 * len(given) > len(tags) and len(given.distinct()[0]) > 1:
            return unescaped(tags).map(lambda tag: tag.removeprefix("#"))
    return Strings.repeat("", len(elements))


def annotation(outline: Outline, elements: Array) -> tuple[Columns, Columns]:
    """A person's values of these elements; and the same, with guesses where there are none."""
    own, written = {}, {}
    for column in "tag", "lemma", "feats":
        written[column], guessed = values_of(outline, elements, ATTRIBUTES[column])
        own[column] = only(written[column], ~guessed)
    msd = own["feats"]
    universal = msd.map(lambda value: found[1] if (found := _UNIVERSAL.match(value)) else "")
    tags = _filled(_filled(own["tag"], universal), unescaped(outline.attribute(elements, "upos")))
    own["tag"] = _older_tags(outline, elements, msd) if tags.blank().all() else tags
    written["tag"] = _filled(own["tag"], written["tag"])
    for columns in own, written:
        columns["feats"] = columns["feats"].map(
            lambda x: _UNIVERSAL.sub(r"\2", x) if "=" in x else ""
        )
    return own, written

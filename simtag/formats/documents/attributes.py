"""The annotation in the attributes of `<w>`, and whose it is.

simtag signs its guesses in `resp`, with a checksum of each: `simtag:pos.a1b2.lemma.c3d4`. A value
that a person has since changed no longer fits its checksum, and so is theirs.
"""

import html
import re
from functools import cache

import numpy as np

from logdice.compiled import Array, kernel
from simtag.formats.columns import Columns
from simtag.formats.outline import Outline, unbroken
from simtag.text.strings import Strings, starts_with

ATTRIBUTES = {"tag": "pos", "lemma": "lemma", "feats": "msd", "confidence": "cert"}
SIGNATURE = "simtag:"
_SIGNED = re.compile(rf"\s*(?<!\S){SIGNATURE}\S*")
_NOT_XML = re.compile("[\0-\x1f\ufffe\uffff]")
_UNIVERSAL = re.compile(r"UPosTag=([^|]*)\|?(.*)")  # As ParlaMint's `msd` has it.


def unescaped(values: Strings) -> Strings:
    values = unbroken(values)
    coded = values.contains("&")
    return values.replaced(coded, values[coded].map(html.unescape)).stripped()


def escaped(values: Strings) -> Strings:
    return values.map(lambda value: html.escape(_NOT_XML.sub(" ", value)))


def only(values: Strings, wanted: Array) -> Strings:
    """The others become empty."""
    return Strings(values.data, values.starts, np.where(wanted, values.ends, values.starts))


@cache
def _checksums() -> Strings:
    return Strings.of([f"{i:04x}" for i in range(1 << 16)])


def signed(name: str, values: Strings) -> Strings:
    """Each value's part of a signature."""
    sums = _checksums()[values.stripped().hashes() & 0xFFFF]
    return Strings.zip(len(values), f".{name}.", sums)


def others_in(resps: Strings) -> Strings:
    """Without simtag's signature."""
    resps = unbroken(resps)
    shared = resps.contains(" ")
    others = resps[shared].map(lambda resp: _SIGNED.sub("", resp).strip())
    return only(resps, ~resps.contains(SIGNATURE)).replaced(shared, others)


def values_of(outline: Outline, elements: Array, name: str) -> tuple[Strings, Array]:
    """An attribute's values, and which of them are simtag's guesses."""
    values = unescaped(outline.attribute(elements, name))
    resps, parts = outline.attribute(elements, "resp"), signed(name, values)
    found = _holding(resps.data, resps.starts, resps.ends, parts.data, parts.starts + 1, parts.ends)
    return values, found & resps.contains(SIGNATURE)


@kernel
def _holding(
    data: Array, starts: Array, ends: Array, parts: Array, firsts: Array, lasts: Array
) -> Array:
    """Whether each string holds its own part."""
    found = np.zeros(len(starts), np.bool_)
    for i in range(len(starts)):
        part = parts[firsts[i] : lasts[i]]
        for start in range(starts[i], ends[i]):
            found[i] |= starts_with(data, start, ends[i], part)
    return found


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

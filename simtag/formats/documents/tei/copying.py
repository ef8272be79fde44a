"""Tagging XML in place. Bytes are only added, but for simtag's own earlier guesses."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import xml
from simtag.formats.columns import GUESS, OR, Columns, as_typed
from simtag.formats.documents.tei.attributes import ATTRIBUTES, SIGNATURE, is_guess, signature
from simtag.formats.documents.tei.events import TextEvent, WordTag, XmlElement
from simtag.formats.documents.tei.stretches import Stretch
from simtag.formats.splicing import Splice
from simtag.system.files import Source
from simtag.system.garbage import not_collected
from simtag.text.appending import whole_strings
from simtag.text.batch import Batch, Copy, TokenSpans
from simtag.text.strings import Strings, byte_array, offsets_of

# What TEI allows inside `<pc>`, and inside `<w>`. A word with anything else is marked in parts.
_LETTERS = frozenset("c g m am ex".split())
_INSIDE_SIGNS = frozenset("c g choice sic corr orig reg add del supplied unclear".split())
_INSIDE_WORDS = _INSIDE_SIGNS.union(
    _LETTERS,
    "hi seg lb pb cb milestone anchor gap space fw abbr expan subst surplus damage".split(),
    "restore b i u em strong span sup sub".split(),
)
# TEI allows no `<w>` directly inside these.
_TEXT_ONLY = _LETTERS.union(
    "idno locus geo height width depth dim code ident gi att tag val postCode postBox".split(),
    "collection institution repository msName meeting resp funder sponsor principal".split(),
    ["authority"],
)
_ATTRIBUTE = re.compile(r"""(?<=\s)([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_TAG_NAME = re.compile(rb"</?(?:[^\s:<>]+:)?([^\s/!?>]+)|(<!\[|]]>)")
_NOT_XML = re.compile("[\0-\x1f\ufffe\uffff]")


class Located(NamedTuple):
    """Where the words of a stretch stand. Its text is made of parts, which each have an origin."""

    stretch: Stretch
    origins: list[TextEvent | None]
    part_starts: Array  # In the text.
    sources: Array  # Where each part begins in the stretch's bytes; -1 for an added space.
    tokens: Strings  # As spans of the text.
    elements: list[WordTag]  # Of the words that are marked already.
    element_words: Array


def _escaped(value: str) -> str:
    return escape(_NOT_XML.sub(" ", value))


def _guesses(names: tuple[str, ...], joined: str) -> tuple[dict[str, str], str | None]:
    """A word's guessed attributes, and the tag that a person has given it on the page."""
    values = {k: x for k, x in zip(names, joined.split(OR), strict=False) if x not in ("", "_")}
    label = values.pop("tag", None) if GUESS in names and GUESS not in values else None
    return {name: values[column] for column, name in ATTRIBUTES.items() if column in values}, label


def _element_name(word: str) -> str:
    return "pc" if all(unicodedata.category(x).startswith("P") for x in word) else "w"


def _attributes(names: tuple[str, ...], joined: str, part: str = "") -> str:
    guesses, label = _guesses(names, joined)
    values = {"pos": label} | guesses | {"part": part, "resp": signature(guesses)}
    return "".join(f' {name}="{_escaped(value)}"' for name, value in values.items() if value) + ">"


def _retagged(tag: str, old: dict[str, str], new: dict[str, str], label: str | None) -> str:
    """A start tag with new guesses in place of the old, and wherever a value is missing."""
    guessed = {name: old[name] for name in ATTRIBUTES.values() if is_guess(old, name)}
    own = {k: x for k, x in old.items() if k not in guessed and x.strip() not in ("", "_")}
    # The other guesses follow from the tag, so they are of no use beside a person's other tag.
    if label is None and "pos" in own and own["pos"].strip() != new.get("pos"):
        return tag
    changes = {k: x for k, x in new.items() if k not in own and not (k == "cert" and "pos" in own)}
    guessed |= changes
    if label is not None and own.get("pos") != label:
        changes["pos"] = label
        guessed.pop("pos", None)
    if changes:
        others = [x for x in old.get("resp", "").split() if not x.startswith(SIGNATURE)]
        signed = signature({name: guessed[name] for name in ATTRIBUTES.values() if name in guessed})
        resp = " ".join([*others, signed]).strip()
        changes |= {"resp": resp} if resp else {}
        tag = tag if resp else re.sub(r"""\s+resp\s*=\s*("[^"]*"|'[^']*')""", "", tag)
    for found in reversed([*_ATTRIBUTE.finditer(tag)]):
        if found[1] in changes:
            start, end = found.span(found.lastindex or 0)
            tag = tag[:start] + _escaped(changes.pop(found[1])) + tag[end:]
    return tag[:-1] + "".join(f' {name}="{_escaped(x)}"' for name, x in changes.items()) + ">"


class _Run(NamedTuple):
    """Bytes of a word with no tag between them."""

    start: int
    end: int
    holder: XmlElement
    quoted: bool


@dataclass
class XmlCopy(Copy):
    source: Source
    located: Located
    batch: Batch
    guessed: bool

    @not_collected()
    def rewritten(self, columns: Columns) -> bytes:
        stretch, data = self.located.stretch, self.located.stretch.data
        columns = {name: columns[name] for name in (*ATTRIBUTES, GUESS) if name in columns}
        if self.guessed and len(self.batch) and columns:
            data = self._tagged(columns)
        return data if stretch.start else xml.opening_of_copy(self.source, data)

    def _tagged(self, columns: Columns) -> bytes:
        stretch, _, _, _, tokens, elements, element_words = self.located
        words, starts = tokens, tokens.starts
        if not elements:  # A token's words each get an element if they spell it; else it gets one.
            batch, columns = as_typed(replace(self.batch, spans=TokenSpans(tokens)), columns)
            words = batch.words
            passed, before = offsets_of(words.lengths)[:-1], offsets_of(tokens.lengths)
            owners = np.searchsorted(before, passed, "right") - 1
            starts = tokens.starts[owners] + passed - before[owners]
        names = tuple(columns)
        values = Strings.zip(len(words), *(x for cells in columns.values() for x in (cells, OR)))
        splices = list(self._old_elements(names, values[element_words].tolist()))
        new = np.delete(np.arange(len(words)), element_words)
        words, values, starts = words[new], values[new], starts[new]
        element_names = words.map(lambda word: stretch.prefix + _element_name(word))
        places = self._plain_places(starts, starts + words.lengths)
        for i in np.flatnonzero(places < 0).tolist():
            runs = self._runs(int(starts[i]), int(starts[i] + words.ends[i] - words.starts[i]))
            attributes_of = partial(_attributes, names, values.at(i))
            splices += self._around(runs, element_names.at(i), attributes_of)
        plain = places >= 0
        words, element_names, places = words[plain], element_names[plain], places[plain]
        attributes = values[plain].map(partial(_attributes, names))
        tagged = Strings.zip(
            len(words), "<", element_names, attributes, words, "</", element_names, ">"
        )
        return _spliced(stretch.data, places, places + words.lengths, tagged, splices)

    def _old_elements(self, names: tuple[str, ...], values: list[str]) -> Iterator[Splice]:
        data, zero = self.located.stretch.data, self.located.stretch.start
        made: dict[tuple[bytes, str], str | None] = {}  # The same start tags recur.
        for element, joined in dict(zip(self.located.elements, values, strict=True)).items():
            start = element.start - zero
            tag = data[start : xml.tag_end(data, start)] if start >= 0 else b""
            if tag and (new := made.get((tag, joined), "")) == "":
                new = _retagged(tag.decode(), element.attributes, *_guesses(names, joined))
                new = made[tag, joined] = None if new == tag.decode() else new
            if tag and new:
                yield Splice(start, start + len(tag), new)

    def _plain_places(self, starts: Array, ends: Array) -> Array:
        """Where each word stands in the bytes, if it stands there just as it reads; else -1."""
        stretch, origins, part_starts, sources = self.located[:4]
        barred = np.array([not x or x[3] or x[2].name in _TEXT_ONLY for x in origins])
        barred |= byte_array(stretch.data).take(sources, mode="clip") == ord("&")
        parts = np.searchsorted(part_starts, starts, "right") - 1
        plain = ~barred[parts] & (ends <= part_starts[parts + 1])
        return np.where(plain, sources[parts] + starts - part_starts[parts], -1)

    def _runs(self, start: int, end: int) -> list[_Run]:
        """Of a span of the text. A word that is only part of an entity's text has none."""
        stretch, origins, part_starts, sources = self.located[:4]
        runs: list[_Run] = []
        after, last_part = np.searchsorted(part_starts, [start, end - 1], "right").tolist()
        for part in range(after - 1, last_part):
            low, high = max(start, part_starts[part]), min(end, part_starts[part + 1])
            if (origin := origins[part]) is None or low == high:
                continue
            first, last = (int(sources[part] + x - part_starts[part]) for x in (low, high))
            if stretch.data[sources[part]] == ord("&") and not origin[3]:
                is_whole = high - low == part_starts[part + 1] - part_starts[part]
                shares_start = low == start and sources[part - 1] == sources[part]
                shares_end = high == end and sources[part + 1] == sources[part]
                if not is_whole or shares_start or shares_end:
                    return []
                first, last = int(sources[part]), stretch.data.index(b";", sources[part]) + 1
            between = stretch.data[runs[-1].end : first] if runs else b"<"
            if b"<" in between or b"]]>" in between:
                runs.append(_Run(first, last, *origin[2:]))
            else:
                runs[-1] = runs[-1]._replace(end=last)
        return runs

    def _around(
        self, runs: list[_Run], name: str, attributes: Callable[[str], str]
    ) -> Iterator[Splice]:
        """One element for a word, or else one for each of its parts, where TEI allows any."""
        inside = _INSIDE_SIGNS if name.endswith("pc") else _INSIDE_WORDS
        spans = [self._enclosed(runs, inside)] if runs else []
        if None in spans:
            spans = [self._enclosed([run], inside) for run in runs]
        for number, span in enumerate(spans if None not in spans else ()):
            assert span
            part = "" if len(spans) == 1 else "IMF"[(number > 0) + (number == len(spans) - 1)]
            leave, enter = ("]]>", "<![CDATA[") if runs[number].quoted else ("", "")
            content = self.located.stretch.data[span[0] : span[1]].decode()
            wrapped = f"<{name}{attributes(part)}{enter}{content}{leave}</{name}>"
            yield Splice(*span, leave + wrapped + enter)

    def _enclosed(self, runs: list[_Run], allowed: frozenset[str]) -> tuple[int, int] | None:
        """The span, grown over the tags that touch it until its elements are whole; or None."""
        data, zero = self.located.stretch.data, self.located.stretch.start
        start, end, left, right = runs[0].start, runs[-1].end, runs[0].holder, runs[-1].holder
        while left is not right or left.name in _TEXT_ONLY:
            grows_left, grows_right = left.start >= right.start, right.start >= left.start
            if grows_left:
                if left.start < zero or xml.tag_end(data, left.start - zero) != start:
                    return None
                start, left = left.start - zero, left.parent
            if grows_right:
                if right.end - zero != end:
                    return None
                end, right = xml.tag_end(data, end), right.parent
        tags = _TAG_NAME.findall(data, start, end)
        fits = all(name.decode() in allowed for name, _ in tags)
        fits &= len(runs) == 1 or not runs[0].quoted
        return (start, end) if fits else None


def _spliced(data: bytes, starts: Array, ends: Array, texts: Strings, more: list[Splice]) -> bytes:
    """As `spliced_parts` does, but from arrays, since there is a text for each word."""
    others = whole_strings([splice.text for splice in more])
    pool, shift = np.concatenate([texts.data, others.data]), len(texts.data)
    firsts = np.append(texts.starts, others.starts + shift)
    texts = Strings(pool, firsts, firsts + np.append(texts.lengths, others.lengths))
    starts = np.append(starts, [splice.start for splice in more]).astype(np.int64)
    ends = np.append(ends, [splice.end for splice in more]).astype(np.int64)
    order = np.argsort(starts)
    kept = Strings(byte_array(data), np.append(0, ends[order]), np.append(starts[order], len(data)))
    between = texts[order].spread(np.arange(len(order)), len(kept))
    return Strings.zip(len(kept), kept, between).data.tobytes()

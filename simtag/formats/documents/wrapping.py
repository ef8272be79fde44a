"""Tagging XML in place. Bytes are only added, but for simtag's own earlier guesses."""

import unicodedata
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import Columns, TextOrigin, as_typed
from simtag.formats.documents import attributes, pieces
from simtag.formats.documents.attributes import ATTRIBUTES, SIGNATURE, only
from simtag.formats.documents.marked import Marked
from simtag.formats.field import copies
from simtag.formats.field.copies import Edits
from simtag.formats.outline import CDATA, CLOSE, EMPTY, OPEN, REFERENCE, Outline
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of

# What TEI allows inside `<w>`. A word that holds any other element is marked in parts.
_INSIDE_WORDS = frozenset(
    "hi c g m seg lb pb cb milestone anchor gap space fw choice sic corr orig reg abbr expan am ex "
    "add del subst supplied surplus unclear damage restore b i u em strong span sup sub".split()
)
_MOST_TAGS = 100  # In one word's element; this bounds the search.
_LETTERS = "c g m am ex"  # TEI allows no `<w>` inside these.


class _Parts(NamedTuple):
    """What gets an element around it."""

    words: Array
    starts: Array
    ends: Array
    which: Array  # 0 for a whole word, and 1 to 3 for its first, a middle and its last part.


def _written(name: str, values: Strings) -> Strings:
    return Strings.zip(len(values), f' {name}="', attributes.escaped(values), '"')


def _signatures(parts: list[Strings]) -> Strings:
    joined = Strings.zip(len(parts[0]), *parts)
    return Strings.zip(
        len(joined),
        SIGNATURE,
        Strings(joined.data, np.minimum(joined.starts + 1, joined.ends), joined.ends),
    )


def _element_name(word: str) -> str:
    return "pc" if all(unicodedata.category(x).startswith("P") for x in word) else "w"


def _enclosed(outline: Outline, start: int, end: int) -> tuple[int, int] | None:
    """The span, grown over the tags that touch it until its elements are whole, if that can be."""
    first, after = np.searchsorted(outline.starts, [start, end]).tolist()
    while after - first < _MOST_TAGS:
        inside = range(first, after)
        if any(
            outline.kinds[x] == CDATA or outline.xml.startswith(b"]", outline.starts[x])
            for x in inside
        ):
            return None
        if any(outline.kinds[x] <= EMPTY and outline.name(x) not in _INSIDE_WORDS for x in inside):
            return None
        partners = outline.partners[first:after]
        before, behind = outline.ends[first - 1] == start, outline.starts[after] == end
        in_letter = (
            outline.name(first - 1) in _LETTERS.split() and outline.partners[first - 1] == after
        )
        if (partners < first).any() or (in_letter and before and behind):
            if not before or outline.kinds[first - 1] != OPEN:
                return None
            first, start = first - 1, outline.starts[first - 1]
        elif (partners >= after).any():
            if not behind or after >= len(outline) or outline.kinds[after] != CLOSE:
                return None
            after, end = after + 1, outline.ends[after]
        else:
            return start, end
    return None


def _parts(
    outline: Outline, origins: Array, words: Array, starts: Array, ends: Array
) -> tuple[_Parts, Array]:
    """From words' spans of the prose. Also which of the parts lie in CDATA."""
    lengths = np.diff(outline.starts)
    markup = outline.kinds != REFERENCE
    # For each byte of the XML: the last item before it that is no reference, and where it ends.
    runs = np.repeat(
        np.maximum.accumulate(np.arange(len(outline), dtype=np.int32) * markup), lengths
    )
    widths = np.ones(len(runs), np.int32)
    widths[outline.starts[:-1][~markup]] = (outline.ends - outline.starts[:-1])[~markup]
    padded = np.append(origins, -1)
    # One of several words that an entity stands for cannot be marked.
    whole = (padded[starts - 1] != padded[starts]) & (padded[ends] != padded[ends - 1])
    words, starts, ends = words[whole], starts[whole], ends[whole]
    firsts, lasts = origins[starts].astype(np.int64), origins[ends - 1].astype(np.int64)
    simple = (runs[firsts] == runs[lasts]) & ~outline.are(_LETTERS)[runs[firsts]]
    rows = []
    for word, start, end in np.stack([words, starts, ends], 1)[~simple].tolist():
        places = origins[start:end][origins[start:end] >= 0]
        if span := _enclosed(outline, places[0], places[-1] + widths[places[-1]]):
            rows.append((word, *span, 0))
            continue
        groups = np.split(places, np.flatnonzero(np.diff(runs[places])) + 1)
        for i, group in enumerate(groups):
            which = 0 if len(groups) == 1 else 1 + (i > 0) + (i == len(groups) - 1)
            rows.append((word, group[0], group[-1] + widths[group[-1]], which))
    plain = np.stack([words, firsts, lasts + widths[lasts], np.zeros_like(words)])[:, simple]
    parts = _Parts(*np.concatenate([plain, np.array(rows, np.int64).reshape(-1, 4).T], 1))
    return parts, outline.kinds[runs[parts.starts]] == CDATA


def _new_elements(origin: Marked, words: Strings, starts: Array, columns: Columns) -> list[Edits]:
    outline = origin.piece.outline
    unmarked = np.ones(len(words), bool)
    unmarked[origin.element_words] = False
    new = np.flatnonzero(unmarked)
    parts, quoted = _parts(
        outline, origin.origins, new, starts[new], starts[new] + words.lengths[new]
    )
    count = len(parts.words)
    prefix = "".join(outline.full_name(int(np.argmax(outline.kinds == OPEN))).rpartition(":")[:2])
    names = words[parts.words].map(lambda word: prefix + _element_name(word))
    values = {ATTRIBUTES[column]: cells[parts.words] for column, cells in columns.items()}
    leave, enter = (only(Strings.repeat(x, count), quoted) for x in ("]]>", "<![CDATA["))
    openers = Strings.zip(
        count,
        *(leave, "<", names),
        *(only(_written(name, x), ~x.blank()) for name, x in values.items()),
        Strings.of(["", ' part="I"', ' part="M"', ' part="F"'])[parts.which],
        ' resp="',
        _signatures([only(attributes.signed(name, x), ~x.blank()) for name, x in values.items()]),
        *('">', enter),
    )
    closers = Strings.zip(count, leave, "</", names, ">", enter)
    return [Edits(parts.ends, parts.ends, closers), Edits(parts.starts, parts.starts, openers)]


def _setting(outline: Outline, elements: Array, name: str, values: Strings) -> Edits:
    """The values are escaped already."""
    old = outline.attribute(elements, name)
    absent = old.starts == 0
    added = Strings.zip(int(absent.sum()), f' {name}="', values[absent], '"')
    end = outline.ends[elements] - 1
    return Edits(
        np.where(absent, end, old.starts),
        np.where(absent, end, old.ends),
        values.replaced(absent, added),
    )


def _old_elements(origin: Marked, batch: Batch, columns: Columns) -> list[Edits]:
    outline, elements, words = origin.piece.outline, origin.elements, origin.element_words
    # The other guesses follow from the tag, so they are of no use beside a person's other tag.
    own = batch.column("tag")[words]
    agreed = own.blank() | (own.hashes() == columns["tag"][words].hashes())
    agreed |= outline.attribute(elements, "pos").blank()
    edits, signatures, touched = [], [], np.zeros(len(elements), bool)
    for column, name in ATTRIBUTES.items():
        old, guessed = attributes.values_of(outline, elements, name)
        new = columns[column][words] if column in columns else Strings.repeat("", len(words))
        free = (
            guessed | old.blank()
            if column != "confidence"
            else guessed | (old.blank() & own.blank())
        )
        change = free & agreed & ~new.blank()
        edits.append(_setting(outline, elements[change], name, attributes.escaped(new[change])))
        signatures.append(
            only(attributes.signed(name, old.replaced(change, new[change])), change | guessed)
        )
        touched |= change
    others = attributes.others_in(outline.attribute(elements[touched], "resp"))
    others = only(Strings.zip(len(others), others, " "), others.lengths > 0)
    resps = Strings.zip(len(others), others, _signatures(signatures)[touched])
    return [*edits, _setting(outline, elements[touched], "resp", resps)]


def _edits(origin: Marked, batch: Batch, columns: Columns) -> list[Edits]:
    tokens, shift = origin.tokens, origin.piece.span[0]
    columns = {column: columns[column] for column in ATTRIBUTES if column in columns}
    if len(origin.elements):
        edits = _old_elements(origin, batch, columns)
        words, starts = tokens, tokens.starts
    else:
        # A token's words each get an element if they spell it; otherwise the token gets one.
        batch, columns = as_typed(replace(batch, original=TextOrigin(tokens, 0)), columns)
        edits, words = [], batch.words
        passed, before = offsets_of(words.lengths)[:-1], offsets_of(tokens.lengths)
        owners = np.searchsorted(before, passed, "right") - 1
        starts = tokens.starts[owners] + passed - before[owners]
    edits += _new_elements(origin, words, starts, columns)
    return [Edits(x.starts - shift, x.ends - shift, x.texts) for x in edits]


def _declared_as_utf8(data: Array) -> bytes:
    xml = data.tobytes()
    declared = pieces.ENCODING.match(xml)
    if not declared or declared[2].upper() == b"UTF-8":
        return xml
    return declared[1] + b"UTF-8" + xml[declared.end() :]


def original(origin: Marked) -> copies.Original:
    piece = origin.piece
    encode = None if piece.carried else _declared_as_utf8
    return copies.Original(piece.outline.data[slice(*piece.span)], partial(_edits, origin), encode)

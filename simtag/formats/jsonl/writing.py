"""Writing JSON Lines. A record that was read keeps its other keys."""

import numpy as np

from logdice.compiled import Array, kernel
from simtag.formats.columns import EXTRAS, Columns, TextOrigin
from simtag.formats.format import Writing
from simtag.formats.jsonl import syntax
from simtag.formats.jsonl.reading import KEYS, OPENS, JsonOrigin, key_mask
from simtag.formats.lines import text
from simtag.formats.outlines import OutlineFollower
from simtag.formats.running_text import character_spans, written
from simtag.text.appending import (
    MAX_DIGITS,
    append_constant,
    append_number,
    constant,
    numerals,
    pooled,
    whole_strings,
)
from simtag.text.batch import Batch, Outline
from simtag.text.strings import SLACK, Strings, append_bytes

_FORM, _START, _END = constant('"form":"'), constant('"start":'), constant(',"end":')
_AFTER_FORM, _AFTER_TOKEN = constant('",'), constant("},")
_OPEN, _COMMA, _LF = b"{,\n"
_TOKEN_BYTES = 40 + 2 * MAX_DIGITS  # At most, beside its strings.
_OWN_KEYS = ("text", "start", "end", "tokens", "tags", "doc", "paragraph")
_TRUTH = whole_strings(["false", "true"])


def _escaped(cells: Strings) -> Strings:
    """Tags are mostly spans of a short list, which is quicker to look through."""
    if len(cells.data) < len(cells):
        listed = Strings.lines(np.append(cells.data, np.uint8(_LF)))
        if len(syntax.escaped(listed).data) == listed.lengths.sum():
            return cells
    return syntax.escaped(cells)


def _fields(columns: Columns) -> list[Strings | str]:
    """The pieces of a token's members for these columns."""
    pieces: list[Strings | str] = []
    for name, cells in columns.items():
        if name == "unknown":
            pieces += [f',"{name}":', _TRUTH[(~cells.blank()).astype(np.intp)]]
        elif name == "confidence":
            pieces += [f',"{name}":', cells]
        else:
            pieces += [f',"{name}":"', _escaped(cells), '"']
    return [str(pieces[0])[1:], *pieces[1:]]


def _renamed(about: dict[str, str], above: dict[str, str], prefix: str) -> dict[str, str]:
    """Less the id and what the record says already, under keys that it does not use."""
    new = {key: x for key, x in about.items() if key != "id" and above.get(key) != x}
    return {prefix * (key in _OWN_KEYS or key in above) + key: x for key, x in new.items()}


class Renderer:
    """Gives each batch's bytes."""

    def __init__(self, writing: Writing) -> None:
        self._writing, self._follower = writing, OutlineFollower()
        self._offset = 0  # In the sentences rebuilt so far.
        self._document: dict[str, str] = {}
        self._paragraphs, self._about = 0, dict[str, str]()  # In that document.
        self._buffer = np.empty(0, np.uint8)  # Reused: fresh memory costs more than filling it.

    def __call__(self, batch: Batch, columns: Columns) -> Array:
        outline = self._follower.of(batch)
        if isinstance(batch.original, JsonOrigin):
            self._document = outline.documents.get(0, self._document)
            return self._copy(batch, batch.original, columns)
        if not len(batch):
            return self._buffer[:0]
        tokens, offset, files = (
            batch.original
            if isinstance(batch.original, TextOrigin)
            else TextOrigin(text.sentence_texts(batch)[1], self._offset)
        )
        tokens = written(batch, tokens)
        spans = character_spans(tokens, files) + offset
        self._offset = int(spans[1, -1]) + 1
        firsts, lasts = batch.offsets[:-1], batch.offsets[1:] - 1
        texts = syntax.escaped(Strings(tokens.data, tokens.starts[firsts], tokens.ends[lasts]))
        heads = Strings.zip(
            len(texts),
            *('{"text":"', texts, '","start":', numerals(spans[0, firsts])),
            *(',"end":', numerals(spans[1, lasts])),
            *self._places(outline, len(texts)),
            ',"tokens":[',
        )
        tails = Strings.zip(len(texts), "]}\n")
        nothing = Strings.repeat("", 0)
        return self._lines(heads, tails, batch.offsets, nothing, batch.words, spans, columns)

    def _places(self, outline: Outline, count: int) -> list[Strings]:
        """The pieces of each sentence's members for its document and its paragraph."""
        documents, starts = [self._document, *outline.documents.values()], outline.paragraphs
        firsts, sentences = np.array(list(outline.documents), np.int64), np.arange(count)
        document = np.searchsorted(firsts, sentences, "right")
        paragraph = np.searchsorted(starts, sentences, "right")
        numbers = (
            paragraph - np.append(-self._paragraphs, np.searchsorted(starts, firsts))[document]
        )
        of_documents = [
            syntax.members_of(({"doc": x["id"]} if "id" in x else {}) | _renamed(x, {}, "doc_"))
            for x in documents
        ]
        labels = Strings.zip(count, ',"paragraph":', numerals(numbers))
        known = {0: self._about} if self._about else {}
        known |= {int(np.searchsorted(starts, k, "right")): x for k, x in outline.about.items()}
        described = np.flatnonzero(np.isin(paragraph, list(known)) if known else [])
        own = []
        for i in described.tolist():
            about = known[paragraph[i]]
            name = {"paragraph": about.get("id", int(numbers[i]))}
            own.append(syntax.members_of(name | _renamed(about, documents[document[i]], "par_")))  # type: ignore[arg-type]
        labels = labels.replaced(described, Strings.of(own))
        self._document, self._paragraphs = documents[-1], int(numbers[-1])
        self._about = known.get(paragraph[-1], {}) if numbers[-1] else {}
        shown = Strings(labels.data, labels.starts, np.where(numbers, labels.ends, labels.starts))
        return [Strings.of(of_documents)[document], shown]

    def _copy(self, batch: Batch, origin: JsonOrigin, columns: Columns) -> Array:
        members, count, offsets = origin.members, len(origin.offsets) - 1, origin.offsets
        stale = EXTRAS if self._writing.guessed else ()
        kept = origin.fields.members(key_mask(*columns, *stale), origin.owners, len(batch))
        cut, listed = origin.spans[0] >= 0, origin.listed
        rest, less = (
            members.members(key_mask("tokens", *more), np.arange(count), count)
            for more in ((), ("tags",))
        )
        heads = Strings.zip(count, "{", rest.replaced(listed, less[listed]), '"tokens":[')
        tails: list[Strings | str] = ["]"]
        if listed.any():
            tags = Strings.zip(len(batch), '"', syntax.escaped(columns["tag"]), '",')
            firsts, lasts = offsets[:-1][listed], offsets[1:][listed] - 1
            lists = Strings(tags.data, tags.starts[firsts], tags.ends[lasts] - 1)
            lists = Strings.zip(len(lists), ',"tags":[', lists, "]")
            tails.append(lists.spread(np.flatnonzero(listed), count))
        if self._writing.several and "id" in self._document:
            doc, file = (members.rows(KEYS.index(key), count) for key in ("doc", "file"))
            name = syntax.members_of({"file": self._document["id"]})
            tails.append(Strings.of(["", name])[((doc < 0) & (file < 0)).astype(np.intp)])
        further = batch.offsets[:-1][cut[batch.offsets[:-1]]]
        further = further[offsets[np.searchsorted(offsets, further)] != further]
        mark = Strings.repeat(f',"{OPENS}":true', len(further))
        marks = [mark.spread(further, len(batch))] if len(further) else []
        ends = Strings.zip(count, *tails, "}\n")
        return self._lines(heads, ends, offsets, kept, batch.words, origin.spans, columns, *marks)

    def _lines(
        self,
        heads: Strings,
        tails: Strings,
        offsets: Array,
        kept: Strings,
        words: Strings,
        spans: Array,
        columns: Columns,
        *more: Strings,
    ) -> Array:
        """A token has its `kept` members or else its form and span, and then the columns."""
        pieces, glue = [], [""]
        for piece in (*_fields(columns), *more):
            if isinstance(piece, str):
                glue[-1] += piece
            else:
                pieces.append(piece)
                glue.append("")
        forms, between = syntax.escaped(words), Strings.of([*glue, " " * SLACK])
        pool, starts, ends = pooled(pieces, len(words))
        size = sum(int(x.ends.sum() - x.starts.sum()) for x in (heads, tails, kept, forms, *pieces))
        size += len(words) * (_TOKEN_BYTES + len(between.data)) + SLACK
        if len(self._buffer) < size:
            self._buffer = np.empty(size + size // 4, np.uint8)
        arrays = ((x.data, x.starts, x.ends) for x in (heads, tails, kept, forms, between))
        end = _fill(
            self._buffer, offsets, np.ascontiguousarray(spans), (pool, starts, ends), *arrays
        )
        return self._buffer[:end]


_Spans = tuple[Array, Array, Array]


@kernel
def _fill(
    out: Array,
    offsets: Array,
    spans: Array,
    values: _Spans,
    heads: _Spans,
    tails: _Spans,
    kept: _Spans,
    forms: _Spans,
    glue: _Spans,
) -> int:
    at, last = 0, len(values[1])
    for record in range(len(offsets) - 1):
        at = append_bytes(out, at, heads[0], heads[1][record], heads[2][record])
        for i in range(np.uint64(offsets[record]), np.uint64(offsets[record + 1])):
            out[np.uint64(at)] = _OPEN
            if len(kept[1]) and kept[2][i]:
                at = append_bytes(out, at + 1, kept[0], kept[1][i], kept[2][i])
            else:
                at = append_constant(out, at + 1, _FORM)
                at = append_bytes(out, at, forms[0], forms[1][i], forms[2][i])
                at = append_constant(out, at, _AFTER_FORM)
                if spans[0, i] >= 0:
                    at = append_number(out, append_constant(out, at, _START), spans[0, i])
                    at = append_number(out, append_constant(out, at, _END), spans[1, i]) + 1
                    out[np.uint64(at - 1)] = _COMMA
            for k in range(last):
                at = append_bytes(out, at, glue[0], glue[1][k], glue[2][k])
                at = append_bytes(out, at, values[0], values[1][k, i], values[2][k, i])
            at = append_bytes(out, at, glue[0], glue[1][last], glue[2][last])
            at = append_constant(out, at, _AFTER_TOKEN)
        at -= offsets[record + 1] > offsets[record]  # No comma follows the last.
        at = append_bytes(out, at, tails[0], tails[1][record], tails[2][record])
    return at

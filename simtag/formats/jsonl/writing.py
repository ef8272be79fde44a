"""Writing JSON Lines: a record for each sentence, joined from arrays."""

from functools import partial

import numpy as np

from logdice.compiled import Array, kernel
from simtag.formats.columns import TRANSLATION, Columns, translation_column, translations
from simtag.formats.jsonl.copying import dumps
from simtag.formats.lines import text
from simtag.formats.outlines import OutlineFollower, is_short, short_id
from simtag.formats.reading import Writing
from simtag.formats.running_text import character_spans, token_of_each_word
from simtag.text.appending import (
    MAX_DIGITS,
    append_constant,
    append_number,
    byte_mask,
    constant,
    contain_any,
    map_special,
    numerals,
    pooled,
    whole_strings,
)
from simtag.text.batch import Batch, Outline, TokenSpans
from simtag.text.strings import SLACK, Strings, append_bytes

_FORM, _START, _END = constant('{"form":"'), constant('","start":'), constant(',"end":')
_AFTER_TOKEN, _AFTER_RECORD = constant("},"), constant("]}\n")
_TOKEN_BYTES = 40 + 2 * MAX_DIGITS  # At most, beside its strings.
_OWN_KEYS = ("text", "start", "end", "tokens", "tags", "doc", "paragraph")
_TRUTH = whole_strings(["false", "true"])
# What JSON escapes, and the last bytes of three characters that some readers take for line ends.
_SPECIAL = byte_mask(bytes(range(32)) + b'"\\')
_LINE_ENDS = "\x85", "\u2028", "\u2029"


def _escaped(cells: Strings) -> Strings:
    special = contain_any(cells, _SPECIAL)
    data = cells.data.tobytes()
    for end in _LINE_ENDS:
        special |= end.encode() in data and cells.contains(end)
    return map_special(cells, special, lambda cell: dumps(cell)[1:-1])


def _members(about: dict[str, str] | dict[str, object]) -> str:
    """Each after a comma."""
    return "," + dumps(about)[1:-1] if about else ""


def _translation(code: str, text: str) -> str:
    return _members({translation_column(code): text}) if text.strip("_") else ""


def _renamed(about: dict[str, str], above: dict[str, str], prefix: str) -> dict[str, str]:
    """Less the id and what the record says already, under keys that it does not use."""
    new = {key: x for key, x in about.items() if key != "id" and above.get(key) != x}
    taken = [key for key in new if key in _OWN_KEYS or key in above or key.startswith(TRANSLATION)]
    return {prefix * (key in taken) + key: x for key, x in new.items()}


def _first_and_later(name: dict[str, object], about: dict[str, str]) -> list[str]:
    """The members of a document or a paragraph, for its first sentence and for the others."""
    return [_members(name | about), _members(name | about if is_short(about) else name)]


class RecordWriter:
    """Gives each batch's bytes."""

    def __init__(self, writing: Writing) -> None:
        self._follower = OutlineFollower()
        self._offset = 0  # In the sentences rebuilt so far.
        self._document: dict[str, str] = {}
        self._paragraphs, self._about = 0, dict[str, str]()  # In that document.
        self._buffer = np.empty(0, np.uint8)  # Reused: fresh memory costs more than filling it.

    def __call__(self, batch: Batch, columns: Columns) -> Array | bytes:
        outline = self._follower.of(batch)
        columns = {name: x for name, x in columns.items() if not name.startswith(TRANSLATION)}
        if batch.copy or not len(batch):
            return batch.copy.rewritten(columns) if batch.copy else b""
        tokens, offset, files = batch.spans or TokenSpans(
            text.sentence_texts(batch)[1], self._offset
        )
        tokens = token_of_each_word(batch, tokens)
        spans = character_spans(tokens, files) + offset
        self._offset = int(spans[1, -1]) + 1
        firsts, lasts = batch.offsets[:-1], batch.offsets[1:] - 1
        texts = _escaped(Strings(tokens.data, tokens.starts[firsts], tokens.ends[lasts]))
        translated = [
            cells.map(partial(_translation, code)) for code, cells in translations(batch).items()
        ]
        heads = Strings.zip(
            len(texts),
            *('{"text":"', texts, '","start":', numerals(spans[0, firsts])),
            *(',"end":', numerals(spans[1, lasts])),
            *translated,
            *self._places(outline, len(texts)),
            ',"tokens":[',
        )
        return self._records(heads, batch, spans, columns)

    def _places(self, outline: Outline, count: int) -> list[Strings]:
        """Each sentence's members for its document, and those for its paragraph."""
        documents, starts = [self._document, *outline.documents.values()], outline.paragraphs
        firsts, sentences = np.array(list(outline.documents), np.int64), np.arange(count)
        document = np.searchsorted(firsts, sentences, "right")
        paragraph = np.searchsorted(starts, sentences, "right")
        before = np.append(-self._paragraphs, np.searchsorted(starts, firsts))
        numbers = paragraph - before[document]
        of_documents = [
            members
            for x in documents
            for members in _first_and_later(
                {"doc": short_id(x["id"])} if "id" in x else {}, _renamed(x, {}, "doc_")
            )
        ]
        labels = Strings.zip(count, ',"paragraph":', numerals(numbers))
        known = {0: self._about} if self._about else {}
        known |= {int(np.searchsorted(starts, k, "right")): x for k, x in outline.about.items()}
        described = np.flatnonzero(np.isin(paragraph, list(known)) if known else [])
        own = []
        for i in described.tolist():
            about = known[paragraph[i]]
            name = short_id(about["id"]) if "id" in about else int(numbers[i])
            rest = _renamed(about, documents[document[i]], "par_")
            own.append(_first_and_later({"paragraph": name}, rest)[i not in outline.about])
        labels = labels.replaced(described, Strings.of(own))
        self._document, self._paragraphs = documents[-1], int(numbers[-1])
        self._about = known.get(paragraph[-1], {}) if numbers[-1] else {}
        shown = Strings(labels.data, labels.starts, np.where(numbers, labels.ends, labels.starts))
        return [Strings.of(of_documents)[2 * document + ~np.isin(sentences, firsts)], shown]

    def _records(self, heads: Strings, batch: Batch, spans: Array, columns: Columns) -> Array:
        values, glue = [], [""]  # What stands before each of a token's values, and after the last.
        for name, cells in columns.items():
            quote = "" if name.endswith(("confidence", "unknown")) else '"'
            if name == "unknown":
                cells = _TRUTH[(~cells.blank()).astype(np.intp)]
            elif not quote:
                cells = map_special(cells, cells.blank(), lambda _: "null")
            values.append(_escaped(cells) if quote else cells)
            glue[-1:] = [f'{glue[-1]},"{name}":{quote}', quote]
        forms, between = _escaped(batch.words), Strings.of([*glue, " " * SLACK])
        size = sum(int(x.ends.sum() - x.starts.sum()) for x in (heads, forms, *values))
        size += len(batch) * (_TOKEN_BYTES + len(between.data)) + SLACK
        if len(self._buffer) < size:
            self._buffer = np.empty(size + size // 4, np.uint8)
        strings = ((x.data, x.starts, x.ends) for x in (heads, forms, between))
        pool = pooled(values, len(batch))
        end = _fill(self._buffer, batch.offsets, np.ascontiguousarray(spans), pool, *strings)
        return self._buffer[:end]


_Spans = tuple[Array, Array, Array]


@kernel
def _fill(
    out: Array,
    offsets: Array,
    spans: Array,
    values: _Spans,
    heads: _Spans,
    forms: _Spans,
    glue: _Spans,
) -> int:
    at, last = 0, len(values[1])
    for record in range(len(offsets) - 1):
        at = append_bytes(out, at, heads[0], heads[1][record], heads[2][record])
        for i in range(np.uint64(offsets[record]), np.uint64(offsets[record + 1])):
            at = append_bytes(
                out, append_constant(out, at, _FORM), forms[0], forms[1][i], forms[2][i]
            )
            at = append_number(out, append_constant(out, at, _START), spans[0, i])
            at = append_number(out, append_constant(out, at, _END), spans[1, i])
            for k in range(last):
                at = append_bytes(out, at, glue[0], glue[1][k], glue[2][k])
                at = append_bytes(out, at, values[0], values[1][k, i], values[2][k, i])
            at = append_bytes(out, at, glue[0], glue[1][last], glue[2][last])
            at = append_constant(out, at, _AFTER_TOKEN)
        at = append_constant(out, at - 1, _AFTER_RECORD)  # No comma follows the last token.
    return at

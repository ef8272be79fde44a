"""Reading JSON Lines, whose records have tokens, or else running text."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import running_text
from simtag.formats.columns import EXTRAS, MORPHOLOGY
from simtag.formats.jsonl import syntax
from simtag.formats.jsonl.syntax import ARRAY, KEY, OBJECT, PARENT, QUOTE, Items
from simtag.formats.lines.breaks import whole_lines
from simtag.formats.reading import Jobs, Reading, check_token_lengths
from simtag.system.errors import SimtagError
from simtag.system.files import Block, Source
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings, byte_array, offsets_of

# Set on a token that begins a further sentence of its record.
OPENS = "sentence_start"
_ANNOTATION = ("tag", *MORPHOLOGY)
# The keys that mean something. The one for the text, which may be any other, follows them.
KEYS = ["tokens", "tags", "form", "start", "end", OPENS, "doc", "file", *_ANNOTATION, *EXTRAS]
_TEXT_KEYS = ("text", "content", "body", "sentence")
_SHAPE = (
    'each line must be an object with "text", or with "tokens" that each have a "form"; '
    "correct it, name the text's key as in --columns text=story, or check --from"
)


class JsonOrigin(NamedTuple):
    members: Items  # Of the records.
    fields: Items  # Of the tokens.
    owners: Array  # For each parent of `fields`, the position of its word, or -1.
    offsets: Array  # Of each record's words.
    listed: Array  # Which records have a list of "tags" for their tokens.
    spans: Array  # Of each word in its record's text, where simtag has cut that; else -1.

    def unread(self) -> list[str]:
        """What the file holds that its batch does not."""
        others = self.fields.table[self.fields.table[:, KEY] < 0, PARENT]
        return ["keys"] if (self.owners[others] >= 0).any() else []


def key_mask(*names: str) -> Array:
    """With places for the key of the text, and for all unknown keys."""
    return np.array([key in names for key in (*KEYS, "text", "")])


def _text_key(source: Source, reading: Reading) -> str:
    role, _, name = (part.strip() for part in (reading.columns or "").partition("="))
    if role == "text" and name not in KEYS:
        return name
    with suppress(ValueError, TypeError, RecursionError):
        first = json.loads(source.head.lstrip().partition("\n")[0])
        return next((key for key in _TEXT_KEYS if key in first), "text")
    return next((key for key in _TEXT_KEYS if f'"{key}"' in source.head), "text")


def read(source: Source, reading: Reading) -> Jobs:
    text_key, before = _text_key(source, reading), b""
    for block in source.blocks(whole_lines):
        yield partial(_parse, source.name, block, text_key, before, reading)
        if reading.outlined:
            before = block.data.rstrip().rpartition(b"\n")[2] or before


class _Records:
    """The records of a block, and the values in them."""

    def __init__(self, name: str, block: Block, text_key: str) -> None:
        data = byte_array(block.without_marks() + b"\n")
        (records, self.members, self.items, self.fields), fault = syntax.scan(
            data, [*KEYS, text_key]
        )
        if fault >= 0:
            raise SimtagError(_SHAPE, file=name, place=block.line + fault)
        self.name, self.text_key, self.count = name, text_key, len(records.table)
        self.lines = records.table[:, PARENT].astype(np.int64) + block.line
        self.texts = self.members.values(self.members.rows(len(KEYS), self.count))
        lists = self.members.values(self.member("tokens")).first_bytes()
        # Some collections keep the number of tokens under that key.
        self.cut = (lists != ARRAY) & np.isin(self.texts.first_bytes(), (QUOTE, ord("n")))
        self.refuse(np.flatnonzero((lists != ARRAY) & ~self.cut))

    def refuse(self, records: Array, problem: str = _SHAPE) -> None:
        if len(records):
            raise SimtagError(problem, file=self.name, place=self.lines[records[0]])

    def member(self, key: str) -> Array:
        return self.members.rows(KEYS.index(key), self.count)

    def listed(self, key: str) -> tuple[Array, Array]:
        """The items of the lists under this key, and the record of each."""
        rows, owners = self.member(key), np.full(len(self.members.table), -1)
        lists = np.flatnonzero((self.members.values(rows).first_bytes() == ARRAY) & ~self.cut)
        owners[rows[lists]] = lists
        records = owners[self.items.table[:, PARENT]]
        return np.flatnonzero(records >= 0), records[records >= 0]

    def field(self, key: str, items: Array) -> Strings:
        return self.fields.values(self.fields.rows(KEYS.index(key), len(self.items.table))[items])


def _from_tokens(records: _Records, items: Array, owners: Array) -> tuple[Batch, Array]:
    """The batch, and which records list their tags."""
    tokens, forms = records.items.values(items), records.field("form", items)
    bare = tokens.first_bytes() != OBJECT
    forms.starts[bare], forms.ends[bare] = tokens.starts[bare], tokens.ends[bare]
    words = syntax.decoded(forms)
    records.refuse(owners[(forms.first_bytes() != QUOTE) | (words.stripped().lengths == 0)])
    check_token_lengths(words, records.name, lambda i: records.lines[owners[i]])
    used = np.bincount(records.fields.table[:, KEY] + 1, minlength=len(KEYS) + 1)[1:] > 0
    columns = {
        key: syntax.decoded(records.field(key, items)).stripped()
        for key in _ANNOTATION
        if used[KEYS.index(key)]
    }
    tags, tagged = records.listed("tags")
    sizes, tag_sizes = (np.bincount(x, minlength=records.count) for x in (owners, tagged))
    listed = (tag_sizes > 0) & (tag_sizes == sizes)
    if "tag" not in columns:  # Beside tagged tokens, "tags" may be the topics of the text.
        unequal = np.flatnonzero((tag_sizes > 0) & ~listed)
        records.refuse(unequal, '"tags" and "tokens" differ in length; give each token a tag')
    if listed.any():
        columns["tag"] = columns.get("tag", Strings.repeat("_", len(words))).replaced(
            listed[owners], syntax.decoded(records.items.values(tags[listed[tagged]])).stripped()
        )
    starts, ends = (syntax.whole_numbers(records.field(key, items)) for key in ("start", "end"))
    opens = np.diff(owners, prepend=-1) > 0
    if used[KEYS.index(OPENS)]:
        opens |= records.field(OPENS, items).first_bytes() == ord("t")
    glued = (ends == np.append(starts[1:], -1)) & (ends > 0)
    return Batch(words, np.append(np.flatnonzero(opens), len(words)), columns, glued), listed


def _from_text(records: _Records, reading: Reading) -> tuple[Batch, Array, Array]:
    """The batch, and for each word its record and its span in that record's text."""
    numbers = np.flatnonzero(records.cut)
    texts = json.loads("[" + records.texts[numbers].text()[:-1].replace("\n", ",") + "]")
    batch, owners, spans = running_text.cut_texts(
        records.name, [text or "" for text in texts], reading, records.lines[numbers].tolist()
    )
    return batch, numbers[owners].repeat(batch.sizes), spans


def _parse(name: str, block: Block, text_key: str, before: bytes, reading: Reading) -> Batch:
    records = _Records(name, block, text_key)
    items, owners = records.listed("tokens")
    (batch, listed), places = _from_tokens(records, items, owners), np.arange(len(items))
    spans = np.full((2, len(items)), -1)
    if records.cut.any():
        cut, cut_owners, cut_spans = _from_text(records, reading)
        owners, spans = np.append(owners, cut_owners), np.append(spans, cut_spans, 1)
        if len(batch):  # Both kinds of record, to be put in the order of the file.
            both = Batch.chain([batch, cut])
            sentences = np.argsort(owners[both.offsets[:-1]], kind="stable")
            order, cut = both.positions(sentences), both.select(sentences)
            owners, spans, places = owners[order], spans[:, order], np.argsort(order)[places]
        batch = cut
    words_of_items = np.full(len(records.items.table), -1)
    words_of_items[items] = places
    offsets = offsets_of(np.bincount(owners, minlength=records.count))
    return replace(
        batch,
        names=[name],
        files=None,
        lines=records.lines[owners],
        original=JsonOrigin(
            records.members, records.fields, words_of_items, offsets, listed, spans
        ),
        outline=_sections(records, batch, offsets, before) if reading.outlined else None,
    )


def _metadata(record: dict[str, Any], text_key: str) -> tuple[dict[str, str], dict[str, str]]:
    """That of the document, and that of the paragraph: its number, and the keys after that."""
    document: dict[str, str] = {}
    paragraph: dict[str, str] = {}
    own = ("start", "end", "tokens", "tags") if isinstance(record.get("tokens"), list) else ()
    for key, value in record.items():
        if key != text_key and key not in own and value is not None:
            about = paragraph if own and (paragraph or key == "paragraph") else document
            about[key] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if own and "doc" in document:
        document = {"id": document.pop("doc")} | {
            "doc_id" if key == "id" else key: value for key, value in document.items()
        }
    return document, paragraph


def _sections(records: _Records, batch: Batch, offsets: Array, before: bytes) -> Outline:
    """A record of running text is a document. One of tokens begins one if its metadata differs."""
    everyone, last = np.arange(records.count), _metadata({}, records.text_key)
    with suppress(ValueError, AttributeError):
        last = _metadata(json.loads(before), records.text_key)
    rests = records.members.members(key_mask("text", "tokens"), everyone, records.count)
    told = records.members.members(
        key_mask("text", "tokens", "tags", "start", "end"), everyone, records.count
    )
    changed = np.flatnonzero(records.cut | (np.diff(told.hashes(), prepend=0) != 0))
    documents, about = {}, {}
    firsts = np.searchsorted(batch.offsets, offsets[changed]).tolist()
    for number, first, rest in zip(changed.tolist(), firsts, rests[changed].tolist(), strict=True):
        try:
            record = json.loads("{" + rest[:-1] + "}")
        except (ValueError, RecursionError):
            raise SimtagError(_SHAPE, file=records.name, place=records.lines[number]) from None
        cut = records.cut[number]
        document, paragraph = _metadata(
            record if cut else record | {"tokens": []}, records.text_key
        )
        if cut or document != last[0]:
            documents[first] = document
        if paragraph and (document, paragraph) != last:
            name = paragraph["paragraph"]
            about[first] = {} if name.isdecimal() else {"id": name}
            about[first] |= {key: x for key, x in paragraph.items() if key != "paragraph"}
        last = document, paragraph
    paragraphs = np.array(list(about), np.int64)
    paragraphs = np.union1d(paragraphs, batch.outline.paragraphs) if batch.outline else paragraphs
    return Outline(documents, paragraphs, {first: x for first, x in about.items() if x})

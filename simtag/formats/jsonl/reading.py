"""Reading JSON Lines, whose records have tokens, or else running text."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.formats import running_text
from simtag.formats.columns import OWN_PREFIX, TRANSLATION, Columns
from simtag.formats.files import authorship
from simtag.formats.jsonl.copying import ANNOTATION, OPENS, TOKEN_KEYS, Record, RecordsCopy
from simtag.formats.lines.breaks import whole_lines
from simtag.formats.reading import Jobs, Reading, check_token_lengths
from simtag.system.errors import Option, SimtagError
from simtag.system.files import Block, Source
from simtag.system.garbage import not_collected
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings, offsets_of

_TEXT_KEYS = ("text", "content", "body", "sentence")
_OWN_TOKENS = OWN_PREFIX + "tokens"  # Some collections keep the number of tokens under "tokens".
_CONTROLS = dict.fromkeys(range(32), " ")


def _misshapen(name: str, line: int) -> SimtagError:
    return SimtagError(
        'each line must be an object with "text", or with "tokens" that each have a "form"; '
        "correct it, name the text's key as in ",
        Option("columns", "text=story"),
        ", or check ",
        Option("format"),
        file=name,
        place=line,
    )


def _text_key(source: Source, reading: Reading) -> str:
    role, _, name = (part.strip() for part in (reading.columns or "").partition("="))
    if role == "text" and name != "tokens":
        return name
    with suppress(ValueError, TypeError, RecursionError):
        first = json.loads(source.head.lstrip().partition("\n")[0])
        return next((key for key in _TEXT_KEYS if key in first), "text")
    return next((key for key in _TEXT_KEYS if f'"{key}"' in source.head), "text")


def read(source: Source, reading: Reading) -> Jobs:
    text_key, before = _text_key(source, reading), b""
    own = authorship.own_columns(source) if reading.output else ()
    for block in source.blocks(whole_lines):
        yield partial(_parse, source.name, block, text_key, before, own, reading)
        if reading.outlined:
            before = block.data.rstrip().rpartition(b"\n")[2] or before


def _record(name: str, line: int, source: str, text_key: str, reading: Reading) -> Record:
    try:
        members = json.loads(source)
        key = _OWN_TOKENS if _OWN_TOKENS in members else "tokens"
        if not isinstance(listed := members.get(key), list):
            if not isinstance(members[text_key], str | None):
                raise TypeError
            return Record(line, source, members, "tokens" if listed is None else _OWN_TOKENS, [])
    except ValueError, TypeError, KeyError, AttributeError, RecursionError:
        raise _misshapen(name, line) from None
    tokens = [token if type(token) is dict else {"form": token} for token in listed]
    tags = members.get("tags")
    if not isinstance(tags, list) or not tags or not _are_tags(tags, tokens, reading.tagset):
        return Record(line, source, members, key, tokens)
    if len(tags) != len(tokens):
        problem = '"tags" and "tokens" differ in length; give each token a tag'
        raise SimtagError(problem, file=name, place=line)
    return Record(line, source, members, key, tokens, lists_tags=True)


def _are_tags(listed: list[Any], tokens: list[dict[str, Any]], tagset: Collection[str]) -> bool:
    """ "tags" may also be topics, or the tags of names, which a model must not write over."""
    if tagset:
        fitting = sum(tag in (None, "", "_") or str(tag) in tagset for tag in listed)
        return 2 * fitting > len(listed) == len(tokens)
    return not any("tag" in token for token in tokens)


def _strings(values: list[Any]) -> Strings:
    """On one line each. A value that is no string is written as JSON has it, and null is empty."""
    with suppress(TypeError):
        if "".join(values).isprintable():
            return Strings.of(values)
    texts = (x if isinstance(x, str) else "" if x is None else json.dumps(x) for x in values)
    return Strings.of([text if text.isprintable() else text.translate(_CONTROLS) for text in texts])


def _of_tokens(name: str, records: list[Record]) -> tuple[Batch, Array]:
    """The batch of the records that have tokens, and the number of each sentence's record."""
    tokens = [token for record in records for token in record.tokens]
    bounds = offsets_of([len(record.tokens) for record in records])

    def line_of(token: int) -> int:
        return records[np.searchsorted(bounds, token, "right") - 1].line

    forms = [token.get("form") for token in tokens]
    for position, form in enumerate(forms):
        if type(form) is not str or not form.strip():
            raise _misshapen(name, line_of(position))
    words, keys = _strings(forms), set[str]().union(*tokens)
    check_token_lengths(words, name, line_of)
    values = {key: [token.get(key) for token in tokens] for key in ANNOTATION if key in keys}
    for record, start in zip(records, bounds.tolist(), strict=False):
        if record.lists_tags:
            tags = values.setdefault("tag", [None] * len(tokens))
            tags[start : start + len(record.tokens)] = record.members["tags"]
    columns = {key: _strings(cells).stripped() for key, cells in values.items()}
    further = [i for i, x in enumerate(tokens) if x.get(OPENS) is True] if OPENS in keys else []
    offsets = np.union1d(bounds, further).astype(np.int64)
    batch = Batch(words, offsets, columns, unread=["keys"] * (not keys <= TOKEN_KEYS))
    if "end" in keys:
        ends, starts = [x.get("end") for x in tokens], [x.get("start") for x in tokens]
        pairs = zip(ends, [*starts[1:], None], strict=True)
        batch.glued = np.array([type(end) is int and end == start != 0 for end, start in pairs])
    return batch, np.searchsorted(bounds, offsets[:-1], "right") - 1


def _of_texts(
    name: str, records: list[Record], numbers: list[int], text_key: str, reading: Reading
) -> tuple[Batch, Array]:
    """The same for those of these numbers, which get their tokens here if they are to be copied."""
    texts = [records[i].members[text_key] or "" for i in numbers]
    lines = [records[i].line for i in numbers]
    batch, owners, spans = running_text.cut_texts(name, texts, reading, lines)
    owners = np.array(numbers)[owners]
    if reading.output:
        cells = zip(batch.words.tolist(), *spans.tolist(), strict=True)
        tokens = [{"form": form, "start": start, "end": end} for form, start, end in cells]
        for number, sentence in zip(owners.tolist(), batch.split(tokens), strict=True):
            if records[number].tokens:
                sentence[0][OPENS] = True
            records[number].tokens.extend(sentence)
    return replace(batch, spans=None), owners


@not_collected()
def _parse(
    name: str, block: Block, text_key: str, before: bytes, own: Collection[str], reading: Reading
) -> Batch:
    lines = enumerate(block.without_marks().decode().split("\n"), block.line)
    records = [_record(name, i, x.strip(), text_key, reading) for i, x in lines if x.strip()]
    batch, owners = _of_tokens(name, records)
    if uncut := [i for i, record in enumerate(records) if not _has_tokens(record.members)]:
        cut, cut_owners = _of_texts(name, records, uncut, text_key, reading)
        order = np.argsort(owners := np.append(owners, cut_owners), kind="stable")
        batch, owners = (
            Batch.chain([batch, cut]).select(order) if len(batch) else cut,
            owners[order],
        )
    firsts = np.searchsorted(owners, np.arange(len(records)))
    batch.columns |= _translations(records, batch, firsts)
    batch.names, batch.files = [name], None
    batch.lines = np.array([record.line for record in records], np.int64)[owners].repeat(
        batch.sizes
    )
    batch.outline = _outline(records, batch, firsts, text_key, before) if reading.outlined else None
    if reading.output:
        batch.copy = RecordsCopy(records, own, reading.output)
    return batch


def _has_tokens(members: dict[str, Any]) -> bool:
    return isinstance(members.get(_OWN_TOKENS, members.get("tokens")), list)


def _translations(records: list[Record], batch: Batch, firsts: Array) -> Columns:
    keys = dict.fromkeys(key for record in records for key in record.members)
    filled = np.flatnonzero(np.diff(firsts, append=len(batch.sizes)))
    columns = {}
    for key in (key for key in keys if key.partition("_")[0] == TRANSLATION):
        texts = [records[i].members.get(key) for i in filled.tolist()]
        cells = _strings([text if isinstance(text, str) else "" for text in texts])
        columns[key] = cells.spread(batch.offsets[firsts[filled]], len(batch))
    return columns


def _metadata(members: dict[str, Any], text_key: str) -> tuple[dict[str, str], dict[str, str]]:
    """That of the document, and that of the paragraph: its number, and the keys after that."""
    document: dict[str, str] = {}
    paragraph: dict[str, str] = {}
    own = ("start", "end", "tokens", "tags", _OWN_TOKENS) if _has_tokens(members) else ()
    for key, value in members.items():
        is_translation = own and key.partition("_")[0] == TRANSLATION
        if key != text_key and key not in own and value is not None and not is_translation:
            about = paragraph if own and (paragraph or key == "paragraph") else document
            about[key] = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if own and "doc" in document:
        document = {"id": document.pop("doc")} | {
            "doc_id" if key == "id" else key: value for key, value in document.items()
        }
    return document, paragraph


def _goes_on(metadata: dict[str, str], last: dict[str, str], key: str) -> bool:
    """Long metadata is written only once, and after that its name alone."""
    return metadata == last or (metadata.keys() == {key} and metadata[key] == last.get(key))


def _outline(
    records: list[Record], batch: Batch, firsts: Array, text_key: str, before: bytes
) -> Outline:
    """A record of running text is a document. One of tokens begins one if its metadata differs."""
    last = _metadata({}, text_key)
    with suppress(ValueError, AttributeError):
        last = _metadata(json.loads(before), text_key)
    documents, about = {}, {}
    for record, first in zip(records, firsts.tolist(), strict=True):
        document, paragraph = _metadata(record.members, text_key)
        if not _has_tokens(record.members) or not _goes_on(document, last[0], "id"):
            documents[first] = document
        if paragraph and (first in documents or not _goes_on(paragraph, last[1], "paragraph")):
            name = paragraph["paragraph"]
            about[first] = {} if name.isdecimal() else {"id": name}
            about[first] |= {key: x for key, x in paragraph.items() if key != "paragraph"}
        last = document, paragraph
    paragraphs = np.array(list(about), np.int64)
    paragraphs = np.union1d(paragraphs, batch.outline.paragraphs) if batch.outline else paragraphs
    return Outline(documents, paragraphs, {first: x for first, x in about.items() if x})

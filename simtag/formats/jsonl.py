"""JSON Lines: a sentence a line, with its text, its tokens and their character offsets."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import base, text
from simtag.formats.base import (
    EXTRAS,
    LIKELY,
    MORPHOLOGY,
    UNLIKE,
    Columns,
    Format,
    Jobs,
    Reading,
    TextOrigin,
    Writing,
    batchwise,
)
from simtag.system.errors import error_at
from simtag.system.files import Block, Source
from simtag.text.batch import Batch
from simtag.text.strings import Strings, byte_array, offsets_of

Record = dict[str, Any]
_SHAPE = 'each line must be an object with "text", or with "tokens" that each have a "form"'


class JsonOrigin(NamedTuple):
    records: list[Record]


def read(source: Source, reading: Reading) -> Jobs:
    for block in source.blocks(base.whole_lines):
        yield partial(_parse, source.name, block, reading)


def _tokenize(name: str, line: int, record: Record, reading: Reading) -> list[int]:
    """Give a record of plain text its tokens, and return the sizes of its sentences."""
    batch = text.parse(name, Block(record["text"].encode(), line), reading)
    record["tokens"] = [token for sentence in _records(batch) for token in sentence["tokens"]]
    return list(batch.sizes)


def _parse(name: str, block: Block, reading: Reading) -> Batch:
    records: list[Record] = []
    sizes: list[int] = []
    lines: list[int] = []
    for number, line in enumerate(block.data.split(b"\n"), block.line):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if "tokens" not in record:
                sizes += _tokenize(name, number, record, reading)
            elif record["tokens"]:
                sizes.append(len(record["tokens"]))
            tokens = [{"form": t} if isinstance(t, str) else t for t in record["tokens"]]
            if "tags" in record:
                tokens = [{**t, "tag": tag} for t, tag in zip(tokens, record["tags"], strict=True)]
            if not isinstance(record["tokens"], list) or not all(t["form"].strip() for t in tokens):
                raise ValueError
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise error_at(name, number, f"{_SHAPE}; correct it, or check --from") from None
        records.append({**record, "tokens": tokens})
        lines += [number] * len(tokens)
    tokens = [token for record in records for token in record["tokens"]]
    words = Strings.of([token["form"].replace("\t", " ") for token in tokens])
    base.check_token_lengths(words, name, lines.__getitem__)
    columns = {
        key: Strings.of(["_" if t.get(key) is None else str(t[key]).strip() for t in tokens])
        for key in ("tag", *MORPHOLOGY)
        if any(key in token for token in tokens)
    }
    ends, starts = (
        [t.get(k, missing) for t in tokens] for k, missing in (("end", -1), ("start", -2))
    )
    glued = np.array([a == b for a, b in zip(ends, [*starts[1:], None], strict=False)], bool)
    batch = Batch(words, offsets_of(sizes), columns, glued, names=[name])
    return replace(batch, lines=np.array(lines, np.int64), original=JsonOrigin(records))


def _records(batch: Batch, offset: int = 0) -> list[Record]:
    """Offsets count the characters of plain-text input, or else those of the rebuilt text."""
    if isinstance(batch.original, TextOrigin):
        tokens, offset, _ = batch.original
    else:
        tokens = text.sentence_texts(batch)[1]
    owners = np.searchsorted(batch.tokens()[1], np.arange(len(batch)), "right") - 1
    characters = offsets_of(text.character_starts(tokens.data)) + offset
    starts, ends = (characters[edges[owners]].tolist() for edges in (tokens.starts, tokens.ends))
    whole = tokens.data.tobytes().decode()
    words = [
        {"form": form, "start": start, "end": end}
        for form, start, end in zip(batch.words.tolist(), starts, ends, strict=True)
    ]
    spans = [(tokens[0]["start"], tokens[-1]["end"], tokens) for tokens in batch.split(words)]
    return [
        {"text": whole[start - offset : end - offset], "start": start, "end": end, "tokens": tokens}
        for start, end, tokens in spans
    ]


def _renderer(writing: Writing) -> Callable[[Batch, Columns], Array]:
    offset = 0

    def write(batch: Batch, columns: Columns) -> Array:
        nonlocal offset
        own = isinstance(batch.original, JsonOrigin)
        records = batch.original.records if own else _records(batch, offset)
        offset = records[-1]["end"] + 1 if records and not own else offset
        tokens = [token for record in records for token in record["tokens"]]
        for name, cells in columns.items():
            values: list[Any] = cells.tolist()
            if name in ("confidence", "unknown"):
                values = [float(v) if name == "confidence" else v != "_" for v in values]
            for token, value in zip(tokens, values, strict=True):
                token[name] = value
        for record in records:
            if "tags" in record:
                record["tags"] = [token["tag"] for token in record["tokens"]]
        lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        for separator in "\x85\u2028\u2029":  # Some readers take these for line ends.
            lines = lines.replace(separator, json.dumps(separator)[1:-1])
        return byte_array(lines.encode(errors="backslashreplace"))

    return write


FORMAT = Format(
    "jsonl",
    (".jsonl", ".ndjson"),
    "A JSON object a line",
    read,
    lambda source, reading: LIKELY if re.match(r'\s*\{\s*"', source.head) else UNLIKE,
    batchwise(_renderer),
    {"tag", *MORPHOLOGY, *EXTRAS, "spacing"},
)

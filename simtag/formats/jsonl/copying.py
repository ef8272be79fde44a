"""Writing tags into a copy of the user's own records. Only their tokens are written anew."""

import json
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from simtag.formats.columns import EXTRAS, GLOSSING, MORPHOLOGY, Columns
from simtag.formats.reading import Writing
from simtag.text.batch import Copy

OPENS = "sentence_start"  # Set on a token that begins a further sentence of its record.
ANNOTATION = ("tag", *MORPHOLOGY, *GLOSSING)
TOKEN_KEYS = frozenset(["form", "start", "end", OPENS, *ANNOTATION, *EXTRAS])
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
# Some readers take the first three for line ends, and UTF-8 cannot hold half a character.
_TO_ESCAPE = re.compile("[\x85\u2028\u2029\ud800-\udfff]")
_CONFIDENCE = re.compile(r'confidence":[01]\.\d+')  # It keeps its three decimals.
_decode_at = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def dumps(value: Any) -> str:
    text = _encode(value)
    return text if text.isascii() else _TO_ESCAPE.sub(lambda x: json.dumps(x[0])[1:-1], text)


class Record(NamedTuple):
    line: int
    source: str
    members: dict[str, Any]
    tokens_key: str  # Where its tokens are, or will go.
    tokens: list[dict[str, Any]]
    lists_tags: bool = False  # Its "tags" are those of its tokens.


def _spans(source: str, start: int) -> Iterator[tuple[Any, int, int]]:
    """The items of the valid list at `start`, or the keys and values of an object, with places."""
    end = start + 1
    while source[start := _BETWEEN_VALUES.match(source, end).end()] not in "]}":  # type: ignore[union-attr]
        value, end = _decode_at(source, start)
        yield value, start, end


def _members(source: str, start: int) -> dict[str, tuple[int, int, int]]:
    """For each key of the object at `start`: where it begins, and its value begins and ends."""
    spans = _spans(source, start)
    return {key: (begin, *value[1:]) for (key, begin, _), value in zip(spans, spans, strict=True)}


def _values(name: str, cells: list[str]) -> list[Any]:
    if name.endswith("confidence"):
        return [None if cell in ("", "_") else float(cell) for cell in cells]
    return [cell not in ("", "_") for cell in cells] if name == "unknown" else cells


@dataclass
class RecordsCopy(Copy):
    records: list[Record]
    own: Collection[str]  # The keys that an earlier run filled.
    writing: Writing

    def rewritten(self, columns: Columns) -> bytes:
        present = {key for record in self.records for token in record.tokens for key in token}
        keys = [self.writing.name_for(name, present, self.own) for name in columns]
        stale = {*self.writing.earlier_extras(present, self.own)} - {*keys}
        values = [_values(name, cells.tolist()) for name, cells in columns.items()]
        plain = present <= TOKEN_KEYS and present.intersection(EXTRAS) <= {*self.own}
        lines, start = [], 0
        for record in self.records:
            end = start + len(record.tokens)
            new = {key: own[start:end] for key, own in zip(keys, values, strict=True)}
            lines.append(self._line(record, new, stale, plain))
            start = end
        return "".join(lines).encode()

    def _line(self, record: Record, new: dict[str, list[Any]], stale: set[str], plain: bool) -> str:
        source = record.source
        listed = record.tokens_key in record.members
        places = _members(source, 0) if listed else {}
        if listed and (not plain or _has_fractions(record)):
            tokens = _as_written(record, places[record.tokens_key][1], new, stale)
        else:
            tokens = dumps(_updated(record.tokens, new, stale))
            tokens = _CONFIDENCE.sub(lambda x: x[0].ljust(len('confidence":0.000'), "0"), tokens)
        members = {record.tokens_key: tokens}
        members |= {"tags": dumps(new["tag"])} if record.lists_tags and "tag" in new else {}
        if self.writing.several and not record.members.keys() & {"doc", "file"}:
            members["file"] = dumps(self.writing.document.replace(os.sep, "/"))
        for key in sorted(members.keys() & places.keys(), key=places.__getitem__, reverse=True):
            source = source[: places[key][1]] + members.pop(key) + source[places[key][2] :]
        return source[:-1] + "".join(f',"{key}":{x}' for key, x in members.items()) + "}\n"


def _has_fractions(record: Record) -> bool:
    """Times such as 0.50 would not come out as they were written."""
    return any(type(token.get("start")) is float for token in record.tokens[:2])


def _updated(tokens: list[dict[str, Any]], new: dict[str, list[Any]], stale: set[str]) -> Any:
    for key, values in new.items():
        for token, value in zip(tokens, values, strict=True):
            token[key] = value
    for key in stale:
        for token in tokens:
            token.pop(key, None)
    return tokens


def _as_written(record: Record, start: int, new: dict[str, list[Any]], stale: set[str]) -> str:
    """The slower way, for tokens with values of the user's own, which keep their every digit."""
    source, tokens = record.source, []
    for number, (token, begin, end) in enumerate(_spans(source, start)):
        kept = [f'"form":{source[begin:end]}']
        if isinstance(token, dict):
            members = _members(source, begin).items()
            kept = [
                source[a:b] for key, (a, _, b) in members if key not in new and key not in stale
            ]
        added = [f'"{key}":{dumps(values[number])}' for key, values in new.items()]
        tokens.append("{" + ",".join(kept + added) + "}")
    return "[" + ",".join(tokens) + "]"

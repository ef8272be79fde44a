"""Annotation that a program hands over: pairs, lists of words and of tags, or tokens."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from conllu.serializer import serialize_field

from simtag.formats.columns import MORPHOLOGY
from simtag.formats.tagset import is_usual
from simtag.system.errors import SimtagError
from simtag.text.batch import Batch

_FORMS = "give files, lists of (word, tag) pairs, or (words, tags) pairs of equal length"


def read(items: list[Any]) -> Batch:
    if stray := [item for item in items if not _is_row(item)]:
        raise SimtagError(f"{stray[0]!r:.60} is not a sentence; {_FORMS}")
    listed = [list(item) for item in items]
    if _are_words_and_tags(items, listed):
        listed = [list(zip(words, tags, strict=True)) for words, tags in listed]
    sentences = [[fields for fields in map(_fields, sentence) if fields] for sentence in listed]
    tokens = [token for sentence in sentences for token in sentence]
    columns = {
        name: [_value(token, name) for token in tokens]
        for name in ("tag", *MORPHOLOGY)
        if any(name in token for token in tokens)
    }
    batch = Batch.of([[token["form"] for token in s] for s in sentences], **columns)
    return replace(batch, names=["the sentences"])


def _is_row(item: Any) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping)


def _are_words_and_tags(items: list[Any], listed: list[list[Any]]) -> bool:
    """Two words and their two tags have the shape of two pairs, so more has to be looked at."""
    if not all(
        len(x) == 2
        and all(_is_row(row) and hasattr(row, "__len__") for row in x)
        and len(x[0]) == len(x[1])
        for x in listed
    ):
        return False
    if any(len(words) != 2 for words, _ in listed):
        return True

    def evidence(cell: Any) -> int:
        return not isinstance(cell, str) or cell.isupper() + is_usual(cell)

    # Of [[a, b], [c, d]], either b is a tag and c a word, or the other way round.
    lead = sum(evidence(c) - evidence(b) for (_, b), (c, _) in listed)
    if isinstance(items[0], tuple) != isinstance(listed[0][0], tuple) and abs(lead) < len(listed):
        return isinstance(items[0], tuple)
    if lead or not isinstance(items[0], tuple):
        return lead > 0
    raise SimtagError(
        f"{items[0]!r:.60} could be two pairs, or words and then tags; write a list of pairs"
    )


def _fields(token: Any) -> Mapping[str, Any]:
    if isinstance(token, Mapping) and "form" in token:
        fields = token if isinstance(token.get("id", 0), int) else {}
    elif _is_row(token) and len(pair := tuple(token)) == 2:
        fields = {"form": pair[0], "tag": pair[1]}
    else:
        raise SimtagError(f"{token!r:.60} is not a (word, tag) pair; {_FORMS}")
    if fields and not isinstance(fields["form"], str):
        raise SimtagError(
            f"the word in {token!r:.60} is not a string; "
            "with pandas, read the table with dtype=str and keep_default_na=False"
        )
    return fields


def _value(token: Mapping[str, Any], name: str) -> str:
    value = token.get(name)
    if isinstance(value, str) or (name == "feats" and isinstance(value, dict)):
        return str(serialize_field(value))
    # What numpy and pandas put into an empty cell, known by how it is printed.
    if value is None or str(value).lower() in ("nan", "<na>", "nat", "--"):
        return "_"
    raise SimtagError(
        f"the {name} {value!r:.60} of {token['form']!r} is not a string; "
        "give its name, or None for a word left untagged"
    )

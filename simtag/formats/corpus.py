"""Annotated input, with the column of tags chosen and checked."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from conllu.serializer import serialize_field

from simtag.formats import inputs
from simtag.formats.base import MORPHOLOGY, Reading
from simtag.formats.tagset import unify_case
from simtag.system import limits
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike
from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD
from simtag.text.strings import Strings

# Files, or sentences of (word, tag) pairs or of the conllu library's tokens.
Annotated: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Sequence[Any]]


def read(annotated: Annotated, reading: Reading) -> Batch:
    items: list[Any] = [annotated] if isinstance(annotated, str | os.PathLike) else list(annotated)
    if not items:
        return Batch.of([])
    if all(isinstance(item, str | os.PathLike) for item in items):
        return inputs.read_whole(items, replace(reading, annotated=True))
    sentences = [[fields for fields in map(_fields, sentence) if fields] for sentence in items]
    tokens = [token for sentence in sentences for token in sentence]
    columns = {
        name: [serialize_field(token.get(name)) for token in tokens]
        for name in ("tag", *MORPHOLOGY)
        if any(name in token for token in tokens)
    }
    batch = Batch.of([[token["form"] for token in s] for s in sentences], **columns)
    return replace(batch, names=["the sentences"])


def _fields(token: Any) -> Mapping[str, Any]:
    if isinstance(token, Mapping) and "form" in token:
        return token if isinstance(token.get("id", 0), int) else {}
    if isinstance(token, tuple | list) and len(token) == 2 and isinstance(token[0], str):
        return {"form": token[0], "tag": token[1] if token[1] is None else str(token[1])}
    raise SimtagError(f"{token!r} is not a (word, tag) pair; give files, or lists of such pairs")


def filled(batch: Batch, name: str) -> bool:
    return name in batch.columns and not batch.columns[name].blank().all()


def tag_source(batch: Batch, wanted: str | None = None) -> str:
    """The CoNLL-U column that holds the tags."""
    return wanted or ("xpos" if filled(batch, "xpos") and not filled(batch, "upos") else "upos")


def with_tags(batch: Batch, wanted: str | None = None) -> Batch:
    """The batch with its tags, in one spelling each, in the column "tag"."""
    source = tag_source(batch, wanted)
    tags = batch.column(source)
    if filled(batch, "tag") and not (wanted and filled(batch, wanted) and len(batch.names) == 1):
        named = ~batch.columns["tag"].blank()
        source = source if wanted or (~tags.blank() & ~named).any() else "tag"
        tags = batch.column(source).replaced(named, batch.columns["tag"][named])
    distinct, numbers = tags.distinct()
    names = [STANDARD.normal(tag) or "_" for tag in distinct.tolist()]
    counts: Counter[str] = Counter()
    for name, count in zip(names, np.bincount(numbers).tolist(), strict=True):
        counts[name] += count
    del counts["_"]
    _check_tags(batch, counts)
    unified = unify_case(counts)
    others = {name: cells for name, cells in batch.columns.items() if name != source}
    tags = Strings.of([unified.get(name, name) for name in names])[numbers]
    return replace(batch, columns={**others, "tag": tags})


def _check_tags(batch: Batch, counts: Counter[str]) -> None:
    if len(counts) < 30:
        return
    words = {word.lower() for word in batch.words.distinct()[0].tolist()}
    are_words = sum(tag.lower() in words and tag != tag.upper() for tag in counts)
    many = len(counts) > min(limits.TAGS, 2 * len(words), max(500, len(words) // 2))
    if many or are_words > max(15, len(counts) // 3):
        examples = ", ".join(list(counts)[:3])
        raise SimtagError(
            f"{', '.join(batch.names)}: {len(counts):,} different tags, such as {examples} "
            f"(the limit is {limits.TAGS:,}); this looks like the wrong column, "
            "so name the right one, as in --columns word=1,tag=3"
        )


def no_tags(batch: Batch) -> SimtagError:
    return SimtagError(
        f"{', '.join(batch.names)}: no word has a tag; tag some words, "
        "or say where the tags are with --columns or --tag-column"
    )


def tagset(*batches: Batch) -> list[str]:
    """The tags in use, in alphabetical order."""
    tags = {tag for batch in batches for tag in batch.column("tag").distinct()[0].tolist()}
    return sorted(tags - {"_", ""})


def summary(batch: Batch) -> dict[str, Any]:
    distinct, numbers = batch.column("tag").distinct()
    counts = Counter(dict(zip(distinct.tolist(), np.bincount(numbers).tolist(), strict=True)))
    untagged = counts.pop("_", 0)
    return {
        "kind": "corpus",
        "sentences": len(batch.sizes),
        "words": len(batch),
        "different words": len(batch.words.distinct()[0]),
        "tagged words": len(batch) - untagged,
        "columns": [name for name in ("tag", *MORPHOLOGY) if filled(batch, name)],
        "tags": dict(counts.most_common()),
    }

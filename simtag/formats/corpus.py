"""Annotated input, with the column of tags chosen and checked."""

import logging
import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.formats import in_memory, inputs, summaries
from simtag.formats.columns import CHOICES, GLOSS, GLOSSING, MORPHOLOGY, OR, Columns
from simtag.formats.lines import journal
from simtag.formats.reading import Purpose, Reading
from simtag.formats.tables.tagmap import tag_map
from simtag.formats.tagset import UPOS, unify, unspaced
from simtag.system import limits
from simtag.system.errors import Option, SimtagError, log
from simtag.system.paths import PathLike, shown
from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD
from simtag.text.strings import Strings

# Files, or sentences: of (word, tag) pairs, of the conllu library's tokens, or as (words, tags).
type Annotated = PathLike | Iterable[PathLike] | Iterable[Sequence[Any]]

_STRAYS = 0.01  # Up to this share of a UPOS column's labels may be slips that are no universal tag.


def read(annotated: Annotated, reading: Reading) -> Batch:
    items: list[Any] = [annotated] if isinstance(annotated, str | os.PathLike) else list(annotated)
    if not items:
        return Batch.of([])
    if all(isinstance(item, str | os.PathLike) for item in items):
        batch = inputs.read_whole(items, replace(reading, purpose=Purpose.ANNOTATION))
        if log.isEnabledFor(logging.INFO):
            named = ", ".join(shown(os.fspath(item)) for item in items[:3]) + " and more" * (
                len(items) > 3
            )
            log.info("%s: read %s", named, summaries.of_annotation(batch))
        return batch
    batch, mapped = in_memory.read(items), tag_map(reading)
    return mapped.applied(batch) if mapped else batch


def filled(batch: Batch, name: str) -> bool:
    return name in batch.columns and not batch.columns[name].blank().all()


def tag_source(batch: Batch, wanted: str | None = None) -> str:
    """The CoNLL-U column that holds the tags."""
    return wanted or ("xpos" if filled(batch, "xpos") and not filled(batch, "upos") else "upos")


def _tag_names(tags: Strings) -> set[str]:
    return {tag.upper() for tag in tags.distinct()[0].tolist()} - {"_", ""}


def _from_xpos(batch: Batch, free: Array) -> Array:
    """Which words take their tag from XPOS, where UPOS has some too. The `free` have no "tag"."""
    upos, xpos = (free & ~batch.columns[name].blank() for name in ("upos", "xpos"))
    only_xpos = xpos & ~upos
    if not only_xpos.any():
        return only_xpos
    known = _tag_names(batch.columns["upos"]) | _tag_names(batch.column("tag"))
    others = _tag_names(batch.columns["xpos"][only_xpos])
    if 2 * len(others & (known | (UPOS.keys() if known & UPOS.keys() else set()))) > len(others):
        return only_xpos  # One tagset, in two columns.
    files = np.zeros(len(batch), np.int32) if batch.files is None else batch.files
    if (upos & ~xpos).sum() <= _STRAYS * upos.sum():  # XPOS has a tag for every word.
        if (only_xpos & ~np.isin(files, files[upos])).any():
            return np.asarray(xpos)
        log.warning(
            "%s words have a tag in XPOS alone, and count as untagged; %s uses that column.",
            f"{only_xpos.sum():,}",
            Option("tag_column", "xpos"),
        )
        return np.zeros(len(batch), bool)
    log.warning(
        "Tags such as %s stand in UPOS, and others such as %s in XPOS. Both kinds are "
        "used; join them with %s, or choose one with %s.",
        *(", ".join(sorted(tags)[:3]) for tags in (known, others)),
        Option("tag_map"),
        Option("tag_column"),
    )
    sentences = batch.sentence_of(np.arange(len(batch)))
    return np.asarray(only_xpos & ~np.isin(sentences, sentences[upos & xpos]))


def _chosen_tags(batch: Batch, wanted: str | None) -> tuple[Strings, Columns]:
    """The tags, wherever each file has them, and the columns that remain."""
    source, columns = tag_source(batch, wanted), dict(batch.columns)
    named = ~batch.column("tag").blank()
    if wanted and filled(batch, wanted) and len(batch.names) == 1:
        named[:] = False
    tags = batch.column(source)
    if not wanted and source == "upos" and filled(batch, "xpos"):
        moved = _from_xpos(batch, ~named)
        if (moved & ~tags.blank()).any():
            source, tags = "xpos", columns["xpos"]
        else:
            tags = tags.replaced(moved, columns["xpos"][moved])
            columns["xpos"] = columns["xpos"].replaced(moved, Strings.repeat("_", moved.sum()))
    if wanted or not named.any() or (~tags.blank() & ~named).any():
        columns.pop(source, None)
    return tags.replaced(named, batch.column("tag")[named]), columns


def _named_on_page(batch: Batch) -> set[str]:
    files = batch.names if "upos" in batch.columns else ()  # The page's labels are CoNLL-U.
    return {tag for file in files for tag in journal.tags_named_for(file)}


def with_tags(batch: Batch, wanted: str | None = None, exact: Collection[str] = ()) -> Batch:
    """The batch with its tags, in one spelling each, in the column "tag". `exact` ones stay."""
    tags, columns = _chosen_tags(batch, wanted)
    distinct, numbers = tags.distinct()
    names = [STANDARD.normal(tag) or "_" for tag in distinct.tolist()]
    counts: Counter[str] = Counter()
    for name, count in zip(names, np.bincount(numbers).tolist(), strict=True):
        counts[name] += count
    del counts["_"]
    _check_tags(batch, counts)
    unified = unify(counts, {*exact, *_named_on_page(batch)})
    columns["tag"] = Strings.of([unified.get(name, name) for name in names])[numbers]
    if CHOICES in columns:
        columns[CHOICES] = columns[CHOICES].map(
            lambda choices: OR.join(
                unified.get(x, x) for x in map(STANDARD.normal, choices.split(OR))
            )
        )
    return replace(batch, columns=columns)


def without_strays(given: Batch, tagged: Batch) -> Batch:
    """For training: a slip in a UPOS column must not move the model's tags to XPOS.

    `tagged` is `given` with its tags chosen.
    """
    tags = tagged.columns["tag"]
    distinct, numbers = tags.distinct()
    meant = {"_", *UPOS, *map(unspaced, _named_on_page(given))}
    foreign = np.array([unspaced(tag) not in meant for tag in distinct.tolist()], bool)
    strays = np.flatnonzero(foreign[numbers])
    in_upos = given.column("upos")[strays].hashes() == tags[strays].hashes()
    labels = np.count_nonzero(~tags.blank())
    few = len(strays) <= max(1, _STRAYS * labels) and len(strays) <= 2 * foreign.sum()
    if not len(strays) or not in_upos.all() or not few or labels < 10:
        return tagged
    for position in strays[:10].tolist():
        log.warning(
            "%s, line %d: %r is no universal tag, so it is not learned; correct it.",
            *tagged.place(position),
            tags.at(position),
        )
    kept = tags.replaced(strays, Strings.repeat("_", len(strays)))
    return replace(tagged, columns={**tagged.columns, "tag": kept})


def _check_tags(batch: Batch, counts: Counter[str]) -> None:
    if len(counts) < 30:
        return
    words = {word.lower() for word in batch.words.distinct()[0].tolist()}
    are_words = sum(tag.lower() in words and tag != tag.upper() for tag in counts)
    many = len(counts) > min(limits.TAGS, 2 * len(words), max(500, len(words) // 2))
    if many or are_words > max(15, len(counts) // 3):
        examples = ", ".join(list(counts)[:3])
        raise SimtagError(
            f"{len(counts):,} different tags, such as {examples} (the limit is {limits.TAGS:,}); "
            "this looks like the wrong column, so name the right one, as in ",
            Option("columns", "word=1,tag=3"),
            file=", ".join(batch.names[:3]),
        )


def no_tags(batch: Batch) -> SimtagError:
    advice = f"tag some words, or say where the tags are with {Option('columns')}"
    names = ", ".join(batch.names[:3])
    return SimtagError(f"no word has a tag; {batch.understood.get('no tags', advice)}", file=names)


def tagset(*batches: Batch) -> list[str]:
    """The tags in use, in alphabetical order."""
    tags = {tag for batch in batches for tag in batch.column("tag").distinct()[0].tolist()}
    return sorted(tags - {"_", ""})


def summary(batch: Batch) -> dict[str, Any]:
    counts = summaries.counted(batch.column("tag"))
    return {
        "kind": "corpus",
        "sentences": len(batch.sizes),
        "words": len(batch),
        "different words": len(batch.words.distinct()[0]),
        "tagged words": counts.total(),
        "glossed words": int(np.count_nonzero(~batch.column(GLOSS).blank())),
        "columns": [name for name in ("tag", *MORPHOLOGY, *GLOSSING) if filled(batch, name)],
        "tags": dict(counts.most_common()),
    }

"""Any readable format to any writable one, with no model."""

from collections import defaultdict
from dataclasses import replace
from typing import Unpack

import numpy as np

from simtag.formats.columns import (
    CHOICES,
    GLOSS,
    MORPHEMES,
    MORPHOLOGY,
    PLACE,
    TRANSLATION,
    Columns,
    filled,
)
from simtag.formats.format import Format
from simtag.formats.options import TextOptions
from simtag.formats.reading import Purpose, Reading, Writing
from simtag.formats.tagset import is_universal
from simtag.system.errors import log
from simtag.system.keywords import spelled_out
from simtag.system.paths import PathLike, Paths
from simtag.tagger.streaming import Route, Stream
from simtag.text.batch import Batch

_UNIVERSAL = 0.9  # The share of words with universal tags that still allows for slips.
_NAMES = {
    "tag": "tags",
    "lemma": "lemmas",
    "feats": "features",
    "xpos": "a second tag",
    "upos": "a second tag",
    MORPHEMES: "morphemes",
    GLOSS: "glosses",
    TRANSLATION: "translations",
    "multiwords": "multiword tokens",
    "spacing": "which words have no space between them",
    "documents": "documents and their metadata",
    "syntax": "dependencies",
    "misc": "MISC",
    "columns": "further columns",
    "keys": "further keys of tokens",
    CHOICES: "competing analyses",
}


@spelled_out
def convert(
    files: Paths,
    output: PathLike | None = None,
    *,
    to: str | None = None,
    force: bool = False,
    **options: Unpack[TextOptions],
) -> int:
    """Write files in another format. What that format cannot hold is logged as a warning.

    Args:
        files: Files or folders in any readable format. Plain text is cut into words.
        output: A file, a folder for one output for each input, or None for standard output.
        to: The format to write. By default, that of the output's ending.
        force: Replace the output whatever it holds, and keep no backup.

    Returns:
        The number of words written.
    """
    lost: dict[str, dict[str, None]] = defaultdict(dict)

    def select(route: Route, batch: Batch, added: Columns) -> Columns:
        source, format = route.own, route.written
        columns = _own_columns(batch, format)
        if source is not format:
            missing = [x for x in _contents(batch, columns) if not format.can_hold(x)]
            missing = [_NAMES.get(x.partition("_")[0], x) for x in missing]
            missing += [f"all else in the {source.name} file"] * source.edits_copy
            lost[format.name] |= dict.fromkeys(missing)
            columns = {name: filled(cells) for name, cells in columns.items()}
        return {k: v for k, v in columns.items() if format.can_hold(k)}

    reading = replace(Reading.of(options), purpose=Purpose.CONTENTS)
    stream = Stream(lambda batch, keep: {}, reading, Writing(guessed=False), to, force, select)
    words = stream.run(files, output)
    for name, contents in lost.items():
        if contents:
            log.warning("Left out, since %s cannot hold them: %s.", name, "; ".join(contents))
    return words


def _own_columns(batch: Batch, format: Format) -> Columns:
    names = [name for name in batch.columns if name not in (CHOICES, PLACE)]
    names = [x for x in names if not batch.copy or x in ("tag", *MORPHOLOGY)]  # A copy has them.
    filled = {name: batch.columns[name] for name in names if not batch.columns[name].blank().all()}
    if "syntax" in format.holds:  # CoNLL-U has a column for each kind of tag.
        if "tag" in filled:
            column = _column_for(filled)
            filled[column] = filled.pop("tag")
        return {"tag": filled.pop("upos", batch.column("upos")), **filled}
    main = next((name for name in ("tag", "upos", "xpos") if name in filled), "tag")
    return {"tag": filled.pop(main, batch.column("tag")), **filled}


def _column_for(columns: Columns) -> str:
    if "upos" in columns or "xpos" in columns:
        return "xpos" if "upos" in columns else "upos"
    tags, numbers = columns["tag"][~columns["tag"].blank()].distinct()
    universal = np.array([is_universal([tag]) for tag in tags.tolist()])
    return "upos" if universal[numbers].mean() > _UNIVERSAL else "xpos"


def _contents(batch: Batch, columns: Columns) -> list[str]:
    outline = batch.outline
    documents = outline.documents if outline else {}
    found = {
        "multiwords": len(batch.multiwords.firsts) > 0,
        "spacing": batch.glued is not None and bool(batch.glued.any()),
        "documents": bool(outline and outline.about) or sum(map(len, documents.values())) > 1,
        CHOICES: not batch.column(CHOICES).blank().all(),
    }
    filled = [name for name, cells in columns.items() if not cells.blank().all()]
    return [*filled, *batch.unread, *(name for name, there in found.items() if there)]

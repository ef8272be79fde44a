"""simtag train."""

from typing import Annotated, Any, Unpack

import simtag
from simtag.cli import parameters as p
from simtag.system.errors import log
from simtag.tagger.options import TrainingOptions

_COLUMNS = {"gloss": "morphemes and their glosses", "lemma": "lemmas", "feats": "features"}


def train(
    output: p.Output,
    annotated: Annotated[
        list[str] | None, p.path("[ANNOTATED]...", "Files or folders of tagged or glossed words.")
    ] = None,
    force: p.Force = False,
    **options: Unpack[TrainingOptions],
) -> None:
    """Train a tagger on annotated words and raw text."""
    from simtag.formats.files.outputs import check_output
    from simtag.tagger.resources import files_named

    check_output(output, "model", [*(annotated or []), *files_named(options)], force)
    tagger = simtag.Tagger.train(annotated or (), **options)
    tagger.save(output, force=force)
    log.info("Wrote %s. It gives %s.", output, _learned(tagger.info(), len(tagger.tags)))


def _learned(about: dict[str, Any], tags: int) -> str:
    sources = [
        f"{count:,} {x}" for x in ("tagged words", "listed entries") if (count := about.get(x))
    ]
    source = " and ".join(sources) or "a related language"
    parts = [f"{tags:,} parts of speech, learned from {source}"] if tags else []
    further = [x for x in about["columns"] if x in _COLUMNS]
    if {"upos", "xpos"} <= {*about["columns"]}:
        parts.append("a second set of tags")
    return "; also ".join(parts + [_COLUMNS[name] for name in further])

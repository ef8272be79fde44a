"""simtag train."""

from typing import Annotated, Unpack

import simtag
from simtag.cli import parameters as p
from simtag.system.errors import log
from simtag.tagger.options import TrainingOptions


def train(
    output: p.Output,
    annotated: Annotated[
        list[str] | None, p.path("ANNOTATED...", "Files or folders of tagged words.")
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
    about = tagger.info()
    words, columns_learned = f"{about['tagged words']:,}", ", ".join(about["columns"])
    log.info(
        "Wrote %s: %d tags from %s words; it fills %s.",
        output,
        len(tagger.tags),
        words,
        columns_learned,
    )

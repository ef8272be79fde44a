"""simtag tag and lexicon."""

import sys
from typing import Annotated, Unpack

from typer import Option

import simtag
from simtag.cli import parameters as p
from simtag.system import progress
from simtag.tagger.options import FileTaggingOptions


def tag(
    model: p.ModelFile,
    files: Annotated[
        list[str] | None, p.path("[FILE]...", "Files or folders; by default, standard input.")
    ] = None,
    output: p.MaybeOutput = None,
    to: Annotated[str | None, Option(metavar="FORMAT", help="One of {writable}.")] = None,
    force: p.Force = False,
    **options: Unpack[FileTaggingOptions],
) -> None:
    """Tag plain text or a corpus."""
    from simtag.system.replacing import refuse_overwrite

    refuse_overwrite(output, [model])
    progress.visible &= output is not None or not sys.stdout.isatty()
    simtag.Tagger.load(model).tag_files(files or "-", output, to=to, force=force, **options)


def lexicon(model: p.ModelFile, output: p.MaybeOutput = None, force: p.Force = False) -> None:
    """Export the annotated and listed forms of a model."""
    from simtag.formats.outputs import check_output

    check_output(output, "lexicon", [model], force)
    simtag.Tagger.load(model).export_lexicon(output, force=force)


COMMANDS = tag, lexicon

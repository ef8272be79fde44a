"""simtag tag, convert and lexicon."""

import sys
from typing import Annotated, Unpack

import simtag
from simtag.cli import parameters as p
from simtag.cli.commands import Flag
from simtag.formats.options import TextOptions
from simtag.system import progress
from simtag.system.keywords import as_tuple
from simtag.tagger.options import FileTaggingOptions

Files = Annotated[
    list[str] | None, p.path("[FILE]...", "Files or folders; by default, standard input.")
]
Output = Annotated[
    str | None,
    Flag(
        "-o",
        "--output",
        metavar="FILE|DIR/",
        help="The file to write, or a folder for one output for each input.",
    ),
]
To = Annotated[str | None, Flag(metavar="FORMAT", help="One of {writable}.")]


def tag(
    model: p.ModelFile,
    files: Files = None,
    output: Output = None,
    to: To = None,
    force: p.Force = False,
    **options: Unpack[FileTaggingOptions],
) -> None:
    """Tag and gloss plain text or a corpus."""
    from simtag.formats.files.destinations import names_folder
    from simtag.system.replacing import refuse_overwrite

    if not names_folder(output):
        refuse_overwrite(output, [model])
    tagger, on_screen = simtag.Tagger.load(model), output is None and sys.stdout.isatty()
    progress.visible &= not on_screen
    wanted = set(tagger.info()["columns"]) - set(as_tuple(options.get("skip")))
    to = to or ("interlinear" if on_screen and "gloss" in wanted else None)
    tagger.tag_files(files or "-", output, to=to, force=force, **options)


def convert(
    files: Files = None,
    output: Output = None,
    to: To = None,
    force: p.Force = False,
    **options: Unpack[TextOptions],
) -> None:
    """Write files in another format, and say what it cannot hold."""
    from simtag.tagger import converting

    progress.visible &= output is not None or not sys.stdout.isatty()
    converting.convert(files or "-", output, to=to, force=force, **options)


def lexicon(model: p.ModelFile, output: p.MaybeOutput = None, force: p.Force = False) -> None:
    """Export the annotated and listed forms of a model."""
    from simtag.formats.files.outputs import check_output

    check_output(output, "lexicon", [model], force)
    simtag.Tagger.load(model).export_lexicon(output, force=force)


COMMANDS = tag, convert, lexicon

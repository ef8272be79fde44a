"""simtag annotate."""

import sys
from typing import Annotated, Unpack

import typer
from typer import Option

from simtag.annotation.options import SuggestingOptions
from simtag.cli import parameters as p
from simtag.system import progress
from simtag.system.errors import log


def annotate(
    file: p.Text,
    output: Annotated[
        str | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="The CoNLL-U file for the labels; by default FILE's name with .conllu.",
        ),
    ] = None,
    tags: Annotated[
        str | None,
        Option(metavar="LIST|FILE", help="Your own tags: N,V,ADJ, or a file of tags and meanings."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 is any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    **options: Unpack[SuggestingOptions],
) -> None:
    """Label chosen words on a local page, while the tagger learns."""
    from simtag.annotation import server
    from simtag.formats.base import Reading
    from simtag.tagger.resources import Resources

    progress.visible = False
    reading, resources = Reading.of(options), Resources.of(options)
    offered = server.read_tags(tags, reading)
    session = server.open_session(file, output, reading, offered, resources, options["seed"])

    def announce(address: str) -> None:
        print(address, flush=True)
        log.info(
            "Open that address. Labels go to %s at once; stop with Ctrl-C.", session.document.path
        )
        if browser and sys.stdout.isatty():
            typer.launch(address)

    server.serve(session, port, announce)

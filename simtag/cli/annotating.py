"""simtag annotate."""

import sys
from threading import Thread
from typing import Annotated, Unpack

from simtag.annotation.options import SuggestingOptions
from simtag.cli import parameters as p
from simtag.cli.commands import Flag
from simtag.system import progress
from simtag.system.errors import log


def annotate(
    file: p.Text,
    output: Annotated[
        str | None,
        Flag(
            "-o",
            "--output",
            metavar="FILE",
            help="The CoNLL-U file for the labels; by default FILE's name with .conllu.",
        ),
    ] = None,
    tags: Annotated[
        str | None,
        Flag(metavar="LIST|FILE", help="Your own tags: N,V,ADJ, or a file of tags and meanings."),
    ] = None,
    annotated: Annotated[
        list[str] | None,
        Flag(metavar="FILE", help="Other annotation of this language to learn from. Repeatable."),
    ] = None,
    port: Annotated[
        int, Flag(min=0, max=65535, metavar="N", help="0 is that of last time, or any free port.")
    ] = 0,
    browser: Annotated[bool, Flag(help="Open the page in your browser.")] = True,
    **options: Unpack[SuggestingOptions],
) -> None:
    """Label, correct and review words on a local page, while the tagger learns."""
    import webbrowser

    from simtag.annotation.serving import server
    from simtag.annotation.serving.address import Address

    progress.visible = False
    session = server.open_session(file, output, tags, annotated or (), options)

    def announce(address: Address) -> None:
        print(address.url, flush=True)
        path = session.document.path
        log.info("Open that address. Labels go to %s at once; stop with Ctrl-C.", path)
        if browser and sys.stdout.isatty():  # Some browsers return only when they are closed.
            Thread(target=webbrowser.open, args=[address.door.as_uri()], daemon=True).start()

    server.serve(session, port, announce)

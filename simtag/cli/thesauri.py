"""simtag thesaurus build, similar and export."""

from typing import Annotated, Unpack

import typer

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.formats.options import TextOptions
from simtag.system.errors import log

app = typer.Typer(
    help="Build and look into a thesaurus of words with like contexts.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
File = Annotated[str, p.path("FILE", "A thesaurus.")]
Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="Similar words for each word.")]


def build(
    text: Annotated[list[str], p.path("TEXT...", "Files, folders or -, compressed or not.")],
    output: p.Output,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words.")] = 1,
    force: p.Force = False,
    **options: Unpack[TextOptions],
) -> None:
    """Build a thesaurus from raw text."""
    from simtag.formats.outputs import check_output

    check_output(output, "thesaurus", text, force)
    thesaurus = simtag.Thesaurus.build(text, min_count=min_count, **options)
    thesaurus.save(output, force=force)
    log.info(
        "Wrote %s: %s words from %s tokens.",
        output,
        f"{len(thesaurus):,}",
        f"{thesaurus.info()['tokens']:,}",
    )


def similar(
    file: File,
    words: Annotated[list[str], p.path("WORD...", "Words to look up.")],
    n: Count = 10,
    as_json: p.Json = False,
) -> None:
    """Show similar words, their scores and the contexts that they share."""
    thesaurus = simtag.Thesaurus.load(file)
    known = [word for word in words if word in thesaurus]
    found = {word: thesaurus.similar(word, n) for word in known}
    if as_json:
        printing.as_json({word: [row._asdict() for row in rows] for word, rows in found.items()})
    elif found:
        rows = [
            (word, x.word, f"{x.score:.4f}", " | ".join(x.contexts))
            for word in found
            for x in found[word]
        ]
        printing.table(["word", "similar", "score", "shared contexts"], rows, "llrl")
    for word in words:
        if word not in known:
            thesaurus.similar(word)  # Says why it is missing.


def export(file: File, output: p.Output, n: Count = 20, force: p.Force = False) -> None:
    """Write word, neighbour and score as .tsv or .csv, or vectors as .vec."""
    from simtag.formats.outputs import check_output

    check_output(output, "export", [file], force)
    simtag.Thesaurus.load(file).export(output, n, force=force)


p.register(app, build, similar, export)

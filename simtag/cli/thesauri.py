"""simtag thesaurus build, similar and export."""

from typing import Annotated

import typer

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.errors import log

app = typer.Typer(
    help="Build and look into a thesaurus of words with like contexts.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
File = Annotated[str, p.path("FILE", "A thesaurus.")]
Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="Similar words for each word.")]


@app.command()
def build(
    context: typer.Context,
    text: Annotated[list[str], p.path("TEXT...", "Files, folders or -, compressed or not.")],
    output: p.Output,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words.")] = 1,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    tokenized: p.Tokenized = False,
    wrapped: p.Wrapped = False,
    threads: p.Threads = None,
) -> None:
    """Build a thesaurus from raw text."""
    from simtag.archive import refuse_replacing

    refuse_replacing(output, text)
    thesaurus = simtag.Thesaurus.build(**p.given(context))
    thesaurus.save(output)
    log.info(
        "Wrote %s: %s words from %s tokens.",
        output,
        f"{len(thesaurus):,}",
        f"{thesaurus.about['tokens']:,}",
    )


@app.command()
def similar(
    file: File,
    words: Annotated[list[str], p.path("WORD...", "Words to look up.")],
    n: Count = 10,
    as_json: p.Json = False,
    threads: p.Threads = None,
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


@app.command()
def export(file: File, output: p.Output, n: Count = 20, threads: p.Threads = None) -> None:
    """Write word, neighbour and score as .tsv or .csv, or vectors as .vec."""
    from simtag.files import refuse_overwrite

    refuse_overwrite(output, [file])
    simtag.Thesaurus.load(file).export(output, n)

"""simtag suggest, check and annotate."""

import sys
from typing import Annotated

import typer
from typer import Option

import simtag
from simtag import progress
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.errors import log


def suggest(
    context: typer.Context,
    file: p.Text,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="How many words or sentences.")] = 100,
    output: Annotated[
        str | None,
        Option("-o", "--output", metavar="SHEET", help="Write a .csv or .tsv sheet to fill in."),
    ] = None,
    annotated: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Sheets filled in so far, or other annotation. Repeatable."),
    ] = None,
    sentences: Annotated[bool, p.flag("--sentences", "Choose whole sentences.")] = False,
    raw: p.Raw = None,
    thesaurus: p.ThesaurusFile = None,
    as_json: p.Json = False,
    tag_column: p.TagColumn = None,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    tokenized: p.Tokenized = False,
    seed: p.Seed = 0,
    threads: p.Threads = None,
) -> None:
    """Choose the words whose tags would teach most."""
    from simtag.annotation.suggesting import refuse_existing_sheet, write_sheet

    if output:
        refuse_existing_sheet(output)
    chosen = simtag.suggest(**p.given(context))
    if not chosen:
        log.warning("%s: every word has a tag already.", file)
    if output:
        write_sheet(chosen, output, sentences)
        log.info("Wrote %s: fill in its column 'tag' for %d words.", output, len(chosen))
    if as_json:
        printing.as_json(chosen)
    elif not output:
        rows = [(x["sentence"], x["word"], x["form"], x["guess"], _in_context(x)) for x in chosen]
        printing.table(["sentence", "word", "form", "guess", "context"], rows, "rrlll")


def _in_context(word: dict[str, str]) -> str:
    return " ".join([*word["before"].split()[-4:], f"[{word['form']}]", *word["after"].split()[:4]])


def check(
    context: typer.Context,
    annotated: p.Annotations,
    n: Annotated[
        int | None,
        Option("-n", min=1, metavar="N", help="How many to list; by default 2% of the labels."),
    ] = None,
    raw: p.Raw = None,
    thesaurus: p.ThesaurusFile = None,
    as_json: p.Json = False,
    tag_column: p.TagColumn = None,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    seed: p.Seed = 0,
    threads: p.Threads = None,
) -> None:
    """List the labels most likely to be wrong or inconsistent."""
    findings = simtag.check(**p.given(context))
    if as_json:
        return printing.as_json(findings)
    if not findings:
        return log.info("No label stands out.")
    rows = [
        (
            f"{x['file']}:{x['line']}",
            x["form"],
            x["tag"],
            x["likelier"],
            x["likelier_probability"],
            _in_context(x),
        )
        for x in findings
    ]
    return printing.table(["place", "word", "tag", "likelier", "p", "context"], rows, "llllrl")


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
    raw: p.Raw = None,
    thesaurus: p.ThesaurusFile = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 is any free port.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    tokenized: p.Tokenized = False,
    seed: p.Seed = 0,
    threads: p.Threads = None,
) -> None:
    """Label chosen words on a local page, while the tagger learns."""
    from simtag.annotation import server
    from simtag.evidence.raw import RawText
    from simtag.formats.base import Reading
    from simtag.text.tokenizer import Layout

    progress.visible = False
    reading = Reading(format, encoding, columns, Layout(tokenized))
    text = RawText(raw or (), thesaurus, encoding)
    session = server.open_session(
        file, output, reading, server.read_tags(tags, encoding), text, seed
    )

    def announce(address: str) -> None:
        print(address, flush=True)
        log.info(
            "Open that address. Labels go to %s at once; stop with Ctrl-C.", session.document.path
        )
        if browser and sys.stdout.isatty():
            typer.launch(address)

    server.serve(session, port, announce)

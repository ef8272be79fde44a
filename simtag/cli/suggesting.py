"""simtag suggest and check."""

from typing import Annotated, Unpack

from typer import Option

import simtag
from simtag.annotation.options import CheckingOptions, SuggestingOptions
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.system.errors import log


def suggest(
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
    as_json: p.Json = False,
    **options: Unpack[SuggestingOptions],
) -> None:
    """Choose the words whose tags would teach most."""
    from simtag.formats.tables.sheet import refuse_existing_sheet, write_sheet

    if output:
        refuse_existing_sheet(output)
    chosen = simtag.suggest(file, n, annotated=annotated or (), sentences=sentences, **options)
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
    annotated: p.Annotations,
    n: Annotated[
        int | None,
        Option("-n", min=1, metavar="N", help="How many to list; by default 2% of the labels."),
    ] = None,
    as_json: p.Json = False,
    **options: Unpack[CheckingOptions],
) -> None:
    """List the labels most likely to be wrong or inconsistent."""
    findings = simtag.check(annotated, n, **options)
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

"""simtag suggest and check."""

from collections.abc import Mapping
from typing import Annotated, Any, Unpack

import simtag
from simtag.annotation.options import CheckingOptions, SuggestingOptions
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.cli.commands import Flag
from simtag.system.errors import log


def suggest(
    file: p.Text,
    n: Annotated[int, Flag("-n", min=1, metavar="N", help="How many words or sentences.")] = 100,
    output: Annotated[
        str | None,
        Flag(
            "-o", "--output", metavar="SHEET", help="Write an .xlsx, .csv or .tsv sheet to fill in."
        ),
    ] = None,
    annotated: Annotated[
        list[str] | None,
        Flag(metavar="FILE", help="Sheets filled in so far, or other annotation. Repeatable."),
    ] = None,
    sentences: Annotated[bool, p.flag("--sentences", "Choose whole sentences.")] = False,
    as_json: p.Json = False,
    **options: Unpack[SuggestingOptions],
) -> None:
    """Choose the words whose tags would teach most."""
    from simtag.annotation.suggesting import choose
    from simtag.formats.tables.sheet import refuse_existing_sheet, write_sheet

    if output:
        refuse_existing_sheet(output)
    sheet = choose(file, n, annotated or (), sentences, options)
    chosen = [row for row in sheet.rows if "tag" not in row]
    if not chosen:
        log.warning("%s: every word has a tag already, or gets one from a rule or a list.", file)
    if output:
        write_sheet(sheet.rows, output, sentences, sheet.tags)
        log.info("Wrote %s: fill in its column 'tag' for %d words.", output, len(chosen))
    if as_json:
        printing.as_json(chosen)
    elif not output:
        width = 6 if any("place" in x for x in chosen) else 5
        header = ["sentence", "word", "form", "guess", "context", "place"]
        rows = [
            (x["sentence"], x["word"], x["form"], x["guess"], _in_context(x), x.get("place"))
            for x in chosen
        ]
        printing.table(header[:width], [row[:width] for row in rows], "rrllll"[:width])


def _in_context(word: Mapping[str, Any]) -> str:
    return " ".join([*word["before"].split()[-4:], f"[{word['form']}]", *word["after"].split()[:4]])


def check(
    annotated: p.Annotations,
    n: Annotated[
        int | None,
        Flag("-n", min=1, metavar="N", help="How many to list; by default 2% of the labels."),
    ] = None,
    as_json: p.Json = False,
    **options: Unpack[CheckingOptions],
) -> None:
    """List the tags and glosses most likely to be wrong or inconsistent."""
    findings = simtag.check(annotated, n, **options)
    if as_json:
        return printing.as_json(findings)
    if not findings:
        return log.info("No label stands out.")
    of_tags, of_glosses = (
        [x for x in findings if (x["morpheme"] is None) == tags] for tags in (True, False)
    )
    for some, names in ((of_tags, ["word", "tag"]), (of_glosses, ["morpheme", "gloss"])):
        rows = [
            (
                f"{x['file']}, {x['place']}" if x["place"] else f"{x['file']}:{x['line']}",
                x["morpheme"] or x["form"],
                x["tag"],
                x["likelier"],
                x["likelier_probability"],
                _in_context(x),
            )
            for x in some
        ]
        if rows:
            print("\n" * bool(of_tags and some is of_glosses), end="")
            printing.table(["place", *names, "likelier", "p", "context"], rows, "llllrl")
    return None

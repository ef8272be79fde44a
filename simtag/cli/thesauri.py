"""simtag thesaurus: build, similar, compare, collocates, words and export."""

from collections.abc import Callable
from typing import Annotated, Any, Unpack

import typer

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.formats.options import TextOptions
from simtag.raw.options import MIN_TOGETHER, NeighbourOptions
from simtag.system.errors import SimtagError, log

app = typer.Typer(
    help="Build and look into a thesaurus of words with like contexts.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
File = Annotated[str, p.path("FILE", "A thesaurus.")]
Words = Annotated[list[str], p.path("WORD...", "Words to look up.")]
Word = Annotated[str, p.path("WORD", "A word to look up.")]
Count = Annotated[int, typer.Option("-n", min=1, metavar="N", help="The length of each list.")]
Model = Annotated[
    str | None, typer.Option(metavar="FILE", help="A tagger, to give words their usual tags.")
]


def build(
    text: Annotated[list[str], p.path("TEXT...", "Files, folders or -, compressed or not.")],
    output: p.Output,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words.")] = 1,
    like: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Cut and spell words as this model or annotation does."),
    ] = None,
    force: p.Force = False,
    **options: Unpack[TextOptions],
) -> None:
    """Build a thesaurus from raw text."""
    from simtag.formats.outputs import check_output

    check_output(output, "thesaurus", [*text, like], force)
    thesaurus = simtag.Thesaurus.build(text, min_count=min_count, like=like, **options)
    thesaurus.save(output, force=force)
    log.info(
        "Wrote %s: %s words from %s tokens.",
        output,
        f"{len(thesaurus):,}",
        f"{thesaurus.info()['tokens']:,}",
    )


def _look_up(
    words: list[str],
    find: Callable[[str], list[Any]],
    show: Callable[[list[tuple[str, Any]]], None],
    as_json: bool,
) -> None:
    """Show what there is for the known words, before failing on the others."""
    found, problems = {}, []
    for word in words:
        try:
            found[word] = find(word)
        except SimtagError as error:
            problems.append(str(error))
    if as_json:
        printing.as_json({word: [x._asdict() for x in rows] for word, rows in found.items()})
    elif any(found.values()):
        show([(word, x) for word, rows in found.items() for x in rows])
    if problems:
        raise SimtagError(" ".join(x if x[-1] == "?" else x + "." for x in dict.fromkeys(problems)))


def similar(
    file: File,
    words: Words,
    n: Count = 10,
    model: Model = None,
    as_json: p.Json = False,
    **options: Unpack[NeighbourOptions],
) -> None:
    """Show similar words, their scores and the contexts that they share."""
    thesaurus, tagger = simtag.Thesaurus.load(file), simtag.Tagger.load(model) if model else None

    def show(found: list[tuple[str, Any]]) -> None:
        header = ["word", "freq", "similar", "freq", "score", "shared", "contexts"]
        rows = [
            [
                word,
                thesaurus.frequency(word),
                f"{x.word} {x.tag or ''}".strip(),
                x.frequency,
                f"{x.score:.4f}",
                x.shared,
                " | ".join(x.contexts),
            ]
            for word, x in found
        ]
        printing.table(header, rows, "lrlrrrl")

    _look_up(words, lambda x: thesaurus.similar(x, n, model=tagger, **options), show, as_json)


def compare(file: File, first: Word, second: Word, n: Count = 10, as_json: p.Json = False) -> None:
    """Show the contexts that two words share, and those that only one has."""
    thesaurus = simtag.Thesaurus.load(file)
    score, *lists = thesaurus.compare(first, second, n)
    frequencies = thesaurus.frequency(first), thesaurus.frequency(second)
    if as_json:
        kinds = zip(simtag.Contrast._fields[1:], lists, strict=True)
        contexts = {kind: [x._asdict() for x in rows] for kind, rows in kinds}
        return printing.as_json({"score": score, "frequencies": frequencies, **contexts})
    rows: list[list[Any]] = [["frequency", "", *frequencies, "", ""]]
    for title, some in zip(("shared", f"only {first}", f"only {second}"), lists, strict=True):
        for i, (context, *numbers) in enumerate(some):
            rows.append([title * (i == 0), context, *(x or None for x in numbers)])
    print(f"score {score:.4f}\n")
    header = ["", "context", first, second, f"logDice {first}", f"logDice {second}"]
    return printing.table(header, rows, "llrrrr")


def collocates(
    file: File,
    words: Words,
    n: Count = 10,
    min_count: Annotated[
        int, typer.Option(min=1, metavar="N", help="Leave out pairs seen less often.")
    ] = MIN_TOGETHER,
    as_json: p.Json = False,
) -> None:
    """Show the words that most typically stand next to a word, by logDice."""
    thesaurus = simtag.Thesaurus.load(file)

    def show(found: list[tuple[str, Any]]) -> None:
        header = ["word", "freq", "collocate", "side", "logDice", "together", "freq"]
        printing.table(header, [(w, thesaurus.frequency(w), *x) for w, x in found], "lrllrrr")

    _look_up(words, lambda word: thesaurus.collocates(word, n, min_count=min_count), show, as_json)


def words(
    file: File,
    pattern: Annotated[
        str, p.path("[PATTERN]", "In quotation marks: * is any letters, ? is one, [ab] is a or b.")
    ] = "*",
    n: Annotated[
        int | None, typer.Option("-n", min=1, metavar="N", help="Only the commonest N.")
    ] = None,
    regex: Annotated[bool, p.flag("--regex", "The pattern is a regular expression.")] = False,
    as_json: p.Json = False,
) -> None:
    """List the words that match a pattern, with their frequencies."""
    found = simtag.Thesaurus.load(file).words(pattern, n, regex=regex)
    if as_json:
        printing.as_json(found)
    elif found:
        printing.table(["word", "freq"], found.items(), "lr")
    else:
        log.warning("No whole word matches %r.", pattern)


def export(
    file: File,
    output: p.Output,
    n: Count = 20,
    frequencies: Annotated[bool, p.flag("--frequencies", "Add those of both words.")] = False,
    model: Model = None,
    force: p.Force = False,
    **options: Unpack[NeighbourOptions],
) -> None:
    """Write word, neighbour and score as .tsv, .csv or .xlsx, or vectors as .vec."""
    from simtag.formats.outputs import check_output

    check_output(output, "export", [file, model], force)
    thesaurus, tagger = simtag.Thesaurus.load(file), simtag.Tagger.load(model) if model else None
    done = thesaurus.export(
        output, n, frequencies=frequencies, model=tagger, force=force, **options
    )
    hint = "; --rare adds those with little evidence" * (
        done < len(thesaurus) and not options["rare"]
    )
    log.info("Wrote %s: %s of %s words%s.", output, f"{done:,}", f"{len(thesaurus):,}", hint)


p.register(app, build, similar, compare, collocates, words, export)

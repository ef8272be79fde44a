"""simtag eval, curve and compare."""

import os
from typing import Annotated, Unpack

from typer import Option

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.evaluation.options import CurveOptions
from simtag.formats.options import ReadingOptions
from simtag.methods.options import METHODS


def eval(
    model: p.ModelFile,
    gold: p.Gold,
    as_json: p.Json = False,
    from_text: Annotated[
        bool, p.flag("--from-text", "Also score tokens and sentences, from the plain text.")
    ] = False,
    **options: Unpack[ReadingOptions],
) -> None:
    """Score a model on gold annotation."""
    report = simtag.evaluate(simtag.Tagger.load(model), gold, from_text=from_text, **options)
    if as_json:
        return printing.as_json(report)
    groups = {"all": report, **{name: report[name] for name in ("known", "unknown", "ambiguous")}}
    rows = [(name, group["accuracy"], group["words"]) for name, group in groups.items()]
    rows += [(name, value, "") for name, value in report["columns"].items()]
    printing.table(["", "accuracy", "words"], rows, "lrr")
    if from_text:
        print()
        printing.table(["from text", "F1"], report["from_text"].items(), "lr")
    print()
    averages = {
        name: {**report[name], "support": report["words"]} for name in ("macro", "weighted")
    }
    lines = [
        (name, *row.values()) for table in (report["tags"], averages) for name, row in table.items()
    ]
    printing.table(["tag", "precision", "recall", "F1", "words"], lines, "lrrrr")
    if report["confusions"]:
        print()
        printing.table(
            ["gold", "tagged as", "words"], [list(x.values()) for x in report["confusions"]], "llr"
        )
    return None


def curve(
    annotated: p.Annotations,
    test: Annotated[
        str | None, Option(metavar="GOLD", help="By default, a tenth is held out.")
    ] = None,
    sizes: Annotated[
        str, Option(metavar="LIST", help="Numbers of training words.")
    ] = "1k,10k,100k,1M",
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="NAME", help=f"Any of {', '.join(METHODS)}. Repeatable."),
    ] = None,
    thesauri: Annotated[
        list[str] | None,
        Option("--thesaurus", metavar="FILE", help="Each gets its own line. Repeatable."),
    ] = None,
    repeats: Annotated[
        int, Option(min=1, metavar="N", help="Samples at each size, to show the spread.")
    ] = 1,
    active: Annotated[
        bool, p.flag("--active", "Also annotate as suggest would, word by word.")
    ] = False,
    plot: Annotated[
        str | None, Option(metavar="FILE", help="Draw the curves as .png, .svg or .pdf.")
    ] = None,
    as_json: p.Json = False,
    force: p.Force = False,
    **options: Unpack[CurveOptions],
) -> None:
    """Show how accuracy grows with the number of annotated words."""
    from simtag.evaluation import plots
    from simtag.evaluation.curves import named_lines
    from simtag.formats.outputs import check_output
    from simtag.tagger.resources import files_named

    if plot:
        plots.plot_format(plot)
        check_output(
            plot, "plot", [*annotated, *(thesauri or []), test, *files_named(options)], force
        )
    points = simtag.learning_curve(
        annotated,
        test=test,
        sizes=sizes,
        methods=methods or ["crf"],
        thesauri=thesauri or (),
        repeats=repeats,
        active=active,
        **options,
    )
    lines = named_lines(points)
    if as_json:
        printing.as_json(points)
    else:
        shown = "{accuracy:.2f} ± {spread:.2f}" if repeats > 1 else "{accuracy:.2f}"
        rows = [
            [row[0]["size"], *(shown.format(**x) for x in row)]
            for row in zip(*lines.values(), strict=True)
        ]
        printing.table(["words", *lines], rows, "r" * (len(lines) + 1))
    if plot:
        plots.plot({os.path.basename(annotated[0]): lines}, plot, force)


def compare(
    first: p.ModelFile,
    second: p.ModelFile,
    gold: p.Gold,
    as_json: p.Json = False,
    seed: Annotated[
        int, Option(min=0, metavar="N", help="The same seed gives the same result.")
    ] = 0,
    **options: Unpack[ReadingOptions],
) -> None:
    """Show whether, and where, a second model is better."""
    taggers = simtag.Tagger.load(first), simtag.Tagger.load(second)
    report = simtag.compare(*taggers, gold, seed=seed, **options)
    if as_json:
        return printing.as_json(report)
    low, high = report["interval"]
    verdict = "could be chance" if low <= 0 <= high else "unlikely to be chance"
    difference = f"95% interval {low:+.2f} to {high:+.2f}: {verdict}"
    rows = [("first", report["first"], first), ("second", report["second"], second)]
    printing.table([], [*rows, ("difference", f"{report['difference']:+.2f}", difference)], "lrl")
    print()
    tags = sorted(report["tags"].items(), key=lambda item: item[1]["first"] - item[1]["second"])
    lines = [(tag, *row.values(), f"{row['second'] - row['first']:+.2f}") for tag, row in tags]
    printing.table(["tag", "words", "first F1", "second F1", "change"], lines, "lrrrr")
    for key, title in (("gained", "fewer errors"), ("lost", "more errors")):
        if report[key]:
            print()
            changes = [
                (f"{x['gold']} as {x['predicted']}", x["first"], x["second"]) for x in report[key]
            ]
            printing.table([title, "first", "second"], changes, "lrr")
    return None

"""simtag eval, curve and compare."""

from collections.abc import Sequence
from typing import Annotated, Any, Unpack

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.cli.commands import Option
from simtag.evaluation.options import CurveOptions
from simtag.formats.options import ReadingOptions


def _span(bounds: Sequence[float]) -> str:
    return f"{bounds[0]:.1f} to {bounds[1]:.1f}"


def eval(
    model: p.ModelFile,
    gold: p.Gold,
    as_json: p.Json = False,
    from_text: Annotated[
        bool, p.flag("--from-text", "Also score tokens and sentences, from the plain text.")
    ] = False,
    output: printing.TableFile = None,
    force: p.Force = False,
    **options: Unpack[ReadingOptions],
) -> None:
    """Score a model on gold annotation."""
    from simtag.evaluation.tables import check_table, write_table

    check_table(output, [model, gold, options.get("tag_map")], force)
    report = simtag.evaluate(simtag.Tagger.load(model), gold, from_text=from_text, **options)
    groups = {k: report[k] for k in ("known", "unknown", "ambiguous")}
    accuracies: list[list[Any]] = [["all", report["accuracy"], report["words"]]]
    accuracies += [[name, x["accuracy"], x["words"]] for name, x in groups.items()]
    accuracies += [[name, value, None] for name, value in report["columns"].items()]
    tags: list[list[Any]] = [[tag, *x.values()] for tag, x in report["tags"].items()]
    means: list[list[Any]] = [
        [k, *report[k].values(), report["words"]] for k in ("macro", "weighted")
    ]
    cut = report.get("from_text", {})
    if output:
        none, header = [None] * 3, "kind name words accuracy low high precision recall f1".split()
        rows = [["accuracy", name, words, x, None, None, *none] for name, x, words in accuracies]
        rows[0][4:6] = report["interval"]
        for kind, some in (("tag", tags), ("mean", means)):
            rows += [[kind, name, words, *none, *scores] for name, *scores, words in some]
        rows += [["from text", name, *none, *none, f1] for name, f1 in cut.items()]
        write_table(output, header, rows, force)
    if as_json:
        return printing.as_json(report)
    shown = [[name, x, "" if words is None else words, ""] for name, x, words in accuracies]
    shown[0][-1] = _span(report["interval"])
    printing.table(["", "accuracy", "words", "95% interval"], shown, "lrrr")
    if cut:
        print()
        printing.table(["from text", "F1"], cut.items(), "lr")
    print()
    printing.table(["tag", "precision", "recall", "F1", "words"], tags + means, "lrrrr")
    if report["confusions"]:
        print()
        printing.table(
            ["gold", "tagged as", "words"], [list(x.values()) for x in report["confusions"]], "llr"
        )
    return None


def _measured(point: "simtag.Point") -> str:
    spread = f" ± {point['spread']:.2f}" * (len(point["runs"]) > 1)
    return f"{point['accuracy']:.2f}{spread} ({_span(point['interval'])})"


def curve(
    annotated: p.Annotations, as_json: p.Json = False, **options: Unpack[CurveOptions]
) -> None:
    """Show how accuracy grows with the annotated words, and what more would buy."""
    from simtag.evaluation.reporting import named_lines

    points = simtag.learning_curve(annotated, **options)
    if as_json:
        return printing.as_json(points)
    lines, last = named_lines(points, options.get("label", ())), points[-1]
    rows = [[x[0]["size"], *map(_measured, x)] for x in zip(*lines.values(), strict=True)]
    if options.get("raw_shares"):
        rows.append(["raw words", *(line[-1]["raw_words"] for line in lines.values())])
    printing.table(["words", *lines], rows, "r" * (len(lines) + 1))
    how = "in the test set" if last["folds"] is None else "by cross-validation"
    spread = ", the standard deviation of the repeats," * (len(last["runs"]) > 1)
    print(f"\nAccuracy{spread} and its 95% interval, from {last['scored']:,} words scored {how}.")
    if last["folds"] and last["trained"] < last["size"]:
        models = f"each of {last['folds']} models"
        print(f"In the last row, {models} learned from about {last['trained']:,} words.")
    ahead = [
        [
            name,
            x["size"],
            f"{x['accuracy']:.1f}",
            _span(x["range"]),
            f"{x['gain']:+.1f}",
            _span(x["gain_range"]),
        ]
        for name, line in lines.items()
        for x in line[-1].get("forecast", [])
    ]
    if ahead:
        print()
        printing.table(["forecast", "words", "accuracy", "range", "gain", "range"], ahead, "lrrrrr")
    return None


def compare(
    first: p.ModelFile,
    second: p.ModelFile,
    gold: p.Gold,
    as_json: p.Json = False,
    seed: Annotated[
        int, Option(min=0, metavar="N", help="The same seed gives the same result.")
    ] = 0,
    output: printing.TableFile = None,
    force: p.Force = False,
    **options: Unpack[ReadingOptions],
) -> None:
    """Show whether, and where, a second model is better."""
    from simtag.evaluation.tables import check_table, write_table

    check_table(output, [first, second, gold, options.get("tag_map")], force)
    taggers = simtag.Tagger.load(first), simtag.Tagger.load(second)
    report = simtag.compare(*taggers, gold, seed=seed, **options)
    low, high = report["interval"]
    tags: list[list[Any]] = [
        [tag, *x.values(), x["second"] - x["first"]] for tag, x in report["tags"].items()
    ]
    tags.sort(key=lambda row: -row[-1])
    if output:
        overall = report["words"], report["first"], report["second"], report["difference"]
        table: list[Any] = [
            ["accuracy", "all", *overall, low, high],
            *(["f1", *x, None, None] for x in tags),
        ]
        write_table(
            output, "kind name words first second difference low high".split(), table, force
        )
    if as_json:
        return printing.as_json(report)
    verdict = "could be chance" if low <= 0 <= high else "unlikely to be chance"
    difference = f"95% interval {low:+.2f} to {high:+.2f}: {verdict}"
    rows = [("first", report["first"], first), ("second", report["second"], second)]
    printing.table([], [*rows, ("difference", f"{report['difference']:+.2f}", difference)], "lrl")
    print()
    lines = [(*row, f"{change:+.2f}") for *row, change in tags]
    printing.table(["tag", "words", "first F1", "second F1", "change"], lines, "lrrrr")
    for title, some in (("fewer errors", report["gained"]), ("more errors", report["lost"])):
        if some:
            print()
            changes = [(f"{x['gold']} as {x['predicted']}", x["first"], x["second"]) for x in some]
            printing.table([title, "first", "second"], changes, "lrr")
    return None

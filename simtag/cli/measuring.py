"""simtag eval, curve and compare."""

from collections.abc import Sequence
from typing import Annotated, Any, Unpack

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing
from simtag.cli.commands import Flag
from simtag.evaluation.options import CurveOptions
from simtag.formats.options import ReadingOptions


def _span(bounds: Sequence[float]) -> str:
    return f"{bounds[0]:.1f} to {bounds[1]:.1f}"


def _accuracies(report: simtag.Report) -> list[list[Any]]:
    """Rows of a name, an accuracy, and perhaps its words and its interval."""
    rows: list[list[Any]] = []
    if report["measure"] == "tag":
        rows.append(["all", report["accuracy"], report["words"], report["interval"]])
        for key in ("without_punctuation", "known", "unknown", "ambiguous"):
            rows.append(
                [key.replace("_", " "), report[key]["accuracy"], report[key]["words"], None]
            )
    rows += [[name, value, None, None] for name, value in report["columns"].items()]
    for name, x in report.get("glossing", {}).items():
        rows.append([name, x["accuracy"], x["words"], x["interval"]])
        rows += [
            [f"{name}: {k}", x[k]["accuracy"], x[k]["words"], None] for k in ("known", "unknown")
        ]
    return rows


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
    accuracies = _accuracies(report)
    tags: list[list[Any]] = [[tag, *x.values()] for tag, x in report["tags"].items()]
    means: list[list[Any]] = [
        [k, *report[k].values(), report["words"]] for k in ("macro", "weighted") if tags
    ]
    cut = report.get("from_text", {})
    if output:
        none = [None] * 3
        header = "kind name words accuracy low high precision recall f1".split()
        rows = [
            ["accuracy", name, words, x, *(span or none[:2]), *none]
            for name, x, words, span in accuracies
        ]
        for kind, some in (("tag", tags), ("mean", means)):
            rows += [[kind, name, words, *none, *scores] for name, *scores, words in some]
        rows += [["from text", name, *none, *none, f1] for name, f1 in cut.items()]
        rows += [
            ["not scored", why, words, *none, *none] for why, words in report["unscored"].items()
        ]
        write_table(output, header, rows, force)
    if as_json:
        return printing.as_json(report)
    shown = [
        [name, x, "" if words is None else words, _span(span) if span else ""]
        for name, x, words, span in accuracies
    ]
    printing.table(["", "accuracy", "words", "95% interval"], shown, "lrrr")
    if unscored := report["unscored"]:
        reasons = "; ".join(f"{why} ({words:,})" for why, words in unscored.items())
        left = sum(unscored.values())
        print(f"\nNot scored: {left:,} of {left + report['words']:,} words: {reasons}.")
    if cut:
        print()
        printing.table(["from text", "F1"], cut.items(), "lr")
    if tags:
        print()
        printing.table(["tag", "precision", "recall", "F1", "words"], tags + means, "lrrrr")
    if report["confusions"]:
        print()
        header = ["gold", "tagged as" if tags else "guessed", "words"]
        printing.table(header, [list(x.values()) for x in report["confusions"]], "llr")
    return None


def _measured(point: simtag.Point) -> str:
    spread = f" ± {point['spread']:.2f}" * (len(point["runs"]) > 1)
    return f"{point['accuracy']:.2f}{spread} ({_span(point['interval'])})"


def _print_further(lines: dict[str, list[simtag.Point]]) -> None:
    """The figures to set beside those of `eval`, where they differ from the main one."""
    points = [(name, point) for name, line in lines.items() for point in line]
    columns: dict[str, list[Any]] = {}
    if any(x["overlap"] for _, x in points):
        columns["with the sentences seen in training, as in eval"] = [
            x["with_overlap"] for _, x in points
        ]
    if any(x["without_punctuation"] != x["accuracy"] for _, x in points if x["measure"] == "tag"):
        columns["without punctuation"] = [x["without_punctuation"] for _, x in points]
    for name in dict.fromkeys(name for _, x in points for name in x.get("glossing", ())):
        for part in ("all", "known", "unknown"):
            header = name if part == "all" else f"{name}: {part}"
            columns[header] = [x.get("glossing", {}).get(name, {}).get(part) for _, x in points]
    if columns:
        rows = (
            [name, x["size"], *rest]
            for (name, x), *rest in zip(points, *columns.values(), strict=True)
        )
        print()
        printing.table(["", "words", *columns], rows, "l" + "r" * (len(columns) + 1))


def curve(
    annotated: p.Annotations, as_json: p.Json = False, **options: Unpack[CurveOptions]
) -> None:
    """Show how accuracy grows with the annotated words, and what more would buy."""
    from simtag.evaluation.reporting import named_lines

    points = simtag.learning_curve(annotated, **options)
    if as_json:
        return printing.as_json(points)
    lines = named_lines(points, options.get("label", ()))
    last = points[-1]
    rows = [[x[0]["size"], *map(_measured, x)] for x in zip(*lines.values(), strict=True)]
    if options.get("raw_shares"):
        rows.append(["raw words", *(line[-1]["raw_words"] for line in lines.values())])
    printing.table(["words", *lines], rows, "r" * (len(lines) + 1))
    how = "in the test set" if last["folds"] is None else "by cross-validation"
    spread = ", the standard deviation of the repeats," * (len(last["runs"]) > 1)
    what = "Accuracy" if last["measure"] == "tag" else f"Accuracy of the {last['measure']}"
    print(f"\n{what}{spread} and its 95% interval, from {last['scored']:,} words scored {how}.")
    if last["folds"] and last["trained"] < last["size"]:
        models = f"each of {last['folds']} models"
        print(f"In the last row, {models} learned from about {last['trained']:,} words.")
    _print_further(lines)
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
    seed: Annotated[int, Flag(min=0, metavar="N", help="The same seed gives the same result.")] = 0,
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
    glossing: list[list[Any]] = [
        [name if part == "all" else f"{name}: {part}", *x.values()]
        for name, parts in report.get("glossing", {}).items()
        for part, x in parts.items()
    ]
    if output:
        overall = report["words"], report["first"], report["second"], report["difference"]
        table: list[Any] = [
            ["accuracy", "all", *overall, low, high],
            *(["accuracy", *x, *span] for *x, span in glossing),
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
    if glossing:
        print()
        shown = [(*row, f"{change:+.2f}", _span(span)) for *row, change, span in glossing]
        printing.table(["", "words", "first", "second", "change", "95% interval"], shown, "lrrrrr")
    if tags:
        print()
        lines = [(*row, f"{change:+.2f}") for *row, change in tags]
        printing.table(["tag", "words", "first F1", "second F1", "change"], lines, "lrrrr")
    for title, some in (("fewer errors", report["gained"]), ("more errors", report["lost"])):
        if some:
            print()
            changes = [(f"{x['gold']} as {x['predicted']}", x["first"], x["second"]) for x in some]
            printing.table([title, "first", "second"], changes, "lrr")
    return None

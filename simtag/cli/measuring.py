"""simtag eval, curve, compare and explain."""

import os
from typing import Annotated, Any

import typer
from typer import Option

import simtag
from simtag.cli import parameters as p
from simtag.cli import printing


def eval(
    context: typer.Context,
    model: p.ModelFile,
    gold: p.Gold,
    as_json: p.Json = False,
    from_text: Annotated[
        bool, p.flag("--from-text", "Also score tokens and sentences, from the plain text.")
    ] = False,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    threads: p.Threads = None,
) -> None:
    """Score a model on gold annotation."""
    report = simtag.evaluate(simtag.Tagger.load(model), **p.given(context, "model"))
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
    context: typer.Context,
    annotated: p.Annotations,
    test: Annotated[
        str | None, Option(metavar="GOLD", help="By default, a tenth is held out.")
    ] = None,
    sizes: Annotated[
        str, Option(metavar="LIST", help="Numbers of training words.")
    ] = "1k,10k,100k,1M",
    methods: Annotated[
        list[str] | None,
        Option("--method", metavar="NAME", help=f"Any of {p.METHOD_NAMES}. Repeatable."),
    ] = None,
    raw: p.Raw = None,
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
    lexicon: p.WordLists = None,
    tag_column: p.TagColumn = None,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    seed: p.Seed = 0,
    threads: p.Threads = None,
    search: p.Search = None,
    vectors: p.Vectors = None,
    without: p.Without = None,
    left: p.Left = None,
    right: p.Right = None,
    one_way: p.OneWay = False,
    unstacked: p.Unstacked = False,
    order: p.Order = None,
    pattern: p.Pattern = None,
    unknown_pattern: p.UnknownPattern = None,
    backward: p.Backward = False,
    k: p.Nearest = None,
    metric: p.Metric = None,
) -> None:
    """Show how accuracy grows with the number of annotated words."""
    from simtag.evaluation import plots
    from simtag.evaluation.curves import named_lines
    from simtag.files import refuse_overwrite

    if plot:
        plots.plot_format(plot)
        refuse_overwrite(
            plot, [*annotated, *(raw or []), *(thesauri or []), *(lexicon or []), test]
        )
    points = simtag.learning_curve(**{k: v for k, v in p.given(context, "plot").items() if v != ()})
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
        plots.plot({os.path.basename(annotated[0]): lines}, plot)


def compare(
    context: typer.Context,
    first: p.ModelFile,
    second: p.ModelFile,
    gold: p.Gold,
    as_json: p.Json = False,
    seed: p.Seed = 0,
    format: p.From = None,
    encoding: p.Encoding = "utf-8",
    columns: p.Columns = None,
    threads: p.Threads = None,
) -> None:
    """Show whether, and where, a second model is better."""
    taggers = simtag.Tagger.load(first), simtag.Tagger.load(second)
    report = simtag.compare(*taggers, **p.given(context, "first", "second"))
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


def _explanation(word: dict[str, Any]) -> list[tuple[str, Any]]:
    lemma = f"{word['lemma']}, from {word['lemma_source']}" if "lemma" in word else None
    similar = ", ".join(f"{x['word']} {x['tag']} {x['score']:.2f}" for x in word["similar"])
    rows = [
        ("annotated", word["annotated"] or "never"),
        (f"similar by {word['similar_by']}", similar),
        ("weighed most", ", ".join(f"{x['evidence']} {x['weight']:+.1f}" for x in word["reasons"])),
        *((name, word.get(name)) for name in ("upos", "xpos", "feats")),
        ("lemma", lemma),
    ]
    return [(f"  {name}".ljust(21), value) for name, value in rows if value and value != "_"]


def explain(
    model: p.ModelFile,
    sentence: Annotated[str, p.path("SENTENCE", "Plain text, in quotation marks.")],
    as_json: p.Json = False,
    tokenized: p.Tokenized = False,
) -> None:
    """Show why each word of a sentence gets its tag."""
    words = simtag.explain(simtag.Tagger.load(model), sentence, tokenized=tokenized)
    if not words:
        raise simtag.SimtagError("the sentence is empty; give some words")
    if as_json:
        return printing.as_json(words)
    for word in words:
        rival = (
            f", then {word['runner_up']} {word['runner_up_probability']:.3f}"
            if word["runner_up"]
            else ""
        )
        print(f"{word['form']}  {word['tag']} {word['probability']:.3f}{rival}")
        printing.table([], _explanation(word), "ll")
    return None

"""Learning curves, of running text and of chosen words."""

import os
from collections.abc import Iterable
from typing import Any, Unpack

from simtag.annotation.choosing import chosen_words
from simtag.evaluation import curves, plots, reporting
from simtag.evaluation.measures import measures_of
from simtag.evaluation.options import CurveOptions, MeasuringOptions
from simtag.evaluation.sizes import parse_sizes
from simtag.evaluation.sources import sources
from simtag.evaluation.tables import check_table
from simtag.formats import corpus
from simtag.formats.columns import MORPHOLOGY
from simtag.formats.files.outputs import check_output
from simtag.formats.reading import Reading
from simtag.methods.options import for_methods
from simtag.raw.thesaurus import Thesaurus
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import as_tuple, check_choices, only, spelled_out
from simtag.tagger.resources import files_named


def _listed(value: Any) -> list[Any]:
    """One file or thing, several, or None."""
    several = isinstance(value, Iterable) and not isinstance(value, str | Thesaurus)
    return list(value) if several else [] if value is None else [value]


def _check_outputs(options: CurveOptions, given: list[Any]) -> None:
    inputs = [x for x in given if isinstance(x, str | os.PathLike)] + files_named(options)
    check_table(options["output"], inputs, options["force"])
    if options["plot"]:
        plots.plot_format(options["plot"])
        check_output(options["plot"], "plot", inputs, options["force"])


@spelled_out
def learning_curve(
    annotated: corpus.Annotated, **options: Unpack[CurveOptions]
) -> list[curves.Point]:
    """Measure how accuracy grows with the number of annotated words, and what more would buy.

    Args:
        annotated: The annotation, in any form that `Tagger.train` takes.

    Returns:
        A point for each line and size, as `simtag curve --json` prints them.
    """
    options = only(CurveOptions, options)
    check_choices(MeasuringOptions, {k: options.get(k) for k in ("folds", "repeats")})
    if options["folds"] and options["test"] is not None:
        raise SimtagError(
            Option("folds"), " is for cross-validation; leave it out, or leave out ", Option("test")
        )
    names = dict.fromkeys(as_tuple(options["method"]) + as_tuple(options["methods"]) or ["crf"])
    methods = for_methods(list(names), {**options, "skip": MORPHOLOGY})
    items = _listed(annotated)
    tests = _listed(options["test"])
    thesauri = _listed(options["thesaurus"]) + _listed(options["thesauri"])
    _check_outputs(options, items + tests + thesauri)

    reading = Reading.of(options)
    batch = corpus.with_tags(corpus.read(items, reading), methods[0]["tag_column"])
    if not measures_of(batch) or (options["active"] and not corpus.filled(batch, "tag")):
        raise corpus.no_tags(batch)
    test = None if options["test"] is None else corpus.read(tests, reading)
    trial = curves.Trial(batch, test, options["folds"], methods[0]["seed"])
    sizes = parse_sizes(options["sizes"], trial.words)
    resources = sources(thesauri, options)
    samplers: dict[str, curves.Sampler] = {curves.RUNNING: curves.running_text}
    if options["active"]:
        samplers[curves.CHOSEN] = chosen_words
    labels = _listed(options["label"])
    lines = len(resources) * len(samplers) * len(methods)
    if labels and not len(set(labels)) == len(labels) == lines:
        raise SimtagError(
            Option("label"), f" is needed once for each line; give {lines} different names"
        )

    points = curves.measure(trial, sizes, options["repeats"], resources, samplers, methods)
    file = os.path.basename(items[0]) if isinstance(items[0], str | os.PathLike) else ""
    reporting.write_results(points, file if options["title"] is None else options["title"], options)
    return points

"""A curve's points as named lines, as a table in a file, and as a plot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from simtag.evaluation import plots
from simtag.evaluation.curves import Point
from simtag.evaluation.options import CurveOptions
from simtag.evaluation.tables import write_table

_FACETS: tuple[Literal["method", "thesaurus", "annotation"], ...] = (
    "method",
    "thesaurus",
    "annotation",
)
_COLUMNS = [
    *("line", "kind", "size", "accuracy", "low", "high", "spread", "gain", "scored", "trained"),
    *("folds", "raw_words", *_FACETS, "measure", "with_overlap", "without_punctuation"),
    *(f"{name}_{part}" for name in ("gloss", "morphemes") for part in ("all", "known", "unknown")),
]


def named_lines(points: list[Point], labels: str | Sequence[str] = ()) -> dict[str, list[Point]]:
    """The points of each line, under its label, or a name made of what tells the lines apart."""
    varied = [k for k in _FACETS if len({p[k] for p in points}) > 1]
    lines: dict[str, list[Point]] = {}
    for point in points:
        lines.setdefault(", ".join(point[k] for k in varied or _FACETS[:1]), []).append(point)
    labels = [labels] if isinstance(labels, str) else labels
    return dict(zip(labels or lines, lines.values(), strict=True))


def _rows(lines: dict[str, list[Point]]) -> Iterable[Mapping[str, Any]]:
    for name, points in lines.items():
        for point in points:
            low, high = point["interval"]
            glossing = point.get("glossing", {}).items()
            further = {f"{name}_{part}": x for name, parts in glossing for part, x in parts.items()}
            yield {**point, **further, "line": name, "kind": "measured", "low": low, "high": high}
        facets: dict[str, str] = {k: points[-1][k] for k in _FACETS}
        for ahead in points[-1].get("forecast", []):
            low, high = ahead["range"]
            yield {**facets, **ahead, "line": name, "kind": "forecast", "low": low, "high": high}


def _by_raw_words(points: list[Point]) -> dict[str, list[Point]]:
    """At the largest size, accuracy against the words of raw text."""
    sizes = sorted({point["size"] for point in points if point["raw_words"]})[-1:]
    moved = [
        point | {"size": point["raw_words"], "thesaurus": "", "forecast": []}
        for point in points
        if point["size"] in sizes and point["raw_words"]
    ]
    return named_lines(moved)


def write_results(points: list[Point], title: str, options: CurveOptions) -> None:
    """The files that `output` and `plot` ask for."""
    lines = named_lines(points, options["label"])
    force = options["force"]
    if options["output"]:
        rows = ([row.get(key) for key in _COLUMNS] for row in _rows(lines))
        write_table(options["output"], _COLUMNS, rows, force)
    if options["plot"]:
        panels = {title: lines}
        xlabels = [options["xlabel"]]
        if options["raw_shares"] is not None and (by_raw := _by_raw_words(points)):
            panels[f"With {points[-1]['size']:,} annotated words"] = by_raw
            xlabels.append("Words of raw text")
        plots.plot(
            panels, options["plot"], force, xlabels, options["ylabel"], not options["no_forecast"]
        )

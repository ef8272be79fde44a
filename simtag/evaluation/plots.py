"""Drawing learning curves."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from simtag.formats.outputs import replacing
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Lines = dict[str, list[dict[str, Any]]]


def plot_format(path: PathLike) -> str:
    ending = Path(path).suffix.lower()[1:]
    if ending not in ("png", "svg", "pdf"):
        raise SimtagError(f"{path}: name the plot .png, .svg or .pdf")
    return ending


def short_size(size: float) -> str:
    unit, suffix = (1e6, "M") if size >= 999_500 else (1e3, "k") if size >= 1000 else (1, "")
    return f"{size / unit:.3g}{suffix}"


def _draw(axes: "Axes", title: str, lines: Lines) -> None:
    handles = []
    for marker, points in zip("osD^vP*X" * len(lines), lines.values(), strict=False):
        sizes, means, spreads = (
            [p.get(k, 0) for p in points] for k in ("size", "accuracy", "spread")
        )
        style = "--" if points[0].get("dashed") else "-"
        bars = spreads if any(spreads) else None
        handles.append(axes.errorbar(sizes, means, bars, marker=marker, ms=5, capsize=3, ls=style))
    axes.set(xscale="log", xlabel="Annotated words", ylabel="Accuracy (%)", title=title)
    ticks: list[float] = []
    for size in sorted({point["size"] for points in lines.values() for point in points}):
        ticks += [size] if not ticks or size > 1.9 * ticks[-1] else []
    axes.set_xticks(ticks, [short_size(size) for size in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(handles, list(lines), loc="lower right", frameon=False)


def plot(panels: dict[str, Lines], path: PathLike, force: bool = False) -> None:
    """A panel for each title, side by side. Bars show one standard deviation."""
    import matplotlib
    from matplotlib.figure import Figure

    # File names are text, not formulas; and equal curves give equal files.
    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "simtag"}):
        figure = Figure(figsize=(2 + 4.5 * len(panels), 4.4), dpi=120, layout="constrained")
        for axes, (title, lines) in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
        ):
            _draw(axes, title, lines)
        kind = plot_format(path)
        with replacing(path, "plot", force) as stream:
            figure.savefig(stream, format=kind, metadata={"Date": None} if kind == "svg" else None)

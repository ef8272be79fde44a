"""Drawing learning curves, fit for print."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simtag.formats.files.outputs import replacing
from simtag.system.errors import Option, SimtagError, log, printable
from simtag.system.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

# Points need "size" and "accuracy", and may have "interval", "forecast" and "dashed".
type Points = Sequence[Mapping[str, Any]]
type Lines = Mapping[str, Points]

DPI = 300
# Okabe and Ito's colours, which colour-blind readers tell apart. Markers do the same in grey.
COLOURS = "#0072B2 #D55E00 #009E73 #CC79A7 #E69F00 #56B4E9 #000000".split()
MARKERS = "osD^vP*X"
BAND = 0.15  # Opacity.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # File names are text, not formulas.
    "pdf.fonttype": 42,  # Embedded TrueType; publishers refuse the default Type 3.
    "svg.hashsalt": "simtag",  # With no date either, equal curves give equal files.
}
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def plot_format(path: PathLike) -> str:
    ending = Path(path).suffix.lower()[1:]
    if ending not in _UNDATED:
        raise SimtagError("name the plot .png, .svg or .pdf", file=path)
    return ending


def short_size(size: float) -> str:
    unit, suffix = (1e6, "M") if size >= 999_500 else (1e3, "k") if size >= 1000 else (1, "")
    return f"{size / unit:.3g}{suffix}"


def _tick(size: float) -> str:
    return f"{size:,.0f}" if size < 10_000 else short_size(size)


def _fonts(text: str) -> list[str]:
    """The usual font, and then any on this machine that have letters which it lacks."""
    from matplotlib.font_manager import findfont, fontManager, get_font

    def letters(path: str) -> set[str]:
        return set(map(chr, get_font(path).get_charmap()))

    families = ["DejaVu Sans"]
    missing = set(text) - letters(findfont(families[0]))
    for font in sorted(fontManager.ttflist, key=lambda font: font.name):
        # The font of last resort has a box for every letter.
        if missing and "Last Resort" not in font.name and (found := missing & letters(font.fname)):
            families, missing = [*families, font.name], missing - found
    if missing:
        log.warning(
            "No font here has %r; install one, or set %s and %s.",
            "".join(sorted(missing)),
            Option("title"),
            Option("label"),
        )
    return families


def _draw_line(axes: Axes, points: Points, colour: str, marker: str) -> Artist:
    sizes, means = ([point[key] for point in points] for key in ("size", "accuracy"))
    style = "--" if points[0].get("dashed") else "-"
    (line,) = axes.plot(sizes, means, color=colour, marker=marker, ms=5, ls=style)
    if "interval" in points[0]:
        lows, highs = zip(*(point["interval"] for point in points), strict=True)
        axes.fill_between(sizes, lows, highs, color=colour, alpha=BAND, lw=12 * (len(sizes) == 1))
    if ahead := points[-1].get("forecast"):
        sizes, means = ([x[key] for x in (points[-1], *ahead)] for key in ("size", "accuracy"))
        axes.plot(sizes, means, color=colour, ls=":")
        bars = [[abs(x["range"][side] - x["accuracy"]) for x in ahead] for side in (0, 1)]
        axes.errorbar(
            sizes[1:],
            means[1:],
            bars,
            fmt=marker,
            color=colour,
            mfc="white",
            ms=5,
            lw=0.8,
            capsize=3,
        )
    return line


def _draw(axes: Axes, lines: Lines) -> None:
    from matplotlib.patches import Patch

    styles = zip(lines.values(), cycle(COLOURS), cycle(MARKERS), strict=False)
    handles: list[Any] = [_draw_line(axes, *style) for style in styles]
    names = list(map(printable, lines))
    points = [point for line in lines.values() for point in line]
    ahead = [x for point in points for x in point.get("forecast", [])]
    if any("interval" in point for point in points):
        handles.append(Patch(color="black", alpha=BAND, lw=0))
        names.append("95% interval")
    if ahead:
        handles.append(
            axes.errorbar([], [], [], marker="o", ls=":", color="grey", mfc="white", capsize=3)
        )
        names.append("forecast, with its range")
    axes.set_xscale("log")
    ticks: list[float] = []
    sizes = sorted({point["size"] for point in points + ahead})
    least_step = max(1.9, (sizes[-1] / max(sizes[0], 1)) ** 0.1)  # Else their labels would touch.
    for size in sizes:
        ticks += [size] if not ticks or size > least_step * ticks[-1] else []
    axes.set_xticks(ticks, [_tick(size) for size in ticks])
    axes.minorticks_off()
    axes.set_ylim(top=min(axes.get_ylim()[1], 100.5))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(handles, names, loc="best", frameon=False)


def _measured(lines: Lines) -> Lines:
    return {name: [{**point, "forecast": []} for point in line] for name, line in lines.items()}


def plot(
    panels: Mapping[str, Lines],
    path: PathLike,
    force: bool = False,
    xlabels: Sequence[str] = ("Annotated words",),
    ylabel: str = "Accuracy (%)",
    forecast: bool = True,
) -> None:
    """A panel for each title, side by side."""
    import matplotlib
    from matplotlib.figure import Figure

    kind, names = plot_format(path), (name for lines in panels.values() for name in lines)
    fonts = _fonts(printable("".join([*panels, *names, *xlabels, ylabel])))
    with matplotlib.rc_context({**_STYLE, "font.family": fonts}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not")  # Said above.
        figure = Figure(figsize=(2 + 4.5 * len(panels), 4.4), dpi=DPI, layout="constrained")
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (title, lines), xlabel in zip(row, panels.items(), cycle(xlabels), strict=False):
            _draw(axes, lines if forecast else _measured(lines))
            axes.set(title=printable(title), xlabel=printable(xlabel), ylabel=printable(ylabel))
        with replacing(path, "plot", force) as stream:
            figure.savefig(stream, format=kind, dpi=DPI, metadata=_UNDATED[kind])

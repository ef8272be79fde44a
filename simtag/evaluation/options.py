"""The options of `curve`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, TypedDict

from simtag.formats.options import ReadingOptions
from simtag.methods.options import METHODS, MethodOptions
from simtag.system.keywords import About
from simtag.system.paths import PathLike, Paths
from simtag.tagger.options import FileResources
lazy from simtag.raw.thesaurus import Thesaurus

type OneOrMoreThesauri = Thesaurus | PathLike | Sequence[Thesaurus | PathLike] | None
type Thesauri = Sequence[Thesaurus | PathLike]

MOST_RUNS = 10_000  # Of folds or repeats: far past any use, and short of running out of memory.


class MeasuringOptions(TypedDict, total=False):
    test: Annotated[
        Paths | Iterable[Sequence[Any]] | None,
        About("Annotation to score on. By default, cross-validate.", "GOLD"),
    ]
    folds: Annotated[
        int | None,
        About(
            "Of cross-validation; by default 5, and 2 for sizes up to half the data.",
            "N",
            None,
            range(2, MOST_RUNS + 1),
        ),
    ]
    sizes: Annotated[
        int | str | Iterable[int | str] | None,
        About(
            "Numbers of training words, as in 500,10k,all; by default, to suit the data.", "LIST"
        ),
    ]
    repeats: Annotated[
        int, About("Samples at each size, to show the spread.", "N", 1, range(1, MOST_RUNS + 1))
    ]
    method: Annotated[
        str | Sequence[str],
        About(f"Any of {', '.join(METHODS)}; each gets a line. Repeatable.", "NAME", ()),
    ]
    thesaurus: Annotated[
        OneOrMoreThesauri,
        About("Each gets a line. Repeatable.", "FILE", ()),
    ]
    raw_shares: Annotated[
        str | Iterable[float | str] | None,
        About("Percentages of the raw text, as in 10,30,100; each gets a line.", "LIST"),
    ]
    active: Annotated[bool, About("Also annotate as suggest would, word by word.", default=False)]
    methods: Annotated[Sequence[str], About("The same as `method`.", default=(), flags=None)]
    thesauri: Annotated[Thesauri, About("The same as `thesaurus`.", default=(), flags=None)]


class TableOptions(TypedDict, total=False):
    output: Annotated[
        PathLike | None,
        About("Also write the table, as .csv, .tsv or .xlsx.", "FILE", flags=("-o", "--output")),
    ]
    force: Annotated[bool, About("Just replace the output file, whatever it holds.", default=False)]


class PlotOptions(TypedDict, total=False):
    plot: Annotated[PathLike | None, About("Draw the curves as .png, .svg or .pdf.", "FILE")]
    title: Annotated[str | None, About("The plot's title; by default, the file's name.", "TEXT")]
    xlabel: Annotated[str, About("The text under the plot.", "TEXT", "Annotated words")]
    ylabel: Annotated[str, About("The text beside it.", "TEXT", "Accuracy (%)")]
    no_forecast: Annotated[bool, About("Draw only what was measured.", default=False)]
    label: Annotated[
        str | Sequence[str], About("A name for each line, in their order. Repeatable.", "TEXT", ())
    ]


class CurveOptions(
    MeasuringOptions,
    PlotOptions,
    TableOptions,
    FileResources,
    MethodOptions,
    ReadingOptions,
    total=False,
):
    pass

"""Learning curves: accuracy against the number of annotated words."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, Unpack

import numpy as np

from simtag.evaluation.options import CurveOptions
from simtag.evaluation.scores import accuracy, with_gold_tags
from simtag.formats import corpus
from simtag.formats.base import Reading
from simtag.methods.options import COLUMNS, Options, for_methods
from simtag.raw.thesaurus import Thesaurus
from simtag.system import progress
from simtag.system.errors import SimtagError, log
from simtag.system.keywords import as_tuple
from simtag.system.paths import PathLike
from simtag.tagger import training
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch

SIZES = "1k,10k,100k,1M"
HELD_OUT_SHARE, HELD_OUT_WORDS = 0.1, 50_000
RUNNING, CHOSEN = "running text", "chosen words"

Point: TypeAlias = dict[str, Any]
# Yields the corpus as it is annotated at each size.
Sampler: TypeAlias = Callable[[Batch, list[int], Resources, int], Iterator[Batch]]


def parse_sizes(sizes: str | Iterable[int | str], available: int) -> list[int]:
    """Rising sizes. All those beyond the data become the size of the data."""
    parsed = set()
    for size in as_tuple(sizes if isinstance(sizes, str) else [str(size) for size in sizes]):
        match = re.fullmatch(r"(\d+(?:\.\d+)?)([km]?)", size)
        words = int(float(match[1]) * {"": 1, "k": 1e3, "m": 1e6}[match[2]]) if match else 0
        if words < 1 and size != "all":
            raise SimtagError(f"--sizes {size}: write sizes as in 500,10k,1M,all")
        if words > available:
            log.info("There are only %s tagged words, not %s.", f"{available:,}", f"{words:,}")
        parsed.add(min(words or available, available))
    return sorted(parsed)


def _tagged_words(batch: Batch) -> int:
    return int(np.count_nonzero(~batch.column("tag").blank()))


def _hold_out(batch: Batch, seed: int) -> tuple[Batch, Batch]:
    tagged = np.add.reduceat(~batch.column("tag").blank(), batch.offsets[:-1])
    order = np.random.default_rng(seed).permutation(np.flatnonzero(tagged))
    if len(order) < 2:
        raise SimtagError(
            f"{', '.join(batch.names)}: too few sentences to hold some out; give --test"
        )
    wanted = min(HELD_OUT_SHARE * tagged.sum(), HELD_OUT_WORDS)
    test = np.sort(
        order[: min(np.searchsorted(np.cumsum(tagged[order]), wanted) + 1, len(order) - 1)]
    )
    return batch.select(np.setdiff1d(np.arange(len(tagged)), test)), batch.select(test)


def running_text(
    batch: Batch, sizes: list[int], resources: Resources, repeat: int
) -> Iterator[Batch]:
    """Whole sentences from the start or, in a repeat, in a random order."""
    tagged = np.add.reduceat(~batch.column("tag").blank(), batch.offsets[:-1])
    order = (
        np.random.default_rng(repeat).permutation(len(tagged)) if repeat else np.arange(len(tagged))
    )
    before = np.cumsum(tagged[order]) - tagged[order]
    return (batch.select(order[before < size]) for size in sizes)


def _sources(
    thesauri: Sequence[Thesaurus | PathLike], options: Mapping[str, Any]
) -> dict[str, Resources]:
    sources = {}
    for number, thesaurus in enumerate(thesauri, 1):
        name = f"thesaurus {number}" if isinstance(thesaurus, Thesaurus) else os.fspath(thesaurus)
        names = [os.path.basename(str(other)) for other in thesauri]
        short = os.path.basename(name)
        sources[short if names.count(short) == 1 else name] = Resources.of(
            {**options, "thesaurus": thesaurus}
        )
    return sources or {"raw text" if options.get("raw") else "none": Resources.of(options)}


def curve(
    annotated: corpus.Annotated,
    samplers: dict[str, Sampler],
    *,
    test: corpus.Annotated | None = None,
    sizes: str | Iterable[int | str] = SIZES,
    methods: Sequence[str] = ("crf",),
    thesauri: Sequence[Thesaurus | PathLike] = (),
    repeats: int = 1,
    **options: Unpack[CurveOptions],
) -> list[Point]:
    if repeats < 1:
        raise SimtagError("--repeats takes a number of at least 1")
    choices = for_methods(list(dict.fromkeys(as_tuple(methods))), {**options, "skip": COLUMNS})
    reading = Reading.of(options)
    batch = corpus.with_tags(corpus.read(annotated, reading), choices[0]["tag_column"])
    if not corpus.filled(batch, "tag"):
        raise corpus.no_tags(batch)
    batch, gold = (
        _hold_out(batch, choices[0]["seed"])
        if test is None
        else (batch, corpus.read(test, reading))
    )
    batch, wanted = (
        replace(batch, columns={"tag": batch.columns["tag"]}),
        parse_sizes(sizes, _tagged_words(batch)),
    )
    sources = _sources(thesauri, options)

    def measure(sample: Batch, source: Resources, chosen: Options) -> float:
        tagger = training.train(sample, source, chosen, gold.words)
        advance(1)
        return accuracy(tagger, with_gold_tags(tagger, gold))

    points: dict[tuple[Any, ...], list[float]] = {}
    total = len(sources) * len(samplers) * repeats * len(wanted) * len(choices)
    with progress.bar("Training", "models", total) as advance:
        for name, source in sources.items():
            for order, sampler in samplers.items():
                for repeat in range(repeats):
                    samples = sampler(batch, wanted, source, repeat and repeat + choices[0]["seed"])
                    for size, sample in zip(wanted, samples, strict=False):
                        for chosen in choices:
                            runs = points.setdefault((chosen["method"], name, order, size), [])
                            runs.append(measure(sample, source, chosen))
    lines = list(dict.fromkeys(key[:3] for key in points))
    return [
        dict(zip(("method", "thesaurus", "annotation", "size"), key, strict=True))
        | {
            "accuracy": float(np.mean(runs)),
            "spread": float(np.std(runs, ddof=len(runs) > 1)),
            "runs": runs,
        }
        for key, runs in sorted(points.items(), key=lambda item: lines.index(item[0][:3]))
    ]


def named_lines(points: list[Point]) -> dict[str, list[Point]]:
    """The points of each line, under a name made of what tells the lines apart."""
    varied = [k for k in ("method", "thesaurus", "annotation") if len({p[k] for p in points}) > 1]
    lines: dict[str, list[Point]] = {}
    for point in points:
        lines.setdefault(", ".join(point[k] for k in varied or ["method"]), []).append(point)
    return lines

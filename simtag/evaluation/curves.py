"""Learning curves: accuracy against the number of annotated words."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice, product
from operator import call
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread, ordered_map
from simtag.evaluation import folds
from simtag.evaluation.folds import Split, copy_groups, tagged_words
from simtag.evaluation.forecasting import Forecast, Measured, forecasts, usual_gain
from simtag.evaluation.gold import check_tagset, with_tags_like
from simtag.evaluation.intervals import Tally, interval
from simtag.evaluation.measures import TAG, hits, measures_of, punctuation, scored
from simtag.features.rules import universal_tags
from simtag.formats import corpus
from simtag.formats.columns import CHOICES, GLOSS, MORPHEMES, TRANSLATION, Columns
from simtag.formats.tagset import is_universal
from simtag.methods.options import Options
from simtag.raw.evidence import Evidence
from simtag.system import progress
from simtag.system.errors import SimtagError, log, notices_once
from simtag.tagger import training
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch

FOLDS = 5  # Ten would score a little higher, at twice the time.
# Folds learn from each other's sentences, so their scores vary more than the sentences show.
CROSSED_VARIANCE = 0.5
SIDE_BY_SIDE = 200_000  # Words. Above this, models are trained one at a time, to bound memory.
RUNNING = "running text"
CHOSEN = "chosen words"

# Yields the corpus as it is annotated at each size.
type Sampler = Callable[[Batch, list[int], Resources, int], Iterator[Batch]]


class Point(TypedDict):
    """One size on one line of a curve, in percent. docs/evaluation.md describes each key."""

    method: str
    thesaurus: str
    annotation: str
    measure: str
    size: int
    accuracy: float
    interval: list[float]
    spread: float
    runs: list[float]
    scored: int
    trained: int
    folds: int | None
    overlap: int
    raw_words: int
    with_overlap: float
    without_punctuation: float | None
    glossing: NotRequired[dict[str, dict[str, float | None]]]
    forecast: NotRequired[list[Forecast]]


class Line(NamedTuple):
    thesaurus: str
    annotation: str
    method: str


def running_text(
    batch: Batch, sizes: list[int], resources: Resources, repeat: int
) -> Iterator[Batch]:
    """Whole sentences from the start or, in a repeat, in a random order."""
    tagged = tagged_words(batch)
    order = (
        np.random.default_rng(repeat).permutation(len(tagged)) if repeat else np.arange(len(tagged))
    )
    before = np.cumsum(tagged[order]) - tagged[order]
    return (batch.select(order[(before < size) | (size >= tagged.sum())]) for size in sizes)


def _only(batch: Batch, measures: list[str]) -> Batch:
    """With just the columns that bear on these measures."""
    kept = {*measures, CHOICES, *(name for name in batch.columns if name.startswith(TRANSLATION))}
    return replace(batch, columns={name: x for name, x in batch.columns.items() if name in kept})


def _as_gold(batch: Batch, test: Batch, measure: str) -> Batch:
    """The test set with tags that a model of the batch can be scored on, as `eval` has it."""
    if measure != TAG:
        if measure not in measures_of(test):
            raise SimtagError(
                f"no word has {'a gloss' if measure == GLOSS else measure}; give glossed text",
                file=", ".join(test.names[:3]),
            )
        return test
    tags = corpus.tagset(batch)
    ruled = universal_tags(tags)
    test = with_tags_like([*tags, *ruled], "upos" if is_universal(tags) else "xpos", test)
    if not corpus.filled(test, TAG):
        raise corpus.no_tags(test)
    check_tagset(tags, ruled, test, "the training data")
    return test


class Trial:
    """An annotation, and how models of it are scored: on a test set, or by cross-validation."""

    def __init__(self, batch: Batch, test: Batch | None, count: int | None, seed: int) -> None:
        """`count` is the number of folds, if one was asked for."""
        found = measures_of(batch)
        self.measure = found[0]
        self.batch = _only(batch, found)
        self.words = int(tagged_words(self.batch).sum())
        self.gold = self.batch
        self.crossed = test is None
        self._count = count
        self.seed = seed
        self.unseen = np.ones(len(batch.sizes), bool)  # Which of the gold sentences count.
        if test is not None:
            self.gold = _only(_as_gold(batch, test, self.measure), found)
            self.unseen = folds.unseen(self.gold, self.batch)
        self.groups = copy_groups(self.gold)
        self.scored = tagged_words(self.gold) * self.unseen
        held = self.groups[self.scored > 0]
        if self.crossed and (copies := len(held) - len(np.unique(held))):
            log.info(
                "Copies of other sentences: %s. Each stays in the fold of its first.", f"{copies:,}"
            )

    def plan(self, sizes: list[int], repeat: int) -> list[tuple[Split, list[int]]]:
        """Each split, with the sizes to train on it."""
        if not self.crossed:
            return [(Split(self.batch, self.gold, np.arange(len(self.groups))), sizes)]
        cut = cache(partial(folds.cross_validation, self.batch, seed=self.seed + repeat))
        # Two folds score every word too, with fewer models, where a half is enough to learn from.
        half = 0 if self._count else min(tagged_words(x.train).sum() for x in cut(2))
        by_count = defaultdict(list)
        for size in sizes:
            by_count[self._count or (2 if size <= half else FOLDS)].append(size)
        return [(split, some) for count, some in by_count.items() for split in cut(count)]


# For a measure and a group of words: how many were right, and how many scored.
type _Counts = dict[tuple[str, str], tuple[int, int]]


class _Result(NamedTuple):
    line: Line
    size: int
    repeat: int
    sentences: Array
    right: Array  # Words, in each of those sentences.
    trained: int
    fresh: int  # The same, with copies counted once.
    raw_words: int
    further: _Counts


def _further(trial: Trial, split: Split, tagger: Pipeline, answers: Columns) -> _Counts:
    test, counts = split.test, {}
    unseen = np.repeat(trial.unseen[split.scored], test.sizes)
    masks = {(trial.measure, "without punctuation"): ~punctuation(test)}
    if tagger.glosser:
        known = tagger.glosser.knows(test.words)
        parts = {"all": unseen, "known": known, "unknown": ~known}
        masks |= {(name, part): x for name in (GLOSS, MORPHEMES) for part, x in parts.items()}
    for (name, part), mask in masks.items():
        right = hits(test, answers, name)[mask & unseen & scored(test, name)]
        counts[name, part] = int(right.sum()), len(right)
    return counts


def _score(
    trial: Trial,
    line: Line,
    size: int,
    repeat: int,
    split: Split,
    source: Resources,
    options: Options,
    evidence: Evidence | None,
) -> _Result:
    train, test, sentences = split
    tagger = training.train(train, source, options, test.words, evidence=evidence)
    answers = tagger.annotate(test)
    right = np.add.reduceat(hits(test, answers, trial.measure), test.offsets[:-1], dtype=np.int64)
    counts = int(tagged_words(train).sum()), folds.fresh_words(train), tagger.about["raw tokens"]
    return _Result(
        line, size, repeat, sentences, right, *counts, _further(trial, split, tagger, answers)
    )


def measure(
    trial: Trial,
    sizes: list[int],
    repeats: int,
    sources: dict[str, Resources],
    samplers: dict[str, Sampler],
    methods: list[Options],
) -> list[Point]:
    """A point for each source, sampler, method and size."""

    def jobs(name: str, source: Resources) -> Iterator[Callable[[], _Result]]:
        # Folds share what comes from raw text. Without any, that would show them held-out words.
        shared = Evidence(source.raw, trial.batch) if trial.crossed and source.has_raw else None
        for (order, sampler), repeat in product(samplers.items(), range(repeats)):
            for split, some in trial.plan(sizes, repeat):
                available = int(tagged_words(split.train).sum())
                possible = [min(size, available) for size in some]
                samples = sampler(split.train, possible, source, repeat and repeat + trial.seed)
                for size, sample in zip(some, samples, strict=False):
                    part = split._replace(train=sample)
                    for options in methods:
                        line = Line(name, order, options["method"])
                        yield partial(
                            _score, trial, line, size, repeat, part, source, options, shared
                        )

    results: dict[Line, dict[int, list[_Result]]] = defaultdict(lambda: defaultdict(list))
    lines = len(sources) * len(samplers) * len(methods)
    total = lines * repeats * sum(len(some) for _, some in trial.plan(sizes, 0))
    each = ordered_map if len(trial.batch) < SIDE_BY_SIDE else map
    with notices_once(), one_blas_thread(), progress.bar("Training", "models", total) as advance:
        for waiting in map(jobs, sources, sources.values(), strict=True):
            # The first of each method makes what the others share, so it runs alone.
            for result in chain(map(call, islice(waiting, len(methods))), each(call, waiting)):
                results[result.line][result.size].append(result)
                advance(1)
    return [point for by_size in results.values() for point in _line(trial, by_size, repeats)]


def _share(results: list[_Result], name: str, part: str) -> float | None:
    right, words = np.sum([x.further.get((name, part), (0, 0)) for x in results], axis=0).tolist()
    return 100 * right / words if words else None


def _line(trial: Trial, by_size: dict[int, list[_Result]], repeats: int) -> list[Point]:
    points, measured = [], []
    for size, results in sorted(by_size.items()):
        right = np.zeros((repeats, len(trial.groups)))
        for result in results:
            right[result.repeat, result.sentences] = result.right
        with_overlap = right.sum() / repeats / tagged_words(trial.gold).sum()
        right *= trial.unseen
        runs = right.sum(axis=1) / trial.scored.sum()
        tally = Tally.of(right.mean(axis=0), trial.scored, trial.groups)
        spread = float(np.std(runs, ddof=repeats > 1))
        line = results[0].line
        measured.append(Measured(float(np.mean([x.fresh for x in results])), tally))
        trained = round(np.mean([x.trained for x in results]))
        low, high = interval(
            tally, spread**2 / repeats + trial.crossed * CROSSED_VARIANCE * tally.variance
        )
        # A model of the whole size has more to learn from than those that had a fold held out.
        high += 100 * usual_gain(high / 100, max(size / trained, 1))
        points.append(
            Point(
                method=line.method,
                thesaurus=line.thesaurus,
                annotation=line.annotation,
                measure=trial.measure,
                size=size,
                accuracy=100 * tally.share,
                interval=[low, high],
                spread=100 * spread,
                runs=(100 * runs).tolist(),
                scored=int(trial.scored.sum()),
                trained=trained,
                folds=sum(x.repeat == 0 for x in results) if trial.crossed else None,
                overlap=int(np.count_nonzero(~trial.unseen)),
                raw_words=results[0].raw_words,
                with_overlap=100 * float(with_overlap),
                without_punctuation=_share(results, trial.measure, "without punctuation"),
            )
        )
        if names := [x for x in (GLOSS, MORPHEMES) if _share(results, x, "all") is not None]:
            parts = ("all", "known", "unknown")
            points[-1]["glossing"] = {
                x: {part: _share(results, x, part) for part in parts} for x in names
            }
    last = points[-1]
    fresh = measured[-1].words * max(last["size"] / last["trained"], 1)
    if ahead := forecasts(measured, last["size"], fresh, last["interval"], last["raw_words"] > 0):
        last["forecast"] = ahead
    return points

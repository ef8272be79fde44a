"""How far `curve` can be trusted on 1,000 words with no test file: docs/evaluation.md."""

import random
import time
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import Any

import simtag
from eval import ours, protocol, report

WORDS, FORECAST_WORDS = 1000, 5000
SEEDS = range(5)
DRAW = 1  # The forecast's constants were chosen on other draws of sentences.
SETTINGS = {"raw": "With raw text", "alone": "Without raw text"}


def drawn(folder: Path, words: int) -> tuple[protocol.Tagged, protocol.Tagged]:
    """Sentences of the training set at random, and the rest of it."""
    sentences = protocol.tagged(folder, "train")
    random.Random(DRAW).shuffle(sentences)
    count = sum(total < words for total in accumulate(map(len, sentences))) + 1
    return sentences[:count], sentences[count:]


def truth(folder: Path, words: int, options: dict[str, Any]) -> tuple[float, float]:
    """The accuracy on the rest, and the processor's time for training."""
    sample, rest = drawn(folder, words)
    start = time.process_time()
    tagger = simtag.Tagger.train(sample, **options)
    seconds = time.process_time() - start
    return protocol.accuracy(rest, tagger.tag_sentences(protocol.words_of(rest))), seconds


def trial(folder: Path, setting: str) -> dict[str, Any]:
    options = {"thesaurus": ours.thesaurus(folder)} if setting == "raw" else {}
    sample = drawn(folder, WORDS)[0]
    later = truth(folder, FORECAST_WORDS, options)[0]  # First, so that nothing timed is loading.
    now, training = truth(folder, WORDS, options)
    start = time.process_time()
    point = simtag.learning_curve(sample, **options)[-1]
    seconds = time.process_time() - start

    def figure(sentences: protocol.Tagged, seed: int) -> float:
        return simtag.learning_curve(sentences, sizes="all", seed=seed, **options)[0]["accuracy"]

    figures = [point["accuracy"], *(figure(sample, seed) for seed in SEEDS[1:])]
    (low, high), ahead = point["interval"], point["forecast"][-1]
    return {
        "Range of the figure over five seeds": max(figures) - min(figures),
        "Its move when the file is given twice": abs(figure(sample * 2, 0) - figures[0]),
        "The figure less the truth": figures[0] - now,
        "Languages whose interval holds the truth": low <= now <= high,
        "Width of the interval": high - low,
        "Languages whose forecast range holds the truth": ahead["range"][0]
        <= later
        <= ahead["range"][1],
        "Width of that range": ahead["range"][1] - ahead["range"][0],
        "True gain from 1,000 to 5,000 words": later - now,
        "Error of the forecast gain": abs(ahead["gain"] - (later - now)),
        "Width of the gain's range": ahead["gain_range"][1] - ahead["gain_range"][0],
        "Processor time of `curve`, in runs of `train`": seconds / training,
    }


def remembered_trial(folder: Path, setting: str) -> dict[str, Any]:
    name = f"{ours.version()}-curve-{folder.name}-{setting}"
    return protocol.remembered(name, partial(trial, folder, setting))


def main() -> None:
    arguments, columns = report.arguments(__doc__, SETTINGS), []
    for setting in arguments.only:
        folders = (arguments.corpora / name for name in protocol.AFRICAN)
        columns.append(ours.on_all_cores(partial(remembered_trial, x, setting) for x in folders))

    def summary(values: list[Any]) -> Any:
        return f"{sum(values)} of {len(values)}" if isinstance(values[0], bool) else mean(values)

    rows = [
        [name, *(summary([x[name] for x in trials]) for trials in columns)]
        for name in columns[0][0]
    ]
    header = ["", *(SETTINGS[setting] for setting in arguments.only)]
    report.publish("evaluation.md", "trust", report.table(header, rows))


if __name__ == "__main__":
    main()

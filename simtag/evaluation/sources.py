"""What the lines of a curve learn from: thesauri, or shares of the raw text."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simtag.formats.reading import Jobs, Reading
from simtag.raw.evidence import RawText
from simtag.raw.thesaurus import Thesaurus
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import as_tuple
from simtag.system.paths import PathLike
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch
from simtag.text.tokenizer import Tokenizer

RUN = 50  # Sentences that stay together, since more text comes as whole texts with new topics.
FEWEST_RUNS = 200  # In a batch, so that a small text too is shared out closely.
_GOLDEN = (5**0.5 - 1) / 2  # Its multiples spread evenly between 0 and 1, however many are taken.


class _Share(RawText):
    """Runs of sentences from all over a raw text. A larger share holds the smaller ones."""

    def __init__(self, whole: RawText, reading: Reading, share: float) -> None:
        super().__init__(whole.files, whole.texts, reading=reading)
        self._share = share

    def jobs(self, tokenizer: Tokenizer) -> Jobs:
        for number, job in enumerate(super().jobs(tokenizer)):
            yield partial(self._part, number, job)

    def _part(self, number: int, job: Callable[[], Batch]) -> Batch:
        batch = job()
        count = len(batch.sizes)
        runs = np.arange(count) // np.clip(count // FEWEST_RUNS, 1, RUN)
        return batch.select(np.flatnonzero((number + runs) * _GOLDEN % 1 < self._share))


def _percentages(shares: str | Iterable[float | str]) -> list[float]:
    texts = as_tuple(list(map(str, [shares] if np.isscalar(shares) else shares)))
    try:
        numbers = sorted({float(text.removesuffix("%")) for text in texts})
    except ValueError:
        numbers = []
    # Shares written as 0.5,1 would pass for tiny percentages.
    fractions = max(numbers, default=0) <= 1 and "%" not in "".join(texts)
    if not numbers or not all(0 <= x <= 100 for x in numbers):
        raise SimtagError(
            Option("raw_shares", ",".join(texts)), ": give percentages, such as 10,30,100"
        )
    return [100 * x for x in numbers] if fractions else numbers


def _shares(options: Mapping[str, Any]) -> dict[str, Resources]:
    whole, reading = Resources.of(options), Reading.of(options).for_others()
    if not whole.has_raw or not all(map(os.path.isfile, whole.raw.files)):  # A pipe is read once.
        raise SimtagError(
            Option("raw_shares"), " needs the raw text in files; give them with ", Option("raw")
        )
    parts = {0.0: RawText(), 100.0: whole.raw}
    return {
        f"{x:g}% of the raw text": replace(
            whole, raw=parts.get(x) or _Share(whole.raw, reading, x / 100)
        )
        for x in _percentages(options["raw_shares"])
    }


def sources(
    thesauri: Sequence[Thesaurus | PathLike], options: Mapping[str, Any]
) -> dict[str, Resources]:
    """Each under the name of its line."""
    options = {**options, "thesaurus": None}
    if options["raw_shares"] is not None:
        if thesauri:
            raise SimtagError(
                Option("raw_shares"),
                " takes the text from ",
                Option("raw"),
                "; leave out ",
                Option("thesaurus"),
            )
        return _shares(options)
    if not thesauri:
        alone = Resources.of(options)
        return {"raw text" if alone.has_raw else "none": alone}
    if not isinstance(options["raw_texts"], str):  # An iterator would serve only the first line.
        options["raw_texts"] = list(options["raw_texts"])
    paths = [
        f"thesaurus {number}" if isinstance(x, Thesaurus) else os.fspath(x)
        for number, x in enumerate(thesauri, 1)
    ]
    names = list(map(os.path.basename, paths))
    return {
        name if names.count(name) == 1 else path: Resources.of({**options, "thesaurus": thesaurus})
        for name, path, thesaurus in zip(names, paths, thesauri, strict=True)
    }

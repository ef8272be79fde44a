"""Suggesting words to annotate, and the sheet to annotate them in."""

import codecs
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from simtag import corpus, formats
from simtag.annotation.choosing import Chooser, chosen_words
from simtag.errors import SimtagError
from simtag.evaluation import curves
from simtag.evidence.raw import RawText
from simtag.files import PathLike, extension, write_atomically
from simtag.formats.base import Reading
from simtag.formats.dialect import Dialect
from simtag.network.encoder import Window
from simtag.tagger import Paths
from simtag.text.batch import Batch
from simtag.text.tokenizer import Layout
from simtag.thesaurus import Thesaurus
from thesaurus.compiled import Array

CONTEXT_WORDS = 12


def context(text: Batch, position: int, reach: int) -> tuple[slice, slice]:
    """The words before and after one, within its sentence."""
    sentence = text.sentence_of(np.array(position))
    first, end = text.offsets[sentence : sentence + 2].tolist()
    return slice(max(first, position - reach), position), slice(
        position + 1, min(end, position + 1 + reach)
    )


def _occurrences(text: Batch) -> Array:
    """A hash of each word with the two next to it, by which a sheet's word is found again."""
    window = Window.of(np.arange(1, len(text) + 1), text.offsets)
    codes = np.append(1, text.words.hashes())[:, None]
    return np.asarray(window.pairs(codes, np.array([[0, 0, -1, 0], [0, 0, 1, 0]])).sum(axis=1))


def suggest(
    file: PathLike,
    n: int = 100,
    *,
    annotated: Paths = (),
    raw: Paths = (),
    thesaurus: Thesaurus | PathLike | None = None,
    sentences: bool = False,
    seed: int = 0,
    tag_column: str | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
    tokenized: bool = False,
) -> list[dict[str, Any]]:
    """The n untagged words whose tags would teach most, or all such words of n sentences."""
    if n < 1:
        raise SimtagError("-n takes a number of at least 1")
    reading = Reading(format, encoding, columns, Layout(tokenized))
    text = corpus.with_tags(formats.read_whole(file, reading), tag_column)
    others = corpus.with_tags(corpus.read(annotated or (), Reading(encoding=encoding)), tag_column)
    answered = _occurrences(others)[~others.columns["tag"].blank()]
    free = text.columns["tag"].blank() & ~np.isin(_occurrences(text), answered)
    chooser = Chooser(text, RawText(raw or (), thesaurus, encoding), seed)
    opinion = chooser.opinion(text.columns["tag"], others) if free.any() else None
    if sentences:
        positions = text.positions(chooser.sentences(n, free, opinion))
        positions = positions[free[positions]]
    else:
        positions = chooser.words(n, free, opinion)
    suggestions = []
    for position, sentence in zip(
        positions.tolist(), text.sentence_of(positions).tolist(), strict=True
    ):
        before, after = context(text, position, CONTEXT_WORDS)
        suggestions.append(
            {
                "sentence": sentence + 1,
                "word": position - int(text.offsets[sentence]) + 1,
                "form": text.words.at(position),
                "guess": opinion.guess(position) if opinion else None,
                "before": " ".join(text.words[before].tolist()),
                "after": " ".join(text.words[after].tolist()),
            }
        )
    return suggestions


def refuse_existing_sheet(path: PathLike) -> None:
    if os.path.isfile(path):
        raise SimtagError(f"{path}: exists already, and may hold your tags; choose a new name")
    if path != "-" and extension(path) not in (".csv", ".tsv"):
        raise SimtagError(f"{path}: name the sheet .csv or .tsv")


def write_sheet(suggestions: Iterable[dict[str, Any]], path: PathLike, sentences: bool) -> None:
    """Only what is typed into the empty column "tag" counts as annotation."""
    shown = ["form"] if sentences else ["before", "form", "after"]
    header = [
        "sentence",
        "id",
        *("word" if key == "form" else key for key in shown),
        "guess",
        "tag",
    ]
    rows = [
        [str(item[key] or "") for key in ("sentence", "word", *shown, "guess")] + [""]
        for item in suggestions
    ]
    style = Dialect("\t" if extension(path) == ".tsv" else ",", quoted=True)
    with write_atomically(path) as stream:
        stream.write(codecs.BOM_UTF8 + style.spreadsheet([header, *rows]))


def learning_curve(
    annotated: corpus.Annotated, *, active: bool = False, **options: Any
) -> list[curves.Point]:
    """A point for each method, thesaurus and size. `active` adds lines for chosen words."""
    samplers: dict[str, curves.Sampler] = {curves.RUNNING: curves.running_text}
    return curves.curve(
        annotated, samplers | ({curves.CHOSEN: chosen_words} if active else {}), **options
    )

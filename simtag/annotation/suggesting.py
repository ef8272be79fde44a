"""Suggesting words to annotate."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, NotRequired, Unpack, cast

import numpy as np

from logdice.compiled import Array
from simtag.annotation.choosing import Chooser
from simtag.annotation.glosses import Glosses, WordAnalysis
from simtag.annotation.options import SuggestingOptions
from simtag.formats import corpus, inputs
from simtag.formats.columns import PLACE
from simtag.formats.reading import Reading
from simtag.formats.tagset import UPOS, is_universal
from simtag.learning.encoder import Window
from simtag.methods.options import complete
from simtag.system.errors import Option, SimtagError
from simtag.system.keywords import spelled_out
from simtag.system.paths import PathLike, Paths
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch
from simtag.text.tokenizer import Tokenizer

CONTEXT_WORDS = 12


class Suggestion(WordAnalysis):
    """A word to annotate. Sentences, and the words of each, are numbered from 1."""

    sentence: int
    word: int
    form: str
    guess: str | None
    before: str
    after: str
    translation: NotRequired[str | None]  # Of the sentence, if the file has any.
    place: NotRequired[str]  # In the user's own tool: the record, or the speaker and the time.
    tag: NotRequired[str]  # In a sheet of whole sentences, of a word that has one already.


class Sheet(NamedTuple):
    rows: list[Suggestion]
    tags: list[str]  # To choose from.


def context(text: Batch, position: int, reach: int) -> tuple[slice, slice]:
    """The words before and after one, within its sentence."""
    sentence = text.sentence_of(np.array(position))
    first, end = text.offsets[sentence : sentence + 2].tolist()
    return slice(max(first, position - reach), position), slice(
        position + 1, min(end, position + 1 + reach)
    )


def in_context(text: Batch, position: int, reach: int) -> tuple[str, str]:
    before, after = (" ".join(text.words[x].tolist()) for x in context(text, position, reach))
    return before, after


def place_of(text: Batch, position: int) -> str | None:
    place = text.columns[PLACE].at(position) if PLACE in text.columns else ""
    return None if place in ("", "_") else place


def _occurrences(text: Batch) -> Array:
    """A hash of each word with the two next to it, by which a sheet's word is found again."""
    window = Window.of(np.arange(1, len(text) + 1), text.offsets)
    codes = np.append(1, text.words.hashes())[:, None]
    return np.asarray(window.pairs(codes, np.array([[0, 0, -1, 0], [0, 0, 1, 0]])).sum(axis=1))


def _read(
    file: PathLike, annotated: Paths, resources: Resources, options: Mapping[str, Any]
) -> tuple[Batch, Batch, Tokenizer | None]:
    """The text, the other annotation, and the tokenizer that this teaches for running text."""
    reading, column = Reading.of(options), complete(options)["tag_column"]
    others = corpus.read(annotated or (), reading.for_others())
    tokenizer = resources.tokenizer_like(others)
    text = inputs.read_whole(file, replace(reading, tokenizer=tokenizer or reading.tokenizer))
    text, others = corpus.with_tags(text, column), corpus.with_tags(others, column)
    # A file with tags is cut already, and is the better teacher.
    return text, others, None if corpus.filled(text, "tag") else tokenizer


def choose(
    file: PathLike, n: int, annotated: Paths, sentences: bool, options: Mapping[str, Any]
) -> Sheet:
    if n < 1:
        raise SimtagError(Option("n"), " takes a number of at least 1")
    resources = Resources.of(options)
    text, others, tokenizer = _read(file, annotated, resources, options)
    tags, answered = text.columns["tag"], _occurrences(others)[~others.columns["tag"].blank()]
    untagged = tags.blank()
    free = untagged & ~np.isin(_occurrences(text), answered)
    if not free.any():
        return Sheet([], [])
    chooser = Chooser(text, resources, complete(options)["seed"], tokenizer=tokenizer)
    opinion = chooser.opinion(tags, others)
    if sentences:
        positions = text.positions(chooser.sentences(n, free, opinion))
    else:
        positions = chooser.words(n, free, opinion)
    guesses = opinion.guesses if opinion else chooser.settled(tags)
    rows, glosses = [], Glosses(text)
    for position, sentence in zip(
        positions.tolist(), text.sentence_of(positions).tolist(), strict=True
    ):
        before, after = in_context(text, position, CONTEXT_WORDS)
        row = Suggestion(
            sentence=sentence + 1,
            word=position - int(text.offsets[sentence]) + 1,
            form=text.words.at(position),
            guess=guess if untagged[position] and (guess := guesses.at(position)) != "_" else None,
            before=before,
            after=after,
        )
        cast(WordAnalysis, row).update(glosses.of_word(position))
        if glosses.is_translated:
            row["translation"] = " | ".join(glosses.translations(sentence)) or None
        if place := place_of(text, position):
            row["place"] = place
        if not untagged[position]:
            row["tag"] = tags.at(position)
        rows.append(row)
    names = chooser.tagset(tags, others)
    return Sheet(rows, list(UPOS) if is_universal(names) else names)


@spelled_out
def suggest(
    file: PathLike,
    n: int = 100,
    *,
    annotated: Paths = (),
    sentences: bool = False,
    **options: Unpack[SuggestingOptions],
) -> list[Suggestion]:
    """Choose the untagged words whose tags would teach most.

    Args:
        file: Plain text, or a corpus tagged in part or not at all.
        n: How many words, or sentences.
        annotated: Sheets filled in so far, or other annotation.
        sentences: Choose whole sentences, and give all their untagged words.

    Returns:
        The words, best first. There may be fewer if rules or word lists settle the rest.
    """
    return [row for row in choose(file, n, annotated, sentences, options).rows if "tag" not in row]

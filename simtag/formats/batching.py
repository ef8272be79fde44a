"""The one way from texts to a `Batch`, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats import joints, running_text
from simtag.formats.columns import (
    CHOICES,
    GLOSS,
    MORPHEMES,
    MORPHOLOGY,
    OR,
    PLACE,
    Columns,
    translation_column,
    translations,
)
from simtag.formats.document import Morpheme, Sentence, Text, Word
from simtag.formats.lines.text import sentence_texts
from simtag.formats.reading import Purpose, Reading, check_token_lengths
from simtag.formats.times import clock
from simtag.text.batch import Batch, Outline
from simtag.text.strings import Strings, offsets_of

Unit = Word | Morpheme


class Tokens(NamedTuple):
    """A batch, and what its words are in the texts that it was made of."""

    batch: Batch
    sentences: list[tuple[Sentence, range]]  # Each with the positions of its tokens.
    units: list[Unit | None]  # None for a word that the tokenizer has cut from a sentence's text.


def to_batch(name: str, texts: Sequence[Text], reading: Reading) -> Tokens:
    """Sentences that have no words yet are cut by the tokenizer, perhaps into several."""
    sentences = [sentence for text in texts for sentence in text.sentences]
    by_morpheme = reading.unit == "morpheme"
    given = [_units(x) if by_morpheme else x.words for x in sentences]
    units: list[Unit | None] = [unit for own in given for unit in own]
    batch = _of_units([own for own in given if own], reading)
    owners = np.flatnonzero(list(map(len, given)))
    if uncut := [i for i, x in enumerate(sentences) if x.text and not x.words]:
        paragraphs = [sentences[i].text for i in uncut]
        cut = running_text.tokenized(name, paragraphs, reading, lambda i: _place(texts, uncut[i]))
        owners, units = (
            np.append(owners, np.array(uncut)[cut.owners]),
            units + [None] * len(cut.batch),
        )
        if len(batch):
            both, order = Batch.chain([batch, cut.batch]), np.argsort(owners, kind="stable")
            batch, owners = both.select(order), owners[order]
            units = [units[i] for i in both.positions(order).tolist()]
        else:
            batch = replace(cut.batch, spans=None)
    of_words = np.repeat(owners, batch.sizes)
    check_token_lengths(batch.words, name, lambda i: _place(texts, of_words[i]))
    bounds = np.searchsorted(of_words, np.arange(len(sentences) + 1)).tolist()
    filled = [
        (x, range(a, b)) for x, a, b in zip(sentences, bounds, bounds[1:], strict=False) if a < b
    ]
    batch.names, batch.files = [name], None
    batch.lines = np.array([x.line or 0 for x in sentences], np.int64)[of_words]
    batch.outline = _outline(texts, sentences, owners) if reading.outlined else None
    if reading.purpose is not Purpose.RAW_TEXT:
        batch.columns |= _translation_columns(filled, len(batch))
    if reading.purpose is not Purpose.RAW_TEXT and reading.output is None:
        batch.columns[PLACE] = Strings.of(list(places(texts)))[of_words]
    return Tokens(batch, filled, units)


def _units(sentence: Sentence) -> list[Unit]:
    """With --unit morpheme, a word that has none stays whole."""
    units: list[Unit] = []
    for word in sentence.words:
        units += word.morphemes or [word]
    return units


def _of_units(sentences: Sequence[Sequence[Unit]], reading: Reading) -> Batch:
    units = [unit for sentence in sentences for unit in sentence]
    whole = reading.unit == "word"
    forms = [unit.form if whole else getattr(unit, "written", "") or unit.form for unit in units]
    batch = Batch(Strings.of(forms), offsets_of(list(map(len, sentences))))
    words = [unit for unit in units if isinstance(unit, Word)] if whole else []
    if not all(word.space_after for word in words):
        batch.glued = np.array([not word.space_after for word in words])
    if reading.purpose is Purpose.RAW_TEXT:
        return batch
    values: dict[str, Sequence[str | None]] = {
        "tag": list(map(attrgetter("tag"), units)),
        "lemma": list(map(attrgetter("lemma"), words)),
        "feats": list(map(attrgetter("feats"), words)),
        GLOSS: list(map(attrgetter("gloss"), words)),
    }
    if any(map(attrgetter("competing_tags"), units)):
        values[CHOICES] = [OR.join(unit.competing_tags) for unit in units]
    if any(map(attrgetter("morphemes"), words)):
        values[MORPHEMES], values[GLOSS] = zip(*map(_analysis, words), strict=True)
    for column, cells in values.items():
        if column == "tag" or any(cells):
            batch.columns[column] = Strings.of([cell or "_" for cell in cells])
    return batch


def _analysis(word: Word) -> tuple[str, str | None]:
    """A word's own gloss is no gloss of its morphemes, unless it has only one."""
    if len(word.morphemes) == 1 and (only := word.morphemes[0]).form.isalpha():
        gloss = only.gloss or word.gloss or ""
        if "-" not in gloss and "=" not in gloss:  # Most words need no joining.
            return only.form, gloss
    if not word.morphemes:
        return "", word.gloss
    return joints.joined_forms(word.morphemes), joints.joined_glosses(word.morphemes)


def _translation_columns(sentences: list[tuple[Sentence, range]], count: int) -> Columns:
    translated = [(x.translations, span.start) for x, span in sentences if x.translations]
    firsts = np.array([first for _, first in translated], np.int64)
    return {
        translation_column(code): Strings.of([x.get(code, "") for x, _ in translated]).spread(
            firsts, count
        )
        for code in dict.fromkeys(code for x, _ in translated for code in x)
    }


def _about(sentence: Sentence) -> dict[str, str]:
    time = None if sentence.time is None else clock(sentence.time)
    about = {"id": sentence.id, "speaker": sentence.speaker, "time": time}
    return {key: value for key, value in about.items() if value}


def places(texts: Sequence[Text]) -> Iterator[str]:
    """Where each sentence is, in the terms of the user's own tool."""
    numbered = enumerate(((text, x) for text in texts for x in text.sentences), 1)
    for number, (text, sentence) in numbered:
        place = ", ".join(_about(sentence).values()) or f"sentence {number}"
        yield f"{text.title}, {place}" if text.title else place


def _place(texts: Sequence[Text], sentence: int) -> str:
    return list(places(texts))[sentence]


def _outline(texts: Sequence[Text], sentences: list[Sentence], owners: Array) -> Outline:
    """Each of the texts' sentences is a paragraph. `owners` numbers them for those of the batch."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    beginnings = np.searchsorted(owners, offsets_of([len(text.sentences) for text in texts]))
    documents = zip(beginnings.tolist(), texts, strict=False)
    about = zip(
        firsts.tolist(), (_about(sentences[i]) for i in owners[firsts].tolist()), strict=True
    )
    return Outline(
        {
            first: text.metadata
            for first, text in documents
            if first < len(owners) and (text.metadata or len(texts) > 1)
        },
        firsts,
        {first: own for first, own in about if own},
    )


def words_of(batch: Batch) -> list[Word]:
    words = list(map(Word, batch.words.tolist()))
    cells = {name: column.tolist() for name, column in batch.columns.items()}
    for name in cells.keys() & {"tag", GLOSS, *MORPHOLOGY}:
        for word, value in zip(words, cells[name], strict=True):
            if value not in ("", "_"):
                setattr(word, name, value)
    for word in words if cells.keys() & {"upos", "xpos"} else ():
        word.tag = word.tag or word.upos or word.xpos
    for word, forms in zip(words, cells.get(MORPHEMES, ()), strict=False):
        if forms not in ("", "_"):
            word.morphemes = joints.morphemes_of(forms, word.gloss or "")
            joints.find_stems(word.morphemes)
    for position in np.flatnonzero(() if batch.glued is None else batch.glued).tolist():
        words[position].space_after = False
    return words


def sentences_of(batch: Batch) -> list[Sentence]:
    texts = sentence_texts(batch)[0].tolist()
    sentences = list(map(Sentence, batch.split(words_of(batch)), texts))
    for code, column in translations(batch).items():
        for sentence, translation in zip(sentences, column.tolist(), strict=True):
            if translation not in ("", "_"):
                sentence.translations[code] = translation
    lines = [] if batch.lines is None else batch.lines[batch.offsets[:-1]].tolist()
    for sentence, line in zip(sentences, lines, strict=False):
        sentence.line, sentence.place = line, f"line {line}"
    return sentences

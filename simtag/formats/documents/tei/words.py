"""The words of a stretch of XML, in which `<w>`, `<pc>` and `<s>` may already mark some."""

from dataclasses import replace

import numpy as np

from logdice.compiled import Array
from simtag.formats import running_text
from simtag.formats.documents.tei import attributes
from simtag.formats.documents.tei.copying import Located, XmlCopy
from simtag.formats.documents.tei.events import TextEvent, WordTag
from simtag.formats.documents.tei.stretches import Stretch, about
from simtag.formats.reading import Purpose, Reading, check_token_lengths
from simtag.formats.running_text import Paragraph
from simtag.formats.summaries import NO_TAGS
from simtag.system.files import Source
from simtag.system.garbage import not_collected
from simtag.text.appending import map_special
from simtag.text.batch import Batch
from simtag.text.strings import NEWLINE, Strings, offsets_of, ranges


def _recut(tokens: Strings, marks: Array, elements: list[WordTag]) -> tuple[Strings, Array, Array]:
    """The marked words, with the tokens that lie between; and the elements, each with its word.

    `marks` has for each byte of the text the number of its element, from 1, or 0.
    """
    data, labels = tokens.data, np.zeros(len(marks), np.int64)
    labels[ranges(tokens.starts, tokens.lengths)] = -np.repeat(tokens.starts + 1, tokens.lengths)
    places = np.flatnonzero((data > ord(" ")) & ((marks > 0) | (labels < 0)))
    labels = np.where(marks > 0, marks, labels)[places]
    edges = np.flatnonzero(np.diff(labels, prepend=0, append=0))
    starts, ends, labels = places[edges[:-1]], places[edges[1:] - 1] + 1, labels[edges[:-1]]
    parts = np.array(["", *(element.attributes.get("part", "") for element in elements)], "U1")
    parts, goes_on = parts[labels.clip(0)], np.zeros(len(labels) + 1, bool)
    goes_on[1:-1] = np.isin(parts[:-1], ["I", "M"]) & np.isin(parts[1:], ["M", "F"])
    words = Strings(data, starts[~goes_on[:-1]], ends[~goes_on[1:]])
    return words, labels[labels > 0] - 1, (np.cumsum(~goes_on[:-1]) - 1)[labels > 0]


def _forms(tokens: Strings, element_words: Array) -> Strings:
    """A marked word may have spaces, but none between its parts."""
    spaced = tokens.contains(" ") | tokens.contains("\n") | tokens.contains("\t")
    parted = spaced & (np.bincount(element_words, minlength=len(tokens)) > 1)
    tokens = map_special(tokens, parted, lambda form: "".join(form.split()))
    return map_special(tokens, spaced & ~parted, lambda form: " ".join(form.split()))


def _annotated(words: Strings, elements: list[WordTag], owners: Array, purpose: Purpose) -> Batch:
    batch = Batch(words, np.array([0, len(words)]))
    if purpose is Purpose.RAW_TEXT:
        return batch
    positions, firsts = np.unique(owners, return_index=True)
    given = [elements[first].attributes for first in firsts.tolist()]
    for column, values in attributes.annotation(given, purpose is Purpose.CONTENTS).items():
        if column == "tag" or any(values):
            filled = Strings.of([value.strip() or "_" for value in values])
            batch.columns[column] = Strings.repeat("_", len(words)).replaced(positions, filled)
    if purpose.wants_labels and any(attributes.is_guess(word, "pos") for word in given):
        batch.understood = {
            "guesses": "the tags with simtag in resp, which training passes over",
            NO_TAGS: "simtag's guesses do not count until you change them or remove their resp; "
            "to train on them as they are, convert the file to .conllu",
        }
    return batch


class _TextParts:
    """Where the text of a stretch comes from: it is made of parts, which each have an origin."""

    def __init__(self, stretch: Stretch) -> None:
        self.stretch, drafts = stretch, stretch.drafts
        self.origins: list[TextEvent | None] = [x for own in drafts for x in (*own.origins, None)]
        self.sizes = [len(x.encode()) for draft in drafts for x in (*draft.parts, "\n\n")]
        self.part_starts = offsets_of(self.sizes)
        self.sources = np.array([x[1] - stretch.start if x else -1 for x in self.origins], np.int64)

    def parts_at(self, places: Array) -> Array:
        return np.searchsorted(self.part_starts, places, "right") - 1

    def lines(self, sources: Array) -> Array:
        breaks = np.flatnonzero(np.frombuffer(self.stretch.data, np.uint8) == NEWLINE)
        return self.stretch.line + np.searchsorted(breaks, sources)

    def line_of(self, paragraph: int) -> int:
        first = next(filter(None, self.stretch.drafts[paragraph].origins))
        return int(self.lines(np.array(first[1] - self.stretch.start)))

    def marked_words(self) -> tuple[list[WordTag], Array]:
        """The tags, and for each byte of the text the number of its own, from 1, or 0."""
        marking = [x and x[2].word for x in self.origins]
        numbers = {tag: number for number, tag in enumerate(dict.fromkeys([None, *marking]))}
        marks = list(map(numbers.__getitem__, marking))
        return list(filter(None, numbers)), np.repeat(marks, self.sizes if any(marks) else 0)

    def marked_sentences(self) -> Array:
        """For each part, a number for the `<s>` that it is in, or 0."""
        return np.array([x[2].context.sentence if x else 0 for x in self.origins], np.int64)


def _sentence_starts(places: Array, in_sentence: Array, openers: Array, paragraphs: Array) -> Array:
    """Which tokens begin one: by the file's `<s>`, and elsewhere by the tokenizer's `openers`."""
    found = np.where(in_sentence > 0, -in_sentence, np.searchsorted(openers, places, "right"))
    paragraph = np.searchsorted(paragraphs, places, "right")
    return np.flatnonzero(np.diff(found, prepend=0) | np.diff(paragraph, prepend=-1))


@not_collected()
def batch_of(source: Source, stretch: Stretch, reading: Reading) -> Batch:
    name, parts = source.name, _TextParts(stretch)
    texts = ["".join(draft.parts) for draft in stretch.drafts]
    batch, _, tokens, paragraphs = running_text.tokenized(name, texts, reading, parts.line_of)
    positions = batch.tokens()[1]
    openers = tokens.starts[np.searchsorted(positions, batch.offsets[:-1])]
    (elements, marks), element_words = parts.marked_words(), np.empty(0, np.int64)
    if elements:
        tokens, used, element_words = _recut(tokens, marks, elements)
        elements, positions = [elements[i] for i in used.tolist()], np.arange(len(tokens))
        batch = _annotated(_forms(tokens, element_words), elements, element_words, reading.purpose)
        batch.glued = np.append(tokens.ends[:-1] == tokens.starts[1:], False)[: len(tokens)]
    if (sentences := parts.marked_sentences()).any() or elements:
        in_sentence = sentences[parts.parts_at(tokens.starts)]
        firsts = _sentence_starts(tokens.starts, in_sentence, openers, paragraphs)
        batch = replace(batch, offsets=np.append(positions[firsts], len(batch)))
        openers = tokens.starts[firsts]
    batch = replace(batch, names=[name], spans=None, outline=None)
    if reading.purpose is Purpose.RAW_TEXT:
        return batch
    if reading.purpose.wants_labels or elements:
        lines = parts.lines(parts.sources[parts.parts_at(tokens.starts)])
        batch.lines = lines = np.repeat(lines, np.diff(positions, append=len(batch)))
        check_token_lengths(batch.words, name, lambda word: int(lines[word]))
    if reading.outlined:
        described = map(Paragraph, texts, stretch.documents, map(about, stretch.drafts))
        owners = np.searchsorted(paragraphs, openers, "right") - 1
        batch.outline = running_text.outline_of(list(described), owners)
    if reading.output:
        origins = parts.origins, parts.part_starts, parts.sources
        located = Located(stretch, *origins, tokens, elements, element_words)
        batch.copy = XmlCopy(source, located, replace(batch), reading.output.guessed)
    return batch

"""The words of a stretch of XML, in which `<w>`, `<pc>` and `<s>` may already mark some."""

from dataclasses import replace

import numpy as np

from logdice.compiled import Array
from simtag.formats import running_text
from simtag.formats.documents.tei import attributes
from simtag.formats.documents.tei.copying import Located, XmlCopy
from simtag.formats.documents.tei.events import TextEvent, XmlElement
from simtag.formats.documents.tei.stretches import Stretch, about
from simtag.formats.reading import Purpose, Reading, check_token_lengths
from simtag.formats.running_text import Paragraph
from simtag.formats.summaries import NO_TAGS
from simtag.system.files import Source
from simtag.system.garbage import not_collected
from simtag.text.appending import map_special
from simtag.text.batch import Batch
from simtag.text.strings import NEWLINE, Strings, offsets_of, ranges


def _recut(
    tokens: Strings, marks: Array, elements: list[XmlElement]
) -> tuple[Strings, Array, Array]:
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


def _annotated(
    words: Strings, elements: list[XmlElement], owners: Array, purpose: Purpose
) -> Batch:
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


@not_collected()
def batch_of(source: Source, stretch: Stretch, reading: Reading) -> Batch:
    name, texts = source.name, ["".join(draft.parts) for draft in stretch.drafts]
    origins: list[TextEvent | None] = [
        x for draft in stretch.drafts for x in (*draft.origins, None)
    ]
    sizes = [len(x.encode()) for draft in stretch.drafts for x in (*draft.parts, "\n\n")]
    part_starts = offsets_of(sizes)
    sources = np.array([x[1] - stretch.start if x else -1 for x in origins], np.int64)
    breaks = np.flatnonzero(np.frombuffer(stretch.data, np.uint8) == NEWLINE)

    def parts_at(places: Array) -> Array:
        return np.searchsorted(part_starts, places, "right") - 1

    def line_of(paragraph: int) -> int:
        first = next(filter(None, stretch.drafts[paragraph].origins))
        return stretch.line + int(np.searchsorted(breaks, first[1] - stretch.start))

    batch, _, tokens, starts = running_text.tokenized(name, texts, reading, line_of)
    positions = batch.tokens()[1]
    openers = tokens.starts[np.searchsorted(positions, batch.offsets[:-1])]
    marking = [x and x[2].word for x in origins]
    numbers = {element: number for number, element in enumerate(dict.fromkeys([None, *marking]))}
    elements, element_words = [element for element in numbers if element], np.empty(0, np.int64)
    if elements:
        marks = np.repeat(list(map(numbers.__getitem__, marking)), sizes)
        tokens, used, element_words = _recut(tokens, marks, elements)
        elements, positions = [elements[i] for i in used.tolist()], np.arange(len(tokens))
        batch = _annotated(_forms(tokens, element_words), elements, element_words, reading.purpose)
        batch.glued = np.append(tokens.ends[:-1] == tokens.starts[1:], False)[: len(tokens)]
    sentences = np.array([x[2].context.sentence if x else 0 for x in origins], np.int64)
    if elements or sentences.any():
        marked, paragraphs = (
            sentences[parts_at(tokens.starts)],
            np.searchsorted(starts, tokens.starts, "right"),
        )
        found = np.where(marked > 0, -marked, np.searchsorted(openers, tokens.starts, "right"))
        firsts = np.flatnonzero(np.diff(found, prepend=0) | np.diff(paragraphs, prepend=-1))
        batch, openers = (
            replace(batch, offsets=np.append(positions[firsts], len(batch))),
            tokens.starts[firsts],
        )
    batch = replace(batch, names=[name], spans=None, outline=None)
    if reading.purpose is Purpose.RAW_TEXT:
        return batch
    if reading.purpose.wants_labels or elements:
        lines = stretch.line + np.searchsorted(breaks, sources[parts_at(tokens.starts)])
        batch.lines = lines = np.repeat(lines, np.diff(positions, append=len(batch)))
        check_token_lengths(batch.words, name, lambda word: int(lines[word]))
    if reading.outlined:
        described = zip(texts, stretch.documents, map(about, stretch.drafts), strict=True)
        owners = np.searchsorted(starts, openers, "right") - 1
        batch.outline = running_text.outline_of([Paragraph(*x) for x in described], owners)
    if reading.output:
        located = Located(stretch, origins, part_starts, sources, tokens, elements, element_words)
        batch.copy = XmlCopy(source, located, replace(batch), reading.output.guessed)
    return batch

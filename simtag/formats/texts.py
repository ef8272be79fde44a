"""`simtag.read`: files of any format as texts, sentences, words and morphemes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

from simtag.formats import batching, inputs, registry
from simtag.formats.document import Text
from simtag.formats.files import folders
from simtag.formats.options import TextOptions
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.formats.tables.tagmap import tag_map
from simtag.formats.times import seconds
from simtag.system.keywords import spelled_out
from simtag.system.paths import Paths
from simtag.text.batch import NO_OUTLINE


@spelled_out
def read(paths: Paths, **options: Unpack[TextOptions]) -> Iterator[Text]:
    """Read files as simtag understands them.

    Args:
        paths: Files or folders in any readable format. Running text is cut into words.

    Returns:
        A `Text` for each document, with `sentences`; these have `words`, and those `morphemes`.
    """
    reading = replace(Reading.of(options), purpose=Purpose.CONTENTS)
    return (text for path in folders.gather(paths, reading) for text in _texts(path, reading))


def _texts(path: str, reading: Reading) -> Iterator[Text]:
    source = reading.open(path)
    format = registry.format_of(source, reading)
    if format.texts:
        yield from _completed(source.name, format.texts(source, reading), reading)
    else:
        yield from _from_batches(source.name, inputs.read(source, format, reading))


def _completed(name: str, texts: list[Text], reading: Reading) -> list[Text]:
    """With words for every sentence, and with what `Batch` would add: places and mapped tags."""
    tokens = batching.to_batch(name, texts, replace(reading, unit="word"))
    mapped = tag_map(reading)
    sentences = (sentence for text in texts for sentence in text.sentences)
    for sentence, place in zip(sentences, batching.places(texts), strict=True):
        sentence.place = place
    cut = batching.words_of(tokens.batch) if not all(tokens.units) else []
    for sentence, span in tokens.sentences:
        sentence.words = sentence.words or cut[span.start : span.stop]
        spaced = (word.form + " " * word.space_after for word in sentence.words)
        sentence.text = sentence.text or "".join(spaced).rstrip()
        for word in sentence.words if mapped else ():
            units: list[batching.Unit] = [word, *word.morphemes]
            for unit in units:
                tag = mapped(unit.tag) if mapped and unit.tag else None
                unit.tag = None if tag == "_" else tag
    for text in texts:
        text.file, text.sentences = name, [x for x in text.sentences if x.words]
    return texts


def _from_batches(name: str, jobs: Jobs) -> Iterator[Text]:
    text, about = Text(file=name), dict[str, str]()
    for batch in (job() for job in jobs):
        outline = batch.outline or NO_OUTLINE
        paragraphs = {*outline.paragraphs.tolist(), *outline.documents}
        sentences = batching.sentences_of(batch)
        for number, sentence in enumerate([*sentences, None]):
            if number in outline.documents:
                yield from [text] if text.sentences else []
                text = Text(file=name, metadata=outline.documents[number])
            about = outline.about.get(number, {}) if number in paragraphs else about
            if sentence:
                sentence.id, sentence.speaker = about.get("id"), about.get("speaker")
                sentence.time = seconds(about.get("time", ""))
                text.sentences.append(sentence)
    yield from [text] if text.sentences else []

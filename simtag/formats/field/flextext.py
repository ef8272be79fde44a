"""Interlinear texts from FieldWorks Language Explorer. Its guesses are not annotation."""

from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import numpy as np

from simtag.formats import base
from simtag.formats.base import CERTAIN, UNLIKE, Format, Jobs, Reading
from simtag.system.errors import error_at
from simtag.system.files import Source
from simtag.text.batch import Batch


def read(source: Source, reading: Reading) -> Jobs:
    yield partial(_parse, source)


def _word(element: ElementTree.Element) -> tuple[str, str | None]:
    """The form, and its approved category: `_` if there is none, and None for punctuation."""
    items = [item for item in element.findall("item") if item.text and item.text.strip()]
    first = {item.get("type"): item for item in reversed(items)}
    texts = {kind: " ".join((item.text or "").split()) for kind, item in first.items()}
    if "txt" not in texts:
        return texts.get("punct", ""), None
    judged = [part for part in (first.get("pos"), element.find("morphemes")) if part is not None]
    approved = all(
        part.get("analysisStatus", "humanApproved") == "humanApproved" for part in judged
    )
    return texts["txt"], texts.get("pos", "_") if approved else "_"


def _parse(source: Source) -> Batch:
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser(["end"])
    sentences: list[list[str]] = [[]]
    tags, lines = [], []
    try:
        for block in source.blocks(base.whole_lines):
            for number, line in enumerate(block.data.decode().split("\n"), block.line):
                parser.feed(line + " ")
                for _, element in parser.read_events():  # type: ignore[misc]
                    assert isinstance(element, ElementTree.Element)
                    form, tag = _word(element) if element.tag == "word" else ("", None)
                    if form:
                        sentences[-1].append(form)
                        tags.append(tag)
                        lines.append(number)
                    elif element.tag == "words":
                        sentences.append([])
                        element.clear()
        parser.close()
    except ElementTree.ParseError:
        raise error_at(source.name, number, "this is not whole XML; export it again") from None
    punctuation = "PUNCT" if any(tag not in (None, "_") for tag in tags) else "_"
    batch = Batch.of(sentences, tag=[tag or punctuation for tag in tags])
    base.check_token_lengths(batch.words, source.name, lines.__getitem__)
    return replace(batch, names=[source.name], lines=np.array(lines, np.int64))


FORMAT = Format(
    "flextext",
    (".flextext",),
    "FieldWorks interlinear text",
    read,
    lambda source, reading: CERTAIN if "<interlinear-text" in source.head else UNLIKE,
)

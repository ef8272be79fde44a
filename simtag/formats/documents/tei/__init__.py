"""TEI and other XML: read as running text, and tagged in place."""

import re
from functools import partial

from simtag.formats import xml
from simtag.formats.documents.tei import stretches
from simtag.formats.documents.tei.roles import ROOTS
from simtag.formats.documents.tei.words import batch_of
from simtag.formats.format import CERTAIN, LIKELY, UNLIKE, Format, most, write_copy
from simtag.formats.reading import Jobs, Reading
from simtag.system.files import Source

_MIXED_LINE, _TAG_LINE = re.compile(r">[^<>\n]++</"), re.compile(r"\s*+(<[^<>]*>)?\s*")


def is_tei(source: Source) -> bool:
    root = xml.root_name(source)
    return root in ROOTS or (bool(root) and "www.tei-c.org/ns/1.0" in source.head[:2000])


def read(source: Source, reading: Reading) -> Jobs:
    for stretch in stretches.of(source, is_tei(source)):
        yield partial(batch_of, source, stretch, reading)


def _is_vertical(source: Source) -> bool:
    """Whether tags stand alone on their lines, with a token on each of the others."""
    if _MIXED_LINE.search(source.head, 0, 2000) and "\t" not in source.head:
        return False
    lines = source.head.split("\n", 200)[:200]
    tokens = [line for line in lines if not _TAG_LINE.fullmatch(line)]
    columns = r"\t.*" if is_tei(source) else r"(\t.*)?\r?"
    return len(tokens) > 1 and most(rf"[^\s<]+{columns}", tokens) and "</w>" not in source.head


def _recognise(wants_tei: bool, source: Source, reading: Reading) -> int:
    root = xml.root_name(source)
    if not root or root.lower() == "html":
        return UNLIKE
    if _is_vertical(source):
        return -CERTAIN  # Whatever its ending says.
    if wants_tei:
        return CERTAIN if is_tei(source) else UNLIKE
    whole = source.head.rstrip().endswith(f"</{root}>") and _MIXED_LINE.search(source.head)
    return LIKELY if whole or source.head.startswith("<?xml") else UNLIKE


def _format(name: str, endings: tuple[str, ...], title: str) -> Format:
    contents = f"[{title}](documents.md#tei-and-other-xml)"
    recognise = partial(_recognise, name == "tei")
    holds = {"tag", "lemma", "feats", "confidence", "spacing", "documents"}
    return Format(name, endings, contents, read, recognise, write_copy, holds, edits_copy=True)


XML, TEI = _format("xml", (".xml",), "Other XML"), _format("tei", (".xml", ".tei"), "TEI")

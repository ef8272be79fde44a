"""XML of any size, checked by lxml and cut into pieces between its paragraphs."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from itertools import chain

import numpy as np

from logdice.compiled import Array
from simtag.formats import markup
from simtag.formats.documents.prose import Piece, number_paragraphs
from simtag.formats.outline import CLOSE, Outline
from simtag.system import limits
from simtag.system.errors import Option, SimtagError
from simtag.system.files import BLOCK_BYTES, Source
from simtag.text.strings import NEWLINE

ENCODING = re.compile(rb"""(<\?xml\s[^>]*?encoding\s*=\s*["'])([\w.:-]+)""")
_SOFT_HYPHEN = "\N{SOFT HYPHEN}"


def speller(name: str, declared: dict[str, str | None]) -> Callable[[str], str]:
    """What a reference stands for. HTML's names serve for those of a DTD, which is never read."""

    def expanded(match: re.Match[str]) -> str:
        entity = match[1]
        if (content := declared.get(entity)) is not None:
            return spell(re.sub("<[^<>]*>", "", content))
        if entity in declared or not (entity.startswith("#") or f"{entity};" in html5):
            raise SimtagError(
                f"the entity {match[0]!r} points outside the file, where simtag never reads; put "
                "its text in its place",
                file=name,
            )
        return html.unescape(match[0])

    def spell(reference: str) -> str:
        return re.sub(r"&([^\s&;]+);", expanded, reference).replace(_SOFT_HYPHEN, "")

    return spell


def utf8_chunks(source: Source) -> Iterator[bytes]:
    """An XML file, from the encoding that it declares."""
    if declared := ENCODING.match(source.start):
        source.declare(declared[2].decode())
    return source.decoded()


def whole(name: str, xml: bytes, find_roles: Callable[[Outline], Array]) -> Piece:
    """For XML that lxml wrote."""
    outline = Outline(xml)
    roles = find_roles(outline)
    return Piece(outline, roles, number_paragraphs(outline.items, roles)[0], speller(name, {}))


def pieces(
    name: str, chunks: Iterable[bytes], find_roles: Callable[[Outline], Array]
) -> Iterator[Piece]:
    """From UTF-8. Together the pieces' spans are the whole file."""
    held: list[bytes] = []
    size, carried, line, enough = 0, 0, 1, BLOCK_BYTES
    spell = None
    checked = markup.checked(name, chunks, encoding="utf-8", resolve_entities=False)
    for chunk in chain(checked, [None]):
        held.append(chunk or b"")
        size += len(held[-1])
        if chunk is not None and size < enough:
            continue
        outline = Outline(bytearray().join(held))
        roles = find_roles(outline)
        paragraphs, cut = number_paragraphs(outline.items, roles)
        if chunk is None or (cut and outline.parents[cut]):
            spell = spell or speller(name, markup.entities(name, _prolog(outline)))
            own = paragraphs if chunk is None else paragraphs[:cut]
            piece = Piece(outline, roles, own, spell, carried, line)
            yield piece
            start, end = piece.span
            # The next piece begins with the end tag, so it has to open that element again too.
            held = _start_tags(outline, outline.partners[cut] if cut else 0)
            carried = len(held)
            line += int(np.count_nonzero(outline.data[start:end] == NEWLINE))
            held.append(bytes(outline.xml[end:]))
            size = sum(map(len, held))
        if size > limits.LINE_BYTES:
            raise SimtagError(
                "over 200 MB without the end of a paragraph; check ",
                Option("format"),
                file=name,
                place=line,
            )
        enough = max(BLOCK_BYTES, 2 * size)  # Doubling keeps the work linear.


def _prolog(outline: Outline) -> bytes:
    return bytes(outline.xml[: outline.starts[np.argmax(outline.kinds < CLOSE)]])


def _start_tags(outline: Outline, element: int) -> list[bytes]:
    tags = []
    while element:
        tags.append(bytes(outline.xml[outline.starts[element] : outline.ends[element]]))
        element = outline.parents[element]
    return tags[::-1]

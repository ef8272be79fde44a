"""Changing a file in some places, while all the rest stays as it is."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Splice(NamedTuple):
    """The text takes the place of what stands from start to end."""

    start: int
    end: int
    text: str = ""


def spliced_parts(content: str | bytes | bytearray, splices: Iterable[Splice]) -> Iterator[Any]:
    """Insertions at one place keep their order, and come before a removal that begins there."""
    position = 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        yield content[position:start]
        yield text if isinstance(content, str) else text.encode()
        position = max(position, end)
    yield content[position:]

"""Files in a folder that say nothing which others there do not."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from simtag.formats import registry
from simtag.formats.lines import text
from simtag.formats.reading import Purpose, Reading
from simtag.system.errors import SimtagError, notices_withheld
from simtag.text.batch import Batch
from simtag.text.strings import Strings

# Files are read to their ends only if this many of their first characters agree.
_OPENING, _SHORTEST = 400, 6


def _squeezed(batch: Batch, with_labels: bool) -> str:
    if not with_labels:
        return "".join(batch.tokens()[0].text().split())
    named = (batch.column(name) for name in ("tag", "upos", "xpos"))
    tags = next((column for column in named if not column.blank().all()), batch.column("tag"))
    labelled = Strings.zip(len(batch), batch.words, tags, batch.column("gloss"))
    return "".join(labelled.text().replace("_", " ").split())


def _content(path: str, reading: Reading) -> Iterator[str]:
    """Without spaces, so that it does not matter how the text is cut."""
    with suppress(SimtagError):  # A fault is reported when the file is read.
        source = reading.open(path)
        format = registry.format_of(source, reading)
        if format is text.FORMAT:
            yield from ("".join(chunk.decode().split()) for chunk in source.decoded())
        elif format.read:
            for job in format.read(source, replace(reading, format=format.name)):
                yield _squeezed(job(), reading.purpose is Purpose.ANNOTATION)


def repeated(derived: list[str], others: list[str], reading: Reading) -> list[str]:
    """Those `derived` files that are, from start to end, one or more of the rest."""
    if reading.purpose is not Purpose.ANNOTATION:
        reading = replace(reading, purpose=Purpose.RAW_TEXT)

    def opening(path: str) -> str:
        return next(filter(None, _content(path, reading)), "")[:_OPENING]

    @cache
    def whole(path: str) -> str:
        return "".join(_content(path, reading))

    def is_made_of_others(path: str) -> bool:
        content, position = whole(path), 0
        while position < len(content):
            candidates = by_start.get(content[position : position + _SHORTEST], {}).items()
            fitting = (whole(x) for x, start in candidates if content.startswith(start, position))
            sizes = [len(part) for part in fitting if content.startswith(part, position)]
            if not any(sizes):
                return False
            position += max(sizes)
        return bool(content)

    by_start: dict[str, dict[str, str]] = defaultdict(dict)  # Files, each with its opening.
    found = []
    with notices_withheld():
        openings = {path: opening(path) for path in [*others, *derived]}
        for path, start in openings.items():
            by_start[start[:_SHORTEST]][path] = start
        for path in reversed(derived):
            alike = by_start[openings[path][:_SHORTEST]]
            del alike[path]
            if alike and is_made_of_others(path):
                found.append(path)
            else:
                alike[path] = openings[path]
    return found

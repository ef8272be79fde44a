"""Labels that the page has confirmed, and that are not yet in their CoNLL-U file.

Rewriting a large file takes longer than a person can wait, so each changed line is first added to
a journal. It exists only for that moment, or after a kill. Whoever reads the file applies it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from simtag.system.files import Block


class LineEdit(NamedTuple):
    line: int
    old: str
    new: str


def side_folder(path: str) -> Path:
    """Where the page keeps all that is not the file itself. Hidden, so that it is no input."""
    target = Path(os.path.realpath(path))
    return target.with_name(f".{target.name[-100:]}.simtag")


def journal(path: str) -> Path:
    return side_folder(path) / "pending.jsonl"  # Every release has to find it under this name.


def tags_named_for(path: str) -> list[str]:
    """Those that --tags gave the page for this file. None of them is a slip for another."""
    offer: dict[str, Any] = next(records(side_folder(path) / "tags.jsonl"), {})
    return list(offer.get("named", ()))


def records(path: Path) -> Iterator[Any]:
    """The whole lines of a journal. One that a kill cut short was never confirmed."""
    with suppress(OSError):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):
                yield json.loads(line)


def edits(path: str) -> list[LineEdit]:
    """Call this before reading the file: the journal goes only after the file has its edits."""
    return [LineEdit(*edit) for record in records(journal(path)) for edit in record]


def applied(block: Block, edits: list[LineEdit]) -> Block:
    """A line that has changed since is left alone, so applying edits twice does no harm."""
    if not edits:
        return block
    lines = block.data.split(b"\n")
    for line, old, new in edits:
        if 0 <= (row := line - block.line) < len(lines) and lines[row] == old.encode():
            lines[row] = new.encode()
    return Block(b"\n".join(lines), block.line)

"""--tag-map: a table of old tag and new tag."""

import os
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from simtag.formats.columns import CHOICES, OR
from simtag.formats.reading import Jobs, Reading
from simtag.formats.tables.pairs import read_pairs
from simtag.system.errors import SimtagError
from simtag.system.paths import PathLike
from simtag.text.batch import Batch


def _plain(tag: str) -> str:
    return " ".join(unicodedata.normalize("NFC", tag).split())


class TagMap:
    """A tag that the table lacks stays as it is. Letter case counts only where it has to."""

    def __init__(self, path: PathLike, reading: Reading) -> None:
        self._exact: dict[str, str] = {}
        for old, new, line in read_pairs(path, reading, spaces_in_first=True):
            if new and self._exact.setdefault(_plain(old), new) != new:
                raise SimtagError(
                    f"{old!r} has a second new tag; keep one", file=os.fspath(path), place=line
                )
        if not self._exact:
            raise SimtagError(
                "no row has an old tag and a new one; put a tab between them", file=path
            )
        self._folded = {old.casefold(): new for old, new in self._exact.items()}
        for old, new in self._exact.items():
            if self._folded.get(old.casefold()) != new:
                self._folded.pop(old.casefold(), None)
        self._new = set(self._exact.values())

    def __call__(self, tag: str) -> str:
        plain = _plain(tag)
        if plain in self._exact or plain in self._new:
            return self._exact.get(plain, tag)
        return self._folded.get(plain.casefold(), tag)

    def knows(self, tag: str) -> bool:
        return _plain(tag) in self._exact or _plain(tag).casefold() in self._folded

    def applied(self, batch: Batch) -> Batch:
        names = ["tag"] if "tag" in batch.columns else batch.columns.keys() & {"upos", "xpos"}
        columns = {**batch.columns, **{name: batch.columns[name].map(self) for name in names}}
        if CHOICES in columns:
            choices = columns[CHOICES].map(self._choices)
            settled = ~choices.blank() & ~choices.contains(OR)  # The choices have become one.
            tags = columns.get("tag") or batch.column("tag")
            columns["tag"] = tags.replaced(settled, choices[settled])
            columns[CHOICES] = choices.map(lambda x: x if OR in x else "_")
        return replace(batch, columns=columns)

    def _choices(self, choices: str) -> str:
        tags = dict.fromkeys(map(self, choices.split(OR)))
        return "_" if "_" in tags else OR.join(tags)


_last: dict[tuple[object, ...], TagMap] = {}


def tag_map(reading: Reading) -> TagMap | None:
    """Read once, however many files it serves."""
    path = reading.tag_map
    if path is None:
        return None
    status = os.stat(path) if os.path.isfile(path) else None
    key = os.path.abspath(path), status and (status.st_mtime_ns, status.st_size)
    if (found := _last.get(key)) is None:
        _last.clear()
        found = _last[key] = TagMap(path, reading)
    return found


def with_tag_map(jobs: Jobs, reading: Reading) -> Jobs:
    found = tag_map(reading)
    if found is None:
        return jobs

    def mapped(job: Callable[[], Batch]) -> Batch:
        return found.applied(job())

    return (partial(mapped, job) for job in jobs)

"""Documents and paragraphs on their way from a file to a writer."""

import os
import unicodedata
import zlib
from collections.abc import Callable
from functools import partial

from simtag.formats.reading import Jobs
from simtag.system.paths import shown
from simtag.text.batch import NO_OUTLINE, Batch, Outline

_REPEATED_CHARACTERS = 200


def in_document(jobs: Jobs, name: str, several: bool) -> Jobs:
    """A file is a document with its name as the id, unless its reader gives documents.

    Where several files go into one output, those documents get the name as "file".
    """
    name = "" if name == "-" else shown(name).replace(os.sep, "/")
    for number, job in enumerate(jobs):
        wanted = several or (name and not number)
        yield partial(_named, job, name, not number, several) if wanted else job


def _named(job: Callable[[], Batch], name: str, opens: bool, several: bool) -> Batch:
    batch = job()
    outline = batch.outline or NO_OUTLINE
    documents = dict(outline.documents)
    if opens and "id" not in documents.get(0, {}) and (len(documents) < 2 or 0 not in documents):
        documents = {0: {}} | documents
        documents[0] = ({"id": name} if name else {}) | documents[0]
    for first, about in documents.items() if several and name else ():
        if name not in about.values():
            documents[first] = about | {"file": about.get("file", name)}
    batch.outline = outline._replace(documents=documents)
    return batch


class OutlineFollower:
    """Follows the outline of one output from batch to batch."""

    def __init__(self) -> None:
        self._waiting: dict[str, str] | None = None

    def of(self, batch: Batch) -> Outline:
        """A document that begins after a batch's last sentence belongs to the next batch."""
        documents, paragraphs, about = batch.outline or NO_OUTLINE
        documents = dict(sorted(documents.items()))
        if self._waiting is not None:
            documents = {0: self._waiting} | documents
        count = len(batch.offsets) - 1
        self._waiting = documents.pop(count, None)
        return Outline(documents, paragraphs[paragraphs < count], about)


def one_line(value: object) -> str:
    """Metadata as it can stand in a comment or an attribute."""
    return unicodedata.normalize("NFC", " ".join(str(value).split()))


def is_short(metadata: dict[str, str]) -> bool:
    """Whether it may be repeated for every word or sentence. Longer metadata is written once."""
    return sum(len(key) + len(value) for key, value in metadata.items()) <= _REPEATED_CHARACTERS


def short_id(name: str) -> str:
    """An id is always repeated, so an overlong one is cut, and stays distinct by its checksum."""
    if len(name) <= _REPEATED_CHARACTERS:
        return name
    return f"{name[: _REPEATED_CHARACTERS - 9]}…{zlib.crc32(name.encode(errors='replace')):08x}"

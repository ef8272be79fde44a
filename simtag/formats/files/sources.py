"""A file that is annotated on the page, while its labels are kept in a CoNLL-U file of their own.

Both may be edited afterwards. Together they are one text, with the newest tags of either.
"""

import io
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from simtag.formats import registry
from simtag.formats.columns import CHOICES, OR, PLACE, TAG_COLUMNS
from simtag.formats.files import authorship, matching, merging
from simtag.formats.files.merging import Dispute
from simtag.formats.lines import conllu, journal, text
from simtag.formats.lines.conllu import marks
from simtag.formats.reading import Reading, Writing
from simtag.formats.tables.tagmap import tag_map
from simtag.formats.tagset import UPOS, unspaced
from simtag.system.errors import log
from simtag.system.files import Block, open_bytes
from simtag.system.paths import extension, shown, split_name
from simtag.text.batch import Batch
from simtag.text.strings import Strings

_HEAD_BYTES = 2000
_UNIVERSAL = 0.9  # The share of words with universal tags that still allows for slips.


def current_labels(path: str, reading: Reading) -> bytes:
    """A CoNLL-U file in UTF-8, with what still waits in its journal."""
    edits = journal.edits(path)
    whole = Block(b"".join(block.data for block in reading.open(path).blocks(len)), 1)
    return journal.applied(whole, edits).data


def is_conllu(file: str, reading: Reading) -> bool:
    return os.path.isfile(file) and registry.format_of(reading.open(file), reading) is conllu.FORMAT


def _letters(batch: Batch) -> str:
    """What stays the same however a text is cut into words."""
    return re.sub(r"\W+", "", batch.tokens()[0].text())


@dataclass
class Labels:
    """A file of labels that is up to date with its source."""

    data: bytes
    text: Batch
    is_new: bool = False  # The file on disk differs, or is not there.
    earlier: Batch | None = None  # The text as it was, if the source has changed it.
    disputes: list[Dispute] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


def tags_in(cells: Strings) -> set[str]:
    return {tag for cell in cells.distinct()[0].tolist() for tag in cell.split(OR)} - {"", "_"}


class SourceFile:
    def __init__(self, file: str, batch: Batch, reading: Reading) -> None:
        """`batch` is the file as `reading` gives it."""
        self.file, self._batch, self._reading = file, batch, reading
        checksum = authorship.fingerprint_of(file).whole[:16] if os.path.isfile(file) else ""
        self._origin = marks.Origin(shown(os.path.basename(os.path.normpath(file))), checksum)
        self._is_cut = bool(batch.columns.keys() & TAG_COLUMNS)  # Or the tokenizer made its words.
        self._tags = tags_in(batch.column("tag")) | tags_in(batch.column(CHOICES))

    def column_in(self, labels: Batch) -> str:
        """Where its tags go: where they went before, or else where the labels are like them."""
        for name, key in marks.SOURCE_KEYS.items():
            if not marks.misc_values(labels, key).blank().all():
                return name
        own = set(map(unspaced, self._tags))
        used = {name: tags_in(labels.columns[name]) for name in marks.COLUMNS}
        nearest = max(used, key=lambda name: len(used[name] & own))
        if used[nearest] & own:
            return nearest
        return "xpos" if used["xpos"] and not used["upos"] else self._usual_column()

    def _usual_column(self) -> str:
        tags = self._batch.column("tag")
        given = tags[~tags.blank()].tolist() or self._tags
        universal = sum(tag.upper() in UPOS for tag in given)
        return "upos" if universal >= _UNIVERSAL * len(given) else "xpos"

    def _as_conllu(self, column: str) -> bytes:
        batch = self._batch
        if is_conllu(self.file, self._reading) and not self._reading.tag_map:
            data = marks.without_source(current_labels(self.file, self._reading))
        else:
            stream, tagged = io.BytesIO(), ~batch.column("tag").blank()
            tags = batch.column(column).replaced(tagged, batch.column("tag")[tagged])
            assert conllu.FORMAT.write
            writing = Writing(tag_column=column, guessed=False)
            conllu.FORMAT.write([(batch, {"tag": tags})], stream, writing)
            data = stream.getvalue()
        return marks.with_source_tags(marks.parsed(self.file, data)) if self._is_cut else data

    def first_labels(self, name: str, column: str | None) -> Labels:
        data = self._origin.comment() + self._as_conllu(column or self._usual_column())
        return Labels(data, marks.parsed(name, data), is_new=True)

    def _is_as_it_was(self, origin: marks.Origin | None, labels: Batch) -> bool:
        reading = self._reading
        if reading.tag_map or reading.tiers or reading.markers or reading.columns:
            return False  # The same bytes may be read in another way than last time.
        if origin and origin.checksum:
            return origin.checksum == self._origin.checksum
        is_bare = not self._batch.columns.keys() - {PLACE}
        return is_bare and _letters(self._batch) == _letters(labels)

    def brought_into(self, name: str, data: bytes) -> Labels | None:
        """The labels in `data`, on the source as it is now. None if they are of another text."""
        origin, old = marks.origin_of(data), marks.parsed(name, data)
        if self._is_as_it_was(origin, old):
            return Labels(data, old)
        new = marks.parsed(self.file, self._as_conllu(self.column_in(old)))
        if not len(old) or not (found := matching.match(old, new)).is_one_text(old):
            return None
        merge = merging.merged(old, new, found, self._is_cut)
        earlier = None if merge.data == marks.without_origin(data) else old
        if earlier is None and origin in (None, self._origin):
            return Labels(data, old)
        data = self._origin.comment() + merge.data
        return Labels(data, marks.parsed(name, data), True, earlier, merge.disputes, merge.dropped)

    def completing(self, labels: Batch) -> Batch:
        """With what CoNLL-U has no place for: competing analyses, and the spaces in tags."""
        columns = dict(labels.columns)
        if spaced := {unspaced(tag): tag for tag in self._tags if " " in tag}:
            columns |= {x: columns[x].map(lambda t: spaced.get(t, t)) for x in marks.COLUMNS}
        if CHOICES in self._batch.columns:
            found = matching.match(self._batch, labels)
            columns[CHOICES] = found.carried(self._batch.columns[CHOICES])
        return replace(labels, columns=columns)


def _origin_in(path: str) -> marks.Origin | None:
    with open_bytes(path) as stream:
        return marks.origin_of(stream.read(_HEAD_BYTES))


def _source_among(files: list[str], labels: str, reading: Reading) -> str | None:
    """The file that its first line names or, where it has no such line, that it is named after."""
    if origin := _origin_in(labels):
        found = [x for x in files if shown(os.path.basename(x)) == origin.name]
    else:
        stem = split_name(labels)[0].removesuffix(".labels")
        found = [x for x in files if x.startswith(stem) and split_name(x)[0] == stem]
    for path in sorted(found, key=lambda x: os.path.dirname(x) != os.path.dirname(labels)):
        is_other = path != labels and os.path.isfile(path)
        if is_other and registry.format_of(reading.open(path), reading) is not text.FORMAT:
            return path
    return None


def _as_one(source: SourceFile, path: str, reading: Reading) -> Batch | None:
    data = current_labels(path, Reading() if _origin_in(path) else reading)
    if (labels := source.brought_into(shown(path), data)) is None:
        return None
    batch = source.completing(labels.text)
    if (earlier := labels.earlier) is not None:  # Messages name the lines that are on disk.
        assert earlier.lines is not None
        words = matching.match(earlier, batch).words
        batch.lines = np.where(words == matching.NEW, 0, earlier.lines[words])
    return batch


def with_their_labels(
    files: list[str], reading: Reading, read: Callable[[str, Reading], Batch]
) -> tuple[list[Batch], list[str]]:
    """Each source that is there with its labels as one text; and the files that remain."""
    unmapped, mapped = replace(reading, tag_map=None), tag_map(reading)
    batches, left = [], list(files)
    for path in files:
        if extension(path) != ".conllu" or path not in left or not os.path.isfile(path):
            continue
        file = _source_among(left, path, reading)
        if file is None or authorship.holds(path):
            continue
        batch = _as_one(SourceFile(file, read(file, unmapped), unmapped), path, reading)
        if batch is not None:
            log.info("%s has the labels for %s, so the two count once.", shown(path), shown(file))
            batches.append(Batch.chain([mapped.applied(batch) if mapped else batch]))
            left = [x for x in left if x not in (path, file)]
    return batches, left

"""The CoNLL-U file that the page's labels go to."""

import os
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.annotation.serving.offering import Wishes, offer_for
from simtag.annotation.serving.saving import LineFile, Stamp, stamp_of
from simtag.annotation.serving.side_folder import SideFolder
from simtag.formats import inputs
from simtag.formats.columns import CHOICES, GLOSS, OR
from simtag.formats.files import outputs
from simtag.formats.files.sources import Labels, SourceFile, current_labels, is_conllu, tags_in
from simtag.formats.lines import conllu, journal
from simtag.formats.lines.conllu import marks
from simtag.formats.reading import Reading
from simtag.formats.tagset import unspaced
from simtag.system.errors import SimtagError
from simtag.text.spelling import STANDARD
from simtag.text.strings import Strings

NO_TAG = "_"
_NAMED_WORDS = 5


class Files(NamedTuple):
    labels: str
    source: str | None  # None where a CoNLL-U file is filled in where it is.
    reading: Reading  # Of the source.

    def stamps(self) -> tuple[Stamp, Stamp]:
        """A folder or a pipe is read once, and is not watched."""
        is_watched = self.source and os.path.isfile(self.source)
        return stamp_of(self.labels), stamp_of(self.source) if self.source and is_watched else None


def some_of(words: list[str]) -> str:
    return ", ".join(words[:_NAMED_WORDS]) + ", …" * (len(words) > _NAMED_WORDS)


def _read(files: Files, source: SourceFile | None, column: str | None) -> Labels:
    path = files.labels
    if source and not os.path.exists(path):
        return source.first_labels(path, column)
    data = current_labels(path, Reading())
    labels = source.brought_into(path, data) if source else Labels(data, marks.parsed(path, data))
    if labels is None:
        raise SimtagError(
            f"holds another text than {files.source}; name a new file with -o", file=path
        )
    if not len(labels.text):
        raise SimtagError("holds no words; check the file", file=path)
    return labels


def _write(path: str, labels: Labels) -> str | None:
    """Returns the name under which the old file is kept, if more than its first line changes."""
    backups: list[str] = []

    def kept(_: str, backup: str) -> None:
        backups.append(os.path.basename(backup))

    with outputs.replacing(path, "conllu", labels.earlier is None, kept=kept) as stream:
        stream.write(labels.data)
    journal.journal(path).unlink(missing_ok=True)  # Its lines are in, and have other numbers now.
    return next(iter(backups), None)


def _news(source: str, labels: Labels, backup: str | None) -> str:
    news = f"The changes in {os.path.basename(source)} were taken in, and your labels are kept."
    if labels.dropped:
        news = (
            f"The changes in {os.path.basename(source)} were taken in. It no longer has "
            f"{len(labels.dropped)} of the words that you labelled: {some_of(labels.dropped)}."
        )
    return news + f" The labels as they were are in {backup}." * bool(backup)


class Document:
    """The words, and for each the number of its tag among `names`, where 0 is none."""

    def __init__(
        self, files: Files, folder: SideFolder, wishes: Wishes, source: SourceFile | None = None
    ) -> None:
        """The `source` is read, unless it is given."""
        self.files, self.path, self._source_stamp = files, files.labels, files.stamps()[1]
        if files.source and not source:
            batch = inputs.read_whole(files.source, files.reading)
            source = SourceFile(files.source, batch, files.reading)
        self.source = source
        labels = _read(files, source, wishes.column)
        self._choose_tags(labels, wishes, folder)
        self.earlier = labels.earlier  # The text before the source's changes were taken in.
        if labels.is_new:
            backup = _write(self.path, labels)
            if source and labels.earlier is not None:
                self.notices.insert(0, _news(source.file, labels, backup))
        self._file = LineFile(self.path)
        if self._file.original != labels.data:
            self._file.close()
            raise SimtagError("was changed while it was being read; try again", file=self.path)

    def _choose_tags(self, labels: Labels, wishes: Wishes, folder: SideFolder) -> None:
        source, text = self.source, labels.text
        text = source.completing(text) if source else text
        source_column = source.column_in(labels.text) if source else ""
        unsettled = {*tags_in(text.column(CHOICES)), *(x.source_tag for x in labels.disputes)}
        of_source = {source_column: sorted(map(STANDARD.normal, unsettled))}
        is_treebank = not source or is_conllu(source.file, self.files.reading)
        offer = offer_for(text, wishes, folder.recall("tags"), of_source, is_treebank)
        folder.remember("tags", offer.memory())
        self.column, self.offered = offer.column, offer.tags
        self.notices = [offer.notice] if offer.notice else []
        self.names = [NO_TAG, *self.offered]
        self._by_spelling = {unspaced(name): name for name in self.names}
        distinct, numbers = offer.text.columns["tag"].distinct()
        tags = [self.names.index(self._name(tag)) for tag in distinct.tolist()]
        self._first = np.array(tags, np.uint8)[numbers]
        self.numbers: Array = self._first.copy()
        # A tag is written as the file has it already, so that it never has two spellings.
        in_file = tags_in(labels.text.columns[self.column])
        self._written = {x: x if x in in_file else unspaced(x) for x in self.names}
        self.disputes = {
            x.position: self._name(x.source_tag) for x in labels.disputes if x.column == self.column
        }
        columns = dict(text.columns)
        if CHOICES in columns and source_column == self.column:
            columns[CHOICES] = columns[CHOICES].map(self._choices)
        else:
            columns.pop(CHOICES, None)
        columns.setdefault(GLOSS, marks.misc_values(text, "Gloss="))  # As treebanks have it.
        self.text = replace(text, columns=columns, copy=None)

    def _name(self, tag: str) -> str:
        return self._by_spelling[unspaced(STANDARD.normal(tag))]

    def _choices(self, cell: str) -> str:
        return OR.join(map(self._name, cell.split(OR))) if cell else cell

    @property
    def problem(self) -> str | None:
        return self._file.problem

    @property
    def source_is_edited(self) -> bool:
        return self.files.stamps()[1] not in (None, self._source_stamp)

    def is_outdated(self) -> bool:
        """Whether another program has changed the labels or the source since they were read."""
        return self._file.is_edited() or self.source_is_edited

    def tag(self, position: int) -> str:
        return self.names[self.numbers[position]]

    def tags(self) -> Strings:
        return Strings.of(self.names)[self.numbers.astype(np.intp)]

    def as_written(self, tags: Strings) -> Strings:
        return tags.map(self._written.__getitem__)

    def content(self) -> bytes:
        return self._file.content()

    def _line(self, position: int, tag: str) -> tuple[int, str]:
        number = self.text.place(position)[1]
        line = self._file.first_version(number)
        if tag == self.names[self._first[position]]:
            return number, line
        cells = marks.without_guess(line)
        cells[conllu.ANNOTATION[self.column]] = self._written[tag]
        return number, "\t".join(cells)

    def set(self, tags: dict[int, str]) -> None:
        """Returns only when the tags are on disk."""
        self._file.change(dict(self._line(position, tag) for position, tag in tags.items()))
        self.numbers[list(tags)] = [self.names.index(tag) for tag in tags.values()]

    def flush(self) -> list[int]:
        """Put all labels into the file. Returns the words of those that could not go in."""
        self._file.catch_up()
        assert self.text.lines is not None
        return np.searchsorted(self.text.lines, self._file.unwritten_lines()).tolist()

    def close(self) -> None:
        self._file.close()

"""The page's labels and the model's guesses, in a copy of an ELAN, Toolbox, FLEx or TEI file."""

import os
import tempfile
from dataclasses import replace

import numpy as np

from logdice.compiled import Array
from simtag.annotation.serving.document import Document, Files, some_of
from simtag.formats import inputs
from simtag.formats.columns import CHOICES, GUESS
from simtag.formats.files.matching import match
from simtag.formats.format import Format
from simtag.formats.lines import journal
from simtag.formats.lines.conllu import marks
from simtag.formats.lines.conllu.cells import in_misc
from simtag.formats.reading import Writing
from simtag.system.errors import notices_withheld
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of


def format_of_source(files: Files) -> Format | None:
    """If a copy in it can tell labels from guesses."""
    if not files.source or not os.path.isfile(files.source):
        return None
    format = inputs.format_of(files.reading.open(files.source), files.reading)
    return format if format.edits_copy and format.write else None


def _differ(some: Strings, others: Strings) -> Array:
    """Where the tags are not the same, however each format spells a space or a blank."""
    hashes = [tags.map(lambda tag: in_misc(tag) or "_").hashes() for tags in (some, others)]
    return np.asarray(hashes[0] != hashes[1])


class SourceCopy:
    def __init__(self, document: Document, format: Format, labelled: Batch, content: bytes) -> None:
        """`labelled` is the page's text with its labels, and `content` the file that holds them."""
        self._path, self._labelled = document.path, labelled
        # The source's own tags stay as it spells them, whatever --tag-map made of them.
        self._reading = replace(document.files.reading, format=format.name, tag_map=None)
        self._file = str(document.files.source)
        reading = replace(
            self._reading, output=Writing(format.name), tagset=frozenset(document.offered)
        )
        with notices_withheld():
            jobs = inputs.open_one(self._file, reading).jobs
            self._batches = [job() for job in jobs]
        self._source = source = Batch.chain(self._batches)
        lines, column = marks.parsed(document.path, content), document.column
        source_tags = marks.misc_values(lines, marks.SOURCE_KEYS[column])
        self._changed = _differ(lines.columns[column], source_tags)  # Of the page's words.
        self._found = match(labelled, source)
        columns = {
            name: self._found.carried(labelled.columns[name])
            for name in labelled.columns.keys() & {"tag", CHOICES}
        }
        # Labels in another tagset were not given in place of the source's tags, so those stay.
        self._is_other_layer = bool(document.source and document.source.column_in(lines) != column)
        if self._is_other_layer:
            free = np.flatnonzero(source.column("tag").blank() & source.column(CHOICES).blank())
            columns["tag"] = columns["tag"][free].spread(free, len(source))
        self.text = Batch(source.words, source.offsets, columns)  # With the page's labels.

    def rewritten(self, tags: Strings) -> bytes:
        """`tags` are the labels of `text`, and guesses for its other words."""
        labelled, own = ~self.text.columns["tag"].blank(), self._source.column("tag")
        untouched = labelled & ~self._changed[self._found.words] & ~own.blank()
        tags = tags.replaced(untouched, own[untouched])
        guesses = tags.replaced(labelled, Strings.repeat("_", int(labelled.sum())))
        starts = offsets_of([len(batch) for batch in self._batches]).tolist()
        parts = []
        for batch, start in zip(self._batches, starts, strict=False):
            words = slice(start, start + len(batch))
            if batch.copy:
                parts.append(batch.copy.rewritten({"tag": tags[words], GUESS: guesses[words]}))
        return b"".join(parts)

    def _read_back(self, content: bytes) -> Batch:
        with tempfile.TemporaryDirectory(dir=journal.side_folder(self._path)) as folder:
            with open(path := os.path.join(folder, "copy"), "wb") as stream:
                stream.write(content)
            named = self._reading.open(self._file).encoding.name  # A copy keeps the encoding.
            encodings = {"": named} if self._reading.encodings else {}
            with notices_withheld():
                return inputs.read_whole(path, replace(self._reading, encodings=encodings))

    def remark_on(self, content: bytes) -> str:
        """Names the changes made on the page that the copy has no place for."""
        copy, labels = self._read_back(content), self._labelled.columns["tag"]
        missing = self._changed & _differ(
            labels, match(copy, self._labelled).carried(copy.column("tag"))
        )
        remarks = []
        if len(words := self._labelled.words[missing & ~labels.blank()].tolist()):
            why = "Your file's tags leave" if self._is_other_layer else "The format has"
            remarks.append(
                f"{why} no place for {len(words)} of your labels, so they are only in "
                f"{os.path.basename(self._path)}: {some_of(words)}."
            )
        if len(words := self._labelled.words[missing & labels.blank()].tolist()):
            remarks.append(
                f"The copy still has {len(words)} of the file's own tags that you removed here: "
                f"{some_of(words)}."
            )
        return " ".join(remarks)

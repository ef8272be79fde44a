"""The downloads: the model of all the labels, and the whole text tagged by it."""

import io
import os
import threading
from typing import NamedTuple

import numpy as np

from simtag.annotation.serving import own_format
from simtag.annotation.serving.document import Document
from simtag.annotation.serving.material import Material, to_learn_from
from simtag.formats.columns import within_choices
from simtag.formats.files import authorship
from simtag.formats.lines.conllu import marks
from simtag.system import archive
from simtag.system.errors import SimtagError
from simtag.system.paths import split_name
from simtag.tagger import training
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import TAGS_ONLY
from simtag.text.batch import Batch
from simtag.text.strings import Strings


class Download(NamedTuple):
    name: str
    content: bytes
    remark: str = ""


class _Trained(NamedTuple):
    content: bytes  # Of the file of labels.
    text: Batch  # With those labels in the column "tag".
    pipeline: Pipeline

    def tags_for(self, text: Batch) -> Strings:
        """Its labels, and a guess for every other word."""
        labels = text.columns["tag"]
        guesses = within_choices(text, self.pipeline.annotate(text, TAGS_ONLY._replace(keep=True)))
        return guesses["tag"].replaced(~labels.blank(), labels[~labels.blank()])


class Finisher:
    """All downloads come from one training, as long as no label changes between them."""

    def __init__(self, document: Document, material: Material, steps: threading.Lock) -> None:
        """No label changes while `steps` is held."""
        self._document, self._material, self._steps = document, material, steps
        self._lock = threading.Lock()
        self._last: _Trained | None = None
        self._stem = split_name(os.path.basename(document.path))[0].removesuffix(".labels")
        self.source_format = own_format.format_of_source(document.files)

    def _trained(self) -> _Trained:
        document, material = self._document, self._material
        with self._lock:
            with self._steps:
                content, tags = document.content(), document.tags()
            if self._last is None or self._last.content != content:
                text = to_learn_from(document.text, tags, document.column)
                both = Batch.chain([text, material.others]) if len(material.others) else text
                if not training.tagset(text) and not material.tags():
                    raise SimtagError("there is nothing to learn from yet; label some words first")
                options = material.options | {"tag_column": document.column}
                offered = list(document.offered)
                pipeline = training.train(both, material.resources, options, offered=offered)
                self._last = _Trained(content, text, pipeline)
            return self._last

    def _noted(self, download: Download, holds: str) -> Download:
        """So that a folder which has it beside the labels does not count them twice."""
        files, fingerprint = self._document.files, authorship.Fingerprint([download.content])
        if not authorship.is_a_persons(fingerprint, filter(None, [files.labels, files.source])):
            authorship.note(fingerprint, None, authorship.Output(holds))
        return download

    def model(self) -> Download:
        stream = io.BytesIO()
        archive.save(stream, "model", self._trained().pipeline.state())
        return Download(f"{self._stem}.model", stream.getvalue())

    def tagged_text(self) -> Download:
        """CoNLL-U, in which each guess is marked as one, and every other line is as it was."""
        document, trained = self._document, self._trained()
        unlabelled = np.flatnonzero(trained.text.columns["tag"].blank())
        guesses = document.as_written(trained.tags_for(trained.text)[unlabelled])
        text = marks.parsed(document.path, marks.without_source(trained.content))
        content = marks.with_guesses(text, document.column, unlabelled, guesses)
        download = Download(f"{self._stem}.tagged.conllu", content)
        return self._noted(download, authorship.MARKED_GUESSES)

    def tagged_source(self) -> Download:
        """A copy of the user's own file."""
        document, source = self._document, self._document.files.source
        if not (source and self.source_format):
            raise SimtagError("there is no such download; reload the page")
        trained = self._trained()
        copy = own_format.SourceCopy(document, self.source_format, trained.text, trained.content)
        content = copy.rewritten(trained.tags_for(copy.text))
        name = f"{self._stem}.tagged{split_name(source)[1]}"
        download = Download(name, content, copy.remark_on(content))
        return self._noted(download, authorship.GUESSES_AND_LABELS)

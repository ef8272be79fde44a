"""The model of all the labels, and the whole text tagged by it."""

import io
import threading

from simtag.annotation.serving.adviser import Material
from simtag.annotation.serving.document import NO_TAG, Document
from simtag.annotation.serving.offering import COLUMNS
from simtag.formats import corpus
from simtag.formats.lines import conllu
from simtag.formats.reading import Writing
from simtag.system import archive
from simtag.system.errors import SimtagError
from simtag.tagger import training
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.predicting import TAGS_ONLY
from simtag.text.batch import Batch
from simtag.text.strings import Strings


class Finisher:
    """Both downloads come from one training, as long as no label changes between them."""

    def __init__(self, document: Document, material: Material) -> None:
        self._document, self._material, self._lock = document, material, threading.Lock()
        self._last: tuple[bytes, Batch, Pipeline] | None = None

    def _trained(self) -> tuple[Batch, Pipeline]:
        document, material = self._document, self._material
        with self._lock:
            labels = document.numbers.tobytes()
            if self._last is None or self._last[0] != labels:
                text = corpus.with_tags(document.labelled(), document.column)
                both = Batch.chain([text, material.others]) if len(material.others) else text
                if not corpus.tagset(text) and not material.tags():
                    raise SimtagError("there is nothing to learn from yet; label some words first")
                options = material.options | {"tag_column": None}
                self._last = labels, text, training.train(both, material.resources, options)
            return self._last[1:]

    def model(self) -> bytes:
        stream = io.BytesIO()
        archive.save(stream, "model", self._trained()[1].state())
        return stream.getvalue()

    def tagged_text(self) -> bytes:
        """CoNLL-U, in which each guess is marked as one."""
        (text, pipeline), stream = self._trained(), io.BytesIO()
        tags = pipeline.annotate(text, TAGS_ONLY._replace(keep=True))["tag"]
        own = ~text.columns["tag"].blank()
        guesses = tags.replaced(own, Strings.repeat(NO_TAG, int(own.sum())))
        assert conllu.FORMAT.write
        # The other column is written as it was read, without the guesses of an earlier download.
        other = {name: text.columns[name] for name in COLUMNS if name in text.columns}
        results = [(text, {**other, "tag": tags, "guess": guesses})]
        conllu.FORMAT.write(results, stream, Writing(tag_column=self._document.column))
        return stream.getvalue()

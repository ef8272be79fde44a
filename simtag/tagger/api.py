"""The public Tagger."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from conllu import TokenList

from simtag.formats import conllu, corpus
from simtag.formats.base import Reading
from simtag.formats.options import LayoutOptions
from simtag.formats.outputs import replacing
from simtag.methods.options import complete
from simtag.morphology.export import export_lexicon
from simtag.system import archive
from simtag.system.keywords import only, spelled_out
from simtag.system.paths import PathLike, Paths
from simtag.tagger import streaming
from simtag.tagger.options import FileTaggingOptions, TaggingOptions, TrainingOptions
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.sentences import tag_sentences
from simtag.text.strings import Strings
from simtag.text.tokenizer import Layout


class Tagger:
    """Make one with `train` or `load`. It may be shared by threads, and sent to other processes."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    @classmethod
    @spelled_out
    def train(
        cls, annotated: corpus.Annotated = (), **options: Unpack[TrainingOptions]
    ) -> "Tagger":
        """From annotated files, or sentences of (word, tag) pairs."""
        from simtag.tagger import training
        from simtag.tagger.resources import Resources

        chosen, batch = complete(options), corpus.read(annotated, Reading.of(options))
        return cls(training.train(batch, Resources.of(options), chosen))

    @property
    def tags(self) -> list[str]:
        return self._pipeline.tags

    @property
    def tag_column(self) -> str:
        """The CoNLL-U column that the tags go to."""
        return self._pipeline.tag_column

    @spelled_out
    def tag(self, text: str, **options: Unpack[TaggingOptions]) -> list[TokenList]:
        """Cut plain text into sentences, whose tokens have "form", "upos" or "xpos", and so on."""
        pipeline, request = self._pipeline, self._pipeline.request(options)
        batch = pipeline.split(text, Layout(**only(LayoutOptions, options)))
        return conllu.token_lists(
            batch, pipeline.annotate(batch, request), pipeline.column_for(request)
        )

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """A list of tags for each list of words."""
        return tag_sentences(self._pipeline, sentences)

    @spelled_out
    def tag_files(
        self,
        files: Paths,
        output: PathLike | None = None,
        *,
        to: str | None = None,
        force: bool = False,
        **options: Unpack[FileTaggingOptions],
    ) -> int:
        """Stream files to `output`, or to standard output. Returns the number of words."""
        pipeline, request = self._pipeline, self._pipeline.request(options)
        reading = replace(Reading.of(options), tokenizer=pipeline.tokenizer, live=True)
        annotate, column = partial(pipeline.annotate, request=request), pipeline.column_for(request)
        return streaming.tag_files(annotate, files, output, reading, to, column, force)

    def export_lexicon(self, path: PathLike | None, *, force: bool = False) -> None:
        """Write every annotated or listed form with its tag, lemma and analysis, as a table."""
        export_lexicon(self._pipeline.model, self._pipeline.morphology, path, force)

    def info(self) -> dict[str, Any]:
        return self._pipeline.info()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        with replacing(path, "model", force) as stream:
            archive.save(stream, "model", self._pipeline.state())

    @classmethod
    def load(cls, path: PathLike) -> "Tagger":
        return cls(archive.load(path, {"model": Pipeline.from_state}, Strings.lines))


def pipeline_of(tagger: Tagger) -> Pipeline:
    """For simtag's own use."""
    return tagger._pipeline

"""The public Tagger."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, Self, Unpack

import numpy as np
from conllu import TokenList

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.formats import corpus, running_text
from simtag.formats.columns import TRANSLATION, Columns
from simtag.formats.files.outputs import replacing
from simtag.formats.lines import conllu
from simtag.formats.options import LayoutOptions
from simtag.formats.reading import Reading, Writing
from simtag.methods.options import complete
from simtag.morphology.export import export_lexicon
from simtag.system import archive
from simtag.system.errors import Option, SimtagError
from simtag.system.garbage import not_collected
from simtag.system.keywords import check_choices, only, spelled_out
from simtag.system.paths import PathLike, Paths
from simtag.system.texts import as_texts, as_word_lists
from simtag.tagger.options import (
    FileTaggingOptions,
    RequestOptions,
    TaggingOptions,
    TrainingOptions,
)
from simtag.tagger.pipeline import Pipeline
from simtag.tagger.records import TaggedWord, records
from simtag.tagger.sentences import tag_sentences
from simtag.tagger.streaming import Stream
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import Layout


def _as_texts(texts: str | Iterable[str]) -> list[str]:
    first = texts[0] if isinstance(texts, list | tuple) and texts else texts
    if isinstance(first, os.PathLike):
        raise SimtagError(
            f"{os.fspath(first)} is a path, and this takes text itself; "
            "read the file with simtag.read, or tag it with tag_files"
        )
    return as_texts(texts)


class Tagger:
    """Make one with `train` or `load`. It may be shared by threads, and sent to other processes."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def __repr__(self) -> str:
        model = self._pipeline.model
        glosses = ["glosses"] * bool(self._pipeline.glosser)
        tags = [model.name, f"{len(self.tags)} tags"] if model else []
        return f"<Tagger: {', '.join(tags + glosses)}>"

    @classmethod
    @spelled_out
    def train(cls, annotated: corpus.Annotated = (), **options: Unpack[TrainingOptions]) -> Self:
        """Learn from annotation, and from any raw text and word lists.

        Args:
            annotated: Files or folders; or sentences of (word, tag) pairs, or of `conllu` tokens.

        Returns:
            The tagger.
        """
        from simtag.tagger import training
        from simtag.tagger.resources import Resources

        chosen = complete(options)
        batch = corpus.read(annotated, Reading.of(options))
        pipeline = training.train(batch, Resources.of(options), chosen)
        pipeline.about["unit"] = Reading.of(options).unit
        return cls(pipeline)

    @property
    def tags(self) -> list[str]:
        """The tagset, which is empty if the model only glosses."""
        return self._pipeline.tags

    @property
    def tag_column(self) -> str:
        """The CoNLL-U column that the tags go to."""
        return self._pipeline.tag_column

    @spelled_out
    def tag(self, text: str, **options: Unpack[TaggingOptions]) -> list[TokenList]:
        """Cut plain text into sentences and words, and tag them.

        Args:
            text: The text itself, never a path.

        Returns:
            The sentences, whose tokens have "form", "upos" or "xpos", and so on.
        """
        if not isinstance(text, str):
            raise SimtagError("tag takes one string; use tag_texts, tag_sentences or tag_files")
        layout = Layout(**only(LayoutOptions, options))
        return self._token_lists(self._pipeline.split(text, layout), options)

    @spelled_out
    def tag_texts(
        self, texts: Iterable[str], **options: Unpack[TaggingOptions]
    ) -> list[list[TokenList]]:
        """Tag many texts at once, much faster than one by one.

        Args:
            texts: Strings, such as a column of a data frame. An empty cell is an empty text.

        Returns:
            For each text, what `tag` gives. No sentence runs on into the next text.
        """
        texts = _as_texts(texts)
        batch, owners, numbers = self._cut(texts, options)
        sentences = self._token_lists(batch, options)
        for sentence, number in zip(sentences, numbers.tolist(), strict=True):
            sentence.metadata["sent_id"] = str(number + 1)
        ends = np.searchsorted(owners, np.arange(len(texts) + 1)).tolist()
        return [sentences[start:end] for start, end in pairwise(ends)]

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """Tag words that are already cut. This is the fastest way.

        Args:
            sentences: A list of words for each sentence.

        Returns:
            A list of tags for each.
        """
        return tag_sentences(self._pipeline, sentences)

    @spelled_out
    def predict(
        self, texts: str | Iterable[str], *, alternatives: int = 0, **options: Unpack[LayoutOptions]
    ) -> list[TaggedWord]:
        """Tag plain text, with probabilities as numbers.

        Args:
            texts: One text, or many.
            alternatives: How many of the next likeliest tags and analyses to add.

        Returns:
            A record for each word, which `pandas.DataFrame` takes as a row.
        """
        check_choices(RequestOptions, {"alternatives": alternatives})
        return records(self._pipeline, *self._cut(_as_texts(texts), options), alternatives)

    @spelled_out
    def predict_sentences(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        alternatives: int = 0,
        translations: Iterable[str] | None = None,
    ) -> list[TaggedWord]:
        """Tag words that are already cut, with probabilities as numbers.

        Args:
            sentences: A list of words for each sentence.
            alternatives: How many of the next likeliest tags and analyses to add.
            translations: One for each sentence, which may be empty. They help with glosses.

        Returns:
            A record for each word, which `pandas.DataFrame` takes as a row.
        """
        check_choices(RequestOptions, {"alternatives": alternatives})
        lists = as_word_lists(sentences)
        numbers = np.flatnonzero([len(words) for words in lists])
        batch = Batch.of(lists)
        if translations is not None:
            if len(texts := as_texts(translations)) != len(lists):
                raise SimtagError(
                    Option("translations"), f" needs one for each of the {len(lists):,} sentences"
                )
            batch.columns[TRANSLATION] = Strings.of(texts)[np.repeat(numbers, batch.sizes)]
        return records(self._pipeline, batch, 0 * numbers, numbers, alternatives)

    def _cut(self, texts: list[str], options: Mapping[str, Any]) -> tuple[Batch, Array, Array]:
        """The sentences, the number of each one's text, and its number within that."""
        layout = Layout(**only(LayoutOptions, options))
        reading = Reading(layout=layout, tokenizer=self._pipeline.tokenizer)
        batch, owners, _ = running_text.cut_texts(
            "the texts", texts, reading, range(1, len(texts) + 1)
        )
        numbers = np.arange(len(owners)) - np.searchsorted(owners, owners)
        return batch, owners, numbers

    def _token_lists(self, batch: Batch, options: Mapping[str, Any]) -> list[TokenList]:
        pipeline = self._pipeline
        request = self._pipeline.request(options)
        columns = pipeline.annotate(batch, request)
        with not_collected():
            return conllu.token_lists(batch, columns, pipeline.column_for(request))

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
        """Tag files of any size, as `simtag tag` does.

        Args:
            files: Files, folders or `-`.
            output: A file; a folder, for one output for each input; by default, standard output.
            to: The format to write; by default, that of the output's name or of the input.
            force: Just replace the output, whatever it holds, and keep no backup.

        Returns:
            The number of words tagged.
        """
        pipeline = self._pipeline
        request = self._pipeline.request(options)
        tagset = frozenset(pipeline.tags)
        reading = replace(Reading.of(options), tokenizer=pipeline.tokenizer, tagset=tagset)
        writing = Writing(tag_column=pipeline.column_for(request), keep=request.keep)

        def annotate(batch: Batch, keep: bool) -> Columns:
            return pipeline.annotate(batch, request._replace(keep=keep))

        with one_blas_thread():
            return Stream(annotate, reading, writing, to, force).run(files, output)

    def export_lexicon(self, path: PathLike | None, *, force: bool = False) -> None:
        """Write every annotated or listed form with its tag, lemma and analysis, as a table.

        A model with glosses adds a row for each morpheme.

        Args:
            path: The file, or None for standard output.
            force: Replace the file, whatever it holds.
        """
        pipeline = self._pipeline
        glossed = pipeline.glosser.inventory.entries() if pipeline.glosser else []
        export_lexicon(pipeline.model, pipeline.morphology, glossed, path, force)

    def info(self) -> dict[str, Any]:
        """What `simtag info` shows: the method, tags, options and sizes of training."""
        return self._pipeline.info()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write it to `path`. Only with `force` is a file of another kind replaced."""
        with replacing(path, "model", force) as stream:
            archive.save(stream, "model", self._pipeline.state())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The tagger that `save` or `simtag train` wrote to `path`."""
        return cls(archive.load(path, {"model": Pipeline.from_state}, Strings.lines))


def pipeline_of(tagger: Tagger) -> Pipeline:
    """For simtag's own use."""
    if not isinstance(tagger, Tagger):
        raise SimtagError(f"{tagger!r:.80} is not a Tagger; open a saved one with Tagger.load")
    return tagger._pipeline

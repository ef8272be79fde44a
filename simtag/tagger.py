"""The public Tagger: a tokenizer, a method, and perhaps a morphological analyser."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from conllu import TokenList

from simtag import archive, corpus, streaming
from simtag.errors import SimtagError
from simtag.evidence.raw import RawText
from simtag.files import Block, PathLike
from simtag.formats import conllu, text
from simtag.formats.base import MORPHOLOGY, Columns, Reading
from simtag.model import Model, Prediction
from simtag.morphology import FINE, Morphology
from simtag.morphology.export import export_lexicon
from simtag.options import COLUMNS, Options, as_tuple
from simtag.tagset import is_universal
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import Layout, Tokenizer
from simtag.thesaurus import Thesaurus
from simtag.words.spelling import spell
from simtag.words.wordlist import read_word_lists
from thesaurus.compiled import Array
from thesaurus.parallel import map_slices, one_blas_thread

Paths = PathLike | Iterable[PathLike]
_FEW_WORDS, _WORDS_AT_ONCE = 200, 50_000


class Request(NamedTuple):
    """What to add to the words. docs/tagging.md describes each choice."""

    confidence: bool = False
    alternatives: int = 0
    mark_unknown: bool = False
    keep: bool = False
    skip: Sequence[str] = ()
    tagset: str | None = None


class Tagger:
    """Make one with `train` or `load`. It may be shared by threads, and sent to other processes."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        model: Model,
        morphology: Morphology | None,
        about: dict[str, Any],
    ) -> None:
        self.tokenizer, self.model, self.morphology, self.about = (
            tokenizer,
            model,
            morphology,
            about,
        )

    @classmethod
    def train(
        cls,
        annotated: corpus.Annotated = (),
        *,
        raw: Paths = (),
        thesaurus: Thesaurus | PathLike | None = None,
        lexicon: Paths = (),
        format: str | None = None,
        encoding: str = "utf-8",
        columns: str | None = None,
        **options: Any,
    ) -> "Tagger":
        """From annotated files, or sentences of (word, tag) pairs. Options are as in the CLI."""
        from simtag import training

        chosen = Options(**options)
        batch = corpus.read(annotated, Reading(format, encoding, columns))
        listed = read_word_lists(lexicon, encoding)
        if not len(batch) and not len(listed):
            raise SimtagError("nothing to learn from; give an annotated file, or --lexicon")
        return cls(*training.train(batch, listed, RawText(raw or (), thesaurus, encoding), chosen))

    @property
    def tags(self) -> list[str]:
        return list(self.about["tags"])

    @cached_property
    def tag_column(self) -> str:
        """The CoNLL-U column that the tags go to."""
        return "upos" if is_universal(self.tags) else "xpos"

    def tag(
        self,
        text: str,
        *,
        tokenized: bool = False,
        sentence_per_line: bool = False,
        wrapped: bool = False,
        **request: Any,
    ) -> list[TokenList]:
        """Cut plain text into sentences, whose tokens have "form", "upos" or "xpos", and so on."""
        wanted, batch = (
            self._request(request),
            self.split(text, Layout(tokenized, sentence_per_line, wrapped)),
        )
        return conllu.token_lists(batch, self.annotate(batch, wanted), self._column_for(wanted))

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """A list of tags for each list of words."""
        lists = list(sentences)
        if str in map(type, lists):
            raise SimtagError("tag_sentences takes lists of words; for a string, use tag")
        words = sum(map(len, lists))
        if words < _FEW_WORDS and self.model.name != "lstm":  # Too small for threads of any kind.
            return self._tag_lists(lists)
        step = max(len(lists) * _WORDS_AT_ONCE // (words + 1), 1)
        with one_blas_thread():
            parts = map_slices(lambda part: self._tag_lists(lists[part]), len(lists), step)
        return list(chain.from_iterable(parts))

    def _tag_lists(self, sentences: list[Sequence[str]]) -> list[list[str]]:
        ends = list(accumulate(map(len, sentences), initial=0))
        words = Strings.of(list(chain.from_iterable(sentences)))
        offsets = np.array(list(dict.fromkeys(ends)), np.int64)  # Without empty sentences.
        if self.morphology and FINE in self.morphology.columns:
            tags = self.annotate(Batch(words, offsets), Request(skip=COLUMNS))["tag"].tolist()
        else:
            tags = self._names.take(self.model.predict(words, offsets).tags).tolist()
        return [tags[start:end] for start, end in pairwise(ends)]

    @cached_property
    def _names(self) -> Array:
        return np.array(self.model.tags, object)

    def tag_files(
        self,
        files: Paths,
        output: PathLike | None = None,
        *,
        format: str | None = None,
        to: str | None = None,
        encoding: str = "utf-8",
        columns: str | None = None,
        tokenized: bool = False,
        sentence_per_line: bool = False,
        wrapped: bool = False,
        **request: Any,
    ) -> int:
        """Stream files to `output`, or to standard output. Returns the number of words."""
        wanted, layout = self._request(request), Layout(tokenized, sentence_per_line, wrapped)
        reading = Reading(format, encoding, columns, layout, self.tokenizer, live=True)
        annotate = partial(self.annotate, request=wanted)
        return streaming.tag_files(annotate, files, output, reading, to, self._column_for(wanted))

    def split(self, plain: str, layout: Layout) -> Batch:
        reading = Reading(layout=layout, tokenizer=self.tokenizer)
        return text.parse("the text", Block(plain.encode(errors="replace"), 1), reading)

    def _request(self, options: dict[str, Any]) -> Request:
        request = Request(**options)
        request = request._replace(skip=Options(skip=as_tuple(request.skip)).skip)
        if request.alternatives < 0:
            raise SimtagError("--alternatives takes a number of at least 1")
        if request.tagset not in (None, "epos"):
            raise SimtagError(f"--tagset {request.tagset}: the only other tagset is epos")
        columns = [self.tag_column, *(self.morphology.columns if self.morphology else [])]
        if request.tagset and not {"upos", "feats"} <= set(columns) - set(request.skip):
            raise SimtagError("--tagset epos needs UPOS and FEATS; train on CoNLL-U that has both")
        return request

    def _column_for(self, request: Request) -> str:
        return "xpos" if request.tagset else self.tag_column

    def given_tags(self, batch: Batch, column: str | None = None) -> Strings:
        """The tags that a batch has already, wherever its format keeps them."""
        for name in ("tag", column or self.tag_column):
            if name in batch.columns:
                return batch.columns[name]
        return batch.column("upos")

    def annotate(self, batch: Batch, request: Request = Request()) -> Columns:  # noqa: B008
        """The predicted columns for the words of a batch."""
        model, given = self.model, None
        if request.keep:
            given = model.numbers(self.given_tags(batch).map(self._class_of))
        ranks = request.alternatives + 1 if request.alternatives else int(request.confidence)
        with one_blas_thread():
            prediction = model.predict(
                batch.words, batch.offsets, given, min(ranks, len(model.tags))
            )
            columns, certainty = {"tag": model.names[prediction.tags]}, None
            if self.morphology:
                further, certainty = self.morphology.annotate(batch, prediction.tags, request.skip)
                columns |= further
        if FINE in columns:
            columns["tag"] = columns.pop(FINE)
            if ranks:
                prediction.probabilities[:, 0] *= certainty
        if request.tagset:
            from simtag.morphology.epos import positional

            columns = positional(batch.words, {self.tag_column: columns.pop("tag"), **columns})
        for name in list(columns) if request.keep else ():
            own = (
                self.given_tags(batch, self._column_for(request))
                if name == "tag"
                else batch.column(name)
            )
            columns[name] = columns[name].replaced(~own.blank(), own[~own.blank()])
        return columns | self._extras(batch, prediction, request)

    def _class_of(self, tag: str) -> str:
        """The model's own tag for one as a user typed it."""
        known = self.model.tags
        matches = [
            t
            for t in known
            if t.upper() == tag.upper() or (t[-1] == "…" and tag.startswith(t[:-1]))
        ]
        return tag if tag in known or tag in ("", "_") else max(matches, key=len, default="_")

    def _extras(self, batch: Batch, prediction: Prediction, request: Request) -> Columns:
        extras: Columns = {}
        if request.confidence or request.alternatives:
            decimals = Strings.of([f"{i / 1000:.3f}" for i in range(1001)])
            steps = np.rint(prediction.probabilities.clip(0, 1) * 1000).astype(np.intp)
        if request.confidence:
            extras["confidence"] = decimals[steps[:, 0]]
        if request.alternatives:
            pieces: list[Strings | str] = []
            for rank in range(1, steps.shape[1]):
                pieces += [
                    ",",
                    self.model.names[prediction.ranked[:, rank]],
                    ":",
                    decimals[steps[:, rank]],
                ]
            extras["alternatives"] = Strings.zip(len(batch), *pieces[1:] or ["_"])
        if request.mark_unknown:
            extras["unknown"] = Strings.of(["Yes", "_"])[self.knows(batch.words).astype(np.intp)]
        return extras

    def knows(self, words: Strings) -> Array:
        """Whether each word was annotated, in any letter case."""
        types, numbers = words.distinct()
        return self.model.lexicon.knows(spell(types))[numbers]

    def export_lexicon(self, path: PathLike | None) -> None:
        """Write every annotated or listed form with its tag, lemma and analysis, as TSV or CSV."""
        export_lexicon(self.model, self.morphology, path)

    def info(self) -> dict[str, Any]:
        others = self.morphology.columns if self.morphology else []
        columns = [self.tag_column, *(name for name in MORPHOLOGY if name in others)]
        return {"kind": "model", "method": self.model.name, "columns": columns, **self.about}

    def state(self) -> archive.State:
        return {
            "about": self.about,
            "tokenizer": self.tokenizer.state(),
            "model": self.model.state(),
            "morphology": self.morphology and self.morphology.state(),
        }

    @classmethod
    def from_state(cls, state: archive.State) -> "Tagger":
        model = Model.from_state(state["model"])
        morphology = state["morphology"] and Morphology.from_state(
            state["morphology"], model.lexicon
        )
        return cls(Tokenizer.from_state(state["tokenizer"]), model, morphology, state["about"])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(),)

    def save(self, path: PathLike) -> None:
        archive.save(path, "model", self.state())

    @classmethod
    def load(cls, path: PathLike) -> "Tagger":
        return archive.load(path, {"model": cls.from_state})

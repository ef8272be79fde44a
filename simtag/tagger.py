"""The public Tagger: a tokenizer, a method, and perhaps a morphological analyser."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from conllu import TokenList

from simtag import archive, corpus, streaming
from simtag.errors import SimtagError
from simtag.evidence.raw import RawText
from simtag.files import Block, PathLike
from simtag.formats import conllu, text
from simtag.formats.base import MORPHOLOGY, Columns, Reading
from simtag.model import Model
from simtag.morphology import FINE, Morphology
from simtag.morphology.export import export_lexicon
from simtag.options import Options
from simtag.predicting import EVERY_COLUMN, TAGS_ONLY, Request, predict_columns
from simtag.tagset import is_universal
from simtag.text.batch import Batch
from simtag.text.strings import Strings
from simtag.text.tokenizer import Layout, Tokenizer
from simtag.thesaurus import Thesaurus
from simtag.words.wordlist import read_word_lists
from thesaurus.compiled import Array
from thesaurus.parallel import map_slices, one_blas_thread

Paths = PathLike | Iterable[PathLike]
_FEW_WORDS, _WORDS_AT_ONCE = 200, 50_000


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
        wanted = self._request(request)
        batch = self.split(text, Layout(tokenized, sentence_per_line, wrapped))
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
            tags = self.annotate(Batch(words, offsets), TAGS_ONLY)["tag"].tolist()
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
        request = Request(**{**options, "skip": Options(skip=options.get("skip", ())).skip})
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

    def annotate(self, batch: Batch, request: Request = EVERY_COLUMN) -> Columns:
        return predict_columns(self.model, self.morphology, self.tag_column, batch, request)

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

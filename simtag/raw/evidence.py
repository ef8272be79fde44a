"""What raw text offers to training. Each part is made when a method first asks for it."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from simtag.formats import inputs, running_text
from simtag.formats.files import folders
from simtag.formats.reading import Jobs, Purpose, Reading
from simtag.raw.recutting import cut_apart
from simtag.raw.space import Space
from simtag.raw.usage import Usage
from simtag.system.errors import Option, SimtagError, log
from simtag.system.files import open_bytes
from simtag.system.paths import PathLike, Paths
from simtag.system.texts import as_raw_texts
from simtag.text.batch import Batch
from simtag.text.learning import learn_tokenizer
from simtag.text.spelling import STANDARD
from simtag.text.tokenizer import Tokenizer

# Raw text shorter than this, and not much longer than the annotation, may be that text itself.
SMALL_RAW, NOT_MUCH_LONGER = 200_000, 1.5
SAMPLE_REPEATS = 3  # Made-up text longer than so many times the raw text only repeats it.
MADE_UP_TOKENS = 500_000  # About as much as a segmenter counts.


class RawText:
    """Files, texts in memory (strings, or sentences as lists of words), or their `given` counts."""

    def __init__(
        self,
        files: Paths = (),
        texts: Iterable[str | Sequence[str]] = (),
        given: Usage | None = None,
        reading: Reading | None = None,
    ) -> None:
        self._given, self._reading = given, replace(reading or Reading(), purpose=Purpose.RAW_TEXT)
        self.files = folders.gather(files, self._reading)
        self.texts = as_raw_texts(texts)
        if given is not None and self._has_text:
            log.warning(
                "The words of %s are not counted beside %s, and serve only to train vectors or a "
                "segmenter. To count both texts, build the thesaurus from both.",
                Option("raw"),
                Option("thesaurus"),
            )

    @property
    def _has_text(self) -> bool:
        return bool(self.files or self.texts)

    @cached_property
    def usage(self) -> Usage | None:
        """By the usual rules."""
        return self.count() if self._given is None and self._has_text else self._given

    def usage_for(self, tokenizer: Tokenizer, corpus: Batch) -> Usage | None:
        """Counted anew where the corpus's words cannot be had from the usual counts."""
        if self._given is None:
            unusual = tokenizer.finds_other_words or tokenizer.spelling is not STANDARD
            if not (unusual and self._has_text):
                return self.usage
            self._keep_pipes()
        elif not tokenizer.finds_other_words or not cut_apart(
            corpus, self._given.counts, self._given.spelling
        ):
            return self._given
        elif not self._has_text:
            log.warning(
                "The thesaurus has this annotation's words only in parts, so it helps less. "
                "Build it again with %s and the annotation, or give the text with %s.",
                Option("like"),
                Option("raw"),
            )
            return self._given
        else:
            log.warning(
                "The thesaurus has these words only in parts, so %s is used after all.",
                Option("raw"),
            )
        return self.count(tokenizer)

    def count(
        self, tokenizer: Tokenizer | None = None, min_count: int = 1, keep_repeats: bool = False
    ) -> Usage:
        cutter = tokenizer or Tokenizer()
        usage = Usage.count(
            self.jobs(cutter), cutter.spelling, min_count, keep_repeats=keep_repeats
        )
        if not usage.tokens:
            raise SimtagError("holds no words; check it", file=", ".join(self.files) or "the text")
        if tokenizer:
            usage.about["like"] = "the annotation"
        return usage

    def jobs(self, tokenizer: Tokenizer) -> Jobs:
        reading = replace(self._reading, tokenizer=tokenizer)
        yield from inputs.jobs(self.files, reading)
        running = (running_text.Paragraph(text) for text in self.texts if isinstance(text, str))
        yield from running_text.jobs("the text", running, reading)
        if sentences := [words for words in self.texts if not isinstance(words, str)]:
            yield partial(Batch.of, sentences)

    def batches(self, tokenizer: Tokenizer) -> Iterator[Batch]:
        """The text, which can be read again later; or else text made up from its counts."""
        if self._has_text:
            self._keep_pipes()
            yield from (job() for job in self.jobs(tokenizer))
        elif self._given is not None:
            yield self._given.sample(min(self._given.tokens, MADE_UP_TOKENS), 0)

    def _keep_pipes(self) -> None:
        """Copy what can be read only once into files, which last as long as this object."""
        for number, path in enumerate(self.files):
            if not os.path.isfile(path):
                folder = tempfile.mkdtemp(prefix="simtag-")
                weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
                self.files[number] = os.path.join(folder, "piped text")
                with open_bytes(path) as stream, open(self.files[number], "wb") as copy:
                    shutil.copyfileobj(stream, copy)

    def jobs_again(self, tokenizer: Tokenizer, corpus: Batch) -> Jobs:
        """For training vectors. With no raw text, the corpus stands in."""
        if "-" in self.files or (self._given is not None and not self._has_text):
            raise SimtagError(
                "training vectors needs the raw text in files; give it with ", Option("raw")
            )
        return self.jobs(tokenizer) if self._has_text else iter([lambda: corpus])


class Evidence:
    """Raw text as one annotated corpus sees it: cut into words, and spelled, in the same way."""

    def __init__(
        self,
        raw: RawText,
        corpus: Batch,
        basic_tokens: bool = False,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        """`tokenizer` is the one that cut the corpus, if it came as running text."""
        self._raw, self._corpus = raw, corpus
        self.tokenizer = tokenizer or learn_tokenizer(corpus, basic_tokens, raw.batches)
        self.spelling = self.tokenizer.spelling
        self.raw_tokens = 0  # Stays so unless training asks for the raw text.
        self._spaces: dict[tuple[str, bool], Space] = {}

    @cached_property
    def usage(self) -> Usage:
        """Where the corpus is its own raw text, words seen once are left out, so that training
        meets words that the raw text lacks."""
        given = self._raw.usage_for(self.tokenizer, self._corpus)
        if given is None:
            return Usage.count(iter([lambda: self._corpus]), self.spelling, min_count=2)
        self.raw_tokens = given.tokens
        if given.tokens < min(NOT_MUCH_LONGER * len(self._corpus), SMALL_RAW):
            given = given.with_counts(given.counts.ranked(2))
        return given.cut_as(self.tokenizer)

    def sample(self, tokens: int, seed: int) -> Batch:
        """Text like the raw text; none if there is too little to go by."""
        if len(self.usage.counts.pairs.codes) == 0:
            return Batch.of([])
        return self.usage.sample(min(tokens, SAMPLE_REPEATS * self.usage.tokens), seed)

    def space(self, source: PathLike | None = None, alone: bool = False) -> Space:
        """The thesaurus's vectors, with those of --vectors beside them or, if `alone`, instead."""
        own = self.usage.space
        if not source:
            return own
        vectors = os.fspath(source)
        if (vectors, alone) not in self._spaces:
            from simtag.raw import external

            jobs = partial(self._raw.jobs_again, self.tokenizer, self._corpus)
            self._spaces[vectors, alone] = external.extended_space(self.usage, vectors, jobs, alone)
        return self._spaces[vectors, alone]

"""What raw text offers to training. Each part is made when a method first asks for it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial

from simtag.formats import inputs, passages
from simtag.formats.base import Jobs, Reading
from simtag.raw.space import Space
from simtag.raw.usage import Usage
from simtag.system.errors import SimtagError
from simtag.system.files import expand
from simtag.system.paths import PathLike, Paths
from simtag.text.batch import Batch
from simtag.text.learning import learn_tokenizer
from simtag.text.tokenizer import Tokenizer

# Raw text shorter than this, and not much longer than the annotation, may be that text itself.
SMALL_RAW = 200_000


class RawText:
    """Files, texts in memory (strings, or sentences as lists of words), or their `given` counts."""

    def __init__(
        self,
        files: Paths = (),
        texts: Iterable[str | Sequence[str]] = (),
        given: Usage | None = None,
        reading: Reading | None = None,
    ) -> None:
        self.files, self.texts = expand(files), [texts] if isinstance(texts, str) else list(texts)
        self._given, self._reading = given, reading or Reading()

    @cached_property
    def usage(self) -> Usage | None:
        return self.count() if self._given is None and (self.files or self.texts) else self._given

    def count(self, tokenizer: Tokenizer | None = None, min_count: int = 1) -> Usage:
        tokenizer = tokenizer or Tokenizer()
        usage = Usage.count(self.jobs(tokenizer), tokenizer.spelling, min_count)
        if not usage.tokens:
            raise SimtagError(f"{', '.join(self.files) or 'the text'}: holds no words; check it")
        return usage

    def jobs(self, tokenizer: Tokenizer) -> Jobs:
        reading = replace(self._reading, tokenizer=tokenizer, as_raw=True)
        yield from inputs.jobs(self.files, reading)
        running = (passages.Passage(text) for text in self.texts if isinstance(text, str))
        yield from passages.jobs("the text", running, reading)
        if sentences := [words for words in self.texts if not isinstance(words, str)]:
            yield partial(Batch.of, sentences)

    def jobs_again(self, tokenizer: Tokenizer, corpus: Batch) -> Jobs:
        """For training vectors. With no raw text, the corpus stands in."""
        has_text = self.files or self.texts
        if "-" in self.files or (self._given is not None and not has_text):
            raise SimtagError("training vectors needs the raw text in files; give it with --raw")
        return self.jobs(tokenizer) if has_text else iter([lambda: corpus])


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
        self.tokenizer = tokenizer or learn_tokenizer(corpus, basic_tokens)
        self.spelling = self.tokenizer.spelling
        self.raw_tokens = 0  # Stays so unless training asks for the raw text.
        self._spaces: dict[tuple[str, bool], Space] = {}

    @cached_property
    def usage(self) -> Usage:
        """Where the corpus is its own raw text, words seen once are left out, so that training
        meets words that the raw text lacks."""
        given = self._raw.usage
        if given is None:
            return Usage.count(iter([lambda: self._corpus]), self.spelling, min_count=2)
        self.raw_tokens = given.tokens
        if given.tokens < min(1.5 * len(self._corpus), SMALL_RAW):
            given = given.with_counts(given.counts.ranked(2))
        return given.like(self.tokenizer)

    def sample(self, tokens: int, seed: int) -> Batch:
        """Text like the raw text; none if there is too little to go by."""
        if len(self.usage.counts.pairs.codes) == 0:
            return Batch.of([])
        return self.usage.sample(min(tokens, 3 * self.usage.tokens), seed)

    def space(self, source: PathLike | None = None, alone: bool = False) -> Space:
        """The thesaurus's vectors, with those of --vectors beside them or, if `alone`, instead."""
        own = self.usage.space
        if not source:
            return own
        vectors = os.fspath(source)
        if (vectors, alone) not in self._spaces:
            from simtag.raw import external

            wanted = own.keys[1:].tolist()
            if vectors in external.TRAINED:
                jobs = self._raw.jobs_again(self.tokenizer, self._corpus)
                found = external.train_vectors(vectors, jobs, self.spelling, wanted)
            else:
                found = external.read_vectors(vectors, wanted)
            self._spaces[vectors, alone] = external.with_vectors(own, self.spelling, found, alone)
        return self._spaces[vectors, alone]

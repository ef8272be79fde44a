"""What raw text offers to training. Each part is made when a method first asks for it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from simtag import formats
from simtag.errors import SimtagError
from simtag.files import PathLike, expand
from simtag.formats.base import Jobs, Reading
from simtag.text.batch import Batch
from simtag.text.tokenizer import Tokenizer
from simtag.thesaurus import Thesaurus
from simtag.words.space import Space

SMALL_RAW = 200_000


class RawText:
    """Raw files or a thesaurus. With neither, the annotated corpus is its own raw text."""

    def __init__(
        self,
        files: PathLike | Iterable[PathLike] = (),
        thesaurus: Thesaurus | PathLike | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.files, self._reading = expand(files), Reading(encoding=encoding)
        if not isinstance(thesaurus, Thesaurus | None):
            thesaurus = Thesaurus.load(thesaurus)
        self._given = thesaurus

    @cached_property
    def thesaurus(self) -> Thesaurus | None:
        if self._given is None and self.files:
            return Thesaurus.build(self.files, encoding=self._reading.encoding)
        return self._given

    @property
    def tokens_used(self) -> int:
        """The size of the raw text, if training asked for it."""
        thesaurus = vars(self).get("thesaurus")
        return int(thesaurus.about["tokens"]) if thesaurus else 0

    def jobs(self, tokenizer: Tokenizer, corpus: Batch) -> Jobs:
        if "-" in self.files or (self._given is not None and not self.files):
            raise SimtagError("training vectors needs the raw text in files; give it with --raw")
        if not self.files:
            return iter([lambda: corpus])
        return formats.jobs(self.files, replace(self._reading, tokenizer=tokenizer))


class Evidence:
    """Raw text as one annotated corpus sees it: cut into words in the same way."""

    def __init__(self, raw: RawText, corpus: Batch, tokenizer: Tokenizer) -> None:
        self._raw, self._corpus, self._tokenizer = raw, corpus, tokenizer
        self._spaces: dict[tuple[str, bool], Space] = {}

    @cached_property
    def thesaurus(self) -> Thesaurus:
        given = self._raw.thesaurus
        if given is None:
            return Thesaurus.of_corpus(self._corpus)
        if given.about["tokens"] < min(1.5 * len(self._corpus), SMALL_RAW):
            # This may be little more than the annotated text itself: see `Thesaurus.of_corpus`.
            given = Thesaurus(given.counts.ranked(2), given.about)
        return given.cut_like(self._tokenizer)

    def sample(self, tokens: int, seed: int) -> Batch:
        """Text like the raw text; none if there is too little to go by."""
        thesaurus = self.thesaurus
        if len(thesaurus.counts.pairs.codes) == 0:
            return Batch.of([])
        return thesaurus.sample(min(tokens, 3 * thesaurus.about["tokens"]), seed)

    def space(self, vectors: str | None = None, alone: bool = False) -> Space:
        """The thesaurus's vectors, with those of --vectors beside them or, if `alone`, instead."""
        own = self.thesaurus.space
        if not vectors:
            return own
        if (vectors, alone) not in self._spaces:
            from simtag.evidence import external

            wanted = own.keys[1:].tolist()
            if vectors in external.TRAINED:
                jobs = self._raw.jobs(self._tokenizer, self._corpus)
                found = external.train_vectors(vectors, jobs, wanted)
            else:
                found = external.read_vectors(vectors, wanted)
            self._spaces[vectors, alone] = external.with_vectors(own, found, alone)
        return self._spaces[vectors, alone]

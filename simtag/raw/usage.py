"""How a raw text uses its words: what a thesaurus holds, and what training asks of it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from logdice.counts import BOUNDARY, Pairs, sample_sentences
from logdice.parallel import one_blas_thread
from simtag.formats.base import Jobs
from simtag.raw import counting
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN, Counts
from simtag.raw.recutting import recut
from simtag.raw.space import Space
from simtag.system import archive
from simtag.system.paths import PathLike
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings
from simtag.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from logdice.similarity import LogDice


class Usage:
    """Words in lower case, commonest first, with counts of the words next to them."""

    def __init__(
        self, counts: Counts, spelling: Spelling, about: dict[str, Any], space: Space | None = None
    ) -> None:
        self.counts, self.spelling, self.about, self._space = counts, spelling, about, space

    @classmethod
    def count(cls, jobs: Jobs, spelling: Spelling = STANDARD, min_count: int = 1) -> "Usage":
        counts, tokens = counting.count(jobs, spelling)
        about = {"tokens": tokens, "min_count": min_count}
        return cls(counts.ranked(max(min_count, 1)), spelling, about)

    @property
    def tokens(self) -> int:
        return int(self.about["tokens"])

    def row(self, word: str) -> int:
        """BOUNDARY for a word that the text lacks."""
        key = self.spelling.forms_and_keys(Strings.of([word]))[1]
        return max(int(self._index.find(key.hashes())[0]), BOUNDARY)

    @cached_property
    def _index(self) -> Index:
        return Index(self.counts.keys.hashes())

    @cached_property
    def logdice(self) -> "LogDice":
        from logdice.similarity import LogDice

        return LogDice(self.counts.pairs, self.counts.tallies[:, SEEN])

    @property
    def space(self) -> Space:
        """Vectors for the commonest words, whose rows are the same as here."""
        if self._space is None:
            from simtag.raw.embedding import embed

            with one_blas_thread():
                self._space = embed(self.counts, self.spelling)
        return self._space

    def with_counts(self, counts: Counts) -> "Usage":
        return self if counts is self.counts else Usage(counts, self.spelling, self.about)

    def like(self, tokenizer: Tokenizer) -> "Usage":
        """With its words cut and spelled as the tokenizer has them."""
        return self.with_counts(recut(self.counts, tokenizer))

    def sample(self, tokens: int, seed: int) -> Batch:
        """Made-up sentences in which words follow each other, and take capitals, as in the text."""
        ids, offsets = sample_sentences(self.counts.pairs, tokens, seed)
        tallies, words = self.counts.tallies[ids], self.counts.keys[ids]
        draws = np.random.default_rng(seed + 1).random(len(ids))
        capital = draws * tallies[:, INSIDE] < tallies[:, CAPITALISED]
        return Batch(words.replaced(capital, words[capital].map(str.capitalize)), offsets)

    def info(self) -> dict[str, Any]:
        sizes = {"words": len(self.counts.keys) - 1, "pairs": len(self.counts.pairs.codes)}
        return {"kind": "thesaurus", **sizes, **self.about}

    def state(self) -> archive.State:
        keys, tallies, pairs = self.counts
        small = pairs.codes, pairs.counts.astype(np.min_scalar_type(pairs.counts.max(initial=0)))
        return {
            "about": self.about,
            "spelling": self.spelling.state(),
            "keys": keys,
            "tallies": tallies,
            "pairs": small,
            "space": self.space.state(),
        }

    @classmethod
    def from_state(cls, state: archive.State) -> "Usage":
        codes, numbers = state["pairs"]
        counts = Counts(state["keys"], state["tallies"], Pairs(codes, numbers.astype(np.int64)))
        spelling = Spelling.from_state(state["spelling"])
        return cls(counts, spelling, state["about"], Space(**state["space"]))

    @classmethod
    def load(cls, path: PathLike) -> "Usage":
        return archive.load(path, {"thesaurus": cls.from_state}, Strings.lines)

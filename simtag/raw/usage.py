"""How a raw text uses its words: what a thesaurus holds, and what training asks of it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from logdice.compiled import Array
from logdice.counts import BOUNDARY, Pairs, sample_sentences
from logdice.parallel import one_blas_thread
from simtag.formats.reading import Jobs
from simtag.raw import counting
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN, Counts
from simtag.raw.recutting import recut
from simtag.raw.space import Space
from simtag.system import archive
from simtag.system.archive import checked, require
from simtag.system.paths import PathLike
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import LOOSE, STANDARD, Spelling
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
    def count(
        cls,
        jobs: Jobs,
        spelling: Spelling = STANDARD,
        min_count: int = 1,
        keep_repeats: bool = True,
    ) -> Usage:
        counts, tokens = counting.count(jobs, spelling, keep_repeats=keep_repeats)
        about = {"tokens": tokens, "min_count": min_count}
        return cls(counts.ranked(max(min_count, 1)), spelling, about)

    @property
    def tokens(self) -> int:
        return int(self.about["tokens"])

    def row(self, word: str) -> int:
        """Or that of the commonest word that matches it loosely, or else BOUNDARY."""
        key = self.spelling.public(self.spelling.forms_and_keys(Strings.of([word]))[1])
        row = int(self._index.find(key.hashes())[0])
        if row < 0 and (loose := self.spelling.slots(key)[0, LOOSE]):
            row = int((self._loose == loose).argmax())
        return max(row, BOUNDARY)

    @cached_property
    def _index(self) -> Index:
        return Index(self.counts.keys.hashes())

    @cached_property
    def _loose(self) -> Array:
        return self.spelling.slots(self.counts.keys)[:, LOOSE].copy()

    @cached_property
    def logdice(self) -> LogDice:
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

    def with_counts(self, counts: Counts) -> Usage:
        return self if counts is self.counts else Usage(counts, self.spelling, self.about)

    def cut_as(self, tokenizer: Tokenizer) -> Usage:
        """With its words cut and spelled as the tokenizer has them."""
        usage, spelling = self, tokenizer.spelling
        if not self.spelling.same_as(spelling):
            keys = spelling.public(spelling.forms_and_keys(self.counts.keys)[1])
            unchanged = self.spelling.hides_private and np.array_equal(
                keys.hashes(), self.counts.keys.hashes()
            )
            usage = (
                Usage(self.counts, spelling, self.about, self._space)
                if unchanged
                else Usage(self.counts.merged(keys), spelling, self.about)
            )
        return usage if "like" in self.about else usage.with_counts(recut(usage.counts, tokenizer))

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
    def from_state(cls, state: archive.State) -> Usage:
        keys, (codes, numbers), space = (
            state["keys"],
            state["pairs"],
            Space.from_state(state["space"]),
        )
        pairs = Pairs(
            checked(codes, np.int64, (None,), 0),
            checked(numbers.astype(np.int64), np.int64, codes.shape, 1),
        )
        require(len(space) <= len(keys) and pairs.are_among(len(keys)))
        counts = Counts(keys, checked(state["tallies"], np.int64, (len(keys), 3), 0), pairs)
        return cls(counts, Spelling.from_state(state["spelling"]), state["about"], space)

    @classmethod
    def load(cls, path: PathLike) -> Usage:
        return archive.load(path, {"thesaurus": cls.from_state}, Strings.lines)

"""The public Thesaurus: which words of a raw text stand in the same contexts."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simtag import archive, formats, progress
from simtag.errors import SimtagError
from simtag.files import PathLike, expand, extension, write_atomically
from simtag.formats.base import Jobs, Reading
from simtag.formats.dialect import COMMAS
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.normalise import forms_and_keys
from simtag.text.strings import Strings
from simtag.text.tokenizer import Layout, Tokenizer
from simtag.words import counting
from simtag.words.counting import CAPITALISED, INSIDE, SEEN, Counts
from simtag.words.recutting import recut
from simtag.words.space import Space
from thesaurus.counts import BOUNDARY, Pairs, sample_sentences
from thesaurus.parallel import one_blas_thread

if TYPE_CHECKING:
    from thesaurus.logdice import LogDice

MIN_COUNT = 1


class Similar(NamedTuple):
    """A similar word, with the strongest shared contexts, written as "the _" and "_ of"."""

    word: str
    score: float
    contexts: list[str]


class Thesaurus:
    """Words in lower case, with counts of the words next to them."""

    def __init__(self, counts: Counts, about: dict[str, Any], made: Space | None = None) -> None:
        self.counts, self.about = counts, about
        self._space = made

    @classmethod
    def build(
        cls,
        text: PathLike | Iterable[PathLike],
        *,
        min_count: int = MIN_COUNT,
        format: str | None = None,
        encoding: str = "utf-8",
        tokenized: bool = False,
        wrapped: bool = False,
    ) -> "Thesaurus":
        """From files, folders or `-`. Words seen fewer than `min_count` times are left out."""
        files = expand(text)
        reading = Reading(format, encoding, layout=Layout(tokenized, wrapped=wrapped))
        thesaurus = cls.from_jobs(formats.jobs(files, reading), min_count)
        if not thesaurus.about["tokens"]:
            raise SimtagError(f"{', '.join(files)}: holds no words; check the file")
        return thesaurus

    @classmethod
    def from_jobs(cls, jobs: Jobs, min_count: int = MIN_COUNT) -> "Thesaurus":
        counts, tokens = counting.count(jobs)
        return cls(counts.ranked(max(min_count, 1)), {"tokens": tokens, "min_count": min_count})

    @classmethod
    def of_corpus(cls, corpus: Batch) -> "Thesaurus":
        """For training with no raw text: the annotated corpus's own words.

        Those seen once are left out, so that training meets words that the thesaurus lacks.
        """
        return cls.from_jobs(iter([lambda: corpus]), min_count=2)

    def __len__(self) -> int:
        return len(self.counts.keys) - 1

    def __contains__(self, word: str) -> bool:
        return self._row(word) > BOUNDARY

    def _row(self, word: str) -> int:
        return int(self._index.find(forms_and_keys(Strings.of([word]))[1].hashes())[0])

    @cached_property
    def _index(self) -> Index:
        return Index(self.counts.keys.hashes())

    @cached_property
    def logdice(self) -> "LogDice":
        from thesaurus.logdice import LogDice

        return LogDice(self.counts.pairs, self.counts.tallies[:, SEEN])

    @property
    def space(self) -> Space:
        """Vectors for the commonest words, whose rows are the same as here."""
        if self._space is None:
            from simtag.words.embedding import embed

            with one_blas_thread():
                self._space = embed(self.counts)
        return self._space

    def cut_like(self, tokenizer: Tokenizer) -> "Thesaurus":
        """This thesaurus with its words cut as the tokenizer cuts them."""
        counts = recut(self.counts, tokenizer)
        return self if counts is self.counts else Thesaurus(counts, self.about)

    def sample(self, tokens: int, seed: int) -> Batch:
        """Made-up sentences in which words follow each other, and take capitals, as in the text."""
        ids, offsets = sample_sentences(self.counts.pairs, tokens, seed)
        tallies, words = self.counts.tallies[ids], self.counts.keys[ids]
        draws = np.random.default_rng(seed + 1).random(len(ids))
        capital = draws * tallies[:, INSIDE] < tallies[:, CAPITALISED]
        return Batch(words.replaced(capital, words[capital].map(str.capitalize)), offsets)

    def similar(self, word: str, n: int = 10) -> list[Similar]:
        """The n most similar words, best first. Scores are at most 0.5."""
        row, keys = self._row(word), self.counts.keys
        if row <= BOUNDARY:
            lower = ", or build it with a lower --min-count" * (self.about["min_count"] > 1)
            raise SimtagError(f"{word!r} is not in the thesaurus; check the spelling{lower}")

        def context(number: int) -> str:
            after, neighbour = divmod(number, len(keys))
            return (
                f"_ {keys.at(neighbour) or '</s>'}" if after else f"{keys.at(neighbour) or '<s>'} _"
            )

        found = self.logdice.nearest(np.array([row]), self._at_most(n))
        return [
            Similar(keys.at(i), score, list(map(context, self.logdice.shared_contexts(row, i, 4))))
            for i, score in zip(found.positions[0].tolist(), found.scores[0].tolist(), strict=True)
            if i >= 0
        ]

    def _at_most(self, n: int) -> int:
        if n < 1:
            raise SimtagError("ask for at least one similar word")
        return min(n, len(self.counts.keys))

    def export(self, path: PathLike, n: int = 20) -> None:
        """Write word, neighbour and score as TSV or, by the file's name, CSV or .vec vectors."""
        ending = extension(path)
        with write_atomically(path) as stream:
            for text in self._vector_lines() if ending == ".vec" else self._neighbour_lines(n):
                stream.write(COMMAS.from_tabs(text) if ending == ".csv" else text)

    def _neighbour_lines(self, n: int) -> Iterator[bytes]:
        keys, n = self.counts.keys, self._at_most(n)
        decimals = Strings.of([f"{i / 10_000:.4f}" for i in range(5002)])
        everyone = np.arange(len(keys))
        step = max(1_000_000 // n, 1)
        with progress.bar("Searching", "words", len(keys)) as advance:
            for start in range(0, len(keys), step):
                rows = everyone[start : start + step]
                positions, scores = self.logdice.nearest(rows, n)
                found = positions >= 0
                words, neighbours = keys[np.repeat(rows, found.sum(axis=1))], keys[positions[found]]
                shown = decimals[np.rint(scores[found] * 10_000).astype(np.intp)]
                yield Strings.zip(
                    len(words), words, "\t", neighbours, "\t", shown, "\n"
                ).data.tobytes()
                advance(len(rows))

    def _vector_lines(self) -> Iterator[bytes]:
        keys, vectors = self.space.keys[1:], self.space.vectors[1:]
        yield f"{len(keys)} {vectors.shape[1]}\n".encode()
        decimals = Strings.of([f" {i * self.space.step:.4f}" for i in range(-128, 128)])
        for start in range(0, len(keys), 10_000):
            words = keys[start : start + 10_000].map(lambda word: word.replace(" ", "_"))
            columns = (decimals[x + 128] for x in vectors[start : start + 10_000].T.astype(np.intp))
            yield Strings.zip(len(words), words, *columns, "\n").data.tobytes()

    def info(self) -> dict[str, Any]:
        sizes = {"words": len(self), "pairs": len(self.counts.pairs.codes)}
        return {"kind": "thesaurus", **sizes, **self.about}

    def save(self, path: PathLike) -> None:
        keys, tallies, pairs = self.counts
        small = pairs.codes, pairs.counts.astype(np.min_scalar_type(pairs.counts.max(initial=0)))
        arrays = {"keys": keys, "tallies": tallies, "pairs": small, "space": self.space.state()}
        archive.save(path, "thesaurus", {"about": self.about, **arrays})

    @classmethod
    def from_state(cls, state: archive.State) -> "Thesaurus":
        codes, numbers = state["pairs"]
        counts = Counts(state["keys"], state["tallies"], Pairs(codes, numbers.astype(np.int64)))
        return cls(counts, state["about"], Space(**state["space"]))

    @classmethod
    def load(cls, path: PathLike) -> "Thesaurus":
        return archive.load(path, {"thesaurus": cls.from_state})

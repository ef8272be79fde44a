"""The public Thesaurus: which words of a raw text stand in the same contexts."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Unpack

import numpy as np

from logdice.counts import BOUNDARY
from simtag.formats.base import Reading
from simtag.formats.options import TextOptions
from simtag.formats.outputs import replacing
from simtag.formats.tables.dialect import COMMAS
from simtag.raw.evidence import RawText
from simtag.raw.usage import Usage
from simtag.system import archive, progress
from simtag.system.errors import SimtagError
from simtag.system.keywords import spelled_out
from simtag.system.paths import PathLike, Paths, extension
from simtag.text.strings import Strings


class Similar(NamedTuple):
    """A similar word, with the strongest shared contexts, written as "the _" and "_ of"."""

    word: str
    score: float
    contexts: list[str]


class Thesaurus:
    """Words in lower case, with counts of the words next to them."""

    def __init__(self, usage: Usage) -> None:
        self._usage = usage

    @classmethod
    @spelled_out
    def build(
        cls, text: Paths, *, min_count: int = 1, **options: Unpack[TextOptions]
    ) -> "Thesaurus":
        """From files, folders or `-`. Words seen fewer than `min_count` times are left out."""
        return cls(RawText(text, reading=Reading.of(options)).count(min_count=min_count))

    def __len__(self) -> int:
        return len(self._usage.counts.keys) - 1

    def __contains__(self, word: str) -> bool:
        return self._usage.row(word) > BOUNDARY

    def similar(self, word: str, n: int = 10) -> list[Similar]:
        """The n most similar words, best first. Scores are at most 0.5."""
        row, keys = self._usage.row(word), self._usage.counts.keys
        if row <= BOUNDARY:
            lower = ", or build it with a lower --min-count" * (self._usage.about["min_count"] > 1)
            raise SimtagError(f"{word!r} is not in the thesaurus; check the spelling{lower}")

        def context(number: int) -> str:
            after, neighbour = divmod(number, len(keys))
            return (
                f"_ {keys.at(neighbour) or '</s>'}" if after else f"{keys.at(neighbour) or '<s>'} _"
            )

        found = self._usage.logdice.nearest(np.array([row]), self._at_most(n))
        return [
            Similar(
                keys.at(i),
                score,
                list(map(context, self._usage.logdice.shared_contexts(row, i, 4))),
            )
            for i, score in zip(found.positions[0].tolist(), found.scores[0].tolist(), strict=True)
            if i >= 0
        ]

    def _at_most(self, n: int) -> int:
        if n < 1:
            raise SimtagError("ask for at least one similar word")
        return min(n, len(self._usage.counts.keys))

    def export(self, path: PathLike, n: int = 20, *, force: bool = False) -> None:
        """Write word, neighbour and score as TSV or, by the file's name, CSV or .vec vectors."""
        ending = extension(path)
        with replacing(path, "export", force) as stream:
            for text in self._vector_lines() if ending == ".vec" else self._neighbour_lines(n):
                stream.write(COMMAS.from_tabs(text) if ending == ".csv" else text)

    def _neighbour_lines(self, n: int) -> Iterator[bytes]:
        keys, n = self._usage.counts.keys, self._at_most(n)
        decimals = Strings.of([f"{i / 10_000:.4f}" for i in range(5002)])
        everyone = np.arange(len(keys))
        step = max(1_000_000 // n, 1)
        with progress.bar("Searching", "words", len(keys)) as advance:
            for start in range(0, len(keys), step):
                rows = everyone[start : start + step]
                positions, scores = self._usage.logdice.nearest(rows, n)
                found = positions >= 0
                words, neighbours = keys[np.repeat(rows, found.sum(axis=1))], keys[positions[found]]
                shown = decimals[np.rint(scores[found] * 10_000).astype(np.intp)]
                yield Strings.zip(
                    len(words), words, "\t", neighbours, "\t", shown, "\n"
                ).data.tobytes()
                advance(len(rows))

    def _vector_lines(self) -> Iterator[bytes]:
        keys, vectors = self._usage.space.keys[1:], self._usage.space.vectors[1:]
        yield f"{len(keys)} {vectors.shape[1]}\n".encode()
        decimals = Strings.of([f" {i * self._usage.space.step:.4f}" for i in range(-128, 128)])
        for start in range(0, len(keys), 10_000):
            words = keys[start : start + 10_000].map(lambda word: word.replace(" ", "_"))
            columns = (decimals[x + 128] for x in vectors[start : start + 10_000].T.astype(np.intp))
            yield Strings.zip(len(words), words, *columns, "\n").data.tobytes()

    def info(self) -> dict[str, Any]:
        return self._usage.info()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        with replacing(path, "thesaurus", force) as stream:
            archive.save(stream, "thesaurus", self._usage.state())

    @classmethod
    def load(cls, path: PathLike) -> "Thesaurus":
        return cls(Usage.load(path))


def usage_of(thesaurus: Thesaurus | PathLike) -> Usage:
    """For simtag's own use."""
    return thesaurus._usage if isinstance(thesaurus, Thesaurus) else Usage.load(thesaurus)

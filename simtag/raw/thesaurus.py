"""The public Thesaurus: which words of a raw text stand in the same contexts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from logdice.counts import BOUNDARY
from simtag.formats.files.outputs import check_output, replacing
from simtag.formats.options import LayoutOptions, TextOptions
from simtag.formats.reading import Reading
from simtag.raw import exporting, finding, profiles
from simtag.raw.counting import SEEN
from simtag.raw.evidence import RawText
from simtag.raw.listing import Listing, Rule, Tags
from simtag.raw.options import MIN_TOGETHER, NeighbourOptions
from simtag.raw.profiles import Collocate, Contrast
from simtag.raw.usage import Usage
from simtag.system import archive
from simtag.system.errors import Option, SimtagError, log
from simtag.system.keywords import spelled_out
from simtag.system.paths import PathLike, Paths, extension
from simtag.system.texts import as_texts, as_word_lists
from simtag.text.strings import Strings

CONTEXTS_SHOWN, SPELLINGS_SHOWN = 4, 5


class _Similar(NamedTuple):
    word: str
    score: float
    contexts: list[str]


class Similar(_Similar):
    """A similar word, with the strongest shared contexts, written as "the _" and "_ of".

    It unpacks as those three. The other fields are attributes only.
    """

    frequency: int
    shared: int  # The number of contexts that the two words share.
    tag: str | None  # With a model, the word's usual tag.

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | vars(self)

    def __repr__(self) -> str:
        return f"Similar({', '.join(f'{k}={v!r}' for k, v in self._asdict().items())})"


class Thesaurus:
    """Words in lower case, with counts of the words next to them.

    Make one with `build`, `from_texts`, `from_sentences` or `load`. It has a length, answers `in`,
    and iterates over its words, commonest first.
    """

    def __init__(self, usage: Usage) -> None:
        self._usage = usage
        self._latest: Listing | None = None

    @classmethod
    @spelled_out
    def build(
        cls,
        text: Paths,
        *,
        min_count: int = 1,
        keep_repeats: bool = False,
        like: PathLike | None = None,
        **options: Unpack[TextOptions],
    ) -> Self:
        """Count the raw text in files. For strings, use `from_texts`.

        Args:
            text: Files, folders or `-`.
            min_count: Words seen less often are left out, as contexts too.
            keep_repeats: Count every copy of a sentence. By default, long ones count once.
            like: A model or an annotated file. Words are cut and spelled as it does.

        Returns:
            The thesaurus.
        """
        return cls._counted(text, (), min_count, keep_repeats, like, options)

    @classmethod
    @spelled_out
    def from_texts(
        cls,
        texts: str | Iterable[str],
        *,
        min_count: int = 1,
        keep_repeats: bool = False,
        like: PathLike | None = None,
        **options: Unpack[LayoutOptions],
    ) -> Self:
        """Count running text in memory. No string is taken for a path.

        Args:
            texts: One text, or many. Empty cells of a data frame are passed over.
            min_count: Words seen less often are left out, as contexts too.
            keep_repeats: Count every copy of a sentence. By default, long ones count once.
            like: A model or an annotated file. Words are cut and spelled as it does.

        Returns:
            The thesaurus.
        """
        return cls._counted((), as_texts(texts), min_count, keep_repeats, like, options)

    @classmethod
    def from_sentences(
        cls, sentences: Iterable[Sequence[str]], *, min_count: int = 1, keep_repeats: bool = False
    ) -> Self:
        """Count text that is already cut into words.

        Args:
            sentences: A list of words for each sentence.
            min_count: Words seen less often are left out, as contexts too.
            keep_repeats: Count every copy of a sentence. By default, long ones count once.

        Returns:
            The thesaurus.
        """
        return cls._counted((), as_word_lists(sentences), min_count, keep_repeats, None, {})

    @classmethod
    def _counted(
        cls,
        files: Paths,
        texts: Iterable[str | Sequence[str]],
        min_count: int,
        keep_repeats: bool,
        like: PathLike | None,
        options: Mapping[str, Any],
    ) -> Self:
        reading = Reading.of(options)
        raw = RawText(files, texts, reading=reading)
        if like is None:
            return cls(raw.count(None, min_count, keep_repeats))
        from simtag.raw.borrowed_tokenizer import count_like

        return cls(count_like(raw, like, reading, min_count, keep_repeats))

    def __len__(self) -> int:
        return len(self._usage.counts.keys) - 1

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._usage.row(word) > BOUNDARY

    def __iter__(self) -> Iterator[str]:
        return iter(self._usage.counts.keys[1:].tolist())

    def __repr__(self) -> str:
        return f"<Thesaurus of {len(self):,} words from {self._usage.tokens:,} tokens>"

    def _row(self, word: str) -> int:
        if (row := self._usage.row(word)) > BOUNDARY:
            found = self._usage.counts.keys.at(row)
            if found != finding.key_of(self._usage, word):
                log.warning("%r is not in the thesaurus as such; this is for %r.", word, found)
            return row
        near = self.spellings(word, SPELLINGS_SHOWN)
        remedy = "check the spelling"
        if set(word) & set("*?["):
            remedy = "list a pattern's words with `words`"
        elif near:
            remedy = "did you mean " + ", ".join(f"{x!r} ({n:,})" for x, n in near.items()) + "?"
        elif self._usage.about["min_count"] > 1:
            remedy += f", or build it with a lower {Option('min_count')}"
        raise SimtagError(f"{word!r} is not in the thesaurus; {remedy}")

    def _frequencies(self, rows: Iterable[int]) -> dict[str, int]:
        keys, tallies, _ = self._usage.counts
        return {keys.at(row): int(tallies[row, SEEN]) for row in rows}

    def _listing(self, rule: Rule) -> Listing:
        listing = self._latest
        if listing is None or listing.rule != rule:
            listing = self._latest = Listing(self._usage, rule)
        return listing

    def _at_most(self, n: int) -> int:
        if n < 1:
            raise SimtagError(Option("n"), " takes a number of at least 1")
        return min(n, 2 * len(self._usage.counts.keys))  # No list is longer than the contexts.

    def frequency(self, word: str) -> int:
        """How often the text has `word`, in any letter case; 0 if the thesaurus lacks it."""
        return int(self._usage.counts.tallies[self._row(word), SEEN]) if word in self else 0

    def vector(self, word: str) -> NDArray[np.float32]:
        """A vector of length 1 for `word`. One that the text lacks gets it from its affixes."""
        row = self._usage.row(word)
        words = self._usage.counts.keys[row : row + 1] if row else Strings.of([word])
        return exporting.vectors(self._usage, words)[0]

    def similarity(self, first: str, second: str) -> float:
        """The score of the words `first` and `second`, from 0 to 0.5, however rare they are."""
        return self._usage.logdice.similarity(self._row(first), self._row(second))

    @spelled_out
    def similar(
        self,
        word: str,
        n: int = 10,
        *,
        model: Tags | None = None,
        **options: Unpack[NeighbourOptions],
    ) -> list[Similar]:
        """The words that stand in the same contexts, as far as there is evidence for them.

        Args:
            word: A word of the thesaurus.
            n: How many to list at most.
            model: A `Tagger`, which gives each neighbour its usual tag.

        Returns:
            The neighbours, best first. Scores are at most 0.5.
        """
        usage, row, n = self._usage, self._row(word), self._at_most(n)
        listing, seen = self._listing(Rule.of(model, options)), usage.counts.tallies[:, SEEN]
        if seen[row] < listing.rule.min_count:
            log.warning(self._too_rare(word, int(seen[row])))
            return []
        positions, scores = listing.search.nearest(np.array([row]), n)
        found = []
        for other, score in zip(
            positions[positions >= 0].tolist(), scores[0].tolist(), strict=False
        ):
            shared = usage.logdice.shared_contexts(row, other)[0]
            contexts = [profiles.context_name(usage, x) for x in shared[:CONTEXTS_SHOWN].tolist()]
            found.append(item := Similar(usage.counts.keys.at(other), score, contexts))
            item.frequency, item.shared = int(seen[other]), len(shared)
            item.tag = listing.tags.get(other)
        if not found and listing.rule.min_shared > 1:
            log.warning(
                "%r has no neighbours with enough evidence; %s lists any.",
                word,
                Option("rare", True),
            )
        return found

    def _too_rare(self, word: str, seen: int) -> str:
        near = self.spellings(word, SPELLINGS_SHOWN).items()
        commoner = ", ".join(f"{x!r} ({count:,})" for x, count in near if count > seen)
        advice = f" Commoner spellings: {commoner}." if commoner else ""
        return (
            f"{word!r} has a frequency of {seen}, too low for trustworthy neighbours; "
            f"{Option('rare', True)} lists them anyway.{advice}"
        )

    def compare(self, first: str, second: str, n: int = 10) -> Contrast:
        """Why two words are alike, and how they differ.

        Args:
            first: A word of the thesaurus.
            second: Another.
            n: How many contexts of each kind to list at most.

        Returns:
            Their score, the contexts that they share, and those that only one of them has.
        """
        return profiles.contrast(self._usage, self._row(first), self._row(second), self._at_most(n))

    @spelled_out
    def collocates(
        self, word: str, n: int = 10, *, min_count: int = MIN_TOGETHER
    ) -> list[Collocate]:
        """The words that most typically stand just before or just after a word.

        Args:
            word: A word of the thesaurus.
            n: How many to list at most.
            min_count: Pairs seen less often are left out.

        Returns:
            The collocates, by falling logDice.
        """
        found = profiles.collocates(self._usage, self._row(word), self._at_most(n), min_count)
        if not found and min_count > 1:
            log.warning(
                "%r has no collocate seen %d times; try a lower %s.",
                word,
                min_count,
                Option("min_count"),
            )
        return found

    def words(
        self, pattern: str = "*", n: int | None = None, *, regex: bool = False
    ) -> dict[str, int]:
        """The words that match a pattern as a whole.

        Args:
            pattern: `*` stands for any letters, `?` for one, and `[ab]` for one of these.
            n: How many to list at most; by default, all.
            regex: The pattern is a regular expression.

        Returns:
            Each word's frequency, commonest first.
        """
        rows = finding.matching(self._usage, pattern, regex)
        return self._frequencies(rows if n is None else rows[: self._at_most(n)])

    def spellings(self, word: str, n: int = 10) -> dict[str, int]:
        """The words that differ from one in their marks, or by a slip or two.

        Args:
            word: Any string.
            n: How many to list at most.

        Returns:
            Each word's frequency: nearest first, and then commonest.
        """
        return self._frequencies(finding.near_spellings(self._usage, word)[: self._at_most(n)])

    @spelled_out
    def export(
        self,
        path: PathLike,
        n: int = 20,
        *,
        frequencies: bool = False,
        model: Tags | None = None,
        force: bool = False,
        **options: Unpack[NeighbourOptions],
    ) -> int:
        """Write word, neighbour and score, as `similar` lists them; or every word's vector.

        Args:
            path: A name in .tsv, .csv or .xlsx for neighbours, or in .vec for vectors.
            n: Neighbours for each word, at most.
            frequencies: Add the frequencies of both words.
            model: A `Tagger`, for `pos`.
            force: Replace the file, whatever it holds.

        Returns:
            The number of words written.
        """
        check_output(path, "export", force=force)
        if extension(path) == ".vec":
            rows = self._listing(Rule.of(model, {**options, "rare": True})).rows
            return exporting.write_vectors(self._usage, rows, path, force)
        listing = self._listing(Rule.of(model, options))
        return exporting.write_neighbours(listing, self._at_most(n), frequencies, path, force)

    def info(self) -> dict[str, Any]:
        """What `simtag info` shows: the numbers of words, pairs and tokens."""
        return self._usage.info()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write it to `path`. Only with `force` is a file of another kind replaced."""
        with replacing(path, "thesaurus", force) as stream:
            archive.save(stream, "thesaurus", self._usage.state())

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """The thesaurus that `save` or `simtag thesaurus build` wrote to `path`."""
        return cls(Usage.load(path))


def usage_of(thesaurus: Thesaurus | PathLike) -> Usage:
    """For simtag's own use."""
    return thesaurus._usage if isinstance(thesaurus, Thesaurus) else Usage.load(thesaurus)

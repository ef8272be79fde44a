"""A Tagger as one of NLTK's. Only this module imports NLTK."""

from collections.abc import Iterable, Sequence

from nltk.tag import SequentialBackoffTagger  # type: ignore[import-untyped]

from simtag.system.paths import PathLike
from simtag.system.texts import as_word_lists
from simtag.tagger.api import Tagger


class NltkTagger(SequentialBackoffTagger):  # type: ignore[misc]
    """An NLTK tagger, which can also be the backoff of others.

    Args:
        tagger: A tagger, or the path of a saved one.
    """

    def __init__(self, tagger: Tagger | PathLike) -> None:
        super().__init__()
        self.tagger = tagger if isinstance(tagger, Tagger) else Tagger.load(tagger)
        self._latest: tuple[list[str], list[str]] = [], []

    def tag(self, tokens: Sequence[str]) -> list[tuple[str, str]]:
        """Each of a sentence's `tokens` with its tag."""
        return self.tag_sents([tokens])[0]

    def tag_sents(self, sentences: Iterable[Sequence[str]]) -> list[list[tuple[str, str]]]:
        """The same for many `sentences` at once."""
        lists = as_word_lists(sentences)
        tagged = zip(lists, self.tagger.tag_sentences(lists), strict=True)
        return [list(zip(words, tags, strict=True)) for words, tags in tagged]

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[str]) -> str:
        """The tag of `tokens[index]`, whatever the `history`. NLTK asks so of a backoff."""
        words, tags = self._latest
        if words != list(tokens):
            words, tags = self._latest = list(tokens), self.tagger.tag_sentences([tokens])[0]
        return tags[index]

"""Text that a caller in Python hands over: strings, or lists of words."""

from collections.abc import Iterable, Sequence
from typing import Any

from simtag.system.errors import SimtagError


def _is_empty_cell(value: Any) -> bool:
    """None, or what pandas puts in its place."""
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ == "NAType"


def as_texts(texts: str | Iterable[str]) -> list[str]:
    """An empty cell is an empty text, so that the others keep their numbers."""
    _refuse_table(texts)
    listed = [texts] if isinstance(texts, str) else list(texts)
    for number, text in enumerate(listed):
        if not isinstance(text, str):
            if not _is_empty_cell(text):
                raise SimtagError(f"text {number}: this is {type(text).__name__}; give strings")
            listed[number] = ""
    return listed


def as_word_lists(sentences: Iterable[Sequence[str]]) -> list[Sequence[str]]:
    _refuse_table(sentences)
    listed = list(sentences)
    for number, words in enumerate(listed):
        if isinstance(words, str) or not isinstance(words, Iterable):
            problem = f"this is {type(words).__name__}; give a list of words for each sentence"
            raise SimtagError(f"sentence {number}: {problem}")
        listed[number] = words = words if isinstance(words, list | tuple) else list(words)
        try:
            "".join(words)  # The quickest way to check them all.
        except TypeError:
            odd = next(word for word in words if not isinstance(word, str))
            raise SimtagError(
                f"sentence {number}: the word {odd!r:.60} is not a string; "
                "with pandas, read words with dtype=str and keep_default_na=False"
            ) from None
    return listed


def as_raw_texts(texts: Iterable[str | Sequence[str]]) -> list[str | Sequence[str]]:
    """Strings are running text, and anything else is a sentence's words."""
    _refuse_table(texts)
    listed = [texts] if isinstance(texts, str) else [x for x in texts if not _is_empty_cell(x)]
    running = [x for x in listed if isinstance(x, str)]
    return [*running, *as_word_lists(x for x in listed if not isinstance(x, str))]


def _refuse_table(items: Any) -> None:
    """Iterating over a data frame or a dictionary would give its headings."""
    if hasattr(items, "columns") or isinstance(items, dict):
        raise SimtagError(f"this is a whole {type(items).__name__}; give one column of it")

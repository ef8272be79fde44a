"""Finding a thesaurus's words by their spelling: near misses, and patterns."""

import unicodedata

import numpy as np
import regex

from logdice.compiled import Array, kernel
from simtag.raw.usage import Usage
from simtag.system.errors import SimtagError
from simtag.text.strings import NEWLINE, Strings

SHORT_WORD = 4  # Letters. Up to here one slip is allowed, since two would reach any word.
_WILDCARDS = {"*": ".*", "?": r"\X"}  # The latter is one letter with its marks.


def key_of(usage: Usage, word: str) -> str:
    return usage.spelling.forms_and_keys(Strings.of([word]))[1].at(0)


def _letters(text: str) -> Array:
    """Code points, without marks."""
    bare = regex.sub(r"\p{Mn}", "", unicodedata.normalize("NFD", text))
    return np.frombuffer(bare.encode("utf-32-le"), np.uint32).copy()


def near_spellings(usage: Usage, word: str) -> Array:
    """The rows of the words that are a slip or two away, nearest first and then commonest."""
    query, letters = _letters(key_of(usage, word)), _letters(usage.counts.keys.text())
    most = min(len(query) - 1, 1 if len(query) <= SHORT_WORD else 2)
    slips = _slips(query, letters, np.flatnonzero(letters == NEWLINE), most)[1:]
    rows = np.flatnonzero(slips <= most)
    return rows[np.argsort(slips[rows], kind="stable")] + 1


@kernel
def _slips(query: Array, letters: Array, ends: Array, most: int) -> Array:
    """For each line, the letters to add, drop, change or swap; above `most`, only roughly."""
    slips = np.full(len(ends), most + 1)
    costs = np.empty((3, len(query) + 1), np.int64)  # The last three rows of the usual table.
    for line in range(len(ends)):
        word = letters[ends[line - 1] + 1 if line else 0 : ends[line]]
        if abs(len(word) - len(query)) > most:
            continue
        for j in range(len(query) + 1):
            costs[0, j] = j
        for i in range(1, len(word) + 1):
            row, above = costs[i % 3], costs[(i - 1) % 3]
            row[0] = i
            for j in range(1, len(query) + 1):
                changed = above[j - 1] + (word[i - 1] != query[j - 1])
                row[j] = min(above[j] + 1, row[j - 1] + 1, changed)
                if min(i, j) > 1 and word[i - 1] == query[j - 2] and word[i - 2] == query[j - 1]:
                    row[j] = min(row[j], costs[(i - 2) % 3, j - 2] + 1)
        slips[line] = costs[len(word) % 3, len(query)]
    return slips


def _from_wildcards(match: regex.Match[str]) -> str:
    if match[2]:
        return f"[{'^' * bool(match[1])}{regex.escape(match[2]).replace(regex.escape('-'), '-')}]"
    return _WILDCARDS.get(match[0]) or regex.escape(match[0])


def matching(usage: Usage, pattern: str, is_regex: bool) -> list[int]:
    """The rows of the words that match as a whole, commonest first."""
    if is_regex:
        expression = usage.spelling.normal(pattern)
    else:
        expression = regex.sub(r"\[([!^]?)([^]]+)\]|.", _from_wildcards, key_of(usage, pattern))
    try:
        matches = regex.compile(expression, regex.IGNORECASE * is_regex).fullmatch
    except regex.error as error:
        raise SimtagError(f"{pattern!r}: this is no pattern ({error}); correct it") from None
    return [row for row, key in enumerate(usage.counts.keys.tolist()) if row and matches(key)]

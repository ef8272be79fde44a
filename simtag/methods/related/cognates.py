"""Which words of a relative are spelled like a language's own, and how the spellings correspond.

A letter of the relative's is kept, changed or dropped, and letters are added, each with its own
probability. These are learned from the likeliest pairs of words, which are then sought again.
"""

import unicodedata
from collections import Counter
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from logdice.index import exact_nearest
from simtag.text.hashing import mix

LONGEST = 24  # Letters of a word that are compared.
LETTERS = 200  # Rarer letters only ever correspond to themselves.
ROUNDS = 3
CANDIDATES, SKETCH = 16, 192  # Found by a sketch of so many numbers for a word's letter pairs.
COMMONEST = 100  # Short, common words have too few letter pairs; all of these meet all of those.
# What is assumed of a letter before any pair is seen, and for how many letters that counts.
KEPT, SAME_BASE, DROPPED, ADDED, ASSUMED = 0.6, 0.2, 0.08, 0.08, 10
TEMPER = 0.8  # Letters are not independent, so their evidence counts for less.
SPREAD = 1.5  # Of the logarithms of two cognates' frequencies.
NO_COGNATE = 0.03  # The odds that a word has none.
_NONE = 0  # No letter.


class Vocabulary(NamedTuple):
    """Different words, commonest first, with their shares of the text."""

    words: list[str]
    frequencies: Array


class Cognates(NamedTuple):
    """For each own word, some of the relative's with their probabilities; the rest is for none."""

    numbers: Array
    shares: Array
    respelled: list[str]  # The relative's words, with each letter as it is most often rendered.

    def votes(self, tags: Array) -> Array:
        """For each own word, its cognates' rows of `tags`, weighted and added up."""
        votes = np.zeros((len(self.numbers), tags.shape[1]))
        for numbers, shares in zip(self.numbers.T, self.shares.T, strict=True):
            found = np.flatnonzero(numbers >= 0)
            votes[found] += shares[found, None] * tags[numbers[found]]
        return votes


def _encoded(words: list[str], numbers: dict[str, int]) -> Array:
    rows = np.zeros((len(words), LONGEST + 1), np.int32)
    for row, word in zip(rows, words, strict=True):
        row[: min(len(word), LONGEST)] = [numbers[letter] for letter in word[-LONGEST:]]
    return rows


def _assumed(alphabet: list[str], usual: Array) -> Array:
    """The probability that a letter becomes another. Row and column 0 are for no letter."""
    bases = np.array(
        [unicodedata.normalize("NFD", letter)[:1] for letter in alphabet[: len(usual)]]
    )
    alike = (bases[:, None] == bases) * (usual + 1e-6)
    changes = SAME_BASE * alike / alike.sum(axis=1, keepdims=True)
    changes += KEPT * np.eye(len(usual)) + (1 - KEPT - SAME_BASE - DROPPED) * usual
    changes[:, _NONE], changes[_NONE] = DROPPED, ADDED * usual
    return np.asarray(changes)


def _frequency_odds(own: Array, other: Array, numbers: Array) -> Array:
    """The probability of each candidate, from the two frequencies alone."""
    levels, level_of, sizes = np.unique(np.log(other), return_inverse=True, return_counts=True)
    own_levels, rows = np.unique(np.log(own), return_inverse=True)
    near = np.exp(-(((own_levels[:, None] - levels) / SPREAD) ** 2) / 2) + 1e-9
    near /= (near @ sizes)[:, None]
    return np.asarray(near[rows[:, None], level_of[numbers]] * (numbers >= 0))


def _candidates(mine: Array, theirs: Array) -> Array:
    numbers = np.full((len(mine), CANDIDATES + COMMONEST), -1, np.int32)
    numbers[:, :CANDIDATES] = exact_nearest(_sketch(mine), _sketch(theirs), CANDIDATES).positions
    common = min(COMMONEST, len(theirs))
    found = numbers[:COMMONEST]
    found[found < common] = -1
    found[:, CANDIDATES : CANDIDATES + common] = np.arange(common)
    return numbers


def cognates(own: Vocabulary, other: Vocabulary) -> Cognates:
    letters = Counter("".join(own.words + other.words))
    alphabet = ["", *sorted(letters, key=lambda letter: (-letters[letter], letter))]
    codes = {letter: number for number, letter in enumerate(alphabet)}
    mine, theirs = _encoded(own.words, codes), _encoded(other.words, codes)
    size = min(len(alphabet), LETTERS)
    usual = np.bincount(np.minimum(mine[mine > 0], size - 1), minlength=size) + 0.1
    usual /= usual.sum()
    changes = assumed = _assumed(alphabet, usual)
    rendering = np.arange(len(alphabet), dtype=np.int32)
    for _ in range(ROUNDS):
        rendering[1 : size - 1] = changes[1:-1, 1:].argmax(axis=1) + 1
        numbers = _candidates(mine, rendering[theirs])
        odds = np.log(changes / np.append(1, usual[1:])).astype(np.float32)
        shares = np.exp(TEMPER * _scores(mine, theirs, numbers, odds).astype(float))
        shares *= _frequency_odds(own.frequencies, other.frequencies, numbers)
        shares /= shares.sum(axis=1, keepdims=True) + NO_COGNATE
        best = np.arange(len(mine)), shares.argmax(axis=1)
        counts = _count_changes(mine, theirs[numbers[best]], shares[best], odds) + ASSUMED * assumed
        changes = counts / counts.sum(axis=1, keepdims=True)
        changes[_NONE] = counts[_NONE] / counts.sum()
    table = {ord(old): alphabet[new] for old, new in zip(alphabet[1:], rendering[1:], strict=True)}
    return Cognates(numbers, shares, [word.translate(table) for word in other.words])


@kernel
def _sketch(words: Array) -> Array:
    sketch = np.zeros((len(words), SKETCH), np.float32)
    for i in range(len(words)):
        previous = _NONE
        for letter in words[i]:
            for code in (mix(previous + 1, letter << 20), mix(0, letter)):
                sketch[i, (code >> 1) % SKETCH] += 2 * (code & 1) - 1
            previous = letter
            if letter == _NONE:
                break
    return sketch


@helper
def _odds(odds: Array, old: int, new: int) -> float:
    last = len(odds) - 1
    rare = min(old, new) >= last and old != new
    return odds[_NONE, last] + odds[last, _NONE] if rare else odds[min(old, last), min(new, last)]


@helper
def _align(mine: Array, theirs: Array, odds: Array, table: Array) -> tuple[int, int]:
    """Fill in the log-odds of the best alignment of all beginnings. Returns the two lengths."""
    table[0, 0] = i = j = 0
    while mine[j] != _NONE:
        table[0, j + 1] = table[0, j] + _odds(odds, _NONE, mine[j])
        j += 1
    while theirs[i] != _NONE:
        dropped = _odds(odds, theirs[i], _NONE)
        table[i + 1, 0] = table[i, 0] + dropped
        for k in range(j):
            table[i + 1, k + 1] = max(
                table[i, k] + _odds(odds, theirs[i], mine[k]),
                table[i, k + 1] + dropped,
                table[i + 1, k] + _odds(odds, _NONE, mine[k]),
            )
        i += 1
    return i, j


@kernel
def _scores(mine: Array, theirs: Array, numbers: Array, odds: Array) -> Array:
    scores = np.zeros(numbers.shape, np.float32)
    table = np.empty((LONGEST + 1, LONGEST + 1), np.float32)
    for w in range(len(mine)):
        for k in range(numbers.shape[1]):
            if numbers[w, k] >= 0:
                scores[w, k] = table[_align(mine[w], theirs[numbers[w, k]], odds, table)]
    return scores


@kernel
def _count_changes(mine: Array, theirs: Array, weights: Array, odds: Array) -> Array:
    counts, last = np.zeros(odds.shape), len(odds) - 1
    table = np.empty((LONGEST + 1, LONGEST + 1), np.float32)
    for w in range(len(mine)):
        i, j = _align(mine[w], theirs[w], odds, table)
        while i or j:
            old, new = theirs[w, i - 1] if i else _NONE, mine[w, j - 1] if j else _NONE
            if i and j and table[i, j] != table[i - 1, j - 1] + _odds(odds, old, new):
                if table[i, j] == table[i - 1, j] + _odds(odds, old, _NONE):
                    new = _NONE
                else:
                    old = _NONE
            counts[min(old, last), min(new, last)] += weights[w]
            i, j = i - (old != _NONE), j - (new != _NONE)
    return counts

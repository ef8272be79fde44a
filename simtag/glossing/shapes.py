"""The shapes that a morpheme takes in written words: those seen, and those that others suggest."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from logdice.compiled import Array, kernel
from simtag.glossing.letters import Letters, common_start

START = "start"
INSIDE = "inside"
END = "end"
_LONGEST_CHANGE = 4  # Letters. A longer one is a fact about one morpheme.
_MOST_LIKELY, _RAREST = 12, 0.001  # Of the shapes that a morpheme was not seen in.
_LEAST_UNCHANGED = 0.3
_DOWN, _BOTH, _ACROSS = range(3)  # An alignment moves on in the morphemes, in both, or in the word.


class SoundChange(NamedTuple):
    """At this place in a form, `old` is written `new`."""

    place: str
    old: str
    new: str

    @classmethod
    def between(cls, form: str, shape: str) -> SoundChange:
        head = common_start(form, shape)
        tail = common_start(form[head:][::-1], shape[head:][::-1])
        old = form[head : len(form) - tail]
        new = shape[head : len(shape) - tail]
        if not head and tail:
            return cls(START, old, new)
        if not head or old or not new:
            return cls(INSIDE if tail else END, old, new)
        # Letters are added after a certain letter, and not anywhere.
        return cls(INSIDE if tail else END, form[head - 1], form[head - 1] + new)


class Allomorph(NamedTuple):
    morpheme: int
    shape: str
    change: int  # A hash, or 0 if the shape is the form.
    expected: float  # The shape's probability, judged by how other morphemes change.


@lru_cache(maxsize=1024)
def _hash(change: SoundChange) -> int:
    return crc32(" ".join(change).encode(errors="replace")) >> 1 or 1


def _stretches(form: str) -> Iterator[tuple[str, int, str]]:
    """The place, position and letters of all that a change could replace."""
    for size in range(min(len(form) - 1, _LONGEST_CHANGE) + 1):
        yield START, 0, form[:size]
    for size in range(1, min(len(form), _LONGEST_CHANGE) + 1):
        yield END, len(form) - size, form[-size:]
    for size in (1, 2):
        yield from ((INSIDE, i, form[i : i + size]) for i in range(1, len(form) - size))


def cut(word: str, forms: list[str], stems: list[bool]) -> list[str]:
    """The letters of a word that stand for each of its morphemes."""
    if "".join(forms) == word:
        return forms
    if len(forms) == 1:
        return [word]
    letters = Letters.of([word, *forms])
    ends = _align(letters.codes, letters.starts, letters.ends, np.array(stems)).tolist()
    return [word[start:end] for start, end in pairwise([0, *ends])]


@kernel
def _align(codes: Array, starts: Array, ends: Array, stems: Array) -> Array:
    """Where each morpheme ends in the word, by the fewest edits. The word is the first text.

    In a tie, a stem loses letters and an affix gains them. There is a row for the start of each
    morpheme, and one for each of its letters.
    """
    size = ends[0] - starts[0]
    rows = len(codes) - starts[1]
    costs = np.empty((rows, size + 1), np.int64)
    moves = np.empty((rows, size + 1), np.int64)
    morpheme = -1
    for i in range(rows):
        code = codes[starts[1] + i - 1]
        opens = starts[1] + i == starts[min(morpheme + 2, len(starts) - 1)]
        morpheme += opens
        added, dropped = (101, 99) if stems[morpheme] else (99, 101)
        for j in range(size + 1):
            cost, move = (0 if j == 0 else 1 << 40, _DOWN) if i == 0 else (costs[i - 1, j], _DOWN)
            if not opens:
                cost += dropped
                if j:
                    paired = costs[i - 1, j - 1] + 110 * (code != codes[starts[0] + j - 1])
                    cost, move = (paired, _BOTH) if paired <= cost else (cost, move)
            if j and costs[i, j - 1] + added < cost:
                cost = costs[i, j - 1] + added
                move = _ACROSS
            costs[i, j], moves[i, j] = cost, move
    cuts = np.empty(len(stems), np.int64)
    i = rows - 1
    j = size
    cuts[morpheme] = size
    while morpheme:
        move = moves[i, j]
        if move == _DOWN and starts[1] + i == starts[morpheme + 1]:
            morpheme -= 1
            cuts[morpheme] = j
        i = i - (move != _ACROSS)
        j = j - (move != _DOWN)
    return cuts


def _rules(
    forms: list[str], stems: list[bool], seen: list[Counter[str]]
) -> dict[tuple[bool, str, str], list[tuple[SoundChange, float]]]:
    """For stems or affixes with some letters in some place: each change, and its rate."""
    shown: dict[tuple[bool, SoundChange], list[float]] = defaultdict(list)
    chances: Counter[tuple[bool, str, str]] = Counter()
    for form, stem, shapes in zip(forms, stems, seen, strict=True):
        chances.update((stem, place, old) for place, _, old in (_stretches(form) if shapes else ()))
        for shape in sorted(shapes.keys() - {form}):
            shown[stem, SoundChange.between(form, shape)].append(shapes[shape] / shapes.total())
    rules = defaultdict(list)
    for (stem, change), shares in shown.items():
        # What only one morpheme does says little of the others.
        rate = sum(shares) * (1 - 0.9 / len(shares)) / (chances[stem, change.place, change.old] + 2)
        if rate >= _RAREST:
            rules[stem, change.place, change.old].append((change, rate))
    return rules


def allomorphs(forms: list[str], stems: list[bool], seen: list[Counter[str]]) -> list[Allomorph]:
    """`seen` counts, for each morpheme, the different words in which it had each shape."""
    rules = _rules(forms, stems, seen)
    found: list[Allomorph] = []
    for number, (form, stem) in enumerate(zip(forms, stems, strict=True)):
        likely = sorted(
            (
                (rate, form[:at] + change.new + form[at + len(old) :], change)
                for place, at, old in _stretches(form)
                for change, rate in rules.get((stem, place, old), ())
            ),
            reverse=True,
        )
        unchanged = max(1 - sum(rate for rate, _, _ in likely), _LEAST_UNCHANGED)
        own = {form: Allomorph(number, form, 0, unchanged)}
        for rate, shape, change in likely[:_MOST_LIKELY]:
            if shape and shape not in own:
                own[shape] = Allomorph(number, shape, _hash(change), rate)
        for shape in sorted(seen[number].keys() - own.keys()):
            own[shape] = Allomorph(number, shape, _hash(SoundChange.between(form, shape)), 0)
        found += own.values()
    return found

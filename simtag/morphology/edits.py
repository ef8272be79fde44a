"""Edits that turn a form into its lemma, and which of them suit an unknown word."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from logdice.nearest import offer
from simtag.system.archive import checked, checked_offsets, require
from simtag.text.hashing import ABSENT, Index, combine, find
from simtag.text.spelling import SLOTS, Spelling
from simtag.text.strings import NEWLINE, Strings, copy_bytes, offsets_of, starts_with

CASINGS: tuple[Callable[[str], str], ...] = (str.lower, str.capitalize, str)
_NEGLIGIBLE = 2e-4  # With less left to share out, the vague contexts, which are long, are skipped.
_TRUST = 2.0  # Each different edit in a context counts this much towards asking a vaguer one.


class Edit(NamedTuple):
    """Recase the form, then swap letters at each end."""

    casing: int
    front: tuple[str, str]
    back: tuple[str, str]

    @classmethod
    def between(cls, form: str, lemma: str) -> Edit:
        """The edit that keeps the longest stretch of the form."""
        best = -1, 0, 0, 0, ""
        for casing, recase in enumerate(CASINGS):
            cased = recase(form)
            if casing == 0 or cased != best[4]:
                length, start, place = _longest_shared(cased, lemma)
                best = (length, casing, start, place, cased) if length > best[0] else best
        length, casing, start, place, cased = best
        return cls(
            casing,
            (cased[:start], lemma[:place]),
            (cased[start + length :], lemma[place + length :]),
        )


def recased(forms: Strings, casings: Array) -> Strings:
    for casing, recase in enumerate(CASINGS[:-1]):
        chosen = np.flatnonzero(casings == casing)
        forms = forms.replaced(chosen, Strings.of(list(map(recase, forms[chosen].tolist()))))
    return forms


def swapped(forms: Strings, swaps: Strings, fronts: Array, backs: Array) -> Strings:
    """Each form with two swaps made, or empty where they do not fit it.

    Swap n cuts swaps[2 * n] off the form, and puts swaps[2 * n + 1] in its place.
    """
    size = forms.lengths.sum() + len(forms) * (2 * swaps.lengths.max() + 1)
    spans = forms.data, forms.starts, forms.ends, swaps.data, swaps.starts, swaps.ends
    return Strings.lines(_swapped(*spans, 2 * fronts, 2 * backs, size))


@kernel
def _swapped(
    data: Array,
    starts: Array,
    ends: Array,
    letters: Array,
    firsts: Array,
    lasts: Array,
    fronts: Array,
    backs: Array,
    size: int,
) -> Array:
    text, cursor = np.empty(size, np.uint8), 0
    for i in range(len(starts)):
        front, back = fronts[i], backs[i]
        start, end = starts[i] + lasts[front] - firsts[front], ends[i] - lasts[back] + firsts[back]
        if (
            start <= end
            and starts_with(data, starts[i], start, letters[firsts[front] : lasts[front]])
            and starts_with(data, end, ends[i], letters[firsts[back] : lasts[back]])
        ):
            cursor = copy_bytes(text, cursor, letters, firsts[front + 1], lasts[front + 1])
            cursor = copy_bytes(text, cursor, data, start, end)
            cursor = copy_bytes(text, cursor, letters, firsts[back + 1], lasts[back + 1])
        text[cursor] = NEWLINE
        cursor += 1
    return text[:cursor]


def _longest_shared(form: str, lemma: str) -> tuple[int, int, int]:
    """Its length, and its place in each. A shared beginning wins unless another is far longer."""
    length = 0
    while length < min(len(form), len(lemma)) and form[length] == lemma[length]:
        length += 1
    best, wanted = (length, 0, 0), length + 3 if length else 2
    for start in range(len(form) - wanted + 1):
        while (
            start + wanted <= len(form) and (place := lemma.find(form[start : start + wanted])) >= 0
        ):
            best, wanted = (wanted, start, place), wanted + 1
    return best


def _contexts(slots: Array, tags: Array, analyses: Array, edge: list[int]) -> Array:
    """From vague to exact: the tag and the analysis, each with ever more letters of one edge."""
    classes = tags.astype(np.int64) + 1, -1 - analyses.astype(np.int64)
    letters = [np.ones(len(slots), np.int64), *(slots[:, slot].copy() for slot in edge)]
    return np.stack(
        [combine(x, c) * (x != ABSENT) * (c != 0) for x in letters for c in classes], axis=1
    )


@dataclass
class EdgeModel:
    """The swaps at one end of words, and how many word types took each in each context."""

    spelling: Spelling
    edge: list[int]
    swaps: list[tuple[str, str]]
    contexts: Array
    firsts: Array
    choices: Array
    counts: Array

    @classmethod
    def train(
        cls,
        spelling: Spelling,
        edge: list[int],
        swaps: list[tuple[str, str]],
        slots: Array,
        tags: Array,
        analyses: Array,
    ) -> EdgeModel:
        numbers = {swap: number for number, swap in enumerate(dict.fromkeys(swaps))}
        hashes = _contexts(slots, tags, analyses, edge)
        contexts, firsts = Index().add(hashes)
        taken = np.array([numbers[swap] for swap in swaps], np.int64)[:, None]
        pairs, counts = np.unique(
            (contexts.astype(np.int64) << 32 | taken)[contexts >= 0], return_counts=True
        )
        sizes = np.bincount(pairs >> 32)
        table = offsets_of(sizes).astype(np.int32), pairs.astype(np.int32), counts.astype(np.int32)
        return cls(spelling, edge, list(numbers), hashes.ravel()[firsts], *table)

    def state(self) -> list[object]:
        return [self.edge, self.swaps, self.contexts, self.firsts, self.choices, self.counts]

    @classmethod
    def from_state(cls, state: list[Any], spelling: Spelling) -> EdgeModel:
        edge, swaps, contexts, firsts, choices, counts = state
        require(edge and swaps and all(slot in range(SLOTS) for slot in edge))
        checked_offsets(firsts, len(checked(contexts, np.int64, (None,))), len(choices))
        checked(counts, np.int32, checked(choices, np.int32, (None,), 0, len(swaps)).shape, 1)
        swaps = [(str(cut), str(added)) for cut, added in swaps]
        return cls(spelling, edge, swaps, contexts, firsts, choices, counts)

    @cached_property
    def _tables(self) -> tuple[Array, Array, Array]:
        """The contexts' index, and for each swap a slot and the value that it needs there."""
        cuts = [cut for cut, _ in self.swaps]
        slots = np.array([self.edge[max(min(len(cut), len(self.edge)), 1) - 1] for cut in cuts])
        return (
            Index(self.contexts).slots,
            slots,
            self.spelling.slots(Strings.of(cuts))[np.arange(len(cuts)), slots],
        )

    def likeliest(
        self, slots: Array, tags: Array, analyses: Array, count: int
    ) -> tuple[Array, Array]:
        """The numbers of the best swaps for each word (-1 pads), and their probabilities."""
        contexts = _contexts(slots, tags, analyses, self.edge)
        return _rank(
            *self._tables,
            self.firsts,
            self.choices,
            self.counts,
            slots,
            contexts,
            count,
            _TRUST,
        )


@kernel
def _rank(
    index: Array,
    needed_slots: Array,
    needed: Array,
    firsts: Array,
    choices: Array,
    counts: Array,
    slots: Array,
    contexts: Array,
    count: int,
    trust: float,
) -> tuple[Array, Array]:
    best, shares = (
        np.full((len(slots), count), -1, np.int32),
        np.zeros((len(slots), count), np.float32),
    )
    mass, touched = np.zeros(len(needed)), np.empty(len(needed), np.int64)
    for i in range(len(slots)):
        left, used = 1.0, 0
        for level in range(contexts.shape[1] - 1, -1, -1):
            context = find(index, contexts[i, level])
            if context < 0 or left < _NEGLIGIBLE:
                continue
            total = different = 0
            for sweep in range(2):  # The first adds up the swaps that fit; the second shares out.
                for k in range(firsts[context], firsts[context + 1]):
                    swap = choices[k]
                    if needed[swap] != ABSENT and needed[swap] != slots[i, needed_slots[swap]]:
                        continue
                    if sweep == 0:
                        total, different = total + counts[k], different + 1
                        continue
                    if mass[swap] == 0:
                        touched[used] = swap
                        used += 1
                    mass[swap] += left * counts[k] / (total + trust * different)
            left *= trust * different / (total + trust * different) if different else 1.0
        for k in range(used):
            offer(best[i], shares[i], touched[k], mass[touched[k]])
            mass[touched[k]] = 0
    return best, shares

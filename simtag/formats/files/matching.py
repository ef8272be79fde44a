"""Finding the sentences and words of a text again, after it was edited."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from simtag.formats.lines.text import sentence_texts
from simtag.text.batch import Batch
from simtag.text.strings import Strings

NEW = -1  # In place of an earlier position.
_LOOK_AHEAD = 3  # So many words may have been removed before one that was corrected.

type Pairs = Iterator[tuple[int, int]]
type Pairing = Callable[[Sequence[str], Sequence[str]], Pairs]


class Match(NamedTuple):
    """Where each of a text's sentences and words stood in its earlier version, or NEW."""

    sentences: Array  # Only those that read just as they did.
    words: Array  # Also those whose spelling was corrected.

    def moves(self, earlier: Batch) -> Array:
        """The other way round: where each of the earlier words stands now, or NEW."""
        found = np.flatnonzero(self.words != NEW)
        moves = np.full(len(earlier), NEW)
        moves[self.words[found]] = found
        return moves

    def is_one_text(self, earlier: Batch) -> bool:
        """Whether at least half of the shorter version is in the other."""
        return 2 * int(np.count_nonzero(self.words != NEW)) >= min(len(earlier), len(self.words))

    def carried(self, values: Strings) -> Strings:
        """The earlier words' values at their present places, and an empty one elsewhere."""
        found = np.flatnonzero(self.words != NEW)
        return values[self.words[found]].spread(found, len(self.words))


def _equal_items(old: Sequence[str], new: Sequence[str]) -> Pairs:
    """difflib is asked last, since it pairs the wrong copies of what a text repeats."""
    in_place = [i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a == b]
    if len(old) == len(new) and len(in_place) > 0.8 * len(old):
        yield from ((i, i) for i in in_place)
        return
    shorter = min(len(old), len(new))
    head = next((i for i in range(shorter) if old[i] != new[i]), shorter)
    tail = next((i for i in range(shorter - head) if old[-1 - i] != new[-1 - i]), shorter - head)
    yield from ((i, i) for i in range(head))
    middles = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    for first_old, first_new, size in middles.get_matching_blocks():
        yield from ((head + first_old + i, head + first_new + i) for i in range(size))
    yield from ((len(old) - i, len(new) - i) for i in range(tail, 0, -1))


def _is_respelled(old: str, new: str) -> bool:
    """Whether they differ in one letter, or in up to a third. Capitals and accents are free."""
    decomposed = (unicodedata.normalize("NFD", word.lower()) for word in (old, new))
    old, new = ("".join(x for x in word if not unicodedata.combining(x)) for word in decomposed)
    shared = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    longer = max(len(old), len(new))
    is_near = longer - shared <= max(1, longer // 3)
    return is_near and (shared > 0 or old.isalpha() == new.isalpha())  # `a` is no `,`.


def _equal_or_respelled(old: Sequence[str], new: Sequence[str]) -> Pairs:
    next_old = next_new = 0
    for end_old, end_new in [*_equal_items(old, new), (len(old), len(new))]:
        for i in range(next_new, end_new):
            near = range(next_old, min(next_old + 1 + _LOOK_AHEAD, end_old))
            if (found := next((x for x in near if _is_respelled(old[x], new[i])), NEW)) != NEW:
                yield found, i
                next_old = found + 1
        if end_new < len(new):
            yield end_old, end_new
        next_old, next_new = end_old + 1, end_new + 1


def _anchors(old_keys: Array, new_keys: Array) -> Array:
    """What occurs just once in each version is the same, however far it has moved."""

    def singles(keys: Array) -> Array:
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        return firsts[counts == 1]

    old, new = singles(old_keys), singles(new_keys)
    _, in_old, in_new = np.intersect1d(old_keys[old], new_keys[new], return_indices=True)
    partners = np.full(len(new_keys), NEW)
    partners[new[in_new]] = old[in_old]
    return partners


def _with_gaps_filled(partners: Array, old: Strings, new: Strings, pairing: Pairing) -> Array:
    """What lies between two anchors is sought beside their partners."""
    free = np.ones(len(old), bool)
    free[partners[partners != NEW]] = False

    def free_from(position: int, step: int) -> Iterator[int]:
        while 0 <= position < len(old) and free[position]:
            yield position
            position += step

    edges = np.flatnonzero(np.diff(partners == NEW, prepend=False, append=False))
    for start, stop in edges.reshape(-1, 2).tolist():
        after = free_from(partners[start - 1] + 1 if start else 0, 1)
        before = free_from(partners[stop] - 1 if stop < len(new) else len(old) - 1, -1)
        near = np.array(list(dict.fromkeys([*after, *reversed(list(before))])), np.int64)
        for i, j in pairing(old[near].tolist(), new[start:stop].tolist()):
            partners[start + j], free[near[i]] = near[i], False
    return partners


def _with_neighbours(words: Strings) -> Array:
    hashes = words.hashes()
    return hashes + 3 * np.roll(hashes, 1) + 5 * np.roll(hashes, -1)


def _in_edited_sentences(old: Batch, new: Batch, old_left: Array, new_left: Array) -> Array:
    """The earlier position of each word of `new_left`, if it is among `old_left`."""
    old_words, new_words = old.words[old_left], new.words[new_left]
    anchors = _anchors(_with_neighbours(old_words), _with_neighbours(new_words))
    partners = _with_gaps_filled(anchors, old_words, new_words, _equal_or_respelled)
    found = np.flatnonzero(partners != NEW)
    partners[found] = old_left[partners[found]]
    # Two sentences that share only a few words are not versions of each other.
    before, now = old.sentence_of(partners[found]), new.sentence_of(new_left[found])
    _, pair, shared = np.unique(before * len(new) + now, return_inverse=True, return_counts=True)
    partners[found[2 * shared[pair] < np.minimum(old.sizes[before], new.sizes[now])]] = NEW
    return partners


def match(old: Batch, new: Batch) -> Match:
    old_texts, new_texts = sentence_texts(old)[0], sentence_texts(new)[0]
    anchors = _anchors(old_texts.hashes(), new_texts.hashes())
    sentences = _with_gaps_filled(anchors, old_texts, new_texts, _equal_items)
    same = np.flatnonzero((sentences != NEW) & (old.sizes[sentences] == new.sizes))
    before, now = old.positions(sentences[same]), new.positions(same)
    cut_alike = old.words[before].hashes() == new.words[now].hashes()
    words = np.full(len(new), NEW)
    words[now[cut_alike]] = before[cut_alike]
    old_left = np.delete(np.arange(len(old)), before[cut_alike])
    new_left = np.flatnonzero(words == NEW)
    if len(old_left) and len(new_left):
        words[new_left] = _in_edited_sentences(old, new, old_left, new_left)
    return Match(sentences, words)

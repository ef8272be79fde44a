"""The likeliest ways to spell a word with morphemes, by a beam search over its letters."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.glossing.grammar import IMPOSSIBLE, LONGEST_PIECE, STEM, Chain, Grammar
from simtag.glossing.inventory import NEW
from simtag.glossing.letters import ACCENTS_END, FIRST_ACCENT, NOTHING, Letters
from simtag.glossing.text import Words
from simtag.text.hashing import ABSENT, find, mix

BEAM = 8
MARGIN = 12.0  # A path this far behind the best one to the same letter is given up.
_ACROSS_HYPHEN = -4.0
# Paths with a new stem have beams of their own, or those without would crowd them out. So have
# paths that end in a morpheme with no letters, of which two cannot follow each other.
_WITH_NEW, _AFTER_EMPTY, _LANES = 1, 2, 4
_PARENT, _ALLOMORPH, _MORPHEME, _HAS_STEM = range(4)


class Paths(NamedTuple):
    """Path i spells words[i] with the allomorphs offsets[i]:offsets[i + 1]."""

    words: Array
    offsets: Array
    allomorphs: Array
    lengths: Array


class _Pieces(NamedTuple):
    """All that the score of a stretch of letters depends on."""

    shapes: Array
    firsts: Array
    morphemes: Array
    changes: Array
    glosses: Array
    scores: Array
    opening: Array
    closing: Array
    lengths: Array

    @classmethod
    def of(cls, grammar: Grammar, letters: Letters) -> "_Pieces":
        own = grammar.inventory
        index, firsts = own.by_shape
        known = own.morphemes, own.changes, own.gloss_hashes, grammar.shape_scores
        return cls(index.slots, firsts, *known, *grammar.new_stems(letters))


def search(grammar: Grammar, words: Words, beam: int = BEAM, margin: float = MARGIN) -> Paths:
    """Up to `beam` paths for each word without a new stem, and then as many with one."""
    pieces = _Pieces.of(grammar, words.letters)
    return Paths(
        *_search(grammar.chain, pieces, *words.letters, words.cut, words.glosses, beam, margin)
    )


def path_scores(grammar: Grammar, words: Words, paths: Paths) -> tuple[Array, Array]:
    """Each part's two log-probabilities: that its morpheme comes there, and that it is so written.

    The last part's first one includes that of the word's ending.
    """
    pieces = _Pieces.of(grammar, words.letters)
    return _path_scores(grammar.chain, pieces, words.letters.starts, words.cut, *paths)


@helper
def _step(chain: Chain, left: int, right: int, has_stem: int) -> float:
    score = chain.steps[has_stem, chain.kinds[left], chain.kinds[right]]
    score += chain.unpaired[left] + chain.within_kind[right]
    pair = find(chain.pairs, mix(mix(1, left), right))
    return score if pair < 0 else max(score, chain.paired[pair])


@helper
def _written(pieces: _Pieces, allomorph: int, start: int, end: int, cut: bool) -> float:
    if allomorph == NEW:
        length = min(end - start, LONGEST_PIECE)
        return pieces.opening[start] + pieces.closing[end] + pieces.lengths[length]
    if cut and not pieces.changes[allomorph] and pieces.scores[allomorph] > IMPOSSIBLE:
        return 0.0
    return pieces.scores[allomorph]


@kernel
def _path_scores(
    chain: Chain,
    pieces: _Pieces,
    starts: Array,
    cut: Array,
    words: Array,
    offsets: Array,
    allomorphs: Array,
    lengths: Array,
) -> tuple[Array, Array]:
    steps, written, edge = np.empty(len(lengths)), np.empty(len(lengths)), len(chain.kinds) - 2
    for path in range(len(words)):
        start, left, has_stem = starts[words[path]], edge, 0
        for i in range(offsets[path], offsets[path + 1]):
            right = NEW if allomorphs[i] == NEW else pieces.morphemes[allomorphs[i]]
            steps[i] = _step(chain, left, right, has_stem)
            written[i] = _written(
                pieces, allomorphs[i], start, start + lengths[i], cut[words[path]]
            )
            start, left, has_stem = (
                start + lengths[i],
                right,
                has_stem | (chain.kinds[right] == STEM),
            )
        steps[offsets[path + 1] - 1] += _step(chain, left, edge, has_stem)
    return steps, written


@helper
def _extend(
    chain: Chain,
    scores: Array,
    paths: Array,
    tops: Array,
    beam: int,
    margin: float,
    source: int,
    target: int,
    allomorph: int,
    morpheme: int,
    gain: float,
) -> None:
    """Add a morpheme to the paths that end at one letter, and keep the best at another.

    A beam is `beam` places of `scores` and `paths`, best first.
    """
    for lane in range(_LANES if target > source else _AFTER_EMPTY):
        into = (lane | (morpheme == NEW)) & _WITH_NEW | _AFTER_EMPTY * (target == source)
        first, origin = (target * _LANES + into) * beam, (source * _LANES + lane) * beam
        for parent in range(origin, origin + beam):
            floor = max(scores[first + beam - 1], tops[target] - margin)
            if scores[parent] + gain <= floor:
                break
            has_stem = paths[parent, _HAS_STEM]
            score = (
                scores[parent] + gain + _step(chain, paths[parent, _MORPHEME], morpheme, has_stem)
            )
            if score <= floor:
                continue
            place = first + beam - 1
            while place > first and scores[place - 1] < score:
                scores[place] = scores[place - 1]
                for field in range(4):
                    paths[place, field] = paths[place - 1, field]
                place -= 1
            scores[place], tops[target] = score, max(tops[target], score)
            paths[place, _PARENT], paths[place, _ALLOMORPH] = parent, allomorph
            paths[place, _MORPHEME] = morpheme
            paths[place, _HAS_STEM] = has_stem | (chain.kinds[morpheme] == STEM)


@kernel
def _search(
    chain: Chain,
    pieces: _Pieces,
    codes: Array,
    starts: Array,
    ends: Array,
    hyphens: Array,
    cut: Array,
    glosses: Array,
    beam: int,
    margin: float,
) -> tuple[Array, Array, Array, Array]:
    longest, width, edge = 0, _LANES * beam, len(chain.kinds) - 2
    for word in range(len(starts)):
        longest = max(longest, ends[word] - starts[word])
    scores, tops = np.empty((longest + 2) * width), np.empty(longest + 2)
    paths = np.empty((len(scores), 4), np.int32)
    words, offsets = (
        np.empty(2 * beam * len(starts), np.int64),
        np.zeros(2 * beam * len(starts) + 1, np.int64),
    )
    allomorphs, lengths = (
        np.empty(4 * beam * len(codes), np.int32),
        np.empty(4 * beam * len(codes), np.int32),
    )
    found = 0
    for word in range(len(starts)):
        first, size = starts[word], ends[word] - starts[word]
        for i in range((size + 2) * width):
            scores[i] = IMPOSSIBLE / 2
        for i in range(size + 2):
            tops[i] = IMPOSSIBLE / 2
        scores[0], tops[0], paths[0, _MORPHEME], paths[0, _HAS_STEM] = 0, 0, edge, 0
        for i in range(size + 1):
            start, shape, cost = first + i, NOTHING, 0.0
            for j in range(i, size + 1 if tops[i] > IMPOSSIBLE / 2 else 0):
                end, wanted = first + j, glosses[start]
                if j > i:
                    shape = mix(shape, codes[end - 1])
                    cost += _ACROSS_HYPHEN * (j > i + 1 and hyphens[end - 1])
                closes = j > i and (j == size or hyphens[end])
                if cut[word] and not closes:
                    continue
                if j - i > LONGEST_PIECE and not cut[word] and i:
                    break
                number = find(pieces.shapes, shape)
                low, high = (
                    (pieces.firsts[number], pieces.firsts[number + 1]) if number >= 0 else (0, 0)
                )
                may_be_new = closes or (j > i and not FIRST_ACCENT <= codes[end] < ACCENTS_END)
                for k in range(low, high + may_be_new):
                    allomorph, morpheme = (k, pieces.morphemes[k]) if k < high else (NEW, NEW)
                    if (
                        wanted != ABSENT
                        and k < high
                        and (pieces.changes[k] or pieces.glosses[morpheme] != wanted)
                    ):
                        continue
                    gain = cost + _written(pieces, allomorph, start, end, cut[word])
                    _extend(
                        chain, scores, paths, tops, beam, margin, i, j, allomorph, morpheme, gain
                    )
                if cut[word]:
                    break
        _extend(chain, scores, paths, tops, beam, margin, size, size + 1, NEW, edge, 0.0)
        for last in range((size + 1) * width, (size + 1) * width + 2 * beam):
            if scores[last] <= max(tops[size + 1] - margin, IMPOSSIBLE / 2):
                continue
            place, count = paths[last, _PARENT], 0
            while place:
                place, count = paths[place, _PARENT], count + 1
            words[found], offsets[found + 1] = word, offsets[found] + count
            found, place = found + 1, paths[last, _PARENT]
            for part in range(offsets[found] - 1, offsets[found - 1] - 1, -1):
                parent = paths[place, _PARENT]
                allomorphs[part], lengths[part] = (
                    paths[place, _ALLOMORPH],
                    place // width - parent // width,
                )
                place = parent
    return (
        words[:found],
        offsets[: found + 1],
        allomorphs[: offsets[found]],
        lengths[: offsets[found]],
    )

"""The likeliest ways to spell a word with morphemes, by a beam search over its letters."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.glossing.grammar import IMPOSSIBLE, LONGEST_SHAPE, STEM, Bigrams, Grammar
from simtag.glossing.inventory import NEW
from simtag.glossing.letters import ACCENTS_END, FIRST_ACCENT, NOTHING, Letters
from simtag.glossing.text import WordTypes
from simtag.text.hashing import ABSENT, find, mix

BEAM = 8
MARGIN = 12.0  # A path this far behind the best one to the same letter is given up.
_ACROSS_HYPHEN = -4.0
# Paths with a new stem have beams of their own, or those without would crowd them out. So have
# paths that end in a morpheme with no letters, of which two cannot follow each other.
_WITH_NEW = 1
_AFTER_EMPTY = 2
_BEAMS = 4
_PARENT, _ALLOMORPH, _MORPHEME, _HAS_STEM = range(4)


class Spellouts(NamedTuple):
    """Path i spells words[i] with the allomorphs offsets[i]:offsets[i + 1]."""

    words: Array
    offsets: Array
    allomorphs: Array
    lengths: Array


class _ShapeTable(NamedTuple):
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
    def of(cls, grammar: Grammar, letters: Letters) -> "_ShapeTable":
        own = grammar.inventory
        index, firsts = own.by_shape
        known = own.morphemes, own.changes, own.gloss_hashes, grammar.shape_scores
        return cls(index.slots, firsts, *known, *grammar.new_stems(letters))


def search(
    grammar: Grammar, words: WordTypes, beam: int = BEAM, margin: float = MARGIN
) -> Spellouts:
    """Up to `beam` paths for each word without a new stem, and then as many with one."""
    table = _ShapeTable.of(grammar, words.letters)
    return Spellouts(
        *_search(grammar.bigrams, table, *words.letters, words.cut, words.glosses, beam, margin)
    )


def path_scores(grammar: Grammar, words: WordTypes, paths: Spellouts) -> tuple[Array, Array]:
    """Each part's two log-probabilities: that its morpheme comes there, and that it is so written.

    The last part's first one includes that of the word's ending.
    """
    table = _ShapeTable.of(grammar, words.letters)
    return _path_scores(grammar.bigrams, table, words.letters.starts, words.cut, *paths)


@helper
def _step(bigrams: Bigrams, left: int, right: int, has_stem: int) -> float:
    score = bigrams.steps[has_stem, bigrams.categories[left], bigrams.categories[right]]
    score += bigrams.unpaired[left] + bigrams.within_category[right]
    pair = find(bigrams.pairs, mix(mix(1, left), right))
    return score if pair < 0 else max(score, bigrams.paired[pair])


@helper
def _written(table: _ShapeTable, allomorph: int, start: int, end: int, cut: bool) -> float:
    if allomorph == NEW:
        length = min(end - start, LONGEST_SHAPE)
        return table.opening[start] + table.closing[end] + table.lengths[length]
    if cut and not table.changes[allomorph] and table.scores[allomorph] > IMPOSSIBLE:
        return 0.0
    return table.scores[allomorph]


@kernel
def _path_scores(
    bigrams: Bigrams,
    table: _ShapeTable,
    starts: Array,
    cut: Array,
    words: Array,
    offsets: Array,
    allomorphs: Array,
    lengths: Array,
) -> tuple[Array, Array]:
    steps = np.empty(len(lengths))
    written = np.empty(len(lengths))
    edge = len(bigrams.categories) - 2
    for path in range(len(words)):
        start = starts[words[path]]
        left = edge
        has_stem = 0
        for i in range(offsets[path], offsets[path + 1]):
            right = NEW if allomorphs[i] == NEW else table.morphemes[allomorphs[i]]
            steps[i] = _step(bigrams, left, right, has_stem)
            written[i] = _written(table, allomorphs[i], start, start + lengths[i], cut[words[path]])
            start = start + lengths[i]
            left = right
            has_stem = has_stem | (bigrams.categories[right] == STEM)
        steps[offsets[path + 1] - 1] += _step(bigrams, left, edge, has_stem)
    return steps, written


@helper
def _extend(
    bigrams: Bigrams,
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
    for beam_number in range(_BEAMS if target > source else _AFTER_EMPTY):
        into = (beam_number | (morpheme == NEW)) & _WITH_NEW | _AFTER_EMPTY * (target == source)
        first = (target * _BEAMS + into) * beam
        origin = (source * _BEAMS + beam_number) * beam
        for parent in range(origin, origin + beam):
            floor = max(scores[first + beam - 1], tops[target] - margin)
            if scores[parent] + gain <= floor:
                break
            has_stem = paths[parent, _HAS_STEM]
            score = (
                scores[parent] + gain + _step(bigrams, paths[parent, _MORPHEME], morpheme, has_stem)
            )
            if score <= floor:
                continue
            place = first + beam - 1
            while place > first and scores[place - 1] < score:
                scores[place] = scores[place - 1]
                for field in range(4):
                    paths[place, field] = paths[place - 1, field]
                place -= 1
            scores[place] = score
            tops[target] = max(tops[target], score)
            paths[place, _PARENT], paths[place, _ALLOMORPH] = parent, allomorph
            paths[place, _MORPHEME] = morpheme
            paths[place, _HAS_STEM] = has_stem | (bigrams.categories[morpheme] == STEM)


@kernel
def _search(
    bigrams: Bigrams,
    table: _ShapeTable,
    codes: Array,
    starts: Array,
    ends: Array,
    hyphens: Array,
    cut: Array,
    glosses: Array,
    beam: int,
    margin: float,
) -> tuple[Array, Array, Array, Array]:
    longest = 0
    width = _BEAMS * beam
    edge = len(bigrams.categories) - 2
    for word in range(len(starts)):
        longest = max(longest, ends[word] - starts[word])
    scores = np.empty((longest + 2) * width)
    tops = np.empty(longest + 2)
    paths = np.empty((len(scores), 4), np.int32)
    words = np.empty(2 * beam * len(starts), np.int64)
    offsets = np.zeros(2 * beam * len(starts) + 1, np.int64)
    allomorphs = np.empty(4 * beam * len(codes), np.int32)
    lengths = np.empty(4 * beam * len(codes), np.int32)
    found = 0
    for word in range(len(starts)):
        first = starts[word]
        size = ends[word] - starts[word]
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
                if j - i > LONGEST_SHAPE and not cut[word] and i:
                    break
                number = find(table.shapes, shape)
                low, high = (
                    (table.firsts[number], table.firsts[number + 1]) if number >= 0 else (0, 0)
                )
                may_be_new = closes or (j > i and not FIRST_ACCENT <= codes[end] < ACCENTS_END)
                for k in range(low, high + may_be_new):
                    allomorph, morpheme = (k, table.morphemes[k]) if k < high else (NEW, NEW)
                    if (
                        wanted != ABSENT
                        and k < high
                        and (table.changes[k] or table.glosses[morpheme] != wanted)
                    ):
                        continue
                    gain = cost + _written(table, allomorph, start, end, cut[word])
                    _extend(
                        bigrams, scores, paths, tops, beam, margin, i, j, allomorph, morpheme, gain
                    )
                if cut[word]:
                    break
        _extend(bigrams, scores, paths, tops, beam, margin, size, size + 1, NEW, edge, 0.0)
        for last in range((size + 1) * width, (size + 1) * width + 2 * beam):
            if scores[last] <= max(tops[size + 1] - margin, IMPOSSIBLE / 2):
                continue
            place, count = paths[last, _PARENT], 0
            while place:
                place = paths[place, _PARENT]
                count = count + 1
            words[found] = word
            offsets[found + 1] = offsets[found] + count
            found = found + 1
            place = paths[last, _PARENT]
            for part in range(offsets[found] - 1, offsets[found - 1] - 1, -1):
                parent = paths[place, _PARENT]
                allomorphs[part] = paths[place, _ALLOMORPH]
                lengths[part] = place // width - parent // width
                place = parent
    return (
        words[:found],
        offsets[: found + 1],
        allomorphs[: offsets[found]],
        lengths[: offsets[found]],
    )

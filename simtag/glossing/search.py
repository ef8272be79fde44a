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
_ACROSS_HYPHEN = -4.0  # For a morpheme with a hyphen of the written word inside it.
_UNREACHED = IMPOSSIBLE / 2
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
    def of(cls, grammar: Grammar, letters: Letters) -> _ShapeTable:
        own = grammar.inventory
        index, firsts = own.by_shape
        known = own.morphemes, own.changes, own.gloss_hashes, grammar.shape_scores
        return cls(index.slots, firsts, *known, *grammar.new_stems(letters))


class _Lattice(NamedTuple):
    """Each position in a word has _BEAMS beams. A beam is `beam` places for paths, best first."""

    scores: Array
    paths: Array  # A place's _PARENT, _ALLOMORPH, _MORPHEME and _HAS_STEM.
    tops: Array  # The best score at each position.
    beam: int
    margin: float


def search(
    grammar: Grammar, words: WordTypes, beam: int = BEAM, margin: float = MARGIN
) -> Spellouts:
    """Up to `beam` paths for each word without a new stem, and then as many with one."""
    table = _ShapeTable.of(grammar, words.letters)
    longest = int((words.letters.ends - words.letters.starts).max(initial=0))
    places = (longest + 2) * _BEAMS * beam
    fields = np.empty((places, 4), np.int32)
    lattice = _Lattice(np.empty(places), fields, np.empty(longest + 2), beam, float(margin))
    found = _search(grammar.bigrams, table, lattice, words.letters, words.cut, words.glosses)
    return Spellouts(*found)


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
    pair = -1 if min(left, right) == NEW else find(bigrams.pairs, mix(mix(1, left), right))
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
            start += lengths[i]
            left = right
            has_stem |= bigrams.categories[right] == STEM
        steps[offsets[path + 1] - 1] += _step(bigrams, left, edge, has_stem)
    return steps, written


@helper
def _extend(
    bigrams: Bigrams,
    lattice: _Lattice,
    source: int,
    target: int,
    allomorph: int,
    morpheme: int,
    gain: float,
) -> None:
    """Add a morpheme to the paths that end at one position, and keep the best at another."""
    scores, paths, tops, beam, margin = lattice
    if tops[source] + gain <= tops[target] - margin:
        return
    for number in range(_BEAMS if target > source else _AFTER_EMPTY):
        with_new = (number | (morpheme == NEW)) & _WITH_NEW
        first = (target * _BEAMS + with_new + _AFTER_EMPTY * (target == source)) * beam
        origin = (source * _BEAMS + number) * beam
        for parent in range(origin, origin + beam):
            floor = max(scores[first + beam - 1], tops[target] - margin)
            score = scores[parent] + gain
            if score <= floor:
                break
            has_stem = paths[parent, _HAS_STEM]
            score += _step(bigrams, paths[parent, _MORPHEME], morpheme, has_stem)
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
            paths[place, _PARENT] = parent
            paths[place, _ALLOMORPH] = allomorph
            paths[place, _MORPHEME] = morpheme
            paths[place, _HAS_STEM] = has_stem | (bigrams.categories[morpheme] == STEM)


@helper
def _extend_from(
    bigrams: Bigrams,
    table: _ShapeTable,
    lattice: _Lattice,
    letters: Letters,
    word: int,
    source: int,
    cut: bool,
    wanted: int,
) -> None:
    """Try every morpheme that can begin at this position. `wanted` is a given gloss, or ABSENT."""
    first = letters.starts[word]
    size = letters.ends[word] - first
    shape, cost = NOTHING, 0.0
    for target in range(source, size + 1):
        end, length = first + target, target - source
        if length:
            shape = mix(shape, letters.codes[end - 1])
            cost += _ACROSS_HYPHEN * (length > 1 and letters.hyphens[end - 1])
        closes = length > 0 and (target == size or letters.hyphens[end])
        if cut and not closes:
            continue
        if length > LONGEST_SHAPE and source and not cut:
            break
        number = find(table.shapes, shape)
        low = table.firsts[number]
        high = table.firsts[number + 1] if number >= 0 else low
        may_be_new = closes or (length > 0 and not FIRST_ACCENT <= letters.codes[end] < ACCENTS_END)
        for row in range(low, high + may_be_new):
            allomorph, morpheme = (row, table.morphemes[row]) if row < high else (NEW, NEW)
            bound = wanted != ABSENT and row < high
            if not bound or (table.glosses[morpheme] == wanted and not table.changes[row]):
                gain = cost + _written(table, allomorph, first + source, end, cut)
                _extend(bigrams, lattice, source, target, allomorph, morpheme, gain)
        if cut:
            break


@helper
def _trace(lattice: _Lattice, last: int, allomorphs: Array, lengths: Array, start: int) -> int:
    """Write out the path that ends at place `last`, and return where its parts end."""
    paths, width = lattice.paths, _BEAMS * lattice.beam
    place, end = last, start
    while place:
        place = paths[place, _PARENT]
        end += 1
    place = last
    for part in range(end - 1, start - 1, -1):
        parent = paths[place, _PARENT]
        allomorphs[part] = paths[place, _ALLOMORPH]
        lengths[part] = place // width - parent // width
        place = parent
    return end


@kernel
def _search(
    bigrams: Bigrams,
    table: _ShapeTable,
    lattice: _Lattice,
    letters: Letters,
    cut: Array,
    glosses: Array,
) -> tuple[Array, Array, Array, Array]:
    scores, paths, tops, beam, margin = lattice
    width = _BEAMS * beam
    edge = len(bigrams.categories) - 2
    words = np.empty(2 * beam * len(cut), np.int64)
    offsets = np.zeros(len(words) + 1, np.int64)
    allomorphs = np.empty(4 * beam * len(letters.codes), np.int32)
    lengths = np.empty(len(allomorphs), np.int32)
    found = 0
    for word in range(len(cut)):
        first = letters.starts[word]
        size = letters.ends[word] - first
        for place in range((size + 2) * width):
            scores[place] = _UNREACHED
        for position in range(size + 2):
            tops[position] = _UNREACHED
        scores[0] = tops[0] = 0
        paths[0, _MORPHEME] = edge
        paths[0, _HAS_STEM] = 0
        for position in range(size + 1):
            if tops[position] > _UNREACHED:
                wanted = glosses[first + position]
                _extend_from(bigrams, table, lattice, letters, word, position, cut[word], wanted)
        _extend(bigrams, lattice, size, size + 1, NEW, edge, 0.0)
        for place in range((size + 1) * width, (size + 1) * width + 2 * beam):
            if scores[place] > max(tops[size + 1] - margin, _UNREACHED):
                last = paths[place, _PARENT]
                words[found] = word
                offsets[found + 1] = _trace(lattice, last, allomorphs, lengths, offsets[found])
                found += 1
    parts = offsets[found]
    return words[:found], offsets[: found + 1], allomorphs[:parts], lengths[:parts]

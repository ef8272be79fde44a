"""Where tokens and sentences begin.

The `rules` score each doubtful place +1 (cut) or -1. Weights learned from the
annotation are added to that, so an annotation that agrees with the rules changes nothing. No
decision looks back past the start of its sentence, so text can be split there into batches.
"""

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.system import limits
from simtag.text import characters as c
from simtag.text.atoms import CUT, PHRASE, TIGHT, Atoms
from simtag.text.characters import base_letter
from simtag.text.hashing import find, mix
from simtag.text.rules import (
    INSIDE,
    SENTENCE,
    TOKEN,
    WORDLIKE,
    ends_sentence,
    joins,
    letters_of,
    tight,
)

FEATURES = 15  # Saved weights hang on these features, and on the caps on lengths in them.


@helper
def _kind(entry: int) -> int:
    """Word, number, link, or the symbol itself."""
    return -(entry & WORDLIKE) if entry & WORDLIKE else base_letter(entry)


@helper
def _place(atoms: Atoms, i: int, cut: int) -> int:
    """The first feature, and a part of every other: the kinds that meet before atom i."""
    gap = int(atoms.gaps[i] == TIGHT)
    return mix(mix(2 * cut + gap, _kind(atoms.entries[i - 1]) << 2), _kind(atoms.entries[i]))


@helper
def _views(data: Array, table: Array, atoms: Atoms, i: int, first: int) -> tuple[int, int, int]:
    """An atom's kind, shape and text."""
    if not first <= i < len(atoms.gaps):
        return 0, 0, 0
    entry = atoms.entries[i]
    text, length, capitals = letters_of(data, table, atoms, i)
    kind = _kind(entry)
    case = (entry & (c.UPPER | c.LOWER)) + min(capitals, 2)
    return kind, mix(kind << 20, case * 8 + min(length, 5)), text


@helper
def _describe(
    data: Array, table: Array, atoms: Atoms, i: int, first: int, cut: int, line: int, out: Array
) -> None:
    """The features of a cut before atom i."""
    kind2, shape2, text2 = _views(data, table, atoms, i - 2, first)
    _, shape1, text1 = _views(data, table, atoms, i - 1, first)
    _, shape0, text0 = _views(data, table, atoms, i, first)
    follows = i + 1 < len(atoms.gaps) and atoms.gaps[i + 1] < line
    kind, shape, text = _views(data, table, atoms, i + 1 if follows else -1, first)
    before, after = int(tight(atoms, i - 1, first)), int(tight(atoms, i + 1, first))
    case0 = atoms.entries[i] & (c.UPPER | c.LOWER)
    case = atoms.entries[i + 1] & (c.UPPER | c.LOWER) if follows else 0
    place = _place(atoms, i, cut)
    left, right = mix(place, before + 2), mix(place, after + 4)
    features = (
        mix(left, after) if cut == TOKEN else mix(place, case0),
        mix(mix(left, kind2), case0),
        mix(mix(right, kind), case),
        mix(mix(mix(mix(left, after), kind2), kind), case0),
        mix(mix(left, shape2), case0),
        mix(right, shape1),
        mix(mix(right, shape1), shape if cut == TOKEN else shape0),
        mix(mix(mix(mix(mix(left, after), shape2), shape1), shape0), shape),
        mix(place, text1) if cut == TOKEN else mix(place, min((i - first) // 3, 6)),
        mix(mix(place, text0), case0),
        mix(left, text2),
        mix(right, text),
        mix(mix(mix(right, text1), text0), text if after else 0),
        mix(mix(mix(left, text2 if before else 0), text1), text0),
    )
    out[0] = place
    for slot in range(1, FEATURES):
        out[slot] = mix(features[slot - 1], slot)


@kernel
def mark(
    data: Array,
    table: Array,
    atoms: Atoms,
    slots: Array,
    weights: Array,
    line: int,
    cut_tokens: bool,
    cut_sentences: bool,
    gold: Array,
    examples: Array,
) -> tuple[Array, int]:
    """Mark each atom as INSIDE a token, or the start of a TOKEN or a SENTENCE.

    A gap of at least `line` ends a sentence. Given `gold` marks, this follows them and writes
    each doubtful place to `examples`: features, kind of cut, the rules' answer and the right one.
    """
    marks = np.empty(len(atoms.gaps), np.uint8)
    features = np.empty(FEATURES, np.int64)
    first = tokens = seen = 0
    for i in range(len(marks)):
        gap, entry = atoms.gaps[i], atoms.entries[i]
        marks[i] = SENTENCE if gap >= line else TOKEN if gap != TIGHT or entry & CUT else INSIDE
        may_end = cut_sentences and (not atoms.entries[i - 1] & WORDLIKE or entry & PHRASE != 0)
        for cut in range(TOKEN, SENTENCE + 1 if may_end or gap == TIGHT else TOKEN):
            if marks[i] != cut - 1:
                continue
            if cut == TOKEN and cut_tokens:
                answer = not joins(data, table, atoms, i, first)
            elif cut == SENTENCE and may_end:
                answer = ends_sentence(atoms, marks, i, first)
                if gap == TIGHT and not answer:
                    break
            else:
                break
            taught = find(slots, _place(atoms, i, cut)) >= 0
            if len(gold) or taught:
                _describe(data, table, atoms, i, first, cut, line, features)
            if len(gold):
                for slot in range(FEATURES):
                    examples[seen, slot] = features[slot]
                examples[seen, FEATURES], examples[seen, FEATURES + 1] = cut, answer
                examples[seen, FEATURES + 2] = answer = gold[i] >= cut
                seen += 1
            elif taught:
                score = 1.0 if answer else -1.0
                for slot in range(1, FEATURES):
                    number = find(slots, features[slot])
                    score += weights[number] if number >= 0 else 0.0
                answer = score > 0
            marks[i] += answer
        if len(gold):
            marks[i] = gold[i]
        if marks[i] != INSIDE:
            length = atoms.starts[i] - atoms.starts[first]
            if tokens >= limits.SENTENCE_TOKENS or length >= limits.SENTENCE_BYTES:
                marks[i] = SENTENCE
            if marks[i] == SENTENCE:
                first, tokens = i, 0
            tokens += 1
    return marks, seen

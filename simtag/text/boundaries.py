"""Where tokens and sentences begin.

Rules on Unicode properties score each doubtful place +1 (cut) or -1. Weights learned from the
annotation are added to that, so an annotation that agrees with the rules changes nothing. No
decision looks back past the start of its sentence, so text can be split there into batches.
"""

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.system import limits
from simtag.text import characters as c
from simtag.text.atoms import LINK, SPACED, TIGHT, Atoms
from simtag.text.characters import base_letter, decode
from simtag.text.hashing import find, mix

INSIDE, TOKEN, SENTENCE = range(3)
FEATURES = 15

_DOT, _HASH, _AT, _AMPERSAND, _UNDERSCORE = b".#@&_"
_IN_NUMBERS = (*b".,:/", 0x66B, 0x66C)
_MIDDLE_DOT, _GERESH, _GERSHAYIM = 0xB7, 0x5F3, 0x5F4
_ETHIOPIC_SPACE = 0x1361
_WORDLIKE = c.ALPHANUMERIC | LINK


@helper
def _tight(atoms: Atoms, i: int, first: int) -> bool:
    """Whether atom i touches the one before it in this sentence."""
    return first < i < len(atoms.gaps) and atoms.gaps[i] == TIGHT


@helper
def _spelling(data: Array, table: Array, atoms: Atoms, i: int) -> tuple[int, int, int]:
    """An atom's hash without case and marks, its length in letters, and its number of capitals."""
    position, state, length, capitals = atoms.starts[i], 0, 0, 0
    while position < atoms.ends[i]:
        code, position = decode(data, position)
        if not table[code] & c.MARK:
            state = mix(state, base_letter(table[code]))
            length += 1
            capitals += table[code] & c.UPPER != 0
    return state, length, capitals


@helper
def _connects(data: Array, table: Array, atoms: Atoms, i: int, first: int) -> bool:
    """Whether symbol i joins the atoms on both sides into one token."""
    if not (_tight(atoms, i, first) and _tight(atoms, i + 1, first)):
        return False
    left, entry, right = atoms.entries[i - 1], atoms.entries[i], atoms.entries[i + 1]
    symbol = base_letter(entry)
    if not (left & c.ALPHANUMERIC and right & c.ALPHANUMERIC):
        return False
    if entry & (c.APOSTROPHE | c.HYPHEN) or symbol in (_UNDERSCORE, _MIDDLE_DOT, _GERSHAYIM):
        return True
    if left & right & c.DIGIT:
        return symbol in _IN_NUMBERS
    if symbol == _DOT and left & right & c.LETTER:
        return bool(right & c.LOWER) or _spelling(data, table, atoms, i - 1)[1] <= 2
    return symbol == _AMPERSAND and bool(left & right & c.UPPER)


@helper
def _rule_joins(data: Array, table: Array, atoms: Atoms, i: int, first: int) -> bool:
    """Whether the rules keep atom i in one token with the atom that it touches."""
    left, right = atoms.entries[i - 1], atoms.entries[i]
    if left & (c.ALPHANUMERIC | c.GLOTTAL) and right & (c.ALPHANUMERIC | c.GLOTTAL):
        return True
    if not (left | right) & _WORDLIKE:
        single = left & (c.OPENER | c.CLOSER | c.QUOTE | c.PICTURE | c.FLAG)
        return base_letter(left) == base_letter(right) and not single
    if _connects(data, table, atoms, i if left & _WORDLIKE else i - 1, first):
        return True
    if right & c.LETTER and base_letter(left) in (_HASH, _AT):
        return not _tight(atoms, i - 1, first)
    if left & c.LETTER and base_letter(right) == _DOT:
        if _spelling(data, table, atoms, i - 1)[1] > 1:
            return False
        if _tight(atoms, i - 1, first):  # The last dot of "e.g."
            return base_letter(atoms.entries[i - 2]) == _DOT
        spaced = i + 1 < len(atoms.gaps) and atoms.gaps[i + 1] == SPACED
        return spaced and bool(left & atoms.entries[i + 1] & c.UPPER)  # An initial.
    return bool(left & c.LETTER) and base_letter(right) == _GERESH


@helper
def _rule_ends(atoms: Atoms, marks: Array, i: int, first: int) -> bool:
    """Whether the rules end the sentence before atom i."""
    entries, entry = atoms.entries, atoms.entries[i]
    if entry & (c.TERMINAL | c.PAUSE):
        return False
    closes = entry & (c.CLOSER | c.QUOTE) and not entry & c.OPENER
    if closes and not _tight(atoms, i + 1, first):
        return False
    last = i - 1
    while last > max(first, i - 5) and entries[last] & (c.CLOSER | c.QUOTE):
        last -= 1
    symbol = base_letter(entries[last])
    if last == first:
        return False
    doubled = symbol == _ETHIOPIC_SPACE and marks[last] == INSIDE
    if not (entries[last] & c.TERMINAL or doubled):
        return False
    if marks[last] == INSIDE and entries[last - 1] & _WORDLIKE:  # An abbreviation's dot.
        return False
    if last == first + 1 and symbol == _DOT and entries[first] & c.DIGIT:  # A list number.
        return False
    if atoms.gaps[i] == TIGHT and (symbol < 128 or not entry & c.LETTER):
        return False
    # In text that has capitals, a small letter goes on with the sentence.
    return not entry & c.LOWER or bool(entries[first] & c.LOWER)


@helper
def _kind(entry: int) -> int:
    """Word, number, link, or the symbol itself."""
    return -(entry & _WORDLIKE) if entry & _WORDLIKE else base_letter(entry)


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
    text, length, capitals = _spelling(data, table, atoms, i)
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
    before, after = int(_tight(atoms, i - 1, first)), int(_tight(atoms, i + 1, first))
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
        gap = atoms.gaps[i]
        marks[i] = SENTENCE if gap >= line else TOKEN if gap != TIGHT else INSIDE
        for cut in range(TOKEN, SENTENCE + 1):
            if marks[i] != cut - 1:
                continue
            if cut == TOKEN and cut_tokens:
                answer = not _rule_joins(data, table, atoms, i, first)
            elif cut == SENTENCE and cut_sentences and not atoms.entries[i - 1] & _WORDLIKE:
                answer = _rule_ends(atoms, marks, i, first)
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

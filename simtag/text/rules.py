"""Where tokens and sentences end, going by the classes of characters alone."""

from logdice.compiled import Array, helper
from simtag.text import characters as c
from simtag.text.atoms import LINK, SPACED, TIGHT, Atoms
from simtag.text.characters import base_letter, decode
from simtag.text.hashing import mix

INSIDE, TOKEN, SENTENCE = range(3)
WORDLIKE = c.ALPHANUMERIC | LINK
MAX_MARKS = 4  # In a row: closing quotes after a full stop, or marks that spell one sound.
ABBREVIATED = 2  # At most so many letters before the inner dot of "Ph.D".

_DOT, _HASH, _AT, _AMPERSAND, _UNDERSCORE, _COLON, _SEMICOLON, _BAR = b".#@&_:;|"
_IN_NUMBERS = (*b".,:/", 0x66B, 0x66C)
_MIDDLE_DOT, _GERESH, _GERSHAYIM = 0xB7, 0x5F3, 0x5F4
_ETHIOPIC_SPACE, _OPENING_QUOTE = 0x1361, 0x201C
_GREEK, _ARMENIAN, _INDIC, _ETHIOPIC = (
    (0x370, 0x400), (0x530, 0x590), (0x900, 0xE00), (0x1200, 0x13A0),
)  # fmt: skip


@helper
def tight(atoms: Atoms, i: int, first: int) -> bool:
    """Whether atom i touches the one before it in this sentence."""
    return first < i < len(atoms.gaps) and atoms.gaps[i] == TIGHT


@helper
def letters_of(data: Array, table: Array, atoms: Atoms, i: int) -> tuple[int, int, int]:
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
    if not (tight(atoms, i, first) and tight(atoms, i + 1, first)):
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
        return bool(right & c.LOWER) or letters_of(data, table, atoms, i - 1)[1] <= ABBREVIATED
    return symbol == _AMPERSAND and bool(left & right & c.UPPER)


@helper
def _reach(atoms: Atoms, i: int, step: int, first: int) -> tuple[bool, int, bool]:
    """Going from atom i over marks that may be letters: whether that leads to a letter, the
    bits of those marks, and whether all of them may stand inside a word."""
    bits, inner = 0, True
    for _ in range(MAX_MARKS + 1):
        entry = atoms.entries[i]
        if not entry & (c.IN_SPELLING | c.APOSTROPHE):
            return entry & c.LETTER != 0, bits, inner
        bits, inner = bits | entry, inner and entry & (c.IN_WORD | c.APOSTROPHE) != 0
        if not tight(atoms, max(i, i + step), first):
            break
        i += step
    return False, bits, inner


@helper
def _spells(atoms: Atoms, i: int, first: int) -> bool:
    """Whether marks that are letters hold atom i to the one before it."""
    follows_letter, left, left_inner = _reach(atoms, i - 1, -1, first)
    precedes_letter, right, right_inner = _reach(atoms, i, 1, first)
    if not (follows_letter and precedes_letter):
        return bool(
            (precedes_letter and left & c.STARTS_WORD) or (follows_letter and right & c.ENDS_WORD)
        )
    if left_inner and right_inner:
        return True
    if left and right:
        return False
    # A mark that is known only at the edges of words belongs to a clitic, the shorter neighbour.
    mark, edges = i - 1 if left else i, (left | right) & (c.STARTS_WORD | c.ENDS_WORD)
    before, after = (
        atoms.ends[mark - 1] - atoms.starts[mark - 1],
        atoms.ends[mark + 1] - atoms.starts[mark + 1],
    )
    enclitic = edges == c.STARTS_WORD or (edges != c.ENDS_WORD and after < before)
    return edges != 0 and enclitic == (left != 0)


@helper
def joins(data: Array, table: Array, atoms: Atoms, i: int, first: int) -> bool:
    """Whether the rules keep atom i in one token with the atom that it touches."""
    left, right = atoms.entries[i - 1], atoms.entries[i]
    if left & (c.ALPHANUMERIC | c.GLOTTAL) and right & (c.ALPHANUMERIC | c.GLOTTAL):
        return True
    if (left | right) & (c.IN_SPELLING | c.APOSTROPHE) and _spells(atoms, i, first):
        return True
    if not (left | right) & WORDLIKE:
        single = left & (c.OPENER | c.CLOSER | c.QUOTE | c.PICTURE | c.FLAG)
        return base_letter(left) == base_letter(right) and not single
    if _connects(data, table, atoms, i if left & WORDLIKE else i - 1, first):
        return True
    if right & c.LETTER and base_letter(left) in (_HASH, _AT):
        return not tight(atoms, i - 1, first)
    if left & c.LETTER and base_letter(right) == _DOT:
        if letters_of(data, table, atoms, i - 1)[1] > 1:
            return False
        if tight(atoms, i - 1, first):  # The last dot of "e.g."
            return base_letter(atoms.entries[i - 2]) == _DOT
        spaced = i + 1 < len(atoms.gaps) and atoms.gaps[i + 1] == SPACED
        return spaced and bool(left & atoms.entries[i + 1] & c.UPPER)  # An initial.
    return bool(left & c.LETTER) and base_letter(right) == _GERESH


@helper
def _within(letter: int, script: tuple[int, int]) -> bool:
    return script[0] <= letter < script[1]


@helper
def _is_stop(atoms: Atoms, marks: Array, i: int, first: int) -> bool:
    """Whether atom i is terminal, or what keyboards offer for a stop of the script before it."""
    entry, doubled = atoms.entries[i], marks[i] == INSIDE
    symbol, letter = base_letter(entry), base_letter(atoms.entries[max(i - 1 - doubled, first)])
    if entry & c.TERMINAL or (doubled and (entry & c.TERMINAL_TWICE or symbol == _ETHIOPIC_SPACE)):
        return True
    if symbol == _COLON:
        return _within(letter, _ETHIOPIC) if doubled else _within(letter, _ARMENIAN)
    if symbol == _SEMICOLON:
        return _within(letter, _GREEK)
    return symbol == _BAR and _within(letter, _INDIC)


@helper
def _begins_without_space(stop: int, entry: int) -> bool:
    """Whether a sentence may begin with this atom right after that stop."""
    if stop < 0x80:  # These also stand in abbreviations, file names and code.
        return stop != _DOT and entry & (c.LETTER | c.UPPER | c.LOWER) == c.LETTER
    return bool(entry & (WORDLIKE | c.OPENER)) or base_letter(entry) == _OPENING_QUOTE


@helper
def ends_sentence(atoms: Atoms, marks: Array, i: int, first: int) -> bool:
    """Whether the rules end the sentence before atom i."""
    entries, entry = atoms.entries, atoms.entries[i]
    spelled = entry & c.STARTS_WORD and _reach(atoms, i, 1, first)[0]
    if entry & (c.TERMINAL | c.PAUSE) and not spelled:
        return False
    closes = entry & (c.CLOSER | c.QUOTE) and not entry & c.OPENER
    if closes and not tight(atoms, i + 1, first):
        return False
    last = i - 1
    while last > max(first, i - 1 - MAX_MARKS) and entries[last] & (c.CLOSER | c.QUOTE):
        last -= 1
    symbol = base_letter(entries[last])
    if last == first or not _is_stop(atoms, marks, last, first):
        return False
    if marks[last] == INSIDE and entries[last - 1] & WORDLIKE:  # An abbreviation's dot.
        return False
    if last == first + 1 and symbol == _DOT and entries[first] & c.DIGIT:  # A list number.
        return False
    if atoms.gaps[i] == TIGHT and not _begins_without_space(symbol, entry):
        return False
    # In text that has capitals, a small letter goes on with the sentence.
    return not entry & c.LOWER or bool(entries[first] & c.LOWER or entries[last] & c.ANY_CASE)

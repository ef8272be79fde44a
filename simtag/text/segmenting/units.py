"""Units are what words are made of: clusters of letters, or syllables that stand between spaces."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text import characters as c
from simtag.text.atoms import CUT, NEW_LINE, PHRASE, SPACED, TIGHT, Atoms
from simtag.text.characters import base_letter, decode
from simtag.text.hashing import mix
from simtag.text.spelling import BARE, KEY, Spelling
from simtag.text.strings import Strings

# What lies before a unit: no choice for the segmenter, a choice, or one where the script changes.
FIXED, OPEN, SEAM = range(3)
# A line with so many spaces between letters, and no more units from one to the next than so
# many words have, has been segmented already.
MIN_SPACES, SPACED_WORDS = 3, 1.3

_BLANK, _NO_BREAK = 0x20, 0xA0
_SCRIPT_BITS = 7  # Scripts mostly take blocks of 128 code points.
_KANA, _KATAKANA, _HAN = 0x3040, 0x30A0, 0x3400


class Scope(NamedTuple):
    """Where the annotation's words do not follow its spaces."""

    letters: int  # Words may begin inside runs of letters that have this class; 0 for none.
    spaces: bool  # Words may hold spaces.
    word_units: float = 0.0  # The mean size of a word; 0 not to look for segmented lines.


class Units(NamedTuple):
    atoms: Atoms
    places: Array
    keys: Array  # A hash of each unit's spelling,
    shapes: Array  # and of its script, case and marks.


def find_units(data: Array, table: Array, spelling: Spelling, atoms: Atoms, scope: Scope) -> Units:
    *fields, places, shapes = _split(data, table, atoms, scope.letters, scope.spaces)
    units = Atoms(*fields)
    if scope.word_units:
        _close_segmented_lines(units, places, SPACED_WORDS * scope.word_units)
    slots, rows = spelling.type_slots(Strings(data, units.starts, units.ends))
    # Syllables between spaces are often typed without their marks.
    keys = slots[:, KEY if scope.letters else BARE][rows]
    spelled = units.entries & (c.LETTER if scope.spaces else scope.letters) != 0
    return Units(units, places, np.where(spelled, keys, shapes), shapes)


def joined(units: Units, inside: Array) -> Atoms:
    """The words as atoms, given the units that go on with a word."""
    return Atoms(*_join(units.atoms, units.places, inside))


@helper
def _script(entry: int) -> int:
    letter = base_letter(entry)
    if not entry & c.UNSPACED:
        return 0
    if letter >= _KANA:
        return _HAN if letter >= _HAN else _KATAKANA if letter >= _KATAKANA else _KANA
    return letter >> _SCRIPT_BITS


@helper
def _cluster(data: Array, table: Array, position: int, end: int) -> tuple[int, int, int]:
    """The end of a letter with its marks, their classes, and a hash of all but a consonant."""
    code, position = decode(data, position)
    classes = table[code]
    shape = code if classes & (c.LEADING | c.TRAILING) and code < 0xF00 else 0
    while position < end:
        code, after = decode(data, position)
        if not table[code] & c.MARK:
            break
        # A mark from outside the script, such as the dot after a Tibetan syllable, closes it.
        classes = classes | table[code] if table[code] & c.UNSPACED else classes & ~c.LEADING
        shape, position = mix(shape, code) if table[code] & c.UNSPACED else shape, after
    return position, classes, shape


@helper
def _place(data: Array, atoms: Atoms, i: int, letters: int, spaces: bool) -> int:
    left, right = atoms.entries[i - 1], atoms.entries[i]
    if not (i and left & c.ALPHANUMERIC and right & c.ALPHANUMERIC):
        return FIXED
    if atoms.gaps[i] == TIGHT:
        return OPEN if left & right & letters else SEAM if (left | right) & letters else FIXED
    code, after = decode(data, atoms.ends[i - 1])
    return OPEN if spaces and code in (_BLANK, _NO_BREAK) and after == atoms.starts[i] else FIXED


@kernel
def _split(
    data: Array, table: Array, atoms: Atoms, letters: int, spaces: bool
) -> tuple[Array, ...]:
    size = len(data) if letters else len(atoms.starts)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    entries, shapes = np.empty(size, np.int64), np.empty(size, np.int64)
    gaps, places = np.empty(size, np.uint8), np.empty(size, np.uint8)
    count = 0
    for i in range(len(atoms.starts)):
        position, end, entry, gap = atoms.starts[i], atoms.ends[i], atoms.entries[i], atoms.gaps[i]
        place, divided = (
            _place(data, atoms, i, letters, spaces),
            entry & letters and entry & c.LETTER,
        )
        phrase = gap == SPACED and data[position - 1] == _BLANK
        if phrase and entry & atoms.entries[i - 1] & letters & c.UNSPACED:
            entry |= PHRASE
        held = False
        while position < end:
            after, classes, shape = end, entry, 0
            if divided:
                after, classes, shape = _cluster(data, table, position, end)
            if position > atoms.starts[i] and (held or classes & c.TRAILING):
                shapes[count - 1] = mix(shapes[count - 1], shape)
            else:
                if position > atoms.starts[i]:
                    entry, gap, place = table[decode(data, position)[0]], TIGHT, OPEN
                # A capital says little at the start of a stretch, which may be that of a sentence.
                case = entry & c.UPPER and 1 + (place == FIXED)
                kind = (entry & c.ALPHANUMERIC) << 4 | case << 1 | (place == OPEN and gap != TIGHT)
                starts[count], entries[count], gaps[count] = position, entry, gap
                places[count], shapes[count] = place, mix(mix(kind << 32, _script(entry)), shape)
                count += 1
            ends[count - 1], position, held = after, after, classes & c.LEADING != 0
    return (
        starts[:count], ends[:count], entries[:count], gaps[:count], places[:count], shapes[:count],
    )  # fmt: skip


@kernel
def _close_segmented_lines(units: Atoms, places: Array, most: float) -> None:
    first = spaces = runs = size = 0
    for i in range(len(places) + 1):
        if i == len(places) or units.gaps[i] >= NEW_LINE:
            if spaces >= MIN_SPACES and size <= most * runs:
                for j in range(first, i):
                    places[j], units.entries[j] = FIXED, units.entries[j] & ~PHRASE
            first, spaces, runs, size = i, 0, 0, 0
        if i < len(places) and units.entries[i] & c.UNSPACED:
            size, runs = size + 1, runs + (places[i] != OPEN or units.gaps[i] != TIGHT)
            spaces += units.gaps[i] == SPACED and units.entries[i - 1] & c.UNSPACED != 0


@kernel
def _join(units: Atoms, places: Array, inside: Array) -> tuple[Array, Array, Array, Array]:
    starts, ends = np.empty(len(places), np.int64), np.empty(len(places), np.int64)
    entries, gaps = np.empty(len(places), np.int64), np.empty(len(places), np.uint8)
    count = 0
    for i in range(len(places)):
        if places[i] == FIXED or not inside[i]:
            starts[count], gaps[count] = units.starts[i], units.gaps[i]
            entries[count] = units.entries[i] | CUT * (places[i] != FIXED)
            count += 1
        ends[count - 1] = units.ends[i]
    return starts[:count], ends[:count], entries[:count], gaps[:count]

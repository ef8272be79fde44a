"""Hard-wrapped text: telling it, and joining its lines and the words that they break."""

from itertools import pairwise

import numpy as np
import regex

from logdice.compiled import Array, helper, kernel
from simtag.text import characters as c
from simtag.text.atoms import NEW_LINE, TIGHT, Atoms, find_atoms
from simtag.text.hashing import find, mix
from simtag.text.rules import letters_of

MIN_BREAKS = 4  # Line ends inside paragraphs; fewer show nothing.
WIDTHS = (25, 135)  # In characters. Narrower lines are a list, and no printer had wider ones.
FULL = 0.85  # The share of the width that a line and the next word fill, even in uneven type.
MOSTLY_FULL = 0.7  # The share of such lines. Headings, and paragraphs' last lines, are short.
MAX_PUNCTUATED = 0.4  # The share of full lines that end in punctuation, as verse and sentences do.
MAX_CAPITALS = 0.5  # The share of lines that begin with a capital; in German prose, a third.
STOP_LINES = 10  # Prose has a stop inside one of so many lines. Verse may have even lines too.
JUDGED_LINES = 400

_BLANK = ord(" ")
_SOFT_HYPHEN = tuple("\u00ad".encode())
_PUNCTUATED = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Quotation_Mark}…|]")
_INNER_STOP = regex.compile(r"[^\d\s]{2} ?[\p{Sentence_Terminal}།]\p{Quotation_Mark}? *\w")
_ITEM = regex.compile(r"[-–—*•]\s|\d+[.):]?\s|[^\s:]+:\s|.*\t")


def looks_wrapped(text: str) -> bool:
    """Whether lines end where the next word would not fit, and sentences end anywhere."""
    lines = [line.strip() for line in text.split("\n", JUDGED_LINES)[:JUDGED_LINES]]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if len(breaks) < MIN_BREAKS:
        return False
    # The longest lines but a few, which hold links and the like.
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 9 // 10]
    if not WIDTHS[0] <= width <= WIDTHS[1]:
        return False
    full = [
        (line, following)
        for line, following in breaks
        if len(line) + 1 + min(len(following.split(None, 1)[0]), width // 4) > FULL * width
    ]
    punctuated = sum(bool(_PUNCTUATED.match(line[-1])) for line, _ in full)
    if len(full) < MOSTLY_FULL * len(breaks) or punctuated > MAX_PUNCTUATED * len(full):
        return False
    openers = sum((x[0].isupper() and not x.isupper()) or bool(_ITEM.match(x)) for _, x in full)
    stops = sum(bool(_INNER_STOP.search(line)) for line in lines)
    return openers <= MAX_CAPITALS * len(full) and stops >= max(len(full) / STOP_LINES, 1)


def unwrapped(data: Array, table: Array, hyphenated: Array) -> tuple[Array, Array]:
    """The text with each paragraph on a line, and for each of its bytes the position in `data`.

    `hyphenated` is an `Index`'s slots of `hyphenated_pairs`, which keep a hyphen at a line's end.
    """
    copy = data.copy()
    kept = np.flatnonzero(_unwrap(copy, table, find_atoms(data, table), hyphenated))
    return copy[kept], kept


def hyphenated_pairs(data: Array, table: Array, atoms: Atoms) -> Array:
    """Sorted hashes of the parts that stand on both sides of a hyphen."""
    return np.unique(_pairs(data, table, atoms))


@helper
def _pair(data: Array, table: Array, atoms: Atoms, hyphen: int) -> int:
    left = letters_of(data, table, atoms, hyphen - 1)[0]
    return mix(mix(left, 1), letters_of(data, table, atoms, hyphen + 1)[0])


@kernel
def _pairs(data: Array, table: Array, atoms: Atoms) -> Array:
    pairs, count, entries = np.empty(len(atoms.gaps), np.int64), 0, atoms.entries
    for i in range(1, len(entries) - 1):
        if entries[i] & c.HYPHEN and entries[i - 1] & entries[i + 1] & c.LETTER:
            pairs[count] = _pair(data, table, atoms, i)
            count += 1
    return pairs[:count]


@helper
def _is_spelled(data: Array, table: Array, atoms: Atoms, i: int, hyphenated: Array) -> bool:
    """Whether the hyphen i, at the end of a line, would be there in the middle of one."""
    entries, gaps = atoms.entries, atoms.gaps
    if not entries[i - 1] & entries[i + 1] & c.LETTER:
        return True
    left, letters, capitals = letters_of(data, table, atoms, i - 1)
    # No typesetter breaks a word after one letter, or a compound except at its hyphens.
    compound = (i > 1 and gaps[i - 1] == TIGHT and entries[i - 2] & c.HYPHEN) or (
        i + 3 < len(gaps) and gaps[i + 2] == gaps[i + 3] == TIGHT and entries[i + 2] & c.HYPHEN
    )
    doubled = letters > 2 and left == letters_of(data, table, atoms, i + 1)[0]
    name = entries[i + 1] & c.UPPER and capitals < letters
    known = find(hyphenated, _pair(data, table, atoms, i)) >= 0
    initial = letters == 1 and entries[i - 1] & (c.UPPER | c.LOWER)
    return bool(known or compound or doubled or name or initial)


@kernel
def _unwrap(data: Array, table: Array, atoms: Atoms, hyphenated: Array) -> Array:
    """Which bytes stay. A line break that stays is made a space."""
    keep, entries = np.ones(len(data), np.bool_), atoms.entries
    for i in range(1, len(entries)):
        if atoms.gaps[i] != NEW_LINE:
            continue
        start, goes_on = atoms.ends[i - 1], entries[i] & c.ALPHANUMERIC != 0
        hyphen = entries[i - 1] & c.HYPHEN and atoms.gaps[i - 1] == TIGHT
        if goes_on and hyphen and entries[i - 2] & c.ALPHANUMERIC:
            start = (
                start if _is_spelled(data, table, atoms, i - 1, hyphenated) else atoms.starts[i - 1]
            )
        elif goes_on and start > 2 and (data[start - 2], data[start - 1]) == _SOFT_HYPHEN:
            start -= len(_SOFT_HYPHEN)
        elif not entries[i - 1] & entries[i] & c.UNSPACED:
            data[start] = _BLANK
            start += 1
        for position in range(start, atoms.starts[i]):
            keep[position] = False
    return keep

"""The tokenizer's changes to the classes of characters: those for all, and those that are learned.

A change is a first and a last code point, the bits to clear, and the bits to set.
"""

from collections import Counter, defaultdict
from functools import lru_cache

import numpy as np
import regex

from logdice.compiled import Array
from simtag.system.archive import checked
from simtag.text import characters as c
from simtag.text.batch import Batch
from simtag.text.spelling import Spelling

Change = tuple[int, int, int, int]

MIN_WORDS = 2  # Different words that must show a mark as a letter; one may be a name or a slip.
MARGIN = 2  # How many times as often a mark must be a letter at a place as it is cut off there.
MIN_SHARE = 0.2  # Of a mark's uses as a token. Rarer uses as a letter are slips in the annotation.
COMMON_LETTER = 0.01  # A mark in this share of the words is also a letter at places not yet seen.
STOP_SHARE = 0.6  # A mark ends sentences if this share of its uses do.
MAX_CONTRADICTED = 0.01  # The share of words that may go against a change for all.

_BASE_LETTER = -1 << 32
_PLACES = (c.STARTS_WORD, c.IN_WORD, c.ENDS_WORD)
_PAIRED = c.QUOTE | c.APOSTROPHE | c.OPENER | c.CLOSER
_CLITIC_MARKS = "=+~꞊"  # Of glossed text, like the hyphen.
_MARKS = regex.compile(r"[^\p{L}\p{M}\p{N}\p{Z}\p{C}]+")
_LETTER = regex.compile(r"[\p{L}\p{M}]")


def _changes(codes: str, bits: int, cleared: int = 0) -> list[Change]:
    spans = (span.split("-") for span in codes.split())
    return [(int(span[0], 16), int(span[-1], 16), cleared, bits) for span in spans]


_USUAL = [
    # Symbols that are letters by UAX 29: modifiers, tone letters and Armenian's inner marks.
    *_changes(
        "B8 2C2-2C5 2D2-2D7 2DE-2DF 2E5-2EB 2ED 2EF-2FF 55A-55C 55E A708-A716 A720-A721 "
        "A789-A78A AB5B",
        c.IN_SPELLING,
    ),
    *_changes("55F 58A 2027 202F", c.IN_WORD),
    # What people type for an apostrophe.
    *_changes("60 B4 1FBD 1FBF FF07", c.APOSTROPHE | ord("'") << 32, _BASE_LETTER),
    *_changes("F0E-F12", c.TERMINAL),
    # Georgian has capitals, but begins no sentence with one.
    *_changes("10D0-10FF", 0, c.LOWER),
    # Yi, and Tibetan, whose syllables end in a dot that is part of the word.
    *_changes("A000-A48C", c.UNSPACED | c.IDEOGRAPH),
    *_changes("F00 F40-F6C F71-F84 F88-FBC 30FC FF70", c.UNSPACED),
    *_changes("F0B-F0C", c.MARK),
    *_changes("F40-F6C", c.LEADING),
    # Vowels that are written before their consonant or need one after them, and stacking signs.
    *_changes("E31 E40-E44 EB1 EC0-EC4 19B5-19B7 19BA AAB5-AAB6 AAB9 AABB-AABC", c.LEADING),
    *_changes("1039 17D2 1A60", c.LEADING),
    # Vowels after their consonant, signs that close a syllable, small kana and signs of length.
    *_changes("E30 E32-E33 E45 E4C EB0 EB2-EB3 ECC 103A 17CB 17CD", c.TRAILING),
    *_changes("3005 3041 3043 3045 3047 3049 3083 3085 3087 30FC FF67-FF70", c.TRAILING),
    *_changes("30A1 30A3 30A5 30A7 30A9 30C3 30E3 30E5 30E7", c.TRAILING),
]
USUAL = np.array(_USUAL, np.int64).T.copy()


def changed_table(spelling: Spelling, changes: Array) -> Array:
    """The spelling's table of classes with the changes, which are the columns of an array."""
    return _changed(spelling.characters.astype(np.int64).tobytes(), changes.T.tobytes())


@lru_cache(maxsize=4)
def _changed(runs: bytes, changes: bytes) -> Array:
    table = c.expanded(np.frombuffer(runs, np.int64).reshape(3, -1))
    for first, last, cleared, bits in np.frombuffer(changes, np.int64).reshape(-1, 4).tolist():
        table[first : last + 1] = table[first : last + 1] & ~cleared | bits
    return table


def checked_changes(changes: Array) -> Array:
    checked(checked(changes, np.int64, (4, None))[:2], np.int64, (2, None), 0, c.CODES)
    return changes


def has_own_letters(changes: Array) -> bool:
    """Whether marks were learned to be letters, so that the usual rules cut words apart."""
    return bool(set(map(tuple, changes[:, changes[3] & c.IN_SPELLING != 0].T)) - set(_USUAL))


def edge_codes(tokens: Batch) -> tuple[Array, Array]:
    """The first and the last code point of each token."""
    types, numbers = tokens.words.distinct()
    edges = [(ord(x[0]), ord(x[-1])) if x else (0, 0) for x in types.tolist()]
    first, last = np.array(edges, np.int64).reshape(-1, 2)[numbers].T
    return first, last


def learn_changes(tokens: Batch, table: Array, running: bool) -> Array:
    """From tokens whose `glued` is known. `running` says that their sentences are real ones."""
    learned = [
        *_letters(tokens, table).items(),
        *(_stops(tokens, table).items() if running else ()),
    ]
    changes = _upheld(tokens, table) + [(code, code, 0, bits) for code, bits in sorted(learned)]
    return np.array(changes, np.int64).T.copy()


def _upheld(tokens: Batch, table: Array) -> list[Change]:
    """The changes for all, less those that would join what the annotation cuts."""
    assert tokens.glued is not None
    first, last = edge_codes(tokens)
    letter = c.LETTER | c.MARK
    cuts = tokens.glued[:-1] & (table[last[:-1]] & letter > 0) & (table[first[1:]] & letter > 0)
    before, after = last[:-1][cuts], first[1:][cuts]

    def contradictions(low: int, high: int, bits: int) -> int:
        codes = (
            before if bits == c.LEADING else after if bits in (c.TRAILING, c.MARK) else after[:0]
        )
        return int(np.count_nonzero((low <= codes) & (codes <= high)))

    most = MAX_CONTRADICTED * len(tokens)
    return [x for x in _USUAL if contradictions(x[0], x[1], x[3]) <= most]


def _letters(tokens: Batch, table: Array) -> Counter[int]:
    """For each mark that is a letter, the places in a word where it is one."""
    assert tokens.glued is not None
    types, numbers = tokens.words.distinct()
    forms = types.tolist()
    lettered = np.array([bool(_LETTER.search(form)) for form in forms])
    word = lettered[numbers]
    after_word = np.append(False, tokens.glued[:-1] & word[:-1])
    before_word = tokens.glued & np.append(word[1:], False)
    # For each type, its uses that touch no word, the next one, the one before, and both.
    touching = np.bincount(4 * numbers + before_word + 2 * after_word, minlength=4 * len(forms))
    uses: Counter[tuple[int, int]] = Counter()
    cut: Counter[tuple[int, int]] = Counter()
    alone: Counter[int] = Counter()
    words: dict[tuple[int, int], set[str]] = defaultdict(set)
    for number, form in enumerate(forms):
        if form.isalnum():
            continue
        free, leans_right, leans_left, between = touching[4 * number : 4 * number + 4].tolist()
        for found in _MARKS.finditer(form):
            for mark in {int(table[ord(x)]) >> 32 for x in found[0]}:
                if found[0] == form:
                    alone[mark] += free + leans_right + leans_left + between
                    cut[mark, c.STARTS_WORD] += free + leans_right
                    cut[mark, c.ENDS_WORD] += free + leans_left
                    # Spacing may be unknown, and "/" may have stood between words.
                    cut[mark, c.IN_WORD] += between + free * (not table[mark] & (_PAIRED | c.PAUSE))
                elif place := _place(form, *found.span(), int(table[mark])):
                    # "l'" before its noun does not show that a word may end so before a space.
                    shared = {c.STARTS_WORD: leans_left, c.ENDS_WORD: leans_right}.get(place)
                    clitic = shared is not None and table[mark] & (c.APOSTROPHE | c.HYPHEN)
                    total = free + leans_right + leans_left + between
                    uses[mark, place] += total - (between + (shared or 0) if clitic else 0)
                    words[mark, place].add(form.lower())
    letters: Counter[int] = Counter()
    for mark in {mark for mark, _ in uses} - {ord(".")}:  # Abbreviations are learned one by one.
        entry = int(table[mark])
        kinds = len(set().union(*(words[mark, place] for place in _PLACES)))
        total = sum(uses[mark, place] for place in _PLACES)
        common = kinds >= MIN_WORDS and total >= COMMON_LETTER * len(tokens)
        bits = 0
        for place in _PLACES:
            enough = len(words[mark, place]) >= (
                MIN_WORDS if alone[mark] or place != c.IN_WORD else 1
            )
            least = max(MARGIN * cut[mark, place], MIN_SHARE * alone[mark])
            seen = enough and uses[mark, place] > least
            likely = common and total > MIN_SHARE * alone[mark] and not cut[mark, place]
            bits |= place * (seen or (likely and _spreads(mark, entry, place, uses)))
        if entry & (c.APOSTROPHE | c.HYPHEN) or chr(mark) == "_":
            bits &= ~c.IN_WORD  # The rules join these anyway.
        if bits & ~entry and not entry & c.MARK:
            letters.update(dict.fromkeys(_typed_as(mark, table), bits))
    return letters


def _place(form: str, start: int, end: int, entry: int) -> int:
    """Where in its word the run of marks is; 0 if that tells nothing."""
    after_letter, before_letter = start and _LETTER.match(form, start - 1), _LETTER.match(form, end)
    if after_letter:
        return c.IN_WORD if before_letter else c.ENDS_WORD * (end == len(form))
    # "'s" and "-ji" are endings, even where the annotation does not say what they touch.
    ending = entry & (c.APOSTROPHE | c.HYPHEN) and len(form) - end <= 2
    return c.STARTS_WORD if before_letter and not start and not ending else 0


def _spreads(mark: int, entry: int, place: int, uses: Counter[tuple[int, int]]) -> bool:
    """Whether a letter that has not been seen at this place would be one there too."""
    if entry & (_PAIRED | c.HYPHEN) or chr(mark) in "#@":
        return False
    if chr(mark) in _CLITIC_MARKS:
        return uses[mark, c.IN_WORD] > 0
    return not (entry & c.PAUSE and place == c.ENDS_WORD)


def _typed_as(mark: int, table: Array) -> list[int]:
    """All the ways to type a mark. Punctuation lies in the first plane."""
    return sorted({mark, *np.flatnonzero(table[:0x10000] >> 32 == mark).tolist()})


def _stops(tokens: Batch, table: Array) -> Counter[int]:
    """The marks that end the annotation's sentences, and whether a small letter may follow."""
    types, numbers = tokens.words.distinct()
    uses = np.bincount(numbers)
    final = np.bincount(numbers[tokens.offsets[1:] - 1], minlength=len(types))
    openers = table[edge_codes(tokens)[0][tokens.offsets[:-1]]]
    small = bool(np.count_nonzero(openers & c.LOWER) > np.count_nonzero(openers & c.UPPER))
    stops: Counter[int] = Counter()
    for form in types[(final >= MIN_WORDS) & (final >= STOP_SHARE * uses)].tolist():
        entry = int(table[ord(form[0])]) if _MARKS.fullmatch(form) else _PAIRED
        if len(set(form)) == 1 and not entry & (_PAIRED | c.PICTURE):
            stop = c.TERMINAL if len(form) == 1 else c.TERMINAL_TWICE
            stops[ord(form[0])] |= stop & ~entry | c.ANY_CASE * small
    return +stops

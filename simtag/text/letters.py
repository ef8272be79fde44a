"""The tokenizer's changes to the classes of characters: those for all, and those that are learned.

A change is a first and a last code point, the bits to clear, and the bits to set.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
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
# A mark ends sentences if this share of its uses do, and it ends this share of the sentences.
STOP_SHARE, MIN_STOPS = 0.6, 0.03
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


@dataclass
class _Uses:
    """How the annotation uses one mark."""

    alone: int = 0  # As a token.
    spelled: Counter[int] = field(default_factory=Counter)  # As a letter, at each place in a word.
    cut: Counter[int] = field(default_factory=Counter)  # As a token, where it could have been one.
    words: dict[int, set[str]] = field(default_factory=lambda: {x: set() for x in _PLACES})

    def add_token(self, entry: int, touching: list[int]) -> None:
        free, leans_right, leans_left, between = touching
        self.alone += sum(touching)
        self.cut[c.STARTS_WORD] += free + leans_right
        self.cut[c.ENDS_WORD] += free + leans_left
        # Spacing may be unknown, and "/" may have stood between words.
        self.cut[c.IN_WORD] += between + (0 if entry & (_PAIRED | c.PAUSE) else free)

    def add_word(self, entry: int, touching: list[int], place: int, form: str) -> None:
        _, leans_right, leans_left, between = touching
        self.spelled[place] += sum(touching)
        self.words[place].add(form.lower())
        # "l'" before its noun does not show that a word may end so before a space.
        if entry & (c.APOSTROPHE | c.HYPHEN) and place != c.IN_WORD:
            self.spelled[place] -= between + (leans_right if place == c.ENDS_WORD else leans_left)

    def places(self, mark: int, entry: int, tokens: int) -> int:
        """The places in a word where the mark is a letter."""
        slips, total = MIN_SHARE * self.alone, self.spelled.total()
        common = sum(map(len, self.words.values())) >= MIN_WORDS
        common &= total >= COMMON_LETTER * tokens and total > slips
        bits = 0
        for place in _PLACES:
            least = 1 if place == c.IN_WORD and not self.alone else MIN_WORDS
            seen = len(self.words[place]) >= least
            seen &= self.spelled[place] > max(MARGIN * self.cut[place], slips)
            if seen or (common and not self.cut[place] and self._spreads(mark, entry, place)):
                bits |= place
        joined_anyway = entry & (c.APOSTROPHE | c.HYPHEN) or chr(mark) == "_"
        return bits & ~c.IN_WORD if joined_anyway else bits

    def _spreads(self, mark: int, entry: int, place: int) -> bool:
        """Whether a letter that has not been seen at this place would be one there too."""
        if entry & (_PAIRED | c.HYPHEN) or chr(mark) in "#@":
            return False
        if chr(mark) in _CLITIC_MARKS:
            return self.spelled[c.IN_WORD] > 0
        return not (entry & c.PAUSE and place == c.ENDS_WORD)


def _uses(tokens: Batch, table: Array) -> dict[int, _Uses]:
    assert tokens.glued is not None
    types, numbers = tokens.words.distinct()
    forms = types.tolist()
    word = np.array([bool(_LETTER.search(form)) for form in forms])[numbers]
    after_word = np.append(False, tokens.glued[:-1] & word[:-1])
    before_word = tokens.glued & np.append(word[1:], False)
    # For each type, its uses that touch no word, the next one, the one before, and both.
    contacts = np.bincount(4 * numbers + before_word + 2 * after_word, minlength=4 * len(forms))
    uses: dict[int, _Uses] = defaultdict(_Uses)
    for form, touching in zip(forms, contacts.reshape(-1, 4).tolist(), strict=True):
        for found in () if form.isalnum() else _MARKS.finditer(form):
            for mark in {int(table[ord(x)]) >> 32 for x in found[0]}:
                entry = int(table[mark])
                if found[0] == form:
                    uses[mark].add_token(entry, touching)
                elif place := _place(form, *found.span(), entry):
                    uses[mark].add_word(entry, touching, place, form)
    return uses


def _letters(tokens: Batch, table: Array) -> dict[int, int]:
    """For each mark that is a letter, the places in a word where it is one."""
    letters: dict[int, int] = {}
    for mark, uses in _uses(tokens, table).items():
        entry = int(table[mark])
        # Abbreviations are learned one by one, and a bracket on a word is a slip.
        if chr(mark) == "." or entry & (c.MARK | c.OPENER | c.CLOSER):
            continue
        if (bits := uses.places(mark, entry, len(tokens))) & ~entry:
            letters |= dict.fromkeys(_typed_as(mark, table), bits)
    return letters


def _place(form: str, start: int, end: int, entry: int) -> int:
    """Where in its word the run of marks is; 0 if that tells nothing."""
    after_letter, before_letter = start and _LETTER.match(form, start - 1), _LETTER.match(form, end)
    if after_letter:
        return c.IN_WORD if before_letter else c.ENDS_WORD * (end == len(form))
    # "'s" and "-ji" are endings, even where the annotation does not say what they touch.
    ending = entry & (c.APOSTROPHE | c.HYPHEN) and len(form) - end <= 2
    return c.STARTS_WORD if before_letter and not start and not ending else 0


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
    for form in types[
        (final >= max(MIN_WORDS, MIN_STOPS * len(openers))) & (final >= STOP_SHARE * uses)
    ].tolist():
        entry = int(table[ord(form[0])]) if _MARKS.fullmatch(form) else _PAIRED
        if len(set(form)) == 1 and not entry & (_PAIRED | c.PICTURE):
            stop = c.TERMINAL if len(form) == 1 else c.TERMINAL_TWICE
            stops[ord(form[0])] |= stop & ~entry | c.ANY_CASE * small
    return +stops

"""Characters that people type for one another. A model saves its own copy of these tables."""

import unicodedata
from collections.abc import Iterator
from itertools import chain

import numpy as np

from logdice.compiled import Array

# Each character on the right is read as the text on the left, unless the annotation parts them.
_SAME = {
    "'": "’‘ʼ\u02bb\u02b9\u02bd\u00b4\u1fbd\u1fbf\u2032\u201b\u05f3\u055a\ua78c\ua78b",
    "-": "\u2010\u2011",
    "": "\u00ad\u200e\u200f\u061c\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufeff\u0640",
    ":": "\ua789\u02d0",
    "\u06cc": "\u064a\u0649",  # Persian and Arabic yeh.
    "\u06a9": "\u0643",  # Kaf.
    "\u0219": "\u015f",  # A comma below, and a cedilla.
    "\u0218": "\u015e",
    "\u021b": "\u0163",
    "\u021a": "\u0162",
    "\u0259": "\u01dd",  # Schwa, and turned e.
    "\u04cf": "\u04c0",  # The palochka has no case in use.
}
# Ligatures, Arabic presentation forms and full-width letters stand for their NFKC forms.
_PRESENTATION = ((0x132, 0x134), (0x17F, 0x180), (0x1C4, 0x1CD), (0xFB00, 0xFD3E), (0xFE70, 0xFEFD))
_FULL_WIDTH = (0xFF10, 0xFF1A), (0xFF21, 0xFF3B), (0xFF41, 0xFF5B)

# Only a word that is otherwise unknown is matched by these: small letters that look alike, or
# whose capitals do, also under a mark, as ç and ҫ. Hyphens and joiners count for nothing.
_ALIKE = {
    "": "-\u200c\u200d\u180e\ufe0f",
    "'": _SAME["'"] + '`"\u05f4',
    "a": "аα",
    "b": "в",
    "c": "сҫ",
    "e": "е",
    "h": "нһ",
    "i": "ıіӏι",
    "j": "ј",
    "k": "кκқ",
    "m": "м",
    "o": "оο",
    "p": "рρ",
    "q": "ԛ",
    "s": "ѕ",
    "t": "тτ",
    "v": "ν",
    "w": "ԝ",
    "x": "хχ",
    "y": "у",
    "ɛ": "εԑ",
    "ɔ": "ͻↄ",
    "ɣ": "γ",
    "ŋ": "ƞη",
    "ɖ": "ðđ",
    "ə": "әǝ",
    "æ": "ӕ",
    "ɵ": "ө",
    "ħ": "ћ",
    "ʒ": "ӡ",
    "σ": "ς",
    "\u06cc": "\u064a\u0649\u06d2",
    "\u06a9": "\u0643\u06aa",
    "\u0647": "\u0629\u06c1\u06be\u06d5",
    "\u0627": "\u0671",
}
# Where the alphabets and abjads with optional marks are, and the combining classes of such marks:
# overlays, nuktas, Hebrew and Arabic points, and accents. The vowels of an abugida are letters.
_MARKED_BLOCKS = (0xC0, 0xB80), (0x1AB0, 0x1ACF), (0x1DC0, 0x2000), (0xFE20, 0xFE30)
_OPTIONAL = {1, 7, *range(10, 37), *range(200, 241)}


def _characters(*blocks: tuple[int, int]) -> Iterator[str]:
    return map(chr, chain.from_iterable(range(*block) for block in blocks))


def replacements() -> dict[str, str]:
    same = {variant: usual for usual, variants in _SAME.items() for variant in variants}
    shown = {
        character: unicodedata.normalize("NFKC", character).strip()
        for character in _characters(*_PRESENTATION, *_FULL_WIDTH)
    }
    return same | {character: plain for character, plain in shown.items() if plain != character}


def unmarked() -> Array:
    """Rows of a character with an optional mark, and what is left without it; 0 is nothing."""
    rows = []
    for character in _characters(*_MARKED_BLOCKS):
        parts = unicodedata.normalize("NFD", character)
        left = [ord(part) for part in parts if unicodedata.combining(part) not in _OPTIONAL]
        if len(left) < min(len(parts), 2):
            rows.append((ord(character), sum(left)))
    return np.array(rows, np.int32)


def alike() -> Array:
    """Rows of a character and the one that it is matched as; 0 is nothing."""
    rows = [(ord(x), sum(map(ord, usual))) for usual, others in _ALIKE.items() for x in others]
    return np.array(rows, np.int32)

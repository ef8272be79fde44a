"""Unicode properties of characters, in a table that compiled loops can read."""

import unicodedata
from functools import cache

import numpy as np
import regex

from simtag.text.normalise import APOSTROPHES
from thesaurus.compiled import Array, helper, kernel

(
    KNOWN,
    SPACE,
    LINE_BREAK,
    LETTER,
    DIGIT,
    MARK,
    INVISIBLE,
    UPPER,
    LOWER,
    TERMINAL,
    PAUSE,
    OPENER,
    CLOSER,
    QUOTE,
    APOSTROPHE,
    HYPHEN,
    SYMBOL,
    PICTURE,
    FLAG,
    UNSPACED,
    IDEOGRAPH,
    GLOTTAL,
) = (1 << bit for bit in range(22))
ALPHANUMERIC = LETTER | DIGIT

_PROPERTIES = {
    SPACE: r"[\p{White_Space}\p{Cc}\u200b\ufeff]",
    LINE_BREAK: r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]",
    LETTER: r"[\p{L}\p{Co}\p{Cn}--\u02bc]",
    DIGIT: r"\p{N}",
    # Hangul vowels and finals count as marks, so that NFC and NFD read alike.
    MARK: r"[\p{M}\p{Cf}\p{Emoji_Modifier}\p{GCB=V}\p{GCB=T}--[\u200b\ufeff\p{GCB=Prepend}]]",
    INVISIBLE: r"[\p{Cf}--\p{GCB=Prepend}]",
    UPPER: r"[\p{Lu}\p{Lt}]",
    LOWER: r"\p{Ll}",
    TERMINAL: r"[\p{Sentence_Terminal}\u2026\u0f0d]",
    PAUSE: r"\p{Terminal_Punctuation}",
    OPENER: r"\p{Ps}",
    CLOSER: r"[\p{Pe}\p{Pf}]",
    QUOTE: r"\p{Quotation_Mark}",
    APOSTROPHE: "'",
    HYPHEN: r"[\-\u2010\u2011\u058a]",
    SYMBOL: r"\p{S}",
    PICTURE: r"[\p{Extended_Pictographic}--\p{L}]",
    FLAG: r"\p{Regional_Indicator}",
    UNSPACED: r"[\p{Line_Break=SA}\p{Han}\p{Hiragana}\p{Katakana}\p{Javanese}\p{Balinese}]",
    IDEOGRAPH: r"[\p{Han}\p{Hiragana}]",
}

# Filled as characters are met: asking about all of Unicode would slow every start.
_table = np.zeros(0x110000, np.int64)


@cache
def _patterns() -> list[tuple[int, "regex.Pattern[str]"]]:
    return [(flag, regex.compile(pattern, regex.V1)) for flag, pattern in _PROPERTIES.items()]


def _entry(character: str) -> int:
    """Property bits, and above bit 32 the base letter in lower case."""
    base = "'" if character in APOSTROPHES else unicodedata.normalize("NFD", character)[0]
    flags = KNOWN | sum(flag for flag, pattern in _patterns() if pattern.match(base))
    if flags & (MARK | PICTURE):
        flags &= ~LETTER
    if character == "\u02bc":
        flags |= GLOTTAL
    return flags | ord(base.lower()[0]) << 32


def table_for(data: Array) -> Array:
    """The table, with an entry for every character of this UTF-8 text."""
    if not _table[127]:
        _table[:128] = [_entry(chr(code)) for code in range(128)]
    while len(missing := _missing(data, _table)):
        for code in set(missing.tolist()):
            _table[code] = _entry(chr(code))
    return _table


@helper
def decode(data: Array, position: int) -> tuple[int, int]:
    """The code point at a position in valid UTF-8, and the position after it."""
    lead = np.int64(data[np.uint64(position)])
    if lead < 0x80:
        return lead, position + 1  # type: ignore[return-value]
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    code = lead & (0x7F >> width)
    for i in range(1, width):
        code = code << 6 | data[np.uint64(position + i)] & 0x3F
    return code, position + width  # type: ignore[return-value]


@helper
def base_letter(entry: int) -> int:
    return entry >> 32


@kernel
def _missing(data: Array, table: Array) -> Array:
    missing, count = np.empty(256, np.int64), 0
    for position in range(len(data)):
        if data[position] >= 0xC0:
            code = decode(data, position)[0]
            if not table[code]:
                missing[count] = code
                count += 1
                if count == len(missing):
                    break
    return missing[:count]

"""Unicode properties of characters, in a table that compiled loops can read."""

import numpy as np

from logdice.compiled import Array, helper, kernel

KNOWN = 1 << 0  # Every character has this.
SPACE = 1 << 1  # White_Space, controls, U+200B and U+FEFF.
LINE_BREAK = 1 << 2
LETTER = 1 << 3  # Also private and unassigned code points.
DIGIT = 1 << 4
MARK = 1 << 5  # Also format characters, skin tones, and Hangul's conjoining vowels and finals.
INVISIBLE = 1 << 6  # Format characters.
UPPER = 1 << 7
LOWER = 1 << 8
TERMINAL = 1 << 9  # Sentence_Terminal, the ellipsis and the Tibetan shad.
PAUSE = 1 << 10  # Terminal_Punctuation.
OPENER = 1 << 11
CLOSER = 1 << 12
QUOTE = 1 << 13
APOSTROPHE = 1 << 14
HYPHEN = 1 << 15
SYMBOL = 1 << 16
PICTURE = 1 << 17
FLAG = 1 << 18  # Regional indicators.
UNSPACED = 1 << 19  # Of a script that puts no spaces between words.
IDEOGRAPH = 1 << 20  # Han and Hiragana.
GLOTTAL = 1 << 21  # U+02BC, an apostrophe that is always part of a word.
ALPHANUMERIC = LETTER | DIGIT

# Only the tokenizer's table has these; see `letters`.
STARTS_WORD = 1 << 22  # A mark that is a letter at the start of a word,
IN_WORD = 1 << 23  # inside one,
ENDS_WORD = 1 << 24  # or at its end.
IN_SPELLING = STARTS_WORD | IN_WORD | ENDS_WORD
TERMINAL_TWICE = 1 << 25  # Ends a sentence when it is doubled.
ANY_CASE = 1 << 26  # Ends a sentence even before a small letter.
LEADING = 1 << 27  # In text without spaces, no word ends with this letter's cluster,
TRAILING = 1 << 28  # or begins with it.

CODES = 0x110000


def expanded(runs: Array) -> Array:
    """For each code point its property bits and, above bit 32, its base letter in lower case.

    The rows of `runs` are first code points, bits, and base letters, where -1 is the letter itself.
    The classes are saved with a model, so a newer Unicode does not change its tags.
    """
    return _expand(runs.astype(np.int64))


@kernel
def _expand(runs: Array) -> Array:
    table = np.zeros(CODES, np.int64)
    for run in range(runs.shape[1]):
        end = runs[0, run + 1] if run + 1 < runs.shape[1] else CODES
        for code in range(max(runs[0, run], 0), min(end, CODES)):
            table[code] = runs[1, run] | (code if runs[2, run] < 0 else runs[2, run]) << 32
    return table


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

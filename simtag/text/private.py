"""Words of which raw text keeps only the class: links, mail addresses and long numbers."""

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text import characters as c
from simtag.text.strings import Strings, byte_array, copy_bytes, starts_with

_LINK, _MAIL, _WWW, _SCHEME = map(
    byte_array, (b"https://example.org", b"name@example.org", b"www.", b"://")
)
_AT, _ZERO, _NEWLINE = b"@0\n"
# Phone and card numbers come in groups of three or more. Tone numbers on a syllable go up to four.
_DIGITS_ALONE, _DIGITS_IN_A_WORD = 3, 5
_DOT = ord(".")


def classed(keys: Strings, table: Array) -> Strings:
    """Each private key becomes an example of its class. A number keeps its shape, in zeros."""
    constants = _LINK, _MAIL, _WWW, _SCHEME
    return Strings.lines(_classed(table, keys.data, keys.starts, keys.ends, *constants))


@helper
def _is_number(table: Array, data: Array, position: int, end: int) -> bool:
    digits = run = longest = letters = 0
    while position < end:
        code, position = c.decode(data, position)
        run = run + 1 if table[code] & c.DIGIT else 0
        digits, longest = digits + (run > 0), max(longest, run)
        letters += table[code] & c.LETTER != 0
    return longest >= _DIGITS_IN_A_WORD or (digits >= _DIGITS_ALONE and not letters)


@kernel
def _classed(
    table: Array,
    data: Array,
    starts: Array,
    ends: Array,
    link: Array,
    mail: Array,
    www: Array,
    scheme: Array,
) -> Array:
    text, cursor = np.empty((ends - starts).sum() + len(starts) * (len(link) + 1), np.uint8), 0
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        is_link, is_mail, at_sign = starts_with(data, start, end, www), False, False
        for position in range(start + 1, end - 1):
            is_link |= starts_with(data, position, end, scheme)
            is_mail |= at_sign and data[position] == _DOT
            at_sign |= data[position] == _AT
        if is_link or is_mail:
            example = link if is_link else mail
            cursor = copy_bytes(text, cursor, example, 0, len(example))
        elif _is_number(table, data, start, end):
            while start < end:
                code, after = c.decode(data, start)
                if table[code] & c.DIGIT:
                    text[cursor] = _ZERO
                    cursor += 1
                else:
                    cursor = copy_bytes(text, cursor, data, start, after)
                start = after
        else:
            cursor = copy_bytes(text, cursor, data, start, end)
        text[cursor] = _NEWLINE
        cursor += 1
    return text[:cursor].copy()

"""Words of which raw text keeps only the class: links, mail addresses and long numbers."""

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text import characters as c
from simtag.text.strings import Strings, byte_array, copy_bytes, starts_with

LINK_EXAMPLE, MAIL_EXAMPLE = "https://example.org", "name@example.org"
_LINK, _MAIL = byte_array(LINK_EXAMPLE.encode()), byte_array(MAIL_EXAMPLE.encode())
_WWW, _SCHEME = byte_array(b"www."), byte_array(b"://")
ROOM = len(_LINK)  # A class is at most this much longer than its word.
_AT, _ZERO, _NEWLINE = b"@0\n"
# Phone and card numbers come in groups of three or more. Tone numbers on a syllable go up to four.
_DIGITS_ALONE, _DIGITS_IN_A_WORD = 3, 5
_DOT = ord(".")


def classed(keys: Strings, table: Array) -> Strings:
    """Each private key becomes an example of its class. A number keeps its shape, in zeros."""
    return Strings.lines(_classed(table, keys.data, keys.starts, keys.ends))


@helper
def _is_number(table: Array, data: Array, position: int, end: int) -> bool:
    digits = run = longest = letters = 0
    while position < end:
        code, position = c.decode(data, position)
        run = run + 1 if table[code] & c.DIGIT else 0
        digits, longest = digits + (run > 0), max(longest, run)
        letters += table[code] & c.LETTER != 0
    return longest >= _DIGITS_IN_A_WORD or (digits >= _DIGITS_ALONE and not letters)


@helper
def write_class(table: Array, data: Array, start: int, end: int, text: Array, cursor: int) -> int:
    """Write the class of a private key, and return the position after it; else return `cursor`."""
    is_link, is_mail, at_sign = starts_with(data, start, end, _WWW), False, False
    for position in range(start + 1, end - 1):
        is_link |= starts_with(data, position, end, _SCHEME)
        is_mail |= at_sign and data[position] == _DOT
        at_sign |= data[position] == _AT
    if is_link or is_mail:
        example = _LINK if is_link else _MAIL
        return copy_bytes(text, cursor, example, 0, len(example))
    position = start if _is_number(table, data, start, end) else end
    while position < end:
        code, after = c.decode(data, position)
        if table[code] & c.DIGIT:
            text[cursor] = _ZERO
            cursor += 1
        else:
            cursor = copy_bytes(text, cursor, data, position, after)
        position = after
    return cursor


@kernel
def _classed(table: Array, data: Array, starts: Array, ends: Array) -> Array:
    size = cursor = 0
    for i in range(len(starts)):
        size += ends[i] - starts[i] + ROOM + 1
    text = np.empty(size, np.uint8)
    for i in range(len(starts)):
        end = write_class(table, data, starts[i], ends[i], text, cursor)
        cursor = end if end > cursor else copy_bytes(text, cursor, data, starts[i], ends[i])
        text[cursor] = _NEWLINE
        cursor += 1
    return text[:cursor]

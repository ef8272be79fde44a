"""Atoms are what no tokenizer cuts: runs of letters or of digits, links, and single symbols."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.text import characters as c
from simtag.text.characters import decode

# What stands before an atom.
TIGHT, SPACED, NEW_LINE, NEW_PARAGRAPH = range(4)
# Bits of an atom's entry, beside those of `characters`.
CUT = 1 << 29  # The segmenter begins a word here, though no space does.
LINK = 1 << 30
PHRASE = 1 << 31  # After a space in a script that has them only between phrases and sentences.
MAX_LINK = 2000  # Bytes; browsers take little more.
MAIL_PARTS = 10  # Runs of letters in an address. The limit keeps the search linear.

_CR, _LF, _AT, _COLON, _DOT, _SLASH, _W = b"\r\n@:./w"
_OPEN, _CLOSE, _LESS, _GREATER = b"()<>"
_JOINER, _PARAGRAPH = 0x200D, 0x2029
_MAILBOX = tuple(b"._-+")


class Atoms(NamedTuple):
    starts: Array
    ends: Array
    entries: Array  # The character table's entry for the first character.
    gaps: Array


def find_atoms(data: Array, table: Array, links: bool = True) -> Atoms:
    return Atoms(*_scan(data, table, links))


@helper
def _run_end(data: Array, table: Array, position: int, flags: int, unspaced: int) -> int:
    """A run also ends where a script without spaces meets another."""
    while position < len(data):
        code, after = decode(data, position)
        entry = table[code]
        if (not entry & flags or entry & c.UNSPACED != unspaced) and not entry & c.MARK:
            break
        position = after
    return position


@helper
def _word_end(data: Array, table: Array, position: int, entry: int) -> int:
    """The end of the letters or the digits, which go on after a narrow space that joins."""
    kind = entry & c.ALPHANUMERIC
    while True:
        position = _run_end(data, table, position, kind, entry & c.UNSPACED)
        if position + 3 >= len(data) or data[position] < 0x80:
            return position
        code, after = decode(data, position)
        if table[code] & (c.SPACE | c.IN_WORD) != c.SPACE | c.IN_WORD or after == len(data):
            return position
        if table[decode(data, after)[0]] & (kind | c.UPPER | c.UNSPACED) != kind:
            return position
        position = decode(data, after)[1]


@helper
def _symbol_end(data: Array, table: Array, position: int, entry: int) -> int:
    """The end of a symbol with its marks, of a two-letter flag, or of joined emoji."""
    wanted = entry & c.FLAG
    while position < len(data):
        code, after = decode(data, position)
        if not table[code] & (c.MARK | wanted):
            break
        wanted = c.PICTURE if code == _JOINER and entry & c.PICTURE else 0
        position = after
    return position


@helper
def _web_end(data: Array, table: Array, position: int) -> int:
    """The end of a web address, leaving out the punctuation that follows it."""
    end, limit, depth = position, min(len(data), position + MAX_LINK), 0
    after_ascii_word = False
    while position < limit:
        code, position = decode(data, position)
        entry = table[code]
        depth += (code == _OPEN) - (code == _CLOSE)
        quote = entry & c.QUOTE and not entry & c.APOSTROPHE
        if entry & c.SPACE or quote or depth < 0 or code in (_LESS, _GREATER):
            break
        # Text without spaces goes on right after an address.
        if code > 0x7F and (entry & c.PAUSE or (entry & c.UNSPACED and after_ascii_word)):
            break
        after_ascii_word = code < 0x80 and entry & c.ALPHANUMERIC != 0
        if entry & (c.ALPHANUMERIC | c.MARK) or code in (_SLASH, _CLOSE):
            end = position
    return end


@helper
def _mail_end(data: Array, table: Array, position: int) -> int:
    """The end of a mail address whose first run of letters ends at `position`, or 0."""
    at_signs = dots = 0
    for _ in range(MAIL_PARTS):
        if position == len(data) or not (data[position] in _MAILBOX or data[position] == _AT):
            break
        end = _run_end(data, table, position + 1, c.ALPHANUMERIC, 0)
        if end == position + 1:
            break
        dots += at_signs > 0 and data[position] == _DOT
        at_signs += data[position] == _AT
        position = end
    return position if at_signs == 1 and dots else 0


@helper
def _link_end(data: Array, table: Array, start: int, end: int) -> int:
    """The end of the link that begins with the letters in start:end, or 0."""
    if end + 3 >= len(data) or data[end] == 32:
        return 0
    scheme = data[end] == _COLON and data[end + 1] == data[end + 2] == _SLASH
    www = end - start == 3 and data[start] == data[start + 1] == data[start + 2] == _W
    if scheme or (www and data[end] == _DOT):
        return _web_end(data, table, end)
    return _mail_end(data, table, _run_end(data, table, end, c.ALPHANUMERIC, 0))


@kernel
def _scan(data: Array, table: Array, links: bool) -> tuple[Array, Array, Array, Array]:
    # Sized for the worst case: pages that are never written take no memory.
    starts, ends = np.empty(len(data), np.int64), np.empty(len(data), np.int64)
    entries, gaps = np.empty(len(data), np.int64), np.empty(len(data), np.uint8)
    count = position = 0
    gap = NEW_PARAGRAPH
    while position < len(data):
        code, end = decode(data, position)
        entry = table[code]
        if entry & (c.SPACE | c.INVISIBLE):
            if entry & c.LINE_BREAK and not (code == _CR and end < len(data) and data[end] == _LF):
                gap = NEW_LINE if gap < NEW_LINE and code != _PARAGRAPH else NEW_PARAGRAPH
            gap = max(gap, SPACED)
        else:
            if entry & c.MARK:
                entry |= c.LETTER
            if entry & c.ALPHANUMERIC:
                end = _word_end(data, table, end, entry)
                may_link = links and not entry & c.UNSPACED
                link_end = _link_end(data, table, position, end) if may_link else 0
                if link_end > end:
                    end, entry = link_end, entry & ~c.ALPHANUMERIC | LINK
            else:
                end = _symbol_end(data, table, end, entry)
            starts[count], ends[count], entries[count], gaps[count] = position, end, entry, gap
            count += 1
            gap = TIGHT
        position = end
    return starts[:count], ends[:count], entries[:count], gaps[:count]

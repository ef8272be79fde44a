"""Links, mail addresses and long numbers that the tokenizer has cut into several words.

`text.private` sees one word at a time. From a thesaurus's pairs of neighbours, the words of
`06 71 82 93` or `bit.ly / secret` could be put together again, so those are hidden here first.
"""

import re

import numpy as np

from logdice.compiled import Array, kernel
from simtag.text import characters as c
from simtag.text.private import LINK_EXAMPLE, MAIL_EXAMPLE
from simtag.text.strings import Strings, offsets_of, ranges

_LONG_NUMBER = 6  # Digits with no letter between them. Tone numbers have fewer.
_MAIL = re.compile(r"[^\W_]@[\w-]+\.\w")
_LINK = re.compile(
    r"(?i)://|(?<![^\W_])www\.|[^\W_]\.[a-z\d]{2,24}+(?::\d+)?[/?#]\W*+\w"
    r"|[^\W_]\.(?:com|org|net|edu|gov|info)(?![^\W_])|(?:\.\d{1,3}){3}[:/]"
)
# What is known of each word: bits, and the digits at its end and in its longest run.
_LETTERS, _INNER_DOT, _LAST_DOT, _ALPHANUMERIC, _APART = (1 << bit for bit in range(5))
_DOT = ord(".")


def _class_of(chunk: str) -> str:
    if "://" not in chunk and _MAIL.search(chunk):
        return MAIL_EXAMPLE
    return LINK_EXAMPLE if _LINK.search(chunk) else ""


def hide(types: Strings, ids: Array, glued: Array | None, table: Array) -> Strings:
    """`ids` has each token's number among the `types`. Those of secrets are changed in place, to
    further numbers that stand for the words returned."""
    glued = np.zeros(len(ids), bool) if glued is None else glued
    facts = _facts(table, types.data, types.starts, types.ends)
    in_numbers, firsts, sizes = _suspects(ids, glued, *facts)
    parts = ranges(firsts, sizes)
    joined, bounds = Strings.zip(len(parts), types[ids[parts]]), offsets_of(sizes)
    chunks = Strings(joined.data, joined.starts[bounds[:-1]], joined.ends[bounds[1:] - 1])
    classes = chunks.map(_class_of)[np.repeat(np.arange(len(sizes)), sizes)]
    is_secret = (classes.lengths > 0) & (facts[0][ids[parts]] & _ALPHANUMERIC != 0)
    zeroed = types[ids[in_numbers]].map(lambda word: re.sub(r"\d", "0", word))
    stand_ins, numbers = Strings.chain([zeroed, classes[is_secret]]).distinct()
    ids[np.append(in_numbers, parts[is_secret])] = len(types) + numbers
    return stand_ins


@kernel
def _facts(table: Array, data: Array, starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    bits, last_run = np.zeros(len(starts), np.uint8), np.zeros(len(starts), np.int64)
    longest_run = np.zeros(len(starts), np.int64)
    for i in range(len(starts)):
        position, code = starts[i], 0
        while position < ends[i]:
            after_dot = code == _DOT
            code, position = c.decode(data, position)
            if table[code] & c.ALPHANUMERIC:
                bits[i] |= _ALPHANUMERIC | _INNER_DOT * after_dot
            if table[code] & c.LETTER:
                bits[i], last_run[i] = bits[i] | _LETTERS, 0
            last_run[i] += table[code] & c.DIGIT != 0
            longest_run[i] = max(longest_run[i], last_run[i])
            # Text without spaces goes on right after an address.
            bits[i] |= _APART * (code > 0x7F and table[code] & (c.UNSPACED | c.PAUSE) != 0)
        bits[i] |= _LAST_DOT * (code == _DOT)
    return bits, last_run, longest_run


@kernel
def _suspects(
    ids: Array, glued: Array, bits: Array, last_run: Array, longest_run: Array
) -> tuple[Array, Array, Array]:
    """The tokens of long numbers; and where text between spaces has a dot inside, and its size."""
    in_number = np.zeros(len(ids), np.bool_)
    firsts, sizes = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    count = digits = number_start = start = 0
    has_dot = False
    for i in range(len(ids)):
        word = ids[i]
        if bits[word] & _LETTERS:
            in_number[i] = longest_run[word] >= _LONG_NUMBER
            digits, number_start = last_run[word] * glued[i], i + (not glued[i])
        elif last_run[word]:
            digits += last_run[word]
            if digits >= _LONG_NUMBER:
                in_number[number_start : i + 1], number_start = True, i + 1
        following = bits[ids[i + 1]] if glued[i] and i + 1 < len(ids) else _APART
        has_dot |= bits[word] & _INNER_DOT != 0
        has_dot |= bits[word] & _LAST_DOT != 0 and following & _ALPHANUMERIC != 0
        if (following | bits[word]) & _APART:
            firsts[count], sizes[count] = start, i + 1 - start
            count += has_dot
            start, has_dot = i + 1, False
    return np.flatnonzero(in_number), firsts[:count], sizes[:count]

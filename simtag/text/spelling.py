"""The spellings under which words are looked up, and their features. Output never uses them."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.system.upgrade import spelling_1
from simtag.text import characters as c
from simtag.text.characters import base_letter, decode
from simtag.text.hashing import ABSENT, hash_bytes, mix
from simtag.text.strings import Strings, byte_array

AFFIX_LETTERS = 5
# FORM and KEY equal Strings.hashes of the normal form and of the key. BARE is the key without
# marks. CORE is the key without the punctuation at its edges, or its last word.
FORM, KEY, BARE, CORE, SHAPE, CASE, CHARACTERS, LENGTH, HEAD, TAIL, PREFIX = range(11)
SUFFIX = PREFIX + AFFIX_LETTERS
SLOTS = SUFFIX + AFFIX_LETTERS
PREFIXES, SUFFIXES = list(range(PREFIX, SUFFIX)), list(range(SUFFIX, SLOTS))

EMPTY = 1  # The LENGTH of the empty word.

# The values of the CASE slot.
CASELESS, SMALL, CAPITALISED, CAPITALS, MIXED = range(1, 6)


@dataclass(eq=False)
class Spelling:
    """The recipe for keys and features, which is saved with a model or a thesaurus."""

    replacements: dict[str, str]
    characters: Array  # As `characters.expanded` takes them.

    def state(self) -> dict[str, Any]:
        return {"replacements": self.replacements, "characters": self.characters}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Spelling":
        return cls(state["replacements"], state["characters"])

    @cached_property
    def table(self) -> Array:
        """Each character's classes."""
        usual = self is not STANDARD and np.array_equal(self.characters, STANDARD.characters)
        return STANDARD.table if usual else c.expanded(self.characters)

    def normal(self, text: str) -> str:
        """NFC, after the replacements."""
        if text.isascii():
            return text
        for old, new in self.replacements.items():
            text = text.replace(old, new)
        # Line by line, so that one decomposed word does not send all down the slow path.
        return "\n".join([unicodedata.normalize("NFC", line) for line in text.split("\n")])

    def forms_and_keys(self, words: Strings) -> tuple[Strings, Strings]:
        """Each word's normal form, and its key: the same in lower case."""
        text = self.normal(words.text())
        forms, keys = (Strings.lines(byte_array(x.encode())) for x in (text, text.lower()))
        return forms, keys

    def slots(self, words: Strings) -> Array:
        """A row for each word. HEAD and TAIL hold its outer eight letters, a byte each."""
        forms, keys = self.forms_and_keys(words)
        return _spell(
            self.table, forms.data, forms.starts, forms.ends, keys.data, keys.starts, keys.ends
        )

    def type_slots(self, words: Strings) -> tuple[Array, Array]:
        """The slots of each type, after the empty word in row 0, and each token's row."""
        types, numbers = words.distinct()
        return self.slots(Strings.chain([Strings.of([""]), types])), numbers + 1


STANDARD = Spelling.from_state(spelling_1())


def learn_spelling(words: Strings) -> Spelling:
    """The spelling for an annotation with these words."""
    return STANDARD


@helper
def _spell_form(table: Array, data: Array, start: int, end: int, row: Array) -> None:
    shape = previous = runs = kinds = capitals = letters = 0
    first_capital, position = False, start
    while position < end:
        code, position = decode(data, position)
        entry = table[code]
        if entry & c.MARK:
            continue
        kinds |= entry & (c.ALPHANUMERIC | c.HYPHEN | c.APOSTROPHE | c.SYMBOL | c.LOWER)
        kinds |= 0 if entry & (c.ALPHANUMERIC | c.HYPHEN | c.APOSTROPHE) else c.KNOWN
        first_capital |= letters == 0 and entry & c.UPPER != 0
        letters += entry & c.LETTER != 0
        capitals += entry & c.UPPER != 0
        kind = entry & (c.ALPHANUMERIC | c.UPPER) if entry & c.ALPHANUMERIC else -code
        if kind != previous and runs < 5:
            shape, previous, runs = mix(shape, kind), kind, runs + 1
    if not capitals:
        row[CASE] = SMALL if kinds & c.LOWER else CASELESS
    elif capitals == 1 and first_capital:
        row[CASE] = CAPITALISED
    else:
        row[CASE] = MIXED if kinds & c.LOWER else CAPITALS
    row[FORM], row[SHAPE] = hash_bytes(data, start, end), mix(shape, SHAPE)
    row[CHARACTERS] = mix(CHARACTERS, kinds & ~c.LOWER)


@helper
def _spell_key(table: Array, data: Array, start: int, end: int, row: Array) -> None:
    bare = prefix = length = head = 0
    core_start, core_end, position = -1, end, start
    while position < end:
        code, after = decode(data, position)
        if not table[code] & c.MARK:
            bare = mix(bare, base_letter(table[code]))
        if table[code] & (c.ALPHANUMERIC | c.MARK):
            core_start, core_end = position if core_start < 0 else core_start, after
        elif table[code] & c.SPACE:
            core_start = -1
        if length < AFFIX_LETTERS:
            prefix = row[PREFIX + length] = mix(prefix + 1, code)
        if length < 8:
            head |= (code % 251 + 1) << (56 - 8 * length)
        position, length = after, length + 1
    suffix = tail = 0
    for i in range(min(length, 8)):
        position -= 1
        while data[position] & 0xC0 == 0x80:
            position -= 1
        code = decode(data, position)[0]
        tail |= (code % 251 + 1) << (56 - 8 * i)
        if i < AFFIX_LETTERS:
            suffix = row[SUFFIX + i] = mix(suffix - 1, code)
    row[KEY], row[BARE] = hash_bytes(data, start, end), mix(bare, BARE)
    row[CORE] = hash_bytes(data, core_start, core_end) if core_start >= 0 else ABSENT
    row[LENGTH], row[HEAD], row[TAIL] = min(length, 12) + EMPTY, head, tail


@kernel
def _spell(
    table: Array,
    forms: Array,
    form_starts: Array,
    form_ends: Array,
    keys: Array,
    key_starts: Array,
    key_ends: Array,
) -> Array:
    slots = np.zeros((len(form_starts), SLOTS), np.int64)
    for i in range(len(slots)):
        _spell_form(table, forms, form_starts[i], form_ends[i], slots[i])
        _spell_key(table, keys, key_starts[i], key_ends[i], slots[i])
    return slots

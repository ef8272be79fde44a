"""The spellings under which words are looked up, and their features. Output never uses them."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.system.archive import checked, require
from simtag.system.upgrade import characters_1
from simtag.text import characters as c
from simtag.text import private, variants
from simtag.text.characters import base_letter, decode
from simtag.text.hashing import ABSENT, hash_bytes, mix
from simtag.text.strings import Strings, byte_array

AFFIX_LETTERS = 5
# FORM and KEY equal Strings.hashes of the normal form and of the key. BARE is the key's base
# letters. CORE is the key without the punctuation at its edges, or its last word, or its private
# class. Saved features name slots by these numbers, so new ones go at the end.
FORM, KEY, BARE, CORE, SHAPE, CASE, CHARACTERS, LENGTH, HEAD, TAIL, PREFIX = range(11)
SUFFIX = PREFIX + AFFIX_LETTERS
# LOOSE is the key without optional marks, and with look-alike letters as one. KINDS has the bits
# of the word's character classes, and MARKED. STYLE is for whoever knows the word's sentence.
LOOSE, KINDS, STYLE, SLOTS = range(SUFFIX + AFFIX_LETTERS, SUFFIX + AFFIX_LETTERS + 4)
PREFIXES, SUFFIXES = list(range(PREFIX, SUFFIX)), list(range(SUFFIX, LOOSE))

EMPTY = 1  # The LENGTH of the empty word.

# The values of the CASE slot.
CASELESS, SMALL, CAPITALISED, CAPITALS, MIXED = range(1, 6)

# An entry of `Spelling.folds` is the code point that stands for the character in LOOSE (0 for
# none), and these bits. Characters past the table's end stand for themselves.
MARKED, _REPLACED = 1 << 29, 1 << 30
FOLDED = 0x10000
_LIKE_PALOCHKA, _PALOCHKA = tuple(b"1l|"), ord("i")
_CYRILLIC_FIRST, _CYRILLIC_END = 0x400, 0x530


@dataclass(eq=False)
class Spelling:
    """The recipe for keys and features, which is saved with a model or a thesaurus."""

    replacements: dict[str, str]
    characters: Array  # As `characters.expanded` takes them.
    # As `variants` makes them. Without any, no word is matched loosely.
    unmarked: Array
    alike: Array
    hides_private: bool

    def state(self) -> dict[str, Any]:
        return {
            "replacements": self.replacements,
            "characters": self.characters,
            "unmarked": self.unmarked,
            "alike": self.alike,
            "hides_private": self.hides_private,
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Spelling:
        replacements = state["replacements"]
        require(all(len(old) == 1 and "\n" not in old + new for old, new in replacements.items()))
        characters = checked(state["characters"], np.int32, (3, None), -1)
        unmarked, alike = (
            checked(state[k], np.int32, (None, 2), 0, FOLDED) for k in ("unmarked", "alike")
        )
        return cls(replacements, characters, unmarked, alike, bool(state["hides_private"]))

    def same_as(self, other: Spelling) -> bool:
        theirs = other.state()
        return all(np.array_equal(value, theirs[name]) for name, value in self.state().items())

    @cached_property
    def table(self) -> Array:
        """Each character's classes."""
        usual = self is not STANDARD and np.array_equal(self.characters, STANDARD.characters)
        return STANDARD.table if usual else c.expanded(self.characters)

    @cached_property
    def folds(self) -> Array:
        folds = np.arange(FOLDED, dtype=np.int32)
        folds[self.alike[:, 0]] = self.alike[:, 1]
        folds[self.unmarked[:, 0]] = folds[self.unmarked[:, 1]] | MARKED
        folds[[code for code in map(ord, self.replacements) if code < FOLDED]] |= _REPLACED
        return folds

    def replaced_in(self, data: Array) -> list[str]:
        """The characters of this UTF-8 text that have a replacement."""
        return list(map(chr, _replaced_in(self.folds, data).tolist()))

    def normal(self, text: str) -> str:
        """NFC, after the replacements."""
        return (
            text
            if text.isascii()
            else self._normal(text, byte_array(text.encode(errors="replace")))
        )

    def _normal(self, text: str, data: Array) -> str:
        if found := self.replaced_in(data):
            for old in found:
                text = text.replace(old, self.replacements[old])
            if any(not self.replacements[old].isascii() for old in found):  # A ligature's letters.
                for old in self.replaced_in(byte_array(text.encode(errors="replace"))):
                    text = text.replace(old, self.replacements[old])
        if unicodedata.is_normalized("NFC", text):
            return text
        # Line by line, so that one decomposed word does not send all down the slow path.
        return "\n".join([unicodedata.normalize("NFC", line) for line in text.split("\n")])

    def without_marks(self, words: Strings) -> Strings:
        return Strings.lines(byte_array(words.text().translate(self._unmarking).encode()))

    @cached_property
    def _unmarking(self) -> dict[int, int | None]:
        return {with_mark: plain or None for with_mark, plain in self.unmarked.tolist()}

    def forms_and_keys(self, words: Strings) -> tuple[Strings, Strings]:
        """Each word's normal form, and its key: the same in lower case."""
        data = words.joined()
        text = str(data.data, "utf-8")
        normal = text if text.isascii() else self._normal(text, data)
        forms = Strings.lines(data if normal is text else byte_array(normal.encode()))
        return forms, Strings.lines(byte_array(normal.lower().encode()))

    def public(self, keys: Strings) -> Strings:
        """Keys as raw text is counted under them."""
        return private.classed(keys, self.table) if self.hides_private else keys

    def slots(self, words: Strings) -> Array:
        """A row for each word. HEAD and TAIL hold its outer eight letters, a byte each."""
        forms, keys = self.forms_and_keys(words)
        spans = forms.data, forms.starts, forms.ends, keys.data, keys.starts, keys.ends
        return _spell(self.table, self.folds, len(self.alike) > 0, self.hides_private, *spans)

    def type_slots(self, words: Strings) -> tuple[Array, Array]:
        """The slots of each type, after the empty word in row 0, and each token's row."""
        types, numbers = words.distinct()
        return self.slots(Strings.chain([Strings.of([""]), types])), numbers + 1


STANDARD = Spelling(
    variants.replacements(), characters_1(), variants.unmarked(), variants.alike(), True
)


@helper
def _spell_form(table: Array, data: Array, start: int, end: int, row: Array) -> None:
    shape = previous = runs = classes = capitals = letters = 0
    first_capital, position = False, start
    while position < end:
        code, position = decode(data, position)
        entry = table[code]
        if entry & c.MARK:
            continue
        classes |= entry & (c.ALPHANUMERIC | c.HYPHEN | c.APOSTROPHE | c.SYMBOL | c.LOWER)
        classes |= 0 if entry & (c.ALPHANUMERIC | c.HYPHEN | c.APOSTROPHE) else c.KNOWN
        first_capital |= letters == 0 and entry & c.UPPER != 0
        letters += entry & c.LETTER != 0
        capitals += entry & c.UPPER != 0
        kind = entry & (c.ALPHANUMERIC | c.UPPER) if entry & c.ALPHANUMERIC else -code
        if kind != previous and runs < 5:
            shape, previous, runs = mix(shape, kind), kind, runs + 1
    if not capitals:
        row[CASE] = SMALL if classes & c.LOWER else CASELESS
    elif capitals == 1 and first_capital:
        row[CASE] = CAPITALISED
    else:
        row[CASE] = MIXED if classes & c.LOWER else CAPITALS
    row[FORM], row[SHAPE] = hash_bytes(data, start, end), mix(shape, SHAPE)
    row[CHARACTERS], row[KINDS] = mix(CHARACTERS, classes & ~c.LOWER), classes


@helper
def _spell_loosely(folds: Array, data: Array, start: int, end: int, row: Array) -> None:
    """Among Cyrillic letters, 1, l and | are typed for the palochka."""
    plain = cyrillic = LOOSE
    is_cyrillic = False
    while start < end:
        code, start = decode(data, start)
        is_cyrillic |= _CYRILLIC_FIRST <= code < _CYRILLIC_END
        if code < FOLDED:
            row[KINDS] |= folds[code] & MARKED
            code = folds[code] & (MARKED - 1)
        if code:
            plain = mix(plain, code)
            cyrillic = mix(cyrillic, _PALOCHKA if code in _LIKE_PALOCHKA else code)
    # Punctuation is matched only as it is. Half a hash is enough, and half as much to save.
    loose = cyrillic if is_cyrillic else plain
    row[LOOSE] = (loose if row[KINDS] & c.LETTER else row[KEY]) >> 32 | 1


@kernel
def _replaced_in(folds: Array, data: Array) -> Array:
    found, count = np.empty(FOLDED, np.int32), 0
    for position in range(len(data)):
        if 0xC0 <= data[position] < 0xF0:
            code = decode(data, position)[0]
            if folds[code] & _REPLACED:
                found[count], known = code, 0
                while found[known] != code:
                    known += 1
                count += known == count
    return found[:count]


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
    folds: Array,
    loosely: bool,
    hides_private: bool,
    forms: Array,
    form_starts: Array,
    form_ends: Array,
    keys: Array,
    key_starts: Array,
    key_ends: Array,
) -> Array:
    slots = np.zeros((len(form_starts), SLOTS), np.int64)
    public = np.empty(len(keys) + private.ROOM, np.uint8)
    for i in range(len(slots)):
        _spell_form(table, forms, form_starts[i], form_ends[i], slots[i])
        _spell_key(table, keys, key_starts[i], key_ends[i], slots[i])
        if loosely:
            _spell_loosely(folds, keys, key_starts[i], key_ends[i], slots[i])
        if hides_private and slots[i, KINDS] & (c.DIGIT | c.KNOWN):
            end = private.write_class(table, keys, key_starts[i], key_ends[i], public, 0)
            slots[i, CORE] = hash_bytes(public, 0, end) if end else slots[i, CORE]
    return slots

"""Reading words that are not written as the annotation writes them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array, kernel
from simtag.features.lexicon import AS_TYPED, DROPPED, Lexicon
from simtag.raw.counting import SEEN
from simtag.raw.space import PLAIN, Space
from simtag.text import spelling as s
from simtag.text.characters import LOWER, UPPER, decode
from simtag.text.hashing import Index, find, hash_bytes, mix
from simtag.text.spelling import FOLDED, MARKED
from simtag.text.strings import Strings, byte_array

# Bits of the STYLE slot, beside PLAIN: the sentence has one case only; the word begins it.
ONE_CASE, OPENING = 2, 4
_WORDS_OF_ONE_CASE = 3  # Fewer may be an abbreviation or a fragment.
# A spelling is a word of its own if the raw text has it this often, and this share as often as the
# annotated word that it resembles.
_OWN_USES, _OWN_SHARE = 2, 0.01
_OWN_CAPITAL = s.FORM, s.CASE, s.SHAPE  # The slots that a word keeps if its capital differs.
_KEY, _LOOSE, _KINDS, _STYLE, _CASE = s.KEY, s.LOOSE, s.KINDS, s.STYLE, s.CASE
_CAPITALISED = s.CAPITALISED


@dataclass
class Speller:
    lexicon: Lexicon
    space: Space | None = None

    def types(self, words: Strings, offsets: Array, style: int = 0) -> tuple[Array, Array]:
        """Each token's hash and style, as its sentence shows it. `style` is added to every one."""
        spelling, (plain_from, capitals) = self.lexicon.spelling, self.lexicon.habits
        style |= PLAIN * (plain_from == 1) | ONE_CASE * (capitals == DROPPED)
        one_case_from = 0 if capitals == AS_TYPED else _WORDS_OF_ONE_CASE
        tables = spelling.table, spelling.folds
        return _types(
            *tables, words.data, words.starts, words.ends, offsets, style, plain_from, one_case_from
        )

    def type_slots(self, words: Strings, offsets: Array) -> tuple[Array, Array]:
        """The slots of each type, after the empty word in row 0, and each token's row."""
        return self._numbered(words, *self.types(words, offsets))

    def view_slots(self, words: Strings, offsets: Array) -> tuple[Array, Array]:
        """As `type_slots`, with a row of tokens as typed and, if marks are usual, one without."""
        if self.lexicon.habits.plain_from <= 1:
            slots, ids = self.type_slots(words, offsets)
            return slots, ids[None]
        views = [self.types(words, offsets, style) for style in (0, PLAIN)]
        hashes, styles = map(np.concatenate, zip(*views, strict=True))
        slots, ids = self._numbered(words, hashes, styles)
        return slots, ids.reshape(2, -1)

    def _numbered(self, words: Strings, hashes: Array, styles: Array) -> tuple[Array, Array]:
        numbers, firsts = Index().add(hashes)
        types = Strings.chain([Strings.of([""]), words[firsts % max(len(words), 1)]])
        return self.slots(types, np.append(0, styles[firsts])), numbers + 1

    def slots(self, words: Strings, styles: Array | None = None) -> Array:
        """A variant spelling gets the slots of the annotated word."""
        spelling = self.lexicon.spelling
        slots = spelling.slots(words)
        if styles is not None and len(
            changed := _styled(slots, styles.astype(np.uint8, copy=False))
        ):
            slots[changed] = self._restyled(words[changed], slots[changed])
        if len(spelling.alike):
            _respell(slots, *self._annotated, *self._raw)
        return slots

    def _restyled(self, words: Strings, slots: Array) -> Array:
        spelling, styles = self.lexicon.spelling, slots[:, s.STYLE]
        has_marks = (styles & PLAIN != 0) & (slots[:, s.KINDS] & MARKED != 0)
        words = Strings.chain([words]).replaced(has_marks, spelling.without_marks(words[has_marks]))
        one_case = styles & ONE_CASE != 0
        # A sentence in capitals begins with one. A name shows even where none does.
        shouted = (styles & OPENING != 0) & (slots[:, s.CASE] >= s.CAPITALISED)
        capital = one_case & (self.lexicon.habits.capitals != DROPPED)
        if capital.any():
            capital &= shouted | self._is_name(slots)
        small = one_case & ~capital
        lowered = Strings.lines(byte_array(words[small].text().lower().encode()))
        words = words.replaced(small, lowered).replaced(capital, words[capital].map(str.capitalize))
        restyled = spelling.slots(words)
        restyled[:, s.STYLE] = styles
        return restyled

    def _is_name(self, slots: Array) -> Array:
        """By the raw text or, where that lacks the word, by the annotation."""
        capitals, annotated = self._capitals, self.lexicon.keys.index.find(slots[:, s.KEY])
        if self.space is None:
            return capitals[annotated]
        rows = self.space.variants(slots)[0]
        usually = self.space.capital_rate(self.space.summed(rows)) > 0.5
        return np.where(rows[:, 0] > 0, usually, capitals[annotated])

    @cached_property
    def _capitals(self) -> Array:
        """For each of the lexicon's keys, whether it never came in small letters."""
        slots, keys = self.lexicon.slots, self.lexicon.keys
        capitals = np.arange(len(keys.totals)) < len(keys.words)
        capitals[keys.index.find(slots[slots[:, s.CASE] < s.CAPITALISED, s.KEY])] = False
        return capitals

    @cached_property
    def _annotated(self) -> tuple[Array, Array, Array, int]:
        """The indexes of keys and of loose keys, and each loose key's commonest form."""
        lexicon = self.lexicon
        order = np.argsort(lexicon.forms.totals[:-1], kind="stable")
        commonest = np.zeros(len(lexicon.loose.words), np.int64)
        commonest[lexicon.loose.index.find(lexicon.slots[order, s.LOOSE])] = order
        indexes = lexicon.keys.index.slots, lexicon.loose.index.slots
        return *indexes, lexicon.slots[commonest], PLAIN * (lexicon.habits.plain_from > 1)

    @cached_property
    def _raw(self) -> tuple[Array, Array]:
        if self.space is None:
            return Index().slots, np.zeros((1, 1), np.int32)
        return self.space.index.slots, self.space.tallies


@kernel
def _styled(slots: Array, styles: Array) -> Array:
    """Fill in the styles, and return the words that they change."""
    changed, count = np.empty(len(slots), np.int64), 0
    for i in range(len(slots)):
        slots[i, _STYLE], changed[count] = styles[i], i
        count += styles[i] & (ONE_CASE | PLAIN * (slots[i, _KINDS] & MARKED != 0)) != 0
    return changed[:count]


@kernel
def _respell(
    slots: Array,
    keys: Array,
    loose: Array,
    annotated: Array,
    lost_marks: int,
    raw: Array,
    tallies: Array,
) -> None:
    for i in range(len(slots)):
        own, group = slots[i], find(loose, slots[i, _LOOSE])
        if group < 0 or own[_STYLE] & lost_marks or find(keys, own[_KEY]) >= 0:
            continue
        twin = annotated[group]
        uses, usual = (
            tallies[max(find(raw, own[_KEY]), 0), SEEN],
            tallies[max(find(raw, twin[_KEY]), 0), SEEN],
        )
        if uses >= max(_OWN_USES, _OWN_SHARE * usual) and not own[_STYLE] & PLAIN:
            continue
        recased = (own[_CASE] == _CAPITALISED) != (twin[_CASE] == _CAPITALISED)
        for slot in range(len(own)):
            if slot != _STYLE and not (recased and slot in _OWN_CAPITAL):
                own[slot] = twin[slot]


@kernel
def _types(
    table: Array,
    folds: Array,
    data: Array,
    starts: Array,
    ends: Array,
    offsets: Array,
    always: int,
    plain_from: int,
    one_case_from: int,
) -> tuple[Array, Array]:
    hashes, styles = np.empty(len(starts), np.int64), np.empty(len(starts), np.uint8)
    wanted = (UPPER | LOWER if one_case_from else 0) | (MARKED if plain_from > 1 else 0)
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        seen = cased_words = 0
        for i in range(first, end):
            if seen & wanted == wanted:  # As a rule, after a word or two.
                break
            position, own = starts[i], 0
            while position < ends[i]:
                code, position = decode(data, position)
                own |= table[code] & (UPPER | LOWER) | (
                    folds[code] & MARKED if code < FOLDED else 0
                )
            seen, cased_words = seen | own, cased_words + (own & (UPPER | LOWER) != 0)
        style = always
        if not seen & MARKED and 1 < plain_from <= end - first:
            style |= PLAIN
        if seen & (UPPER | LOWER) != UPPER | LOWER and 0 < one_case_from <= cased_words:
            style |= ONE_CASE
        for i in range(first, end):
            styles[i] = style | OPENING if i == first and style & ONE_CASE else style
            hashes[i] = mix(hash_bytes(data, starts[i], ends[i]), styles[i])
    return hashes, styles

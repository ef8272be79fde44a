"""What needs no label: the tags of punctuation and of numbers in digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.features.lexicon import Lexicon, TagCounts
from simtag.formats.tagset import is_universal
from simtag.system.archive import checked
from simtag.text import characters as c
from simtag.text.hashing import Index, find
from simtag.text.spelling import FORM, KEY, KINDS
from simtag.text.strings import Strings

# The classes of words, each with its universal tag.
CLASSES = {"punctuation": "PUNCT", "digits": "NUM"}
NO_RULE, _UNLABELLED = -1, -2
_OTHER_KINDS, _DIGIT = c.LETTER | c.SYMBOL, c.DIGIT
# A class takes a tag that this share of its labelled words have. With less, the model decides.
AGREEMENT = 0.8
# Unicode calls these punctuation, but they stand for words, and annotators tag them variously.
_READ_ALOUD = [*"%‰٪％&@#§¶*"]
# Unicode calls these symbols, but they are typed for quotation marks.
_QUOTES = ["`", "``", "<<", ">>"]
_FIRST_QUOTE = len(_READ_ALOUD)


def universal_tags(tags: Sequence[str], offered: Sequence[str] = ()) -> list[str]:
    """The tags that rules may give unasked, beside these tags or on a page that offers those."""
    wanted = [tag for tag in CLASSES.values() if tag in offered or not offered]
    return wanted if is_universal([*tags, *offered]) else []


def classes_of(slots: Array) -> Array:
    """Each word's number in CLASSES, or NO_RULE."""
    return _classes(slots, _exceptions())


@cache
def _exceptions() -> Array:
    return Index(Strings.of(_READ_ALOUD + _QUOTES).hashes()).slots


def _only_tags(words: TagCounts) -> tuple[Array, Array]:
    """The words' index, and each one's only tag: NO_RULE for several, _UNLABELLED for none."""
    count = np.count_nonzero(words.counts, axis=1)
    tags = np.select([count == 0, count == 1], [_UNLABELLED, words.counts.argmax(axis=1)], NO_RULE)
    return words.index.slots, tags


@dataclass
class Rules:
    """`tags` has the number of each class's tag, or NO_RULE."""

    lexicon: Lexicon
    tags: Array

    @classmethod
    def of(cls, lexicon: Lexicon, names: list[str], universal: Sequence[str]) -> Rules:
        """A `universal` tag holds until most words of its class, and two, have other labels."""
        keys, chosen = lexicon.keys, []
        classes = classes_of(lexicon.spelling.slots(keys.words))
        for number, usual in enumerate(CLASSES.values()):
            members = np.flatnonzero(classes == number)
            given = keys.counts[members].argmax(axis=1)
            votes = np.bincount(given, minlength=len(names))
            # A tag such as "," or "$," is of that mark alone.
            spelled = (
                any(
                    word in names[tag]
                    for word, tag in zip(keys.words[members].tolist(), given, strict=True)
                )
                and usual == "PUNCT"
            )
            if usual in universal and len(given) <= max(1, 2 * votes[names.index(usual)]):
                chosen.append(names.index(usual))
            elif len(given) and votes.max() >= AGREEMENT * len(given) and not spelled:
                chosen.append(int(votes.argmax()))
            else:
                chosen.append(NO_RULE)
        return cls(lexicon, np.array(chosen, np.int32))

    @classmethod
    def none(cls, lexicon: Lexicon) -> Rules:
        return cls(lexicon, np.full(len(CLASSES), NO_RULE, np.int32))

    @classmethod
    def from_state(cls, tags: Array, lexicon: Lexicon) -> Rules:
        return cls(
            lexicon, checked(tags, (np.int32, np.int64), (len(CLASSES),), NO_RULE, lexicon.size)
        )

    @cached_property
    def _tables(self) -> tuple[Array, ...]:
        own = *_only_tags(self.lexicon.forms), *_only_tags(self.lexicon.keys)
        return _exceptions(), np.append(self.tags, NO_RULE), *own

    def describe(self, slots: Array) -> Array:
        """Each word's tag, or NO_RULE. Its own labels and list entries outrank its class."""
        return _describe(slots, *self._tables)


@helper
def _class_of(row: Array, exceptions: Array) -> int:
    exception = find(exceptions, row[KEY])
    if exception >= _FIRST_QUOTE:
        return 0
    if exception >= 0 or row[KINDS] == 0 or row[KINDS] & _OTHER_KINDS:
        return NO_RULE
    return 1 if row[KINDS] & _DIGIT else 0


@kernel
def _classes(slots: Array, exceptions: Array) -> Array:
    classes = np.empty(len(slots), np.int64)
    for i in range(len(slots)):
        classes[i] = _class_of(slots[i], exceptions)
    return classes


@kernel
def _describe(
    slots: Array,
    exceptions: Array,
    by_class: Array,
    forms: Array,
    by_form: Array,
    keys: Array,
    by_key: Array,
) -> Array:
    tags = np.empty(len(slots), np.int32)
    for i in range(len(slots)):
        tags[i] = by_class[_class_of(slots[i], exceptions)]
        if tags[i] != NO_RULE:
            own = by_form[find(forms, slots[i, FORM])]
            own = by_key[find(keys, slots[i, KEY])] if own == _UNLABELLED else own
            tags[i] = tags[i] if own == _UNLABELLED else own
    return tags


@kernel
def enforce(scores: Array, tags: Array, ids: Array, forbidden: np.float32) -> None:
    """Leave token i only the tag `tags[ids[i]]`, unless that is negative."""
    for i in range(len(ids)):
        tag = tags[ids[i]]
        if tag >= 0:
            for other in range(scores.shape[1]):
                scores[i, other] = forbidden
            scores[i, tag] = 0

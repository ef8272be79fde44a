"""What needs no label: the tags of punctuation and of numbers in digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logdice.compiled import Array, kernel
from simtag.features.lexicon import Lexicon
from simtag.formats.tagset import is_universal
from simtag.system.archive import checked
from simtag.text import characters as c
from simtag.text.spelling import KEY, KINDS
from simtag.text.strings import Strings

# The classes of words, each with its universal tag.
CLASSES = {"punctuation": "PUNCT", "digits": "NUM"}
NO_RULE = -1
# A class takes a tag that this share of its labelled words have. With less, the model decides.
AGREEMENT = 0.8
# Unicode calls these punctuation, but they stand for words, and annotators tag them variously.
_READ_ALOUD = [*"%‰٪％&@#§¶*"]


def universal_tags(tags: Sequence[str], offered: Sequence[str] = ()) -> list[str]:
    """The tags that rules may give unasked, beside these tags or on a page that offers those."""
    wanted = [tag for tag in CLASSES.values() if tag in offered or not offered]
    return wanted if is_universal([*tags, *offered]) else []


def classes_of(slots: Array) -> Array:
    """Each word's number in CLASSES, or NO_RULE."""
    kinds = slots[:, KINDS]
    unlettered = (kinds != 0) & (kinds & (c.LETTER | c.SYMBOL) == 0)
    found = np.where(unlettered, kinds & c.DIGIT != 0, NO_RULE)
    marks = np.flatnonzero(found == 0)
    found[marks[np.isin(slots[marks, KEY], Strings.of(_READ_ALOUD).hashes())]] = NO_RULE
    return found


@dataclass
class Rules:
    """`tags` has the number of each class's tag, or NO_RULE."""

    lexicon: Lexicon
    tags: Array

    @classmethod
    def of(cls, lexicon: Lexicon, names: list[str], universal: Sequence[str]) -> "Rules":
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
    def none(cls, lexicon: Lexicon) -> "Rules":
        return cls(lexicon, np.full(len(CLASSES), NO_RULE, np.int32))

    @classmethod
    def from_state(cls, tags: Array, lexicon: Lexicon) -> "Rules":
        return cls(
            lexicon, checked(tags, (np.int32, np.int64), (len(CLASSES),), NO_RULE, lexicon.size)
        )

    @cached_property
    def _by_class(self) -> Array:
        return np.append(self.tags, NO_RULE).astype(np.int32)

    def describe(self, slots: Array) -> Array:
        """Each word's tag, or NO_RULE. Its own labels and list entries outrank its class."""
        tags = self._by_class[classes_of(slots)]
        ruled = np.flatnonzero(tags != NO_RULE)
        own = self.lexicon.counts(slots[ruled]) > 0
        count = own.sum(axis=1)
        tags[ruled] = np.select(
            [count == 0, count == 1], [tags[ruled], own.argmax(axis=1)], NO_RULE
        )
        return tags

    def of_words(self, words: Strings) -> Array:
        slots, ids = self.lexicon.spelling.type_slots(words)
        return self.describe(slots)[ids]


@kernel
def enforce(scores: Array, tags: Array, ids: Array, forbidden: np.float32) -> None:
    """Leave token i only the tag `tags[ids[i]]`, unless that is negative."""
    for i in range(len(ids)):
        tag = tags[ids[i]]
        if tag >= 0:
            for other in range(scores.shape[1]):
                scores[i, other] = forbidden
            scores[i, tag] = 0

"""What needs no label: the tags of punctuation and of numbers in digits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from logdice.compiled import Array, kernel
from simtag.features.lexicon import Lexicon
from simtag.formats.tagset import is_universal
from simtag.text.hashing import Index
from simtag.text.spelling import CHARACTERS, KEY, Spelling
from simtag.text.strings import Strings

# The classes of words, each with its universal tag.
CLASSES = {"punctuation": "PUNCT", "digits": "NUM"}
NO_RULE = -1
# A class takes a tag that this share of its labelled words have. With less, the model decides.
AGREEMENT = 0.8
# Unicode calls these punctuation, but they stand for words, and annotators tag them variously.
_READ_ALOUD = Strings.of([*"%‰٪％&@#§¶*"])
# A word for each mixture of the kinds of character that the CHARACTERS slot tells apart.
_MARKS = ["".join(marks) for size in (1, 2, 3) for marks in combinations(",-'", size)]
_EXAMPLES = Strings.of([*_MARKS, *(f"1{marks}1" for marks in ["", *_MARKS])])


def universal_tags(tags: Sequence[str], offered: Sequence[str] = ()) -> list[str]:
    """The tags that rules may give unasked, beside these tags or on a page that offers those."""
    wanted = [tag for tag in CLASSES.values() if tag in offered or not offered]
    return wanted if is_universal([*tags, *offered]) else []


def classes_of(spelling: Spelling, slots: Array) -> Array:
    """Each word's number in CLASSES, or NO_RULE."""
    kinds = spelling.slots(_EXAMPLES)[:, CHARACTERS]
    found = np.full(len(slots), NO_RULE)
    for number, examples in enumerate(np.split(kinds, [len(_MARKS)])):
        found[Index(examples).find(slots[:, CHARACTERS]) >= 0] = number
    found[Index(spelling.slots(_READ_ALOUD)[:, KEY]).find(slots[:, KEY]) >= 0] = NO_RULE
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
        classes = classes_of(lexicon.spelling, lexicon.spelling.slots(keys.words))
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
        return cls(lexicon, np.array(chosen))

    @classmethod
    def none(cls, lexicon: Lexicon) -> "Rules":
        return cls(lexicon, np.full(len(CLASSES), NO_RULE))

    @classmethod
    def from_state(cls, tags: Array, lexicon: Lexicon) -> "Rules":
        fits = tags.shape == (len(CLASSES),) and tags.dtype.kind == "i"
        if not fits or tags.min() < NO_RULE or tags.max() >= lexicon.size:
            raise ValueError("a rule names no tag")
        return cls(lexicon, tags)

    @cached_property
    def _by_class(self) -> Array:
        return np.append(self.tags, NO_RULE).astype(np.int32)

    def describe(self, slots: Array) -> Array:
        """Each word's tag, or NO_RULE. Its own labels and list entries outrank its class."""
        tags = self._by_class[classes_of(self.lexicon.spelling, slots)]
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

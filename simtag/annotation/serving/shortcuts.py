"""The keys that choose a tag. Its name chooses it too, so no key may get in a name's way."""

import re
import string
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

# A tag whose name begins that of another, as N does NP, is typed in full and ended with a space.
END = " "
# What people may go on to type when they mean a tag such as ADV.
_WORD_CLASSES = """noun verb adjective adverb pronoun proper determiner article demonstrative
adposition preposition postposition auxiliary conjunction coordinator subordinator particle
participle numeral number interjection exclamation punctuation symbol ideophone classifier copula
quantifier negation possessive relative interrogative complementizer connective nominal verbal
adjectival adverbial pronominal""".split()


class Codes(NamedTuple):
    """All are in lower case and without accents, as the page takes each key pressed."""

    keys: list[str]  # The last is on every keyboard. One in the tag's own script may come first.
    names: list[str]  # Those that no other tag has, with and without their spaces.
    words: list[str]  # Whoever types one of these in full means this tag once, and nothing more.


def folded(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))


def _has_a_key(letter: str) -> bool:
    """Not so for scripts that are typed through an input method."""
    wide = unicodedata.east_asian_width(letter) == "W"
    return not (wide or "SYLLABLE" in unicodedata.name(letter, ""))


def _typed_names(tag: str) -> list[str]:
    """None if the tag cannot be typed key by key."""
    parts = folded(tag).split()
    spellings = dict.fromkeys(["".join(parts), " ".join(parts)])
    return [name for name in spellings if name and all(map(_has_a_key, name))]


def _is_in_other_script(name: str) -> bool:
    letters = [unicodedata.name(x, "") for x in name if x.isalpha()]
    return len(letters) > 1 and not any(x.startswith(("LATIN", "MODIFIER")) for x in letters)


def _candidates(name: str, others: list[str]) -> Iterator[str]:
    """Keys for a tag, the easiest to remember first."""
    if name:
        first, rivals = name[0], [other[1:] for other in others if other[:1] == name[0]]
        later = list(filter(str.isalnum, name[1:]))
        telling = [key for key in later if not any(key in rival for rival in rivals)]
        if not any(first in other[:-1] for other in others):  # Or `avd` for ADV would save DET.
            yield first
        yield from (first + key for key in [*telling, *later])
        yield from (name[:2] + key for key in name[2:])
        if name not in others:
            yield from (name, name + END)
        yield from (first + key for key in string.digits[1:] + string.ascii_lowercase)
    elif len(others) < len(string.ascii_lowercase):
        yield from string.ascii_lowercase
    for length in (2, 3):
        yield from map("".join, product(string.ascii_lowercase + string.digits, repeat=length))


def shortcuts(meanings: Mapping[str, str]) -> dict[str, Codes]:
    """For each of these tags."""
    names = {tag: _typed_names(tag) for tag in meanings}
    # What comes after a key must not begin another tag, nor open a view as a digit does.
    initials = {name[0] for own in names.values() for name in own} | set(string.digits)
    taken: list[str] = []

    def is_safe(key: str, name: str, others: list[str]) -> bool:
        if any(key.startswith(other) or other.startswith(key) for other in taken):
            return False
        runs_on = name.startswith(key) and name[len(key) : len(key) + 1] in initials
        return not runs_on and not any(other.startswith(key) for other in others)

    codes = {}
    for tag, own in names.items():
        others = [name for other in names if other != tag for name in names[other]]
        name, keys = next(iter(own), ""), []
        common = "".join(filter(str.isascii, name))
        for letters in [name, common] if _is_in_other_script(name) else [common]:
            keys.append(
                next(x for x in _candidates(letters, others) if is_safe(x, letters, others))
            )
            taken.append(keys[-1])
        spelled_out = [*own, *re.findall(r"\w{4,}", folded(meanings[tag])), *_WORD_CLASSES]
        words = [word for word in dict.fromkeys(spelled_out) if word[0] == name[:1]]
        codes[tag] = Codes(keys, [x for x in own if x not in others], words)
    return codes

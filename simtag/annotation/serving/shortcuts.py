"""The keys that choose a tag. Its name chooses it too, so no key may get in a name's way."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import product

# A tag whose name begins that of another, as N does NP, is typed in full and ended with a space.
END = " "


def folded(text: str) -> str:
    """In lower case, and without accents. The page does the same to each key pressed."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))


def _has_a_key(letter: str) -> bool:
    """Not so for scripts that are typed through an input method."""
    wide = unicodedata.east_asian_width(letter) == "W"
    return not (wide or letter.isspace() or "SYLLABLE" in unicodedata.name(letter, ""))


def typed_name(tag: str) -> str:
    """Empty if the tag cannot be typed key by key."""
    name = "".join(folded(tag).split())
    return name if all(map(_has_a_key, name)) else ""


def _candidates(name: str, others: list[str]) -> Iterator[str]:
    """Keys for a tag, the easiest to remember first."""
    if name:
        first, rivals = name[0], [other[1:] for other in others if other[:1] == name[0]]
        telling = [key for key in name[1:] if not any(key in rival for rival in rivals)]
        if not any(first in other[:-1] for other in others):  # Or `avd` for ADV would save DET.
            yield first
        yield from (first + key for key in [*telling, *name[1:]])
        yield from (name[:2] + key for key in name[2:])
        if name not in others:
            yield from (name, name + END)
        yield from (first + key for key in string.digits[1:] + string.ascii_lowercase)
    elif len(others) < len(string.ascii_lowercase):
        yield from string.ascii_lowercase
    yield from map("".join, product(string.ascii_lowercase + string.digits, repeat=2))


def shortcuts(tags: list[str]) -> dict[str, tuple[str, str]]:
    """For each tag, its keys and its name as typed. The name is empty where two tags share it."""
    names = [typed_name(tag) for tag in tags]
    initials, uses = {name[0] for name in names if name}, Counter(names)
    keys: dict[str, tuple[str, str]] = {}

    def is_safe(key: str, name: str, others: list[str]) -> bool:
        if any(key.startswith(taken) or taken.startswith(key) for taken, _ in keys.values()):
            return False
        # Someone who types on after the key must not thereby begin another tag.
        runs_on = name.startswith(key) and name[len(key) : len(key) + 1] in initials
        return not runs_on and not any(other.startswith(key) for other in others)

    for i, (tag, name) in enumerate(zip(tags, names, strict=True)):
        others = names[:i] + names[i + 1 :]
        key = next(key for key in _candidates(name, others) if is_safe(key, name, others))
        keys[tag] = key, name if uses[name] == 1 else ""
    return keys

"""The annotation in the attributes of `<w>`, and whose it is.

simtag signs its guesses in `resp`, with a checksum of each: `simtag:pos.a1b2.lemma.c3d4`. A value
that a person has since changed no longer fits its checksum, and so is theirs.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from simtag.text.strings import Strings

ATTRIBUTES = {"tag": "pos", "lemma": "lemma", "feats": "msd", "confidence": "cert"}
SIGNATURE = "simtag:"
_UNIVERSAL = re.compile(r"UPosTag=([^|]*)\|?(.*)")  # As ParlaMint's `msd` has it.

Attributes = Mapping[str, str]


@lru_cache(maxsize=1 << 17)
def _signed(name: str, value: str) -> str:
    return f"{name}.{Strings.of([value.strip()]).hashes()[0] & 0xFFFF:04x}"


def signature(guesses: Attributes) -> str:
    return SIGNATURE + ".".join(_signed(*item) for item in guesses.items()) if guesses else ""


def is_guess(attributes: Attributes, name: str) -> bool:
    resp = attributes.get("resp", "")
    return SIGNATURE in resp and name in attributes and _signed(name, attributes[name]) in resp


def _values(words: Sequence[Attributes], name: str, with_guesses: bool) -> list[str]:
    if with_guesses:
        return [word.get(name, "") for word in words]
    return [word[name] if name in word and not is_guess(word, name) else "" for word in words]


def _older_tags(words: Sequence[Attributes]) -> list[str]:
    """From where tags stood before `pos` came into TEI."""
    for name in "ana", "msd", "tag", "type":
        tags = _values(words, name, False)
        if 2 * sum(map(bool, tags)) > len(tags) and len(set(tags) - {""}) > 1:
            return [tag.strip().removeprefix("#") for tag in tags]
    return []


def annotation(words: Sequence[Attributes], with_guesses: bool) -> dict[str, list[str]]:
    """A person's values of these words; `with_guesses`, simtag's where there are none."""
    present = set[str]().union(*words)
    tags = [tag.strip().strip("_") and tag for tag in _values(words, "pos", False)]
    columns = {"lemma": _values(words, "lemma", with_guesses)} if "lemma" in present else {}
    if "msd" in present:
        universal = [_UNIVERSAL.match(msd) for msd in _values(words, "msd", False)]
        tags = [
            tag or (found[1] if found else "") for tag, found in zip(tags, universal, strict=True)
        ]
        feats = _values(words, "msd", with_guesses)
        columns["feats"] = [_UNIVERSAL.sub(r"\2", msd) if "=" in msd else "" for msd in feats]
    if "upos" in present:
        tags = [tag or word.get("upos", "") for tag, word in zip(tags, words, strict=True)]
    if not any(tags) and present & {"ana", "msd", "tag", "type"}:
        tags = _older_tags(words) or tags
    if with_guesses:
        tags = [tag or word.get("pos", "") for tag, word in zip(tags, words, strict=True)]
    return {"tag": tags, **columns}

"""A word's morphemes or glosses as one string, with `-` or `=` between them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from simtag.formats.columns import NO_GLOSS
from simtag.formats.document import Morpheme

JOINTS = "-="
_JOINT = re.compile(r"(?<=[^-=])([-=])[-=]*(?=[^-=])")
# Signs that look the same stand in for a joint inside one morpheme or gloss, as in `look-after`.
_STAND_INS = "\N{NON-BREAKING HYPHEN}\N{MODIFIER LETTER SHORT EQUALS SIGN}"
_PROTECTED, _RESTORED = str.maketrans(JOINTS, _STAND_INS), str.maketrans(_STAND_INS, JOINTS)


def has_joint(text: str) -> bool:
    return ("-" in text or "=" in text) and bool(_JOINT.search(text))


def bare(text: str) -> str:
    """Without the hyphen of an affix."""
    return text.strip(JOINTS) or text


def split(text: str) -> tuple[list[str], list[str]]:
    """The parts, and the joint before each."""
    found = _JOINT.split(text)
    return [bare(part).translate(_RESTORED) for part in found[::2]], ["-", *found[1::2]]


def _joined(parts: Sequence[str], morphemes: Sequence[Morpheme]) -> str:
    safe = (x.translate(_PROTECTED) if "-" in x or "=" in x else x for x in parts)
    return "".join([m.joint + x for m, x in zip(morphemes, safe, strict=True)])[1:]


def joined_forms(morphemes: Sequence[Morpheme]) -> str:
    return _joined([morpheme.form for morpheme in morphemes], morphemes)


def joined_glosses(morphemes: Sequence[Morpheme]) -> str | None:
    if not any(morpheme.gloss for morpheme in morphemes):
        return None
    return _joined([morpheme.gloss or NO_GLOSS for morpheme in morphemes], morphemes)


def morphemes_of(forms: str, glosses: str = "", stems: str = "") -> list[Morpheme]:
    """From a word's values in the columns MORPHEMES, GLOSS and STEMS."""
    parts, joints = split(forms)
    morphemes = [Morpheme(form, joint=joint) for form, joint in zip(parts, joints, strict=True)]
    if glosses not in ("", "_") and len(meanings := split(glosses)[0]) == len(parts):
        for morpheme, gloss in zip(morphemes, meanings, strict=True):
            morpheme.gloss = None if gloss == NO_GLOSS else gloss
    for morpheme, mark in zip(morphemes, stems if "1" in stems else "", strict=False):
        morpheme.is_stem = mark == "1"
    return morphemes


def as_cells(morphemes: Sequence[Morpheme], joined: bool) -> tuple[list[str], list[str]]:
    """The forms and the glosses as they stand apart, `ti-`, `mika`, `-ta`, or in one cell each."""
    if joined:
        return [joined_forms(morphemes)], [joined_glosses(morphemes) or NO_GLOSS]
    stem = next((i for i, morpheme in enumerate(morphemes) if morpheme.is_stem), 0)
    edges = [
        (morpheme.joint if i > stem else "", morphemes[i + 1].joint if i < stem else "")
        for i, morpheme in enumerate(morphemes)
    ]
    pairs = list(zip(morphemes, edges, strict=True))
    return (
        [before + morpheme.form + after for morpheme, (before, after) in pairs],
        [before + (morpheme.gloss or NO_GLOSS) + after for morpheme, (before, after) in pairs],
    )


@lru_cache(maxsize=1 << 14)
def is_lexical(gloss: str | None) -> bool:
    """Whether it translates, as `see` and `be.PST` do, and is no label such as `PST` or `3sg`."""
    first = (gloss or "").partition(".")[0]
    return any(map(str.isalpha, first)) and not first.isupper() and not any(map(str.isdigit, first))


def find_stems(morphemes: Sequence[Morpheme]) -> None:
    """Of several that may be stems, those with a lexical gloss are."""
    stems = [morpheme for morpheme in morphemes if morpheme.is_stem]
    if len(stems) > 1 and any(is_lexical(stem.gloss) for stem in stems):
        for stem in stems:
            stem.is_stem = stem.gloss is None or is_lexical(stem.gloss)

"""The universal part-of-speech tags, and how a user's tags relate to them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from simtag.system.errors import log

UPOS = {
    "NOUN": "a thing, person or idea",
    "VERB": "an action or state",
    "ADJ": "describes a noun",
    "ADV": "describes a verb or adjective",
    "PROPN": "a name",
    "PRON": "stands for a noun",
    "DET": "article or demonstrative",
    "ADP": "preposition or postposition",
    "AUX": "helper verb or tense marker",
    "CCONJ": "joins equals: and, or",
    "SCONJ": "begins a clause: that, if",
    "PART": "particle, such as not",
    "NUM": "a number",
    "INTJ": "an exclamation",
    "PUNCT": "punctuation",
    "SYM": "a symbol",
    "X": "foreign or unclear",
}


def is_universal(tags: Iterable[str]) -> bool:
    return all(tag in UPOS for tag in tags)


def unify_case(counts: Counter[str]) -> dict[str, str]:
    """One spelling for tags such as `noun` and `NOUN`, unless the tagset mixes case by design."""
    spellings = defaultdict(list)
    for tag, _ in counts.most_common():
        plain = unicodedata.normalize("NFKC", tag).upper()
        spellings[plain.rstrip(".") if plain.rstrip(".") in UPOS else plain].append(tag)
    usual = [group[0] for group in spellings.values()]
    styles = (str.upper, str.lower, str.capitalize)
    one_style = any(sum(style(tag) == tag for tag in usual) >= 0.9 * len(usual) for style in styles)
    universal = is_universal(spellings) and any(tag in UPOS for tag in counts)
    unified: dict[str, str] = {}
    for upper, group in spellings.items():
        if universal or (upper in UPOS and upper in group):
            unified |= {tag: upper for tag in group if tag != upper}
        elif one_style:
            unified |= dict.fromkeys(group[1:], group[0])
        elif len(group) > 1 and len(spellings) < 60:
            log.warning("The tags %s differ only in case, and are kept apart.", ", ".join(group))
    for tag, spelling in unified.items():
        log.warning("The tag %s is read as %s.", tag, spelling)
    return unified

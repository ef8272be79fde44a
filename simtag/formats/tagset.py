"""The universal part-of-speech tags, and how a user's tags relate to them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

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


# Other names and abbreviations of word classes, by which a column of tags is known.
_USUAL = frozenset(
    """n v adjective adverb pronoun determiner article preposition postposition adposition
    auxiliary conjunction particle numeral number interjection punctuation ideophone classifier
    demonstrative copula quantifier prep post postp conj cnj prt ptcl dem pro prn pn prop np nprop
    art interj int punc ideo clf cls cop neg quant poss rel vt vi vtr vb vbd vbg vbn vbp vbz nn nns
    nnp jj rb dt cc prp md ne vvfin adja appr subst""".split()
) | {tag.lower() for tag in UPOS}
_SLIPS = 0.02  # A misspelling is at most this common beside its tag, or occurs twice at most.


def is_universal(tags: Iterable[str]) -> bool:
    return all(tag in UPOS for tag in tags)


@lru_cache(maxsize=1 << 14)
def is_usual(tag: str) -> bool:
    """Whether it is, begins with or ends in a well-known tag: `N`, `V.tr`, `Transitive verb`."""
    parts = re.findall(r"[^\W\d_]+", tag[:40].lower())
    if " " in tag and len(parts) > 3:
        return tag.isupper() and parts[0] in _USUAL
    return bool(parts) and (parts[0] in _USUAL or (parts[-1] in _USUAL and "'" not in tag))


def unspaced(tag: str) -> str:
    """As CoNLL-U and Toolbox have it, where a tag cannot hold a space."""
    return "_".join(tag.split())


def unify(counts: Counter[str], exact: Collection[str] = ()) -> dict[str, str]:
    """The right spelling of each tag that was typed in another case, or mistyped.

    Those that the user has named as `exact` are no slips.
    """
    unified, merged = _unify_case(counts), Counter[str]()
    for tag, count in counts.items():
        merged[unified.get(tag, tag)] += count
    slips = _slips(merged)
    unified = {tag: slips.get(x, x) for tag, x in unified.items()} | slips
    named = set(map(unspaced, exact))
    unified = {tag: x for tag, x in unified.items() if unspaced(tag) not in named}
    for tag, spelling in unified.items():
        log.warning("The tag %s is read as %s.", tag, spelling)
    spaced = {unspaced(tag): unified.get(tag, tag) for tag in counts if " " in tag}
    return unified | {tag: spaced[tag] for tag in counts if tag in spaced}


def _slips(counts: Counter[str]) -> dict[str, str]:
    """In a tagset that is otherwise universal, rare tags such as NUON that can mean only one."""
    strangers = [tag for tag in counts if tag not in UPOS]
    if 4 * sum(counts[tag] for tag in strangers) > counts.total():
        return {}
    slips = {}
    for tag in strangers:
        meant = [right for right in UPOS if _is_slip(tag.upper(), right)]
        if len(meant) == 1 and tag.lower() not in _USUAL:
            right = counts[meant[0]]
            if counts[tag] <= max(min(2, right), _SLIPS * right):
                slips[tag] = meant[0]
    # Where other tags of the user's own remain, these may be such too.
    own = sum(counts[tag] > 2 for tag in strangers if tag not in slips)
    return {} if own else slips


def _is_slip(typed: str, tag: str) -> bool:
    """Letters in another order, or one too many or too few. A wrong one may make PAST of PART."""
    if len(tag) < 3 or len(typed) < 3:
        return False
    if len(typed) == len(tag):
        wrong = sum(a != b for a, b in zip(typed, tag, strict=True))
        return sorted(typed) == sorted(tag) or (wrong == 1 and tag in ("NOUN", "VERB", "PUNCT"))
    short, long = sorted([typed, tag], key=len)
    return any(long[:i] + long[i + 1 :] == short for i in range(min(len(long), 6)))


def _unify_case(counts: Counter[str]) -> dict[str, str]:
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
    return unified

"""Which tiers together hold a speaker's utterances, words and analyses."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from simtag.formats.field.elan.tier_roles import TierRoles
from simtag.formats.field.elan.tiers import Tier
from simtag.formats.field.roles import ANALYSES


class Speech(NamedTuple):
    """One tier of utterances, or of words that stand under none, with all that belongs to it."""

    utterances: Tier | None
    text: Tier | None
    words: list[Tier]  # The person's own come first.
    lines: dict[str, Tier]  # Analyses that have a whole utterance in one annotation.
    morphemes: Tier | None  # Where they stand right under the utterances.


class AnalysisTiers(NamedTuple):
    """Those under one tier of words, by their roles."""

    of_words: dict[str, Tier]
    morphemes: Tier | None
    of_morphemes: dict[str, Tier]


def speeches(file: TierRoles) -> list[Speech]:
    by_utterances: dict[Tier, list[Tier]] = defaultdict(list)
    for words in _word_tiers(file):
        above = words.head.parent or _text_of(file, words)
        by_utterances[above.head if above else words].append(words)
    found = [
        Speech(None if above in words else above, _text_of(file, words[0]), words, {}, None)
        for above, words in by_utterances.items()
    ]
    found += [Speech(text.head, text, [], {}, None) for text in _texts_without_words(file, found)]
    return [_with_lines(file, speech) for speech in found]


def _unrivalled(
    file: TierRoles, role: str, tiers: list[Tier], key: Callable[[Tier], Hashable]
) -> list[Tier]:
    """Less those below another, which are its transliterations or the like."""
    tiers = [tier for tier in tiers if not any(x in tiers for x in tier.lineage[1:])]
    groups: dict[Hashable, list[Tier]] = defaultdict(list)
    for tier in tiers:
        if not tier.made_by_simtag and role not in file.asked:
            groups[key(tier)].append(tier)
    for rivals in groups.values():
        if len(rivals) > 1:
            raise file.unclear(f"several tiers could hold the {role}", role, rivals)
    return tiers


def _word_tiers(file: TierRoles) -> list[Tier]:
    tiers = file.having("word")
    if "text" in file.asked and "word" not in file.asked:
        tiers = [x for x in tiers if any(x.root is text.root for text in file.asked["text"])]
    tiers = _unrivalled(file, "word", tiers, lambda tier: tier.root)
    return sorted(tiers, key=lambda tier: tier.made_by_simtag)


def _text_of(file: TierRoles, words: Tier) -> Tier | None:
    """The text of the utterances that these words divide, or else of their speaker."""
    if words.parent is None:
        return next((x for x in file.having("text") if x.who == words.who), None)
    utterances = (words.head.parent or words).head
    near = (x for x in (*words.lineage[1:], *file.tiers) if x.head is utterances)
    named = (x for x in near if file.role[x] == "text")
    return next(named, words.parent if file.role[words.parent] == "" else None)


def _texts_without_words(file: TierRoles, found: list[Speech]) -> list[Tier]:
    tiers = file.having("text")
    if "text" not in file.asked:
        names = {speech.text.name for speech in found if speech.text}
        alike = [x for x in file.having("", "text") if x.name in names]
        unnamed = [x for x in file.having("") if not x.divides and not found]
        speakers = {x.who for speech in found for x in speech.words}
        tiers = alike or [x for x in tiers or unnamed if x.who not in speakers]
    used = {x.root for speech in found for x in (*speech.words, speech.text) if x}
    tiers = [tier for tier in tiers if tier.root not in used]
    filled = [tier for tier in file.tiers if tier.sample]
    if filled and not (tiers or found or file.asked):
        raise file.unclear("no tier has a usual name for text", "text", filled)
    return _unrivalled(file, "text", tiers, lambda tier: tier.who)


def _with_lines(file: TierRoles, speech: Speech) -> Speech:
    if not speech.utterances or any(not words.made_by_simtag for words in speech.words):
        return speech
    beside = [x for x in file.belonging(speech.utterances, *ANALYSES) if not x.made_by_simtag]
    lines = {file.role[x]: x for x in reversed(beside) if not x.divides}
    dividing = (x for x in file.having("morpheme") if x.divides)
    morphemes = (x for x in dividing if x.lineage[1].head is speech.utterances)
    return speech._replace(lines=lines, morphemes=next(morphemes, None))


def analyses_of(file: TierRoles, words: Tier) -> list[AnalysisTiers]:
    """The person's own, and then simtag's that they have approved."""
    beside = [x for x in file.belonging(words, *ANALYSES) if x is not words]
    below = [*words.head.descendants, *(y for x in beside for y in (x, *x.descendants))]
    tiers = [x for x in dict.fromkeys(below) if file.role[x] in ANALYSES]
    by_person = {x for tier in tiers if not tier.made_by_simtag for x in tier.lineage}
    approved = [x for x in tiers if x not in by_person]
    groups = [[x for x in tiers if x in by_person]]
    groups += [
        [y for y in approved if x in y.lineage] for x in approved if x.parent not in approved
    ]
    return [_analysis(file, words, group) for group in groups if group]


def _analysis(file: TierRoles, words: Tier, tiers: list[Tier]) -> AnalysisTiers:
    def is_candidate(tier: Tier) -> bool:
        under_tags = any(file.role[x] == "tag" for x in tier.lineage[1:])
        return file.role[tier] == "morpheme" and tier is not words and not under_tags

    def dependents(tier: Tier) -> int:
        return sum(x.head is tier.head and tier in x.lineage[1:] for x in tiers)

    def chosen(among: list[Tier], wanted: tuple[str, ...]) -> dict[str, Tier]:
        found = {x: _one(file, x, [y for y in among if file.role[y] == x]) for x in wanted}
        return {role: tier for role, tier in found.items() if tier}

    candidates = filter(is_candidate, (x for tier in tiers for x in tier.lineage))
    if (morphemes := max(candidates, key=dependents, default=None)) is None:
        return AnalysisTiers(chosen(tiers, ANALYSES[1:]), None, {})
    inner = [x for x in tiers if morphemes in x.lineage[1:]]
    outer = [x for x in tiers if x not in inner]
    return AnalysisTiers(chosen(outer, ANALYSES[1:]), morphemes, chosen(inner, ("gloss", "tag")))


def _one(file: TierRoles, role: str, tiers: list[Tier]) -> Tier | None:
    """Of several glosses, as in two languages, the first that is as full as most."""
    if len(tiers) < 2:
        return tiers[0] if tiers else None
    if role == "tag":
        if file.reading.purpose.wants_labels:
            raise file.unclear("several tiers could hold the tag", role, tiers)
        return None
    sizes = {tier: sum(bool(x.value) for x in tier.annotations) for tier in tiers}
    return next(tier for tier in tiers if 2 * sizes[tier] >= max(sizes.values()))

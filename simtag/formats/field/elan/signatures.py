"""Telling simtag's guesses in an ELAN file from those that a person has changed.

The header's property `simtag` has a checksum of each tier of guesses as a whole. `simtag:TIER` has
an entry for each guess: the id of the word's annotation, and checksums of that word and the guess.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from simtag.formats.field.elan.tiers import Annotation, Tier
from simtag.formats.field.files import checksum, checksum_of_all

WHOLE_TIERS = "simtag"


def property_for(tier_id: str) -> str:
    return f"{WHOLE_TIERS}:{tier_id}"


def of_tier(tier: Tier) -> str:
    return checksum_of_all([annotation.value for annotation in tier.annotations])


def entry(word_id: str, word: str, guess: Iterable[str]) -> str:
    return f"{word_id}:{checksum(word, 2)}{checksum(' '.join(guess))}"


def _guesses(tier: Tier) -> dict[Annotation | None, list[str]]:
    """The values under each word. Those of morphemes are followed by their glosses."""
    found = defaultdict(list)
    for annotation in tier.annotations:
        found[annotation.parent].append(annotation.value)
    glosses = [x for x in tier.children if x.holds_guesses and x.name.startswith("gloss-")]
    for annotation in glosses[0].annotations if glosses else ():
        found[annotation.parent and annotation.parent.parent].append(annotation.value)
    return found


class Signatures:
    def __init__(self, tiers: list[Tier], properties: Mapping[str, str]) -> None:
        sums, ours = properties.get(WHOLE_TIERS, "").split(), [x for x in tiers if x.holds_guesses]
        self.unchanged = {tier for tier in ours if of_tier(tier) in sums}
        self.corrected: dict[Tier, set[Annotation]] = {}  # The words whose guesses were changed.
        for tier in ours:
            if tier.parent and (entries := properties.get(property_for(tier.id))) is not None:
                whole = all(x in self.unchanged for x in (tier, *tier.children) if x.holds_guesses)
                if (changed := set() if whole else self._changed(tier, entries)) is not None:
                    self.corrected[tier] = changed

    @staticmethod
    def _changed(tier: Tier, entries: str) -> set[Annotation] | None:
        """None where another program has given the words new ids, so that nothing can be told."""
        signed = dict(x.rpartition(":")[::2] for x in entries.split())
        words = tier.lineage[1].annotations
        found = sum(signed.get(x.id, "")[:2] == checksum(x.value, 2) for x in words)
        if signed and 2 * found <= len(signed):
            return None
        return {
            word
            for word, values in _guesses(tier).items()
            if word and any(values) and signed.get(word.id, "")[2:] != checksum(" ".join(values))
        }

    def is_replaced(self, tier: Tier) -> bool:
        """Whether new guesses take its place. Corrections are then carried over."""
        is_gloss = tier.holds_guesses and tier.name.startswith("gloss-")
        signed = tier.parent if is_gloss else tier
        if tier not in self.unchanged and signed not in self.corrected:
            return False
        if tier.name.startswith("word-") and any(map(self.corrected.get, tier.children)):
            return False  # Words stay as long as a correction hangs on one of them.
        return all(map(self.is_replaced, tier.children))

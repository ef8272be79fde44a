"""What each tier of an ELAN file holds: by its name, its place in the hierarchy and its values."""

from collections.abc import Iterable

from simtag.formats.field import roles
from simtag.formats.field.elan.signatures import Signatures
from simtag.formats.field.elan.tiers import Tier
from simtag.formats.field.roles import ANALYSES
from simtag.formats.reading import Reading
from simtag.system.errors import Option, SimtagError

GUESSES, UNUSED = "guesses", "unused"  # Roles beside those of `roles`; "" is one that is not known.


def _has_single_words(tier: Tier) -> bool:
    """A few words, such as names, may have a space inside."""
    return sum(" " in value for value in tier.sample) < 0.2 * len(tier.sample)


def _as_many_values(tier: Tier, other: Tier) -> bool:
    """Whether most annotations have as many values, with spaces between, as the other's."""
    counted = zip(other.owners(other), other.annotations, strict=True)
    sizes = {owner: len(annotation.value.split()) for owner, annotation in counted}
    fits = [sizes.get(owner) == len(x.value.split()) for owner, x in tier.values_under(other)]
    return sum(fits) > 0.6 * len(fits)


def samples(tiers: Iterable[Tier]) -> roles.Samples:
    found: dict[str, list[str]] = {}
    for tier in tiers:
        found[tier.name] = found.get(tier.name) or tier.sample
    return found


class TierRoles:
    def __init__(
        self, name: str, tiers: list[Tier], reading: Reading, signatures: Signatures
    ) -> None:
        self.name, self.tiers, self.reading = name, tiers, reading
        given = roles.asked_for("tier", reading.tiers)
        self.asked = {role: self._called(role, name) for role, name in given.items()}
        wanted = {x for tiers in self.asked.values() for tier in tiers for x in tier.lineage}
        self.replaced = [x for x in tiers if signatures.is_replaced(x) and x not in wanted]
        self.role: dict[Tier, str] = {}
        for tier in sorted(tiers, key=lambda tier: len(tier.lineage)):
            is_used = tier.sample and tier not in self.replaced
            self.role[tier] = self._role(tier) if is_used else UNUSED

    def having(self, *wanted: str) -> list[Tier]:
        return [tier for tier in self.tiers if self.role[tier] in wanted]

    def belonging(self, upper: Tier, *wanted: str) -> list[Tier]:
        """The tiers with one value for each of its own, or else its speaker's that share times."""
        tiers = self.having(*wanted)
        level = [x for x in tiers if x.head is x and x.parent in (None, upper.head.parent)]
        return [x for x in tiers if x.head is upper.head] or [
            x for x in level if x.who == upper.who
        ]

    def unclear(self, problem: str, role: str, tiers: Iterable[Tier]) -> SimtagError:
        return roles.unclear(self.name, problem, Option("tier", f"{role}=NAME"), samples(tiers))

    def _called(self, role: str, name: str) -> list[Tier]:
        def by_name(name: str) -> list[Tier]:
            exact = [x for x in self.tiers if name in (x.id, x.name)]
            return exact or [
                x for x in self.tiers if name.lower() in (x.id.lower(), x.name.lower())
            ]

        if found := by_name(name) or [x for part in name.split(",") for x in by_name(part.strip())]:
            return found
        if role in ("text", "word") or not self.tiers:
            raise self.unclear(f"no tier is called {name!r}", role, self.tiers)
        return []  # Some files of a corpus may have no analysis yet.

    def _role(self, tier: Tier) -> str:
        if asked := [role for role, tiers in self.asked.items() if tier in tiers]:
            return asked[0]
        named = roles.by_name(tier.name) or roles.by_name(tier.type.removeprefix("simtag-tag"))
        if tier.holds_guesses:  # Morphemes count once their glosses are approved.
            approved = [roles.by_name(x.name) for x in tier.children if not x.holds_guesses]
            counts = named == "word" or (named == "morpheme" and "gloss" in approved)
            return named if counts else GUESSES
        role = roles.role_of(named, tier.sample, self._words_above(tier, named))
        if role in ("", "text", "word") and tier.divides and _has_single_words(tier):
            role = self._role_of_parts(tier, role)
        elif role == "word" and self._holds_utterances(tier):
            role = "text"
        return "other" if role in self.asked else role

    def _words_above(self, tier: Tier, named: str) -> list[str] | None:
        """Those that its values stand under; None if they are about whole utterances."""
        if above := [x for x in tier.lineage[1:] if self.role[x] in ("word", "morpheme")]:
            return above[0].sample
        if named not in ANALYSES:
            return None
        beside_words = not tier.parent and _has_single_words(tier)  # Aligned with them in time.
        is_analysis = tier.divides or beside_words or named == "morpheme" or self._is_line(tier)
        return [] if is_analysis else None

    def _is_line(self, tier: Tier) -> bool:
        """Whether one annotation has a value for each word of its utterance."""
        others = (x for x in self.tiers if x is not tier and x.sample and x.who == tier.who)
        near = (x for x in others if x.head is tier.head or not tier.parent)
        spoken = (x for x in near if roles.by_name(x.name) in ("text", "word", "morpheme", ""))
        return any(_as_many_values(tier, other) for other in spoken)

    def _is_under_words(self, tier: Tier) -> bool:
        return any(self.role[x] == "word" for x in tier.lineage[1:])

    def _role_of_parts(self, tier: Tier, named: str) -> str:
        """Of a tier that divides its parent's annotations into single words."""
        if self._is_under_words(tier):
            return named or ("morpheme" if tier.children else "")
        if named:  # Even `tx` holds words in files from Toolbox.
            return "word"
        parent, below = tier.lineage[1], [(x, roles.by_name(x.name)) for x in tier.descendants]
        is_analysed = any(role in ANALYSES for _, role in below)
        of_sentences = self.role[parent] in ("text", "id") or not _has_single_words(parent.head)
        has_words = any(x.divides and role == "word" for x, role in below)
        return "word" if (is_analysed or of_sentences) and not has_words else ""

    def _holds_utterances(self, tier: Tier) -> bool:
        """In spite of its name. A speaker who says little is judged by the others."""
        if tier.divides or self._is_under_words(tier):
            return False
        if tier.parent:
            return not _has_single_words(tier)
        alike = [x for x in self.tiers if x.type == tier.type and not x.parent and x.sample]
        spaced = not tier.children and any(" " in value for value in tier.sample)
        others = [x for x in alike if x is tier or x.who != tier.who]
        return spaced or not all(map(_has_single_words, others))

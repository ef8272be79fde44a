"""Which tiers of an ELAN file hold the text, the words, the morphemes, the tags and the lemmas."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import NamedTuple

from simtag.formats.field import interlinear
from simtag.formats.field.elan_tiers import ASSOCIATION, Tier, Tiers
from simtag.formats.reading import Reading
from simtag.system.errors import Option, SimtagError

ROLES = ("text", "word", "morpheme", "tag", "lemma")
# The words of usual names. The first line that matches counts, so `word-gls` is no word tier.
_USUAL = {
    "tag": "pos ps p upos xpos postags? msa rx tags? cat category wordclass partofspeech",
    "other": "gl[sn]? g[enr]? gloss(?:es)? glosa f[ten]? fte tf free lit translations? "
    "tradu[cz].* notes? nt comments? cmt cf hn type varianttypes title punct gestures? phones?",
    "id": "ref id segnum reference",
    "lemma": "lemmas? lemmata lem lemme lexemes?",
    "morpheme": "mb m mph morphs? morphemes? morfemas?",
    "word": "words? wd w tokens? tok mots? wort palabras? palavras?",
    "text": "tx t txt text[eo]? orth.* transcri.* trs utterances? utt phrases? sentences? speech",
}
_PATTERNS = {role: re.compile(words.replace(" ", "|")) for role, words in _USUAL.items()}


@cache
def _role_of(name: str) -> str:
    flex = re.match(r"(?:phrase|word|morph)-\w+", name)  # A writing system follows.
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", flex[0] if flex else name).lower()
    words = re.findall(r"[^\W\d_]+", spaced)
    # A single letter beside other words is a speaker or a type's suffix, as in `wordT`.
    words = [word for word in words if len(word) > 1 or len(words) == 1] + ["".join(words)]
    return next((k for k, usual in _PATTERNS.items() if any(map(usual.fullmatch, words))), "")


class Speech(NamedTuple):
    """One speaker's tiers."""

    text: Tier | None
    words: Tier | None
    is_text: bool  # The utterances' values are text, and not their numbers.
    morphemes: Tier | None = None
    tags: Tier | None = None
    morpheme_tags: Tier | None = None
    lemmas: Tier | None = None


class Roles:
    def __init__(self, file: Tiers, reading: Reading) -> None:
        interlinear.check_roles("--tier", reading.tiers, ROLES)
        self.file, self.reading = file, reading
        self.asked = {role: self._named(role, name) for role, name in reading.tiers.items()}
        # Guesses count only when they are asked for by name.
        wanted = {x for tiers in self.asked.values() for tier in tiers for x in tier.lineage}
        self.role = {
            tier: self._role(tier)
            for tier in file.all
            if len(tier) and (tier in wanted or tier not in file.stale)
        }

    def _called(self, name: str) -> list[Tier]:
        exact = [x for x in self.file.all if name in (x.id, x.name)]
        return exact or [x for x in self.file.all if name.lower() in (x.id.lower(), x.name.lower())]

    def _named(self, role: str, name: str) -> list[Tier]:
        for names in ([name], [part.strip() for part in name.split(",")]):
            if tiers := [tier for part in names for tier in self._called(part)]:
                return tiers
        if role in ("text", "word") or not self.file.all:
            raise self.choice(f"no tier is called {name!r}", role, self.file.all)
        return []  # Some files of a corpus may have no analysis yet.

    def _role(self, tier: Tier) -> str:
        for role, tiers in self.asked.items():
            if tier in tiers:
                return role
        role = _role_of(tier.name) or _role_of(tier.type)
        if tier.is_ours and role != "word":
            return "other"
        if role == "text" and _divides(tier) and _single_words(tier):
            role = "word"  # As in files from Toolbox, whose `tx` holds words.
        elif role == "word" and not _divides(tier) and not _single_words(tier):
            role = "text"
        return "other" if role in self.asked else role

    def listing(self, tiers: Iterable[Tier]) -> str:
        filled = {tier.name: tier.values for tier in reversed([*tiers]) if not tier.is_empty}
        return interlinear.listing(dict(reversed(filled.items())))

    def choice(self, problem: str, role: str, tiers: Iterable[Tier]) -> SimtagError:
        return SimtagError(
            f"{problem}; give ",
            Option("tier", f"{role}=NAME"),
            f" with one of these: {self.listing(tiers) or 'none has annotations'}",
            file=self.file.name,
        )

    def _having(self, *roles: str) -> list[Tier]:
        return [tier for tier, role in self.role.items() if role in roles and not tier.is_empty]

    def _topmost(self, tiers: list[Tier]) -> list[Tier]:
        """Those below another are its transliterations or the like."""
        return [tier for tier in tiers if not any(x in tiers for x in tier.lineage[1:])]

    def _unrivalled(self, role: str, tiers: list[Tier], key: Callable[[Tier], Hashable]) -> None:
        groups: dict[Hashable, list[Tier]] = defaultdict(list)
        for tier in tiers if role not in self.asked else ():
            groups[key(tier)] += [] if tier.is_ours else [tier]
        for rivals in groups.values():
            if len(rivals) > 1:
                raise self.choice(f"several tiers could hold the {role}", role, rivals)

    def _word_tiers(self) -> list[Tier]:
        tiers = self._having("word")
        if not tiers and "word" not in self.asked:  # Then the structure may show them.
            analysed = {x for tier in self._having("tag", "morpheme") for x in tier.lineage[1:]}
            unnamed = [x for x in self._having("") if x in analysed or _divides(x)]
            tiers = [x for x in unnamed if x.parent is not None and _single_words(x)]
            tiers = [x for x in tiers if x in analysed or self.role.get(x.lineage[1]) == "text"]
        if texts := self.asked.get("text"):
            roots = {text.lineage[-1] for text in texts}
            tiers = [x for x in tiers if x.lineage[-1] in roots or x in self.asked.get("word", ())]
        tiers = self._topmost(tiers)
        self._unrivalled("word", tiers, lambda tier: tier.lineage[-1])
        return tiers

    def _text_tiers(self, words: list[Tier]) -> list[Tier]:
        """Those that have no word tier."""
        used = {tier.lineage[-1] for tier in words}
        tiers = self._having("text")
        if "text" not in self.asked:
            names = {x.parent.name for x in words if x.parent is not None}
            alike = [x for x in self._having("", "text") if x.name in names]
            unnamed = [x for x in self._having("") if not _divides(x)]
            tiers = alike or tiers or ([] if words else unnamed)
            speakers = {tier.who for tier in words}
            tiers = [x for x in tiers if x in alike or x.who not in speakers]
        tiers = self._topmost([tier for tier in tiers if tier.lineage[-1] not in used])
        self._unrivalled("text", tiers, lambda tier: tier.who)
        if not tiers and not words and not self.asked and self._having(*_USUAL, ""):
            raise self.choice("no tier has a usual name for text", "text", self.role)
        return tiers

    def _below(self, words: Tier, role: str) -> list[Tier]:
        """Also a speaker's tiers that are only aligned with the words in time."""
        tiers = self._having(role)
        beside = [x for x in tiers if x.constraint != ASSOCIATION and x.who == words.who]
        beside = [x for x in beside if x.parent in (None, words.parent)]
        return [tier for tier in tiers if words in tier.lineage[1:]] or beside

    def _one(self, role: str, tiers: list[Tier]) -> Tier | None:
        if len(tiers) > 1 and role == "tag" and interlinear.wants_tags(self.reading):
            raise self.choice("several tiers could hold the tag", role, tiers)
        return tiers[0] if len(tiers) == 1 or (tiers and role != "tag") else None

    def _analysed(self, words: Tier) -> Speech:
        tags, lemmas = self._below(words, "tag"), self._below(words, "lemma")
        between = [x for tag in tags if words in tag.lineage for x in _between(tag, words)]
        parts = [x for x in between if _divides(x) and self.role.get(x) != "lemma"]
        named = [x for x in self._below(words, "morpheme") if not set(x.lineage) & {*tags}]
        morphemes = self._one("morpheme", [x for x in named if x in between] or parts or named)
        inner = [tag for tag in tags if morphemes in tag.lineage]
        text = words.parent
        if text is None:
            text = self._one("text", [x for x in self._having("text") if x.who == words.who])
        return Speech(
            text,
            words,
            text is not None and self.role.get(text) in ("text", ""),
            morphemes,
            self._one("tag", [tag for tag in tags if tag not in inner]),
            self._one("tag", inner),
            self._one("lemma", [x for x in lemmas if morphemes not in x.lineage]),
        )

    def speeches(self) -> list[Speech]:
        analysed = [self._analysed(tier) for tier in self._word_tiers()]
        taken = [x for speech in analysed for x in speech[:2] if isinstance(x, Tier)]
        texts = self._text_tiers([speech.words for speech in analysed if speech.words])
        return analysed + [Speech(tier, None, True) for tier in texts if tier not in taken]


def _between(lower: Tier, upper: Tier) -> list[Tier]:
    return lower.lineage[1 : lower.lineage.index(upper)]


def _divides(tier: Tier) -> bool:
    return tier.parent is not None and tier.constraint != ASSOCIATION


def _single_words(tier: Tier) -> bool:
    """A few words, such as names, may have a space inside."""
    return bool(tier.values.contains(" ").mean() < 0.2)

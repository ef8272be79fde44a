"""simtag's guesses as new tiers of an ELAN file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from simtag.formats import joints
from simtag.formats.columns import GLOSS
from simtag.formats.document import Morpheme
from simtag.formats.field.elan import declarations, signatures
from simtag.formats.field.elan.reading import TieredFile
from simtag.formats.field.elan.tiers import ASSOCIATION, SUBDIVISION, Annotation, EafTree, Tier
from simtag.formats.field.files import Guesses, checksum_of_all
from simtag.formats.splicing import Splice
from simtag.formats.xml import escape
from simtag.system.errors import Option, SimtagError

_LAST_ID = "lastUsedAnnotationId"
_NUMBER = re.compile(r"\d{1,17}$", re.MULTILINE | re.ASCII)


class _Parents(NamedTuple):
    """The annotations of one tier that some tokens' guesses go under."""

    tier_id: str
    speaker: Tier  # One of the speaker's tiers.
    positions: list[int]
    ids: list[str]
    values: list[str]

    @classmethod
    def of(cls, tier: Tier, positions: list[int], annotations: list[Annotation]) -> _Parents:
        ids, values = [x.id for x in annotations], [x.value for x in annotations]
        return cls(tier.id, tier, positions, ids, values)

    def rows(self) -> Iterator[tuple[int, str, str]]:
        return zip(self.positions, self.ids, self.values, strict=True)


def _numbers(ids: Iterable[str]) -> list[int]:
    """Those that the ids end in."""
    return list(map(int, _NUMBER.findall("\n".join(ids))))


class _NewTiers:
    def __init__(self, tree: EafTree, replaced: list[Tier]) -> None:
        self.tree, kept = tree, [tier for tier in tree.tiers if tier not in replaced]
        self.taken, self.xml = {tier.id for tier in kept}, list[str]()
        self.types: dict[str, str] = {}  # With their constraints.
        self.tags: set[str] = set()
        # Kept tiers keep their signatures.
        names = (signatures.property_for(tier.id) for tier in kept)
        self.signed = {name: tree.properties[name] for name in names if name in tree.properties}
        sums = (signatures.of_tier(tier) for tier in kept if tier.holds_guesses)
        self.sums = [x for x in sums if x in tree.properties.get(signatures.WHOLE_TIERS, "")]
        # The numbers of replaced annotations are used again, so that a second run changes nothing.
        declared = max(_numbers([tree.properties.get(_LAST_ID, "")]), default=0)
        freed = _numbers(x.id for tier in replaced for x in tier.annotations)
        declared = min(freed) - 1 if freed and declared == max(freed) else declared
        self.last = max([declared, *_numbers(x.id for tier in kept for x in tier.annotations)])

    def _free_name(self, content: str, above: Tier) -> str:
        speaker = next((x.speaker for x in above.lineage if x.speaker), above.who)
        ending = f"@{speaker}" if speaker else ""
        names = (f"{content}-simtag{'' if n == 1 else n}{ending}" for n in count(1))
        self.taken.add(name := next(x for x in names if x not in self.taken))
        return name

    def add(
        self,
        content: str,
        above: _Parents,
        parent_ids: Sequence[str],
        values: Sequence[str],
        divides: bool = False,
        has_labels: bool = False,
    ) -> tuple[str, list[str]]:
        """Returns the tier's id, and those of its annotations."""
        name, line = self._free_name(content, above.speaker), self.tree.indented
        own_type = f"simtag-{content}" + "-joined" * (content == "morph" and not divides)
        self.types[own_type] = SUBDIVISION if divides else ASSOCIATION
        self.sums += [] if has_labels else [checksum_of_all(values)]
        ids = [f"a{self.last + 1 + i}" for i in range(len(values))]
        self.last += len(ids)
        links = [""] * len(ids)
        for i in range(1, len(ids)) if divides else ():
            if parent_ids[i] == parent_ids[i - 1]:
                links[i] = f' PREVIOUS_ANNOTATION="{ids[i - 1]}"'
        who = f' PARTICIPANT="{escape(above.speaker.who)}"' if above.speaker.who else ""
        head = f'LINGUISTIC_TYPE_REF="{own_type}" PARENT_REF="{escape(above.tier_id)}"{who}'
        opening = line(2, "<ANNOTATION>") + line(3, '<REF_ANNOTATION ANNOTATION_ID="')
        middle = line(4, "<ANNOTATION_VALUE>")
        closing = "</ANNOTATION_VALUE>" + line(3, "</REF_ANNOTATION>") + line(2, "</ANNOTATION>")
        rows = zip(ids, map(escape, parent_ids), links, map(escape, values), strict=True)
        self.xml.append(line(1, f'<TIER ANNOTATOR="simtag" {head} TIER_ID="{escape(name)}">'))
        for own, parent, link, value in rows:
            self.xml.append(
                f'{opening}{own}" ANNOTATION_REF="{parent}"{link}>{middle}{value}{closing}'
            )
        self.xml.append(line(1, "</TIER>"))
        return name, ids

    def add_values(self, above: _Parents, column: str, values: list[str], guesses: Guesses) -> None:
        if not (rows := [row for row in above.rows() if values[row[0]]]):
            return
        guessed = [row for row in rows if not guesses.is_label(row[0], column)]
        ids, own = [x for _, x, _ in rows], [values[i] for i, _, _ in rows]
        self.tags.update(own if column == "tag" else ())
        content = "pos" if column == "tag" else column
        name, _ = self.add(content, above, ids, own, has_labels=len(guessed) < len(rows))
        entries = (signatures.entry(x, word, [values[i]]) for i, x, word in guessed)
        self.signed[signatures.property_for(name)] = " ".join(entries)

    def add_glosses(self, above: _Parents, guesses: Guesses, hyphenated: bool) -> None:
        parent_ids, forms, glosses = list[str](), list[str](), list[str]()
        entries, has_labels = [], False
        for position, word_id, word in above.rows():
            if morphemes := guesses.morphemes(position):
                own_forms, own_glosses = joints.as_cells(morphemes, hyphenated)
                parent_ids += [word_id] * len(own_forms)
                forms += own_forms
                glosses += own_glosses
                if guesses.is_label(position, GLOSS):
                    has_labels = True
                else:
                    entries.append(signatures.entry(word_id, word, own_forms + own_glosses))
        if forms:
            name, ids = self.add("morph", above, parent_ids, forms, not hyphenated, has_labels)
            self.add("gloss", above._replace(tier_id=name), ids, glosses, has_labels=has_labels)
            self.signed[signatures.property_for(name)] = " ".join(entries)

    def splices(self, tagset: frozenset[str]) -> Iterator[Splice]:
        header = {_LAST_ID: str(self.last), signatures.WHOLE_TIERS: " ".join(self.sums)}
        yield from declarations.properties(self.tree, header | self.signed)
        yield self.tree.after(self.tree.tiers[-1].element, "".join(self.xml))
        tags = sorted(self.tags | tagset) if self.tags else []
        yield from declarations.types(self.tree, self.types, tags)


def _parents(new: _NewTiers, file: TieredFile, guesses: Guesses) -> Iterator[_Parents]:
    """One tier for each speaker: their own words if all are there, and else a new tier of words."""
    words: dict[Tier, dict[int, Annotation]] = defaultdict(dict)  # Each token's utterance.
    morphemes: dict[Tier, dict[int, Annotation]] = defaultdict(dict)  # Each token's own.
    for sentence, span in guesses.sentences:
        utterance = sentence.anchor or sentence.words[0].anchor
        for position in span:
            if isinstance(unit := guesses.units[position], Morpheme) and unit.anchor:
                morphemes[unit.anchor.tier][position] = unit.anchor
            else:
                words[utterance.tier][position] = utterance
    for tier, own in morphemes.items():
        if len(set(own.values())) < len(own):
            problem = "its morphemes are no annotations of their own, so a copy cannot tag them"
            raise SimtagError(problem, "; give ", Option("to", "conllu"), file=file.name)
        yield _Parents.of(tier, list(own), list(own.values()))
    for tier, utterances in words.items():
        positions, units = list(utterances), [id(guesses.units[i]) for i in utterances]
        for word_tier, annotations in file.word_annotations.items():
            if all(map(annotations.__contains__, units)):
                yield _Parents.of(word_tier, positions, [annotations[unit] for unit in units])
                break
        else:
            forms = [guesses.forms[i] for i in positions]
            above = _Parents.of(tier, positions, list(utterances.values()))
            name, ids = new.add("word", above, above.ids, forms, divides=True)
            yield _Parents(name, tier, positions, ids, forms)


def splices(tree: EafTree, file: TieredFile, guesses: Guesses) -> list[Splice]:
    new = _NewTiers(tree, file.roles.replaced)
    for above in _parents(new, file, guesses):
        if GLOSS in guesses.columns:
            new.add_glosses(above, guesses, file.hyphenates_words)
        for column, values in guesses.single_values().items():
            new.add_values(above, column, values, guesses)
    removals = [tree.removing(tier.element) for tier in file.roles.replaced]
    return [*removals, *new.splices(file.reading.tagset)]

"""Gathering the morphemes of an annotation and a dictionary, and telling stems from affixes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, partial
from itertools import pairwise

from simtag.formats.columns import NO_GLOSS
from simtag.glossing import cells
from simtag.glossing.cells import JOINTS, Analysis
from simtag.text.spelling import Spelling

type Key = tuple[str, str]  # A morpheme's form and gloss, both folded.
BEFORE, AFTER = range(2)
_LISTED = 0.001  # A dictionary's entry counts this much, so that the annotation's spelling wins.


class Gathered:
    def __init__(self, spelling: Spelling) -> None:
        self.fold = cache(partial(cells.folded, spelling))
        self.spellings: dict[Key, dict[Key, float]] = defaultdict(lambda: defaultdict(float))
        self.listed: set[Key] = set()
        self._joints: set[tuple[Key, Key, str]] = set()
        self._edges: dict[Key, tuple[str, str]] = {}  # A dictionary's marks before and after it.

    def add(self, analysis: Analysis, uses: float) -> tuple[Key, ...]:
        written = list(zip(analysis.forms, analysis.glosses, strict=True))
        keys = tuple((cells.as_form(self.fold(form)), self.fold(gloss)) for form, gloss in written)
        for key, spelled in zip(keys, written, strict=True):
            self.spellings[key][spelled] += uses
        for (left, right), joint in zip(pairwise(keys), analysis.joints, strict=True):
            self._joints.add((left, right, joint))
        return keys

    def add_entry(self, form: str, morphemes: str, gloss: str) -> None:
        analysis = cells.parse(form, morphemes, gloss)
        if analysis and NO_GLOSS not in analysis.glosses:
            self.listed.update(keys := self.add(analysis, _LISTED))
            if len(keys) == 1 and not morphemes:
                self._edges[keys[0]] = (
                    form[0] * (form[0] in JOINTS),
                    form[-1] * (form[-1] in JOINTS),
                )

    def fill_gaps(self) -> dict[Key, Key]:
        """Give up each unglossed morpheme whose form has a gloss elsewhere, for the commonest."""
        by_use = sorted(self.spellings, key=lambda key: sum(self.spellings[key].values()))
        usual = {key[0]: key for key in by_use if key[1] != NO_GLOSS}
        return {
            (form, NO_GLOSS): key
            for form, key in usual.items()
            if self.spellings.pop((form, NO_GLOSS), None)
        }

    def written(self, key: Key) -> Key:
        return max(self.spellings[key], key=self.spellings[key].__getitem__)

    def stems(self, analyses: Iterable[tuple[Key, ...]]) -> dict[Key, bool]:
        """A stem is the most lexical morpheme of most of its words, unless a dictionary knows.

        That is one that is long, rare and able to stand alone, and not glossed like `PST` or `3s`.
        """
        distinct = set(analyses)
        words = Counter(key for analysis in distinct for key in analysis)
        forms = Counter(form for analysis in distinct for form, _ in analysis)
        free = {analysis[0] for analysis in distinct if len(analysis) == 1}
        bound = {key for key, edges in self._edges.items() if any(edges)}

        @cache
        def lexical(key: Key) -> float:
            gloss = self.written(key)[1]
            grammatical = gloss.isupper() + gloss[0].isdigit() + 9 * (key in bound)
            size = math.log(len(key[0]) + 0.5) - math.log(words[key] * forms[key[0]]) / 4
            return size + (key in free) - 2 * grammatical

        heads = Counter(max(analysis, key=lexical) for analysis in distinct)
        return {key: key not in bound and 2 * heads[key] >= words[key] for key in self.spellings}

    def prefixes(self, analyses: Iterable[tuple[Key, ...]], stems: dict[Key, bool]) -> set[Key]:
        """The affixes that mostly stand before the first stem."""
        lead = Counter(
            {key: len(after) - len(before) for key, (before, after) in self._edges.items()}
        )
        for analysis in analyses:
            first = next((i for i, key in enumerate(analysis) if stems[key]), 0)
            lead.update(analysis[:first])
            lead.subtract(analysis[first + 1 :])
        return {key for key in +lead if not stems[key]}

    def clitics(self) -> set[tuple[Key, int]]:
        """The sides of morphemes that have `=`. Each belongs to the one that more surely has it."""
        met = Counter(
            side for left, right, _ in self._joints for side in ((right, BEFORE), (left, AFTER))
        )
        pairs = [((right, BEFORE), (left, AFTER)) for left, right, x in self._joints if x == "="]
        joined = Counter(side for pair in pairs for side in pair)
        owned = Counter(
            max(pair, key=lambda side: joined[side] / (met[side] + 1)) for pair in pairs
        )
        listed = {
            (key, side)
            for key, edges in self._edges.items()
            for side in (BEFORE, AFTER)
            if edges[side] == "="
        }
        return listed | {side for side in owned if 2 * owned[side] > met[side]}

"""Tokens that stand for several words: whole ones from a list, and others by their edges."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from simtag.text.batch import Batch, Multiwords
from simtag.text.hashing import Index
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings, offsets_of, ranges

MAX_EDGE = 7
MIN_STEM = 2
MIN_EVIDENCE = 3
MIN_PRECISION = 0.4
PRODUCTIVE_SHARE = 0.25  # Where this many tokens are split, one example is evidence enough.

# The number of letters to take off an edge, the letters that the stem gets back, and the words
# after it.
Rule = tuple[int, tuple[str, ...]]
KEEP: Rule = (0, ("",))


@dataclass
class Expander:
    """`whole` maps a token's key to its words. An edge's longest listed match gives its rule."""

    whole: dict[str, list[str]] = field(default_factory=dict)
    beginnings: dict[str, Rule] = field(default_factory=dict)
    endings: dict[str, Rule] = field(default_factory=dict)
    spelling: Spelling = STANDARD

    def state(self) -> dict[str, Any]:
        return {"whole": self.whole, "beginnings": self.beginnings, "endings": self.endings}

    @classmethod
    def from_state(cls, state: dict[str, Any], spelling: Spelling) -> "Expander":
        return cls(state["whole"], state["beginnings"], state["endings"], spelling)

    @classmethod
    def learn(cls, corpus: Batch, spelling: Spelling) -> "Expander":
        firsts, sizes, _ = corpus.multiwords
        if not len(firsts):
            return cls()
        tokens, positions = corpus.tokens()
        keys = spelling.forms_and_keys(tokens)[1].tolist()
        readings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for key, count in Counter(keys).items():
            readings[key][key,] = count
        parts = iter(spelling.forms_and_keys(corpus.words[ranges(firsts, sizes)])[1].tolist())
        for token, size in zip(np.searchsorted(positions, firsts), sizes, strict=True):
            readings[keys[token]][keys[token],] -= 1
            readings[keys[token]][tuple(next(parts) for _ in range(size))] += 1
        usual = {key: counts.most_common(1)[0][0] for key, counts in readings.items()}
        mirrored = {key[::-1]: _mirror(words) for key, words in usual.items()}
        expander = cls({}, _ending_rules(mirrored), _ending_rules(usual), spelling)
        exceptions = {
            key: list(words)
            for key, words in usual.items()
            if len(words) > 1 or len(expander._by_edges(key)) > 1
        }
        return replace(expander, whole=exceptions)

    def _by_edges(self, key: str) -> list[str]:
        stem, after = _peel(key, self.endings)
        mirrored_stem, before = _peel(stem[::-1], self.beginnings)
        return [*_mirror(before), mirrored_stem[::-1], *after]

    def _words(self, token: str, key: str) -> list[str]:
        """A token's words, in its own characters as far as they spell it."""
        words = self.whole.get(key) or self._by_edges(key)
        if len(words) == 1:
            return [token]
        typed, rest = [], token
        for word in words:
            if token == key:
                end = len(word) * rest.startswith(word)
            else:
                ends = range(min(len(rest), 4 * len(word)), 0, -1)
                end = next(
                    (end for end in ends if self.spelling.normal(rest[:end]).lower() == word), 0
                )
            typed.append(rest[:end] or word)
            rest = rest[end:] if end else ""
        if token[0].isupper():
            typed[0] = typed[0][0].upper() + typed[0][1:]
        return typed

    @cached_property
    def _remembered_words(self) -> Callable[[str, str], list[str]]:
        return lru_cache(maxsize=100_000)(self._words)

    @cached_property
    def _listed(self) -> Index:
        return Index(Strings.of(list(self.whole)).hashes())

    @cached_property
    def _edges(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        beginnings = tuple(edge[::-1] for edge, (_, words) in self.beginnings.items() if words[1:])
        return beginnings, tuple(edge for edge, (_, words) in self.endings.items() if words[1:])

    def expand(self, batch: Batch) -> Batch:
        """Replace each multiword token of plain text by its words."""
        if not self.whole:
            return batch
        types, numbers = batch.words.distinct()
        keys = self.spelling.forms_and_keys(types)[1]
        doubtful = self._listed.find(keys.hashes()) >= 0
        before, after = self._edges
        if len(before) + len(after) > 100:  # Trying them all would take longer than the work.
            doubtful[:] = True
        elif before or after:
            doubtful |= np.array(
                [k.startswith(before) or k.endswith(after) for k in keys.tolist()], bool
            )
        expansions = list(
            map(self._remembered_words, types[doubtful].tolist(), keys[doubtful].tolist())
        )
        type_sizes, type_firsts = np.ones(len(types), np.int64), np.zeros(len(types), np.int64)
        type_sizes[doubtful] = [len(words) for words in expansions]
        type_firsts[doubtful] = offsets_of(type_sizes[doubtful])[:-1]
        parts = Strings.of([word for words in expansions for word in words])
        sizes = type_sizes[numbers]
        split, firsts = np.flatnonzero(sizes > 1), offsets_of(sizes)
        owners = np.repeat(np.arange(len(sizes)), sizes)
        words = batch.words[owners].replaced(
            ranges(firsts[split], sizes[split]),
            parts[ranges(type_firsts[numbers[split]], sizes[split])],
        )
        return replace(
            batch,
            words=words,
            offsets=firsts[batch.offsets],
            glued=None if batch.glued is None else batch.glued[owners],
            multiwords=Multiwords(firsts[split], sizes[split], batch.words[split]),
        )


def _mirror(words: tuple[str, ...]) -> tuple[str, ...]:
    """Read backwards, so that the code for endings serves beginnings too."""
    return tuple(word[::-1] for word in reversed(words))


def _peel(key: str, rules: dict[str, Rule]) -> tuple[str, tuple[str, ...]]:
    for length in range(min(MAX_EDGE, len(key)), 0, -1):
        if key[-length:] in rules:
            cut, words = rules[key[-length:]]
            if len(key) - cut >= MIN_STEM:
                return key[: len(key) - cut] + words[0], tuple(words[1:])
    return key, ()


def _ending_rule(key: str, words: tuple[str, ...]) -> Rule:
    """What follows the stem, which is the word that shares most letters with the token."""
    if len(words) == 1:
        return KEEP
    matches = [SequenceMatcher(None, key, word).find_longest_match() for word in words]
    stem = max(range(len(words)), key=lambda i: (matches[i].size, len(words[i])))
    start, place, size = matches[stem]
    if not size or stem == len(words) - 1:
        return KEEP
    return len(key) - start - size, (words[stem][place + size :], *words[stem + 1 :])


def _ending_rules(usual: dict[str, tuple[str, ...]]) -> dict[str, Rule]:
    """The endings that several different tokens agree on, where a shorter one says otherwise."""
    observed = {key: _ending_rule(key, words) for key, words in usual.items()}
    if all(rule == KEEP for rule in observed.values()):
        return {}
    evidence: dict[str, Counter[Rule]] = defaultdict(Counter)
    for key, rule in observed.items():
        for length in range(1, min(MAX_EDGE, len(key)) + 1):
            evidence[key[-length:]][rule] += 1
    split = sum(len(words) > 1 for words in usual.values())
    least = 1 if split > max(100, PRODUCTIVE_SHARE * len(usual)) else MIN_EVIDENCE
    rules: dict[str, Rule] = {}
    for ending in sorted(evidence, key=len):
        rule, count = evidence[ending].most_common(1)[0]
        sure = count >= MIN_PRECISION * evidence[ending].total() and rule[0] <= len(ending)
        shorter = (rules[ending[i:]] for i in range(1, len(ending)) if ending[i:] in rules)
        if count >= least and sure and rule != next(shorter, KEEP):
            rules[ending] = rule
    return rules

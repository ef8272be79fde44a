"""Tokens that stand for several words: whole ones from a list, and others by their edges."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import numpy as np

from logdice.compiled import Array
from simtag.text.batch import Batch, Multiwords
from simtag.text.hashing import Index
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings, offsets_of, ranges

MAX_EDGE = 7  # Letters: a few clitics, and the end of their stem.
MIN_STEM = 2  # Letters that a rule must leave.
MIN_EVIDENCE = 3  # Different tokens that must show a rule; two may agree by chance.
MIN_PRECISION = 0.4  # Of the tokens with its edge. The others seldom agree among themselves.
# Where this share of the tokens are split, and at least so many, one example is evidence enough.
PRODUCTIVE_SHARE, PRODUCTIVE_TOKENS = 0.25, 100
REMEMBERED = 100_000  # Tokens whose words are kept, and
REMEMBERED_PLAIN = 1_000_000  # tokens known to be one word: at most some 30 MB each.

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

    def __post_init__(self) -> None:
        self._plain, self._lock = Index(), threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_state, (self.state(), self.spelling)

    def state(self) -> dict[str, Any]:
        parts = {"whole": self.whole, "beginnings": self.beginnings, "endings": self.endings}
        # Sorted, so that they do not tell the order of the text.
        return {name: dict(sorted(part.items())) for name, part in parts.items()}  # type: ignore[attr-defined]

    @classmethod
    def from_state(cls, state: dict[str, Any], spelling: Spelling) -> Expander:
        return cls(state["whole"], state["beginnings"], state["endings"], spelling)

    @classmethod
    def learn(cls, corpus: Batch, spelling: Spelling) -> Expander:
        firsts, sizes, _ = corpus.multiwords
        if not len(firsts):
            return cls()
        tokens, positions = corpus.tokens()
        types, numbers = tokens.distinct()
        keys, key_numbers = spelling.forms_and_keys(types)[1].distinct()
        names, numbers = keys.tolist(), key_numbers[numbers]
        split = numbers[np.searchsorted(positions, firsts)]
        unsplit = np.bincount(numbers) - np.bincount(split, minlength=len(keys))
        readings: dict[int, Counter[tuple[str, ...]]] = {
            x: Counter({(names[x],): unsplit[x]}) for x in split.tolist()
        }
        parts = iter(spelling.forms_and_keys(corpus.words[ranges(firsts, sizes)])[1].tolist())
        for key, size in zip(split.tolist(), sizes.tolist(), strict=True):
            readings[key][tuple(islice(parts, size))] += 1
        usual: dict[str, tuple[str, ...]] = {key: (key,) for key in names}
        usual |= {names[x]: counts.most_common(1)[0][0] for x, counts in readings.items()}
        mirrored = {key[::-1]: _mirror(words) for key, words in usual.items()}
        expander = cls({}, _ending_rules(mirrored), _ending_rules(usual), spelling)
        edged = keys[expander._have_edges(keys)].tolist()
        exceptions = {key: [key] for key in edged if len(expander._by_edges(key)) > 1}
        exceptions |= {key: list(words) for key, words in usual.items() if len(words) > 1}
        return replace(expander, whole=exceptions)

    def _by_edges(self, key: str) -> list[str]:
        stem, after = _peel(key, self.endings)
        mirrored_stem, before = _peel(stem[::-1], self.beginnings)
        return [*(before and _mirror(before)), mirrored_stem[::-1], *after]

    def _words(self, token: str, key: str) -> list[str]:
        """A token's words, in its own characters as far as they spell it."""
        words = self.whole.get(key) or self._by_edges(key)
        if len(words) == 1:
            return [token]
        if token == key:
            return words
        typed, rest = [], token
        for word in words:
            ends = range(min(len(rest), 4 * len(word)), 0, -1)
            end = next((end for end in ends if self.spelling.normal(rest[:end]).lower() == word), 0)
            typed.append(rest[:end] or word)
            rest = rest[end:] if end else ""
        if token[0].isupper():
            typed[0] = typed[0][0].upper() + typed[0][1:]
        return typed

    @cached_property
    def _remembered_words(self) -> Callable[[str, str], list[str]]:
        return lru_cache(maxsize=REMEMBERED)(self._words)

    @cached_property
    def _listed(self) -> Index:
        return Index(Strings.of(list(self.whole)).hashes())

    @cached_property
    def _edges(self) -> list[Strings]:
        """The beginnings and the endings that split a token."""
        return [
            Strings.of([edge[::step] for edge, (_, words) in rules.items() if words[1:]])
            for rules, step in ((self.beginnings, -1), (self.endings, 1))
        ]

    def _have_edges(self, keys: Strings) -> Array:
        found = np.zeros(len(keys), bool)
        for edges, at_end in zip(self._edges, (False, True), strict=True):
            index = Index(edges.hashes())
            for size in set(edges.lengths.tolist()):
                starts = np.maximum(keys.ends - size, keys.starts) if at_end else keys.starts
                parts = Strings(keys.data, starts, np.minimum(starts + size, keys.ends))
                found |= index.find(parts.hashes()) >= 0
        return found

    def _doubtful(self, types: Strings) -> tuple[Array, Strings]:
        """The types that may stand for several words, and their keys. Most are known not to."""
        hashes = types.hashes()
        with self._lock:
            new = np.flatnonzero(self._plain.find(hashes) < 0)
        keys = self.spelling.forms_and_keys(types[new])[1]
        doubtful = (self._listed.find(keys.hashes()) >= 0) | self._have_edges(keys)
        with self._lock:
            if self._plain.size < REMEMBERED_PLAIN:
                self._plain.add(hashes[new[~doubtful]])
        return new[doubtful], keys[doubtful]

    def expand(self, batch: Batch) -> Batch:
        """Replace each multiword token of plain text by its words."""
        if not self.whole:
            return batch
        types, numbers = batch.words.distinct()
        doubtful, keys = self._doubtful(types)
        if not len(doubtful):
            return batch
        expansions = list(map(self._remembered_words, types[doubtful].tolist(), keys.tolist()))
        type_sizes, type_firsts = np.ones(len(types), np.int64), np.zeros(len(types), np.int64)
        type_sizes[doubtful] = [len(words) for words in expansions]
        type_firsts[doubtful] = offsets_of(type_sizes[doubtful])[:-1]
        parts = Strings.of([word for words in expansions for word in words])
        sizes = type_sizes.take(numbers)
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
    return tuple([word[::-1] for word in words[::-1]])


def _peel(key: str, rules: dict[str, Rule]) -> tuple[str, tuple[str, ...]]:
    for length in range(min(MAX_EDGE, len(key)), 0, -1):
        if (rule := rules.get(key[-length:])) and (stem := len(key) - rule[0]) >= MIN_STEM:
            return key[:stem] + rule[1][0], tuple(rule[1][1:])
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
    split = sum(len(words) > 1 for words in usual.values())
    least = 1 if split > max(PRODUCTIVE_TOKENS, PRODUCTIVE_SHARE * len(usual)) else MIN_EVIDENCE
    # Only tokens that end as some split ones do can tell for or against a rule.
    shown = Counter(
        (key[-length:], rule)
        for key, rule in observed.items()
        if rule != KEEP
        for length in range(max(rule[0], 1), min(MAX_EDGE, len(key)) + 1)
    )
    likely = tuple(ending for (ending, _), count in shown.items() if count >= least)
    evidence: dict[str, Counter[Rule]] = defaultdict(Counter)
    for key, rule in observed.items():
        if least == 1 or key.endswith(likely):
            for length in range(1, min(MAX_EDGE, len(key)) + 1):
                evidence[key[-length:]][rule] += 1
    rules: dict[str, Rule] = {}
    for ending in sorted(evidence, key=len):
        rule, count = evidence[ending].most_common(1)[0]
        sure = count >= MIN_PRECISION * evidence[ending].total() and rule[0] <= len(ending)
        shorter = (rules[ending[i:]] for i in range(1, len(ending)) if ending[i:] in rules)
        if count >= least and sure and rule != next(shorter, KEEP):
            rules[ending] = rule
    return rules

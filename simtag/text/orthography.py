"""Which variants of a character an annotation keeps apart."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

import numpy as np

from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings

_SPELLINGS_COMPARED = 20  # Of one word: the pairs grow with the square of this.


def _tags_by_word(corpus: Batch, variants: list[str]) -> dict[str, set[str]]:
    """For the annotated words that could meet through one of these variants."""
    tags, found = corpus.column("tag"), defaultdict(set)
    words, tags = corpus.words[~tags.blank()], tags[~tags.blank()]
    types, numbers = words.distinct()
    keys = STANDARD.forms_and_keys(types)[1].hashes()
    varied = np.any([types.contains(variant) for variant in variants], axis=0)
    near = np.isin(keys, keys[varied])[numbers]
    for pair in Strings.zip(int(near.sum()), words[near], "\t", tags[near]).distinct()[0].tolist():
        word, _, tag = pair.rpartition("\t")
        found[word].add(tag)
    return found


def learn_spelling(corpus: Batch) -> Spelling:
    """A variant stays a letter of its own if it parts words that share no tag.

    An annotation that spells one word both ways, with one tag, shows that it is only a variant.
    """
    variants = STANDARD.replaced_in(corpus.words.joined())
    tags = _tags_by_word(corpus, variants) if variants else {}
    groups, votes = defaultdict(list), dict.fromkeys(variants, 0)
    for word in tags:
        groups[STANDARD.normal(word).lower()].append(word)
    for group in groups.values():
        for first, second in combinations(group[:_SPELLINGS_COMPARED], 2):
            for variant in votes.keys() & (set(first) ^ set(second)):
                is_word = any(map(str.isalpha, STANDARD.normal(first)))  # Not a quotation mark.
                votes[variant] += (1 if tags[first].isdisjoint(tags[second]) else -1) * is_word
    apart = {variant.lower() for variant, vote in votes.items() if vote > 0}
    kept = {old: new for old, new in STANDARD.replacements.items() if old.lower() not in apart}
    return replace(STANDARD, replacements=kept) if apart else STANDARD

"""Making a thesaurus's words meet those of an annotation that cuts tokens differently."""

import numpy as np

from logdice.counts import Pairs
from simtag.raw.counting import INSIDE, SEEN, Counts
from simtag.text.hashing import Index
from simtag.text.strings import NEWLINE, Strings
from simtag.text.tokenizer import Layout, Tokenizer

# Below this share of the raw text, new counts are not worth the time for new vectors.
MIN_SHARE = 0.002


def recut(counts: Counts, tokenizer: Tokenizer) -> Counts:
    """The counts as if the tokenizer had cut the raw text: "n'a" counts towards "n'" and "a"."""
    lines = counts.keys.joined()
    tokens = tokenizer.tokens(lines, Layout(sentence_per_line=True))
    line_ends = np.flatnonzero(lines == NEWLINE)
    line_of = np.searchsorted(line_ends, tokens.words.starts[tokens.offsets[:-1]])
    parts = tokenizer.words(tokens)
    sizes = np.zeros(len(counts.keys), np.int64)
    np.add.at(sizes, line_of, parts.sizes)
    seen = counts.tallies[:, SEEN]
    if seen[sizes > 1].sum() < MIN_SHARE * seen.sum():
        return counts
    keys = tokenizer.spelling.forms_and_keys(parts.words)[1]
    numbers, firsts = Index(counts.keys[:1].hashes()).add(keys.hashes())
    owners = np.repeat(line_of, parts.sizes)
    first, last = np.zeros((2, len(counts.keys)), np.int32)
    first[line_of], last[line_of] = numbers[parts.offsets[:-1]], numbers[parts.offsets[1:] - 1]
    inner = np.flatnonzero(owners[1:] == owners[:-1])
    pairs = Pairs.of(
        np.concatenate([last[counts.pairs.left], numbers[inner]]),
        np.concatenate([first[counts.pairs.right], numbers[inner + 1]]),
        np.concatenate([counts.pairs.counts, seen[owners[inner]]]),
    )
    # Only a whole word tells how it is capitalised.
    shares = counts.tallies[owners]
    shares[sizes[owners] > 1, INSIDE:] = 0
    tallies = np.zeros((len(firsts) + 1, 3), np.int64)
    tallies[0] = counts.tallies[0]
    np.add.at(tallies, numbers, shares)
    return Counts(Strings.chain([counts.keys[:1], keys[firsts]]), tallies, pairs).ranked(1)

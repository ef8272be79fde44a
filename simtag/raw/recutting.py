"""Making a thesaurus's words meet those of an annotation that cuts tokens differently."""

from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.counts import Pairs
from simtag.raw.counting import INSIDE, SEEN, Counts
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.spelling import Spelling
from simtag.text.strings import NEWLINE, Strings
from simtag.text.tokenizer import Layout, Tokenizer

COMMON_WORDS = 10_000  # So many show whether cutting again is worth it.
# New counts are worth the time for new vectors if parts that they more than double cover this
# share of the raw text.
MIN_SHARE = 0.004
# A thesaurus does not fit if the usual rules cut this share of the annotation's words, and it has
# hardly any of those.
CUT_APART_SHARE, FOUND_SHARE = 0.02, 0.1


class _Parts(NamedTuple):
    words: Batch  # A sentence for each key that has any.
    keys: Strings
    owners: Array  # For each sentence, the number of its key.


def _parts(keys: Strings, tokenizer: Tokenizer) -> _Parts:
    lines = keys.joined()
    tokens = tokenizer.tokens(lines, Layout(sentence_per_line=True))
    line_ends = np.flatnonzero(lines == NEWLINE)
    owners = np.searchsorted(line_ends, tokens.words.starts[tokens.offsets[:-1]])
    words = tokenizer.words(tokens)
    return _Parts(words, tokenizer.spelling.forms_and_keys(words.words)[1], owners)


def cut_apart(corpus: Batch, counts: Counts, spelling: Spelling) -> bool:
    """Whether the counts lack the corpus's words that the usual rules cut, and they are many."""
    types, numbers = corpus.words.distinct()
    keys = spelling.forms_and_keys(types)[1]
    parts = _parts(keys, Tokenizer(spelling=spelling))
    cut = parts.owners[parts.words.sizes > 1]
    uses, known = np.bincount(numbers)[cut], np.isin(keys[cut].hashes(), counts.keys.hashes())
    return bool(
        uses.sum() >= CUT_APART_SHARE * len(corpus) and uses[known].sum() < FOUND_SHARE * uses.sum()
    )


def _gain(counts: Counts, tokenizer: Tokenizer) -> float:
    """The share of the raw text that would go to parts whose counts it more than doubles."""
    common, seen = counts.keys[:COMMON_WORDS], counts.tallies[:, SEEN]
    words, keys, owners = _parts(common, tokenizer)
    shares = np.repeat(seen[owners] * (words.sizes > 1), words.sizes)
    numbers = Index(common.hashes()).add(keys.hashes())[0]
    shares *= numbers != np.repeat(owners, words.sizes)  # A part may be spelled like its whole.
    gained = np.bincount(numbers, shares, len(common))
    before = np.pad(seen[: len(common)], (0, len(gained) - len(common)))
    return float(gained[gained > before].sum() / max(seen.sum(), 1))


def recut(counts: Counts, tokenizer: Tokenizer) -> Counts:
    """The counts as if the tokenizer had cut the raw text: "n'a" counts towards "n'" and "a"."""
    # A segmenter needs the words' context, and is only ever given counts of whole words.
    if tokenizer.segmenter or _gain(counts, tokenizer) < MIN_SHARE:
        return counts
    parts, keys, line_of = _parts(counts.keys, tokenizer)
    sizes, seen = np.zeros(len(counts.keys), np.int64), counts.tallies[:, SEEN]
    np.add.at(sizes, line_of, parts.sizes)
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

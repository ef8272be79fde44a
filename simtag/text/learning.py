"""Learning where the annotation cuts tokens and sentences."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import regex

from logdice.compiled import Array, kernel
from simtag.text import boundaries, letters
from simtag.text import characters as c
from simtag.text.atoms import NEW_LINE, Atoms, find_atoms
from simtag.text.batch import Batch
from simtag.text.boundaries import FEATURES
from simtag.text.hard_wraps import hyphenated_pairs
from simtag.text.hashing import Index
from simtag.text.multiword import Expander
from simtag.text.orthography import learn_spelling
from simtag.text.rules import INSIDE, SENTENCE, TOKEN
from simtag.text.segmenting.model import Segmenter
from simtag.text.segmenting.units import FIXED, Scope, find_units, joined
from simtag.text.spelling import STANDARD, Spelling
from simtag.text.strings import Strings, byte_array
from simtag.text.tokenizer import Tokenizer

MAX_WORDS = 200_000  # More annotation takes longer and teaches little more.
MAX_RAW_BYTES = 4_000_000  # The same for the raw text that a segmenter counts.
MAX_STEP = 0.3  # The most that one example adds to a weight: enough to overrule the rules once.
PASSES = 15  # The weights have settled by then.
MIN_WEIGHT = 1e-3  # Smaller ones decide nothing, and are not saved.
# A segmenter is trained if this share of the words, and at least so many, hold a space or touch
# the next word in a script without spaces. Fewer are quotations and set phrases.
SEGMENTED_SHARE, MIN_SEGMENTED = 0.03, 2
RUN_TOGETHER_SHARE = 0.1  # The same in other scripts, where a few clitics touch their word anyway.
# A hyphen or apostrophe that is a token between words so many times, and so many times more for
# each word that holds one, probably had no spaces around it.
MIN_SPLIT, SPLIT_PER_WHOLE = 3, 5
LETTER_SHARE = 0.25  # Of the uses of an apostrophe at a word's end; see `_likely_glued`.
# Sentences shorter or longer than this on average are lists, not running text.
SENTENCE_WORDS = (3, 100)

_WORD = regex.compile(r"[\p{L}\p{N}]")
_LEANS_LEFT = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}]+$")
_LEANS_RIGHT = regex.compile(r"\p{Ps}$")
_ELIDED = regex.compile(r"\p{L}[\p{L}\p{M}]*['-]$")
_CLITIC = regex.compile(r"['-]\p{L}[\p{L}\p{M}]{0,2}$")
_INNER = regex.compile(r".*[\p{L}\p{M}]'\p{L}")
_HYPHENATED = regex.compile(r".*[\p{L}\p{M}]-\p{L}")
_APOSTROPHIC = regex.compile(r".*[\p{L}\p{M}]'|'\p{L}")


def _likely_glued(tokens: Strings) -> Array:
    """For annotation that does not record spaces: where the text probably had none."""
    types, numbers = tokens.distinct()
    forms = STANDARD.forms_and_keys(types)[0].tolist()

    def matching(pattern: regex.Pattern[str]) -> Array:
        return np.array([bool(pattern.match(form)) for form in forms], bool)[numbers]

    word = matching(_WORD)
    # "'s" touches the word before it and "'yan" does not, so such words are shown both ways.
    # Where the apostrophe is mostly a letter, a single one is shown apart.
    clitic, elided = matching(_CLITIC), matching(_ELIDED)
    within = matching(_INNER).sum()
    # An elided word never ends a phrase, and few of the others have an apostrophe inside.
    if within + np.count_nonzero(elided[:-1] & ~word[1:]) > LETTER_SHARE * elided.sum():
        elided &= ~matching(_APOSTROPHIC)
    for shown in (clitic, elided):
        shown[np.flatnonzero(shown)[int(shown.sum() > within) :: 2]] = False
    glued = matching(_LEANS_RIGHT)
    glued[:-1] |= matching(_LEANS_LEFT)[1:] | elided[:-1] & word[1:] | word[:-1] & clitic[1:]
    for symbol, inside in (("-", _HYPHENATED), ("'", _APOSTROPHIC)):
        between = matching(regex.compile(f"{symbol}$"))[1:-1] & word[:-2] & word[2:]
        if between.sum() >= MIN_SPLIT + SPLIT_PER_WHOLE * matching(inside).sum():
            glued[:-2] |= between
            glued[1:-1] |= between
    return glued


def _spaced(corpus: Batch, table: Array) -> Batch:
    """The tokens, with the spaces that the corpus records, or else the likely ones."""
    words, positions = corpus.tokens()
    tokens = Batch(words, np.searchsorted(positions, corpus.offsets))
    glued = _likely_glued(words) if corpus.glued is None else corpus.glued[positions]
    first, last = (table[codes] & c.UNSPACED > 0 for codes in letters.edge_codes(tokens))
    unspaced = last | np.append(first[1:], False)
    unspaced[tokens.offsets[1:] - 1] = glued[tokens.offsets[1:] - 1] = False
    if unspaced.any():
        # Where a sentence has spaces between all such words, only the annotation put them there.
        shown = glued & last & np.append(first[1:], False)
        glued |= unspaced & ~np.repeat(
            np.logical_or.reduceat(shown, tokens.offsets[:-1]), tokens.sizes
        )
    return replace(tokens, glued=glued)


def _written_out(tokens: Batch, stop: str = " ") -> tuple[Array, Array]:
    """The tokens as a text, and for each byte whether a TOKEN or a SENTENCE begins there."""
    assert tokens.glued is not None
    text = Strings.zip(
        len(tokens), tokens.words, Strings.of([" ", ""])[tokens.glued.astype(np.intp)]
    )
    text.data[text.ends[tokens.offsets[1:] - 1] - 1] = ord(stop)
    cuts = np.zeros(len(text.data) + 1, np.uint8)
    cuts[text.starts] = TOKEN
    cuts[text.starts[tokens.offsets[:-1]]] = SENTENCE
    return text.data, cuts


def _scope(tokens: Batch, table: Array) -> Scope | None:
    """What a segmenter has to decide, if the words need one."""
    assert tokens.glued is not None
    first, last = (table[codes] for codes in letters.edge_codes(tokens))
    left, right, letter = last[:-1], first[1:], c.LETTER | c.MARK
    cuts = tokens.glued[:-1] & (left & letter > 0) & (right & letter > 0)
    unspaced = np.count_nonzero(cuts & ((left | right) & c.UNSPACED > 0))
    spaced = tokens.words.contains(" ") & (first & c.LETTER > 0)
    least = max(SEGMENTED_SHARE * len(tokens), MIN_SEGMENTED)
    divided = c.UNSPACED if unspaced >= least else 0
    if cuts.sum() - unspaced >= max(RUN_TOGETHER_SHARE * len(tokens), MIN_SEGMENTED):
        divided = c.LETTER
    return Scope(divided, bool(spaced.sum() >= least)) if divided or spaced.sum() >= least else None


def _learn_segmenter(
    tokens: Batch, raw: Iterable[Batch], table: Array, spelling: Spelling, scope: Scope
) -> tuple[Segmenter, Atoms]:
    """The segmenter, and the annotation's words as atoms of `_written_out`."""
    from simtag.text.segmenting.training import train_segmenter

    texts, size = [byte_array(b"")], 0
    for batch in filter(len, raw):
        texts.append(_written_out(_spaced(batch, table), "\n")[0])
        size += len(texts[-1])
        if size >= MAX_RAW_BYTES:
            break
    data, cuts = _written_out(tokens)
    own, others = (
        find_units(x, table, spelling, find_atoms(x, table), scope)
        for x in (data, np.concatenate(texts))
    )
    begins = cuts[own.atoms.starts]
    own.places[begins == SENTENCE] = FIXED
    unspaced = own.atoms.entries & c.UNSPACED > 0
    if scope.letters == c.UNSPACED:
        word_count = int(np.count_nonzero(begins[unspaced]))
        scope = scope._replace(word_units=int(unspaced.sum()) / max(word_count, 1))
    return train_segmenter(own, begins == INSIDE, others, scope), joined(own, begins == INSIDE)


def _learn_weights(
    data: Array, table: Array, atoms: Atoms, cuts: Array, running: bool
) -> tuple[Array, Array]:
    """The hashes of features of the doubtful places in a text, and their weights."""
    examples = np.empty((2 * len(atoms.starts), FEATURES + 3), np.int64)
    nothing = Index().slots, np.empty(0, np.float32)
    _, count = boundaries.mark(
        data, table, atoms, *nothing, NEW_LINE, True, running, cuts[atoms.starts], examples
    )
    hashes = examples[:count, :FEATURES].copy()
    features, firsts = Index().add(hashes)
    rule, right = (2.0 * examples[:count, FEATURES + column] - 1 for column in (1, 2))
    order = np.random.default_rng(0).permutation(count)
    weights, duals = _fit(features[:, 1:].copy(), len(firsts), rule, right, order)
    used = np.abs(weights) > MIN_WEIGHT
    used[features[duals > 0, 0]] = True  # The places where there is something to look up.
    return hashes.ravel()[firsts[used]], weights[used]


def learn_tokenizer(
    corpus: Batch, basic: bool = False, raw: Callable[[Tokenizer], Iterable[Batch]] | None = None
) -> Tokenizer:
    """`raw` gives the raw text as a tokenizer cuts it. It is called only to train a segmenter."""
    if not len(corpus):
        return Tokenizer(basic=basic)
    spelling = learn_spelling(corpus)
    corpus = corpus.select(np.flatnonzero(corpus.offsets[:-1] < MAX_WORDS))
    running = bool(SENTENCE_WORDS[0] <= corpus.sizes.mean() <= SENTENCE_WORDS[1])
    usual = Tokenizer(spelling=spelling).table
    tokens = _spaced(corpus, usual)
    classes = letters.learn_changes(tokens, usual, running)
    table, (data, cuts) = letters.changed_table(spelling, classes), _written_out(tokens)
    segmenter, atoms = None, find_atoms(data, table)
    # A list of words shows which of them hold spaces, but not how they follow each other.
    if corpus.sizes.max() > 1 and (scope := _scope(tokens, table)):
        into_units = Tokenizer(spelling=spelling, classes=classes, segmenter=Segmenter(scope))
        texts = raw(into_units) if raw else ()
        segmenter, atoms = _learn_segmenter(tokens, texts, table, spelling, scope)
    return Tokenizer(
        *_learn_weights(data, table, atoms, cuts, running),
        Expander() if basic else Expander.learn(corpus, spelling),
        basic,
        spelling,
        classes,
        hyphenated_pairs(data, table, atoms),
        segmenter,
    )


@kernel
def _fit(
    features: Array, size: int, rule: Array, right: Array, order: Array
) -> tuple[Array, Array]:
    """A support vector machine by dual coordinate descent, starting from the rules' scores."""
    weights, duals = np.zeros(size, np.float32), np.zeros(len(rule))
    for _ in range(PASSES):
        for i in order:
            score = rule[i]
            for feature in features[i]:
                score += weights[feature]
            dual = min(max(duals[i] + (1 - right[i] * score) / features.shape[1], 0), MAX_STEP)
            for feature in features[i]:
                weights[feature] += (dual - duals[i]) * right[i]
            duals[i] = dual
    return weights, duals

"""Learning where the annotation cuts tokens and sentences."""

import numpy as np
import regex

from logdice.compiled import Array, kernel
from simtag.text import boundaries
from simtag.text.atoms import NEW_LINE, find_atoms
from simtag.text.batch import Batch
from simtag.text.boundaries import FEATURES, SENTENCE, TOKEN
from simtag.text.hashing import Index
from simtag.text.multiword import Expander
from simtag.text.spelling import STANDARD, learn_spelling
from simtag.text.strings import Strings
from simtag.text.tokenizer import Tokenizer

MAX_WORDS = 200_000
MAX_STEP = 0.3
PASSES = 15
# Sentences shorter or longer than this on average are lists, not running text.
SENTENCE_WORDS = (3, 100)

_WORD = regex.compile(r"[\p{L}\p{N}]")
_LEANS_LEFT = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}]+$")
_LEANS_RIGHT = regex.compile(r"\p{Ps}$")
_ELIDED = regex.compile(r"\p{L}[\p{L}\p{M}]*['-]$")
_CLITIC = regex.compile(r"['-]\p{L}[\p{L}\p{M}]{0,2}$")
_HYPHENATED = regex.compile(r".*[\p{L}\p{M}]-\p{L}")
_APOSTROPHIC = regex.compile(r".*[\p{L}\p{M}]'|'\p{L}")


def _likely_glued(tokens: Strings) -> Array:
    """For annotation that does not record spaces: where the text probably had none."""
    types, numbers = tokens.distinct()
    forms = STANDARD.forms_and_keys(types)[0].tolist()

    def matching(pattern: "regex.Pattern[str]") -> Array:
        return np.array([bool(pattern.match(form)) for form in forms], bool)[numbers]

    word = matching(_WORD)
    # "'s" touches the word before it and "'yan" does not, so such words are shown both ways.
    clitic, elided = matching(_CLITIC), matching(_ELIDED)
    for kind in (clitic, elided):
        kind[np.flatnonzero(kind)[1::2]] = False
    glued = matching(_LEANS_RIGHT)
    glued[:-1] |= matching(_LEANS_LEFT)[1:] | elided[:-1] & word[1:] | word[:-1] & clitic[1:]
    for symbol, inside in (("-", _HYPHENATED), ("'", _APOSTROPHIC)):
        between = matching(regex.compile(f"{symbol}$"))[1:-1] & word[:-2] & word[2:]
        if between.sum() >= 3 + 5 * matching(inside).sum():
            glued[:-2] |= between
            glued[1:-1] |= between
    return glued


def _examples(corpus: Batch) -> Array:
    """Write the corpus out as one paragraph, and note the doubtful places in it."""
    tokens, positions = corpus.tokens()
    glued = _likely_glued(tokens) if corpus.glued is None else corpus.glued[positions]
    openers = np.searchsorted(positions, corpus.offsets[:-1])
    glued[openers[1:] - 1] = False
    text = Strings.zip(len(tokens), tokens, Strings.of([" ", ""])[glued.astype(np.intp)])
    cuts = np.zeros(len(text.data) + 1, np.uint8)
    cuts[text.starts] = TOKEN
    cuts[text.starts[openers]] = SENTENCE
    atoms = find_atoms(text.data, STANDARD.table)
    examples = np.empty((2 * len(atoms.starts), FEATURES + 3), np.int64)
    running = SENTENCE_WORDS[0] <= corpus.sizes.mean() <= SENTENCE_WORDS[1]
    _, count = boundaries.mark(
        text.data,
        STANDARD.table,
        atoms,
        Index().slots,
        np.empty(0, np.float32),
        NEW_LINE,
        True,
        bool(running),
        cuts[atoms.starts],
        examples,
    )
    return examples[:count]


def learn_tokenizer(corpus: Batch, basic: bool = False) -> Tokenizer:
    if not len(corpus):
        return Tokenizer(basic=basic)
    spelling = learn_spelling(corpus.words)
    corpus = corpus.select(np.flatnonzero(corpus.offsets[:-1] < MAX_WORDS))
    examples = _examples(corpus)
    hashes = examples[:, :FEATURES].copy()
    features, firsts = Index().add(hashes)
    rule, right = (2.0 * examples[:, FEATURES + column] - 1 for column in (1, 2))
    order = np.random.default_rng(0).permutation(len(examples))
    weights, duals = _fit(features[:, 1:].copy(), len(firsts), rule, right, order)
    used = np.abs(weights) > 1e-3
    used[features[duals > 0, 0]] = True  # The places where there is something to look up.
    expander = Expander() if basic else Expander.learn(corpus, spelling)
    return Tokenizer(hashes.ravel()[firsts[used]], weights[used], expander, basic, spelling)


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

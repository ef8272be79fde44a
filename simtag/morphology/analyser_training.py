"""Training the analyser. An analysis is the sum of its attributes."""

import numpy as np
from scipy import sparse

from logdice.compiled import Array
from simtag.features.words import Features
from simtag.learning import chain
from simtag.learning.learner import Dropout, Examples, Learner, Recipe, useful_sentences
from simtag.learning.optimisers import Adam
from simtag.methods.interface import UNTAGGED, Training
from simtag.morphology.analyser import DECISIVE, TEMPLATES, Analyser, by_tag, token_pairs
from simtag.text import spelling
from simtag.text.batch import Batch
from simtag.text.hashing import Index, combine
from simtag.text.strings import Strings, offsets_of

WIDTH = 64
# Added to the score of an analysis that the word had in the annotation; in a list, it decides.
SEEN_BONUS = 1.0
SETTLED_USES = 12  # It also decides if the word had it this often, and never another.
_FREEDOM = [0.35, 0.6, 1, 0.6, 0.35]  # How freely each word of the window may learn.


def _inventory(
    both: Batch, tags: Array, names: list[str], size: int
) -> tuple[dict[str, Strings], Array, Array]:
    """The different analyses in order of tag, where each tag's begin, and each word's or -1."""
    blank = np.all([both.column(name).blank() for name in names], axis=0)
    # An empty FEATS is an analysis, but not in a sentence that has none at all.
    analysed = np.repeat(np.add.reduceat(~blank, both.offsets[:-1]) > 0, both.sizes)
    usable = np.flatnonzero(analysed & (tags != UNTAGGED))
    hashes = combine(tags[usable], tags[usable])
    for name in names:
        hashes = combine(hashes, both.column(name)[usable].hashes())
    numbers, firsts = Index().add(hashes)
    bare = np.setdiff1d(np.arange(size), tags[usable])
    owners = np.append(tags[usable[firsts]], bare)
    order = np.argsort(owners, kind="stable")
    blanks = Strings.repeat("_", len(bare))
    values = {
        name: Strings.chain([both.column(name)[usable[firsts]], blanks]).map(lambda v: v or "_")[
            order
        ]
        for name in names
    }
    analyses = np.full(len(tags), -1)
    analyses[usable] = np.argsort(order)[numbers]
    return values, offsets_of(np.bincount(owners, minlength=size)), analyses


def _attributes(values: dict[str, Strings], firsts: Array) -> sparse.csr_array:
    """Features, features within a tag, whole values, and the letters and parts of fine tags."""
    numbers: dict[tuple[object, ...], int] = {}
    rows, columns = [], []
    tags = np.repeat(np.arange(len(firsts) - 1), np.diff(firsts)).tolist()
    for name, cells in values.items():
        for row, (tag, value) in enumerate(zip(tags, cells.tolist(), strict=True)):
            parts: list[tuple[object, ...]] = [(tag, value)]
            if name == "feats":
                parts += [(owner, item) for item in value.split("|") for owner in (-1, tag)]
            else:
                parts += [("letter", i, letter) for i, letter in enumerate(value) if letter != "-"]
            for part in dict.fromkeys(parts):
                rows.append(row)
                columns.append(numbers.setdefault((name, *part), len(numbers)))
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)))


def _recipe(words: int, tokens: int) -> Recipe:
    thousands = max(words, 100) / 1000
    reach = np.array(_FREEDOM)
    return Recipe(
        left=2,
        scale=np.repeat(reach[:, None], WIDTH, axis=1),
        linear=0,
        pair_scale=np.full(WIDTH, 0.7),
        epochs=max(round(40 * thousands**-0.35), 3),
        batch_words=int(min(5 * words**0.5, 4000) * tokens / words),
        rate=0.03 * thousands**-0.2,
        sparse_rate=0.5,
        decay=0.3,
        sparse_decay=0.5,
        min_uses=3,
    )


def _fit(
    learner: Learner, attributes: sparse.csr_array, firsts: Array, tags: Array, right: Array
) -> Array:
    """Train the encoder, and return a vector for each analysis."""
    recipe, rng = learner.recipe, learner.rng
    vectors = rng.normal(0, 0.05, (attributes.shape[1], learner.encoder.width)).astype(np.float32)
    adam, dropout, transposed = Adam([vectors]), Dropout(recipe.dropout, rng), attributes.T.tocsr()
    for step in learner.steps("Learning features"):
        sums = learner.forward(step)
        mask = dropout.mask(sums.shape) * (sums > 0)
        hidden, output, answers = sums * mask, attributes @ vectors, right[step.positions]
        slopes, output_slopes = np.zeros_like(hidden), np.zeros_like(output)
        for tag, group in by_tag(np.where(answers >= 0, tags[step.positions], -1)):
            span, inputs = slice(firsts[tag], firsts[tag + 1]), hidden[group]
            errors = chain.softmax(inputs @ output[span].T)
            errors[np.arange(len(group)), answers[group] - span.start] -= 1
            slopes[group], output_slopes[span] = errors @ output[span], errors.T @ inputs
        learner.backward(step, slopes * mask)
        adam.step(
            [transposed @ output_slopes],
            0.5 * recipe.rate * step.pace,
            recipe.decay * step.share,
        )
    return np.asarray(attributes @ vectors)


def _known(keys: Array, tags: Array, analyses: Array, annotated: int) -> tuple[Array, ...]:
    """The bonus tables of `Analyser`. A word that a list analyses takes no other analysis."""
    usable = np.flatnonzero(analyses >= 0)
    hashes = combine(keys[usable], tags[usable])
    known, entries = np.unique(hashes, return_inverse=True)
    listed = np.bincount(entries, usable >= annotated) > 0
    pairs = np.unique(entries.astype(np.int64) << 32 | analyses[usable])
    settled = (np.bincount(entries) >= SETTLED_USES) & (np.bincount(pairs >> 32) == 1)
    bonuses = np.where((listed | settled)[pairs >> 32], DECISIVE, SEEN_BONUS).astype(np.float32)
    return known, offsets_of(np.bincount(pairs >> 32)), pairs.astype(np.int32), bonuses


def train(training: Training, both: Batch, tags: Array, names: list[str]) -> tuple[Analyser, Array]:
    """`both` is the corpus followed by any listed words. Also returns each word's analysis."""
    options, lexicon = training.options, training.lexicon
    values, firsts, analyses = _inventory(both, tags, names, lexicon.size)
    features = Features.of(lexicon, training.evidence.space(options["vectors"]), [])
    slots, all_ids = features.speller.type_slots(both.words, both.offsets)
    # Listed words have no context, so they are learned from only if nothing else is analysed.
    useful = analyses >= 0
    useful[len(training.corpus) :] &= not useful[: len(training.corpus)].any()
    positions, offsets = useful_sentences(both.offsets, useful)
    words, ids = features.describe(slots), all_ids[positions]
    pairs = token_pairs(words.codes, ids, offsets, tags[positions], TEMPLATES)
    examples = Examples(
        words, ids[None], offsets, pairs[None], np.ones(len(offsets) - 1, np.float32)
    )
    learner = Learner(
        examples, _recipe(int(useful.sum()), len(ids)), np.random.default_rng(options["seed"])
    )
    output = _fit(
        learner, _attributes(values, firsts), firsts, tags[positions], analyses[positions]
    )
    known = _known(slots[all_ids, spelling.KEY], tags, analyses, len(training.corpus))
    return Analyser(
        features, learner.encoder.rounded(), TEMPLATES, values, firsts, output, *known
    ), analyses

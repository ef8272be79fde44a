"""Fitting the CRF's weights. Every setting follows from the number of annotated words."""

import numpy as np

from logdice.compiled import Array
from logdice.simd import SIMD_WIDTH
from simtag.features import words as f
from simtag.features.neighbours import Shortlists
from simtag.features.stems import Stems
from simtag.features.words import Features
from simtag.formats.columns import CHOICES, OR
from simtag.learning import chain
from simtag.learning.encoder import Window
from simtag.learning.learner import Dropout, Examples, Learner, Recipe, useful_sentences
from simtag.learning.optimisers import Adam
from simtag.methods.crf.loss import Head, Targets
from simtag.methods.crf.model import Crf
from simtag.methods.interface import UNTAGGED, Training
from simtag.methods.options import Options
from simtag.text.batch import Batch
from simtag.text.strings import Strings

# Every number here was tuned on the dev sets of all corpora together.
HIDDEN_FROM, HIDDEN = 40_000, 24  # Labels that a hidden layer needs, and its least size.
# With less raw text the vectors are poor, so spelling and the word itself are penalised less.
AMPLE_RAW, LEAST_PENALTY = 20_000, 0.35
# The length of a vector, against the features that share its penalty, by the words of raw text.
_RAW_WORDS, _VECTOR_SCALES = [2_000, 200_000, 2_000_000], [1.0, 1.8, 2.5]
# Without and with self-training. The margin makes scores too sure, and this factor undoes that.
MARGIN, SHARPNESS = (2.0, 3.5), (0.7, 0.5)
VOTERS, COSINE_POWER = 10, 4  # The power lets the nearest few decide.
# Only so many of the raw text's commonest words get a vote: the search would be most of the time.
VOTED_WORDS = 32_000
REACH = 2
# How freely a word at each distance may change the tag scores, and the hidden layer. Context must
# earn its weight, or a few labels would learn it by heart.
_LINEAR_FREEDOM, _HIDDEN_FREEDOM = [1, 0.42, 0.12, 0.08, 0.06, 0.05], [1, 0.7, 0.55, 0.3, 0.2, 0.2]
_HEAD_PACE = 0.7  # Every token moves the weights above the encoder, so they take smaller steps.
_HIDDEN_START = 0.2  # The spread of the hidden layer's first output weights.

# Pairs of codes: (offset, code) twice. The first tells a sentence's first capital from a name's.
_POSITION_PAIR = (0, f.CASE, -1, f.CASE)
_PAIRS = [
    *((0, f.WORD, side, code) for side in (-1, 1) for code in (f.WORD, f.CLASS)),
    (-1, f.CLASS, 1, f.CLASS),
    (0, f.ENDING, -1, f.WORD),
]


def _reach(options: Options) -> tuple[int, int]:
    left, right = (REACH if side is None else side for side in (options["left"], options["right"]))
    return left, right


def templates_for(options: Options, hidden: int) -> Array:
    """A hidden layer learns what the pairs would, and is quicker to tag with."""
    left, right = _reach(options)
    wanted = [_POSITION_PAIR] * ("position" not in options["without"]) + _PAIRS
    inside = [pair for pair in wanted if -left <= min(pair[::2]) and max(pair[::2]) <= right]
    return np.array([] if hidden else inside, np.int64).reshape(-1, 4)


def recipe_for(options: Options, size: int, hidden: int, labelled: int, tokens: int) -> Recipe:
    """More labels need fewer passes, larger batches and smaller steps."""
    left, right = _reach(options)
    freedom = np.array([_LINEAR_FREEDOM, _HIDDEN_FREEDOM]).T[np.abs(np.arange(-left, right + 1))]
    thousands = max(labelled, 100) / 1000
    return Recipe(
        left=left,
        scale=np.repeat(freedom, [size, hidden], axis=1),
        linear=size,
        pair_scale=np.full(size, 0.5),
        epochs=max(round((30 if hidden else 40) * max(thousands, 1) ** -0.25), 4),
        batch_words=max(int(min(8 * labelled**0.5, 4000) * tokens / labelled), 1),
        rate=(0.1 if hidden else 0.05) * thousands**-0.2,
        sparse_rate=0.7,
        decay=0.25 * max(thousands, 1) ** 0.15,
        sparse_decay=0.9 * thousands**0.1,
        dropout=0.2 if hidden else 0.3,
        sparse_dropout=0.1 if hidden else 0,
        min_uses=2 if hidden else 1,
    )


def build_features(training: Training, sample: Strings) -> Features:
    options, lexicon, evidence = training.options, training.lexicon, training.evidence
    space, voters = evidence.space(options["vectors"]), []
    if "neighbours" not in options["without"]:
        only = training.rows_needed(space, sample)
        shortlists = Shortlists(
            lexicon,
            space,
            options["search"] or "exact",
            options["seed"],
            only,
            VOTERS + 1,
            VOTED_WORDS,
        )
        voters = [shortlists.by_cosine(VOTERS, COSINE_POWER)]
    stems = (
        Stems(training.limits.listed)
        if training.limits and "affix" not in options["without"]
        else None
    )
    scale = float(np.interp(np.log1p(evidence.usage.tokens), np.log(_RAW_WORDS), _VECTOR_SCALES))
    return Features.of(lexicon, space, voters, options["without"], training.hints, stems, scale)


def _ruled_out(training: Training, slots: Array, ids: Array, offsets: Array) -> Array:
    """The tags that each token cannot have: by its competing analyses, or else by word lists."""
    limits, mask = training.limits, np.zeros((len(ids), len(training.tags)), bool)
    if limits:
        mask = limits.forbidden(limits.rows(slots), ids, offsets)
    cells = training.corpus.column(CHOICES)
    ambiguous = np.flatnonzero(~cells.blank() & (training.labels == UNTAGGED))
    tag_sets, numbers = cells[ambiguous].distinct()
    others = np.array([~np.isin(training.tags, tag_set.split(OR)) for tag_set in tag_sets.tolist()])
    if len(ambiguous):
        mask[ambiguous] = (others & ~others.all(axis=1, keepdims=True))[numbers]
    return mask


def fit(
    training: Training,
    features: Features,
    sample: Batch,
    guesses: Array,
    weight: float,
) -> Crf:
    """Learn from the annotation, and from a sample of raw text that weighs `weight` words."""
    options, size = training.options, training.lexicon.size
    both = Batch.chain([Batch(training.corpus.words, training.corpus.offsets), sample])
    slots, ids = features.speller.view_slots(both.words, both.offsets)
    labels = np.append(training.labels, guesses)
    useful, penalties = labels != UNTAGGED, None
    if not useful.all() and (training.limits or CHOICES in training.corpus.columns):
        penalties = chain.FORBIDDEN * _ruled_out(training, slots, ids[0], both.offsets)
        useful |= penalties.any(axis=1)
    positions, offsets = useful_sentences(both.offsets, useful)
    from_sample = positions[offsets[:-1]] >= len(training.corpus)
    weights = np.where(from_sample, weight / max(len(sample), 1), 1).astype(np.float32)
    labelled = max(int(useful[: len(training.corpus)].sum()), int(weight), 1)
    # Rows of a round width are the quickest to add.
    hidden = HIDDEN + -(size + HIDDEN) % SIMD_WIDTH if labelled >= HIDDEN_FROM else 0
    recipe = recipe_for(options, size, hidden, labelled, len(positions))
    recipe.sparse_decay *= min(max(training.evidence.usage.tokens / AMPLE_RAW, LEAST_PENALTY), 1)
    words, templates = features.describe(slots), templates_for(options, hidden)
    ids = ids[:, positions]
    pairs = np.stack([Window.of(view, offsets).pairs(words.codes, templates) for view in ids])
    rng = np.random.default_rng(options["seed"])
    learner = Learner(Examples(words, ids, offsets, pairs, weights), recipe, rng)
    head = Head(
        rng.normal(0, _HIDDEN_START, (hidden, size)).astype(np.float32),
        np.zeros((size + 1,) * 2, np.float32),
    )
    head.margin = MARGIN[len(sample) > 0]
    targets = Targets(labels[positions], None if penalties is None else penalties[positions])
    adam, dropout = Adam([head.output, head.unscaled]), Dropout(recipe.dropout, rng)
    for step in learner.steps("Training"):
        mask = dropout.mask((len(step.positions), hidden))
        _, slopes, gradients = head.loss(learner.forward(step), mask, step, targets)
        learner.backward(step, slopes)
        adam.step(gradients, recipe.rate * step.pace * _HEAD_PACE, recipe.decay * step.share)
        if "position" in options["without"]:
            head.unscaled[size] = head.unscaled[:, size] = 0
        if _reach(options) == (0, 0):
            head.unscaled[:] = 0
    sharpness = np.float32(SHARPNESS[len(sample) > 0])
    learner.scale_outputs(size, sharpness)
    return Crf(
        features,
        learner.encoder.rounded(),
        templates,
        head.output * sharpness,
        head.transitions * sharpness,
    )


def tag_scores(model: Crf, training: Training, text: Batch) -> Array:
    slots, ids = model.speller.type_slots(text.words, text.offsets)
    scores = model.score(model.describe(slots), ids, text.offsets)
    if training.limits:
        scores += chain.FORBIDDEN * training.limits.forbidden(
            training.limits.rows(slots), ids, text.offsets
        )
    return scores

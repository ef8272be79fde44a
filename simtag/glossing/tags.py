"""What a word's morphemes and glosses say of its tag: advice for the tagger."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from logdice.compiled import Array
from simtag.formats.columns import NO_GLOSS
from simtag.glossing import cells
from simtag.glossing.guesses import Guess, TokenGuesses
from simtag.learning import chain, groups
from simtag.learning.encoder import Sparse
from simtag.learning.learner import numbered
from simtag.learning.optimisers import RowAdaGrad
from simtag.learning.ranker import hashed
from simtag.methods.model import SecondOpinion
from simtag.system.archive import State, checked
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

_AFFIXES = 6  # The outermost of a word count.
# The columns of an analysis's features: those that name its stem's gloss, then those that name its
# stem's form, then its frame of affixes and others, and last two for each affix.
_FORM_COLUMN = 7
_FRAME_COLUMN = 9
_AFFIX_COLUMN = 14
_WIDTH = _AFFIX_COLUMN + 2 * _AFFIXES
_EPOCHS, _BATCH = 24, 128
_RATE, _DECAY = 1.0, 0.6
_DROPOUT = 0.35
_TRUST = 1, 2, 0.55  # See `GlossTags.trust`.
_LEAST_SHARE = 0.05  # Of a reading that has a say.
_NEVER_SURE = 0.005  # Added to each tag's share.


def _stem_and_affixes(guess: Guess) -> tuple[str, list[tuple[str, str]]]:
    """The stem's gloss; and each affix's gloss, with its side of the stem and with its form."""
    forms, glosses, _ = guess.analysis
    head = guess.stems.index(True)
    affixes = [
        (f"{gloss} {place > head}", f"{gloss} {form}")
        for place, (gloss, form) in enumerate(zip(glosses, forms, strict=True))
        if place != head
    ]
    # The gloss of a word that was not cut may name its morphemes all the same.
    parts = glosses[head].replace(NO_GLOSS, "").split(cells.INNER_HYPHEN)
    *others, stem = sorted(parts, key=lambda part: (part != part.upper(), len(part)))
    affixes += [(f"{part} {parts.index(part) > parts.index(stem)}", "") for part in others]
    del affixes[_AFFIXES // 2 : -_AFFIXES // 2]
    return stem, affixes


def _features(guess: Guess) -> list[str]:
    """Each is "" where it does not apply."""
    gloss, affixes = _stem_and_affixes(guess)
    head = guess.stems.index(True)
    form = guess.analysis.forms[head]
    words = gloss.replace("_", ".").split(".")
    frame = " ".join(with_side for with_side, _ in affixes)
    case = "capitals" if gloss.isupper() else "name" if gloss[:1].isupper() else "small"
    size = f"{head} {len(guess.stems) - head} {min(len(form), 7) // 2}"
    of_gloss = [gloss, f"{gloss} {frame}", gloss[-2:], gloss[-3:], words[0], words[-1], case]
    features = of_gloss if gloss else [""] * _FORM_COLUMN
    features += [f"{form} {gloss}", form]
    features += [f"{frame}.", "any", size, form[:2], form[-2:]]
    features += [feature for affix in affixes for feature in affix]
    return features + [""] * (_WIDTH - len(features))


def _hashes(spelling: Spelling, distinct: list[Guess]) -> Array:
    """A row for each guess. An affix's features are the same in any of its columns."""
    texts = [feature for guess in distinct for feature in _features(guess)]
    features = Strings.of(cells.all_folded(spelling, texts))
    hashes = features.hashes().reshape(-1, _WIDTH) + np.minimum(np.arange(_WIDTH), _AFFIX_COLUMN)
    return hashes * (features.lengths > 0).reshape(-1, _WIDTH)


def _context(hashes: Array, guesses: TokenGuesses, offsets: Array) -> Array:
    """For each token, features of its neighbours' chosen analyses."""
    chosen = np.append(guesses.numbers, -1)[guesses.rows(0)]
    glosses, frames = (np.append(hashes[:, k], 1)[chosen] for k in (0, _FRAME_COLUMN))
    before, after = (groups.shifted(offsets, by) for by in (-1, 1))
    near = [np.append(values, 2)[side] for values in (glosses, frames) for side in (before, after)]
    return hashed(*((x,) for x in near), *((glosses, x) for x in near))


@dataclass
class GlossTags:
    """A linear model of the tag, from one analysis and those beside it."""

    spelling: Spelling
    weights: Sparse
    # How far the advice counts where it rests on guesses, and where the gloss is given; and how
    # much less sure the two opinions are together than their sum would make them.
    trust: Array
    readings: ClassVar[int] = 3  # Of a word, that have a say in its tag.

    def state(self) -> State:
        return {"weights": self.weights.state(), "trust": self.trust}

    @classmethod
    def from_state(cls, state: State, spelling: Spelling, size: int) -> GlossTags:
        trust = checked(state["trust"], np.float32, (3,), 0, 10)
        return cls(spelling, Sparse.from_state(state["weights"], size), trust)

    @classmethod
    def fit(
        cls,
        spelling: Spelling,
        given: TokenGuesses,
        offsets: Array,
        labels: Array,
        size: int,
        seed: int,
    ) -> GlossTags | None:
        """From the tokens that have a label, and an analysis among the `given`."""
        tokens = np.flatnonzero((labels >= 0) & (np.diff(given.offsets) > 0))
        if not len(tokens):
            return None
        own = _hashes(spelling, given.distinct)
        labels = labels[tokens]
        uses = np.ones(len(tokens), np.float32)
        chosen = given.numbers[given.offsets[tokens]]
        hashes = np.hstack([own[chosen], _context(own, given, offsets)[tokens]])
        table, numbers = numbered(hashes, uses, 1, size)
        rng = np.random.default_rng(seed)
        optimiser = RowAdaGrad(table.steps, np.ones(size), numbers, uses)
        stem_uses = np.bincount(numbers[:, _FORM_COLUMN])[numbers[:, _FORM_COLUMN]]
        epochs = max(round(_EPOCHS * (len(tokens) / 1000) ** -0.25), 2)
        batches = max(len(tokens) // _BATCH, min(len(tokens), 8))
        for epoch in range(epochs):
            for some in np.array_split(rng.permutation(len(tokens)), batches):
                features = np.where(rng.random(numbers[some].shape) < _DROPOUT, -1, numbers[some])
                # A rare stem is often forgotten, and its gloss too, since a new text has new ones.
                draws = rng.random(len(some)) * (1 + stem_uses[some])
                features[draws < 1, _FORM_COLUMN:_FRAME_COLUMN] = -1
                features[draws < 0.5, :_FORM_COLUMN] = -1
                scores = np.zeros((len(some), size), np.float32)
                table.add_to(scores, 0, features)
                slopes = chain.softmax(scores)
                slopes[np.arange(len(some)), labels[some]] -= 1
                gradient = optimiser.collect(features, slopes, 0, uses[some])
                optimiser.step(gradient, _RATE * min(1, 2 - 2 * epoch / epochs), _DECAY)
        return cls(spelling, table.rounded(), np.array(_TRUST, np.float32))

    def advice(self, guesses: TokenGuesses, offsets: Array) -> SecondOpinion:
        """For sentences with these offsets. A word's likeliest readings each have a say."""
        size = self.weights.steps.shape[1]
        hashes = _hashes(self.spelling, guesses.distinct)
        own, around = (np.zeros((count, size), np.float32) for count in (len(hashes), offsets[-1]))
        self.weights.add_to(own, 0, hashes)
        self.weights.add_to(around, 0, _context(hashes, guesses, offsets))
        mixed = np.zeros_like(around)
        scores = np.zeros_like(around)
        for rank in range(self.readings):
            rows = guesses.rows(rank)
            shares = np.append(guesses.shares, 0)[rows]
            tokens = np.flatnonzero(shares > (_LEAST_SHARE if rank else 0))
            tags = chain.softmax(own[guesses.numbers[rows[tokens]]] + around[tokens])
            mixed[tokens] += tags * shares[tokens, None]
        tokens = np.flatnonzero(np.diff(guesses.offsets))
        is_given = np.array([guess.is_given for guess in guesses.distinct], np.intp)
        given = is_given[guesses.numbers[guesses.offsets[tokens]]]
        shares = mixed[tokens] / mixed[tokens].sum(axis=1, keepdims=True)
        scores[tokens] = self.trust[given, None] * np.log(shares + _NEVER_SURE)
        return SecondOpinion(scores, float(self.trust[2]))

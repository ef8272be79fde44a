"""What a word's morphemes and glosses say of its tag: advice for the tagger."""

from dataclasses import dataclass
from itertools import chain as flattened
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
# The features of an analysis: those that name its stem's gloss, its stem's form, and the others.
_OF_GLOSS = 7
_OF_STEM = 9
_WIDTH = 13 + 2 * _AFFIXES
_EPOCHS = 12
_BATCH = 128
_RATE = 0.5
_DECAY = 0.3
_DROPOUT = 0.2
_TRUST = 1, 2, 0.55
_LEAST_SHARE, _NEVER_SURE = 0.05, 0.005  # Of a reading that has a say; and added to each tag's.


def _features(guess: Guess) -> list[str]:
    """Each is "" where it does not apply."""
    forms, glosses, _ = guess.analysis
    head = guess.stems.index(True)
    form = forms[head]
    gloss = glosses[head].replace(NO_GLOSS, "")
    affixes = [
        (f"{x} {i > head}", f"{x} {y}")
        for i, (x, y) in enumerate(zip(glosses, forms, strict=True))
        if i != head
    ]
    if cells.INNER_HYPHEN in gloss:  # The gloss of a whole word, which may name its morphemes.
        *before, gloss = sorted(
            parts := gloss.split(cells.INNER_HYPHEN), key=lambda x: (x != x.upper(), len(x))
        )
        affixes += [(f"{x} {parts.index(x) > parts.index(gloss)}", "") for x in before]
    affixes = (
        affixes
        if len(affixes) <= _AFFIXES
        else affixes[: _AFFIXES // 2] + affixes[-_AFFIXES // 2 :]
    )
    words = gloss.replace("_", ".").split(".")
    frame = " ".join(x for x, _ in affixes)
    case = "capitals" if gloss.isupper() else "name" if gloss[:1].isupper() else "small"
    return [
        *(
            gloss,
            gloss and f"{gloss} {frame}",
            gloss[-2:],
            gloss[-3:],
            words[0],
            words[-1],
            gloss and case,
        ),
        *(f"{form} {gloss}", form),
        *(f"{frame}.", "any", form[:2], form[-2:]),
        *flattened.from_iterable(affixes),
        *[""] * 2 * (_AFFIXES - len(affixes)),
    ]


def _hashes(spelling: Spelling, distinct: list[Guess]) -> Array:
    features = Strings.of(
        cells.all_folded(spelling, [x for guess in distinct for x in _features(guess)])
    )
    columns = np.minimum(np.arange(_WIDTH), _WIDTH - 2 * _AFFIXES)
    return (features.hashes().reshape(-1, _WIDTH) + columns) * (features.lengths > 0).reshape(
        -1, _WIDTH
    )


def _context(hashes: Array, guesses: TokenGuesses, offsets: Array) -> Array:
    """For each token, features of its neighbours' chosen analyses."""
    chosen = np.append(guesses.numbers, -1)[guesses.rows(0)]
    glosses, frames = (np.append(hashes[:, k], 1)[chosen] for k in (0, _OF_STEM))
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
    def from_state(cls, state: State, spelling: Spelling, size: int) -> "GlossTags":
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
    ) -> "GlossTags | None":
        """From the tokens that have a label, and an analysis among the `given`."""
        tokens = np.flatnonzero((labels >= 0) & (np.diff(given.offsets) > 0))
        if not len(tokens):
            return None
        own = _hashes(spelling, given.distinct)
        labels = labels[tokens]
        uses = np.ones(len(tokens), np.float32)
        hashes = np.hstack(
            [own[given.numbers[given.offsets[tokens]]], _context(own, given, offsets)[tokens]]
        )
        table, numbers = numbered(hashes, uses, 1, size)
        rng = np.random.default_rng(seed)
        optimiser = RowAdaGrad(table.steps, np.ones(size), numbers, uses)
        stem_uses = np.bincount(numbers[:, _OF_GLOSS])[numbers[:, _OF_GLOSS]]
        epochs = max(round(_EPOCHS * (len(tokens) / 1000) ** -0.25), 2)
        batches = max(len(tokens) // _BATCH, min(len(tokens), 8))
        for epoch in range(epochs):
            for some in np.array_split(rng.permutation(len(tokens)), batches):
                features = np.where(rng.random(numbers[some].shape) < _DROPOUT, -1, numbers[some])
                # A rare stem is often forgotten, and its gloss too, since a new text has new ones.
                draws = rng.random(len(some)) * (1 + stem_uses[some])
                features[draws < 1, _OF_GLOSS:_OF_STEM] = features[draws < 0.5, :_OF_GLOSS] = -1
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
            tokens = np.flatnonzero(
                (rows >= 0) & (np.append(guesses.shares, 0)[rows] > _LEAST_SHARE * (rank > 0))
            )
            rows = rows[tokens]
            mixed[tokens] += (
                chain.softmax(own[guesses.numbers[rows]] + around[tokens])
                * guesses.shares[rows, None]
            )
        tokens = np.flatnonzero(np.diff(guesses.offsets))
        given = np.array([x.is_given for x in guesses.distinct], np.intp)[
            guesses.numbers[guesses.offsets[tokens]]
        ]
        shares = mixed[tokens] / mixed[tokens].sum(axis=1, keepdims=True)
        scores[tokens] = self.trust[given, None] * np.log(shares + _NEVER_SURE)
        return SecondOpinion(scores, float(self.trust[2]))

"""Finding the morphemes that are glossed otherwise than the rest of the corpus would have them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from logdice.parallel import one_blas_thread, ordered_map
from simtag.formats.columns import GLOSS, NO_GLOSS
from simtag.glossing import cells, training
from simtag.glossing.cells import Analysis
from simtag.glossing.guesses import TokenGuesses
from simtag.glossing.inventory import NEW
from simtag.glossing.shortlist import MOST_CANDIDATES
from simtag.learning import groups
from simtag.learning.folds import in_runs
from simtag.system import progress
from simtag.text.batch import Batch
from simtag.text.spelling import STANDARD

FOLDS = 4
_UNSEEN = 0.001  # The probability of a gloss that is not even among the candidates.


class Doubt(NamedTuple):
    odds: float  # That the gloss is meant. The lowest is the most doubtful.
    position: int
    morpheme: str
    gloss: str
    probability: float
    likelier: str
    likelier_probability: float


def _respelled(analyses: list[Analysis | None]) -> Iterator[Doubt]:
    """The glosser takes `PL` and `pl` for one gloss, so those are found by counting."""
    spellings: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    parts = [
        (position, form, gloss, spellings[form.lower(), gloss.lower()])
        for position, analysis in enumerate(analyses)
        if analysis
        for form, gloss in zip(analysis.forms, analysis.glosses, strict=True)
    ]
    for _, _, gloss, counts in parts:
        counts[gloss] += 1
    for position, form, gloss, counts in parts:
        # A first capital may be only that of the sentence.
        if len(counts) > 1 and (usual := counts.most_common(1)[0][0])[1:] != gloss[1:]:
            own = counts[gloss] / counts.total()
            other = counts[usual] / counts.total()
            yield Doubt(_UNSEEN * own, position, form, gloss, own, usual, other)


def _doubts(position: int, own: Analysis, guesses: TokenGuesses, token: int) -> Iterator[Doubt]:
    rows = range(*guesses.offsets[token : token + 2])
    readings = [(guesses.distinct[guesses.numbers[x]], float(guesses.shares[x])) for x in rows]
    readings = [x for x in readings if len(x[0].morphemes) == len(own.forms)]
    for place, (form, gloss) in enumerate(zip(own.forms, own.glosses, strict=True)):
        shares: dict[str, float] = defaultdict(float)
        for guess, share in readings:
            is_new = guess.morphemes[place] == NEW
            shares[NO_GLOSS if is_new else guess.analysis.glosses[place]] += share
        likelier = max(shares, key=shares.__getitem__, default=NO_GLOSS)
        key = cells.comparable(gloss)
        if NO_GLOSS in (gloss, likelier) or cells.comparable(likelier) == key:
            continue
        same = sum(share for other, share in shares.items() if cells.comparable(other) == key)
        probability = same or shares[NO_GLOSS] or _UNSEEN
        # Two meanings of one form are common, but two glosses spelled nearly alike are one.
        difference = 1 - SequenceMatcher(None, gloss.lower(), likelier.lower()).ratio() ** 2
        odds = probability / shares[likelier] * difference
        yield Doubt(odds, position, form, gloss, probability, likelier, shares[likelier])


def doubtful_glosses(text: Batch, entries: Batch, seed: int) -> list[Doubt]:
    """Each part of the text is glossed, as it is cut, by a model of the others. Worst first."""
    written, numbers = cells.distinct(text)
    distinct = [cells.parse(*x) if x[2] else None for x in written]
    analyses = [distinct[i] for i in numbers.tolist()]
    glossed = ~text.column(GLOSS).blank()
    useful = np.flatnonzero(groups.sums(glossed, text.offsets))
    fold_of = in_runs(len(useful), FOLDS)

    def check(fold: int) -> list[Doubt]:
        held = useful[fold_of == fold]
        others = text.select(useful[fold_of != fold])
        glosser = training.train(STANDARD, others, entries, [], seed)
        part = text.select(held)
        if not glosser:
            return []
        cut = replace(part, columns={name: x for name, x in part.columns.items() if name != GLOSS})
        guesses = glosser.guess(cut, True, MOST_CANDIDATES)
        return [
            doubt
            for token, position in enumerate(text.positions(held).tolist())
            if (own := analyses[position])
            for doubt in _doubts(position, own, guesses, token)
        ]

    found = list(_respelled(analyses))
    folds = np.unique(fold_of).tolist() * (len(useful) > 1)
    with (
        one_blas_thread(),
        progress.bar("Cross-validating glosses", "folds", len(folds)) as advance,
    ):
        for doubts in ordered_map(check, folds):
            found += doubts
            advance(1)
    return sorted(found)

"""Which untagged words would teach the tagger most."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.formats import corpus as annotation
from simtag.methods.model import Model, Prediction
from simtag.methods.options import complete
from simtag.raw.evidence import Evidence
from simtag.tagger import training
from simtag.tagger.resources import Resources
from simtag.text import spelling
from simtag.text.batch import Batch
from simtag.text.hashing import Index
from simtag.text.strings import Strings, offsets_of

FIRST_MODEL = 20  # With fewer labels, words are chosen by their frequency alone.
ROUND = 100


class Opinion(NamedTuple):
    """A model of the labels so far, and its two likeliest tags for every word."""

    model: Model
    prediction: Prediction

    def guess(self, position: int) -> str:
        return self.model.tags[self.prediction.tags[position]]

    @property
    def doubt(self) -> Array:
        """1 where two tags are equally likely, and 0 where one is certain."""
        shares = self.prediction.probabilities
        margins = np.abs(shares[:, 0] - shares[:, 1]) if shares.shape[1] > 1 else 0 * shares[:, 0]
        return np.maximum(1 - margins, 1e-4)


class Chooser:
    """For one text, whose labels change between calls."""

    def __init__(self, text: Batch, resources: Resources, seed: int = 0) -> None:
        self.text, self.seed = text, seed
        self._evidence = Evidence(resources.raw, text)
        slots, ids = self._evidence.spelling.type_slots(text.words)
        # Types are told apart by their keys, but a name is not the word that it is spelled like.
        capital = slots[ids, spelling.CASE] >= spelling.CAPITALISED
        capital[text.offsets[:-1]] = False
        self._types = Index().add(slots[ids, spelling.KEY] + capital)[0]

    def opinion(self, tags: Strings, others: Batch | None = None) -> Opinion | None:
        """Train on the text with these tags, and on other annotation. None if there are no tags."""
        labelled = Batch(self.text.words, self.text.offsets, {"tag": tags})
        both = Batch.chain([labelled, others]) if others is not None and len(others) else labelled
        names = annotation.tagset(both)
        if not names:
            return None
        prepared = training.prepare(
            both, Batch.of([]), names, self._evidence, complete({"seed": self.seed})
        )
        with one_blas_thread():
            model = Model.train(replace(prepared, needed=both.words[:0]))
            given = model.numbers(tags)
            return Opinion(
                model, model.predict(self.text.words, self.text.offsets, given, min(2, len(names)))
            )

    def words(self, count: int, free: Array, opinion: Opinion | None) -> Array:
        """Positions of `free` words, best first. No type comes twice while others are left."""
        rng = np.random.default_rng([self.seed, int(free.sum())])
        trusted = opinion is not None and opinion.model.lexicon.tag_totals.sum() >= FIRST_MODEL
        doubt = opinion.doubt if opinion and trusted else np.ones(len(free))
        free, chosen = free.copy(), np.empty(0, np.int64)
        while len(chosen) < count and free.any():
            positions = np.flatnonzero(free)
            types = self._types[positions]
            # Of each type, a doubtful token; but not the most doubtful, which is often a freak.
            luck = rng.exponential(size=len(positions)) / doubt[positions] ** 0.3
            order = np.argsort(luck)
            present, firsts = np.unique(types[order], return_index=True)
            tokens = positions[order[firsts]]
            mass = np.bincount(types, doubt[positions])[present]
            worth = mass**0.6 * doubt[tokens]
            picks = tokens[np.argsort(-worth, kind="stable")[: count - len(chosen)]]
            chosen, free[picks] = np.append(chosen, picks), False
        return chosen

    def sentences(self, count: int, free: Array, opinion: Opinion | None) -> Array:
        """Sentences with the most doubt for their length, each counting a type's doubt once."""
        text, uses = self.text, np.bincount(self._types)
        doubt = opinion.doubt if opinion else np.ones(len(free))
        worth, fresh = free * doubt * uses[self._types] ** 0.25, np.ones(len(uses))
        costs = np.add.reduceat(free, text.offsets[:-1])
        pool = np.flatnonzero(costs)
        pool = pool[
            np.argsort(
                -(np.add.reduceat(worth, text.offsets[:-1]) / (costs + 5))[pool], kind="stable"
            )
        ]
        pool = pool[: max(20 * count, 2000)]
        picks: list[int] = []
        positions, starts = text.positions(pool), offsets_of(text.sizes[pool])
        types, worth = self._types[positions], worth[positions]
        for _ in range(min(count, len(pool))):
            gains = np.add.reduceat(worth * fresh[types], starts[:-1]) / (costs[pool] + 5)
            gains[picks] = -1
            picks.append(int(gains.argmax()))
            fresh[types[starts[picks[-1]] : starts[picks[-1] + 1]]] *= 0.3
        return pool[picks]


def chosen_words(
    batch: Batch, sizes: list[int], resources: Resources, repeat: int
) -> Iterator[Batch]:
    """Play the annotator on a tagged corpus: reveal the tags that the chooser asks for."""
    chooser, gold = Chooser(batch, resources, repeat), batch.columns["tag"]
    free, tags, done = ~gold.blank(), Strings.repeat("_", len(batch)), 0
    for size in sizes:
        while done < size:
            count = min(max(ROUND, done // 5), size - done)
            picks = chooser.words(count, free, chooser.opinion(tags))
            free[picks], tags, done = False, tags.replaced(picks, gold[picks]), done + count
        yield replace(batch, columns={"tag": tags})

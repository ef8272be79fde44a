"""Which untagged words would teach the tagger most."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array
from logdice.parallel import one_blas_thread
from simtag.annotation.covering import POOL, Types
from simtag.features.rules import CLASSES, classes_of, universal_tags
from simtag.formats.columns import CHOICES, within_choices
from simtag.formats.wordlist import like_annotation
from simtag.methods.interface import Training
from simtag.methods.model import Model, Prediction
from simtag.methods.options import COLUMNS, complete
from simtag.morphology.model import FINE
from simtag.raw.evidence import Evidence
from simtag.tagger import training
from simtag.tagger.resources import Resources
from simtag.text.batch import Batch
from simtag.text.strings import Strings, offsets_of
from simtag.text.tokenizer import Tokenizer

FIRST_MODEL = 40  # A model of fewer labels doubts the wrong words, so only the vectors choose.
ROUND = 100
DOUBT_POWER = 2  # Nearly sure words are mostly right, and are many.
# Whole sentences. Opening one costs as much as a few labels, a word's frequency counts a little,
# and a word that an earlier sentence had counts for much less.
SENTENCE_COST, FREQUENCY_POWER, REPEATED = 5, 0.25, 0.3
SHORTLIST = 20  # Sentences compared for each that is chosen.


def round_size(labels: int) -> int:
    """How many words to label before the model is trained again. The first change it most."""
    return 20 if labels < 100 else 50 if labels < 300 else max(ROUND, labels // 5)


class Opinion(NamedTuple):
    """A model of the labels so far, and what it makes of every word."""

    model: Model
    prediction: Prediction  # Of the two likeliest tags.
    guesses: Strings
    settled: Array  # Whether a rule or a word list leaves the word one tag.
    informed: bool  # Whether its doubts are worth following.

    def guess(self, position: int) -> str:
        return self.guesses.at(position)

    @property
    def doubt(self) -> Array:
        """1 where two tags are equally likely, and 0 where one is certain."""
        shares = self.prediction.probabilities
        margins = np.abs(shares[:, 0] - shares[:, 1]) if shares.shape[1] > 1 else 0 * shares[:, 0]
        return np.maximum(1 - margins, 1e-4)


class Chooser:
    """For one text, whose labels change between calls. Threads may share it.

    `offered` are the tags that the annotator may give, and `tokenizer` is what cut the text.
    Unless it is `quiet`, it says once how far relatives are trusted.
    """

    def __init__(
        self,
        text: Batch,
        resources: Resources,
        seed: int = 0,
        offered: Sequence[str] = (),
        tokenizer: Tokenizer | None = None,
        quiet: bool = False,
    ) -> None:
        self.text, self.seed = text, seed
        self._resources, self._offered = resources, list(offered)
        self._quiet = quiet
        self._options = complete({"seed": seed, "skip": COLUMNS})
        self._evidence = Evidence(resources.raw, text, tokenizer=tokenizer)
        self._slots, self._ids = self._evidence.spelling.type_slots(text.words)
        self._classes = classes_of(self._slots)[self._ids]
        self._types = Types(text, self._slots, self._ids, self._evidence.space())
        self._settled_at_first = ~self.settled(Strings.repeat("_", len(text))).blank()

    def _sources(self, tags: Strings, others: Batch | None) -> tuple[Batch, Batch]:
        """The annotation and the word lists, with their tags and no more."""
        parts = [replace(self.text, columns={**self.text.columns, "tag": tags})]
        parts += [others] if others is not None and len(others) else []
        bare = [
            Batch(b.words, b.offsets, {k: b.columns[k] for k in ("tag", CHOICES) if k in b.columns})
            for b in parts
        ]
        corpus = Batch.chain(bare) if len(bare) > 1 else bare[0]
        listed = like_annotation(corpus, self._resources.entries)
        return corpus, Batch(listed.words, listed.offsets, {"tag": listed.column("tag")})

    def tagset(self, tags: Strings, others: Batch | None = None) -> list[str]:
        """The tags of these labels, of competing analyses, of the word lists and of relatives."""
        return training.all_tags(*self._sources(tags, others), self._resources, self._offered)

    def settled(self, tags: Strings, others: Batch | None = None) -> Strings:
        """For each word, the one tag that a rule or the word lists leave it, or `_`."""
        corpus, listed = self._sources(tags, others)
        names = self.tagset(tags, others)
        if not names and not universal_tags(names, self._offered):
            return Strings.repeat("_", len(self.text))
        known = training.prepare(
            corpus, listed, names, self._evidence, self._options, self._offered
        )
        competing = ~self.text.column(CHOICES).blank()  # A person has to choose between those.
        return Strings.of([*known.tags, "_"])[np.where(competing, -1, self._only_tags(known))]

    def _only_tags(self, known: Training) -> Array:
        only = known.rules.describe(self._slots)[self._ids]
        if known.limits:
            # A row for each type inside a sentence, and one for each at the start of one.
            count, starts = len(self._slots), self.text.offsets[:-1]
            cases = np.tile(np.arange(count), 2)
            barred = known.limits.forbidden(
                known.limits.rows(self._slots),
                np.append(0, cases),
                np.append(0, np.arange(count + 1, 2 * count + 2)),
            )[1:]
            single = barred.any(axis=1) & (barred.sum(axis=1) == len(known.tags) - 1)
            rows = self._ids.copy()
            rows[starts] += count
            only = np.where(single[rows], barred.argmin(axis=1)[rows], only)
        return only

    def opinion(self, tags: Strings, others: Batch | None = None) -> Opinion | None:
        """Train on the text with these tags, and on other annotation. None if nothing has tags."""
        if not self.tagset(tags, others):
            return None
        text, (corpus, listed) = self.text, self._sources(tags, others)
        known, listed = training.arrange(
            corpus, listed, self._resources, self._evidence, self._options, self._offered
        )
        model, finer = training.learn(replace(known, needed=text.words[:0], draft=True), listed)
        with one_blas_thread():
            ranks = min(2, len(model.tags))
            prediction = model.predict(text.words, text.offsets, model.numbers(tags), ranks)
            guesses = model.names[prediction.tags]
            if finer:  # The model's own tags are only the classes of a large tagset.
                guesses = finer.annotate(text, prediction.tags, ())[0][FINE]
        settled = self.settled(tags, others)
        guesses = guesses.replaced(~settled.blank(), settled[~settled.blank()])
        guesses = within_choices(text, {"tag": guesses})["tag"]
        trusts = training.trusts(known, say=not self._quiet)
        self._quiet = True
        informed = bool(trusts) or len(listed) + model.lexicon.tag_totals.sum() >= FIRST_MODEL
        return Opinion(model, prediction, guesses, ~settled.blank(), bool(informed))

    def _doubt(self, free: Array, opinion: Opinion | None) -> Array:
        """Above 0 for the words that are worth asking."""
        asked = free & ~(opinion.settled if opinion else self._settled_at_first)
        return asked * (opinion.doubt if opinion and opinion.informed else 1.0)

    def words(
        self, count: int, free: Array, opinion: Opinion | None, taken: Array | None = None
    ) -> Array:
        """Positions of `free` words that nothing settles, best first.

        The words under the mask `taken`, by default all but the free, are as good as labelled.
        """
        types, rng = self._types, np.random.default_rng([self.seed, int(free.sum())])
        doubt, known = self._doubt(free, opinion) ** DOUBT_POWER, np.zeros(len(types.uses), bool)
        known[types.of_tokens[~free if taken is None else taken]] = True
        if opinion:
            known[types.of_tokens[opinion.model.lexicon.knows(self._slots)[self._ids]]] = True
        # One label may settle a whole class, so one token of its commonest word stands for it.
        for members in (np.flatnonzero(self._classes == number) for number in range(len(CLASSES))):
            numbers, total = types.of_tokens[members], doubt[members].sum()
            if total and not known[numbers].any():
                commonest = numbers == np.bincount(numbers, doubt[members]).argmax()
                token = types.typical(members[commonest & (doubt[members] > 0)])
                doubt[members], doubt[token] = 0, total
        chosen: list[int] = []
        # No type comes twice while others are left, and none again before doubts can be trusted.
        resting = known & (opinion is None or not opinion.informed)
        while len(chosen) < count and doubt.any():
            mass = np.bincount(types.of_tokens, doubt)
            if not mass[~resting].any():
                resting[:] = False
            wanted = min(count - len(chosen), POOL // 4)  # So that the pool leaves a choice.
            for number in types.covering(wanted, mass * ~resting, known, rng):
                tokens = types.tokens(number)
                tokens = tokens[doubt[tokens] > 0]
                if known[number]:  # A doubtful token; but the most doubtful is often a freak.
                    chosen.append(int(rng.choice(tokens, p=doubt[tokens] / doubt[tokens].sum())))
                else:
                    chosen.append(types.typical(tokens))
                known[number], resting[number], doubt[chosen[-1]] = True, True, 0
        return np.array(chosen, np.int64)

    def sentences(self, count: int, free: Array, opinion: Opinion | None) -> Array:
        """Sentences with the most doubt for their length, each counting a type's doubt once."""
        text, numbers, uses = self.text, self._types.of_tokens, self._types.uses
        doubt, fresh = self._doubt(free, opinion), np.ones(len(uses))
        worth = doubt * uses[numbers] ** FREQUENCY_POWER
        costs = np.add.reduceat(doubt > 0, text.offsets[:-1]) + SENTENCE_COST
        pool = np.flatnonzero(costs > SENTENCE_COST)
        rates = np.add.reduceat(worth, text.offsets[:-1]) / costs
        pool = pool[np.argsort(-rates[pool], kind="stable")][
            : max(SHORTLIST * count, 100 * SHORTLIST)
        ]
        picks: list[int] = []
        positions, starts = text.positions(pool), offsets_of(text.sizes[pool])
        types, worth = numbers[positions], worth[positions]
        for _ in range(min(count, len(pool))):
            gains = np.add.reduceat(worth * fresh[types], starts[:-1]) / costs[pool]
            gains[picks] = -1
            picks.append(int(gains.argmax()))
            fresh[types[starts[picks[-1]] : starts[picks[-1] + 1]]] *= REPEATED
        return pool[picks]


def chosen_words(
    batch: Batch, sizes: list[int], resources: Resources, repeat: int
) -> Iterator[Batch]:
    """Play the annotator on a tagged corpus: reveal the tags that the chooser asks for."""
    gold = batch.columns["tag"]
    names = training.tagset(batch)
    # The annotator knows the tagset before the first label.
    chooser = Chooser(batch, resources, repeat, [*names, *universal_tags(names)], quiet=True)
    free, tags, done = ~gold.blank(), Strings.repeat("_", len(batch)), 0
    for size in sizes:
        while done < size:
            count = min(max(round_size(done), FIRST_MODEL - done), size - done)
            picks = chooser.words(count, free, chooser.opinion(tags), ~tags.blank())
            picks = picks if len(picks) else np.flatnonzero(free)[: size - done]  # All are settled.
            free[picks], tags = False, tags.replaced(picks, gold[picks])
            done += len(picks) or size
        yield replace(batch, columns={"tag": tags})

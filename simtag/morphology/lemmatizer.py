"""Lemmas: from the lexicon where it has the form and tag, and otherwise by a learned edit."""

from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from operator import eq

import numpy as np

from logdice.compiled import Array, kernel
from simtag.morphology.edits import CASINGS, EdgeModel, Edit, recased, swapped
from simtag.morphology.entries import Entries
from simtag.morphology.memo import Memo
from simtag.raw.counting import SEEN
from simtag.raw.space import Space
from simtag.system.archive import State, checked, require
from simtag.text import spelling as s
from simtag.text.hashing import Index, combine
from simtag.text.spelling import Spelling
from simtag.text.strings import Strings

SOURCES = (
    "the lexicon",
    "an edit",
    "an edit, and the raw text has it",
    "an edit, and it is a known lemma",
)
LEXICON, EDIT, ATTESTED, KNOWN_LEMMA = range(4)
_FRONTS, _BACKS = 2, 6  # The edits tried at each end.
_CONTENDS = 0.002  # An edit is tried if it is at least this likely beside the likeliest.
# What a candidate adds to its edit's log-probability: for being a known lemma, for each of its
# endings being a lemma's, and for being the form itself.
_KNOWN_BONUS, _ENDING_WEIGHTS, _UNCHANGED_BONUS = 3.5, [0.2, 0.1, 0.1], 0.5
# For being in the raw text, and for its log-frequency there; if it is not, against the form's.
_ATTESTED_BONUS, _FREQUENCY_WEIGHT, _ABSENCE_WEIGHT = 1.5, 0.1, 0.5


def _lookups(slots: Array, tags: Array, analyses: Array) -> list[Array]:
    """From exact to vague: the form or its key, with the analysis or the tag."""
    classes = combine(tags, analyses), tags
    return [combine(slots[:, word], c + word) for word in (s.FORM, s.KEY) for c in classes]


def _commonest(keys: Array, values: Array, weights: Array) -> list[Array]:
    """The different keys, and for each the value with most weight; of equals, the first seen."""
    pairs, firsts = Index().add(combine(keys, values))
    order = firsts[np.argsort(-np.bincount(pairs, weights), kind="stable")]
    winners = order[Index().add(keys[order])[1]]
    return [keys[winners], values[winners].astype(np.int32)]


def _lemma_features(slots: Array, tags: Array) -> Array:
    """The tag: alone, with each ending of the lemma, and with all of it."""
    columns = (slots[:, slot] for slot in (*s.SUFFIXES[:3], s.KEY))
    return np.stack([combine(tags, tags), *(combine(column, tags) for column in columns)], axis=1)


@dataclass
class Lemmatizer:
    spelling: Spelling
    entries: Entries
    space: Space
    lookups: list[Array]  # Hashes, and the entry that each leads to.
    casings: list[Array]  # Hashes of tag and case, and the usual casing of their lemmas.
    lemma_counts: list[Array]  # Hashes of `_lemma_features`, and how many lemmas have each.
    front: EdgeModel
    back: EdgeModel

    @classmethod
    def train(
        cls, spelling: Spelling, entries: Entries, weights: Array, space: Space
    ) -> Lemmatizer:
        usable = np.flatnonzero(~entries.lemmas.blank())
        forms, tags, analyses, lemmas = entries.select(usable)
        slots, (_, lemma_numbers) = spelling.slots(forms), lemmas.distinct()
        entry_of = usable[np.unique(lemma_numbers, return_index=True)[1]][lemma_numbers]
        hashes = _lookups(slots, tags, analyses)
        lookups = _commonest(
            np.concatenate(hashes), *(np.tile(x, len(hashes)) for x in (entry_of, weights[usable]))
        )
        pairs = list(zip(forms.tolist(), spelling.forms_and_keys(lemmas)[0].tolist(), strict=True))
        learned = {pair: Edit.between(*pair) for pair in dict.fromkeys(pairs)}
        edits = [learned[pair] for pair in pairs]
        casings = np.array([edit.casing for edit in edits])
        different = Index().add(combine(tags, lemma_numbers))[1]
        features = _lemma_features(spelling.slots(lemmas[different]), tags[different])
        return cls(
            spelling,
            entries,
            space,
            lookups,
            _commonest(combine(tags, slots[:, s.CASE]), casings, np.ones(len(edits))),
            list(np.unique(features, return_counts=True)),
            EdgeModel.train(
                spelling, s.PREFIXES[:3], [e.front for e in edits], slots, tags, analyses
            ),
            EdgeModel.train(spelling, s.SUFFIXES, [e.back for e in edits], slots, tags, analyses),
        )

    def state(self) -> State:
        return {
            "space": self.space.state(),
            "lookups": self.lookups,
            "casings": self.casings,
            "lemma_counts": self.lemma_counts,
            "front": self.front.state(),
            "back": self.back.state(),
        }

    @classmethod
    def from_state(cls, state: State, spelling: Spelling, entries: Entries) -> Lemmatizer:
        ends = {"lookups": len(entries.forms), "casings": len(CASINGS), "lemma_counts": None}
        for name, end in ends.items():
            hashes, values = state[name]
            require(len(checked(hashes, np.int64, (None,))))
            checked(values, (np.int32, np.int64), hashes.shape, 0, end)
        front, back = (EdgeModel.from_state(state[name], spelling) for name in ("front", "back"))
        tables = state["lookups"], state["casings"], state["lemma_counts"]
        return cls(spelling, entries, Space.from_state(state["space"]), *tables, front, back)

    @cached_property
    def _indexes(self) -> list[Index]:
        return [Index(table[0]) for table in (self.lookups, self.casings, self.lemma_counts)]

    @cached_property
    def _memo(self) -> Memo:
        return Memo()

    @cached_property
    def _swaps(self) -> Strings:
        return Strings.of([part for swap in self.front.swaps + self.back.swaps for part in swap])

    def lemmas(self, words: Strings, tags: Array, analyses: Array) -> tuple[Strings, Array]:
        """Each word's lemma, and the number of its source among SOURCES."""
        cases = combine(words.hashes(), tags, analyses)
        numbers, firsts = Index().add(cases)
        known, old_lemmas, old_sources = self._memo.recall(cases[firsts])
        new = firsts[~known]
        lemmas, sources = self._lemmas(words[new], tags[new], analyses[new])
        self._memo.keep(cases[new], lemmas, sources)
        places = np.where(known, np.cumsum(known), len(old_lemmas) + np.cumsum(~known))[numbers] - 1
        return Strings.chain([old_lemmas, lemmas])[places], np.append(old_sources, sources)[places]

    def _lemmas(self, words: Strings, tags: Array, analyses: Array) -> tuple[Strings, Array]:
        slots, found = self.spelling.slots(words), np.full(len(words), -1)
        for hashes in _lookups(slots, tags, analyses):
            found = np.where(found >= 0, found, self._indexes[0].find(hashes))
        lemmas, sources = self.entries.lemmas[self.lookups[1][found]], np.full(len(words), LEXICON)
        new = np.flatnonzero(found < 0)
        if len(new):
            guesses, sources[new] = self._guess(words[new], slots[new], tags[new], analyses[new])
            lemmas = Strings.chain([lemmas]).replaced(new, guesses)
        return lemmas, sources

    def _guess(
        self, words: Strings, slots: Array, tags: Array, analyses: Array
    ) -> tuple[Strings, Array]:
        fronts, front_shares = self.front.likeliest(slots, tags, analyses, _FRONTS)
        backs, back_shares = self.back.likeliest(slots, tags, analyses, _BACKS)
        shares = front_shares[:, :, None] * back_shares[:, None, :]
        owners, i, j = np.nonzero(shares > _CONTENDS * shares.max(axis=(1, 2), keepdims=True))
        usual = self._indexes[1].find(combine(tags, slots[:, s.CASE]))
        forms = self.spelling.forms_and_keys(words)[0]
        cased = recased(forms, np.append(self.casings[1], len(CASINGS) - 1)[usual])
        made = swapped(
            cased[owners], self._swaps, fronts[owners, i], backs[owners, j] + len(self.front.swaps)
        )
        # Each word is also its own candidate of last resort.
        candidates = Strings.chain([made, forms])
        owners, shares = (
            np.append(owners, np.arange(len(words))),
            np.append(shares[owners, i, j], np.full(len(words), 1e-12)),
        )
        scores, sources = self._plausibility(
            self.spelling.slots(candidates), slots, owners, tags[owners]
        )
        scores = np.where(candidates.lengths > 0, scores + np.log(shares), -np.inf)
        best = _best_of_each(owners, scores, len(words))
        return self._respelled(candidates[best], forms, words), sources[best]

    @cached_property
    def _usual_letters(self) -> dict[int, str]:
        """Where the annotation's lemmas prefer a variant, as Arabic ones do their own kaf."""
        data = self.entries.lemmas.joined()
        text, same = data.tobytes().decode(), self.spelling.replacements
        variants = sorted(self.spelling.replaced_in(data), key=text.count)
        single = (x for x in variants if len(same[x]) == 1)
        return {ord(same[x]): x for x in single if text.count(x) > text.count(same[x])}

    def _respelled(self, lemmas: Strings, forms: Strings, typed: Strings) -> Strings:
        """Edits work on the normal `forms`, whose letters the user may never have typed."""

        def respelled(lemma: str, form: str, word: str) -> str:
            kept = (
                sum(takewhile(bool, map(eq, lemma, form, strict=False)))
                if len(form) == len(word)
                else 0
            )
            return word[:kept] + lemma[kept:].translate(self._usual_letters)

        if not self._usual_letters:
            return lemmas
        return Strings.of(
            list(map(respelled, lemmas.tolist(), forms.tolist(), typed.tolist(), strict=False))
        )

    def _plausibility(
        self, lemmas: Array, forms: Array, owners: Array, tags: Array
    ) -> tuple[Array, Array]:
        """A candidate gains by being a known lemma, ending like one, and being in the raw text."""
        numbers = self._indexes[2].find(_lemma_features(lemmas, tags))
        counts = self.lemma_counts[1][numbers] * (numbers >= 0)
        known = counts[:, -1] > 0
        endings = np.log((counts[:, 1:-1] + 0.5) / (counts[:, :1] + 1)) @ _ENDING_WEIGHTS
        lemma_uses, form_uses = (
            self.space.tallies[self.space.rows(x), SEEN] for x in (lemmas, forms)
        )
        changed = lemmas[:, s.KEY] != forms[owners, s.KEY]
        # The more often the form is seen, the more it says that its supposed lemma never is.
        raw = np.where(
            lemma_uses > 0,
            _ATTESTED_BONUS + _FREQUENCY_WEIGHT * np.log1p(lemma_uses),
            -_ABSENCE_WEIGHT * np.log1p(form_uses[owners]),
        )
        sources = np.where(known, KNOWN_LEMMA, np.where(changed & (lemma_uses > 0), ATTESTED, EDIT))
        return _KNOWN_BONUS * known + endings + np.where(changed, raw, _UNCHANGED_BONUS), sources


@kernel
def _best_of_each(owners: Array, scores: Array, count: int) -> Array:
    """Of equals, the first."""
    best = np.full(count, -1)
    for i in range(len(owners)):
        if best[owners[i]] < 0 or scores[i] > scores[best[owners[i]]]:
            best[owners[i]] = i
    return best

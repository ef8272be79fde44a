"""All features of a word type, in one place."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simtag.archive import State
from simtag.evidence.neighbours import Neighbours
from simtag.network.encoder import Described
from simtag.text.hashing import ABSENT, find, mix
from simtag.words import spelling as s
from simtag.words.counting import CAPITALISED, INSIDE, SEEN
from simtag.words.lexicon import Lexicon
from simtag.words.space import Space
from thesaurus.compiled import Array, kernel

# Hashed features: (name, spelling slot, the group that can switch it off).
WIDE = (("the word", s.KEY, ""), ("its shape", s.SHAPE, "case character"))
OWN = (
    ("the word", s.FORM, "case"),
    ("the word", s.BARE, ""),
    ("capitals", s.CASE, "case"),
    ("its characters", s.CHARACTERS, "character"),
    ("its length", s.LENGTH, "character"),
    *(("its beginning", slot, "affix") for slot in s.PREFIXES[:4]),
    *(("its ending", slot, "affix") for slot in s.SUFFIXES[:4]),
)
# Codes for feature pairs. CLASS is the set of a frequent word's tags, or another word's vote.
WORD, CASE, CLASS, ENDING = range(4)
FREQUENT = 3
_USAGE, _CAPITALS = 3, 5
_VECTOR_SCALE = 1.8
_KEY, _CASE, _LENGTH, _EMPTY, _UPPER, _SUFFIX = (
    s.KEY,
    s.CASE,
    s.LENGTH,
    s.EMPTY,
    s.CAPITALISED,
    s.SUFFIX,
)


@dataclass
class Features:
    """`voters` holds the neighbours by logDice and by cosine, or nothing."""

    lexicon: Lexicon
    space: Space
    voters: list[Neighbours]
    without: list[str]

    def state(self) -> State:
        voters = [neighbours.state() for neighbours in self.voters]
        return {"space": self.space.state(), "voters": voters, "without": self.without}

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> "Features":
        voters = [Neighbours(lexicon, *arrays) for arrays in state["voters"]]
        return cls(lexicon, Space(**state["space"]), voters, state["without"])

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """The columns of the dense features."""
        vectors = 0 if "vectors" in self.without else self.space.vectors.shape[1]
        sizes = {
            "its frequency": _USAGE,
            "capitals": _CAPITALS,
            "its vector": vectors,
            "similar words": len(self.voters) * self.lexicon.size,
        }
        ends = np.cumsum(list(sizes.values())).tolist()
        return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}

    @cached_property
    def _slots(self) -> Array:
        on = [(slot, not set(group.split()) & set(self.without)) for _, slot, group in WIDE + OWN]
        return np.array([slot if used else -1 for slot, used in on])

    @cached_property
    def _classes(self) -> Array:
        keys = self.lexicon.keys
        salts = np.arange(1, self.lexicon.size + 1) ** 3 * 0x2545F491 % 0x7FFFFFFF
        return np.asarray(((keys.shares > 0.1) @ salts + 1) * (keys.totals >= FREQUENT))

    def describe(self, slots: Array) -> Described:
        rows, blocks, keys = self.space.rows(slots), self.blocks, self.lexicon.keys
        dense = np.zeros((len(slots), blocks["similar words"].stop), np.float32)
        if "vectors" not in self.without:
            dense[:, blocks["its vector"]] = _VECTOR_SCALE * self.space.embed(slots, rows)
        for number, voters in enumerate(self.voters):
            voters.add_vote(dense, blocks["similar words"].start + number * self.lexicon.size, rows)
        lexicon = keys.index.slots, keys.totals, self._classes
        switches = "case" not in self.without, "affix" not in self.without
        hashes, codes, seen = _fill(
            dense, slots, rows, self.space.tallies, *lexicon, self._slots, *switches,
            blocks["similar words"].start, self.lexicon.size,
        )  # fmt: skip
        wide, own = hashes[:, : len(WIDE)].copy(), hashes[:, len(WIDE) :].copy()
        return Described(dense, wide, own, codes, seen)


@kernel
def _fill(
    dense: Array,
    slots: Array,
    rows: Array,
    tallies: Array,
    index: Array,
    totals: Array,
    classes: Array,
    hashed: Array,
    use_case: bool,
    use_affixes: bool,
    votes: int,
    size: int,
) -> tuple[Array, Array, Array]:
    hashes = np.zeros((len(slots), len(hashed)), np.int64)
    codes, seen = np.ones((len(slots), ENDING + 1), np.int64), np.empty(len(slots), np.float32)
    for i in range(len(slots)):
        for k in range(len(hashed)):
            if hashed[k] >= 0 and slots[i, hashed[k]] != ABSENT:
                hashes[i, k] = mix(slots[i, hashed[k]], hashed[k])
        number = find(index, slots[i, _KEY])
        seen[i] = totals[number]
        if slots[i, _LENGTH] == _EMPTY:
            for k in range(dense.shape[1]):
                dense[i, k] = 0
            continue
        unseen, upper = rows[i] == 0, slots[i, _CASE] >= _UPPER
        dense[i, 0], dense[i, 1], dense[i, 2] = 1, np.log1p(tallies[rows[i], SEEN]) / 8, unseen
        if use_case:
            rate = (tallies[rows[i], CAPITALISED] + 0.1) / (tallies[rows[i], INSIDE] + 0.5)
            dense[i, 3], dense[i, 4], dense[i, 5] = rate, rate * upper, upper
            dense[i, 6], dense[i, 7] = upper and unseen, upper and not unseen and rate < 0.3
        favourite, most = -1, 0.0
        for tag in range(size):
            support = 0.0
            for k in range(votes + tag, dense.shape[1], size):
                support += dense[i, k]
            if support > most:
                favourite, most = tag, support
        codes[i, WORD] = slots[i, _KEY] if seen[i] >= FREQUENT else ABSENT
        codes[i, CASE] = slots[i, _CASE] + 1 if use_case else 2
        codes[i, CLASS] = classes[number] if classes[number] else -2 - favourite
        codes[i, ENDING] = slots[i, _SUFFIX + 1] if use_affixes else ABSENT
    return hashes, codes, seen

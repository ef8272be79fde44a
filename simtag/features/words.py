"""All features of a word type, in one place."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logdice.compiled import Array, kernel
from simtag.features.hints import Hints
from simtag.features.lexicon import Lexicon
from simtag.features.neighbours import Neighbours
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN
from simtag.raw.space import Space
from simtag.system.archive import State
from simtag.text import spelling as s
from simtag.text.hashing import ABSENT, find, mix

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


class Described(NamedTuple):
    """The features of word types. Row 0 stands outside sentences."""

    dense: Array
    wide: Array  # Hashes that count at every position in the window. The first names the word.
    own: Array  # Hashes that count for the word itself. The first two name the word.
    codes: Array  # Hashes that are paired with those of words nearby.
    seen: Array  # How often the word was annotated.


@dataclass
class Features:
    """`voters` holds the neighbours by logDice and by cosine, or nothing."""

    lexicon: Lexicon
    space: Space
    voters: list[Neighbours]
    without: list[str]
    hints: Hints | None = None

    def state(self) -> State:
        voters = [neighbours.state() for neighbours in self.voters]
        return {
            "space": self.space.state(),
            "voters": voters,
            "without": self.without,
            "hints": self.hints and self.hints.state(),
        }

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> "Features":
        voters = [Neighbours(lexicon, *arrays) for arrays in state["voters"]]
        return cls(
            lexicon,
            Space(**state["space"]),
            voters,
            state["without"],
            state["hints"] and Hints.from_state(state["hints"], lexicon),
        )

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """The columns of the dense features."""
        vectors = 0 if "vectors" in self.without else self.space.vectors.shape[1]
        sizes = {
            "its frequency": _USAGE,
            "capitals": _CAPITALS,
            "its vector": vectors,
            "a related language": self.hints.width if self.hints else 0,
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

    def similar(self, slots: Array) -> tuple[Array, Array] | None:
        return self.voters[0].by_context(self.space.rows(slots)) if self.voters else None

    def describe(self, slots: Array) -> Described:
        rows, blocks, keys = self.space.rows(slots), self.blocks, self.lexicon.keys
        dense = np.zeros((len(slots), blocks["similar words"].stop), np.float32)
        if "vectors" not in self.without:
            dense[:, blocks["its vector"]] = _VECTOR_SCALE * self.space.embed(slots, rows)
        if self.hints:
            dense[:, blocks["a related language"]] = self.hints.describe(slots, rows)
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

    def lacking(self, words: Described, row: int, name: str) -> Described:
        """The same words with one of them lacking the named features, or all for ""."""
        dense, wide, own, codes, seen = (array.copy() for array in words)
        dense[row, self.blocks.get(name, slice(0)) if name else slice(None)] = 0
        for hashes, slots in ((wide, WIDE), (own, OWN)):
            hashes[row, [name in ("", slot[0]) for slot in slots]] = 0
        for code, owner in enumerate(("the word", "capitals", "", "its ending")):
            codes[row, code] *= name not in ("", owner)
        return Described(dense, wide, own, codes, seen)

    @property
    def names(self) -> list[str]:
        """Those that `lacking` takes. Frequency is left out: its block also holds the bias."""
        return list(dict.fromkeys([*list(self.blocks)[1:], *(slot[0] for slot in WIDE + OWN)]))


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

"""All features of a word type, in one place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logdice.compiled import Array, helper, kernel
from simtag.features.hints import Hints
from simtag.features.lexicon import Lexicon, TagCounts
from simtag.features.neighbours import Neighbours
from simtag.features.speller import Speller
from simtag.features.stems import Stems
from simtag.raw.counting import CAPITALISED, INSIDE, SEEN
from simtag.raw.space import PLAIN, Space, capital_rate
from simtag.system.archive import State, require
from simtag.text import spelling as s
from simtag.text.hashing import ABSENT, find, mix

# Hashed features: a spelling slot, and the groups that can switch it off.
_WIDE = ((s.KEY, ""), (s.SHAPE, "case character"))
_OWN = (
    *(
        (s.FORM, "case"),
        (s.BARE, ""),
        (s.CASE, "case"),
        (s.CHARACTERS, "character"),
        (s.LENGTH, "character"),
    ),
    *((slot, "affix") for slot in s.PREFIXES[:4] + s.SUFFIXES[:4]),
)
_NAMES = {
    **dict.fromkeys((s.KEY, s.FORM, s.BARE), "the word"),
    s.SHAPE: "its shape",
    s.CASE: "capitals",
    s.CHARACTERS: "its characters",
    s.LENGTH: "its length",
    **dict.fromkeys(s.PREFIXES, "its beginning"),
    **dict.fromkeys(s.SUFFIXES, "its ending"),
}
# Codes for feature pairs. CLASS is the set of a frequent word's tags, or another word's vote.
WORD, CASE, CLASS, ENDING, CODES = range(5)
FREQUENT = 3  # Annotated this often, a word is a code of its own.
VECTOR_SCALE = 1.8  # Against the other dense features, which share its penalty.
_USAGE, _CAPITALS = 3, 5  # Numbers of dense features, which `_fill` writes.
_CLASS_SHARE = 0.1  # A tag is part of a word's class from this share of its uses.
_KEY, _LOOSE, _CASE, _LENGTH, _SUFFIX = s.KEY, s.LOOSE, s.CASE, s.LENGTH, s.SUFFIX
_STYLE, _EMPTY, _UPPER = s.STYLE, s.EMPTY, s.CAPITALISED


class Described(NamedTuple):
    """The features of word types. Row 0 stands outside sentences."""

    dense: Array
    wide: Array  # Hashes that count at every position in the window. The first names the word.
    own: Array  # Hashes that count for the word itself. The first two name the word.
    codes: Array  # Hashes that are paired with those of words nearby.
    seen: Array  # How often the word was annotated.


@dataclass
class Features:
    """Each of `voters` adds a vote on the word's tag."""

    lexicon: Lexicon
    space: Space
    voters: list[Neighbours]
    without: list[str]
    hints: Hints | None
    stems: Stems | None
    # The slot of each hashed feature, or -1 for one that is left out.
    wide: list[int]
    own: list[int]
    vector_scale: float
    frequent: int

    @classmethod
    def of(
        cls,
        lexicon: Lexicon,
        space: Space,
        voters: list[Neighbours],
        without: Sequence[str] = (),
        hints: Hints | None = None,
        stems: Stems | None = None,
        vector_scale: float = VECTOR_SCALE,
    ) -> Features:
        wide, own = (
            [-1 if set(groups.split()) & set(without) else slot for slot, groups in slots]
            for slots in (_WIDE, _OWN)
        )
        return cls(
            lexicon,
            space.coarse,
            voters,
            list(without),
            hints,
            stems,
            wide,
            own,
            vector_scale,
            FREQUENT,
        )

    def state(self) -> State:
        return {
            "space": self.space.state(),
            "voters": [neighbours.state() for neighbours in self.voters],
            "without": self.without,
            "hints": self.hints and self.hints.state(),
            "stems": self.stems and self.stems.listed.state(),
            "wide": self.wide,
            "own": self.own,
            "vector_scale": self.vector_scale,
            "frequent": self.frequent,
        }

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> Features:
        require(all(slot == -1 or slot in _NAMES for slot in state["wide"] + state["own"]))
        return cls(
            lexicon,
            Space.from_state(state["space"]),
            [Neighbours.from_state(arrays, lexicon) for arrays in state["voters"]],
            state["without"],
            state["hints"] and Hints.from_state(state["hints"], lexicon),
            state["stems"] and Stems(Lexicon(lexicon.spelling, *state["stems"])),
            state["wide"],
            state["own"],
            float(state["vector_scale"]),
            int(state["frequent"]),
        )

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon, self.space)

    @cached_property
    def width(self) -> int:
        """Of the dense features."""
        return int(self.blocks["similar words"].stop)

    @cached_property
    def blocks(self) -> dict[str, slice]:
        """The columns of the dense features."""
        vectors = 0 if "vectors" in self.without else self.space.vectors.shape[1]
        sizes = {
            "its frequency": _USAGE,
            "capitals": _CAPITALS,
            "its vector": vectors,
            "a related language": self.hints.width if self.hints else 0,
            "a listed stem": self.stems.width if self.stems else 0,
            "similar words": len(self.voters) * self.lexicon.size,
        }
        ends = np.cumsum(list(sizes.values())).tolist()
        return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}

    def _annotated(self, words: TagCounts) -> tuple[Array, Array, Array]:
        """The words' index, their numbers of uses, and their classes."""
        salts = np.arange(1, self.lexicon.size + 1) ** 3 * 0x2545F491 % 0x7FFFFFFF
        classes = ((words.shares > _CLASS_SHARE) @ salts + 1) * (words.totals >= self.frequent)
        return words.index.slots, words.totals, classes

    @cached_property
    def _by_key(self) -> tuple[Array, Array, Array]:
        return self._annotated(self.lexicon.keys)

    @cached_property
    def _by_loose_key(self) -> tuple[Array, Array, Array]:
        return (
            self._annotated(self.lexicon.loose)
            if self.lexicon.habits.plain_from > 1
            else self._by_key
        )

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        """The last arguments of `_fill`."""
        return (
            *(self.space.tallies, *self.space.capital_prior),
            *(self._by_key, self._by_loose_key, PLAIN * (self.lexicon.habits.plain_from > 1)),
            *(np.array(self.wide, np.int64), np.array(self.own, np.int64)),
            *("case" not in self.without, "affix" not in self.without),
            *(self.blocks["similar words"].start, self.lexicon.size, self.frequent),
        )

    def similar(self, slots: Array) -> tuple[Array, Array] | None:
        return self.voters[0].by_context(self.space.rows(slots)) if self.voters else None

    def describe(self, slots: Array) -> Described:
        (rows, shares), blocks = self.space.variants(slots), self.blocks
        dense = np.zeros((len(slots), self.width), np.float32)
        if "vectors" not in self.without:
            self.space.embed_into(
                dense, blocks["its vector"].start, self.vector_scale, slots, rows, shares
            )
        if self.hints:
            dense[:, blocks["a related language"]] = self.hints.describe(slots, rows[:, 0].copy())
        if self.stems:
            dense[:, blocks["a listed stem"]] = self.stems.describe(slots)
        for number, voters in enumerate(self.voters):
            voters.add_vote(
                dense, blocks["similar words"].start + number * self.lexicon.size, rows, shares
            )
        return Described(dense, *_fill(dense, slots, rows, *self._tables))

    def lacking(self, words: Described, row: int, name: str) -> Described:
        """The same words with one of them lacking the named features, or all for ""."""
        dense, wide, own, codes, seen = (array.copy() for array in words)
        dense[row, self.blocks.get(name, slice(0)) if name else slice(None)] = 0
        for hashes, slots in ((wide, self.wide), (own, self.own)):
            hashes[row, [name in ("", _NAMES.get(slot)) for slot in slots]] = 0
        for code, owner in enumerate(("the word", "capitals", "", "its ending")):
            codes[row, code] *= name not in ("", owner)
        return Described(dense, wide, own, codes, seen)

    @property
    def names(self) -> list[str]:
        """Those that `lacking` takes. Frequency is left out: its block also holds the bias."""
        return list(dict.fromkeys([*list(self.blocks)[1:], *_NAMES.values()]))


@helper
def _hash(slots: Array, chosen: Array, hashes: Array) -> None:
    for k in range(len(chosen)):
        if chosen[k] >= 0 and slots[chosen[k]] != ABSENT:
            hashes[k] = mix(slots[chosen[k]], chosen[k])


@kernel
def _fill(
    dense: Array,
    slots: Array,
    rows: Array,
    tallies: Array,
    added: float,
    chances: float,
    by_key: tuple[Array, Array, Array],
    by_loose_key: tuple[Array, Array, Array],
    lost_marks: int,
    wide_slots: Array,
    own_slots: Array,
    use_case: bool,
    use_affixes: bool,
    votes: int,
    size: int,
    frequent: int,
) -> tuple[Array, Array, Array, Array]:
    wide, own = (
        np.zeros((len(slots), len(wide_slots)), np.int64),
        np.zeros((len(slots), len(own_slots)), np.int64),
    )
    codes, seen = np.ones((len(slots), CODES), np.int64), np.empty(len(slots), np.float32)
    for i in range(len(slots)):
        _hash(slots[i], wide_slots, wide[i])
        _hash(slots[i], own_slots, own[i])
        loosely = slots[i, _STYLE] & lost_marks
        index, totals, classes = by_loose_key if loosely else by_key
        number = find(index, slots[i, _LOOSE if loosely else _KEY])
        seen[i] = totals[number]
        if slots[i, _LENGTH] == _EMPTY:
            for k in range(dense.shape[1]):
                dense[i, k] = 0
            continue
        uses = inside = capitals = 0
        for row in rows[i]:
            uses, inside = uses + tallies[row, SEEN], inside + tallies[row, INSIDE]
            capitals += tallies[row, CAPITALISED]
        unseen, upper = rows[i, 0] == 0, slots[i, _CASE] >= _UPPER
        dense[i, 0], dense[i, 1], dense[i, 2] = 1, np.log1p(uses) / 8, unseen
        if use_case:
            rate = capital_rate(capitals, inside, added, chances)
            dense[i, 3], dense[i, 4], dense[i, 5] = rate, rate * upper, upper
            dense[i, 6], dense[i, 7] = upper and unseen, upper and not unseen and rate < 0.3
        favourite, most = -1, 0.0
        for tag in range(size):
            support = 0.0
            for k in range(votes + tag, dense.shape[1], size):
                support += dense[i, k]
            if support > most:
                favourite, most = tag, support
        codes[i, WORD] = slots[i, _KEY] if seen[i] >= frequent else ABSENT
        codes[i, CASE] = slots[i, _CASE] + 1 if use_case else 2
        codes[i, CLASS] = classes[number] if classes[number] else -2 - favourite
        codes[i, ENDING] = slots[i, _SUFFIX + 1] if use_affixes else ABSENT
    return wide, own, codes, seen

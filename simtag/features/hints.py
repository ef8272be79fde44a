"""What a related language's model makes of each word type, as dense features."""

from dataclasses import dataclass

from logdice.compiled import Array
from simtag.features.lexicon import Lexicon
from simtag.system.archive import State


@dataclass
class Hints:
    table: Array  # A row for each word of the Space.

    @property
    def width(self) -> int:
        return int(self.table.shape[1])

    def describe(self, slots: Array, rows: Array) -> Array:
        """For the words with these spelling slots and these rows in the Space."""
        return self.table[rows]

    def state(self) -> State:
        return {"table": self.table}

    @classmethod
    def from_state(cls, state: State, lexicon: Lexicon) -> "Hints":
        return cls(state["table"])

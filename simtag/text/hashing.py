"""Strings and features are known by 64-bit hashes, which an `Index` numbers from 0.

Saved models hold these hashes, so the functions here are part of the file format.
"""

import numpy as np

from logdice.compiled import Array, helper, kernel
from logdice.simd import prefetch

ABSENT = 0  # No hash has this value.
_AHEAD = 12  # Keys whose slots are on their way from memory.


@helper
def mix(state: int, value: int) -> int:
    product = (state ^ value) * 0x2545F4914F6CDD1D + 0x632BE59BD9B4E019
    mixed = product ^ ((product >> 32) & 0xFFFFFFFF)
    return mixed if mixed != ABSENT else 1


@helper
def hash_bytes(data: Array, start: int, end: int) -> int:
    state = 0x4BF29CE484222325
    for i in range(np.uint64(start), np.uint64(end)):
        state = (state ^ data[i]) * 0x100000001B3
    return mix(state, end - start)


@helper
def _slot(slots: Array, key: int) -> int:
    mask = len(slots) - 1
    slot = key & mask
    # One test for both outcomes, since whether a key is there cannot be predicted.
    while min(np.uint64(slots[np.uint64(slot), 0] ^ key), np.uint64(slots[np.uint64(slot), 0])):
        slot = (slot + 1) & mask
    return slot


@helper
def find(slots: Array, key: int) -> int:
    """The number of a key in `Index.slots`, or -1."""
    return slots[np.uint64(_slot(slots, key)), 1] - 1


@helper
def expect(slots: Array, key: int) -> None:
    """Begin to bring in the slot of a key that will soon be wanted."""
    prefetch(slots, 2 * (key & len(slots) - 1))


@kernel
def _find_all(slots: Array, keys: Array) -> Array:
    numbers = np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        expect(slots, keys[min(i + _AHEAD, len(keys) - 1)])
        numbers[i] = find(slots, keys[i])
    return numbers


@kernel
def _add_all(slots: Array, size: int, keys: Array) -> tuple[Array, Array, Array]:
    numbers = np.empty(len(keys), np.int32)
    firsts = np.empty(len(keys), np.int64)
    added = 0
    for i in range(len(keys)):
        expect(slots, keys[min(i + _AHEAD, len(keys) - 1)])
        slot = _slot(slots, keys[i])
        if slots[slot, 0] == ABSENT and keys[i] != ABSENT:
            firsts[added] = i
            added += 1
            slots[slot, 0], slots[slot, 1] = keys[i], size + added
        numbers[i] = slots[slot, 1] - 1
        if 2 * (size + added) > len(slots):
            old, slots = slots, np.zeros((2 * len(slots), 2), np.int64)
            for j in range(len(old)):
                if old[j, 0] != ABSENT:
                    slot = _slot(slots, old[j, 0])
                    slots[slot, 0], slots[slot, 1] = old[j, 0], old[j, 1]
    return slots, numbers, firsts[:added]


class Index:
    """Numbers hashes in order of first arrival."""

    def __init__(self, keys: Array | None = None, room: int = 16) -> None:
        self.size, room = 0, room if keys is None else len(keys)
        # A small table is kept sparse, so that most searches end at the first slot.
        size = room * (4 if room < 50_000 else 2)
        self.slots = np.zeros((1 << (size + 1).bit_length(), 2), np.int64)
        if keys is not None:
            self.add(keys)

    def add(self, keys: Array) -> tuple[Array, Array]:
        """The number of each key, and the positions at which new keys first came."""
        self.slots, numbers, firsts = _add_all(self.slots, self.size, keys.ravel())
        self.size += len(firsts)
        return numbers.reshape(keys.shape), firsts

    def find(self, keys: Array) -> Array:
        """The number of each key, or -1."""
        return _find_all(self.slots, keys.ravel()).reshape(keys.shape)


def combine(*columns: Array) -> Array:
    """A hash for each row of these hashes or small numbers."""
    hashes = np.ones(len(columns[0]), np.int64)
    for column in columns:
        _mix_in(hashes, np.ascontiguousarray(column, np.int64))
    return hashes


@kernel
def _mix_in(hashes: Array, values: Array) -> None:
    for i in range(len(hashes)):
        hashes[i] = mix(hashes[i], values[i])

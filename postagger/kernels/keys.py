"""Hashed keys become small integers here."""

import numpy as np

from postagger.kernels.arrays import Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import prefetch

NO_KEY, ABSENT = 0, -1
_SPREAD = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed integer
_AHEAD = 16  # keys; by then, what was prefetched has come


class KeyIndex:
    """Where each key first stands in a list of them. Threads may share it."""

    def __init__(self, keys: Indices) -> None:
        self._keys = keys.ravel()
        self._slots = np.full(2 << keys.size.bit_length(), ABSENT, np.int32)
        self._look_up(keys, adding=True)

    def find(self, keys: Indices) -> Ids:
        """The place of each key, or ABSENT, which NO_KEY always is."""
        return self._look_up(keys, adding=False)

    def _look_up(self, keys: Indices, adding: bool) -> Ids:
        places = np.empty(keys.shape, np.int32)
        _look_up(keys.ravel(), adding, self._keys, self._slots, places.ravel())
        return places


def numbered(keys: Indices) -> tuple[Indices, Ids]:
    """The distinct keys in order of first sight, and each given key's place among them."""
    firsts = KeyIndex(keys).find(keys)
    is_first = firsts.ravel() == np.arange(keys.size, dtype=np.int32)
    numbers = np.append(np.cumsum(is_first, dtype=np.int32) - 1, np.int32(ABSENT))
    return keys.ravel()[is_first], numbers[firsts]


@kernel(allocates=False)
def _look_up(keys: Indices, adding: bool, known: Indices, slots: Ids, places: Ids) -> None:
    last_slot = len(slots) - 1
    for key in range(len(keys)):
        places[key] = (keys[key] * _SPREAD >> 32) & last_slot
    for key in range(len(keys)):
        prefetch(slots, places[unsigned(min(key + 2 * _AHEAD, len(keys) - 1))])
        if len(known):
            coming_slot = places[unsigned(min(key + _AHEAD, len(keys) - 1))]
            prefetch(known, max(slots[unsigned(coming_slot)], 0))
        slot = places[key]
        place = slots[unsigned(slot)]
        while place != ABSENT and known[unsigned(place)] != keys[key]:
            slot = (slot + 1) & last_slot
            place = slots[unsigned(slot)]
        if adding and place == ABSENT and keys[key] != NO_KEY:
            slots[unsigned(slot)] = place = key
        places[key] = place

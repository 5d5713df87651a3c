"""Strings become integers here, once."""

import numpy as np

from postagger.kernels.arrays import Bytes, Ids, Indices, grown
from postagger.kernels.jit import kernel, signed, unsigned
from postagger.kernels.lanes import prefetch
from postagger.kernels.spans import Spans

ABSENT = -1
# A slot holds a string's first 8 bytes, its next 7 with its length, and its id. That tells short
# strings apart with no loop; for a longer one the tail is a hash, and the bytes are compared.
_HEAD, _TAIL, _ID = range(3)
_SHORT = 15
_AHEAD = 64  # strings whose slots are fetched together
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(8)] + [-1], np.int64)
_SPREAD = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed integer


class Numbering:
    """Numbers distinct strings from 0, in order of first sight. For one thread at a time.

    A hash table over UTF-8 bytes, because a dict needs a Python object for each look-up.
    """

    def __init__(self) -> None:
        self._count = 0
        self._slots = _empty_slots(1 << 10)
        self._data: Bytes = np.empty(0, np.uint8)
        self._starts: Indices = np.zeros(1, np.int64)

    def __len__(self) -> int:
        return self._count

    @property
    def size_in_bytes(self) -> int:
        """The total length of the strings, for callers that bound their memory."""
        return int(self._starts[self._count])

    def add(self, strings: Spans) -> Ids:
        """The id of each string, numbering those that are new."""
        ids = np.empty(len(strings.starts), np.int32)
        done = 0
        while True:
            done, self._count = self._look_up(strings, done, True, ids)
            if done == len(ids):
                return ids
            self._make_room(int(strings.ends[done] - strings.starts[done]))

    def find(self, strings: Spans) -> Ids:
        """The id of each string, or ABSENT. It changes nothing, so threads may share it."""
        ids = np.empty(len(strings.starts), np.int32)
        self._look_up(strings, 0, False, ids)
        return ids

    def spans(self, first: int = 0) -> Spans:
        """The strings numbered `first` and up."""
        starts = self._starts[first : self._count + 1]
        return Spans(self._data, starts[:-1], starts[1:])

    def _look_up(self, strings: Spans, first: int, adding: bool, ids: Ids) -> tuple[int, int]:
        (data, starts, ends), slots = strings, self._slots
        return _look_up(
            data, starts, ends, first, adding, slots, self._data, self._starts, self._count, ids
        )

    def _make_room(self, length: int) -> None:
        self._data = grown(self._data, max(self.size_in_bytes + length, 1 << 12))
        self._starts = grown(self._starts, max(self._count + 2, 1 << 9))
        if 2 * (self._count + 1) > len(self._slots):
            strings = self.spans()
            self._slots, self._count = _empty_slots(4 * len(self._slots)), 0
            self.add(strings)  # each is copied onto itself, and keeps its id


def _empty_slots(count: int) -> Indices:
    return np.full((count, 3), ABSENT, np.int64)


@kernel(no_cpython_wrapper=True)
def _eight_bytes(data: Bytes, start: int) -> int:
    value = 0
    for offset in range(8):  # compiles to one load
        value |= signed(data[unsigned(start) + unsigned(offset)]) << 8 * offset
    return value


@kernel
def _look_up(
    data: Bytes,
    starts: Indices,
    ends: Indices,
    first: int,
    adding: bool,
    slots: Indices,
    known_data: Bytes,
    known_starts: Indices,
    count: int,
    ids: Ids,
) -> tuple[int, int]:
    """Fill `ids[first:]` until the table is full. Returns how far it came, and the new count."""
    last_slot, coming = len(slots) - 1, np.empty((_AHEAD, 3), np.int64)
    for block in range(first, len(starts), _AHEAD):
        last = min(block + _AHEAD, len(starts))
        for string in range(block, last):
            start = starts[unsigned(string)]
            length = ends[unsigned(string)] - start
            head = tail = 0
            if start + 16 <= len(data):
                in_head, in_tail = min(length, 8), min(max(length - 8, 0), 7)
                head = _eight_bytes(data, start) & _LOW_BYTES[unsigned(in_head)]
                tail = _eight_bytes(data, start + 8) & _LOW_BYTES[unsigned(in_tail)]
            else:
                for offset in range(min(length, 8)):
                    head |= signed(data[start + offset]) << 8 * offset
                for offset in range(8, min(length, _SHORT)):
                    tail |= signed(data[start + offset]) << 8 * (offset - 8)
            if length <= _SHORT:
                tail |= length << 56
            else:
                for offset in range(_SHORT, length):
                    tail = (tail ^ tail >> 32 ^ data[unsigned(start + offset)]) * _SPREAD
                tail |= 1 << 62  # above every short string's
            mixed, row = head * _SPREAD + tail, unsigned(string - block)
            slot = ((mixed ^ mixed >> 32) * _SPREAD >> 32) & last_slot
            coming[row, 0], coming[row, 1], coming[row, 2] = head, tail, slot
            prefetch(slots, (slot, _ID))

        for string in range(block, last):
            start = starts[unsigned(string)]
            length = ends[unsigned(string)] - start
            row = unsigned(string - block)
            head, tail, slot = coming[row, 0], coming[row, 1], coming[row, 2]
            found = slots[unsigned(slot), _ID]
            while found != ABSENT:
                if (slots[unsigned(slot), _HEAD] == head) & (slots[unsigned(slot), _TAIL] == tail):
                    if length <= _SHORT:
                        break
                    known = known_starts[found]
                    if known_starts[found + 1] - known == length:
                        same = 0
                        while same < length and known_data[known + same] == data[start + same]:
                            same += 1
                        if same == length:
                            break
                slot = (slot + 1) & last_slot
                found = slots[unsigned(slot), _ID]
            if found == ABSENT and adding:
                end = known_starts[count]
                crowded = 2 * (count + 1) > len(slots)
                if crowded or count + 2 > len(known_starts) or end + length > len(known_data):
                    return string, count
                for offset in range(length):
                    known_data[end + offset] = data[start + offset]
                known_starts[count + 1] = end + length
                slots[slot, _HEAD], slots[slot, _TAIL] = head, tail
                slots[slot, _ID] = found = count
                count += 1
            ids[unsigned(string)] = found
    return len(starts), count

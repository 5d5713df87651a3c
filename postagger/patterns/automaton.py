"""A pattern's position automaton (Glushkov, 1961), and a scan that is linear for every pattern.

Each slot of the automaton stands for one word of the pattern, with its repeats written out. A set
of slots is a row of bits, so no set needs to be listed in advance, as those of a DFA do.
"""

from collections.abc import Hashable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from postagger.kernels.arrays import Ids, Indices
from postagger.kernels.jit import kernel, unsigned

Flags = NDArray[np.bool_]
Bits = NDArray[np.uint64]  # (..., limbs): slot s is bit s % 64 of limb s // 64


class Automaton[Slot: Hashable](NamedTuple):
    """Sets of slots are the bits of integers. With no arguments it matches just the empty run."""

    slots: tuple[Slot, ...] = ()  # what each asks of its word
    followers: tuple[int, ...] = ()  # (slots,) those that may come next
    first: int = 0
    last: int = 0
    may_be_empty: bool = True

    @staticmethod
    def of_word(slot: Slot) -> Automaton[Slot]:
        return Automaton((slot,), (0,), first=1, last=1, may_be_empty=False)

    def either(self, other: Automaton[Slot]) -> Automaton[Slot]:
        shift = len(self.slots)
        return Automaton(
            self.slots + other.slots,
            self.followers + tuple(followers << shift for followers in other.followers),
            self.first | other.first << shift,
            self.last | other.last << shift,
            self.may_be_empty or other.may_be_empty,
        )

    def then(self, other: Automaton[Slot]) -> Automaton[Slot]:
        both, shift = self.either(other), len(self.slots)
        return both._linked(self.last, other.first << shift)._replace(
            first=both.first if self.may_be_empty else self.first,
            last=both.last if other.may_be_empty else other.last << shift,
            may_be_empty=self.may_be_empty and other.may_be_empty,
        )

    def repeated(self, least: int, most: int | None) -> Automaton[Slot]:
        copies = [self] * (max(least, 1) if most is None else most)
        if most is None:
            copies[-1] = self._linked(self.last, self.first)
        copies[least:] = [copy._replace(may_be_empty=True) for copy in copies[least:]]
        return reduce(Automaton.then, copies, Automaton[Slot]())

    def _linked(self, sources: int, targets: int) -> Automaton[Slot]:
        links = enumerate(self.followers)
        return self._replace(
            followers=tuple(old | targets if sources >> slot & 1 else old for slot, old in links)
        )


class Scanner:
    """Finds leftmost-longest matches that do not overlap, and stay inside a sentence."""

    def __init__(self, automaton: Automaton[Any]) -> None:
        count = len(automaton.slots)
        links = _flags(automaton.followers, count)
        self._ends = _packed(_flags([automaton.first, automaton.last], count))
        self._forward, self._backward = _steps(links), _steps(links.T)

    def scan(self, fits: Flags, kinds: Ids, sentence_starts: Indices) -> tuple[Indices, Indices]:
        """Each match's first word and its end. `fits[kinds[word], slot]` is whether they agree."""
        starts, ends = np.empty((2, len(kinds)), np.int64)
        first, last = self._ends
        live = np.empty((np.diff(sentence_starts).max(initial=0) + 1, len(first)), np.uint64)
        found = _scan(
            _packed(fits),
            kinds,
            sentence_starts,
            first,
            last,
            self._forward,
            self._backward,
            live,
            starts,
            ends,
        )
        return starts[:found].copy(), ends[:found].copy()


def _flags(sets: Sequence[int], count: int) -> Flags:
    return np.array([[bits >> slot & 1 for slot in range(count)] for bits in sets], np.bool_)


def _packed(flags: Flags) -> Bits:
    rows, count = flags.shape
    packed = np.zeros((rows, -(-count // 64) * 8), np.uint8)
    packed[:, : -(-count // 8)] = np.packbits(flags, axis=1, bitorder="little")
    return packed.view("<u8")


def _steps(links: Flags) -> Bits:
    """(octets, 256, limbs): where one step leads from each subset of each run of eight slots."""
    targets = _packed(links)
    steps = np.zeros((-(-len(links) // 8), 256, targets.shape[1]), np.uint64)
    for slot, reached in enumerate(targets):
        octet, bit = slot // 8, 1 << slot % 8
        steps[octet, bit : 2 * bit] = steps[octet, :bit] | reached
    return steps


@kernel(inline="always")
def _step(steps: Bits, sets: Bits, row: int, limb: int) -> np.uint64:
    """One limb of the slots that are a step away from any of `sets[row]`."""
    reached = np.uint64(0)
    for octet in range(len(steps)):
        subset = sets[unsigned(row), unsigned(octet >> 3)] >> unsigned(8 * (octet & 7))
        reached |= steps[octet, subset & unsigned(255), limb]
    return reached


@kernel
def _scan(
    fits: Bits,  # (kinds, limbs)
    kinds: Ids,
    sentence_starts: Indices,
    first: Bits,
    last: Bits,
    forward: Bits,
    backward: Bits,
    live: Bits,  # (longest sentence + 1, limbs)
    starts: Indices,
    ends: Indices,
) -> int:
    """A pass backwards keeps the slots from which a match can still be finished. So the pass
    forwards never runs on in vain, and never has to go back, which would take quadratic time.
    """
    limbs, found = len(first), 0
    for sentence in range(len(sentence_starts) - 1):
        base = sentence_starts[sentence]
        length = sentence_starts[sentence + 1] - base
        for limb in range(limbs):
            live[length, limb] = 0
        openings = np.uint64(0)
        for word in range(length - 1, -1, -1):
            kind = unsigned(kinds[unsigned(base + word)])
            for limb in range(limbs):
                slots = fits[kind, limb] & (last[limb] | _step(backward, live, word + 1, limb))
                live[unsigned(word), limb] = slots
                openings |= slots & first[limb]
        word = 0 if openings else length
        while word < length:
            start, held = word, np.uint64(0)
            for limb in range(limbs):
                live[unsigned(word), limb] &= first[limb]
                held |= live[unsigned(word), limb]
            word += 1
            if held:
                while _go_on(forward, live, word):
                    word += 1
                starts[found], ends[found] = base + start, base + word
                found += 1
    return found


@kernel(inline="always")
def _go_on(forward: Bits, live: Bits, word: int) -> bool:
    """If the match takes in this word too, narrow its live slots to those that the match is at."""
    for limb in range(live.shape[1]):
        if live[word, limb] & _step(forward, live, word - 1, limb):
            for each in range(live.shape[1]):
                live[word, each] &= _step(forward, live, word - 1, each)
            return True
    return False

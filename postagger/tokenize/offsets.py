"""Offsets into bytes as offsets into the string that they encode."""

import numpy as np

from postagger.basics.arrays import Bytes, Indices
from postagger.basics.batch import Spans
from postagger.basics.jit import kernel


def character_offsets(words: Spans) -> tuple[Indices, Indices]:
    """The starts and ends of spans that are in order, counted in characters."""
    starts, ends = np.empty_like(words.starts), np.empty_like(words.ends)
    _count_characters(*words, starts, ends)
    return starts, ends


@kernel
def _count_characters(
    data: Bytes, byte_starts: Indices, byte_ends: Indices, starts: Indices, ends: Indices
) -> None:
    word, characters = 0, 0
    for place in range(len(data) + 1):
        while word < len(starts) and byte_ends[word] == place:
            ends[word] = characters
            word += 1
        if word == len(starts):
            return
        if byte_starts[word] == place:
            starts[word] = characters
        if place < len(data):
            characters += int(data[place] & 0xC0 != 0x80)  # not a continuation byte

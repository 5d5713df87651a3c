"""Offsets into bytes as offsets into the string that they encode."""

import numpy as np

from postagger.kernels.arrays import Bytes, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.spans import Spans


def characters_before(data: Bytes, places: Indices) -> Indices:
    """How many characters come before each of these bytes, which must be in order."""
    counts = np.empty(len(places), np.int64)
    _count_characters(data, places, counts)
    return counts


def character_offsets(spans: Spans) -> tuple[Indices, Indices]:
    """The starts and ends of spans that are in order, counted in characters."""
    return characters_before(spans.data, spans.starts), characters_before(spans.data, spans.ends)


@kernel
def _count_characters(data: Bytes, places: Indices, counts: Indices) -> None:
    if not len(places):
        return
    row, continuations = 0, 0
    for place in range(places[-1]):
        if data[unsigned(place)] & 0xC0 == 0x80:
            while places[row] <= place:
                counts[row] = places[row] - continuations
                row += 1
            continuations += 1
    for rest in range(row, len(places)):
        counts[rest] = places[rest] - continuations

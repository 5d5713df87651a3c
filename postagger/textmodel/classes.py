"""Word classes for Baum-Welch to start from, by the exchange algorithm.

Each word in turn moves to the class under which a class bigram model finds the text likeliest.
That is an HMM in which every word has one state, and it is a far better start than a random one.
"""

import numpy as np

from postagger.kernels.arrays import Floats, Ids, Indices, starts_of
from postagger.kernels.jit import kernel

_PASSES = 12


def word_classes(
    words: Ids, starts: Indices, vocabulary: int, count: int, random: np.random.Generator
) -> Ids:
    """The class of each word, where words are numbered commonest first."""
    # The edge of a sentence is one more word, in a class of its own.
    stream = np.insert(words.astype(np.int64), starts, vocabulary)
    size = vocabulary + 1
    pairs, times = np.unique(stream[:-1] * size + stream[1:], return_counts=True)
    left, right = np.divmod(pairs, size)
    classes = np.append(random.integers(count, size=vocabulary), count).astype(np.int32)
    classes[: min(count, vocabulary)] = np.arange(min(count, vocabulary))
    table = np.zeros((count + 1, count + 1), np.int64)
    np.add.at(table, (classes[left], classes[right]), times)

    # Row 2w lists the words after w, and row 2w + 1 those before it.
    rows = np.concatenate([2 * left, 2 * right + 1])
    order = rows.argsort(kind="stable")
    neighbours, times = np.concatenate([right, left])[order], np.tile(times, 2)[order]
    row_starts = starts_of(np.bincount(rows, minlength=2 * size))
    numbers = np.arange(len(stream) + 1.0)
    entropies = numbers * np.log(numbers.clip(1))
    sizes, around, gains = table.sum(axis=1), np.zeros((2, count + 1), np.int64), np.empty(count)
    for _ in range(_PASSES):
        if not _exchange(
            row_starts, neighbours, times, entropies, classes, table, sizes, around, gains
        ):
            break
    return classes[:-1]


@kernel
def _exchange(
    row_starts: Indices,
    neighbours: Indices,
    times: Indices,
    entropies: Floats,  # n log n
    classes: Ids,
    table: Indices,  # (classes + 1, classes + 1) how often one follows another
    sizes: Indices,  # (classes + 1,) tokens in each
    around: Indices,  # (2, classes + 1) scratch: the classes after and before one word
    gains: Floats,  # (classes,) scratch
) -> int:
    """One pass over the words. Returns how many moved."""
    count, moved = len(gains), 0
    for word in range(len(classes) - 1):
        repeats = total = 0
        for side in range(2):
            for other in range(count + 1):
                around[side, other] = 0
            for place in range(row_starts[2 * word + side], row_starts[2 * word + side + 1]):
                total += times[place] * side
                if neighbours[place] == word:
                    repeats = times[place]
                else:
                    around[side, classes[neighbours[place]]] += times[place]
        best = classes[word]
        _move(table, sizes, around, best, -1, repeats, total)

        for c in range(count):
            own, after, before = table[c, c], around[0, c], around[1, c]
            gains[c] = 2 * (entropies[sizes[c]] - entropies[sizes[c] + total])
            # The loop below takes the two sides' additions to the diagonal as if they were apart.
            gains[c] += entropies[own + after + before + repeats] + entropies[own]
            gains[c] -= entropies[own + after] + entropies[own + before]
        for other in range(count + 1):
            after, before = around[0, other], around[1, other]
            for c in range(count if after else 0):
                gains[c] += entropies[table[c, other] + after] - entropies[table[c, other]]
            for c in range(count if before else 0):
                gains[c] += entropies[table[other, c] + before] - entropies[table[other, c]]
        for c in range(count):
            if gains[c] > gains[best] + 1e-6:
                best = c
        moved += best != classes[word]
        classes[word] = best
        _move(table, sizes, around, best, 1, repeats, total)
    return moved


@kernel
def _move(
    table: Indices, sizes: Indices, around: Indices, to: int, sign: int, repeats: int, total: int
) -> None:
    for other in range(len(table)):
        table[to, other] += sign * around[0, other]
        table[other, to] += sign * around[1, other]
    table[to, to] += sign * repeats
    sizes[to] += sign * total

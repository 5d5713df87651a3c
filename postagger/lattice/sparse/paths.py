"""Viterbi's algorithm in log space."""

import numpy as np

from postagger.basics.arrays import Floats32, Ids, Indices
from postagger.basics.jit import kernel
from postagger.lattice.sparse.shapes import Chain, Lattice

at = np.uint64  # an unsigned index spares numba's test for a negative one


def best_paths(lattice: Lattice, chain: Chain) -> Indices:
    """For each word, its candidate on the best path through its sentence."""
    return _viterbi(*lattice, chain.contexts, chain.rows, chain.second_order)


@kernel
def _viterbi(
    sentence_starts: Indices,
    word_starts: Indices,
    states: Ids,
    scores: Floats32,
    contexts: Ids,
    rows: Floats32,
    second_order: bool,
) -> Indices:
    boundary = len(contexts) - 1
    widest, longest = _measure(sentence_starts, word_starts, second_order)
    best = np.empty(2 * widest, np.float64)  # the nodes of two words, taking turns
    node_rows = np.empty(2 * widest, np.int64)
    came_from = np.empty(longest, np.uint16)
    path = np.empty(len(word_starts) - 1, np.int64)

    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        old, new, filled = 0, widest, 0
        best[old], node_rows[old] = 0.0, contexts[boundary, boundary]
        nodes = depth = fan = 1
        for word in range(first, last):
            start, end = word_starts[at(word)], word_starts[at(word + 1)]
            nodes = 0
            for candidate in range(start, end):
                state = at(states[at(candidate)])
                for previous in range(depth):
                    top, source = -np.inf, 0
                    for node in range(previous * fan, (previous + 1) * fan):
                        score = best[at(old + node)] + rows[at(node_rows[at(old + node)]), state]
                        source = node if score > top else source
                        top = max(top, score)
                    before = states[at(start - depth + previous)] if word > first else boundary
                    best[at(new + nodes)] = top + scores[at(candidate)]
                    node_rows[at(new + nodes)] = contexts[at(before), state]
                    came_from[at(filled + nodes)] = source
                    nodes += 1
            old, new, filled = new, old, filled + nodes
            depth, fan = (end - start, depth) if second_order else (1, nodes)

        top, source = -np.inf, 0
        for node in range(nodes):
            score = best[old + node] + rows[node_rows[old + node], boundary]
            if score > top:
                top, source = score, node
        for word in range(last - 1, first - 1, -1):
            start = word_starts[at(word)]
            depth = start - word_starts[at(word - 1)] if second_order and word > first else 1
            filled -= depth * (word_starts[at(word + 1)] - start)
            path[at(word)] = start + np.uint32(source) // np.uint32(depth)
            source = came_from[at(filled + source)]
    return path


@kernel
def _measure(sentence_starts: Indices, word_starts: Indices, second_order: bool) -> tuple[int, int]:
    """The most nodes in a word, and in a sentence."""
    widest = longest = 1
    for sentence in range(len(sentence_starts) - 1):
        total, depth = 0, 1
        for word in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            candidates = word_starts[at(word + 1)] - word_starts[at(word)]
            widest = max(widest, depth * candidates)
            total += depth * candidates
            depth = candidates if second_order else 1
        longest = max(longest, total)
    return widest, longest

"""Viterbi's algorithm in log space."""

import numpy as np

from postagger.kernels.arrays import Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.lattice.sparse.shapes import Chain, Lattice


def best_answers(lattice: Lattice, chain: Chain, answers: Ids) -> Ids:
    """For each word, the answer of its state on the best path through its sentence."""
    path = np.empty(len(lattice.word_starts) - 1, np.int32)
    _viterbi(*lattice, chain.contexts, chain.rows, chain.second_order, answers, path)
    return path


@kernel
def _viterbi(
    sentence_starts: Indices,
    word_starts: Indices,
    states: Ids,
    scores: Floats32,
    contexts: Ids,
    rows: Floats32,
    second_order: bool,
    answers: Ids,
    path: Ids,
) -> None:
    boundary, size = len(contexts) - 1, 1 + _most_nodes(sentence_starts, word_starts, second_order)
    # The nodes of a sentence, after one for its start.
    best, came_from = np.empty(size, np.float64), np.empty(size, np.int64)
    node_states, node_rows = np.empty(size, np.int32), np.empty(size, np.int32)
    best[0], node_states[0], node_rows[0] = 0.0, boundary, contexts[boundary, boundary]

    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        old, new, depth, fan = 0, 1, 1, 1  # the last word's nodes run from `old` up to `new`
        for word in range(first, last):
            start, end = word_starts[unsigned(word)], word_starts[unsigned(word + 1)]
            node, candidate, source = new, start, old
            while candidate < end:  # one loop over the nodes: two would be mispredicted more
                state, stop = unsigned(states[unsigned(candidate)]), source + fan
                top, chosen = (
                    best[unsigned(source)] + rows[unsigned(node_rows[unsigned(source)]), state],
                    source,
                )
                source += 1
                while source < stop:
                    score = (
                        best[unsigned(source)] + rows[unsigned(node_rows[unsigned(source)]), state]
                    )
                    chosen = source if score > top else chosen
                    top, source = max(top, score), source + 1
                best[unsigned(node)], came_from[unsigned(node)] = (
                    top + scores[unsigned(candidate)],
                    chosen,
                )
                node_states[unsigned(node)] = state
                node_rows[unsigned(node)] = contexts[
                    unsigned(node_states[unsigned(stop - 1)]), state
                ]
                finished = int(source == new)
                node, candidate = node + 1, candidate + finished
                source -= finished * (new - old)
            old, new = new, node
            depth, fan = (end - start, depth) if second_order else (1, end - start)

        top, chosen = -np.inf, old
        for node in range(old, new):
            score = best[node] + rows[node_rows[node], boundary]
            if score > top:
                top, chosen = score, node
        for word in range(last - 1, first - 1, -1):
            path[unsigned(word)], chosen = (
                answers[unsigned(node_states[unsigned(chosen)])],
                came_from[unsigned(chosen)],
            )


@kernel(no_cpython_wrapper=True)
def _most_nodes(sentence_starts: Indices, word_starts: Indices, second_order: bool) -> int:
    """In one sentence."""
    most = 0
    for sentence in range(len(sentence_starts) - 1):
        total, depth = 0, 1
        for word in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            candidates = word_starts[unsigned(word + 1)] - word_starts[unsigned(word)]
            total += depth * candidates
            depth = candidates if second_order else 1
        most = max(most, total)
    return most

"""Viterbi's algorithm in log space."""

import numpy as np

from postagger.kernels.arrays import Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import prefetch
from postagger.lattice.sparse.shapes import Chain, Lattice


def best_answers(lattice: Lattice, chain: Chain, answers: Ids) -> Ids:
    """For each word, the answer of its state on the best path through its sentence."""
    path = np.empty(len(lattice.word_starts) - 1, np.int32)
    viterbi(*lattice, chain.contexts, chain.rows, chain.second_order, answers, path)
    return path


@kernel
def viterbi(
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
    """`best_answers` for kernels, into `path`."""
    boundary, size = len(contexts) - 1, 1 + _most_nodes(sentence_starts, word_starts, second_order)
    # The nodes of a sentence, after one for its start.
    best, came_from = np.empty(size, np.float64), np.empty(size, np.uint64)
    node_states, node_rows = np.empty(size, np.uint32), np.empty(size, np.uint32)
    best[0], node_states[0], node_rows[0] = 0.0, boundary, contexts[boundary, boundary]
    zero, one, last_candidate = unsigned(0), unsigned(1), word_starts[-1] - 1

    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        old, new, depth, fan = zero, one, one, one  # the last word's nodes run from `old` to `new`
        for word in range(first, last):
            start, end = word_starts[unsigned(word)], word_starts[unsigned(word + 1)]
            # A second-order chain's tables outgrow the cache, so fetch for the next two candidates.
            coming = states[unsigned(min(end, last_candidate))]
            following = states[unsigned(min(end + 1, last_candidate))]
            node, candidate, source = new, unsigned(start), old
            while candidate < unsigned(end):  # one loop over the nodes: two would be mispredicted
                state, stop = unsigned(states[candidate]), source + fan
                top, chosen = best[source] + rows[node_rows[source], state], source
                source += one
                while source < stop:
                    score = best[source] + rows[node_rows[source], state]
                    chosen = source if score > top else chosen
                    top, source = max(top, score), source + one
                best[node], came_from[node] = top + scores[candidate], chosen
                node_states[node] = state
                node_rows[node] = contexts[node_states[stop - one], state]
                prefetch(contexts, (state, coming))
                prefetch(rows, (node_rows[node], coming))
                prefetch(rows, (node_rows[node], following))
                finished = unsigned(source == new)
                node, candidate = node + one, candidate + finished
                source -= finished * (new - old)
            old, new, count = new, node, unsigned(end - start)
            depth, fan = (count, depth) if second_order else (one, count)

        top, chosen = -np.inf, old
        for node in range(old, new):
            score = best[node] + rows[node_rows[node], boundary]
            if score > top:
                top, chosen = score, node
        for word in range(last - 1, first - 1, -1):
            path[unsigned(word)], chosen = answers[node_states[chosen]], came_from[chosen]


@kernel(no_cpython_wrapper=True, allocates=False)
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

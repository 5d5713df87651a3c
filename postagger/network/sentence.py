"""A whole sentence in one call: for a few words, calling three kernels costs more than they do."""

import numpy as np

from postagger.decoding.candidates import gather
from postagger.kernels.arrays import Array, Floats32, Ids, Indices
from postagger.kernels.jit import kernel
from postagger.lattice.sparse.paths import viterbi
from postagger.network.hidden import Layout
from postagger.network.scoring import score_candidates


@kernel
def fill_best_labels(
    ids: Ids,
    rows: Array,
    shortlists: tuple[Indices, Ids, Floats32],
    network: tuple[Array, Layout, tuple[Ids, Floats32, Floats32], float],
    chain: tuple[Ids, Floats32, bool, Ids],
    labels: Ids,
) -> None:
    """The parts are plain tuples, which numba takes faster than named ones."""
    extras, layout, output, margin = network
    contexts, transitions, second_order, state_labels = chain
    bounds = np.empty(2, np.int64)
    bounds[0], bounds[1] = 0, len(ids)
    starts, states, scores = gather(ids, *shortlists)
    weights, scales, biases = output
    score_candidates(
        bounds, starts, states, scores, ids, rows, extras, layout, weights, scales, biases, margin
    )
    viterbi(
        bounds, starts, states, scores, contexts, transitions, second_order, state_labels, labels
    )

"""The network in integers, as it tags: a row for each new word, then a score for each candidate."""

import numpy as np

from postagger.kernels.arrays import Array, Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.lanes import load, pair_products, store, total, zeros
from postagger.network.hidden import (
    BLOCK,
    BYTE_GATE,
    HALF_BLOCK,
    PADDING,
    Layout,
    most_words,
    sentence_layer,
    squashed,
)

_WORDS_TOGETHER = 32  # they share a block of the projection while it is in the nearest cache


@kernel
def project(
    vectors: Ids,
    quotes: Array,
    projection: Ids,
    scales: Floats32,
    biases: Floats32,
    first_gate: int,
    rows: Array,
    lexical: Floats32,
) -> None:
    """Multiply words' vectors by a matrix, into their int8 rows and then their labels' scores.

    `vectors` is (words, pairs) and `projection` (blocks, pairs, BLOCK), both of pairs of int16.
    """
    first_label = rows.shape[1] - PADDING
    for first in range(0, len(rows), _WORDS_TOGETHER):
        for block in range(len(projection)):
            column = block * BLOCK
            for word in range(first, min(first + _WORDS_TOGETHER, len(rows))):
                sums = zeros(np.int32, BLOCK)
                for pair in range(vectors.shape[1]):
                    weights = load(projection, (block, pair, 0), BLOCK)
                    sums += pair_products(weights, vectors[unsigned(word), pair])
                values = sums * load(scales, column, BLOCK) + load(biases, column, BLOCK)
                if column < first_gate:
                    store(rows, (word, column), max(min(values, 127), -127))
                elif column < first_label:
                    store(rows, (word, column), 127 * squashed(values))
                else:
                    store(lexical, (word, column - first_label), values)
    for word in range(len(rows)):
        rows[word, -1] = quotes[word]


@kernel
def score_candidates(
    sentence_starts: Indices,
    word_starts: Indices,
    states: Ids,
    scores: Floats32,
    ids: Ids,
    rows: Array,
    extras: Array,
    layout: Layout,
    output: Ids,
    output_scales: Floats32,
    output_bias: Floats32,
    margin: float,
) -> int:
    """Score a lattice in place from int8 rows, and drop what is `margin` below a word's best.

    `output` is (labels, units / 2) pairs of int16. Returns how many candidates are left.
    """
    units, reach = BLOCK * len(layout[0]), len(layout[1])
    layer = np.empty((most_words(sentence_starts) + 2 * reach + 2) * units, np.int16)
    state = np.empty(units // 2, np.int16)
    pairs, start, kept = np.frombuffer(layer, np.int32), 0, 0  # `view` is slow to compile
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        uses = word_starts[first : last + 1]
        sentence_layer(rows, ids[first:last], uses, extras, layout, BYTE_GATE, state, layer)
        for word in range(first, last):
            place = (word - first + reach + 1) * (units // 2)
            end, best = word_starts[word + 1], np.float32(-np.inf)
            for candidate in range(unsigned(start), unsigned(end)):
                label, sums = unsigned(states[candidate]), zeros(np.int32, HALF_BLOCK)
                for pair in range(0, units // 2, HALF_BLOCK):
                    weights = load(output, (label, pair), HALF_BLOCK)
                    sums += pair_products(weights, load(pairs, place + pair, HALF_BLOCK))
                score = np.float32(total(sums)) * output_scales[label] + output_bias[label]
                scores[candidate] = score
                best = max(best, scores[candidate])
            for candidate in range(unsigned(start), unsigned(end)):
                states[unsigned(kept)], scores[unsigned(kept)] = (
                    states[candidate],
                    scores[candidate],
                )
                kept += int(not scores[candidate] < best - margin)
            word_starts[word + 1], start = kept, end
    return kept

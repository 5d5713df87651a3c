"""The network's hidden layer: the same code in float32 for training and in integers for tagging.

Each word has a *row* that depends on its spelling alone (see `Shape`). A word's hidden units are

    relu(bias + its neighbours' rows for it + a memory of all words before + one of all after)

where a memory is a running blend, `state = keep * state + (1 - keep) * value`, in which each word
sets its own keep and value (Bradbury et al.'s quasi-recurrent pooling, 2017). So a sentence costs
additions, and no matrix product.
"""

from typing import Any, NamedTuple

import numpy as np

from postagger.basics.arrays import Array, Floats32, Ids, Indices
from postagger.basics.jit import at, kernel, wide
from postagger.basics.lanes import (
    halved,
    high_product,
    load,
    pair_products,
    prefetch,
    root,
    store,
    total,
    zeros,
)

# The rows of `extras`. The last two are added as if they were words.
EXTRAS = BIAS, EDGE, CLOSING_QUOTE = range(3)
_PADDING = 16
BLOCK = 64  # columns of the projection; the units are a multiple of this
# A gate runs from -1 to 1, or in bytes from -127 to 127. Times these, it is 65,536 (keep - 1/2).
_FLOAT_GATE, _BYTE_GATE = np.float32(32_768), np.int16(32_768 // 127)
_LANES = BLOCK // 2
_CACHE_LINE = 64
_WORDS_TOGETHER = 32  # they share a block of the projection while it is in the nearest cache

# An item for each block of units, and one for each word of reach. numba compiles for each length
# of tuple, so the loops over a word's units and neighbours have constant bounds.
Layout = tuple[tuple[int, ...], tuple[int, ...]]


class Shape(NamedTuple):
    """A row is: a window of `units` for each place from -reach to reach; the values of the
    forward and backward memories; their gates; and padding, whose last cell marks a quote.
    """

    units: int
    reach: int

    @property
    def memory(self) -> int:
        """Units in each direction: the first half of the layer forward, the second backward."""
        return self.units // 2

    @property
    def layout(self) -> Layout:
        return (0,) * (self.units // BLOCK), (0,) * self.reach

    @property
    def window(self) -> int:
        return (2 * self.reach + 1) * self.units

    @property
    def gates(self) -> slice:
        return slice(self.window + self.units, self.window + 2 * self.units)

    @property
    def columns(self) -> int:
        return self.window + 2 * self.units + _PADDING

    @property
    def fed_units(self) -> Indices:
        """The hidden unit that each column before the gates is added to."""
        return np.arange(self.gates.start) % self.units


@kernel
def _nth(step: int, words: int, backward: int) -> int:
    """The word at this step. If LLVM saw an index fall steadily, it would not vectorise."""
    return abs(backward * (words - 1) - step)


@kernel(no_cpython_wrapper=True)
def _squashed(gates: Any) -> Any:
    """Lanes between -1 and 1, as by tanh, but cheaper."""
    return gates / root(1 + gates * gates)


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
    first_label = rows.shape[1] - _PADDING
    for first in range(0, len(rows), _WORDS_TOGETHER):
        for block in range(len(projection)):
            column = block * BLOCK
            for word in range(first, min(first + _WORDS_TOGETHER, len(rows))):
                sums = zeros(np.int32, BLOCK)
                for pair in range(vectors.shape[1]):
                    weights = load(projection, (block, pair, 0), BLOCK)
                    sums += pair_products(weights, vectors[at(word), pair])
                values = sums * load(scales, column, BLOCK) + load(biases, column, BLOCK)
                if column < first_gate:
                    store(rows, (word, column), max(min(values, 127), -127))
                elif column < first_label:
                    store(rows, (word, column), 127 * _squashed(values))
                else:
                    store(lexical, (word, column - first_label), values)
    for word in range(len(rows)):
        rows[word, -1] = quotes[word]


@kernel(no_cpython_wrapper=True)
def _add_extra(extras: Array, extra: int, layer: Array, start: int) -> None:
    for cell in range(0, extras.shape[1], BLOCK):
        store(
            layer,
            start + cell,
            load(layer, start + cell, BLOCK) + load(extras, (extra, cell), BLOCK),
        )


@kernel(no_cpython_wrapper=True)
def _sentence_layer(
    rows: Array,
    ids: Ids,
    extras: Array,
    layout: Layout,
    gate_unit: Any,
    state: Array,
    layer: Array,
) -> None:
    """Fill the flat `layer`, in which word t's units start at `(t + reach + 1) * units`.

    The `state` of a memory is kept 128 times as large, so that as an int16 it has a fraction.
    """
    units, reach = BLOCK * len(layout[0]), len(layout[1])
    words, margin = len(ids), reach + 1
    for backward in range(2):
        fed = backward * (units // 2)
        values = (2 * reach + 1) * units + fed
        for unit in range(0, units // 2, _LANES):
            store(state, unit, zeros(np.int16, _LANES))
        for step in range(words):
            word = _nth(step, words, backward)
            row, start = ids[word], (word + margin) * units + fed
            for cell in range(0, 0 if backward else values, _CACHE_LINE):
                prefetch(rows, (row, cell))
            for unit in range(0, units // 2, _LANES):
                old, bias = load(state, unit, _LANES), load(extras, (BIAS, fed + unit), _LANES)
                store(layer, start + unit, halved(old, 7) + bias)
                value = np.int16(128) * load(rows, (row, values + unit), _LANES)
                gate = gate_unit * load(rows, (row, values + units + unit), _LANES)
                store(state, unit, halved(old + value, 1) + high_product(old - value, gate))

    for place in (0, words + 1):
        _add_extra(extras, wide(EDGE), layer, place * units)
    quoting = False
    for word in range(words):
        if rows[ids[word], -1]:
            if quoting:  # no window or memory can count quotes
                _add_extra(extras, wide(CLOSING_QUOTE), layer, (word + 1) * units)
            quoting = not quoting
    for word in range(words):
        for unit in range(0, units, BLOCK):
            cell = (word + margin) * units + unit
            sums = load(layer, cell, BLOCK)
            for offset in range(2 * reach + 1):
                if 0 <= word + reach - offset < words:
                    row = ids[at(word + reach - offset)]
                    sums += load(rows, (row, offset * units + unit), BLOCK)
            store(layer, cell, max(sums, 0))


@kernel
def _longest(sentence_starts: Indices) -> int:
    longest = 0
    for sentence in range(len(sentence_starts) - 1):
        longest = max(longest, sentence_starts[sentence + 1] - sentence_starts[sentence])
    return longest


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
    layer = np.empty((_longest(sentence_starts) + 2 * reach + 2) * units, np.int16)
    state = np.empty(units // 2, np.int16)
    pairs, start, kept = layer.view(np.int32), 0, 0
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        _sentence_layer(rows, ids[first:last], extras, layout, _BYTE_GATE, state, layer)
        for word in range(first, last):
            place = (word - first + reach + 1) * (units // 2)
            end, best = word_starts[word + 1], np.float32(-np.inf)
            for candidate in range(at(start), at(end)):
                label, sums = at(states[candidate]), zeros(np.int32, _LANES)
                for pair in range(0, units // 2, _LANES):
                    weights = load(output, (label, pair), _LANES)
                    sums += pair_products(weights, load(pairs, place + pair, _LANES))
                score = np.float32(total(sums)) * output_scales[label] + output_bias[label]
                scores[candidate] = score
                best = max(best, scores[candidate])
            for candidate in range(at(start), at(end)):
                states[at(kept)], scores[at(kept)] = states[candidate], scores[candidate]
                kept += int(not scores[candidate] < best - margin)
            word_starts[word + 1], start = kept, end
    return kept


@kernel
def forward(
    rows: Array,
    gate_bias: Array,
    sentence_starts: Indices,
    extras: Array,
    layout: Layout,
    hidden: Array,
) -> None:
    """Fill the (words, units) `hidden` from a row for each word, whose gates it squashes."""
    gates = extras.shape[1] + len(gate_bias)
    for word in range(len(rows)):
        for unit in range(0, len(gate_bias), BLOCK):
            raw = load(rows, (word, gates + unit), BLOCK) + load(gate_bias, unit, BLOCK)
            store(rows, (word, gates + unit), _squashed(raw))
    units, reach, ids = hidden.shape[1], len(layout[1]), np.arange(len(rows)).astype(np.int32)
    layer = np.zeros((_longest(sentence_starts) + 2 * reach + 2) * units, rows.dtype)
    state = np.empty(units // 2, rows.dtype)
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        _sentence_layer(rows, ids[first:last], extras, layout, _FLOAT_GATE, state, layer)
        for word in range(first, last):
            for unit in range(at(units)):
                hidden[word, unit] = layer[at((word - first + reach + 1) * units) + unit]


@kernel
def backward(
    rows: Array,
    sentence_starts: Indices,
    d_hidden: Array,
    reach: int,
    memory: int,
    d_rows: Array,
    d_extras: Array,
) -> None:
    """From the gradient before the relu: add to the extras', fill the rows' before squashing."""
    units, longest = d_hidden.shape[1], _longest(sentence_starts)
    window, margin = (2 * reach + 1) * units, reach + 1
    d_layer = np.zeros((longest + 2 * margin) * units, rows.dtype)
    states = np.zeros((longest + 1, memory), rows.dtype)
    d_state, half, one = np.empty(memory, rows.dtype), np.float32(0.5), np.float32(1)
    for sentence in range(len(sentence_starts) - 1):
        first, words = sentence_starts[sentence], sentence_starts[sentence + 1]
        words -= first
        for word in range(words):
            for unit in range(at(units)):
                d_layer[at((word + margin) * units) + unit] = d_hidden[first + word, unit]
                d_extras[BIAS, unit] += d_hidden[first + word, unit]
        d_layer[(words + margin) * units : (words + 2 * margin) * units].fill(0)
        for place in (0, words + 1):
            for cell in range(at(window)):
                d_extras[EDGE, cell] += d_layer[at(place * units) + cell]
        quoting = False
        for word in range(words):
            row = at(first + word)
            for cell in range(at(window)):
                d_rows[row, cell] = d_layer[at((word + 1) * units) + cell]
            if rows[row, -1]:
                if quoting:
                    for cell in range(at(window)):
                        d_extras[CLOSING_QUOTE, cell] += d_rows[row, cell]
                quoting = not quoting

        for backward in range(2):
            values, fed = at(window + backward * memory), at(backward * memory)
            gates = values + at(2 * memory)
            for step in range(words):
                row = at(first + _nth(step, words, backward))
                for unit in range(at(memory)):
                    keep, value = half + half * rows[row, gates + unit], rows[row, values + unit]
                    states[step + 1, unit] = value + keep * (states[step, unit] - value)
            d_state.fill(0)
            for remaining in range(words):
                step = _nth(remaining, words, 1)
                row = at(first + _nth(step, words, backward))
                for unit in range(at(memory)):
                    gate, value = rows[row, gates + unit], rows[row, values + unit]
                    flatness = max(one - gate * gate, np.float32(0))
                    d_keep = (states[step, unit] - value) * d_state[unit]
                    d_rows[row, gates + unit] = d_keep * half * flatness * np.sqrt(flatness)
                for unit in range(at(memory)):
                    keep = half + half * rows[row, gates + unit]
                    d_rows[row, values + unit] = (one - keep) * d_state[unit]
                    d_state[unit] = d_hidden[row, fed + unit] + keep * d_state[unit]

"""The network's hidden layer: the same code in float32 for training and in integers for tagging.

Each word has a *row* that depends on its spelling alone (see `Shape`). A word's hidden units are

    relu(bias + its neighbours' rows for it + a memory of all words before + one of all after)

where a memory is a running blend, `state = keep * state + (1 - keep) * value`, in which each word
sets its own keep and value (Bradbury et al.'s quasi-recurrent pooling, 2017). So a sentence costs
additions, and no matrix product.
"""

from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Array, Floats32, Ids, Indices
from postagger.basics.jit import kernel

at = np.uint64  # an unsigned index spares numba's test for a negative one, so loops vectorise

# The rows of `extras`. The last two are added as if they were words.
EXTRAS = BIAS, EDGE, CLOSING_QUOTE = range(3)
_PADDING = 16


class Shape(NamedTuple):
    """A row is: a window of `units` for each place from -reach to reach; the values of the
    forward and backward memories; their gates; and padding, whose last cell marks a quote.
    """

    units: int
    reach: int
    memory: int  # units in each direction: the first of the layer forward, the next backward

    @property
    def window(self) -> int:
        return (2 * self.reach + 1) * self.units

    @property
    def gates(self) -> slice:
        return slice(self.window + 2 * self.memory, self.window + 4 * self.memory)

    @property
    def columns(self) -> int:
        return self.window + 4 * self.memory + _PADDING

    @property
    def fed_units(self) -> Indices:
        """The hidden unit that each column before the gates is added to."""
        return np.append(np.arange(self.window) % self.units, np.arange(2 * self.memory))


@kernel
def _nth(step: int, words: int, backward: int) -> int:
    """The word at this step. If LLVM saw an index fall steadily, it would not vectorise."""
    return abs(backward * (words - 1) - step)


@kernel
def _squashed(gate: float) -> float:
    """Between -1 and 1, as tanh is, but cheap to vectorise."""
    squashed: float = gate / np.sqrt(np.float32(1) + gate * gate)
    return squashed


@kernel
def finish_rows(
    products: Floats32,
    scales: Floats32,
    gate_bias: Floats32,
    lexical_bias: Floats32,
    quotes: Array,
    rows: Array,
    lexical: Floats32,
) -> None:
    """Scale each word's products: into its int8 row, and the last few into its labels' scores."""
    limit, columns = np.float32(127), at(rows.shape[1])
    gates = at(rows.shape[1] - _PADDING - len(gate_bias))
    for word in range(len(rows)):
        for column in range(gates):
            value = products[word, column] * scales[column]
            value = value if value < limit else limit
            rows[word, column] = np.int32(np.rint(value if value > -limit else -limit))
        for unit in range(at(len(gate_bias))):
            gate = products[word, gates + unit] * scales[gates + unit] + gate_bias[unit]
            rows[word, gates + unit] = np.int32(np.rint(limit * _squashed(gate)))
        rows[word, -1] = quotes[word]
        for label in range(at(len(lexical_bias))):
            scaled = products[word, columns + label] * scales[columns + label]
            lexical[word, label] = scaled + lexical_bias[label]


@kernel
def _sentence_layer(
    rows: Array,
    ids: Ids,
    extras: Array,
    units: int,
    reach: int,
    memory: int,
    in_bytes: bool,
    state: Floats32,
    layer: Array,
) -> None:
    """Fill the flat `layer`, in which word t's units start at `(t + reach + 1) * units`."""
    words, window, margin = len(ids), (2 * reach + 1) * units, reach + 1
    for place in range(words + 2 * margin):
        for unit in range(at(units)):
            layer[at(place * units) + unit] = extras[BIAS, unit]
    for place in (0, words + 1):
        for cell in range(at(window)):
            layer[at(place * units) + cell] += extras[EDGE, cell]
    quoting = False
    for word in range(words):
        row, start = at(ids[word]), at((word + 1) * units)
        for cell in range(at(window)):
            layer[start + cell] += rows[row, cell]
        if rows[row, -1]:
            if quoting:  # no window or memory can count quotes
                for cell in range(at(window)):
                    layer[start + cell] += extras[CLOSING_QUOTE, cell]
            quoting = not quoting

    gate_unit = np.float32(0.5 / 127 if in_bytes else 0.5)
    rounding = np.float32(0.5 if in_bytes else 0)  # an integer layer would truncate
    for backward in range(2):
        values = at(window + backward * memory)
        gates = values + at(2 * memory)
        for unit in range(at(memory)):
            state[unit] = 0
        for step in range(words):
            word = _nth(step, words, backward)
            row, start = at(ids[word]), at((word + margin) * units + backward * memory)
            for unit in range(at(memory)):
                layer[start + unit] += state[unit] + rounding
                keep = np.float32(0.5) + gate_unit * rows[row, gates + unit]
                value = rows[row, values + unit]
                state[unit] = value + keep * (state[unit] - value)
    for cell in range(at(margin * units), at((words + margin) * units)):
        layer[cell] = max(layer[cell], 0)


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
    units: int,
    reach: int,
    memory: int,
    output: Array,
    output_scales: Floats32,
    output_bias: Floats32,
    margin: float,
) -> int:
    """Score a lattice in place from int8 rows, and drop what is `margin` below a word's best.

    Returns how many candidates are left.
    """
    layer = np.empty((_longest(sentence_starts) + 2 * reach + 2) * units, np.int16)
    state = np.empty(memory, np.float32)
    start = kept = 0
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        _sentence_layer(rows, ids[first:last], extras, units, reach, memory, True, state, layer)
        for word in range(first, last):
            place, end = at((word - first + reach + 1) * units), word_starts[word + 1]
            best = np.float32(-np.inf)
            for candidate in range(at(start), at(end)):
                label, total = at(states[candidate]), np.int32(0)
                for unit in range(at(units)):  # every cast is needed for 16-bit vector products
                    product = np.int32(layer[place + unit]) * np.int32(output[label, unit])
                    total = np.int32(total + np.int32(product))
                scores[candidate] = np.float32(total) * output_scales[label] + output_bias[label]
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
    reach: int,
    hidden: Array,
) -> None:
    """Fill the (words, units) `hidden` from a row for each word, whose gates it squashes."""
    memory, gates = len(gate_bias) // 2, at(extras.shape[1] + len(gate_bias))
    for word in range(len(rows)):
        for unit in range(at(len(gate_bias))):
            rows[word, gates + unit] = _squashed(rows[word, gates + unit] + gate_bias[unit])
    units, ids = hidden.shape[1], np.arange(len(rows)).astype(np.int32)
    layer = np.empty((_longest(sentence_starts) + 2 * reach + 2) * units, rows.dtype)
    state = np.empty(memory, rows.dtype)
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        _sentence_layer(rows, ids[first:last], extras, units, reach, memory, False, state, layer)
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

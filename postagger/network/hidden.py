"""The network's hidden layer: the same code in float32 for training and in integers for tagging.

Each word has a *row* that depends on its spelling alone (see `Shape`). A word's hidden units are

    relu(bias + its neighbours' rows for it + a memory of all words before + one of all after)

where a memory is a running blend, `state = keep * state + (1 - keep) * value`, in which each word
sets its own keep and value (Bradbury et al.'s quasi-recurrent pooling, 2017). So a sentence costs
additions, and no matrix product.
"""

from typing import Any, NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Ids, Indices
from postagger.kernels.jit import kernel, signed, unsigned
from postagger.kernels.lanes import halved, high_product, load, prefetch, root, store, zeros

# The rows of `extras`. The last two are added as if they were words.
EXTRAS = BIAS, EDGE, CLOSING_QUOTE = range(3)
PADDING = 16
BLOCK, HALF_BLOCK = 64, 32  # lanes; the units are whole blocks
# A gate runs from -1 to 1, or in bytes from -127 to 127. Times these, it is 65,536 (keep - 1/2).
_FLOAT_GATE, BYTE_GATE = np.float32(32_768), np.int16(32_768 // 127)
_CACHE_LINE = 64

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
        return self.window + 2 * self.units + PADDING

    @property
    def fed_units(self) -> Indices:
        """The hidden unit that each column before the gates is added to."""
        return np.arange(self.gates.start) % self.units


@kernel(no_cpython_wrapper=True)
def _nth(step: int, words: int, backward: int) -> int:
    """The word at this step. If LLVM saw an index fall steadily, it would not vectorise."""
    return abs(backward * (words - 1) - step)


@kernel(no_cpython_wrapper=True)
def squashed(gates: Any) -> Any:
    """Lanes between -1 and 1, as by tanh, but cheaper."""
    return gates / root(1 + gates * gates)


@kernel(no_cpython_wrapper=True)
def _add_extra(extras: Array, extra: int, layer: Array, start: int) -> None:
    for cell in range(0, extras.shape[1], BLOCK):
        sums = load(layer, start + cell, BLOCK) + load(extras, (extra, cell), BLOCK)
        store(layer, start + cell, sums)


@kernel(no_cpython_wrapper=True)
def sentence_layer(
    rows: Array,
    ids: Ids,
    uses: Indices,
    extras: Array,
    layout: Layout,
    gate_unit: Any,
    state: Array,
    layer: Array,
) -> None:
    """Fill the flat `layer`, in which word t's units start at `(t + reach + 1) * units`.

    `uses` is (words + 1,) offsets. A word whose row in it is empty is left unfinished.
    """
    units, reach = BLOCK * len(layout[0]), len(layout[1])
    words, margin, window = len(ids), reach + 1, (2 * reach + 1) * units

    # The bias and the memories. `state` is 128 times as large, so that an int16 has a fraction.
    for backward in range(2):
        fed = backward * (units // 2)
        values, gates = window + fed, window + units + fed
        for unit in range(0, units // 2, HALF_BLOCK):
            store(state, unit, zeros(np.int16, HALF_BLOCK))
        for step in range(words):
            word = _nth(step, words, backward)
            row, start = ids[word], (word + margin) * units + fed
            for cell in range(0, 0 if backward else window, _CACHE_LINE):
                prefetch(rows, (row, cell))
            for unit in range(0, units // 2, HALF_BLOCK):
                old = load(state, unit, HALF_BLOCK)
                bias = load(extras, (BIAS, fed + unit), HALF_BLOCK)
                store(layer, start + unit, halved(old, 7) + bias)
                value = np.int16(128) * load(rows, (row, values + unit), HALF_BLOCK)
                gate = gate_unit * load(rows, (row, gates + unit), HALF_BLOCK)
                store(state, unit, halved(old + value, 1) + high_product(old - value, gate))

    for place in (0, words + 1):
        _add_extra(extras, signed(EDGE), layer, place * units)
    quoting = False
    for word in range(words):
        if rows[ids[word], -1]:
            if quoting:  # no window or memory can count quotes
                _add_extra(extras, signed(CLOSING_QUOTE), layer, (word + 1) * units)
            quoting = not quoting

    # The neighbours, and the relu.
    for word in range(words):
        if uses[word] == uses[word + 1]:
            continue
        for unit in range(0, units, BLOCK):
            cell = (word + margin) * units + unit
            sums = load(layer, cell, BLOCK)
            for offset in range(2 * reach + 1):
                if 0 <= word + reach - offset < words:
                    row = ids[unsigned(word + reach - offset)]
                    sums += load(rows, (row, offset * units + unit), BLOCK)
            store(layer, cell, max(sums, 0))


@kernel(no_cpython_wrapper=True)
def most_words(sentence_starts: Indices) -> int:
    longest = 0
    for sentence in range(len(sentence_starts) - 1):
        longest = max(longest, sentence_starts[sentence + 1] - sentence_starts[sentence])
    return longest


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
            store(rows, (word, gates + unit), squashed(raw))
    units, reach, ids = hidden.shape[1], len(layout[1]), np.arange(len(rows)).astype(np.int32)
    layer = np.zeros((most_words(sentence_starts) + 2 * reach + 2) * units, rows.dtype)
    state, all_used = np.empty(units // 2, rows.dtype), np.arange(len(rows) + 1)
    for sentence in range(len(sentence_starts) - 1):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        sentence_layer(rows, ids[first:last], all_used, extras, layout, _FLOAT_GATE, state, layer)
        for word in range(first, last):
            for unit in range(unsigned(units)):
                hidden[word, unit] = layer[unsigned((word - first + reach + 1) * units) + unit]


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
    units, longest = d_hidden.shape[1], most_words(sentence_starts)
    window, margin = (2 * reach + 1) * units, reach + 1
    d_layer = np.zeros((longest + 2 * margin) * units, rows.dtype)
    states = np.zeros((longest + 1, memory), rows.dtype)
    d_state, half, one = np.empty(memory, rows.dtype), np.float32(0.5), np.float32(1)
    for sentence in range(len(sentence_starts) - 1):
        first, words = sentence_starts[sentence], sentence_starts[sentence + 1]
        words -= first
        for word in range(words):
            for unit in range(unsigned(units)):
                d_layer[unsigned((word + margin) * units) + unit] = d_hidden[first + word, unit]
                d_extras[BIAS, unit] += d_hidden[first + word, unit]
        d_layer[(words + margin) * units : (words + 2 * margin) * units].fill(0)
        for place in (0, words + 1):
            for cell in range(unsigned(window)):
                d_extras[EDGE, cell] += d_layer[unsigned(place * units) + cell]
        quoting = False
        for word in range(words):
            row = unsigned(first + word)
            for cell in range(unsigned(window)):
                d_rows[row, cell] = d_layer[unsigned((word + 1) * units) + cell]
            if rows[row, -1]:
                if quoting:
                    for cell in range(unsigned(window)):
                        d_extras[CLOSING_QUOTE, cell] += d_rows[row, cell]
                quoting = not quoting

        for backward in range(2):
            values, fed = unsigned(window + backward * memory), unsigned(backward * memory)
            gates = values + unsigned(2 * memory)
            for step in range(words):
                row = unsigned(first + _nth(step, words, backward))
                for unit in range(unsigned(memory)):
                    keep, value = half + half * rows[row, gates + unit], rows[row, values + unit]
                    states[step + 1, unit] = value + keep * (states[step, unit] - value)
            d_state.fill(0)
            for remaining in range(words):
                step = _nth(remaining, words, 1)
                row = unsigned(first + _nth(step, words, backward))
                for unit in range(unsigned(memory)):
                    gate, value = rows[row, gates + unit], rows[row, values + unit]
                    flatness = max(one - gate * gate, np.float32(0))
                    d_keep = (states[step, unit] - value) * d_state[unit]
                    d_rows[row, gates + unit] = d_keep * half * flatness * np.sqrt(flatness)
                for unit in range(unsigned(memory)):
                    keep = half + half * rows[row, gates + unit]
                    d_rows[row, values + unit] = (one - keep) * d_state[unit]
                    d_state[unit] = d_hidden[row, fed + unit] + keep * d_state[unit]

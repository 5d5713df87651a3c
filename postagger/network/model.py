"""The CRF as it is saved and as it tags: in small integers.

Integer rows stay in the processor's cache, and their sums are exact, so a word's scores do not
depend on which other words were analysed with it, or in which thread.
"""

from collections.abc import Mapping

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.decoding.model import Analysis, Candidates, Rescorer, Shortlists
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Array, Floats32, Ids, aligned
from postagger.kernels.keys import KeyIndex
from postagger.lattice.sparse import Chain, Lattice
from postagger.network import hidden, scoring
from postagger.network.choices import Choices
from postagger.network.features import LANES, is_quote, sum_vectors
from postagger.network.hidden import BLOCK, Shape
from postagger.network.network import Network, Weights
from postagger.network.sentence import fill_best_labels

_BYTE, _OUTPUT_RANGE = 127, 2047
_MOST_TRANSITION = 30.0
_MOST_DIMENSIONS = 1024
_MOST_SHAPE = Shape(units=1024, reach=16)


def quantise(network: Network, sample: Floats32) -> dict[str, Array]:
    """A network's arrays in a model file. `sample` is word vectors that show the rows' range."""
    shape, weights = network.shape, network.weights
    embeddings, embedding_scales = _rounded(network.embeddings, _BYTE, np.int8)
    projection = np.hstack([weights.rows, weights.lexical]) * embedding_scales[:, None]
    projection, projection_scales = _rounded(projection, _BYTE, np.int8)
    fed = shape.fed_units
    unit_scales = np.full(shape.units, 1e-3, np.float32)
    np.maximum.at(unit_scales, fed, np.abs(sample @ weights.rows[:, : len(fed)]).max(axis=0))
    unit_scales /= _BYTE
    output, output_scales = _rounded(weights.output * unit_scales[:, None], _OUTPUT_RANGE, np.int16)
    extras = np.rint(weights.extras / unit_scales[fed[: shape.window]])
    return {
        "feature_keys": network.keys,
        "embeddings": embeddings,
        "embedding_scales": embedding_scales,
        "projection": projection,
        "projection_scales": projection_scales,
        "unit_scales": unit_scales,
        "gate_bias": weights.gate_bias.copy(),
        "extras": extras.clip(-_OUTPUT_RANGE, _OUTPUT_RANGE).astype(np.int16),
        "output": output.T.copy(),
        "output_scales": output_scales,
        "output_bias": weights.output_bias.copy(),
        "lexical_bias": weights.lexical_bias.copy(),
        "transitions": weights.transitions.copy(),
        **({"attributes": weights.attributes.copy()} if len(weights.attributes) else {}),
    }


def tempered(arrays: Mapping[str, Array], temperature: float) -> dict[str, Array]:
    """The same model with every score divided by `temperature`: above 1, it is less sure."""
    scores = ("output_scales", "output_bias", "transitions")
    return {**arrays, **{name: arrays[name] / np.float32(temperature) for name in scores}}


def _rounded(matrix: Floats32, largest: int, dtype: type) -> tuple[Array, Floats32]:
    """Integers, and a scale for each column that brings them back."""
    scales = np.abs(matrix).max(axis=0, initial=1e-12) / np.float32(largest)
    return np.rint(matrix / scales).astype(dtype), scales


class CrfModel:
    conditional = True
    words_at_once = 384
    _odds, _most_candidates = 700.0, 24
    _context_margin = 8.0

    def __init__(self, file: ModelFile, labels: int) -> None:
        shape = self._shape = Shape(*(file.fields["options"][name] for name in Shape._fields))
        sizes = zip(shape, _MOST_SHAPE, strict=True)
        if not all(type(size) is int and 0 < size <= most for size, most in sizes):
            raise ValueError(f"its network has the {shape}")
        if shape.units % BLOCK:
            raise ValueError(f"its network has {shape.units} units")
        self.row_bytes, self._layout = shape.columns, shape.layout

        def floats(name: str, *size: int | None) -> Floats32:
            array = file.array(name, np.float32, *size)
            if np.abs(array).max(initial=0) > 1e4:
                raise ValueError(f"array {name} is out of range")
            return array

        self._keys = file.array("feature_keys", np.int64, None)
        self._features = KeyIndex(self._keys)
        self._embeddings = file.array("embeddings", np.int8, len(self._keys), None)
        dimensions, columns = self._embeddings.shape[1], shape.columns + labels
        if not 0 < dimensions <= _MOST_DIMENSIONS or dimensions % LANES:
            raise ValueError(f"its words have {dimensions} dimensions")
        self._embedding_scales = floats("embedding_scales", dimensions)
        self._projection = file.array("projection", np.int8, dimensions, columns)
        self._scales = floats("projection_scales", columns)
        self._unit_scales = floats("unit_scales", shape.units)
        if min(self._unit_scales.min(), self._embedding_scales.min()) < 1e-20:
            raise ValueError("a scale is not positive")
        self._gate_bias = floats("gate_bias", 2 * shape.memory)
        self._lexical_bias = floats("lexical_bias", labels)
        self._extras = aligned(file.array("extras", np.int16, len(hidden.EXTRAS), shape.window))
        self._output = (
            aligned(file.array("output", np.int16, labels, shape.units).view(np.int32)),
            floats("output_scales", labels),
            floats("output_bias", labels),
        )
        self._attributes = np.empty((0, shape.units), np.float32)
        if "attributes" in file.arrays:
            self._attributes = floats("attributes", None, shape.units)
        transitions = floats("transitions", labels + 1, labels + 1)
        self.chain = Chain.first_order(transitions.clip(-_MOST_TRANSITION, _MOST_TRANSITION))
        self.state_labels = np.arange(labels, dtype=np.int32)
        self.candidates = Candidates(
            True, self._odds, self._most_candidates, self.state_labels[None], np.zeros(labels, "f")
        )
        self._blocks = self._in_blocks()
        self._padded_labels = labels + -labels % BLOCK
        self._one_class = np.zeros(self.words_at_once, np.int32)

    def _in_blocks(self) -> tuple[Ids, Floats32, Floats32, int]:
        """The projection as `scoring.project` takes it: no padding in the rows, some after all."""
        shape, labels = self._shape, len(self.state_labels)
        first_gate, first_label, spare = shape.gates.start, shape.gates.stop, -labels % BLOCK
        columns = np.r_[:first_label, shape.columns : shape.columns + labels, [0] * spare]
        columns = columns.astype(np.int64)
        pairs = self._projection.T[columns].astype(np.int16, order="C").view(np.int32)
        blocks = aligned(pairs.reshape(-1, BLOCK, pairs.shape[1]).transpose(0, 2, 1))
        scales = self._scales[columns]
        scales[:first_gate] /= self._unit_scales[shape.fed_units]
        biases = np.r_[[0] * first_gate, self._gate_bias, self._lexical_bias, [-np.inf] * spare]
        return blocks, scales, biases.astype(np.float32), first_gate

    def analyse(self, words: Spellings, rows: Array) -> Analysis:
        vectors = np.zeros((len(rows), len(self._projection)), np.int16)
        sum_vectors(self._features.find(words.keys), self._embeddings, vectors)
        lexical = np.empty((len(rows), self._padded_labels), np.float32)
        scoring.project(vectors.view(np.int32), is_quote(words), *self._blocks, rows, lexical)
        return Analysis(lexical, self._one_class)

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, rows: Array, *, prune: bool
    ) -> Lattice:
        margin = self._context_margin if prune else np.inf
        kept = self._score(lattice, word_ids, rows, self._output, margin)
        return lattice._replace(states=lattice.states[:kept], scores=lattice.scores[:kept])

    def _score(
        self, lattice: Lattice, word_ids: Ids, rows: Array, layer: tuple[Array, ...], margin: float
    ) -> int:
        """In place, by an output layer. Returns how many candidates are within the margin."""
        sentence_starts, word_starts, states, scores = lattice
        weights, scales, biases = layer
        return scoring.score_candidates(
            sentence_starts,
            word_starts,
            states,
            scores,
            word_ids,
            rows,
            self._extras,
            self._layout,
            weights,
            scales,
            biases,
            margin,
        )

    def best_labels(self, word_ids: Ids, shortlists: Shortlists, rows: Array) -> Ids:
        labels = np.empty(len(word_ids), np.int32)
        network = self._extras, self._layout, self._output, self._context_margin
        chain = self.chain.contexts, self.chain.rows, False, self.state_labels
        fill_best_labels(word_ids, rows, shortlists[:], network, chain, labels)
        return labels

    def option_scorer(self, choices: Choices) -> Rescorer:
        """Scores a lattice whose states are options, leaving out their priors."""
        vectors = choices.option_vectors(self._attributes) * self._unit_scales
        rounded, scales = _rounded(vectors.T, _OUTPUT_RANGE, np.int16)
        output = aligned(np.ascontiguousarray(rounded.T).view(np.int32))

        def score(lattice: Lattice, word_ids: Ids, rows: Array) -> Lattice:
            self._score(lattice, word_ids, rows, (output, scales, np.zeros_like(scales)), np.inf)
            return lattice

        return score

    def network(self) -> Network:
        """The weights as floats again, to train further."""
        shape, (output, output_scales, output_bias) = self._shape, self._output
        projection = self._projection * self._scales / self._embedding_scales[:, None]
        weights = Weights(
            rows=projection[:, : shape.columns],
            gate_bias=self._gate_bias,
            extras=self._extras * self._unit_scales[shape.fed_units[: shape.window]],
            output=output.view(np.int16).T * output_scales / self._unit_scales[:, None],
            output_bias=output_bias,
            lexical=projection[:, shape.columns :],
            lexical_bias=self._lexical_bias,
            transitions=self.chain.rows,
            attributes=self._attributes,
        )
        copies = Weights(*(np.array(part, np.float32, order="C") for part in weights))
        return Network(shape, self._keys, self._embeddings * self._embedding_scales, copies)

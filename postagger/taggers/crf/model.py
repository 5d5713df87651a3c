"""The CRF as it is saved and as it tags: in small integers.

Integer rows stay in the processor's cache, and their sums are exact, so a word's scores do not
depend on which other words were analysed with it, or in which thread.
"""

from collections.abc import Mapping

import numpy as np

from postagger.basics.arrays import Array, Floats32, Ids
from postagger.basics.modelfile import ModelFile
from postagger.lattice.sparse import Chain, Lattice
from postagger.taggers.crf import hidden
from postagger.taggers.crf.features import is_quote, sum_vectors
from postagger.taggers.crf.hidden import Shape
from postagger.taggers.crf.network import Network, Weights
from postagger.taggers.model import Analysis
from postagger.taggers.spelling import COLUMNS, KeyIndex, Spellings
from postagger.taggers.vocabulary import Vocabulary

_BYTE, _OUTPUT_RANGE = 127, 2047
_MOST_TRANSITION = 30.0
_MOST_DIMENSIONS = (1 << 24) // (COLUMNS * 128 * 128)  # so that float32 holds every sum exactly
_FEW_WORDS = 4
_MOST_SHAPE = Shape(units=4096, reach=16, memory=2048)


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
    margin = float(np.log(700))
    most_candidates = 24
    words_at_once = 384
    _context_margin = 8.0

    def __init__(self, file: ModelFile, vocabulary: Vocabulary, labels: int) -> None:
        shape = self._shape = Shape(*(file.fields["options"][name] for name in Shape._fields))
        sizes = zip(shape, _MOST_SHAPE, strict=True)
        if not all(type(size) is int and 0 < size <= most for size, most in sizes):
            raise ValueError(f"its network has the {shape}")
        if 2 * shape.memory > shape.units:
            raise ValueError("its network has more memory than units")

        def floats(name: str, *size: int) -> Floats32:
            array = file.array(name, np.float32, *size)
            if np.abs(array).max() > 1e4:
                raise ValueError(f"array {name} is out of range")
            return array

        self._keys = file.array("feature_keys", np.int64, None)
        self._features = KeyIndex()
        if not np.array_equal(self._features.add(self._keys), np.arange(len(self._keys))):
            raise ValueError("its features are not distinct")
        self._embeddings = file.array("embeddings", np.int8, len(self._keys), None)
        dimensions, columns = self._embeddings.shape[1], shape.columns + labels
        if not 0 < dimensions <= _MOST_DIMENSIONS:
            raise ValueError(f"its words have {dimensions} dimensions")
        self._embedding_scales = floats("embedding_scales", dimensions)
        self._projection = file.array("projection", np.int8, dimensions, columns).astype(np.float32)
        self._scales = floats("projection_scales", columns)
        self._unit_scales = floats("unit_scales", shape.units)
        if min(self._unit_scales.min(), self._embedding_scales.min()) < 1e-20:
            raise ValueError("a scale is not positive")
        self._row_scales = self._scales.copy()
        self._row_scales[: shape.gates.start] /= self._unit_scales[shape.fed_units]
        self._gate_bias = floats("gate_bias", 2 * shape.memory)
        self._lexical_bias = floats("lexical_bias", labels)
        self._extras = file.array("extras", np.int16, len(hidden.EXTRAS), shape.window)
        self._output = (
            file.array("output", np.int16, labels, shape.units),
            floats("output_scales", labels),
            floats("output_bias", labels),
        )
        transitions = floats("transitions", labels + 1, labels + 1)
        self.chain = Chain.first_order(transitions.clip(-_MOST_TRANSITION, _MOST_TRANSITION))
        self.state_labels = np.arange(labels, dtype=np.int32)

    def analyse(self, words: Spellings) -> Analysis:
        count, columns = len(words.keys), self._shape.columns
        vectors = np.zeros((count, len(self._projection)), np.float32)
        sum_vectors(self._features.find(words.keys), self._embeddings, vectors)
        if count <= _FEW_WORDS:  # one by one, BLAS does not first copy the whole matrix
            vectors = vectors[:, None]
        products = (vectors @ self._projection).reshape(count, -1)
        plausibility = np.empty((count, len(self._lexical_bias)), np.float32)
        rows = np.empty((count, columns), np.int8)
        biases = self._gate_bias, self._lexical_bias
        hidden.finish_rows(products, self._row_scales, *biases, is_quote(words), rows, plausibility)
        return Analysis(plausibility, rows)

    def score_alone(self, analysis: Analysis, words: Ids, labels: Ids) -> tuple[Ids, Floats32]:
        return labels, np.zeros(len(labels), np.float32)

    def score_in_context(
        self, lattice: Lattice, word_ids: Ids, vectors: Array, *, prune: bool
    ) -> Lattice:
        margin = self._context_margin if prune else np.inf
        kept = hidden.score_candidates(
            *lattice, word_ids, vectors, self._extras, *self._shape, *self._output, margin
        )
        return Lattice(*lattice[:2], lattice.states[:kept], lattice.scores[:kept])

    def network(self) -> Network:
        """The weights as floats again, to train further."""
        shape, (output, output_scales, output_bias) = self._shape, self._output
        projection = self._projection * self._scales / self._embedding_scales[:, None]
        weights = Weights(
            rows=projection[:, : shape.columns],
            gate_bias=self._gate_bias,
            extras=self._extras * self._unit_scales[shape.fed_units[: shape.window]],
            output=output.T * output_scales / self._unit_scales[:, None],
            output_bias=output_bias,
            lexical=projection[:, shape.columns :],
            lexical_bias=self._lexical_bias,
            transitions=self.chain.rows,
        )
        copies = Weights(*(np.array(part, np.float32, order="C") for part in weights))
        return Network(shape, self._keys, self._embeddings * self._embedding_scales, copies)

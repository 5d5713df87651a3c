"""Adam for the dense weights, and Adagrad for the few embeddings that a batch touches."""

import numpy as np

from postagger.kernels.arrays import Floats32, Ids
from postagger.kernels.jit import REORDER_SUMS, kernel
from postagger.network.network import Network, Weights

_MOMENTUM, _SMOOTHING = 0.9, 0.99
_PRIOR_SQUARES = 0.03  # so that a rare feature's first small gradient is a small step


class Optimiser:
    """Changes a network in place."""

    def __init__(self, network: Network) -> None:
        self._network, self._steps = network, 0
        self._moments = [np.zeros((2, part.size), np.float32) for part in network.weights]
        self._squares = np.full(len(network.embeddings), _PRIOR_SQUARES, np.float32)
        self._slots = np.full(len(network.embeddings), -1, np.int32)

    def step(
        self,
        gradient: Weights,
        features: Ids,
        d_vectors: Floats32,
        rate: float,
        embedding_rate: float,
    ) -> None:
        self._steps += 1
        unbiased = rate * (1 - _SMOOTHING**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        for part, slope, moments in zip(
            self._network.weights, gradient, self._moments, strict=True
        ):
            _adam(part.reshape(-1), slope.reshape(-1), moments[0], moments[1], np.float32(unbiased))
        embeddings = self._network.embeddings
        _adagrad(embeddings, features, d_vectors, self._squares, self._slots, embedding_rate)


@kernel
def _adam(
    weights: Floats32,
    gradient: Floats32,
    means: Floats32,
    squares: Floats32,
    rate: np.float32,
) -> None:
    tiny = np.float32(1e-12)  # also keeps the moments from decaying into subnormal numbers
    for cell in range(len(weights)):
        slope = gradient[cell] + tiny
        means[cell] += np.float32(1 - _MOMENTUM) * (slope - means[cell])
        squares[cell] += np.float32(1 - _SMOOTHING) * (slope * slope - squares[cell])
        step = means[cell] / (np.sqrt(squares[cell]) + np.float32(1e-3))
        weights[cell] -= rate * step


@kernel(fastmath=REORDER_SUMS)
def _adagrad(
    embeddings: Floats32,
    features: Ids,
    d_vectors: Floats32,
    squares: Floats32,
    slots: Ids,
    rate: float,
) -> None:
    """One step size for each feature. `slots` is scratch, and all -1 before and after."""
    dimensions = embeddings.shape[1]
    sums = np.empty((features.size, dimensions), np.float32)
    touched, count = np.empty(features.size, np.int32), 0
    for word in range(len(features)):
        for column in range(features.shape[1]):
            feature = features[word, column]
            if feature >= 0:
                if slots[feature] < 0:
                    slots[feature], touched[count] = count, feature
                    for dimension in range(dimensions):
                        sums[count, dimension] = 0
                    count += 1
                slot = slots[feature]
                for dimension in range(dimensions):
                    sums[slot, dimension] += d_vectors[word, dimension]
    for slot in range(count):
        feature, square = touched[slot], np.float32(0)
        for dimension in range(dimensions):
            square += sums[slot, dimension] * sums[slot, dimension]
        squares[feature] += square / dimensions
        step = np.float32(rate / np.sqrt(squares[feature]))
        for dimension in range(dimensions):
            embeddings[feature, dimension] -= step * sums[slot, dimension]
        slots[feature] = -1

"""The CRF's weights as floats, its loss, and the gradient of that loss."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Floats32, Ids, Indices
from postagger.lattice import dense
from postagger.network import hidden
from postagger.network.choices import Choices, choice_loss
from postagger.network.features import sum_vectors
from postagger.network.hidden import Shape

LEXICAL_LOSS_WEIGHT, CHOICE_LOSS_WEIGHT = 0.2, 0.7


class Weights(NamedTuple):
    """All but the embeddings. Each `bias` is added after the matrix before it."""

    rows: Floats32  # (dimensions, columns) a word's vector to its row
    gate_bias: Floats32  # (2 * memory,)
    extras: Floats32  # (3, window)
    output: Floats32  # (units, labels)
    output_bias: Floats32  # (labels,)
    lexical: Floats32  # (dimensions, labels) the label from the word alone: it picks candidates
    lexical_bias: Floats32  # (labels,)
    transitions: Floats32  # (labels + 1, labels + 1) the last is the sentence's boundary
    attributes: Floats32  # (attributes, units) of the options in `Choices`; there may be none


class Network(NamedTuple):
    shape: Shape
    keys: Indices  # (features,)
    embeddings: Floats32  # (features, dimensions)
    weights: Weights

    @classmethod
    def random(
        cls, shape: Shape, dimensions: int, keys: Indices, labels: int, rng: np.random.Generator
    ) -> Network:
        def normal(spread: float, *size: int) -> Floats32:
            return rng.standard_normal(size, np.float32) * np.float32(spread)

        weights = Weights(
            rows=normal((dimensions * (2 * shape.reach + 1)) ** -0.5, dimensions, shape.columns),
            gate_bias=rng.uniform(0, 2, 2 * shape.memory).astype(np.float32),
            extras=normal(0, len(hidden.EXTRAS), shape.window),
            output=normal(shape.units**-0.5, shape.units, labels),
            output_bias=normal(0, labels),
            lexical=normal(0, dimensions, labels),
            lexical_bias=normal(0, labels),
            transitions=normal(0, labels + 1, labels + 1),
            attributes=normal(0, 0, shape.units),
        )
        return cls(shape, keys, normal(0.03, len(keys), dimensions), weights)

    def with_features(self, keys: Indices) -> Network:
        """With further features, which say nothing yet."""
        embeddings = np.pad(self.embeddings, ((0, len(keys)), (0, 0)))
        return self._replace(keys=np.append(self.keys, keys), embeddings=embeddings)

    def with_labels(self, labels: int) -> Network:
        """With further labels, up to this many, which say nothing yet."""
        old = self.weights
        places = [len(old.output_bias)] * (labels - len(old.output_bias))
        wider = {
            name: np.insert(getattr(old, name), places, 0, axis=-1)
            for name in ("output", "output_bias", "lexical", "lexical_bias", "transitions")
        }
        wider["transitions"] = np.insert(wider["transitions"], places, 0, axis=0)
        return self._replace(weights=old._replace(**wider))

    def with_attributes(self, count: int) -> Network:
        """With further attributes, up to this many, which say nothing yet."""
        old = self.weights.attributes
        attributes = np.pad(old, ((0, max(count - len(old), 0)), (0, 0)))
        return self._replace(weights=self.weights._replace(attributes=attributes))

    def vectors(self, features: Ids) -> Floats32:
        vectors = np.zeros((len(features), self.embeddings.shape[1]), self.embeddings.dtype)
        sum_vectors(features, self.embeddings, vectors)
        return vectors


class Lesson(NamedTuple):
    """A batch of sentences to learn from. A word's target is a distribution over a few labels."""

    sentence_starts: Indices  # (sentences + 1,) into words; none is empty
    vectors: Floats32  # (words, dimensions)
    quotes: Array  # (words,) bool
    labels: Ids  # (words, few)
    shares: Floats32  # (words, few) rows sum to 1
    unit_noise: Floats32 | float = 1.0  # (words, units) dropout's multipliers
    choices: Choices | None = None
    answers: Ids | None = None  # (words, questions) the right options


def loss_and_gradient(
    shape: Shape, weights: Weights, lesson: Lesson
) -> tuple[float, Weights, Floats32]:
    """The summed cross-entropy, and its gradient in the weights and in the word vectors."""
    starts, vectors = lesson.sentence_starts, lesson.vectors
    rows = vectors @ weights.rows
    rows[:, -1] = lesson.quotes
    units = np.empty((len(rows), shape.units), rows.dtype)
    hidden.forward(rows, weights.gate_bias, starts, weights.extras, shape.layout, units)
    units *= lesson.unit_noise
    scores = units @ weights.output + weights.output_bias

    words, labels = scores.shape
    cells = np.arange(words)[:, None] * labels + lesson.labels
    targets: Array = np.bincount(cells.ravel(), lesson.shares.ravel(), scores.size)
    targets = targets.reshape(scores.shape).astype(scores.dtype)
    chain_loss, d_scores, d_transitions = _chain_loss(scores, weights.transitions, targets, lesson)
    lexical_loss, d_lexical = _softmax_loss(
        vectors @ weights.lexical + weights.lexical_bias, targets
    )
    d_lexical *= LEXICAL_LOSS_WEIGHT

    d_units = d_scores @ weights.output.T
    loss = chain_loss + LEXICAL_LOSS_WEIGHT * lexical_loss
    d_attributes = np.zeros_like(weights.attributes)
    if lesson.choices is not None and lesson.answers is not None:
        loss += choice_loss(
            lesson.choices,
            lesson.answers,
            units,
            weights.attributes,
            CHOICE_LOSS_WEIGHT,
            d_units,
            d_attributes,
        )
    d_units *= lesson.unit_noise
    d_units *= units > 0
    d_rows, d_extras = np.empty_like(rows), np.zeros_like(weights.extras)
    d_rows[:, shape.gates.stop :] = 0
    hidden.backward(rows, starts, d_units, shape.reach, shape.memory, d_rows, d_extras)
    gradient = Weights(
        rows=vectors.T @ d_rows,
        gate_bias=d_rows[:, shape.gates].sum(axis=0),
        extras=d_extras,
        output=units.T @ d_scores,
        output_bias=d_scores.sum(axis=0),
        lexical=vectors.T @ d_lexical,
        lexical_bias=d_lexical.sum(axis=0),
        transitions=d_transitions,
        attributes=d_attributes,
    )
    d_vectors = d_rows @ weights.rows.T + d_lexical @ weights.lexical.T
    return loss, gradient, d_vectors


def _chain_loss(
    scores: Floats32, transitions: Floats32, targets: Floats32, lesson: Lesson
) -> tuple[float, Floats32, Floats32]:
    """log Z less the targets' expected score. Its gradient is expected less wanted counts."""
    starts, steps = lesson.sentence_starts, np.exp(transitions)
    found = dense.forward_backward(steps[-1, :-1], steps[:-1, :-1], steps[:-1, -1], scores, starts)
    firsts, lasts, size = starts[:-1], starts[1:] - 1, len(transitions)

    inner = np.delete(np.arange(len(scores)), lasts)
    pairs = lesson.labels[inner, :, None] * size + lesson.labels[inner + 1, None, :]
    shares = lesson.shares[inner, :, None] * lesson.shares[inner + 1, None, :]
    wanted: Array = np.bincount(pairs.ravel(), shares.ravel(), size * size).reshape(size, size)
    wanted = wanted.astype(scores.dtype)
    wanted[-1, :-1], wanted[:-1, -1] = targets[firsts].sum(axis=0), targets[lasts].sum(axis=0)
    loss = found.log_likelihoods.sum() - np.vdot(targets, scores) - np.vdot(wanted, transitions)

    d_transitions = -wanted
    d_transitions[:-1, :-1] += found.transition_counts
    d_transitions[-1, :-1] += found.posteriors[firsts].sum(axis=0)
    d_transitions[:-1, -1] += found.posteriors[lasts].sum(axis=0)
    return float(loss), _without_dust(found.posteriors - targets), d_transitions


def _softmax_loss(logits: Floats32, targets: Floats32) -> tuple[float, Floats32]:
    logits -= logits.max(axis=1, keepdims=True)
    weights = np.exp(logits)
    totals = weights.sum(axis=1, keepdims=True)
    loss = np.log(totals).sum() - np.vdot(targets, logits)
    weights /= totals
    return float(loss), _without_dust(weights - targets)


def _without_dust(gradient: Floats32) -> Floats32:
    """Round tiny values to 0: their products would be subnormal, which is very slow."""
    gradient *= np.abs(gradient) > 1e-12
    return gradient

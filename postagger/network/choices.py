"""The network's further output: a choice among options, made from a word's hidden units.

The options come in groups, and the caller says which group a word chooses from. An option is a
set of attributes, each with a vector, so that a rare option learns from those that resemble it:

    P(option | group, units) ~ prior(option) * exp(units . the sum of its attributes' vectors)
"""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats, Floats32, Ids, Indices, rows_of, starts_of
from postagger.kernels.jit import REORDER_SUMS, kernel, unsigned

NO_ANSWER = -1
_NEGLIGIBLE, _DUST = -12.0, 1e-7  # a log probability and a slope that are not worth the work


class Choices(NamedTuple):
    groups: Ids  # (options,) rising
    log_priors: Floats32  # (options,)
    attribute_starts: Indices  # (options + 1,) into attributes
    attributes: Ids
    attribute_count: int
    group_starts: Indices  # (groups + 1,) into options
    group_attribute_starts: Indices  # (groups + 1,) into group_attributes
    group_attributes: Ids  # those that any option of the group has

    @classmethod
    def of(
        cls,
        groups: Ids,
        log_priors: Floats32,
        attribute_starts: Indices,
        attributes: Ids,
        count: int,
    ) -> Choices:
        sizes = np.bincount(groups)
        pairs = np.unique(groups[rows_of(attribute_starts)].astype(np.int64) << 32 | attributes)
        starts = starts_of(np.bincount(pairs >> 32, minlength=len(sizes)))
        used = pairs.astype(np.int32)  # the low halves
        return cls(
            groups, log_priors, attribute_starts, attributes, count, starts_of(sizes), starts, used
        )

    def option_vectors(self, attribute_vectors: Floats32) -> Floats32:
        vectors = np.zeros((len(self.groups), attribute_vectors.shape[1]), np.float32)
        np.add.at(vectors, rows_of(self.attribute_starts), attribute_vectors[self.attributes])
        return vectors


@kernel(fastmath=REORDER_SUMS)
def choice_loss(
    choices: Choices,
    answers: Ids,
    units: Floats32,
    vectors: Floats32,
    weight: float,
    d_units: Floats32,
    d_vectors: Floats32,
) -> float:
    """The weighted cross-entropy of the (words, questions) right options. Adds to the gradients.

    `units` is (words, units), and `vectors` (attributes, units).
    """
    evidence, slopes = np.empty(len(vectors)), np.empty(len(vectors))  # of the attributes
    scores, loss = np.empty(len(choices.groups)), 0.0
    for word in range(len(answers)):
        for answer in answers[word]:
            if answer == NO_ANSWER:
                continue
            used = attributes_of(choices, choices.groups[answer])
            for attribute in used:
                product = np.float32(0)
                for unit in range(units.shape[1]):
                    product += units[word, unit] * vectors[attribute, unit]
                evidence[attribute], slopes[attribute] = product, 0.0
            loss += softmax_loss(choices, answer, evidence, scores, slopes)
            for attribute in used:
                slope = units.dtype.type(weight * slopes[attribute])
                if abs(slope) > _DUST:
                    for unit in range(units.shape[1]):
                        d_units[word, unit] += slope * vectors[attribute, unit]
                    for unit in range(units.shape[1]):
                        d_vectors[attribute, unit] += slope * units[word, unit]
    return weight * loss


@kernel(no_cpython_wrapper=True)
def attributes_of(choices: Choices, group: int) -> Ids:
    starts = choices.group_attribute_starts
    return choices.group_attributes[starts[group] : starts[group + 1]]


@kernel(no_cpython_wrapper=True)
def _score(choices: Choices, option: int, evidence: Floats) -> float:
    score = np.float64(choices.log_priors[option])
    for place in range(choices.attribute_starts[option], choices.attribute_starts[option + 1]):
        score += evidence[unsigned(choices.attributes[unsigned(place)])]
    return score


@kernel(no_cpython_wrapper=True)
def option_shares(
    choices: Choices, group: int, evidence: Floats, shares: Floats
) -> tuple[float, float]:
    """Fill the group's `shares`, in which its best has 1. Returns the best score and their sum."""
    first, last = choices.group_starts[group], choices.group_starts[group + 1]
    best, total = -np.inf, 0.0
    for option in range(first, last):
        shares[option] = _score(choices, option, evidence)
        best = max(best, shares[option])
    for option in range(first, last):
        behind = shares[option] - best
        shares[option] = np.exp(behind) if behind > _NEGLIGIBLE else 0.0
        total += shares[option]
    return best, total


@kernel(no_cpython_wrapper=True)
def softmax_loss(
    choices: Choices, answer: int, evidence: Floats, shares: Floats, slopes: Floats
) -> float:
    """One word's loss, from the attributes' evidence. Adds the gradient in that to `slopes`."""
    starts, group = choices.attribute_starts, choices.groups[answer]
    best, total = option_shares(choices, group, evidence, shares)
    for option in range(choices.group_starts[group], choices.group_starts[group + 1]):
        slope = shares[option] / total - (option == answer)
        if slope != 0:
            for place in range(starts[option], starts[option + 1]):
                slopes[unsigned(choices.attributes[unsigned(place)])] += slope
    return float(best + np.log(total) - _score(choices, answer, evidence))

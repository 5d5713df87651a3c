"""What a word's letters say of its features: logistic regression on its runs of letters.

The network sees only a word's two ends, but Turkish marks voice and negation in its middle.
Each run of letters has a weight for each attribute, at a hashed place in one table.
"""

import numpy as np

from postagger.kernels.arrays import Array, Floats, Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.network.choices import Choices, attributes_of, option_shares, softmax_loss
from postagger.taggers.morphology.backoff import Outcomes
from postagger.taggers.morphology.forms import MOST_RUNS, Forms, hash_runs

_EPOCHS, _RATE, _WEIGHTS_FOR_A_WORD = 4, 0.12, 16  # chosen on French and Turkish dev files
_UNIT = 1 / 32  # of the int8 weights


def learn_weights(choices: Choices, forms: Forms, words: Ids, answers: Ids) -> Array:
    """From words with their right options. Each counts once, since it is for rare words."""
    size = 1 << min((_WEIGHTS_FOR_A_WORD * len(words)).bit_length(), 22)
    weights, rng = np.zeros(size + choices.attribute_count, np.float32), np.random.default_rng(0)
    for epoch in range(_EPOCHS):
        order, rate = rng.permutation(len(words)), _RATE * (1 - epoch / _EPOCHS)
        _learn(choices, forms, words[order], answers[order], rate, weights)
    rounded: Array = np.rint(weights / _UNIT).clip(-127, 127).astype(np.int8)
    return rounded


class Morphemes:
    def __init__(self, choices: Choices, weights: Array) -> None:
        self._choices, self._weights = choices, weights * np.float32(_UNIT)

    def likeliest(self, forms: Forms, words: Ids, groups: Ids, odds: float) -> Outcomes:
        """Each word's options within `odds` of its likeliest; none if its group is ABSENT."""
        sizes = np.append(np.diff(self._choices.group_starts), 0)
        room, starts = int(sizes[groups].sum()), np.zeros(len(words) + 1, np.int64)
        found = Outcomes(starts, np.empty(room, np.int32), np.empty(room, np.float32))
        _predict(self._choices, forms, words, groups, self._weights, odds, found)
        return found


@kernel(no_cpython_wrapper=True)
def _weigh(
    forms: Forms, word: int, attributes: Ids, weights: Floats32, runs: Indices, evidence: Floats
) -> int:
    """Fill the attributes' evidence, and the places of the word's runs. Returns how many."""
    count, last_place = hash_runs(forms, word, runs), len(weights) - len(evidence) - 1
    for run in range(count):
        runs[run] = runs[run] >> 8 & last_place
    for attribute in attributes:
        total = np.float32(0)
        for run in range(count):
            total += weights[unsigned(runs[run] + attribute)]
        evidence[attribute] = total
    return count


@kernel
def _learn(
    choices: Choices, forms: Forms, words: Ids, answers: Ids, rate: float, weights: Floats32
) -> None:
    evidence, slopes = np.empty(choices.attribute_count), np.zeros(choices.attribute_count)
    shares, runs = np.empty(len(choices.groups)), np.empty(MOST_RUNS, np.int64)
    for row in range(len(words)):
        attributes = attributes_of(choices, choices.groups[answers[row]])
        count = _weigh(forms, words[row], attributes, weights, runs, evidence)
        softmax_loss(choices, answers[row], evidence, shares, slopes)
        for attribute in attributes:
            if abs(slopes[attribute]) > 0.01:
                for run in range(count):
                    weights[unsigned(runs[run] + attribute)] -= rate * slopes[attribute]
            slopes[attribute] = 0.0


@kernel
def _predict(
    choices: Choices,
    forms: Forms,
    words: Ids,
    groups: Ids,
    weights: Floats32,
    odds: float,
    found: Outcomes,
) -> None:
    evidence, shares = np.empty(choices.attribute_count), np.empty(len(choices.groups))
    runs, kept = np.empty(MOST_RUNS, np.int64), 0
    for row in range(len(words)):
        group = groups[row]
        if group >= 0:
            _weigh(forms, words[row], attributes_of(choices, group), weights, runs, evidence)
            total = option_shares(choices, group, evidence, shares)[1]
            for option in range(choices.group_starts[group], choices.group_starts[group + 1]):
                if shares[option] * odds >= 1:
                    found.ids[kept], found.shares[kept] = option, shares[option] / total
                    kept += 1
        found.starts[row + 1] = kept

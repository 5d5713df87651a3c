"""The few states that each word may have: chosen once, and copied into every lattice."""

from typing import Any

import numpy as np

from postagger.decoding.model import Analysis, Candidates, Shortlists
from postagger.decoding.pins import Pins
from postagger.kernels.arrays import Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned


def choose(
    analysis: Analysis, rules: Candidates, pins: Pins, shortlists: Shortlists, first: int
) -> None:
    """Fill the shortlists from row `first` on, with each word's pinned labels or else its best."""
    _choose(analysis[:], rules[:], pins[:], shortlists[:], first)  # plain tuples pass twice as fast


@kernel
def _choose(analysis: Any, plain_rules: Any, plain_pins: Any, shortlists: Any, first: int) -> None:
    (plausibility, classes), (starts, states, scores) = analysis, shortlists
    rules, pins = Candidates(*plain_rules), Pins(*plain_pins)
    labels = np.empty(plausibility.shape[1] + 1, np.int32)
    for word in range(len(plausibility)):
        if len(pins.entries) and pins.entries[word] >= 0:
            first_pin = pins.starts[pins.entries[word]]
            count = pins.starts[pins.entries[word] + 1] - first_pin
            for offset in range(count):
                labels[offset] = pins.labels[first_pin + offset]
        else:
            count = _most_plausible(plausibility, word, rules, labels)
        start = starts[first + word]
        for offset in range(count):
            state = rules.states[classes[word], labels[offset]]
            score = plausibility[word, labels[offset]]
            score = score if rules.in_logs else np.log(score)
            states[start + offset] = state
            scores[start + offset] = score + rules.state_scores[state]
        starts[first + word + 1] = start + count


@kernel(no_cpython_wrapper=True, fastmath={"nnan"})  # so that the maximum is vectorised
def _most_plausible(plausibility: Floats32, word: int, rules: Candidates, labels: Ids) -> int:
    """Put the word's `most` best labels within the `odds` into `labels`, and count them."""
    best = plausibility[word, 0]
    for label in range(plausibility.shape[1]):
        best = plausibility[word, label] if plausibility[word, label] > best else best
    floor = np.float32(best - np.log(rules.odds) if rules.in_logs else best / rules.odds)
    found = 0
    for label in range(rules.states.shape[1]):
        labels[unsigned(found)] = label  # written every time: a branch would be mispredicted
        found += int(plausibility[word, label] >= floor)
    if found <= rules.most:
        return found
    for rank in range(found):  # an insertion sort that lets the worst fall off
        label, place = labels[rank], min(rank, rules.most)
        while place and plausibility[word, labels[place - 1]] < plausibility[word, label]:
            labels[place] = labels[place - 1]
            place -= 1
        labels[place] = label
    return rules.most


@kernel
def gather(
    ids: Ids, known_starts: Indices, known_states: Ids, known_scores: Floats32
) -> tuple[Indices, Ids, Floats32]:
    """Copy the shortlists of these words, with no loop whose length would be mispredicted."""
    word_starts = np.empty(len(ids) + 1, np.int64)
    word_starts[0] = total = 0
    for word in range(len(ids)):
        total += known_starts[unsigned(ids[word] + 1)] - known_starts[unsigned(ids[word])]
        word_starts[word + 1] = total
    states, scores = np.empty(total, np.int32), np.empty(total, np.float32)
    steps = states  # from each candidate's source to the next one's; each is read, then overwritten
    for candidate in range(total):
        steps[candidate] = 1
    source = 0
    for word in range(len(ids)):
        steps[unsigned(word_starts[word])] = known_starts[unsigned(ids[word])] - source
        source = known_starts[unsigned(ids[word] + 1)] - 1
    source = 0
    for candidate in range(total):
        source += steps[candidate]
        states[candidate] = known_states[unsigned(source)]
        scores[candidate] = known_scores[unsigned(source)]
    return word_starts, states, scores

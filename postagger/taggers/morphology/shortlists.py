"""The options that a word and its label leave open, and their scores before context is heard."""

import numpy as np

from postagger.kernels.arrays import Indices, starts_of
from postagger.kernels.keys import ABSENT
from postagger.taggers.morphology.backoff import OutcomeBackoff, Outcomes
from postagger.taggers.morphology.forms import LOWER, combined
from postagger.taggers.morphology.morphemes import Morphemes
from postagger.taggers.morphology.questions import (
    CASING,
    FEATURES,
    QUESTIONS,
    LabelledWords,
    Questions,
)

# Chosen on the dev files of English, French, Portuguese and Turkish.
_DOUBT_OF_FEATURES, _ODDS = 4.0, 5000.0
# The weight of these shares beside a network, which has learnt a known word's counts itself.
_TRUST_IF_KNOWN, _TRUST_IF_NEW = 0.2, 0.5


class Shortlister:
    """Threads may share it."""

    def __init__(
        self, questions: Questions, morphemes: Morphemes, labels: int, beside_network: bool
    ) -> None:
        self._log_priors, self._morphemes = questions.log_priors, morphemes
        words, options, _ = questions.sightings(FEATURES)
        self._groups = np.full(labels, ABSENT, np.int32)  # of each label's sets of features
        self._groups[words.labels] = questions.groups[options]
        self._beside_network = beside_network
        self._backoffs = []
        for question in QUESTIONS:
            words, options, counts = questions.sightings(question)
            weights = np.column_stack([np.ones(len(counts)), counts, counts])
            doubt = _DOUBT_OF_FEATURES if question == FEATURES else 1.0
            contexts = _contexts(question, words)
            self._backoffs.append(OutcomeBackoff(contexts, options[:, None], weights, doubt))

    def shortlists(self, words: LabelledWords) -> Outcomes:
        """A row for each question of each word, with scores in place of shares."""
        groups = self._groups[words.labels]
        spelling = self._morphemes.likeliest(words.forms, words.words, groups, _ODDS)
        found = [
            backoff.likeliest(_contexts(q, words), _ODDS, spelling if q == FEATURES else None)
            for q, backoff in enumerate(self._backoffs)
        ]
        # The counts alone say when a word in small letters has a capital lemma.
        casings, is_small = found[CASING], words.forms.casings[words.words] == LOWER
        sizes, kept = np.diff(casings.starts), np.ones(len(casings.ids), np.bool_)
        kept[is_small.repeat(sizes)], kept[casings.best_places()] = False, True
        starts = starts_of(np.where(is_small, sizes > 0, sizes))
        found[CASING] = Outcomes(starts, casings.ids[kept], casings.shares[kept])

        options = np.concatenate([some.ids for some in found])
        scores = np.log(np.concatenate([some.shares for some in found]))
        sizes = np.concatenate([np.diff(some.starts) for some in found])
        if self._beside_network:
            trust = np.full((len(found), len(is_small)), _TRUST_IF_NEW, np.float32)
            trust[FEATURES, self._backoffs[FEATURES].has_seen(words.keys())] = _TRUST_IF_KNOWN
            scores += (1 - trust.ravel().repeat(sizes)) * (self._log_priors[options] - scores)
        starts = starts_of(sizes)
        by_word = np.arange(len(starts) - 1).reshape(len(found), -1).T.ravel()
        return Outcomes(starts, options, scores).take(by_word)


def _contexts(question: int, words: LabelledWords) -> Indices:
    """(rows, 3) keys, widest first: the label and casing; the word and label; all three."""
    word, casings = words.keys(), words.forms.casings[words.words]
    widest = combined(casings + 1, words.labels) * (question == CASING)
    return np.column_stack([widest, word, combined(word, casings)])

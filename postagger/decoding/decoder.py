"""From words to labels and probabilities: the arrays beneath `Tagger`."""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from postagger.basics.lending import Lender
from postagger.decoding.model import Model, Rescorer
from postagger.decoding.pins import Lexicon, Pins
from postagger.decoding.word_cache import WordCache, capacity, pinned_lattice
from postagger.kernels.arrays import Floats, Ids, Indices, row_runs
from postagger.kernels.jit import kernel
from postagger.kernels.spans import Spans
from postagger.lattice import sparse
from postagger.lattice.sparse import Lattice
from postagger.text.text import Text

_WORDS_AT_ONCE = 1 << 17  # bounds the lattice
# A label that is not among its word's candidates keeps a billionth of its probability. So every
# labelling has a finite score, and searching the candidates alone finds the model's best.
_LOG_TRACE = float(np.log(1e-9))


class Decoded(NamedTuple):
    labels: Ids  # (words,)
    confidence: Floats | None  # (words,) the probability of each word's tag

    @classmethod
    def joined(cls, runs: list[Decoded]) -> Decoded:
        confidences = [run.confidence for run in runs if run.confidence is not None]
        labels = np.concatenate([run.labels for run in runs])
        return cls(labels, np.concatenate(confidences) if confidences else None)


class Decoder:
    """A model, a lexicon and their caches of words. Safe across threads and forks."""

    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self.model, self.lexicon = model, lexicon
        self._words_at_once = min(_WORDS_AT_ONCE, capacity(model))
        self._caches = Lender[WordCache](
            partial(WordCache, model, lexicon), attrgetter("is_overfull")
        )

    def decode(self, text: Text, tag_of_label: Ids | None) -> Decoded:
        """The best labels; with `tag_of_label`, also the probability of the tags they read as."""
        if len(text.markup):
            return self._decode_around_markup(text, tag_of_label)
        if len(text.words.starts) <= self._words_at_once:
            return self._decode_run(text, tag_of_label)
        runs = [
            self._decode_run(text.sentences(first, last), tag_of_label)
            for first, last in row_runs(text.sentence_starts, self._words_at_once)
        ]
        return Decoded.joined(runs)

    def best_labels(self, sentence: Spans) -> Ids:
        """`decode` for one sentence, at half the fixed cost."""
        with self._caches.loan() as cache:
            return cache.best_labels(sentence)

    def marginals(self, sentence: Text) -> tuple[Indices, Ids, Floats]:
        """Where each word's candidates start, and each candidate's label and probability."""
        lattice = self._lattice(sentence)
        labels = self.model.state_labels.take(lattice.states)
        return lattice.word_starts, labels, sparse.marginals(lattice, self.model.chain)

    def nbest(self, sentence: Text, tag_of_label: Ids, n: int) -> tuple[Ids, Floats]:
        """(n, words) tags, and their log probabilities."""
        lattice = self._lattice(sentence)
        answers = tag_of_label.take(self.model.state_labels.take(lattice.states))
        tags, weights = sparse.nbest(lattice, self.model.chain, answers, n)
        return tags, weights - self._log_normaliser(lattice)

    def log_probability(self, sentence: Text, allowed: Pins) -> float:
        """The summed probability of the paths on which each word has one of its allowed labels."""
        usual, given = self._lattice(sentence), pinned_lattice(self.model, sentence, allowed)
        _penalise_unusual(given, usual)
        return sparse.log_totals(given, self.model.chain).item() - self._log_normaliser(usual)

    def rescored(self, text: Text, lattice: Lattice, score: Rescorer) -> Lattice:
        """Score another lattice over this text, from the model's rows for its words."""
        with self._caches.loan() as cache:
            return cache.rescored(text, lattice, score)

    def _log_normaliser(self, lattice: Lattice) -> float:
        conditional = self.model.conditional
        return sparse.log_totals(lattice, self.model.chain).item() if conditional else 0.0

    def _lattice(self, text: Text) -> Lattice:
        with self._caches.loan() as cache:
            return cache.lattice(text)

    def _decode_run(self, text: Text, tag_of_label: Ids | None) -> Decoded:
        lattice = self._lattice(text)
        labels = sparse.best_answers(lattice, self.model.chain, self.model.state_labels)
        if tag_of_label is None:
            return Decoded(labels, None)
        shares = sparse.marginals(lattice, self.model.chain)
        tag_of_state, tags = tag_of_label.take(self.model.state_labels), tag_of_label.take(labels)
        return Decoded(labels, _sum_agreeing(lattice, shares, tag_of_state, tags))

    def _decode_around_markup(self, text: Text, tag_of_label: Ids | None) -> Decoded:
        apart, order = markup_apart(text)
        labels, confidence = self.decode(apart, tag_of_label)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return Decoded(labels[places], None if confidence is None else confidence[places])


def markup_apart(text: Text) -> tuple[Text, Indices]:
    """With each word of markup in a sentence of its own at the end, and where each word was."""
    starts, markup = text.sentence_starts, text.markup
    order = np.concatenate([np.delete(np.arange(starts[-1]), markup), markup])
    starts = starts - np.searchsorted(markup, starts)
    starts = np.concatenate([starts, starts[-1] + 1 + np.arange(len(markup))])
    return Text(text.words.take(order), starts), order


def best_among(model: Model, text: Text, allowed: Pins) -> Ids:
    """The best labels, when each word must have one of its allowed ones."""
    lattice = pinned_lattice(model, text, allowed)
    return sparse.best_answers(lattice, model.chain, model.state_labels)


@kernel
def _sum_agreeing(lattice: Lattice, shares: Floats, tag_of_state: Ids, tags: Ids) -> Floats:
    """For each word, the summed shares of the candidates that read as its tag."""
    sums, word = np.zeros(len(tags)), 0
    for candidate in range(len(shares)):  # a loop for each word would be mispredicted
        agrees = tag_of_state[lattice.states[candidate]] == tags[word]
        sums[word] = min(sums[word] + agrees * shares[candidate], 1.0)
        word += candidate + 1 == lattice.word_starts[word + 1]
    return sums


@kernel
def _penalise_unusual(given: Lattice, usual: Lattice) -> None:
    """Leave a trace of each given candidate's probability, if it is not one of the usual ones."""
    for word in range(len(given.word_starts) - 1):
        for candidate in range(given.word_starts[word], given.word_starts[word + 1]):
            is_usual = False
            for other in range(usual.word_starts[word], usual.word_starts[word + 1]):
                is_usual |= usual.states[other] == given.states[candidate]
            given.scores[candidate] += 0.0 if is_usual else _LOG_TRACE

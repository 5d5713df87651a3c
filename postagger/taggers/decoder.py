"""From a batch of words to labels and probabilities: the arrays beneath `Tagger`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Floats, Ids, row_runs, rows_of
from postagger.basics.batch import Batch
from postagger.lattice import sparse
from postagger.lattice.sparse import Lattice
from postagger.taggers.model import Model
from postagger.taggers.word_cache import Lexicon, WordCache

_WORDS_AT_ONCE = 1 << 15  # bounds the lattice, and how far a cache can overfill
# A label that is not among its word's candidates keeps a billionth of its probability. So every
# labelling has a finite score, and searching the candidates alone finds the model's best.
_LOG_TRACE = float(np.log(1e-9))


class Decoded(NamedTuple):
    labels: Ids  # (words,)
    confidence: Floats | None  # (words,) the probability of each word's tag


class Decoder:
    """A model, a lexicon and their caches of words. Safe across threads and forks."""

    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self.model, self.lexicon = model, lexicon
        self._idle: list[WordCache] = []

    def decode(self, batch: Batch, tag_of_label: Ids | None) -> Decoded:
        """The best labels; with `tag_of_label`, also the probability of the tags they read as."""
        if len(batch.markup):
            return self._decode_around_markup(batch, tag_of_label)
        starts = batch.sentence_starts
        if starts[-1] <= _WORDS_AT_ONCE:
            return self._decode_run(batch, tag_of_label)
        runs = [
            self._decode_run(batch.sentences(first, last), tag_of_label)
            for first, last in row_runs(starts, _WORDS_AT_ONCE)
        ]
        confidences = [run.confidence for run in runs if run.confidence is not None]
        labels = np.concatenate([run.labels for run in runs])
        return Decoded(labels, np.concatenate(confidences) if confidences else None)

    def tag_probabilities(self, sentence: Batch, tag_of_label: Ids) -> Floats:
        """(words, tags)"""
        lattice = self._lattice(sentence)
        shape = (len(lattice.word_starts) - 1, int(tag_of_label.max()) + 1)
        cells = rows_of(lattice.word_starts) * shape[1] + self._tags(lattice, tag_of_label)
        sums = np.bincount(cells, sparse.marginals(lattice, self.model.chain), shape[0] * shape[1])
        return np.minimum(sums.reshape(shape), 1.0)

    def nbest(self, sentence: Batch, tag_of_label: Ids, n: int) -> tuple[Ids, Floats]:
        """(n, words) tags, and their log probabilities."""
        lattice = self._lattice(sentence)
        tags, weights = sparse.nbest(
            lattice, self.model.chain, self._tags(lattice, tag_of_label), n
        )
        return tags, weights - self._log_normaliser(lattice)

    def log_probability(self, sentence: Batch, allowed: list[Ids]) -> float:
        """The summed probability of the paths on which each word has one of its allowed labels."""
        usual = self._lattice(sentence)
        given = self._with_cache(lambda cache: cache.lattice_of(sentence, allowed))
        states = len(self.model.state_labels)
        given_cells, usual_cells = (
            rows_of(x.word_starts) * states + x.states for x in (given, usual)
        )
        given.scores[~np.isin(given_cells, usual_cells)] += _LOG_TRACE
        return float(sparse.log_totals(given, self.model.chain)[0] - self._log_normaliser(usual))

    def best_among(self, batch: Batch, allowed: list[Ids]) -> Ids:
        """The best labels, when each word must have one of its allowed ones."""
        lattice = self._with_cache(lambda cache: cache.lattice_of(batch, allowed))
        return self.model.state_labels[lattice.states[sparse.best_paths(lattice, self.model.chain)]]

    def _log_normaliser(self, lattice: Lattice) -> float:
        conditional = self.model.conditional
        return float(sparse.log_totals(lattice, self.model.chain)[0]) if conditional else 0.0

    def _tags(self, lattice: Lattice, tag_of_label: Ids) -> Ids:
        return tag_of_label[self.model.state_labels].take(lattice.states)

    def _lattice(self, batch: Batch) -> Lattice:
        return self._with_cache(lambda cache: cache.lattice(batch))

    def _with_cache(self, work: Callable[[WordCache], Lattice]) -> Lattice:
        """Lend a cache. There is no lock to be held across a fork: pop and append are atomic."""
        try:
            cache = self._idle.pop()
        except IndexError:
            cache = WordCache(self.model, self.lexicon)
        lattice = work(cache)  # an interruption here drops the cache, which may be half updated
        if not cache.is_full:
            self._idle.append(cache)
        return lattice

    def _decode_run(self, batch: Batch, tag_of_label: Ids | None) -> Decoded:
        lattice = self._lattice(batch)
        path = sparse.best_paths(lattice, self.model.chain)
        labels = self.model.state_labels.take(lattice.states.take(path))
        if tag_of_label is None:
            return Decoded(labels, None)
        tags, words = self._tags(lattice, tag_of_label), rows_of(lattice.word_starts)
        agreeing = sparse.marginals(lattice, self.model.chain) * (tags == tags[path].take(words))
        return Decoded(labels, np.minimum(np.bincount(words, agreeing, len(path)), 1.0))

    def _decode_around_markup(self, batch: Batch, tag_of_label: Ids | None) -> Decoded:
        """Move each word of markup to a sentence of its own at the end, and its answer back."""
        words, starts, markup = batch
        order = np.concatenate([np.delete(np.arange(starts[-1]), markup), markup])
        starts = starts - np.searchsorted(markup, starts)
        starts = np.concatenate([starts, starts[-1] + 1 + np.arange(len(markup))])
        labels, confidence = self.decode(Batch(words.take(order), starts), tag_of_label)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        return Decoded(labels[places], None if confidence is None else confidence[places])

"""Work that depends only on a word's spelling, done once for each distinct word."""

from collections.abc import Callable, Mapping

import numpy as np

from postagger.basics.arrays import Array, Floats32, Ids, Indices, grown
from postagger.basics.batch import SEPARATOR, Batch, Spans
from postagger.basics.jit import kernel
from postagger.basics.numbering import Numbering
from postagger.basics.typography import normalise
from postagger.lattice.sparse import Lattice
from postagger.taggers.model import Model
from postagger.taggers.spelling import Spellings

Lexicon = Mapping[str, Ids]  # a normalised word's allowed labels
Pins = list[tuple[int, Ids]]  # words by their place, each with its allowed labels

MOST_BYTES = 88 << 20
_FEW_WORDS = 2048
_OVERHEAD_BYTES = 300  # for each word, in the hash table and arrays that have room to grow

at = np.uint64  # an unsigned index spares numba's test for a negative one


class WordCache:
    """Each word's candidates and vectors, by word id. For one thread at a time."""

    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self._model, self._lexicon = model, lexicon
        self._numbering = Numbering()
        self._size = self._capacity = 0
        self._starts: Indices = np.zeros(1, np.int64)  # (words + 1,) into states and scores
        self._states: Ids = np.empty(0, np.int32)
        self._scores: Floats32 = np.empty(0, np.float32)
        self._vectors: Array = np.empty(0)

    @property
    def is_full(self) -> bool:
        return self._size > self._capacity

    def lattice(self, batch: Batch) -> Lattice:
        return self._lattice(self._ids(batch), batch.sentence_starts, prune=True)

    def lattice_of(self, batch: Batch, allowed: list[Ids]) -> Lattice:
        """The lattice with exactly these labels for each word, however implausible they are."""
        word_ids = self._ids(batch).astype(np.int64)
        words = self._numbering.spans().take(word_ids)
        tokens = WordCache(self._model, {})
        tokens._extend(words, lambda joined, some: list(enumerate(allowed[some])))
        ids = np.arange(len(allowed), dtype=np.int32)
        return tokens._lattice(ids, batch.sentence_starts, prune=False)

    def _ids(self, batch: Batch) -> Ids:
        ids = self._numbering.add(batch.words)
        if len(self._numbering) > self._size:
            self._extend(self._numbering.spans(self._size), self._pins)
            each = self._vectors.strides[0] + _OVERHEAD_BYTES
            self._capacity = (MOST_BYTES - self._numbering.size_in_bytes) // each
        return ids

    def _lattice(self, ids: Ids, sentence_starts: Indices, *, prune: bool) -> Lattice:
        lattice = Lattice(sentence_starts, *_gather(ids, self._starts, self._states, self._scores))
        if not len(ids):
            return lattice
        return self._model.score_in_context(lattice, ids, self._vectors, prune=prune)

    def _pins(self, joined: str, some: slice) -> Pins:
        words = joined.split(SEPARATOR) if self._lexicon else []
        return [(n, self._lexicon[word]) for n, word in enumerate(words) if word in self._lexicon]

    def _extend(self, words: Spans, pins: Callable[[str, slice], Pins]) -> None:
        step = self._model.words_at_once
        for first in range(0, len(words.starts), step):
            some = slice(first, first + step)
            joined = normalise(words.take(some).joined())
            self._analyse(Spellings.of(joined), pins(joined, some))

    def _analyse(self, words: Spellings, pins: Pins) -> None:
        model, size = self._model, self._size + len(words.keys)
        analysis = model.analyse(words)
        ranking = analysis.plausibility.copy() if pins else analysis.plausibility
        for word, allowed in pins:
            ranking[word, allowed] = np.inf
        self._starts = grown(self._starts, size + 1)
        starts = self._starts[self._size : size + 1]
        owners, labels = _choose(ranking, model.margin, model.most_candidates, starts)
        states, scores = model.score_alone(analysis, owners, labels)

        filled = int(starts[0])
        self._states = _appended(self._states, filled, states)
        self._scores = _appended(self._scores, filled, scores)
        if size > len(self._vectors) >= _FEW_WORDS:
            # Take all the room at once: it costs nothing until it is used, and copying it would.
            self._vectors = grown(self._vectors, self._capacity + _FEW_WORDS)
        self._vectors = _appended(self._vectors, self._size, analysis.vectors)
        self._size = size


def _appended(array: Array, filled: int, rows: Array) -> Array:
    if not filled:
        return rows
    array = grown(array, filled + len(rows))
    array[filled : filled + len(rows)] = rows
    return array


@kernel(fastmath={"nnan"})  # so that the maximum is vectorised
def _choose(ranking: Floats32, margin: float, most: int, starts: Indices) -> tuple[Ids, Ids]:
    """The (word, label) candidates: a word's `most` best within `margin`, or all that rank inf.

    Fills `starts[1:]`, counting on from `starts[0]`.
    """
    owners, labels = np.empty(ranking.size + 1, np.int32), np.empty(ranking.size + 1, np.int32)
    end = 0
    for word in range(len(ranking)):
        start, best = end, ranking[word, 0]
        for label in range(ranking.shape[1]):
            best = ranking[word, label] if ranking[word, label] > best else best
        floor = best - np.float32(margin)
        for label in range(ranking.shape[1]):
            labels[at(end)] = label  # written every time: a branch here would be mispredicted
            end += int(ranking[word, label] >= floor)
        if end - start > most and best < np.inf:
            found, end = end, start
            for next_ in range(start, found):  # an insertion sort that lets the worst fall off
                label, place = labels[next_], end
                while place > start and ranking[word, labels[place - 1]] < ranking[word, label]:
                    labels[place] = labels[place - 1]
                    place -= 1
                labels[place] = label
                end = min(end + 1, start + most)
        for candidate in range(start, end):
            owners[candidate] = word
        starts[word + 1] = starts[0] + end
    return owners[:end], labels[:end]


@kernel
def _gather(
    ids: Ids, known_starts: Indices, known_states: Ids, known_scores: Floats32
) -> tuple[Indices, Ids, Floats32]:
    """Copy each word's candidates, with no loop whose length would be mispredicted."""
    word_starts = np.empty(len(ids) + 1, np.int64)
    word_starts[0] = total = 0
    for word in range(len(ids)):
        total += known_starts[at(ids[word] + 1)] - known_starts[at(ids[word])]
        word_starts[word + 1] = total
    # First, `states` holds the step from each candidate's source to the next one's.
    states, scores = np.empty(total, np.int32), np.empty(total, np.float32)
    for candidate in range(total):
        states[candidate] = 1
    source = 0
    for word in range(len(ids)):
        states[at(word_starts[word])] = known_starts[at(ids[word])] - source
        source = known_starts[at(ids[word] + 1)] - 1
    source = 0
    for candidate in range(total):
        source += states[candidate]
        states[candidate], scores[candidate] = known_states[at(source)], known_scores[at(source)]
    return word_starts, states, scores

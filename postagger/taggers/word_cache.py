"""Work that depends only on a word's spelling, done once for each distinct word."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from postagger.basics.arrays import Array, Floats32, Ids, Indices, grown, rows_of
from postagger.basics.batch import SEPARATOR, Batch, Spans
from postagger.basics.jit import kernel
from postagger.basics.numbering import Numbering
from postagger.basics.typography import normalise
from postagger.lattice.sparse import Lattice
from postagger.taggers.model import Model
from postagger.taggers.spelling import Spellings

Lexicon = Mapping[str, Ids]  # a normalised word's allowed labels
Pins = Iterable[tuple[int, Ids]]  # words by their place, each with its allowed labels

MOST_BYTES = 96 << 20
_CELLS_AT_ONCE = 1 << 16  # (words x labels), to stay inside the processor's cache
_OVERHEAD_BYTES = 200  # for each word, in the hash table and arrays that have room to grow

at = np.uint64  # an unsigned index spares numba's test for a negative one


class WordCache:
    """Each word's candidates and vectors, by word id. For one thread at a time."""

    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self._model, self._lexicon = model, lexicon
        self._numbering = Numbering()
        self._size = 0
        self._starts: Indices = np.zeros(1, np.int64)  # (words + 1,) into states and scores
        self._states: Ids = np.empty(0, np.int32)
        self._scores: Floats32 = np.empty(0, np.float32)
        self._vectors: Array = np.empty(0)

    @property
    def is_full(self) -> bool:
        each = self._vectors.strides[0] + _OVERHEAD_BYTES
        return self._size * each + self._numbering.size_in_bytes > MOST_BYTES

    def lattice(self, batch: Batch) -> Lattice:
        return self._lattice(self._ids(batch), batch.sentence_starts, prune=True)

    def lattice_of(self, batch: Batch, allowed: list[Ids]) -> Lattice:
        """The lattice with exactly these labels for each word, however implausible they are."""
        word_ids = self._ids(batch).astype(np.int64)
        words = self._numbering.spans().take(word_ids)
        tokens = WordCache(self._model, {})
        tokens._extend(words, lambda joined, some: enumerate(allowed[some]))
        ids = np.arange(len(allowed), dtype=np.int32)
        return tokens._lattice(ids, batch.sentence_starts, prune=False)

    def _ids(self, batch: Batch) -> Ids:
        ids = self._numbering.add(batch.words)
        if len(self._numbering) > self._size:
            self._extend(self._numbering.spans(self._size), self._pins)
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
        step = max(_CELLS_AT_ONCE // len(self._model.state_labels), 1024)
        for first in range(0, len(words.starts), step):
            some = slice(first, first + step)
            joined = normalise(words.take(some).joined())
            self._analyse(Spellings.of(joined), pins(joined, some))

    def _analyse(self, words: Spellings, pins: Pins) -> None:
        model, count = self._model, len(words.keys)
        analysis = model.analyse(words)
        ranking, most = analysis.plausibility, model.most_candidates
        for word, allowed in pins:
            if ranking is analysis.plausibility:
                ranking = ranking.copy()
            ranking[word] = -np.inf
            ranking[word, allowed] = 0
            most = max(most, len(allowed))
        starts, labels = np.empty(count + 1, np.int64), np.empty(count * most + 1, np.int32)
        limits = np.where(ranking.min(axis=1) == -np.inf, most, model.most_candidates)
        _choose(ranking, model.margin, limits, starts, labels)
        states, scores = model.score_alone(analysis, rows_of(starts), labels[: starts[-1]])

        filled = int(self._starts[self._size])
        self._starts = _appended(self._starts, self._size + 1, starts[1:] + filled)
        self._states = _appended(self._states, filled, states)
        self._scores = _appended(self._scores, filled, scores)
        self._vectors = _appended(self._vectors, self._size, analysis.vectors)
        self._size += count


def _appended(array: Array, filled: int, rows: Array) -> Array:
    if not filled:
        return rows
    array = grown(array, filled + len(rows))
    array[filled : filled + len(rows)] = rows
    return array


@kernel
def _choose(
    ranking: Floats32, margin: float, limits: Indices, starts: Indices, labels: Ids
) -> None:
    """Keep each word's best labels, in order, if they are within `margin` of its best."""
    starts[0] = 0
    for word in range(len(ranking)):
        best = ranking[word, 0]
        for label in range(ranking.shape[1]):
            best = max(best, ranking[word, label])
        start = end = starts[word]
        for label in range(ranking.shape[1]):
            if ranking[word, label] >= best - margin:
                place = end
                while place > start and ranking[word, labels[place - 1]] < ranking[word, label]:
                    labels[place] = labels[place - 1]
                    place -= 1
                labels[place] = label
                end = min(end + 1, start + limits[word])
        starts[word + 1] = end


@kernel
def _gather(
    ids: Ids, known_starts: Indices, known_states: Ids, known_scores: Floats32
) -> tuple[Indices, Ids, Floats32]:
    word_starts = np.empty(len(ids) + 1, np.int64)
    word_starts[0] = total = 0
    for word in range(len(ids)):
        total += known_starts[at(ids[word] + 1)] - known_starts[at(ids[word])]
        word_starts[word + 1] = total
    states, scores = np.empty(total, np.int32), np.empty(total, np.float32)
    for word in range(len(ids)):
        source, candidate = known_starts[at(ids[word])], word_starts[word]
        while candidate < word_starts[word + 1]:
            states[at(candidate)] = known_states[at(source)]
            scores[at(candidate)] = known_scores[at(source)]
            source, candidate = source + 1, candidate + 1
    return word_starts, states, scores

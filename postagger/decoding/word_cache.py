"""Work that depends only on a word's spelling, done once for each distinct word."""

import weakref

import numpy as np

from postagger.decoding.candidates import choose, gather
from postagger.decoding.model import Model, Rescorer, Shortlists
from postagger.decoding.pins import Lexicon, Pins
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Ids, Indices, grown
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.lattice.sparse import Lattice
from postagger.text.text import Text

MOST_BYTES = 88 << 20
_MOST_LETTERS = 8 << 20
_OVERHEAD_BYTES = 300  # for each word, in the hash table and arrays that have room to grow


def capacity(model: Model) -> int:
    """How many words a cache holds."""
    return MOST_BYTES // (model.row_bytes + _OVERHEAD_BYTES)


class WordCache:
    """Words met so far, analysed; when full, it drops the newer half. For one thread at a time."""

    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self._lexicon, self._capacity = lexicon, capacity(model)
        # All the room is taken at once: it costs nothing until it is used, and copying it would.
        self._numbering, self._analysed = Numbering(), _AnalysedWords(model, self._capacity)
        self.is_overfull = False  # by a single text: it should not be kept
        self._latest: tuple[weakref.ref[Text], Ids] | None = None

    def lattice(self, text: Text) -> Lattice:
        ids = self._ids(text.words)
        self._latest = weakref.ref(text), ids
        return self._analysed.lattice(ids, text.sentence_starts, prune=True)

    def best_labels(self, sentence: Spans) -> Ids:
        ids, analysed = self._ids(sentence), self._analysed
        return analysed.model.best_labels(ids, analysed.shortlists, analysed.rows)

    def rescored(self, text: Text, lattice: Lattice, score: Rescorer) -> Lattice:
        # As a rule it has just been tagged, and need not be numbered again.
        latest = self._latest
        ids = latest[1] if latest and latest[0]() is text else self._ids(text.words)
        return score(lattice, ids, self._analysed.rows)

    def _ids(self, words: Spans) -> Ids:
        """Each word's place in the cache. Those that are new are analysed."""
        analysed, ids = self._analysed, self._numbering.add(words)
        if len(self._numbering) > analysed.count:
            if self._is_full():
                # Common words tend to come first, so it pays to keep the earliest, if they fit.
                for kept in (min(analysed.count, self._capacity // 2), 0):
                    self._keep_first(kept)
                    ids, self.is_overfull = self._numbering.add(words), self._is_full()
                    if not self.is_overfull:
                        break
            analysed.extend(self._numbering.spans(analysed.count), self._lexicon)
        return ids

    def _keep_first(self, count: int) -> None:
        kept = self._numbering.spans().take(slice(count))
        self._numbering, self._analysed.count, self._latest = Numbering(), count, None
        self._numbering.add(kept)

    def _is_full(self) -> bool:
        numbering = self._numbering
        return len(numbering) > self._capacity or numbering.size_in_bytes > _MOST_LETTERS


def pinned_lattice(model: Model, text: Text, pins: Pins) -> Lattice:
    """The lattice with exactly these labels for each word, however implausible they are."""
    analysed = _AnalysedWords(model, text.word_count)
    analysed.extend(text.words, pins)
    ids = np.arange(text.word_count, dtype=np.int32)
    return analysed.lattice(ids, text.sentence_starts, prune=False)


class _AnalysedWords:
    """Each word's candidates, and the model's row for it."""

    def __init__(self, model: Model, room: int) -> None:
        self.model, self.count = model, 0
        self.rows = np.empty((room, model.row_bytes), np.int8)
        self.shortlists = Shortlists(
            np.zeros(room + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32)
        )

    def extend(self, words: Spans, allowed: Lexicon | Pins) -> None:
        model = self.model
        for done in range(0, len(words.starts), model.words_at_once):
            some = slice(done, done + model.words_at_once)
            spellings = Spellings.of_words(words.data, words.starts[some], words.ends[some])
            pins = allowed.take(some) if isinstance(allowed, Pins) else allowed.pins(spellings)
            first, last = self.count, self.count + len(spellings.keys)
            self._make_room(last)
            analysis = model.analyse(spellings, self.rows[first:last])
            choose(analysis, model.candidates, pins, self.shortlists, first)
            self.count = last

    def lattice(self, ids: Ids, sentence_starts: Indices, *, prune: bool) -> Lattice:
        word_starts, states, scores = gather(ids, *self.shortlists)
        lattice = Lattice(sentence_starts, word_starts, states, scores)
        return self.model.score_in_context(lattice, ids, self.rows, prune=prune)

    def _make_room(self, words: int) -> None:
        starts, states, scores = self.shortlists
        labels = self.model.candidates.states.shape[1]
        room = starts.item(self.count) + (words - self.count) * labels
        if words > len(self.rows) or room > len(states):
            self.rows = grown(self.rows, words)
            starts = grown(starts, len(self.rows) + 1)
            self.shortlists = Shortlists(starts, grown(states, room), grown(scores, room))

"""Work that depends only on a word's spelling, done once for each distinct word."""

from collections.abc import Callable

import numpy as np

from postagger.decoding.model import Model
from postagger.decoding.pins import Lexicon, Pins
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Floats32, Ids, Indices, grown
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.lattice.sparse import Lattice
from postagger.text.text import Text
from postagger.text.typography import normalise

MOST_BYTES = 88 << 20
_MOST_LETTERS = 8 << 20
_OVERHEAD_BYTES = 300  # for each word, in the hash table and arrays that have room to grow


def capacity(model: Model) -> int:
    """How many words a cache holds."""
    return MOST_BYTES // (model.row_bytes + _OVERHEAD_BYTES)


class WordCache:
    """The words met so far, analysed; when full, it starts afresh. For one thread at a time."""

    def __init__(self, model: Model, lexicon: Lexicon) -> None:
        self._lexicon, self._capacity = lexicon, capacity(model)
        # All the room is taken at once: it costs nothing until it is used, and copying it would.
        self._numbering, self._analysed = Numbering(), _Analysed(model, self._capacity)
        self.is_overfull = False  # by a single batch: it should not be kept

    def lattice(self, batch: Text) -> Lattice:
        analysed, ids = self._analysed, self._numbering.add(batch.words)
        if len(self._numbering) > analysed.count:
            if self._is_full():
                self._numbering, analysed.count = Numbering(), 0
                ids = self._numbering.add(batch.words)
                self.is_overfull = self._is_full()
            analysed.extend(self._numbering.spans(analysed.count), self._lexicon.pins)
        return analysed.lattice(ids, batch.sentence_starts, prune=True)

    def _is_full(self) -> bool:
        numbering = self._numbering
        return len(numbering) > self._capacity or numbering.size_in_bytes > _MOST_LETTERS


def pinned_lattice(model: Model, batch: Text, pins: Pins) -> Lattice:
    """The lattice with exactly these labels for each word, however implausible they are."""
    analysed = _Analysed(model, len(pins.entries))
    analysed.extend(batch.words, lambda spellings, some: pins._replace(entries=pins.entries[some]))
    ids = np.arange(analysed.count, dtype=np.int32)
    return analysed.lattice(ids, batch.sentence_starts, prune=False)


class _Analysed:
    """Each word's candidates, and the model's row for it."""

    def __init__(self, model: Model, room: int) -> None:
        self._model, self.count = model, 0
        self._rows = np.empty((room, model.row_bytes), np.int8)
        self._starts: Indices = np.zeros(room + 1, np.int64)  # into states and scores
        self._states: Ids = np.empty(0, np.int32)
        self._scores: Floats32 = np.empty(0, np.float32)

    def extend(self, words: Spans, pins_of: Callable[[Spellings, slice], Pins]) -> None:
        model, first, count = self._model, self.count, len(words.starts)
        labels = model.candidates.states.shape[1]
        self._rows = grown(self._rows, first + count)
        self._starts = grown(self._starts, first + count + 1)
        for done in range(0, count, model.words_at_once):
            some = slice(done, min(done + model.words_at_once, count))
            spellings = Spellings.of(normalise(words.take(some).joined()))
            room = self._starts.item(first + done) + (some.stop - done) * labels
            self._states, self._scores = grown(self._states, room), grown(self._scores, room)
            analysis = model.analyse(spellings, self._rows[first + done : first + some.stop])
            given = (*analysis, *model.candidates, *pins_of(spellings, some))
            _choose(*given, self._starts[first + done :], self._states, self._scores)
        self.count += count

    def lattice(self, ids: Ids, sentence_starts: Indices, *, prune: bool) -> Lattice:
        lattice = Lattice(sentence_starts, *_gather(ids, self._starts, self._states, self._scores))
        return self._model.score_in_context(lattice, ids, self._rows, prune=prune)


@kernel(fastmath={"nnan"})  # so that the maximum is vectorised
def _choose(
    plausibility: Floats32,
    classes: Ids,
    in_logs: bool,
    odds: float,
    most: int,
    state_table: Ids,
    state_scores: Floats32,
    entries: Ids,
    entry_starts: Indices,
    entry_labels: Ids,
    starts: Indices,
    states: Ids,
    scores: Floats32,
) -> None:
    """Append each word's candidates: its pinned labels, or its `most` best within `odds`."""
    labels, margin = np.empty(plausibility.shape[1] + 1, np.int32), np.log(odds)
    for word in range(len(plausibility)):
        count = 0
        if len(entries) and entries[word] >= 0:
            for pin in range(entry_starts[entries[word]], entry_starts[entries[word] + 1]):
                labels[count] = entry_labels[pin]
                count += 1
        else:
            best = plausibility[word, 0]
            for label in range(plausibility.shape[1]):
                best = plausibility[word, label] if plausibility[word, label] > best else best
            floor, found = np.float32(best - margin if in_logs else best / odds), 0
            for label in range(state_table.shape[1]):
                labels[unsigned(found)] = (
                    label  # written every time: a branch would be mispredicted
                )
                found += int(plausibility[word, label] >= floor)
            count = found if found <= most else 0
            for next_ in range(count, found):  # an insertion sort that lets the worst fall off
                label, place = labels[next_], count
                while place and plausibility[word, labels[place - 1]] < plausibility[word, label]:
                    labels[place] = labels[place - 1]
                    place -= 1
                labels[place] = label
                count = min(count + 1, most)
        for offset in range(count):
            state = states[starts[word] + offset] = state_table[classes[word], labels[offset]]
            score = plausibility[word, labels[offset]]
            score = score if in_logs else np.log(score)
            scores[starts[word] + offset] = score + state_scores[state]
        starts[word + 1] = starts[word] + count


@kernel
def _gather(
    ids: Ids, known_starts: Indices, known_states: Ids, known_scores: Floats32
) -> tuple[Indices, Ids, Floats32]:
    """Copy each word's candidates, with no loop whose length would be mispredicted."""
    word_starts = np.empty(len(ids) + 1, np.int64)
    word_starts[0] = total = 0
    for word in range(len(ids)):
        total += known_starts[unsigned(ids[word] + 1)] - known_starts[unsigned(ids[word])]
        word_starts[word + 1] = total
    # First, `states` holds the step from each candidate's source to the next one's.
    states, scores = np.empty(total, np.int32), np.empty(total, np.float32)
    for candidate in range(total):
        states[candidate] = 1
    source = 0
    for word in range(len(ids)):
        states[unsigned(word_starts[word])] = known_starts[unsigned(ids[word])] - source
        source = known_starts[unsigned(ids[word] + 1)] - 1
    source = 0
    for candidate in range(total):
        source += states[candidate]
        states[candidate], scores[candidate] = (
            known_states[unsigned(source)],
            known_scores[unsigned(source)],
        )
    return word_starts, states, scores

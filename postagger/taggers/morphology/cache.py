"""What has been worked out for each distinct word and label, and for each distinct analysis."""

import numpy as np

from postagger.kernels.arrays import Array, Ids, Indices, appended
from postagger.kernels.jit import kernel
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.network.choices import NO_ANSWER
from postagger.taggers.morphology.backoff import Outcomes
from postagger.taggers.morphology.questions import QUESTIONS

_MOST_ANALYSES, _MOST_OPTIONS, _MOST_LETTERS = 200_000, 2 << 20, 4 << 20
_QUESTIONS = len(QUESTIONS)


class AnalysisCache:
    """For one thread at a time. A *pair* is a word with a label."""

    def __init__(self) -> None:
        self.words, self.lemmas = Numbering(), Numbering()
        self.pairs, self.analyses = Numbering(), Numbering()
        self.word_keys: Indices = np.empty(0, np.int64)  # (pairs,) folded
        self.lemma_ids: Ids = np.empty(0, np.int32)  # (analyses,)
        # A row for each question of each pair. Its `shares` are the logs that context adds to.
        self._options = Outcomes(np.zeros(1, np.int64), np.empty(0, np.int32), np.empty(0, "f"))
        self._rows = 0

    def is_overfull(self) -> bool:
        return (
            max(len(self.pairs), len(self.analyses)) > _MOST_ANALYSES
            or self._options.starts.item(self._rows) > _MOST_OPTIONS
            or self.words.size_in_bytes > _MOST_LETTERS
        )

    def add_pairs(self, word_keys: Indices, options: Outcomes) -> None:
        starts, ids, scores = self._options
        filled = starts.item(self._rows)
        self.word_keys = appended(self.word_keys, self._rows // _QUESTIONS, word_keys)
        self._options = Outcomes(
            appended(starts, self._rows + 1, options.starts[1:] + filled),
            appended(ids, filled, options.ids),
            appended(scores, filled, options.shares),
        )
        self._rows += len(options.starts) - 1

    def open_options(self, pairs: Ids) -> tuple[Indices, Ids]:
        """Where each word's options start, and the options, of the questions that have several."""
        return _open_options(self._options, pairs)

    def best_options(self, pairs: Ids, context: Array) -> Ids:
        """(words, 1 + questions) the pair and its answers, given the scores of `open_options`."""
        return _best_options(self._options, pairs, context)


def numbered_rows(numbering: Numbering, table: Ids) -> tuple[Ids, Ids]:
    """The id of each row of the table, and the rows that were new."""
    known, width = len(numbering), table.shape[1]
    ids = numbering.add(Spans.of_numbers(table.ravel(), np.arange(0, table.size + 1, width)))
    return ids, rows_in(numbering, width)[known:]


def rows_in(numbering: Numbering, width: int) -> Ids:
    return numbering.spans().data[: numbering.size_in_bytes].view(np.int32).reshape(-1, width)


@kernel
def _open_options(options: Outcomes, pairs: Ids) -> tuple[Indices, Ids]:
    word_starts, starts = np.empty(len(pairs) + 1, np.int64), options.starts
    word_starts[0] = total = 0
    for word in range(len(pairs)):
        for row in range(pairs[word] * _QUESTIONS, (pairs[word] + 1) * _QUESTIONS):
            size = starts[row + 1] - starts[row]
            total += size * (size > 1)
        word_starts[word + 1] = total
    found, filled = np.empty(total, np.int32), 0
    for word in range(len(pairs)):
        if word_starts[word + 1] > filled:
            for row in range(pairs[word] * _QUESTIONS, (pairs[word] + 1) * _QUESTIONS):
                if starts[row + 1] - starts[row] > 1:
                    for place in range(starts[row], starts[row + 1]):
                        found[filled] = options.ids[place]
                        filled += 1
    return word_starts, found


@kernel
def _best_options(options: Outcomes, pairs: Ids, context: Array) -> Ids:
    answers, used = np.empty((len(pairs), 1 + _QUESTIONS), np.int32), 0
    for word in range(len(pairs)):
        answers[word, 0] = pairs[word]
        for question in range(_QUESTIONS):
            row = pairs[word] * _QUESTIONS + question
            first, last = options.starts[row], options.starts[row + 1]
            answer, best = options.ids[first] if first < last else NO_ANSWER, -np.inf
            for place in range(first, last if last - first > 1 else first):
                score = options.shares[place] + context[used]
                used += 1
                if score > best:
                    answer, best = options.ids[place], score
            answers[word, 1 + question] = answer
    return answers

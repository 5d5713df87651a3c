"""What has been worked out for each distinct word and label, and for each distinct analysis."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats32, Ids, Indices, appended, grown, starts_of
from postagger.kernels.column import Column
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.numbering import Numbering
from postagger.network.choices import NO_ANSWER
from postagger.taggers.morphology.backoff import Outcomes
from postagger.taggers.morphology.questions import QUESTIONS

_MOST_ANALYSES, _MOST_OPTIONS, _MOST_LETTERS = 140_000, 2 << 20, 4 << 20
_QUESTIONS, _NONE = len(QUESTIONS), -1


class RowNumbering:
    """Numbers distinct rows of ids, of which few share their first.

    Those that do are chained, which is several times faster than hashing them.
    """

    def __init__(self, width: int) -> None:
        self.rows: Ids = np.empty((0, width), np.int32)  # with room to spare
        self.count = 0
        self._firsts: Ids = np.empty(0, np.int32)  # for each first id
        self._nexts: Ids = np.empty(0, np.int32)  # for each row

    def add(self, table: Ids, first_ids: int) -> tuple[Ids, Ids]:
        """Each row's number, and the rows that were new. All first ids are below `first_ids`."""
        known, chains, ids = self.count, len(self._firsts), np.empty(len(table), np.int32)
        self._firsts = grown(self._firsts, first_ids)
        self._firsts[chains:] = _NONE
        self.rows, self._nexts = (grown(x, known + len(table)) for x in (self.rows, self._nexts))
        self.count = _number_rows(table, self._firsts, self._nexts, self.rows, known, ids)
        return ids, self.rows[known : self.count]


class _Shortlists(NamedTuple):
    settled: Ids  # (pairs, questions) the only option, or NO_ANSWER
    starts: Indices  # (pairs + 1,) into the others: the options of the questions that have several
    options: Ids
    questions: Ids
    scores: Floats32  # context adds to them


class AnalysisCache:
    """For one thread at a time. A *pair* is a word and a label; an *analysis* adds its answers."""

    def __init__(self) -> None:
        self.words, self.lemmas = Numbering(), Numbering()
        self.pairs, self.analyses = RowNumbering(2), RowNumbering(1 + _QUESTIONS)
        self.word_keys: Indices = np.empty(0, np.int64)  # (pairs,) folded
        self.lemma_ids: Ids = np.empty(0, np.int32)  # (lemmatised,)
        self.lemmatised = 0  # the analyses whose lemmas have been worked out
        self._places: Ids = np.empty(0, np.int32)  # scratch for each lemma
        none, settled = np.empty(0, np.int32), np.empty((0, _QUESTIONS), np.int32)
        self._lists = _Shortlists(settled, np.zeros(1, np.int64), none, none, np.empty(0, "f"))

    def is_overfull(self) -> bool:
        return (
            max(self.pairs.count, self.analyses.count) > _MOST_ANALYSES
            or self._lists.starts.item(self.pairs.count) > _MOST_OPTIONS
            or self.words.size_in_bytes > _MOST_LETTERS
        )

    def describe_new_pairs(self, word_keys: Indices, found: Outcomes) -> None:
        """`found` has a row for each question of each."""
        old, known = self._lists, self.pairs.count - len(word_keys)
        sizes, filled = np.diff(found.starts), old.starts.item(known)
        settled = np.where(sizes == 1, np.append(found.ids, 0)[found.starts[:-1]], NO_ANSWER)
        is_open = (sizes > 1).repeat(sizes)
        sizes = (sizes * (sizes > 1)).reshape(-1, _QUESTIONS)
        self.word_keys = appended(self.word_keys, known, word_keys)
        self._lists = _Shortlists(
            appended(old.settled, known, settled.reshape(sizes.shape)),
            appended(old.starts, known + 1, starts_of(sizes.sum(axis=1))[1:] + filled),
            appended(old.options, filled, found.ids[is_open]),
            appended(old.questions, filled, np.tile(QUESTIONS, len(sizes)).repeat(sizes.ravel())),
            appended(old.scores, filled, found.shares[is_open]),
        )

    def open_options(self, pairs: Ids) -> tuple[Indices, Ids]:
        """Where each word's options start, and the options, of the questions that have several."""
        starts = self._lists.starts
        word_starts = starts_of(starts[1:].take(pairs) - starts.take(pairs))
        options = np.empty(word_starts[-1], np.int32)
        _copy_options(self._lists, pairs, options)
        return word_starts, options

    def best_options(self, pairs: Ids, context: Floats32) -> Ids:
        """(words, 1 + questions) the pair and its answers, given the scores of `open_options`."""
        answers = np.empty((len(pairs), 1 + _QUESTIONS), np.int32)
        _answer(self._lists, pairs, context, answers)
        return answers

    def lemma_column(self, analyses: Ids) -> Column:
        """In place of the analyses. It holds only its own lemmas, and nothing of other texts."""
        known, used = len(self._places), np.empty(min(len(analyses), len(self.lemmas)), np.int32)
        self._places = grown(self._places, len(self.lemmas))
        self._places[known:] = _NONE
        used = used[: _renumber(analyses, self.lemma_ids, self._places, used)]
        self._places[used] = _NONE
        return Column(self.lemmas.spans().take(used).copied(), analyses)


@kernel
def _number_rows(table: Ids, firsts: Ids, nexts: Ids, rows: Ids, count: int, ids: Ids) -> int:
    for given in range(len(table)):
        chain = unsigned(table[given, 0])
        row, last = firsts[chain], _NONE
        while row != _NONE:
            differs = False
            for column in range(1, table.shape[1]):
                differs |= rows[unsigned(row), column] != table[given, column]
            if not differs:
                break
            row, last = nexts[unsigned(row)], row
        if row == _NONE:
            row, count = count, count + 1
            for column in range(table.shape[1]):
                rows[row, column] = table[given, column]
            nexts[row] = _NONE
            if last == _NONE:  # the commonest tend to come first, and stay first
                firsts[chain] = row
            else:
                nexts[last] = row
        ids[given] = row
    return count


@kernel
def _renumber(analyses: Ids, lemma_ids: Ids, places: Ids, used: Ids) -> int:
    """Replace each analysis by its lemma's place in `used`. Returns how many that lists."""
    count = 0
    for word in range(len(analyses)):
        lemma = unsigned(lemma_ids[unsigned(analyses[word])])
        if places[lemma] == _NONE:
            places[lemma], used[count] = count, lemma
            count += 1
        analyses[word] = places[lemma]
    return count


@kernel
def _copy_options(lists: _Shortlists, pairs: Ids, options: Ids) -> None:
    filled = 0
    for pair in pairs:
        for place in range(lists.starts[unsigned(pair)], lists.starts[unsigned(pair + 1)]):
            options[unsigned(filled)] = lists.options[unsigned(place)]
            filled += 1


@kernel
def _answer(lists: _Shortlists, pairs: Ids, context: Floats32, answers: Ids) -> None:
    used = 0
    for word in range(len(pairs)):
        pair = answers[word, 0] = pairs[word]
        for question in range(_QUESTIONS):
            answers[word, 1 + question] = lists.settled[unsigned(pair), question]
        asked, best, answer = _NONE, np.float32(0), 0
        for place in range(lists.starts[unsigned(pair)], lists.starts[unsigned(pair + 1)]):
            score = lists.scores[unsigned(place)] + context[unsigned(used)]
            is_better = (lists.questions[unsigned(place)] != asked) | (score > best)
            asked, used = lists.questions[unsigned(place)], used + 1
            answer = lists.options[unsigned(place)] if is_better else answer
            best = score if is_better else best
            answers[word, unsigned(1 + asked)] = answer

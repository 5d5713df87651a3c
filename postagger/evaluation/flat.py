"""A whole corpus in memory, as ids: eight bytes a word."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from postagger.basics.errors import InputError
from postagger.corpus import Batched, TaggedBatch
from postagger.kernels.arrays import Array, Ids, Indices, row_runs, starts_of, take_rows
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.text import Text

_WORDS_AT_ONCE = 1 << 15


@dataclass(frozen=True, eq=False)
class FlatCorpus(Batched):
    name: str
    vocabulary: Numbering
    word_ids: Ids  # (words,) into vocabulary
    sentence_starts: Indices  # (sentences + 1,) into words
    tags: list[str]  # may name a tag twice
    tag_ids: Ids  # (words,) into tags

    @classmethod
    def of(cls, batches: Iterable[TaggedBatch], name: str) -> "FlatCorpus":
        vocabulary = Numbering()
        tags: dict[str, int] = {}
        word_ids, tag_ids, lengths = [], [], []
        for batch, labels, names in batches:
            word_ids.append(vocabulary.add(batch.words))
            numbers = [tags.setdefault(tag, len(tags)) for tag in names]
            tag_ids.append(np.array(numbers, np.int32).take(labels))
            lengths.append(np.diff(batch.sentence_starts))
        if not len(vocabulary):
            raise InputError(f"There is no word in {name}: it is empty. Give tagged sentences.")
        starts = starts_of(np.concatenate(lengths))
        words = np.concatenate(word_ids)
        return cls(name, vocabulary, words, starts, list(tags), np.concatenate(tag_ids))

    def __len__(self) -> int:
        return len(self.sentence_starts) - 1

    def runs(self, first: int = 0) -> Iterator[tuple[slice, Text]]:
        """The sentences from `first` on, a few at a time, with the places of their words."""
        for start, end in row_runs(self.sentence_starts[first:], _WORDS_AT_ONCE):
            starts = self.sentence_starts[first + start : first + end + 1]
            places = slice(starts[0], starts[-1])
            yield places, Text(self._spans(places), starts - starts[0])

    def batches(self) -> Iterator[TaggedBatch]:
        """They name only the tags that some word has, as a trainer needs."""
        is_used = np.bincount(self.tag_ids) > 0
        tags = [self.tags[tag] for tag in np.flatnonzero(is_used)]
        labels = np.cumsum(is_used, dtype=np.int32) - 1
        for places, batch in self.runs():
            yield TaggedBatch(batch, labels.take(self.tag_ids[places]), tags)

    def words(self, start: int, end: int) -> list[str]:
        return self._spans(slice(start, end)).strings()

    def sentence_of(self, word: int) -> int:
        return int(np.searchsorted(self.sentence_starts, word, side="right")) - 1

    def take(self, sentences: Array) -> "FlatCorpus":
        words, starts = take_rows(self.sentence_starts, sentences)
        return replace(
            self, word_ids=self.word_ids[words], sentence_starts=starts, tag_ids=self.tag_ids[words]
        )

    def count_by_sentence(self, marked: Array) -> Indices:
        """How many of each sentence's words are marked True."""
        return np.diff(np.searchsorted(np.flatnonzero(marked), self.sentence_starts))

    def sentence_keys(self, vocabulary: Numbering) -> Spans:
        """A string for each sentence, which is the same for the same words of this vocabulary."""
        ids = vocabulary.find(self.vocabulary.spans()).take(self.word_ids)
        return Spans.of_numbers(ids, self.sentence_starts)

    def _spans(self, places: slice) -> Spans:
        return self.vocabulary.spans().take(self.word_ids[places].astype(np.int64))

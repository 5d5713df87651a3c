"""A whole corpus in memory, as ids: eight bytes a word."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from postagger.basics.arrays import Array, Ids, Indices, objects, split_rows, starts_of, take_rows
from postagger.basics.batch import Batch
from postagger.basics.errors import InputError
from postagger.basics.numbering import Numbering
from postagger.basics.sentences import TaggedSentence, collector_paused
from postagger.corpus import Corpus, Sentences, tagged_batches


@dataclass(frozen=True, eq=False)
class FlatCorpus:
    name: str
    vocabulary: Numbering
    word_ids: Ids  # (words,) into vocabulary
    sentence_starts: Indices  # (sentences + 1,) into words
    tags: list[str]  # may name a tag twice
    tag_ids: Ids  # (words,) into tags

    @classmethod
    def of(cls, sentences: Sentences, role: str) -> "FlatCorpus":
        """`role` reads like "the test corpus", and names sentences that came from no file."""
        name = sentences.name if isinstance(sentences, Corpus) else role
        vocabulary = Numbering()
        tags: dict[str, int] = {}
        word_ids, tag_ids, lengths = [], [], []
        for batch, labels, names in tagged_batches(sentences):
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

    @cached_property
    def spellings(self) -> Array:
        """The strings of the vocabulary."""
        return objects(self.vocabulary.spans().strings())

    def batch(self) -> Batch:
        return Batch(
            self.vocabulary.spans().take(self.word_ids.astype(np.int64)), self.sentence_starts
        )

    def words(self, start: int, end: int) -> list[str]:
        return self.vocabulary.spans().take(self.word_ids[start:end].astype(np.int64)).strings()

    def sentence_of(self, word: int) -> int:
        return int(np.searchsorted(self.sentence_starts, word, side="right")) - 1

    def sentences(self) -> list[TaggedSentence]:
        with collector_paused():
            words = split_rows(self.spellings[self.word_ids].tolist(), self.sentence_starts)
            tags = split_rows(objects(self.tags)[self.tag_ids].tolist(), self.sentence_starts)
            return list(map(TaggedSentence, words, tags))

    def take(self, sentences: Array) -> "FlatCorpus":
        words, starts = take_rows(self.sentence_starts, sentences)
        return replace(
            self, word_ids=self.word_ids[words], sentence_starts=starts, tag_ids=self.tag_ids[words]
        )

    def count_by_sentence(self, marked: Array) -> Indices:
        """How many of each sentence's words are marked True."""
        return np.diff(np.searchsorted(np.flatnonzero(marked), self.sentence_starts))

    def word_ids_in(self, other: "FlatCorpus") -> Ids:
        """Each word's id in the other's vocabulary, or ABSENT."""
        return other.vocabulary.find(self.vocabulary.spans()).take(self.word_ids)

    def words_repeated_in(self, other: "FlatCorpus") -> int:
        """How many words are in sentences that the other corpus has too, word for word."""
        theirs = set(_row_bytes(other.word_ids, other.sentence_starts))
        ours = _row_bytes(self.word_ids_in(other), self.sentence_starts)
        return sum(len(row) for row in ours if row in theirs) // self.word_ids.itemsize


def _row_bytes(ids: Ids, starts: Indices) -> list[bytes]:
    data = ids.tobytes()
    return [data[start:end] for start, end in pairwise((starts * ids.itemsize).tolist())]

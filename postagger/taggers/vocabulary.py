"""The words that a tagger was trained on, with their tags."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Array, Floats, Ids, Indices
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import SEPARATOR, Spans, from_utf8, to_utf8
from postagger.text.typography import normalise


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """An entry for each (word, label) that was seen, with its count."""

    joined: str  # the words, with SEPARATOR between them
    words: Ids  # (entries,)
    labels: Ids  # (entries,)
    counts: Indices  # (entries,)

    def __add__(self, other: Vocabulary) -> Vocabulary:
        return Vocabulary(
            self.joined + SEPARATOR + other.joined,
            np.append(self.words, other.words + len(self.frequencies)),
            np.append(self.labels, other.labels),
            np.append(self.counts, other.counts),
        )

    def arrays(self) -> dict[str, Array]:
        return {
            "vocabulary": to_utf8(self.joined),
            "entry_words": self.words,
            "entry_labels": self.labels,
            "entry_counts": self.counts,
        }

    @classmethod
    def read(cls, file: ModelFile, labels: int) -> Vocabulary:
        joined = from_utf8(file.array("vocabulary", np.uint8, None))
        size = joined.count(SEPARATOR) + 1
        words = file.array("entry_words", np.int32, None, below=size)
        if not np.bincount(words, minlength=size).all():
            raise ValueError("a word of its vocabulary has no count")
        counts = file.counts("entry_counts", len(words))
        return cls(
            joined, words, file.array("entry_labels", np.int32, len(words), below=labels), counts
        )

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings.of(self.joined)

    @cached_property
    def frequencies(self) -> Floats:
        return np.bincount(self.words, self.counts, self.joined.count(SEPARATOR) + 1).astype(float)

    @cached_property
    def _numbering(self) -> tuple[Numbering, Ids]:
        numbering = Numbering()
        return numbering, numbering.add(Spans.cut(self.joined))[self.words]

    def tag_counts(self, words: Spans, tag_of_label: Ids) -> Ids:
        """How many different tags each of these words had."""
        numbering, entry_words = self._numbering
        tags = int(tag_of_label.max()) + 1
        pairs = np.unique(entry_words.astype(np.int64) * tags + tag_of_label[self.labels])
        # The extra zero at the end is where ABSENT points.
        counts = np.bincount(pairs // tags, minlength=len(numbering) + 1).astype(np.int32)
        distinct = Numbering()
        ids = distinct.add(words)
        return counts[numbering.find(Spans.cut(normalise(distinct.spans().joined())))][ids]

"""A tagged corpus as integers, and the counts that taggers are built from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.corpus import Corpus, Sentences, tagged_batches
from postagger.kernels.arrays import Array, Ids, Indices, starts_of
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.taggers.vocabulary import Vocabulary
from postagger.text import tagsets
from postagger.text.text import Text
from postagger.text.typography import normalise

if TYPE_CHECKING:
    from postagger.taggers.tagger import Tagger

MOST_TAGS = 5000


@dataclass(frozen=True, eq=False)
class Counts:
    """The emission, transition, start and end counts of a corpus. Those of shards add with `+`.

    Which words get states of their own depends on the whole corpus, so a shard cannot yet tally
    its transitions. It keeps the ids in order, which is smaller than a table of their triples.
    """

    words: list[str]  # sorted, with typography normalised
    tags: list[str]  # sorted
    word_ids: Ids  # (tokens,)
    tag_ids: Ids  # (tokens,)
    sentence_starts: Indices  # (sentences + 1,) into tokens; no sentence is empty

    @classmethod
    def of(cls, corpus: Sentences) -> "Counts":
        words, tags = Numbering(), Numbering()
        word_ids, tag_ids, lengths = [], [], []
        for text in tagged_batches(corpus):
            column = text.columns["tag"].compact()
            word_ids.append(words.add(text.words))
            tag_ids.append(tags.add(column.values).take(column.ids))
            lengths.append(np.diff(text.sentence_starts))
        spellings = normalise(words.spans().joined()).split(SEPARATOR)[: len(words)]
        return cls._sorted(spellings, tags.spans().strings(), word_ids, tag_ids, lengths)

    def __add__(self, other: "Counts") -> "Counts":
        return self._sorted(
            self.words + other.words,
            self.tags + other.tags,
            [self.word_ids, other.word_ids + len(self.words)],
            [self.tag_ids, other.tag_ids + len(self.tags)],
            [np.diff(self.sentence_starts), np.diff(other.sentence_starts)],
        )

    @classmethod
    def _sorted(
        cls,
        words: list[str],
        tags: list[str],
        word_ids: list[Ids],
        tag_ids: list[Ids],
        lengths: list[Indices],
    ) -> "Counts":
        """Number in sorted order, so that the order of shards leaves no trace in a model."""
        (words, word_places), (tags, tag_places) = _ranked(words), _ranked(tags)
        sizes = np.concatenate(lengths)
        return cls(
            words,
            tags,
            word_places.take(np.concatenate(word_ids)),
            tag_places.take(np.concatenate(tag_ids)),
            starts_of(sizes[sizes > 0]),
        )

    @cached_property
    def emissions(self) -> Vocabulary:
        """How often each word has each tag."""
        pairs = self.word_ids.astype(np.int64) * len(self.tags) + self.tag_ids
        pairs, counts = np.unique(pairs, return_counts=True)
        words, tags = np.divmod(pairs, len(self.tags))
        return Vocabulary(
            SEPARATOR.join(self.words), words.astype(np.int32), tags.astype(np.int32), counts
        )

    def transitions(self, states: Ids, boundary: int, order: int) -> tuple[Ids, Indices]:
        """The distinct runs of `order + 1` states and their counts, given each token's state.

        A run that opens with `boundary` is a start; one that closes with it is an end.
        """
        padded = np.insert(states, self.sentence_starts.repeat(2), boundary).astype(np.int64)
        last_but_one, last, following = padded[:-2], padded[1:-1], padded[2:]
        if order == 1:
            last_but_one = np.full_like(last, boundary)
        shape = (boundary + 1,) * 3
        runs = (last_but_one * shape[0] + last) * shape[0] + following
        runs, counts = np.unique(
            runs[(last != boundary) | (following != boundary)], return_counts=True
        )
        return np.column_stack(np.unravel_index(runs, shape)).astype(np.int32), counts

    def batch(self) -> Text:
        """The corpus's words, to be tagged."""
        words = Spans.cut(self.emissions.joined).take(self.word_ids.astype(np.int64))
        return Text(words, self.sentence_starts)

    def tagger(self, kind: str = "hmm", **options: Any) -> "Tagger":
        """Smooth these counts into a tagger. The options are those of `postagger.train`."""
        from postagger.taggers.training import train

        return train(self, kind, **options)

    def check(self, role: str, origin: object) -> None:
        """Refuse counts that no tagger can learn from; `role` reads like "training corpus"."""
        if not len(self.word_ids):
            raise InputError(f"The {role} is empty: it has no tagged word.")
        if len(self.tags) > MOST_TAGS:
            raise InputError(
                f"The {role} has {len(self.tags):,} different tags, and the limit is "
                f"{MOST_TAGS:,}. Are its words and tags the wrong way round?"
            )
        blank = np.array([tag.strip() in ("", tagsets.UNTAGGED) for tag in self.tags])
        if blank.any():
            token = int(blank[self.tag_ids].argmax())
            sentence = int(np.searchsorted(self.sentence_starts, token, side="right"))
            place = f"Sentence {sentence} of the {role}"
            if isinstance(origin, Corpus):
                record = next(islice(origin.records(), sentence - 1, None))
                place = f"{record.file}:{record.line}"
            raise InputError(
                f"{place}: the word {self.words[self.word_ids[token]]!r} has no tag. "
                "Tag it, remove its sentence, or choose another --tagset."
            )


def _ranked(names: list[str]) -> tuple[list[str], Array]:
    """The distinct names in order, and each given name's place among them."""
    distinct = sorted(set(names))
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(places.__getitem__, names), np.int32, len(names))

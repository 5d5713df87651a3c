"""A tagged corpus as integers, and the counts that taggers are built from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import EVERYONE, Readers, readers_of
from postagger.corpus import Corpus, Sentences, tagged_batches
from postagger.kernels.arrays import (
    Array,
    Ids,
    Indices,
    objects,
    rows_of,
    split_rows,
    starts_of,
    take_rows,
)
from postagger.kernels.column import Column
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.taggers.labels import MOST_TAGS
from postagger.taggers.morphology.dictionary import MORPHOLOGY, NO_FEATURES, NOT_GIVEN, Dictionary
from postagger.taggers.vocabulary import Vocabulary
from postagger.text import tagsets
from postagger.text.text import Text
from postagger.text.tokens import TaggedSentence
from postagger.text.typography import normalise


@dataclass(frozen=True, eq=False)
class CodedCorpus:
    """The emission, transition, start and end counts of a corpus. Those of shards add with `+`.

    Which words get states of their own depends on the whole corpus, so a shard cannot yet tally
    its transitions. It keeps the ids in order, which is smaller than a table of their triples.
    """

    words: list[str]  # sorted, with typography normalised
    tags: list[str]  # sorted
    word_ids: Ids  # (tokens,)
    tag_ids: Ids  # (tokens,)
    sentence_starts: Indices  # (sentences + 1,) into tokens; no sentence is empty
    analyses: Mapping[str, Column] = field(default_factory=dict)  # of MORPHOLOGY, for each token
    readers: Readers = EVERYONE  # of its files

    @classmethod
    def of(cls, corpus: Sentences) -> Self:
        words, word_ids, tag_columns, lengths, analyses = Numbering(), [], [], [], []
        for text in tagged_batches(corpus):
            word_ids.append(words.add(text.words))
            tag_columns.append(text.columns["tag"].compact())
            lengths.append(np.diff(text.sentence_starts))
            analyses.append(given_analyses(text))
        tags = Column.concatenate(tag_columns)
        coded = cls(
            normalise(words.spans().joined()).split(SEPARATOR)[: len(words)],
            tags.names(),
            np.concatenate(word_ids),
            tags.ids,
            starts_of(np.concatenate(lengths)),
            _joined(analyses, list(map(len, word_ids))),
            readers_of(corpus.files if isinstance(corpus, Corpus) else ()),
        )
        return coded._sorted()

    def __add__(self, other: CodedCorpus) -> Self:
        return replace(
            self,
            words=self.words + other.words,
            tags=self.tags + other.tags,
            readers=self.readers | other.readers,
            word_ids=np.append(self.word_ids, other.word_ids + len(self.words)),
            tag_ids=np.append(self.tag_ids, other.tag_ids + len(self.tags)),
            sentence_starts=np.append(
                self.sentence_starts[:-1], other.sentence_starts + len(self.word_ids)
            ),
            analyses=_joined(
                [self.analyses, other.analyses], [len(self.word_ids), len(other.word_ids)]
            ),
        )._sorted()

    def _sorted(self) -> Self:
        """Number in sorted order, so that the order of shards leaves no trace in a model."""
        (words, word_places), (tags, tag_places) = _ranked(self.words), _ranked(self.tags)
        lengths = np.diff(self.sentence_starts)
        return replace(
            self,
            words=words,
            tags=tags,
            word_ids=word_places.take(self.word_ids),
            tag_ids=tag_places.take(self.tag_ids),
            sentence_starts=starts_of(lengths[lengths > 0]),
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
        return Text(self.word_column().spans(), self.sentence_starts)

    def column(self, name: str) -> Column:
        """Each token's `lemma` or `feats`, or NOT_GIVEN."""
        if name in self.analyses:
            return self.analyses[name]
        return Column.filled(NOT_GIVEN, len(self.word_ids))

    @property
    def has_features(self) -> bool:
        return bool(set(self.column("feats").compact().names()) - {NOT_GIVEN, NO_FEATURES})

    def word_column(self) -> Column:
        return Column(Spans.cut(self.emissions.joined), self.word_ids)

    def dictionary(self) -> tuple[Dictionary, Ids]:
        """The distinct analyses, and each token's among them."""
        lemmas, feats = map(self.column, MORPHOLOGY)
        return Dictionary.of(self.word_column(), self.tag_ids, lemmas, feats)

    def take(self, sentences: Array) -> Self:
        tokens, starts = take_rows(self.sentence_starts, sentences)
        return replace(
            self,
            word_ids=self.word_ids[tokens],
            tag_ids=self.tag_ids[tokens],
            sentence_starts=starts,
            analyses={name: column.take(tokens) for name, column in self.analyses.items()},
        )

    def __iter__(self) -> Iterator[TaggedSentence]:
        words, tags = objects(self.words)[self.word_ids], objects(self.tags)[self.tag_ids]
        halves = (split_rows(half.tolist(), self.sentence_starts) for half in (words, tags))
        return map(TaggedSentence, *halves)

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


def given_analyses(text: Text) -> dict[str, Column]:
    """The text's lemmas and features, with NOT_GIVEN wherever an underscore means just that.

    In a sentence that has any analysis, it means that a word has no features.
    """
    columns = {name: text.columns[name] for name in MORPHOLOGY if name in text.columns}
    filled = {name: ~column.equals(tagsets.UNTAGGED) for name, column in columns.items()}
    if not any(map(np.any, filled.values())):
        return {}
    sentences = rows_of(text.sentence_starts)
    is_analysed = np.bincount(sentences, sum(filled.values()))[sentences] > 0
    if len(filled) == 2:  # UD gives the first piece of a wrongly split word the lemma of the whole
        feats = columns["feats"]
        is_typo = np.array(["Typo=Yes" in x for x in feats.names()], np.bool_)[feats.ids]
        filled["lemma"][:-1] &= ~is_typo[:-1] | filled["lemma"][1:] | (np.diff(sentences) > 0)
    for name, (values, ids) in columns.items():
        kept = filled[name] if name == "lemma" else is_analysed
        values = Spans.concatenate([Spans.of([NOT_GIVEN]), values])
        columns[name] = Column(values, (ids + 1) * kept)
    return columns


def _joined(parts: Sequence[Mapping[str, Column]], sizes: Sequence[int]) -> dict[str, Column]:
    """The columns that any of these parts has, end to end."""
    blanks = [Column.filled(NOT_GIVEN, size) for size in sizes]
    return {
        name: Column.concatenate(
            [p.get(name, blank) for p, blank in zip(parts, blanks, strict=True)]
        )
        for name in MORPHOLOGY
        if any(name in part for part in parts)
    }


def _ranked(names: list[str]) -> tuple[list[str], Array]:
    """The distinct names in order, and each given name's place among them."""
    distinct = sorted(set(names))
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    return distinct, np.fromiter(map(places.__getitem__, names), np.int32, len(names))

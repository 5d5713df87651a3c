"""The one annotated text that passes through every stage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, repeat
from typing import Any, NamedTuple

import numpy as np
lazy from pandas import DataFrame

from postagger.basics.collector import collector_paused
from postagger.basics.errors import InputError
from postagger.kernels.arrays import Array, Bytes, Floats, Indices, ranges, split_rows
from postagger.kernels.column import Column
from postagger.kernels.spans import SEPARATOR, Spans
from postagger.text.deferred import merged
from postagger.text.frames import NamedColumns, as_frame
from postagger.text.matches import Matches, search
from postagger.text.offsets import character_offsets, characters_before
from postagger.text.tagsets import UNTAGGED
from postagger.text.tokens import ANALYSES, Analyse, TaggedSentence, Token, as_tokens

NO_ROWS: Indices = np.empty(0, np.int64)
DOCUMENT_BREAK = "\n\n"  # no decision of a tokenizer looks across a blank line
_NO_STRINGS = Spans(np.empty(0, np.uint8), NO_ROWS, NO_ROWS)
_ZERO: Indices = np.zeros(1, np.int64)
_NOTHING: Any = {}  # no mapping of a text is ever changed in place
_SEQUENCES = {list, tuple}


class Multiwords(NamedTuple):
    """Tokens that stand for several words: *ao* for *a* and *o*, *don't* for *do* and *n't*."""

    starts: Indices = NO_ROWS  # (tokens,) into words
    ends: Indices = NO_ROWS
    forms: Spans = _NO_STRINGS

    def words(self) -> Indices:
        """The words of all of them."""
        words, _ = ranges(self.starts, self.ends - self.starts)
        return words


class Documents(NamedTuple):
    """The strings, rows or files that a text is of. A document may be empty."""

    firsts: Indices = _ZERO  # (documents,) into sentences
    source_starts: Indices = _ZERO  # (documents,) into the source, if there is one
    fields: Mapping[str, Array] = _NOTHING  # (documents,) each: ids, and other kept cells
    are_rows: bool = False  # of a table or list, so that their numbers mean something
    continued: bool = False  # the first has no mark, so it may have begun in an earlier piece
    unfinished: bool = False  # the last may go on in a later piece

    @classmethod
    def marked_at(cls, sentences: Indices = NO_ROWS) -> Documents:
        """For a piece of a corpus, in which these sentences are marked as starting one."""
        is_marked = len(sentences) > 0 and sentences[0] == 0
        return cls(sentences if is_marked else np.append(0, sentences), continued=not is_marked)


class Origin(NamedTuple):
    """Where a text stands, if it is one piece of a stream."""

    file: str | None = None
    document: int = 0  # the first one's number in its file
    sentence: int = 0  # the first one's number in the whole input
    character: int = 0  # how much of the first document came before


class Text:
    """Sentences of words, with a column for each thing that is known of them.

    Iterating gives each sentence as a list of tokens. A text is never changed: a stage that adds
    to it makes another, which shares its arrays.
    """

    words: Spans
    sentence_starts: Indices  # (sentences + 1,) into words; a sentence may be empty
    # Words that are markup, such as the underscores of _italics_. Each is tagged on its own,
    # and its sentence as if it were absent.
    markup: Indices = NO_ROWS
    # (words,) each: `tag` is in the tagset asked for. Then ANALYSES, and whatever else was read.
    columns: Mapping[str, Column] = _NOTHING
    confidence: Floats | None = None  # (words,) the probability of each tag
    # (words,) spans of the source, which is `places.data`. The words of *ao* share one.
    # None for words that came already split.
    places: Spans | None = None
    multiwords: Multiwords = Multiwords()
    paragraph_firsts: Indices = NO_ROWS  # into sentences
    documents: Documents = Documents()
    origin: Origin = Origin()
    sentence_fields: Mapping[str, Array] = _NOTHING  # (sentences,) each, such as `line`
    kept: object = None  # what a format's reader leaves for its writer
    is_split: bool = True  # else it has only a source and documents, and awaits a tokenizer

    def __init__(self, words: Spans, sentence_starts: Indices, **parts: Any) -> None:
        """Parts that are not given cost nothing, which matters in a call for each sentence."""
        self.words, self.sentence_starts = words, sentence_starts
        if parts:
            vars(self).update(parts)

    @classmethod
    def of(cls, sentences: Iterable[Iterable[str]]) -> Text:
        """From sentences that are already words."""
        rows = word_lists(sentences)
        starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)
        return cls(Spans.of_rows(rows, starts.item(-1)), starts)

    @classmethod
    def of_one(cls, words: Sequence[str]) -> Text:
        """One sentence, at half the fixed cost."""
        return cls(Spans.of(words), np.array((0, len(words)), np.int64))

    @classmethod
    def unsplit(cls, source: Bytes, documents: Documents = Documents()) -> Text:
        """UTF-8 prose, in which a blank line parts documents and paragraphs."""
        places = Spans(source, NO_ROWS, NO_ROWS)
        return cls(places, _ZERO, places=places, documents=documents, is_split=False)

    @classmethod
    def of_documents(cls, strings: Sequence[str], fields: Mapping[str, Array] = _NOTHING) -> Text:
        """Unsplit, with a document for each string."""
        data, starts, ends = Spans.of(strings)
        data[ends[:-1]] = ord(DOCUMENT_BREAK[0])  # in place of each separator
        source = np.insert(data, ends[:-1], ord(DOCUMENT_BREAK[1]))
        starts += np.arange(len(starts))
        return cls.unsplit(source, Documents(np.zeros_like(starts), starts, fields, are_rows=True))

    def with_words(self, found: Text) -> Text:
        """This unsplit text, with the words and sentences that a tokenizer found in its source."""
        assert found.places is not None
        documents = self.documents
        if documents.source_starts is not _ZERO:
            first_words = found.places.starts.searchsorted(documents.source_starts)
            documents = documents._replace(firsts=found.sentence_starts.searchsorted(first_words))
        text = found.replace(documents=documents, origin=self.origin, kept=self.kept)
        if len(self.paragraph_firsts) and len(found):  # the blank line was in the piece before
            text.paragraph_firsts = np.union1d(self.paragraph_firsts, found.paragraph_firsts)
        return text

    def replace(self, **changes: Any) -> Text:
        text = object.__new__(Text)
        text.__dict__ = vars(self) | changes
        vars(text).pop("_tokens", None)
        return text

    def with_columns(self, **columns: Column) -> Text:
        return self.replace(columns=merged(self.columns, columns))

    def sentences(self, first: int, last: int) -> Text:
        """The words and columns of the sentences from `first` up to `last`."""
        starts = self.sentence_starts[first : last + 1]
        words = slice(starts[0], starts[-1])
        markup = self.markup[(starts[0] <= self.markup) & (self.markup < starts[-1])]
        columns = {name: column.take(words) for name, column in self.columns.items()}
        return Text(
            self.words.take(words), starts - starts[0], markup=markup - starts[0], columns=columns
        )

    @property
    def word_count(self) -> int:
        return len(self.words.starts)

    @property
    def document_starts(self) -> Indices:
        """(documents + 1,) into sentences."""
        return np.append(self.documents.firsts, len(self))

    def offsets(self) -> tuple[Indices, Indices]:
        """Each word's start and end, in characters of its document.

        Words that came already split are counted as if a space followed each.
        """
        is_one_string = self.documents.source_starts is _ZERO and not self.origin.character
        if self.places is not None and is_one_string:
            return character_offsets(self.places)
        first_words = self.sentence_starts[self.document_starts]
        if self.places is None:
            starts, ends = character_offsets(Spans.cut(self.words.joined() + SEPARATOR))
            shifts = starts[first_words[:-1]]
            starts, ends = starts[: self.word_count], ends[: self.word_count]
        else:
            starts, ends = character_offsets(self.places)
            shifts = characters_before(self.places.data, self.documents.source_starts)
        shifts[:1] -= self.origin.character
        shifts = shifts.repeat(np.diff(first_words))
        starts -= shifts
        ends -= shifts
        return starts, ends

    def table(self) -> NamedColumns:
        """The token table: a row for each word."""
        lengths = np.diff(self.sentence_starts[self.document_starts])  # of the documents, in words
        table: dict[str, Column | Array] = {}
        if self.origin.file is not None:
            table["file"] = Column.filled(self.origin.file, self.word_count)
        table["document"] = (np.arange(len(lengths)) + self.origin.document).repeat(lengths)
        sentences = np.arange(len(self)) + self.origin.sentence
        table["sentence"] = sentences.repeat(np.diff(self.sentence_starts))
        table["start"], table["end"] = self.offsets()
        table["word"] = Column.of(self.words)
        table |= {name: self.columns[name] for name in ANALYSES if name in self.columns}
        if self.confidence is not None:
            table["confidence"] = self.confidence
        for name, cells in self.documents.fields.items():
            if name in table:
                raise InputError(
                    f"The token table has its own column {name!r}, so it cannot keep another. "
                    "Rename that one."
                )
            if cells.dtype == object and set(map(type, cells)) <= {str}:
                documents = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
                table[name] = Column.named(cells.tolist(), documents)
            else:
                table[name] = cells.repeat(lengths)
        return table

    def to_pandas(self) -> DataFrame:
        """The token table. Its `document` is the position of the string or row, from 0."""
        return as_frame(self.table())

    def search(self, pattern: str) -> Matches:
        """The matches of a pattern such as `ADJ+ NOUN` or `[lemma="be"] ADV? [xpos="VBN"]`.

        They stay inside a sentence, and are leftmost, longest and not overlapping.
        """
        return search(self, pattern)

    def tagged_sentences(self) -> list[TaggedSentence]:
        """The `(words, tags)` of each sentence."""
        with collector_paused():  # calling TaggedSentence would run a Python frame for each
            words = split_rows(self.words.strings(), self.sentence_starts)
            tags = split_rows(self.columns["tag"].strings(), self.sentence_starts)
            return list(map(tuple.__new__, repeat(TaggedSentence), zip(words, tags, strict=True)))

    def by_document(self) -> list[list[list[Token]]]:
        """The sentences of each document."""
        return split_rows(self._tokens, self.document_starts)

    def __len__(self) -> int:
        return len(self.sentence_starts) - 1

    def __iter__(self) -> Iterator[list[Token]]:
        return iter(self._tokens)

    def __getitem__(self, sentences: Any) -> Any:
        return self._tokens[sentences]

    def __repr__(self) -> str:
        sizes = f"{len(self.documents.firsts):,} documents, {len(self):,} sentences"
        return f"<Text: {sizes}, {self.word_count:,} words; {', '.join(self.columns) or 'no tags'}>"

    @cached_property
    def _tokens(self) -> list[list[Token]]:
        return self.as_tokens()

    def as_tokens(self, analyse: Analyse | None = None) -> list[list[Token]]:
        """The sentences. With `analyse`, tokens take their analyses from it, when asked."""
        tags = self.columns["tag"].strings() if "tag" in self.columns else repeat(UNTAGGED)
        with collector_paused():
            tokens = as_tokens(self.words.strings(), *self.offsets(), tags, analyse or self.columns)
            return split_rows(tokens, self.sentence_starts)


def word_lists(sentences: Iterable[Iterable[str]]) -> list[Sequence[str]]:
    """Sentences as lists or tuples, refusing a string where a list of words belongs."""
    rows: list[Sequence[str]] = [sentences] if isinstance(sentences, str) else list(sentences)  # type: ignore[arg-type]
    if set(map(type, rows)) <= _SEQUENCES:
        return rows
    return list(map(word_list, rows))


def word_list(words: Iterable[str]) -> Sequence[str]:
    if type(words) in _SEQUENCES:
        return words  # type: ignore[return-value]
    if isinstance(words, str | bytes):
        raise TypeError(
            f"Expected a list of words, got the string {words[:40]!r}. "
            "Split it into words first, or use annotate."
        )
    if not isinstance(words, Iterable) and not hasattr(words, "__getitem__"):
        raise TypeError(f"Expected a list of words, got {words!r}.")
    return list(words)

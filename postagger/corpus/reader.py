"""Tagged corpora as streams of sentences."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from postagger.basics.collector import collector_paused
from postagger.basics.errors import InputError
from postagger.corpus.catalogue import resolve
from postagger.formats import conllu
from postagger.formats.conllu import Multiword, Notes
from postagger.formats.fields import Block
from postagger.formats.recognise import check_format, open_corpus
from postagger.formats.source import (
    STANDARD_STREAM,
    Paths,
    Piece,
    check_encoding,
    cut_into_pieces,
    files_in,
    path_list,
    read_utf8,
    shown_name,
)
from postagger.kernels.arrays import Ids, Indices, objects, split_rows
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text import tagsets
from postagger.text.text import Text
from postagger.text.tokens import TaggedSentence


class Record(NamedTuple):
    """A sentence with its place, and with what CoNLL-U says of it."""

    words: list[str]
    tags: list[str]
    file: str
    line: int  # of its first word
    text: str | None
    starts_document: bool
    starts_paragraph: bool
    multiwords: tuple[Multiword, ...]


class TaggedBatch(NamedTuple):
    """Sentences with no Python object for each word: word i has the tag `tags[labels[i]]`."""

    batch: Text
    labels: Ids
    tags: list[str]  # may name a tag twice

    def lists(self) -> tuple[list[list[str]], list[list[str]]]:
        """The words of each sentence, and the tags of each."""
        starts = self.batch.sentence_starts
        with collector_paused():
            tags = objects(self.tags).take(self.labels).tolist()
            return split_rows(self.batch.words.strings(), starts), split_rows(tags, starts)

    def sentences(self) -> list[TaggedSentence]:
        with collector_paused():  # calling TaggedSentence would run a Python frame for each
            return list(map(tuple.__new__, repeat(TaggedSentence), zip(*self.lists(), strict=True)))


class Part(NamedTuple):
    """A batch with the piece of a file that it is from."""

    tagged: TaggedBatch
    piece: Piece
    lines: Indices  # (sentences,) of each one's first word
    format: str

    def notes(self) -> Notes:
        return conllu.notes(self.piece) if self.format == "conllu" else Notes.blank(len(self.lines))


class Batched(ABC):
    """Tagged sentences that can be had as flat arrays."""

    @abstractmethod
    def batches(self) -> Iterator[TaggedBatch]: ...

    def __iter__(self) -> Iterator[TaggedSentence]:
        return chain.from_iterable(map(TaggedBatch.sentences, self.batches()))


class Corpus(Batched):
    """Tagged sentences, read from their files each time that they are iterated."""

    def __init__(
        self, paths: list[str], tagset: str | None, format: str | None, encoding: str
    ) -> None:
        if not paths:
            raise InputError("No corpus is named. Give at least one file or folder.")
        check_encoding(encoding)
        if format is not None:
            check_format(format)
        self.tagset = None if tagset is None else tagsets.canonical(tagset)
        # A corpus that has a name is as it was published, whatever the user's own files are.
        located = list(map(resolve, paths))
        self._named = {file for path, file in zip(paths, located, strict=True) if file != path}
        paths = located
        self.files = [file for path in paths for file in files_in(path)]
        self.name = ", ".join(Path(shown_name(path)).absolute().name for path in paths)
        self._place = ", ".join(map(shown_name, paths))
        self._format, self._encoding = format, encoding
        self._piped: dict[str, list[bytes]] = {}

    def __repr__(self) -> str:
        return f"<Corpus {self.name}>"

    def batches(self) -> Iterator[TaggedBatch]:
        """The sentences as flat arrays, about half a megabyte of the file at a time."""
        return (part.tagged for part in self.parts())

    def records(self) -> Iterator[Record]:
        """The sentences, each with its file and line, and its CoNLL-U comments and multiwords."""
        for part in self.parts():
            columns = (*part.tagged.lists(), repeat(part.piece.file), part.lines.tolist())
            with collector_paused():
                rows = zip(*columns, *part.notes(), strict=False)
                records = list(map(tuple.__new__, repeat(Record), rows))
            yield from records

    def parts(self) -> Iterator[Part]:
        """The batches, each with its place and its CoNLL-U notes."""
        words = 0
        for path in self.files:
            format = None if path in self._named else self._format
            parser, parts = open_corpus(self._bytes(path), format, shown_name(path))
            chooser = _TagChooser(self.tagset)
            for piece in cut_into_pieces(parts, shown_name(path), parser.cut_point):
                block = parser.parse(piece)
                words += len(block.tags.starts)
                lines = block.lines + piece.first_line
                yield Part(chooser.choose(block), piece, lines, parser.format)
        if not words:
            raise InputError(f"{self._place}: the corpus is empty. Name one with tagged sentences.")

    def _bytes(self, path: str) -> Iterator[bytes]:
        if path != STANDARD_STREAM and not Path(path).is_fifo():
            return read_utf8(path, "utf-8" if path in self._named else self._encoding)
        if path not in self._piped:  # a pipe can be read only once, and trainers read again
            self._piped[path] = list(read_utf8(path, self._encoding))
        return iter(self._piped[path])


class _TagChooser:
    """Gives one file's tags in the wanted tagset. Its first words settle which tags it has."""

    def __init__(self, wanted: str | None) -> None:
        self._wanted = wanted
        self._source: str | None = None

    def choose(self, block: Block) -> TaggedBatch:
        labels, tags = _number_tags(block)
        if not tags:
            return TaggedBatch(block.batch, labels, tags)
        has_two_columns = block.xpos is not None
        if self._source is None:
            self._settle(tags, has_two_columns)
        if has_two_columns or tagsets.recognise(tags) == "both":
            tags = [_half(tag, self._source) for tag in tags]
        if self._wanted == "universal":
            tags = [_universal(tag) for tag in tags]
        return TaggedBatch(block.batch, labels, tags)

    def _settle(self, tags: list[str], has_two_columns: bool) -> None:
        halves = [tagsets.split_pair(tag) for tag in tags]
        self._source = self._wanted or "both"
        if self._wanted == "universal":  # from Penn tags if it has them, as a model of both does
            is_mapped = {xpos for _, xpos in halves} <= tagsets.PENN | tagsets.UNIVERSAL
            self._source = "xpos" if is_mapped else "upos"
        if has_two_columns and self._wanted in (None, "universal"):
            if all(upos == tagsets.UNTAGGED for upos, _ in halves):
                self._source = "xpos"
            elif self._wanted is None:
                self._source = "upos"


def _number_tags(block: Block) -> tuple[Ids, list[str]]:
    """The tags as ids and names; for CoNLL-U, the UPOS|XPOS pairs."""
    numbering = Numbering()
    labels = numbering.add(block.tags)
    if block.xpos is None:
        return labels, numbering.spans().strings()
    xpos = numbering.add(block.xpos)
    names = numbering.spans().strings()
    pairs = Numbering()  # hashing beats np.unique's sort
    both = np.column_stack([labels, xpos]).ravel()
    places = pairs.add(Spans.of_numbers(both, 2 * np.arange(len(labels) + 1)))
    halves = pairs.spans().data[: 8 * len(pairs)].view(np.int32).reshape(-1, 2).tolist()
    return places, [tagsets.join_pair(names[u], names[x]) for u, x in halves]


def _half(pair: str, tagset: str | None) -> str:
    upos, xpos = tagsets.split_pair(pair)
    if tagset == "both":
        return tagsets.UNTAGGED if upos == xpos == tagsets.UNTAGGED else pair
    return upos if tagset == "upos" else xpos or tagsets.UNTAGGED


def _universal(tag: str) -> str:
    """A tag that no table maps stays as it is, and shows the corpus to be in another tagset."""
    upper = tag.upper()
    return tagsets.UPOS_TO_UNIVERSAL.get(upper) or tagsets.PENN_TO_UNIVERSAL.get(upper, tag)


def read_corpus(
    paths: Paths, tagset: str | None = None, *, format: str | None = None, encoding: str = "utf-8"
) -> Corpus:
    """The `(words, tags)` of files, folders and .gz files, or of standard input for "-".

    `tagset` chooses among the tags that a file has: by default UPOS, or else its only ones.
    The format of each file is recognised from its content unless `format` names it.
    """
    return Corpus(path_list(paths), tagset, format, encoding)

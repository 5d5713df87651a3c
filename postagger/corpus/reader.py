"""Tagged corpora as streams of sentences."""

from collections.abc import Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from postagger.basics.collector import collector_paused
from postagger.basics.errors import InputError
from postagger.basics.files import STANDARD_STREAM
from postagger.corpus.catalogue import entry_named, resolve
from postagger.formats.paths import Paths, files_in, path_list, shown_name
from postagger.formats.registry import input_format, recognise
from postagger.formats.source import Reading, Source, check_encoding
from postagger.kernels.arrays import split_rows
from postagger.text import tagsets
from postagger.text.tag_columns import TagChooser
from postagger.text.text import Origin, Text
from postagger.text.tokens import TaggedSentence


class Multiword(NamedTuple):
    """A token such as "don't", which stands for `words[start:end]` of its sentence."""

    start: int
    end: int
    text: str


class SentenceRecord(NamedTuple):
    """A sentence with its place, and with what CoNLL-U says of it."""

    words: list[str]
    tags: list[str]
    file: str
    line: int  # of its first word
    text: str | None
    starts_document: bool
    starts_paragraph: bool
    multiwords: tuple[Multiword, ...]


class Corpus:
    """Tagged sentences, read from their files each time that they are iterated."""

    def __init__(
        self, paths: list[str], tagset: str | None, format: str | None, encoding: str
    ) -> None:
        if not paths:
            raise InputError("No corpus is named. Give at least one file or folder.")
        check_encoding(encoding)
        if format is not None:
            input_format(format, needs_tags=True)
        self.tagset = None if tagset is None else tagsets.canonical(tagset)
        # A corpus that has a name is as it was published, whatever the user's own files are.
        located = list(map(resolve, paths))
        self.entries = list(map(entry_named, paths))  # in the catalogue; None for a file
        self._named = {file for path, file in zip(paths, located, strict=True) if file != path}
        paths = located
        self.files = [file for path in paths for file in files_in(path)]
        self.name = ", ".join(Path(shown_name(path)).absolute().name for path in paths)
        self._place = ", ".join(map(shown_name, paths))
        self._reading = Reading(format, encoding)
        self._piped: dict[str, list[Text]] = {}

    def __repr__(self) -> str:
        return f"<Corpus {self.name}>"

    def __iter__(self) -> Iterator[TaggedSentence]:
        return chain.from_iterable(map(Text.tagged_sentences, self.batches()))

    def batches(self) -> Iterator[Text]:
        """About half a megabyte of a file at a time, with every column that it has."""
        words = 0
        for path in self.files:
            choose, origin = TagChooser(self.tagset), Origin(shown_name(path))
            for text in self._texts(path):
                words += text.word_count
                yield choose(text).replace(origin=origin)
        if not words:
            raise InputError(f"{self._place}: the corpus is empty. Name one with tagged sentences.")

    def records(self) -> Iterator[SentenceRecord]:
        """The sentences, each with its file and line, and its CoNLL-U comments and multiwords."""
        return chain.from_iterable(map(_records, self.batches()))

    def _texts(self, path: str) -> Iterator[Text]:
        if path not in self._piped:
            source = Source(path, Reading() if path in self._named else self._reading)
            texts = (parse() for parse in recognise(source).pieces(source))
            if path != STANDARD_STREAM and not Path(path).is_fifo():
                return texts
            self._piped[path] = list(texts)  # a pipe can be read only once, and trainers read again
        return iter(self._piped[path])


def _records(text: Text) -> list[SentenceRecord]:
    starts, fields, (firsts, ends, forms) = (
        text.sentence_starts,
        text.sentence_fields,
        text.multiwords,
    )
    documents, paragraphs = np.zeros((2, len(text) + 1), bool)
    documents[text.documents.firsts[int(text.documents.continued) :]] = True
    paragraphs[text.paragraph_firsts] = True
    shifts = starts[starts.searchsorted(firsts, "right") - 1]
    with collector_paused():
        tokens = list(
            map(Multiword, (firsts - shifts).tolist(), (ends - shifts).tolist(), forms.strings())
        )
        rows = zip(
            split_rows(text.words.strings(), starts),
            split_rows(text.columns["tag"].strings(), starts),
            repeat(text.origin.file),
            fields["line"].tolist(),
            fields["text"].tolist() if "text" in fields else repeat(None),
            documents.tolist(),
            paragraphs.tolist(),
            map(tuple, split_rows(tokens, firsts.searchsorted(starts))),
            strict=False,
        )
        return list(map(tuple.__new__, repeat(SentenceRecord), rows))


def read_corpus(
    paths: Paths, tagset: str | None = None, *, format: str | None = None, encoding: str = "utf-8"
) -> Corpus:
    """The `(words, tags)` of files, folders and .gz files, or of standard input for "-".

    `tagset` chooses among the tags that a file has: by default UPOS, or else its only ones.
    The format of each file is recognised from its content unless `format` names it.
    """
    return Corpus(path_list(paths), tagset, format, encoding)

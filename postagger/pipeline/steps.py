"""What happens to an input: it is cut into pieces, and each is split, tagged and written out."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.corpus.writer import render
from postagger.formats import conllu
from postagger.formats.fields import Block
from postagger.formats.recognise import (
    FORMATS,
    check_format,
    evident_format,
    first_lines,
    open_corpus,
)
from postagger.formats.render import Tagged
from postagger.formats.source import (
    READ_SIZE,
    Advance,
    Piece,
    check_encoding,
    cut_into_pieces,
    is_gzip,
    read_utf8,
    shown_name,
)
from postagger.pipeline.plan import size_of
from postagger.taggers import Tagger
from postagger.text.text import Text
from postagger.tokenize import borrowed_tokenizer, character_offsets

UNTAGGED_FORMATS = ("text", "lines", "tokens")


class Position(NamedTuple):
    """How much comes before a piece, or is in it."""

    sentences: int = 0  # in the output
    characters: int = 0  # in the input

    def after(self, size: "Position") -> "Position":
        return Position(self.sentences + size.sentences, self.characters + size.characters)


class Input(NamedTuple):
    """An opened input, with its formats settled."""

    pieces: Iterator[Piece]
    source_format: str
    target_format: str
    parse: Callable[[Piece], Block] | None  # for a corpus
    is_one_piece: bool  # so threads would only cost


class TaggedPiece(NamedTuple):
    size: Position
    # Sentence numbers and offsets depend on the pieces before, which other jobs may still hold.
    render: Callable[[Position], bytes]


@dataclass(frozen=True)
class Pipeline:
    """A tagger with the settings of a run. Threads may share it, and it pickles."""

    tagger: Tagger
    source_format: str | None = None
    target_format: str | None = None
    confidence: bool = False
    encoding: str = "utf-8"
    coloured: bool = False

    def __post_init__(self) -> None:
        check_encoding(self.encoding)
        if self.source_format is not None:
            check_format(self.source_format, UNTAGGED_FORMATS + FORMATS)
        if self.target_format is not None:
            check_format(self.target_format)

    def open(self, path: str, advance: Advance) -> Input:
        """Start to read a file, or standard input."""
        parts, name = read_utf8(path, self.encoding, advance), shown_name(path)
        size = size_of(path)
        is_pipe = size is None
        is_short = size is not None and size < READ_SIZE and not is_gzip(path)
        source = self.source_format
        if source is None:
            sample, parts = first_lines(parts)
            source = evident_format(sample) or "text"
        target = self.target_format or ("conllu" if source == "conllu" else "slash")
        if source in FORMATS:
            parser, parts = open_corpus(parts, source, name)
            pieces = cut_into_pieces(parts, name, parser.cut_point, is_pipe)
            return Input(pieces, source, target, parser.parse, is_short)

        def cut_point(text: bytearray) -> int:
            with borrowed_tokenizer(self._language, "cut") as tokenizer:
                return tokenizer.cut_point(np.frombuffer(text, np.uint8), source)

        pieces = cut_into_pieces(parts, name, cut_point, is_pipe)
        return Input(pieces, source, target, None, is_short)

    def tag(
        self, opened: Input, piece: Piece, splitting: AbstractContextManager[object]
    ) -> TaggedPiece:
        """The work that needs nothing from other pieces. `splitting` is held with a tokenizer."""
        block = opened.parse(piece) if opened.parse else None
        if block is None:
            with splitting:
                batch = self._split(piece, opened.source_format)
        else:
            batch = block.batch
        labels, confidence = self.tagger.decode(batch, self.confidence)
        tagged = Tagged(
            batch,
            labels,
            self.tagger.label_tags(),
            *self._columns(),
            confidence,
            None,
            block is None,
        )
        has_offsets = block is None and opened.target_format == "jsonl"
        characters = np.count_nonzero(piece.data & 0xC0 != 0x80) if has_offsets else 0

        def render_at(position: Position) -> bytes:
            if block is not None and opened.source_format == opened.target_format == "conllu":
                return conllu.retag(piece, block, tagged)
            placed = tagged._replace(first_sentence=position.sentences + 1)
            if has_offsets:
                starts, ends = character_offsets(batch.words)
                offsets = (starts + position.characters, ends + position.characters)
                placed = placed._replace(offsets=offsets)
            try:
                return render(placed, opened.target_format, coloured=self.coloured)
            except InputError as error:
                raise InputError(f"{piece.file}: {error}") from None

        sentences = np.count_nonzero(np.diff(batch.sentence_starts))
        return TaggedPiece(Position(int(sentences), int(characters)), render_at)

    def _split(self, piece: Piece, mode: str) -> Text:
        with borrowed_tokenizer(self._language) as tokenizer:
            try:
                return tokenizer.split(piece.data, mode)
            except InputError as error:
                raise InputError(f"{piece.file}: {error}") from None

    def _columns(self) -> tuple[list[str] | None, list[str] | None]:
        """The tags for CoNLL-U's UPOS and XPOS, where the model has them."""
        tagger = self.tagger
        own = "universal" if tagger.tagset == "universal" else "xpos"
        return (
            tagger.label_tags("upos") if "upos" in tagger.tagsets else None,
            tagger.label_tags(own) if own in tagger.tagsets else None,
        )

    @property
    def _language(self) -> str:
        """Splitting at whitespace is the same in any language, and English needs no spaCy."""
        return "en" if self.source_format == "tokens" else self.tagger.language

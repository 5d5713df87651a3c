"""What the formats with a sentence on each line share."""

import codecs

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.terminal import styled
from postagger.formats.fields import Fields
from postagger.formats.format import Writer
from postagger.formats.pieces import Piece
from postagger.formats.render import (
    check_writable,
    confidences,
    framed,
    grouped,
    joined,
    valid_utf8,
)
from postagger.formats.shapes import CONFIDENCE
from postagger.kernels.arrays import Bytes
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.text import tagsets
from postagger.text.text import Documents, Text

_COLOURS = {"NOUN": 34, "PRON": 94, "VERB": 31, "ADJ": 32, "ADV": 35, "NUM": 36, "DET": 33}
_COLOURS |= {"ADP": 96, "CONJ": 95, "PRT": 91, ".": 2, "X": 2}


def text_of_lines(piece: Piece, fields: Fields, words: Spans, tags: Spans, per_word: int) -> Text:
    """`per_word` is how many fields each word takes."""
    lines = np.flatnonzero(fields.widths)
    return Text(
        words,
        np.append(fields.line_starts[lines] // per_word, len(words.starts)),
        columns={"tag": Column.of(tags)},
        documents=Documents.marked_at(),
        sentence_fields={"line": lines + piece.first_line},
    )


class PlainWriter(Writer):
    """For a format whose lines start with a word, and whose tags a terminal shows in colour."""

    name: str
    measures_words = False

    def render(self, text: Text) -> bytes:
        if self.style.coloured:
            names = {"tag", "upos", "xpos"} & set(text.columns)
            text = text.with_columns(**{x: text.columns[x].renamed(_painted) for x in names})
        written = valid_utf8(self.lines(text), self.name)
        if not text.origin.sentence and written.startswith(codecs.BOM_UTF8):
            return codecs.BOM_UTF8 + written  # readers drop the file's own mark, and keep a word's
        return written

    def lines(self, text: Text) -> Bytes:
        raise NotImplementedError


class InlineWriter(PlainWriter):
    joiner: str  # between a word and its tag

    def lines(self, text: Text) -> Bytes:
        tags = text.columns["tag"]
        check_writable(text.words, "word", self.name, " ")
        check_writable(tags, "tag", self.name, f" /{self.joiner}" if self.joiner != " " else " ")
        for tag in tags.compact().names() if "/" in tags.values.joined() else ():
            if CONFIDENCE.search(tag):
                raise InputError(
                    f"In the {self.name} format, the tag {tag!r} would be read as a confidence. "
                    "Use --to conllu, columns or jsonl."
                )
        if text.confidence is None:
            items = joined(text.words, framed(tags, self.joiner, " "))
        else:
            endings = confidences(text.confidence, "/", " ")
            items = joined(text.words, framed(tags, self.joiner), endings)
        return joined(grouped(items, text.sentence_starts, trim=1), "\n").data


def _painted(tag: str) -> str:
    name = tagsets.split_pair(tag)[0].upper()
    family = tagsets.UPOS_TO_UNIVERSAL.get(name) or tagsets.PENN_TO_UNIVERSAL.get(name, name)
    return styled(tag, _COLOURS.get(family) or 31 + sum(map(ord, name[:1])) % 6)

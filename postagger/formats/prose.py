"""Plain text: running prose, a sentence a line, or lines that are already split into words."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from postagger.formats.format import Format, Parse
from postagger.formats.pieces import Piece
from postagger.formats.source import Source
from postagger.text.text import NO_ROWS, Documents, Text

_FIRST_SENTENCE = np.zeros(1, np.int64)
_LONGEST_BREAK = 256  # bytes of whitespace that are searched for a blank line


def read(source: Source, mode: str) -> Iterator[Parse]:
    cut_prose = source.reading.cut_prose
    assert cut_prose is not None
    follows_break = False
    pieces = source.pieces(lambda held: cut_prose(np.frombuffer(held, np.uint8), mode))
    for number, piece in enumerate(pieces):
        yield partial(_parse, piece, number > 0, follows_break and mode == "text")
        tail = piece.data[-_LONGEST_BREAK:].tobytes().decode(errors="ignore")
        blanks = tail[len(tail.rstrip()) :].replace("\r\n", "\n").replace("\u2029", "\n\n")
        ends_in_break = blanks.count("\n") + blanks.count("\r") > 1
        follows_break = ends_in_break or (follows_break and tail.isspace())


def _parse(piece: Piece, continued: bool, follows_break: bool) -> Text:
    text = Text.unsplit(piece.data, Documents(continued=continued, unfinished=not piece.is_last))
    return text.replace(paragraph_firsts=_FIRST_SENTENCE if follows_break else NO_ROWS)


TEXT, LINES, TOKENS = (
    Format(mode, read=partial(read, mode=mode), mode=mode) for mode in ("text", "lines", "tokens")
)

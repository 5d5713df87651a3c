"""`word TAG word TAG`, a sentence a line."""

import numpy as np

from postagger.formats.fields import Block, Table, first_true, without_confidence
from postagger.formats.render import Tagged, sentence_lines
from postagger.formats.source import Piece
from postagger.kernels.arrays import Bytes
from postagger.text.text import Text


def parse(piece: Piece) -> Block:
    table = Table.of(piece.data, at_spaces=True)
    widths = table.widths
    if (line := first_true(widths % 2 == 1)) is not None:
        raise piece.error(
            line,
            f"{widths[line]} item{'s' * int(widths[line] > 1)}, but the pairs format needs a tag "
            "after every word. If this is word/TAG text, use --from slash.",
        )
    lines = np.flatnonzero(widths)
    words = np.arange(0, table.line_starts[-1], 2)
    starts = np.append(table.line_starts[lines] // 2, len(words))
    tags = without_confidence(table.fields.take(words + 1))
    return Block(Text(table.fields.take(words), starts), tags, lines)


def render(tagged: Tagged) -> Bytes:
    return sentence_lines(tagged, " ")

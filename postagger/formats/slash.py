"""`word/TAG word/TAG` or `word_TAG word_TAG`, a sentence a line."""

import numpy as np

from postagger.formats.fields import (
    Block,
    Table,
    first_true,
    last_place,
    quoted,
    without_confidence,
)
from postagger.formats.render import Tagged, sentence_lines
from postagger.formats.source import Piece
from postagger.kernels.arrays import Bytes
from postagger.text.text import Text


def parse(piece: Piece, joiner: str = "/") -> Block:
    table = Table.of(piece.data, at_spaces=True)
    items = without_confidence(table.fields)
    joints = last_place(items, ord(joiner))  # the last, because words may hold it too
    if (item := first_true(joints == items.starts)) is not None:
        raise piece.error(
            table.line_of(item),
            f"{quoted(items, item)} is not word{joiner}TAG, which the slash format needs for "
            "every word. Mend it, or name another format with --from.",
        )
    lines = np.flatnonzero(table.widths)
    starts = np.append(table.line_starts[lines], len(joints))
    return Block(
        Text(items._replace(ends=joints), starts), items._replace(starts=joints + 1), lines
    )


def render(tagged: Tagged) -> Bytes:
    return sentence_lines(tagged, "/")

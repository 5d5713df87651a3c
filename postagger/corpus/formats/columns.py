"""A word and its tag on each line, and a blank line after each sentence."""

import numpy as np

from postagger.corpus.source import Piece
from postagger.corpus.table import Block, Table, first_true, quoted


def parse(piece: Piece, at_spaces: bool = False) -> Block:
    table = Table.of(piece.data, at_spaces=at_spaces)
    lines = np.flatnonzero(table.widths)
    batch, first_lines = table.paragraphs(0, lines)
    if (word := first_true(batch.words.starts == batch.words.ends)) is not None:
        raise piece.error(lines[word], "the first column has no word. Add one, or drop the line.")
    tags = table.fields.take(table.line_starts[lines] + (table.widths[lines] > 1))
    if (word := first_true((table.widths[lines] < 2) | (tags.starts == tags.ends))) is not None:
        raise piece.error(
            lines[word],
            f"{quoted(batch.words, word)} has no tag, but the columns format needs one after a "
            f"{'space' if at_spaces else 'tab'}. Add it, or name another format with --from.",
        )
    return Block(batch, tags, first_lines)

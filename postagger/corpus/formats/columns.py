"""A word and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Bytes
from postagger.basics.batch import Spans
from postagger.basics.numbering import ABSENT, Numbering
from postagger.corpus.render import Tagged, filled_sentences, grouped, joined, rewritten, tag_column
from postagger.corpus.source import Piece
from postagger.corpus.table import Block, Table, first_true, quoted

_QUOTED = re.compile(r'"((?:[^"]|"")++)"')  # as spreadsheets save a cell with a comma or quote


class Layout(NamedTuple):
    at_spaces: bool  # else at tabs
    word_column: int
    tag_column: int
    heading: str | None  # the tag column's, if the file has a row of headings


def parse(piece: Piece, layout: Layout) -> Block:
    table = Table.of(piece.data, at_spaces=layout.at_spaces)
    lines = np.flatnonzero(table.widths)
    last_columns = table.widths[lines] - 1
    tags = table.fields.take(table.line_starts[lines] + last_columns.clip(max=layout.tag_column))
    untagged = last_columns < max(layout.word_column, layout.tag_column)
    if (row := first_true(untagged | (tags.starts == tags.ends))) is not None:
        raise piece.error(
            lines[row],
            f"{quoted(table.column(0, lines), row)} has no tag, but the columns format needs one "
            f"after a {'space' if layout.at_spaces else 'tab'}. "
            "Add it, or name another format with --from.",
        )
    if layout.heading is not None:
        headings = Numbering()
        headings.add(Spans.of([layout.heading]))
        rows = np.flatnonzero(headings.find(tags) == ABSENT)
        lines, tags = lines[rows], tags.take(rows)
    batch, first_lines = table.paragraphs(layout.word_column, lines)
    if (row := first_true(batch.words.starts == batch.words.ends)) is not None:
        raise piece.error(lines[row], "a tag with no word. Add the word, or drop the line.")
    words = _between_quotes(batch.words, unquoted)
    return Block(batch._replace(words=words), _between_quotes(tags, unquoted), first_lines)


def render(tagged: Tagged) -> Bytes:
    tagged = tagged._replace(tags=list(map(_protected, tagged.tags)))
    words = _between_quotes(tagged.batch.words, _protected)
    rows = joined(words, *tag_column(tagged, "\t", "\t", "\n"))
    return joined(grouped(rows, filled_sentences(tagged.batch)), "\n").data


def unquoted(field: str) -> str:
    return found[1].replace('""', '"') if (found := _QUOTED.fullmatch(field)) else field


def _protected(field: str) -> str:
    """A field that would lose its own quotes on reading gets another pair."""
    return '"' + field.replace('"', '""') + '"' if _QUOTED.fullmatch(field) else field


def _between_quotes(fields: Spans, change: Callable[[str], str]) -> Spans:
    opened = np.flatnonzero(fields.data[fields.starts] == ord('"'))
    return rewritten(fields, opened[fields.ends[opened] - fields.starts[opened] > 2], change)

"""A word and its tag on each line, and a blank line after each sentence."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from postagger.formats.fields import Block, Table, first_true, quoted
from postagger.formats.render import (
    Tagged,
    filled_sentences,
    grouped,
    joined,
    rewritten,
    tag_column,
)
from postagger.formats.source import Piece, after_last_blank_line, after_last_line
from postagger.kernels.arrays import Bytes, Indices
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.text import Text

DOCUMENT_START = ("-DOCSTART-", "-X-")  # CoNLL-2003's row between documents
_NAMES = {" ": "space", "\t": "tab", ",": "comma", ";": "semicolon"}
_QUOTE = ord('"')
_EMPTY_CELL = re.compile(rb'""(?<![^\t\r\n]"")(?![^\t\r\n])')
_QUOTED = re.compile(r'"((?:[^"]|"")++)"')  # as spreadsheets save a cell with a comma or quote


class Layout(NamedTuple):
    separator: str  # a tab, comma or semicolon, or a space for any run of blanks
    word_column: int
    tag_column: int
    xpos_column: int | None  # where the tags are UPOS
    sentence_column: int | None  # a sentence starts where this changes,
    first_number: str | None  # or, if it numbers the words, where it holds this
    headings: tuple[str, str] | None  # of the words and the tags
    width: int  # of most rows


class _Rows(NamedTuple):
    """The rows that stand for words."""

    table: Table
    lines: Indices
    words: Spans
    tags: Spans
    firsts: Indices  # (sentences,) into the rows

    @classmethod
    def of(cls, data: Bytes, layout: Layout, is_top: bool) -> "_Rows":
        if layout.separator in ",;":
            data = _with_tabs(data, layout.separator)
        table = Table.of(data, at_spaces=layout.separator == " ")
        lines = np.flatnonzero(table.widths)
        words, tags = (_cells(table, at, lines) for at in (layout.word_column, layout.tag_column))
        skipped = _rows_like(DOCUMENT_START, words, tags)
        if layout.headings:  # they recur where files were joined
            headings = _rows_like(layout.headings, words, tags)
            skipped += headings + list(range(headings[0] if headings and is_top else 0))
        if skipped:
            kept = np.delete(np.arange(len(lines)), skipped)
            lines, words, tags = lines[kept], words.take(kept), tags.take(kept)
        starts = table.follow_blank_lines(lines)
        if layout.sentence_column is not None:
            marks = _cells(table, layout.sentence_column, lines)
            starts[_marked_starts(marks, layout.first_number)] = True
        return cls(table, lines, words, tags, np.flatnonzero(starts))


def parse(piece: Piece, layout: Layout) -> Block:
    table, lines, words, tags, firsts = _Rows.of(piece.data, layout, piece.first_line == 1)
    xpos = None if layout.xpos_column is None else _cells(table, layout.xpos_column, lines)
    for column in filter(None, (tags, xpos)):
        if (row := first_true(column.starts == column.ends)) is not None:
            shown = words if words.starts[row] < words.ends[row] else table.column(0, lines)
            raise piece.error(
                lines[row],
                f"{quoted(shown, row)} has no tag, but the columns format needs one after a "
                f"{_NAMES[layout.separator]}. Add it, or name another format with --from.",
            )
    if (row := first_true(words.starts == words.ends)) is not None:
        raise piece.error(lines[row], "a tag with no word. Add the word, or drop the line.")
    is_loose = layout.separator != "\t" and not layout.headings
    if is_loose and (row := first_true(table.widths[lines] > layout.width)) is not None:
        raise piece.error(
            lines[row],
            f"{table.widths[lines[row]]} columns where other rows have {layout.width}. If a "
            f"word holds a {_NAMES[layout.separator]}, put tabs between the columns.",
        )
    return Block(Text(words, np.append(firsts, len(lines))), tags, lines[firsts], xpos)


def cut_point(text: bytearray, layout: Layout) -> int:
    if layout.separator in " \t" and layout.sentence_column is None:
        return after_last_blank_line(text)
    rows = _Rows.of(np.frombuffer(text[: after_last_line(text)], np.uint8), layout, False)
    if len(rows.firsts) < 2:
        return 0
    return int(rows.table.column(0, rows.lines[rows.firsts[-1:]]).starts[0])


def _with_tabs(data: Bytes, separator: str) -> Bytes:
    """CSV with a tab for each separator, and every byte in its place. The csv module is slower."""
    is_quoted = np.logical_xor.accumulate(data == _QUOTE)
    tabbed = np.where((data == ord(separator)) & ~is_quoted, np.uint8(ord("\t")), data)
    return np.frombuffer(bytearray(_EMPTY_CELL.sub(b"  ", tabbed.data)), np.uint8)


def _cells(table: Table, column: int, lines: Indices) -> Spans:
    """Unquoted, and empty where a row is too short."""
    places, last = table.line_starts[lines] + column, table.line_starts[lines + 1] - 1
    cells = table.fields.take(np.minimum(places, last))
    ends = np.where(places <= last, cells.ends, cells.starts)
    return _between_quotes(cells._replace(ends=ends), unquoted)


def _rows_like(wanted: tuple[str, str], words: Spans, tags: Spans) -> list[int]:
    word, tag = wanted
    written = to_utf8(tag)
    rows = np.flatnonzero(tags.ends - tags.starts == len(written))
    for place, byte in enumerate(written):
        rows = rows[tags.data[tags.starts[rows] + place] == byte]
    found = zip(rows.tolist(), words.take(rows).strings(), strict=True)
    return [row for row, cell in found if unquoted(cell.removeprefix("\ufeff")) == word]


def _marked_starts(marks: Spans, first_number: str | None) -> Indices:
    numbering = Numbering()
    numbering.add(Spans.of([first_number or ""]))
    ids = numbering.add(marks)
    if first_number:
        return np.flatnonzero(ids == 0)
    filled = np.flatnonzero(ids)  # some tables name a sentence only in its first row
    return filled.compress(np.diff(ids[filled], prepend=0) != 0)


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
    opened = np.flatnonzero(fields.data[fields.starts] == _QUOTE)
    return rewritten(fields, opened[fields.ends[opened] - fields.starts[opened] > 2], change)

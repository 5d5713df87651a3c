"""Reading a corpus that has a row for each word, given its layout."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.cells import unprotected
from postagger.formats.delimited import (
    Dialect,
    NumberedRow,
    find_column,
    read_lines,
    read_rows,
    unquoted,
)
from postagger.formats.fields import Fields, first_true, quoted
from postagger.formats.format import Parse, read_pieces
from postagger.formats.layout import DOCUMENT_START, Layout
from postagger.formats.pieces import Piece, after_last_blank_line, after_last_line
from postagger.formats.render import between_quotes, holding, rewritten, starting_with
from postagger.formats.source import Source
from postagger.kernels.arrays import Array, Indices, objects
from postagger.kernels.column import Column
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Documents, Text

ROWS_AT_ONCE = 1 << 15
_LONGEST_SENTENCE = 2_000_000  # rows
_NAMES = {" ": "space", "\t": "tab", ",": "comma", ";": "semicolon"}
_STOPS = (".", "!", "?", "。")


class _WordRows(NamedTuple):
    """The rows that stand for words."""

    fields: Fields
    layout: Layout
    rows: Indices  # (words,) into the lines of `fields`
    words: Spans
    starts_sentence: Array  # (words,) bool
    starts_document: Array

    @classmethod
    def of(cls, fields: Fields, layout: Layout, is_top: bool) -> _WordRows:
        rows = np.flatnonzero(fields.widths)
        words = _cells(fields, layout, layout.word_column, rows)
        skipped = marks = _equal_to(words, DOCUMENT_START)
        if layout.word_column:
            skipped = marks = np.union1d(marks, _equal_to(fields.column(0, rows), DOCUMENT_START))
        if layout.headings:  # they recur where files were joined
            tags = _cells(fields, layout, layout.tag_column, rows)
            headings = _equal_to(tags, layout.headings[layout.tag_column])
            found = words.take(headings).strings()
            heading = layout.headings[layout.word_column]
            headings = headings[[unquoted(x.lstrip("\ufeff")) == heading for x in found]]
            titles = np.arange(headings[0] if len(headings) and is_top else 0)
            skipped = np.concatenate([marks, headings, titles])
        marks = rows[marks]
        if len(skipped):
            kept = np.delete(np.arange(len(rows)), skipped)
            rows, words = rows[kept], words.take(kept)
        starts_document = np.zeros(len(rows) + 1, bool)
        starts_document[rows.searchsorted(marks)] = True
        for column in layout.document_columns:
            starts_document[_changes(_cells(fields, layout, column, rows))[1:]] = True
        starts_sentence = starts_document.copy()
        starts_sentence[:-1] |= fields.follow_blank_lines(rows)
        for column in layout.sentence_columns:
            cells = _cells(fields, layout, column, rows)
            first = layout.first_number
            starts_sentence[_equal_to(cells, first) if first else _changes(cells)] = True
        for stop in _STOPS if layout.ends_at_stops else ():
            starts_sentence[_equal_to(words, stop) + 1] = True
        return cls(fields, layout, rows, words, starts_sentence[:-1], starts_document[:-1])

    def cells(self, column: int) -> Spans:
        return _cells(self.fields, self.layout, column, self.rows)

    def text(self, file: str, line_numbers: Indices) -> Text:
        """`line_numbers` has one for each line of `fields`."""
        layout, words, lines = self.layout, self.words, line_numbers[self.rows]
        separator = _NAMES[layout.separator]
        columns = {name: self.cells(column) for name, column in layout.columns.items()}
        for name in {"tag", "upos", "xpos"} & set(columns):
            if (row := first_true(columns[name].starts == columns[name].ends)) is not None:
                shown = words if words.starts[row] < words.ends[row] else self.cells(0)
                raise InputError(
                    f"{file}:{lines[row]}: {quoted(shown, row)} has no tag, but the columns format "
                    f"needs one after a {separator}. Add it, or name another format with --from."
                )
        if (row := first_true(words.starts == words.ends)) is not None:
            raise InputError(
                f"{file}:{lines[row]}: a tag with no word. Add the word, or drop the line."
            )
        is_loose = layout.separator != "\t" and not layout.headings
        widths = self.fields.widths[self.rows]
        if is_loose and (row := first_true(widths > layout.width)) is not None:
            raise InputError(
                f"{file}:{lines[row]}: {widths[row]} columns where other rows have {layout.width}. "
                f"If a word holds a {separator}, put tabs between the columns."
            )
        numbered = {name: Column.of(cells) for name, cells in columns.items()}
        for name in {"lemma", "feats"} & set(columns):
            numbered[name] = numbered[name].filled_in(UNTAGGED)
        firsts = np.flatnonzero(self.starts_sentence)
        return Text(
            words,
            np.append(firsts, len(lines)),
            columns=numbered,
            documents=Documents.marked_at(np.flatnonzero(self.starts_document[firsts])),
            sentence_fields={"line": lines[firsts]},
        )


def read_word_rows(source: Source, layout: Layout) -> Iterator[Parse]:
    if layout.is_spreadsheet:
        dialect = Dialect(layout.separator, is_spaced=True)
        rows = read_rows(read_lines(source), dialect, source.name, layout.width)
        return read_spreadsheet(source, layout, rows)
    return read_pieces(source, partial(_cut_point, layout=layout), partial(_parse, layout=layout))


def _parse(piece: Piece, layout: Layout) -> Text:
    fields = Fields.of(piece.data, at_spaces=layout.separator == " ")
    lines = piece.first_line + np.arange(len(fields.line_starts))
    return _WordRows.of(fields, layout, piece.first_line == 1).text(piece.file, lines)


def _cut_point(text: bytearray, layout: Layout) -> int:
    if layout.sentence_columns or layout.ends_at_stops:
        data = np.frombuffer(text[: after_last_line(text)], np.uint8)
        found = _WordRows.of(Fields.of(data, at_spaces=layout.separator == " "), layout, False)
        firsts = found.rows[found.starts_sentence]
        return int(found.fields.column(0, firsts[-1:]).starts[0]) if len(firsts) > 1 else 0
    cut = after_last_blank_line(text)
    # The mark of a document goes with the sentence after it.
    while (mark := text.rfind(DOCUMENT_START.encode(), max(cut - 64, 0), cut)) >= 0:
        cut = after_last_blank_line(text[:mark])
    return cut


def read_spreadsheet(
    source: Source, layout: Layout, coming: Iterator[NumberedRow]
) -> Iterator[Parse]:
    """Each step keeps back its last sentence, which the next rows may go on with."""
    names = layout.headings or []
    kept = {name: find_column(names, name, source.name) for name in source.reading.keep}
    layout = layout._replace(document_columns=(*layout.document_columns, *kept.values()))
    lines: list[int] = []
    rows: list[list[str]] = []
    is_top, is_marked, is_last = True, bool(layout.document_columns), False
    while not is_last:
        wanted = len(rows) + max(ROWS_AT_ONCE, len(rows))
        for line, row in islice(coming, wanted - len(rows)):
            lines.append(line)
            rows.append(row if row and row[-1].strip() else _trimmed(row))
        if len(rows) > _LONGEST_SENTENCE:
            raise InputError(
                f"{source.name}:{lines[0]}: no sentence ends in the {_LONGEST_SENTENCE:,} rows "
                "from here. Break it up."
            )
        is_last = len(rows) < wanted
        found = _WordRows.of(Fields.of_rows(rows), layout, is_top)
        found.starts_document[:1] |= is_marked
        words = (
            len(found.rows)
            if is_last
            else int(np.flatnonzero(found.starts_sentence).max(initial=0))
        )
        if not words:
            continue
        whole = _WordRows(
            found.fields,
            layout,
            found.rows[:words],
            found.words.take(slice(words)),
            found.starts_sentence[:words],
            found.starts_document[:words],
        )
        text = whole.text(source.name, np.array(lines))
        firsts = whole.rows[text.sentence_starts[text.documents.firsts]].tolist()
        fields = {
            name: objects([unprotected("".join(rows[row][place:][:1])) for row in firsts])
            for name, place in kept.items()
        }
        yield partial(text.replace, documents=text.documents._replace(fields=fields))
        if not is_last:
            is_top, is_marked = False, bool(found.starts_document[words])
            lines, rows = lines[found.rows[words] :], rows[found.rows[words] :]


def _trimmed(row: list[str]) -> list[str]:
    """Spreadsheets pad rows with empty cells."""
    while row and not row[-1].strip():
        row.pop()
    return row


def _cells(fields: Fields, layout: Layout, column: int, rows: Indices) -> Spans:
    cells = fields.cells(column, rows)
    if not layout.is_spreadsheet:
        return between_quotes(cells, unquoted)
    unusual = np.union1d(holding(cells, " "), starting_with(cells, "'"))
    return rewritten(cells, unusual, lambda cell: unprotected(cell).strip(" "))


def _equal_to(strings: Spans, wanted: str) -> Indices:
    written = wanted.encode()
    rows = np.flatnonzero(strings.ends - strings.starts == len(written))
    for place, byte in enumerate(written):
        rows = rows[strings.data[strings.starts[rows] + place] == byte]
    return rows


def _changes(marks: Spans) -> Indices:
    """Where a new value starts. Some tables name a sentence only in its first row."""
    filled = np.flatnonzero(marks.ends > marks.starts)
    return filled.compress(np.diff(Numbering().add(marks.take(filled)), prepend=-1) != 0)

"""Reading CoNLL-U, and keeping its lines so that they can be written again."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.fields import Fields, first_true, quoted
from postagger.formats.format import Evidence, Parse, read_pieces
from postagger.formats.layout import is_heading
from postagger.formats.pieces import Piece, after_last_blank_line
from postagger.formats.source import Source
from postagger.kernels.arrays import Array, Bytes, Ids, Indices, objects
from postagger.kernels.column import Column
from postagger.kernels.jit import kernel
from postagger.kernels.spans import Spans
from postagger.text.deferred import Deferred
from postagger.text.text import Documents, Multiwords, Text
from postagger.text.tokens import ANALYSES

STANDARD = tuple("ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split())  # noqa: SIM905
HEADER = re.compile(r"# ?global\.columns ?= ?(.*)")
# What a line is, where it is not a word with its number.
_RANGE, _EMPTY_NODE, _BAD_ID, COMMENT, _NEW_DOCUMENT, _NEW_PARAGRAPH = range(-1, -7, -1)
_HASH, _HYPHEN, _POINT, _ZERO, _NINE, _SPACE = b"#-.09 "
_BOM = (0xEF, 0xBB, 0xBF)
_NEWDOC, _NEWPAR = tuple(b"newdoc"), tuple(b"newpar")
# ID, FORM, LEMMA, three columns of tags with no spaces, and HEAD.
_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){2}\t *\S* *\t[^\t]*\t *\S* *\t *(\d+|_|) *(\t|$)")
_SPACED_ROW = re.compile(r"\d+([-.]\d+)?(\s+\S+){5}\s+(\d+|_)(\s+\S+){3}$")
_USUAL_COMMENT = re.compile(r"# ?((sent_id|text|new(doc|par) id) ?=|new(doc|par)$)")
_TEXT_COMMENT = re.compile(r"\ufeff?#\s*text\s*=\s*(.*)")


def recognise(source: Source) -> Evidence:
    lines = source.filled_lines
    if not any(line[0] in "#0123456789" for line in lines[:10]):
        return Evidence.NONE
    if HEADER.match(source.opening):
        return Evidence.EVIDENT
    if is_heading(names := source.opening.split("\t")) and names[0].upper() != "ID":
        return Evidence.NONE  # a wide table's numbered rows look like CoNLL-U's
    rows = [line for line in lines if not line.startswith("#")][:50]
    shaped = [row for row in rows if _ROW.match(row) or _SPACED_ROW.match(row)]
    if any(map(_USUAL_COMMENT.match, lines[:10])):
        is_numbered = any(row.startswith(("1\t", "1 ", "1-")) for row in rows[:1])
        return Evidence.EVIDENT if shaped or is_numbered else Evidence.LIKELY
    # Only CoNLL-U has so many cells that hold just an underscore.
    is_filled_in = any(cell == "_" for row in shaped for cell in row.split())
    return Evidence.EVIDENT if is_filled_in and 2 * len(shaped) > len(rows) else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    header = HEADER.match(source.opening)
    names = tuple(header[1].split()) if header else STANDARD
    if "FORM" not in names or len(set(names)) < len(names):
        raise InputError(f"{source.name}:1: global.columns must name FORM, and no column twice.")
    return read_pieces(source, after_last_blank_line, partial(parse, names=names))


class ConlluLines(NamedTuple):
    """A piece as it was read."""

    piece: Piece
    names: tuple[str, ...]  # of its columns
    fields: Fields
    lines: Indices  # those that are not blank
    numbers: Ids  # of each of those: a word's number, or what else the line is
    word_lines: Indices

    def cells(self, name: str, lines: Indices) -> Spans:
        return self.fields.column(self.names.index(name), lines)


def parse(piece: Piece, names: tuple[str, ...]) -> Text:
    fields = Fields.of(piece.data, at_spaces=False)
    lines = np.flatnonzero(fields.widths)
    numbers, range_ends = _number_lines(piece, fields, lines, names)
    word_lines = lines[numbers >= 0]
    firsts = np.flatnonzero(fields.follow_blank_lines(word_lines))
    starts = np.append(firsts, len(word_lines))
    due, found = word_numbers(starts), numbers[numbers >= 0]
    if "ID" in names and (word := first_true(found != due)) is not None:
        raise piece.error(
            word_lines[word],
            f"word {found[word]} stands where word {due[word]} is due. Number each sentence's "
            "words from 1, with a blank line between sentences and nowhere else.",
        )
    cells = {}
    for name in filter(names.__contains__, ("FORM", "UPOS", "XPOS")):
        cells[name] = fields.column(names.index(name), word_lines)
        if (word := first_true(cells[name].starts == cells[name].ends)) is not None:
            raise piece.error(word_lines[word], f"the {name} column is empty. Fill it, or write _.")

    def column(name: str) -> Column:
        found = Column.of(cells.get(name) or fields.column(names.index(name), word_lines))
        return found if name in cells else found.filled_in("_")

    def sentences_after(marks: Indices) -> Indices:
        sentences = first_lines.searchsorted(marks)
        return sentences[(sentences < len(firsts)) & (np.diff(sentences, prepend=-1) > 0)]

    makers = {name: partial(column, name.upper()) for name in ANALYSES if name.upper() in names}
    kept = ConlluLines(piece, names, fields, lines, numbers, word_lines)
    first_lines, multiwords = word_lines[firsts], _multiwords(kept, range_ends, starts)
    return Text(
        cells["FORM"],
        starts,
        columns=Deferred({**makers, "space_after": partial(_spaces_after, kept, multiwords)}),
        multiwords=multiwords,
        paragraph_firsts=sentences_after(lines[numbers < COMMENT]),
        documents=Documents.marked_at(sentences_after(lines[numbers == _NEW_DOCUMENT])),
        sentence_fields=Deferred[Array](
            {
                "line": lambda: first_lines + piece.first_line,
                "text": lambda: _sentence_texts(kept, first_lines),
            }
        ),
        kept=kept,
    )


def word_numbers(sentence_starts: Indices) -> Indices:
    firsts = np.repeat(sentence_starts[:-1], np.diff(sentence_starts))
    return np.arange(1, len(firsts) + 1) - firsts


def _number_lines(
    piece: Piece, fields: Fields, lines: Indices, names: tuple[str, ...]
) -> tuple[Ids, Ids]:
    """What each line is, and for a range, the number of its last word."""
    numbers, range_ends = np.empty((2, len(lines)), np.int32)
    data, starts, ends = fields.column(0, lines)
    _read_ids(data, starts, ends, numbers, range_ends)
    widths = fields.widths[lines]
    if names[0] != "ID":  # so a word may start with #
        rows = (numbers > COMMENT) | (widths == len(names)) & (widths > 1)
        numbers[rows] = 0
    if (row := first_true((numbers > COMMENT) & (widths != len(names)))) is not None:
        line = fields.whole(lines[row : row + 1]).joined()
        is_spaced = len(line.split()) == len(names) > widths[row]
        raise piece.error(
            lines[row],
            f"{widths[row]} column{'s' * int(widths[row] > 1)}, but CoNLL-U needs {len(names)} "
            "with tabs between. "
            + (
                "It has spaces: replace them with tabs."
                if is_spaced
                else "Mend the line, or name another format with --from."
            ),
        )
    if "ID" in names[1:]:
        data, starts, ends = fields.column(names.index("ID"), lines[rows])
        found = np.empty((2, len(starts)), np.int32)
        _read_ids(data, starts, ends, found[0], found[1])
        numbers[rows], range_ends[rows] = found
    if (row := first_true(numbers == _BAD_ID)) is not None:
        shown = quoted(fields.column(names.index("ID"), lines[row : row + 1]), 0)
        raise piece.error(lines[row], f"{shown} is no ID. Write one like 3, 3-4 or 3.1.")
    return numbers, range_ends


def _multiwords(kept: ConlluLines, range_ends: Ids, sentence_starts: Indices) -> Multiwords:
    """A range starts at the word after it, and ends inside that word's sentence."""
    rows = np.flatnonzero(kept.numbers == _RANGE)
    firsts = kept.word_lines.searchsorted(kept.lines[rows])
    rows, firsts = rows[firsts < sentence_starts[-1]], firsts[firsts < sentence_starts[-1]]
    sentences = sentence_starts.searchsorted(firsts, "right") - 1
    ends = np.minimum(sentence_starts[sentences] + range_ends[rows], sentence_starts[sentences + 1])
    is_sound = (ends > firsts) & (firsts >= np.append(0, np.maximum.accumulate(ends))[:-1])
    forms = kept.cells("FORM", kept.lines[rows[is_sound]])
    return Multiwords(firsts[is_sound], ends[is_sound], forms)


def _spaces_after(kept: ConlluLines, multiwords: Multiwords) -> Column:
    """A space or nothing for each word. A multiword token's is on its last word."""

    def are_tight(lines: Indices) -> Array:
        misc = Column.of(kept.cells("MISC", lines))
        return np.array(["SpaceAfter=No" in name for name in misc.names()], bool)[misc.ids]

    is_tight = np.zeros(len(kept.word_lines), bool)
    if "MISC" in kept.names:
        is_tight = are_tight(kept.word_lines)
        is_tight[multiwords.words()] = True
        ranges = kept.lines[kept.numbers == _RANGE]
        own = ranges[ranges.searchsorted(kept.word_lines[multiwords.starts]) - 1]
        is_tight[multiwords.ends - 1] = are_tight(own)
    return Column.named([" ", ""], is_tight.astype(np.int32))


def _sentence_texts(kept: ConlluLines, first_lines: Indices) -> Array:
    texts = objects([None] * (len(first_lines) + 1))  # one more, for comments after the last
    lines = kept.lines[kept.numbers == COMMENT]
    comments = map(_TEXT_COMMENT.match, kept.fields.whole(lines).strings())
    for sentence, found in zip(first_lines.searchsorted(lines).tolist(), comments, strict=True):
        if found:
            texts[sentence] = found[1]
    return texts[:-1]


@kernel
def _read_ids(data: Bytes, starts: Indices, ends: Indices, numbers: Ids, range_ends: Ids) -> None:
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        if end - start > 3 and (data[start], data[start + 1], data[start + 2]) == _BOM:
            start += 3  # where files were joined
        if start < end and data[start] == _HASH:
            start += 1 + int(start + 1 < end and data[start + 1] == _SPACE)
            is_document = is_paragraph = end - start >= len(_NEWDOC)
            for offset in range(len(_NEWDOC) if is_document else 0):
                is_document &= data[start + offset] == _NEWDOC[offset]
                is_paragraph &= data[start + offset] == _NEWPAR[offset]
            numbers[row] = (
                _NEW_DOCUMENT if is_document else _NEW_PARAGRAPH if is_paragraph else COMMENT
            )
            continue
        kind, number = 0 if 0 < end - start < 20 else _BAD_ID, 0
        for place in range(start, end):
            byte = data[place]
            if _ZERO <= byte <= _NINE:
                number = min(10 * number + byte - _ZERO, 1 << 30)
            elif kind == 0 and start < place < end - 1 and byte in (_HYPHEN, _POINT):
                kind, number = _RANGE if byte == _HYPHEN else _EMPTY_NODE, 0
            else:
                kind = _BAD_ID
        numbers[row], range_ends[row] = kind if kind else number, number

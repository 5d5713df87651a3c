"""CoNLL-U, the format of Universal Dependencies."""

import re
from typing import NamedTuple

import numpy as np

from postagger.formats.fields import Block, Table, first_true, quoted
from postagger.formats.render import (
    Tagged,
    confidences,
    decimals,
    filled_sentences,
    grouped,
    joined,
    picked,
)
from postagger.formats.source import Piece, after_last_blank_line
from postagger.kernels.arrays import Bytes, Ids, Indices
from postagger.kernels.jit import kernel
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text

_COLUMNS = 10
_ID, _FORM, _UPOS, _XPOS, _MISC = 0, 1, 3, 4, 9
# What a line is, where it is not a word with its number.
_COMMENT, _RANGE, _EMPTY_NODE, _BAD_ID = -1, -2, -3, -4
_HASH, _HYPHEN, _POINT, _ZERO, _NINE = b"#-.09"
_BOM = (0xEF, 0xBB, 0xBF)
_OLD_CONFIDENCE = re.compile(r"(?<![^|\0])Confidence=[^|\0]*\||\|?(?<![^|\0])Confidence=[^|\0]*")


class Multiword(NamedTuple):
    """A token such as "don't", which stands for `words[start:end]` of its sentence."""

    start: int
    end: int
    text: str


class Notes(NamedTuple):
    """What CoNLL-U says of each sentence besides its words and tags."""

    texts: list[str | None]
    start_documents: list[bool]
    start_paragraphs: list[bool]  # a document starts with one
    multiwords: list[tuple[Multiword, ...]]

    @classmethod
    def blank(cls, sentences: int) -> "Notes":
        return cls([None] * sentences, [False] * sentences, [False] * sentences, [()] * sentences)


class _Rows(NamedTuple):
    table: Table
    lines: Indices  # those that are not blank
    numbers: Ids  # of each of those: a word's number, or what else the line is

    @classmethod
    def of(cls, piece: Piece) -> "_Rows":
        table = Table.of(piece.data, at_spaces=False)
        lines = np.flatnonzero(table.widths)
        numbers = np.empty(len(lines), np.int32)
        _read_ids(*table.column(_ID, lines), numbers)
        widths = table.widths[lines]
        if (row := first_true((numbers != _COMMENT) & (widths != _COLUMNS))) is not None:
            raise piece.error(
                lines[row],
                f"{widths[row]} column{'s' * int(widths[row] > 1)}, but CoNLL-U needs {_COLUMNS} "
                "with tabs between. Mend the line, or name another format with --from.",
            )
        if (row := first_true(numbers == _BAD_ID)) is not None:
            found = quoted(table.column(_ID, lines), row)
            raise piece.error(lines[row], f"{found} is no ID. Write one like 3, 3-4 or 3.1.")
        return cls(table, lines, numbers)

    @property
    def word_lines(self) -> Indices:
        return self.lines[self.numbers >= 0]


def parse(piece: Piece) -> Block:
    rows = _Rows.of(piece)
    lines = rows.word_lines
    firsts = np.flatnonzero(rows.table.follow_blank_lines(lines))
    batch = Text(rows.table.column(_FORM, lines), np.append(firsts, len(lines)))
    due = _word_numbers(batch.sentence_starts)
    numbers = rows.numbers[rows.numbers >= 0]
    if (word := first_true(numbers != due)) is not None:
        raise piece.error(
            lines[word],
            f"word {numbers[word]} stands where word {due[word]} is due. Number each sentence's "
            "words from 1, with a blank line between sentences and nowhere else.",
        )
    upos, xpos = rows.table.column(_UPOS, lines), rows.table.column(_XPOS, lines)
    for name, column in (("FORM", batch.words), ("UPOS", upos), ("XPOS", xpos)):
        if (word := first_true(column.starts == column.ends)) is not None:
            raise piece.error(lines[word], f"the {name} column is empty. Fill it, or write _.")
    return Block(batch, upos, lines[firsts], xpos)


def notes(piece: Piece) -> Notes:
    """The notes of each sentence that `parse` gives."""
    table, lines, numbers = _Rows.of(piece)
    firsts = lines[numbers == 1]
    comments, ranges = lines[numbers == _COMMENT], lines[numbers == _RANGE]
    # One more, for what follows the last sentence.
    texts, documents, paragraphs, multiwords = Notes.blank(len(firsts) + 1)

    ends = table.fields.ends[table.line_starts[comments + 1] - 1]
    written = table.column(_ID, comments)._replace(ends=ends).strings()
    for sentence, comment in zip(firsts.searchsorted(comments).tolist(), written, strict=True):
        key, _, value = comment.lstrip("\ufeff# \t").partition("=")
        if key.rstrip() == "text":
            texts[sentence] = value.strip()
        elif key.startswith(("newdoc", "newpar")):
            paragraphs[sentence] = True
            documents[sentence] |= key.startswith("newdoc")

    # A range belongs to the sentence of the word after it.
    following = np.append(lines[numbers >= 0], -1)[lines[numbers >= 0].searchsorted(ranges)]
    owners = firsts.searchsorted(following, side="right") - 1
    spans, forms = (table.column(column, ranges).strings() for column in (_ID, _FORM))
    for sentence, span, form in zip(owners.tolist(), spans, forms, strict=True):
        start, end = map(int, span.removeprefix("\ufeff").split("-"))
        multiwords[sentence] += (Multiword(start - 1, end, form),)
    return Notes(texts[:-1], documents[:-1], paragraphs[:-1], multiwords[:-1])


def render(tagged: Tagged) -> Bytes:
    words, starts = tagged.batch.words, filled_sentences(tagged.batch)
    touching = np.zeros(len(tagged.labels), np.int64)
    if tagged.from_text:
        touching[:-1] = words.ends[:-1] == words.starts[1:]
    untagged = [UNTAGGED] * len(tagged.tags)
    pairs = zip(tagged.upos or untagged, tagged.xpos or untagged, strict=True)
    middles = [f"\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t" for upos, xpos in pairs]
    if tagged.confidence is None:
        endings = [middle + misc for middle in middles for misc in ("_\n", "SpaceAfter=No\n")]
        rest = [picked(endings, 2 * tagged.labels + touching)]
    else:
        rest = [picked(middles, tagged.labels), confidences(tagged.confidence, "Confidence=")]
        rest.append(picked(["\n", "|SpaceAfter=No\n"], touching))
    numbers = _word_numbers(starts)
    ids = joined(decimals(np.arange(numbers.max(initial=0) + 1)), "\t").take(numbers)
    rows = grouped(joined(ids, words, *rest), starts)
    touching[starts[1:] - 1] = False
    texts = grouped(joined(words, picked([" ", ""], touching)), starts, trim=1)
    sentence_ids = decimals(tagged.first_sentence + np.arange(len(starts) - 1))
    return joined("# sent_id = ", sentence_ids, "\n# text = ", texts, "\n", rows, "\n").data


def retag(piece: Piece, block: Block, tagged: Tagged) -> bytes:
    """The piece with new tags in the columns that `tagged` knows, and any confidence in MISC."""
    changes = [
        (old, picked(names, tagged.labels))
        for old, names in ((block.tags, tagged.upos), (block.xpos, tagged.xpos))
        if old is not None and names is not None
    ]
    if tagged.confidence is not None:
        rows = _Rows.of(piece)
        misc = rows.table.column(_MISC, rows.word_lines)
        changes.append(
            (misc, _with_confidence(misc, confidences(tagged.confidence, "Confidence=")))
        )
    done = np.append(0, changes[-1][0].ends)  # where the last change before each word ends
    columns, kept_from = [], done[:-1]
    for old, new in changes:
        columns += [Spans(piece.data, kept_from, old.starts), new]
        kept_from = old.ends
    tail = bytearray(piece.data[done[-1] :])
    if len(tagged.labels) and not after_last_blank_line(tail):  # so that another file may follow
        line_end = b"\r\n" if b"\r\n" in piece.data.tobytes() else b"\n"
        tail += line_end * (1 if tail.rstrip(b" \t").endswith(b"\n") else 2)
    return b"".join([joined(*columns).data.data, tail])


def _with_confidence(misc: Spans, confidence: Spans) -> Spans:
    if len(misc.starts) and "Confidence=" in (attributes := misc.joined()):
        misc = Spans.cut(_OLD_CONFIDENCE.sub("", attributes))
    data = np.append(misc.data, to_utf8("_"))  # the last string may be empty
    lengths = misc.ends - misc.starts
    filled = (lengths > 1) | ((lengths == 1) & (data[misc.starts] != ord(UNTAGGED)))
    kept = misc._replace(ends=np.where(filled, misc.ends, misc.starts))
    return joined(kept, picked(["", "|"], filled), confidence)


def _word_numbers(sentence_starts: Indices) -> Indices:
    firsts = np.repeat(sentence_starts[:-1], np.diff(sentence_starts))
    return np.arange(1, len(firsts) + 1) - firsts


@kernel
def _read_ids(data: Bytes, starts: Indices, ends: Indices, numbers: Ids) -> None:
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        if end - start > 3 and (data[start], data[start + 1], data[start + 2]) == _BOM:
            start += 3  # where files were joined
        if start < end and data[start] == _HASH:
            numbers[row] = _COMMENT
            continue
        number = 0 if 0 < end - start < 20 else _BAD_ID
        for place in range(start, end):
            byte = data[place]
            if _ZERO <= byte <= _NINE:
                if number >= 0:
                    number = min(10 * number + byte - _ZERO, 1 << 30)
            elif number >= 0 and start < place < end - 1 and byte in (_HYPHEN, _POINT):
                number = _RANGE if byte == _HYPHEN else _EMPTY_NODE
            else:
                number = _BAD_ID
        numbers[row] = number

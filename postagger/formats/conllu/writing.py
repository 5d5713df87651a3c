"""Writing CoNLL-U: afresh, or into the lines that were read."""

import re
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.conllu.reading import COMMENT, HEADER, STANDARD, ConlluLines, word_numbers
from postagger.formats.format import Style, Write, Writer
from postagger.formats.pieces import after_last_blank_line
from postagger.formats.render import (
    blanks,
    check_writable,
    confidences,
    decimals,
    field_text,
    filled_sentences,
    grouped,
    joined,
    patched,
    picked,
    spliced,
    valid_utf8,
)
from postagger.kernels.arrays import Array, Indices
from postagger.kernels.column import Column, combinations
from postagger.kernels.spans import Spans, to_utf8
from postagger.text.deferred import undeferred
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text
from postagger.text.tokens import ANALYSES

_OLD_CONFIDENCE = re.compile(r"(?<![^|\0])Confidence=[^|\0]*\||\|?(?<![^|\0])Confidence=[^|\0]*")
_OWN_COMMENTS = re.compile(r"text$|sent_id$|new(doc|par)|global\.")
_LINE_END = re.compile(rb"\r\n|\r|\n")


class _Rendered(NamedTuple):
    names: tuple[str, ...]  # of the columns
    header: bytes  # the line that names them, if they need one
    lines: bytes


class ConlluWriter(Writer):
    measures_words = False

    def __init__(self, write: Write, style: Style, *, plus: bool = False) -> None:
        super().__init__(write, style)
        self._is_plus = plus
        self._names: tuple[str, ...] | None = None

    def render(self, text: Text) -> _Rendered:
        kept = text.kept if isinstance(text.kept, ConlluLines) else None
        given = undeferred(text.columns) if kept else text.columns  # the rest are as they were read
        names = self.style.columns if self.style.columns and not kept else ANALYSES
        columns = {name.upper(): given[name] for name in names if name in given}
        for name, column in columns.items():
            check_writable(column, "tag" if name.endswith("POS") else name.lower(), "conllu")
        if kept is None:
            check_writable(text.words, "word", "conllu")
            names, header, lines = STANDARD, b"", valid_utf8(_sentences(text, columns), "conllu")
        else:
            names, header, lines = _changed_lines(text, kept, columns)
        if not header and (self._is_plus or names != STANDARD):
            header = f"# global.columns = {' '.join(names)}\n".encode()
        return _Rendered(names, header, lines)

    def put(self, rendered: _Rendered) -> None:
        if self._names is None:
            self._names = rendered.names
            self.write(rendered.header)
        elif rendered.names != self._names:
            raise InputError("These CoNLL-U Plus files have different columns. Write them apart.")
        self.write(rendered.lines)


def _sentences(text: Text, columns: dict[str, Column]) -> Array:
    starts, multiwords = filled_sentences(text), text.multiwords
    numbers, inside, is_tight = word_numbers(starts), multiwords.words(), _are_tight(text)
    ids = joined(decimals(np.arange(numbers.max(initial=0) + 1)), "\t").take(numbers)
    forms = text.words
    if len(inside):
        firsts, lasts = multiwords.starts, multiwords.ends - 1
        endings = ["\t_" * 7 + f"\t{misc}\n" for misc in ("_", "SpaceAfter=No")]
        range_ids = decimals(numbers[firsts]), "-", decimals(numbers[lasts]), "\t"
        ranges = joined(
            *range_ids, multiwords.forms, picked(endings, is_tight[lasts]), ids.take(firsts)
        )
        ids, forms = spliced(ids, firsts, ranges), forms._replace(ends=forms.ends.copy())
        forms.ends[inside] = forms.starts[inside]
        forms = spliced(forms, firsts, multiwords.forms)
    is_marked = is_tight.copy()
    is_marked[inside] = False
    rows = grouped(joined(ids, text.words, *_analyses(text, columns, is_marked)), starts)
    is_tight[starts[1:] - 1] = False
    written = grouped(joined(forms, picked([" ", ""], is_tight)), starts, trim=1)
    sentence_ids = decimals(text.origin.sentence + np.arange(1, len(starts)))
    openings = _openings(text, starts)
    return joined(openings, sentence_ids, "\n# text = ", written, "\n", rows, "\n").data


def _are_tight(text: Text) -> Array:
    """Whether the next word follows each with no space."""
    is_tight = np.zeros(text.word_count, bool)
    if text.places is not None and text.word_count:
        source, starts, ends = text.places
        is_tight[:-1] = ends[:-1] >= starts[1:]
        is_tight[-1] = text.documents.unfinished and ends[-1] == len(source)
    return is_tight


def _analyses(text: Text, columns: dict[str, Column], is_tight: Array) -> list[Spans]:
    """All that follows each word's form. Each distinct row is put together once."""
    tightness = Column.named(["_\n", "SpaceAfter=No\n"], is_tight.astype(np.int32))
    numbers, examples = combinations([*columns.values(), tightness])
    cells: list[Spans | str] = []
    for name in STANDARD[2:-1]:
        cells += ["\t", columns[name].take(examples).spans() if name in columns else UNTAGGED]
    if text.confidence is None:
        return [joined(*cells, "\t", tightness.take(examples).spans()).take(numbers)]
    return [
        joined(*cells, "\t", blanks(len(examples))).take(numbers),
        confidences(text.confidence, "Confidence="),
        picked(["\n", "|SpaceAfter=No\n"], is_tight),
    ]


def _openings(text: Text, starts: Indices) -> Spans:
    """Each sentence's comments, up to its id."""
    documents, kinds = text.documents, np.zeros(len(starts), np.int64)
    kinds[starts.searchsorted(text.sentence_starts[text.paragraph_firsts])] = 1
    first_words = text.sentence_starts[text.document_starts]
    is_opened = np.diff(first_words) > 0
    is_opened[:1] &= not documents.continued
    opened = np.flatnonzero(is_opened)
    sentences = starts.searchsorted(first_words[opened])
    kinds[sentences] |= text.places is not None
    openings = picked(["# sent_id = ", "# newpar\n# sent_id = "], kinds[:-1])
    comments: list[Spans | str] = ["# newdoc"]
    if documents.are_rows:
        comments += [" id = ", decimals(text.origin.document + opened)]
    for name, cells in documents.fields.items():
        key = " ".join(name.replace("=", " ").split())
        values = [" ".join(field_text(cell).splitlines()) for cell in cells[opened].tolist()]
        comments += [f"\n# {'meta::' * bool(_OWN_COMMENTS.match(key))}{key} = ", Spans.of(values)]
    return spliced(openings, sentences, joined(*comments, "\n", openings.take(sentences)))


def _changed_lines(text: Text, kept: ConlluLines, columns: dict[str, Column]) -> _Rendered:
    """The piece with new cells in these columns, and any confidence in MISC."""
    new = {name: column.spans() for name, column in columns.items()}
    if text.confidence is not None:
        has_misc = "MISC" in kept.names
        misc = kept.cells("MISC", kept.word_lines) if has_misc else blanks(text.word_count)
        new["MISC"] = _with_confidence(misc, confidences(text.confidence, "Confidence="))
    added = tuple(name for name in new if name not in kept.names)
    lines = kept.word_lines
    if added:  # ranges and empty nodes need the new columns too
        lines = kept.lines[kept.numbers > COMMENT]
        words = lines.searchsorted(kept.word_lines)
        blank = Column.filled(UNTAGGED, len(lines)).spans()
        for name, cells in new.items():
            new[name] = spliced(blank if name in added else kept.cells(name, lines), words, cells)
    changes = [(kept.cells(name, lines), new[name]) for name in kept.names if name in new]
    for name in added:
        last = kept.cells(kept.names[-1], lines)
        changes.append((last._replace(starts=last.ends), joined("\t", new[name])))
    written, header = patched(kept.piece.data, changes), b""
    if (place := written.find(b"global.columns", 0, 1024)) >= 0:
        end = _LINE_END.search(written, place)
        if end and HEADER.match(written[: end.start()].decode().strip()):
            more = "".join(f" {name}" for name in added).encode()
            header, written = written[: end.start()] + more + end[0], written[end.end() :]
    return _Rendered(kept.names + added, header, written + _missing_ending(text, written))


def _missing_ending(text: Text, written: bytes) -> bytes:
    """What the last sentence lacks of its blank line, so that another file may follow."""
    tail = written[len(written.rstrip()) - 1 :]
    if not text.word_count or after_last_blank_line(bytearray(tail + b" ")):
        return b""
    line_end = b"\r\n" if b"\r\n" in written else b"\n"
    return line_end * (1 if b"\n" in tail else 2)


def _with_confidence(misc: Spans, confidence: Spans) -> Spans:
    if len(misc.starts) and "Confidence=" in (attributes := misc.joined()):
        misc = Spans.cut(_OLD_CONFIDENCE.sub("", attributes))
    data = np.append(misc.data, to_utf8("_"))  # the last string may be empty
    lengths = misc.ends - misc.starts
    filled = (lengths > 1) | ((lengths == 1) & (data[misc.starts] != ord(UNTAGGED)))
    kept = misc._replace(ends=np.where(filled, misc.ends, misc.starts))
    return joined(kept, picked(["", "|"], filled), confidence)

"""Writing vertical files: `<doc>`, `<p>` and `<s>`, or else the source's own elements."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.format import Style, Write, Writer
from postagger.formats.markup.visible import Structure
from postagger.formats.render import (
    check_writable,
    confidences,
    escaped,
    field_text,
    grouped,
    joined,
    spliced,
    valid_utf8,
)
from postagger.formats.vertical.elements import element_lines, start_tag
from postagger.formats.vertical.reader import HEADER, USUAL_COLUMNS, VerticalLines
from postagger.kernels.arrays import Indices
from postagger.kernels.spans import Spans
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text

_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_DOCUMENT, _PARAGRAPH = "doc", "p"


class _Run(NamedTuple):
    """Lines, and the element of ours that starts before them. It may end in a later piece."""

    name: str | None
    tag: str
    lines: bytes


_GOING_ON = _Run(None, "", b"")


class _RenderedRuns(NamedTuple):
    columns: tuple[str, ...]
    runs: list[_Run]


class VerticalWriter(Writer):
    def __init__(self, write: Write, style: Style) -> None:
        super().__init__(write, style)
        self._columns: tuple[str, ...] | None = None
        self._open: list[str] = []

    def render(self, text: Text) -> _RenderedRuns:
        cells = self._cells(text)
        parts = [part for spans in cells.values() for part in (spans, "\t")]
        rows, kept = joined(*parts[:-1], "\n"), text.kept
        if isinstance(kept, VerticalLines):
            ours = [not HEADER.match(line) for line in kept.elements.strings()]  # `put` writes it
            lines = _merged(rows, kept.elements.take(np.flatnonzero(ours)), kept.next_words[ours])
            runs = [_Run(_DOCUMENT, "", lines)]
        elif isinstance(kept, Structure):
            tags, next_words = element_lines(text, kept)
            lines = _merged(rows, Spans.of(tags), np.array(next_words, np.int64))
            start = _GOING_ON if text.documents.continued else _document(text, 0)
            runs = [start._replace(lines=lines)]
        else:
            runs = _runs(text, rows)
        return _RenderedRuns(tuple(cells) if text.word_count else (), runs)

    def put(self, rendered: _RenderedRuns) -> None:
        written = [self._header(rendered.columns)]
        for name, tag, lines in rendered.runs:
            if name in self._open:
                written.append(self._closed(self._open.index(name)))
            if name and tag:
                self._open.append(name)
                written.append(f"{tag}\n".encode(errors="replace"))
            written.append(lines)
        self.write(b"".join(written))

    def finish(self) -> None:
        self.write(self._closed(0))

    def _cells(self, text: Text) -> Mapping[str, Spans]:
        """A vertical source's columns stay in their places, with ours where we have new values."""
        kept = dict(text.kept.cells) if isinstance(text.kept, VerticalLines) else {}
        wanted = self.style.columns or USUAL_COLUMNS[1:]
        if not kept:
            check_writable(text.words, "word", "vertical")
            kept["word"] = escaped(text.words, _ESCAPES)
        elif self.style.retagged:
            kept.pop("confidence", None)  # it was that of the old tags
            wanted = (*kept, *wanted)
        else:
            wanted = tuple(name for name in wanted if name not in kept or name == "tag")
        if len(kept) == 1 and not {"tag", "upos", "xpos"} & set(wanted):
            wanted = ("tag", *wanted)
        for name in wanted:
            if name in text.columns:
                column = text.columns[name]
                check_writable(column, name, "vertical")
                cells = escaped(column.values, _ESCAPES).take(column.ids)
                if name in kept:  # where we know nothing, TreeTagger's <unknown> may stay
                    blank = np.flatnonzero(column.equals(UNTAGGED))
                    cells = spliced(cells, blank, kept[name].take(blank))
                kept[name] = cells
        if text.confidence is not None:
            kept["confidence"] = confidences(text.confidence)
        return kept

    def _header(self, columns: tuple[str, ...]) -> bytes:
        """The first words settle the columns, which are named unless they are the usual ones."""
        if self._columns is None and columns:
            self._columns = columns
            if all(name in USUAL_COLUMNS or name.startswith("column") for name in columns):
                return b""
            return f"<!-- #vrt positional-attributes: {' '.join(columns)} -->\n".encode()
        if columns and self._columns and columns != self._columns[: len(columns)]:
            raise InputError(
                f"One vertical file cannot hold both the columns {' '.join(self._columns)} and "
                f"{' '.join(columns)}. Write these inputs to files of their own."
            )
        return b""

    def _closed(self, depth: int) -> bytes:
        ended, self._open = self._open[depth:], self._open[:depth]
        return "".join(f"</{name}>\n" for name in reversed(ended)).encode()


def _merged(rows: Spans, tags: Spans, next_words: Indices) -> bytes:
    """The words' lines with a line for each tag among them."""
    before = grouped(rows, np.append(0, next_words))
    rest = rows.data[before.ends[-1] if len(next_words) else 0 :]
    return valid_utf8(np.concatenate([joined(before, tags, "\n").data, rest]), "vertical")


def _document(text: Text, document: int) -> _Run:
    attributes: dict[str, object] = {"file": text.origin.file} if text.origin.file else {}
    if text.documents.are_rows:
        attributes["document"] = text.origin.document + document
    for name, cells in text.documents.fields.items():
        attributes[name] = field_text(cells[document])
    return _Run(_DOCUMENT, start_tag(_DOCUMENT, attributes), b"")


def _runs(text: Text, rows: Spans) -> list[_Run]:
    sentences = joined("<s>\n", grouped(rows, text.sentence_starts), "</s>\n")
    lines = valid_utf8(sentences.data, "vertical")
    bounds = np.append(sentences.starts, len(lines)).tolist()
    starts = [(first, _document(text, n)) for n, first in enumerate(text.documents.firsts.tolist())]
    goes_on = text.documents.continued and text.origin.character > 0  # else a file starts here
    if goes_on:
        starts[0] = 0, _GOING_ON
    paragraphs = text.paragraph_firsts
    if text.places is not None:  # in prose, a document starts a paragraph
        paragraphs = np.union1d(paragraphs, text.documents.firsts[int(goes_on) :])
    paragraph = _Run(_PARAGRAPH, "<p>", b"")
    starts += [(first, paragraph) for first in paragraphs[paragraphs < len(text)].tolist()]
    starts.sort(key=lambda start: start[0])  # a document stays ahead of its first paragraph
    return [
        _Run(run.name, run.tag, lines[bounds[first] : bounds[last]])
        for (first, run), (last, _) in pairwise([*starts, (len(text), paragraph)])
    ]

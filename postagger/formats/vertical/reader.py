"""Reading vertical files, with all that is needed to write them again."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
lazy from lxml import etree

from postagger.basics.errors import InputError
from postagger.formats.delimited import find_column, places_of
from postagger.formats.fields import Fields, first_true, quoted
from postagger.formats.format import Evidence, Parse
from postagger.formats.markup.visible import opening_of, unescaped
from postagger.formats.pieces import Piece, after_last_line
from postagger.formats.render import holding, rewritten
from postagger.formats.source import Source
from postagger.kernels.arrays import Array, Bytes, Indices, objects
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.text import tagsets
from postagger.text.text import Documents, Text

SUFFIXES = (".vrt", ".vert")
USUAL_COLUMNS = ("word", "tag", "lemma")
HEADER = re.compile(
    r"<!-- *#vrt positional-attributes:([^>]*?)-->"
)  # the Language Bank of Finland's
_ELEMENT = re.compile(r"<(/?)([^\W\d][\w.:-]*|[!?])[^\t]*>")
_DOCUMENTS = ("doc", "text")
_BOUNDS = ("s", "p", "head", "div", *_DOCUMENTS)  # no sentence runs across their tags
_FINAL_WORDS, _FINAL_TAGS = (".", "!", "?", "。"), ("SENT", "$.")
_NO_LEMMA = ("", "<unknown>")  # the second is TreeTagger's
_LINE_END = re.compile(rb"\r*\n|\r")
_MOST_COLUMNS = 100


class ColumnPlan(NamedTuple):
    names: tuple[str, ...]  # of the columns
    at_spaces: bool
    marks_sentences: bool  # with <s>; or else they end at a blank line or a full stop
    document: str | None  # the name of the element that holds one


class VerticalLines(NamedTuple):
    """What a text keeps of a vertical file."""

    cells: Mapping[str, Spans]  # (words,) for each column, as they were written
    elements: Spans  # the other lines
    next_words: Indices  # the word that each of those comes before


class _Lines(NamedTuple):
    fields: Fields
    of_words: Indices
    of_elements: Indices
    elements: Column  # for each of those, `p` where one starts and `/p` where it ends
    firsts: Indices  # (sentences,) into the words

    @classmethod
    def of(cls, data: Bytes, plan: ColumnPlan) -> _Lines:
        fields = Fields.of(data, at_spaces=plan.at_spaces)
        filled = np.flatnonzero(fields.widths)
        lines = fields.whole(filled)
        angled = np.flatnonzero(
            (data[lines.starts] == ord("<")) & (data[lines.ends - 1] == ord(">"))
        )
        names = Column.of(lines.take(angled)).renamed(_element_name)
        is_element = (names.values.ends > names.values.starts)[names.ids]
        of_words, of_elements = np.delete(filled, angled[is_element]), filled[angled[is_element]]
        elements = names.take(is_element)

        starts = np.zeros(len(of_words) + 1, np.bool_)
        bounding = [slash + name for name in _BOUNDS for slash in ("", "/")]
        starts[of_words.searchsorted(of_elements[_among(elements, bounding)])] = starts[0] = True
        if not plan.marks_sentences:
            starts[:-1] |= fields.follow_blank_lines(of_words)
            is_final = _among(Column.of(fields.cells(0, of_words)), _FINAL_WORDS)
            is_final |= _among(Column.of(fields.cells(1, of_words)), _FINAL_TAGS)
            starts[1:-1] |= is_final[:-1] & ~is_final[1:]
        return cls(fields, of_words, of_elements, elements, np.flatnonzero(starts[:-1]))

    def starting(self, name: str | None) -> Indices:
        return self.of_elements[_among(self.elements, [name] if name else [])]


def recognise(source: Source) -> Evidence:
    if source.suffix in SUFFIXES:
        return Evidence.EVIDENT
    opening = opening_of(source)
    if not opening.startswith("<"):
        return Evidence.NONE
    lines = [line.strip() for line in opening.splitlines()]
    words = [line for line in lines[:-1] if line and not _ELEMENT.fullmatch(line)]
    rows = sum("\t" in line and "</" not in line and line.count(" ") < 3 for line in words)
    return Evidence.EVIDENT if HEADER.search(opening) or 2 * rows > len(words) else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    plan = _plan(source)
    attributes: dict[str, str] | None = None  # of the document that is open
    for piece in source.pieces(partial(_cut_point, plan=plan)):
        lines = _Lines.of(piece.data, plan)
        openings = lines.starting(plan.document)
        firsts = lines.firsts.searchsorted(lines.of_words.searchsorted(openings))
        tags = lines.fields.whole(openings).strings()
        found = [_attributes(tag) if source.reading.keep else {} for tag in tags]
        is_continued = bool(not len(firsts) or firsts[0])
        if is_continued:
            firsts, found = np.append(0, firsts), [attributes or {}, *found]
        if attributes is None:
            for name in source.reading.keep:
                find_column(list({key: 0 for each in found for key in each}), name, source.name)
        attributes = found[-1]
        fields = {name: _cells_of(found, name) for name in source.reading.keep}
        documents = Documents(firsts, fields=fields, continued=is_continued)
        yield partial(_parse, piece, lines, plan, documents)


def _plan(source: Source) -> ColumnPlan:
    sample = source.filled_lines
    elements = list(map(_element_name, sample))
    words = [line for line, element in zip(sample, elements, strict=True) if not element]
    at_spaces = not any("\t" in line for line in words)
    at_spaces &= 2 * sum(" " in line for line in words) > len(words)
    rows = [line.split(None if at_spaces else "\t") for line in words]
    width = min(max(map(len, rows), default=len(USUAL_COLUMNS)), _MOST_COLUMNS)
    names = [*USUAL_COLUMNS, *(f"column{place}" for place in range(4, width + 1))][:width]
    if header := HEADER.search("\n".join(sample)):
        names = header[1].split()[:_MOST_COLUMNS]
        if "pos" in names and "tag" not in names:
            names[names.index("pos")] = "tag"
        if "word" not in names or len(set(names)) < len(names):
            raise InputError(
                f"{source.name}: the #vrt line must name each column once, and `word`."
            )
    elif width > 2:
        second, third = (
            tagsets.count_known(row[place] for row in rows if len(row) > 2) for place in (1, 2)
        )
        if third > max(second, len(rows) / 3):  # some corpora put the lemma first
            names[1:3] = "lemma", "tag"
    document = next((name for name in elements if name in _DOCUMENTS), None)
    return ColumnPlan(tuple(names), at_spaces, "s" in elements, document)


def _cut_point(held: bytearray, plan: ColumnPlan) -> int:
    """Straight after the last word of a sentence, so that a document starts in one piece."""
    lines = _Lines.of(np.frombuffer(held[: after_last_line(held)], np.uint8), plan)
    if len(lines.firsts) < 2:
        return 0
    end = lines.fields.whole(lines.of_words[lines.firsts[-1:] - 1]).ends.item()
    return next(_LINE_END.finditer(held, end)).end()


def _parse(piece: Piece, lines: _Lines, plan: ColumnPlan, documents: Documents) -> Text:
    fields, rows = lines.fields, lines.of_words
    cells = {name: fields.cells(place, rows) for place, name in enumerate(plan.names)}
    whole, words = fields.whole(rows), cells["word"]
    if (row := first_true(fields.widths[rows] > len(plan.names))) is not None:
        raise piece.error(
            rows[row],
            f"{fields.widths[rows[row]]} columns, where the first lines have {len(plan.names)}. "
            "Give every word the same columns, with a tab between them.",
        )
    tag_names = [name for name in ("tag", "upos", "xpos") if name in cells]
    for name in ("word", *tag_names[:1]):
        if (row := first_true(cells[name].starts == cells[name].ends)) is not None:
            raise piece.error(
                rows[row],
                f"{quoted(whole, row)} has no {name}. In the vertical format a line is one "
                "element's <tag>, or a word and its columns with tabs between them.",
            )
    columns = {
        name: Column.of(cells[name]).renamed(_value)
        for name in (*tag_names, "lemma", "feats")
        if name in cells
    }
    if not tag_names:
        columns["tag"] = Column.filled(tagsets.UNTAGGED, len(rows))
    paragraphs = np.unique(lines.firsts.searchsorted(rows.searchsorted(lines.starting("p"))))
    return Text(
        rewritten(words, holding(words, "&"), unescaped),
        np.append(lines.firsts, len(rows)),
        columns=columns,
        documents=documents,
        paragraph_firsts=paragraphs[paragraphs < len(lines.firsts)],
        sentence_fields={"line": rows[lines.firsts] + piece.first_line},
        kept=VerticalLines(
            cells, fields.whole(lines.of_elements), rows.searchsorted(lines.of_elements)
        ),
    )


def _value(cell: str) -> str:
    return tagsets.UNTAGGED if (value := unescaped(cell)) in _NO_LEMMA else value


def _element_name(line: str) -> str:
    """Empty for a line that is no tag."""
    return found[1] + found[2] if (found := _ELEMENT.fullmatch(line)) else ""


def _among(column: Column, wanted: tuple[str, ...] | list[str]) -> Array:
    return np.array([name in wanted for name in column.names()], np.bool_)[column.ids]


def _attributes(tag: str) -> dict[str, str]:
    """By the parser of HTML, because few vertical files are well-formed XML."""
    return dict(list(etree.HTML(tag).iter())[-1].attrib)


def _cells_of(documents: list[dict[str, str]], name: str) -> Array:
    def cell(attributes: dict[str, str]) -> str:
        places = places_of(list(attributes), name)
        return list(attributes.values())[places[0]] if places else ""

    return objects(list(map(cell, documents)))

"""Telling which column of a corpus holds what, from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from postagger.formats.delimited import Dialect, Row, first_rows, unquoted
from postagger.formats.shapes import ITEM
from postagger.text import tagsets

DOCUMENT_START = "-DOCSTART-"  # CoNLL-2003's row between documents
_LETTER_TAGS = frozenset(filter(str.isalpha, tagsets.KNOWN))
# The surest names first: `text` may be the whole sentence, and `tag` or `label` an entity's.
_WORD_HEADINGS = ("word", "words", "token", "tokens", "form", "text")
_TAG_HEADINGS = ("upos", "pos", "pos_tag", "postag", "xpos", "tag", "tags", "label")
_NUMBERED = r"[ _.-]?(#|id|idx|index|no|num|number)?"
_SENTENCE_HEADING = re.compile(rf"sent(ence)?{_NUMBERED}|sid")
_DOCUMENT_HEADING = re.compile(rf"(doc(ument)?|file){_NUMBERED}")
_PROBABILITY = re.compile(r"[01]\.[0-9]+")
_TOP_ROWS = 8  # that may hold the headings, beneath a title
_MOST_COLUMNS, _WIDEST = 50, 1000  # so much of a row is looked at

Cells = tuple[str, ...]  # of one column


class Layout(NamedTuple):
    separator: str  # a tab, comma or semicolon, or a space for any run of blanks
    word_column: int
    columns: dict[str, int]  # `tag`, or `upos` and `xpos`; any `lemma` and `feats`
    sentence_columns: tuple[int, ...] = ()  # a sentence starts where one of these changes,
    first_number: str | None = None  # or, if it numbers the words, where it holds this
    document_columns: tuple[int, ...] = ()
    headings: Row | None = None
    width: int = 1  # of most rows
    ends_at_stops: bool = False  # for bare words with no blank lines

    @property
    def tag_column(self) -> int:
        return next(iter(self.columns.values()))

    @property
    def is_spreadsheet(self) -> bool:
        return self.separator in ",;" or (self.separator == "\t" and self.headings is not None)


def find_layout(lines: list[str]) -> tuple[Layout, list[Row]]:
    """Also the rows of the words in these lines."""
    separator = find_separator([line for line in lines if line.strip(" \t")])
    return layout_of(separator, _split(lines, separator))


def layout_of(separator: str, rows: list[Row]) -> tuple[Layout, list[Row]]:
    rows = [[] if DOCUMENT_START in row else row for row in rows]
    headings = next(filter(is_heading, islice(filter(any, rows), _TOP_ROWS)), None)
    if headings and _tags_a_word(headings, rows):
        headings = None
    if headings:
        rows = [row for row in rows[rows.index(headings) :] if row != headings]
    filled = [place for place, row in enumerate(rows) if any(row)]
    rows = [rows[place] for place in filled]
    columns = list(zip_longest(*rows, fillvalue=""))
    names = [name.lower() for name in headings or ()]
    word, found = _by_heading(names, columns) if headings else _by_content(columns)
    has_blank_lines = any(second - first > 1 for first, second in pairwise(filled))
    sentences, first_number = _sentence_marks(names, [] if has_blank_lines else columns[:word])
    documents = tuple(
        place for place, name in enumerate(names) if _DOCUMENT_HEADING.fullmatch(name)
    )
    widths = Counter(map(len, rows))
    width = len(names) or max(widths, key=widths.__getitem__, default=2)
    return Layout(separator, word, found, sentences, first_number, documents, headings, width), rows


def _split(lines: list[str], separator: str) -> list[Row]:
    if separator == " ":
        return [list(map(unquoted, ITEM.findall(line)[:_MOST_COLUMNS])) for line in lines]
    if separator == "\t":
        rows = (line.split("\t")[:_MOST_COLUMNS] for line in lines)
        return [[unquoted(cell.strip(" ")) for cell in row] for row in rows]
    quoted = first_rows(lines, Dialect(separator, is_spaced=True), len(lines))
    return [[cell.strip(" ") for cell in row[:_MOST_COLUMNS]] for row in quoted]


def find_separator(lines: list[str]) -> str:
    if 2 * sum("\t" in line.strip(" \t") for line in lines[:_TOP_ROWS]) > len(lines[:_TOP_ROWS]):
        return "\t"
    for separator in ",;":
        # Prose and the other formats have a space after a comma, or a word beside each tag.
        rows = [line[:_WIDEST].replace('"', "").split(separator) for line in lines[:_TOP_ROWS]]
        tagged = [row for row in rows if len(row) > 1 and not _LETTER_TAGS.isdisjoint(row)]
        names = (list(map(str.strip, row)) for row in rows if len(row) > 1)
        if any(map(is_heading, names)) or 2 * len(tagged) >= max(len(rows), 1):
            return separator
    return "\t" if any("\t" in line.strip(" \t") for line in lines) else " "


def is_heading(row: Row) -> bool:
    names = set(map(str.lower, row))
    return not (names.isdisjoint(_WORD_HEADINGS) or names.isdisjoint(_TAG_HEADINGS))


def _tags_a_word(headings: Row, rows: list[Row]) -> bool:
    """Whether what looks like the tags' heading is a tag. POS heads Penn tags, and is one."""
    tag = _places([name.lower() for name in headings], _TAG_HEADINGS)[0]
    others = (row[tag] for row in rows if len(row) > tag and row != headings)
    return headings[tag] != "POS" and headings[tag] in others


def _places(names: list[str], wanted: Sequence[str]) -> list[int]:
    return [names.index(name) for name in wanted if name in names]


def _by_heading(names: list[str], columns: list[Cells]) -> tuple[int, dict[str, int]]:
    """The column of the words, and those of what is known of them."""
    tag, *others = _places(names, _TAG_HEADINGS)
    cells = dict(enumerate(map(set, columns)))
    found = {"tag": tag}
    if names[tag] == "upos" or cells.get(tag, set()) <= tagsets.UPOS:
        for place in reversed(others):
            if names[place] == "xpos" or cells.get(place, {""}) <= tagsets.PENN:
                found = {"upos": tag, "xpos": place}
    found |= {name: names.index(name) for name in ("lemma", "feats") if name in names}
    return _places(names, _WORD_HEADINGS)[0], found


def _by_content(columns: list[Cells]) -> tuple[int, dict[str, int]]:
    first = next((place for place, cells in enumerate(columns) if any(cells)), 0)
    later = [place for place in range(first + 1, len(columns)) if any(columns[place])]
    for tag in later:
        if 2 * tagsets.count_known(columns[tag]) > len(columns[tag]):
            words = (place for place in range(first, tag) if not _is_key(columns[place]))
            return next(words, tag - 1 if any(columns[tag - 1]) else first), {"tag": tag}
    if not later:
        return first, {"tag": first + 1}
    if tagsets.are_known(columns[first], 3):
        return later[0], {"tag": first}
    while (
        len(later) > 1
        and len(columns[first]) > 2
        and all(map(str.isdigit, columns[first]))
        and not _PROBABILITY.fullmatch(columns[later[1]][0])
    ):
        first, *later = later
    return first, {"tag": later[0]}


def _is_key(cells: Cells) -> bool:
    """Whether a column numbers or names rows, sentences or documents."""
    return all(map(str.isdigit, cells)) or not any(cells) or _mostly_repeats(cells)


def _mostly_repeats(cells: Cells) -> bool:
    return 2 * sum(cell in ("", above) for above, cell in pairwise(cells)) >= len(cells)


def _sentence_marks(names: list[str], columns: list[Cells]) -> tuple[tuple[int, ...], str | None]:
    """The columns that tell sentences apart and, if one numbers words, the first word's number."""
    for place, name in enumerate(names):
        if _SENTENCE_HEADING.fullmatch(name):
            return (place,), None
    keys = tuple(
        place for place, cells in enumerate(columns) if any(cells) and _mostly_repeats(cells)
    )
    for place, cells in reversed(list(enumerate(columns))):
        if place in keys:
            return keys, None
        if cells[0] in ("0", "1") and cells[0] in cells[1:]:
            return (place,), cells[0]
    return (), None

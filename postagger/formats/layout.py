"""Telling which column of a table holds what, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise, zip_longest

from postagger.formats.columns import DOCUMENT_START, Layout, unquoted
from postagger.text import tagsets

ITEM = re.compile(r"[^ \t]+")
KNOWN_TAGS = tagsets.UPOS | tagsets.UNIVERSAL | tagsets.PENN
_LETTER_TAGS = frozenset(filter(str.isalpha, KNOWN_TAGS))
# The surest names first: `text` may be the whole sentence, and `tag` or `label` an entity's.
_WORD_HEADINGS = ("word", "words", "token", "tokens", "form", "text")
_TAG_HEADINGS = ("upos", "pos", "pos_tag", "postag", "xpos", "tag", "tags", "label")
_SENTENCE_HEADING = re.compile(r"sent(ence)?[ _.-]?(#|id|idx|index|no|num|number)?|sid")
_PROBABILITY = re.compile(r"[01]\.[0-9]+")
_TOP_ROWS = 8  # that may hold the headings, beneath a title
_MOST_COLUMNS = 50  # that are looked at

Row = list[str]
Column = tuple[str, ...]


def count_known(tags: Iterable[str]) -> int:
    return sum(tag.upper() in KNOWN_TAGS for tag in tags)


def are_tags(strings: Iterable[str]) -> bool:
    """Whether all are known tags, and varied enough that they are not so by chance."""
    names = set()
    for string in strings:
        if (name := tagsets.split_pair(string)[0]) not in KNOWN_TAGS:
            return False
        names.add(name)
    return sum(map(str.isalpha, names)) > 2


class Sample:
    """The first lines of a file, taken as a table."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self.separator = _separator([line for line in lines if line.strip(" \t")])

    @cached_property
    def headings(self) -> Row | None:
        top = filter(any, (_split(line, self.separator) for line in self._lines))
        return next(filter(is_heading, islice(top, _TOP_ROWS)), None)

    @property
    def is_spreadsheet(self) -> bool:
        return self.separator in ",;" or (self.separator == "\t" and self.headings is not None)

    def tags(self) -> list[str]:
        layout, rows = self.layout(), self._rows()
        tags = ["".join(row[layout.tag_column :][:1]) for row in rows if any(row)]
        return tags[tags.index(layout.headings[1]) + 1 :] if layout.headings else tags

    def layout(self) -> Layout:
        rows, headings = self._rows(), self.headings
        if headings and (headings not in rows or _tags_a_word(headings, rows)):
            headings = None
        if headings:
            rows = [row for row in rows[rows.index(headings) :] if row != headings]
        filled = [place for place, row in enumerate(rows) if any(row)]
        columns = list(zip_longest(*(rows[place] for place in filled), fillvalue=""))
        names = [name.lower() for name in headings or ()]
        word, tag, xpos = _by_heading(names, columns) if headings else (*_by_content(columns), None)
        has_blank_lines = any(second - first > 1 for first, second in pairwise(filled))
        sentence, first_number = _sentence_marks(names, [] if has_blank_lines else columns[:word])
        widths = Counter(len(rows[place]) for place in filled)
        return Layout(
            self.separator,
            word,
            tag,
            xpos,
            sentence,
            first_number,
            (headings[word], headings[tag]) if headings else None,
            max(widths, key=widths.__getitem__, default=2),
        )

    def _rows(self) -> list[Row]:
        rows = (_split(line, self.separator) for line in self._lines)
        return [[] if DOCUMENT_START[0] in row else row for row in rows]


def _split(line: str, separator: str) -> Row:
    if separator in ",;":
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return [cell.strip(" ") for cell in cells[:_MOST_COLUMNS]]
    cells = ITEM.findall(line) if separator == " " else line.split("\t")
    return [unquoted(cell.strip(" ")) for cell in cells[:_MOST_COLUMNS]]


def _separator(lines: list[str]) -> str:
    if any("\t" in line.strip(" \t") for line in lines):
        return "\t"
    for separator in ",;":
        # Prose and the other formats have a space after a comma, or a word beside each tag.
        top = [line.replace('"', "").split(separator) for line in lines[:_TOP_ROWS]]
        tagged = [row for row in top if len(row) > 1 and _LETTER_TAGS.intersection(row)]
        if any(map(is_heading, top)) or 2 * len(tagged) >= max(len(top), 1):
            return separator
    return " "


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


def _by_heading(names: list[str], columns: list[Column]) -> tuple[int, int, int | None]:
    """The columns of the words, the tags, and any XPOS beside UPOS."""
    tag, *others = _places(names, _TAG_HEADINGS)
    cells = dict(enumerate(map(set, columns)))
    is_upos = names[tag] == "upos" or cells.get(tag, set()) <= tagsets.UPOS
    xpos = (at for at in others if names[at] == "xpos" or cells.get(at, {""}) <= tagsets.PENN)
    return _places(names, _WORD_HEADINGS)[0], tag, next(xpos, None) if is_upos else None


def _by_content(columns: list[Column]) -> tuple[int, int]:
    """The columns of the words and the tags."""
    first = next((place for place, cells in enumerate(columns) if any(cells)), 0)
    later = [place for place in range(first + 1, len(columns)) if any(columns[place])]
    for tag in later:
        if 2 * count_known(columns[tag]) > len(columns[tag]):
            words = (place for place in range(first, tag) if not _is_key(columns[place]))
            return next(words, tag - 1 if any(columns[tag - 1]) else first), tag
    if not later:
        return first, first + 1
    if are_tags(columns[first]):
        return later[0], first
    while (
        len(later) > 1
        and len(columns[first]) > 2
        and all(map(str.isdigit, columns[first]))
        and not _PROBABILITY.fullmatch(columns[later[1]][0])
    ):
        first, *later = later
    return first, later[0]


def _is_key(cells: Column) -> bool:
    """Whether a column numbers or names rows, sentences or documents."""
    return all(map(str.isdigit, cells)) or not any(cells) or _mostly_repeats(cells)


def _mostly_repeats(cells: Column) -> bool:
    return 2 * sum(cell in ("", above) for above, cell in pairwise(cells)) >= len(cells)


def _sentence_marks(names: list[str], columns: list[Column]) -> tuple[int | None, str | None]:
    """The column that tells sentences apart and, if it numbers words, the first word's number."""
    for place, name in enumerate(names):
        if _SENTENCE_HEADING.fullmatch(name):
            return place, None
    for place, cells in reversed(list(enumerate(columns))):
        if _mostly_repeats(cells):
            if any(cells):
                return place, None
        elif cells[0] in ("0", "1") and cells[0] in cells[1:]:
            return place, cells[0]
    return None, None

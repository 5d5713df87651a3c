"""A word and its tag on each line, and a blank line after each sentence; or just the words."""

import re
from collections.abc import Iterator

from postagger.basics.errors import InputError
from postagger.formats.delimited import unquoted
from postagger.formats.format import Evidence, Format, Parse
from postagger.formats.inline import PlainWriter
from postagger.formats.layout import DOCUMENT_START, Layout, find_layout, find_separator
from postagger.formats.render import (
    between_quotes,
    check_writable,
    confidences,
    filled_sentences,
    framed,
    grouped,
    joined,
)
from postagger.formats.shapes import ITEM, is_narrow, is_tabbed
from postagger.formats.source import Source
from postagger.formats.word_rows import read_word_rows
from postagger.kernels.arrays import Bytes
from postagger.kernels.column import Column
from postagger.text import tagsets
from postagger.text.text import Text

_BARE_WORD = re.compile(r"[^\s/_，。、]{1,24}")
_ENDS_IN_A_STOP = re.compile(r"\w{3}[.,!?:;]")
_LINES_TO_TELL = 40  # prose is told from a table by so many


def recognise(source: Source) -> Evidence:
    lines = [line for line in source.filled_lines if not line.startswith(DOCUMENT_START)]
    if source.reading.text is not None or not _may_be_rows(lines[:_LINES_TO_TELL]):
        return Evidence.NONE
    layout, rows = find_layout(source.sample)

    def cells(place: int) -> list[str]:
        return ["".join(row[place : place + 1]) for row in rows]

    words, tags = cells(layout.word_column), cells(layout.tag_column)
    is_table = layout.is_spreadsheet or is_tabbed(lines)
    if _are_prose(words) or not (is_table or is_narrow(lines)):
        return Evidence.NONE
    has_documents = len(lines) < len(source.filled_lines)
    if has_documents or tagsets.are_known(tags, 2):
        return Evidence.EVIDENT
    if names := [name.lower() for name in layout.headings or ()]:
        # Tables of posts and of sentiment have columns called text, tokens, tags and label too.
        is_evident = "text" not in names and names[layout.tag_column] != "label"
    else:
        is_evident = tagsets.recur_like_tags(tags, words)
    if is_evident and not all(map(str.isdigit, words[:_LINES_TO_TELL] or [""])):
        return Evidence.EVIDENT
    return Evidence.LIKELY if is_table else Evidence.POSSIBLE


def _may_be_rows(lines: list[str]) -> bool:
    """A quick test, which spares most prose the search for a layout."""
    if find_separator(lines) != " ":
        return True
    widths = [len(line.split()) for line in lines[:8]]
    is_even = 2 * len(set(widths)) <= len(widths) + 3 or max(widths) < 4
    return is_even and is_narrow(lines)


def _are_prose(cells: list[str]) -> bool:
    return 4 * sum(cell.count(" ") > 2 for cell in cells) > len(cells)


def read(source: Source) -> Iterator[Parse]:
    lines, layout = source.filled_lines, find_layout(source.sample)[0]
    is_guess = source.reading.format is None and source.reading.needs_tags
    has_no_breaks = layout.separator == " " and len(source.sample) == len(lines) > 1
    if is_guess and has_no_breaks and {len(ITEM.findall(line)) for line in lines} == {2}:
        raise InputError(
            f"{source.name}:1: a word on each line and no blank line: this may be one "
            "sentence or many. Use --from columns for one, or --from pairs for many."
        )
    return read_word_rows(source, layout)


def recognise_words(source: Source) -> Evidence:
    """Words that were split already: marks stand on lines of their own, and hang on no word."""
    lines = source.filled_lines
    if len(lines) < 3 or any(" " in line or "\t" in line for line in lines):
        return Evidence.NONE
    are_words = 10 * sum(map(bool, map(_BARE_WORD.fullmatch, lines))) >= 8 * len(lines)
    are_split = 10 * sum(map(bool, map(_ENDS_IN_A_STOP.search, lines))) < len(lines)
    has_sentences = "" in source.sample[:-1] or not {".", "!", "?", "。"}.isdisjoint(lines)
    # Paragraphs with no spaces in them, as in Thai, are no words.
    are_runs = 2 * len(lines) > len(source.sample) + 1
    return (
        Evidence.EVIDENT
        if are_words and are_split and has_sentences and are_runs
        else Evidence.NONE
    )


def read_words(source: Source) -> Iterator[Parse]:
    has_blank_lines = len(source.filled_lines) < len("\n".join(source.sample).strip().split("\n"))
    return read_word_rows(source, Layout("\t", 0, {}, ends_at_stops=not has_blank_lines))


class ColumnsWriter(PlainWriter):
    name = "columns"

    def lines(self, text: Text) -> Bytes:
        check_writable(text.words, "word", self.name)
        cells = [between_quotes(text.words, _protected)]
        names = self.style.columns or ("tag",)
        for name in names:
            values, ids = column = text.columns[name]
            check_writable(column, name, self.name)
            ending = "\n" if name == names[-1] and text.confidence is None else ""
            cells.append(framed(Column(between_quotes(values, _protected), ids), "\t", ending))
        if text.confidence is not None:
            cells.append(confidences(text.confidence, "\t", "\n"))
        return joined(grouped(joined(*cells), filled_sentences(text)), "\n").data


def _protected(field: str) -> str:
    """A field that would lose its own quotes on reading gets another pair."""
    return field if unquoted(field) == field else '"' + field.replace('"', '""') + '"'


COLUMNS = Format(
    "columns", (".columns",), recognise, read, ColumnsWriter, is_corpus=True, has_columns=True
)
WORDS = Format("words", (), recognise_words, read_words, is_corpus=True)

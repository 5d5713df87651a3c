"""Rows of a table as documents."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.formats.cells import protected
from postagger.formats.delimited import (
    ROWS_SEARCHED,
    find_column,
    listed,
    numbered_names,
    places_of,
)
from postagger.formats.format import Parse
from postagger.formats.layout import is_heading, layout_of
from postagger.formats.render import field_text
from postagger.formats.source import Source
from postagger.formats.word_rows import read_spreadsheet
from postagger.kernels.arrays import Array, objects
from postagger.text.text import Text

DEFAULT_COLUMN = "text"
_ROW_COST = 16  # in characters, so that empty rows also fill a piece


class Choice(NamedTuple):
    """The columns of a table that the user wants."""

    text: int
    kept: dict[str, int]

    @classmethod
    def of(cls, names: Sequence[str], source: Source) -> Choice:
        text, keep = source.reading.text, source.reading.keep
        if text is None and not places_of(names, DEFAULT_COLUMN):
            raise InputError(
                f"{source.name}: this is a table. Name its column of prose with --text; it has "
                f"{listed(names)}. If it has no header, give the column's number, from 1. "
                "To tag it all as prose, use --from text."
            )
        prose = find_column(names, text or DEFAULT_COLUMN, source.name)
        # As the user spells them, so that tables which spell them differently go in one output.
        return cls(prose, {name: find_column(names, name, source.name) for name in keep})


def wanted_names(source: Source) -> list[str]:
    return [source.reading.text or DEFAULT_COLUMN, *source.reading.keep]


def header_names(source: Source) -> list[str]:
    """Those to look for in a header. A number would be found among the data."""
    return [name for name in wanted_names(source) if not name.isdecimal()]


def has_no_header(source: Source, likeliest: Sequence[str]) -> bool:
    """--text says so with a column's number, unless the header is pandas' 0, 1, 2."""
    is_number = source.reading.text in numbered_names(len(likeliest))
    return is_number and list(filter(None, likeliest))[:2] != ["0", "1"]


def is_corpus(names: Sequence[str], source: Source) -> bool:
    """Whether a Parquet or Excel table has a row for each word, as the token table has."""
    is_prose = source.reading.text is not None or bool(places_of(names, DEFAULT_COLUMN))
    if source.reading.needs_tags and not is_heading(list(names)):
        raise InputError(
            f"{source.name}: a tagged corpus needs columns such as `word` and `upos`, and this "
            f"has {listed(names)}. To tag it, use `postagger tag`."
        )
    return source.reading.needs_tags or (is_heading(list(names)) and not is_prose)


def read_words(
    names: Sequence[str], rows: Iterable[tuple[int, Sequence[Any]]], source: Source
) -> Iterator[Parse]:
    """As if the table had been saved as CSV."""
    saved = ((line, [protected(field_text(cell)) for cell in row]) for line, row in rows)
    top = list(islice(saved, ROWS_SEARCHED))
    layout = layout_of(",", [list(names), *(row for _, row in top)])[0]
    return read_spreadsheet(source, layout, chain([(0, list(names))], top, saved))


def read_documents(
    rows: Iterable[tuple[int, Sequence[Any]]], choice: Choice, file: str
) -> Iterator[Parse]:
    """`rows` come with their lines."""
    held: list[Sequence[Any]] = []
    prose: list[str] = []
    size = 0

    def piece() -> Parse:
        kept = {name: [row[place] for row in held] for name, place in choice.kept.items()}
        return partial(documents, prose, kept)

    for line, row in rows:
        cell = row[choice.text]
        if type(cell) is not str or len(cell) > pieces.LONGEST_PIECE:
            cell = as_prose(cell, f"{file}:{line}")
        held.append(row)
        prose.append(cell)
        size += len(cell) + _ROW_COST
        if size >= pieces.READ_SIZE:
            yield piece()
            held, prose, size = [], [], 0
    yield piece()


def documents(prose: Sequence[str], kept: Mapping[str, Sequence[Any]]) -> Text:
    return Text.of_documents(prose, {name: _as_array(cells) for name, cells in kept.items()})


def as_prose(cell: object, place: str) -> str:
    if isinstance(cell, dict | list | bytes):
        raise InputError(
            f"{place}: the column of prose holds a {type(cell).__name__} here, and not text. "
            "Name another with --text."
        )
    text = "" if cell is None or cell != cell else str(cell)
    if len(text) > pieces.LONGEST_PIECE:
        raise InputError(f"{place}: a cell of over {pieces.LONGEST_PIECE:,} characters. Split it.")
    return text


def _as_array(cells: Sequence[Any]) -> Array:
    """Whole numbers as such, which every writer takes much faster than Python objects."""
    if set(map(type, cells)) == {int} and max(map(abs, cells)) < 1 << 63:
        return np.array(cells, np.int64)
    return objects(cells)

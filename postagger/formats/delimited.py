"""The one reader of delimited tables, for prose in columns, corpora, lexicons and series."""

import csv
import difflib
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple
lazy from _csv import Reader

from postagger.basics.errors import InputError
from postagger.formats.pieces import LONGEST_PIECE, after_last_line
from postagger.formats.source import Source
from postagger.kernels.spans import from_utf8
from postagger.text.typography import normalise

MOST_COLUMNS = 10_000
ROWS_SEARCHED = 60  # for the header
SEPARATORS = ",;\t|"
_FIGURE = re.compile(r"\s*\d")
_QUOTED = re.compile(r'"((?:[^"]|"")++)"')

Row = list[str]
NumberedRow = tuple[int, Row]  # with the line that it starts on


class Dialect(NamedTuple):
    separator: str
    is_spaced: bool = False  # a space follows each separator, and is no part of the cell


class Sheet(NamedTuple):
    """A table with a header, to be read once."""

    names: Row  # without the blanks around them
    separator: str
    # As wide as the header. Empty lines are left out, as pandas leaves them. Where the header comes
    # again, as in files joined end to end, its cells are blank.
    rows: Iterator[NumberedRow]

    @classmethod
    def of(
        cls,
        source: Source,
        wanted: Sequence[str],
        separators: str = SEPARATORS,
        has_no_header: Callable[[Row], bool] = lambda header: False,
    ) -> Sheet:
        """`wanted` names columns, which helps to tell the header from a title above it.

        If the likeliest header is none, the columns are named by their numbers, from 1.
        """
        lines = read_lines(source)
        top = list(islice(lines, 10 * ROWS_SEARCHED))
        dialect, place, header = find_header(top, wanted, separators)
        if len(header) > MOST_COLUMNS:
            raise InputError(f"{source.name}: over {MOST_COLUMNS:,} columns, which is the limit.")
        if has_no_header(header):
            place, header = -1, numbered_names(len(header))
        rows = read_rows(chain(top, lines), dialect, source.name, len(header))
        data = _data_rows(islice(rows, place + 1, None), header, dialect.separator, source.name)
        return cls([name.strip() for name in header], dialect.separator, data)


def numbered_names(count: int) -> Row:
    return [str(number) for number in range(1, count + 1)]


def read_lines(source: Source) -> Iterator[str]:
    """With their ends, as the csv module takes them."""
    texts = (from_utf8(piece.data) for piece in source.pieces(after_last_line))
    return chain.from_iterable(
        io.StringIO(text.replace("\r\r\n", "\r\n"), newline="") for text in texts
    )


def read_rows(
    lines: Iterable[str], dialect: Dialect, file: str, width: int
) -> Iterator[NumberedRow]:
    """Every row. `width` tells a quoted cell from a tab-separated one that starts with a quote."""
    if csv.field_size_limit() < LONGEST_PIECE:  # it is the whole process's, so never lower it
        csv.field_size_limit(LONGEST_PIECE)
    if dialect.separator == "\t":
        yield from _tabbed_rows(iter(lines), dialect, file, width)
        return
    reader, number = _reader(lines, dialect, strict=True), 1
    try:
        for row in reader:
            yield number, row
            number = reader.line_num + 1
    except csv.Error as error:
        raise _broken(error, file, number) from None


def _tabbed_rows(
    lines: Iterator[str], dialect: Dialect, file: str, width: int
) -> Iterator[NumberedRow]:
    """Much tab-separated text has no quoting, so a line that is a whole row as it stands is one."""
    again, taken, number = deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    def is_whole(line: str) -> bool:
        return line.count("\t") + 1 == width

    while True:
        try:
            for row in _reader(feed(), dialect, strict=True):
                if len(taken) > 1:
                    if width > 1 and all(map(is_whole, taken)):
                        break
                elif len(row) < width and is_whole(taken[0]):
                    break
                yield number, row
                number += len(taken)
                taken.clear()
            else:
                return
        except csv.Error as error:
            if not is_whole(taken[0]):
                raise _broken(error, file, number) from None
        yield number, list(map(unquoted, taken[0].rstrip("\r\n").split("\t")))
        again.extendleft(reversed(taken[1:]))
        number += 1
        taken.clear()


def _reader(lines: Iterable[str], dialect: Dialect, *, strict: bool) -> Reader:
    spaced = dialect.is_spaced
    return csv.reader(lines, delimiter=dialect.separator, skipinitialspace=spaced, strict=strict)


def _broken(error: csv.Error, file: str, line: int) -> InputError:
    cause = 'a quote in this row is never closed. Close it, and write "" for one inside a cell.'
    if "field limit" in str(error):
        cause = f"a cell runs on for over {LONGEST_PIECE:,} characters. Is a quote left open?"
    return InputError(f"{file}:{line}: {cause}")


def _data_rows(
    rows: Iterable[NumberedRow], header: Row, separator: str, file: str
) -> Iterator[NumberedRow]:
    width, last_name = len(header), header[-1] if len(header) > 1 else None
    for line, row in rows:
        if len(row) != width:
            if len(row) < 2 and not "".join(row).strip():
                continue
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{file}:{line}: more cells than the header has. Name every column, and put "
                    f"quotes around a cell that holds {separator!r}."
                )
            row = row[:width] + [""] * (width - len(row))
        if row[-1] == last_name and [row[0].lstrip("\ufeff"), *row[1:]] == header:
            row = [""] * width
        yield line, row


def find_header(
    lines: Sequence[str], wanted: Sequence[str], separators: str = SEPARATORS
) -> tuple[Dialect, int, Row]:
    """From a table's first lines: its dialect, which of its rows is the header, and that row."""

    def fit(separator: str) -> tuple[tuple[int, ...], Dialect, int, Row]:
        rows = first_rows(lines, Dialect(separator, True)) or [[]]
        place = header_place(rows, wanted)
        header = rows[place]
        below = list(filter(None, map(_filled, rows[place + 1 :])))
        is_tidy = 2 * sum(count <= len(header) for count in below) > len(below)
        is_spaced = header != (first_rows(lines, Dialect(separator)) or [[]])[place:][:1][0]
        alike = sum(len(row) == len(header) for row in rows)
        merit = _matches(header, set(map(plain_name, wanted))), is_tidy, _filled(header), alike
        return merit, Dialect(separator, is_spaced), place, header

    return max(map(fit, separators), key=lambda found: found[0])[1:]


def first_rows(lines: Iterable[str], dialect: Dialect, most: int = ROWS_SEARCHED) -> list[Row]:
    """However badly they are quoted."""
    rows: list[Row] = []
    with suppress(csv.Error):  # with the wrong separator a long row is one cell, and too long
        rows.extend(islice(_reader(lines, dialect, strict=False), most))
    return rows


def header_place(rows: Sequence[Row], wanted: Sequence[str]) -> int:
    """The row with most of the wanted names; else the first that is no title."""
    names, filled = set(map(plain_name, wanted)), list(map(_filled, rows))

    def merit(place: int) -> tuple[int, bool, bool]:
        # A title fills few cells, even where a spreadsheet has padded it with separators.
        is_full = 3 * filled[place] > 2 * max(filled)
        has_letters = any(map(str.isalpha, "".join(rows[place])))
        return _matches(rows[place], names), is_full and has_letters, filled[place] > 0

    best = max(range(len(rows)), key=merit)
    if merit(best)[0] == 1:  # one cell of the data may be `text` by chance
        for place in range(best):
            if filled[place] >= max(filled[best], 2) and not any(map(_FIGURE.match, rows[place])):
                return place
    return best


def _filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def _matches(row: Row, names: set[str]) -> int:
    return len(names.intersection(plain_name(cell) for cell in row if len(cell) < 200))


def plain_name(name: object) -> str:
    return re.sub(r"[\s_]+", " ", normalise(str(name))).strip().strip('"').casefold()


def places_of(names: Sequence[Any], name: str) -> list[int]:
    """The columns of exactly this name, or else of this name in any letter case and spacing."""
    exact = [place for place, each in enumerate(names) if str(each) == name]
    plain = plain_name(name)
    return exact or [place for place, each in enumerate(names) if plain_name(each) == plain]


def find_column(names: Sequence[Any], name: str, file: str) -> int:
    places = places_of(names, name)
    if len(places) > 1:
        raise InputError(f"{file}: {len(places)} columns are called {name!r}. Rename one.")
    if not places:
        plain = {plain_name(each): str(each).strip() for each in names}
        nearest = difflib.get_close_matches(plain_name(name), plain, 1, cutoff=0.5)
        hint = f"Did you mean {plain[nearest[0]]!r}?" if nearest else f"It has {listed(names)}."
        raise InputError(f"{file}: there is no column {name!r}. {hint}")
    return places[0]


def listed(names: Sequence[Any]) -> str:
    shown = ", ".join(repr(str(name).strip()[:40]) for name in names[:20])
    return (shown or "none") + f" and {len(names) - 20} more" * (len(names) > 20)


def unquoted(cell: str) -> str:
    """A cell that a spreadsheet may have saved in quotes."""
    found = _QUOTED.fullmatch(cell) if '"' in cell else None
    return found[1].replace('""', '"') if found else cell

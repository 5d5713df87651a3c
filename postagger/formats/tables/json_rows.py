"""Rows as JSON objects: one on each line, or all in an array."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.formats.delimited import places_of
from postagger.formats.format import Evidence, Format, Parse
from postagger.formats.source import Source
from postagger.formats.tables.documents import DEFAULT_COLUMN, Choice, read_documents, wanted_names

_OPENING = re.compile(r'\[?\s*\{\s*"[^"]*"\s*:')
_BETWEEN = re.compile(r"[\s\ufeff]*(,\s*)?")
_ROWS_SEARCHED = 1000  # for the names of the columns
_decode = json.JSONDecoder().raw_decode


def is_json(source: Source) -> bool:
    return bool(_OPENING.match("".join(source.filled_lines[:3])))


def recognise(source: Source) -> Evidence:
    is_named = source.suffix in (".json", ".jsonl", ".ndjson")
    return Evidence.EVIDENT if is_named or is_json(source) else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    coming, top, names = _objects(source), list[tuple[int, dict[str, Any]]](), dict[str, Any]()
    for line, row in islice(coming, _ROWS_SEARCHED):
        top.append((line, row))
        names |= row
        if all(places_of(list(names), name) for name in wanted_names(source)):
            break
    if not top:
        return iter(())
    keys = list(names)
    choice = Choice.of(keys, source)
    keys = [keys[place] for place in (choice.text, *choice.kept.values())]
    rows = ((line, list(map(row.get, keys))) for line, row in chain(top, coming))
    places = Choice(0, {name: place for place, name in enumerate(choice.kept, 1)})
    return read_documents(rows, places, source.name)


def _objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its line. A bare string is a row with just a text."""
    parts, in_array = source.parts(), source.opening.startswith("[")
    held, place, line, counted, is_whole, is_open = "", 0, 1, 0, False, False
    while True:
        place = _BETWEEN.match(held, place).end()  # type: ignore[union-attr]
        line, counted = line + held.count("\n", counted, place), place
        if in_array and held.startswith("]" if is_open else "[", place):
            place, is_open = place + 1, not is_open
            continue
        try:
            row, end = _decode(held, place)
        except json.JSONDecodeError as error:
            if is_whole and place == len(held) and not is_open:
                return
            if is_whole or held.find("\n", error.pos + 1) >= 0:  # more text would not mend it
                # In JSON lines, what is missing from one line shows only in the next.
                is_one_line = not in_array and held[place + 1 : place + 2] not in "\r\n"
                line += 0 if is_one_line else held.count("\n", place, error.pos)
                cause = "the array is not closed" if place == len(held) else error.msg
                raise InputError(f"{source.name}:{line}: not JSON ({cause}). Mend it.") from None
            if len(held) - place > pieces.LONGEST_PIECE:
                raise InputError(
                    f"{source.name}:{line}: no row ends in the {pieces.LONGEST_PIECE >> 20} MB "
                    "from here. Mend its JSON, or split it."
                ) from None
            more = b"".join(islice(parts, 1 + (len(held) - place) // pieces.READ_SIZE))
            held, is_whole = held[place:] + more.decode(errors="surrogatepass"), not more
            place = counted = 0
            continue
        except RecursionError, ValueError:
            raise InputError(
                f"{source.name}:{line}: this JSON is nested too deeply, or has too long a number."
            ) from None
        if type(row) is not dict:
            if not isinstance(row, str | None):
                raise InputError(
                    f'{source.name}:{line}: a row must be a JSON object, such as {{"text": "..."}}.'
                )
            row = {DEFAULT_COLUMN: row}
        yield line, row
        place = end


JSON = Format("json", (".json",), recognise, read)

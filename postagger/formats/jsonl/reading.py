"""Reading JSON lines, and keeping them so that they can be written again."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.delimited import find_column
from postagger.formats.fields import first_true
from postagger.formats.format import Evidence, Parse, read_pieces
from postagger.formats.jsonl.outlines import STRING, Outlined
from postagger.formats.pieces import Piece, after_last_line
from postagger.formats.render import (
    rewritten,
)
from postagger.formats.source import Source
from postagger.formats.tables import json_rows
from postagger.kernels.arrays import Indices, objects, ranges
from postagger.kernels.column import Column
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans, from_utf8
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Documents, Text
from postagger.text.tokens import ANALYSES

_OBJECT = re.compile(r'\{\s*"[^"]*"\s*:')
_WORDS = re.compile(r'"(words|tokens)"\s*:\s*\[\s*["\]]')
KEYS = {"word": "words", "tag": "tags", **{name: name for name in ANALYSES}}  # of the lists
_ABSENT = -1
_USUAL_OUTLINE = 4096  # bytes
_DECODER = json.JSONDecoder()
_NOT_JSON = "not JSON ({}). The jsonl format has one whole object on each line."


class _Outline(NamedTuple):
    size: int  # in words
    firsts: tuple[int, ...]  # where each list of KEYS starts among the line's strings, or _ABSENT
    keys: frozenset[str]


class JsonLines(NamedTuple):
    """A piece as it was read, for the keys that a text has no place for."""

    piece: Piece
    lines: Indices  # (sentences,)
    keys: frozenset[str]  # of all the lines
    strings: Spans  # as they are written
    lists: dict[str, Indices]  # (words,) each, into strings; -1 in a line that lacks the list
    columns: dict[str, Column]

    def objects(self) -> Iterator[dict[str, Any]]:
        lines = self.piece.lines()
        for line in self.lines.tolist():
            try:
                yield json.loads(lines[line])
            except ValueError as error:
                raise self.piece.error(
                    line, _NOT_JSON.format(getattr(error, "msg", error))
                ) from None


def recognise(source: Source) -> Evidence:
    if _OBJECT.match(source.opening) and _WORDS.search(source.opening):
        return Evidence.EVIDENT
    return Evidence.LIKELY if json_rows.is_json(source) else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    reading = source.reading
    if reading.needs_tags or (reading.text is None and _WORDS.search(source.opening)):
        return read_pieces(source, after_last_line, partial(parse, keep=reading.keep))
    return json_rows.read(source)


def parse(piece: Piece, keep: tuple[str, ...]) -> Text:
    """Only distinct outlines go through the json module: on every line it is three times slower."""
    outlines, written, has_escape, first_strings = Outlined.of(piece.data)
    distinct, found = Numbering(), list[_Outline | None]()
    outline_ids = distinct.add(outlines)
    data, starts, ends = distinct.spans()
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        try:
            read = _read_usual_outline if end - start < _USUAL_OUTLINE else _read_outline
            found.append(read(from_utf8(data[start:end])))
        except InputError as error:
            raise piece.error(int((outline_ids == len(found)).argmax()), str(error)) from None
    lines = np.flatnonzero(np.array([outline is not None for outline in found])[outline_ids])
    blank = (0,) * (1 + len(KEYS))
    table = np.array([(x.size, *x.firsts) if x else blank for x in found])[outline_ids[lines]]
    sizes = table[:, 0]
    places, starts = ranges(first_strings[lines], sizes)
    lists = {}
    for name, firsts in zip(KEYS, table.T[1:], strict=True):
        if name == "word" or (firsts != _ABSENT).any():
            lists[name] = places + np.repeat(firsts, sizes)
            lists[name][np.repeat(firsts == _ABSENT, sizes)] = -1  # the last string is UNTAGGED

    def error_at(string: int, message: str) -> InputError:
        return piece.error(int(first_strings.searchsorted(string, side="right")) - 1, message)

    tags = lists.get("tag", places[:0])
    if (word := first_true(written.starts[tags] == written.ends[tags])) is not None:
        raise error_at(tags[word], f'a tag is empty. Fill it, or write "{UNTAGGED}".')
    chosen = np.concatenate([some[has_escape[some]] for some in lists.values()])
    try:
        strings = rewritten(written, chosen, lambda string: _DECODER.raw_decode(f'"{string}"')[0])
    except json.JSONDecodeError as error:
        string = chosen[written.take(chosen).strings().index(error.doc[1:-1])]
        raise error_at(string, _NOT_JSON.format(error.msg)) from None
    words = strings.take(lists.pop("word"))
    columns = {name: Column.of(strings.take(some)) for name, some in lists.items()}
    keys = frozenset[str]().union(*(outline.keys for outline in found if outline))
    kept = JsonLines(piece, lines, keys, written, lists, columns)
    return Text(
        words,
        starts,
        columns=columns,
        documents=_documents(kept, keep) if keep and len(lines) else Documents.marked_at(),
        sentence_fields={"line": lines + piece.first_line},
        kept=kept,
    )


def _documents(kept: JsonLines, keep: tuple[str, ...]) -> Documents:
    """With fields to keep, each line is one."""
    keys, rows = sorted(kept.keys), list(kept.objects())
    found = {name: keys[find_column(keys, name, kept.piece.file)] for name in keep}
    fields = {name: objects([row.get(key) for row in rows]) for name, key in found.items()}
    return Documents(np.arange(len(rows)), fields=fields, are_rows=True)


def _read_outline(outline: str) -> _Outline | None:
    """None for a blank line."""
    outline = outline.removeprefix("\ufeff").strip(" \t\r")
    if not outline:
        return None
    template = outline.replace("%", "%%").replace(chr(STRING), '"%d"')  # each string is its number
    try:
        sentence = json.loads(template % tuple(range(outline.count(chr(STRING)))))
    except (ValueError, RecursionError) as error:
        raise InputError(_NOT_JSON.format(getattr(error, "msg", "it is too deep"))) from None
    keys = frozenset(sentence if isinstance(sentence, dict) else ())
    if not keys or not _is_strings(words := sentence.get("words", sentence.get("tokens"))):
        raise InputError(
            'the jsonl format needs "words" or "tokens", a list of strings, and their "tags". '
            "Add or rename these fields."
        )
    lists = [words, *map(sentence.get, list(KEYS.values())[1:])]
    fit = [_is_strings(listed) and len(listed) == len(words) for listed in lists]
    if "tags" in keys and not fit[1]:
        raise InputError(f'"tags" must list a string for each of the {len(words)} words. Mend it.')
    firsts = (int(x[0]) if fits and x else _ABSENT for x, fits in zip(lists, fit, strict=True))
    return _Outline(len(words), tuple(firsts), keys)


_read_usual_outline = lru_cache(1024)(_read_outline)  # they recur from piece to piece


def _is_strings(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and set(map(type, value)) <= {str}

"""Writing JSON lines: afresh, or into the lines that were read."""

import json
import re
from functools import partial

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.format import Writer
from postagger.formats.jsonl.reading import KEYS, JsonLines
from postagger.formats.render import (
    blanks,
    confidences,
    decimals,
    escaped,
    framed,
    grouped,
    has_surrogate,
    joined,
    patched,
)
from postagger.kernels.arrays import Bytes, rows_of
from postagger.kernels.column import Column
from postagger.kernels.spans import Spans
from postagger.text.text import Text

_ESCAPES = {sign: json.dumps(sign)[1:-1] for sign in [*map(chr, range(32)), '"', "\\"]}
# With no brace before the one that ends its line, it is in no inner object.
_OLD_CONFIDENCE = rb',\s*"confidence"\s*:\s*\[[\d.,\s]*\](?=[^{}\n]*%b)'
_ANY_CONFIDENCE = re.compile(_OLD_CONFIDENCE % rb"}\s*$", re.MULTILINE)
_EARLIER_CONFIDENCE = re.compile(_OLD_CONFIDENCE % rb'"confidence"[^{}\n]*}\s*$', re.MULTILINE)
_dumps = partial(json.dumps, ensure_ascii=False, default=str)


class JsonLinesWriter(Writer):
    measures_words = False

    def render(self, text: Text) -> bytes:
        names = [name for name in ("tag", *(self.style.columns or ())) if name in text.columns]
        columns = {name: text.columns[name] for name in names}
        if isinstance(text.kept, JsonLines):
            written = _changed_lines(text, text.kept, columns, self.style.retagged)
        else:
            written = _lines(text, columns).tobytes()
        if has_surrogate(written):  # Python's escape of one is JSON's too
            return written.decode(errors="surrogatepass").encode(errors="backslashreplace")
        return written


def _lines(text: Text, columns: dict[str, Column]) -> Bytes:
    line: list[Spans | str] = [
        '{"words": [',
        _listed(text, '"', escaped(text.words, _ESCAPES), '", '),
        "]",
    ]
    for name, column in columns.items():
        line += [f', "{KEYS[name]}": [', _strings(text, column), "]"]
    if text.places is not None:
        starts, ends = map(decimals, text.offsets())
        line += [', "offsets": [', _listed(text, "[", starts, ", ", ends, "], "), "]"]
    if text.documents.are_rows or text.documents.fields:
        line.append(
            _document_members(
                text, {"words", "offsets", "confidence", *map(KEYS.__getitem__, columns)}
            )
        )
    return joined(*line, *_confidence(text), "}\n").data


def _changed_lines(
    text: Text, kept: JsonLines, columns: dict[str, Column], retagged: bool
) -> bytes:
    """New strings go in place of the old, and a list that a line lacks goes at its end."""
    data = kept.piece.data
    line_ends = np.flatnonzero(data == ord("\n" if ord("\n") in data else "\r"))
    braces = np.flatnonzero(data == ord("}"))
    closings = braces[braces.searchsorted(np.append(line_ends, len(data))[kept.lines]) - 1]
    old, new, added = [Spans(data, closings, closings)], [], _confidence(text)
    for name, column in reversed(columns.items()):
        strings = kept.lists.get(name, np.full(text.word_count, -1))
        if column is not kept.columns.get(name):
            words = np.flatnonzero(strings >= 0)
            old.append(kept.strings.take(strings[words]))
            new.append(escaped(column.values, _ESCAPES).take(column.ids[words]))
        lacks = np.zeros(len(text), bool)
        lacks[text.sentence_starts.searchsorted(np.flatnonzero(strings < 0), "right") - 1] = True
        if lacks.any():
            member = joined(f', "{KEYS[name]}": [', _strings(text, column), "]")
            added.insert(0, member._replace(ends=np.where(lacks, member.ends, member.starts)))
    starts = np.concatenate([spans.starts for spans in old])
    ends = np.concatenate([spans.ends for spans in old])
    order = np.argsort(starts, kind="stable")
    replacements = Spans.concatenate([joined(blanks(len(text)), *added), *new]).take(order)
    written = patched(data, [(Spans(data, starts[order], ends[order]), replacements)])
    if retagged and "confidence" in kept.keys:  # it was the old tags'
        stale = _ANY_CONFIDENCE if text.confidence is None else _EARLIER_CONFIDENCE
        written = stale.sub(b"", written)
    return written if written.endswith((b"\n", b"\r")) else written + b"\n"


def _listed(text: Text, *columns: Spans | str) -> Spans:
    """Each sentence's items, which end in a comma and a space."""
    return grouped(joined(*columns), text.sentence_starts, trim=2)


def _strings(text: Text, column: Column) -> Spans:
    return _listed(
        text, framed(column._replace(values=escaped(column.values, _ESCAPES)), '"', '", ')
    )


def _confidence(text: Text) -> list[Spans | str]:
    if text.confidence is None:
        return []
    return [', "confidence": [', _listed(text, confidences(text.confidence, after=", ")), "]"]


def _document_members(text: Text, taken: set[str]) -> Spans:
    documents = text.documents
    members: list[Spans | str] = [', "document": ']
    members.append(decimals(text.origin.document + np.arange(len(documents.firsts))))
    for name, cells in documents.fields.items():
        if name in taken or name == "document":
            raise InputError(f"JSON lines have their own {name!r}, so rename the kept column.")
        members += [f", {_dumps(name)}: ", Spans.of(list(map(_dumps, cells.tolist())))]
    return joined(*members).take(rows_of(text.document_starts))

"""A JSON object on each line, with the `words` and `tags` of a sentence."""

import json
from typing import NamedTuple, TypeGuard

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.fields import Block, first_true
from postagger.formats.render import (
    Tagged,
    confidences,
    decimals,
    escaped,
    grouped,
    joined,
    picked,
    rewritten,
)
from postagger.formats.source import Piece
from postagger.kernels.arrays import Array, Bytes, Indices, starts_of
from postagger.kernels.jit import kernel, unsigned
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans, from_utf8, to_utf8
from postagger.text.tagsets import UNTAGGED
from postagger.text.text import Text

_LF, _CR, _SPACE, _QUOTE, _COLON, _BACKSLASH, _ZERO, _ONE, _NINE = b'\n\r ":\\019'
_STRING = 0  # no file that is read holds this byte
_NO_TAGS = -1
_DECODER = json.JSONDecoder()
_NOT_JSON = "not JSON ({}). The jsonl format has one whole object on each line."
_ESCAPES = {sign: json.dumps(sign)[1:-1] for sign in [*map(chr, range(32)), '"', "\\"]}


class _Fields(NamedTuple):
    """Where a line's words and tags are among its strings."""

    size: int
    first_word: int
    first_tag: int  # or _NO_TAGS


class _Outlined(NamedTuple):
    """A line's outline is the line without its strings. Many lines share one."""

    outlines: Spans  # (lines,)
    strings: Spans  # as written, without their quotes; the last is the tag of untagged words
    has_escape: Array  # (strings,)
    first_strings: Indices  # (lines + 1,) into strings

    @classmethod
    def of(cls, data: Bytes) -> "_Outlined":
        line_end = _LF if (data == _LF).any() else _CR
        lines, quotes = (int(np.count_nonzero(data == byte)) for byte in (line_end, _QUOTE))
        starts, ends = np.empty((2, quotes // 2 + 1), np.int64)
        has_escape, text = np.zeros(len(starts), np.bool_), np.empty(len(data), np.uint8)
        text_starts, first_strings = np.zeros((2, lines + 2), np.int64)
        _outline(data, line_end, text, text_starts, starts, ends, has_escape, first_strings)
        starts[-1], ends[-1] = len(data), len(data) + len(UNTAGGED)
        strings = Spans(np.append(data, to_utf8(UNTAGGED)), starts, ends)
        outlines = Spans(text, text_starts[:-1], text_starts[1:])
        return cls(outlines, strings, has_escape, first_strings)


def parse(piece: Piece) -> Block:
    """Only distinct outlines go through the json module: on every line it is three times slower."""
    outlines, strings, has_escape, first_strings = _Outlined.of(piece.data)
    distinct, found = Numbering(), list[_Fields | None]()
    outline_ids = distinct.add(outlines)
    text, text_starts, text_ends = distinct.spans()
    for start, end in zip(text_starts.tolist(), text_ends.tolist(), strict=True):
        try:
            found.append(_fields(from_utf8(text[start:end])))
        except InputError as error:
            raise piece.error(int((outline_ids == len(found)).argmax()), str(error)) from None
    filled = np.flatnonzero(np.array([fields is not None for fields in found])[outline_ids])
    table = np.array([fields or (0, 0, 0) for fields in found], np.int64)
    sizes, first_words, first_tags = table[outline_ids[filled]].T

    starts = starts_of(sizes)
    places = np.arange(starts[-1]) + np.repeat(first_strings[filled] - starts[:-1], sizes)
    words, tags = (places + np.repeat(first, sizes) for first in (first_words, first_tags))
    tags[np.repeat(first_tags == _NO_TAGS, sizes)] = -1

    def error_at(string: int, message: str) -> InputError:
        return piece.error(int(first_strings.searchsorted(string, side="right")) - 1, message)

    if (word := first_true(strings.starts[tags] == strings.ends[tags])) is not None:
        raise error_at(tags[word], f'a tag is empty. Fill it, or write "{UNTAGGED}".')
    chosen = np.concatenate([words[has_escape[words]], tags[has_escape[tags]]])
    try:
        strings = rewritten(strings, chosen, lambda string: _DECODER.raw_decode(f'"{string}"')[0])
    except json.JSONDecodeError as error:
        string = chosen[strings.take(chosen).strings().index(error.doc[1:-1])]
        raise error_at(string, _NOT_JSON.format(error.msg)) from None
    return Block(Text(strings.take(words), starts), strings.take(tags), filled)


def _fields(outline: str) -> _Fields | None:
    """None for a blank line."""
    outline = outline.removeprefix("\ufeff").strip(" \t\r")
    if not outline:
        return None
    template = outline.replace("%", "%%").replace(chr(_STRING), '"%d"')  # each string is its number
    try:
        sentence = json.loads(template % tuple(range(outline.count(chr(_STRING)))))
    except (ValueError, RecursionError) as error:
        raise InputError(_NOT_JSON.format(getattr(error, "msg", "it is too deep"))) from None
    if not isinstance(sentence, dict) or not _is_strings(words := sentence.get("words")):
        raise InputError(
            'the jsonl format needs "words", a list of strings, and their "tags". '
            "Add or rename these fields."
        )
    if "tags" not in sentence:
        return _Fields(len(words), int(words[0]) if words else 0, _NO_TAGS)
    if not _is_strings(tags := sentence["tags"]) or len(tags) != len(words):
        raise InputError(f'"tags" must list a string for each of the {len(words)} words. Mend it.')
    return _Fields(len(words), *(int(listed[0]) if listed else 0 for listed in (words, tags)))


def _is_strings(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and set(map(type, value)) <= {str}


def render(tagged: Tagged) -> Bytes:
    def listed(*columns: Spans | str) -> Spans:
        """Each sentence's items, which end in a comma and a space."""
        return grouped(joined(*columns), tagged.batch.sentence_starts, trim=2)

    words = listed('"', escaped(tagged.batch.words, _ESCAPES), '", ')
    names = [f"{json.dumps(tag, ensure_ascii=False)}, " for tag in tagged.tags]
    line: list[Spans | str] = ['{"words": [', words, '], "tags": [']
    line.append(listed(picked(names, tagged.labels)))
    if tagged.offsets is not None:
        starts, ends = map(decimals, tagged.offsets)
        line += ['], "offsets": [', listed("[", starts, ", ", ends, "], ")]
    if tagged.confidence is not None:
        line += ['], "confidence": [', listed(confidences(tagged.confidence, after=", "))]
    return joined(*line, "]}\n").data


@kernel
def _outline(
    data: Bytes,
    line_end: int,
    text: Bytes,  # the outlines: _STRING for a string that is no key, and 1 for a run of digits
    text_starts: Indices,  # (lines + 1,)
    starts: Indices,  # (strings,) into data, inside the quotes
    ends: Indices,
    has_escape: Array,  # (strings,) or a control character, which JSON forbids
    first_strings: Indices,  # (lines + 1,)
) -> None:
    size, place, filled, lines, strings = len(data), 0, 0, 0, 0
    while place <= size:
        byte = data[unsigned(place)] if place < size else line_end
        place += 1
        if byte == _QUOTE:
            end, is_plain = place, True
            while end < size and data[unsigned(end)] != _QUOTE:
                inside = data[unsigned(end)]
                if inside == _BACKSLASH or inside < _SPACE:
                    if inside == line_end:
                        break
                    is_plain = False
                    end += int(inside == _BACKSLASH and end + 1 < size and data[end + 1] >= _SPACE)
                end += 1
            is_closed = end < size and data[end] == _QUOTE
            after = end = end + int(is_closed)
            while after < size and data[after] <= _SPACE and data[after] != line_end:
                after += 1
            if is_closed and not (after < size and data[after] == _COLON):
                starts[strings], ends[strings], has_escape[strings] = place, end - 1, not is_plain
                strings += 1
                text[filled] = _STRING
                filled += 1
            else:
                for kept in range(place - 1, end):
                    text[filled] = data[kept]
                    filled += 1
            place = end
        elif byte == line_end:
            lines += 1
            text_starts[lines], first_strings[lines] = filled, strings
        elif _ZERO <= byte <= _NINE:
            text[filled] = _ONE
            filled += int(filled == text_starts[lines] or text[filled - 1] != _ONE)
        else:
            text[filled] = byte
            filled += 1

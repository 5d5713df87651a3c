"""Telling a corpus's format from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from postagger.basics import tagsets
from postagger.basics.errors import InputError
from postagger.corpus.formats import columns, conllu, jsonl, pairs, slash
from postagger.corpus.source import Piece, after_last_blank_line, after_last_line
from postagger.corpus.table import Block

FORMATS = ("pairs", "slash", "columns", "conllu", "jsonl")
_SAMPLE_BYTES, _SAMPLE_ITEMS = 1 << 15, 1000
_KNOWN_TAGS = tagsets.UPOS | tagsets.UNIVERSAL | tagsets.PENN
_JSON_OBJECT = re.compile(r'\[?\s*\{\s*"\w+"\s*:|\[$|\{$')
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){6}")
_CONLLU_COMMENT = re.compile(
    r"# ?((sent_id|text|new(doc|par) id|global\.columns) ?=|new(doc|par)$)"
)
_CONFIDENCE = re.compile(r"(?<=.)/[01]\.[0-9]+$")
_ITEM = re.compile(r"[^ \t]+")


class Parser(NamedTuple):
    """How to read one file."""

    format: str
    cut_point: Callable[[bytearray], int]
    parse: Callable[[Piece], Block]


def check_format(name: str, choices: tuple[str, ...] = FORMATS) -> None:
    if name not in choices:
        raise InputError(f"There is no format {name!r}. Choose from {', '.join(choices)}.")


def first_lines(parts: Iterator[bytes]) -> tuple[list[str], Iterator[bytes]]:
    """A sample of stripped lines from the start of a stream, and the whole stream again."""
    seen, head = [], b""
    for part in parts:
        seen.append(part)
        head += part if head else part.lstrip()
        if len(head) > _SAMPLE_BYTES:
            break
    lines = head[:_SAMPLE_BYTES].replace(b"\r\r\n", b"\n").splitlines()
    if len(head) > _SAMPLE_BYTES:  # the last line is cut short
        lines[-1:] = [lines[0].rpartition(b" ")[0]] if len(lines) == 1 else []
    sample = [line.decode(errors="replace").removeprefix("\ufeff").strip(" \t") for line in lines]
    return sample, chain(seen, parts)


def parser_for(sample: list[str], format: str | None, file: str) -> Parser:
    """The parser of the named format, or of the one that the sample is most like."""
    lines = list(filter(None, sample))
    format = format or _marked_format(lines) or _plain_format(sample, file)
    check_format(format)
    if format == "conllu":
        return Parser(format, after_last_blank_line, conllu.parse)
    if format == "columns":
        at_spaces = not any("\t" in line for line in lines)
        return Parser(format, after_last_blank_line, partial(columns.parse, at_spaces=at_spaces))
    if format == "slash":
        return Parser(format, after_last_line, partial(slash.parse, joiner=_joiner(_items(lines))))
    return Parser(format, after_last_line, jsonl.parse if format == "jsonl" else pairs.parse)


def evident_format(sample: list[str]) -> str | None:
    """The format of a file that could not be taken for prose: by its marks, or its known tags."""
    lines = list(filter(None, sample))
    marked = _marked_format(lines)
    if marked == "conllu" and any(map(_CONLLU_ROW.match, lines)):
        return marked
    if marked == "jsonl" and lines[0].startswith("{") and '"words"' in lines[0]:
        return marked
    items = _items(lines)
    tags_by_format = {
        "columns": [line.partition("\t")[2].partition("\t")[0] for line in lines],
        "slash": [_tag_after(_joiner(items[:20]), item) for item in items[:100]],
        "pairs": items[1::2],
    }
    for format, tags in tags_by_format.items():
        upos = [tagsets.split_pair(tag)[0] for tag in tags]
        if _KNOWN_TAGS.issuperset(upos) and sum(map(str.isalpha, upos)) > 2:
            return "columns" if format == "pairs" and _is_narrow(lines) else format
    return None


def _marked_format(lines: list[str]) -> str | None:
    if lines and _JSON_OBJECT.match(lines[0]):
        return "jsonl"
    rows = [line for line in lines if not line.startswith("#")]
    if 2 * sum(bool(_CONLLU_ROW.match(row)) for row in rows) > len(rows):
        return "conllu"
    return "conllu" if any(map(_CONLLU_COMMENT.match, lines[:10])) else None


def _plain_format(sample: list[str], file: str) -> str:
    lines = list(filter(None, sample))
    tabs = Counter(line.count("\t") for line in lines)
    items = _items(lines)
    joiner = _joiner(items)
    joined = [_tag_after(joiner, item) for item in items]
    if 2 * tabs[0] <= len(lines) and _is_narrow(lines, "\t"):
        return "columns"
    if 2 * sum(map(bool, joined)) > len(joined) or _count_known(joined) > _count_known(items[1::2]):
        return "slash"
    if not _is_narrow(lines):
        return "pairs"
    widths = {len(_ITEM.findall(line)) for line in lines}
    if widths == {2} and len(sample) == len(lines) > 1:
        raise InputError(
            f"{file}:1: a word on each line and no blank line: this may be one sentence or many. "
            "Use --from columns for one, or --from pairs for many."
        )
    return "columns"


def _is_narrow(lines: list[str], separator: str = " ") -> bool:
    """Whether lines mostly have one width, and that of a word with its labels, not of pairs."""
    rows = [[*filter(None, line.split(separator))] for line in lines[:_SAMPLE_ITEMS]]
    if not rows:
        return True
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width <= 2:
        return max(map(len, rows)) < 4 or count > 0.9 * len(rows) > 20
    if separator == "\t" and width == 3:
        return True
    if count < 0.9 * len(rows) or len(rows) < 3 or width > 4:
        return False
    # In pairs the fourth item is a tag like the second; in columns it is a label of another kind.
    seconds, fourths = ({*(tag for row in rows for tag in row[at : at + 1])} for at in (1, 3))
    return not (seconds & fourths - {"O", "-X-"}) and any("-" in row[-1] for row in rows)


def _items(lines: list[str]) -> list[str]:
    items = _ITEM.findall(" ".join(lines[:_SAMPLE_ITEMS]))[:_SAMPLE_ITEMS]
    return [_CONFIDENCE.sub("", item) for item in items]


def _tag_after(joiner: str, item: str) -> str:
    joint = item.rfind(joiner, 1, -1)
    return item[joint + 1 :] if joint > 0 else ""


def _joiner(items: list[str]) -> str:
    """Of "/" and "_", the one that more items have; if as many, the one before more known tags."""

    def fit(joiner: str) -> tuple[int, int]:
        tags = [_tag_after(joiner, item) for item in items]
        return sum(map(bool, tags)), _count_known(tags)

    return max("/_", key=fit)


def _count_known(tags: list[str]) -> int:
    return sum(tag.upper() in _KNOWN_TAGS for tag in tags)

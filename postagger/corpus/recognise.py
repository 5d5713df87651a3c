"""Telling a corpus's format from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from postagger.basics import tagsets
from postagger.basics.errors import InputError
from postagger.corpus.formats import columns, conllu, jsonl, pairs, slash
from postagger.corpus.source import LONGEST_PIECE, Piece, after_last_blank_line, after_last_line
from postagger.corpus.table import Block

FORMATS = ("pairs", "slash", "columns", "conllu", "jsonl")
CONFIDENCE = re.compile(r"(?<=.)/[01]\.[0-9]+$")
_SAMPLE_BYTES, _SAMPLE_LINES, _SAMPLE_ITEMS = 1 << 15, 500, 400
_KNOWN_TAGS = tagsets.UPOS | tagsets.UNIVERSAL | tagsets.PENN
_JSON = re.compile(r'\[?\s*\{\s*"\w+"\s*:|\[$|\{$')
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){6}")
_CONLLU_COMMENT = re.compile(r"# ?((sent_id|text|new(doc|par) id|global.columns) ?=|new(doc|par)$)")
_WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}
_TAG_HEADINGS = {"tag", "tags", "pos", "upos", "xpos", "pos_tag", "postag", "label"}
_ITEM = re.compile(r"[^ \t]+")


class Parser(NamedTuple):
    """How to read one file."""

    format: str
    cut_point: Callable[[bytearray], int]
    parse: Callable[[Piece], Block]


def check_format(name: str, choices: tuple[str, ...] = FORMATS) -> None:
    if name not in choices:
        raise InputError(f"There is no format {name!r}. Choose from {', '.join(choices)}.")


def open_corpus(
    parts: Iterator[bytes], format: str | None, file: str
) -> tuple[Parser, Iterator[bytes]]:
    """The parser of the named format, or of the likeliest one, and the stream to give it."""
    sample: list[str] = []
    if format in (None, "slash", "columns"):  # for the others, a pipe need not be waited for
        sample, parts = first_lines(parts)
    lines = list(filter(None, sample))
    format = format or _marked_format(lines) or _plain_format(sample, file)
    if format == "conllu":
        parser = Parser(format, after_last_blank_line, conllu.parse)
    elif format == "columns":
        layout = _layout(lines)
        parser = Parser(format, after_last_blank_line, partial(columns.parse, layout=layout))
    elif format == "slash":
        joiner = _joiner(_items(lines))
        parser = Parser(format, after_last_line, partial(slash.parse, joiner=joiner))
    else:
        parser = Parser(format, after_last_line, jsonl.parse if format == "jsonl" else pairs.parse)
    return parser, parts


def first_lines(parts: Iterator[bytes]) -> tuple[list[str], Iterator[bytes]]:
    """A sample of stripped lines from the start of a stream, and the whole stream again."""
    seen, size, head = [], 0, b""
    for part in parts:
        seen.append(part)
        head += part if head else part.lstrip()
        size += len(part)
        if len(head) > _SAMPLE_BYTES or size > LONGEST_PIECE:
            break
    lines = head[:_SAMPLE_BYTES].replace(b"\r\r\n", b"\n").splitlines()
    if len(head) > _SAMPLE_BYTES:  # the last line is cut short
        lines[-1:] = [lines[0].rpartition(b" ")[0]] if len(lines) == 1 else []
    texts = (line.decode(errors="replace") for line in lines[:_SAMPLE_LINES])
    return [text.strip(" \t") for text in texts], chain(seen, parts)


def evident_format(sample: list[str]) -> str | None:
    """The format of a file that could not be taken for prose: by its marks, or its known tags."""
    lines = list(filter(None, sample))
    marked = _marked_format(lines)
    if marked == "conllu" and any(map(_CONLLU_ROW.match, lines)):
        return marked
    if marked == "jsonl" and lines[0].startswith("{") and '"words"' in lines[0]:
        return marked
    items = _items(lines)
    tags_by_format: dict[str, Iterable[str]] = {
        "columns": ("".join(line.split("\t")[1:2]) for line in lines),
        "slash": (_tag_after("/", item) or _tag_after("_", item) for item in items),
        "pairs": items[1::2],
    }
    for format, tags in tags_by_format.items():
        if _are_tags(tags):
            return "columns" if format == "pairs" and _is_narrow(lines) else format
    return None


def _are_tags(strings: Iterable[str]) -> bool:
    """Whether all are known tags, and varied enough that they are not so by chance."""
    names = set()
    for string in strings:
        if (name := tagsets.split_pair(string)[0]) not in _KNOWN_TAGS:
            return False
        names.add(name)
    return sum(map(str.isalpha, names)) > 2


def _marked_format(lines: list[str]) -> str | None:
    if lines and _JSON.match(lines[0]):
        return "jsonl"
    rows = [line for line in lines if not line.startswith("#")]
    if 2 * sum(bool(_CONLLU_ROW.match(row)) for row in rows) > len(rows):
        return "conllu"
    return "conllu" if any(map(_CONLLU_COMMENT.match, lines[:10])) else None


def _plain_format(sample: list[str], file: str) -> str:
    lines = list(filter(None, sample))
    if 2 * sum("\t" in line for line in lines) >= len(lines) and _is_narrow(lines, at_tabs=True):
        return "columns"
    items = _items(lines)
    joiner = _joiner(items)
    joined = [_tag_after(joiner, item) for item in items]
    # In pairs, the words may mostly hold a joiner, or the tags may; but hardly both.
    firsts, seconds = joined[::2], joined[1::2]
    if 3 * firsts.count("") < len(firsts) and 2 * seconds.count("") <= len(seconds):
        return "slash"
    if _count_known(firsts) > _count_known(items[1::2]):
        return "slash"
    if not _is_narrow(lines):
        return "pairs"
    if {len(_ITEM.findall(line)) for line in lines} == {2} and len(sample) == len(lines) > 1:
        raise InputError(
            f"{file}:1: a word on each line and no blank line: this may be one sentence or many. "
            "Use --from columns for one, or --from pairs for many."
        )
    return "columns"


def _is_narrow(lines: list[str], at_tabs: bool = False) -> bool:
    """Whether each line looks like one word with its labels, and not like a sentence of pairs."""
    rows = [line.split("\t") if at_tabs else _ITEM.findall(line) for line in lines]
    if not rows:
        return True
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if width <= 2:
        return max(map(len, rows)) < 4
    if count < 0.9 * len(rows):
        return False
    by_column = list(zip(*(row for row in rows if len(row) == width), strict=True))
    if width % 2:  # pairs that all lack a tag are rarer than a third column, unless lines are few
        return at_tabs or (count > 2 and width == 3)
    # In pairs the second item and the last are both tags; in columns they are of different kinds.
    known = [2 * _count_known(column) > count for column in by_column]
    return count > 2 and known[1] != known[-1]


def _layout(lines: list[str]) -> columns.Layout:
    at_spaces = not any("\t" in line for line in lines)
    rows = [_ITEM.findall(line) if at_spaces else line.split("\t") for line in lines]
    names = [columns.unquoted(name.strip()).lower() for row in rows[:1] for name in row]
    words = [column for column, name in enumerate(names) if name in _WORD_HEADINGS]
    tags = [column for column, name in enumerate(names) if name in _TAG_HEADINGS]
    if words and tags:
        heading = rows[0][tags[0]].strip()
        if not any(heading in row[tags[0] : tags[0] + 1] for row in rows if row != rows[0]):
            return columns.Layout(at_spaces, words[0], tags[0], heading)
    by_column = list(zip_longest(*(row[:10] for row in rows), fillvalue=""))
    tagging = (at for at in range(1, len(by_column)) if 2 * _count_known(by_column[at]) > len(rows))
    tag_column = next(tagging, None)
    if tag_column is None:
        is_swapped = bool(rows) and _are_tags(by_column[0])
        return columns.Layout(at_spaces, int(is_swapped), int(not is_swapped), None)
    is_numbered = tag_column > 1 and all(map(str.isdigit, by_column[0]))
    return columns.Layout(at_spaces, int(is_numbered), tag_column, None)


def _items(lines: list[str]) -> list[str]:
    found = chain.from_iterable(map(_ITEM.findall, lines))
    items = islice(found, _SAMPLE_ITEMS)
    return [CONFIDENCE.sub("", item) if "/" in item else item for item in items]


def _tag_after(joiner: str, item: str) -> str:
    joint = item.rfind(joiner, 1, -1)
    return item[joint + 1 :] if joint > 0 else ""


def _joiner(items: list[str]) -> str:
    """The sign that more items have between a word and a tag; the slash, if as many."""
    return max("/_", key=lambda joiner: sum(joiner in item[1:-1] for item in items))


def _count_known(tags: Iterable[str]) -> int:
    return sum(tag.upper() in _KNOWN_TAGS for tag in tags)

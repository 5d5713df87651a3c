"""Telling a corpus's format from its first lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from postagger.basics.errors import InputError
from postagger.formats import columns, conllu, jsonl, pairs, slash
from postagger.formats.fields import Block
from postagger.formats.layout import ITEM, Sample, are_tags, count_known, is_heading
from postagger.formats.source import LONGEST_PIECE, Piece, after_last_blank_line, after_last_line

FORMATS = ("pairs", "slash", "columns", "conllu", "jsonl")
CONFIDENCE = re.compile(r"(?<=.)/[01]\.[0-9]+$")
_SAMPLE_BYTES, _SAMPLE_LINES, _SAMPLE_ITEMS = 1 << 15, 500, 400
_JSON = re.compile(r'\[?\s*\{\s*"\w+"\s*:|\[$|\{$')
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){6}")
_CONLLU_COMMENT = re.compile(r"# ?((sent_id|text|new(doc|par) id|global.columns) ?=|new(doc|par)$)")
_PYTHON_LIST = re.compile(r"""\[\[?\((['"]).*?\1, ['"]""")
_BLANK_LINES = re.compile(rb"[ \t\r\n]*[\r\n]")
_VARIED_TAGS, _VARIED_SHARE = 50, 0.8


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
    lines = _filled(sample)
    format = format or _marked_format(lines) or _plain_format(sample, file)
    if format == "conllu":
        parser = Parser(format, after_last_blank_line, conllu.parse)
    elif format == "columns":
        layout = Sample(sample).layout()
        cut_point = partial(columns.cut_point, layout=layout)
        parser = Parser(format, cut_point, partial(columns.parse, layout=layout))
    elif format == "slash":
        joiner = _joiner(_items(lines))
        parser = Parser(format, after_last_line, partial(slash.parse, joiner=joiner))
    else:
        parser = Parser(format, after_last_line, jsonl.parse if format == "jsonl" else pairs.parse)
    return parser, parts


def first_lines(parts: Iterator[bytes]) -> tuple[list[str], Iterator[bytes]]:
    """A sample of lines from the start of a stream, and the whole stream again."""
    seen, size, head = [], 0, b""
    for part in parts:
        seen.append(part)
        head += part
        if (blank := _BLANK_LINES.match(head)) is not None:
            head = head[blank.end() :]
        size += len(part)
        if len(head) > _SAMPLE_BYTES or size > LONGEST_PIECE:
            break
    lines = head[:_SAMPLE_BYTES].replace(b"\r\r\n", b"\n").splitlines()
    if len(head) > _SAMPLE_BYTES:  # the last line is cut short
        lines[-1:] = [lines[0].rpartition(b" ")[0] or lines[0]] if len(lines) == 1 else []
    return [line.decode(errors="replace") for line in lines[:_SAMPLE_LINES]], chain(seen, parts)


def _filled(sample: list[str]) -> list[str]:
    """The lines that are not blank, without the blanks around them."""
    return list(filter(None, (line.strip(" \t") for line in sample)))


def evident_format(sample: list[str]) -> str | None:
    """The format of a file that could not be taken for prose: by its marks, or its known tags."""
    lines = _filled(sample)
    marked = _marked_format(lines)
    if marked == "conllu" and any(map(_CONLLU_ROW.match, lines)):
        return marked
    if marked == "jsonl" and lines[0].startswith("{") and '"words"' in lines[0]:
        return marked
    table = Sample(sample)
    if (table.is_spreadsheet or _is_tabbed(lines)) and are_tags(table.tags()):
        return "columns"
    items = _items(lines)
    tags_by_format: dict[str, Iterable[str]] = {
        "slash": (_tag_after("/", item) or _tag_after("_", item) for item in items),
        "pairs": items[1::2],
    }
    for format, tags in tags_by_format.items():
        if are_tags(tags):
            return "columns" if format == "pairs" and _is_narrow(lines) else format
    return None


def _marked_format(lines: list[str]) -> str | None:
    if lines and _JSON.match(lines[0]):
        return "jsonl"
    if lines and is_heading(names := lines[0].split("\t")) and names[0].upper() != "ID":
        return None  # a wide table's numbered rows look like CoNLL-U's
    rows = [line for line in lines if not line.startswith("#")]
    if 2 * sum(bool(_CONLLU_ROW.match(row)) for row in rows) > len(rows):
        return "conllu"
    return "conllu" if any(map(_CONLLU_COMMENT.match, lines[:10])) else None


def _plain_format(sample: list[str], file: str) -> str:
    lines = _filled(sample)
    if Sample(sample).is_spreadsheet or _is_tabbed(lines):
        return "columns"
    if _PYTHON_LIST.match(lines[0]):
        raise InputError(
            f"{file}:1: this is a printed Python list. Write (words, tags) with "
            "postagger.write_corpus, or as word/TAG with a sentence on each line."
        )
    items = _items(lines)
    joiner = _joiner(items)
    joined = [_tag_after(joiner, item) for item in items]
    # In pairs, the words may mostly hold a joiner, or the tags may; but hardly both.
    firsts, seconds = joined[::2], joined[1::2]
    if 3 * firsts.count("") < len(firsts) and 2 * seconds.count("") <= len(seconds):
        return "slash"
    if count_known(firsts) > count_known(items[1::2]):
        return "slash"
    if not _is_narrow(lines):
        if _is_prose(lines):
            raise InputError(
                f"{file}: this looks like text with no tags, but a tagged corpus is needed. If it "
                "is one, name its format with --from. To tag text, use `postagger tag`."
            )
        return "pairs"
    if {len(ITEM.findall(line)) for line in lines} == {2} and len(sample) == len(lines) > 1:
        raise InputError(
            f"{file}:1: a word on each line and no blank line: this may be one sentence or many. "
            "Use --from columns for one, or --from pairs for many."
        )
    return "columns"


def _is_tabbed(lines: list[str]) -> bool:
    return 2 * sum("\t" in line for line in lines) >= len(lines) and _is_narrow(lines, at_tabs=True)


def _is_prose(lines: list[str]) -> bool:
    """Whether what pairs would have as tags is as varied as what they would have as words."""
    rows = [ITEM.findall(line) for line in lines]
    words, tags = ({item for row in rows for item in row[place::2]} for place in (0, 1))
    tags = {CONFIDENCE.sub("", tag) for tag in tags}
    return len(tags) > max(_VARIED_TAGS, _VARIED_SHARE * len(words)) and 2 * count_known(
        tags
    ) < len(tags)


def _is_narrow(lines: list[str], at_tabs: bool = False) -> bool:
    """Whether each line looks like one word with its labels, and not like a sentence of pairs."""
    rows = [line.split("\t") if at_tabs else ITEM.findall(line) for line in lines]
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
    known = [2 * count_known(column) > count for column in by_column]
    return count > 2 and known[1] != known[-1]


def _items(lines: list[str]) -> list[str]:
    found = chain.from_iterable(map(ITEM.findall, lines))
    items = islice(found, _SAMPLE_ITEMS)
    return [CONFIDENCE.sub("", item) if "/" in item else item for item in items]


def _tag_after(joiner: str, item: str) -> str:
    joint = item.rfind(joiner, 1, -1)
    return item[joint + 1 :] if joint > 0 else ""


def _joiner(items: list[str]) -> str:
    """The sign that more items have between a word and a tag; the slash, if as many."""
    return max("/_", key=lambda joiner: sum(joiner in item[1:-1] for item in items))

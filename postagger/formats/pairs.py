"""`word TAG word TAG`, a sentence a line."""

import re
from collections.abc import Iterator

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.fields import Fields, first_true, without_confidence
from postagger.formats.format import Evidence, Format, Parse, read_pieces
from postagger.formats.inline import InlineWriter, text_of_lines
from postagger.formats.pieces import Piece, after_last_line
from postagger.formats.shapes import CONFIDENCE, ITEM, first_items
from postagger.formats.source import Source
from postagger.text import tagsets
from postagger.text.text import Text

_PYTHON_LIST = re.compile(r"""\[\[?\((['"]).*?\1, ['"]""")
_VARIED_TAGS, _VARIED_SHARE = 50, 0.8


def recognise(source: Source) -> Evidence:
    """Any text may be pairs, so this comes last."""
    items = first_items(source.filled_lines)
    words, tags = items[::2], items[1::2]
    if tagsets.are_known(tags, 3):
        return Evidence.EVIDENT
    if len(tags) <= _VARIED_TAGS or not tagsets.recur_like_tags(tags, words):
        return Evidence.POSSIBLE
    is_even = all(len(ITEM.findall(line)) % 2 == 0 for line in source.filled_lines[:-1])
    # In prose, even a refrain, the words of the odd places are those of the even ones.
    shared = sum(map(set(filter(str.isalpha, tags)).__contains__, words))
    return Evidence.EVIDENT if is_even and 10 * shared < len(words) else Evidence.POSSIBLE


def read(source: Source) -> Iterator[Parse]:
    if source.reading.format is None:
        _check_guess(source)
    return read_pieces(source, after_last_line, parse)


def _check_guess(source: Source) -> None:
    if _PYTHON_LIST.match(source.opening):
        raise InputError(
            f"{source.name}:1: this is a printed Python list. Write (words, tags) with "
            "postagger.write_corpus, or as word/TAG with a sentence on each line."
        )
    rows = [ITEM.findall(line) for line in source.filled_lines]
    words, tags = ({item for row in rows for item in row[place::2]} for place in (0, 1))
    tags = {CONFIDENCE.sub("", tag) for tag in tags}
    is_varied = len(tags) > max(_VARIED_TAGS, _VARIED_SHARE * len(words))
    if is_varied and 2 * tagsets.count_known(tags) < len(tags):
        raise InputError(
            f"{source.name}: this looks like text with no tags, but a tagged corpus is needed. "
            "If it is one, name its format with --from. To tag text, use `postagger tag`."
        )


def parse(piece: Piece) -> Text:
    fields = Fields.of(piece.data, at_spaces=True)
    widths = fields.widths
    if (line := first_true(widths % 2 == 1)) is not None:
        raise piece.error(
            line,
            f"{widths[line]} item{'s' * int(widths[line] > 1)}, but the pairs format needs a tag "
            "after every word. If this is word/TAG text, use --from slash.",
        )
    words = np.arange(0, fields.line_starts[-1], 2)
    tags = without_confidence(fields.spans.take(words + 1))
    return text_of_lines(piece, fields, fields.spans.take(words), tags, per_word=2)


class PairsWriter(InlineWriter):
    name, joiner = "pairs", " "


PAIRS = Format("pairs", (".pairs",), recognise, read, PairsWriter, is_corpus=True)

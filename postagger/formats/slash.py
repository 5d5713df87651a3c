"""`word/TAG word/TAG`, or AntConc's `word_TAG word_TAG`, a sentence a line."""

from collections.abc import Iterator
from functools import partial

from postagger.formats.fields import Fields, first_true, last_place, quoted, without_confidence
from postagger.formats.format import Evidence, Format, Parse, read_pieces
from postagger.formats.inline import InlineWriter, text_of_lines
from postagger.formats.pieces import Piece, after_last_line
from postagger.formats.shapes import are_tags, first_items
from postagger.formats.source import Source
from postagger.text.tagsets import count_known
from postagger.text.text import Text


def recognise(source: Source) -> Evidence:
    start = " ".join(source.filled_lines[:20])[:1000]
    if 5 * (start.count("/") + start.count("_")) <= start.count(" "):  # as in most prose
        return Evidence.NONE
    items = first_items(source.filled_lines)
    joiner = _joiner(items)
    joints = [item.rfind(joiner, 1, -1) for item in items]
    tags = [item[joint + 1 :] * (joint > 0) for item, joint in zip(items, joints, strict=True)]
    if are_tags(tags, items if len(items) > 2 * len(source.filled_lines[:100]) else ()):
        return Evidence.EVIDENT
    # In pairs, the words may mostly hold a joiner, or the tags may; but hardly both.
    firsts, seconds = tags[::2], tags[1::2]
    if 3 * firsts.count("") < len(firsts) and 2 * seconds.count("") <= len(seconds):
        return Evidence.LIKELY
    return Evidence.LIKELY if count_known(firsts) > count_known(items[1::2]) else Evidence.NONE


def _joiner(items: list[str]) -> str:
    """The sign that more items have between a word and a tag; the slash, if as many."""
    return max("/_", key=lambda joiner: sum(joiner in item[1:-1] for item in items))


def read(source: Source, joiner: str | None = None) -> Iterator[Parse]:
    joiner = joiner or _joiner(first_items(source.filled_lines))
    return read_pieces(source, after_last_line, partial(parse, joiner=joiner))


def parse(piece: Piece, joiner: str) -> Text:
    fields = Fields.of(piece.data, at_spaces=True)
    items = without_confidence(fields.spans)
    joints = last_place(items, ord(joiner))  # the last, because words may hold it too
    if (item := first_true(joints == items.starts)) is not None:
        raise piece.error(
            fields.line_of(item),
            f"{quoted(items, item)} is not word{joiner}TAG, which the slash format needs for "
            "every word. Mend it, or name another format with --from.",
        )
    words, tags = items._replace(ends=joints), items._replace(starts=joints + 1)
    return text_of_lines(piece, fields, words, tags, per_word=1)


class SlashWriter(InlineWriter):
    name, joiner = "slash", "/"


class UnderscoreWriter(InlineWriter):
    name, joiner = "underscore", "_"


SLASH = Format("slash", (".slash",), recognise, read, SlashWriter, is_corpus=True)
UNDERSCORE = Format(
    "underscore", read=partial(read, joiner="_"), writer=UnderscoreWriter, is_corpus=True
)

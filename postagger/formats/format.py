"""What a format provides: its row in the table of formats."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

from postagger.formats.pieces import CutPoint, Piece
from postagger.formats.source import Source
from postagger.text.text import Text

Parse = Callable[[], Text]  # makes one piece's text, on whichever thread tags it
Write = Callable[[bytes], object]


class Evidence(IntEnum):
    """How surely a file is in a format. Less than EVIDENT counts only where a corpus is needed."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    EVIDENT = 3


class Style(NamedTuple):
    """How the user wants texts written."""

    columns: tuple[str, ...] | None = None  # those that were asked for by name
    retagged: bool = False  # so what a file said of its old tags no longer holds
    coloured: bool = False


class Writer:
    """Writes one output. Texts are rendered on any thread, and the results put in order."""

    measures_words = True  # it may show offsets even for words that came already split

    def __init__(self, write: Write, style: Style) -> None:
        self.write, self.style = write, style

    def render(self, text: Text) -> Any:
        raise NotImplementedError

    def put(self, rendered: Any) -> None:
        self.write(rendered)

    def finish(self) -> None:
        """Called after the last `put`, unless something failed."""

    def close(self) -> None:
        """Called last, whatever happened."""


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...] = ()
    recognise: Callable[[Source], Evidence] | None = None
    read: Callable[[Source], Iterator[Parse]] | None = None
    writer: Callable[[Write, Style], Writer] | None = None
    is_corpus: bool = False  # it is read as words with tags, and not as prose
    mode: str = "text"  # how the tokenizer splits its prose
    # What its writer needs of a model besides the tag, unless --columns names others.
    default_columns: tuple[str, ...] = ()
    has_columns: bool = False  # its writer takes --columns lemma and feats
    has_fields: bool = False  # its writer takes --keep
    is_binary: bool = False
    stays: bool = False  # unless another is named, its files are written in it again

    def pieces(self, source: Source) -> Iterator[Parse]:
        assert self.read is not None
        return self.read(source)


def read_pieces(
    source: Source, cut_point: CutPoint, parse: Callable[[Piece], Text]
) -> Iterator[Parse]:
    """The reader of a format whose pieces can be parsed apart."""
    return (partial(parse, piece) for piece in source.pieces(cut_point))

"""The text that a reader sees, with the places of the elements that it stood in."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.format import Parse
from postagger.formats.source import Source
from postagger.text.text import Documents, Text

LARGEST_WHOLE_FILE = 16 << 20  # for parsers that cannot stream; a film's subtitles take 0.1 MB
_MOST_INLINE = 16  # that are kept, one inside another: each is repeated for every sentence
_ENTITY = re.compile(r"&#?[A-Za-z0-9]{1,32};")


class Gap(IntEnum):
    """What comes before the next word. The widest that is asked for is the one written."""

    JOINED = -1  # not even the source's own whitespace
    NONE = 0
    SPACE = 1
    LINE = 2
    BLOCK = 3


JOINED, NONE, SPACE, LINE, BLOCK = Gap  # a member takes long to look up
_WRITTEN = (b"", b" ", b"\n", b"\n\n", b"")


class Element:
    __slots__ = ("attributes", "has_text", "is_inline", "is_open", "name", "parent")

    def __init__(
        self, name: str, attributes: Mapping[str, str], parent: Element | None = None
    ) -> None:
        self.name, self.attributes, self.parent = name, attributes, parent
        self.has_text = self.is_inline = self.is_open = False


class Structure(NamedTuple):
    """What a text keeps of its source's elements."""

    inside: tuple[Element, ...]  # inline ones that began in an earlier piece
    marks: list[tuple[int, Element, bool]]  # a byte of the text, and whether the element starts


class VisibleText:
    """Gathers one document. A run of whitespace becomes a space, and a blank line parts blocks."""

    def __init__(self) -> None:
        self.gap = NONE
        self._data = bytearray()
        self._structure = Structure((), [])
        self._inline: list[Element] = []
        self._is_continued = False

    def write(self, text: str) -> None:
        words = text.strip()
        if "  " in words or not words.isprintable():
            words = " ".join(words.replace("\N{SOFT HYPHEN}", "").split())
        if self.gap is NONE and text[:1].isspace():
            self.gap = SPACE
        if words:
            if self._data:
                self._data += _WRITTEN[self.gap]
            self._data += words.encode()
            self.gap = SPACE if text[-1].isspace() else NONE

    def widen(self, gap: Gap) -> None:
        if gap > self.gap is not JOINED or gap is BLOCK:
            self.gap = gap

    def mark(self, element: Element) -> None:
        """The element starts here, or ends if it had started."""
        starts = element.is_open = not element.is_open
        if not element.is_inline:
            self.gap = BLOCK
        elif starts and len(self._inline) < _MOST_INLINE:
            self._inline.append(element)
        elif self._inline and self._inline[-1] is element:
            self._inline.pop()
        else:
            return
        self._structure.marks.append((len(self._data), element, starts))

    def cut(self, *, is_last: bool) -> Parse:
        """What was gathered since the last cut. Unless it is the last, a block must end here."""
        data, structure = self._data, self._structure
        if data and not is_last:
            data += _WRITTEN[BLOCK]
        documents = Documents(continued=self._is_continued, unfinished=not is_last)
        self._data, self._is_continued = bytearray(), True
        self._structure = Structure(tuple(self._inline), [])
        return partial(_text, data, documents, structure)


def _text(data: bytearray, documents: Documents, structure: Structure) -> Text:
    return Text.unsplit(np.frombuffer(data, np.uint8), documents).replace(kept=structure)


def read_whole(source: Source, read: Callable[[str], Iterator[Parse]]) -> Iterator[Parse]:
    held = bytearray()
    for part in source.parts():
        held += part
        if len(held) > LARGEST_WHOLE_FILE:
            raise InputError(
                f"{source.name}: a file of this kind is read whole, and may have at most "
                f"{LARGEST_WHOLE_FILE >> 20} MB. Split it."
            )
    yield from read(held.decode(errors="replace"))


def opening_of(source: Source) -> str:
    """For a recogniser, which must not fail on a file that declares its own encoding."""
    head = source.head.decode(source.reading.encoding or "utf-8", "replace")
    return head.lstrip("\ufeff \t\r\n")


def unescaped(text: str) -> str:
    """Only entities that end in a semicolon are decoded, so `R&D&not` stays as it is."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text

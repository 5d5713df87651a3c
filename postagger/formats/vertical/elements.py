"""The lines of a vertical file that are XML tags, for a text that was read from markup."""

import re
from collections.abc import Mapping
from html import escape

import numpy as np

from postagger.formats.markup.visible import Element, Structure
from postagger.text.text import Text

_NOT_IN_A_NAME = re.compile(r"^(?=[\d.-]|$)|[^\w.-]")
_NOT_IN_A_VALUE = re.compile(r"[\0-\x1f\x85\u2028\u2029\ufffe\uffff]")
_LONGEST_REPEATED = 1000  # characters of a start tag


def start_tag(name: str, attributes: Mapping[str, object]) -> str:
    """On one line, and with names that CWB takes: `xml:id` becomes `id`."""
    named = {_NOT_IN_A_NAME.sub("_", key.rpartition("}")[2]): v for key, v in attributes.items()}
    values = (escape(_NOT_IN_A_VALUE.sub(" ", str(v)), False) for v in named.values())
    pairs = (
        f' {key}="{v.replace(chr(34), "&quot;")}"' for key, v in zip(named, values, strict=True)
    )
    return f"<{name}{''.join(pairs)}>"


class _Nesting:
    """Puts sentences inside blocks, and inline elements inside sentences, so that all nest.

    An inline element that spans two sentences is closed after one, and opened again in the next.
    """

    def __init__(self, inside: tuple[Element, ...]) -> None:
        self.lines: list[str] = []
        self._inline = {element: _repeatable(element) for element in inside}
        self._unwritten: list[Element] = []  # inline, and begun since the last sentence ended
        self._in_sentence = False
        self._sentence = "<s>"
        self._last_start: Element | None = None

    def mark(self, element: Element, starts: bool) -> None:
        if not element.is_inline:
            self.end_sentence()
        if element.name == "s":  # the source's own gives its attributes to ours
            self._sentence = _repeatable(element) if starts else "<s>"
        elif not element.is_inline:
            self._write(element, starts)
        elif starts:
            self._inline[element] = _repeatable(element)
            if self._in_sentence:
                self._write(element, starts)
            else:
                self._unwritten.append(element)
        else:
            del self._inline[element]
            if element in self._unwritten:  # it holds no word, as a page break does not
                self._write(self._unwritten.pop(), starts=True)
            elif not self._in_sentence:
                return
            self._write(element, starts)

    def start_sentence(self) -> None:
        self.lines.append(self._sentence)
        for element, repeated in self._inline.items():
            is_new = element in self._unwritten
            self.lines.append(start_tag(element.name, element.attributes) if is_new else repeated)
        self._in_sentence, self._unwritten = True, []

    def end_sentence(self) -> None:
        if self._in_sentence:
            self.lines += [*(f"</{element.name}>" for element in reversed(self._inline)), "</s>"]
        self._in_sentence = False

    def pass_word(self) -> None:
        self._last_start = None

    def _write(self, element: Element, starts: bool) -> None:
        if starts:
            self.lines.append(start_tag(element.name, element.attributes))
        elif element is self._last_start:
            self.lines[-1] = self.lines[-1][:-1] + "/>"
        else:
            self.lines.append(f"</{element.name}>")
        self._last_start = element if starts else None


def _repeatable(element: Element) -> str:
    tag = start_tag(element.name, element.attributes)
    return tag if len(tag) <= _LONGEST_REPEATED else f"<{element.name}>"


def element_lines(text: Text, structure: Structure) -> tuple[list[str], list[int]]:
    """The tags, and the word that each comes before. One inside a word moves out to hold it all."""
    assert text.places is not None
    places = np.array([mark[0] for mark in structure.marks], np.int64)
    are_starts = np.array([mark[2] for mark in structure.marks], np.bool_)
    next_words = np.where(
        are_starts,
        text.places.ends.searchsorted(places, "right"),
        text.places.starts.searchsorted(places),
    )
    marks: dict[int, list[tuple[Element, bool]]] = {}
    words = np.maximum.accumulate(next_words).tolist()
    for word, (_, element, starts) in zip(words, structure.marks, strict=True):
        marks.setdefault(word, []).append((element, starts))

    nesting, bounds = _Nesting(structure.inside), set(text.sentence_starts.tolist())
    found: list[int] = []
    for word in sorted(bounds.union(marks)):
        nesting.pass_word()
        for element, starts in marks.get(word, ()):
            if starts and word in bounds:
                nesting.end_sentence()
            nesting.mark(element, starts)
        if word in bounds:
            nesting.end_sentence()
            if word < text.word_count:
                nesting.start_sentence()
        found += [word] * (len(nesting.lines) - len(found))
    return nesting.lines, found

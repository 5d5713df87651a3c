"""From the events of lxml's parsers to visible text, with no tree, so that any size streams."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.formats.format import Parse
from postagger.formats.markup.visible import BLOCK, Element, VisibleText

DEEPEST = 2_000  # elements, one inside another

Event = str | Element  # an element comes twice: where it starts, and where it ends


class Walker:
    """A parser's target. A subclass says which elements are seen, and how they are laid out."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.visible = VisibleText()
        self.events: list[Event] = []
        self.current = Element("", {})
        self._texts: list[str] = []
        self.data = self._texts.append  # the parser gives a run of text in several parts
        self._depth = self._hidden_depth = 0
        self._last_ignored = "", 0  # end tag, and how many parts of text came before it
        self._open_depths = [0]  # of the elements that were entered

    def is_ignored(self, tag: str, attributes: Mapping[str, str]) -> bool:
        """Whether its content is read as if its tags were not there."""
        return False

    def follows(self, tag: str) -> bool:
        """Whether an ignored element of this name has just ended."""
        return self._last_ignored == (tag, len(self._texts))

    def is_hidden(self, element: Element) -> bool:
        raise NotImplementedError

    def lay_out(self, element: Element) -> None:
        """At an element's start, and again at its end."""
        raise NotImplementedError

    def enter(self, element: Element) -> None:
        self.events.append(element)

    def leave(self, element: Element) -> None:
        self.events.append(element)

    def add_text(self, text: str) -> None:
        self.events.append(text)

    def check(self, parser: Any) -> None:
        """Refuse what the parser passed over."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > DEEPEST:
            raise InputError(
                f"{self.file}: <{tag[-40:]}> is inside over {DEEPEST:,} other elements, which is "
                "the limit. Close those that are left open."
            )
        if self._hidden_depth or self.is_ignored(tag, attributes):
            return
        if self._texts:
            self._end_text()
        element = Element(tag.rpartition("}")[2], attributes, self.current)
        if self.is_hidden(element):
            self._hidden_depth = self._depth
        else:
            self.current = element
            self._open_depths.append(self._depth)
            self.enter(element)

    def end(self, tag: str) -> None:
        if self._depth == self._hidden_depth:
            self._texts.clear()
            self._hidden_depth = 0
        elif self._depth == self._open_depths[-1]:
            if self._texts:
                self._end_text()
            element, self.current = self.current, self.current.parent or self.current
            self._open_depths.pop()
            self.leave(element)
        else:
            self._last_ignored = tag, len(self._texts)
        self._depth -= 1

    def close(self) -> None:
        if self._texts:
            self._end_text()

    def read(self, parser: Any, parts: Iterable[bytes]) -> Iterator[Parse]:
        """Events are laid out one part late, since an element's role may depend on what follows."""
        waiting: list[Event] = []
        uncut, is_empty = 0, True
        for part in filter(None, parts):
            parser.feed(part)
            self.check(parser)
            is_empty = False
            if self._hidden_depth:
                self._texts.clear()
            events = iter(waiting)
            if uncut >= pieces.READ_SIZE and self._lay_out(events, until_block=True):
                yield self.visible.cut(is_last=False)
                uncut = 0
            self._lay_out(events)
            uncut += 0 if self._hidden_depth and not self.events else len(part)
            if uncut > pieces.LONGEST_PIECE:
                raise InputError(
                    f"{self.file}: one block runs on for over {pieces.LONGEST_PIECE >> 20} MB, "
                    "which is the limit. Break it into paragraphs."
                )
            waiting, self.events = self.events, []
        if not is_empty:
            parser.close()
            self.check(parser)
        self._lay_out(waiting + self.events)
        yield self.visible.cut(is_last=True)

    def _end_text(self) -> None:
        text, self._last_ignored = "".join(self._texts), ("", 0)
        self._texts.clear()
        if text and not self._hidden_depth:
            self.current.has_text |= not text.isspace()
            self.add_text(text)

    def _lay_out(self, events: Iterable[Event], until_block: bool = False) -> bool:
        """True if it stopped at the end of a block."""
        for event in events:
            if isinstance(event, str):
                self.visible.write(event)
            else:
                self.lay_out(event)
                if until_block and self.visible.gap is BLOCK:
                    return True
        return False

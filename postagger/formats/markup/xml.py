"""XML of any vocabulary, with what TEI, DocBook, JATS, RSS and Atom mean by their names."""

import logging
import re
from collections.abc import Iterator
from functools import cache
from html.entities import html5
from itertools import chain
from typing import Any

lazy from lxml import etree

from postagger.basics.errors import InputError
from postagger.formats.format import Evidence, Format, Parse
from postagger.formats.markup import html
from postagger.formats.markup.visible import BLOCK, JOINED, LINE, SPACE, Element, opening_of
from postagger.formats.markup.walker import Event, Walker
from postagger.formats.source import Source
from postagger.kernels.spans import from_utf8


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PARAGRAPHS = _names("p para s ab u")  # whose children are inline, unless they are blocks
_NOTES = _names("note footnote fn")
_BLOCKS = _NOTES | _names(
    """ab blockquote body caption cell dd div dl dt h1 h2 h3 h4 h5 h6 head item lg li list ol p para
    row s section sp speaker stage table td th tr ul"""
)
_INLINE = _names("hi emph emphasis b i em strong span sub sup w pc choice l lb br pb cb")
_CODE_BLOCKS = _names("pre programlisting screen eg egXML")
_HIDDEN = _CODE_BLOCKS | _names("script style facsimile standOff fw del rdg figDesc")
_HIDDEN_IN = {"choice": _names("sic orig abbr am"), "gap": _names("desc")}
_GAPS = {"l": LINE, "lb": LINE, "br": LINE}
_FEEDS, _FEED_PROSE = _names("rss feed RDF"), _names("description encoded content summary")
_OPENING = re.compile(r"(?:<!--.*?-->\s*)*+<(?:\?xml\s|!DOCTYPE\s|(?:TEI|teiCorpus)[\s>.])", re.S)
_LATE_DECLARATION = re.compile(rb"\A(\s+)(<\?xml\s[^>]*>)")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_REMEDIES = {
    "UNDECLARED_ENTITY": "No entity is read from outside the file: put its text in its place",
    "INVALID_ENCODING": "Declare the file's encoding, or name it with --encoding",
    "CDATA_NOT_FINISHED": "End it within 10 MB",
    "RESOURCE_LIMIT": "Break up the text, or write out its entities",
}


class _XmlWalker(Walker):
    def __init__(self, file: str) -> None:
        super().__init__(file)
        self.has_text = self._is_feed = False
        # A note inside a sentence would split it, so it waits for the end of the block.
        self._note: Element | None = None
        self._notes: list[Event] = []

    def is_hidden(self, element: Element) -> bool:
        name = element.name
        if name in _CODE_BLOCKS:
            self._add(_BREAK)
        hidden_here = _HIDDEN_IN.get(self.current.name, ())
        return name in _HIDDEN or name.endswith("Header") or name in hidden_here

    def enter(self, element: Element) -> None:
        parent = element.parent
        assert parent is not None
        if parent.parent is None:
            self._is_feed = element.name in _FEEDS
        elif element.name in _NOTES and not self._note and _is_in_prose(parent):
            self._note = element
        self._add(element)

    def leave(self, element: Element) -> None:
        parent = element.parent
        assert parent is not None
        if self._notes and not self._note and _is_block(element, parent):
            self.events += self._notes
            self._notes = []
        self._add(element)
        if element is self._note:
            self._note = None

    def add_text(self, text: str) -> None:
        if text.isspace():
            if self.current.name != "choice":
                self._add(text)
            return
        self.has_text = True
        if self._is_feed and self.current.name in _FEED_PROSE:  # which is HTML, escaped
            spaced = _BLANK_LINE.sub("<p>", text).encode()
            pages = (parse().places for parse in html.read_parts([spaced], self.file))
            text = "".join(from_utf8(page.data) for page in pages if page is not None)
        # An element that holds a whole post has only blank lines between its paragraphs.
        if "\n" in text and self.current.name not in _PARAGRAPHS and self.current.name != "l":
            *paragraphs, text = _BLANK_LINE.split(text)
            for paragraph in paragraphs:
                self._add(paragraph)
                self._add(_BREAK)
        self._add(text)

    def lay_out(self, element: Element) -> None:
        name, visible = element.name, self.visible
        if element.parent is None:
            visible.widen(BLOCK)
            return
        if not element.is_open:
            element.is_inline = not _is_block(element, element.parent)
            if name == "w":
                visible.widen(SPACE)
        if element.is_inline:
            if element.attributes and element.attributes.get("break") == "no":
                visible.gap = BLOCK if visible.gap is BLOCK else JOINED
            elif name in _GAPS:
                visible.widen(_GAPS[name])
        visible.mark(element)

    def check(self, parser: Any) -> None:
        for fault in parser.feed_error_log.filter_from_errors():
            cause = " ".join(fault.message.split()).partition(", see xml")[0][:150].rstrip(".")
            remedy = _REMEDIES.get(fault.type_name[4:], "Mend it, or try --from html")
            raise InputError(f"{self.file}:{fault.line}: faulty XML: {cause}. {remedy}.")

    def _add(self, event: Event) -> None:
        (self._notes if self._note else self.events).append(event)


_BREAK = Element("", {})  # with no parent: it ends a block, and is no element of the source


def _is_in_prose(parent: Element) -> bool:
    return parent.has_text or parent.name in _PARAGRAPHS or parent.name in _INLINE


def _is_block(element: Element, parent: Element) -> bool:
    """An element of no known name is inline if there is text beside it."""
    if element.name in _BLOCKS or parent.parent is None:
        return True
    return not (element.name in _INLINE or parent.is_inline or _is_in_prose(parent))


def recognise(source: Source) -> Evidence:
    is_xml = source.suffix in XML.suffixes or _OPENING.match(opening_of(source))
    return Evidence.EVIDENT if is_xml else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    return html.read(source) if html.is_page(source) else _read(source)


def _read(source: Source) -> Iterator[Parse]:

    class NamedCharacters(etree.Resolver):  # type: ignore[misc]
        """Stands in for every outside DTD, so that none is read and `&mdash;` is still known."""

        def resolve(self, url: str, public_id: str, context: Any) -> Any:
            return self.resolve_string(_named_characters(), context)

    is_named = source.reading.encoding not in (None, "utf-8")  # else the parser finds it out
    parts = source.parts() if is_named else source.stored_parts()
    walker = _XmlWalker(source.name)
    parser = etree.XMLParser(
        target=walker,
        encoding="utf-8" if is_named else None,
        resolve_entities="internal",
        load_dtd=True,
        no_network=True,
    )
    parser.resolvers.add(NamedCharacters())
    first = _LATE_DECLARATION.sub(rb"\2\1", next(parts, b""))
    try:
        yield from walker.read(parser, chain([first], parts))
    except etree.XMLSyntaxError as error:
        walker.check(parser)
        raise InputError(f"{source.name}: faulty XML: {error}. Mend it.") from None
    if first and not walker.has_text:
        notice = "%s: no element holds any text. Attributes are not tagged."
        logging.getLogger("postagger").warning(notice, source.name)


@cache
def _named_characters() -> str:
    """HTML's names, which include those of the ISO sets that DTDs draw on."""
    codes = {name: "".join(f"&#38;#{ord(sign)};" for sign in text) for name, text in html5.items()}
    return "".join(f'<!ENTITY {name[:-1]} "{codes[name]}">' for name in codes if name[-1] == ";")


XML = Format("xml", (".xml", ".tei", ".rss", ".atom"), recognise, read)

"""HTML, as a browser with no style sheet shows it."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

lazy import webencodings
lazy from lxml import etree

from postagger.basics.errors import InputError
from postagger.formats.format import Evidence, Format, Parse
from postagger.formats.markup.visible import BLOCK, LINE, SPACE, Element, opening_of
from postagger.formats.markup.walker import Walker
from postagger.formats.source import Source

_BLOCKS = frozenset(
    """address article aside blockquote caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol
    optgroup option p search section select summary table tbody td textarea tfoot th thead tr
    ul""".split()  # noqa: SIM905
)
_CODE_BLOCKS = frozenset(("pre", "listing", "xmp"))
# Not `head`: where its end tag is left out, libxml2 puts elements such as `main` inside it.
_HIDDEN = _CODE_BLOCKS | frozenset(
    """annotation annotation-xml audio canvas datalist iframe noembed noframes noscript object rp
    rt script style svg template title video""".split()  # noqa: SIM905
)
_SPACED = frozenset(("button", "img", "input", "label"))
_TELLING = _BLOCKS | _HIDDEN | _SPACED | {"br"}
_NEVER_CLOSED = frozenset(("embed", "source", "track", "wbr"))  # libxml2 puts what follows inside
_SHOWN_BY_SCRIPT = frozenset(("html", "body"))
_NOT_DISPLAYED = re.compile(r"(?<![\w-])display\s*:\s*none", re.IGNORECASE)
_OPENING = re.compile(
    r"(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]", re.I | re.S
)
_FRAGMENT = re.compile(r"<(p|div|h[1-6]|ul|ol|table|article|section)[\s>].*</\1>", re.I | re.S)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)""")
_DECLARED_WITHIN = 1 << 16  # bytes. The standard says 1,024, but saved pages put more before it


class _HtmlWalker(Walker):
    def is_ignored(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag == "a" and self.follows("a"):  # a menu, which its style sheet spaces out
            self.data(" ")
        may_hide = attributes and ("style" in attributes or "hidden" in attributes)
        return not may_hide and tag not in _TELLING

    def is_hidden(self, element: Element) -> bool:
        name, attributes = element.name, element.attributes
        if name in _HIDDEN:
            if name in _CODE_BLOCKS:
                self.events += [Element(name, attributes)] * 2
            return True
        if not attributes or name in _NEVER_CLOSED or name in _SHOWN_BY_SCRIPT:
            return False
        if attributes.get("hidden", "until-found") != "until-found":
            return True
        return "style" in attributes and bool(_NOT_DISPLAYED.search(attributes["style"]))

    def check(self, parser: Any) -> None:
        for fault in parser.feed_error_log.filter_from_fatals():  # after which it reads no more
            raise InputError(f"{self.file}:{fault.line}: {fault.message.strip()}. Split the file.")

    def lay_out(self, element: Element) -> None:
        name, visible = element.name, self.visible
        if name in _BLOCKS or name in _CODE_BLOCKS:
            visible.mark(element)
        elif name == "br":
            element.is_open = not element.is_open
            if element.is_open:
                visible.widen(BLOCK if visible.gap is LINE else LINE)
        elif name in _SPACED:
            visible.widen(SPACE)


def is_page(source: Source) -> bool:
    return bool(_OPENING.match(opening_of(source)))


def recognise(source: Source) -> Evidence:
    is_html = is_page(source) or source.suffix in HTML.suffixes
    is_html = is_html or (
        source.suffix in ("", ".txt") and bool(_FRAGMENT.match(opening_of(source)))
    )
    return Evidence.EVIDENT if is_html else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    if source.reading.encoding in (None, "utf-8") and (declared := _declared_encoding(source)):
        source.reading = source.reading._replace(encoding=declared)
    return read_parts(source.parts(), source.name)


def read_parts(parts: Iterable[bytes], file: str) -> Iterator[Parse]:
    walker = _HtmlWalker(file)
    # Without huge_tree, the rest of a 10 MB picture in an attribute would be taken for markup.
    parser = etree.HTMLParser(target=walker, encoding="utf-8", huge_tree=True)
    return walker.read(parser, parts)


def _declared_encoding(source: Source) -> str | None:
    """Left to decode, libxml2 takes an undeclared page for Latin-1, and hides faulty bytes."""
    head = next(source.stored_parts())[:_DECLARED_WITHIN]
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head.startswith(codecs.BOM_UTF8):
        return None
    top = head[: head.find(b">", head.lower().rfind(b"charset")) + 1]
    page = etree.fromstring(top + b"<p>", etree.HTMLParser(encoding="iso-8859-1"))
    labels = [label.decode() for label in _XML_ENCODING.findall(head[:200])]
    for meta in () if page is None else page.iter("meta"):
        is_header = meta.get("http-equiv", "").lower() == "content-type"
        in_header = _CHARSET.findall(meta.get("content", "")) if is_header else []
        labels += chain([meta.get("charset", "")], in_header)
    for encoding in filter(None, map(webencodings.lookup, labels)):
        # A page whose declaration could be read as ASCII is not in UTF-16, whatever it says.
        is_real = not encoding.name.startswith(("utf-16", "x-user-defined", "replacement"))
        return str(encoding.codec_info.name) if is_real else None
    return None


HTML = Format("html", (".html", ".htm", ".xhtml"), recognise, read)

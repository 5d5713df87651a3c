"""CommonMark with GitHub's tables, footnotes and task lists, by way of its HTML."""

from collections.abc import Iterator
from functools import cache, partial

lazy from markdown_it import MarkdownIt
lazy from mdit_py_plugins.footnote import footnote_plugin
lazy from mdit_py_plugins.front_matter import front_matter_plugin
lazy from mdit_py_plugins.tasklists import tasklists_plugin

from postagger.basics.errors import InputError
from postagger.formats import pieces
from postagger.formats.format import Evidence, Format, Parse
from postagger.formats.markup import html
from postagger.formats.markup.visible import read_whole
from postagger.formats.source import Source

DEEPEST = 60  # a quotation is one level, and a list two
# A footnote's [1] would join the word before it, and one long address can be cited many times.
_UNWRITTEN = ("footnote_ref", "footnote_anchor", "link_open", "link_close", "image")


def recognise(source: Source) -> Evidence:
    """No opening is unmistakable: plain text has # and * too."""
    return Evidence.EVIDENT if source.suffix in MARKDOWN.suffixes else Evidence.NONE


def read(source: Source) -> Iterator[Parse]:
    return read_whole(source, partial(_read, source.name))


def _read(file: str, content: str) -> Iterator[Parse]:
    parser, references = _parser(), dict[str, object]()
    tokens = parser.parse(content, references)
    for token in tokens:
        if token.level >= DEEPEST and token.map:  # the parser drops what is deeper without a word
            raise InputError(
                f"{file}:{token.map[0] + 1}: lists and quotations are nested {DEEPEST} levels "
                "deep, which is the limit. Flatten them."
            )
    page, size = parser.renderer.render(tokens, parser.options, references), pieces.READ_SIZE
    parts = (page[start : start + size].encode() for start in range(0, len(page), size))
    return html.read_parts(parts, file)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 1})
    parser.enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin).use(tasklists_plugin)
    for rule in _UNWRITTEN:
        parser.add_render_rule(rule, lambda *given: "")
    return parser


MARKDOWN = Format("markdown", (".md", ".markdown"), recognise, read)

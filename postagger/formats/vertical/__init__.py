"""The vertical format of TreeTagger, CWB and Sketch Engine: a word or an XML tag on each line."""

from postagger.formats.format import Format
from postagger.formats.vertical.reader import SUFFIXES, read, recognise
from postagger.formats.vertical.writer import VerticalWriter

VERTICAL = Format(
    "vertical",
    SUFFIXES,
    recognise,
    read,
    VerticalWriter,
    is_corpus=True,
    default_columns=("lemma", "upos", "xpos"),
    has_columns=True,
    has_fields=True,
    stays=True,
)

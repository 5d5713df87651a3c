"""CoNLL-U, the format of Universal Dependencies, and CoNLL-U Plus, which names its own columns."""

from functools import partial

from postagger.formats.conllu.reading import read, recognise
from postagger.formats.conllu.writing import ConlluWriter
from postagger.formats.format import Format
from postagger.text.tokens import ANALYSES

CONLLU = Format(
    "conllu",
    (".conllu",),
    recognise,
    read,
    ConlluWriter,
    is_corpus=True,
    default_columns=ANALYSES,
    has_columns=True,
    has_fields=True,
    stays=True,
)
CONLLU_PLUS = CONLLU._replace(
    name="conllup", suffixes=(".conllup",), recognise=None, writer=partial(ConlluWriter, plus=True)
)

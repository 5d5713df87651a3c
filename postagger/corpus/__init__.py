"""Reading and writing tagged corpora."""

from postagger.corpus.batches import Sentences, tagged_batches
from postagger.corpus.lexicon import read_lexicon
from postagger.corpus.reader import Corpus, read_corpus
from postagger.corpus.writer import write_corpus

__all__ = [
    "Corpus",
    "Sentences",
    "read_corpus",
    "read_lexicon",
    "tagged_batches",
    "write_corpus",
]

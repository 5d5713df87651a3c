"""Reading and writing tagged corpora."""

from postagger.corpus.reader import Corpus, Record, TaggedBatch, read_corpus

__all__ = ["Corpus", "Record", "TaggedBatch", "read_corpus"]

"""Counting a corpus in shards, and training on their sum."""

from typing import Any

from postagger.taggers.coded import CodedCorpus
from postagger.taggers.tagger import Tagger
from postagger.taggers.training import train


class Counts(CodedCorpus):
    """The counts of a corpus, from `Counts.of(sentences)`. Those of shards add with `+`."""

    def tagger(self, kind: str = "hmm", **options: Any) -> Tagger:
        """Smooth these counts into a tagger. The options are those of `postagger.train`."""
        return train(self, kind, **options)

"""Our taggers as NLTK's, and NLTK's corpora as ours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nltk.tag import SequentialBackoffTagger

from postagger.corpus.from_nltk import TRACE
from postagger.taggers import Tagger, load
from postagger.text.tagsets import UNTAGGED
from postagger.text.tokens import TaggedSentence


class _Recent(NamedTuple):
    """The sentence that `choose_tag` was last asked about."""

    tokens: Sequence[str]
    history: object
    words: list[str]
    tags: list[str]


class NltkTagger(SequentialBackoffTagger):  # type: ignore[misc]
    """A `TaggerI` that can also be another tagger's `backoff`. By default: English, Penn tags."""

    def __init__(self, tagger: Tagger | None = None) -> None:
        super().__init__()
        self.tagger = tagger or load("english", "penn")
        self._recent = _Recent((), None, [], [])

    def tag(self, tokens: Iterable[str]) -> list[tuple[str, str]]:
        return self.tagger.tag(tokens)

    def tag_sents(self, sentences: Iterable[Iterable[str]]) -> list[list[tuple[str, str]]]:
        return self.tagger.tag_sents(sentences)

    def choose_tag(self, tokens: Sequence[str], index: int, history: Sequence[str]) -> str:
        """NLTK asks word by word; the whole sentence is tagged once."""
        recent = self._recent
        # One pass over a sentence keeps one history, so its words need comparing only once.
        if tokens is not recent.tokens or history is not recent.history:
            words = list(tokens)
            tags = recent.tags if words == recent.words else self.tagger.predict([words])[0]
            recent = self._recent = _Recent(tokens, history, words, tags)
        return recent.tags[index]


def from_nltk(tagged_sents: Iterable[Iterable[tuple[str, str | None]]]) -> list[TaggedSentence]:
    """A corpus for `train` or `evaluate` from a reader's `tagged_sents()`, without its traces."""
    sentences = ([pair for pair in pairs if pair[1] != TRACE] for pairs in tagged_sents)
    return [
        TaggedSentence([word for word, _ in pairs], [tag or UNTAGGED for _, tag in pairs])
        for pairs in sentences
        if pairs
    ]

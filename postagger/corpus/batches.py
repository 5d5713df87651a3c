"""Any tagged sentences as flat arrays, a batch at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence

from postagger.basics.batch import Batch
from postagger.basics.errors import InputError
from postagger.basics.numbering import Numbering
from postagger.corpus.reader import Corpus, TaggedBatch

Sentences = Iterable[tuple[Sequence[str], Sequence[str]]]
_WORDS_AT_ONCE = 1 << 16


def tagged_batches(sentences: Sentences) -> Iterator[TaggedBatch]:
    """One or more batches, from a `Corpus` or from any iterable of (words, tags)."""
    if isinstance(sentences, Corpus):
        yield from sentences.batches()
        return
    if isinstance(sentences, str | os.PathLike):
        raise TypeError(
            f"Expected (words, tags) tuples; for a file, use read_corpus({sentences!r})."
        )
    all_words, all_tags, size = [], [], 0
    for number, sentence in enumerate(sentences, 1):
        if len(sentence) != 2:
            raise TypeError(f"Sentence {number} is not a (words, tags) tuple.")
        words, tags = sentence
        if len(words) != len(tags) and not isinstance(words, str):
            raise InputError(
                f"Sentence {number} has {len(words)} words but {len(tags)} tags. "
                "Give one tag for each word."
            )
        all_words.append(words)
        all_tags.append(tags)
        size += len(words) + 1
        if size >= _WORDS_AT_ONCE:
            yield _numbered(all_words, all_tags, number)
            all_words, all_tags, size = [], [], 0
    yield _numbered(all_words, all_tags, number if all_words else 0)


def _numbered(words: list[Sequence[str]], tags: list[Sequence[str]], last: int) -> TaggedBatch:
    batch, numbering = Batch.of(words), Numbering()
    labels = numbering.add(Batch.of(tags).words)
    names = numbering.spans().strings()
    if "" in names:
        number = last - len(tags) + next(n for n, some in enumerate(tags, 1) if "" in some)
        raise InputError(f"Sentence {number} has an empty tag. Give one tag for each word.")
    return TaggedBatch(batch, labels, names)

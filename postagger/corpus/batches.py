"""Any tagged sentences as flat arrays, a batch at a time."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from postagger.basics.batch import Batch
from postagger.basics.errors import InputError
from postagger.basics.numbering import Numbering
from postagger.corpus.layout import KNOWN_TAGS
from postagger.corpus.reader import Batched, TaggedBatch

Sentences = Iterable[tuple[Sequence[str], Sequence[str]]]
_WORDS_AT_ONCE = 1 << 16


def tagged_batches(sentences: Sentences) -> Iterator[TaggedBatch]:
    """One or more batches, from any iterable of (words, tags)."""
    if isinstance(sentences, Batched):
        yield from sentences.batches()
        return
    if isinstance(sentences, str | os.PathLike):
        raise TypeError(
            f"Expected (words, tags) tuples; for a file, use read_corpus({sentences!r})."
        )
    all_words, all_tags, size = [], [], 0
    for number, sentence in enumerate(sentences, 1):
        words, tags = _words_and_tags(sentence, number)
        all_words.append(words)
        all_tags.append(tags)
        size += len(words) + 1
        if size >= _WORDS_AT_ONCE:
            yield _numbered(all_words, all_tags, number)
            all_words, all_tags, size = [], [], 0
    yield _numbered(all_words, all_tags, number if all_words else 0)


def _words_and_tags(sentence: Any, number: int) -> tuple[Sequence[str], Sequence[str]]:
    try:
        words, tags = sentence
        size, is_text = len(words), isinstance(words, str) or isinstance(tags, str)
        is_even = size == len(tags)
    except (TypeError, ValueError):
        is_text = True
    if is_text or (number == 1 and _is_two_tagged_words(sentence)):
        raise TypeError(
            f"Sentence {number} is not a list of words and a list of tags, but "
            f"{reprlib.repr(sentence)}. For a list of (word, tag), give zip(*sentence)."
        )
    if not is_even:
        raise InputError(
            f"Sentence {number} has {size} words but {len(tags)} tags. Give one tag for each word."
        )
    return words, tags


def _is_two_tagged_words(sentence: Any) -> bool:
    """[("Dogs", "NOUN"), ("bark", "VERB")] has the shape of two words and their two tags."""
    match sentence:
        case list([tuple([_, str(tag)]), tuple([str(word), str(other_tag)])]):
            return {tag, other_tag} <= KNOWN_TAGS and word not in KNOWN_TAGS
    return False


def _numbered(words: list[Sequence[str]], tags: list[Sequence[str]], last: int) -> TaggedBatch:
    numbering = Numbering()
    try:
        batch, labels = Batch.of(words), numbering.add(Batch.of(tags).words)
    except TypeError:
        _find_fault(words, tags, last)
        raise
    names = numbering.spans().strings()
    if "" in names:
        _find_fault(words, tags, last)
    return TaggedBatch(batch, labels, names)


def _find_fault(words: list[Sequence[str]], tags: list[Sequence[str]], last: int) -> None:
    for number, sentence in enumerate(zip(words, tags, strict=True), last - len(words) + 1):
        for role, strings in zip(("word", "tag"), sentence, strict=True):
            for string in strings:
                if not isinstance(string, str):
                    raise TypeError(
                        f"Sentence {number}: a {role} must be a string, not "
                        f"{reprlib.repr(string)} ({type(string).__name__})."
                    ) from None
                if role == "tag" and not string:
                    raise InputError(
                        f"Sentence {number} has an empty tag. Give one tag for each word."
                    )

"""Any tagged sentences as texts, a batch at a time."""

import os
import reprlib
from collections.abc import Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from itertools import count, islice
from typing import Any

from postagger.basics.errors import InputError
from postagger.corpus.reader import Corpus
from postagger.kernels.column import Column
from postagger.text import tagsets
from postagger.text.tag_columns import TagChooser
from postagger.text.text import Documents, Text

Sentences = Iterable[tuple[Sequence[str], Sequence[str]]] | Text
_WORDS_AT_ONCE, _SENTENCES_A_STEP = 1 << 16, 128


def tagged_batches(sentences: Sentences) -> Iterator[Text]:
    """Batches from any iterable of (words, tags); at least one."""
    if isinstance(sentences, Corpus):
        return sentences.batches()
    texts = [sentences] if isinstance(sentences, Text) else _texts(sentences)
    return map(TagChooser(), texts)


def _texts(sentences: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Iterator[Text]:
    if isinstance(sentences, str | os.PathLike):
        raise TypeError(
            f"Expected (words, tags) tuples; for a file, use read_corpus({sentences!r})."
        )
    coming, done, size = iter(sentences), 0, 0
    words: list[Sequence[str]] = []
    tags: list[Sequence[str]] = []
    while some := list(islice(coming, _SENTENCES_A_STEP)):
        more_words, more_tags = _columns(some, done + len(words))
        words += more_words
        tags += more_tags
        size += sum(map(len, more_words)) + len(some)
        if size >= _WORDS_AT_ONCE:
            yield _numbered(words, tags, done)
            words, tags, done, size = [], [], done + len(words), 0
    yield _numbered(words, tags, done)


def _columns(sentences: list[Any], before: int) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The words of each sentence, and the tags of each."""
    if not before and _is_two_tagged_words(sentences[0]):
        raise _wrong_shape(sentences[0], 1)
    rows: list[Any] = []
    with suppress(TypeError, ValueError):
        rows.extend(map(tuple, sentences))  # on a fault, those before it stay
        words, tags = zip(*rows, strict=True)
        is_even = list(map(len, words)) == list(map(len, tags))
        if is_even and str not in {*map(type, words), *map(type, tags)}:
            return words, tags
    rows.append(())  # for a sentence that could not be iterated
    for number, sentence, halves in zip(count(before + 1), sentences, rows, strict=False):
        if [isinstance(x, Sized) and not isinstance(x, str) for x in halves] != [True, True]:
            raise _wrong_shape(sentence, number)
        if len(halves[0]) != len(halves[1]):
            break
    raise InputError(
        f"Sentence {number} has {len(halves[0])} words but {len(halves[1])} tags. "
        "Give one tag for each word."
    )


def _is_two_tagged_words(sentence: Any) -> bool:
    """[("Dogs", "NOUN"), ("bark", "VERB")] has the shape of two words and their two tags."""
    match sentence:
        case list([tuple([_, str(tag)]), tuple([str(word), str(other_tag)])]):
            return {tag, other_tag} <= tagsets.KNOWN and word not in tagsets.KNOWN
    return False


def _wrong_shape(sentence: object, number: int) -> TypeError:
    return TypeError(
        f"Sentence {number} is not a list of words and a list of tags, but "
        f"{reprlib.repr(sentence)}. For a list of (word, tag), give zip(*sentence)."
    )


def _numbered(words: list[Sequence[str]], tags: list[Sequence[str]], before: int) -> Text:
    try:
        text, column = Text.of(words), Column.of(Text.of(tags).words)
    except TypeError:
        _name_bad_string(words, tags, before)
        raise
    if "" in column.names():
        _name_bad_string(words, tags, before)
    return text.replace(columns={"tag": column}, documents=Documents.marked_at())


def _name_bad_string(words: list[Sequence[str]], tags: list[Sequence[str]], before: int) -> None:
    for number, sentence in enumerate(zip(words, tags, strict=True), before + 1):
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

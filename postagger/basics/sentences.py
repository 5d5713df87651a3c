"""Sentences and tokens as Python callers see them."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple


class TaggedSentence(NamedTuple):
    """The words of a sentence and a tag for each."""

    words: Sequence[str]
    tags: Sequence[str]


class Token(NamedTuple):
    """A tagged word of a text, where `text[token.start:token.end] == token.text`."""

    text: str
    start: int
    end: int
    tag: str


def as_tokens(
    words: Iterable[str], starts: Iterable[int], ends: Iterable[int], tags: Iterable[str]
) -> list[Token]:
    make = partial(tuple.__new__, Token)  # calling Token would run a Python frame for each
    return list(map(make, zip(words, starts, ends, tags, strict=True)))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Build many lists or tuples that hold no cycles: collecting makes that six times slower."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

"""Sentences and tokens as Python callers see them."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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

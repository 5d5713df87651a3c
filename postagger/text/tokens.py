"""Sentences and tokens as Python callers see them."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple, NoReturn

from postagger.kernels.arrays import Indices, objects
from postagger.kernels.column import Column, combinations

ANALYSES = ("lemma", "upos", "xpos", "feats")  # in the order of CoNLL-U and of the token table


class TaggedSentence(NamedTuple):
    """The words of a sentence and a tag for each."""

    words: Sequence[str]
    tags: Sequence[str]


class _PlacedWord(NamedTuple):
    text: str
    start: int
    end: int
    tag: str


class Token(_PlacedWord):
    """A tagged word, which unpacks as `text, start, end, tag`.

    `document[token.start:token.end]` is its text, or that of the contraction that it is part of.
    The other attributes are None where the model does not give them.
    """

    lemma: str | None = None
    upos: str | None = None
    xpos: str | None = None
    feats: str | None = None

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A token's {name} cannot be changed.")


def as_tokens(
    words: Iterable[str],
    starts: Indices,
    ends: Indices,
    tags: Iterable[str],
    columns: Mapping[str, Column],
) -> list[Token]:
    rows = zip(words, starts.tolist(), ends.tolist(), tags, strict=False)
    tokens = list(map(tuple.__new__, repeat(Token), rows))  # Token() would run a frame for each
    if names := [name for name in ANALYSES if name in columns]:
        # Tokens with the same analysis share one dict of attributes.
        numbers, examples = combinations([columns[name] for name in names])
        values = zip(*(columns[n].take(examples).spans().strings() for n in names), strict=True)
        analyses = objects(list(map(dict, map(zip, repeat(names), values))))
        deque(map(vars(Token)["__dict__"].__set__, tokens, analyses.take(numbers).tolist()), 0)
    return tokens

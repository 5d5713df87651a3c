"""Sentences and tokens as Python callers see them."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple, NoReturn

from postagger.kernels.arrays import Indices, objects
from postagger.kernels.column import Column, combinations

ANALYSES = ("lemma", "upos", "xpos", "feats")  # in the order of CoNLL-U and of the token table
_FEW_ROWS = 64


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


_set_attributes = vars(Token)["__dict__"].__set__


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
        analyses = _analyses({name: columns[name] for name in names}, len(tokens))
        deque(map(_set_attributes, tokens, analyses), 0)
    return tokens


def _analyses(columns: Mapping[str, Column], rows: int) -> list[dict[str, str]]:
    """Each row's attributes. Among many rows, those with the same analysis share one dict."""
    if rows <= _FEW_ROWS:
        return _dicts(columns, columns.values())
    numbers, examples = combinations(list(columns.values()))
    distinct = objects(_dicts(columns, (column.take(examples) for column in columns.values())))
    shared: list[dict[str, str]] = distinct.take(numbers).tolist()
    return shared


def _dicts(names: Iterable[str], columns: Iterable[Column]) -> list[dict[str, str]]:
    rows = zip(*map(Column.strings, columns), strict=True)
    return list(map(dict, map(zip, repeat(names), rows)))

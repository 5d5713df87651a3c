"""Sentences and tokens as Python callers see them."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, repeat
from typing import Any, NamedTuple, NoReturn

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


# From the name of one of ANALYSES, each word's value; None if the model gives none.
Analyse = Callable[[str], list[str] | None]


class _Postponed:
    """The analyses of some tokens, each worked out for all of them when one is first asked."""

    def __init__(self, placed: Callable[[], Iterable[tuple[Any, ...]]], analyse: Analyse) -> None:
        self._placed, self._analyse = placed, analyse
        self._rows: dict[tuple[Any, ...], int] = {}
        self._values: dict[str, list[str] | None] = {}

    def get(self, token: Token, name: str) -> str | None:
        if name not in self._values:
            self._rows = self._rows or dict(zip(self._placed(), count()))
            self._values[name] = self._analyse(name)
        values = self._values[name]
        return None if values is None else values[self._rows[token]]


class _Analysis:
    """What a token gives if it has no attribute of this name itself."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, token: Token | None, owner: type) -> str | None:
        postponed = getattr(token, "_postponed", None)
        return postponed and postponed.get(token, self._name)


class Token(_PlacedWord):
    """A tagged word, which unpacks as `text, start, end, tag`.

    `document[token.start:token.end]` is its text, or that of the contraction that it is part of.
    The other attributes are None where the model does not give them.
    """

    lemma, upos, xpos, feats = _Analysis(), _Analysis(), _Analysis(), _Analysis()

    def __getstate__(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in ANALYSES}

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"A token's {name} cannot be changed.")


_set_attributes = vars(Token)["__dict__"].__set__


def as_tokens(
    words: Sequence[str],
    starts: Indices,
    ends: Indices,
    tags: Iterable[str],
    analyses: Mapping[str, Column] | Analyse,
) -> list[Token]:
    def placed() -> Iterable[tuple[Any, ...]]:
        return zip(words, starts.tolist(), ends.tolist(), tags, strict=False)

    tokens = list(map(tuple.__new__, repeat(Token), placed()))  # Token() would run a frame for each
    if callable(analyses):
        deque(map(_set_attributes, tokens, repeat({"_postponed": _Postponed(placed, analyses)})), 0)
    elif names := [name for name in ANALYSES if name in analyses]:
        dicts = _analyses({name: analyses[name] for name in names}, len(tokens))
        deque(map(_set_attributes, tokens, dicts), 0)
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

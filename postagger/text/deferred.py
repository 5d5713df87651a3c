"""Columns that cost nothing unless they are used."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast


class Deferred[Value](Mapping[str, Value]):
    """Each value is made when it is first asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], Value]]) -> None:
        self._makers, self._made = makers, dict[str, Value]()

    def __getitem__(self, name: str) -> Value:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)


def merged[Value](earlier: Mapping[str, Value], later: Mapping[str, Value]) -> Mapping[str, Value]:
    """As `earlier | later`, but what is deferred stays so."""
    return ChainMap(cast(Any, later), cast(Any, earlier)) if earlier else later


def undeferred[Value](mapping: Mapping[str, Value]) -> Mapping[str, Value]:
    """What was `merged` over the deferred values."""
    if isinstance(mapping, ChainMap):
        return {k: v for layer in reversed(mapping.maps) for k, v in undeferred(layer).items()}
    return {} if isinstance(mapping, Deferred) else mapping

"""Whatever a Python caller has, as a `Text`."""

from collections.abc import Iterable, Mapping
from numbers import Number
from os import PathLike
from typing import Any

import numpy as np

from postagger.kernels.spans import to_utf8
from postagger.text.text import Documents, Text

Texts = str | Text | Iterable[Any]
_MISSING = ("NoneType", "NAType", "NaTType")  # by name, so that pandas need not be imported


def as_text(given: Texts) -> Text:
    """A string is one document, and so is each item of anything else."""
    if isinstance(given, Text):
        return given
    if isinstance(given, str):
        return Text.unsplit(to_utf8(given))
    items = _items(given)
    if set(map(type, items)) <= {str}:
        return Text.of_documents(items)
    if not any(map(is_words, items)):
        return Text.of_documents([_as_string(item, place) for place, item in enumerate(items)])
    text = Text.of([x if type(x) is list or not _is_missing(x) else [] for x in items])
    return text.replace(documents=Documents(np.arange(len(items)), are_rows=True))


def _items(given: Any) -> list[Any]:
    if hasattr(given, "columns"):  # iterating would give their names
        raise TypeError('Expected one column of the table, such as frame["text"].')
    if isinstance(given, PathLike):
        raise TypeError(f"Expected text, not the path {given}. For a file, use tag_files.")
    if isinstance(given, bytes | Mapping) or not isinstance(given, Iterable):
        raise TypeError(f"Expected a string or a list of them, not {type(given).__name__}.")
    for method in ("tolist", "to_pylist"):  # numpy and pandas; pyarrow
        if hasattr(given, method):
            return list(getattr(given, method)())
    return list(given)


def is_words(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | Mapping)


def _is_missing(item: object) -> bool:
    return type(item).__name__ in _MISSING or (isinstance(item, Number) and item != item)


def _as_string(item: object, place: int) -> str:
    if isinstance(item, bytes | Mapping | PathLike):
        raise TypeError(f"Item {place} is {type(item).__name__}, but a string is needed.")
    return "" if _is_missing(item) else str(item)

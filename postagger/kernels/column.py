"""A string for each row, as ids into a list of values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Array, Ids, Indices, objects
from postagger.kernels.numbering import Numbering
from postagger.kernels.spans import Spans


class Column(NamedTuple):
    """Row i holds `values[ids[i]]`. A value may be listed twice, or be in no row.

    Columns may share their ids, as a model's UPOS and XPOS share its labels.
    """

    values: Spans
    ids: Ids  # (rows,)

    @classmethod
    def of(cls, strings: Spans) -> Column:
        """With each distinct string listed once."""
        distinct = Numbering()
        ids = distinct.add(strings)
        return cls(distinct.spans(), ids)

    @classmethod
    def named(cls, names: Sequence[str], ids: Ids) -> Column:
        return cls(Spans.of(names), ids)

    @classmethod
    def filled(cls, value: str, rows: int) -> Column:
        return cls.named([value], np.zeros(rows, np.int32))

    @classmethod
    def concatenate(cls, parts: Sequence[Column]) -> Column:
        """With each distinct value listed once."""
        distinct = Numbering()
        ids = [distinct.add(part.values).take(part.ids) for part in parts]
        return cls(distinct.spans(), np.concatenate(ids))

    def equals(self, value: str) -> Array:
        """Whether each row holds this."""
        sought = Numbering()
        sought.add(Spans.of([value]))
        is_it: Array = sought.find(self.values) == 0
        return is_it.take(self.ids)

    def names(self) -> list[str]:
        """The values, which the ids index."""
        return self.values.strings()

    def spans(self) -> Spans:
        """Each row's string."""
        data, starts, ends = self.values
        return Spans(data, starts.take(self.ids), ends.take(self.ids))

    def strings(self) -> list[str]:
        if len(self.ids) < len(self.values.starts):
            return self.spans().strings()
        strings: list[str] = objects(self.names()).take(self.ids).tolist()
        return strings

    def take(self, rows: Array | slice) -> Column:
        return Column(self.values, self.ids[rows])

    def renamed(self, change: Callable[[str], str]) -> Column:
        """With every row changed, by one call for each value."""
        return Column.named(list(map(change, self.names())), self.ids)

    def filled_in(self, filler: str) -> Column:
        """With the filler in each empty row."""
        has_empty = (self.values.starts == self.values.ends).any()
        return self.renamed(lambda value: value or filler) if has_empty else self

    def compact(self) -> Column:
        """With only the values that some row has, each listed once."""
        used = np.flatnonzero(np.bincount(self.ids))
        distinct, new_ids = Numbering(), np.zeros(len(self.values.starts), np.int32)
        new_ids[used] = distinct.add(self.values.take(used))
        return Column(distinct.spans(), new_ids.take(self.ids))


def combinations(columns: Sequence[Column]) -> tuple[Ids, Indices]:
    """Number the distinct rows of several columns: each row's number, and a row with each."""
    distinct_ids = list({id(column.ids): column.ids for column in columns}.values())
    numbers = distinct_ids[0]
    if len(distinct_ids) > 1:  # hashing beats np.unique's sort
        bounds = len(distinct_ids) * np.arange(len(numbers) + 1)
        numbers = Numbering().add(Spans.of_numbers(np.column_stack(distinct_ids).ravel(), bounds))
    examples = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return numbers, examples


def paired(first: Column, second: Column, join: Callable[[str, str], str]) -> Column:
    """One column from two, by one call for each distinct pair."""
    numbers, examples = combinations([first, second])
    halves = (column.take(examples).spans().strings() for column in (first, second))
    return Column.named(list(map(join, *halves)), numbers)

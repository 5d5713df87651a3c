"""From a table's rows to the numbers that an HMM takes, as the training rows fixed it."""

import logging
from typing import NamedTuple

import numpy as np

from postagger.basics.errors import InputError
from postagger.hmm import Sequences
from postagger.hmm.emissions.base import LARGEST_VALUE
from postagger.kernels.arrays import Floats
from postagger.series.options import MOST_STATES
from postagger.series.panel import Panel, codes_of

MOST_CATEGORIES = 10_000


class Coding(NamedTuple):
    states: list[str]  # the labels, then the names of any states that have none
    means: Floats  # (features,)
    deviations: Floats  # (features,)
    categories: list[list[str]]  # for each categorical column

    @classmethod
    def learn(cls, rows: Panel, states: int | None) -> Coding:
        options, labels = rows.options, rows.label_scale()[0]
        count = states or len(labels) or 2
        if len(labels) > min(count, MOST_STATES):
            raise InputError(
                f"{rows.table.name}: column {options.label!r} has {len(labels):,} labels, but "
                f"there can be only {min(count, MOST_STATES)} states. Merge some, or add --states."
            )
        spare = (f"other_{number + 1}" if labels else str(number) for number in range(2 * count))
        names = [*labels, *(name for name in spare if name not in labels)][:count]

        categories = [sorted(set(column) - {""}) for column in rows.categories.T]
        sizes = [*(~np.isnan(rows.numbers)).sum(axis=0), *map(len, categories)]
        for name, size in zip(options.data_columns, sizes, strict=True):
            if not size:
                raise InputError(
                    f"{rows.table.name}: column {name!r} has no training values. Leave it out."
                )
            if name in options.categorical and size > MOST_CATEGORIES:
                raise InputError(
                    f"{rows.table.name}: column {name!r} has {size:,} categories, but the limit is "
                    f"{MOST_CATEGORIES:,}. If they are numbers, use --features."
                )
        features = rows.numbers[:, : len(options.features)]
        varies = np.nanmax(features, axis=0) > np.nanmin(features, axis=0)
        deviations = np.where(varies, np.nanstd(features, axis=0).clip(1 / LARGEST_VALUE), 1)
        return cls(names, np.nanmean(features, axis=0), deviations, categories)

    def sequences(self, rows: Panel, labelled: bool = False) -> Sequences:
        """A category or label that training never met counts as missing."""
        numbers = rows.numbers.copy()
        features = numbers[:, : len(self.means)]
        features -= self.means
        features /= self.deviations
        codes = map(codes_of, rows.categories.T, self.categories)
        values = np.column_stack([numbers, *(np.where(code < 0, np.nan, code) for code in codes)])
        states = codes_of(rows.labels, self.states) if labelled else None
        return Sequences(values, rows.starts, rows.ticks, states)

    def warn_of_new_categories(self, rows: Panel) -> None:
        columns = zip(rows.options.categorical, rows.categories.T, self.categories, strict=True)
        for name, column, known in columns:
            if new := sorted(set(column[codes_of(column, ["", *known]) < 0])):
                logging.getLogger("postagger").warning(
                    "Column %s has %d values new to the model, such as %r. They count as missing.",
                    name,
                    len(new),
                    new[0],
                )

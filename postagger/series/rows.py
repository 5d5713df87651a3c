"""A table read by its columns' roles, and sorted by subject and time."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from postagger.basics.errors import InputError
from postagger.hmm.emissions.poisson import LARGEST_COUNT
from postagger.hmm.sequences import LONGEST_GAP
from postagger.kernels.arrays import Array, Floats, Indices, objects, starts_of
from postagger.series import cells
from postagger.series.dates import days
from postagger.series.options import MOST_FEATURES, Options
from postagger.series.tables import Source, Table, plain_name
from postagger.text.typography import normalise

_LONGEST_USUAL_GAP = 1000  # if no rows are closer, the times are seconds or the like


@dataclass(frozen=True)
class Rows:
    """Every array has a row for each of the table's, or of those that were taken."""

    table: Table
    options: Options
    places: Indices  # in the table
    subjects: Array  # strings
    times: Indices
    are_dates: bool
    numbers: Floats  # (rows, features + counts)
    categories: Array  # (rows, categorical) strings, "" where missing
    labels: Array  # strings, "" where missing

    @classmethod
    def read(cls, source: Source, options: Options, label_needed: bool = True) -> "Rows":
        table = Table.of(source, options.named_columns, options.encoding)
        if options.label and not label_needed and not table.has(options.label):
            options = replace(options, label=None)
        options = _with_data_columns(table, options)
        count = len(table.frame)
        numeric = [table.column(name) for name in (*options.features, *options.counts)]
        categories = [cells.names(table.column(name)) for name in options.categorical]
        subjects, ranks = _subjects(table, options.subject)
        numbers = cells.numbers(table, numeric, options.decimal)
        for place in range(len(options.features), len(numeric)):
            values = numbers[:, place]
            wrong = (values < 0) | (values > np.floor(values)) | (values > LARGEST_COUNT)
            table.refuse(wrong, numeric[place], "is not a count. For other numbers use --features.")
        if options.time:
            times, are_dates = days(
                table, table.column(options.time), options.date_order, options.decimal
            )
        else:
            steps = pd.Series(ranks).groupby(ranks).cumcount()
            times, are_dates = np.asarray(steps, np.int64) + 1, False
        rows = cls(
            table,
            options,
            np.arange(count),
            subjects,
            times,
            are_dates,
            numbers,
            np.array(categories, object).reshape(-1, count).T,
            cells.names(table.column(options.label))
            if options.label
            else np.full(count, "", object),
        ).take(np.lexsort((times, ranks)))
        rows._check_gaps()
        return rows

    def __len__(self) -> int:
        return len(self.places)

    @property
    def starts(self) -> Indices:
        """(subjects + 1,): where each subject's rows begin."""
        changes = np.flatnonzero(self.subjects[1:] != self.subjects[:-1]) + 1
        return starts_of(np.diff(changes, prepend=0, append=len(self)))

    def take(self, chosen: Array) -> "Rows":
        names = "places", "subjects", "times", "numbers", "categories", "labels"
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def label_scale(self) -> tuple[list[str], Floats | None]:
        """The labels that occur, in order, and if they are ordered, their places on the scale."""
        found = sorted(set(self.labels) - {""})
        order = [cells.name_of(label) for label in self.options.label_order]
        if self.options.label and not order:
            dtype = self.table.column(self.options.label).dtype
            if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
                order = [cells.name_of(str(label)) for label in dtype.categories]
        if order:
            self.refuse_other_labels(order, "is not in --label-order. Add it there.")
            ranks = codes_of(objects(found), order)
            return [found[label] for label in ranks.argsort()], np.sort(ranks).astype(float)
        values = pd.to_numeric(pd.Series(found, dtype=object), errors="coerce").to_numpy(float)
        if not np.isfinite(values).all():
            return found, None
        steps = np.diff(np.unique(values))
        return [found[label] for label in values.argsort()], np.sort(values) / min(steps, default=1)

    def refuse_other_labels(self, labels: list[str], fault: str) -> None:
        if self.options.label:
            wrong = np.zeros(len(self.table.frame), bool)
            wrong[self.places] = codes_of(self.labels, ["", *labels]) < 0
            self.table.refuse(wrong, self.table.column(self.options.label), fault)

    def _check_gaps(self) -> None:
        later = np.flatnonzero(self.subjects[1:] == self.subjects[:-1]) + 1
        gaps = self.times[later] - self.times[later - 1]
        for row in later[gaps == 0][:1]:
            earlier = self.table.row_name(self.places[row - 1])
            if self.options.subject:
                fault = (
                    f"subject {self.subjects[row]!r} already has this day in {earlier}. Keep one."
                )
            else:
                fault = (
                    f"{earlier} has the same day. Keep one, or name the subjects with --subject."
                )
            raise self.table.error(self.places[row], fault)
        if (
            len(gaps)
            and not self.are_dates
            and (gaps.min() > _LONGEST_USUAL_GAP or gaps.max() > LONGEST_GAP)
        ):
            raise InputError(
                f"{self.table.name}: the times in {self.options.time!r} are {gaps.min():,} to "
                f"{gaps.max():,} apart, so they are not days. Give dates, or number the days."
            )


def codes_of(names: Array, known: list[str]) -> Indices:
    """Each name's place in the list, or -1."""
    codes, found = pd.factorize(names)
    places = {cells.key_of(name): place for place, name in enumerate(known)}
    return np.array([places.get(cells.key_of(name), -1) for name in found], np.int64)[codes]


def _subjects(table: Table, name: str | None) -> tuple[Array, Indices]:
    """Each row's subject, and that subject's place in alphabetical order."""
    if not name:
        return np.full(len(table.frame), "", object), np.zeros(len(table.frame), np.int64)
    codes, spellings = cells.distinct(table.column(name))
    subjects, ranks = np.unique(objects(list(map(normalise, spellings))), return_inverse=True)
    table.refuse(
        ranks[codes] == 0, table.column(name), "names no subject. Fill it in, or delete the row."
    )
    return subjects[ranks[codes]], ranks[codes]


def _with_data_columns(table: Table, options: Options) -> Options:
    for name in options.named_columns:
        table.column(name)
    named = [str(table.column(name).name) for name in options.named_columns]
    for name in [name for name in named if named.count(name) > 1][:1]:
        raise InputError(f"{table.name}: column {name!r} is named twice. Give it one role.")
    if defaulted := not options.data_columns:
        others = [
            str(name) for name in table.frame.columns if str(name) not in named and plain_name(name)
        ]
        if not others:
            raise InputError(f"{table.name}: no column is left for the data. Check the separators.")
        options = replace(options, features=others)
    if len(options.data_columns) > MOST_FEATURES:
        raise InputError(
            f"{table.name}: {len(options.data_columns):,} data columns, but the limit is "
            f"{MOST_FEATURES}. Choose some with --features."
        )
    if defaulted:
        logging.getLogger("postagger").info("Features: %s", ", ".join(options.features))
    return options

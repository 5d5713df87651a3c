"""A table read by its columns' roles, and sorted by subject and time."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from postagger.basics.errors import InputError
from postagger.formats.delimited import places_of, plain_name
from postagger.hmm.emissions.poisson import are_not_counts
from postagger.hmm.sequences import LONGEST_GAP
from postagger.kernels.arrays import Array, Floats, Indices, objects, starts_of
from postagger.series import cells
from postagger.series.dates import read_times
from postagger.series.options import MOST_FEATURES, Options
from postagger.series.steps import Step, keeps_apart, step_of
from postagger.series.tables import GivenTable, TableSource
from postagger.text.typography import normalise

_LONGEST_USUAL_GAP = 1000  # if no rows are closer, the times are seconds or the like


@dataclass(frozen=True)
class Panel:
    """Every array has a row for each of the table's, or of those that were taken."""

    table: GivenTable
    options: Options
    places: Indices  # in the table
    subjects: Array  # strings
    times: Indices  # seconds since 1970 if the step has a unit, or else plain numbers
    step: Step
    ticks: Indices  # the times in steps
    numbers: Floats  # (rows, features + counts)
    categories: Array  # (rows, categorical) strings, "" where missing
    labels: Array  # strings, "" where missing

    @classmethod
    def read(cls, source: TableSource, options: Options, label_needed: bool = True) -> Panel:
        table = GivenTable.of(source, options.named_columns, options.encoding)
        if options.label and not label_needed and not places_of(list(table.frame), options.label):
            options = replace(options, label=None)
        options = _with_data_columns(table, options)
        count = len(table.frame)
        numeric = [table.column(name) for name in (*options.features, *options.counts)]
        categories = [cells.names(table.column(name)) for name in options.categorical]
        subjects, ranks = _subjects(table, options.subject)
        numbers = cells.numbers(table, numeric, options.decimal)
        for place in range(len(options.features), len(numeric)):
            wrong = are_not_counts(numbers[:, place])
            table.refuse(wrong, numeric[place], "is not a count. For other numbers use --features.")
        labels = np.full(count, "", object)
        if options.label:
            labels = cells.names(table.column(options.label))
        times, are_dates = np.zeros(count, np.int64), False
        if options.time:
            times, are_dates = read_times(table, options, ranks)
        in_order = cls(
            table,
            options,
            np.arange(count),
            subjects,
            times,
            Step(),
            np.arange(count),
            numbers,
            np.array(categories, object).reshape(-1, count).T,
            labels,
        ).take(np.lexsort((times, ranks)))
        return in_order._stepped(are_dates)

    def __len__(self) -> int:
        return len(self.places)

    @property
    def starts(self) -> Indices:
        """(subjects + 1,): where each subject's rows begin."""
        changes = np.flatnonzero(self.subjects[1:] != self.subjects[:-1]) + 1
        return starts_of(np.diff(changes, prepend=0, append=len(self)))

    def shown_times(self, times: Array) -> Array:
        return times.astype("datetime64[s]") if self.step.unit else times

    def take(self, chosen: Array) -> Panel:
        names = "places", "subjects", "times", "ticks", "numbers", "categories", "labels"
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

    def _stepped(self, are_dates: bool) -> Panel:
        """With the step that was given, or else the one that the times show."""
        if not self.options.time:
            ticks = np.arange(len(self)) - self.starts[:-1].repeat(np.diff(self.starts)) + 1
            return replace(self, times=ticks, ticks=ticks)
        later = np.flatnonzero(self.subjects[1:] == self.subjects[:-1]) + 1
        before, after, given = self.times[later - 1], self.times[later], self.options.step
        named = Step.parse(given) if given else step_of(before, after, are_dates)
        step = Step(named.size, (named.unit or "day") if are_dates else "")
        moves = step.moves(before, after)
        for row in later[before == after if keeps_apart(moves) else moves == 0][:1]:
            earlier = self.table.row_name(self.places[row - 1])
            period = (step.unit or "time") if step.size == 1 else f"step of {step}"
            if self.options.subject:
                fault = f"subject {self.subjects[row]!r} already has this {period} in {earlier}."
            else:
                fault = f"{earlier} has the same {period}, and no --subject is named."
            raise self.table.error(self.places[row], f"{fault} Keep one, or give a shorter --step.")
        # Numbers count the step's unit. If none are as close as a week, say, they are not weeks.
        usual = _LONGEST_USUAL_GAP if named.unit in ("", "day") else 1
        if len(moves) and (moves.max() > LONGEST_GAP or (moves.min() > usual and not are_dates)):
            raise InputError(
                f"{self.table.name}: the times in {self.options.time!r} are {moves.min():,} to "
                f"{moves.max():,} apart, so they are not {named.unit or 'day'}s. "
                "Give dates, or say with --step what number is one step."
            )
        ticks = np.ones(len(self), np.int64)
        ticks[later] = moves.clip(1)
        options = replace(self.options, step=str(named))
        return replace(self, options=options, step=step, ticks=ticks.cumsum())


def codes_of(names: Array, known: list[str]) -> Indices:
    """Each name's place in the list, or -1."""
    codes, found = pd.factorize(names)
    places = {cells.key_of(name): place for place, name in enumerate(known)}
    return np.array([places.get(cells.key_of(name), -1) for name in found], np.int64)[codes]


def _subjects(table: GivenTable, name: str | None) -> tuple[Array, Indices]:
    """Each row's subject, and that subject's place in alphabetical order."""
    if not name:
        return np.full(len(table.frame), "", object), np.zeros(len(table.frame), np.int64)
    codes, spellings = cells.distinct(table.column(name))
    subjects, ranks = np.unique(objects(list(map(normalise, spellings))), return_inverse=True)
    table.refuse(
        ranks[codes] == 0, table.column(name), "names no subject. Fill it in, or delete the row."
    )
    return subjects[ranks[codes]], ranks[codes]


def _with_data_columns(table: GivenTable, options: Options) -> Options:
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

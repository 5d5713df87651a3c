"""A model fitted to a table: decoding, forecasting and its file."""

import logging
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from postagger.basics.errors import InputError
from postagger.basics.files import EVERYONE, PathLike, Readers
from postagger.basics.modelfile import ModelFile
from postagger.formats.delimited import plain_name
from postagger.hmm import HMM, GaussianMixture, Poisson, Product
from postagger.hmm.checks import MOST_NUMBERS, require_count
from postagger.hmm.distributions import listing
from postagger.hmm.emissions.base import LARGEST_VALUE
from postagger.hmm.emissions.product import categorical_parts
from postagger.kernels.arrays import Array, Floats, Ids, objects
from postagger.series.cells import name_of
from postagger.series.coding import Coding
from postagger.series.options import Options
from postagger.series.panel import Panel
from postagger.series.plots import draw_timeline
from postagger.series.steps import Step, are_month_ends
from postagger.series.tables import TableSource

KIND = "series"
MOST_STEPS_AHEAD = 10_000


@dataclass(frozen=True, eq=False)
class SeriesModel:
    """An HMM over a table's standardised columns.

    Its methods take the `Options` that say how to read a table. `subject`, `time`, `step` and
    `label` default to those of the training table; "" means that there is no such column.
    """

    hmm: HMM
    coding: Coding
    roles: dict[str, Any]  # the training table's columns, as `Options` names them
    history: list[float]  # of the fit
    converged: bool
    frequencies: Floats  # (states,) among the labelled training rows
    # How much of each move decoding takes from the chain; the rest it takes from the frequencies.
    chain_weight: float = 1.0
    unlabelled_weight: float | None = None  # in the fit, if only some rows had labels
    readers: Readers = EVERYONE  # of the files that it came from

    @cached_property
    def decoder(self) -> HMM:
        """The HMM that decoding uses."""
        rest = (1 - self.chain_weight) * self.frequencies
        start, moves = (
            self.chain_weight * part + rest for part in (self.hmm.start, self.hmm.transitions)
        )
        return HMM(start, moves, self.hmm.emissions)

    @property
    def states(self) -> list[str]:
        return self.coding.states

    def decode(self, table: TableSource, **options: Any) -> pd.DataFrame:
        """The rows in their order, with the Viterbi `state`, and a column `p_NAME` for each state.

        Labels in the table play no part.
        """
        return self.decoded(self.read(table, **options))

    def forecast(
        self, table: TableSource, steps: int = 7, *, days: int | None = None, **options: Any
    ) -> pd.DataFrame:
        """For each subject, the states' probabilities on the steps after its last row.

        `days` is another name for `steps`. Past labels are used only if `label` names their column.
        """
        count = steps if days is None else days
        require_count("The number of steps or days", count, most=MOST_STEPS_AHEAD)
        rows = self.read(table, **{**options, "label": options.get("label") or ""})
        rows.refuse_other_labels(self.states, "is not a state of the model.")
        if (numbers := count * (len(rows.starts) - 1) * (self.hmm.states + 4)) > MOST_NUMBERS:
            raise InputError(
                f"The forecast would have {numbers:,} cells, but the limit is {MOST_NUMBERS:,}. "
                "Ask for fewer steps or subjects."
            )
        filtered = self.hmm.filter_many(self.coding.sequences(rows, labelled=True))
        ahead = [np.array([subject[-1] for subject in filtered])]
        for _ in range(count):
            ahead.append(ahead[-1] @ self.hmm.transitions)
        probabilities = np.stack(ahead[1:], axis=1).reshape(-1, self.hmm.states)

        lasts = (rows.starts[1:] - 1).repeat(count)
        onward, columns = np.tile(np.arange(1, count + 1), len(filtered)), {}
        if rows.options.subject:
            subjects = rows.table.column(rows.options.subject)
            columns[rows.options.subject] = subjects.to_numpy()[rows.places[lasts]]
        if rows.options.time:
            times = rows.step.later(rows.times[lasts], onward, are_month_ends(rows.times))
            columns[rows.options.time] = rows.shown_times(times)
        frame = pd.DataFrame(columns, index=pd.RangeIndex(len(onward)))
        name = "days_ahead" if rows.step in (Step(), Step(1, "day")) else "steps_ahead"
        added = self._columns(probabilities.argmax(axis=1), probabilities)
        return _beside(frame, {name: onward, **added})

    def plot(
        self, table: TableSource, path: PathLike, of: str | None = None, **options: Any
    ) -> None:
        """Draw the timeline of the subject `of`, by default the table's first."""
        self.draw(self.read(table, **options), path, of)

    def read(self, table: TableSource, **options: Any) -> Panel:
        given = {name: value for name, value in options.items() if value is not None}
        rows = Panel.read(table, Options(**self.roles | given), label_needed="label" in given)
        for role in ("features", "counts", "categorical"):
            if len(getattr(rows.options, role)) != len(self.roles[role]):
                own = ", ".join(self.roles[role]) or "none"
                raise InputError(f"--{role} does not fit the model, which has: {own}.")
        self.coding.warn_of_new_categories(rows)
        return rows

    def infer(self, rows: Panel) -> tuple[Ids, Floats]:
        """The best path's states, and each row's posteriors."""
        sequences = self.coding.sequences(rows)
        states = np.concatenate([path for path, _ in self.decoder.viterbi_many(sequences)])
        return states, np.concatenate(self.decoder.posteriors_many(sequences))

    def decoded(self, rows: Panel) -> pd.DataFrame:
        states, posteriors = self.infer(rows)
        as_given = rows.places.argsort()
        return _beside(rows.table.frame, self._columns(states[as_given], posteriors[as_given]))

    def draw(self, rows: Panel, path: PathLike, of: str | None = None) -> None:
        subject = rows.subjects[rows.places.argmin()] if of is None else str(of)
        own = rows.take(rows.subjects == subject)
        if not len(own):
            raise InputError(
                f"{rows.table.name}: there is no subject {subject!r}. One is {rows.subjects[0]!r}."
            )
        states, posteriors = self.infer(own)
        draw_timeline(path, own, self.states, states, posteriors)

    def summary(self) -> list[str]:
        ending = "converged" if self.converged else "stopped at the iteration limit"
        lines = [
            f"A model of a table, with {len(self.states)} states: {', '.join(self.states)}",
            *self.hmm.emissions.summary(Options(**self.roles).data_columns),
            f"A step of the chain is {self.roles['step'] or '1 row'}",
            f"The fit {ending} after {len(self.history)} iterations",
            f"Decoding gives the chain a weight of {self.chain_weight:g}",
        ]
        if self.unlabelled_weight is not None:
            lines.insert(-1, f"It gave unlabelled rows a weight of {self.unlabelled_weight:g}")
        return lines

    def state_table(self) -> pd.DataFrame:
        """For each state: the features' and counts' means in the table's units, and its moves."""
        emissions = self.hmm.emissions
        columns: dict[str, Floats] = {}
        assert isinstance(emissions, Product)
        for part in emissions.parts:
            if isinstance(part, GaussianMixture):
                means = np.einsum("sm,smf->sf", part.weights, part.means)
                means = means * self.coding.deviations + self.coding.means
                columns |= dict(zip(self.roles["features"], means.T, strict=True))
            elif isinstance(part, Poisson):
                columns |= dict(zip(self.roles["counts"], part.rates.T, strict=True))
        columns |= {f"to {name}": self.hmm.transitions[:, j] for j, name in enumerate(self.states)}
        return pd.DataFrame(columns, index=self.states).rename_axis(columns="state")

    def save(self, path: PathLike) -> None:
        fields = {
            "roles": self.roles,
            "states": self.states,
            "categories": self.coding.categories,
            "history": self.history,
            "converged": self.converged,
            "chain_weight": self.chain_weight,
            "unlabelled_weight": self.unlabelled_weight,
        }
        arrays = {"means": self.coding.means, "deviations": self.coding.deviations}
        arrays["frequencies"] = self.frequencies
        self.hmm.to_file(KIND, fields, arrays).save(path, self.readers)

    @classmethod
    def load(cls, path: PathLike) -> SeriesModel:
        return cls.from_file(ModelFile.read(path))

    @classmethod
    def from_file(cls, file: ModelFile) -> SeriesModel:
        file.require_kind(KIND, wanted="a model from `postagger series fit`")
        with file.checking():
            fields, hmm = file.fields, HMM.from_file(file)
            options = Options(**{"step": "1 day"} | fields["roles"])  # format 1 has no other
            coding = Coding(
                list(map(str, fields["states"])),
                file.array("means", float, len(options.features)),
                file.array("deviations", float, len(options.features)),
                [list(map(str, names)) for names in fields["categories"]],
            )
            if (
                not isinstance(hmm.emissions, Product)
                or hmm.emissions.columns != len(options.data_columns)
                or len(set(coding.states)) != hmm.states
                or len(coding.categories) != len(options.categorical)
            ):
                raise ValueError("its columns do not fit its states")
            scales = np.concatenate([coding.deviations, abs(coding.means).clip(1)])
            if not ((scales >= 1 / LARGEST_VALUE) & (scales <= 2 * LARGEST_VALUE)).all():
                raise ValueError("the scale of a feature is out of range")
            if not 0 <= fields["chain_weight"] <= 1:
                raise ValueError("its chain weight is not from 0 to 1")
            model = cls(
                hmm,
                coding,
                options.roles(),
                list(fields["history"]),
                bool(fields["converged"]),
                file.array("frequencies", float, hmm.states),
                float(fields["chain_weight"]),
                fields.get("unlabelled_weight"),
                file.readers,
            )
            _ = model.decoder, model.summary()  # they check the frequencies and the weight
            return model

    def _columns(self, states: Array, probabilities: Floats) -> dict[str, Array]:
        names = objects(self.states)
        numbers = pd.to_numeric(pd.Series(names), errors="coerce")
        if [name_of(str(number)) for number in numbers.tolist()] == self.states:
            names = numbers.to_numpy()  # so that they compare equal with a column of labels
        each = {f"p_{name}": probabilities[:, state] for state, name in enumerate(self.states)}
        return {"state": names[states], **each}


def _beside(frame: pd.DataFrame, added: dict[str, Array]) -> pd.DataFrame:
    """The frame with new columns. One of its own that has such a name is kept under another."""
    taken, renamed = {*frame.columns, *added}, {}
    for name in [name for name in frame.columns if plain_name(name) in map(plain_name, added)]:
        renamed[name] = f"{name}_given"
        while renamed[name] in taken:
            renamed[name] += "_"
        logging.getLogger("postagger").info("Column %s is now called %s.", name, renamed[name])
    return pd.concat([frame.rename(columns=renamed), pd.DataFrame(added, frame.index)], axis=1)


def describe(file: ModelFile) -> list[str]:
    """The lines of `postagger info`."""
    model = SeriesModel.from_file(file)
    roles = [
        f"{role}: {model.roles[role]}" for role in ("subject", "time", "label") if model.roles[role]
    ]
    with file.checking():
        table = model.state_table().to_string(float_format="{:.3f}".format)
        lines = [*model.summary(), *roles, "", *table.splitlines()]
        parts = categorical_parts(model.hmm.emissions)
        each = zip(model.roles["categorical"], parts, model.coding.categories, strict=True)
        for column, part, names in each:
            lines += listing(f"Probabilities of {column}", part.probabilities, model.states, names)
    return lines

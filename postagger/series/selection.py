"""Comparing sizes and kinds of model, and ranking the columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.inspection import permutation_importance

from postagger.basics.errors import InputError
from postagger.basics.files import PathLike
from postagger.basics.progress import progress_bar
from postagger.hmm.emissions.gaussian import COVARIANCES
from postagger.kernels.arrays import Array
from postagger.series.evaluation import subject_folds
from postagger.series.fitting import fit_rows
from postagger.series.model import SeriesModel
from postagger.series.options import Options, listed
from postagger.series.panel import Panel, codes_of
from postagger.series.plots import draw_selection
from postagger.series.tables import TableSource

_PARTS = 4  # one is held out
_MIXTURES, _STATES = (1, 2, 4, 8), (2, 3, 4, 5, 6)
_TREES, _MOST_EXAMPLES = 60, 20_000


@dataclass(frozen=True, eq=False)
class Selection:
    # A row for each candidate: states, mixtures, covariance, parameters, held_out (the log
    # likelihood for each held-out row; higher is better) and bic (lower is better).
    models: pd.DataFrame
    # How much accuracy a random forest loses on held-out rows when the column is shuffled.
    importance: pd.Series
    target: str  # what the forest predicts

    def __str__(self) -> str:
        best = {"held out": self.models["held_out"].idxmax(), "BIC": self.models["bic"].idxmin()}
        notes = [", ".join(note for note in best if best[note] == row) for row in self.models.index]
        shown = self.models.assign(best=notes).to_string(
            index=False, formatters={"held_out": "{:.4f}".format, "bic": "{:.1f}".format}
        )
        ranking = (100 * self.importance).to_string(float_format="{:.1f}".format)
        title = f"Importance for {self.target} (points of accuracy lost when shuffled)"
        return f"{shown}\n\n{title}\n{ranking}"

    def plot(self, path: PathLike) -> None:
        draw_selection(path, self.models, self.importance)


def select(
    table: TableSource,
    *,
    states: Sequence[int] | int | None = None,
    mixtures: Sequence[int] | int | None = None,
    covariance: Sequence[str] | None = None,
    **options: Any,
) -> Selection:
    """Fit every combination on three quarters of the subjects, and score it on the rest.

    With one subject, the last quarter of its rows is held out. By default the mixtures vary if
    there are labels, and else the states.
    """
    settings = Options(**options)
    rows = Panel.read(table, settings)
    labelled = rows.labels != ""
    fold_of = subject_folds(rows, _PARTS, labelled if labelled.any() else ~labelled)
    held = (
        np.arange(len(rows)) >= len(rows) - len(rows) // _PARTS if fold_of is None else fold_of == 0
    )
    if not held.any():
        raise InputError(f"{rows.table.name}: {len(rows)} rows are too few to hold some out.")
    training, held_out = rows.take(~held), rows.take(held)

    gaussian = bool(rows.options.features)
    grid = product(
        listed(states) or ([None] if labelled.any() else _STATES),
        (listed(mixtures) or (_MIXTURES if labelled.any() else [1])) if gaussian else [None],
        (listed(covariance) or COVARIANCES) if gaussian else [None],
    )
    candidates = [
        replace(settings, states=s, mixtures=m, covariance=c, progress=False) for s, m, c in grid
    ]
    models, results = list[SeriesModel](), []
    with progress_bar("Comparing", len(candidates), "model", shown=settings.progress) as advance:
        for candidate in candidates:
            # Choosing the weight takes ten fits, so the first choice serves for the like of it.
            if models and candidate.states == candidates[0].states:
                candidate = replace(candidate, unlabelled_weight=models[0].unlabelled_weight)
            models.append(fit_rows(training, candidate))
            results.append(_scores(models[-1], candidate, training, held_out))
            advance(1)
    frame = pd.DataFrame(results).dropna(axis="columns", how="all")
    best = models[int(frame["held_out"].to_numpy().argmax())]
    by_label = bool(labelled[held].any() and labelled[~held].any())
    importance = _importance(best, training, held_out, by_label, settings.seed)
    return Selection(
        frame, importance, str(settings.label) if by_label else "the best model's states"
    )


def _scores(
    model: SeriesModel, settings: Options, training: Panel, held_out: Panel
) -> dict[str, Any]:
    """Likelihoods are of the labels too, and of the features in the table's own units."""
    coding, features = model.coding, len(model.coding.means)

    def log_units(rows: Panel) -> float:
        return float((~np.isnan(rows.numbers[:, :features]) @ np.log(coding.deviations)).sum())

    log_likelihood = model.hmm.log_likelihood_many(coding.sequences(held_out, labelled=True)).sum()
    return {
        "states": model.hmm.states,
        "mixtures": settings.mixtures,
        "covariance": settings.covariance,
        "parameters": model.hmm.free_parameters(),
        "held_out": (log_likelihood - log_units(held_out)) / len(held_out),
        "bic": model.hmm.bic(coding.sequences(training, labelled=True)) + 2 * log_units(training),
    }


def _importance(
    model: SeriesModel, training: Panel, held_out: Panel, by_label: bool, seed: int
) -> pd.Series:
    """By shuffling, since the forest's own measure favours columns that have many values."""

    def examples(rows: Panel) -> tuple[Array, Array]:
        states = (
            codes_of(rows.labels, ["", *model.states]) if by_label else model.infer(rows)[0] + 1
        )
        chosen = np.random.default_rng(seed).permutation(np.flatnonzero(states))[:_MOST_EXAMPLES]
        return model.coding.sequences(rows).values[chosen].clip(-1e30, 1e30), states[chosen]

    forest = RandomForestClassifier(_TREES, min_samples_leaf=5, random_state=seed)
    values, states = examples(training)
    forest.fit(values, states)
    values, states = examples(held_out)
    losses = permutation_importance(forest, values, states, n_repeats=3, random_state=seed)
    ranking = pd.Series(losses.importances_mean, training.options.data_columns)
    return ranking.sort_values(ascending=False, kind="stable")

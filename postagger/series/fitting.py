"""Fitting a model to a table, with all, some or none of its rows labelled."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.basics.files import readers_of
from postagger.hmm import (
    HMM,
    Categorical,
    Emissions,
    Fit,
    GaussianMixture,
    Poisson,
    Product,
    Sequences,
    baum_welch,
    starting_model,
)
from postagger.hmm.emissions.covariances import variance_floors
from postagger.kernels.arrays import Floats, Indices
from postagger.series.coding import Coding
from postagger.series.model import SeriesModel
from postagger.series.options import Options
from postagger.series.panel import Panel, codes_of
from postagger.series.tables import TableSource
from postagger.series.weighing import Learner, best_unlabelled_weight, with_chain_weighed

_SMOOTHING = 0.1  # no move or category is ruled out for not having been seen
_TOLERANCE = 1e-5  # for each row
_ANCHOR = 20  # when adapting, the old model counts as this many rows in each state
_MOST_DEFAULT_MIXTURES, _ROWS_A_PARAMETER = 10, 20
# Of a state's spread. Narrower components fit the training subjects' habits, and no one else's.
_NARROWEST_SHARE = 0.25


def fit(table: TableSource, *, init: SeriesModel | None = None, **options: Any) -> SeriesModel:
    """Fit one model to all subjects. With `init`, adapt that model to the table instead."""
    if init is None:
        model = fit_rows(Panel.read(table, settings := Options(**options)), settings)
    else:
        model = _adapted(init, table, options)
    files = [table] if isinstance(table, str | os.PathLike) else []
    return replace(model, readers=model.readers | readers_of(files))


def _adapted(init: SeriesModel, table: TableSource, options: dict[str, Any]) -> SeriesModel:
    for name in ("states", "mixtures", "covariance"):
        if options.get(name) is not None:
            raise InputError(
                f"--{name} cannot be changed with --init, which keeps the model's shape."
            )
    rows = init.read(table, **options)
    rows.refuse_other_labels(init.states, "is not a state of the --init model.")
    roles = rows.options.roles() | {"label": rows.options.label or init.roles["label"]}

    def adapt(sequences: Sequences, weight: float) -> SeriesModel:
        found = _baum_welch(init.hmm, sequences, weight, rows.options, anchor=_ANCHOR)
        return replace(
            init, hmm=found.model, roles=roles, history=found.history, converged=found.converged
        )

    sequences = init.coding.sequences(rows, labelled=True)
    return _weighed(adapt, sequences, rows.options.unlabelled_weight)


def fit_rows(rows: Panel, settings: Options) -> SeriesModel:
    coding, roles = Coding.learn(rows, settings.states), rows.options.roles()
    sequences, states = coding.sequences(rows, labelled=True), len(coding.states)
    labelled = np.bincount(codes_of(rows.labels, coding.states) + 1, minlength=states + 1)[1:]
    frequencies = (labelled + _SMOOTHING) / (labelled + _SMOOTHING).sum()
    parts: list[Emissions] = []
    if rows.options.features:
        parts.append(_blank_mixture(sequences, rows.options.features, labelled, settings))
    if rows.options.counts:
        parts.append(Poisson.blank(states, len(rows.options.counts)))
    parts += [Categorical.blank(states, len(names)) for names in coding.categories]
    restarts = (0 if labelled.all() else 2) if settings.restarts is None else settings.restarts

    def learn(sequences: Sequences, weight: float) -> SeriesModel:
        start = starting_model(Product(parts), sequences, seed=settings.seed)
        found = _baum_welch(start, sequences, weight, settings, restarts=restarts)
        model = SeriesModel(found.model, coding, roles, found.history, found.converged, frequencies)
        return with_chain_weighed(model, sequences) if labelled.all() else model

    # A state with no label has only the unlabelled rows to learn from.
    is_judged = labelled.all() or settings.unlabelled_weight is not None
    return _weighed(learn, sequences, settings.unlabelled_weight if is_judged else 1)


def _weighed(learn: Learner, sequences: Sequences, weight: float | None) -> SeriesModel:
    if not 0 < np.mean(np.asarray(sequences.states) >= 0) < 1:
        return replace(learn(sequences, 1), unlabelled_weight=None)
    if weight is None:
        weight = best_unlabelled_weight(learn, sequences)
    return replace(learn(sequences, weight), unlabelled_weight=weight)


def _baum_welch(
    start: HMM, sequences: Sequences, weight: float, settings: Options, **options: Any
) -> Fit:
    rows = np.where(np.asarray(sequences.states) >= 0, 1, weight).sum()
    return baum_welch(
        start,
        sequences,
        settings.iterations,
        _TOLERANCE * rows,
        smoothing=_SMOOTHING,
        unlabelled_weight=weight,
        seed=settings.seed + 1,
        progress=settings.progress,
        **options,
    )


def _blank_mixture(
    sequences: Sequences, names: Sequence[str], labelled: Indices, settings: Options
) -> GaussianMixture:
    states, features, covariance = len(labelled), len(names), settings.covariance or "full"
    parameters = GaussianMixture.blank(1, features, 1, covariance).free_parameters + 1
    counts = (labelled // (_ROWS_A_PARAMETER * parameters)).clip(1, _MOST_DEFAULT_MIXTURES)
    if settings.mixtures:
        counts[:] = settings.mixtures
    values = sequences.values[:, :features]
    floor = variance_floors(values, names)
    if counts.max() > 1:
        floor = np.maximum(
            floor, _NARROWEST_SHARE * _spread_within(values, np.asarray(sequences.states))
        )
    blank = GaussianMixture.blank(states, features, int(counts.max()), covariance, floor)
    weights = (np.arange(blank.components) < counts[:, None]) / counts[:, None]  # zeros stay zero
    return GaussianMixture(weights, blank.means, blank.covariances, tree=blank.tree, floor=floor)


def _spread_within(values: Floats, labels: Indices) -> Floats:
    """Each feature's variance given the others, in the label where it is least; 0 if unknown."""
    usable, features = (labels >= 0) & ~np.isnan(values).any(axis=1), values.shape[1]
    spreads = []
    for label in np.flatnonzero(np.bincount(labels[usable]) >= 10 * features):
        covariance = np.atleast_2d(np.cov(values[usable & (labels == label)].T))
        spreads.append(1 / np.diag(np.linalg.inv(covariance + 1e-9 * np.eye(features))))
    least: Floats = np.min(spreads or [np.zeros(features)], axis=0)
    return least

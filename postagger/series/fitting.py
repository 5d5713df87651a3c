"""Fitting a model to a table, with all, some or none of its rows labelled."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from postagger.basics.errors import InputError
from postagger.hmm import (
    Categorical,
    Emissions,
    GaussianMixture,
    Poisson,
    Product,
    Sequences,
    baum_welch,
    starting_model,
)
from postagger.hmm.emissions.gaussian import variance_floors
from postagger.kernels.arrays import Floats, Indices
from postagger.series.coding import Coding
from postagger.series.model import SeriesModel
from postagger.series.options import Options
from postagger.series.rows import Rows, codes_of
from postagger.series.tables import Source

_SMOOTHING = 0.1  # no move or category is ruled out for not having been seen
_TOLERANCE = 1e-5  # for each row
_ANCHOR = 20  # when adapting, the old model counts as this many rows in each state
_MOST_DEFAULT_MIXTURES, _ROWS_A_PARAMETER = 10, 20
# Of a state's spread. Narrower components fit the training subjects' habits, and no one else's.
_NARROWEST_SHARE = 0.25
_CHAIN_WEIGHTS = (1.0, 0.75, 0.5, 0.25)
_EVIDENCE_NEEDED = 10  # in log likelihood, to weaken the chain


def fit(table: Source, *, init: SeriesModel | None = None, **options: Any) -> SeriesModel:
    """Fit one model to all subjects. With `init`, adapt that model to the table instead."""
    if init is None:
        return fit_rows(Rows.read(table, settings := Options(**options)), settings)
    for name in ("states", "mixtures", "covariance"):
        if options.get(name) is not None:
            raise InputError(
                f"--{name} cannot be changed with --init, which keeps the model's shape."
            )
    rows = init.read(table, **options)
    rows.refuse_other_labels(init.states, "is not a state of the --init model.")
    found = baum_welch(
        init.hmm,
        init.coding.sequences(rows, labelled=True),
        rows.options.iterations,
        _TOLERANCE * len(rows),
        anchor=_ANCHOR,
        seed=rows.options.seed,
        progress=rows.options.progress,
        smoothing=_SMOOTHING,
    )
    roles = rows.options.roles() | {"label": rows.options.label or init.roles["label"]}
    return replace(
        init, hmm=found.model, roles=roles, history=found.history, converged=found.converged
    )


def fit_rows(rows: Rows, settings: Options) -> SeriesModel:
    coding = Coding.learn(rows, settings.states)
    sequences = coding.sequences(rows, labelled=True)
    labelled = np.bincount(
        codes_of(rows.labels, coding.states) + 1, minlength=len(coding.states) + 1
    )[1:]
    parts: list[Emissions] = []
    if rows.options.features:
        parts.append(_blank_mixture(sequences, rows.options.features, labelled, settings))
    if rows.options.counts:
        parts.append(Poisson.blank(len(labelled), len(rows.options.counts)))
    parts += [Categorical.blank(len(labelled), len(names)) for names in coding.categories]
    found = baum_welch(
        starting_model(Product(parts), sequences, seed=settings.seed),
        sequences,
        settings.iterations,
        _TOLERANCE * len(rows),
        smoothing=_SMOOTHING,
        restarts=(0 if labelled.all() else 2) if settings.restarts is None else settings.restarts,
        seed=settings.seed + 1,
        progress=settings.progress,
    )
    frequencies = (labelled + _SMOOTHING) / (labelled + _SMOOTHING).sum()
    model = SeriesModel(
        found.model, coding, rows.options.roles(), found.history, found.converged, frequencies
    )
    return _with_chain_weighed(model, sequences) if labelled.all() else model


def _with_chain_weighed(model: SeriesModel, sequences: Sequences) -> SeriesModel:
    """The model with the chain weight under which the training labels are likeliest.

    Where a subject's features persist from day to day whatever the state, the full chain counts
    the same evidence many times, and decodes worse than no chain at all.
    """
    labels = np.asarray(sequences.states)
    known = np.flatnonzero(labels >= 0)

    def merit(candidate: SeriesModel) -> float:
        posteriors = np.concatenate(
            candidate.decoder.posteriors_many(sequences._replace(states=None))
        )
        log_likelihood = float(np.log(posteriors[known, labels[known]] + 1e-12).sum())
        return log_likelihood + _EVIDENCE_NEEDED * (candidate.chain_weight == 1)

    return max((replace(model, chain_weight=weight) for weight in _CHAIN_WEIGHTS), key=merit)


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
    return GaussianMixture(**blank.arguments() | {"weights": weights})


def _spread_within(values: Floats, labels: Indices) -> Floats:
    """Each feature's variance given the others, in the label where it is least; 0 if unknown."""
    usable, features = (labels >= 0) & ~np.isnan(values).any(axis=1), values.shape[1]
    spreads = []
    for label in np.flatnonzero(np.bincount(labels[usable]) >= 10 * features):
        covariance = np.atleast_2d(np.cov(values[usable & (labels == label)].T))
        spreads.append(1 / np.diag(np.linalg.inv(covariance + 1e-9 * np.eye(features))))
    least: Floats = np.min(spreads or [np.zeros(features)], axis=0)
    return least

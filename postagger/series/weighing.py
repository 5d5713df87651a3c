"""How far to trust the chain, and the rows that have no label. The labels judge both."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from postagger.hmm import Sequences
from postagger.kernels.arrays import Array, Floats, Indices
from postagger.series.model import SeriesModel

_CHAIN_WEIGHTS = (1.0, 0.75, 0.5, 0.25)
_EVIDENCE_NEEDED = 10  # in log likelihood, to weaken the chain, if every row has a label
_FOLDS = 3
_STANDARD_ERRORS_NEEDED = 1.5
# Beyond either, unlabelled rows have too little to add to be worth the trials.
_AMPLE_LABELS, _AMPLE_SHARE = 10_000, 0.8

Learner = Callable[[Sequences, float], SeriesModel]  # given the weight of the unlabelled rows


def with_chain_weighed(model: SeriesModel, sequences: Sequences) -> SeriesModel:
    """The model with the chain weight under which the training labels are likeliest.

    Where a subject's features persist from day to day whatever the state, the full chain counts
    the same evidence many times, and decodes worse than no chain at all.
    """
    labels = np.asarray(sequences.states)
    known = np.flatnonzero(labels >= 0)
    evidence_needed = _EVIDENCE_NEEDED * len(known) / len(labels)

    def merit(candidate: SeriesModel) -> float:
        chances = _posteriors(candidate, sequences)[known, labels[known]]
        head_start = evidence_needed * (candidate.chain_weight == 1)
        return float(np.log(chances + 1e-12).sum()) + head_start

    return max((replace(model, chain_weight=weight) for weight in _CHAIN_WEIGHTS), key=merit)


def best_unlabelled_weight(learn: Learner, sequences: Sequences) -> float:
    """0, unless a greater weight is clearly better at finding labels that are held out.

    EM spends the states on whatever best explains the features, which need not be the label.
    """
    labels = np.asarray(sequences.states)
    known = np.flatnonzero(labels >= 0)
    folds = _folds(labels)
    if len(known) > min(_AMPLE_LABELS, _AMPLE_SHARE * len(labels)) or np.sum(folds >= 0) < 2:
        return 0.0
    half_the_labels = float(f"{len(known) / (len(labels) - len(known)) / 2:.1g}")
    weights = sorted({0.0, min(half_the_labels, 0.3), 1.0})
    chances = np.concatenate(
        [_held_out(learn, sequences, weights, folds == fold) for fold in range(_FOLDS)], axis=1
    )
    answers = np.concatenate([labels[folds == fold] for fold in range(_FOLDS)])
    # Brier's score is steadier than accuracy, and one confident mistake cannot rule it.
    losses = ((chances - np.eye(chances.shape[2])[answers]) ** 2).sum(axis=2)
    gains, right = losses[0] - losses, (chances.argmax(axis=2) == answers).sum(axis=1)
    errors = gains.std(axis=1, ddof=1) / np.sqrt(len(answers))
    is_clear = (gains.mean(axis=1) > _STANDARD_ERRORS_NEEDED * errors) & (right >= right[0])
    return weights[int(np.argmax(gains.mean(axis=1) * is_clear))]


def _held_out(learn: Learner, sequences: Sequences, weights: list[float], held: Array) -> Floats:
    """(weights, held rows, states): posteriors under models that did not see those rows' labels."""
    shown = sequences._replace(states=np.where(held, -1, np.asarray(sequences.states)))
    return np.array([_posteriors(learn(shown, weight), shown)[held] for weight in weights])


def _folds(labels: Indices) -> Indices:
    """Each label's rows in runs, which keeps most subjects together. -1 is never held out."""
    folds = np.full(len(labels), -1)
    for label in np.flatnonzero(np.bincount(labels[labels >= 0]) > 1):
        rows = np.flatnonzero(labels == label)
        folds[rows] = _FOLDS * np.arange(len(rows)) // len(rows)
    return folds


def _posteriors(model: SeriesModel, sequences: Sequences) -> Floats:
    return np.concatenate(model.decoder.posteriors_many(sequences._replace(states=None)))

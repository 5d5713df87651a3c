"""The CRF's network over any sequence of things that have hashed features."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from postagger.basics.modelfile import ModelFile
from postagger.decoding.candidates import choose, gather
from postagger.decoding.model import Shortlists
from postagger.decoding.pins import Pins
from postagger.decoding.spelling import Spellings
from postagger.kernels.arrays import Array, Ids, Indices
from postagger.lattice import sparse
from postagger.network.model import CrfModel
from postagger.network.trainer import Examples, Settings, fit

_MULTIPLIER = 0x2545F4914F6CDD1D
_FORBIDDEN = np.float32(-1e30)


class Items(NamedTuple):
    """Sequences of items. Items with the same features may share a row."""

    features: Indices  # (rows, columns) the first two are a spelling's FORM and LOWERED
    rows: Ids  # (items,)
    starts: Indices  # (sequences + 1,) into items


def mixed(salt: int, *parts: Array) -> Indices:
    """A key for each combination of values. Another salt gives other keys."""
    keys: Indices = parts[0] + np.int64(salt + 1 << 40)
    for part in parts[1:]:
        keys *= _MULTIPLIER
        keys += part
    keys *= _MULTIPLIER
    keys ^= keys >> 29
    return keys


def feature_columns(spelling: Indices, others: Iterable[Iterable[Array]]) -> Indices:
    """Columns of a spelling's keys, then a column for each combination of values."""
    return np.column_stack([spelling, *(mixed(salt, *parts) for salt, parts in enumerate(others))])


def learn(
    items: Items, labels: Array, count: int, settings: Settings, seed: int, progress: bool
) -> ModelFile:
    shares = np.ones((len(labels), 1), np.float32)
    examples = Examples(items.rows, items.starts, labels.astype(np.int32)[:, None], shares)
    rows = _as_spellings(items.features)
    *_, last = fit(rows, lambda rng: examples, count, settings, seed=seed, progress=progress)
    return ModelFile("network", {"options": settings.shape._asdict()}, last())


class Labeller:
    """Threads may share it."""

    def __init__(self, file: ModelFile, labels: int) -> None:
        self._model, self._labels = CrfModel(file, labels), labels

    def best(self, items: Items, allowed: Array) -> Ids:
        """Each item's label, from those that the (rows, labels) `allowed` marks for its row."""
        model, count = self._model, len(items.features)
        rows = np.empty((count, model.row_bytes), np.int8)
        shortlists = Shortlists(
            np.zeros(count + 1, np.int64),
            np.empty(count * self._labels, np.int32),
            np.empty(count * self._labels, np.float32),
        )
        no_pins = Pins(np.empty(0, np.int32), np.zeros(1, np.int64), np.empty(0, np.int32))
        for first in range(0, count, model.words_at_once):
            some = slice(first, first + model.words_at_once)
            analysis = model.analyse(_as_spellings(items.features[some]), rows[some])
            np.copyto(analysis.plausibility[:, : self._labels], _FORBIDDEN, where=~allowed[some])
            choose(analysis, model.candidates, no_pins, shortlists, first)
        word_starts, states, scores = gather(items.rows, *shortlists)
        lattice = sparse.Lattice(items.starts, word_starts, states, scores)
        lattice = model.score_in_context(lattice, items.rows, rows, prune=True)
        return sparse.best_answers(lattice, model.chain, model.state_labels)


def _as_spellings(features: Indices) -> Spellings:
    return Spellings(features, np.zeros(len(features), np.bool_))

"""How well a model finds the labels of subjects that it has not seen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
lazy from sklearn.model_selection import GroupKFold

from postagger.basics.errors import InputError
from postagger.basics.progress import progress_bar
from postagger.hmm.checks import require_count
from postagger.kernels.arrays import Array, Indices, rows_of
from postagger.series.fitting import fit_rows
from postagger.series.model import SeriesModel
from postagger.series.options import Options
from postagger.series.panel import Panel, codes_of
from postagger.series.tables import TableSource

_WITHIN = (1, 2, 3, 4)


@dataclass(frozen=True, eq=False)
class Evaluation:
    # Fractions of the labelled rows. Rows are ("test" or "training", method); columns are
    # "exact" and, for ordered labels, "within 1" to "within 4".
    accuracy: pd.DataFrame
    test_subjects: list[list[str]]  # of each fold
    labelled_rows: int
    step: str

    def __str__(self) -> str:
        subjects = sum(map(len, self.test_subjects))
        return (
            f"Accuracy (%) on {self.labelled_rows:,} labelled rows of {subjects:,} subjects, "
            f"in {len(self.test_subjects)} folds by subject, with a step of {self.step}\n\n"
            + (100 * self.accuracy).to_string(float_format="{:.1f}".format)
        )


def evaluate(table: TableSource, *, folds: int = 5, **options: Any) -> Evaluation:
    """Cross-validate by subject, beside the same emissions with no chain and the majority label."""
    require_count("folds", folds, least=2)
    settings = Options(**options)
    if not (settings.label and settings.subject):
        raise InputError(
            "Evaluation scores labels on unseen subjects, so it needs --label and --subject."
        )
    rows = Panel.read(table, settings)
    labels, scale = rows.label_scale()
    fold_of = subject_folds(rows, folds, rows.labels != "")
    if fold_of is None:
        raise InputError(f"{rows.table.name}: evaluation needs at least two subjects with labels.")

    pairs: dict[tuple[str, str], list[Indices]] = {}  # (2, rows): the truth and the answer
    count = int(fold_of.max()) + 1
    with progress_bar("Evaluating", count, "fold", shown=settings.progress) as advance:
        for fold in range(count):
            training = rows.take(fold_of != fold)
            model = fit_rows(training, replace(settings, progress=False))
            label_of = codes_of(np.array(model.states, object), labels)
            for split, part in {"test": rows.take(fold_of == fold), "training": training}.items():
                truth = codes_of(part.labels, labels)
                for method, states in _answers(model, part).items():
                    pairs.setdefault((split, method), []).append(
                        np.stack([truth, label_of[states]])[:, truth >= 0]
                    )
            advance(1)
    scores = {key: _accuracy(np.hstack(each), scale) for key, each in pairs.items()}
    subjects = [sorted(set(rows.subjects[fold_of == fold])) for fold in range(count)]
    labelled, step = int(np.count_nonzero(rows.labels != "")), rows.options.step or "1 row"
    return Evaluation(pd.DataFrame(scores).T, subjects, labelled, str(step))


def subject_folds(rows: Panel, folds: int, counted: Array) -> Indices | None:
    """Each row's fold, with about as many counted rows in each. None if two cannot be made.

    A subject with no counted row is in fold -1.
    """
    subjects = rows_of(rows.starts)
    groups = subjects[counted]
    folds = min(folds, len(np.unique(groups)))
    if folds < 2:
        return None
    fold_of = np.full(subjects[-1] + 1, -1)
    for fold, (_, test) in enumerate(GroupKFold(folds).split(groups, groups=groups)):
        fold_of[groups[test]] = fold
    return fold_of[subjects]


def _answers(model: SeriesModel, rows: Panel) -> dict[str, Array]:
    scores = model.hmm.emissions.score(model.coding.sequences(rows).values).by_step()
    return {
        "HMM": model.infer(rows)[0],
        "no chain": (scores + np.log(model.frequencies)).argmax(axis=1),
        "majority": np.full(len(rows), model.frequencies.argmax()),
    }


def _accuracy(pairs: Indices, scale: Array | None) -> dict[str, float]:
    truth, answers = pairs
    accuracy = {"exact": float(np.mean(truth == answers))}
    if scale is not None:
        # The answer -1, a state with no label, is near to nothing.
        distances = abs(scale[truth] - np.append(scale, np.inf)[answers])
        accuracy |= {f"within {k}": float(np.mean(distances <= k + 1e-9)) for k in _WITHIN}
    return accuracy

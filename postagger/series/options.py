"""What a caller says about a table, and about the model to fit to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from postagger.basics.errors import InputError
from postagger.hmm.checks import MOST_RESTARTS, require_amount, require_count
from postagger.hmm.emissions.gaussian import COVARIANCES
from postagger.series.steps import Step

MOST_STATES, MOST_MIXTURES, MOST_FEATURES = 200, 200, 200
_CHOICES = {
    "date_order": (None, "dmy", "mdy", "ymd"),
    "decimal": (None, ".", ","),
    "covariance": (None, *COVARIANCES),
}


@dataclass(frozen=True)
class Options:
    """A list of names may also be one string with commas."""

    subject: str | None = None  # each subject's rows are one sequence
    time: str | None = None  # dates or whole numbers; without it, rows are a step apart, in order
    step: str | int | None = None  # such as "month", "6 hours" or 7; by default read from the times
    label: str | None = None  # the state, on the rows where it is known
    features: Sequence[str] = ()  # if no data columns are named: all the other columns
    counts: Sequence[str] = ()
    categorical: Sequence[str] = ()
    label_order: Sequence[str] = ()  # lowest first, for labels that are ordered but not numbers

    encoding: str = "utf-8"
    date_order: str | None = None  # "dmy", "mdy" or "ymd", where the dates do not show it
    decimal: str | None = None  # "." or ",", where the numbers do not show it

    states: int | None = None  # by default one for each label, or else 2
    mixtures: int | None = None  # Gaussians a state; by default as many as its labels can bear
    covariance: str | None = None  # "diagonal", "full" (the default) or "tree"
    unlabelled_weight: float | None = None  # from 0 to 1; by default chosen by held-out labels
    iterations: int = 100
    restarts: int | None = None  # by default 2 if some state has no labelled row, or else 0
    seed: int = 0
    progress: bool = False

    def __post_init__(self) -> None:
        for name in ("features", "counts", "categorical", "label_order"):
            vars(self)[name] = tuple(str(each).strip() for each in listed(getattr(self, name)))
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                allowed = " or ".join(map(repr, choices[1:]))
                raise InputError(f"{name} is {getattr(self, name)!r}, but must be {allowed}.")
        for name, most in {"states": MOST_STATES, "mixtures": MOST_MIXTURES}.items():
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name), most=most)
        if self.step is not None:
            Step.parse(self.step)
        require_amount("unlabelled_weight", self.unlabelled_weight or 0, most=1)
        require_count("iterations", self.iterations)
        require_count("restarts", self.restarts or 0, least=0, most=MOST_RESTARTS)
        require_count("seed", self.seed, least=0, most=2**32 - 1)

    @property
    def data_columns(self) -> list[str]:
        return [*self.features, *self.counts, *self.categorical]

    @property
    def named_columns(self) -> list[str]:
        return [*filter(None, (self.subject, self.time, self.label)), *self.data_columns]

    def roles(self) -> dict[str, Any]:
        """The part that a model remembers."""
        names = "subject", "time", "step", "label", "features", "counts", "categorical"
        return {name: getattr(self, name) for name in names}


def listed(items: Any) -> list[Any]:
    if isinstance(items, str):
        return [item.strip() for item in items.split(",") if item.strip()]
    return [items] if isinstance(items, int) else list(() if items is None else items)

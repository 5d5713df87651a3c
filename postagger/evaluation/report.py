"""A report in each of its forms."""

import html
import json
from typing import Any

from postagger.basics.errors import MissingExtraError, needs_extra
from postagger.basics.files import PathLike, atomic_write
from postagger.evaluation import terminal
from postagger.evaluation.findings import Findings
from postagger.evaluation.morphology import MorphologyScores
from postagger.evaluation.scores import Scores

_REPORT_FIELDS = (
    *("corpus", "tagset", "sentences", "words", "untagged_words", "training", "folds"),
    *("notes", "warnings"),
)
_SCORE_FIELDS = (
    *("name", "word_accuracy", "word_interval", "sentence_accuracy", "sentence_interval"),
    *("groups", "macro_f1", "tags", "confusion", "calibration", "coverage", "learning_curve"),
    *("lemmas", "features", "trained_on", "training_seconds", "words_per_second"),
)
_MORPHOLOGY_FIELDS = ("words", "accuracy", "interval", "unknown_accuracy")


class Report(Findings):
    """The scores of one or more taggers on one corpus. `report[name]` is one tagger's."""

    def _finish(self) -> None:
        for scores in self.scores:
            scores.answers.finish()

    def to_dict(self, show: int = 0) -> dict[str, Any]:
        """Everything in the report, as dicts, lists, strings, numbers and None."""
        self._finish()
        whole = {field: getattr(self, field) for field in _REPORT_FIELDS} | {
            "taggers": [_with_errors(scores, _SCORE_FIELDS) for scores in self.scores],
            "verdict": self.verdict,
            "comparisons": [x._asdict() | {"better": x.better} for x in self.comparisons],
            "raw": self.raw,
            "shown": self.show(show),
        }
        return dict(_plain(whole))

    def to_json(self, show: int = 0) -> str:
        return json.dumps(self.to_dict(show), indent=2, allow_nan=False)

    def to_text(self, *, details: bool = False, show: int = 0, width: int = 100) -> str:
        """Tables for a terminal. `details` adds each tag, the confusion matrix and the errors."""
        self._finish()
        return terminal.render(self, details, show, width)

    def to_html(self) -> str:
        """One page that needs no network."""
        with needs_extra("report"):
            from postagger.evaluation.page import render

        self._finish()
        return render(self)

    def save_html(self, path: PathLike) -> None:
        page = self.to_html()
        with atomic_write(path, self.readers) as file:
            file.write(page.encode())

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str | None:
        """In a frame, so that the page's styles and the notebook's stay apart."""
        try:
            page = html.escape(self.to_html())
        except MissingExtraError:
            return None  # the notebook shows the text instead
        look = 'title="Report" style="width:100%;height:44em;border:0"'
        return f'<iframe {look} sandbox="allow-scripts allow-downloads" srcdoc="{page}"></iframe>'


def _with_errors(scores: Scores | MorphologyScores, fields: tuple[str, ...]) -> dict[str, Any]:
    return {field: getattr(scores, field) for field in fields} | {"errors": scores.errors()}


def _plain(value: Any) -> Any:
    if isinstance(value, MorphologyScores):
        value = _with_errors(value, _MORPHOLOGY_FIELDS)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value

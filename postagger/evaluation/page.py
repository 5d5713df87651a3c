"""A report as one HTML file."""

from typing import Any

import jinja2

from postagger.evaluation import figures, tables
from postagger.evaluation.findings import Findings

MOST_ERRORS = 2000  # kinds of error for each tagger


def _shown(value: Any) -> Any:
    return tables.printable(value) if type(value) is str else value


def render(report: Findings) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("postagger.evaluation", "."),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    errors = {scores.name: scores.errors(MOST_ERRORS) for scores in report.scores}
    every_error = [error for found in errors.values() for error in found]
    with figures.drawing():
        return environment.get_template("page.html").render(
            report=report,
            tables=tables,
            figures=figures,
            errors=errors,
            most_errors=MOST_ERRORS,
            gold_tags=sorted({error.gold for error in every_error}),
            predicted_tags=sorted({error.predicted for error in every_error}),
        )

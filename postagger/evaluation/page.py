"""A report as one HTML file, which holds each figure as SVG and each table as CSV."""

import base64
import csv
import io
import re
from typing import Any

import jinja2

from postagger.evaluation import figures, tables
from postagger.evaluation.findings import Findings
from postagger.evaluation.statistics import Interval
from postagger.evaluation.tables import Cell, ReportTable

MOST_ERRORS = 2000  # kinds of error for each tagger
_LONGEST_FILE_NAME = 60


def as_csv(table: ReportTable) -> bytes:
    """Numbers are bare, and each end of an interval has a column."""
    header = []
    for column, title in enumerate(table.header):
        if title in ("95% interval", "of words"):  # these say more of the column before
            title = f"{table.header[column - 1]}: {title}"
        header += [f"{title} from", f"{title} to"] if title.endswith("95% interval") else [title]
    written = io.StringIO()
    rows = ([x for cell in row for x in _csv_cells(cell)] for row in (header, *table.rows))
    csv.writer(written).writerows(rows)
    return written.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after the mark


def _csv_cells(cell: Cell) -> list[Cell]:
    if isinstance(cell, str):
        text = tables.printable(cell)
        return ["'" + text if re.match(r"\s*[=+\-@]", text) else text]
    return list(map(tables.percent, cell)) if isinstance(cell, Interval) else [cell]


def _address(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _file_name(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:_LONGEST_FILE_NAME]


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
    environment.filters |= {"csv": as_csv, "address": _address, "file_name": _file_name}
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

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
from postagger.formats.cells import protected

MOST_ERRORS = 2000  # kinds of error for each tagger
_LONGEST_FILE_NAME = 60


def as_csv(table: ReportTable) -> bytes:
    """Numbers are bare, and each end of an interval has a column."""
    header, figure = [], ""
    for title in table.header:
        if title == "95% interval":
            header += [f"{figure}: {title} from", f"{figure}: {title} to"]
        elif title in ("of words", "if unknown"):  # these too say more of an earlier column
            header.append(f"{figure}: {title}")
        else:
            header.append(figure := title)
    written = io.StringIO()
    writer = csv.writer(written)
    writer.writerow(header)
    for row in table.rows:
        writer.writerow(
            x
            for title, cell in zip(table.header, row, strict=True)
            for x in _csv_cells(title, cell)
        )
    return written.getvalue().encode("utf-8-sig")  # Excel reads UTF-8 only after the mark


def _csv_cells(title: str, cell: Cell) -> list[Cell]:
    if title == "95% interval":
        return list(map(tables.percent, cell)) if isinstance(cell, Interval) else [None, None]
    return [protected(tables.printable(cell)) if isinstance(cell, str) else cell]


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

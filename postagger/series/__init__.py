"""Hidden states in tables of measurements: a row for each subject and day.

Every function takes a pandas DataFrame or the path of a CSV file, and the fields of `Options`.
"""

from postagger.basics.errors import needs_extra

with needs_extra("series"):
    from postagger.series.evaluation import Evaluation, evaluate
    from postagger.series.fitting import fit
    from postagger.series.model import SeriesModel, describe
    from postagger.series.options import Options
    from postagger.series.selection import Selection, select
    from postagger.series.writing import write_table

__all__ = [
    "Evaluation",
    "Options",
    "Selection",
    "SeriesModel",
    "describe",
    "evaluate",
    "fit",
    "select",
    "write_table",
]

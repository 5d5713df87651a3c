"""A report's figures as tables, for the terminal, the HTML page and its CSV files alike."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from postagger.basics.terminal import harmless
from postagger.evaluation.errors import ErrorExample, ErrorKind
from postagger.evaluation.findings import SIGNIFICANCE, Findings
from postagger.evaluation.raw import RawScores
from postagger.evaluation.scores import Scores
from postagger.evaluation.statistics import COVERAGES, Interval

_SHOWN_COVERAGES = (0.99, 0.95, 0.9, 0.8)
_UNFIT = re.compile(r"[\t\n\r\ud800-\udfff\ufffe\uffff]")  # for a table, for UTF-8 or for XML
_CONTEXT = 6  # words on each side of an error
_NOUN_OF_COLUMN = {"lemma": "lemma", "feats": "feature"}

# A Decimal keeps the places that it was rounded to. An interval is in fractions of 1.
Cell = str | int | Decimal | Interval | None


class ReportTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[Cell]]

    def holds_text(self, column: int) -> bool:
        return all(isinstance(row[column], str) for row in self.rows)


def printable(text: str) -> str:
    """On one line, and with nothing that would steer a terminal or break a figure."""
    if text.isprintable():
        return text
    return _UNFIT.sub(lambda found: ascii(found[0])[1:-1], harmless(text))


def rounded(value: float | None, places: int = 2) -> Decimal | None:
    return None if value is None else Decimal(f"{value:z.{places}f}")


def percent(fraction: float | None) -> Decimal | None:
    return rounded(fraction and 100 * fraction)


def spelt(cell: Cell) -> str:
    if isinstance(cell, Interval):
        return f"{percent(cell.low)} to {percent(cell.high)}"
    return "-" if cell is None else cell if isinstance(cell, str) else f"{cell:,}"


def subject(report: Findings) -> str:
    return f"{report.sentences:,} sentences, {report.words:,} words, {report.tagset} tags"


def summary(report: Findings) -> list[ReportTable]:
    """The tables that cover all the taggers."""
    makers = (
        _training,
        _accuracy,
        _comparisons,
        _morphology,
        _raw,
        _groups,
        _confidence,
        _speed,
        _learning,
    )
    return [table for make in makers if (table := make(report)).rows]


def _training(report: Findings) -> ReportTable:
    rows: list[list[Cell]] = [[s.name, s.trained_on] for s in report.scores if s.trained_on]
    return ReportTable("Training data", ["Tagger", "Trained on"], rows)


def _accuracy(report: Findings) -> ReportTable:
    return ReportTable(
        "Accuracy on the corpus's own words (%)" if report.raw else "Accuracy (%)",
        ["Tagger", "Words", "95% interval", "Sentences", "95% interval", "Macro F1"],
        [
            [
                *(s.name, percent(s.word_accuracy), s.word_interval),
                *(percent(s.sentence_accuracy), s.sentence_interval, percent(s.macro_f1)),
            ]
            for s in report.scores
        ],
    )


def _comparisons(report: Findings) -> ReportTable:
    return ReportTable(
        "Differences in word accuracy (points; paired permutation test)",
        ["Taggers", "Difference", "95% interval", "p", "p (Holm)", "Significant at 5%"],
        [
            [
                f"{test.second} {'over' if test.better else 'level with'} {test.first}",
                *(percent(test.difference), test.interval),
                *(rounded(test.p_value, 4), rounded(test.p_holm, 4)),
                "yes" if test.p_holm < SIGNIFICANCE else "no",
            ]
            for test in report.leads
        ],
    )


def _morphology(report: Findings) -> ReportTable:
    taggers = [scores for scores in report.scores if scores.morphology]
    columns = [x for x in _NOUN_OF_COLUMN if any(x in scores.morphology for scores in taggers)]
    header, rows = ["Tagger"], [list[Cell]([scores.name]) for scores in taggers]
    for column in columns:
        header += [f"{_NOUN_OF_COLUMN[column].title()}s", "95% interval", "if unknown"]
        for row, scores in zip(rows, taggers, strict=True):
            x = scores.morphology.get(column)
            row += (
                [percent(x.accuracy), x.interval, percent(x.unknown_accuracy)] if x else [None] * 3
            )
    return ReportTable("Lemmas and features (% of words)", header, rows)


def _raw(report: Findings) -> ReportTable:
    shown = [x for x in RawScores._fields if any(getattr(raw, x) for raw in report.raw.values())]
    return ReportTable(
        "From raw text (%)",
        ["Tagger", *(f"{field.title().removesuffix('s')} F1" for field in shown)],
        [
            [name, *(percent(getattr(raw, x) and getattr(raw, x).f1) for x in shown)]
            for name, raw in report.raw.items()
        ],
    )


def _groups(report: Findings) -> ReportTable:
    return ReportTable(
        "Accuracy by what training showed of a word (%)",
        ["Tagger", "Known", "of words", "Unknown", "of words", "Ambiguous", "of words"],
        [
            [s.name, *(x for words, right in s.groups.values() for x in (percent(right), words))]
            for s in report.scores
            if s.groups
        ],
    )


def _confidence(report: Findings) -> ReportTable:
    points = [COVERAGES.index(share) for share in _SHOWN_COVERAGES]
    return ReportTable(
        "Calibration, and accuracy on the surest words (%)",
        ["Tagger", "Calibration error", *(f"Surest {share:.0%}" for share in _SHOWN_COVERAGES)],
        [
            [
                s.name,
                percent(s.calibration.error),
                *(percent(s.coverage[x].accuracy) for x in points),
            ]
            for s in report.scores
            if s.calibration
        ],
    )


def _speed(report: Findings) -> ReportTable:
    return ReportTable(
        "Speed",
        ["Tagger", "Training (s)", "Words a second"],
        [
            [s.name, rounded(s.training_seconds), round(s.words_per_second)]
            for s in report.scores
            if s.words_per_second
        ],
    )


def _learning(report: Findings) -> ReportTable:
    trained = [scores for scores in report.scores if scores.learning_curve]
    return ReportTable(
        "Learning curve (% of words)",
        ["Training words", *(scores.name for scores in trained)],
        [
            [points[0].training_words, *(percent(point.word_accuracy) for point in points)]
            for points in zip(*(scores.learning_curve for scores in trained), strict=True)
        ],
    )


def each_tag(scores: Scores) -> ReportTable:
    return ReportTable(
        f"Each tag: {scores.name} (%)",
        ["Tag", "Words", "Precision", "Recall", "F1"],
        [
            [tag, score.gold, percent(score.precision), percent(score.recall), percent(score.f1)]
            for tag, score in scores.tags.items()
        ],
    )


def morphology_errors(scores: Scores, most: int) -> list[ReportTable]:
    def cells(error: ErrorKind, column: str) -> list[Cell]:
        gap = " " if column == "feats" else "|"  # so that a long list of features can wrap
        values = (value.replace("|", gap) for value in (error.gold, error.predicted))
        return [*values, error.times, in_context(error.examples[0])]

    return [
        ReportTable(
            f"Commonest {_NOUN_OF_COLUMN[column]} errors: {scores.name}",
            ["Gold", "Predicted", "Words", "Example"],
            [cells(error, column) for error in errors],
        )
        for column, found in scores.morphology.items()
        if (errors := found.errors(most))
    ]


def in_context(example: ErrorExample) -> str:
    return " ".join([*example.before[-_CONTEXT:], f"[{example.word}]", *example.after[:_CONTEXT]])


def confusion(scores: Scores) -> ReportTable:
    """The whole matrix, with a row for each cell that has words."""
    return ReportTable(
        f"Confusion: {scores.name}",
        ["Gold", "Predicted", "Words"],
        [[gold, *cell] for gold, row in scores.confusion.items() for cell in row.items()],
    )


def confused_tags(taggers: Sequence[Scores], most: int) -> tuple[list[str], str]:
    """Up to `most` tags, those that the taggers confuse most first, and words for a cut."""
    errors = Counter({tag: 0 for scores in taggers for tag in scores.tags})
    for scores in taggers:
        for gold, row in scores.confusion.items():
            for predicted, count in row.items():
                errors.update({gold: count, predicted: count} if gold != predicted else {})
    chosen = [tag for tag, _ in errors.most_common(most)]
    cut = f", the {most} most confused of {len(errors):,} tags" if len(errors) > most else ""
    return chosen, cut

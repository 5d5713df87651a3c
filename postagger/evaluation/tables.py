"""A report's figures as tables of text, for the terminal and the HTML page alike."""

from collections import Counter
from typing import NamedTuple

from postagger.evaluation.findings import Findings
from postagger.evaluation.scores import GroupScore, Scores, TagScore
from postagger.evaluation.statistics import COVERAGES, Interval

DASH = "-"
_GROUPS = ("known", "unknown", "ambiguous")
_SHOWN_COVERAGES = (0.99, 0.95, 0.9, 0.8)


class ReportTable(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


def printable(text: str) -> str:
    """Spell out control characters, which would steer a terminal or break a figure."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def number(value: float | None, form: str) -> str:
    return DASH if value is None else format(value, form)


def percent(value: float | None, sign: str = "") -> str:
    return DASH if value is None else f"{100 * value:{sign}.2f}"


def _interval(interval: Interval, sign: str = "") -> str:
    return f"{percent(interval.low, sign)} to {percent(interval.high, sign)}"


def subject(report: Findings) -> str:
    line = f"{report.sentences:,} sentences, {report.words:,} words, {report.tagset} tags"
    if report.training:
        return f"{line}; trained on {report.training}"
    return f"{line}; {report.folds}-fold cross-validation" if report.folds else line


def summary(report: Findings) -> list[ReportTable]:
    """The tables that have a row for each tagger, or pair of them."""
    makers = (_accuracy, _raw, _groups, _comparisons, _confidence, _speed)
    return [table for make in makers if (table := make(report)).rows]


def _accuracy(report: Findings) -> ReportTable:
    return ReportTable(
        "Accuracy on the corpus's own words (%)" if report.raw else "Accuracy (%)",
        ["Tagger", "Words", "95% interval", "Sentences", "95% interval", "Macro F1"],
        [
            [
                *(scores.name, percent(scores.word_accuracy), _interval(scores.word_interval)),
                *(percent(scores.sentence_accuracy), _interval(scores.sentence_interval)),
                percent(scores.macro_f1),
            ]
            for scores in report.scores
        ],
    )


def _raw(report: Findings) -> ReportTable:
    rows = [[name, *(percent(match.f1) for match in raw)] for name, raw in report.raw.items()]
    return ReportTable("From raw text (%)", ["Tagger", "Word F1", "Sentence F1", "Tag F1"], rows)


def _groups(report: Findings) -> ReportTable:
    def cell(group: GroupScore) -> str:
        return f"{percent(group.accuracy)} of {group.words:,}" if group.words else DASH

    return ReportTable(
        "Accuracy by what training showed of a word (% of words)",
        ["Tagger", *map(str.title, _GROUPS)],
        [[s.name, *(cell(s.groups[name]) for name in _GROUPS)] for s in report.scores if s.groups],
    )


def _comparisons(report: Findings) -> ReportTable:
    return ReportTable(
        "Differences in word accuracy (points; paired permutation test)",
        ["Taggers", "Difference", "95% interval", "p", "p (Holm)", "Significant at 5%"],
        [
            [
                f"{test.second} over {test.first}",
                *(percent(test.difference, "+"), _interval(test.interval, "+")),
                *(f"{test.p_value:.4f}", f"{test.p_holm:.4f}"),
                "yes" if test.p_holm < 0.05 else "no",
            ]
            for test in report.comparisons
        ],
    )


def _confidence(report: Findings) -> ReportTable:
    points = [COVERAGES.index(share) for share in _SHOWN_COVERAGES]
    return ReportTable(
        "Calibration, and accuracy on the surest words (%)",
        ["Tagger", "Calibration error", *(f"Surest {share:.0%}" for share in _SHOWN_COVERAGES)],
        [
            [s.name, percent(s.calibration.error)]
            + [percent(s.coverage[point].accuracy) for point in points]
            for s in report.scores
            if s.calibration
        ],
    )


def _speed(report: Findings) -> ReportTable:
    return ReportTable(
        "Speed",
        ["Tagger", "Training (s)", "Words a second"],
        [
            [s.name, number(s.training_seconds, ",.2f"), number(s.words_per_second, ",.0f")]
            for s in report.scores
            if s.words_per_second
        ],
    )


def learning_curve(report: Findings) -> ReportTable:
    trained = [scores for scores in report.scores if scores.learning_curve]
    return ReportTable(
        "Learning curve (% of words)",
        ["Training words", *(scores.name for scores in trained)],
        [
            [f"{points[0].training_words:,}", *(percent(point.word_accuracy) for point in points)]
            for points in zip(*(scores.learning_curve for scores in trained), strict=True)
        ],
    )


def each_tag(scores: Scores) -> ReportTable:
    def cells(score: TagScore) -> list[str]:
        return [f"{score.gold:,}", *map(percent, (score.precision, score.recall, score.f1))]

    return ReportTable(
        f"Each tag: {scores.name} (%)",
        ["Tag", "Words", "Precision", "Recall", "F1"],
        [[tag, *cells(score)] for tag, score in scores.tags.items()],
    )


def confused_tags(scores: Scores, most: int) -> tuple[list[str], str]:
    """Up to `most` tags, the most confused first, and words to say if that is not all."""
    errors = Counter(dict.fromkeys(scores.tags, 0))
    for gold, row in scores.confusion.items():
        for predicted, count in row.items():
            errors.update({gold: count, predicted: count} if gold != predicted else {})
    chosen = [tag for tag, _ in errors.most_common(most)]
    cut = f", the {most} most confused of {len(errors):,} tags" if len(errors) > most else ""
    return chosen, cut

"""A report as plain text."""

import sys
from collections.abc import Iterator, Sequence

from postagger.evaluation import tables
from postagger.evaluation.findings import Findings, ShownSentence
from postagger.evaluation.scores import Scores
from postagger.evaluation.tables import Cell, ReportTable, printable
from postagger.text.widths import display_width

_MATRIX_TAGS, _ERRORS = 18, 10
_GAP = "  "
_SHORT_NAME, _ANY_WIDTH = 28, sys.maxsize


def render(report: Findings, details: bool, show: int, width: int) -> str:
    head = [
        f"{report.corpus}: {tables.subject(report)}",
        *filter(None, [report.verdict]),
        *(f"Warning: {warning}" for warning in report.warnings),
        *(f"Note: {note}" for note in report.notes),
    ]
    blocks = [_sentence(n, shown, width) for n, shown in enumerate(report.show(show), 1)]
    blocks += [head, *(_table(table, width) for table in tables.summary(report))]
    if details:
        confused = tables.confused_tags(report.scores, _MATRIX_TAGS)
        for scores in report.scores:
            blocks += [_table(tables.each_tag(scores), width), _matrix(scores, *confused)]
            blocks.append(list(_errors(scores)))
            blocks += [_table(x, _ANY_WIDTH) for x in tables.morphology_errors(scores, _ERRORS)]
    return "\n\n".join("\n".join(printable(line).rstrip() for line in lines) for lines in blocks)


def _padded(cells: Sequence[str], right: bool) -> list[str]:
    """A column's cells at one width."""
    texts = list(map(printable, cells))
    widest = max(map(display_width, texts))
    spaces = (" " * (widest - display_width(text)) for text in texts)
    return [gap + text if right else text + gap for text, gap in zip(texts, spaces, strict=True)]


def _table(table: ReportTable, width: int) -> list[str]:
    """A long name that would push its numbers off the screen takes a line of its own."""
    names, *columns = (
        _padded(list(map(tables.spelt, cells)), right=not table.holds_text(column))
        for column, cells in enumerate(zip(table.header, *table.rows, strict=True))
    )
    rests = [_GAP + _GAP.join(cells) for cells in zip(*columns, strict=True)]
    room = max(width - len(_GAP) - display_width(rests[0]), _SHORT_NAME)
    names = [name.rstrip() for name in names]
    beside = _padded([name * (display_width(name) <= room) for name in names], right=False)
    lines = [table.title]
    for name, start, rest in zip(names, beside, rests, strict=True):
        lines += [_GAP + name] * (display_width(name) > room) + [_GAP + start + rest]
    return lines


def _matrix(scores: Scores, tags: list[str], cut: str) -> list[str]:
    rows: list[list[Cell]] = [
        [gold, *map(scores.confusion.get(gold, {}).get, tags)] for gold in tags
    ]
    title = f"Confusion: {scores.name} (gold down, predicted across{cut})"
    return _table(ReportTable(title, ["", *tags], rows), _ANY_WIDTH)


def _errors(scores: Scores) -> Iterator[str]:
    errors = scores.errors(_ERRORS)
    yield f"Commonest errors: {scores.name}" + ("" if errors else " made none")
    for error in errors:
        yield f"  {error.gold} tagged as {error.predicted}: {error.times:,}"
        for example in error.examples:
            words = tables.in_context(example)
            yield f"    {example.times:>4} like sentence {example.sentence}: {words}"


def _sentence(number: int, shown: ShownSentence, width: int) -> list[str]:
    """The words with each labelling beneath, wrapped together; then the log probabilities."""
    gold, *others = shown.labellings
    margin = _padded(["", *(labelling.name for labelling in shown.labellings)], right=False)
    lines, rows = [f"Sentence {number} (* marks an error)"], margin
    for place, (word, due) in enumerate(zip(shown.words, gold.tags, strict=True)):
        marked = (x.tags[place] + "*" * (due not in (x.tags[place], "_")) for x in others)
        column = _padded([word, due, *marked], right=False)
        if rows is not margin and display_width(rows[0] + column[0]) + 2 * len(_GAP) > width:
            lines += [*(_GAP + row for row in rows), ""]
            rows = margin
        rows = [row + _GAP + cell for row, cell in zip(rows, column, strict=True)]
    lines += [_GAP + row for row in rows]
    if gold.log_probabilities:
        header = ["Log probability", *(f"under {name}" for name in gold.log_probabilities)]
        weights: list[list[Cell]] = [
            [x.name, *map(tables.rounded, x.log_probabilities.values())] for x in shown.labellings
        ]
        lines += _table(ReportTable("", header, weights), width)
    return lines

"""A report as plain text."""

import unicodedata
from collections.abc import Iterator, Sequence

from postagger.evaluation import tables
from postagger.evaluation.findings import Findings, ShownSentence
from postagger.evaluation.scores import Scores
from postagger.evaluation.tables import ReportTable, printable

_MATRIX_TAGS, _ERRORS, _CONTEXT = 18, 10, 6
_GAP = "  "


def render(report: Findings, details: bool, show: int, width: int) -> str:
    head = [
        f"{report.corpus.name}: {tables.subject(report)}",
        *(f"Warning: {warning}" for warning in report.warnings),
        *(f"Note: {note}" for note in report.notes),
    ]
    blocks = [_sentence(at, shown, width) for at, shown in enumerate(report.show(show), 1)]
    blocks += [head, *map(_table, tables.summary(report))]
    if (curve := tables.learning_curve(report)).rows:
        blocks.append(_table(curve))
    for scores in report.scores if details else ():
        blocks += [_table(tables.each_tag(scores)), _matrix(scores), list(_errors(scores))]
    return "\n\n".join("\n".join(printable(line).rstrip() for line in lines) for lines in blocks)


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c)
    )


def _padded(cells: Sequence[str], right: bool) -> list[str]:
    """A column's cells at one width."""
    texts = list(map(printable, cells))
    widest = max(map(_width, texts))
    spaces = (" " * (widest - _width(text)) for text in texts)
    return [gap + text if right else text + gap for text, gap in zip(texts, spaces, strict=True)]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    columns = [_padded(cells, at > 0) for at, cells in enumerate(zip(*rows, strict=True))]
    return list(map(_GAP.join, zip(*columns, strict=True)))


def _table(table: ReportTable) -> list[str]:
    return [table.title, *(_GAP + line for line in _aligned([table.header, *table.rows]))]


def _matrix(scores: Scores) -> list[str]:
    tags, cut = tables.confused_tags(scores, _MATRIX_TAGS)
    rows = [
        [gold, *(str(scores.confusion.get(gold, {}).get(tag, ".")) for tag in tags)]
        for gold in tags
    ]
    title = f"Confusion: {scores.name} (gold down, predicted across{cut})"
    return _table(ReportTable(title, ["", *tags], rows))


def _errors(scores: Scores) -> Iterator[str]:
    errors = scores.errors(_ERRORS)
    yield f"Commonest errors: {scores.name}" + ("" if errors else " made none")
    for error in errors:
        yield f"  {error.gold} tagged as {error.predicted}: {error.times:,}"
        for example in error.examples:
            words = [*example.before[-_CONTEXT:], f"[{example.word}]", *example.after[:_CONTEXT]]
            yield f"    {example.times:>4} like sentence {example.sentence}: {' '.join(words)}"


def _sentence(number: int, shown: ShownSentence, width: int) -> list[str]:
    """The words with each labelling beneath, wrapped together; then the log probabilities."""
    gold, *others = shown.labellings
    margin = _padded(["", *(labelling.name for labelling in shown.labellings)], right=False)
    lines, rows = [f"Sentence {number} (* marks an error)"], margin
    for at, (word, due) in enumerate(zip(shown.words, gold.tags, strict=True)):
        marked = (x.tags[at] + "*" * (due not in (x.tags[at], "_")) for x in others)
        column = _padded([word, due, *marked], right=False)
        if rows is not margin and _width(rows[0] + column[0]) + 2 * len(_GAP) > width:
            lines += [*(_GAP + row for row in rows), ""]
            rows = margin
        rows = [row + _GAP + cell for row, cell in zip(rows, column, strict=True)]
    lines += [_GAP + row for row in rows]
    if gold.log_probabilities:
        header = ["Log probability", *(f"under {name}" for name in gold.log_probabilities)]
        weights = [
            [x.name, *(tables.number(value, ".2f") for value in x.log_probabilities.values())]
            for x in shown.labellings
        ]
        lines += _table(ReportTable("", header, weights))
    return lines

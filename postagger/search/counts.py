"""How often each match occurs, in all the text or in each group of its documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from postagger.basics.errors import InputError
from postagger.formats.delimited import find_column
from postagger.formats.render import field_text
from postagger.kernels.column import Column, combinations
from postagger.kernels.spans import Spans
from postagger.search.concordance import shown
from postagger.text.frames import NamedColumns
from postagger.text.matches import Matches
from postagger.text.text import Text
from postagger.text.widths import widths

_WIDEST = 60  # a longer cell pushes the rest of its row aside


@dataclass
class Counts:
    """Counts that add. With no `by`, the one group is the empty string."""

    by: str | None = None  # `file`, or a kept column
    words: Counter[str] = field(default_factory=Counter)  # in each group, punctuation among them
    matches: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @classmethod
    def of(
        cls, text: Text, file: str, matches: Matches, attribute: str, by: str | None
    ) -> "Counts":
        counts, groups = cls(by), _groups(text, file, by)
        first_words = text.sentence_starts[text.document_starts]
        sizes = np.bincount(groups.ids, np.diff(first_words), len(groups.names())).astype(np.int64)
        counts.words.update(dict(zip(groups.names(), sizes.tolist(), strict=True)))
        documents = first_words.searchsorted(matches.starts, "right") - 1
        pair = groups.take(documents), Column.of(matches.phrases(attribute))
        numbers, examples = combinations(pair)
        names, phrases = (column.take(examples).strings() for column in pair)
        for name, phrase, count in zip(names, phrases, np.bincount(numbers).tolist(), strict=True):
            counts.matches[name][phrase] = count
        return counts

    def add(self, other: "Counts") -> None:
        self.words.update(other.words)
        for group, phrases in other.matches.items():
            self.matches[group].update(phrases)

    def groups(self) -> list[str]:
        """Files in the order of reading; other groups sorted, with numbers as numbers."""
        return list(self.words) if self.by == "file" else sorted(self.words, key=_in_order)

    def rate(self, count: int, group: str) -> float:
        return round(count * 1e6 / max(self.words[group], 1), 2)

    def rows(self, top: int | None) -> Iterator[tuple[str, str, int]]:
        """Each group's commonest matches."""
        for group in self.groups():
            yield from ((group, *found) for found in self.matches[group].most_common(top))

    def table(self, top: int | None = None) -> NamedColumns:
        """A group with no matches has one row, with a count of 0."""
        rows = [
            (group, phrase, count)
            for group in self.groups()
            for phrase, count in self.matches[group].most_common(top) or [("", 0)] * bool(self.by)
        ]
        table: NamedColumns = {
            "match": Column.of(Spans.of([phrase for _, phrase, _ in rows])),
            "count": np.array([count for _, _, count in rows], np.int64),
            "per_million": np.array([self.rate(count, group) for group, _, count in rows], float),
            "words": np.array([self.words[group] for group, _, _ in rows], np.int64),
        }
        if self.by in table:
            raise InputError(f"The table of counts has its own column {self.by!r}. Rename yours.")
        return (
            {self.by: Column.of(Spans.of([row[0] for row in rows])), **table} if self.by else table
        )

    def report(self, top: int | None = None) -> str:
        """The commonest matches, and then the total of each group."""
        by = [self.by] if self.by else []
        listed = [[*by, "match", "count", "per million"]]
        for group, phrase, count in self.rows(top):
            listed.append(
                [*[group] * len(by), phrase, str(count), f"{self.rate(count, group):.1f}"]
            )
        totals = [[*by, "matches", "words", "per million"]]
        for group in self.groups():
            count, words = self.matches[group].total(), self.words[group]
            rate = f"{self.rate(count, group):.1f}"
            totals.append([*[group] * len(by), str(count), str(words), rate])
        return f"{_aligned(listed, len(by) + 1)}\n{_aligned(totals, len(by))}"


def _groups(text: Text, file: str, by: str | None) -> Column:
    """The group of each document."""
    if by is None or by == "file":
        return Column.filled(file if by else "", len(text.documents.firsts))
    fields = text.documents.fields
    cells = list(fields.values())[find_column(list(fields), by, file)]
    return Column.of(Spans.of(list(map(field_text, cells.tolist()))))


def _in_order(group: str) -> tuple[int, float, str]:
    try:
        return 0, np.nan_to_num(float(group)), group
    except ValueError:
        return 1, 0, group


def _aligned(rows: list[list[str]], texts: int) -> str:
    """The first `texts` columns go to the left, and the numbers to the right."""
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        cells = list(map(shown, column)) if place < texts else column
        taken = widths(Spans.of(cells))
        room = (min(taken.max(), _WIDEST) - taken).tolist()
        pairs = zip(cells, room, strict=True)
        columns.append([c + " " * n if place < texts else " " * n + c for c, n in pairs])
    return "".join(f"{'  '.join(row)}\n" for row in zip(*columns, strict=True))
